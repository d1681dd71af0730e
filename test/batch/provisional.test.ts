// A batch with a check stands only once it has passed: through crashes, and beside other writers.
import { once } from "node:events"
import fs from "node:fs"
import { createServer } from "node:net"
import { describe, expect, it } from "@effect/vitest"
import { Deferred, Effect, Fiber, Layer, References } from "effect"
import { TestClock } from "effect/testing"
import { onTestFinished, test, vi } from "vitest"
import { Shell } from "../../src/batch/shell.ts"
import { Linter } from "../../src/lint/linter.ts"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { Host } from "../../src/workspace/host.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { on } from "../support/memory.ts"
import { coin } from "../support/property.ts"
import { BIN, commandIn, serve } from "../support/server.ts"
import { node, replace, workspaceOf } from "../support/workspace.ts"

const OLD = { "a.txt": "old\n2\n3\n4\n5\n", "gone.txt": "gone\n", "from.txt": "moved\n" }
const NEW = { "a.txt": "new\n2\n3\n4\n5\nlinted\n", "dir/made.txt": "1\n2\n", "to.txt": "moved\n" }
const BATCH = {
  verify: "check",
  operations: [
    replace("a.txt", "old", "new"),
    { op: "delete", file: "gone.txt" },
    { op: "create", file: "dir/made.txt", content: "1\n2\n" },
    { op: "move", file: "from.txt", to: "to.txt" }
  ]
}

const linter = Layer.succeed(Linter, {
  lint: (_, files) => {
    const linted = files
      .filter(({ file }) => file === "a.txt")
      .map(({ file, after }) => ({ file, text: `${after}linted\n`, fixed: [], remaining: [], removedImports: [] }))
    return Effect.succeed({ files: linted, warnings: [] })
  }
})

/** Runs `calls` as one process in memory, whose linter adds a line and whose verify command is `exitCode`. */
function inProcess<A>(disk, exitCode: Effect.Effect<number>, calls: Effect.Effect<A, never, any>, fault?) {
  const output = { stdout: "", stderr: "", timed_out: false, truncated: false }
  return calls.pipe(
    Effect.provide(linter),
    Effect.provideService(Shell, { run: () => Effect.map(exitCode, (exit_code) => ({ ...output, exit_code })) }),
    Effect.updateService(Host, (host) => ({ ...host, verify: { check: "" } })),
    Effect.provide(layerMemory(disk, fault)),
    Effect.provideService(References.MinimumLogLevel, "None")
  ) as Effect.Effect<A>
}

/** The result of `start`, or nothing if it halts at its Nth file call. */
const haltingAt = Effect.fnUntraced(function* (at, start: (fault) => Effect.Effect<any>) {
  const reached = yield* Deferred.make<undefined>()
  const fiber = yield* Effect.forkDetach(start({ at, kind: "halt", onReached: Deferred.succeed(reached, undefined) }))
  return yield* Effect.raceFirst(Deferred.await(reached), Fiber.join(fiber))
})

const crashedInVerify = Effect.gen(function* () {
  const disk = new MemoryDisk(OLD)
  const verifying = yield* Deferred.make<void>()
  const hang = Effect.andThen(Deferred.succeed(verifying, undefined), Effect.never)
  yield* Effect.forkDetach(inProcess(disk, hang, TOOLS.batch_edit.run(BATCH)))
  yield* Deferred.await(verifying)
  return disk
})

