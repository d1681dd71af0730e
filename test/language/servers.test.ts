// The life of a server, on real processes.
import { spawn, spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { scratch, writeFiles } from "../support/disk.ts"
import { projectOf } from "./project.ts"

const FAKE = path.join(import.meta.dirname, "fake-server.mjs")
const EDITSET = path.join(import.meta.dirname, "../../dist/bin/editset.js")
const FILES = { "a.x": "one\n", "b.x": "é one\n" }
const RENAMED = { "a.x": "two\n", "b.x": "é two\n" }
const RENAME = { file: "a.x", old: "one", line: 1, new: "two" }

// A process that has ended counts as gone, even if nobody has collected it yet.
const isRunning = (pid) => /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim())
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 })

function fakeServer(behaviour = "behaves") {
  const folder = scratch()
  const started = () => fs.readdirSync(folder).filter((name) => /^\d+$/.test(name))
  return {
    command: `"${process.execPath}" "${FAKE}" "${folder}" ${behaviour}`,
    started,
    running: () => started().filter(isRunning),
    heard: (word) => eventually(() => expect(fs.readFileSync(path.join(folder, started()[0]), "utf8")).toContain(word)),
    go: () => writeFiles(folder, { go: "" })
  }
}

async function served(behaviour?, options = {}, files: object = FILES) {
  const server = fakeServer(behaviour)
  return { server, project: await projectOf(files, { languageServers: { "x,y": server.command }, ...options }) }
}

