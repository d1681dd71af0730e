import { describe, expect, test } from "vitest"
import { TSCONFIG } from "../language/project.ts"
import { changes, refuses } from "./support.ts"

const f = (params, more = {}) => ({ symbol: "f", params, ...more })
const typed = (text, others = {}) => ({ "src/a.ts": text, ...others, "tsconfig.json": TSCONFIG })

describe("a class that is built without its name", () => {
  const swap = { symbol: "A.constructor", params: ["b", "a"] }

  test("is followed through a constant for this.constructor", () =>
    changes(
      typed(`export class A {
  constructor(«a: number, b: number→b: number, a: number») {}
  copy() {
    const Own = this.constructor as typeof A
    return new Own(«1, 2→2, 1»)
  }
  other(Own: any) {
    return new Own(1, 2)
  }
}
`),
      swap
    ))

  test("is followed by the type of the value that it is taken from", () =>
    changes(
      typed(
        `export const A = class {
  constructor(«a: number, b: number→b: number, a: number») {}
  copy = () => new (this as any).constructor(«1, 2→2, 1»)
}
export class Heir<T> extends A {}
export class Own extends A {
  constructor() { super(«1, 2→2, 1») }
  again = () => new (this.constructor as any)(1, 2)
}
`,
        {
          "src/b.ts": `import type { Heir, Own } from "./a"
export function like<T extends Heir<1>>(x: T, own: Own, day: Date, maybe?: Heir<2>) {
  const { constructor: Kind } = x as any
  new Kind(«1, 2→2, 1»)
  new (x.constructor as any)(«1, 2→2, 1»)
  new (maybe?.constructor as any)(«1, 2→2, 1»)
  new (own.constructor as any)(1, 2)
  new (day.constructor as any)(1, 2)
}
`
        }
      ),
      swap
    ))

  test("is unsure in a base, and by a value that has no type or only its shape", () =>
    refuses(
      typed(
        `class Base {
  constructor(...all: any[]) {}
  static make() { return new this(1, 2) }◂
  copy() { return new (this.constructor as any)(1, 2) }◂
}
export class A extends Base {
  constructor(a: number, b: number) { super() }
}
`,
        {
          "src/b.ts": `export function like<T extends object>(x: any, y: T, shaped: { copy(): void }, other: { size: 1 }) {
  new x.constructor(1, 2)◂
  Reflect.construct(y.constructor, [1, 2])◂
  new (shaped.constructor as any)(1, 2)◂
  new (other.constructor as any)(1, 2)
}
`
        }
      ),
      swap,
      "UNSURE_USES"
    ))

  test("is unsure by reflection, by another value's class, and as a nameless heir", () =>
    refuses(
      typed(`export class A {
  constructor(a: number, b: number) {}
  static make = () => Reflect.construct(this, [1, 2])◂
  like = (other: any) => new other.constructor(1, 2)◂
}
export const heir = () => new (class extends A {})(1, 2)◂
`),
      swap,
      "UNSURE_USES"
    ))
})

test("a class is not built by an assertion, and its calls in text are listed", async () => {
  const source = `class A { constructor(«a, b→b, a») {} }
expect(1).toBeInstanceOf(A)
expect(() => {}).not.toThrow(A)
export const code = "new A(1, 2)"
`
  const text = await changes({ "a.js": source }, { symbol: "A.constructor", params: ["b", "a"] })
  expect(text).toMatch(/strings \(1 line\): a\.js:4/)
})

test("a removed parameter is unsure where eval may read it", () =>
  refuses({ "a.js": 'function f(a, b) {\n  eval("b")◂\n  eval(a)◂\n  eval("a")\n}\n' }, f(["a"]), "UNSURE_USES"))

