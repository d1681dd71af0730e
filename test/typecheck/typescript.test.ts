import { expect, test } from "vitest"
import { BREAK, placesOf, projectOf, SHOP, swap, tsconfig } from "./support.ts"

const LIB = { lib: ["es2022"] }
const withConfig = (files) => ({ "tsconfig.json": tsconfig({}, LIB), ...files })

test("the untouched caller is reported, and the old error is not, although it moved", async () => {
  const { report, errors } = await projectOf(SHOP)
  const reply = await report(BREAK, { op: "prepend", file: "src/a.ts", content: "// moved down\n" })
  const message = "Argument of type 'number' is not assignable to parameter of type 'string'."
  expect(reply.data).toMatchObject({
    typecheck: "errors",
    type_errors: [{ file: "src/u.ts", line: 2, column: 3, code: "TS2345", message }]
  })
  expect(reply.text).toContain("· 1 new type error\n")
  expect(reply.text).toContain(`src/u.ts:2:3: TS2345 ${message}`)
  // An error is new only once, and is new again after it was mended.
  expect(await errors({ op: "prepend", file: "src/u.ts", content: "// more\n" })).toEqual([])
  expect(await errors(swap("src/u.ts", "f(1)", 'f("1")'))).toEqual([])
  expect(await errors(swap("src/u.ts", 'f("1")', "f(1)"))).toEqual(["src/u.ts:3 TS2345"])
})

test("require undoes the batch, and its draft keeps the option", async () => {
  const { require, call, files } = await projectOf(SHOP)
  const refused = await require(BREAK)
  expect(refused.text).toMatch(/^batch_edit ✗ typecheck found 1 new error, so the batch was undone\. · draft d_/)
  expect(placesOf(refused)).toEqual(["src/u.ts:2 TS2345"])
  expect(files()).toEqual(SHOP)
  const again = await call("batch_edit", { draft: refused.data.draft })
  expect(again).toMatchObject({ success: false, data: { typecheck: "errors" } })
  const mended = await call("batch_edit", { draft: again.data.draft, operations: [swap("src/u.ts", "f(1)", 'f("1")')] })
  expect(mended).toMatchObject({ success: true, data: { typecheck: "clean", type_errors: [] } })
  expect(mended.text).toContain("no new type errors")
})

test("errors are followed through re-exports, inferred types, aliases and packages", async () => {
  const paths = { "@/*": ["./src/*"], core: ["./src/value.ts"] }
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { ...LIB, paths }),
    "src/value.ts": "export function value() {\n  return 1\n}\n",
    "src/index.ts": 'export * from "./value.js"\n',
    "src/twice.ts": 'import { value } from "."\nexport const twice = [value(), value()]\n',
    "src/deep/far.ts": 'import { twice } from "@/twice"\nexport const all: number[] = twice\n',
    "src/named.ts": 'export const one: number = (await import("core")).value()\n',
    "lib/package.json": '{ "name": "@shop/lib", "exports": "./main.ts" }',
    "lib/main.ts": 'export { value } from "../src"\n',
    "node_modules/@shop/lib": { symlink: "../../lib" },
    "app/tsconfig.json": tsconfig({}, LIB),
    "app/use.ts": 'import { value } from "@shop/lib"\nvalue().toFixed()\n'
  })
  expect(await errors(swap("src/value.ts", "1", '"1"'))).toEqual([
    "app/use.ts:2 TS2551",
    "src/deep/far.ts:2 TS2322",
    "src/named.ts:1 TS2322"
  ])
})

test("a dependant is judged by its nearest configuration, although the root's includes it too", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { ...LIB, strict: false }),
    "a.ts": "export const size: number = 1\n",
    "app/tsconfig.json": tsconfig({}, LIB),
    "app/u.ts": 'import { size } from "../a"\nsize.toFixed()\nexport const f = (old) => old\n'
  })
  expect(await errors(swap("a.ts", "number = 1", "number | undefined = 1"))).toEqual(["app/u.ts:2 TS18048"])
})

