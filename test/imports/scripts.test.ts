import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { replace } from "../support/workspace.ts"
import { move, run } from "./support.ts"

const A = "export const a = 1\n"
const importing = (...specifiers) => specifiers.map((specifier) => `import "${specifier}"\n`).join("")
const tsconfig = (compilerOptions, more = {}) => `// A comment\n${JSON.stringify({ compilerOptions, ...more })}`

test("every form of import is rewritten, and nothing that only looks like one", async () => {
  const forms = (to) => `import d, { a } from '${to}'
import type { T } from "${to}.js"
import * as all from "${to}.ts"
import old = require("${to}")
export * from "${to}"
export type * from "${to}"
export * as ns from "${to}"
export {
  a as b // from "here"
} from "${to}"
import raw from "${to}?raw"
import "${to}"
declare module "${to}" {}
type U = import("${to}").T
type V = typeof import("${to}")
const lazy = [await import(/* chunk */ \`${to}\`), require("${to}"), { ...require("${to}") }]
/** @type {import("${to}").T} */
/** @import { T } from "${to}" */
// import { a } from "./a"
const text = \`import { a } from "./a"\`
vi.mock("${to}")
`
  const { changed, leftovers, broken } = await run({ "a.ts": A, "u.ts": forms("./a") }, move("a.ts", "lib/b.ts"))
  expect(changed["u.ts"]).toBe(forms("./lib/b"))
  expect(leftovers).toEqual(["u.ts:20", "u.ts:19"])
  expect(broken).toEqual([])
})

test.each([
  [
    "d/index.ts",
    "e/index.ts",
    ["./d", "./d/", "./d/index", "./d/index.js"],
    ["./e", "./e/", "./e/index", "./e/index.js"]
  ],
  ["d/index.ts", "d/main.ts", ["./d", "./d/index.js"], ["./d/main", "./d/main.js"]],
  ["a.ts", "a/index.ts", ["./a", "./a.js"], ["./a", "./a/index.js"]],
  ["a.js", "a.ts", ["./a", "./a.js"], ["./a", "./a.js"]],
  ["a.ts", "b.mts", ["./a", "./a.js", "./a.ts"], ["./b.mjs", "./b.mjs", "./b.mts"]],
  ["a.tsx", "b.tsx", ["./a.js", "./a.jsx"], ["./b.js", "./b.jsx"]],
  ["a.d.ts", "t/a.d.ts", ["./a", "./a.js"], ["./t/a", "./t/a.js"]],
  ["a.service.ts", "s/b.service.ts", ["./a.service"], ["./s/b.service"]],
  ["a.css", "s/a.css", ["./a.css"], ["./s/a.css"]],
  ["a.json", "s/b.json", ["./a.json", "./a"], ["./s/b.json", "./s/b"]],
  ["[id].ts", "é $&/[id].ts", ["./[id]"], ["./é $&/[id]"]]
])("%s to %s keeps each specifier's style", async (from, to, before, after) => {
  const { workspace, codes } = await run({ [from]: "{}\n", "u.ts": importing(...before) }, move(from, to))
  expect(workspace.files()["u.ts"]).toBe(importing(...after))
  expect(codes).toEqual([])
})

test("a directory keeps its inner imports, and mends those that cross its edge, seen or not", async () => {
  const { changed, codes } = await run(
    {
      ".gitignore": "generated\n",
      "src/index.ts": importing("./d/a"),
      "src/d/a.ts": importing("./b", "..", "../generated/x.js", "../../../outside", "react"),
      "src/d/b.ts": ""
    },
    move("src/d", "src/x/y")
  )
  expect(changed).toEqual({
    "src/index.ts": importing("./x/y/a"),
    "src/x/y/a.ts": importing("./b", "../..", "../../generated/x.js", "../../../../outside", "react"),
    "src/x/y/b.ts": ""
  })
  expect(codes).toEqual([])
})

test("a banner of slashes does not stall the search for importers", async () => {
  const banner = `// The module\n${"/".repeat(120)}\nlet x\n`
  const { changed } = await run({ "a.ts": A, "u.ts": banner + importing("./a") }, move("a.ts", "b.ts"))
  expect(changed["u.ts"]).toBe(banner + importing("./b"))
})

