import { spawnSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { tscErrors } from "../support/tsc.ts"
import { projectOf, TSCONFIG } from "./project.ts"

const hasGo = spawnSync("gopls", ["version"]).status === 0

const deletion = (file: string, ...symbols: Array<string>) => ({ op: "delete_symbols", file, symbols })

/** In these texts «a» marks what goes, and «a¦b» what becomes another text. */
async function markedProject(files: Record<string, string>) {
  const side = (pick: string) =>
    Object.fromEntries(
      Object.entries(files).map(([file, text]) => [file, text.replaceAll(/«([^¦»]*)¦?([^»]*)»/g, pick)])
    )
  const project = await projectOf(side("$1"))
  const send = (operations, more = {}): Promise<any> =>
    project.call("batch_edit", { operations, lint: false, typecheck: "off", ...more })
  return {
    ...project,
    send,
    /** Expects just the marked changes, and gives the reply. */
    async deletes(...operations) {
      const { text } = await send(operations)
      expect(text).toMatch(/^batch_edit ✓/)
      expect(text).not.toContain("NO_CHANGE")
      expect(project.files()).toEqual(side("$2"))
      return text
    },
    async refuses(code: string, quote: string, ...operations) {
      const { text } = await send(operations)
      expect.soft(text).toMatch(new RegExp(`^batch_edit ✗[^]* ${code}:`))
      expect.soft(text).toContain(quote)
      expect(project.files()).toEqual(side("$1"))
    },
    run(program: string, ...args: Array<string>) {
      const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1" }
      const { stdout, stderr } = spawnSync(program, args, { cwd: project.root, encoding: "utf8", env })
      return (stdout + stderr).trim()
    }
  }
}

describe("delete_symbols in scripts", { timeout: 120_000 }, () => {
  test("takes comments, overloads, exports, aliases and orphaned imports along", async () => {
    const project = await markedProject({
      "tsconfig.json": TSCONFIG,
      "src/text.ts":
        "export const trim = (s: string) => s.trim()\nexport const up = (s: string) => s\nexport const idle = 0\n",
      "src/a.ts":
        '\ufeffimport { idle, «trim, »up } from "./text"\r\n\r\n«/** Old. */\r\nfunction old(s: string): string\r\nfunction old(s: number): string\r\nfunction old(s: any) {\r\n  return s ? old(0) : trim(ping())\r\n}\r\n\r\nconst ping = (_ = String()): string => old(1)\r\n\r\n»/** Replaces {@link old}. */\r\nconst fresh = up\r\n\r\nexport { fresh«, old, old as older» }\r\n«export default old\r\n»',
      "src/index.ts": 'export * from "./a"\n«export { default as oldest } from "./a"\n»',
      "src/only.ts": '«export { old } from "./a"¦export {}»\n',
      "src/main.ts":
        'import { fresh«, older as o, oldest» } from "./index"\n«import first from "./a"\n»export * from "./only"\n\nfresh("")\n'
    })
    const text = await project.deletes(deletion("src/a.ts", "old"), deletion("src/a.ts", "ping", "old"))
    expect(text).toMatch(/Public names that went: old, older, oldest\b/)
    expect(text).toMatch(/"old" is left in docs/)
    expect(tscErrors(project.root)).toEqual([])
  })

  test("takes one of several from a statement or a line, and keeps an enum's values", async () => {
    const project = await markedProject({
      "tsconfig.json": TSCONFIG,
      "src/a.ts": `export const «A = 1, »B = 2«, C = 3»
«export let D = 1, E = 2
»export enum Level {
  Off = 4,
«  /** Noisy. */
  Trace,
  Debug,
»  Warn«¦ = 7», // Stays.
  Error
}
export enum Short { «X, »Y«¦ = 1»«, Z» }
export class Box {
  size = 1
«  get area() {
    return 1
  }
  set area(_) {}
»  «¦;»["key"]() {}
}
export const api = { «one() {}, »two() {} }
«export type Pair = 1
export const Pair = 1
»export interface Options { «a?: 1; »b: 2 }
`
    })
    const members = ["Level.Trace", "Debug", "Short.X", "Short.Z", "Box.area", "api.one", "Options.a"]
    await project.deletes(deletion("src/a.ts", "A", "C", "D", "E", "Pair", ...members))
    expect(tscErrors(project.root)).toEqual([])
  })

  test("refuses what is used, overrides, runs code or may be used", async () => {
    const project = await markedProject({
      "tsconfig.json": TSCONFIG,
      "src/a.ts": `import { Missing } from "not-installed"
export let count = 0
export const table = new Map(), next = count++, late = await 1
export function viaSpace() {}
export class Base { run() {} }
export class Heir extends Base { run() {} toJSON() {} }
export class Names extends Set { clear() {} }
export class Widget extends Missing { render() {} }
export class Queue { flush() {} }
export class Steps { next() { return { done: false as const, value: 1 } } }
export const steps = (): Iterator<number> => new Steps()
declare global { var seen: 1 }
declare const route: any
@route export class Users { @route("/") list() {} onInit() {} }
export class Clock extends HTMLElement { connectedCallback() {} }
`,
      "src/page.ts": "export default function Page() {}\n",
      "src/plain.ts": "export default () => 1\n",
      "src/lib.js": "export function typed() {}\n",
      "src/lib.d.ts": "export function typed(): void\n",
      "src/old.cjs": "function spare() {}\nmodule.exports = {}\n",
      "src/main.ts": `import * as a from "./a"
import one from "./plain"
a.viaSpace()
const drain = (sink: { flush?(): void }) => sink.flush?.()
drain(new a.Queue())
export const load = () => import("./page")
one()
`
    })
    for (const [symbol, code, quote] of [
      ["count", "STILL_USED", "count++"],
      ["viaSpace", "STILL_USED", "src/main.ts:3: a.viaSpace()"],
      ["table", "STILL_USED", "runs code"],
      ["next", "STILL_USED", "runs code"],
      ["late", "STILL_USED", "runs code"],
      ["Heir.run", "STILL_USED", "class Base"],
      ["Heir.toJSON", "STILL_USED", "looked up"],
      ["Names.clear", "STILL_USED", "overrides"],
      ["Steps.next", "UNSURE_USES", "new Steps()"],
      ["global", "STILL_USED", "elsewhere"],
      ["Widget.render", "UNSURE_USES", "extends Missing"],
      ["Queue.flush", "UNSURE_USES", "sink.flush"],
      ["Users", "UNSURE_USES", "@route export"],
      ["Users.list", "UNSURE_USES", '@route("/")'],
      ["Users.onInit", "UNSURE_USES", "@route export"],
      ["Clock.connectedCallback", "STILL_USED", "looked up"],
      ["nothing", "SYMBOL_NOT_FOUND", "nothing"]
    ]) {
      await project.refuses(code, quote, deletion("src/a.ts", symbol))
    }
    await project.refuses("UNSURE_USES", 'import("./page")', deletion("src/page.ts", "Page"))
    await project.refuses("STILL_USED", "one()", deletion("src/plain.ts", "default"))
    await project.refuses("STILL_USED", "CommonJS", deletion("src/old.cjs", "spare"))
    await project.refuses("STILL_USED", "src/lib.d.ts:1", deletion("src/lib.js", "typed"))
    await project.refuses("FILE_NOT_FOUND", "src/b.ts", deletion("src/b.ts", "b"))
  })

  test("judges the uses that the batch leaves, and says which module no longer loads", async () => {
    const project = await markedProject({
      "a.mjs": "console.log('loaded')\n«export const one = 1\n»",
      "b.mjs": "«import { one } from './a.mjs'\nexport const two = () => one\n»export const three = 3\n",
      "main.mjs": "import { three«, two» } from './b.mjs'\nconsole.log(«two(), »three)\n"
    })
    const both = [deletion("a.mjs", "one"), deletion("b.mjs", "two")]
    const edit = {
      op: "replace",
      file: "main.mjs",
      edits: [{ old: "console.log(two(), three)", new: "console.log(three)" }]
    }
    const added = { op: "create", file: "c.mjs", content: "import { one } from './a.mjs'\nconsole.log(one + 1)\n" }
    await project.refuses("STILL_USED", "two(), three", ...both)
    await project.refuses("STILL_USED", "c.mjs:2: console.log(one + 1)", ...both, edit, added)
    expect(await project.deletes(...both, edit)).toMatch(/no longer loads a\.mjs/)
    expect(project.run("node", "main.mjs")).toBe("3")
  })
})

describe("delete_symbols in Python", { timeout: 120_000 }, () => {
  test("takes re-exports and entries of __all__ along, and leaves no block empty", async () => {
    const project = await markedProject({
      "shop/__init__.py":
        'from .cart import Cart«, old»\n«from .cart import old as older\n»\n__all__ = ["Cart"«, "old", "older"»]\n',
      "shop/cart.py": `import sys
«import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal
»
__all__ = [
    "Cart",
«    "old",
»]
«A = »B = 1
«C, »D = «2, »3
«E = 4; »F = 5
if sys.platform == "win32":
    «SEP = ";"¦pass»
else:
    «SEP = ":"¦pass»


«# Old.
def old() -> "Decimal":
    return old() or time.time()


»class Cart:
    «@property
    def size(self):
        return 1

    @size.setter
    def size(self, value): ...¦pass»


class Short: «x = 1; y = 2¦pass»
`,
      "main.py": "from shop import *\nfrom shop.cart import B, D, F«, old»\n\nprint(Cart.__name__, B, D, F)\n"
    })
    const text = await project.deletes(deletion("shop/cart.py", "old", "A", "C", "E", "SEP", "Cart.size", "x", "y"))
    expect(text).toMatch(/Public names that went: old, older\b/)
    expect(project.run("python3", "main.py")).toBe("Cart 1 3 5")
  })

  test("refuses exact references, positions and what the language or a base may call", async () => {
    const project = await markedProject({
      "pyproject.toml": '[project.scripts]\nshop = "shop.cart:main"\nold = "shop:start"\n',
      "shop/__init__.py": "from .cart import begin as start\n",
      "shop/cart.py": `import enum, json
from dataclasses import dataclass
from typing import NamedTuple
from not_installed import View

def main(): ...
def patched(): ...
def begin(): ...
total = 0
def reset():
    global total
    total = 0
made = dict()
first, *rest = 1, 2
class Color(enum.Enum):
    RED = 5
    BLUE = enum.auto()
class Row(NamedTuple):
    a: int
@dataclass
class Point:
    x: int = 0
    y: int = 0
«    z: int = 0
»class Heir(Point): ...
class Encoder(json.JSONEncoder):
    def default(self, o): ...
    def __len__(self): ...
    def flush(self): ...
class Page(View):
    def get(self): ...
`,
      "main.py": 'from shop.cart import Heir\n\npatch("shop.cart.patched")\nHeir(1, 2)\ndef drain(sink): sink.flush()\n'
    })
    for (const [symbol, code, quote] of [
      ["main", "STILL_USED", "shop.cart:main"],
      ["patched", "STILL_USED", "shop.cart.patched"],
      ["begin", "STILL_USED", "shop:start"],
      ["total", "STILL_USED", "global total"],
      ["made", "STILL_USED", "runs code"],
      ["first", "STILL_USED", "unpacked"],
      ["RED", "STILL_USED", "auto()"],
      ["Row.a", "STILL_USED", "position"],
      ["Point.x", "STILL_USED", "Heir(1, 2)"],
      ["default", "STILL_USED", "overrides"],
      ["__len__", "STILL_USED", "looked up"],
      ["flush", "UNSURE_USES", "sink.flush()"],
      ["Page.get", "UNSURE_USES", "class Page(View)"]
    ]) {
      await project.refuses(code, quote, deletion("shop/cart.py", symbol))
    }
    await project.deletes(deletion("shop/cart.py", "Point.z"))
  })

  test("doubts what a decorator may register or a library may look up, and nothing else", async () => {
    const project = await markedProject({
      ".venv/pyvenv.cfg": "version = 3.11.0\n",
      ".venv/lib/python3.11/site-packages/web.py": "class View:\n    def run(self, verb): getattr(self, verb)()\n",
      ".venv/lib/python3.11/site-packages/plain.py": "class Base: ...\n",
      "tools.py": `import functools
HOOKS = []
def hook(f):
    HOOKS.append(f)
    return f
def named(name):
    def keep(f):
        HOOKS.append(f)
    return keep
def retry(times):
    """Tries again."""
    def wrap(f):
        @functools.wraps(f)
        def again(): return f()
        return again
    return wrap
`,
      "app.py": `import ast, atexit, json, plain, web
from functools import cache, cached_property
from tools import hook, named, retry
@atexit.register
def close(): ...
@hook
def start(): ...
@named("x")
class Plugin:
    def load(self): ...
class Names(ast.NodeVisitor):
    def visit_Newer(self, node): ...
class Own(web.View): ...
class Page(Own):
    def post(self): ...
class Encoder(json.JSONEncoder, plain.Base):
«    @cached_property
    def spare(self): ...
»    def kept(self): ...
«@retry(2)
@cache
def fetch(): ...
»print(cache, cached_property, retry)
`
    })
    for (const [symbol, quote] of [
      ["close", "@atexit.register"],
      ["start", "@hook"],
      ["Plugin", '@named("x")'],
      ["Plugin.load", '@named("x")'],
      ["visit_Newer", "ast.NodeVisitor"],
      ["Page.post", "class Page(Own)"]
    ]) {
      await project.refuses("UNSURE_USES", quote, deletion("app.py", symbol))
    }
    await project.deletes(deletion("app.py", "fetch", "spare"))
    const allowed = await project.send([deletion("app.py", "start")], { allow: ["UNSURE_USES"] })
    expect(allowed.success).toBe(true)
    expect(project.files()["app.py"]).not.toContain("hook")
  })
})

describe.runIf(hasGo)("delete_symbols in Go", { timeout: 120_000 }, () => {
  const SOURCE = `package main

import (
	"fmt"
«	"strings"
»)

const (
	«Off¦_» = iota
	«// Noisy.
	Trace // Very.¦_»
	Warn
«	Last
»)
«
// Limits.
const (
	Min = 1
	Max = 2
)
»
var «a, »b = «1, »2

var made = fmt.Sprint()

type Point struct{ X, Y int }

type Size struct {
	W«, H» int
«	D int
»}

«type Old int

func (o Old) String() string { return strings.ToUpper("old") }

»type Coin int

func (c Coin) String() string { return "coin" }

func (c Coin) Write([]byte) (int, error) { return 0, nil }

func (c Coin) Is(error) bool { return true }

func (c Coin) Worth() int { return 1 }

var _ interface{ Worth() int } = Coin(0)

func init() {}

// Unlike [Old], it stays.
func main() { fmt.Println(Warn, b, Point{1, 2}, Size{W: 3}, Coin(0)) }
`

  test("keeps the values of constants, and refuses what an interface or a position needs", async () => {
    const project = await markedProject({ "go.mod": "module example.test/m\n\ngo 1.21\n", "main.go": SOURCE })
    for (const [symbol, quote] of [
      ["Warn", "fmt.Println(Warn"],
      ["made", "runs code"],
      ["Point.X", "Point{1, 2}"],
      ["Old", "func (o Old)"],
      ["Coin.String", "overrides or implements"],
      ["Coin.Write", "overrides or implements"],
      ["Coin.Worth", "Worth"],
      ["Coin.Is", "looked up"],
      ["init", "looked up"]
    ]) {
      await project.refuses("STILL_USED", quote, deletion("main.go", symbol))
    }
    const constants = ["Off", "Trace", "Last", "Min", "Max"]
    await project.deletes(deletion("main.go", ...constants, "a", "Size.H", "Size.D", "Old", "Old.String"))
    expect(project.run("go", "run", ".")).toBe("2 2 {1 2} {3} coin")
  })
})
