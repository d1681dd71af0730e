import { spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"

const repository = path.join(import.meta.dirname, "../..")

test("the examples type-check against the real frameworks", () => {
  const tsc = path.join(repository, "node_modules/typescript/bin/tsc")
  const project = path.join(import.meta.dirname, "tsconfig.examples.json")
  const { status, stdout } = spawnSync(process.execPath, [tsc, "--noEmit", "-p", project], { encoding: "utf8" })
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" })
})

test.each(fs.readdirSync(path.join(repository, "docs/examples")).filter((name) => name.endsWith(".ts")))(
  "%s has no cast",
  (name) => {
    const source = fs.readFileSync(path.join(repository, "docs/examples", name), "utf8")
    expect(source).not.toContain("@ts-")
    const code = source.replace(/^import .*|"[^"\n]*"|\/\/.*/gm, "")
    expect(code).not.toMatch(/\bas (?!const\b)|\bany\b|[\w)\]]!(?!=)/)
  }
)

test("the adapters import no package but effect, and effect/ai only on demand", () => {
  const folder = path.join(repository, "src/adapters")
  const sources = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), "utf8"))
  const imports = sources.flatMap((source) => source.match(/^import .* from "[^.].*/gm) ?? [])
  expect(imports.filter((line) => !/^import type .* "effect\/|"effect\/\w+"$/.test(line))).toEqual([])
})
