// The operation `imports`. Each result is judged by the language's own tools.
import { execFileSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { describeWith } from "../support/programs.ts"
import { tscErrors } from "../support/tsc.ts"
import { run } from "./support.ts"

const imports = (file, add = [], remove = []) => ({
  op: "imports",
  ...(Array.isArray(file) ? { include: file } : { file }),
  add,
  remove
})
const swap = (file, old, fresh) => ({
  op: "substitute",
  ...(Array.isArray(file) ? { include: file } : { file }),
  old,
  new: fresh,
  expected_count: -1
})
const output = ({ workspace }, program, ...args) =>
  execFileSync(program, args, { cwd: workspace.root, encoding: "utf8" }).trim()

const project = (options = {}) => ({
  "package.json": '{"type": "module"}\n',
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      module: "nodenext",
      verbatimModuleSyntax: true,
      lib: ["es5"],
      types: [],
      ...options
    }
  }),
  "a.ts": "export const ant = 1, ape = 2, asp = 3\nexport type Animal = number\nexport default 0\n",
  "b.ts": "export const bee = 4\nexport class Box {}\n",
  "c.ts": "export const cod = 5\n"
})

describe("in TypeScript", () => {
  const ANT = 'import { ant } from "./a.js"'
  const BEE = 'import { bee } from "./b.js"'
  test.each([
    [
      "joins a sorted list",
      "import {ant, asp} from './a.js';\n",
      'import { ape } from "./a.js"',
      "import {ant, ape, asp} from './a.js';\n"
    ],
    [
      "appends to an unsorted list",
      'import { asp, ant } from "./a.js"\n',
      'import { ape } from "./a.js"',
      'import { asp, ant, ape } from "./a.js"\n'
    ],
    [
      "gives a line to an item among lines",
      'import {\r\n\tant, // first\r\n\tape\r\n} from "./a.js"\r\n',
      'import { asp } from "./a.js"',
      'import {\r\n\tant, // first\r\n\tape,\r\n\tasp\r\n} from "./a.js"\r\n'
    ],
    ["joins a default import", 'import zero from "./a.js"\n', ANT, 'import zero, { ant } from "./a.js"\n'],
    ["gives a statement its default", `${ANT}\n`, 'import zero from "./a.js"', 'import zero, { ant } from "./a.js"\n'],
    ["does not join a namespace", 'import * as a from "./a.js"\n', ANT, `import * as a from "./a.js"\n${ANT}\n`],
    [
      "keeps statements sorted, in the file's quotes",
      "import {ant} from './a.js';\nimport {cod} from './c.js';\n",
      BEE,
      "import {ant} from './a.js';\nimport {bee} from './b.js';\nimport {cod} from './c.js';\n"
    ],
    [
      "stays below a bare import",
      'import { cod } from "./c.js"\nimport "./b.js"\n',
      ANT,
      `import { cod } from "./c.js"\nimport "./b.js"\n${ANT}\n`
    ],
    [
      "keeps a comment with the line that it is about",
      '// @ts-expect-error\nimport { no } from "./c.js"\n',
      ANT,
      `${ANT}\n// @ts-expect-error\nimport { no } from "./c.js"\n`
    ],
    [
      "writes a type inline where the file does",
      `import { type Box } from "./b.js"\n${ANT}\n`,
      'import type { Animal } from "./a.js"',
      'import { type Box } from "./b.js"\nimport { type Animal, ant } from "./a.js"\n'
    ],
    [
      "writes a type apart otherwise",
      `${ANT}\n`,
      'import { type Animal } from "./a.js"',
      `${ANT}\nimport type { Animal } from "./a.js"\n`
    ],
    [
      "makes a value of a type that is used as one",
      'import type { Box } from "./b.js"\n\nnew Box()\n',
      'import { Box } from "./b.js"',
      'import { Box } from "./b.js"\n\nnew Box()\n'
    ],
    [
      "goes below a shebang, a pragma and a directive",
      "#!/usr/bin/env node\n// @ts-check\n'use client';\n/** Doc. */\nexport const x = 1;\n",
      ANT,
      "#!/usr/bin/env node\n// @ts-check\n'use client';\n\nimport { ant } from './a.js';\n\n/** Doc. */\nexport const x = 1;\n"
    ],
    [
      "goes below a header and above a doc comment",
      "// Header.\n\n/** Doc. */\nexport const x = 1",
      ANT,
      `// Header.\n\n${ANT}\n\n/** Doc. */\nexport const x = 1`
    ],
    ["follows a last line without an ending", ANT, BEE, `${ANT}\n${BEE}`],
    [
      "adds a re-export",
      'export { ant } from "./a.js"\n',
      'export { ape as monkey } from "a.ts"',
      'export { ant, ape as monkey } from "./a.js"\n'
    ]
  ])("an added import %s", async (_, before, typed, after) => {
    const result = await run({ ...project(), "main.ts": before }, imports("main.ts", [typed]))
    expect(result.changed, result.text).toEqual({ "main.ts": after })
    expect(tscErrors(result.workspace.root)).toEqual([])
  })

  test.each([
    ['import zero, { ant } from "./a.js"\n', ["ant"], 'import zero from "./a.js"\n'],
    ['import zero, { ant, ape } from "./a.js"\n', ["zero", "ape"], 'import { ant } from "./a.js"\n'],
    ['import zero, * as a from "./a.js"\n', ["a", "absent"], 'import zero from "./a.js"\n'],
    [`// Header.\n\n${ANT} // why\n\nlet x\n`, ["ant"], "// Header.\n\nlet x\n"],
    [`${ANT}; ${BEE};\n\nconst f = (ant: 1) => ant\n`, ["ant"], `${BEE};\n\nconst f = (ant: 1) => ant\n`],
    [
      'import {\n  ant,\n  // the ape\n  ape,\n  asp\n} from "./a.js"\n',
      ["ant", "asp"],
      'import {\n  // the ape\n  ape\n} from "./a.js"\n'
    ]
  ])("%j loses %j", async (before, names, after) => {
    const result = await run({ ...project(), "main.ts": before }, imports("main.ts", [], names))
    expect(result.changed, result.text).toEqual({ "main.ts": after })
  })

  test.each([
    "export { Box as Crate }",
    "let x: typeof Box",
    "class A implements Box {}",
    "const o = { Box }",
    "function f(Box: Box) {}",
    "function f<Box>() { return Box }",
    "{ let Box } Box",
    "class A { constructor(@d(Box) Box) {} }",
    "class A { [Box.name](Box) {} }",
    "/** See {@link Box}. */\nlet x",
    "/** @type {Box[]} */\nlet x"
  ])("an import is in use in: %s", async (use) => {
    const result = await run(
      { ...project(), "main.ts": `import { Box } from "./b.js"\n${use}\n` },
      imports("main.ts", [], ["Box"])
    )
    expect(result.codes).toEqual(["STILL_USED"])
    expect(result.text).toContain(`main.ts:2: ${use.split("\n")[0]}`)
  })

  test("a member, a key, a label and a local of the same name are no uses", async () => {
    const code = `x.Box; ({ Box: 1 }); Box: for (;;) break Box
function f() { if (x) { var Box } return Box }
try {} catch ({ a: [Box] }) { Box }
type T<Box> = Box; type U = X extends (infer Box)[] ? Box : never
/** @param Box a box */
const g = function Box() { return Box }\n`
    const result = await run(
      { ...project(), "main.ts": `import { Box } from "./b.js"\n${code}` },
      imports("main.ts", [], ["Box"])
    )
    expect(result.changed, result.text).toEqual({ "main.ts": code })
  })

  test("a name that is bound to something else is refused, unless it is removed too", async () => {
    const files = { ...project(), "main.ts": 'import { bee as ant } from "./b.js"\n\nconst cod = ant\n' }
    const refused = await run(files, imports("main.ts", [ANT, 'import { cod } from "./c.js"']))
    expect(refused.codes).toEqual(["NAME_CONFLICT", "NAME_CONFLICT"])
    const { changed } = await run(files, imports("main.ts", [ANT], ["ant"]))
    expect(changed).toEqual({ "main.ts": `${ANT}\n\nconst cod = ant\n` })
  })

  test("with a pattern it is a whole codemod, in each file's style and in new files too", async () => {
    const result = await run(
      {
        ...project({ module: "preserve", paths: { "@/*": ["./*"] } }),
        "lib/log.ts": "export const log = (n: number) => n, warn = log\n",
        "old.ts": "export const say = (n: number) => n\n",
        "deep/aliased.ts": "import { ant } from '@/a';\nimport { say } from '@/old';\n\nsay(ant);\n",
        "deep/relative.ts": 'import { say } from "../old"\n\nsay(1)\n',
        "own.ts": 'import { cod } from "./c"\nconst log = Math.log\nlog(1)\n'
      },
      { op: "substitute", include: ["deep/*.ts"], old: "say($A)", new: "log($A)", is_pattern: true, expected_count: 2 },
      { op: "create", file: "lib/fresh.ts", content: "export const n = warn(1)\n" },
      imports(["*.ts"], ['import { log, warn } from "lib/log.ts"'])
    )
    expect(result.changed, result.text).toEqual({
      "deep/aliased.ts": "import { ant } from '@/a';\nimport { log } from '@/lib/log';\n\nlog(ant);\n",
      "deep/relative.ts": 'import { log } from "../lib/log"\n\nlog(1)\n',
      "lib/fresh.ts": 'import { warn } from "./log"\n\nexport const n = warn(1)\n'
    })
    expect(tscErrors(result.workspace.root)).toEqual([])
  })

  test.each([
    [{ jsx: "react", jsxFactory: "ant" }, "", true],
    [{ jsx: "preserve" }, "/** @jsx ant */\n", true],
    [{ jsx: "react-jsx" }, "", false]
  ])("under %j %j JSX uses its factory: %s", async (options, pragma, stays) => {
    const files = { ...project(options), "main.tsx": `${pragma}${ANT}\n\nexport const x = [ant, <br />]\n` }
    const { changed } = await run(files, swap("main.tsx", "[ant, ", "["), imports("main.tsx"))
    expect(changed["main.tsx"].includes(ANT)).toBe(stays)
  })

  test("a file that loses its last import stays a module", async () => {
    const files = {
      ...project({ module: "esnext" }),
      "package.json": "{}",
      "one.ts": `${ANT}\nconst n = ant\n`,
      "two.ts": "const n = 2\n"
    }
    const result = await run(files, swap("one.ts", "= ant", "= 1"), imports("one.ts"))
    expect(result.changed).toEqual({ "one.ts": "export {}\nconst n = 1\n" })
    expect(tscErrors(result.workspace.root)).toEqual([])
  })

  test("it sees a file where the batch has moved it", async () => {
    const files = { ...project(), "main.ts": `${ANT}\n\nexport const x = ant\n` }
    const move = { op: "move", file: "main.ts", to: "app/main.ts", update_imports: true }
    const result = await run(
      files,
      move,
      swap("main.ts", "= ant", "= bee"),
      imports("app/main.ts", ['import { bee } from "b.ts"'])
    )
    expect(result.changed, result.text).toEqual({
      "app/main.ts": 'import { bee } from "../b.js"\n\nexport const x = bee\n'
    })
  })
})