describe("a call in a script", () => {
  test("is found through aliases, namespaces, wrappers and call", () =>
    changes(
      typed("export default function f<T>(«a: T, b: T→b: T, a: T») {}\nexport { f as g }\n", {
        "src/b.ts": `import h, { g } from "./a"
import * as all from "./a"
h(«1, 2→2, 1»)
g?.<number>(«1, 2→2, 1»)
all["g"]!(«1, 2→2, 1»)
all.default(«1, 2→2, 1»)
g.call(null, «/* one */ 1, 2→2, /* one */ 1»)
if (typeof g === "function") g.name
type P = Parameters<typeof g>
`
      }),
      f(["b", "a"])
    ))

  test("is found through CommonJS", () =>
    changes(
      {
        "a.js": "function f(«a, b→b, a») {}\nfunction g(«a→») {}\nmodule.exports = { f, g }\n",
        "b.js":
          'const { f: h, g } = require("./a")\nconst a = require("./a")\nh(«1, 2→2, 1»)\na.f(«1, 2→2, 1»)\ng(«1→»)\n',
        "c.js": "function k(«a→») {}\nmodule.exports = k\n",
        "d.js": 'const other = require("./c")\nother(«1→»)\n',
        "e.js": "function m(«a→») {}\nexports.n = m\n",
        "f.js": 'require("./e").n(«1→»)\n'
      },
      [
        f(["b", "a"]),
        { symbol: "g", params: [] },
        { file: "c.js", symbol: "k", params: [] },
        { file: "e.js", symbol: "m", params: [] }
      ]
    ))

  test("fills gaps, and keeps surplus arguments away from a new parameter", () =>
    changes(
      {
        "a.mjs":
          "const f = «a→(a, b = 1)» => a\nf()\nf(1«→, undefined», 2)\nfunction g(«a, b→b, a») {}\ng(«→undefined, »1)\n"
      },
      [f(["a", "b = 1"]), { symbol: "g", params: ["b", "a"] }]
    ))

  test("is found under a function expression's own name, and of a default export without one", () =>
    changes(
      {
        "a.mjs":
          "const f = function again(«a, b→b, a») {\n  again(«a, b→b, a»)\n}\nexport default function («a, b→b») {}\n",
        "b.mjs": 'import run from "./a.mjs"\nrun(«1, →»2)\n'
      },
      [f(["b", "a"]), { symbol: "default", params: ["b"] }]
    ))

  test("has no comma after a new rest parameter", () =>
    changes({ "a.mjs": "function f(\n  a, // kept\n«→  ...more\n») {}\n" }, f(["a", "...more"])))

  test("keeps a callback's lines, and changes the calls inside it", () =>
    changes(
      { "a.mjs": "function f(«run, n→n, run») {}\nf(«→1, »() => {\n  f(«null, 2→2, null»)\n}«, 1→»)\n" },
      f(["n", "run"])
    ))
})

describe("a family in TypeScript", () => {
  test("gains a default only where there is a body, and passes it on to super", () =>
    changes(
      typed(`interface I {
  f(a: number, b: string«→, fresh?: boolean»): void
}
class A implements I {
  f(this: A, x: number, y: string«→, fresh = false») {}
}
class B extends A {
  f(x: number«→, _b?: unknown, fresh = false») {
    super.f(x, ""«→, fresh»)
    const supervisor = new A()
    supervisor.f(x, ""«→, true»)
  }
}
const literal: I = { f: (p, q«→, fresh = false») => {} }
literal.f(1, ""«→, true»)
`),
      { symbol: "I.f", params: ["...", "fresh = false"], args: ["fresh=true"] }
    ))

  test("follows a new type where it had the same one", () =>
    changes(
      typed(`interface I { f: (id: «number→string») => void }
class A implements I { f(key: «number→string») {} }
class B implements I { f(key: unknown) {} }
`),
      { symbol: "I.f", params: ["id: string"] }
    ))

  test("has overloads of different lengths", () =>
    changes(
      typed(`export function f(«→n: number, »a: string): void
export function f(«→n: number, »a: number, b: number): void
export function f(«→n: number, »a: unknown, b?: number) {}
f(«→0, »"")
f(«→0, »1, 2)
`),
      f(["n: number", "..."], { args: ["n=0"] })
    ))

  test("takes its names from the implementation of overloads, whose parts may stand in a declaration file", async () => {
    await changes(
      typed(`export function f(a: string): void
export function f(a: number«, b: number→»): void
export function f(a: unknown«, b?: number→») {}
f(1«, 2→»)
`),
      f(["a"])
    )
    await changes(
      {
        "src/a.js": "export function f(«a, b→b, a») {}\n",
        "src/a.d.ts": "export function f(«a: number, b: number→b: number, a: number»): void\n",
        "src/b.ts": 'import { f } from "./a.js"\nf(«1, 2→2, 1»)\n',
        "tsconfig.json": TSCONFIG
      },
      f(["b", "a"])
    )
  })

  test("has private, static and abstract methods, and properties that hold functions", () =>
    changes(
      typed(`export abstract class A {
  abstract f(«a: number→»): void
  #g(«a: number→») {}
  static h(«a: number→») {}
  k = async («a: number→») => this.#g(«1→»)
}
class B extends A {
  f(«_: number→») { B.h(«1→»); void this.k?.(«1→») }
}
`),
      ["A.f", "A.#g", "A.h", "A.k"].map((symbol) => ({ symbol, params: [] }))
    ))

  test("has a constructor that is called through heirs, this and super", () =>
    changes(
      typed(`export class A {
  constructor(«→n: number») {}
  copy() { return new (this.constructor as typeof A)(«→0») }
  static make(): A { return new this(«→0») }
}
class B extends A {}
class C extends B { constructor(z: string) { super(«→0») } }
export const all = [new A«→(0)», new B(«→0»), new C(""), A.make() instanceof B]
`),
      { symbol: "A.constructor", params: ["n: number"], args: ["n=0"] }
    ))

  test("loses the tags of removed parameters", () =>
    changes(
      {
        "a.mjs": `/**
 * Text.
 * @param a kept
« * @param {object} options gone,
 *   and more
 * @param {number} [options.size=1] gone
→» *
 * @returns nothing
 */
export function f(a«, { size }→») {}
/** Text. «@param b gone →»*/
export const g = («b→») => {}
`
      },
      [f(["a"]), { symbol: "g", params: [] }]
    ))
})