test("a global declaration is used without an import", async () => {
  const { errors } = await projectOf(
    withConfig({ "env.d.ts": "declare const PORT: number\n", "u.ts": "export const port: number = PORT\n" })
  )
  expect(await errors(swap("env.d.ts", "number", "string"))).toEqual(["u.ts:1 TS2322"])
  expect(await errors({ op: "delete", file: "env.d.ts" })).toEqual(["u.ts:1 TS2552"])
})

test("a deleted or moved file breaks its importers, and takes its old errors along", async () => {
  const { errors } = await projectOf({ ...SHOP, "src/v.ts": 'import { f } from "./lib/a"\nf(1)\n' })
  expect(await errors({ op: "move", file: "src/a.ts", to: "src/lib/a.ts" })).toEqual(["src/u.ts:1 TS2307"])
  expect(await errors({ op: "move", file: "src/lib", to: "src/core" }, swap("src/v.ts", "lib", "core"))).toEqual([])
  expect(await errors({ op: "delete", file: "src/core", recursive: true })).toEqual(["src/v.ts:1 TS2307"])
})

test("what the compiler rejects as unused is an error, and a mere suggestion is not", async () => {
  const { errors } = await projectOf({ "tsconfig.json": tsconfig({}, { ...LIB, noUnusedLocals: true }), "a.ts": "" })
  const content = "const unused = 1\nexport const f = (ignored: number) => 1\n"
  expect(await errors({ op: "append", file: "a.ts", content })).toEqual(["a.ts:1 TS6133"])
})

test("a changed configuration is judged on every file", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({}, { ...LIB, strict: false }),
    "a.ts": "export const f = (x) => x\n"
  })
  expect(await errors(swap("tsconfig.json", '"strict":false', '"strict":true'))).toEqual(["a.ts:1 TS7006"])
})

test("old errors stay old when their words change or their code moves, and look-alikes are new", async () => {
  const { errors } = await projectOf(
    withConfig({
      "a.ts": "export class Cart {}\nexport const n: number = new Cart()\nexport const m = missing\n",
      "b.ts": 'import { Cart } from "./a"\nconst cart = new Cart()\ncart.size\n',
      "c.ts": 'export const first: number = "1"\nexport const kept = 0\nexport const second: number = 2\n'
    })
  )
  expect(await errors(swap("a.ts", "Cart", "Basket", 2), swap("b.ts", "Cart", "Basket", 2))).toEqual([])
  expect(await errors(swap("a.ts", "missing", "absent"))).toEqual(["a.ts:3 TS2304"])
  expect(await errors(swap("c.ts", '"1"', "1"), swap("c.ts", "= 2", '= "2"'))).toEqual(["c.ts:3 TS2322"])
  const line = 'export const second: number = "2"\n'
  expect(await errors(swap("c.ts", line, ""), { op: "create", file: "d.ts", content: line })).toEqual([])
  expect(await errors({ op: "append", file: "b.ts", content: "cart.size\n" })).toEqual(["b.ts:4 TS2339"])
})

test("an edit from outside is not blamed on the next batch", async () => {
  const { errors, write } = await projectOf({ ...SHOP, "src/w.ts": "export const w = 1\n" })
  expect(await errors(swap("src/u.ts", "f(1)", 'import { w } from "./w"\nf(w)'))).toEqual([])
  write({ "src/w.ts": 'export const w = "1"\n' })
  expect(await errors({ op: "append", file: "src/u.ts", content: "f(2)\n" })).toEqual([])
})

test("batches sent together each answer for their own errors", async () => {
  const { require } = await projectOf(SHOP)
  const replies = await Promise.all([require(BREAK), require({ op: "append", file: "src/u.ts", content: "f(2)\n" })])
  expect(replies.map(({ data }) => data.typecheck)).toEqual(["errors", "clean"])
})

