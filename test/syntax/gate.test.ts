import { expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const write = (file, content) => ({ op: "create", file, content, overwrite: true })
const refusedFiles = ({ data }) => data.preflight.errors.map(({ file, code, line }) => `${code} ${file}:${line}`)
const findingsOf = ({ data }) =>
  data.preflight.diagnostics.map(({ code, severity, file }) => `${code === "SYNTAX_ERROR" ? severity : code} ${file}`)

/** Rewrites each `[file, before, after]` in one batch. A file with no `before` is new. */
const rewrite = (cases) => {
  const { edit } = project(Object.fromEntries(cases.filter(([, before]) => before !== undefined)))
  return edit(...cases.map(([file, , after]) => write(file, after)))
}
const expectEach = async (finding, cases) =>
  expect(findingsOf(await rewrite(cases))).toEqual(finding ? cases.map(([file]) => `${finding} ${file}`) : [])

const notebook = (cell) => JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 4 })
const CELL = { cell_type: "code", execution_count: null, metadata: {}, outputs: [], source: [] }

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
    "tsconfig.json": '// note\n{"a": [1,],}',
    "jsx.js": "export default () => <a />\n",
    "script.js": "#!/usr/bin/env node\nif (require.main) return\n",
    "a.ts": "const a = <T>b\nawait c\n@d class E {}\n",
    "a.d.ts": "export const a: number\n",
    "a.yaml": "a: &x !Ref b\nc: *x\n---\n<<: {a: 1}\n<<: {b: 1}\n"
  }
  const { edit } = project({ "tsconfig.json": "{}", "a.yaml": "a: 1\n" })
  expect(refusedFiles(await edit(...Object.entries(cases).map(([file, text]) => write(file, text))))).toEqual([])
})

test("a broken file stays editable; a new one must parse, unless it is JSON or YAML", async () => {
  const { edit } = project({ "old.py": "def (\n" })
  const result = await edit(
    ...["old.py", "a.py", "a.toml", "a.ts", "a.json", "a.yaml", "a.txt"].map((file) => write(file, "{ (\n"))
  )
  expect(result.data.preflight.errors.map(({ file }) => file)).toEqual(["a.py", "a.toml", "a.ts"])
})

