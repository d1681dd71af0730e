import { describe, expect, test } from "vitest"
import { move, moves, programOf, refuses } from "./moved.ts"

const def = (name: string, value: string = "1") => `def ${name}():\n    return ${value}\n`
const join = (...parts: Array<string>) => parts.join("\n\n")
const main = (from: string, ...names: Array<string>) =>
  `from ${from} import ${names.join(", ")}\n\nprint(${names.map((name) => `${name}()`).join(", ")})\n`

test("a module that is fetched by its name goes on offering what may be asked of it", () =>
  moves(
    { "a.py": join(def("f"), def("g")), "main.py": 'import importlib\n\nprint(importlib.import_module("a").f())\n' },
    move("a.py", "f g", "b.py"),
    { "a.py": ["from b import f", "!g"] }
  ))

describe("a name that a module may lack", () => {
  const toB = move("a.py", "f", "b.py")
  const program = (source: string, more = {}) => ({ "a.py": source, "main.py": main("a", "f"), ...more })

  test.each([
    ["in one branch", "if False:\n    x = 1\n", def("f", "1 or x")],
    ["only annotated", "x: int\n", def("f", "1 or x")],
    ["deleted", "x = 1\n", def("f", "1 or x") + "del x\n"]
  ])("is not imported: %s", (_, head, user) => refuses(program(join(head, user)), toB, "STILL_USED", '"x"'))

  test.each([
    "if False:\n    x = 1\nelif True:\n    x = 2\nelse:\n    raise OSError\n",
    "try:\n    int()\nexcept ValueError:\n    x = 1\nelse:\n    x = 2\n"
  ])("is none that every branch binds: %j", (head) => moves(program(join(head, def("f", "x"))), toB))

  test("is imported for types alone, if only they need it", () => {
    const head = "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    Ids = list[int]\n"
    return moves(program(join(head, 'def f(ids: "Ids" = ()):\n    return ids\n')), toB, {
      "b.py": ["if TYPE_CHECKING:\n    from a import Ids"]
    })
  })

  const source = join("import json\n", def("f", "json.dumps(1)"))

  test.each(['if __name__ == "__main__":\n    import json\n', "if False:\n    import json\n"])(
    "is imported anew in the target: %j",
    (target) => moves(program(source, { "b.py": target }), toB)
  )

  test("is refused if the target deletes it", () =>
    refuses(program(source, { "b.py": "import json\n\ndel json\n" }), toB, "NAME_CONFLICT", "deleted"))
})

