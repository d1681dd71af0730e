// However a project is laid out, tsc or Node finds every import after a move.
import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { tscErrors } from "../support/tsc.ts"
import { warmWorkspaceOf, workspaceOf } from "../support/workspace.ts"
import { scratch } from "../support/disk.ts"
import { move, run } from "./support.ts"

const json = (value) => JSON.stringify(value)
const config = (options = {}, more = {}) =>
  json({ compilerOptions: { module: "preserve", lib: ["es5"], types: [], ...options }, ...more })
const N = "export const n = 1\n"
const using = (specifier) => `export { n } from "${specifier}"\n`

/** Each moves `from` to `to`, after which u.ts imports it by `specifier`. */
const COMPILED = {
  "paths from an installed package": {
    files: {
      "node_modules/style/tsconfig.json": config({ paths: { "~/*": ["${configDir}/lib/*"] } }),
      "tsconfig.json": json({ extends: "style/tsconfig.json" }),
      "u.ts": using("~/a")
    },
    from: "lib/a.ts",
    to: "lib/x/b.ts",
    specifier: "~/x/b"
  },
  "paths from a generated file that git ignores": {
    files: {
      ".gitignore": ".kit\n",
      ".kit/tsconfig.json": config({ paths: { "$lib/*": ["../lib/*"] } }, { include: ["../*.ts"] }),
      "tsconfig.json": json({ extends: "./.kit/tsconfig.json" }),
      "u.ts": using("$lib/a")
    },
    from: "lib/a.ts",
    to: "lib/b.ts",
    specifier: "$lib/b"
  },
  rootDirs: {
    files: { "tsconfig.json": config({ rootDirs: [".", "made"] }), "u.ts": using("./a") },
    from: "made/a.ts",
    to: "made/b.ts",
    specifier: "./b"
  },
  "a pattern of imports under a condition": {
    files: {
      "package.json": json({ imports: { "#/*": { node: "./server/*.ts", default: "./web/*.ts" } } }),
      "tsconfig.json": config(),
      "u.ts": using("#/a")
    },
    from: "web/a.ts",
    to: "web/b.ts",
    specifier: "#/b"
  },
  "a linked package's pattern under a condition": {
    files: {
      "kit/package.json": json({ name: "kit", exports: { "./*": { deno: "./x/*.ts", default: "./y/*.ts" } } }),
      "kit/x/a.ts": N,
      "node_modules/kit": { symlink: "../kit" },
      "tsconfig.json": config(),
      "u.ts": using("kit/a")
    },
    from: "kit/y/a.ts",
    to: "kit/y/b.ts",
    specifier: "kit/b"
  },
  "Node's own resolution": {
    files: {
      "package.json": json({ type: "module" }),
      "tsconfig.json": config({ module: "nodenext" }),
      "u.ts": using("./a.js")
    },
    from: "a.ts",
    to: "a/index.ts",
    specifier: "./a/index.js"
  }
}

test.each(Object.entries(COMPILED))("tsc follows a move through %s", async (_, { files, from, to, specifier }) => {
  const { workspace, changed } = await run({ ...files, [from]: N }, move(from, to))
  expect(changed).toEqual({ [to]: N, "u.ts": using(specifier) })
  expect(tscErrors(workspace.root)).toEqual([])
})

const printing = (specifier) => `console.log(require("${specifier}").n)\n`
const ONE = "exports.n = 1\n"

test.each([
  ["an extension that require does not add", { "a.js": ONE, "u.js": printing("./a") }, move("a.js", "a.cjs")],
  [
    "a folder's main",
    { "k/package.json": json({ main: "a.js" }), "k/a.js": ONE, "k/index.js": "", "u.js": printing("./k") },
    move("k/index.js", "k/b.js")
  ],
  ["a linked folder", { "x/a.js": ONE, y: { symlink: "x" }, "u.js": printing("./y/a") }, move("x/a.js", "x/z/a.js")],
  [
    "leaving a linked folder",
    { "x/a.js": ONE, y: { symlink: "x" }, "u.js": printing("./y/a") },
    move("x/a.js", "a.js")
  ],
  ["a link that moves", { "x/a.js": ONE, y: { symlink: "x" }, "u.js": printing("./y/a") }, move("y", "z")],
  [
    "a folder with a link in it",
    { "x/a.js": ONE, "x/b.js": { symlink: "a.js" }, "u.js": printing("./x/b") },
    move("x", "z")
  ],
  [
    "an ignored file among tracked ones",
    { ".gitignore": "u.js\n", "a.js": ONE, "u.js": printing("./a") },
    move("a.js", "b.js")
  ],
  [
    "a built-in's name under baseUrl",
    { "jsconfig.json": config({ baseUrl: "." }), "os.js": ONE, "u.js": `require("os").arch()\n${printing("./os")}` },
    move("os.js", "system.js")
  ],
  [
    "the require condition",
    {
      "package.json": json({ name: "kit", exports: { "./*": { import: "./m/*.mjs", require: "./c/*.js" } } }),
      "m/a.mjs": N,
      "c/a.js": ONE,
      "u.js": printing("kit/a")
    },
    move("c/a.js", "c/b.js")
  ]
])("Node follows a move past %s", async (_, files, operation) => {
  const { workspace, success, text } = await run(files, operation)
  expect(success, text).toBe(true)
  expect(execFileSync(process.execPath, ["u.js"], { cwd: workspace.root, encoding: "utf8" })).toBe("1\n")
})

