import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { frontEndOf } from "./support.ts"

const python = frontEndOf("python")

describe("Python's errors", () => {
  test("follow overlays that add, move and delete files, and then the disk again", async () => {
    python.reset({
      "shop/__init__.py": "",
      "shop/cart.py": "def total(n: int): ...\n",
      "use.py": "import shop\nfrom shop.cart import total\ntotal(1)\n"
    })
    const errors = (overlay?) => python.errors(["use.py"], overlay)
    expect(await errors()).toEqual([])
    expect(await errors({ "shop/cart.py": "def total(n: str): ...\n" })).toEqual(["use.py:3 reportArgumentType"])
    expect(await errors()).toEqual([])
    const gone = { "shop/__init__.py": null, "shop/cart.py": null }
    expect(await errors(gone)).toEqual(["use.py:1 reportMissingImports", "use.py:2 reportMissingImports"])
    expect(await errors({ ...gone, "src/shop/cart.py": "def total(): ...\n" })).toEqual(["use.py:3 reportCallIssue"])
    expect(await python.errors(["new/a.py"], { "new/a.py": "missing\n" })).toEqual([
      "new/a.py:1 reportUndefinedVariable"
    ])
    python.write({ "shop/cart.py": "def total(n: bytes): ...\n" })
    expect(await errors()).toEqual(["use.py:3 reportArgumentType"])
  })

  test("follow the nearest settings and environment, of which nothing runs", async () => {
    const code = "from itertools import batched\nimport frame\ndef f(x): return batched, frame\n"
    python.reset({
      "a.py": code,
      "back/a.py": code,
      "back/pyproject.toml": "[tool.pyright]\nreportMissingParameterType = true\n",
      "back/.venv/pyvenv.cfg": "version = 3.11.7\n",
      "back/.venv/bin/python3": '#!/bin/sh\n: > "$0.ran"\n',
      "back/.venv/lib/python3.11/site-packages/frame.py": ""
    })
    const bin = path.join(python.root, "back/.venv/bin")
    fs.chmodSync(path.join(bin, "python3"), 0o755)
    expect((await python.errors(["a.py", "back/a.py"])).sort()).toEqual([
      "a.py:2 reportMissingImports",
      "back/a.py:1 reportAttributeAccessIssue",
      "back/a.py:3 reportMissingParameterType"
    ])
    expect(
      await python.errors(["back/a.py"], { "back/pyproject.toml": '[tool.pyright]\npythonVersion = "3.12"\n' })
    ).toEqual([])
    fs.rmSync(path.join(python.root, "back/.venv/lib/python3.11/site-packages/frame.py"))
    expect(await python.errors(["back/a.py"])).toContain("back/a.py:2 reportMissingImports")
    expect(fs.readdirSync(bin)).toEqual(["python3"])
  })

  test.each([
    ["a comment at the top", { "a.py": "# A note.\r\n\r\n# type: ignore\r\nx = 1\r\n" }],
    ["ignore", { "a.py": "x = 1\n", "pyproject.toml": '[tool.pyright]\nignore = ["*.py"]\n' }],
    ["the mode", { "a.py": "x = 1\n", "pyrightconfig.json": '{"typeCheckingMode": "off"}' }]
  ])("have a gap in a file that %s silences", async (_, files) => {
    python.reset(files)
    expect(await python.errors(["a.py"])).toEqual(["a.py gap"])
  })
})