describe("a refusal in a script", () => {
  test("quotes the uses of a removed parameter, in the header too", () =>
    refuses(
      typed(`function f(
  a: unknown,
  b = a◂
): a is string {◂
  const o = { a: (a: number) => a }
  return !{ a }◂
}
`),
      f(["b"]),
      "STILL_USED"
    ))

  test("quotes the uses of a removed parameter property", () =>
    refuses(
      typed("export class A {\n  constructor(public a: number) {}\n}\nnew A(1).a◂\n"),
      { symbol: "A.constructor", params: [] },
      "STILL_USED"
    ))

  test.each([
    ["an outer variable", "const n = 1\nfunction f() {\n  return n◂\n}\n"],
    ["a local", "function f() {\n  const n = 1◂\n}\n"]
  ])("says that a new parameter would capture %s", (_, text) =>
    refuses({ "a.mjs": text }, f(["n = 0"]), "NAME_CONFLICT")
  )

  test("is not given for a name that means nothing yet, or is shadowed", () =>
    changes({ "a.mjs": "function f(«→n = 0, m = 0») {\n  return [n, (m) => m]\n}\n" }, f(["n = 0", "m = 0"])))

  test.each([[["rest", "a"]], [["a?: number", "b"]], [["c = b", "..."]], [["a:"]], [["x, y"]]])(
    "says that %j is no list",
    (params) =>
      refuses(typed("function f(a: number, b: number, ...rest: number[]) {}\n"), f(params), "INVALID_ARGUMENT")
  )

  test("quotes arguments, spreads and each kind of value", () =>
    refuses(
      {
        "a.jsx": `export function F(a, b) {
  return arguments[0]◂
}
F(...[1, 2])◂
F.apply(null, [1, 2])◂
F.bind(null, 1)◂
F\`text\`◂
const table = { F }◂
const tag = <F />◂
export default (F)◂
`,
        "b.vue":
          '<template>\n  <a @click="F(1, 2)" />◂\n</template>\n<script setup>\nimport { F } from "./a.jsx"\n</script>\n'
      },
      { symbol: "F", params: ["b", "a"] },
      "UNSURE_USES"
    ))

  test("is not given for arguments or a spread if every call stays right", () =>
    changes({ "a.mjs": "function f(a«→, b = 1») {\n  return arguments[0]\n}\nf(...[1])\n" }, f(["a", "b = 1"])))

  test("quotes a decorator", () =>
    refuses(
      typed("declare const route: any\nexport class A {\n  @route◂\n  f(a: number, b: number) {}\n}\n"),
      f(["b", "a"]),
      "UNSURE_USES"
    ))

  test("quotes a type that fixes the list", () =>
    refuses(
      typed("type Run = (a: number, b: number) => void\nexport const f: Run = (a, b) => {}◂\n"),
      f(["b", "a"]),
      "UNSURE_USES"
    ))

  const SHAPES = `interface I { f(«a: number, b: number→b: number, a: number»): void }◂
export class A { f(«a: number, b: number→b: number, a: number») {} }
const i: I = new A()
i.f(«1, 2→2, 1»)◂
`
  test("quotes a type that matches by shape", () =>
    refuses(typed(SHAPES), { symbol: "A.f", params: ["b", "a"] }, "UNSURE_USES"))

  test("gives way to also for a type that matches by shape", () =>
    changes(typed(SHAPES.replaceAll("◂", "")), { symbol: "A.f", params: ["b", "a"], also: ["unsure"] }))

  test("names the library whose method is overridden", async () => {
    const text = "export class A extends Map<string, number> {\n  get(key: string) { return 1 }\n}\n"
    expect(await refuses(typed(text), { symbol: "A.get", params: [] }, "INVALID_ARGUMENT")).toContain("library")
  })
})
