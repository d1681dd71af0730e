import { Effect } from "effect"
import { expect, test } from "vitest"
import { linkerFor } from "../../src/language/typecheck/links.ts"
import { visibleChanges } from "../../src/language/typecheck/surface.ts"
import { layerAstGrep } from "../../src/node/ast-grep.ts"

test.each([
  ["a.ts", "export function f(): number {\n  return «1|2»\n}\n", false],
  ["a.ts", "export class A {\n  f(g: (n) => void): void {\n    «g(1)|g(2)\n    g(3)»\n  }\n}\n", false],
  ["a.ts", "export const f = (): number => {\n  return «1|2»\n}\n", false],
  ["a.ts", "«|// A note.\n\n»export const a = 1\n", false],
  ["a.ts", "export function f() {\n  return «1|2»\n}\n", true],
  ["a.ts", "export function f() {\n  function g(): void {\n  }\n  return «1|2»\n}\n", true],
  ["a.ts", "export function f(«|n»): void {\n}\n", true],
  ["a.ts", "export const a = `\n«// 1|// 2»\n`\n", true],
  ["a.js", "export function f() {\n  return «1|2»\n}\n", true],
  ["a.py", "def f() -> int:\n    return «1|2»\n", false],
  ["a.py", "def f():\n    return «1|2»\n", true],
  ["a.py", "class A:\n    def f(self) -> None:\n        n = «1|2»\n        self.n = n\n", true],
  ["a.py", "from b import n\ndef f() -> int:\n    return «n|2»\n", true],
  ["a.go", "package a\nfunc F() int {\n\treturn «1|2»\n}\n", false]
])("whether other files can see the change in %s %j", async (path, marked, isVisible) => {
  const version = (group) => marked.replace(/«([^|]*)\|([^»]*)»/, group)
  const text = { path, before: version("$1"), after: version("$2"), charset: { name: "utf-8", bom: false } }
  const visible = await Effect.runPromise(
    Effect.provide(visibleChanges([{ from: path, to: path, text }]), layerAstGrep)
  )
  expect(visible.length > 0).toBe(isVisible)
})

test.each([
  ["typescript", "src/u.ts", "import {\n  a\n} from './a.js'", "src/a.ts"],
  ["typescript", "src/u.ts", "import '../lib/'", "lib/index.tsx"],
  ["typescript", "src/u.js", "const a = require ( `./a` )", "src/a.d.ts"],
  ["typescript", "src/u.ts", "import(/* chunk */ './a')", "src/a.ts"],
  ["typescript", "src/u.ts", "import a from 'src/deep/a'", "src/deep/a.ts"],
  ["python", "p/q/u.py", "from .. import a", "p/a.py"],
  ["python", "p/q/u.py", "from . import name", "p/q/__init__.py"],
  ["python", "p/u.py", "from .a import*", "p/a.py"],
  ["python", "p/u.py", "from .imports import x", "p/imports.py"],
  ["python", "u.py", "if x: import os, \\\r\n  p.a as b\r\n", "src/p/a.pyi"],
  ["python", "u.py", "from p import (  # (a note)\n    b,\n    a as c,\n)", "p/a.py"],
  ["python", "u.py", "from café import x", "café.py"]
])("%s: %s with %j depends on %s", (language, file, text, imported) => {
  const linker = linkerFor(language)
  const { keysOf, expand } = linker.resolver(new Map())
  const keys = linker.linksOf(file, text).imports.flatMap(expand)
  expect(keysOf(imported).filter((key) => keys.includes(key))).not.toEqual([])
  expect(keysOf("other/b/z.py").filter((key) => keys.includes(key))).toEqual([])
})
