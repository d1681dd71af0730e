// How a rename classes the places that are no sure uses, and how a caller finishes it.
import { describe, expect, test } from "vitest"
import { doubtsMarked, LEAVING, marked, projectOf, renamesMarked, TAKING, TSCONFIG } from "./project.ts"

const inProject = (files) => ({ "tsconfig.json": TSCONFIG, ...files })
const DISK = { "src/a.ts": "export class Disk {\n  «flush»() {}\n}\n" }
const FLUSH = { file: "src/a.ts", symbol: "Disk.flush", new: "sync" }
const FLUSHING = { op: "rename", ...FLUSH }
const LOAD = { file: "src/api.ts", symbol: "load", new: "read" }

describe("an unsure use", { timeout: 60_000 }, () => {
  const { before } = marked(
    inProject({
      ...DISK,
      "A.md": "flush\n",
      "src/c.ts": 'export const close = (s: any) => s.flush()\nexport const rinse = (t: any) => t.flush("flush it")\n',
      "src/d.ts": 'export const label = "flush now"\n'
    }),
    ""
  )

  test("refuses, quoting its line, and is listed first once the draft allows it", async () => {
    const project = await projectOf(before)
    const refused = await project.batch({ op: "prepend", file: "src/c.ts", content: "// Top\n" }, FLUSHING)
    expect(refused.text).toContain("src/c.ts:1: export const close = (s: any) => s.flush()")
    expect(refused.text).toMatch(/also: \["unsure"\].*allow: \["UNSURE_USES"\].*same batch/)
    const { data, text } = await project.call("batch_edit", { draft: refused.data.draft, ...LEAVING })
    expect(data.leftovers).toEqual([
      { file: "src/c.ts", line: 2, kind: "unsure", text: "export const close = (s: any) => s.flush()" },
      { file: "src/c.ts", line: 3, kind: "unsure", text: 'export const rinse = (t: any) => t.flush("flush it")' },
      { file: "src/d.ts", line: 1, kind: "strings", text: 'export const label = "flush now"' },
      { file: "A.md", line: 1, kind: "docs", text: "flush" }
    ])
    expect(text).toContain(
      "in unsure code (2 lines): src/c.ts:2,3; in strings (1 line): src/d.ts:1; in docs (1 line): A.md:1"
    )
  })

  test("that the batch mends is neither quoted nor listed", async () => {
    const project = await projectOf(before)
    const mend = { op: "substitute", file: "src/c.ts", old: "s.flush", new: "s.sync" }
    const { text } = await project.batch(FLUSHING, mend)
    expect(text).toContain("t.flush(")
    expect(text).not.toContain("s.flush")
  })

  test.each([
    ["unsure", "src/c.ts", 't.sync("flush it")'],
    ["strings", "src/c.ts", 't.flush("sync it")'],
    ["docs", "A.md", "sync"]
  ])("also: %s changes that kind alone", async (kind, file, text) => {
    const project = await projectOf(before)
    const { data } = await project.rename({ ...FLUSH, ...LEAVING, also: [kind] })
    expect(project.files()[file]).toContain(text)
    expect([...new Set(data.leftovers.map((one) => one.kind))]).toEqual(
      ["unsure", "strings", "docs"].filter((other) => other !== kind)
    )
  })
})

describe("a rename beside edits", { timeout: 60_000 }, () => {
  const files = inProject({
    "src/api.ts": "export const load = (n = 0) => n\nexport const read = 0\n",
    "src/use.ts": 'import { load } from "./api"\nload(1)\nload(2)\n'
  })
  const replace = (file, old, text) => ({ op: "replace", file, edits: [{ old, new: text }] })
  const fetching = { op: "rename", ...LOAD, new: "get" }

  test("yields to one that replaces its line, and refuses if that keeps the old name", async () => {
    const project = await projectOf(files)
    expect((await project.batch(fetching, replace("src/use.ts", "load(1)", "load(3)"))).text).toMatch(
      /UNSURE_USES[^]*load\(3\)/
    )
    const { data } = await project.batch(fetching, replace("src/use.ts", "load(1)", "get(3)"))
    expect(data.leftovers).toEqual([])
    expect(project.files()["src/use.ts"]).toBe('import { get } from "./api"\nget(3)\nget(2)\n')
  })

  test("may take a name that one frees", async () => {
    const project = await projectOf(files)
    const { text } = await project.batch(
      { op: "rename", ...LOAD },
      replace("src/api.ts", "export const read = 0\n", "")
    )
    expect(text).toContain("✓")
  })

  test("may not take a name that one declares", async () => {
    const project = await projectOf({ "a.py": "def one():\n    return 1\n\n\nprint(one())\n" })
    const { text } = await project.batch(
      { op: "rename", file: "a.py", symbol: "one", new: "two" },
      { op: "append", file: "a.py", content: "\n\ndef two():\n    return 2\n" }
    )
    expect(text).toContain("NAME_CONFLICT")
  })
})

