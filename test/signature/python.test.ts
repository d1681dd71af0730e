import { describe, expect, test } from "vitest"
import { changes, refuses } from "./support.ts"

const f = (params, more = {}) => ({ symbol: "f", params, ...more })

test("a class in a class is built through its owner, and so is an heir there", () =>
  changes(
    {
      "a.py": `class Outer:
    class Inner:
        def __init__(self, «a, b→b, a»): ...
    class Heir(Inner): ...
    first = Inner(«1, 2→2, 1»)
    def make(self):
        return self.Inner(«1, 2→2, 1»)
`,
      "b.py": "from a import Outer\nOuter.Inner(«1, 2→2, 1»)\nOuter.Heir(«1, 2→2, 1»)\n"
    },
    { symbol: "Outer.Inner.__init__", params: ["b", "a"] }
  ))

test("an heir is found through an alias of its base", () =>
  changes(
    {
      "a.py": "class A:\n    def __init__(self, «a, b→b, a»): ...\n",
      "b.py": "from a import A as Base\nclass B(Base): ...\nclass C(B): ...\nB(«1, 2→2, 1»)\nC(«1, 2→2, 1»)\n"
    },
    { symbol: "A.__init__", params: ["b", "a"] }
  ))

test("in a class, the class of another value is unsure", () =>
  refuses(
    { "a.py": "class A:\n    def __init__(self, a, b): ...\n    def like(self, o):\n        return type(o)(1, 2)◂\n" },
    { symbol: "A.__init__", params: ["b", "a"] },
    "UNSURE_USES"
  ))

describe("the class of a value", () => {
  const swap = { symbol: "A.__init__", params: ["b", "a"] }

  test("is followed by the value's type, in any file", () =>
    changes(
      {
        "a.py": `class A:
    def __init__(self, «a, b→b, a»): ...
class Heir(A): ...
class Own(A):
    def __init__(self, x, y): ...
    def copy(self): return type(self)(1, 2)
def make() -> A: ...
`,
        "b.py": `import a
def like(x: a.Heir, own: a.Own, span: range):
    kind = type(x)
    return type(x)(«1, 2→2, 1»), x.__class__(«1, 2→2, 1»), kind(«1, 2→2, 1»), type(own)(1, 2), type(span)(1, 2)
`,
        "c.py": "from a import make\nkind = make().__class__\nkind(«1, 2→2, 1»)\n",
        "d.py": "from a import make\n(type(make()))(«1, 2→2, 1»)\n"
      },
      swap
    ))

  test("is unsure without a type, or with that of a base, a mixin or a union", () =>
    refuses(
      {
        "a.py": `class Base: ...
class A(Base):
    def __init__(self, a, b): ...
class Mixin:
    def copy(self): return type(self)(1, 2)◂
class Heir(Mixin, A): ...
`,
        "b.py": `import a
def like(x, base: a.Base, either: "a.A | range", anything: object):
    x.__class__(1, 2)◂
    type(base)(1, 2)◂
    type(either)(1, 2)◂
    type(anything)(1, 2)◂
    type(x)("takes one")
`
      },
      swap,
      "UNSURE_USES"
    ))
})

describe("a removed parameter", () => {
  test("is unsure where the body may look it up by name", () =>
    refuses(
      {
        "a.py": `def f(a, b):
    locals()["b"]◂
    vars().get("b")◂
    "b" in locals()◂
    [locals()[key] for key in "ab"]◂
    given = dict(locals())◂
    a.render(locals())◂
    eval("b + 1")◂
    locals()["a"], locals().get("c"), vars(a), eval("a"), eval(a, {})
    def inner(): return locals()["b"]
`
      },
      f(["a"]),
      "UNSURE_USES"
    ))

  test("is only listed where the body returns all its variables", async () => {
    expect(await changes({ "a.py": "def f(a«, b→»):\n    return dict(locals())\n" }, f(["a"]))).toContain("a.py:2")
  })
})