describe("what the moved code needs", () => {
  test("imports come with their guards, and the source loses those that it no longer uses", () =>
    moves(
      {
        "a.py": join(
          `from __future__ import annotations

import os.path
import string
from typing import TYPE_CHECKING

try:
    import not_installed
except ImportError:
    not_installed = None

if TYPE_CHECKING:
    from decimal import Decimal
`,
          "# Explains.\n@staticmethod\ndef f(x: Decimal = 0):\n    return os.path.sep, not_installed\n",
          def("g")
        ),
        "main.py": main("a", "f", "g")
      },
      move("a.py", "f", "b.py"),
      {
        "a.py": join("from __future__ import annotations\n\nimport string\n", def("g")),
        "b.py": ["    not_installed = None\n", "if TYPE_CHECKING:\n    from decimal", "\n\n\n# Explains.\n@static"]
      }
    ))

  test("an import inside a function is respelled, and one of the target itself goes", () =>
    moves(
      {
        "p/__init__.py": "",
        "p/k.py": "K = 2\n",
        "p/q/__init__.py": "",
        "p/q/b.py": "B = 3\n",
        "p/a.py": "def f():\n    from .k import K\n    from .q.b import B\n\n    return K * B\n",
        "main.py": main("p.a", "f")
      },
      move("p/a.py", "f", "p/q/b.py"),
      { "p/q/b.py": ["    from ..k import K\n", "!import B"] }
    ))

  test("what the source took from the target, under any name, is the target's own", () =>
    moves(
      {
        "b.py": "X = 2\nY = 3\n",
        "a.py": join("import b\nfrom b import X as Z\n", def("f", "Z + b.Y")),
        "main.py": main("a", "f")
      },
      move("a.py", "f", "b.py"),
      { "a.py": "", "b.py": join("X = 2\nY = 3\n", def("f", "X + Y")) }
    ))

  test("the target's own uses of the moved name become plain", () =>
    moves(
      {
        "a.py": join(def("f"), def("g", "2")),
        "b.py": join("import a\nfrom a import f as h\n", "V = h() + a.f()\n", def("k", "V")),
        "main.py": main("b", "k")
      },
      move("a.py", "f", "b.py"),
      { "b.py": join(def("f"), "V = f() + f()\n", def("k", "V")) }
    ))

  test("a name from a star is imported by name, or with a library's star", () =>
    moves(
      {
        "k.py": "K = 2\nOTHER = 1\n",
        "a.py": join("from math import *\nfrom k import *\n", def("f", "K * pow(2, 3)")),
        "main.py": main("a", "f")
      },
      move("a.py", "f", "b.py"),
      { "b.py": ["from k import K\n", "from math import *\n"] }
    ))

  test("every branch of a conditional definition moves, and an attribute's docstring", () =>
    moves(
      {
        "a.py": `import sys\n\nif sys.platform == "x":\n    SEP = 1\nelse:\n    SEP = 2\n\nN = 1\n"""Counts."""\nM = 2\n`,
        "main.py": "from a import M, N, SEP\n\nprint(M, N, SEP)\n"
      },
      move("a.py", "N SEP", "b.py"),
      { "a.py": "M = 2\n", "b.py": ['    SEP = 2\n\nN = 1\n"""Counts."""\n'] }
    ))

  test("a name that only types need makes no cycle", () =>
    moves(
      {
        "a.py": join("class A:\n    def m(self):\n        return f(self)\n", 'def f(a: "A"):\n    return 1\n'),
        "main.py": "import b\nfrom a import A\n\nprint(A().m())\n",
        "b.py": ""
      },
      move("a.py", "f", "b.py"),
      { "b.py": ["if TYPE_CHECKING:\n    from a import A\n"], "a.py": ["from b import f\n"] }
    ))
})

