import { spawnSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { LEAVING, marked, projectOf, renamesMarked, TSCONFIG } from "./project.ts"

const PROJECT = {
  "tsconfig.json": TSCONFIG,
  "node_modules/lib/index.d.ts": "export declare class Base {\n  size: string\n}\nexport declare const taken: 1\n",
  "src/a.ts": "export interface A {\n  n: number\n}\nexport const one = 1\n"
}
const IMPORTS = 'import { type A } from "./a"\nimport { Base } from "lib"\n'
const MEMBER = { file: "src/a.ts", symbol: "A.n" }

describe("a TypeScript name that arrives from elsewhere", { timeout: 60_000 }, () => {
  test.each([
    ["an intersection", "export const f = (a: A, b: Base): A & Base => ({ ...a, ...b })"],
    ["an intersection that would still compile", "export const f = (x: A & Set<1>) => x.n"],
    ["a class that implements it", "export class C extends Base implements A { n = 1 }"],
    ["a second base", "export interface C extends A, Base {}"]
  ])("is taken through %s", async (_, code) => {
    const project = await projectOf({ ...PROJECT, "src/b.ts": `${IMPORTS}${code}\n` })
    expect(await project.refuses({ ...MEMBER, new: "size" }, "NAME_CONFLICT")).toMatch(/src\/b.ts:3|collection.d.ts/)
    expect((await project.rename({ ...MEMBER, new: "free" })).data.preflight.diagnostics).toEqual([])
  })

  test("is taken through export *, at any depth", async () => {
    const project = await projectOf({
      ...PROJECT,
      "src/inner/index.ts": 'export * from "../a.js"\nexport const own = 1\n',
      "src/b.ts": "export const two = 2\n",
      "src/outer.ts": 'export * from "./inner"\nexport * from "./b"\nexport * from "lib"\n',
      "src/use.ts": 'import { one } from "./inner"\n'
    })
    const refused = (name) => project.refuses({ file: "src/a.ts", symbol: "one", new: name }, "NAME_CONFLICT")
    expect(await refused("two")).toContain('src/outer.ts would export "two" twice')
    expect(await refused("taken")).toContain("src/outer.ts:3")
    expect(await refused("own")).toContain("src/inner/index.ts exports")
  })

  test("is taken by a library's global, in a script", async () => {
    const project = await projectOf({ ...PROJECT, "src/script.ts": "const mine = 1\n" })
    await project.refuses({ file: "src/script.ts", symbol: "mine", new: "JSON" }, "NAME_CONFLICT")
  })
})

describe("a TypeScript rename that would leave the build broken", { timeout: 60_000 }, () => {
  test("quotes the shape to change, where it is used in files that hold neither name", async () => {
    const project = await projectOf({
      ...PROJECT,
      "src/base.ts": "export class Mine {\n  n = 1\n}\n",
      "src/b.ts":
        'import { type A } from "./a"\nimport { Mine } from "./base"\nexport class C extends Mine implements A {}\nexport const old: A = 1\n',
      "src/c.ts":
        'import { type A } from "./a"\ndeclare const g: { [K in keyof A as `get${Capitalize<K>}`]: 1 }\ng.getN\n'
    })
    expect(await project.refuses({ ...MEMBER, new: "count" }, "UNSURE_USES")).toContain("src/base.ts:2: n = 1")
  })

  test("quotes an instance that no longer fits a library's type", async () => {
    const project = await projectOf({
      "tsconfig.json": TSCONFIG,
      "src/a.ts": 'export class Fault {\n  name = ""\n  message = ""\n}\n',
      "src/b.ts": 'import { Fault } from "./a"\nexport const error: Error = new Fault()\n'
    })
    const text = await project.refuses({ file: "src/a.ts", symbol: "Fault.message", new: "text" }, "UNSURE_USES")
    expect(text).toContain("src/b.ts:2: export const error")
  })

  test("lists the method of a mixin, and not that of a class with a known base", async () => {
    const files = {
      "a.js":
        "class A {\n  «run»() {}\n}\nconst mix = (Base) => class extends Base {\n  run() {}\n}\nclass B extends Map {\n  run() {}\n}\n"
    }
    expect(await renamesMarked(files, { file: "a.js", symbol: "A.run", new: "go", ...LEAVING })).toEqual(["a.js:5"])
  })

  test("lists the shapes that may fill an optional member, although they give no error", async () => {
    const files = {
      "tsconfig.json": TSCONFIG,
      "src/a.ts": "export interface A {\n  «n»?: number\n  k: 1\n}\nexport const f = (a: A) => a.«n»\n",
      "src/b.ts": 'import { f } from "./a"\nconst options = { n: 1, k: 1 } as const\nf(options)\n'
    }
    expect(await renamesMarked(files, { ...MEMBER, new: "count", ...LEAVING })).toEqual(["src/b.ts:2"])
  })
})

describe("a Python name that arrives from elsewhere", { timeout: 120_000 }, () => {
  test("is taken or lost through import *", async () => {
    const project = await projectOf({
      "a.py": "def one(): ...\n",
      "b.py": "def two(): ...\n",
      "both.py": "from a import *\nfrom b import *\n",
      "use.py": "from both import one\n",
      "main.py": "from a import *\nfrom os.path import *\none()\n"
    })
    const refused = (name) => project.refuses({ file: "a.py", symbol: "one", new: name }, "NAME_CONFLICT")
    expect(await refused("two")).toContain("b.py:1")
    expect(await refused("join")).toContain("main.py:3")
    expect(await refused("_one")).toContain("main.py:3")
    expect((await project.rename({ file: "a.py", symbol: "one", new: "free" })).success).toBe(true)
  })

  test("meets a mixin's in a class that names neither", async () => {
    const { before, after } = marked(
      {
        "a.py": "class A:\n    def «one»(self): ...\n",
        "mixin.py": "class Mixin:\n    def «one»(self): ...\n    def two(self): ...\n",
        "middle.py": "from a import A\n\n\nclass Middle(A): ...\n",
        "mixed.py":
          "from middle import Middle\nfrom mixin import Mixin\n\n\nclass C(\n    Mixin, dict, Middle\n): ...\n"
      },
      "free"
    )
    const project = await projectOf(before)
    for (const name of ["two", "copy"]) {
      await project.refuses({ file: "a.py", symbol: "A.one", new: name }, "NAME_CONFLICT")
    }
    await project.renames({ file: "a.py", symbol: "A.one", new: "free" }, after)
  })
})

test("a Python fallback for a library's module is not renamed apart from its import", { timeout: 60_000 }, async () => {
  const project = await projectOf({ "a.py": "try:\n    import ssl\nexcept ImportError:\n    ssl = None\nprint(ssl)\n" })
  await project.refuses({ file: "a.py", old: "ssl", line: 4, new: "tls" }, "PATH_REFUSED")
})

describe("a member that is looked up by its name", { timeout: 60_000 }, () => {
  const warns = async (files, file, old, line, name) => {
    const { success, text } = await (await projectOf(files)).rename({ file, old, line, new: name })
    expect(success).toBe(true)
    return text.includes("Such uses were not checked")
  }

  test("gets a warning in JavaScript and Python, and a function of that name does not", async () => {
    const script = { "a.js": "class A {\n  toJSON() {}\n}\nfunction toJSON() {}\n" }
    expect(await warns(script, "a.js", "toJSON", 2, "plain")).toBe(true)
    expect(await warns(script, "a.js", "toJSON", 4, "plain")).toBe(false)
    expect(await warns({ "a.py": "class A:\n    def size(self): ...\n" }, "a.py", "size", 2, "__len__")).toBe(true)
  })

  test.runIf(spawnSync("gopls", ["version"]).status === 0)(
    "gets one in Go, as does a field that goes private",
    async () => {
      const files = {
        "go.mod": "module shop\n\ngo 1.21\n",
        "a.go": 'package shop\n\ntype A struct {\n\tSize int\n}\n\nfunc (A) String() string { return "" }\n'
      }
      expect(await warns(files, "a.go", "String", 7, "Show")).toBe(true)
      expect(await warns(files, "a.go", "Size", 4, "size")).toBe(true)
      expect(await warns(files, "a.go", "Size", 4, "Count")).toBe(false)
    }
  )
})