test("excluded and ignored dependants are left out, and files outside the configuration get no errors for that", async () => {
  const caller = 'import { f } from "../src/a"\nf(1)\n'
  const { errors } = await projectOf({
    ...SHOP,
    "tsconfig.json": tsconfig({ include: ["src"], exclude: ["old"] }, LIB),
    ".gitignore": "out\n",
    "old/u.ts": caller,
    "out/u.ts": caller,
    "test/u.ts": caller
  })
  expect(await errors(BREAK)).toEqual(["src/u.ts:2 TS2345", "test/u.ts:2 TS2345"])
  const content = 'import fs from "node:fs"\nexport const read = (file) => fs.readFileSync(file)\nmissing()\n'
  expect(await errors({ op: "create", file: "test/new.ts", content })).toEqual(["test/new.ts:3 TS2304"])
})

test("a long list is cut in the text and whole in the data", async () => {
  const { report } = await projectOf({ ...SHOP, "src/u.ts": `import { f } from "./a"\n${"f(1)\n".repeat(300)}` })
  const { text, data } = await report(BREAK)
  expect(data.type_errors).toHaveLength(300)
  expect(text).toContain("… 280 more type errors in 1 file")
  expect(text.length).toBeLessThan(2500)
})

test("a BOM, CRLF and UTF-16 shift no position", async () => {
  const text = '\ufeffexport const é: number = 1\r\nexport const old: number = ""\r\n'
  const { report } = await projectOf(withConfig({ "a.ts": text, "b.ts": Buffer.from(text, "utf16le") }))
  const { data } = await report(swap("a.ts", "= 1", '= "1"'), swap("b.ts", "= 1", '= "1"'))
  expect(data.type_errors).toMatchObject(["a.ts", "b.ts"].map((file) => ({ file, line: 1, column: 14 })))
})

test("JavaScript needs no configuration", async () => {
  const { errors } = await projectOf({
    "a.mjs": "export function run() {}\n",
    "b.mjs": 'import { run } from "./a.mjs"\nrun()\n'
  })
  expect(await errors(swap("a.mjs", "run", "start"))).toEqual(["b.mjs:1 TS2305"])
})

test("imported JSON, package.json and an extended configuration are judged by the files that they affect", async () => {
  const { errors } = await projectOf({
    "tsconfig.json": '{ "extends": "./base.json" }',
    "base.json": '{ "compilerOptions": { "module": "nodenext", "resolveJsonModule": true, "strict": false } }',
    "package.json": '{ "name": "shop" }',
    "data.json": '{ "a": 1 }',
    "other.json": "[1]",
    "a.ts": 'import data from "./data.json"\nexport const n: number = data.a\n',
    "b.ts": "export const f = (x) => x\n",
    "c.ts": 'export { f } from "./b"\n'
  })
  expect(await errors(swap("other.json", "1", "2"))).toEqual([])
  expect(await errors(swap("data.json", "1", '"1"'))).toEqual(["a.ts:2 TS2322"])
  expect(await errors(swap("base.json", "false", "true"))).toEqual(["b.ts:1 TS7006"])
  expect(await errors(swap("package.json", '"shop"', '"shop", "type": "module"'))).toContain("c.ts:1 TS2835")
})

test("an error that is mended excuses none on the next line", async () => {
  const { errors } = await projectOf(
    withConfig({ "a.ts": 'export const a: number = "s"\nexport const b: number = 1\n' })
  )
  expect(await errors(swap("a.ts", '"s"', "2"), swap("a.ts", "= 1", '= "s"'))).toEqual(["a.ts:2 TS2322"])
})

test("a component that may be affected leaves no verdict", async () => {
  const { report, errors } = await projectOf(
    withConfig({
      "a.ts": "export const a = 1\n",
      "b.ts": "export const b = 1\n",
      "U.vue": '<script setup lang="ts">\nimport { a } from "./a"\nconst n: number = a\n</script>\n'
    })
  )
  expect(await errors(swap("b.ts", "1", '"s"'))).toEqual([])
  expect((await report(swap("a.ts", "1", '"s"'))).data).toMatchObject({
    typecheck: "no_verdict",
    typecheck_note: "No bundled checker reads U.vue."
  })
})