describe("unsure uses in TypeScript", { timeout: 60_000 }, () => {
  test("are the keys in a mock of the export's module, and in no other", async () => {
    const files = {
      "src/api.ts": "export const «load» = () => 1\n",
      "src/index.ts": 'export * from "./api"\n',
      "src/other.ts": "export const load = 2\n",
      "src/__mocks__/api.ts": "export const ‹load› = () => 0\n",
      "src/a.test.ts":
        'import * as api from "./api"\ndeclare const vi: any\nvi.mock("./index", () => ({ ‹load›: vi.fn() }))\nvi.mock("./other", () => ({ load: 3 }))\nvi.spyOn(api, "‹load›")\n'
    }
    await doubtsMarked(inProject(files), LOAD)
  })

  test("are an object cast to the type, a name given to spyOn, and a method on an unknown base", async () => {
    const user =
      'import { Disk } from "./a"\ndeclare const vi: any, Base: any\nconst fake = { ‹flush›() {} } as unknown as Disk\nvi.spyOn(fake, "‹flush›")\nclass Kid extends Base {\n  ‹flush›() {}\n}\nclass Pipe {\n  flush() {}\n}\nnew Pipe().flush()\n'
    await doubtsMarked(inProject({ ...DISK, "src/b.ts": user }), FLUSH)
  })

  test.each(["", "?"])("are the shapes that are passed for a type with size%s, and no others", async (mark) => {
    const files = {
      "src/a.ts": `export interface Box {\n  «size»${mark}: number\n  id: number\n}\nexport const f = (box: Box) => box.«size»\n`,
      "src/b.ts":
        'import { f } from "./a"\nconst made = { id: 1, ‹size›: 1 }\nf(made)\nmade.‹size›\nclass Font {\n  size = 1\n}\nnew Font().size\n'
    }
    await doubtsMarked(inProject(files), { file: "src/a.ts", symbol: "Box.size", new: "extent" })
  })

  test("are an untyped object's members only once the module is passed around", async () => {
    const files = inProject({
      "src/api.ts": "export const «load» = () => 1\n",
      "src/run.ts": "export const run = (plugin: any) => plugin.load()\n",
      "src/main.ts": 'import * as api from "./api"\napi.«load»()\n'
    })
    expect(await renamesMarked(files, LOAD)).toEqual([])
    const passed = {
      "src/run.ts": "export const run = (plugin: any) => plugin.‹load›()\n",
      "src/main.ts": 'import * as api from "./api"\nimport { run } from "./run"\nrun(api)\n'
    }
    await doubtsMarked({ ...files, ...passed }, LOAD)
  })

  test("are the lines of components", async () => {
    const files = {
      "src/api.ts": "export const «load» = () => 1\n",
      "App.vue": '<script setup>\nimport { ‹load› } from "./src/api"\n// load it\n‹load›()\nvideo.load()\n</script>\n'
    }
    expect(await doubtsMarked(inProject(files), LOAD)).toEqual(["App.vue:3"])
  })

  test("a name that a barrel of plain JavaScript would export twice is refused", async () => {
    const project = await projectOf({
      "a.js": "export const one = 1\n",
      "b.js": "export const two = 2\n",
      "index.js": 'export * from "./a.js"\nexport * from "./b.js"\n'
    })
    expect(await project.refuses({ file: "a.js", symbol: "one", new: "two" }, "NAME_CONFLICT")).toContain("index.js")
  })
})

