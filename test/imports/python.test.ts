import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { workspaceOf } from "../support/workspace.ts"
import { move, run } from "./support.ts"

const PACKAGES = {
  "p/__init__.py": "X = 1\n",
  "p/a.py": "A = 1\n",
  "p/k.py": "K = 1\n",
  "p/core/__init__.py": "",
  "q/__init__.py": ""
}

test.each([
  [
    "p/core/a.py",
    "import p.a\nprint(p.a.A, f'{p.a.A}', x.p.a)\n",
    "import p.core.a\nprint(p.core.a.A, f'{p.core.a.A}', x.p.a)\n"
  ],
  ["p/core/a.py", "import os, p.a as m\nm.A\n", "import os, p.core.a as m\nm.A\n"],
  ["p/core/a.py", "import p as z\nz.a.A\n", "import p as z\nz.core.a.A\n"],
  ["p/core/a.py", "def f():\n\tfrom p.a import A  # why\n", "def f():\n\tfrom p.core.a import A  # why\n"],
  ["p/core/a.py", "import p.a\ndef f(p, d=p.a): return p.a\n", "import p.core.a\ndef f(p, d=p.core.a): return p.a\n"],
  ["p/core/a.py", "from p import a, k\n", "from p import k\nfrom p.core import a\n"],
  ["p/core/a.py", "if x:\r\n  from p import X, a as m", "if x:\r\n  from p import X\r\n  from p.core import a as m"],
  ["p/core/a.py", "from p import k, a  # noqa\n", "from p import k  # noqa\nfrom p.core import a  # noqa\n"],
  ["p/core/a.py", "if x: from p import a, k; a.A\n", "if x: from p import k; from p.core import a; a.A\n"],
  ["p/core/a.py", "from p import k, \\\n  a\n", "from p import k\nfrom p.core import a\n"],
  ["p/core/a.py", "from p import (\n  a,  # why\n  k,\n)\n", "from p import (\n  k,\n)\nfrom p.core import a  # why\n"],
  ["p/b.py", "from p import a, k\na.A\n", "from p import b as a, k\na.A\n"],
  ["p/b.py", "from p import a as b\n", "from p import b\n"],
  ["a.py", "from p import a\n", "import a\n"],
  ["q/a.py", "import p.a\np.a.A\n", "import q.a\nq.a.A\n"],
  ["q/a.py", "import p.a\np.a.A + p.X\n", "import q.a\nimport p\nq.a.A + p.X\n"],
  ["q/a.py", "import p.k\np.a.A\n", "import p.k\nimport q.a\nq.a.A\n"],
  ["p/new/a.py", "from p import a\n", "from p.new import a\n"],
  ["p/a/__init__.py", "import p.a\nfrom p import a\n", "import p.a\nfrom p import a\n"]
])("p/a.py to %s: %j", async (to, before, after) => {
  const { workspace, broken } = await run({ ...PACKAGES, "t.py": before }, move("p/a.py", to))
  expect(workspace.files()["t.py"]).toBe(after)
  expect(broken).toEqual([])
})

test.each([
  [
    "p/core/a.py",
    "from ..k import K\nfrom .. import X, k\nfrom ..built import B\n",
    "from .core import a\nfrom .core.a import A\n"
  ],
  ["q/a.py", "from p.k import K\nfrom p import X, k\nfrom p.built import B\n", "from q import a\nfrom q.a import A\n"],
  [
    "p/a/__init__.py",
    "from ..k import K\nfrom .. import X, k\nfrom ..built import B\n",
    "from . import a\nfrom .a import A\n"
  ]
])("relative imports of and in p/a.py, moved to %s", async (to, own, importer) => {
  const { workspace, codes } = await run(
    {
      ...PACKAGES,
      "p/a.py": "from .k import K\nfrom . import X, k\nfrom .built import B\n",
      "p/u.py": "from . import a\nfrom .a import A\n"
    },
    move("p/a.py", to)
  )
  expect(workspace.files()).toMatchObject({ [to]: own, "p/u.py": importer })
  expect(codes).toEqual([])
})