describe("in JavaScript", () => {
  test("the reply names a module that acts on loading and is loaded no more", async () => {
    const files = {
      "loud.mjs": "console.log('loaded')\nexport const n = 1\n",
      "quiet.mjs": "export const m = 2\n",
      "main.mjs": "import { n } from './loud.mjs'\nimport { m } from './quiet.mjs'\n\nconsole.log(n + m)\n"
    }
    const result = await run(files, swap("main.mjs", "n + m", "3"), imports("main.mjs"))
    expect(output(result, process.execPath, "main.mjs")).toBe("3")
    expect(result.text).toContain("no longer loads loud.mjs")
    expect(result.text).not.toContain("quiet.mjs")
  })

  test("types are imported in comments, and attributes are kept", async () => {
    const files = {
      "t.mjs": "export class A {}\nexport class B {}\n",
      "n.json": "7",
      "main.mjs": "/** @import { A } from './t.mjs' */\n\n/** @type {A} */\nlet x\nconsole.log(n)\n"
    }
    const added = ['import type { B } from "./t.mjs"', 'import n from "n.json" with { type: "json" }']
    const result = await run(files, swap("main.mjs", "@type {A}", "@type {B}"), imports("main.mjs", added))
    expect(result.changed["main.mjs"], result.text).toContain("/** @import { B } from './t.mjs' */\n")
    expect(output(result, process.execPath, "--no-warnings", "main.mjs")).toBe("7")
  })

  test("an import is refused if it closes a cycle whose names are read on loading", async () => {
    const files = {
      "a.mjs": "export const a = 1\n",
      "b.mjs": 'import { a } from "./a.mjs"\nexport const b = () => a\n'
    }
    const adding = [
      { op: "append", file: "a.mjs", content: "export const f = () => b()\n" },
      imports("a.mjs", ['import { b } from "./b.mjs"'])
    ]
    output(await run(files, ...adding), "node", "a.mjs")
    const refused = await run({ ...files, "b.mjs": `${files["b.mjs"]}console.log(a)\n` }, ...adding)
    expect(refused.text).toMatch(/✗ op 2 a.mjs IMPORT_CYCLE: b.mjs → a.mjs → b.mjs .* needs a on loading/)
  })

  test("a name from require() is not taken for absent", async () => {
    const { codes } = await run({ "a.js": "const fs = require('fs')\n" }, imports("a.js", [], ["fs"]))
    expect(codes).toEqual(["INVALID_ARGUMENT"])
  })

  test("a component's markup uses what it names", async () => {
    const before =
      "<script setup>\nimport MyList from './List.vue'\nimport { n } from './n.js'\nf(MyList, n)\n</script>\n<template><my-list /><p class='wrong'/></template>\n"
    const { changed } = await run({ "App.vue": before }, swap("App.vue", "MyList, n", ""), imports("App.vue"))
    expect(changed["App.vue"]).toContain("<script setup>\nimport MyList from './List.vue'\nf()\n")
  })
})

