// A check follows types name by name. Whatever it leaves out, tsc must find no error in either.
import { spawnSync } from "node:child_process"
import path from "node:path"
import { expect, test } from "vitest"
import { writeFiles } from "../support/disk.ts"
import { projectOf, swap, tsconfig } from "./support.ts"

const TSC = path.join(import.meta.dirname, "../../node_modules/typescript/bin/tsc")
const USE = 'import { out } from "./b"\nexport const n: number = out\n'

test.each([
  ["a private helper", "const own = 1\nexport const a = own\n", 'import { a } from "./a"\nexport const out = a\n'],
  [
    "a list of exports",
    "const own = 1\nexport { own as a }\n",
    'import { a as c } from "./a"\nconst d = c\nexport { d as out }\n'
  ],
  ["a default export", "export default 1\n", 'import a from "./a"\nexport const out = a\n'],
  [
    "a namespace that is a value",
    "export const a = 1\nexport const z = 0\n",
    'import * as all from "./a"\nall.z\nconst copy = { ...all }\nexport const out = copy.a\n'
  ],
  ["a renaming re-export", "export const a = 1\n", 'export { a as out } from "./a"\n'],
  ["a star", "export const out = 1\n", 'export * from "./a"\n'],
  ["an import type", "export const a = 1\n", 'export declare const out: typeof import("./a").a\n'],
  ["a dynamic import", "export const a = 1\n", 'export const out = (await import("./a")).a\n'],
  [
    "a property that is assigned",
    "export function a() {}\na.size = 1\n",
    'import { a } from "./a"\nexport const out = a.size\n'
  ],
  [
    "a destructuring",
    "export const { a } = { a: 1 }\n",
    'import { a } from "./a"\nclass C {\n  v = a\n}\nexport const out = new C().v\n'
  ]
])("an error arrives through %s", async (_, a, b) => {
  const files = { "tsconfig.json": tsconfig({}, { lib: ["es2022"], noEmit: true }), "a.ts": a, "b.ts": b, "c.ts": USE }
  const { errors, root } = await projectOf(files)
  expect(await errors(swap("a.ts", "1", '"1"'))).toEqual(["c.ts:2 TS2322"])
  expect(spawnSync(process.execPath, [TSC], { cwd: root, encoding: "utf8" }).stdout).toMatch(
    /^c\.ts\(2,\d+\): error TS2322[^\n]*\n$/
  )
})

const BARRELS = {
  "a.ts": "export const a = 1\nexport const other = 0\n",
  "core.ts": 'export * as util from "./a"\nexport * as again from "./core"\n',
  "all.ts": 'import * as z from "./core"\nexport * from "./core"\nexport { z }\nexport default z\n'
}

test.each([
  'import * as core from "./core"\nexport const out = core.util.a\n',
  'import { util } from "./all"\nconst { ...rest } = util\nexport const out = Object.values(rest)[0]\n',
  'import { z } from "./all"\nexport declare const out: typeof z.util.a\n',
  'import z from "./all"\nconst held = z.util\nexport const out = held["a"]\n',
  'import z from "./all"\nexport const out = z.again.again.again.again.again.again.util.a\n',
  'import * as all from "./all"\nimport inner = all.z.util\nexport const out = inner.a\n'
])("an error arrives through namespaces: %j", async (b) => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    ...BARRELS,
    "b.ts": b,
    "c.ts": USE
  })
  expect(await errors(swap("a.ts", "1", '"1"'))).toEqual(["c.ts:2 TS2322"])
})

test("a file that reads only other names of a namespace is out of reach", async () => {
  const { report } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "a.ts": BARRELS["a.ts"],
    "core.ts": 'export * as util from "./a"\n',
    "b.ts": '// @ts-nocheck\nimport * as core from "./core"\nexport const out = core.util.other\n'
  })
  const replies = [await report(swap("a.ts", "1", '"1"')), await report(swap("a.ts", "0", '"0"'))]
  expect(replies.map(({ data }) => [data.typecheck, data.typecheck_note])).toEqual([
    ["clean", undefined],
    ["no_verdict", "A comment turns the checker off for b.ts."]
  ])
})