test("a new fault in the configuration is an error, and an option that only TypeScript 7 dropped is not", async () => {
  const { errors } = await projectOf({ "tsconfig.json": tsconfig({}, LIB), "a.ts": "export {}\n" })
  expect(await errors(swap("tsconfig.json", '"strict"', '"strikt"'))).toEqual(["tsconfig.json:1 TS5025"])
  expect(await errors(swap("tsconfig.json", '"target":"es2022"', '"target":"es5"'))).toEqual([])
})

test("an error is followed through generated files that git ignores", async () => {
  const { errors } = await projectOf(
    withConfig({
      ".gitignore": "gen\n",
      "a.ts": "export const a = 1\n",
      "gen/inner.ts": 'export { a } from "../a"\n',
      "gen/api.ts": 'export * from "./inner"\n',
      "gen/globals.d.ts": 'declare const A: typeof import("../a").a\n',
      "u.ts": 'import { a } from "./gen/api"\nexport const n: number = a\n',
      "v.ts": "export const n: number = A\n"
    })
  )
  expect(await errors(swap("a.ts", "1", '"1"'))).toEqual(["u.ts:2 TS2322", "v.ts:1 TS2322"])
})

test("an error that is mended in one file excuses none in another", async () => {
  const caller = (argument) => `import { f } from "./a"\nf(${argument})\n`
  const { errors } = await projectOf(
    withConfig({ "a.ts": "export function f(n: number) {}\n", "b.ts": caller('"1"'), "c.ts": caller("1") })
  )
  expect(await errors(swap("b.ts", '"1"', "1"), swap("c.ts", "1", '"1"'))).toEqual(["c.ts:2 TS2345"])
  const created = { op: "create", file: "d.ts", content: caller('"1"') }
  expect(await errors(swap("c.ts", '"1"', "1"), created)).toEqual(["d.ts:2 TS2345"])
  expect(await errors(swap("d.ts", 'f("1")\n', ""), { op: "append", file: "b.ts", content: 'f("1")\n' })).toEqual([])
})

test("files outside the configuration do not excuse each other's import of a module that the batch deletes", async () => {
  const importer = 'import { rate } from "@/rate"\nrate()\n'
  const { report } = await projectOf({
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } }, "include": ["src"] }',
    "src/kept.ts": "export {}\n",
    "src/rate.ts": "export const rate = () => 1\n",
    "test/a.ts": importer,
    "test/b.ts": importer
  })
  const touch = { op: "append", file: "test/a.ts", content: "rate()\n" }
  expect((await report({ op: "delete", file: "src/rate.ts" }, touch)).data.typecheck).toBe("no_verdict")
})

test("outside the configuration a missing package is an error, unless the project already imports it", async () => {
  const { errors, report } = await projectOf({ ...SHOP, "test/old.ts": 'import { test } from "runner"\ntest()\n' })
  const importing = (file, name) => ({ op: "create", file, content: `import { x } from "${name}"\nx()\n` })
  expect(
    await errors(
      importing("test/fs.ts", "fs/promises"),
      importing("test/a.ts", "runner"),
      importing("test/b.ts", "left-pad")
    )
  ).toEqual(["test/b.ts:1 TS2307"])
  expect((await report(importing("test/c.ts", "virtual:routes"))).data).toMatchObject({
    typecheck: "no_verdict",
    typecheck_note: expect.stringContaining("test/c.ts is in no tsconfig")
  })
})

