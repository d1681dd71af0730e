import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { move, run } from "./support.ts"

const hasGo = spawnSync("go", ["version"]).status === 0

/** What the compiler has against the packages. */
const faultsOf = (root, ...args) =>
  spawnSync("go", ["build", ...args], { cwd: root, encoding: "utf8", env: { ...process.env, GOPROXY: "off" } }).stderr

const SHOP = {
  "go.mod": "module example.com/shop // The shop.\n\ngo 1.21\n",
  "cart/cart.go": 'package cart\n\nimport "example.com/shop/cart/internal/tax"\n\nconst Total = tax.Rate + fee\n',
  "cart/fee.go": "package cart\n\nconst fee = 1\n",
  "cart/label.go": 'package cart\n\nconst Label = "cart"\n',
  "cart/internal/tax/tax.go": "package tax\n\nconst Rate = 2\n",
  "carts/carts.go": "package carts\n\nconst N = 3\n",
  "pay/pay.go":
    'package pay\n\nimport (\n\tc "example.com/shop/cart"\n\t"example.com/shop/carts"\n)\n\nconst Due = c.Total * carts.N\n',
  "pay/debug.go":
    '//go:build debug\r\n\r\npackage pay\r\n\r\nimport "example.com/shop/cart"\r\n\r\nconst L = cart.Label\r\n'
}

test.runIf(hasGo).each([
  ["cart", "sale/basket", ["pay/debug.go", "pay/pay.go"]],
  ["cart/label.go", "label/label.go", ["pay/debug.go"]],
  ["cart/internal/tax", "tax", []]
])("%s moves to %s, and keeps its package clause", async (from, to, importers) => {
  const { workspace, changed, codes } = await run(SHOP, move(from, to))
  expect(codes).toEqual([])
  expect(Object.keys(changed).filter((file) => file.startsWith("pay/"))).toEqual(importers)
  expect(faultsOf(workspace.root, "-tags", "debug", "./...")).toBe("")
})

test.each([
  ["cart/internal/tax", "pay/internal/tax", "internal to other code"],
  ["cart", "carts/internal/cart", "internal to other code"],
  ["cart/fee.go", "fee/fee.go", "share fee"],
  ["cart/label.go", "carts/label.go", "package clause"],
  ["cart", "vendor/cart", "No import here can name"],
  ["cart", "my cart", "No import here can name"]
])("%s does not move to %s", async (from, to, why) => {
  const { success, changed, text } = await run(SHOP, move(from, to))
  expect({ success, changed }).toEqual({ success: false, changed: {} })
  expect(text).toContain(why)
})

const MODULES = {
  "app/go.mod": "module example.com/app\n\ngo 1.21\n\nrequire example.com/lib/v2 v2.0.0\n",
  "app/app.go":
    'package app\n\nimport (\n\t"example.com/lib/v2"\n\t"example.com/lib/v2/text"\n)\n\nconst A = lib.L + text.T\n',
  "lib/go.mod": "module example.com/lib/v2\n\ngo 1.21\n",
  "lib/lib.go": "package lib\n\nconst L = 1\n",
  "lib/text/text.go": "package text\n\nconst T = 1\n"
}

test
  .runIf(hasGo)
  .each([
    { "app/go.mod": `${MODULES["app/go.mod"]}\nreplace example.com/lib/v2 => ../lib\n` },
    { "app/go.mod": "module example.com/app\n\ngo 1.21\n", "go.work": "go 1.21\n\nuse (\n\t./app\n\t./lib\n)\n" }
  ])("another module is followed through %j", async (link) => {
  for (const operation of [move("lib/text", "lib/words"), move("lib", "shared/lib")]) {
    const { workspace, codes } = await run({ ...MODULES, ...link }, operation)
    expect(codes).toEqual([])
    expect(faultsOf(`${workspace.root}/app`, "./...")).toBe("")
  }
})

test("a module that is only required is a published version, and not the folder", async () => {
  expect(Object.keys((await run(MODULES, move("lib/text", "lib/words"))).changed)).toEqual(["lib/words/text.go"])
})

const EMBEDS = {
  "go.mod": "module example.com/m\n\ngo 1.21\n",
  "db/db.go": 'package db\n\nimport "embed"\n\n//go:embed "q.sql" pages/*.html\nvar Files embed.FS\n',
  "db/q.sql": "",
  "db/pages/a.html": ""
}

test("an embedded path follows its file, which cannot leave the package's folder", async () => {
  const { changed } = await run(EMBEDS, move("db/q.sql", "db/sql/r.sql"), move("db/pages", "db/site"))
  expect(changed["db/db.go"]).toContain('//go:embed "sql/r.sql" site/*.html\n')
  expect((await run(EMBEDS, move("db/q.sql", "q.sql"))).success).toBe(false)
  expect((await run(EMBEDS, { op: "delete", file: "db/pages/a.html" })).broken).toEqual([
    "This breaks 1 import: db/db.go:5"
  ])
})

test("a file does not join a package that declares one of its names", async () => {
  const files = { ...SHOP, "old/old.go": "package cart\n\nconst fee = 2\n" }
  expect((await run(files, move("old/old.go", "cart/old.go"))).codes).toEqual(["NAME_CONFLICT"])
})

test("deleting an embedded file of any kind is warned of", async () => {
  const code = 'package cart\n\nimport _ "embed"\n\n//go:embed rates.dat\nvar rates string\n'
  const files = { ...SHOP, "cart/rates.go": code, "cart/rates.dat": "1" }
  expect((await run(files, { op: "delete", file: "cart/rates.dat" })).broken).toEqual([
    "This breaks 1 import: cart/rates.go:5"
  ])
})