test.each([
  'import { a } from "./a"\ndeclare global {\n  var out: typeof a\n}\n',
  'import * as core from "./core"\nconst own = core.util.a\ndeclare global {\n  var out: typeof own\n}\n',
  'export {}\ndeclare global {\n  var out: typeof import("./a").a\n}\n'
])("an error arrives through a global: %j", async (b) => {
  const files = { ...BARRELS, "b.ts": b, "c.ts": "export const n: number = out\n" }
  const { errors } = await projectOf({ "tsconfig.json": tsconfig({}, { lib: ["es2022"] }), ...files })
  expect(await errors(swap("a.ts", "1", '"1"'))).toEqual(["c.ts:1 TS2322"])
})

test("an error arrives through the augmentation of another module", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "a.ts": "export type Size = number\nexport interface Box {}\n",
    "b.ts": 'export {}\ndeclare module "./a" {\n  interface Box {\n    size: Size\n  }\n}\n',
    "c.ts": 'import type { Box } from "./a"\nexport const box: Box = { size: 1 }\n'
  })
  expect(await errors(swap("a.ts", "number", "string"))).toEqual(["c.ts:2 TS2322"])
})

test("an error that was known is new again once it has been mended, by whatever means", async () => {
  const files = { "tsconfig.json": tsconfig({}, { lib: ["es2022"] }), "a.ts": "export const out = 1\n" }
  const { errors, root } = await projectOf({ ...files, "b.ts": 'export * from "./a"\n', "c.ts": USE })
  expect(await errors(swap("a.ts", "1", '"1"'))).toEqual(["c.ts:2 TS2322"])
  expect(await errors(swap("a.ts", "1", "2"))).toEqual([])
  writeFiles(root, files)
  expect(await errors(swap("a.ts", "1", '"1"'))).toEqual(["c.ts:2 TS2322"])
})

test("an error that was known is new again once a patch of a package has mended it", async () => {
  const { errors, root } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "node_modules/size/index.d.ts": "export const size: string\n",
    "b.ts": 'import { size } from "size"\nexport const out = size\n',
    "c.ts": USE
  })
  expect(await errors(swap("b.ts", "= size", "= (size)"))).toEqual([])
  writeFiles(root, { "node_modules/size/index.d.ts": "export const size: number\n" })
  expect(await errors(swap("b.ts", "(size)", "String(size)"))).toEqual(["c.ts:2 TS2322"])
})

test.each([
  'import all from "./a.cjs"\nexport const out = all.a\n',
  'import * as all from "./a.cjs"\nexport const out = all.default.a\n',
  'export const out = (await import("./a.cjs")).default.a\n'
])("an error arrives through the default export that a CommonJS module is: %j", async (b) => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"], module: "nodenext", moduleResolution: "nodenext" }),
    "a.cts": "export const a = 1\nexport default 0\n",
    "b.mts": b,
    "c.mts": USE.replace("./b", "./b.mjs")
  })
  expect(await errors(swap("a.cts", "1", '"1"'))).toEqual(["c.mts:2 TS2322"])
})

const jsxOf = (type) => `export declare namespace JSX {
  interface Element { size: ${type} }
  interface IntrinsicElements { p: {} }
}
export declare function createElement(...all: unknown[]): JSX.Element
`

test("an error arrives through the factory that JSX does not name", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"], jsx: "react" }),
    "a.ts": jsxOf("number"),
    "b.tsx": 'import * as React from "./a"\nexport const out = (<p />).size\n',
    "c.ts": USE
  })
  expect(await errors(swap("a.ts", "number", "string"))).toEqual(["c.ts:2 TS2322"])
})