test("a name that is built from the function's is no use of it, but one that it is built by is", async () => {
  const text = (list, mark) => `class Visitor:
    def visit(self, node): return getattr(self, f"visit_{type(node).__name__}")(node)${mark}
    def visit_Leaf(self, node): ...
def leaf(${list}): ...
`
  const added = { params: ["x", "..."], args: ["x=0"] }
  await changes({ "a.py": text("«→x»", "") }, { symbol: "leaf", ...added, also: ["unsure"] })
  await refuses({ "a.py": text("", "◂") }, { symbol: "Visitor.visit_Leaf", ...added }, "UNSURE_USES")
})

test("an enum's constructor is unsure, since the members' values are its arguments", () =>
  refuses(
    { "a.py": "from enum import Enum\nclass E(Enum):\n    X = 1, 2\n    def __init__(self, a, b): ...◂\n" },
    { symbol: "E.__init__", params: ["b", "a"] },
    "UNSURE_USES"
  ))

test("a variable for the instance's class builds it too", () =>
  changes(
    {
      "a.py": `class A:
    def __init__(self, «a, b→b, a»): ...
    def copy(self):
        cls = type(self)
        return cls(«1, 2→2, 1»)
    def other(self, cls):
        return cls(1, 2), (type(self), 1)
`
    },
    { symbol: "A.__init__", params: ["b", "a"] }
  ))

test("the class that __reduce__ returns is unsure", () =>
  refuses(
    {
      "a.py":
        "class A:\n    def __init__(self, a, b): ...\n    def __reduce__(self):\n        return type(self), (1, 2)◂\n"
    },
    { symbol: "A.__init__", params: ["b", "a"] },
    "UNSURE_USES"
  ))

test("a body that spreads locals() is unsure", () =>
  refuses({ "a.py": 'def f(a, b):\n    return "{b}".format(**locals())◂\n' }, f(["a"]), "UNSURE_USES"))

describe("a call in Python", () => {
  test("keeps keywords, and turns to them where a position no longer works", () =>
    changes(
      {
        "a.py": `def f(«a, b=1, c=2→a, c=2, b=1»): ...
f(0)
f(0, «5→b=5»)
f(0, «5, 6→6, 5»)
f(0, «5→b=5», c=6)
f(c=6, a=0)
f(0, «y := 5→b=(y := 5)»)
`
      },
      f(["a", "c", "b"])
    ))

  test("passes a new required parameter by position where it can", () =>
    changes(
      {
        "a.py": `def f(a«→, unit: str», b=1): ...
f(0«→, "cm"», 2)
f(a=0«→, unit="cm"»)
f(«x for x in []→(x for x in []), "cm"»)
print(f"{f(0«→, 'cm'»)}")
`
      },
      f(["a", "unit: str", "..."], { args: ['unit = "cm"'] })
    ))

  test("gives up keywords before a slash, and repeats a literal default that it cannot skip", () =>
    changes({ "a.py": "def f(a, b=1, c=2«→, /»): ...\nf(«a=0, c=5→0, 1, 5»)\n" }, f(["...", "/"])))

  test("keeps the markers that the dots stand for, but no star that marks nothing", () =>
    changes({ "a.py": "def f(a, /, b, *, c«→, d=1»): ...\ndef g(«a, *, b→b, a»): ...\ng(«1→a=1», b=2)\n" }, [
      f(["...", "d=1"]),
      { symbol: "g", params: ["b", "..."] }
    ]))

  test("loses what went to a removed rest parameter", () =>
    changes({ "a.py": "def f(a«, *more, **named→»): ...\nf(1«, 2, 3, x=4→»)\n" }, f(["a"])))

  test("that spreads gains a keyword if it stays right otherwise", () =>
    changes(
      { "a.py": "def f(a«→, log=False»): ...\nf(*[1]«→, log=True»)\nf(«→log=True, »**{'a': 1})\n" },
      f(["a", "log=False"], { args: ["log=True"] })
    ))

  test("takes its comments along, in a file with CRLF and tabs", () =>
    changes(
      {
        "a.py": `def f(«a, b, c→c, a, d»): ...
f(
«\t# first
\t1,  # one
\t2,  # two
\t3  # three→\t3,  # three
\t# first
\t1,  # one
\t4»
)
`.replaceAll("\n", "\r\n")
      },
      f(["c", "a", "d"], { args: ["d=4"] })
    ))

  test("may be an argument of another that changes", () =>
    changes({ "a.py": "def f(«a, b→b, a»): ...\ndef g(«a→»): ...\n«f(g(1), f(2, g(3)))→f(f(g(), 2), g())»\n" }, [
      f(["b", "a"]),
      { symbol: "g", params: [] }
    ]))

  test("gets the value of the operation whose include selects its file", () =>
    changes(
      {
        "a.py": "def f(«→n=0»): ...\nf()\n",
        "b.py": "from a import f\nf(«→n=1»)\n",
        "c.py": "from a import f\nf(«→n=2»)\n"
      },
      [f(["n=0"], { args: ["n=1"], include: ["b.py"] }), f(["n=0"], { args: ["n=2"], include: ["c.py"] })]
    ))

  test("is warned of if an argument with effects is dropped or reordered", async () => {
    const text = await changes(
      {
        "a.py": `«import os

→»def f(«a, b, c→b, a»): ...
f(«1, 2, os.getpid()→2, 1»)
f(«input(), input(1), 3→input(1), input()»)
f(«input(), 2, lambda: input()→2, input()»)
`
      },
      f(["b", "a"])
    )
    expect(text).toMatch(/dropped[^]*a\.py:4:[^]*another order[^]*a\.py:5:/)
    expect(text).not.toContain("a.py:6")
  })
})