test("a package in a src layout is renamed, with its dotted names", async () => {
  const { changed, leftovers } = await run(
    {
      "pyproject.toml": '[project.scripts]\ngo = "shop.cli:main"\n',
      "src/shop/__init__.py": "from .cli import main\n",
      "src/shop/cli.py": "import shop\ndef main(): shop.x\n",
      "tests/test_it.py": 'import shop.cli\n# The shop is open.\npatch("shop.cli.main")\nshop.cli.main()\n'
    },
    move("src/shop", "src/store")
  )
  expect(changed).toEqual({
    "pyproject.toml": '[project.scripts]\ngo = "store.cli:main"\n',
    "src/store/__init__.py": "from .cli import main\n",
    "src/store/cli.py": "import store\ndef main(): store.x\n",
    "tests/test_it.py": 'import store.cli\n# The shop is open.\npatch("store.cli.main")\nstore.cli.main()\n'
  })
  expect(leftovers ?? []).toEqual([])
})

test("a part of a computed name is a leftover only where names are imported", async () => {
  const { leftovers } = await run(
    { ...PACKAGES, "p/load.py": 'NAMES = ["a"]\nimport_module(f"p.{name}")\n', "p/other.py": 'x["a"]\n' },
    move("p/a.py", "p/b.py")
  )
  expect(leftovers).toEqual(["p/load.py:1"])
})

test("a package that enters src keeps its name", async () => {
  const { changed, codes } = await run({ "p/__init__.py": "", "t.py": "import p\n" }, move("p", "src/p"))
  expect(changed).toEqual({ "src/p/__init__.py": "" })
  expect(codes).toEqual([])
})

test("a module is told from a library, and from a function of its name", async () => {
  const { changed } = await run(
    {
      "p/__init__.py": "from .json import json\n",
      "p/json.py": "import json as std\ndef json(): ...\n",
      "t.py": "import json, p\nfrom p import json\np.json()\n"
    },
    move("p/json.py", "p/data.py")
  )
  expect(changed).toEqual({
    "p/__init__.py": "from .data import json\n",
    "p/data.py": "import json as std\ndef json(): ...\n"
  })
})

test("a script's sibling keeps its local name where the new one is taken", async () => {
  const { changed } = await run(
    { "s/a.py": "", "s/t.py": "import a\nb = a.A\n", "s/u.py": "import a\nf(a.A, a=a)\n" },
    move("s/a.py", "s/b.py")
  )
  expect(changed).toMatchObject({ "s/t.py": "import b as a\nb = a.A\n", "s/u.py": "import b\nf(b.A, a=b)\n" })
})

test.each([
  ["my-lib/a.py", "from p.a import A\n", "identifiers"],
  ["p/class.py", "from p import a\n", "identifiers"],
  ["q/a.py", "import p.a\nq = p.a.A\n", "another meaning"],
  ["q/a.py", "import p as z\nz.a.A\n", "leaves the package"]
])("a form that cannot be rewritten is refused: %s, %j", async (to, code, why) => {
  const { changed, text, success } = await run({ ...PACKAGES, "t.py": code }, move("p/a.py", to))
  expect(success).toBe(false)
  expect(changed).toEqual({})
  expect(text).toContain("t.py")
  expect(text).toContain(why)
})

test("a script that loses a sibling is told what sys.path needs", async () => {
  const files = { "s/a.py": "X = 1\n", "s/run.py": "import a\nprint(a.X)\n" }
  const away = await run(files, move("s/a.py", "lib/a.py"))
  expect(away.changed["s/run.py"]).toBe("import lib.a\nprint(lib.a.X)\n")
  expect(away.text).toContain("It now needs the root on sys.path.")
  expect((await run(files, move("s/a.py", "s/lib/a.py"))).codes).toEqual([])
})