test("JavaScript that the configuration does not check leaves no verdict", async () => {
  const { errors, report } = await projectOf({
    "tsconfig.json": tsconfig({ include: ["src"] }, { ...LIB, allowJs: true }),
    "checked/jsconfig.json": '{ "compilerOptions": { "checkJs": true, "lib": ["es2022"] } }',
    "src/a.js": "export {}\n",
    "src/b.js": "/* A note. */\n// @ts-check\nexport {}\n",
    "loose.js": "export {}\n",
    "checked/c.js": "export {}\n"
  })
  const breaking = (file) => ({ op: "append", file, content: "missing()\n" })
  expect((await report(breaking("src/a.js"), breaking("loose.js"))).data).toMatchObject({
    typecheck: "no_verdict",
    typecheck_note: expect.stringMatching(/checkJs.* and 1 more file went unchecked/)
  })
  expect(await errors(breaking("src/b.js"), breaking("checked/c.js"))).toEqual([
    "checked/c.js:2 TS2304",
    "src/b.js:4 TS2304"
  ])
})

test("a dependant is not judged by the looser configuration of the tests that import it", async () => {
  const user = 'import { size } from "./a"\nexport const text = size.toFixed()\n'
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({ files: ["src/main.ts"] }, LIB),
    "src/main.ts": 'import "./u"\nimport "./v"\nimport "./w"\n',
    "__tests__/tsconfig.json": tsconfig({}, { ...LIB, strict: false }),
    "__tests__/all.ts": 'import "../src/u"\nimport "../src/v"\nimport "../src/w"\n',
    "src/a.ts": "export const size: number = 1\n",
    "src/u.ts": user,
    "src/v.ts": user,
    "src/w.ts": user
  })
  const found = await errors(swap("src/a.ts", "number = 1", "number | undefined = 1"))
  expect(found).toEqual(["src/u.ts:2 TS18048", "src/v.ts:2 TS18048", "src/w.ts:2 TS18048"])
})

test("an ignored file that the configuration takes in is checked, although nothing imports it", async () => {
  const { errors } = await projectOf({
    ...SHOP,
    ".gitignore": "gen\n",
    "src/gen/g.ts": 'import { f } from "../a"\nf(1)\n'
  })
  expect(await errors(BREAK)).toEqual(["src/u.ts:2 TS2345", "src/gen/g.ts:2 TS2345"].sort())
})

test("globals leave the program with the import, reference or file that brought them", async () => {
  const declaring = (name) => `declare global {\n  const ${name}: 1\n}\nexport const x: 1\n`
  const { errors } = await projectOf({
    "tsconfig.json": tsconfig({ include: ["src"] }, LIB),
    "env.d.ts": "declare const FIRST: 1\n",
    "node_modules/setup/index.d.ts": declaring("SECOND"),
    "node_modules/lib/index.d.ts": declaring("THIRD"),
    "src/a.ts": '/// <reference path="../env.d.ts" />\nimport "setup"\nexport {}\n',
    "src/b.ts": 'export { x } from "lib"\n',
    "src/u.ts": "FIRST\nSECOND\nTHIRD\nexport {}\n"
  })
  expect(await errors(swap("src/a.ts", '/// <reference path="../env.d.ts" />\n', ""))).toEqual(["src/u.ts:1 TS2304"])
  expect(await errors(swap("src/a.ts", 'import "setup"\n', ""))).toEqual(["src/u.ts:2 TS2304"])
  expect(await errors({ op: "delete", file: "src/b.ts" })).toEqual(["src/u.ts:3 TS2304"])
})

test("@ts-nocheck does not earn a clean verdict", async () => {
  const { require, files } = await projectOf(SHOP)
  const reply = await require(BREAK, { op: "prepend", file: "src/u.ts", content: "// @ts-nocheck\n" })
  expect(reply.data).toMatchObject({
    typecheck: "no_verdict",
    typecheck_note: expect.stringContaining("turns the checker off for src/u.ts")
  })
  expect(files()).toEqual(SHOP)
})

test("errors are found although the configuration inherits noCheck", async () => {
  const { errors } = await projectOf({
    "base.json": tsconfig({}, { ...LIB, noCheck: true }),
    "tsconfig.json": '{"extends": "./base.json"}',
    "a.ts": "export {}\n"
  })
  expect(await errors({ op: "append", file: "a.ts", content: "missing()\n" })).toEqual(["a.ts:2 TS2304"])
})