describe("a family in Python", () => {
  test("changes by position, each with its own names, types and defaults", () =>
    changes(
      {
        "a.py": `class Base:
    def f(self, «a: int, b: int→b: int, a: int, n=0»): ...
class Sub(Base):
    def f(self, «x: float, y, own=1→y, x: float, n=0, own=1»):
        Base.f(self, «x, y→y, x, n=n»)
        return super().f(«x, y→y, x, n=n»)
    def other(self):
        return super().f(«1, 2→2, 1»)
Sub().f(«1, 2, 3→2, 1, own=3»)
Sub.f(Sub(), «1, 2→2, 1»)
`
      },
      { symbol: "Base.f", params: ["b", "a", "n=0"] }
    ))

  test("holds overloads and stubs", () =>
    changes(
      {
        "a.py": `from typing import overload
@overload
def f(«a: int, b: int→b: int, a: int») -> int: ...
@overload
def f(«a: str, b: int→b: int, a: str») -> str: ...
def f(«a, b→b, a»): return a
`,
        "a.pyi": "def f(«a: object, b: int→b: int, a: object») -> object: ...\n"
      },
      f(["b", "a"])
    ))

  test("drops a parameter that is only passed on to super", () =>
    changes(
      {
        "a.py": `class Base:
    def f(self«, a→»): ...
    @staticmethod
    def g(«a, b→b, a»): ...
class Sub(Base):
    def f(self«, x→»):
        super().f(«x→»)
Base.g(«1, 2→2, 1»)
`
      },
      [
        { symbol: "Sub.f", params: [] },
        { symbol: "Base.g", params: ["b", "a"] }
      ]
    ))

  test("has a constructor that is called through its class, its heirs, cls and super", () =>
    changes(
      {
        "a.py": `class Base(Exception):
    """A base.

    :param a: kept«
    :param b: gone,
        and more
    :type b: int→»
    """
    def __init__(self, «a, b→n, a»): ...
    @classmethod
    def make(cls) -> "Base":
        return cls(«1, 2→0, 1»)
    def copy(self):
        return type(self)(«1, 2→0, 1»)
class Plain(Base): ...
class Own(Base):
    def __init__(self, z):
        super().__init__(«z, 2→0, z»)
        Base.__init__(self, «z, 2→0, z»)
def use(x: Base, y: list[Plain]):
    try:
        return isinstance(x, (Base, int)), Plain(«1, b=2→0, 1»), Own(1), Base.make()
    except Base as error:
        raise Base(«1, 2→0, 1»)
`
      },
      { symbol: "Base.__init__", params: ["n", "a"], args: ["n=0"] }
    ))

  test("loses a removed parameter's entries in each style of docstring", () =>
    changes(
      {
        "a.py": `def f(a«, b→»):
    """Google.

    Args:
        a: kept«
        b (int): gone,
            and more→»

    Returns:
        b: kept
    """
def g(«b→»):
    """NumPy.«

    Parameters
    ----------
    b : int
        Gone.→»

    Returns
    -------
    b : int
    """
`
      },
      [f(["a"]), { symbol: "g", params: [] }]
    ))
})

