import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { describeWith } from "../support/programs.ts"
import { commandIn, REPOSITORY } from "../support/server.ts"

/** Runs `body` with a `workspace` on the built package, and gives what it printed. */
async function run(runtime, options, body, flags: Array<string> = []) {
  const script = `import("editset/promise").then(async ({ openWorkspace }) => {
    const workspace = await openWorkspace(${JSON.stringify(options)})
    ${body}
  })`
  return promisify(execFile)(runtime, [...flags, "-e", script], { cwd: REPOSITORY })
}

/** Each command line appends to one file at the same time. It gives what they printed, once no line was lost. */
async function race(...commands: Array<Array<string>>) {
  const options = { root: scratch({ log: "" }), stateDir: scratch() }
  const appending = (name) => `
    const append = (content) => workspace.batchEdit({ operations: [{ op: "append", file: "log", content }] })
    const ready = () => require("node:fs").readdirSync(workspace.root).filter((file) => file.endsWith(".ready"))
    require("node:fs").writeFileSync(workspace.root + "/${name}.ready", "")
    while (ready().length < ${commands.length}) await new Promise((resolve) => setTimeout(resolve, 5))
    for (let count = 0; count < 40; count++) {
      const result = await append("${name} " + count + "\\n")
      if (!result.success) console.log(result.text)
    }`
  const outputs = await Promise.all(
    commands.map(([runtime, ...flags], at) => run(runtime, options, appending(at), flags))
  )
  expect(new Set(readFiles(options.root).log.trim().split("\n")).size).toBe(40 * commands.length)
  return outputs.map(({ stdout, stderr }) => stdout + stderr)
}

describeWith("bun", "under Bun", () => {
  test("no edit is lost beside another Bun and a Node", async () => {
    expect(await race(["bun"], ["bun"], [process.execPath])).toEqual(["", "", ""])
  })

  test.runIf(process.platform === "linux")("without its own lock, it does not crash in the addon", async () => {
    const preload = 'require("bun:ffi").dlopen = () => { throw new Error("No such library.") }'
    const bare = ["bun", "--preload", `${scratch({ "bare.cjs": preload })}/bare.cjs`]
    for (const output of await race(bare, bare)) expect(output).toMatch(/^.*addon did not load.*\n$/)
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

test.runIf(process.platform === "linux")(
  "on Alpine no edit is lost, even beside a process of another system",
  async () => {
    // The addon's loader knows Alpine by this file.
    const preload = `const fs = require("fs"), { existsSync } = fs
    fs.existsSync = (path) => path === "/etc/alpine-release" || existsSync(path)`
    const alpine = [process.execPath, "--require", `${scratch({ "alpine.cjs": preload })}/alpine.cjs`]
    expect(await race(alpine, alpine, [process.execPath])).toEqual(["", "", ""])
  }
)

describeWith("flock", "where native code cannot be loaded", () => {
  test("no edit is lost, and each process says once what its lock lacks", async () => {
    const plain = [process.execPath, "--no-addons"]
    for (const output of await race(plain, plain)) expect(output).toMatch(/^.*addon did not load.*\n$/)
  })

  test("doctor fails", () => {
    const { status, stdout } = commandIn(scratch())(["doctor"], "", { NODE_OPTIONS: "--no-addons" })
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^✗ file lock .*addon did not load/m)])
  })
})