test(
  "in Python a mock's keyword is unsure, and so is the name in a metaclass or in __dict__",
  { timeout: 60_000 },
  async () => {
    const files = {
      "a.py":
        'class Meta(type):\n    DEFAULTS = {"‹ready›": False}\n\n\nclass Job(metaclass=Meta):\n    «ready» = True\n',
      "b.py":
        'from unittest.mock import Mock\n\nfake = Mock(‹ready›=True)\nfake.__dict__.pop("‹ready›")\nother = dict(ready=1)["ready"]\n'
    }
    expect(await doubtsMarked(files, { file: "a.py", symbol: "Job.ready", new: "done" })).toEqual(["b.py:5"])
  }
)

describe("a name that is built as the code runs", { timeout: 60_000 }, () => {
  const walker = (lookup) => ({
    "nodes.py": "class Leaf:\n    pass\n",
    "walk.py": `class Walker:\n    """Calls the method for the\n    class of a node."""\n\n    def visit(self, node):\n        kind = type(node).__name__\n        ${lookup}\n\n    def visit_Leaf(self):\n        pass\n`,
    "guest.py": "class Guest:\n    def visit_town(self):\n        pass\n"
  })
  const LEAF = { file: "nodes.py", symbol: "Leaf", new: "Tip" }
  const VISIT = { file: "walk.py", symbol: "Walker.visit_Leaf", new: "visit_Tip" }

  test.each([
    'return getattr(self, "visit_" + kind)()',
    'return getattr(self, f"visit_{kind}")()',
    'name = "visit_%s" % kind; return getattr(self, name)()'
  ])("follows the name that it is built from: %s", async (lookup) => {
    const files = walker(lookup)
    const project = await projectOf(files)
    expect(await project.refuses(LEAF, "UNSURE_USES")).toContain("def visit_Leaf")
    const after = { "nodes.py": "class Tip:\n    pass\n", "walk.py": files["walk.py"].replace("Leaf", "Tip") }
    await project.renames({ ...LEAF, ...TAKING }, after)
  })

  test("cannot be renamed alone, but with the other, or in an unrelated class", async () => {
    const project = await projectOf(walker('return getattr(self, "visit_" + kind)()'))
    expect(await project.refuses({ ...VISIT, ...TAKING }, "UNSURE_USES")).toContain('"visit_" + kind')
    expect((await project.rename(LEAF, VISIT)).text).toContain("✓")
    expect((await project.rename({ file: "guest.py", symbol: "Guest.visit_town", new: "tour" })).text).toContain("✓")
  })

  test("cannot be renamed alone in an heir of the class that builds it", async () => {
    const heir = "from walk import Walker\n\n\nclass Heir(Walker):\n    def visit_Root(self):\n        pass\n"
    const project = await projectOf({ ...walker('return getattr(self, "visit_" + kind)()'), "heir.py": heir })
    await project.refuses({ file: "heir.py", symbol: "Heir.visit_Root", new: "on_root" }, "UNSURE_USES")
  })

  test("is no concern where the string is not looked up", async () => {
    const project = await projectOf(walker('print("visit_" + kind)'))
    await project.renames(LEAF, { "nodes.py": "class Tip:\n    pass\n" })
  })

  test("is found in JavaScript", async () => {
    const code =
      "export class «Leaf» {}\nexport class W {\n  go(n) { this[`on${n.constructor.name}`]() }\n  on‹Leaf›() {}\n}\n"
    await doubtsMarked({ "a.js": code }, { file: "a.js", symbol: "Leaf", new: "Tip" })
  })
})