describe("what names the moved code", () => {
  const shop = { "shop/__init__.py": "", "shop/cart.py": join(def("tax"), def("net", "2")) }
  const toLevy = move("shop/cart.py", "tax", "shop/levy.py")

  test("each way to reach it through its module follows in that style", () =>
    moves(
      {
        ...shop,
        "one.py": "import shop.cart\n\nV = shop.cart.tax()\n",
        "two.py": "from shop import cart\n\nlevy = cart.tax() + cart.net()\n",
        "three.py": "import two\nfrom two import cart\n\nV = cart.tax() + two.cart.tax() + getattr(cart, 'tax')()\n",
        "main.py": "import one, two, three\n\nprint(one.V, two.levy, three.V)\n"
      },
      toLevy,
      { "one.py": "import shop.levy\n\nV = shop.levy.tax()\n", "two.py": ["levy = levy_module.tax() + cart.net()"] }
    ))

  test("a star gains a named import, and __all__ follows", () =>
    moves(
      {
        "shop/__init__.py": "from .cart import *\n",
        "shop/cart.py": join('__all__ = ("net", "tax")\n', def("tax"), def("net")),
        "shop/levy.py": '__all__ = ["rate", "vat"]\n\nrate = vat = 1\n',
        "idle.py": "from shop.cart import *\n",
        "main.py": "import shop\nfrom shop.cart import *\n\nprint(tax(), shop.tax(), net())\n"
      },
      toLevy,
      {
        "shop/cart.py": ['__all__ = ("net",)\n'],
        "shop/levy.py": ['["rate", "tax", "vat"]'],
        "shop/__init__.py": "from .cart import *\nfrom .levy import tax\n",
        "idle.py": "from shop.cart import *\n"
      }
    ))

  test("a package goes on offering the name", () =>
    moves(
      {
        "shop/__init__.py": join('__all__ = ["tax"]\n', def("tax")),
        "main.py": "import importlib\n\nprint(importlib.import_module('sh' + 'op').tax())\n"
      },
      move("shop/__init__.py", "tax", "shop/levy.py"),
      { "shop/__init__.py": ["import tax\n", '__all__ = ["tax"]', "!def"] }
    ))

  test("a patch and an assignment stay where the source still reads the name", () =>
    moves(
      {
        ...shop,
        "shop/cart.py": join("RATE = 1\n", def("tax"), def("net", "tax() + RATE")),
        "main.py": `from unittest import mock
from shop import cart

with mock.patch("shop.cart.tax", lambda: 5):
    print(cart.net())
with mock.patch.object(cart, "tax", lambda: 6):
    print(cart.net())
cart.RATE = 9
print(cart.net(), cart.RATE)
`
      },
      move("shop/cart.py", "tax RATE", "shop/levy.py"),
      { "main.py": ["!levy"] }
    ))

  test("a patch of what only the moved code uses follows it", () =>
    moves(
      {
        ...shop,
        "shop/cart.py": join("from os import getcwd\n", def("rate"), def("tax", "getcwd(), rate()")),
        "main.py": `from unittest.mock import patch
from shop import cart

with patch("shop.cart.getcwd", lambda: 5), patch.object(cart, "rate", lambda: 6):
    print(cart.tax())
`
      },
      toLevy,
      { "shop/cart.py": def("rate"), "main.py": ['"shop.levy.getcwd"', 'object(levy, "rate"'] }
    ))

  test("a module that is handed on keeps offering the name, and the place is listed", async () => {
    const files = { ...shop, "main.py": "from shop import cart\n\nprint(getattr(cart, 't' + 'ax')())\n" }
    const { data } = await moves(files, toLevy)
    expect(data.leftovers).toMatchObject([{ file: "main.py", line: 3, kind: "unsure" }])
  })

  test("strings and docs are listed, or changed with also", async () => {
    const files = {
      ...shop,
      "main.py": "X = 'see shop.cart.tax now'\n",
      "README.md": "Call `shop.cart.tax`, not `shop.cart.net`.\n\n    from shop.cart import tax\n"
    }
    const { data } = await moves(files, toLevy)
    expect(data.leftovers.map(({ kind, line }) => `${kind} ${line}`)).toEqual(["strings 1", "docs 1", "docs 3"])
    await moves(files, { ...toLevy, also: ["docs"] }, { "README.md": ["`shop.levy.tax`, not `shop.cart.net`"] })
  })

  test("the reply says when a module that acts is loaded no more, or the code asks where it is", async () => {
    const files = { "a.py": join("import os\n\nos.environ['A'] = '1'\n", def("f", "len(__file__)")) }
    const { text } = await moves({ ...files, "main.py": main("a", "f") }, move("a.py", "f", "b.py"))
    expect(text).toMatch(/no longer loads a\.py/)
    expect(text).toContain("__file__")
  })
})

