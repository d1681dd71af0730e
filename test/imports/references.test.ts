import { describe, expect, test } from "vitest"
import { move, run } from "./support.ts"

const A = "export const a = 1\n"
const json = (value) => `${JSON.stringify(value, undefined, 1)}\n`
const kinds = ({ data }) => (data.leftovers ?? []).map(({ file, line, kind }) => `${file}:${line} ${kind}`)
const SHOP = { "shop/__init__.py": "", "shop/cart.py": "import json\ndef total(): ...\n" }

describe("exact references follow", () => {
  test("mocks and resolved paths, through an alias too", async () => {
    const calls = (near, aliased) => `vi.mock("${near}", () => ({}))
await vi.importActual<object>('${aliased}')
jest.unmock("${near}").requireActual("${near}")
require.resolve("${near}.js"), import.meta.resolve("${near}.js")
new URL("${near}.ts?worker", import.meta.url)
server.mock("/db")
`
    const tsconfig = json({ compilerOptions: { paths: { "@/*": ["./src/*"] } } })
    const { changed, codes } = await run(
      {
        "tsconfig.json": tsconfig,
        "src/db.ts": A,
        "src/a.test.ts": calls("./db", "@/db"),
        "src/b.test.ts": 'vi.mock("./db")\n',
        "demo/db.ts": A,
        "demo/c.ts": 'vi.mock("./db")\nnew URL("./db.ts", import.meta.url)\n'
      },
      move("src/db.ts", "src/data/store.ts")
    )
    expect(changed).toEqual({
      "src/data/store.ts": A,
      "src/a.test.ts": calls("./data/store", "@/data/store"),
      "src/b.test.ts": 'vi.mock("./data/store")\n'
    })
    expect(codes).toEqual([])
  })

  test("the values of a manifest and never its keys, so that imports by the package's name stay", async () => {
    const manifest = (file) =>
      json({
        name: "kit",
        main: file,
        bin: { kit: `${file}.js` },
        exports: { "./lib/a.js": { import: `./${file}.js` } },
        imports: { "#a": `./${file}.js` }
      })
    const { changed, codes } = await run(
      { "package.json": manifest("lib/a"), "lib/a.js": A, "u.js": 'import "kit/lib/a.js"\nimport "#a"\n' },
      move("lib/a.js", "jobs/b.js")
    )
    expect(changed).toEqual({ "package.json": manifest("jobs/b"), "jobs/b.js": A })
    expect(codes).toEqual([])
  })

  test("a compiler's settings, so that imports through a repointed alias stay", async () => {
    const settings = (ui) =>
      `{ // aliases\r\n"compilerOptions": {"baseUrl": "src", "paths": {"ui/*": ["${ui}/*"], "one": ["${ui}/a"]}},\r\n"include": ["src/${ui}/**/*.ts", "src/u.ts"], "files": ["./src/${ui}/a.ts"],}`
    const { changed, codes } = await run(
      { "tsconfig.json": settings("parts"), "src/parts/a.ts": A, "src/u.ts": 'import "ui/a"\nimport "one"\n' },
      move("src/parts", "src/view/all")
    )
    expect(changed).toEqual({ "tsconfig.json": settings("view/all"), "src/view/all/a.ts": A })
    expect(codes).toEqual([])
  })

  test("the settings of a project that moves, and of those that refer to it", async () => {
    const own = (up) => json({ extends: `${up}/base`, compilerOptions: { outDir: "dist" }, include: ["src"] })
    const top = (path) => json({ files: [], references: [{ path }] })
    const { changed } = await run(
      { "base.json": "{}", "tsconfig.json": top("./app"), "app/tsconfig.json": own(".."), "app/src/a.ts": A },
      move("app", "apps/web")
    )
    expect(changed).toEqual({
      "tsconfig.json": top("./apps/web"),
      "apps/web/tsconfig.json": own("../.."),
      "apps/web/src/a.ts": A
    })
  })

  test("settings that move with their sources keep their output beside them", async () => {
    const settings = json({ compilerOptions: { outDir: "dist", baseUrl: "." }, include: ["src"] })
    const files = { "tsconfig.json": settings, "src/a.ts": A }
    const { changed } = await run(files, move("tsconfig.json", "app/tsconfig.json"), move("src", "app/src"))
    expect(changed["app/tsconfig.json"]).toBe(settings)
  })

  test("an export that would leave its package is listed", async () => {
    const files = { "p/package.json": json({ exports: "./a.js" }), "p/a.js": A }
    const result = await run(files, move("p/a.js", "a.js"))
    expect(result.changed).toEqual({ "a.js": A })
    expect(kinds(result)).toEqual(["p/package.json:2 strings"])
  })

  test("pages and style sheets, to what moves and from within it", async () => {
    const page = (sheet, image) =>
      `<link href="${sheet}?v=2"><img src='/${image}' srcset="${image} 1x, ${image} 2x"><a href="/img">\n`
    const sheet = (up, image) =>
      `@use "${up}theme";\n@import url("https://x.test/img/p.png");\nb { background: url(${up}${image}#i) }\n`
    const { changed, codes } = await run(
      {
        "index.html": page("a.scss", "img/p.png"),
        "a.scss": sheet("", "img/p.png"),
        "_theme.scss": "",
        "img/p.png": "x"
      },
      move("a.scss", "css/a.scss"),
      move("img", "my art")
    )
    expect(changed).toEqual({
      "index.html": page("css/a.scss", "my%20art/p.png"),
      "css/a.scss": sheet("../", "my%20art/p.png"),
      "my art/p.png": "x"
    })
    expect(codes).toEqual([])
  })

  test("dotted names in code and configuration, but no look-alike", async () => {
    const files = (name) => ({
      "pyproject.toml": `[project.scripts]\ngo = "${name}:total"\n`,
      "setup.cfg": `[options.entry_points]\nconsole_scripts =\n    go = ${name}:total\n`,
      "setup.py": `E = ["go = ${name}:total"]\n`,
      "log.yaml": `handler:\n  class: ${name}.total # ours\n`,
      "t.py": `patch("${name}.total"), patch('${name}.open'), "${name}", "old.shop.cart", "shop.carts"\n`
    })
    const { changed, codes } = await run({ ...SHOP, ...files("shop.cart") }, move("shop/cart.py", "shop/basket.py"))
    expect(changed).toEqual({ ...files("shop.basket"), "shop/basket.py": SHOP["shop/cart.py"] })
    expect(codes).toEqual([])
  })

  test("a file's name is no dotted name, and another project's module is not this one", async () => {
    const project = (folder) => ({
      [`${folder}/pyproject.toml`]: "",
      [`${folder}/config.py`]: "import json\nX = 1\n",
      [`${folder}/t.py`]: '"".join(["config.json", "config.html", "config.X"])\n'
    })
    const { changed } = await run({ ...project("a"), ...project("b") }, move("a/config.py", "a/options.py"))
    expect(Object.keys(changed).sort()).toEqual(["a/options.py", "a/t.py"])
    expect(changed["a/t.py"]).toBe('"".join(["config.json", "config.html", "options.X"])\n')
  })

  test("a name that the batch writes for the project of afterwards stays", async () => {
    const { changed } = await run(
      { ...SHOP, "t.py": 'N = "shop.cart.total"\n' },
      move("shop/cart.py", "shop/cart/core.py"),
      { op: "append", file: "t.py", content: 'M = "shop.cart.core.total"\n' }
    )
    expect(changed["t.py"]).toBe('N = "shop.cart.core.total"\nM = "shop.cart.core.total"\n')
  })
})

