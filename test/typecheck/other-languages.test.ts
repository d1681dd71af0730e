import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { projectOf, swap } from "./support.ts"

test("Python: callers through a package, undefined names, missing imports, and deleted modules", async () => {
  const { errors } = await projectOf({
    "pyproject.toml": '[tool.pyright]\nexclude = ["old"]\n',
    "src/shop/__init__.py": "from .cart import (\n    total,  # the sum\n)\n",
    "src/shop/cart.py": 'OLD: int = "wrong"\n\n\ndef total(n: int) -> int:\n    return 1\n',
    "tests/test_cart.py": "import shop\n\nshop.total(1)\n",
    "old/use.py": "import shop\n\nshop.total(1)\n"
  })
  const cart = "src/shop/cart.py"
  expect(await errors({ op: "prepend", file: cart, content: "# moved\n" })).toEqual([])
  expect(await errors(swap(cart, "n: int", "n: str"))).toEqual(["tests/test_cart.py:3 reportArgumentType"])
  expect(await errors(swap(cart, "return 1", "return missing"))).toEqual([`${cart}:6 reportUndefinedVariable`])
  expect(await errors({ op: "create", file: "new.py", content: "import shop.absent\n" })).toEqual([
    "new.py:1 reportMissingImports"
  ])
  expect(await errors({ op: "delete", file: cart })).toEqual(["src/shop/__init__.py:1 reportMissingImports"])
})

test("Python: a package that the project already imports is not missing, wherever it is installed", async () => {
  const { errors } = await projectOf({
    "a.py": "import elsewhere\n",
    "own.py": "",
    "c.py": "import own\n",
    "d.py": "import own\n",
    ".venv/pyvenv.cfg": "",
    ".venv/lib/python3.12/site-packages/local.py": ""
  })
  const content = "import elsewhere\nimport local\nimport misspelt\n"
  expect(await errors({ op: "create", file: "b.py", content })).toEqual(["b.py:3 reportMissingImports"])
  expect(await errors({ op: "delete", file: "own.py" })).toEqual([
    "c.py:1 reportMissingImports",
    "d.py:1 reportMissingImports"
  ])
})

test("Python: a new module that hides a library is named, and its importers are checked against it", async () => {
  const { report } = await projectOf({
    "src/shop/__init__.py": "import json, local, time\n\njson.dumps(local.f(time.time()))\n",
    "tools/run.py": "import csv\n",
    ".venv/pyvenv.cfg": "",
    ".venv/lib/python3.12/site-packages/local.py": "def f(x): ...\n"
  })
  const creating = (file) => report({ op: "create", file, content: "x = 1\n" })
  for (const file of ["src/shop/csv.py", "src/time.py", "tools/json.py", "src/fresh.py"])
    expect((await creating(file)).text).toMatch(/no new type errors\n\+ \S+$/)
  expect((await creating("tools/csv.py")).text).toMatch(/hides the standard library's csv.*tools\/run.py/)
  expect((await creating("src/json.py")).text).toMatch(/hides the standard library's json[^]*"dumps" is not a known/)
  expect((await creating("local.py")).text).toMatch(/hides the installed local[^]*"f" is not a known/)
})

test("Python: a package is checked in the folder that the build maps it to", async () => {
  const { errors } = await projectOf({
    "pyproject.toml": '[tool.setuptools.package-dir]\nshop = "lib"\n"shop.extra" = "more/parts"\n',
    "lib/__init__.py": "NAME = 1\n",
    "lib/cart.py": "def total(n: int): ...\n",
    "more/parts/__init__.py": "from shop import cart\n\ncart.total(1)\nRATE = 2\n",
    "main.py": "from shop.cart import total\n\ntotal(1)\n"
  })
  const content = "import shop.extra\nimport shop.absent\n\nprint(shop.NAME + shop.extra.RATE)\n"
  expect(await errors({ op: "create", file: "new.py", content })).toEqual(["new.py:2 reportMissingImports"])
  expect(await errors(swap("lib/cart.py", "int", "str"))).toEqual([
    "main.py:3 reportArgumentType",
    "more/parts/__init__.py:3 reportArgumentType"
  ])
  expect(await errors(swap("pyproject.toml", "more/parts", "gone"))).toContain("new.py:1 reportMissingImports")
})

test.runIf(spawnSync("gopls", ["version"]).status === 0)("Go: callers in the package and in others", async () => {
  const { errors } = await projectOf({
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "cart/a.go": "package cart\n\nfunc Total(n int) {\n\t_ = n\n}\n",
    "cart/b.go": "package cart\n\nfunc use() { Total(1) }\n",
    "main.go": 'package main\n\nimport "example.com/shop/cart"\n\nfunc main() { cart.Total(1) }\n'
  })
  expect(await errors(swap("cart/a.go", "_ = n", "_, _ = n, n"))).toEqual([])
  expect(await errors(swap("cart/a.go", "n int", "n string"))).toEqual([
    "cart/b.go:3 IncompatibleAssign",
    "main.go:5 IncompatibleAssign"
  ])
})

test("prose and data do not count, and code without a server has no verdict", async () => {
  const { require, report, files } = await projectOf({ "a.md": "a\n", "a.json": "1\n", "a.rb": "a = 1\n" })
  expect((await require(swap("a.md", "a", "b"), swap("a.json", "1", "2"))).data.typecheck).toBe("clean")
  const refused = await require(swap("a.rb", "1", "2"))
  expect(refused).toMatchObject({ success: false, data: { typecheck: "no_verdict", draft: expect.any(String) } })
  expect(files()["a.rb"]).toBe("a = 1\n")
  const { success, text } = await report(swap("a.rb", "1", "2"))
  expect(success).toBe(true)
  expect(text).toContain("! Types were not checked in full. There is no language server for a.rb.")
})

test("Python: there is no verdict on a file that is silenced", async () => {
  const { report } = await projectOf({ "a.py": "# type: ignore\nx = 1\n" })
  expect((await report({ op: "append", file: "a.py", content: "missing()\n" })).data).toMatchObject({
    typecheck: "no_verdict",
    typecheck_note: expect.stringContaining("turns the checker off for a.py")
  })
})

test("Python: a comment that silences one line leaves the verdict", async () => {
  const { report } = await projectOf({ "a.py": "x: str = 1  # type: ignore\n" })
  expect((await report({ op: "append", file: "a.py", content: "y = 2\n" })).data.typecheck).toBe("clean")
})
