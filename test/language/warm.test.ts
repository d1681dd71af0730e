// After any edits and outside changes, a process that has seen them all answers as a new one does.
import fs from "node:fs"
import path from "node:path"
import { openWorkspace } from "editset/promise"
import { expect, test } from "vitest"
import { scratch, writeFiles } from "../support/disk.ts"
import { coin, seeds } from "../support/property.ts"
import { warmWorkspaceOf } from "../support/workspace.ts"

const json = (value) => JSON.stringify(value)
const config = (options = {}, more = {}) =>
  json({ compilerOptions: { module: "preserve", lib: ["es5"], types: [], ...options }, ...more })
const declaring = (type) => `export declare const value: ${type}\n`
const user = (specifier) => `import { size } from "${specifier}"\nsize(1)\n`
const passing = (specifier) => `import { size } from "./a"\nimport { value } from "${specifier}"\nsize(value)\n`
const pythonUser = (module) => `from ${module} import size\n\nsize(1)\n`
const swap = (file, old, fresh) => ({ op: "substitute", file, old, new: fresh })

/** Each file takes one of its states, the first at the start. In the state null it is absent. */
const TYPESCRIPT = {
  fixed: { "src/a.ts": "export function size(n: unknown) {}\n" },
  states: {
    "tsconfig.json": [config({}, { extends: "./base" }), config({ strict: true }, { include: ["src"] }), null],
    "base.json": [config({ paths: { "@/*": ["./src/*"] } }), json({ exclude: ["src/made", "app"] }), "{}"],
    "package.json": [json({ name: "kit", exports: "./src/a.ts" }), json({ imports: { "#a": "./src/a.ts" } }), null],
    ".gitignore": ["node_modules\n", "node_modules\nmade\napp\n"],
    "src/u.ts": [user("./a"), user("@/a"), user("#a"), null],
    "src/made/u.ts": [null, user("../a")],
    "app/u.ts": [user("kit"), user("./linked/a"), null],
    "app/tsconfig.json": [null, config({ paths: { kit: ["./none.ts"] } }), config()],
    "app/linked": [{ symlink: "../src" }, { symlink: "../node_modules" }, null],
    "src/db.ts": [passing("@org/db"), passing("./value")],
    "src/value.ts": [declaring("1"), declaring("string"), null],
    "node_modules/@org/other/index.d.ts": [""],
    "node_modules/@org/db/index.d.ts": [null, declaring("1"), declaring("string")],
    "node_modules/@org/db/other.d.ts": [declaring("string"), declaring("1")],
    "node_modules/@org/db/package.json": ["{}", json({ types: "other.d.ts" })]
  },
  source: "src/a.ts",
  narrowing: swap("src/a.ts", "unknown", "string")
}

const PYTHON = {
  fixed: { "src/shop/a.py": "def size(n: object): ...\n" },
  states: {
    "pyproject.toml": ["[tool.pyright]\n", '[tool.pyright]\ninclude = ["src"]\nextraPaths = ["src/shop"]\n', null],
    ".gitignore": ["", "made\n"],
    "src/__init__.py": [null, ""],
    "src/shop/__init__.py": ["", "from .a import size as size\n", null],
    "src/shop/u.py": [pythonUser(".a"), pythonUser("shop"), null],
    "src/made/u.py": [null, pythonUser("shop.a")],
    "main.py": [pythonUser("shop.a"), pythonUser("src.shop.a"), pythonUser("a"), pythonUser("linked.a")],
    "shop/__init__.py": [null, ""],
    linked: [null, { symlink: "src/shop" }]
  },
  source: "src/shop/a.py",
  narrowing: swap("src/shop/a.py", "object", "str")
}

/** A verdict, a rename and a move. Each is applied, so that the process sees its own edits too, and then undone. */
async function answersOf({ call }, { source, narrowing }) {
  const batches = [
    { operations: [narrowing], typecheck: "report" },
    { operations: [{ op: "rename", file: source, symbol: "size", new: "bulk" }] },
    { operations: [{ op: "move", file: source, to: source.replace("a.", "b."), update_imports: true }] }
  ]
  const answers: Array<string> = []
  for (const batch of batches) {
    const { success, text, data } = await call("batch_edit", { ...batch, lint: false })
    answers.push(text.replaceAll(/\b[cd]_\w{8}\b/g, "id"))
    if (success) expect((await call("batch_rollback", { checkpoint: data.checkpoint })).success).toBe(true)
  }
  return answers
}

function put(root, file, state) {
  const at = path.join(root, file)
  // A file is written in place, as most programs do, so that its folder does not change.
  if (state === null || state.symlink) fs.rmSync(at, { force: true })
  if (state !== null) writeFiles(root, { [file]: state })
}

test.each([
  ...seeds(2).map((seed) => ["TypeScript", seed, TYPESCRIPT, 5] as const),
  ...seeds(1).map((seed) => ["Python", seed, PYTHON, 2] as const)
])("%s, seed %i", async (_, seed, project, rounds) => {
  const flip = coin(seed)
  const warm = await warmWorkspaceOf(project.fixed)
  const { root } = warm
  const files = Object.entries<Array<unknown>>(project.states).map(([file, states]) => ({ file, states, at: 0 }))
  for (const { file, states } of files) put(root, file, states[0])
  await answersOf(warm, project)
  for (let round = 0; round < rounds; round++) {
    // Few files change at once, since one that makes the process start over would hide what it misses of the others.
    const changed = files.filter(() => flip() && flip() && flip())
    for (const one of changed) {
      one.at = (one.at + (flip() && one.states.length > 2 ? 2 : 1)) % one.states.length
      put(root, one.file, one.states[one.at])
    }
    const answers = await answersOf(warm, project)
    const fresh = await openWorkspace({ root, stateDir: scratch() })
    const expected = await answersOf(fresh, project).finally(() => fresh.close())
    expect(answers, `after ${changed.map(({ file }) => file).join(", ")}`).toEqual(expected)
  }
})

test.each([
  ["is generated", { "node_modules/@org/db/index.d.ts": declaring("string") }, {}],
  [
    "is generated again",
    { "node_modules/.made/index.d.ts": declaring("string") },
    {
      "node_modules/@org/db/index.d.ts": 'export * from "../../.made"\n',
      "node_modules/.made/index.d.ts": declaring(1)
    }
  ],
  [
    "names other types",
    { "node_modules/@org/db/package.json": json({ types: "other.d.ts" }) },
    { "node_modules/@org/db/index.d.ts": declaring(1), "node_modules/@org/db/other.d.ts": declaring("string") }
  ],
  [
    "is a sibling that has changed",
    { "db/index.ts": declaring("string") },
    { "node_modules/@org/db/index.d.ts": 'export * from "../../../db"\n', "db/index.ts": declaring(1) }
  ]
])("a warm verdict sees a package that %s", async (_, later, first) => {
  const { call, write } = await warmWorkspaceOf({
    "tsconfig.json": config({}, { include: ["a.ts"] }),
    "node_modules/@org/db/package.json": "{}",
    "a.ts": 'import { value } from "@org/db"\nexport const first = 1\n',
    ...first
  })
  const verdictOn = async (operation) =>
    (await call("batch_edit", { operations: [operation], typecheck: "report", lint: false })).data.typecheck
  expect(await verdictOn(swap("a.ts", "1", "2"))).toBe("clean")
  write(later)
  expect(await verdictOn(swap("a.ts", "2", "Math.abs(value)"))).toBe("errors")
})