describe("where it lands", () => {
  test("above what needs it on loading, however indirectly, and below what it needs", () =>
    moves(
      {
        "a.py": join(def("f"), def("g")),
        "b.py": join("from a import f\n", def("use", "f()"), "V = use()\n", "if __name__ == '__main__':\n    pass\n"),
        "main.py": "import b\n\nprint(b.V)\n"
      },
      move("a.py", "f", "b.py"),
      { "b.py": [join(def("use", "f()"), def("f"), "V = use()\n")] }
    ))

  test("in a file that the batch creates, below its docstring and with the source's directives", () =>
    moves(
      { "a.py": join("from __future__ import annotations\r\n", def("f").replaceAll("\n", "\r\n")) },
      [move("a.py", "f", "b.py"), { op: "create", file: "b.py", content: '"""B."""\n' }],
      { "b.py": join('"""B."""\nfrom __future__ import annotations\n', def("f")) }
    ))

  test("a split is judged as a whole", () =>
    moves(
      { "a.py": join(def("low"), def("mid", "low()"), def("top", "mid()")), "main.py": main("a", "low", "mid", "top") },
      [move("a.py", "mid", "m.py"), move("a.py", "low", "l.py")],
      { "m.py": join("from l import low\n", def("mid", "low()")), "a.py": ["from m import mid\n"] }
    ))

  test("one move makes room for another", () =>
    moves(
      { "a.py": def("f"), "b.py": def("f", "2"), "main.py": "import a\nimport b\n\nprint(a.f(), b.f())\n" },
      [move("a.py", "f", "b.py"), move("b.py", "f", "c.py")],
      { "b.py": def("f"), "c.py": def("f", "2") }
    ))
})

describe("a merge", () => {
  test("takes statements, comments and imports, and every kind of importer follows", () =>
    moves(
      {
        "p/__init__.py": "from .old import *\n",
        "p/old.py": `"""Old."""\nimport os\nimport re\n\nfrom .new import T\n\n# ---- table\n\nT["a"] = os.sep\nN = 1\n\n\n${def("f", "T")}# The end.\n`,
        "p/new.py": "import re\n\nT = {}\nN = 1\n",
        "idle.py": "import p.old\n",
        "held.py": "from p import old\n\nM = [old]\n",
        "main.py": "import held, idle, p\nfrom p.old import T, os\n\nprint(p.f(), T, os.sep, held.M[0].N, p.old.N)\n"
      },
      move("p/old.py", "*", "p/new.py"),
      { "p/old.py": undefined, "p/new.py": ["# ---- table", "# The end.", "Old."], "idle.py": "import p.new\n" }
    ))

  test("is refused for equal but mutable values, and for a package", async () => {
    await refuses({ "a.py": "SEEN = []\n", "b.py": "SEEN = []\n" }, move("a.py", "*", "b.py"), "NAME_CONFLICT", "SEEN")
    await refuses({ "p/__init__.py": "X = 1\n" }, move("p/__init__.py", "*", "b.py"), "INVALID_ARGUMENT", "public")
  })
})

