// The writer of imports, as refactorings use it, and the references that they read.
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { editImports, scopesOf, withSpans } from "../../src/code/import-edits.ts"
import { copyOf } from "../../src/code/scope.ts"
import { frontEndOf } from "./support.ts"

function writerOf(language) {
  const { ask, reset } = frontEndOf(language)
  const scope = async (files, file) => {
    reset(files)
    return (await ask((code) => scopesOf(code, [file])))[0]
  }
  const write = (file, edits) =>
    ask((code) =>
      Effect.map(editImports(code, new Map([[file, edits]])), (spans) => withSpans(code.project, spans).read(file))
    )
  return {
    /** The references of a text, each with its marks: bound, type, write, load. */
    references: async (file, text) => {
      const { references } = await scope({ [file]: text }, file)
      return references.map(({ name, bindings, isType, isWrite, runsOnLoad }) =>
        [name, bindings.length > 0 && "bound", isType && "type", isWrite && "write", runsOnLoad && "load"]
          .filter(Boolean)
          .join(" ")
      )
    },
    retarget: async (files, file, names, to) => {
      const sites = (await scope(files, file)).sites.filter(({ item }) => names.includes(item?.name))
      return write(file, { retarget: sites.map((site) => ({ site, source: { file: to } })) })
    },
    copy: async (files, file, names, to) => {
      const sites = (await scope(files, file)).sites.filter(({ item }) => names.includes(item?.local))
      return write(to, { add: sites.map(copyOf), model: file })
    }
  }
}

describe("TypeScript", () => {
  const { references, retarget, copy } = writerOf("typescript")
  const FILES = { "old.ts": "", "lib/new.ts": "", "z.ts": "" }

  test("tells types, writes and what runs on loading", async () => {
    const text =
      "let n = a\ninterface E {}\nclass C extends B { x = new E(); static y = n; m(p: E) { [n] = p } }\n;(() => n++)()\n"
    expect(await references("m.ts", text)).toEqual([
      "a load",
      "B load",
      "E",
      "n bound load",
      "E bound type",
      "n bound write",
      "n bound write load"
    ])
  })

  test.each([
    ["import { a } from './old'; // why\n", "import { a } from './lib/new'; // why\n"],
    [
      "import { type a as c, b } from './old.js'\n",
      "import type { a as c } from './lib/new.js'\nimport { b } from './old.js'\n"
    ],
    ["import { z } from './lib/new'\nimport { a } from './old'\n", "import { a, z } from './lib/new'\n"],
    ["export { a as c, b } from './old'\n", "export { a as c } from './lib/new'\nexport { b } from './old'\n"],
    [
      "import { a, b } from './old'\nimport './z'\n",
      "import { a } from './lib/new'\nimport { b } from './old'\nimport './z'\n"
    ]
  ])("retargets %j", async (before, after) => {
    expect(await retarget({ ...FILES, "m.ts": before }, "m.ts", ["a"], "lib/new.ts")).toBe(after)
  })

  test("copies each form to a new file, in the style of its model", async () => {
    const text = "import * as fs from 'node:fs';\r\nimport d, {a as c} from './old';\r\nimport type {T} from './z';\r\n"
    expect(await copy({ ...FILES, "m.ts": text }, "m.ts", ["fs", "d", "c", "T"], "lib/made.ts")).toBe(
      text.replaceAll("./", "../")
    )
  })
})

describe("Python", () => {
  const { references, retarget, copy } = writerOf("python")
  const FILES = { "p/__init__.py": "", "p/old.py": "", "p/q/__init__.py": "", "p/q/new.py": "" }

  test("tells types, writes and what runs on loading", async () => {
    const text = "n = a\ndef f(p: A, q: 'B' = n):\n    global n\n    n = p\n"
    expect(await references("m.py", text)).toEqual([
      "a load",
      "A load",
      "B type",
      "n bound load",
      "n bound",
      "n bound write"
    ])
  })

  test.each([
    ["from .old import a\n", "from .q.new import a\n"],
    ["from p.old import a as c, b  # noqa\n", "from p.old import b  # noqa\nfrom p.q.new import a as c  # noqa\n"],
    ["def f():\n    from .old import a, b\n", "def f():\n    from .old import b\n    from .q.new import a\n"],
    ["x = 1\ndef f(): ...\nfrom .old import a, b\n", "x = 1\ndef f(): ...\nfrom .old import b\nfrom .q.new import a\n"],
    [
      "try: from .old import a, b\nexcept ImportError: pass\n",
      "try: from .old import b; from .q.new import a\nexcept ImportError: pass\n"
    ],
    [
      "from .q.new import z\ndef f():\n    from .old import a\n",
      "from .q.new import z\ndef f():\n    from .q.new import a\n"
    ]
  ])("retargets %j", async (before, after) => {
    expect(await retarget({ ...FILES, "p/m.py": before }, "p/m.py", ["a"], "p/q/new.py")).toBe(after)
  })

  test("copies imports with their guards", async () => {
    const plain = "import os.path\nimport sys\nfrom typing import TYPE_CHECKING\n\nfrom . import old as o\n"
    const guards = `
try:
    import yaml
except ImportError:
    yaml = None

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

if TYPE_CHECKING:
    from .old import T
`
    const text = plain + guards.replace("import yaml", "import yaml, other")
    const made = await copy({ ...FILES, "p/m.py": text }, "p/m.py", ["os", "o", "T", "yaml", "tomllib"], "p/q/made.py")
    expect(made).toBe((plain + guards).replaceAll("from .", "from .."))
  })
})

const writerOfGo = writerOf("go")

test("Go's locals hide a name only from their declaration on", async () => {
  const text = 'package m\n\nimport "os"\n\nvar n = a\n\nfunc f(p T) {\n\tos := os.Args\n\tn = S{k: os, n: p}\n}\n'
  expect(await writerOfGo.references("m.go", text)).toEqual([
    "a load",
    "T",
    "os bound",
    "n bound write",
    "S",
    "n bound"
  ])
})
