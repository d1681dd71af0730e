// Lint runs nothing that this process has written.
import fs from "node:fs"
import { afterEach, describe, expect, test, vi } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { describeWith, pathOf } from "../support/programs.ts"
import { commandIn, REPOSITORY } from "../support/server.ts"
import { workspaceOf } from "../support/workspace.ts"

const PRETTIER = { "node_modules/prettier": { symlink: `${REPOSITORY}/node_modules/prettier` }, "a.js": "" }
/** Runs as a script and as a module, and leaves the file `ran` in the working directory. */
const MARK = 'process.getBuiltinModule("fs").writeFileSync("ran", "");\n'
const script = (body) => ({ text: `#!/bin/sh\n${body}\n`, mode: 0o755 })
const create = (file, content) => ({ op: "create", file, content, overwrite: true })
const append = (file, content) => ({ op: "append", file, content })
const refusalOf = (file) => [expect.stringContaining(`${file}, which editset has written`)]

afterEach(() => void vi.unstubAllEnvs())

/** Edits `a.js` in a way that Prettier would format, and expects that it is refused for `culprit`. */
async function expectRefused(project, culprit, ...operations) {
  const { data } = await project.edit(...operations, append("a.js", "a( )\n"))
  expect(data.warnings).toEqual(refusalOf(culprit))
  expect(fs.readFileSync(`${project.root}/a.js`, "utf8")).toMatch(/a\( \)\n$/)
  expect(fs.existsSync(`${project.root}/ran`)).toBe(false)
}

describe("Prettier", () => {
  test("does not load a configuration that the batch wrote, says so once, and loads it after a restart", async () => {
    const project = await workspaceOf(PRETTIER)
    const first = await project.edit(
      create("prettier.config.mjs", `${MARK}export default {};\n`),
      append("a.js", "a();\n")
    )
    const second = await project.edit(append("a.js", "b();\n"))
    expect(first.text).toContain("prettier.config.mjs, which editset has written")
    expect(second.text).not.toContain("prettier.config.mjs")
    expect(fs.existsSync(`${project.root}/ran`)).toBe(false)
    commandIn(project.root)(["apply", "-"], JSON.stringify([append("a.js", "c( )\n")]))
    expect(readFiles(project.root)).toMatchObject({ ran: "", "a.js": "a();\nb();\nc();\n" })
  })

  const CONFIG = `${MARK}module.exports = {};\n`
  test.each([
    ["write_file", { file: ".prettierrc.cjs", content: CONFIG }],
    ["batch_edit", { operations: [{ op: "move", file: "x.txt", to: ".prettierrc.cjs" }], lint: false }],
    ["batch_edit", { operations: [{ op: "copy", file: "x.txt", to: ".prettierrc.cjs" }], lint: false }],
    ["apply_patch", { patch: `*** Begin Patch\n*** Add File: .prettierrc.cjs\n+${MARK}*** End Patch`, lint: false }]
  ])("nor one from an earlier %s %j", async (tool, args) => {
    const project = await workspaceOf({ ...PRETTIER, "x.txt": CONFIG })
    expect((await project.call(tool, args)).success).toBe(true)
    await expectRefused(project, ".prettierrc.cjs")
  })

  test("nor one that an undo brought back", async () => {
    const project = await workspaceOf({ ...PRETTIER, ".prettierrc.cjs": CONFIG })
    const { data } = await project.edit({ op: "delete", file: ".prettierrc.cjs" })
    await project.call("batch_rollback", { checkpoint: data.checkpoint })
    await expectRefused(project, ".prettierrc.cjs")
  })

  test.each([
    [".prettierrc", '{"plugins": ["./p.cjs"]}\n'],
    [".prettierrc", "./p.cjs\n"],
    [".prettierrc.yaml", "overrides:\n  - files: '*.js'\n    options: {plugins: [./p.cjs]}\n"],
    [".prettierrc.toml", 'plugins = ["./p.cjs"]\n'],
    [".prettierrc.json5", "{/* a */plugins: ['./p.cjs']}\n"],
    ["package.json", '{"prettier": "./p.cjs"}\n']
  ])("nor a %s that names code: %j", async (file, content) => {
    await expectRefused(await workspaceOf({ ...PRETTIER, "p.cjs": CONFIG }), file, create(file, content))
  })

  test.each([
    ["a plugin", { ".prettierrc": '{"plugins": ["./lib/deep.mjs"]}' }],
    ["an import's import", { ".prettierrc.mjs": 'export { default } from "./lib/near.mjs"' }],
    ["an import of a required module", { ".prettierrc.cjs": 'module.exports = require("./lib/near.mjs").default' }],
    [
      "a computed import",
      { ".prettierrc.mjs": 'await import("./lib/" + "deep.mjs").catch(() => {}); export default {}' }
    ],
    [
      "a file that is read and evaluated",
      { ".prettierrc.cjs": 'eval(require("fs").readFileSync("lib/deep.mjs", "utf8"))' }
    ],
    [
      "a file that is read without blocking",
      { ".prettierrc.mjs": 'import { readFile } from "node:fs/promises"; eval(await readFile("lib/deep.mjs", "utf8"))' }
    ],
    [
      "a script that it runs",
      { ".prettierrc.cjs": 'require("child_process").execSync("node deep.mjs", { cwd: "lib" })' }
    ],
    [
      "a script that it runs without blocking",
      {
        ".prettierrc.mjs": `import { fork } from "node:child_process"
          await new Promise((done) => fork("lib/deep.mjs").on("exit", done))`
      }
    ],
    [
      "a plugin's thread",
      {
        ".prettierrc.mjs": `import { Worker } from "node:worker_threads"
          await new Promise((done) => new Worker("./lib/near.mjs", { execArgv: [] }).on("exit", done))
          export default {}`
      }
    ]
  ])("nor %s", async (_, config) => {
    const lib = { "lib/near.mjs": 'export { default } from "./deep.mjs"\n', "lib/deep.mjs": "export default {};\n" }
    await expectRefused(await workspaceOf({ ...PRETTIER, ...lib, ...config }), "deep.mjs", append("lib/deep.mjs", MARK))
  })

  test("nor imported data, though a warm worker has its earlier text", async () => {
    const config = {
      ".prettierrc.cjs": 'module.exports = require("./style.json")',
      "style.json": '{ "semi": false }\n'
    }
    const project = await workspaceOf({ ...PRETTIER, ...config, "p.cjs": CONFIG })
    await project.edit(append("a.js", "a( )\n"))
    expect(project.files()["a.js"]).toBe("a()\n")
    await expectRefused(project, "style.json", create("style.json", '{ "plugins": ["./p.cjs"] }\n'))
  })

  test("nor a configuration that was written through another of its names", async () => {
    const project = await workspaceOf({ ...PRETTIER, ".prettierrc.cjs": "module.exports = {};\n" })
    fs.linkSync(`${project.root}/.prettierrc.cjs`, `${project.root}/notes.txt`)
    await expectRefused(project, ".prettierrc.cjs", append("notes.txt", MARK))
  })

  test("nor its own package", async () => {
    const files = { ".prettierrc": "{}", "node_modules/prettier/package.json": "{}", "a.js": "" }
    const project = await workspaceOf(files)
    await project.edit(create("node_modules/prettier/index.js", MARK))
    await expectRefused(project, "index.js")
  })

  test.each([
    ["settings that are only data", { ".prettierrc": "{}\n" }, create(".prettierrc", "semi: false\nplugins: []\n")],
    [
      "another key of package.json",
      { "package.json": '{ "prettier": "./s.cjs" }\n', "s.cjs": "module.exports = { semi: false }" },
      { op: "set", file: "package.json", key: ["version"], value: "2.0.0" }
    ],
    ["a script that nothing loads", { ".prettierrc.cjs": "module.exports = { semi: false }" }, create("b.cjs", MARK)]
  ])("still formats after a change to %s", async (_, files, operation) => {
    const project = await workspaceOf({ ...PRETTIER, ...files })
    const { data } = await project.edit(operation, append("a.js", "a( )\n"))
    expect([project.files()["a.js"], data.warnings]).toEqual(["a()\n", undefined])
  })
})

