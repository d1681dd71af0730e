import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { LEAVING, marked, projectOf, renamesMarked, TSCONFIG } from "./project.ts"

const inProject = (files) => ({ "tsconfig.json": TSCONFIG, ...files })

describe("rename in TypeScript", { timeout: 60_000 }, () => {
  test("takes implementations and tests outside the configuration, and lists what it cannot tell", async () => {
    const files = inProject({
      "src/box.ts":
        "export interface Bag {\n  «push»(n: number): void\n}\nexport class Box implements Bag {\n  items: number[] = []\n  «push»(n: number) {\n    this.items.push(n)\n  }\n}\n",
      "src/use.ts":
        'import type { Bag } from "./box"\nexport const f = (b: Bag) => b.«push»(1)\nexport const g = (b: Bag) => b["«push»"](1)\n// push it\nexport const h = (b: any) => b.push(1)\nexport const { push } = JSON.parse("")\n',
      "test/box.ts": 'import { Box } from "../src/box"\nnew Box().«push»(2)\n',
      "README.md": "Call\n`push`, not pushed.\n",
      "page.vue": "<script>box.push(1)</script>\n"
    })
    expect(await renamesMarked(files, { file: "src/box.ts", symbol: "Box.push", new: "delete", ...LEAVING })).toEqual([
      "page.vue:1",
      "src/use.ts:5",
      "src/use.ts:6",
      "README.md:2",
      "src/use.ts:4"
    ])
  })

  test("takes every type of a union that is used, and lists a shape that must follow", async () => {
    const files = inProject({
      "src/a.ts":
        "interface A {\n  «size»: number\n}\ninterface B {\n  «size»: string\n}\ninterface C {\n  «size»: null\n}\nexport const f = (x: A | B, y: B | C, a: A) => [x.«size», y.«size», a]\n",
      "src/b.ts": "export class Apart {\n  size = 1\n}\n"
    })
    const keys = { file: "src/a.ts", symbol: "A.size", new: "extent" }
    expect(await renamesMarked(files, keys)).toEqual([])
    const passes =
      'import { f } from "./a"\nimport { Apart } from "./b"\nf({ «size»: 1 }, { «size»: null }, new Apart())\n'
    expect(await renamesMarked({ ...files, "src/c.ts": passes }, { ...keys, ...LEAVING })).toEqual(["src/b.ts:2"])
  })

  test("takes the key of an indexed type, and lists other strings", async () => {
    const files = inProject({
      "src/a.ts":
        'export interface A {\n  «size»?: number\n}\nexport interface Holder {\n  a: A\n}\nexport type S<T extends Holder> = T["a"]["«size»"]\nexport const kind: "size" | "other" = "size"\nexport type Sized<T> = T extends { size: 1 } ? 1 : 0\n'
    })
    expect(await renamesMarked(files, { file: "src/a.ts", symbol: "A.size", new: "extent", ...LEAVING })).toEqual([
      "src/a.ts:9",
      "src/a.ts:8"
    ])
  })

  test.each([1, 2])("takes a type and a value of one name together, from line %i", async (line) => {
    const files = inProject({
      "src/a.ts": "export interface «Box» {}\nexport const «Box»: new () => «Box» = class {}\n",
      "src/b.ts": 'import * as a from "./a"\nexport const box: a.«Box» = new a.«Box»()\n'
    })
    expect(await renamesMarked(files, { file: "src/a.ts", symbol: "Box", line, new: "Bag" })).toEqual([])
  })

  test("crosses barrels, keeps keys and aliases, and can be renamed back", async () => {
    const { before, after } = marked(
      inProject({
        "src/a.ts": "function «load»() {}\nexport { «load» }\n",
        "src/inner.ts": 'import { «load» } from "./a"\nexport { «load» }\n',
        "src/star.ts": 'export * from "./inner"\n',
        "src/index.ts": 'export { «load» } from "./star"\n',
        "src/use.ts":
          'import { «load», «load» as go } from "./index"\nimport * as all from "./index"\n«load»(go(), all.«load»)\nconst { «load»: late } = await import("./a")\n'
      }),
      "read"
    )
    const project = await projectOf(before)
    expect(await project.renames({ file: "src/use.ts", old: "load", line: 3, new: "read" }, after)).toEqual([])
    await project.renames({ file: "src/a.ts", symbol: "read", new: "load" }, before)

    project.write({ "src/keys.ts": 'import { load } from "./a"\nconst api = { load }\napi.load()\n' })
    const keys = 'import { read } from "./a"\nconst api = { load: read }\napi.load()\n'
    expect(
      await project.renames({ file: "src/a.ts", symbol: "load", new: "read" }, { ...after, "src/keys.ts": keys })
    ).toEqual([])
  })

  test("renames an alias alone, a parameter, a key and a private member", async () => {
    const project = await projectOf(
      inProject({
        "src/a.ts":
          "export const f = (size: number) => ({ size })\nf(1).size\nexport class A {\n  #n = 1\n  n = this.#n\n}\n",
        "src/b.ts": 'import { f as g } from "./a"\ng(1)\n'
      })
    )
    await project.renames(
      [
        { file: "src/b.ts", old: "g", line: 2, new: "h" },
        { file: "src/a.ts", old: "size", line: 2, new: "length" },
        { file: "src/a.ts", symbol: "A.#n", new: "#count" }
      ],
      {
        "src/a.ts":
          "export const f = (size: number) => ({ length: size })\nf(1).length\nexport class A {\n  #count = 1\n  n = this.#count\n}\n",
        "src/b.ts": 'import { f as h } from "./a"\nh(1)\n'
      }
    )
  })

  test.each([
    ["its declaration", { file: "a.js", symbol: "load" }],
    ["a require", { file: "b.js", old: "load", line: 2 }],
    ["a member", { file: "c.js", old: "load", line: 1 }]
  ])("follows CommonJS exports without a configuration, from %s", async (_, start) => {
    const files = {
      "a.js": "function «load»() {}\nmodule.exports = { «load» }\n",
      "b.js": 'const { «load» } = require("./a")\n«load»()\n',
      "c.js": 'require("./a").«load»()\nconst load = 1\n'
    }
    expect(await renamesMarked(files, { ...start, new: "read" })).toEqual([])
  })

  test("resolves an inherited baseUrl, also for tests outside the configuration", async () => {
    const files = {
      "config/base.json": '// Shared.\n{ "compilerOptions": { "baseUrl": "../src", "paths": { "@/*": ["lib/*"] } } }',
      "tsconfig.json": '{ "extends": "./config/base", "include": ["src"] }',
      "src/lib/a.ts": "export const «one» = 1\n",
      "src/b.ts": 'import { «one» } from "lib/a"\n«one»\n',
      "src/c.ts": 'import { «one» } from "@/a"\n«one»\n',
      "test/d.ts": 'import { «one» } from "@/a"\n«one»\n',
      "src/lost.ts": 'import { one } from "not-installed"\none\n'
    }
    expect(await renamesMarked(files, { file: "src/lib/a.ts", symbol: "one", new: "two", ...LEAVING })).toEqual([
      "src/lost.ts:1",
      "src/lost.ts:2"
    ])
  })

  describe("a sibling package", () => {
    const siblings = {
      ".gitignore": "dist\nnode_modules\n",
      "a/package.json": '{ "name": "@my/a", "types": "dist/index.d.ts", "main": "dist/index.js" }',
      "a/tsconfig.json": TSCONFIG,
      "a/src/index.ts": "export class «Cart» {\n  total() {}\n}\n",
      "b/tsconfig.json": TSCONFIG,
      "b/src/use.ts": 'import { «Cart» } from "@my/a"\nnew «Cart»().total()\n'
    }
    const built = { "a/dist/index.d.ts": "export declare class Cart {\n  total(): void\n}\n" }

    test.each([
      ["its declaration", { file: "a/src/index.ts", symbol: "Cart" }],
      ["a use", { file: "b/src/use.ts", old: "Cart", line: 2 }]
    ])("that is imported through its built types follows, from %s", async (_, start) => {
      const { before, after } = marked(siblings, "Basket")
      const project = await projectOf({ ...before, ...built })
      fs.mkdirSync(path.join(project.root, "node_modules/@my"), { recursive: true })
      fs.symlinkSync("../../a", path.join(project.root, "node_modules/@my/a"))
      expect(await project.renames({ ...start, new: "Basket" }, after)).toEqual([])
    })

    test("that is neither built nor linked follows", async () => {
      expect(await renamesMarked(siblings, { file: "a/src/index.ts", symbol: "Cart", new: "Basket" })).toEqual([])
    })
  })

  test("keeps CRLF and a BOM, and counts columns past accents and emoji", async () => {
    const files = inProject({
      "src/a.ts": "\ufeffexport const «größe» = 1\r\nconst s = ['😀é\u2028', «größe»]\r\n",
      "src/b é#.ts": "\ufeffimport { «größe» } from './a'\r\n/* 😀 */ «größe»"
    })
    await renamesMarked(files, { file: "src/a.ts", symbol: "größe", new: "$size" })
  })

  test("refuses a name that is unfit, taken, or captured either way", async () => {
    const project = await projectOf(
      inProject({
        "src/a.ts":
          "export const a = 1\nexport const b = 2\nexport function f() {\n  const inner = 3\n  const spare = 4\n  return [a, inner, parseInt]\n}\nexport class E extends Error {\n  text = ''\n  m() {}\n}\n",
        "src/b.ts": 'import { a, E } from "./a"\nconst mine = 1\nexport class F extends E {\n  own() {}\n}\n'
      })
    )
    const refused = (keys, name) => project.refuses({ file: "src/a.ts", ...keys, new: name }, "NAME_CONFLICT")
    expect(await refused({ symbol: "a" }, "1 bad")).toContain("not an identifier")
    expect(await refused({ symbol: "a" }, "class")).toContain("reserved")
    expect(await refused({ symbol: "a" }, "b")).toContain("would clash at src/a.ts:1,2")
    expect(await refused({ symbol: "a" }, "mine")).toContain("src/b.ts:1")
    expect(await refused({ symbol: "a" }, "inner")).toContain("would hide it at src/a.ts:6")
    expect(await refused({ symbol: "a" }, "parseInt")).toContain("something else at src/a.ts:6")
    expect(await refused({ old: "spare", line: 5 }, "inner")).toContain("src/a.ts:4")
    expect(await refused({ old: "spare", line: 5 }, "a")).toContain("src/a.ts:6")
    expect(await refused({ symbol: "E.m" }, "own")).toContain("src/b.ts:4")
    await refused({ symbol: "E.text" }, "message")
    const both = ["a", "b"].map((symbol) => ({ file: "src/a.ts", symbol, new: "c" }))
    await project.refuses(both, "NAME_CONFLICT")
  })

  test("lets two names swap, and a name meet its own alias or an unrelated one", async () => {
    const project = await projectOf(
      inProject({
        "src/a.ts": "export const a = 1\nexport const b = a\nexport const g = (c: number) => c\n",
        "src/b.ts": 'import { a as c } from "./a"\nc\n'
      })
    )
    await project.renames(
      { file: "src/a.ts", symbol: "a", new: "c" },
      {
        "src/a.ts": "export const c = 1\nexport const b = c\nexport const g = (c: number) => c\n",
        "src/b.ts": 'import { c as c } from "./a"\nc\n'
      }
    )
    project.write({ "src/b.ts": "" })
    await project.renames(
      [
        { file: "src/a.ts", symbol: "b", new: "c" },
        { file: "src/a.ts", symbol: "c", new: "b" }
      ],
      { "src/a.ts": "export const b = 1\nexport const c = b\nexport const g = (c: number) => c\n" }
    )
  })

  test("refuses what would change outside the root or in an installed package", async () => {
    const outer = await projectOf({
      "shared.ts": "export interface Job {\n  run(): void\n}\n",
      "app/tsconfig.json": TSCONFIG,
      "app/node_modules/lib/index.d.ts": "export declare class View {\n  draw(): void\n}\n",
      "app/src/a.ts":
        'import type { Job } from "../../shared"\nimport { View } from "lib"\nexport class A extends View implements Job {\n  run() {}\n  draw() {}\n}\n'
    })
    const project = await projectOf({}, { root: path.join(outer.root, "app") })
    expect(await project.refuses({ file: "src/a.ts", symbol: "A.run", new: "go" }, "PATH_REFUSED")).toContain(
      "shared.ts"
    )
    await project.refuses({ file: "src/a.ts", symbol: "A.draw", new: "go" }, "PATH_REFUSED")
    await project.refuses({ file: "src/a.ts", old: "View", line: 3, new: "Go" }, "PATH_REFUSED")
  })

  test("sees what others write, delete and configure between two calls", async () => {
    const project = await projectOf(inProject({ "src/a.ts": "export const one = 1\n", "src/gate.ts": "" }))
    await project.renames({ file: "src/a.ts", symbol: "one", new: "two" }, { "src/a.ts": "export const two = 1\n" })
    const { before, after } = marked(
      {
        "src/a.ts": "export const «two» = 1\n",
        "src/gate.ts": 'export * from "./a"\n',
        "src/n.ts": 'import { «two» } from "./gate"\n'
      },
      "three"
    )
    project.write(before)
    await project.renames({ file: "src/a.ts", symbol: "two", new: "three" }, after)
  })

  test("mixes with other operations, and numbers leftovers as they are afterwards", async () => {
    const project = await projectOf(inProject({ "src/a.ts": "export const one = 1\n// one\n// one more\n" }))
    const operations = [
      { op: "rename", file: "src/a.ts", symbol: "one", new: "two" },
      { op: "prepend", file: "src/a.ts", content: "// Top\n" },
      { op: "replace", file: "src/a.ts", edits: [{ old: "// one more", new: "// two more" }] },
      { op: "move", file: "src/a.ts", to: "src/b.ts" }
    ]
    const before = project.files()
    const check = await project.call("batch_edit_check", { operations })
    expect(check.data.diff).toContain("+export const two = 1")
    expect(project.files()).toEqual(before)
    const { data, text } = await project.batch(...operations)
    expect(data.leftovers).toEqual([{ file: "src/b.ts", line: 3, kind: "docs", text: "// one" }])
    expect(text).toContain('"one" is left in docs (1 line): src/b.ts:3')
    await project.call("batch_rollback", { checkpoint: data.checkpoint })
    expect(project.files()).toEqual(before)
  })

  test("says how to mend a call", async () => {
    const project = await projectOf(inProject({ "src/a.ts": "const n = 1\nexport const o = { n: n }\n// gone\n" }))
    const refused = (keys, code) => project.refuses({ file: "src/a.ts", ...keys }, code)
    expect(await refused({ symbol: "n", new_name: "m" }, "UNKNOWN_EDIT_KEY")).toContain(
      '"new_name": rename takes "new"'
    )
    expect(await refused({ to: "src/b.ts" }, "UNKNOWN_EDIT_KEY")).toContain('"move"')
    expect(await refused({ old: "o", line: 1, new: "m" }, "ANCHOR_NOT_FOUND")).toContain("2|export const o")
    await refused({ old: "n", line: 2, new: "m" }, "ANCHOR_AMBIGUOUS")
    await refused({ old: "gone", line: 3, new: "m" }, "INVALID_ARGUMENT")
    await refused({ symbol: "nope", new: "m" }, "SYMBOL_NOT_FOUND")
    await refused({ new: "m" }, "INVALID_ARGUMENT")
  })

  test("keeps its reply short, however many files change", async () => {
    const users = Array.from({ length: 200 }, (_, at) => [
      `src/users/user${at}.ts`,
      'import { one } from "../a"\none // one\n'
    ])
    const project = await projectOf(
      inProject({
        "src/a.ts": "export const one = 1\n",
        "test/last.ts": users[0][1].replace("../a", "../src/a"),
        ...Object.fromEntries(users)
      })
    )
    const { text, data } = await project.rename({ file: "src/a.ts", symbol: "one", new: "two" })
    expect([data.files.length, data.leftovers.length]).toEqual([202, 201])
    expect(text.length).toBeLessThan(1500)
  })
})