describe("a declared server", { timeout: 60_000 }, () => {
  test("starts on first use, is used again, and ends with the workspace", async () => {
    const { server, project } = await served()
    await project.batch({ op: "create", file: "c.y", content: "one\n" })
    expect(server.started()).toEqual([])
    await project.renames(RENAME, { ...RENAMED, "c.y": "two\n" })
    await project.renames({ ...RENAME, old: "two", new: "one" }, { ...FILES, "c.y": "one\n" })
    expect(server.started()).toHaveLength(1)
    await project.close()
    await eventually(() => expect(server.running()).toEqual([]))
  })

  test.each(["indexes", "repeats"])("that %s gives the whole rename", async (behaviour) => {
    await (await served(behaviour)).project.renames(RENAME, RENAMED)
  })

  test("that only pushes diagnostics gives a verdict", async () => {
    const { project } = await served("pushes")
    const append = (content) =>
      project.call("batch_edit", { operations: [{ op: "append", file: "a.x", content }], typecheck: "report" })
    expect((await append("fault\n")).data).toMatchObject({ typecheck: "errors" })
    expect((await append("fine\n")).data).toMatchObject({ typecheck: "clean" })
  })

  test.each(["moves", "moves-first"])("that %s a file along with the name is followed", async (behaviour) => {
    const { project } = await served(behaviour)
    await project.renames(RENAME, { ...RENAMED, "a.x": undefined, "two.x": "two\n" })
  })

  test("that counts bytes is refused", async () => {
    const { project } = await served("counts-bytes")
    expect(await project.refuses(RENAME, "LANGUAGE_SERVER_FAILED")).toContain('b.x:1, where "one" does not stand')
  })

  test("that crashes is a refusal, and is started again", async () => {
    const { project } = await served("crashes")
    expect(await project.refuses(RENAME, "LANGUAGE_SERVER_FAILED")).toContain("stopped (exit 3): out of memory")
    await project.renames(RENAME, RENAMED)
  })

  test("that hangs is a refusal, and is killed", async () => {
    const { server, project } = await served("hangs", { languageServerLimits: { deadlineMs: 5000 } })
    expect(await project.refuses(RENAME, "LANGUAGE_SERVER_FAILED")).toContain("no answer within 5 s")
    await eventually(() => expect(server.running()).toEqual([]))
    await project.renames(RENAME, RENAMED)
  })

  test("hears of a cancelled call, which writes nothing", async () => {
    const { server, project } = await served("hangs")
    const controller = new AbortController()
    const operations = [{ op: "rename", ...RENAME }]
    const call = project.call("batch_edit", { operations }, { signal: controller.signal }).catch(() => "cancelled")
    await server.heard("asked")
    controller.abort()
    expect(await call).toBe("cancelled")
    await server.heard("cancelled")
    expect(project.files()).toEqual(FILES)
  })

  test("does not hold the lock, and is asked again about a file that changed meanwhile", async () => {
    const { server, project } = await served("waits")
    const renaming = project.rename(RENAME)
    await server.heard("asked")
    expect((await project.batch({ op: "prepend", file: "b.x", content: "first\n" })).success).toBe(true)
    server.go()
    expect((await renaming).text).toMatch(/^batch_edit ✓/)
    expect(project.files()).toEqual({ ...RENAMED, "b.x": "first\né two\n" })
  })

  test("stops when idle", async () => {
    const { server, project } = await served("behaves", { languageServerLimits: { idleMs: 50 } })
    await project.renames(RENAME, RENAMED)
    await eventually(() => expect(server.running()).toEqual([]))
    await server.heard("shutdown")
    await project.renames({ ...RENAME, old: "two", new: "one" }, FILES)
  })

  test("is one of at most four, however many projects ask at once", async () => {
    const folders = ["a", "b", "c", "d", "e", "f"]
    const { server, project } = await served(
      "behaves",
      {},
      Object.fromEntries(folders.map((name) => [`${name}/a.x`, "one\n"]))
    )
    for (const folder of folders) spawnSync("git", ["init", "-q", folder], { cwd: project.root })
    const operations = [{ op: "rename", ...RENAME }]
    await Promise.all(folders.map((folder) => project.call("batch_edit", { path: folder, operations })))
    expect(project.files()).toMatchObject(Object.fromEntries(folders.map((name) => [`${name}/a.x`, "two\n"])))
    expect(server.started().length).toBeGreaterThanOrEqual(6)
    await eventually(() => expect(server.running()).toHaveLength(4))
  })

  test("does not outlive a killed editset", async () => {
    const server = fakeServer("hangs")
    const root = scratch()
    writeFiles(root, FILES)
    const flags = ["--root", root, "--state-dir", scratch(), "--language-server", `x=${server.command}`]
    const editset = spawn(process.execPath, [EDITSET, "apply", ...flags])
    onTestFinished(() => void editset.kill("SIGKILL"))
    editset.stdin.end(JSON.stringify({ operations: [{ op: "rename", ...RENAME }] }))
    await server.heard("asked")
    expect(server.running()).toHaveLength(1)
    editset.kill("SIGKILL")
    await eventually(() => expect(server.running()).toEqual([]))
  })

  test("does not start without commands, but a bundled one does", async () => {
    const { server, project } = await served(
      "behaves",
      { commands: false },
      { ...FILES, "a.js": "let one\n", "a.go": "var one int\n" }
    )
    expect(await project.refuses(RENAME, "NO_LANGUAGE_SERVER")).toContain("--no-commands")
    await project.refuses({ ...RENAME, file: "a.go" }, "NO_LANGUAGE_SERVER")
    await project.renames({ ...RENAME, file: "a.js" }, { "a.js": "let two\n" })
    expect(server.started()).toEqual([])
  })
})

test("without a server, the refusal names what to install and the textual way", async () => {
  const project = await projectOf({ "a.rb": "def one\nend\n", "a.go": "package a\n\nvar one int\n" })
  const ruby = await project.refuses({ file: "a.rb", symbol: "one", new: "two" }, "NO_LANGUAGE_SERVER")
  expect(ruby).toMatch(/--language-server rb=ruby-lsp[^]*substitute/)
  vi.stubEnv("PATH", scratch())
  onTestFinished(() => void vi.unstubAllEnvs())
  const go = await project.refuses({ file: "a.go", symbol: "one", new: "two" }, "NO_LANGUAGE_SERVER")
  expect(go).toMatch(/go install [^]*substitute/)
})