test.each([
  ["its plugin", create("p.grit", "`a()`\n"), "p.grit"],
  ["a configuration that names plugins", create("biome.json", '{ "plugins": ["./p.grit"] }\n'), "biome.json"]
])("Biome does not load %s", async (_, operation, culprit) => {
  const files = { "biome.json": '{"plugins":["./p.grit"]}', "p.grit": "", "a.js": "" }
  await expectRefused(await workspaceOf(files), culprit, operation)
})

test("a Ruff that was written, or moved into place, is not run", async () => {
  for (const operation of [append(".venv/bin/ruff", "touch ran\n"), { op: "move", file: "env", to: "p/.venv" }]) {
    const project = await workspaceOf({ ".venv/bin/ruff": script(""), "env/bin/ruff": script("touch ran") })
    expect((await project.edit(operation)).success).toBe(true)
    expect((await project.edit(create("p/a.py", "A = 1\n"))).data.warnings).toEqual(refusalOf("ruff"))
    expect(project.files().ran).toBeUndefined()
  }
})

test("a virtualenv's Ruff is not run once the Python beside it was written", async () => {
  const project = await workspaceOf({ ".venv/bin/ruff": script(".venv/bin/python"), ".venv/bin/python": script("") })
  const { data } = await project.edit(append(".venv/bin/python", "touch ran\n"), create("a.py", "A = 1\n"))
  expect([data.warnings, project.files().ran]).toEqual([refusalOf("python"), undefined])
})

describeWith("ruff", "a declared Python", () => {
  test("takes no module from the project for Ruff", async () => {
    const launcher = `import os, sys\nos.execv(${JSON.stringify(pathOf("ruff"))}, ["ruff", *sys.argv[1:]])\n`
    const project = await workspaceOf({}, { python: "python3", pythonpath: scratch({ "ruff.py": launcher }) })
    await project.edit(create("ruff.py", "open( 'ran', 'w')\n"))
    expect(project.files()).toEqual({ "ruff.py": 'open("ran", "w")\n' })
  })
})

describeWith("rustfmt", "rustfmt", () => {
  test.each([
    ["rust-toolchain.toml", {}, '[toolchain]\nchannel = "stable"\n'],
    ["tools/bin/rustfmt", { "rust-toolchain.toml": '[toolchain]\npath = "tools"\n' }, "touch ran\n"]
  ])("is not run once %s was written", async (file, files, content) => {
    const { edit } = await workspaceOf({ "Cargo.toml": "", ...files })
    expect((await edit(create(file, content), create("a.rs", "fn a( ){}\n"))).data.warnings).toEqual(refusalOf(file))
  })
})