test("an error arrives from a comment that names another JSX runtime", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"], jsx: "react-jsx" }),
    "node_modules/one/jsx-runtime.d.ts": jsxOf("number"),
    "node_modules/two/jsx-runtime.d.ts": jsxOf("string"),
    "b.tsx": "/** @jsxImportSource one */\nexport const out = (<p />).size\n",
    "c.ts": USE
  })
  expect(await errors(swap("b.tsx", "one", "two"))).toEqual(["c.ts:2 TS2322"])
})

test.each([
  ["@jsx one", "@jsx two"],
  ["size: number", "size: string"]
])("an error arrives from a JSX factory of the same file: %s", async (old, fresh) => {
  const factory = (name, type) =>
    `declare function ${name}(...all: any[]): any\ndeclare namespace ${name}.JSX {\n  interface Element { ${type} }\n  interface IntrinsicElements { p: {} }\n}\n`
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"], jsx: "react" }),
    "b.tsx": `/** @jsx one */\n${factory("one", "size: number")}${factory("two", "size: 'big'")}export const out = (<p />).size\n`,
    "c.ts": USE
  })
  expect(await errors(swap("b.tsx", old, fresh))).toEqual(["c.ts:2 TS2322"])
})

test("an error arrives from an import's attributes", async () => {
  const exports = { import: "./one.d.ts", require: "./two.d.ts" }
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "node_modules/p/package.json": JSON.stringify({ name: "p", exports }),
    "node_modules/p/one.d.ts": "export type T = number\n",
    "node_modules/p/two.d.ts": "export type T = string\n",
    "b.ts": 'import type { T } from "p" with { "resolution-mode": "import" }\nexport declare const out: T\n',
    "c.ts": USE
  })
  expect(await errors(swap("b.ts", '"import"', '"require"'))).toEqual(["c.ts:2 TS2322"])
})

test("an error arrives from statements that only change places", async () => {
  const [read, write] = ["export const out = held\n", 'held = ""\n']
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "b.ts": `let held: string | number = 1\n${read}${write}`,
    "c.ts": USE
  })
  expect(await errors(swap("b.ts", read + write, write + read))).toEqual(["c.ts:2 TS2322"])
})

test("an error arrives from a new file through an importer of which only a comment changes", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "a/index.ts": "export const a = 1\n",
    "b.ts": '// Old.\nimport { a } from "./a"\nexport const out = a\n',
    "c.ts": USE
  })
  const create = { op: "create", file: "a.ts", content: 'export const a = "1"\n' }
  expect(await errors(create, swap("b.ts", "Old", "New"))).toEqual(["c.ts:2 TS2322"])
})

test.each([
  ["moves away", "src", [{ op: "move", file: "src/g.ts", to: "other/g.ts" }]],
  ["is edited and no longer imported", "other", [swap("other/g.ts", "1", "2"), swap("src/a.ts", "import", "// import")]]
])("a module that %s takes its globals out of the program", async (_, folder, operations) => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({ include: ["src"] }, { lib: ["es2022"] }),
    [`${folder}/g.ts`]: "export const own = 1\ndeclare global {\n  var out: number\n}\n",
    "src/a.ts": folder === "src" ? "export {}\n" : 'import "../other/g"\nexport {}\n',
    "src/c.ts": "export const n = out\n"
  })
  expect(await errors(...operations)).toEqual(["src/c.ts:1 TS2304"])
})

test.each(["{ A }", "*"])("an export of %s that becomes a type alone breaks the users of its value", async (names) => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "a.ts": "export class A {}\n",
    "b.ts": `export ${names} from "./a"\n`,
    "c.ts": 'import { A } from "./b"\nnew A()\n'
  })
  expect(await errors(swap("b.ts", "export", "export type"))).toEqual(["c.ts:2 TS1362"])
})

test("a component that takes only other names costs no verdict", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { lib: ["es2022"] }),
    "a.ts": "export const a = 1\nexport const b = 2\n",
    "U.vue": '<script setup lang="ts">\nimport { a } from "./a"\n</script>\n'
  })
  expect(await errors(swap("a.ts", "2", '"2"'))).toEqual([])
})