describe("after a crash", () => {
  it.live.each([0, 1])("at any file call, with a power cut, only a batch that passed stands: exit %i", (code) =>
    Effect.gen(function* () {
      for (let at = 1, result; result === undefined; at++) {
        const disk = new MemoryDisk(OLD)
        let hasPassed = false
        const verify = Effect.sync(() => ((hasPassed = code === 0), code))
        result = yield* haltingAt(at, (fault) => inProcess(disk, verify, TOOLS.batch_edit.run(BATCH), fault))
        disk.powerCut(at % 3 === 0 ? () => false : coin(at))
        yield* on(disk, "list_dir")
        expect(result?.success ? [NEW] : hasPassed ? [OLD, NEW] : [OLD], `call ${at}`).toContainEqual(disk.files())
        expect((yield* on(disk, "list_dir")).data.notices).toBeUndefined()
      }
    })
  )

  it.live("a recovery that is cut off in turn is finished by the next", () =>
    Effect.gen(function* () {
      for (let at = 1, result; result === undefined; at++) {
        const disk = yield* crashedInVerify
        result = yield* haltingAt(at, (fault) => on(disk, "list_dir", {}, fault))
        disk.powerCut(coin(at))
        yield* on(disk, "list_dir")
        expect(disk.files(), `call ${at}`).toEqual(OLD)
      }
    })
  )

  it.live("the notice names a checkpoint that brings the batch back, lint included", () =>
    Effect.gen(function* () {
      const disk = yield* crashedInVerify
      disk.write({ "other.txt": "mine\n" })
      const [notice, ...more] = (yield* on(disk, "list_dir")).data.notices
      expect([notice, more]).toEqual([expect.stringMatching(/before it had passed .* rolled back/), []])
      expect(disk.files()).toEqual({ ...OLD, "other.txt": "mine\n" })
      yield* on(disk, "batch_rollback", { checkpoint: /batch_rollback (c_\w+)/.exec(notice)![1] })
      expect(disk.files()).toEqual({ ...NEW, "other.txt": "mine\n" })
    })
  )

  it.live.each([{ "a.txt": `${NEW["a.txt"]}mine\n` }, { "dir/made.txt": "1\n" }, { "dir/mine.txt": "mine\n" }])(
    "later work is spared, and the batch is listed as interrupted: %j",
    (work) =>
      Effect.gen(function* () {
        const disk = yield* crashedInVerify
        disk.write(work)
        const { data } = yield* on(disk, "list_checkpoints")
        expect(data.notices).toEqual([expect.stringContaining("nothing was touched")])
        expect(data.checkpoints).toMatchObject([{ state: "interrupted" }])
        expect(disk.files()).toEqual({ ...NEW, ...work })
      })
  )
})

it.live("whichever file call fails, the reply still holds after a restart", () =>
  Effect.gen(function* () {
    for (let at = 1, isReached = true; isReached; at++) {
      const disk = new MemoryDisk(OLD)
      isReached = false
      const fault = { at, kind: "fail-once", onReached: Effect.sync(() => (isReached = true)) }
      const { success } = yield* inProcess(disk, Effect.succeed(0), TOOLS.batch_edit.run(BATCH), fault)
      yield* on(disk, "list_dir")
      expect(Object.keys(disk.files()).sort(), `call ${at}`).toEqual(Object.keys(success ? NEW : OLD).sort())
    }
  })
)

it.effect("behind a long verify, a plain edit is refused at the lock's limit and a verified one waits", () =>
  Effect.gen(function* () {
    const disk = new MemoryDisk(OLD)
    const [verifying, exitCode] = [yield* Deferred.make<void>(), yield* Deferred.make<number>()]
    const start = (args) => Effect.forkChild(TOOLS.batch_edit.run(args))
    const operations = [{ op: "create", file: "b.txt", content: "b\n" }]
    const calls = Effect.gen(function* () {
      yield* start(BATCH)
      yield* Deferred.await(verifying)
      const [plain, verified] = [yield* start({ operations }), yield* start({ operations, verify: "check" })]
      while (plain.pollUnsafe() === undefined) yield* TestClock.adjust("10 seconds")
      expect((yield* Fiber.join(plain)).text).toContain("still running after 30 s")
      yield* Deferred.succeed(exitCode, 0)
      yield* Fiber.join(verified)
    })
    yield* inProcess(disk, Effect.andThen(Deferred.succeed(verifying, undefined), Deferred.await(exitCode)), calls)
    expect(disk.files()).toEqual({ ...NEW, "b.txt": "b\n" })
  })
)

const until = (holds) => vi.waitUntil(holds, { timeout: 60_000, interval: 10 })

/** A check that fails on "BAD" in `file`, and looks only once `open` has been called. */
function gatedCheck(file) {
  const marks = scratch().replaceAll("\\", "/")
  const command = node(
    `fs.writeFileSync('${marks}/started', ''); setInterval(() => fs.existsSync('${marks}/open') && process.exit(+/BAD/.test(fs.readFileSync('${file}'))), 10)`
  )
  const open = () => fs.writeFileSync(`${marks}/open`, "")
  return { command, open, started: () => until(() => fs.existsSync(`${marks}/started`)) }
}