describe("a refusal in Python", () => {
  test("quotes the uses of a removed parameter, and no other variable's", () =>
    refuses(
      { "a.py": "a = 1\ndef f(a):\n    g = lambda a: a\n    [a for a in ()]\n    return lambda: f'{a}'◂\n" },
      f([]),
      "STILL_USED"
    ))

  test.each([
    ["a global", "n = 1\ndef f():\n    return n◂\n", "n"],
    ["a built-in", "def f():\n    return id(1)◂\n", "id"],
    ["a local", "def f():\n    n = 1◂\n", "n"],
    ["a keyword", "def f(**more): ...\nf(n=1)◂\n", "n"]
  ])("says that a new parameter would capture %s", (_, text, name) =>
    refuses({ "a.py": text }, f(["...", `${name}=0`]), "NAME_CONFLICT")
  )

  test("is not given for a name that means nothing yet", () =>
    changes({ "a.py": "def f(«→n=0»):\n    return n\n" }, f(["n=0"])))

  test.each([
    [["a=1", "b"]],
    [["a", "a"]],
    [["*", "/", "a"]],
    [["a", "*"]],
    [["**k", "a"]],
    [["a b"]],
    [["#3"]],
    [["class"]]
  ])("says that %j is no list", (params) => refuses({ "a.py": "def f(a, b): ...\n" }, f(params), "INVALID_ARGUMENT"))

  test("quotes the calls that lack a parameter which is no longer optional", () =>
    refuses({ "a.py": "def f(a=1): ...\nf(2)\nf()◂\n" }, f(["a: int"]), "INVALID_ARGUMENT"))

  test("quotes values, unknown decorators and spreads, also among arguments that change places", () =>
    refuses(
      {
        "a.py": `import functools
from contextlib import contextmanager as scoped
def cache(g): return g
@functools.lru_cache(1)
@scoped
@cache◂
def f(a, b): ...
f(f, 1)◂
f(*[1, 2])◂
x: Annotated[int, Depends(f)]◂
f.cache_clear()
`
      },
      f(["b", "a"]),
      "UNSURE_USES"
    ))

  test("quotes a class that is used as a value", () =>
    refuses(
      { "a.py": "class C:\n    def __init__(self, a): ...\nmap(C, [1])◂\n" },
      { symbol: "C.__init__", params: [] },
      "UNSURE_USES"
    ))

  test("quotes a base's own call of cls, which may build the heir", () =>
    refuses(
      {
        "a.py":
          "class B:\n    @classmethod\n    def make(cls):\n        return cls(1, 2)◂\nclass C(B):\n    def __init__(self, a, b): ...\n"
      },
      { symbol: "C.__init__", params: ["b", "a"] },
      "UNSURE_USES"
    ))

  test("says that the receiver is no entry", async () => {
    const files = { "a.py": "class C:\n    def f(self): ...\n" }
    expect(await refuses(files, { symbol: "C.f", params: ["self", "a=1"] }, "INVALID_ARGUMENT")).toContain(
      "without self"
    )
  })

  test("becomes a warning where a base cannot be resolved", async () => {
    const files = { "a.py": "from absent import B\nclass C(B):\n    def f(self«, a→»): ...\n" }
    expect(await changes(files, { symbol: "C.f", params: [] })).toContain("NOT_CHECKED")
  })

  test("gives way to also for a call on an untyped receiver", () =>
    changes(
      { "a.py": "class C:\n    def f(self, «a, b→b, a»): ...\ndef use(x):\n    x.f(«1, 2→2, 1»)\n" },
      { symbol: "C.f", params: ["b", "a"], also: ["unsure"] }
    ))
})

