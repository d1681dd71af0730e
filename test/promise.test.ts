import { spawnSync } from "node:child_process"
import { openWorkspace } from "editset/promise"
import { layerMemory, MemoryDisk } from "editset/testing"
import { expect, test } from "vitest"
import { readFiles, scratch } from "./support/disk.ts"
import { REPOSITORY } from "./support/server.ts"
import { node, replace, workspaceOf } from "./support/workspace.ts"

const operations: any = [replace("a.txt", "a", "A")]

test("every tool but run_command works on a disk in memory", async () => {
  const disk = new MemoryDisk({ "src/a.ts": "export const a = 1\n", "out/a.ts": "a\n", ".gitignore": "out\n" })
  const tools = await openWorkspace({ root: disk.root, layer: layerMemory(disk) })
  const rename: any = [{ op: "substitute", include: ["*.ts"], old: "a", new: "b", word: true }]
  const results = [
    await tools.listDir({ max_depth: 2 }),
    await tools.searchFiles({ pattern: "a", word: true }),
    await tools.batchEditCheck({ operations: rename }),
    await tools.batchEdit({ operations: rename }),
    await tools.editFile({ file: "src/a.ts", old: "1", new: "2" }),
    await tools.writeFile({ file: "c.txt", content: "c\n" }),
    await tools.applyPatch({ patch: "--- a/c.txt\n+++ b/c.txt\n@@ -1 +1 @@\n-c\n+C\n" }),
    await tools.showChanges(),
    await tools.readFile({ file: "c.txt" }),
    await tools.fileBytes({ file: "c.txt", expected: "C\n" })
  ]
  const listed = await tools.listCheckpoints()
  results.push(await tools.batchRollback({ checkpoint: listed.data.checkpoints![0].id }))
  expect([...results, listed].map(({ text }) => /^(\w+) ✓/.exec(text)?.[1] ?? text).sort()).toEqual(
    tools.tools.map(({ name }) => name).sort()
  )
  expect(disk.files()).toMatchObject({ "src/a.ts": "export const b = 2\n", "out/a.ts": "a\n", "c.txt": "c\n" })
  await tools.close()
})

test("run_command is off unless asked for, and a read-only workspace writes nothing", async () => {
  expect((await (await workspaceOf()).runCommand({ command: "echo hi" })).text).toContain("run_command is turned off")
  expect((await (await workspaceOf({}, { runCommand: true })).runCommand({ command: "echo hi" })).data.stdout).toBe(
    "hi\n"
  )
  const reader = await workspaceOf({ "a.txt": "a\n" }, { readOnly: true })
  expect((await reader.batchEdit({ operations })).success).toBe(false)
  expect((await reader.batchEditCheck({ operations })).data.ok).toBe(true)
  expect([reader.files(), readFiles(reader.stateDir)]).toEqual([{ "a.txt": "a\n" }, {}])
})

test("an aborted call is undone, and rejects with the reason", async () => {
  const project = await workspaceOf({ "a.txt": "a\n" }, { verify: { slow: node("setTimeout(() => {}, 60000)") } })
  const controller = new AbortController()
  const onProgress = () => controller.abort(new Error(`enough: ${project.files()["a.txt"]}`))
  await expect(
    project.batchEdit({ operations, verify: "slow" }, { signal: controller.signal, onProgress })
  ).rejects.toThrow("enough: A")
  await expect(project.batchEdit({ operations }, { signal: controller.signal })).rejects.toThrow("enough")
  expect(project.files()).toEqual({ "a.txt": "a\n" })
})

test("closing waits for the calls under way, and refuses later ones", async () => {
  const project = await workspaceOf({ "a.txt": "a\n" }, { verify: { slow: node("setTimeout(() => {}, 200)") } })
  const running = project.batchEdit({ operations, verify: "slow" })
  await project[Symbol.asyncDispose]()
  expect((await running).success).toBe(true)
  await expect(project.listDir()).rejects.toThrow("closed")
})

test("a root that is no directory rejects", async () => {
  await expect(openWorkspace({ root: `${scratch()}/missing` })).rejects.toThrow("not an existing directory")
})

test("a process that used the parser exits without closing", () => {
  const [root, stateDir] = [scratch(), scratch()]
  const script = `
    const { openWorkspace } = await import("editset/promise")
    const workspace = await openWorkspace({ root: process.argv[1], stateDir: process.argv[2] })
    console.log((await workspace.writeFile({ file: "a.ts", content: "const (" })).text)`
  const args = ["--input-type=module", "-e", script, root, stateDir]
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: REPOSITORY, encoding: "utf8", timeout: 60_000 })
  expect([status, stdout]).toEqual([0, expect.stringContaining("SYNTAX_ERROR")])
})
