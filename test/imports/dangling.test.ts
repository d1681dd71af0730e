import { expect, test } from "vitest"
import { replace } from "../support/workspace.ts"
import { run } from "./support.ts"

const FILES = {
  "d/a.ts": 'import "../k"\nexport const one = 1\nexport function two() {}\nexport default 3\n',
  "d/index.ts": 'export * from "./a"\n',
  "k.ts": "",
  "u.ts": 'import { one } from "./d"\nimport * as all from "./d/a"\nall.two()\n// import "./d/a"\nimport "./gone"\n',
  "v.ts": 'import three from "./d/a.js"\n',
  "p/__init__.py": "",
  "p/m.py": "from .n import N\n\n\ndef f():\n    pass\n\n\nV = 1\n",
  "p/n.py": "N = 1\n",
  "t.py": "from p import m\nfrom p.m import V, f\nm.f()\n"
}

const remove = (file, symbol) => ({ op: "replace", file, edits: [{ symbol, new: "" }] })

test.each([
  [{ op: "move", file: "d/a.ts", to: "a.ts" }, "4 imports: a.ts:1 d/index.ts:1 u.ts:2 v.ts:1"],
  [{ op: "delete", file: "d", recursive: true }, "3 imports: u.ts:1,2 v.ts:1"],
  [remove("d/a.ts", "one"), "1 import of one: u.ts:1"],
  [replace("d/a.ts", "export function two() {}", "function two() {}"), "1 import of two: u.ts:3"],
  [replace("d/a.ts", "export default 3", ""), "1 import of default: v.ts:1"],
  [replace("d/index.ts", 'export * from "./a"', "export {}"), "1 import of one: u.ts:1"],
  [{ op: "delete", file: "p/m.py" }, "2 imports: t.py:1,2"],
  [{ op: "move", file: "p/m.py", to: "p/x/m.py" }, "3 imports: p/x/m.py:1 t.py:1,2"],
  [{ op: "move", file: "p", to: "libs/p" }, "2 imports: t.py:1,2"],
  [remove("p/m.py", "f"), "2 imports of f: t.py:2,3"],
  [{ op: "replace", file: "p/m.py", edits: [{ symbol: "V", move_to: { file: "p/n.py" } }] }, "1 import of V: t.py:2"]
])("%j", async (operation, what) => {
  const { success, broken } = await run(FILES, operation)
  expect(success).toBe(true)
  expect(broken).toEqual([`This breaks ${what}`])
})

test.each([
  [[{ op: "delete", file: "k.ts" }, replace("d/a.ts", 'import "../k"', "")]],
  [[{ op: "move", file: "k.ts", to: "k/index.ts" }]],
  [
    [
      { op: "delete", file: "k.ts" },
      { op: "create", file: "k.js", content: "" }
    ]
  ],
  [[remove("d/a.ts", "one"), { op: "append", file: "d/index.ts", content: "export const { one } = {}" }]],
  [[replace("d/a.ts", "export const one = 1", "const uno = 1\nexport { uno as one }")]],
  [[replace("p/m.py", "V = 1", "from .n import N as V")]],
  [[replace("p/m.py", "V = 1", "try:\n    W, V = g()\nexcept E:\n    pass")]],
  [[{ op: "move", file: "p/n.py", to: "p/n/__init__.py" }]]
])("no warning for what the batch mends: %j", async (operations) => {
  const { success, codes } = await run(FILES, ...operations)
  expect(success).toBe(true)
  expect(codes).toEqual([])
})

test("a patch that deletes a file is told too", async () => {
  const { workspace } = await run(FILES, { op: "create", file: "x", content: "" })
  const { text } = await workspace.call("apply_patch", {
    patch: "*** Begin Patch\n*** Delete File: k.ts\n*** End Patch"
  })
  expect(text).toContain("This breaks 1 import: d/a.ts:1")
})

const GO = {
  "go.mod": "module example.com/shop\n",
  "cart/cart.go": "package cart\n",
  "cart/more.go": "package cart\n",
  "cart/tax/tax.go": "package tax\n",
  "pay/pay.go": 'package pay\n\nimport "example.com/shop/cart/tax"\n',
  "main.go": 'package main\n\nimport (\n\t"fmt" // (a note) "example.com/shop/cart"\n\tc "example.com/shop/cart"\n)\n'
}

test.each([
  [[{ op: "move", file: "cart", to: "basket" }], ["This breaks 2 imports: main.go:5 pay/pay.go:3"]],
  [[{ op: "delete", file: "cart/tax/tax.go" }], ["This breaks 1 import: pay/pay.go:3"]],
  [[{ op: "delete", file: "cart/more.go" }], []],
  [
    [
      { op: "move", file: "cart/tax", to: "tax" },
      { op: "substitute", file: "pay/pay.go", old: "cart/tax", new: "tax", expected_count: 1 }
    ],
    []
  ]
])("a Go package is gone only with its last file: %j", async (operations, broken) => {
  expect(await run(GO, ...operations)).toMatchObject({ success: true, broken })
})

const many = (name, text) => Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [name.replace("N", n), text]))
const USERS = { ...FILES, ...many("p/uN.py", "from .m import V\n"), ...many("d/sN.ts", 'export * from "./a"\n') }
const respell = (include, old, fresh) => ({
  op: "substitute",
  include,
  old,
  new: fresh,
  word: true,
  expected_count: -1
})

test("a name that is replaced in many files breaks the imports that still spell it, through a star too", async () => {
  const others = { "s.py": "from p.m import *\n", "w.py": "from s import V\nfrom p.u3 import V as X\n" }
  const { broken } = await run({ ...USERS, ...others }, respell(["p/*.py"], "V", "W"))
  expect(broken).toEqual(["This breaks 3 imports of V: t.py:2 w.py:1,2"])
})

test("a name that is replaced in the specifiers of many stars breaks imports that do not spell it", async () => {
  const others = { "d/b.ts": "export {}\n", "w.ts": 'import { two } from "./d/s2"\n' }
  const { broken } = await run({ ...USERS, ...others }, respell(["d/s*.ts"], "a", "b"))
  expect(broken).toEqual(["This breaks 1 import of two: w.ts:1"])
})
