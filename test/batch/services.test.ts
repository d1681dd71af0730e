// The library's promises, under Layers that a program swaps or hands on.
import fs from "node:fs"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
import * as editset from "editset"
import * as mcp from "editset/mcp"
import { layer, layerWalkingFinder } from "editset/node"
import { openWorkspace } from "editset/promise"
import { layerMemory, MemoryDisk } from "editset/testing"
import { Context, Effect, FileSystem, Layer, Path } from "effect"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { commandIn } from "../support/server.ts"
import { node, replace, workspaceOf } from "../support/workspace.ts"

const { Finder, Host, Linter, Shell, StateFolder, SyntaxChecker } = editset
const { batchApply, checkBatch, createCheckpoint, planBatch, rollback }: any = editset
const FILES = { "a.txt": "a\n" }
const operations: any = [replace("a.txt", "a", "A")]
const run = (effect, services): Promise<any> => Effect.runPromise(Effect.provide(effect, services) as any)

/** Only the services that `BatchServices` names. */
const forwarded = (services): any =>
  Layer.effectContext(
    Effect.map(
      Layer.build(services) as any,
      Context.pick(FileSystem.FileSystem, Path.Path, Finder, Host, Linter, Shell, StateFolder, SyntaxChecker) as any
    )
  )

async function withClient(services, options, work) {
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair()
  const client = new Client({ name: "test", version: "1" })
  const session = Effect.promise(() => client.connect(clientEnd).then(() => work(client)))
  return run(session, Layer.provide(mcp.layer(serverEnd, options), services))
}

test("misuse is refused by name, and writes nothing", async () => {
  const root = scratch(FILES)
  const services = layer({ stateDir: scratch() })
  const dry = await run(batchApply(root, operations, { dry_run: true }), services)
  expect(dry.preflight.errors).toMatchObject([
    { message: expect.stringContaining("dry_run"), hint: expect.stringContaining("checkBatch") }
  ])
  expect((await run(batchApply(root, operations, { allow: 7 }), services)).error).toContain("allow")
  expect((await run(batchApply(undefined, operations), services)).error).toContain("root must be a string")
  expect((await run(batchApply(root, operations[0]), services)).error).toContain("list of operations")
  expect((await run(checkBatch(root, null), services)).blocking).toBe(true)
  await expect(run(planBatch(root, operations, { alow: [] }), services)).rejects.toThrow("alow")
  await expect(run(createCheckpoint(root, undefined), services)).rejects.toThrow("list of operations")
  expect(readFiles(root)).toEqual(FILES)

  const { checkpoint } = await run(batchApply(root, operations, { lint: undefined }), services)
  expect(await run(rollback(root, undefined), services)).toMatchObject({ ok: false, valid: false })
  expect((await run(rollback(root, checkpoint, { on_conflict: "force" }), services)).error).toContain("on_conflict")
  expect((await run(rollback(root, checkpoint, { dryRun: true }), services)).error).toContain("dryRun")
  expect(readFiles(root)).toEqual({ "a.txt": "A\n" })
})

test("a restriction that is misspelt or misplaced is refused, not ignored", async () => {
  await expect(workspaceOf(FILES, { read_only: true })).rejects.toThrow("read_only")
  await expect(run(Effect.void, layer({ noCommands: true } as any))).rejects.toThrow("noCommands")
  await expect(withClient(layerMemory(new MemoryDisk({})), { readOnly: true }, () => {})).rejects.toThrow("readOnly")
  await expect(openWorkspace({} as any)).rejects.toThrow("root must be a string")
  const project = await workspaceOf(FILES)
  await expect(project.batchEdit({ operations }, { dryRun: true } as any)).rejects.toThrow("dryRun")
  expect(project.files()).toEqual(FILES)
})

test.for([
  ["as given", (services) => services],
  ["handed on", forwarded]
])("read-only services write nothing, %s", async ([, wrap]: any) => {
  const root = scratch(FILES)
  const stateDir = scratch()
  const services = wrap(layer({ stateDir, roots: [root], readOnly: true }))
  expect((await run(batchApply(root, operations), services)).error).toContain("FILE_READ_ONLY")
  expect((await run(checkBatch(root, operations), services)).draft).toBeUndefined()
  await expect(run(createCheckpoint(root, operations), services)).rejects.toThrow("read-only")
  expect((await run(rollback(root, '{"version":1,"entries":{"a.txt":null}}'), services)).error).toContain("read-only")
  const workspace = await workspaceOf({}, { root, layer: services, readOnly: false })
  expect((await workspace.edit(...operations)).success).toBe(false)
  const { tools } = await withClient(services, {}, (client) => client.listTools())
  expect(tools.map(({ name }) => name)).not.toContain("batch_edit")
  expect([readFiles(root), fs.readdirSync(stateDir)]).toEqual([FILES, []])
})

test("services that are handed on keep their checks, and guard their state folder", async () => {
  const root = scratch(FILES)
  const services = forwarded(layer({ stateDir: `${root}/state`, verify: { fail: node("process.exit(3)") } }))
  expect((await run(batchApply(root, operations, { verify: "fail" }), services)).verify.exit_code).toBe(3)
  const intrusion = [{ op: "create", file: "state/x", content: "" }]
  expect((await run(batchApply(root, intrusion), services)).error).toContain("PATH_REFUSED")
})