test.each([
  ["a.cjs", "module.exports = 1\n", 'import x from "x"', "CommonJS"],
  ["a.rs", "fn main() {}\n", "use std::fmt;", "substitute"],
  ["a.ts", "", "const x = 1", "not an import"],
  ["a.ts", "", "import { x }", "not an import"],
  ["a.py", "", 'import x from "x"', "not an import"],
  ["a.py", "", "import os; os.exit()", "not an import"],
  ["a.go", "package a\n", "func f() {}", "not an import"]
])("in %s %j, %j is refused", async (file, text, typed, reason) => {
  const result = await run({ [file]: text }, imports(file, [typed]))
  expect(result.codes).toEqual(["INVALID_ARGUMENT"])
  expect(result.text).toContain(reason)
})

describeWith("python3", "in Python", () => {
  const SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": "total = tax = 1\nclass Cart: ...\nMAX = 2\n",
    "shop/log.py": "log = print\n"
  }

  test.each([
    [
      '#!/usr/bin/env python\n# coding: utf-8\n"""Doc."""\nfrom __future__ import annotations\n\n\ndef f(): ...\n',
      ["import os"],
      '#!/usr/bin/env python\n# coding: utf-8\n"""Doc."""\nfrom __future__ import annotations\n\nimport os\n\n\ndef f(): ...\n'
    ],
    [
      '"""Doc."""\n\n\nclass A: ...\n',
      ["from shop.cart import tax", "import os"],
      '"""Doc."""\n\nimport os\n\nfrom shop.cart import tax\n\n\nclass A: ...\n'
    ],
    [
      "import os\nimport sys\nfrom re import sub\n",
      ["import re", "from re import M, escape", "import os.path"],
      "import os\nimport os.path\nimport re\nimport sys\nfrom re import M, escape, sub\n"
    ],
    [
      "from shop.cart import (\r\n    Cart,\r\n    total,  # why\r\n)\r\n",
      ["from shop.cart import tax, MAX", "import os"],
      "import os\r\n\r\nfrom shop.cart import (\r\n    MAX,\r\n    Cart,\r\n    tax,\r\n    total,  # why\r\n)\r\n"
    ],
    [
      "from re import M\nfrom re import sub\n",
      ["from re import escape"],
      "from re import M\nfrom re import escape\nfrom re import sub\n"
    ],
    [
      "import sys\n\nsys.path.append('.')\n\nfrom shop.log import log\n",
      ["from shop.cart import tax", "import os"],
      "import os\nimport sys\n\nsys.path.append('.')\n\nfrom shop.cart import tax\nfrom shop.log import log\n"
    ],
    [
      "from shop.log import log  # noqa: F401\n",
      ["from shop.cart import tax"],
      "from shop.cart import tax\nfrom shop.log import log  # noqa: F401\n"
    ],
    [
      "x = 1\nimport os\n",
      ["from __future__ import annotations"],
      "from __future__ import annotations\n\nx = 1\nimport os\n"
    ],
    ["import shop.log  # noqa: F401\n", ["import shop.cart"], "import shop.log  # noqa: F401\nimport shop.cart\n"],
    [
      "import os\n\nx = 1\n",
      ["if TYPE_CHECKING:\n    from shop.cart import Cart"],
      "import os\nfrom typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from shop.cart import Cart\n\nx = 1\n"
    ]
  ])("%j gains %j", async (before, typed, after) => {
    const result = await run({ ...SHOP, "main.py": before }, imports("main.py", typed))
    expect(result.changed, result.text).toEqual({ "main.py": after })
    output(result, "python3", "-B", "main.py")
  })

  test.each([
    ["import os, re\nimport sys\n\nre.M, USES\n", "os.sep", "import re\nimport sys\n\nre.M, 0\n"],
    ["import xml.dom\nimport xml.sax\n\nxml.dom, USES\n", "xml.sax.parse", "import xml.dom\n\nxml.dom, 0\n"],
    [
      "def f():\n    import os\n\n    return USES\ndef g():\n    import os\n",
      "os",
      "def f():\n    return 0\ndef g():\n    import os\n"
    ],
    ["from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    import os\n\nx: USES\n", "'os.PathLike'", "x: 0\n"],
    ["try:\n    import ujson as json\nexcept ImportError:\n    json = None\n\nUSES\n", "json, 1", "0\n"],
    [
      "try:\n    import os\n    HAS = 1\nexcept ImportError:\n    HAS = 0\nUSES\n",
      "os.sep",
      "try:\n    import os\n    HAS = 1\nexcept ImportError:\n    HAS = 0\n0\n"
    ],
    ["if input:\n    import os\nelse:\n    print()\nUSES\n", "os.sep", "if input:\n    pass\nelse:\n    print()\n0\n"],
    [
      "import os, re, sys\n__all__ = ['os']\nx: 're.Match'\ndef test(sys): USES\n",
      "os, re",
      "import os, re, sys\n__all__ = ['os']\nx: 're.Match'\ndef test(sys): 0\n"
    ]
  ])("%j, when %j goes, drops what that orphans", async (before, uses, after) => {
    const edit = { op: "rewrite", file: "main.py", content: before.replace("USES", "0") }
    const result = await run(
      { "main.py": before.replace("USES", uses) },
      { ...edit, op: "create", overwrite: true },
      imports("main.py")
    )
    expect(result.changed, result.text).toEqual({ "main.py": after })
    output(result, "python3", "-B", "main.py")
  })

  test.each([
    ["from tools import os\n", true],
    ["import tools\ntools.os\n", true],
    ["from tools import *\nos.sep\n", true],
    ["from between import os\n", true],
    ["from unittest.mock import patch\npatch('tools.os.getcwd').start()\n", true],
    ["import tools\ngetattr(tools, 'os')\n", true],
    ["from tools import *\nimport tools\ntools.x\n", false]
  ])("another file reaches an import by %j: %s", async (main, stays) => {
    const files = { "tools.py": "import os\nx = os.sep\n", "between.py": "from tools import *\n", "main.py": main }
    const result = await run(files, swap("tools.py", "os.sep", "1"), imports("tools.py"))
    expect(result.changed["tools.py"].includes("import os")).toBe(stays)
    output(result, "python3", "-B", "main.py")
  })

  test("an import that closes a cycle is refused unless allowed, but an old cycle refuses nothing", async () => {
    const files = { "a.py": "x = 1\n", "b.py": "from a import x\ny = 2\n", "c.py": "z = 3\n" }
    expect((await run(files, imports("a.py", ["import b"]))).codes).toEqual(["IMPORT_CYCLE"])
    const operations = [imports("a.py", ["from b import y"])]
    const { workspace, codes, success } = await run(files, ...operations)
    expect([success, codes]).toEqual([false, ["IMPORT_CYCLE"]])
    expect((await workspace.call("batch_edit", { operations, lint: false, allow: ["IMPORT_CYCLE"] })).success).toBe(
      true
    )
    const later = await workspace.call("batch_edit", {
      operations: [imports("a.py", ["from c import z"])],
      lint: false
    })
    expect(later.data.preflight.diagnostics).toEqual([])
  })

  test.each([
    ["math", "sqrt", "from cmath import sqrt", false],
    ["math", "sqrt", "from math import sqrt", true],
    ["math", "Path", "from pathlib import Path", true],
    ["math", "open", "from io import open", true],
    ["tools", "sqrt", "from cmath import sqrt", false],
    ["tools", "dumps", "from json import dumps", false],
    ["tools", "os", "import os", true],
    ["not_installed", "sqrt", "from cmath import sqrt", false]
  ])("beside a star of %s, a use of %s can take %j: %s", async (star, name, statement, isAdded) => {
    const files = {
      "tools.py": "import os\nfrom math import *\ndumps = 1\n",
      "a.py": `from ${star} import *\n\n${name}\n`
    }
    const named = await run(files, imports("a.py", [statement]))
    expect(named.codes).toEqual(isAdded ? [] : ["NAME_CONFLICT"])
    if (isAdded) return
    expect(named.text).toContain(`a.py:1: from ${star} import *`)
    const { workspace } = named
    await workspace.call("batch_edit", { operations: [imports(["a.py"], [statement])], lint: false })
    expect(workspace.files()).toEqual(files)
    await workspace.call("batch_edit", { operations: [imports("a.py", [statement], [name])], lint: false })
    expect(workspace.files()["a.py"]).toContain(statement)
  })

  test("with include, a __future__ import goes to every file, and an orphan goes although add names it", async () => {
    const files = { "a.py": "import os\n\nx = os.sep\n", "b.py": "y = 1\n" }
    const future = "from __future__ import annotations"
    const { changed } = await run(files, swap("a.py", "os.sep", "1"), imports(["*.py"], [future, "import os"]))
    expect(changed).toEqual({ "a.py": `${future}\n\nx = 1\n`, "b.py": `${future}\n\ny = 1\n` })
  })

  test("a fixture that conftest.py imports is used by the tests below it", async () => {
    const files = { "t/conftest.py": "from fixtures import db, idle\n", "t/deep/test_a.py": "def test_a(db): ...\n" }
    const result = await run(files, imports(["*.py"], [], ["db", "idle"]))
    expect(result.changed).toEqual({ "t/conftest.py": "from fixtures import db\n" })
    expect(result.text).toContain("stays, in t/conftest.py")
  })

  test("an import that only another file used goes with that use", async () => {
    const files = {
      "tools.py": "import os\nx = 1\n",
      "main.py": "from tools import os, x\nprint(x, os)\n",
      "idle.py": ""
    }
    const { changed } = await run(files, swap("main.py", "x, os", "x"), imports(["*.py"]))
    expect(changed).toEqual({ "tools.py": "x = 1\n", "main.py": "from tools import x\nprint(x)\n" })
  })

  test("a project's module is respelled for each file that needs the name", async () => {
    const result = await run(
      {
        ...SHOP,
        "shop/deep/__init__.py": "",
        "shop/deep/a.py": "from ..cart import tax\n\nprint(tax)\n",
        "shop/star.py": "from math import *\nfrom .log import *\n\nprint(2)\n",
        "main.py": "import shop.deep.a\nimport shop.star\n\nprint(shop.star.e // 1)\n"
      },
      swap(["main.py", "a.py", "star.py"], "print(", "log("),
      imports(["*.py"], ["from shop.log import log"])
    )
    expect(result.changed["shop/deep/a.py"]).toBe("from ..cart import tax\nfrom ..log import log\n\nlog(tax)\n")
    expect(result.changed["shop/star.py"]).not.toContain("import log")
    expect(result.changed["main.py"]).toContain("from shop.log import log\n")
    expect(output(result, "python3", "-B", "main.py")).toBe("1\n2\n2.0")
  })
})