test("nesting that kills a parser blocks nothing, and costs no other file its check", async () => {
  const deep = "[".repeat(200_000) + "]".repeat(200_000)
  const { edit } = project({ "deep.yaml": "a: 1\n", "deep.json": "{}" })
  const result = await edit(
    ...["deep.js", "deep.py", "deep.yaml", "deep.json"].map((file) => write(file, deep)),
    write("bad.ts", "f(")
  )
  expect(refusedFiles(result)).toEqual(["SYNTAX_ERROR bad.ts:1"])
  expect(findingsOf(result)).toContain("NOT_CHECKED deep.py")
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

test("what the file's real reader rejects is refused", () =>
  expectEach("error", [
    ["const.ts", "", "const a = 1\nconst a = 2\n"],
    ["function.ts", "", "export function f() {}\nfunction f() {}\n"],
    ["default.ts", "", "export default 1\nexport default 2\n"],
    ["let.js", "", "import a from 'a'\nlet a\n"],
    ["return.ts", "", "return 1\n"],
    ["return.js", "", "export const a = 1\nreturn\n"],
    ["await.js", "", "function f() { await g() }\n"],
    ["await.cjs", "", "await g()\n"],
    ["break.js", "", "break\n"],
    ["return.py", "", "return 1  # noqa\n"],
    ["await.py", "", "def f():\n    await g()\n"],
    ["break.py", "", "break\n"],
    ["future.py", "", "import a\nfrom __future__ import annotations\n"],
    ["package.json", "{}", '{"a": [1],}'],
    ["comment/package.json", "{}", "// a\n{}"],
    ["new/package.json", undefined, "{"],
    ["twice.json", "{}", '{"a": 1, "\\u0061": 2}'],
    ["new-twice.json", undefined, '{"a": 1, "a": 2}'],
    ["cell.ipynb", notebook(CELL), notebook({ ...CELL, outputs: undefined })],
    ["output.ipynb", notebook(CELL), notebook({ ...CELL, outputs: [{ output_type: "stream", text: "" }] })],
    ["new.ipynb", undefined, '{"cells": []}'],
    ["a.vue", "", '<template><p /></template>\n<script setup lang="ts" generic="T extends A<B>">f(</script>'],
    ["a.svelte", "", "<script>\r\n  let n: number = 1\r\n</script>\r\n"],
    ["open.svelte", "", "<script>\nlet n\n"]
  ]))

test("a template tag in a string, or in JSX, excuses no fault", () =>
  expectEach("error", [
    ["a.py", "", 'render("{% if a %}{{ cookiecutter.b }}"\n'],
    ["a.jsx", "", "f(<a style={{ color }} />\n"],
    ["ci.yml", "a: 1\n", "a: ${{ b }}\n c: d\n"],
    ["play.yml", "a: 1\n", "a: {{ b }}/c\n"]
  ]))

test("valid files pass without a word", () =>
  expectEach(undefined, [
    ["lazy.py", "", "lazy import json\nx = [*a for a in b]\n"],
    ["cells.py", "", "# %%\nawait f()\n"],
    ["overloads.ts", "", "function f(a: 1): 1\nfunction f(a) { return a }\ninterface f {}\nnamespace f {}\n"],
    ["default.ts", "", "export default function f(a: 1): 1\nexport default function f(a) { return a }\n"],
    ["de.ts", undefined, '<?xml version="1.0"?>\n<!DOCTYPE TS>\n<TS version="2.1"></TS>\n'],
    ["lines.json", '{"a": 1}\n', '{"a": 1}\r\n{"a": 2}\r\n'],
    ["package.json", "{}", '{"//": "a", "//": "b", "c": {"d": [[], {}]}, "d": 1}'],
    ["flow.yml", "a: 1\n", 'a:\n  b: [\n  1,\n]\n  c: "x\ny"#note\nd: &k !Ref e\n*k: |#note\n  f\n'],
    ["a.ipynb", undefined, notebook(CELL)],
    ["a.vue", "", '<!-- <script>( -->\n<docs><script>(</script></docs>\n<script lang="coffee">a -> b</script>'],
    ["a.svelte", "", "<script module>export { row }</script>\n{@html `<script>(${a}</script>`}"],
    ["a.go", "", 'package a\n\n// {\nvar a, b, c, d = `{\\`, \'{\', "\\"{", ``\n'],
    ["a.rs", "", "/* /* { */ { */\nfn f<'a>(a: &'a str) { ('{', '\\'', '\"', r#\"\"{\"#, r\"\", \"\n{\"); }\n"],
    ["A.java", "", 'class A { String a = """\n  "{\\"""\n  """; char b = \'\\u007b\'; }\n']
  ]))

test("templates and Flow are let through, and named as not checked", () =>
  expectEach("NOT_CHECKED", [
    ["chart/templates/a.yaml", "a: 1\n", "{{- if .Values.a }}\na: 1\n{{- end }}\n"],
    ["helmfile.yaml", "a: 1\n", "a: 1\n{{ if .Values.b }}\nb: 1\n{{ end }}\n"],
    ["{{cookiecutter.name}}/a.toml", undefined, "{{ key }} = 1\n"],
    ["jinja.py", undefined, "{% if cli %}\nimport click\n{% endif %}\n"],
    ["value.py", undefined, "import {{ cookiecutter.name }}\n"],
    ["flow.js", "// @flow\n", "// @flow\nconst a: ?number = 1\n"]
  ]))

test("a fault that may be the parser's own only warns", () =>
  expectEach("warning", [
    ["a.json", "{}", '{"a": 1,}'],
    ["a.go", "package a\n", "package a\n\nfunc f() { a := := 1 }\n"],
    ["a.rs", "", "fn f() { let a = 1 let b = 2; }\n"],
    ["A.java", "", "class A { int a = 1 }\n"],
    ["a.c", "", "int f() {\n  if (a) {\n}\n"],
    ["a.cpp", "", "int f() { return 1 }\n"],
    ["a.cs", "", "class A { void F() { }\n"],
    ["a.kt", "", "fun f() {\n  g(\n}\n"],
    ["a.swift", "", "func f() {\n  g(\n}\n"],
    ["a.rb", "", "def f\n  if a\nend\n"],
    ["a.php", "", "<?php\nfunction f() {\n"],
    ["a.sh", "", "if a; then\n  b\n"],
    ["a.css", "", "a { color: red\n"]
  ]))

test("empty files and empty literals are no faults to a grammar", () =>
  expectEach(undefined, [
    ["empty.c", undefined, ""],
    ["a.cpp", "", 'auto a = R"()";\n'],
    ["a.cs", "", 'class A { string a = "", b = @""; }\n'],
    ["a.kt", "", 'class A { val a = "" }\nval b = """"""\nfun f() {}\n'],
    ["a.swift", "", 'let a = ""\nfunc f() {}\n'],
    ["a.rb", "", "a = <<A\nA\nb = ''\ndef f; end\n"],
    ["a.php", "", "<?php\n$a = <<<A\nA;\n$b = '';\n"],
    ["a.sh", "", "cat <<A\nA\na=\nb=''\nIFS= read c\n"]
  ]))

test("unbalanced brackets are refused, with the block that lost its brace", async () => {
  const go = "package a\n\nfunc f() {\n\tif a {\n\t\tg()\n}\n\nfunc g() {\n}\n"
  const cases = [
    ["a.go", "package a\n", go],
    ["a.rs", "", "fn f() { g(1]; }\n"],
    ["A.java", "", "class A { }\n}\n"],
    ["B.java", "", 'class B { String a = "; }\n']
  ]
  const result = await rewrite(cases)
  expect(refusedFiles(result)).toEqual(["a.go:3", "a.rs:1", "A.java:2", "B.java:1"].map((at) => `SYNTAX_ERROR ${at}`))
  expect(result.text).toContain("the block opened on line 4 should not end on line 6")
})

test("an older fault blocks no edit, and hides no new fault", async () => {
  await expectEach(undefined, [
    ["a.json", '{"a": 1, "a": 2}', '{"b": 0,\n"a": 1, "a": 3}'],
    ["a.py", "await a\n", "b = 1\nawait c\n"],
    ["a.c", "int a = ;\n", "int b;\nint a = ;\n"]
  ])
  const result = await rewrite([
    ["a.json", '{"a": 1, "a": 2}', '{"a": 1, "a": 2,\n"b": 1, "b": 2}'],
    ["a.py", "await a\n", "await a\nf(]\n"],
    ["b.py", "return 1\n", "a = 1\nreturn 2\nreturn 1\n"],
    ["a.go", "package a\nvar a = = 1\n", "package a\nvar a = = (1\n"]
  ])
  expect(refusedFiles(result)).toEqual(["a.json:2", "a.py:2", "b.py:2", "a.go:2"].map((at) => `SYNTAX_ERROR ${at}`))
})

test("TypeScript may not repeat a parameter, an export or a key", async () => {
  await expectEach("error", [
    ["a.ts", undefined, "function f(a: 1, { b: [a] }: B) {}\n"],
    ["b.ts", undefined, "const a = 1\nexport { a }\nexport { a }\n"],
    ["c.ts", undefined, "export const a = 1\nexport { a }\n"],
    ["d.ts", "f({ a: 1 })\n", 'f({ "a": 2, a: 1 })\n']
  ])
  await expectEach(undefined, [
    ["a.ts", undefined, 'export { A } from "./types"\nexport const A = 1\nexport { A as B }\n'],
    ["b.ts", undefined, "f({ get a() { return 1 }, set a(a) {}, [b]: 1, b: 2, ...c })\n"],
    ["c.ts", "f({ a: 1, a: 2 })\n", "g({ a: 1, a: 2 })\n"]
  ])
})

test("beside a .flowconfig, types in JavaScript are Flow, and other faults are still refused", async () => {
  const { edit } = project({ "app/.flowconfig": "" })
  const typed = "function f(a: ?number) {}\n"
  const result = await edit(write("app/src/a.js", typed), write("app/b.js", "f(]\n"), write("c.js", typed))
  expect(findingsOf(result).sort()).toEqual(["NOT_CHECKED app/src/a.js", "error app/b.js", "error c.js"])
})

test("a new header is not blamed for its macros", async () => {
  await expectEach("NOT_CHECKED", [
    ["a.h", undefined, '#ifdef __cplusplus\nextern "C" {\n#endif\nAPI int f(void);\n#ifdef __cplusplus\n}\n#endif\n']
  ])
  await expectEach("warning", [["a.c", undefined, "#include <a.h>\nint f(void) { return g(NULL) }\n"]])
})

test("a copy is judged by its new name, and keeps the faults that its source had", async () => {
  const { call } = await workspaceOf({ "a.ts": "let n: number = 1\n", "broken.ts": "let = (\n" })
  const copy = (file, to, ...more) =>
    call("batch_edit", { operations: [{ op: "copy", file, to }, ...more], lint: false })
  expect((await copy("a.ts", "b.js")).text).toMatch(/^batch_edit ✗[^]*SYNTAX_ERROR/)
  const edit = { op: "substitute", file: "b.js", old: "1", new: "2" }
  expect((await copy("a.ts", "b.js", edit)).text).toMatch(/^batch_edit ✗[^]*SYNTAX_ERROR/)
  expect((await copy("a.ts", "b.js", { ...edit, old: ": number", new: "" })).success).toBe(true)
  expect((await copy("broken.ts", "twin.ts")).success).toBe(true)
})