test("services that are built by hand take their restrictions from layerHost", async () => {
  const disk = new MemoryDisk({ ...FILES, ".env": "KEY=1\n" })
  const services = Layer.mergeAll(
    editset.layerHost({ protect: [".env"] }),
    layerWalkingFinder,
    Linter.layerNone,
    Shell.layerNone,
    SyntaxChecker.layerNone
  ).pipe(
    Layer.provideMerge(StateFolder.layerInProcess("/state")),
    Layer.provideMerge(Layer.merge(Layer.succeed(FileSystem.FileSystem, disk.fileSystem), Path.layer))
  )
  expect((await run(batchApply(disk.root, [{ op: "delete", file: ".env" }]), services)).error).toContain("protected")
  expect((await run(batchApply(disk.root, operations), services)).success).toBe(true)
  expect(disk.files()).toEqual({ "a.txt": "A\n", ".env": "KEY=1\n" })
})

test("a workspace's commands and verify hold for a Layer that it is given", async () => {
  const verify = { mark: node("fs.writeFileSync('ran', '')") }
  const off = await workspaceOf(FILES, { layer: layer({ stateDir: scratch(), verify }), commands: false })
  expect((await off.batchEdit({ operations, verify: "mark" })).success).toBe(false)
  expect(off.files()).toEqual(FILES)
  const on = await workspaceOf(FILES, { layer: layer({ stateDir: scratch() }), verify })
  expect((await on.batchEdit({ operations, verify: "mark" })).success).toBe(true)
  expect(on.files()).toEqual({ "a.txt": "A\n", ran: "" })
})

test.each([
  [{}, {}, false],
  [{ commands: true }, {}, false],
  [{ runCommand: true }, {}, true],
  [{ tools: ["run_command"] }, {}, true],
  [{ runCommand: true, tools: ["read_file"] }, {}, false],
  [{ runCommand: true, commands: false }, {}, false],
  [{ runCommand: true }, { commands: false }, false],
  [{ runCommand: true }, { readOnly: true }, false]
])("the MCP Layer with %j, on services with %j, offers run_command: %s", async (options, host, isOffered) => {
  const services = layer({ roots: [scratch()], stateDir: scratch(), ...host })
  const { tools } = await withClient(services, options, (client) => client.listTools())
  expect(tools.some(({ name }) => name === "run_command")).toBe(isOffered)
})

test("a Shell that throws fails verify, and the batch is undone", async () => {
  const root = scratch(FILES)
  const shell = { run: () => Effect.die(new Error("no shell today")) }
  const applying = Effect.provideService(batchApply(root, operations, { verify: "test" }), Shell, shell)
  const { verify } = await run(applying, layer({ stateDir: scratch(), verify: { test: "exit 0" } }))
  expect(verify).toMatchObject({ rolled_back: true, output: expect.stringContaining("no shell today") })
  expect(readFiles(root)).toEqual(FILES)
})

test("the MCP Layer serves a disk in memory, with a SyntaxChecker of the host's own", async () => {
  const disk = new MemoryDisk({ "a.ts": "let a\n" })
  const verdictOn = ({ text }): any =>
    text.includes("var") ? { kind: "broken", line: 1, column: 1, message: "var is banned" } : { kind: "parses" }
  const checker = Layer.succeed(SyntaxChecker, { check: (sources) => Effect.succeed(sources.map(verdictOn)) })
  await withClient(Layer.merge(layerMemory(disk), checker), { tools: ["batch_edit"] }, async (client) => {
    const edit = (text) =>
      client.callTool({ name: "batch_edit", arguments: { operations: [replace("a.ts", "let a", text)] } })
    expect((await client.listTools()).tools).toMatchObject([{ name: "batch_edit" }])
    expect(await edit("var a")).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("var is banned") }]
    })
    expect(disk.files()).toEqual({ "a.ts": "let a\n" })
    expect((await edit("let (")).isError).toBeUndefined()
  })
  expect(disk.files()).toEqual({ "a.ts": "let (\n" })
})

test("the server answers a ping between the slow steps of a call", async () => {
  let answered = false
  let stepsBeforeAnswer = 0
  let ping
  const slowStep = Effect.sync(() => {
    if (answered) return
    stepsBeforeAnswer++
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)
  })
  const check = Effect.fnUntraced(function* (sources) {
    yield* Effect.yieldNow
    if (sources.length > 0) setImmediate(() => ping())
    for (let step = 0; step < 50; step++) yield* slowStep
    return sources.map(() => ({ kind: "parses" }))
  })
  const services = Layer.merge(layerMemory(new MemoryDisk({})), Layer.succeed(SyntaxChecker, { check } as any))
  await withClient(services, {}, (client) => {
    ping = () => client.ping().then(() => (answered = true))
    return client.callTool({ name: "write_file", arguments: { file: "a.ts", content: "let a\n" } })
  })
  expect(answered).toBe(true)
  expect(stepsBeforeAnswer).toBeLessThan(5)
})

test("a draft that cannot be saved is logged on the server's stderr, never its stdout", () => {
  const params = { name: "batch_edit_check", arguments: { operations } }
  const request = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`
  const { stdout, stderr } = commandIn(scratch(FILES), scratch({ drafts: "a file" }))(["mcp"], request)
  expect(JSON.parse(stdout).result.content[0].text).toContain("would apply")
  expect(stderr).toContain("A draft could not be saved")
})
