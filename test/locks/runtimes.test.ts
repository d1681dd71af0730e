import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { describeWith } from "../support/programs.ts"
import { commandIn, REPOSITORY } from "../support/server.ts"

/** Runs `body` with a `workspace` on the built package, and gives what it printed. */
async function run(runtime, options, body) {
  const script = `import("editset/promise").then(async ({ openWorkspace }) => {
    const workspace = await openWorkspace(${JSON.stringify(options)})
    ${body}
  })`
  return promisify(execFile)(runtime, ["-e", script], { cwd: REPOSITORY })
}

describeWith("bun", "under Bun", () => {
  test("no edit is lost beside another Bun and a Node", async () => {
    const options = { root: scratch({ log: "" }), stateDir: scratch() }
    const appending = (name) => `
      const append = (content) => workspace.batchEdit({ operations: [{ op: "append", file: "log", content }] })
      const ready = () => require("node:fs").readdirSync(workspace.root).filter((file) => file.endsWith(".ready"))
      require("node:fs").writeFileSync(workspace.root + "/${name}.ready", "")
      while (ready().length < 3) await new Promise((resolve) => setTimeout(resolve, 5))
      for (let count = 0; count < 40; count++) {
        const result = await append("${name}" + count + "\\n")
        if (!result.success) console.log(result.text)
      }`
    const runtimes = Object.entries({ a: "bun", b: "bun", c: process.execPath })
    const outputs = await Promise.all(runtimes.map(([name, runtime]) => run(runtime, options, appending(name))))
    expect(outputs.map(({ stdout, stderr }) => stdout + stderr)).toEqual(["", "", ""])
    expect(new Set(readFiles(options.root).log.trim().split("\n")).size).toBe(120)
  })

  test("a rename, a search, a syntax check, a command and an undo work", async () => {
    const files = { "a.ts": "export const one = 1\n", "b.ts": 'import { one } from "./a"\nconsole.log(one)\n' }
    const options = { root: scratch(files), stateDir: scratch(), runCommand: true }
    const { stdout } = await run(
      "bun",
      options,
      `const edit = (operation) => workspace.batchEdit({ operations: [operation] })
      const renamed = await edit({ op: "rename", file: "a.ts", symbol: "one", new: "first" })
      const found = await workspace.searchFiles({ pattern: "first" })
      const broken = await edit({ op: "append", file: "a.ts", content: "const (" })
      const ran = await workspace.runCommand({ command: "cat a.ts" })
      const undone = await workspace.batchRollback({ checkpoint: renamed.data.checkpoint })
      console.log(JSON.stringify([found.text, broken.error, ran.data.stdout, undone.success]))`
    )
    expect(JSON.parse(stdout)).toEqual([
      expect.stringContaining("console.log(first)"),
      expect.stringContaining("SYNTAX_ERROR"),
      "export const first = 1\n",
      true
    ])
    expect(readFiles(options.root)).toEqual(files)
  })
})

test("where native code cannot be loaded an edit lands, and stderr says that there is no lock", () => {
  const root = scratch({ f: "old\n" })
  const batch = JSON.stringify({ operations: [{ op: "append", file: "f", content: "new\n" }] })
  const { status, stderr } = commandIn(root)(["apply"], batch, { NODE_OPTIONS: "--no-addons" })
  expect([status, readFiles(root)]).toEqual([0, { f: "old\nnew\n" }])
  expect(stderr).toContain("There is no file lock on this system")
})