describe("in a batch", () => {
  const replace = (old, fresh) => ({ op: "replace", edits: [{ old, new: fresh }] })

  test("a call that an edit writes is left, and one in which it changes a value is not", () =>
    changes({ "a.py": "def f(«a, b→b, a»): ...\n«f(1, 2)→f(4, 3)»\nf(\n«    5,\n    6,→    6,\n    7,»\n)\n" }, [
      f(["b", "a"]),
      replace("f(1, 2)", "f(4, 3)"),
      replace("    5,", "    7,")
    ]))

  test("calls that are only moved are old ones", () =>
    changes(
      {
        "a.py": "def f(«a, b→b, a»): ...\n",
        "b.py": "from a import f\n\n\nf(«3, 4→4, 3»)\n«\n\ndef g():\n    f(1, 2)\n→»",
        "c.py": "from a import f\n«→\n\ndef g():\n    f(2, 1)\n»"
      },
      [f(["b", "a"]), { op: "replace", file: "b.py", edits: [{ symbol: "g", move_to: { file: "c.py" } }] }]
    ))

  test("a declaration that an edit gives the new list is left, and its calls follow", () =>
    changes({ "a.py": "def f(«a, b→b: int, a»): ...\nf(«1, 2→2, 1»)\n" }, [
      f(["b", "a"]),
      replace("def f(a, b): ...", "def f(b: int, a): ...")
    ]))

  test("names are those of before its renames and moves, and imports brings what args needs", async () => {
    await changes(
      {
        "a.py": "def «f(a, b)→g(b, z, at)»:\n    return «a→z»\n",
        "b.py": "«→import os\n\n»from a import «f→g»\n\n«f(1, b=2)→g(z=1, b=2, at=os.sep)»\n"
      },
      [
        f(["b", "a", "at"], { args: ["at=os.sep"] }),
        { op: "rename", symbol: "f", new: "g" },
        { op: "rename", old: "a", line: 1, new: "z" },
        { op: "imports", file: "b.py", add: ["import os"] }
      ]
    )
  })

  test("a rename's unsure use still refuses when its argument moves", () =>
    refuses(
      { "a.py": "class C:\n    size = 1\ndef f(a, b): ...\ndef use(x):\n    f(x.size, 2)◂\n" },
      [f(["b", "a"]), { op: "rename", symbol: "C.size", new: "count" }],
      "UNSURE_USES"
    ))
})

test("an operation that falls with another is not told that it changes nothing", async () => {
  const files = { "a.py": "class A:\n    def f(self, a): ...\nclass B(A):\n    def f(self, a): ...\n" }
  const removed = { symbol: "A.f", params: [] }
  for (const other of [
    { symbol: "A.f", params: ["a", "b=1"] },
    { symbol: "B.f", params: [] }
  ]) {
    expect(await refuses(files, [removed, other], "CONFLICTING_OPERATIONS")).not.toContain("NO_CHANGE")
  }
})

describe("a constructor's class", () => {
  const swap = { symbol: "A.__init__", params: ["b", "a"] }
  const declared = "class A:\n    def __init__(self, «a, b→b, a»): ...\nclass B(A): ...\n"

  test("is not built by a union, a type's bound or __new__, and its calls in text are listed", async () => {
    const source = `from typing import TypeVar
from shop import A
Either = A | None
T = TypeVar("T", bound="A")
blank = A.__new__(A)
code = "x = B(1, 2)"
`
    expect(await changes({ "shop.py": declared, "b.py": source }, swap)).toMatch(/strings \(1 line\): b\.py:6/)
  })

  test("is unsure where a dotted name hands it to other code", () =>
    refuses({ "shop.py": declared, "settings.py": 'HANDLER = "shop.B"◂\n' }, swap, "UNSURE_USES"))
})

test("a string that is just the function's name is listed", async () => {
  const source = 'def f(«a, b→b, a»): ...\nCASES = ["f"]\nTITLE = "f is a function"\n'
  expect(await changes({ "a.py": source }, f(["b", "a"]))).toMatch(/strings \(1 line\): a\.py:2$/m)
})

test("a new parameter joins those that share one line inside the brackets", () =>
  changes({ "a.py": "def f(\n    «→x, »a, «→y, »b\n): ...\n" }, f(["x", "a", "y", "b"], { args: ["x=0", "y=0"] })))