test("a module that leaves a package for a new folder in it is told that the folder has no __init__.py", async () => {
  expect((await run(PACKAGES, move("p/a.py", "p/new/a.py"))).text).toContain("p/new: has no __init__.py")
  const init = { op: "create", file: "p/new/__init__.py", content: "" }
  expect((await run(PACKAGES, move("p/a.py", "p/new/a.py"), init)).text).not.toContain("has no")
  expect((await run(PACKAGES, move("p/a.py", "scripts/a.py"))).text).not.toContain("has no")
})

/** What a real interpreter prints for a module, with `roots` on `sys.path`. */
const outputOf = ({ root }, module, roots = "") => {
  const env = { ...process.env, PYTHONPATH: roots }
  const { stdout, stderr } = spawnSync("python3", ["-B", "-m", module], { cwd: root, encoding: "utf8", env })
  return (stdout + stderr).trim()
}

test.each([
  ["pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["lib"]\n'],
  ["pyproject.toml", '[tool.setuptools]\npackage-dir = { mill = "lib/mill" }\n'],
  ["pyproject.toml", '[tool.poetry]\npackages = [{ include = "mill", from = "lib" }]\n'],
  ["pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["lib/mill"]\n'],
  ["pyproject.toml", '[tool.pdm.build]\npackage-dir = "lib"\n'],
  ["pyproject.toml", '[tool.maturin]\npython-source = "lib"\n'],
  ["pyproject.toml", '[tool.uv.build-backend]\nmodule-root = "lib"\n'],
  ["setup.cfg", "[options]\r\npackage_dir =\r\n    = lib\r\npackages = find:\r\n"],
  ["setup.py", 'setup(package_dir={"": "lib"})\n'],
  ["pytest.ini", "[pytest]\npythonpath = . lib\n"],
  ["mypy.ini", "[mypy]\nmypy_path = $MYPY_CONFIG_FILE_DIR/lib\n"],
  ["pyrightconfig.json", '{ "executionEnvironments": [{ "root": "checks", "extraPaths": ["lib"] }], /* Why. */ }'],
  [".venv/lib/python3.11/site-packages/mill.pth", "import os\n../../../../lib\n"]
])("a namespace package is found in the folder that %s names: %j", async (file, settings) => {
  const files = { ".venv/pyvenv.cfg": "", "lib/mill/a.py": "A = 1\n", "checks/t.py": "from mill.a import A\n" }
  const { changed } = await run({ ...files, [file]: settings }, move("lib/mill/a.py", "lib/mill/b.py"))
  expect(changed["checks/t.py"]).toBe("from mill.b import A\n")
})

test("a module of a namespace package hides no library, but a script's sibling does", async () => {
  const shop = await run(
    {
      "src/shop/types.py": "Price = int\n",
      "src/shop/cart.py": "from types import SimpleNamespace as N\nfrom shop.types import Price\nprint(N(p=Price()))\n"
    },
    move("src/shop/types.py", "src/shop/money.py")
  )
  expect(outputOf(shop.workspace, "shop.cart", "src")).toBe("namespace(p=0)")
  const scripts = { "s/queue.py": "JOBS = 2\n", "s/run.py": "import queue\nprint(queue.JOBS)\n" }
  expect(outputOf((await run(scripts, move("s/queue.py", "s/jobs.py"))).workspace, "run", "s")).toBe("2")
})

test("a module of a namespace package hides nothing in the virtual environment", async () => {
  const files = {
    ".venv/pyvenv.cfg": "version = 3.11.7\n",
    ".venv/lib/python3.11/site-packages/redis/__init__.py": "",
    "shop/redis.py": "POOL = 1\n",
    "shop/cart.py": "from redis import Redis\n"
  }
  expect(Object.keys((await run(files, move("shop/redis.py", "shop/cache.py"))).changed)).toEqual(["shop/cache.py"])
})

test("a module is followed through a linked folder", async () => {
  const { workspace } = await run(
    {
      "libs/kit/a.py": "A = 1\n",
      "app/shared": { symlink: "../libs/kit" },
      "app/t.py": "import shared.a\nprint(shared.a.A)\n"
    },
    move("libs/kit/a.py", "libs/kit/b.py")
  )
  expect(workspace.files()["app/t.py"]).toBe("import shared.b\nprint(shared.b.A)\n")
})

test("quoted types, a package's own view of its module and an ignored importer follow", async () => {
  const { workspace } = await run(
    {
      ".gitignore": "local.py\n",
      "main.py": "",
      "p/__init__.py": "from .a import A\nB = a.A\n",
      "p/a.py": "A = int\n",
      "local.py": "import p, typing\ndef f(x: 'p.a.A'): pass\nprint(typing.get_type_hints(f)['x'] is p.B)\n"
    },
    move("p/a.py", "p/b.py")
  )
  expect(outputOf(workspace, "local")).toBe("True")
})

test.each([
  ["from .k import K as b\n", false],
  ["from .k import *\n", false],
  ["from . import a as b\n", true],
  ["def f(b): pass\n", true]
])("a module may take the name b in a package that says %j: %s", async (init, isAllowed) => {
  const { success, codes } = await run(
    { ...PACKAGES, "p/__init__.py": init, "p/k.py": "K = b = 1\n" },
    move("p/a.py", "p/b.py")
  )
  expect({ success, hasConflict: codes.includes("NAME_CONFLICT") }).toEqual({
    success: isAllowed,
    hasConflict: !isAllowed
  })
})

test("a module that its package lists in __all__ does not leave unsaid", async () => {
  const { text } = await run({ ...PACKAGES, "p/__init__.py": '__all__ = ["a"]\n' }, move("p/a.py", "q/a.py"))
  expect(text).toContain("__all__ still lists a")
})

test("another project of the repository is found, but hides no standard module", async () => {
  const { changed } = await run(
    {
      "a/pyproject.toml": "",
      "a/main.py": "import logging\nfrom kit.text import T\n",
      "b/pyproject.toml": "",
      "b/logging.py": "",
      "b/kit/__init__.py": "",
      "b/kit/text.py": "T = 1\n"
    },
    move("b/logging.py", "b/logs.py"),
    move("b/kit/text.py", "b/kit/words.py")
  )
  expect(changed["a/main.py"]).toBe("import logging\nfrom kit.words import T\n")
})

test("in a wider root that nothing marks, names start at path, and other folders' packages are strangers", async () => {
  const workspace = await workspaceOf({
    "other/shop/__init__.py": "",
    "app/shop/cart.py": "N = 1\n",
    "app/main.py": "import shop.cart\nprint(shop.cart.N, M)\n",
    "app/kit/size.py": "M = 2\n"
  })
  const operations = [
    move("shop/cart.py", "shop/bag.py"),
    { op: "imports", file: "main.py", add: ["from kit.size import M"] }
  ]
  await workspace.call("batch_edit", { path: `${workspace.root}/app`, operations, lint: false })
  expect(outputOf({ root: `${workspace.root}/app` }, "main")).toBe("1 2")
})

test.each([
  ["import p.a\n", "from api import p\nprint(p.a.A)\n", "p/a.py", "p/b.py"],
  ["import p.a\n", "import api\nprint(api.p.a.A)\n", "p/a.py", "p/b.py"],
  ["import top\n", "from api import top\nprint(top.A)\n", "top.py", "peak.py"],
  ["import top\n", "import api as x\nprint(x.top.A)\n", "top.py", "peak.py"],
  ["import top\n", "from api import *\nprint(top.A)\n", "top.py", "peak.py"],
  ["import top\n", "import pkgutil\nprint(pkgutil.resolve_name('api.top.A'))\n", "top.py", "peak.py"],
  ["", "from p import *\nprint(a.A)\n", "p/a.py", "p/b.py"]
])("a module is still reached through another: %j, %j", async (api, main, from, to) => {
  const files = { "p/__init__.py": "from .a import A\n", "p/a.py": "A = 1\n", "top.py": "A = 1\n" }
  const { workspace } = await run({ ...files, "api.py": api, "main.py": main }, move(from, to))
  expect(outputOf(workspace, "main")).toBe("1")
})

test.each([
  [{ "u.py": "U = 1\n", "c.py": "from u import U\nC = U\n", "p/__init__.py": "from c import C\n" }, "u.py", "p/u.py"],
  [
    { "p/__init__.py": "from .u import U\n", "p/u.py": "from .k import K\nU = K\n", "p/k.py": "K = 1\n" },
    "p/u.py",
    "u.py"
  ]
])(
  "a move that closes a cycle through a package's __init__.py is refused, unless allowed: %j",
  async (files, from, to) => {
    const { workspace, codes, changed, data } = await run(files, move(from, to))
    expect({ codes, changed }).toEqual({ codes: ["IMPORT_CYCLE"], changed: {} })
    await workspace.call("batch_edit", { draft: data.draft, allow: ["IMPORT_CYCLE"], lint: false })
    expect(outputOf(workspace, to === "u.py" ? "u" : "c")).not.toContain("No module named")
    expect(workspace.files()).toHaveProperty([to])
  }
)

test("a cycle that was there before does not stop a move", async () => {
  const files = { "p/__init__.py": "X = 1\nfrom c import C\n", "c.py": "from p import X\nC = X\n", "u.py": "" }
  expect((await run(files, move("u.py", "p/u.py"))).codes).toEqual([])
})

const MAPPED = {
  "pyproject.toml": '[tool.setuptools.package-dir]\nshop = "lib"\n',
  "lib/__init__.py": "",
  "lib/cart.py": "N = 1\n",
  "t.py": 'import shop.cart\nfrom shop import cart\nshop.cart.N, "shop.cart.N"\n'
}

test("a package is known by the name that the build gives its folder", async () => {
  const { changed } = await run(MAPPED, move("lib/cart.py", "lib/bag.py"))
  expect(changed["t.py"]).toBe('import shop.bag\nfrom shop import bag as cart\nshop.bag.N, "shop.bag.N"\n')
})

test("the folder of such a package moves only with its settings, and its imports stay", async () => {
  expect((await run(MAPPED, move("lib", "code"))).text).toContain("Change its package-dir")
  const settings = { op: "substitute", file: "pyproject.toml", old: '"lib"', new: '"code"' }
  const { success, changed } = await run(MAPPED, move("lib", "code"), settings)
  expect({ success, importer: changed["t.py"] }).toEqual({ success: true, importer: undefined })
})

test("an import from the package in a script without an extension, or in a doctest, is listed", async () => {
  const texts = { "bin/tool": "from p import k, a\nfrom q import a\n", "t.py": '"""\n>>> from p import a\n"""\n' }
  expect((await run({ ...PACKAGES, ...texts }, move("p/a.py", "p/b.py"))).leftovers).toEqual(["bin/tool:1", "t.py:2"])
})

test("an __init__.py that becomes a module of its folder still finds its siblings", async () => {
  const files = { "p/__init__.py": "from .a import A\n", "p/a.py": "A = 1\n", "t.py": "from p import A\nprint(A)\n" }
  expect(outputOf((await run(files, move("p/__init__.py", "p/core.py"))).workspace, "t")).toBe("1")
})

test.each([
  ["bisect.py", ["NAME_CONFLICT"]],
  ["p/bisect.py", []]
])("a module that moves to %s is warned of hiding the standard library's: %j", async (to, codes) => {
  expect(await run(PACKAGES, move("p/a.py", to))).toMatchObject({ success: true, codes })
})
