import { spawnSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { move, moves, refuses } from "./moved.ts"

const compilerOptions = {
  strict: true,
  module: "esnext",
  moduleResolution: "bundler",
  lib: ["es2022"],
  types: [],
  verbatimModuleSyntax: true,
  noUnusedLocals: true,
  noEmit: true
}
const typed = (files: Record<string, string>) => ({ "tsconfig.json": JSON.stringify({ compilerOptions }), ...files })
const toB = (symbols: string) => move("a.mjs", symbols, "b.mjs")

describe("exports", () => {
  const main = "import one, { two } from './a.mjs'\nconsole.log(one(), two)\n"

  test("a default export stays one", () =>
    moves(
      { "a.mjs": "export default function () { return 1 }\nexport const two = 2\n", "main.mjs": main },
      toB("default"),
      {
        "b.mjs": "export default function () { return 1 }\n",
        "main.mjs": ["import one from './b.mjs'\n"]
      }
    ))

  test("a CommonJS module keeps offering its names to one that takes it as a default export", () =>
    moves(
      {
        "tsconfig.json": JSON.stringify({ compilerOptions: { module: "nodenext", lib: ["es2022"], noEmit: true } }),
        "a.cts": "export const one = 1\nexport const two = 2\n",
        "c.mts": 'import all from "./a.cjs"\nexport const n = all.one\n'
      },
      move("a.cts", "one", "b.cts"),
      { "a.cts": ['export { one } from "./b.cjs"'] }
    ))

  test("it becomes a named one beside the target's own", () =>
    moves(
      {
        "a.mjs": "export default function f() { return 1 }\nexport const two = f()\n",
        "b.mjs": "export default 3\n",
        "main.mjs": `import * as a from './a.mjs'\n${main}console.log(a.default())\n`
      },
      toB("f"),
      { "b.mjs": ["export function f"], "main.mjs": ["import { f as one } from './b.mjs'\n", "b.f()"] }
    ))

  test("the target's imports, aliases and re-exports of it become its own", () =>
    moves(
      {
        "a.mjs": "export const x = 1\nexport const y = 2\nconst z = 3\nexport { z as w }\n",
        "b.mjs":
          "import { x as k, y } from './a.mjs'\nexport { w } from './a.mjs'\nexport const o = { k }\nexport { k, y }\n",
        "main.mjs": "import * as b from './b.mjs'\nconsole.log(b.o, b.k, b.y, b.w)\n"
      },
      toB("x y z"),
      { "b.mjs": ["{ k: x }", "!a.mjs"] }
    ))

  test("a function takes its properties along", () =>
    moves(
      {
        "a.mjs": "export function F() {}\nF.label = 'f'\n\nexport const n = 1\n",
        "main.mjs": "import { F } from './a.mjs'\nconsole.log(F.label)\n"
      },
      toB("F"),
      { "a.mjs": "export const n = 1\n" }
    ))

  test("a type and a value of one name move together, and what only types need comes as a type", () =>
    moves(
      typed({
        "a.ts":
          "class Base {}\nexport type Id = Base\nexport const Id = 1\ninterface Box { id: Id }\nexport const box: Box = { id: new Base() }\nexport const n = Id\n",
        "index.ts": "export * from './a'\n",
        "c.ts": "import { Id } from './index'\nexport const id: Id = Id\nexport type T = import('./a').Id\n"
      }),
      move("a.ts", "Id Box", "b.ts"),
      {
        "b.ts": ["import type { Base }", "export interface Box"],
        "index.ts": ["export { Id } from './b'\n"],
        "c.ts": ["import('./b').Id"]
      }
    ))

  test("a file that loses its last export stays a module", () =>
    moves(typed({ "a.ts": "export const x = 1\n", "index.ts": "export * from './a'\n" }), move("a.ts", "x", "b.ts")))

  test("one variable leaves a statement of several", () =>
    moves(
      {
        "a.mjs": "export const x = 1,\n  y = x + 1;\n",
        "main.mjs": "import { x, y } from './a.mjs'\nconsole.log(x, y)\n"
      },
      toB("y"),
      { "a.mjs": "export const x = 1;\n", "b.mjs": ["export const y = x + 1;\n"] }
    ))

  test("an import that the compiler leaves out closes no cycle", () =>
    moves(
      {
        "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, verbatimModuleSyntax: false } }),
        "a.ts": "import { T } from './c'\nexport const x: T = 1\n",
        "c.ts": "import { x } from './a'\nexport type T = number\nexport const y = x\n"
      },
      move("a.ts", "x", "b.ts")
    ))

  test("an entry keeps its names, and those who use it by its package's name are left", () =>
    moves(
      typed({
        "package.json": '{"name": "kit", "type": "module", "exports": "./a.ts"}',
        "a.ts": "export interface T {}\nexport const x = 1\n",
        "c.ts": "export { x } from 'kit'\nexport type { T } from './a'\n"
      }),
      move("a.ts", "T x", "b.ts"),
      {
        "a.ts": ["export type { T } from", "export { x } from"],
        "c.ts": "export { x } from 'kit'\nexport type { T } from './b'\n"
      }
    ))
})

describe("a module that is used as a whole", () => {
  const a = { "a.mjs": "export const x = 1\nexport const y = 2\n" }

  test("is replaced where a member is read", () =>
    moves(
      {
        ...a,
        "main.mjs":
          "import * as a from './a.mjs'\nconst { x } = await import('./a.mjs')\nconsole.log(a.x, a['x'], a.y, x)\n"
      },
      toB("x"),
      { "a.mjs": "export const y = 2\n", "main.mjs": ["import('./b.mjs')", "b.x, b['x'], a.y"] }
    ))

  test.each([
    "import * as a from './a.mjs'\nconsole.log({ ...a })\n",
    "const { x, y } = await import('./a.mjs')\nconsole.log(x, y)\n",
    "import('./a.mjs').then((a) => console.log(a.x))\n",
    "import { all } from './c.mjs'\nconsole.log(all.x)\n"
  ])("keeps the name where that cannot be done: %j", async (main) => {
    const barrel = main.includes("all") ? { "c.mjs": "export * as all from './a.mjs'\n" } : {}
    const { data } = await moves({ ...a, ...barrel, "main.mjs": main }, toB("x"))
    expect(data.leftovers).toMatchObject([{ kind: "unsure" }])
  })

  test("is listed where it is mocked", async () => {
    const { data } = await moves({ ...a, "a.test.mjs": "vi.mock('./a.mjs', () => ({ x: 5 }))\n" }, toB("x"))
    expect(data.leftovers).toMatchObject([{ file: "a.test.mjs", kind: "unsure" }])
  })
})

describe("the new file", () => {
  test("gets directives and pragmas, JSX's factory, and paths from its own folder", () =>
    moves(
      {
        "a.jsx":
          "/** @jsx h */\n'use client'\n\nimport { h } from 'preact'\nimport css from './a.css'\n\nexport const A = () => <a x={css} y={import('./c.js')} />\n",
        "a.css": "",
        "c.js": "export {}\n"
      },
      move("a.jsx", "A", "ui/b.jsx"),
      {
        "ui/b.jsx":
          "/** @jsx h */\n'use client'\n\nimport { h } from 'preact'\nimport css from '../a.css'\n\nexport const A = () => <a x={css} y={import('../c.js')} />\n"
      }
    ))

  test("an import that the target has by another way is not doubled", () =>
    moves(
      {
        "k.mjs": "export const k = 1\n",
        "all.mjs": "export * from './k.mjs'\n",
        "a.mjs": "import { k } from './all.mjs'\nexport const x = k\n",
        "b.mjs": "import { k } from './k.mjs'\nexport const y = k\n",
        "main.mjs": "import { x } from './a.mjs'\nconsole.log(x)\n"
      },
      toB("x"),
      { "b.mjs": "import { k } from './k.mjs'\nexport const y = k\nexport const x = k\n" }
    ))
})

test("a merge takes side effects and re-exports, and every kind of importer follows", () =>
  moves(
    {
      "setup.mjs": "console.log('setup')\n",
      "k.mjs": "export const k = 1\nexport const m = 2\n",
      "a.mjs":
        "import './setup.mjs'\nimport { y } from './b.mjs'\nexport { k } from './k.mjs'\nconst N = 1\nexport const x = y + N\nconsole.log('a')\nexport default x\n",
      "b.mjs": "const N = 1\nexport const y = N\nexport const hidden = 0\n",
      "all.mjs": "export * from './a.mjs'\n",
      "main.mjs":
        "import './a.mjs'\nimport d, * as a from './a.mjs'\nimport * as all from './all.mjs'\nconsole.log(d, a.x, { ...all }, (await import('./a.mjs')).k)\n",
      "a.test.mjs": "vi.mock('./a.mjs')\n"
    },
    toB("*"),
    { "a.mjs": undefined, "all.mjs": "export { k, x } from './b.mjs'\n", "a.test.mjs": "vi.mock('./b.mjs')\n" }
  ))

test.each<[string, Record<string, string>, string, string, string]>([
  [
    "a read of a variable that is assigned below",
    { "a.mjs": "let x = 1\nexport const y = x\nx = 5\n" },
    "y",
    "STILL_USED",
    "a.mjs:3"
  ],
  [
    "a global that the target uses",
    { "a.mjs": "export const fetch = 1\n", "b.mjs": "export const f = fetch\n" },
    "fetch",
    "NAME_CONFLICT",
    "fetch"
  ],
  [
    "two default exports without names",
    { "a.mjs": "export default 1\n", "b.mjs": "export default 2\n" },
    "default",
    "NAME_CONFLICT",
    "default"
  ],
  [
    "a barrel that would export it twice",
    {
      "a.mjs": "export const x = 1\n",
      "b.mjs": "export const y = 1\n",
      "c.mjs": "export const x = 2\n",
      "all.mjs": "export * from './b.mjs'\nexport * from './c.mjs'\n"
    },
    "x",
    "NAME_CONFLICT",
    "all.mjs"
  ],
  [
    "an alias that a parameter would capture",
    { "a.mjs": "export const x = 1\n", "b.mjs": "import { x as y } from './a.mjs'\nexport const f = (x) => x + y\n" },
    "x",
    "NAME_CONFLICT",
    "b.mjs:2"
  ],
  [
    "a variable that the source assigns",
    { "a.mjs": "export let x = 1\nexport const set = () => x++\n" },
    "x",
    "STILL_USED",
    "set"
  ],
  [
    "a cycle that a call on loading goes round",
    { "a.mjs": "const K = 1\nexport const f = () => K\nconst g = () => f()\nexport const v = g()\n" },
    "f",
    "IMPORT_CYCLE",
    "K"
  ],
  [
    "equal variables in a merge",
    { "a.mjs": "export const x = []\n", "b.mjs": "export const x = []\n" },
    "*",
    "NAME_CONFLICT",
    "x"
  ],
  [
    "a target that is governed otherwise",
    { "a.mjs": "export const x = 1\n", "b.mjs": "'use server'\nexport const y = 1\n" },
    "x",
    "INVALID_ARGUMENT",
    "use server"
  ]
])("refuses %s", (_, files, symbols, code, quote) => refuses(files, toB(symbols), code, quote))

describe("an ambient declaration, which no file can import,", () => {
  const declared = "interface Flags { on: boolean }\ndeclare const FLAGS: Flags\n"

  test("goes with its only user", () =>
    moves(typed({ "a.ts": "declare const DEV: boolean\nexport const f = () => DEV\n" }), move("a.ts", "f", "b.ts"), {
      "a.ts": ["!DEV"],
      "b.ts": "declare const DEV: boolean\nexport const f = () => DEV\n"
    }))

  test("is copied if the source needs it too", () =>
    moves(
      typed({ "a.ts": `${declared}export const f = () => FLAGS\nexport const g = () => FLAGS.on\n` }),
      move("a.ts", "f", "b.ts"),
      { "a.ts": ["\ndeclare const FLAGS", "!import"], "b.ts": ["import type { Flags }", "\ndeclare const FLAGS"] }
    ))
})

describe("a JSDoc type", () => {
  const typedef = "/** @typedef {{ n: number }} Box */\n"
  const user = "/** @param {Box} box */\nexport const f = (box) => box.n\n"
  const files = {
    "a.mjs": `${typedef}${user}\n/** @type {Box} */\nexport const box = { n: 1 }\n`,
    "main.mjs": "import { box, f } from './a.mjs'\nconsole.log(f(box))\n"
  }

  test("stays as it is, and is imported", () =>
    moves(files, toB("f"), { "a.mjs": [typedef], "b.mjs": ["@import { Box } from './a.mjs'", user, "!@typedef"] }))

  test("moves by its name", () =>
    moves(files, toB("Box f"), { "a.mjs": ["@import { Box } from './b.mjs'", "!@typedef"], "b.mjs": typedef + user }))

  test("is merged once", () => moves(files, toB("*"), { "b.mjs": files["a.mjs"] }))
})

test("refuses a target whose globals other files use", () =>
  refuses(
    typed({
      "a.ts": "export const f = 1\n",
      "b.ts": "interface Box { n: 1 }\n",
      "c.ts": "export const box: Box = { n: 1 }\n"
    }),
    move("a.ts", "f", "b.ts"),
    "NAME_CONFLICT",
    "c.ts:1"
  ))

test("a target of one unfinished line takes only the source's line endings", () =>
  moves({ "a.mjs": "export const x = 1\r\n", "b.mjs": "export const y = 2" }, toB("x"), {
    "b.mjs": "export const y = 2\r\nexport const x = 1\r\n"
  }))

test("move_to is refused where the target has a name of its own for a global", () =>
  refuses(
    typed({ "a.ts": "export const f = () => new Map()\n", "b.ts": "export class Map {}\n" }),
    { op: "replace", file: "a.ts", edits: [{ symbol: "f", move_to: { file: "b.ts" } }] },
    "NAME_CONFLICT",
    "Map"
  ))

test("a call of require makes no CommonJS of a file in an ES package", () =>
  moves(
    {
      "package.json": '{ "type": "module" }',
      "a.js": `import { createRequire } from 'node:module'
const require = createRequire(import.meta.url)
export const f = () => require('node:path').sep
`,
      "main.mjs": "import { f } from './a.js'\nconsole.log(f())\n"
    },
    move("a.js", "f", "b.js")
  ))

test("refuses CommonJS", () =>
  refuses(
    { "a.js": "function f() {}\nmodule.exports = { f }\n" },
    move("a.js", "f", "b.js"),
    "INVALID_ARGUMENT",
    "move_to"
  ))

test("move_to is refused where an imported name would be a global", () =>
  refuses(
    typed({
      "e.ts": "export class Event {}\n",
      "a.ts": "import { Event } from './e'\n\nexport const e = new Event()\n"
    }),
    { op: "replace", file: "a.ts", edits: [{ symbol: "e", move_to: { file: "b.ts" } }] },
    "NAME_CONFLICT",
    "Event"
  ))

describe.skipIf(spawnSync("go", ["version"]).status !== 0)("Go", () => {
  const files = {
    "go.mod": "module example.test/m\n\ngo 1.21\n",
    "main.go": 'package main\n\nimport "fmt"\n\nfunc main() { fmt.Println(T{}.Name(), a, b, text) }\n',
    "t.txt": "hi",
    "t.go": `//go:build !never

package main

import (
	_ "embed"
	"strings"
)

//go:embed t.txt
var text string

var (
	// a is first.
	a = 1
	b = 2
)

type T struct{}

// Name names it.
func (T) Name() string { return strings.ToUpper("t") }
`
  }

  test("a method, one of a group and an embedded file go to a new file with the build constraint", () =>
    moves(files, move("t.go", "T.Name text a", "u.go"), {
      "t.go": ["!strings", "var (\n\tb = 2\n)"],
      "u.go": ["//go:build !never\n\npackage main\n\nimport (\n", "// a is first.", "// Name names it.\n"]
    }))

  test("the methods that a type leaves behind are named", async () => {
    expect((await moves(files, move("t.go", "T", "u.go"))).text).toContain("These stay: T.Name")
    expect((await moves(files, move("t.go", "T T.Name", "u.go"))).text).not.toContain("These stay")
  })

  test.each([
    ["main.go", "go:build"],
    ["u_linux.go", "platforms"],
    ["other/u.go", "package"]
  ])("is refused for %s", (to, quote) => refuses(files, move("t.go", "T", to), "INVALID_ARGUMENT", quote))
})
