import { expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

const write = (file, content) => ({ op: "create", file, content, overwrite: true })
const refusedFiles = ({ data }) => data.preflight.errors.map(({ file, code, line }) => `${code} ${file}:${line}`)

test("a file that parsed must still parse", async () => {
  const cases = {
    "a.py": ["x = 1\n", "x = 1\ndef f(:\n"],
    "tabs.py": ["if a:\n\tif b:\n\t\tc\n", "if a:\n\tif b:\n    c\n"],
    "a.toml": ["a = 1\n", "a = 1\na = 2\n"],
    "a.json": ['{"a": 1}', '{"a": 1\n"b": 2}'],
    "a.ipynb": ["{}", "{\n]"],
    "a.js": ["f()\n", "// é🙂\nf(]\n"],
    "a.tsx": ["<a />\n", "\n<a></b>\n"],
    "a.yml": ["a: 1\n", "a: 1\n b: 2\n"],
    "keys.yaml": ["a: 1\n", "a: 1\na: 2\n"]
  }
  const { edit, call } = project(Object.fromEntries(Object.entries(cases).map(([file, [before]]) => [file, before])))
  const operations = Object.entries(cases).map(([file, [, after]]) => write(file, after))
  const result = await edit(...operations)
  const lines = { "tabs.py": 3, "a.yml": 1 }
  expect(refusedFiles(result)).toEqual(Object.keys(cases).map((file) => `SYNTAX_ERROR ${file}:${lines[file] ?? 2}`))
  expect(result.text).toContain("2|def f(:")
  expect(await call("batch_edit", { operations, allow: ["SYNTAX_ERROR"] })).toMatchObject({ success: true })
})

test("what people really write passes", async () => {
  const cases = {
    "a.py": "\ufeffmatch x:\r\n    case 1:\r\n        print(f'{a['b']}')\r\n",
    "tabs.py": 'def f():\n\t"""\n    text\n\t"""\n\treturn (1,\n    2)\nif a:\n    b\n',
    "a.toml": "n = 9007199254740993\n",
    "a.json": '// note\n{"a": [1,],}',
    "jsx.js": "export default () => <a />\n",
    "script.js": "#!/usr/bin/env node\nif (require.main) return\n",
    "a.ts": "const a = <T>b\nawait c\n@d class E {}\n",
    "a.d.ts": "export const a: number\n",
    "a.yaml": "a: &x !Ref b\nc: *x\n---\n<<: {a: 1}\n<<: {b: 1}\n"
  }
  const { edit } = project({ "a.json": "{}", "a.yaml": "a: 1\n" })
  expect(refusedFiles(await edit(...Object.entries(cases).map(([file, text]) => write(file, text))))).toEqual([])
})

test("a broken file stays editable; a new one must parse, unless it is JSON or YAML", async () => {
  const { edit } = project({ "old.py": "def (\n" })
  const result = await edit(
    ...["old.py", "a.py", "a.toml", "a.ts", "a.json", "a.yaml", "a.txt"].map((file) => write(file, "{ (\n"))
  )
  expect(result.data.preflight.errors.map(({ file }) => file)).toEqual(["a.py", "a.toml", "a.ts"])
})

test("nesting that kills a parser blocks nothing, and costs no other file its verdict", async () => {
  const deep = "[".repeat(200_000) + "]".repeat(200_000)
  const { edit } = project({ "deep.yaml": "a: 1\n", "deep.json": "{}" })
  const result = await edit(
    ...["deep.js", "deep.py", "deep.yaml", "deep.json"].map((file) => write(file, deep)),
    write("bad.ts", "f(")
  )
  expect(refusedFiles(result)).toEqual(["SYNTAX_ERROR bad.ts:1"])
})

test.each([
  ["a placeholder for real lines", "start()\n// ... rest of the code unchanged\n", ["SUSPECT_CONTENT"]],
  ["a numbered listing", "1|start()\n2|one()\n3|two()\n4|four()\n", ["SUSPECT_CONTENT"]],
  ["a placeholder as a body", "start() { /* ... rest of code unchanged ... */ }\n", ["SUSPECT_CONTENT"]],
  ["a real comment over more lines", "start()\n// Input is unchanged\na()\nb()\nc()\nd()\n", []],
  ["an ordinary comment", "start()\n// the steps now live in run.txt\n", []]
])("writing %s gives %j", async (_, content, codes) => {
  const { call } = project({ "f.txt": "start()\none()\ntwo()\nthree()\n" })
  expect(codesOf(await call("write_file", { file: "f.txt", content }))).toEqual(codes)
})

test("directives that give way to a placeholder are suspect too", async () => {
  const { call } = project({ "a.h": "#pragma once\n#include <a>\n#define A 1\n#define B 2\n" })
  const content = "#pragma once\n#define Z 0\n// ... rest of code unchanged\n"
  expect(codesOf(await call("write_file", { file: "a.h", content }))).toEqual(["SUSPECT_CONTENT"])
})

test("a moved file's old text is judged by its old name, and a YAML alias needs its anchor", async () => {
  const { edit } = project({ "a.ts": "let a: number = 1\n", "b.yml": "a: &x {k: 1}\nb: *x\nc: &y [1]\nd: *y\n" })
  const result = await edit(
    { op: "move", file: "a.ts", to: "a.js" },
    { op: "substitute", file: "a.ts", old: ": number", new: " =" },
    { op: "substitute", file: "b.yml", old: "&y ", new: "" }
  )
  expect(codesOf(result)).toEqual(["SYNTAX_ERROR", "SYNTAX_ERROR"])
})
