import { execFileSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { doubtsMarked, marked, projectOf, renamesMarked } from "./project.ts"

describe("rename in Python", { timeout: 120_000 }, () => {
  test("takes overrides in both directions, mixins and unions, and untyped receivers if asked", async () => {
    const files = {
      "p/__init__.py": "",
      "p/base.py":
        "class Base:\n    def «get»(self):\n        return {}.get(1)\n\n\nclass Other:\n    def get(self): ...\n",
      "p/middle.py": "from . import base\n\n\nclass Middle(base.Base): ...\n",
      "p/sub.py":
        "from .base import Base\nfrom .middle import Middle\n\n\nclass Sub(Middle):\n    def «get»(self):\n        return super().«get»()\n\n\nclass Mixin:\n    def «get»(self): ...\n\n\nclass Mixed(Mixin, Base): ...\n\n\nclass Short(Base,): «get» = None\n",
      "p/use.py":
        "from .base import Base\n\n\nclass Duck:\n    def «get»(self): ...\n\n\ndef f(one: Base | Duck, any):\n    one.«get»()\n    any.«get»()\n    Duck().«get»()\n"
    }
    expect(await renamesMarked(files, { file: "p/sub.py", symbol: "Sub.get", new: "fetch", also: ["unsure"] })).toEqual(
      []
    )
  })

  test.each([2, 7])("takes each parameter that one keyword reaches through a union, from line %i", async (line) => {
    const files = {
      "a.py":
        "class A:\n    def m(self, «x»):\n        return «x»\n\n\nclass B:\n    def m(self, *, «x»: int = 0):\n        return -«x»\n\n\nclass C:\n    def m(self, x): ...\n",
      "b.py":
        "from a import A, B, C\n\n\ndef use(one: A | B, x):\n    one.m(  # Why (.\n        «x»=x\n    )\n    B().m(«x»=2)\n    C().m(x=3)\n"
    }
    expect(await renamesMarked(files, { file: "a.py", old: "x", line, new: "y" })).toEqual([])
  })

  test("takes __all__, keeps aliases, and reaches files outside include in a src layout", async () => {
    const files = {
      "pyproject.toml": '[tool.pyright]\ninclude = ["src"]\n',
      "src/p/__init__.py": 'from .a import «load» as «load»\n\n__all__ = ["«load»"]\n',
      "src/p/a.py": "\ufeffdef «load»(): ...\r\n\r\n\r\nprint('😀', «load»)\r\n",
      "tests/test_a.py":
        'import p\nfrom p import «load», «load» as go\n\n__all__ = [\n    "go",\n    "«load»",\n]\n«load»(go(), p.«load»)\npatch("p.«load»")\n'
    }
    expect(await renamesMarked(files, { file: "tests/test_a.py", old: "load", line: 8, new: "read" })).toEqual([])
  })

  test("takes keyword arguments, the parameters of overrides, and attributes", async () => {
    const { before, after } = marked(
      {
        "a.py":
          "class A:\n    def __init__(self):\n        self.count = 0\n\n    def run(self, «size»: int = 0):\n        return «size»\n\n    def other(self, size): ...\n",
        "b.py":
          "from a import A\n\n\nclass B(A):\n    def run(self, «size»):\n        self.count = «size»\n\n\nA().run(«size»=1)\nB().run(«size»=1)\n"
      },
      "length"
    )
    const project = await projectOf(before)
    await project.renames({ file: "a.py", old: "size", line: 5, new: "length" }, after)
    await project.renames(
      { file: "a.py", old: "count", line: 3, new: "total" },
      { "a.py": after["a.py"].replace("count", "total"), "b.py": after["b.py"].replace("count", "total") }
    )
  })

  test("leaves a program that does what it did", async () => {
    const project = await projectOf({
      "shop/__init__.py": "from .cart import *\n",
      "shop/cart.py":
        "__all__ = ['Cart', 'RATE']\nRATE = 2\n\n\nclass Cart:\n    __slots__ = ('size', '__pin')\n\n    def __init__(self, size):\n        self.size = size\n        self.__pin = 7\n\n    def total(self, *, extra=0):\n        return self.size * RATE + extra\n",
      "main.py":
        "import shop\nfrom shop import Cart as Base\n\n\nclass Big(Base):\n    def total(self, *, extra=1):\n        return super().total(extra=extra) * shop.RATE\n\n\nbig = Big(size=3)\nprint(f'{big.total(extra=4)}', big.size, big._Cart__pin)\n"
    })
    const starts = [
      { symbol: "RATE" },
      { symbol: "Cart.total" },
      { old: "extra", line: 12 },
      { old: "__pin", line: 10 }
    ]
    for (const [at, keys] of starts.entries()) {
      expect((await project.rename({ file: "shop/cart.py", ...keys, new: `name${at}` })).success).toBe(true)
      expect(execFileSync("python3", ["-B", "main.py"], { cwd: project.root, encoding: "utf8" })).toBe("20 3 7\n")
    }
    expect(Object.values(project.files()).join()).not.toMatch(/RATE|total|extra|pin/)
  })

  test("refuses conflicts, mangled names, and overrides of a library's methods", async () => {
    const project = await projectOf({
      "a.py":
        "import json\n\nA = 1\nB = 2\n\n\ndef f(x, y):\n    inner = 3\n    return A + inner + len(x)\n\n\nclass E(json.JSONEncoder):\n    def default(self, o): ...\n    def own(self): ...\n",
      "b.py": "from a import A, E\n\nmine = 1\n\n\nclass F(E):\n    def below(self): ...\n"
    })
    const refused = (keys, name, code = "NAME_CONFLICT") => project.refuses({ file: "a.py", ...keys, new: name }, code)
    for (const name of ["B", "inner", "len", "mine", "lambda", "a-b"]) await refused({ symbol: "A" }, name)
    await refused({ old: "y", line: 7 }, "inner")
    await refused({ symbol: "E.own" }, "below")
    await refused({ symbol: "E.own" }, "encode")
    await refused({ symbol: "E.default" }, "fallback", "PATH_REFUSED")
    project.write({
      "c.py": "try:\n    from functools import cache\nexcept ImportError:\n    def cache(f): ...\n\ncache(len)\n"
    })
    await refused({ file: "c.py", old: "cache", line: 4 }, "kept", "PATH_REFUSED")

    // A name becomes private only if one class holds all of its uses.
    const { before, after } = marked(
      { "d.py": "def g(): ...\nclass D:\n    def m(self): self.«n»()\n    def «n»(self): g()\nD().m()\n" },
      "__x"
    )
    project.write(before)
    await refused({ file: "d.py", symbol: "D.m" }, "__x")
    await refused({ file: "d.py", symbol: "g" }, "__x")
    await project.renames({ file: "d.py", symbol: "D.n", new: "__x" }, after)
  })

  test("sees files that others change, make and delete", async () => {
    const project = await projectOf({
      "pyrightconfig.json": '{ "include": ["a.py"] }',
      "a.py": "def one(): ...\n",
      "gate.py": "\n",
      "use.py": "import gate\nimport late\ngate.one()\nlate.one()\n"
    })
    const rename = async (symbol, name) => {
      await project.rename({ file: "a.py", symbol, new: name })
      return project.files()["use.py"]
    }
    expect(await rename("one", "two")).toContain("gate.one()\nlate.one()")
    project.write({ "a.py": "def one(): ...\n", "gate.py": "from a import *\n" })
    expect(await rename("one", "two")).toContain("gate.two()\nlate.one()")
    project.write({ "late.py": "from a import *\n", "use.py": "import gate\nimport late\ngate.two()\nlate.two()\n" })
    fs.rmSync(path.join(project.root, "gate.py"))
    expect(await rename("two", "three")).toContain("gate.two()\nlate.three()")
  })

  test("takes a field's keyword where a record is copied", async () => {
    const dataclass = `from dataclasses import dataclass, replace
from datetime import date
@dataclass
class Due:
    «day»: int
replace(Due(1), «day»=2), date.today().replace(day=1)
`
    await renamesMarked({ "a.py": dataclass }, { file: "a.py", symbol: "Due.day", new: "on" })
    const tuple = "from typing import NamedTuple\nclass Due(NamedTuple):\n    «day»: int\nDue(1)._replace(«day»=2)\n"
    await renamesMarked({ "a.py": tuple }, { file: "a.py", symbol: "Due.day", new: "on" })
  })

  test.each([
    "class Due(enum.Enum):\n    «day» = 1\nDue['‹day›'], {'day': 1}\n",
    "class Due(typing.TypedDict):\n    «day»: int\ndue: Due = {'‹day›': 1}\ndue['‹day›']\n",
    "class Due(typing.NamedTuple):\n    «day»: int\ndef f(due): return due._replace(‹day›=1)\n"
  ])("doubts a key or a keyword that may be a member: %j", async (code) => {
    await doubtsMarked({ "a.py": `import enum, typing\n${code}` }, { file: "a.py", symbol: "Due.day", new: "on" })
  })

  test("doubts an attribute of a module that is fetched by its name", async () => {
    const files = {
      "c.py": "def «total»(): ...\n",
      "m.py": 'import importlib\nimportlib.import_module("c").‹total›()\n'
    }
    await doubtsMarked(files, { file: "c.py", symbol: "total", new: "add" })
  })

  test("finds a keyword that many files pass, also where the function is called by another name", async () => {
    const others = Array.from({ length: 61 }, (_, at) => [`other${at}.py`, "dict(size=1)\n"])
    const files = {
      ...Object.fromEntries(others),
      "a.py": "def make(«size»): ...\nbuild = make\n",
      "b.py": "from a import build\nbuild(«size»=1)\n"
    }
    await renamesMarked(files, { file: "a.py", old: "size", line: 1, new: "width" })
  })

  test("reads a virtual environment's packages, and runs nothing of it", async () => {
    const project = await projectOf({
      "pyrightconfig.json": '{ "venvPath": ".", "venv": ".venv" }',
      ".gitignore": ".venv\n",
      ".venv/pyvenv.cfg": "",
      ".venv/bin/python3": '#!/bin/sh\n: > "$0.ran"\n',
      ".venv/lib/python3.12/site-packages/lib.py": "class View:\n    def draw(self): ...\n",
      "a.py": "from lib import View\n\n\nclass A(View):\n    def draw(self): ...\n"
    })
    const bin = path.join(project.root, ".venv/bin")
    fs.chmodSync(path.join(bin, "python3"), 0o755)
    const { PATH } = process.env
    process.env.PATH = `${bin}:${PATH}`
    try {
      expect(await project.refuses({ file: "a.py", symbol: "A.draw", new: "go" }, "PATH_REFUSED")).toContain("lib.py")
    } finally {
      process.env.PATH = PATH
    }
    expect(fs.readdirSync(bin)).toEqual(["python3"])
  })
})