describe("beside other writers", () => {
  const FILES = { "sub/a.txt": "old\n", "b.txt": "old\n" }
  const sound = { operations: [replace("b.txt", "old", "new")], verify: "check" }

  test("of two verified batches, only the faulty one is undone", async () => {
    const check = gatedCheck("sub/a.txt")
    const { call, files } = await workspaceOf(FILES, { verify: { check: check.command } })
    const faulty = call("batch_edit", { operations: [replace("sub/a.txt", "old", "BAD")], verify: "check" })
    await check.started()
    const results = await Promise.all([faulty, call("batch_edit", sound, { onProgress: check.open })])
    expect(results.map(({ success }) => success)).toEqual([false, true])
    expect(files()).toEqual({ ...FILES, "b.txt": "new\n" })
  })

  test.each([
    ["an edit from the same workspace", "edit_file", undefined],
    ["an edit from a root inside", "edit_file", "sub"],
    ["an undo", "batch_rollback", undefined]
  ])("%s waits for the verdict, and reads do not", async (_, tool, inside) => {
    const check = gatedCheck("sub/a.txt")
    const owner = await workspaceOf({ ...FILES, "sub/a.txt": "BAD\n" }, { verify: { check: check.command } })
    const { stateDir } = owner
    const other = inside ? await workspaceOf({}, { root: `${owner.root}/${inside}`, stateDir }) : owner
    const { checkpoint } = (await owner.edit(replace("sub/a.txt", "BAD", "old"))).data
    const verified = owner.call("batch_edit", sound)
    await check.started()
    expect((await other.call("list_dir", {})).data.notices).toBeUndefined()
    const args =
      tool === "edit_file" ? { file: inside ? "a.txt" : "sub/a.txt", old: "old", new: "BAD" } : { checkpoint }
    const written = other.call(tool, args, { onProgress: check.open })
    expect(await Promise.all([verified, written])).toMatchObject([{ success: true }, { success: true }])
    expect(owner.files()).toEqual({ "sub/a.txt": "BAD\n", "b.txt": "new\n" })
    expect(fs.readdirSync(`${stateDir}/pending`)).toEqual([])
  })

  test("a required type check has the project to itself too", async () => {
    const tsconfig = JSON.stringify({ compilerOptions: { strict: true } })
    const sources = {
      "a.ts": "export const a: number = 1\n",
      "b.ts": 'import { a } from "./a"\nexport const b: number = a\n'
    }
    const { call, files } = await workspaceOf({ "tsconfig.json": tsconfig, ...sources })
    let faulty: Promise<any> | undefined
    const onProgress = () => (faulty ??= call("edit_file", { file: "a.ts", old: "number = 1", new: 'string = ""' }))
    const operations = [{ op: "append", file: "b.ts", content: "export const c: number = a\n" }]
    const { data } = await call("batch_edit", { operations, typecheck: "require" }, { onProgress })
    expect([data.typecheck, (await faulty).success]).toEqual(["clean", true])
    expect(files()).toMatchObject({
      "a.ts": expect.stringContaining("string"),
      "b.ts": expect.stringContaining("const c")
    })
  })

  test("a verify command can itself edit and verify with editset", async () => {
    const stateDir = scratch()
    const batch = `${scratch({ batch: JSON.stringify([replace("sub/a.txt", "old", "inner")]) })}/batch`
    const check = `"${process.execPath}" "${BIN}" apply "${batch}" --state-dir "${stateDir}" --verify "exit 0"`
    const { call, files } = await workspaceOf(FILES, { stateDir, verify: { check } })
    expect((await call("batch_edit", sound)).success).toBe(true)
    expect(files()).toEqual({ "sub/a.txt": "inner\n", "b.txt": "new\n" })
  })
})

describe.skipIf(process.platform === "win32")("when the server is killed", () => {
  /** A command with a child that ignores SIGTERM, and holds a connection open for as long as it lives. */
  async function stubbornCommand() {
    const path = `${scratch()}/socket`
    const listener = createServer().listen(path)
    onTestFinished(() => void listener.close())
    const connected = once(listener, "connection")
    const script = `process.on('SIGTERM', () => {}); net.connect('${path}'); setTimeout(process.exit, 120000)`
    return { command: `${node(script)} & wait`, connected }
  }

  test("verify ends, and only then does another process take the batch back", async () => {
    const root = scratch({ f: "old\n" })
    const { command, connected } = await stubbornCommand()
    const { call, pid, stateDir, ended } = await serve(root, { flags: ["--verify", `check=${command}`] })
    void call("batch_edit", { operations: [replace("f", "old", "new")], verify: "check" }).catch(() => {})
    const [socket] = await connected
    const editset = commandIn(root, stateDir)
    expect([editset(["log"]).status, readFiles(root)]).toEqual([0, { f: "new\n" }])
    process.kill(pid, "SIGKILL")
    await Promise.all([ended, once(socket, "close")])
    const { stdout, stderr } = editset(["log"])
    expect([stdout + stderr, readFiles(root)]).toEqual([expect.stringContaining("rolled back"), { f: "old\n" }])
  })

  test("run_command ends", async () => {
    const { command, connected } = await stubbornCommand()
    const { call, pid } = await serve(scratch(), { flags: ["--tools", "run_command"] })
    void call("run_command", { command }).catch(() => {})
    const [socket] = await connected
    process.kill(pid, "SIGKILL")
    await once(socket, "close")
    expect(socket.destroyed).toBe(true)
  })
})