test("a file that arrives does not capture the import of another", async () => {
  const { changed } = await run({ "a.ts": A, "b/index.ts": "", "u.ts": importing("./b") }, move("a.ts", "b.ts"))
  expect(changed["u.ts"]).toBe(importing("./b/index"))
})

describe("aliases", () => {
  test("paths, through extends, and baseUrl", async () => {
    const { changed, codes } = await run(
      {
        "base.json": tsconfig({ baseUrl: "src", paths: { "@/*": ["*"], "@ui/*": ["ui/*"] } }),
        "tsconfig.json": tsconfig({}, { extends: "./base" }),
        "src/ui/a.ts": A,
        "src/b.ts": A,
        "src/u.ts": importing("@/ui/a", "@ui/a.js", "ui/a", "@/b")
      },
      move("src/ui/a.ts", "src/core/a.ts"),
      move("src/b.ts", "tools/b.ts")
    )
    expect(changed["src/u.ts"]).toBe(importing("@/core/a", "@/core/a.js", "core/a", "../tools/b"))
    expect(codes).toEqual([])
  })

  test("a file that leaves the reach of its aliases imports by path", async () => {
    const { changed } = await run(
      {
        "app/tsconfig.json": tsconfig({ paths: { config: ["./config.ts"] } }),
        "app/config.ts": A,
        "app/u.ts": importing("config")
      },
      move("app/u.ts", "u.ts")
    )
    expect(changed).toEqual({ "u.ts": importing("./app/config") })
  })

  test("an alias that the batch repoints keeps its imports", async () => {
    const { changed, codes } = await run(
      { "tsconfig.app.json": tsconfig({ paths: { "@ui/*": ["./ui/*"] } }), "ui/a.ts": A, "u.ts": importing("@ui/a") },
      move("ui", "view"),
      { op: "substitute", file: "tsconfig.app.json", old: "./ui/", new: "./view/" }
    )
    expect(Object.keys(changed).sort()).toEqual(["tsconfig.app.json", "view/a.ts"])
    expect(codes).toEqual([])
  })

  test("sibling packages are followed, and a public name follows in its package.json", async () => {
    const { changed, leftovers, broken } = await run(
      {
        "p/one/package.json": '{"name": "@x/one", "imports": {"#s/*": "./src/*.ts"}}',
        "p/one/src/a.ts": A,
        "p/one/src/u.ts": importing("#s/a"),
        "p/two/package.json": '{"name": "two",\n"exports": {".": "./src/main.ts", "./*": {"import": "./src/*.ts"}}}',
        "p/two/src/main.ts": A,
        "p/two/src/b.ts": A,
        "app/u.js": importing("@x/one/src/a.js", "two/b", "two")
      },
      move("p/one/src/a.ts", "p/one/src/d/a.ts"),
      move("p/two/src/b.ts", "p/two/src/d/b.ts"),
      move("p/two/src/main.ts", "p/two/src/start.ts")
    )
    expect(changed["p/one/src/u.ts"]).toBe(importing("#s/d/a"))
    expect(changed["app/u.js"]).toBe(importing("@x/one/src/d/a.js", "two/d/b", "two"))
    expect(leftovers).toContain("p/two/package.json:2")
    expect(changed["p/two/package.json"]).toContain('".": "./src/start.ts"')
    expect(broken).toEqual([])
  })
})