test("the old name in text that the same batch writes is a leftover", async () => {
  const { batch } = await projectOf({
    "tsconfig.json": TSCONFIG,
    "src/a.ts": "export function one() {}\n",
    "src/u.ts": 'import { one } from "./a"\none()'
  })
  const { data } = await batch(
    { op: "rename", file: "src/a.ts", symbol: "one", new: "two" },
    { op: "append", file: "src/u.ts", content: "const alone = 1\none()\n" },
    { op: "create", file: "src/v.ts", content: '// New.\nimport { one } from "./a"\n' },
    { op: "copy", file: "src/u.ts", to: "src/w.ts" }
  )
  const places = data.leftovers.map(({ file, line }) => `${file}:${line}`)
  expect(places).toEqual(["src/u.ts:4", "src/v.ts:2", "src/w.ts:1", "src/w.ts:2"])
})

test("a member may take a name that is only read from other types, but not one that is read from its own", async () => {
  const { before, after } = marked(
    inProject({
      "src/cart.ts": "export class Cart {\n  «put»(n: number) {}\n}\n",
      "src/use.ts": 'import { Cart } from "./cart"\nnew Cart().«put»(1)\n',
      "src/other.ts": "export const seen = new Set().add(1)\n",
      "src/own.ts":
        'import type { Cart } from "./cart"\ndeclare const both: Cart & Set<number>\ndeclare const bag: Cart & Record<string, 1>\nboth.valueOf()\nboth.has(1)\nbag.extra\n'
    }),
    "add"
  )
  const project = await projectOf(before)
  const keys = { file: "src/cart.ts", symbol: "Cart.put" }
  expect(await project.refuses({ ...keys, new: "valueOf" }, "NAME_CONFLICT")).toContain("src/own.ts:4")
  expect(await project.refuses({ ...keys, new: "has" }, "NAME_CONFLICT")).toContain("lib.es2015.collection.d.ts")
  expect(await project.refuses({ ...keys, new: "extra" }, "NAME_CONFLICT")).toContain("src/own.ts:6")
  await project.renames({ ...keys, new: "add" }, after)
})