describe("a name in other files", { timeout: 60_000 }, () => {
  const shop = {
    "shop/__init__.py": "",
    "shop/cart.py": "def «total»():\n    pass\n\n\nclass Cart:\n    def total(self):\n        pass\n",
    "shop/tax.py": "def total():\n    pass\n"
  }
  const TOTAL = { file: "shop/cart.py", symbol: "total", new: "sum_up" }

  test("follows where it is an exact reference, but not in recorded data", async () => {
    const files = {
      ...shop,
      "shop/views.py": "from shop import cart\nfrom shop.cart import Cart, «total»\n",
      "setup.cfg": "[options.entry_points]\nconsole_scripts =\n    go = shop.cart:«total»\n",
      "jobs.yml": "- task: shop.cart.«total»\n- task: shop.tax.total\n",
      "patches.py":
        'A = "shop.views.«total»"\nB = "shop.views.cart.«total»"\nC = "shop.views.Cart.total"\nD = "see shop.cart.total"\n',
      "uv.lock": 'x = "shop.cart.total"\n'
    }
    expect(await renamesMarked(files, TOTAL)).toEqual(["patches.py:4", "uv.lock:1"])
  })

  test("follows a method through the module that imports its class", async () => {
    const files = {
      "shop/__init__.py": "from .cart import Cart\n",
      "shop/cart.py": "class Cart:\n    def «total»(self):\n        pass\n",
      "patches.py": 'A = "shop.Cart.«total»"\n'
    }
    expect(await renamesMarked(files, { ...TOTAL, symbol: "Cart.total" })).toEqual([])
  })

  test("is no path, route, import or other language's identifier, even with also", async () => {
    const files = inProject({
      "src/load.ts": 'export const «load» = () => fetch("/api/load", { body: "first\\n«load»" })\n',
      "src/use.ts": 'import { «load» } from "./load"\nimport "lib/load"\n',
      "tool.py": "load = 1  # «load»\n",
      "package-lock.json": '{ "load": 1 }\n',
      "README.md": "`«load»` is in src/load.ts, see https://example.com/load.\n"
    })
    const keys = { ...LOAD, file: "src/load.ts", also: ["strings", "docs"] }
    expect(await renamesMarked(files, keys)).toEqual(["package-lock.json:1"])
  })

  test("is unsure in a notebook's code, and left in its outputs", async () => {
    const code = {
      cell_type: "code",
      metadata: {},
      outputs: [{ text: ["total"] }],
      source: ["from shop.cart import ‹total›"]
    }
    const cells = [code, { cell_type: "markdown", metadata: {}, source: ["total"] }]
    const notebook = JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }, null, 1)
    expect(await doubtsMarked({ ...shop, "n.ipynb": notebook }, TOTAL)).toHaveLength(1)
  })

  test("is found in prose as that is now, although it was read before", async () => {
    const project = await projectOf(inProject({ "src/api.ts": "export const load = 1\n", "A.md": "load\n" }))
    await project.call("search_files", { pattern: "load", defined_in: "src/api.ts" })
    project.write({ "A.md": "Now load\n" })
    await project.renames(
      { ...LOAD, also: ["docs"] },
      { "src/api.ts": "export const read = 1\n", "A.md": "Now read\n" }
    )
  })

  test("is not looked for if it is a parameter", async () => {
    const files = inProject({
      "src/a.ts": '/** Takes a size. */\nexport const f = («size»: number) => «size»\nexport const s = "size"\n',
      "README.md": "size\n"
    })
    expect(await renamesMarked(files, { file: "src/a.ts", old: "size", line: 2, new: "n" })).toEqual(["src/a.ts:1"])
  })
})

test.each([
  [
    "a.py",
    "Box.size",
    "class Box:\n    @property\n    def «size»(self):\n        return 1\n\n    @«size».setter\n    def «size»(self, v):\n        pass\n"
  ],
  [
    "a.py",
    "Box.size",
    "class Box:\n    def __init__(self, size):\n        self.«size» = size\n\n    def grow(self):\n        self.«size» = 2\n"
  ],
  ["src/a.ts", "Box.size", "export class Box {\n  constructor(readonly «size»: number) {}\n}\nnew Box(1).«size»\n"],
  ["src/a.ts", "Box.size", "export class Box {\n  get «size»() { return 1 }\n  set «size»(n) {}\n}\n"],
  ["src/a.ts", "Box.size", "export type Box = Readonly<{ font: { size: 1 }; «size»?: number }> & { id: 1 }\n"],
  ["src/a.ts", "Box.font.size", "export type Box = { id: 1 } & { font: { «size»: 1 }; size: number }\n"],
  ["src/a.ts", "box.size", "export const box = { «size»: 1 }\nbox.«size»\n"]
])(
  "a symbol reaches a member without a statement of its own: %s %s %#",
  { timeout: 60_000 },
  async (file, symbol, text) => {
    await renamesMarked(inProject({ [file]: text }), { file, symbol, new: "width" })
  }
)
