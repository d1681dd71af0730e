import fs from "node:fs"
import { describe, expect, test, vi } from "vitest"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { REPOSITORY, serve } from "../support/server.ts"
import { workspaceOf } from "../support/workspace.ts"

const installed = { node_modules: { symlink: `${REPOSITORY}/node_modules` } }
const CONFIG = `const dropImports = {
  meta: { fixable: "code" },
  create: (context) => ({
    ImportDeclaration(node) {
      const isUsed = context.sourceCode.getDeclaredVariables(node).some(({ references }) => references.length > 0)
      if (!isUsed) context.report({ node, message: "Unused.", fix: (fixer) => fixer.removeRange([node.range[0], node.range[1] + 1]) })
    }
  })
}
export default [
  { ignores: ["built/"] },
  { plugins: { own: { rules: { dropImports } } } },
  { rules: { "prefer-const": "error", "no-debugger": "error", "no-undef": "warn", "own/dropImports": "error" } }
]
`
const PROJECT = { ...installed, "eslint.config.mjs": CONFIG }
const create = (file, content) => ({ op: "create", file, content, overwrite: true })

test("ESLint fixes and lists what a batch caused, and nothing older", async () => {
  const { edit, call, files } = await workspaceOf({
    ...PROJECT,
    "a.js": "let a = 1\r\ndebugger\r\nexport { a }\r\n",
    "b.js": 'import x from "x"\nx()\n'
  })
  const before = files()
  const { text, data } = await edit(
    { op: "append", file: "a.js", content: "let b = missing\nexport { b }\n" },
    create("b.js", 'import x from "x"\nimport y from "y"\n'),
    create("built/c.js", "debugger\n")
  )
  expect(files()).toMatchObject({
    "a.js": "let a = 1\r\ndebugger\r\nexport { a }\r\nconst b = missing\r\nexport { b }\r\n",
    "b.js": 'import y from "y"\n'
  })
  expect(text).toContain("2 fixed, 2 remaining, and 2 older problems")
  expect(text).toContain("a.js:4:11: no-undef")
  expect(data).toMatchObject({
    import_removals: { "b.js": ["x from x"] },
    warnings: ["ESLint did not lint built/c.js: the project excludes it."]
  })
  await call("batch_rollback", { checkpoint: data.checkpoint })
  expect(files()).toEqual(before)
})

test.each([
  [".prettierrc", ["a.js:2:1: no-debugger"]],
  ["biome.json", ["a.js:2:1: no-debugger", "a.js:2:1: lint/suspicious/noDebugger"]]
])("beside a %s, its fixes are formatted and its problems are where that leaves them", async (formatter, problems) => {
  const { edit, files } = await workspaceOf({ ...PROJECT, [formatter]: "{}" })
  const { data } = await edit(create("a.js", "let a=1;debugger;\n\nexport {a}\n"))
  expect(files()["a.js"]).toBe("const a = 1;\ndebugger;\n\nexport { a };\n")
  expect(data.lint_errors).toEqual(problems.map((problem) => expect.stringContaining(problem)))
})

test("it loads no configuration or rule that editset has written, and the formatter still runs", async () => {
  const files = { ...installed, ".prettierrc": "{}", "eslint.config.mjs": 'export { default } from "./rules.mjs"' }
  for (const file of ["eslint.config.mjs", "rules.mjs"]) {
    const project = await workspaceOf({ ...files, "rules.mjs": "export default [];\n" })
    const content = 'process.getBuiltinModule("fs").writeFileSync("ran", "");\nexport default [];\n'
    const { data } = await project.edit(create(file, content), create("a.js", "a( )\n"))
    expect(data.warnings).toEqual([expect.stringContaining(`${file}, which editset has written`)])
    expect([project.files().ran, project.files()["a.js"]]).toEqual([undefined, "a();\n"])
  }
})

test("a rule that throws is named, and does not cost each batch a new worker", async () => {
  const config = `require("fs").appendFileSync("loads", "x")
    const broken = { create() { throw new Error("out of luck") } }
    module.exports = [{ plugins: { own: { rules: { broken } } }, rules: { "own/broken": "error" } }]`
  const { edit, files } = await workspaceOf({ ...installed, "eslint.config.cjs": config })
  for (const file of ["a.js", "b.js"]) expect((await edit(create(file, "a()\n"))).text).toContain("out of luck")
  expect(files().loads).toBe("x")
})

test("one that is configured but absent is named", async () => {
  const { edit } = await workspaceOf({ "eslint.config.mjs": CONFIG })
  expect((await edit(create("a.js", "debugger\n"))).text).toContain("ESLint did not lint a.js")
})

describe("a late ESLint", () => {
  test("fixes nothing, and what is not mended is told once, with its checkpoint", async () => {
    const gate = `${scratch()}/open`
    const waiting = `while (!process.getBuiltinModule("fs").existsSync(${JSON.stringify(gate)}))
      await new Promise((done) => setTimeout(done, 20))\n`
    const root = scratch({ ...PROJECT, "eslint.config.mjs": waiting + CONFIG, ".prettierrc": "{}" })
    const { edit, call } = await serve(root)
    const { data } = await edit(
      create("a.js", "let a=1;export {a}\n"),
      ...["mended.js", "deleted.js", "shifted.js", "was/moved.js"].map((file) => create(file, "debugger;\n"))
    )
    expect(data.checks_pending).toBe(true)
    expect(readFiles(root)["a.js"]).toBe("let a = 1;\nexport { a };\n")

    expect((await call("edit_file", { file: "mended.js", old: "debugger", new: "other" })).success).toBe(true)
    expect((await edit({ op: "move", file: "was", to: "is" })).success).toBe(true)
    fs.rmSync(`${root}/deleted.js`)
    writeFiles(root, { "shifted.js": "\n\ndebugger;\n" })
    fs.writeFileSync(gate, "")
    const look = async () => (await call("list_dir")).data.notices
    const notices = await vi.waitUntil(look, { timeout: 60_000 })
    expect(notices.flatMap((notice) => notice.split("\n"))).toEqual([
      `ESLint found 3 new problems after checkpoint ${data.checkpoint}:`,
      expect.stringContaining("a.js:1:5: prefer-const"),
      expect.stringContaining("shifted.js:3:1: no-debugger"),
      expect.stringContaining("is/moved.js:1:1: no-debugger")
    ])
    expect(await look()).toBeUndefined()
  })
})

test("ESLint's fix does not remove an import that a JSDoc type still needs", async () => {
  const head = 'import { Box } from "box"\n\n/** @type {Box} */\n'
  const { edit, files } = await workspaceOf({ ...PROJECT, "a.js": `${head}export const a = new Box()\n` })
  await edit(create("a.js", `${head}export const a = {}\n`))
  expect(files()["a.js"]).toBe(`${head}export const a = {}\n`)
})
