import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { Layer, ManagedRuntime } from "effect"
import { build } from "rolldown"
import { expect, onTestFinished, test, vi } from "vitest"
import { layerSyntaxChecker } from "../../src/node/parser-client.ts"
import { SyntaxChecker } from "../../src/syntax/checker.ts"
import { findSyntaxErrors } from "../../src/syntax/gate.ts"

const repository = path.join(import.meta.dirname, "../..")

const gateOn = (layer: Layer.Layer<SyntaxChecker>) => {
  const runtime = ManagedRuntime.make(layer)
  onTestFinished(() => runtime.dispose())
  return async (...files) => (await runtime.runPromise(findSyntaxErrors(files))).map(([, problem]) => problem)
}
const created = (file, after) => ({ path: file, file, before: undefined, after })
const moved = (from, file, text) => ({ path: from, file, before: text, after: text })

test("a move into another language is checked, unless the file was broken already", async () => {
  const gate = gateOn(layerSyntaxChecker)
  const refused = await gate(moved("a.tsx", "a.ts", "<b>x</b>\n"), moved("a.txt", "a.py", "two words\n"))
  expect(refused.map(({ code, severity }) => [code, severity])).toEqual([
    ["SYNTAX_ERROR", undefined],
    ["SYNTAX_ERROR", undefined]
  ])
  expect(await gate(moved("a.js", "a.ts", "f(\n"), moved("a.py", "a.txt", "f(\n"))).toEqual([])
})

test("without ast-grep a file is named as not checked, but not where checking is turned off", async () => {
  expect(await gateOn(layerSyntaxChecker)(created("a.c", "int a;\n"))).toMatchObject([{ code: "NOT_CHECKED" }])
  expect(await gateOn(SyntaxChecker.layerNone)(created("a.c", "{"), created("a.go", "{"))).toEqual([])
})

test.runIf(process.platform === "linux")(
  "the parser process ends when idle, and starts again when needed",
  async () => {
    const children = () =>
      fs.readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, "utf8").match(/\d+/g) ?? []
    await expect.poll(children).toEqual([])
    const gate = gateOn(layerSyntaxChecker)
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] })
    onTestFinished(() => void vi.useRealTimers())
    await gate(created("a.toml", "a = 1\n"))
    expect(children()).toHaveLength(1)
    vi.advanceTimersByTime(60_000)
    vi.useRealTimers()
    await expect.poll(children).toEqual([])
    expect(await gate(created("a.toml", "a =\n"))).toMatchObject([{ code: "SYNTAX_ERROR" }])
  }
)

test("a bundled program is told why nothing was checked, and so is one that lacks a parser", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "editset-bundle-"))
  onTestFinished(() => fs.rmSync(folder, { recursive: true }))
  const entry = path.join(folder, "entry.mjs")
  const dist = (file) => JSON.stringify(path.join(repository, "dist", file))
  fs.writeFileSync(
    entry,
    `import { Effect } from "effect"
    import { layerSyntaxChecker } from ${dist("node/parser-client.js")}
    import { findSyntaxErrors } from ${dist("syntax/gate.js")}
    const files = ["a.ts", "a.toml"].map((file) => ({ path: file, file, after: "(" }))
    const found = await Effect.runPromise(Effect.provide(findSyntaxErrors(files), layerSyntaxChecker))
    console.log(JSON.stringify(found.map(([, problem]) => problem)))`
  )
  const file = path.join(folder, "bundle.mjs")
  const modules = [path.join(repository, "node_modules")]
  await build({ input: entry, platform: "node", resolve: { modules }, output: { file } })
  const run = () => {
    const lines = execFileSync(process.execPath, [file], { encoding: "utf8" }).trim().split("\n")
    expect(lines[0]).toContain("WARN")
    return JSON.parse(lines.at(-1) ?? "")
  }
  const advice = { code: "NOT_CHECKED", message: expect.stringContaining("keep editset external") }
  expect(run()).toMatchObject([advice, advice])

  fs.cpSync(path.join(repository, "dist/bin"), path.join(folder, "dist/bin"), { recursive: true })
  fs.copyFileSync(path.join(repository, "package.json"), path.join(folder, "package.json"))
  expect(run()).toMatchObject([
    { code: "NOT_CHECKED", message: expect.stringContaining("oxc-parser could not be loaded") },
    { code: "SYNTAX_ERROR" }
  ])
})