describe("refusals", () => {
  const toB = move("a.py", "f", "b.py")
  const counter = join("n = 0\n", "def bump():\n    global n\n    n += 1\n", def("f", "n"))
  test.each<[string, Record<string, string>, object, string, string]>([
    ["a read of a list that grows below", { "a.py": "L = []\nf = len(L)\nL.append(1)\n" }, toB, "STILL_USED", "a.py:3"],
    [
      "a class whose metaclass is sealed below",
      { "a.py": "class M(type): ...\nclass B(metaclass=M): ...\nclass f(B): ...\nM.__new__ = None\n" },
      toB,
      "STILL_USED",
      "a.py:4"
    ],
    [
      "a built-in that the target uses",
      { "a.py": def("len"), "b.py": "N = len([])\n" },
      move("a.py", "len", "b.py"),
      "NAME_CONFLICT",
      "len"
    ],
    ["a built-in that the target rebinds", { "a.py": def("f", "id"), "b.py": "id = 1\n" }, toB, "NAME_CONFLICT", "id"],
    [
      "another import of that name",
      { "a.py": join("import json\n", def("f", "json")), "b.py": "import yaml as json\n" },
      toB,
      "NAME_CONFLICT",
      "json"
    ],
    [
      "a clash behind a star of the target",
      { "a.py": def("f"), "b.py": "B = 1\n", "c.py": def("f"), "d.py": "from c import f\nfrom b import *\n\nf()\n" },
      toB,
      "NAME_CONFLICT",
      "d.py"
    ],
    [
      "a name that the package binds",
      { "p/__init__.py": "b = 1\n", "p/a.py": def("f") },
      move("p/a.py", "f", "p/b.py"),
      "NAME_CONFLICT",
      "__init__.py"
    ],
    ["a stale read", { "a.py": counter }, toB, "STILL_USED", "bump"],
    ["an assignment from afar", { "a.py": counter }, move("a.py", "bump", "b.py"), "STILL_USED", '"n"'],
    [
      "a later assignment",
      { "a.py": "n = 0\nfor i in [1]:\n    n += i\n" },
      move("a.py", "n", "b.py"),
      "STILL_USED",
      "a.py:2,3"
    ],
    [
      "a setting that others assign",
      { "a.py": join("X = 1\n", def("f", "X")), "c.py": "import a\n\na.X = 2\n" },
      toB,
      "STILL_USED",
      "c.py:3"
    ],
    [
      "a cycle",
      { "a.py": join("K = 1\n", def("h", "K"), def("f", "h()"), def("g", "f()")) },
      toB,
      "IMPORT_CYCLE",
      "K, h"
    ],
    [
      "a cycle through a third file",
      { "a.py": join("from c import C\n", def("f", "C")), "b.py": "B = 1\n", "c.py": "from b import B\n\nC = B\n" },
      toB,
      "IMPORT_CYCLE",
      "c.py"
    ],
    [
      "a file that is governed otherwise",
      { "a.py": join("from __future__ import annotations\n", def("f")), "b.py": "B = 1\n" },
      toB,
      "INVALID_ARGUMENT",
      "annotations"
    ],
    [
      "a member",
      { "a.py": "class A:\n    def f(self):\n        pass\n" },
      move("a.py", "A.f", "b.py"),
      "INVALID_ARGUMENT",
      "A.f"
    ],
    ["half of a statement", { "a.py": "f, g = 1, 2\n" }, toB, "INVALID_ARGUMENT", "g too"],
    ["a name that is not there", { "a.py": def("ff") }, toB, "SYMBOL_NOT_FOUND", "ff"],
    ["a file that is not there", { "c.py": def("f") }, toB, "FILE_NOT_FOUND", "a.py"],
    ["another language", { "a.py": def("f") }, move("a.py", "f", "b.ts"), "INVALID_ARGUMENT", "language"]
  ])("%s", (_, files, operation, code, quote) => refuses(files, operation, code, quote))

  test("allow overrules a cycle", async () => {
    const project = await programOf({ "a.py": join(def("f", "g"), def("g", "f")) })
    expect((await project.send(toB, { allow: ["IMPORT_CYCLE"] })).text).toMatch(/^batch_edit ✓[^]*IMPORT_CYCLE/)
  })
})

describe("move_to", () => {
  const moveTo = (edit) => ({ op: "replace", file: "a.py", edits: [{ ...edit, move_to: { file: "b.py" } }] })
  const source = { "a.py": join("from os import open\n\nK = 1\n", def("f", "K"), def("g", "open")) }

  test("is refused where a name would mean the target's, or a built-in", async () => {
    await refuses({ ...source, "b.py": "K = 2\n" }, moveTo({ symbol: "f" }), "NAME_CONFLICT", "move_symbols", '"K"')
    await refuses(source, moveTo({ symbol: "g" }), "NAME_CONFLICT", '"open"')
  })

  test("is accepted where the batch brings the name, or nothing binds it", async () => {
    await moves(source, [moveTo({ symbol: "g" }), { op: "imports", file: "b.py", add: ["from os import open"] }])
    await moves(source, [moveTo({ symbol: "f" }), moveTo({ symbol: "K" })])
    await moves(source, moveTo({ symbol: "f" }))
  })

  test("lands above if __name__ and its comment", () =>
    moves(
      { "a.py": def("f"), "b.py": "X = 1\n\n\n# Run.\nif __name__ == '__main__':\n    f()\n" },
      moveTo({ symbol: "f" }),
      {
        "b.py": join("X = 1\n", def("f"), "# Run.\nif __name__ == '__main__':\n    f()\n")
      }
    ))
})