describe("with other operations", () => {
  const files = { "a.ts": importing("./k") + A, "k.ts": "", "u.ts": 'import { a } from "./a"\nuse(a)\nimport "./a"\n' }

  test("an edit may cover the import, and may name either path", async () => {
    const { changed, codes } = await run(
      files,
      replace("u.ts", 'import { a } from "./a"', 'import { a } from "./a"\nimport "./d/a"'),
      replace("a.ts", "export const a = 1", 'import "../u"\nexport const a = 2'),
      { op: "create", file: "new.ts", content: importing("./a", "./d/a") },
      { op: "copy", file: "u.ts", to: "v.ts" },
      move("a.ts", "d/a.ts")
    )
    expect(changed).toEqual({
      "d/a.ts": 'import "../k"\nimport "../u"\nexport const a = 2\n',
      "new.ts": importing("./d/a", "./d/a"),
      "u.ts": 'import { a } from "./d/a"\nimport "./d/a"\nuse(a)\nimport "./d/a"\n',
      "v.ts": 'import { a } from "./d/a"\nuse(a)\nimport "./d/a"\n'
    })
    expect(codes).toEqual([])
  })

  test("an importer may be deleted or moved too", async () => {
    const { changed, codes } = await run(files, move("a.ts", "d/a.ts"), move("k.ts", "d/k.ts"), {
      op: "delete",
      file: "u.ts"
    })
    expect(changed).toEqual({ "d/a.ts": files["a.ts"], "d/k.ts": "" })
    expect(codes).toEqual([])
  })

  test("one checkpoint undoes all, and a refused move changes no importer", async () => {
    const { workspace, data } = await run(files, move("a.ts", "d/a.ts"))
    await workspace.call("batch_rollback", { checkpoint: data.checkpoint })
    expect(workspace.files()).toEqual(files)
    expect((await workspace.edit(move("a.ts", "k.ts"))).success).toBe(false)
    expect(workspace.files()).toEqual(files)
  })
})

test("components, BOMs, CRLF and legacy encodings keep their bytes", async () => {
  const saved = (to) => ({
    "c.vue": Buffer.from(`<template>é</template>\n<script setup lang="ts">\nimport "${to}"\n</script>\n`),
    "crlf.js": Buffer.from(`\ufeff// 😀\r\nrequire('${to}')`),
    "latin.js": Buffer.from(`// é\nrequire('${to}')\n`, "latin1"),
    "wide.ts": Buffer.from(`\ufeffimport "${to}"\r\n`, "utf16le")
  })
  const { workspace } = await run({ "a.js": "", ...saved("./a") }, move("a.js", "b.js"))
  for (const [file, bytes] of Object.entries(saved("./b"))) {
    expect(fs.readFileSync(path.join(workspace.root, file))).toEqual(bytes)
  }
})

test("leftovers are the mentions of this file, with their lines of afterwards", async () => {
  const { leftovers, text } = await run(
    {
      "package.json": '{\n"main": "./dist/util.js",\n"scripts": {"go": "tsx src/util.ts"}}',
      "README.md": "A util.\nSee [it](src/util.ts).\nAnd other/util.ts.\n",
      "other/util.ts": "",
      "src/data.txt": "",
      "src/util.ts": 'const util = 1\nread("./data.txt")\n'
    },
    { op: "prepend", file: "README.md", content: "# Title" },
    move("src/util.ts", "src/lib/util.ts")
  )
  expect(leftovers).toEqual(["package.json:2", "package.json:3", "src/lib/util.ts:2", "README.md:3"])
  expect(text).toContain("package.json:2,3")
})

test("a language whose imports are not known is refused", async () => {
  const { changed, codes } = await run({ "a.rb": "" }, move("a.rb", "b.rb"))
  expect(changed).toEqual({})
  expect(codes).toEqual(["NO_LANGUAGE_SERVER"])
})

test("an import follows the code that runs, and not the declarations beside it", async () => {
  const files = { "a.js": "exports.a = 1\n", "a.d.ts": "export const a: 1\n", "u.ts": 'import { a } from "./a"\n' }
  expect((await run(files, move("a.js", "lib/a.js"))).changed["u.ts"]).toBe('import { a } from "./lib/a"\n')
  expect((await run(files, move("a.d.ts", "types/a.d.ts"))).changed["u.ts"]).toBeUndefined()
})

test("a file that leaves an entry of imports gets the extension that the entry supplied", async () => {
  const manifest = JSON.stringify({ type: "module", imports: { "#lib/*": "./lib/*.js" } })
  const files = { "package.json": manifest, "lib/a.js": A, "lib/b.js": A, "main.js": importing("#lib/a") }
  expect((await run(files, move("lib/a.js", "a.js"))).changed["main.js"]).toBe(importing("./a.js"))
})

test.each([
  ["old/a.js", ["NOT_CHECKED"]],
  ["old/a.mjs", []]
])("an ES module that moves to %s, in a CommonJS package, gets %j", async (to, codes) => {
  const files = { "package.json": '{ "type": "module" }', "old/package.json": '{ "type": "commonjs" }', "a.js": A }
  expect((await run(files, move("a.js", to))).codes).toEqual(codes)
})