test("a member that is added to a library's type may not take a name that the type has", async () => {
  const project = await projectOf(
    inProject({
      "node_modules/lib/index.d.ts": "export declare const version: number\n",
      "src/a.ts":
        'import {\n  version as v\n} from "lib"\ndeclare global {\n  interface Array<T> {\n    last(): T\n  }\n}\nv\n'
    })
  )
  const keys = { file: "src/a.ts", old: "last", line: 6 }
  expect(await project.refuses({ ...keys, new: "at" }, "NAME_CONFLICT")).toContain("lib.es2022.array.d.ts")
  await project.renames(
    [
      { ...keys, new: "final" },
      { file: "src/a.ts", old: "v", line: 2, new: "w" }
    ],
    {
      "src/a.ts":
        'import {\n  version as w\n} from "lib"\ndeclare global {\n  interface Array<T> {\n    final(): T\n  }\n}\nw\n'
    }
  )
})

test.each(["src/a.js", "src/a.d.ts"])(
  "a script and its declaration file are renamed together, from %s",
  async (file) => {
    const files = inProject({
      "src/a.js": "export function «total»(items) {\n  return items.length\n}\n",
      "src/a.d.ts": "export function «total»(items: number[]): number\n",
      "src/b.ts": 'import { «total» } from "./a.js"\nexport const sum = «total»([1])\n'
    })
    expect(await renamesMarked(files, { file, symbol: "total", new: "count" })).toEqual([])
  }
)