describe("the uses of a Python name", () => {
  test.each(
    Object.entries<Record<string, string>>({
      "re-exports, stars, __all__, aliases and other platforms": {
        "src/p/__init__.py": 'from .a import «load» as «load»\n__all__ = ["«load»"]\n',
        "src/p/a.py": "def «▸load»(): ...\r\nprint('😀', f'{«load»}', 'load')\r\n",
        "src/p/a.pyi": "def «load»() -> None: ...\n",
        "star.py": "from p import *\n«load»()\ndef f(load): return load\n",
        "use.py":
          "import sys, p.a, p as q\nif sys.platform == 'win32':\n    from p import «load» as ⟦go⟧\n    ⟦go⟧(p.a.«load», q.«load»)\ndef f(x): x.load\ngetattr(x, 'load')\n",
        "other.py": "def load(): ...\n"
      },
      "a module that is passed around": {
        "a.py": "def «▸load»(): ...\n",
        "b.py":
          "import a\nm = a\nm.«load»()\nclass Disk:\n    load = 1\ndef f(x, y: Disk): x.‹load›, y.load\ngetattr(a, '‹load›')\n"
      },
      "global, nonlocal and :=": {
        "a.py":
          "«▸last» = 0\ndef f(xs):\n    global «last»\n    return [(«last» := x) for x in xs]\ndef g():\n    last = 1\n    def h():\n        nonlocal last\nclass C:\n    last = «last»\n    other = last\n"
      },
      "imports that only resolve as the code runs": {
        "tools/deep/a.py": "def «▸load»(): ...\n",
        "lazy.py": "def __getattr__(name): ...\n",
        "b.py": "import a, lazy, requests\nfrom lazy import ‹load›\n‹load›(a.‹load›, lazy.‹load›, requests.load)\n"
      },
      "a library's alias": { "a.py": "import json as «▸j»\n«j».dumps(1)\n" },
      "overrides, mixins, unions and untyped receivers": {
        "base.py":
          "class Base:\n    def «get»(self):\n        return {}.get(1)\nclass Other:\n    def get(self): ...\n",
        "middle.py": "import base\nclass Middle(base.Base): ...\n",
        "sub.py":
          "from middle import Middle\nclass Sub(Middle):\n    def «▸get»(self):\n        return super().«get»()\nclass Mixin:\n    def «get»(self): ...\n",
        "mixed.py": "from sub import Mixin, Middle\nclass Mixed(Mixin, Middle): ...\n",
        "use.py":
          "import sys\nfrom base import Base\nfrom absent import Far\nclass Duck:\n    def «get»(self): ...\nclass Near(Far):\n    def ‹get›(self): ...\ndef f(one: Base | Duck | None, any):\n    one.«get»(any.‹get›, getattr(any, '‹get›'), 'get')\n    if sys.platform == 'win32':\n        one.«get»()\n"
      },
      "properties and slots": {
        "a.py":
          "class A:\n    __slots__ = ('«size»',)\n    def __init__(self, size):\n        self.«▸size» = size\nclass B(A):\n    @property\n    def «size»(self): ...\n    @«size».setter\n    def «size»(self, v): ...\nB(size=1).«size»\n"
      },
      "a dataclass's field": {
        "a.py":
          "from dataclasses import dataclass\n@dataclass\nclass A:\n    «size»: int\nmatch A(«▸size»=1):\n    case A(«size»=1): dict(size=1)\n"
      },
      "a protocol": {
        "a.py":
          "from typing import Protocol\nclass Shape(Protocol):\n    def «▸area»(self): ...\nclass Square:\n    def ‹area›(self): ...\nSquare().‹area›()\n"
      },
      "a private name": {
        "a.py":
          "class A:\n    def «▸__p»(self): self.«__p»()\nclass B(A):\n    def __p(self): self.__p()\nA().«_A__p»()\n"
      },
      "a constructor": {
        "a.py":
          "class A:\n    def «▸__init__»(self): ...\nclass B(A): ...\nclass C(A):\n    def __init__(self): super().«__init__»()\n",
        "b.py": "import a\nfrom a import A as X, C\na.⟦B⟧(⟦X⟧(), C(), X)\n"
      },
      "keywords, overrides and unions": {
        "a.py":
          "class A:\n    def m(self, «▸x»): return «x»\nclass B:\n    def m(self, *, «x»: int = 0): ...\nclass C:\n    def m(self, x): ...\nclass D(A):\n    def m(self, «x»): ...\n",
        "b.py":
          "from a import A, B, C\ndef use(one: A | B, x, any):\n    one.m(«x»=x)\n    C().m(x=3)\n    any.m(‹x›=1), any.n(x=1), any.x\n"
      },
      "a constructor's keywords": {
        "a.py":
          "class A:\n    def __init__(self, «x»): ...\nclass B(A): ...\nclass C(A):\n    def __init__(self, x): super().__init__(«x»=x)\nclass D(A):\n    def __init__(self, **more): ...\nB(«▸x»=1), C(x=1), D(‹x›=1)\n"
      },
      "**kwargs that are passed on": {
        "a.py":
          "class Option:\n    def __init__(self, «▸x»): ...\ndef option(cls=Option, **more): return cls(**more)\n",
        "b.py": "def other(**more): ...\n",
        "c.py": "import a, b\na.option(‹x›=1), b.other(x=1), dict(x=1)\n"
      },
      "a positional-only parameter": { "a.py": "def f(«▸x», /, **more): ...\nf(1, x=2)\n" },
      "a function in a variable": {
        "a.py":
          "from functools import partial\ndef f(«▸x»): ...\ndef h(«x»): ...\ndef other(x): ...\ndef use(c):\n    g = f if c else h\n    g(«x»=1), partial(f, «x»=1), c(f, ‹x›=1)\n"
      },
      "a fixture": {
        "conftest.py": "import pytest\n@pytest.fixture(scope='module')\ndef «▸db»(): ...\n",
        "test_a.py": "def test(‹db›):\n    assert ‹db›\n"
      }
    })
  )("through %s", async (_, files) => {
    const { found, expected, foreign, problems } = await python.uses(files)
    expect(found).toEqual(expected)
    expect([...foreign, ...problems.filter(({ code }) => code !== "NOT_CHECKED")]).toEqual([])
  })

  test("in text are told apart, and those of a local are within its reach", async () => {
    const { uses } = await python.uses({ "a.py": '# n\ndef f():\n    """n"""\n    ▸n = "n"  # n\n', "b.py": "# n\n" })
    expect(uses.map(({ kind }) => kind)).toEqual(["comment", "use", "string", "comment"])
  })

  test("name the library that declares it too", async () => {
    const override = await python.uses({
      "a.py": "import json\nclass E(json.JSONEncoder):\n    def ▸default(self, o): ...\n"
    })
    expect(override.foreign).toEqual([expect.stringContaining("json/encoder.pyi")])
    const fallback = await python.uses({
      "a.py": "try:\n    from functools import cache\nexcept ImportError:\n    def ▸cache(f): ...\n"
    })
    expect(fallback.problems).toMatchObject([{ code: "PATH_REFUSED" }])
  })
})
