/** Calls as a model first writes them, and whether the reply leads to the right next one. */
import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { project } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

test("prepend to a missing file points to create", async () => {
  const { text } = await project({}).edit({ op: "prepend", file: "new.py", content: "import os" })
  expect(text).toContain("use create")
})

test("an anchor typed as a cell's source points to symbol", async () => {
  const cells = [{ cell_type: "code", metadata: {}, outputs: [], execution_count: null, source: ["f(x)"] }]
  const { edit } = project({
    "a.ipynb": JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 1 }, null, 1)
  })
  const replace = (keys) => edit({ op: "replace", file: "a.ipynb", edits: [{ old: "f(x)", new: "g(x)", ...keys }] })
  expect((await replace({})).text).toContain("add symbol")
  expect((await replace({ symbol: "#1" })).success).toBe(true)
})

test("half a range is told all that it lacks", async () => {
  for (const keys of [{}, { symbol: "f" }]) {
    const edits = [{ old: "a", end_old: "b", new: "", ...keys }]
    const { text } = await project({ "a.txt": "a\nb\n" }).edit({ op: "replace", file: "a.txt", edits })
    expect(text).toContain("end_line, end_old (its last) and the operation's checksum")
    expect(text).toContain("all the lines as old")
  }
})

test("a long list of files names each folder once", async () => {
  const names = "abcdefghij".split("")
  const tree = Object.fromEntries([...names, "k, l"].map((name) => [`src/${name}`, "x\n"]))
  const { call, edit } = project({ ...tree, top: "x\n" })
  const { text, data } = await edit({ op: "prepend", include: ["*"], content: "y" })
  const grouped = `~ src/{${names.map((name) => `${name} L1`).join(", ")}}`
  expect(text.split("\n").slice(1)).toEqual([grouped, "~ src/k, l L1", "~ top L1"])
  expect((await call("batch_rollback", { checkpoint: data.checkpoint })).text).toContain("< src/{a, b, c,")
})

test("a symbol that moves to a new file keeps its tabs or spaces", async () => {
  const script = "export function f() {\n\treturn 1\n}\n"
  const python = "def f():\n\treturn 1\n"
  const { call, root } = await workspaceOf({ "a.ts": script, "a.py": python })
  const move = (file, to) => ({ op: "replace", file, edits: [{ symbol: "f", move_to: { file: to } }] })
  await call("batch_edit", { operations: [move("a.ts", "b.ts"), move("a.py", "b.py")], lint: false })
  expect(readFileSync(`${root}/b.ts`, "utf8")).toBe(script)
  expect(readFileSync(`${root}/b.py`, "utf8")).toBe(python)
})

test("a set over globs names the files that lacked a key which others had", async () => {
  const { edit } = project({ "a.json": '{"deps": {"x": "1"}}', "b.json": "{}" })
  const set = async (key) => (await edit({ op: "set", include: ["*.json"], key, value: "2" })).text
  const text = await set(["deps", "x"])
  expect(text).toContain("b.json: had no deps.x, so it was added")
  expect(text).not.toContain("a.json: had no")
  expect(await set(["new"])).not.toContain("had no")
})

const IMPORTED = { "a.ts": "export const one = 1\n", "b.ts": 'import { one } from "./a"\nconsole.log(one)\n' }

test("a plain move that breaks imports points to update_imports", async () => {
  const { call } = await workspaceOf(IMPORTED)
  const { text } = await call("batch_edit", { operations: [{ op: "move", file: "a.ts", to: "c.ts" }], lint: false })
  expect(text).toMatch(/IMPORTS_LEFT: .*\n→ .*update_imports/)
})

test("a symbol that is still used needs edits added to the draft, and not its operation again", async () => {
  const { call } = await workspaceOf(IMPORTED)
  const { text, data } = await call("batch_edit", {
    operations: [{ op: "delete_symbols", file: "a.ts", symbols: ["one"] }],
    lint: false
  })
  expect(text).toContain(`batch_edit {"draft":"${data.draft}"} goes on from here: send only what you add.`)
  const operations = [{ op: "substitute", file: "b.ts", old: "log(one)", new: "log(1)" }]
  expect((await call("batch_edit", { draft: data.draft, operations, lint: false })).success).toBe(true)
})

test("a parameter that is named as a symbol is told its line, and not a namesake", async () => {
  const code = "class Box {\n  width = 1\n}\nexport function wrap(\n  width: number\n) {\n  return width\n}\n"
  const { call } = await workspaceOf({ "a.ts": code })
  const rename = (keys) =>
    call("batch_edit", { operations: [{ op: "rename", file: "a.ts", new: "columns", ...keys }], lint: false })
  const { text } = await rename({ symbol: "wrap.width" })
  expect(text).toContain('old "width", line 5')
  expect(text).not.toContain("Box.width")
  expect((await rename({ old: "width", line: 5 })).success).toBe(true)
})