describe("the rest is classed", () => {
  const NAMED = {
    "src/util.ts": A,
    "src/u.ts": '// See src/util.ts.\nget("/util"), get("/src/util"), run("node src/util.ts"), "a util"\n',
    "package.json": json({ exports: { "./util": "./dist/types/util.d.ts" } }),
    "package-lock.json": json({ bin: "src/util.ts" }),
    "docs/a.md": "[it](../src/util.ts#L1), **src/util.ts**, src/util.tsx\n"
  }

  test("strings and recorded data are listed, docs come last, and routes are left out", async () => {
    const result = await run(NAMED, move("src/util.ts", "src/lib/aid.ts"))
    expect(Object.keys(result.changed)).toEqual(["src/lib/aid.ts"])
    expect(kinds(result)).toEqual([
      "package-lock.json:2 strings",
      "package.json:3 strings",
      "src/u.ts:2 strings",
      "docs/a.md:1 docs",
      "src/u.ts:1 docs"
    ])
  })

  test("also changes whole paths of its own kinds, but no record", async () => {
    const strings = await run(NAMED, { ...move("src/util.ts", "src/lib/aid.ts"), also: ["strings"] })
    expect(strings.changed).toEqual({
      "src/lib/aid.ts": A,
      "src/u.ts": NAMED["src/u.ts"].replace("node src/util", "node src/lib/aid"),
      "package.json": json({ exports: { "./util": "./dist/types/lib/aid.d.ts" } })
    })
    const docs = await run(NAMED, { ...move("src/util.ts", "src/lib/aid.ts"), also: ["docs"] })
    expect(docs.changed).toEqual({
      "src/lib/aid.ts": A,
      "src/u.ts": NAMED["src/u.ts"].replace("See src/util", "See src/lib/aid"),
      "docs/a.md": "[it](../src/lib/aid.ts#L1), **src/lib/aid.ts**, src/util.tsx\n"
    })
  })

  test("also keeps the links of a page of docs that moves, without update_imports too", async () => {
    const files = { "a.md": "[b](b.md) and b.md\n", "b.md": "[a](a.md)\n" }
    const { changed } = await run(files, { op: "move", file: "a.md", to: "docs/a.md", also: ["docs"] })
    expect(changed).toEqual({ "docs/a.md": "[b](../b.md) and b.md\n", "b.md": "[a](docs/a.md)\n" })
  })

  test("a dotted name in a sentence, a docstring or a snapshot", async () => {
    const text = '"""Uses shop.cart."""\nrun("python -m shop.cart")\n'
    const files = { ...SHOP, "t.py": text, "__snapshots__/t.json": '["shop.cart"]' }
    expect(kinds(await run(files, move("shop/cart.py", "shop/bag.py")))).toEqual([
      "__snapshots__/t.json:1 strings",
      "t.py:2 strings",
      "t.py:1 docs"
    ])
    const { changed } = await run(files, { ...move("shop/cart.py", "shop/bag.py"), also: ["strings", "docs"] })
    expect(changed).toEqual({ "shop/bag.py": SHOP["shop/cart.py"], "t.py": text.replaceAll("cart", "bag") })
  })

  test("globs and computed paths that lose a file, or their start", async () => {
    const result = await run(
      {
        "src/pages/a.ts": A,
        "src/all.ts":
          'glob("./pages/*.ts")\nimport(`./pages/${name}.ts`)\nglob("./pages/*.css")\nglob("src/**/*.ts")\n',
        "src/own.ts": 'glob("./pages/*.css")\njoin(__dirname, name)\n'
      },
      move("src/pages/a.ts", "src/a.ts"),
      move("src/own.ts", "src/deep/own.ts")
    )
    expect(result.leftovers).toEqual(["src/all.ts:1", "src/all.ts:2", "src/deep/own.ts:1", "src/deep/own.ts:2"])
  })

  test("an import that cannot be resolved is listed, unless it is a library's", async () => {
    const { leftovers } = await run(
      {
        "package.json": json({ dependencies: { bank: "1" } }),
        "src/money.js": A,
        "src/b.js": 'import "@/money"\nimport "bank/money"\nimport "money-kit"\n'
      },
      move("src/money.js", "src/util/price.js")
    )
    expect(leftovers).toEqual(["src/b.js:1"])
  })

  test("a message's key that only starts like a module is not changed", async () => {
    const result = await run(
      { ...SHOP, "en.json": json({ "shop.cart.title": "Cart" }) },
      move("shop/cart.py", "shop/bag.py")
    )
    expect(Object.keys(result.changed)).toEqual(["shop/bag.py"])
    expect(kinds(result)).toEqual(["en.json:2 strings"])
  })

  test("a mock that stays behind is named", async () => {
    const { text } = await run({ "a.ts": A, "__mocks__/a.ts": A }, move("a.ts", "lib/b.ts"))
    expect(text).toContain("looked for as lib/__mocks__/b.ts")
  })

  test("a template that is named by the end of its path, and a folder in a path that code builds", async () => {
    const files = {
      "app/templates/shop/a.html": "",
      "tests/data/x.bin": "",
      "tests/t.py": 'render("shop/a.html")\nPath(__file__).parent / "data"\nrow["data"]\n'
    }
    const { leftovers } = await run(
      files,
      move("app/templates/shop/a.html", "app/templates/b.html"),
      move("tests/data", "tests/samples")
    )
    expect(leftovers).toEqual(["tests/t.py:1", "tests/t.py:2"])
  })

  test("a line that the batch mends is not listed", async () => {
    const { codes, changed } = await run(
      { "src/a.ts": A, Makefile: "go:\n\tnode src/a.ts\n" },
      move("src/a.ts", "src/b.ts"),
      { op: "substitute", file: "Makefile", old: "a.ts", new: "b.ts" }
    )
    expect(changed["Makefile"]).toBe("go:\n\tnode src/b.ts\n")
    expect(codes).toEqual([])
  })

  test("a plain move in a language whose imports are not read lists what names the file", async () => {
    const files = { "src/lib.rs": "mod scoring;\n// The scoring is fair.\nuse scoring::g;\n", "src/scoring.rs": "" }
    const rust = await run(files, { op: "move", file: "src/scoring.rs", to: "src/ranking.rs" })
    expect(rust.success).toBe(true)
    expect(rust.leftovers).toEqual(["src/lib.rs:1", "src/lib.rs:3"])
    const c = await run({ "a.c": '#include "inc/b.h"\n', "inc/b.h": "" }, { op: "move", file: "inc", to: "api" })
    expect(c.leftovers).toEqual(["a.c:1"])
  })
})

describe("a name that a Python package binds", () => {
  const KIT = { "kit/__init__.py": "from .core import *\n", "kit/core.py": "def start(): ...\n", "kit/boot.py": "" }

  test.each([
    move("kit/boot.py", "kit/start.py"),
    { op: "move", file: "kit/boot.py", to: "kit/start.py" },
    { op: "copy", file: "kit/boot.py", to: "kit/start.py" },
    { op: "create", file: "kit/start/__init__.py", content: "" }
  ])("is refused to $op", async (operation) => {
    expect(await run(KIT, operation)).toMatchObject({ success: false, codes: ["NAME_CONFLICT"] })
  })

  test("may be that of the module which the package now takes it from", async () => {
    const { success } = await run(
      KIT,
      { op: "create", file: "kit/stop.py", content: "def stop(): ...\n" },
      { op: "append", file: "kit/__init__.py", content: "from .stop import stop\n" }
    )
    expect(success).toBe(true)
  })
})
