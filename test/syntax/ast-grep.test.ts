import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import * as Effect from "effect/Effect"
import { afterEach, expect, test, vi } from "vitest"
import { layerAstGrep } from "../../src/node/ast-grep.ts"
import { byKind, scan } from "../../src/syntax/ast-grep.ts"

const run = (effect) => Effect.runPromise(Effect.provide(effect, layerAstGrep))
const calls = { call: { pattern: "f($A, $$$REST)" } }
const sliced = (text, ranges) => ranges.map(({ start, end }) => text.slice(start, end))

afterEach(() => vi.unstubAllEnvs())

test("ranges and captures are offsets in the string, whatever its characters", async () => {
  const text = '// é 😀\r\nf("日本", f(1, 2), 3)\r\n'
  const [[outer, inner]] = await run(scan("javascript", calls, [text]))
  expect(sliced(text, [outer, outer.captures.A, inner])).toEqual(['f("日本", f(1, 2), 3)', '"日本"', "f(1, 2)"])
  expect(sliced(text, outer.lists.REST)).toEqual(["f(1, 2)", ",", "3"])
})

test("each of many texts gets its own matches, named by kind", async () => {
  const texts = Array.from({ length: 300 }, (_, index) => "x = 1\n".repeat(index % 3))
  const found = await run(scan("python", byKind(["integer", "identifier"]), texts))
  expect(found.map((matches) => matches.length)).toEqual(texts.map((_, index) => 2 * (index % 3)))
  expect(found[1].map(({ rule }) => rule)).toEqual(["identifier", "integer"])
})

test("a suppression comment hides nothing", async () => {
  const text = '// ast-grep-ignore\nf("ast-grep-ignore", 2)\n'
  const [matches] = await run(scan("typescript", { call: { pattern: 'f("ast-grep-ignore", $B)' } }, [text]))
  expect(matches).toHaveLength(1)
})

test("configuration and ignore files above its folder do not count, and the folder is removed", async () => {
  const above = fs.mkdtempSync(path.join(os.tmpdir(), "editset-test-"))
  fs.writeFileSync(path.join(above, "sgconfig.yml"), "not: [valid")
  fs.writeFileSync(path.join(above, ".ignore"), "*\n")
  vi.stubEnv("TMPDIR", above)
  expect((await run(scan("javascript", calls, ["f(1, 2)"])))[0]).toHaveLength(1)
  expect(fs.readdirSync(above).toSorted()).toEqual([".ignore", "sgconfig.yml"])
  fs.rmSync(above, { recursive: true })
})

test.each([
  ["a bad rule", { bad: { kind: "nope" } }, "a", "invalid-rule", "nope"],
  ["a file that ast-grep would skip", calls, "f(1, 2) // filling\n".repeat(200_001), "failed", "200000 lines"]
])("%s is a tagged error", async (_, rules, text, reason, words) => {
  const error = await run(Effect.flip(scan("javascript", rules, [text])))
  expect(error).toMatchObject({ _tag: "AstGrepError", reason, message: expect.stringContaining(words) })
})

test("without the Layer, or without a binary for the platform, it says so", async () => {
  const scanning = Effect.flip(scan("go", calls, ["a"]))
  expect((await Effect.runPromise(scanning)).reason).toBe("unavailable")
  const arch = vi.spyOn(process, "arch", "get").mockReturnValue("mips")
  const error = await run(scanning).finally(() => arch.mockRestore())
  expect(error).toMatchObject({ reason: "unavailable", message: expect.stringContaining("mips") })
})
