import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { isUsed, pythonSyntax } from "../../src/languages/python/syntax.ts"

const syntaxOf = await Effect.runPromise(pythonSyntax)
const read = (text) => syntaxOf({ files: new Map([["a.py", { read: () => text }]]) } as any, "a.py")

const needsImport = (code) => {
  const syntax = read(`from m import x\nimport typing as t\n${code}\n`)
  return isUsed(syntax, syntax.bindings[0]!)
}

test.each([
  "def f(x=x): pass",
  "def f(x: x): pass",
  "def f():\n  x = 1\n  def g():\n    global x\n    return x",
  "class C:\n  x = 1\n  def f(self): return x",
  "class C:\n  x: x = None",
  "[x for x in x]",
  "def f():\n  [x for x in y]\n  return x",
  "f'{y:{x}}'",
  "def f(a: 'list[x.T]'): pass",
  "a: t.Annotated['x', 1]",
  "A = t.Optional['x']",
  "A: t.TypeAlias = 'x'",
  "t.cast('x', 1)",
  "t.TypeVar('T', bound='x')",
  "class C(Base['x']): pass",
  "a = []  # type: x",
  "type A[T: x] = T",
  "type(x).a = 1",
  "match a:\n  case x(): pass",
  "match a:\n  case {x.K: 1}: pass",
  "x.a, b = 1, 2",
  "x += 1",
  "del x",
  "__all__ = ['a'] + ['x']",
  "__all__ = []\n__all__.append('x')",
  "def test_it(x): pass",
  "@pytest.fixture\ndef f(x): pass",
  "@pytest.mark.usefixtures('x')\nclass TestIt: pass"
])("an import is needed by %j", (code) => expect(needsImport(code)).toBe(true))

test.each([
  "a.x; f(x=1); 'x'; d['x']  # x",
  "def f(*x): return x",
  "lambda x: x",
  "def f():\n  print(x)\n  x = 1",
  "def f():\n  x = 1\n  def g():\n    nonlocal x\n    x += 1",
  "def f():\n  [(x := a) for a in b]\n  return x",
  "def f():\n  with a as (b, x): return x",
  "def f():\n  try: pass\n  except E as x: return x",
  "def f():\n  match a:\n    case [1, *x]: return x",
  "def f():\n  match a:\n    case C(x=1): pass",
  "def f():\n  import x.y\n  return x",
  "{x: 1 for a in b for x in a}",
  "def f[x](a: x) -> x: pass",
  "class C[x](list[x]):\n  def f(self): return x",
  "a: t.Literal['x']",
  "a: t.Annotated[int, 'x']"
])("an import is not needed by %j", (code) => expect(needsImport(code)).toBe(false))

test("global and := bind in the module, and a comprehension's variable does not", () => {
  const { module } = read("def f():\n  global a\n  a = b = 1\n[(c := d) for d in e]\nfor g, *h in e: pass\n")
  expect(new Set(module.bindings.keys())).toEqual(new Set(["f", "a", "c", "g", "h"]))
})

test("offsets count as JavaScript's do, and deep nesting is read", () => {
  const text = `s = "😀é"\r\nfrom . a import (b as ç,  # why\r\n)  # more\r\nn = ${"1 + ".repeat(20_000)}ç.d`
  const { imports, reads } = read(text)
  expect(text.slice(imports[0]!.start, imports[0]!.end)).toBe("from . a import (b as ç,  # why\r\n)")
  expect(imports[0]).toMatchObject({ from: { name: ".a" }, items: [{ name: "b", alias: "ç" }] })
  expect(reads).toMatchObject([{ name: "ç", start: text.length - 3, bindings: [{ kind: "import" }] }])
})

test("a body is hidden from other files only if no type is inferred from it", () => {
  const text = "def a() -> int: return 1\ndef b(): return 2\nclass C:\n  def __init__(self) -> None: self.c = 3\n"
  expect(read(text).hiddenBodies.map(({ start, end }) => text.slice(start, end))).toEqual(["return 1"])
})