test("an alias means what the configuration that takes the importer in says", async () => {
  const side = (name) => ({
    [`tsconfig.${name}.json`]: config({ paths: { "@/*": [`./${name}/*`] } }, { include: [name] }),
    [`${name}/a.ts`]: N,
    [`${name}/u.ts`]: using("@/a")
  })
  const references = [{ path: "tsconfig.x.json" }, { path: "tsconfig.y.json" }]
  const files = { "tsconfig.json": json({ files: [], references }), ...side("x"), ...side("y") }
  expect((await run(files, move("y/a.ts", "y/b.ts"))).changed).toEqual({ "y/b.ts": N, "y/u.ts": using("@/b") })
})

const BUILT = {
  ".gitignore": "out\n",
  "kit/package.json": json({ name: "kit", exports: { ".": "./out/main.js", "./*": "./out/*.js" } }),
  "kit/tsconfig.json": config({ rootDir: "lib", outDir: "out" }),
  "kit/lib/main.ts": N,
  "kit/lib/a.ts": N,
  "kit/out/main.js": N,
  "kit/out/a.js": N,
  "u.ts": using("kit/a"),
  "v.ts": using("kit")
}

test("exports that name built files stand for their sources", async () => {
  expect((await run(BUILT, move("kit/lib/a.ts", "kit/lib/b.ts"))).changed["u.ts"]).toBe(using("kit/b"))
})

test("an earlier build does not hide that a source is gone", async () => {
  expect((await run(BUILT, { op: "delete", file: "kit/lib/a.ts" })).broken).toEqual(["This breaks 1 import: u.ts:1"])
  expect((await run(BUILT, move("kit/lib/main.ts", "kit/lib/b.ts"))).broken).toEqual(["This breaks 1 import: v.ts:1"])
})

test("the scripts of Vue, Svelte and Astro components follow an alias", async () => {
  const components = (specifier) => ({
    "c.vue": `<script setup lang="ts" generic="T extends Array<1>">\nimport { n } from "${specifier}"\n</script>\n`,
    "c.svelte": `<script context="module">\nimport { n } from "${specifier}"\n</script>\n{n}\n`,
    "c.astro": `---\nimport { n } from "${specifier}"\n---\n<script>import "${specifier}"</script>\n`
  })
  const files = { "tsconfig.json": config({ paths: { "@/*": ["./*"] } }), "a.ts": N, ...components("@/a") }
  expect((await run(files, move("a.ts", "b.ts"))).changed).toEqual({ "b.ts": N, ...components("@/b") })
})

test("a name inside a namespace does not stand in for a lost export", async () => {
  const files = { "a.ts": `${N}export namespace Inner {\n  export const n = 2\n}\n`, "u.ts": using("./a") }
  const { broken } = await run(files, { op: "substitute", file: "a.ts", old: N, new: "" })
  expect(broken).toEqual(["This breaks 1 import of n: u.ts:1"])
})

test.each([
  [{ op: "delete", file: "y" }],
  [{ op: "move", file: "y", to: "z" }],
  [{ op: "move", file: "x", to: "z", update_imports: false }]
])("an import through a link is broken by %j", async (operation) => {
  const files = { "x/a.ts": N, y: { symlink: "x" }, "u.ts": using("./y/a") }
  expect((await run(files, operation)).broken).toEqual(["This breaks 1 import: u.ts:1"])
})

const NESTED = { "tsconfig.json": config(), "lib/a.ts": N, "private.ts": using("./lib/a") }
const RENAME = { op: "rename", file: "a.ts", symbol: "n", new: "m" }

test.each([move("a.ts", "b.ts"), RENAME])("$op is refused if it needs an edit outside path", async (operation) => {
  const { call, root, files } = await warmWorkspaceOf(NESTED)
  const { text } = await call("batch_edit", { path: `${root}/lib`, operations: [operation] })
  expect(text).toContain("PATH_REFUSED")
  expect(text).toContain(`Set path to ${root},`)
  expect(files()).toEqual(NESTED)
})

test("below the top of its project, a workspace says that it saw a part, and quotes nothing from above", async () => {
  const { call } = await workspaceOf({}, { root: `${scratch(NESTED)}/lib` })
  const batch = (operation, more = {}) => call("batch_edit", { operations: [operation], lint: false, ...more })
  const replies = [
    await call("search_files", { pattern: "n", defined_in: "a.ts" }),
    await batch(RENAME),
    await batch({ op: "substitute", file: "a.ts", old: "1", new: '""' }, { typecheck: "report" }),
    await batch(move("a.ts", "b.ts"))
  ]
  for (const reply of replies) {
    expect(reply.text).toContain("only a part of it was seen")
    expect(JSON.stringify(reply)).not.toContain("private")
  }
})