describeWith("go", "in Go", () => {
  const MODULE = { "go.mod": "module example.test/m\n\ngo 1.21\n", "lib/v-two/a.go": "package two\n\nconst N = 2\n" }
  const file = (head, body) => `package m\n\n${head}func f() {\n\t${body}\n}\n`

  test.each([
    ["", "_ = 1", "_ = os.Args", ['import "os"'], 'import "os"\n\n'],
    ['import "os"\n\n', "_ = os.Args", "_ = io.EOF", ['"io"'], 'import "io"\n\n'],
    [
      'import "os" // why\n\n',
      "_ = os.Args",
      "_, _, _ = os.Args, io.EOF, two.N",
      ['import "io"', 'import "lib/v-two"'],
      'import (\n\t"io"\n\t"os" // why\n\n\t"example.test/m/lib/v-two"\n)\n\n'
    ],
    [
      'import (\n\t"io"\n\t"os"\n\n\t"example.test/m/lib/v-two"\n)\n\n',
      "_, _, _ = io.EOF, os.Args, two.N",
      "os := io.EOF\n\t_, _ = os.Error, m.Pi",
      ['import m "math"'],
      'import (\n\t"io"\n\tm "math"\n)\n\n'
    ],
    [
      'import (\n\t_ "embed"\n\t"os"\n)\n\n',
      "_ = os.Args",
      "os := os.Args\n\t_ = os",
      [],
      'import (\n\t_ "embed"\n\t"os"\n)\n\n'
    ]
  ])("%j with %j turned into %j", async (head, old, fresh, typed, after) => {
    const result = await run({ ...MODULE, "m.go": file(head, old) }, swap("m.go", old, fresh), imports("m.go", typed))
    expect(result.changed, result.text).toEqual({ "m.go": file(after, fresh) })
    output(result, "go", "build", ".")
  })

  test('the comment above import "C" stays with it, and a package of an unknown name stays', async () => {
    const head = '// #include <stdio.h>\nimport "C"\n\n'
    const added = await run({ ...MODULE, "m.go": file(head, "os.Exit(C.EOF)") }, imports("m.go", ['import "os"']))
    expect(added.changed["m.go"]).toBe(file(`import "os"\n\n${head}`, "os.Exit(C.EOF)"))
    const unknown = await run(
      { ...MODULE, "m.go": file('import "far.test/foo"\n\n', "bar.Run()") },
      imports("m.go", [], ["foo"])
    )
    expect(unknown.codes).toEqual(["STILL_USED"])
  })

  test("a name that another file of the package declares is taken", async () => {
    const files = {
      ...MODULE,
      "m.go": file("", "log.Lock()"),
      "n.go": 'package m\n\nimport "sync"\n\nvar log sync.Mutex\n'
    }
    expect((await run(files, imports("m.go", ['import "log"']))).codes).toEqual(["NAME_CONFLICT"])
    expect((await run(files, imports(["*.go"], ['import "log"']))).changed).toEqual({})
  })
})
