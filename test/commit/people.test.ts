// People and other programs act between a crash and its recovery.
import fs from "node:fs"
import { setTimeout } from "node:timers/promises"
import { isDeepStrictEqual as same } from "node:util"
import { describe, expect, it, test } from "@effect/vitest"
import { Deferred, Effect, Layer, Path } from "effect"
import { isDirectory } from "../../src/commit/identity.ts"
import { StateFolder } from "../../src/commit/state-folder.ts"
import { writeJournal } from "../../src/commit/store.ts"
import { layerFileSystem } from "../../src/node/file-system.ts"
import { arbitraryBatch, MemoryDisk } from "../../src/testing/index.ts"
import { scratch, writeFiles } from "../support/disk.ts"
import { on } from "../support/memory.ts"
import { runs } from "../support/property.ts"
import { workspaceOf } from "../support/workspace.ts"

/** A disk on which a batch died at its Nth file call, or nothing if it has fewer. */
const crashed = Effect.fnUntraced(function* (tree, operations, at) {
  const disk = new MemoryDisk(tree)
  const ended = yield* Deferred.make<boolean>()
  const fault = { at, kind: "halt", onReached: Deferred.succeed(ended, true) }
  yield* Effect.forkDetach(
    Effect.andThen(on(disk, "batch_edit", { operations }, fault), Deferred.succeed(ended, false))
  )
  return (yield* Deferred.await(ended)) ? disk : undefined
})

const ACTS = [
  (disk, path) => disk.fileSystem.remove(`/project/${path}`),
  (disk, path) => disk.fileSystem.truncate(`/project/${path}`, 3),
  (disk, path) => disk.fileSystem.truncate(`/project/${path}`, 0),
  (disk, path) => disk.fileSystem.chmod(`/project/${path}`, 0o700),
  (disk, path) => disk.fileSystem.rename(`/project/${path}`, "/project/m0.txt"),
  (disk, path) => Effect.sync(() => disk.write({ [path]: "their own text\n" })),
  (disk, path) => Effect.sync(() => disk.write({ [`${path}.theirs`]: "" }))
]

it.live.prop(
  "whatever someone does after a crash, recovery leaves it or names the checkpoint that brings it back",
  [arbitraryBatch],
  Effect.fnUntraced(function* ([{ tree, operations }]) {
    for (let at = 1; ; at++) {
      const disk = yield* crashed(tree, operations, at)
      if (disk === undefined) return
      const files = Object.keys(disk.files())
      yield* ACTS[at % ACTS.length](disk, files[(at >> 1) % files.length])
      const theirs = disk.snapshot()
      const { text, data } = yield* on(disk, "list_checkpoints")
      if (same(disk.snapshot(), theirs)) continue
      const [{ id, tool, files: changed }] = data.checkpoints
      expect([tool, text.split("\n")[1]]).toEqual(["recovery", expect.stringContaining(`batch_rollback ${id}`)])
      expect(text.split("\n")[1]).toContain(changed[0])
      const undone = yield* on(disk, "batch_rollback", { checkpoint: id })
      expect(disk.snapshot(), `call ${at}: ${undone.text}`).toEqual(theirs)
    }
  }),
  runs(8)
)

describe("recovery touches nothing, and lists the batch as interrupted, when someone", () => {
  const tree = { "a.txt": "a\n", "b.txt": "b\n", "old.txt": "old\n" }
  const operations = [
    { op: "create", file: "pkg/new.txt", content: "1\n2\n3\n" },
    { op: "append", file: "a.txt", content: "more\n" },
    { op: "move", file: "b.txt", to: "c.txt" },
    { op: "delete", file: "old.txt" }
  ]

  it.live.each([
    ["makes a later step's move by hand", (disk) => disk.fileSystem.rename("/project/b.txt", "/project/c.txt")],
    ["deletes what the batch had not reached", (disk) => disk.fileSystem.remove("/project/old.txt")],
    ["adds a file to a new directory", (disk) => Effect.sync(() => disk.write({ "pkg/m.py": "" }))],
    [
      "trims a new file and makes it executable",
      (disk) => Effect.sync(() => disk.write({ "pkg/new.txt": { text: "1\n2\n", mode: 0o755 } }))
    ]
  ])("%s", ([_, act]: any) =>
    Effect.gen(function* () {
      let disk
      for (let at = 1; !disk?.files()["pkg/new.txt"]; at++) disk = yield* crashed(tree, operations, at)
      yield* act(disk)
      const theirs = disk.snapshot()
      const { data } = yield* on(disk, "list_checkpoints")
      expect([data.checkpoints, disk.snapshot()]).toEqual([[expect.objectContaining({ state: "interrupted" })], theirs])
    })
  )
})

it.live("a batch whose putting back failed is never finished by the next call", () =>
  Effect.gen(function* () {
    const operations = [{ op: "append", file: "a", content: "more\n" }]
    let failures = 0
    for (let at = 1; ; at++) {
      const disk = new MemoryDisk({ a: "a\n" })
      const { success, data } = yield* on(disk, "batch_edit", { operations }, { at, kind: "fail-always" })
      if (success) return expect(failures).toBeGreaterThan(0)
      if (data.rollback_failed) failures++
      const { text } = yield* on(disk, "list_dir")
      expect([text, disk.files()]).toEqual([expect.not.stringContaining("stands"), { a: "a\n" }])
    }
  })
)

describe("on the real disk", () => {
  /** A project in which a batch that deletes two files died between them. */
  async function halfDeleted() {
    const outer = scratch({ "project/second": "2\n" })
    const root = `${outer}/project`
    const stateDir = scratch()
    const deleted = (path, text) => ({
      path,
      before: { kind: "file", bytes: Buffer.from(text), mode: 0o644 },
      after: { kind: "absent" }
    })
    const plan: any = { root, changes: [deleted("first", "1\n"), deleted("second", "2\n")], renames: [] }
    const services = Layer.mergeAll(layerFileSystem, Path.layer, StateFolder.layerInProcess(stateDir))
    const { id } = await Effect.runPromise(Effect.provide(writeJournal(plan, { tool: "test" }), services))
    return { outer, root, stateDir, id }
  }

  test("another project in the folder's place is left alone", async () => {
    const { outer, root, stateDir, id } = await halfDeleted()
    writeFiles(outer, { "other/second": "2\n" })
    fs.rmSync(root, { recursive: true })
    fs.renameSync(`${outer}/other`, root)
    const { call, files } = await workspaceOf({}, { root, stateDir })
    expect((await call("list_checkpoints", {})).data.checkpoints).toMatchObject([{ id, state: "interrupted" }])
    expect(files()).toEqual({ second: "2\n" })
  })

  test("another project is left alone when the folder around it is new too, and the inode is the same", async () => {
    const outer = scratch({ "around/project/second": "2\n" })
    const root = `${outer}/around/project`
    const { ino, birthtimeMs } = fs.statSync(root, { bigint: true })
    fs.utimesSync(`${outer}/around`, new Date(), fs.statSync(`${outer}/around`).birthtime)
    const earlier = { inode: String(ino), born: Number(birthtimeMs) - 1000 }
    const asking = Effect.provide(isDirectory(root, earlier), Layer.merge(layerFileSystem, Path.layer))
    expect(await Effect.runPromise(asking)).toBe(false)
  })

  test.each([
    ["rolled back if nobody has touched it", () => {}, "applied", { "d/x": "x\n", old: "old\n" }],
    [
      "rolled back if its time is in the future",
      (file) => fs.utimesSync(file, 4e9, 4e9),
      "applied",
      { "d/x": "x\n", old: "old\n" }
    ],
    [
      "left alone if someone has edited it",
      (file) => fs.writeFileSync(file, "mine\n"),
      "interrupted",
      { "e/x": "mine\n", old: "old\n" }
    ]
  ])("a file that was only moved is %s", async (_, work, state, expected) => {
    const root = scratch({ "d/x": "x\n", old: "old\n" })
    const stateDir = scratch()
    const before = { kind: "file", bytes: Buffer.from("old\n"), mode: 0o644 }
    const plan: any = {
      root,
      changes: [{ path: "old", before, after: { kind: "absent" } }],
      renames: [{ from: "d", to: "e" }]
    }
    const services = Layer.mergeAll(layerFileSystem, Path.layer, StateFolder.layerInProcess(stateDir))
    await Effect.runPromise(Effect.provide(writeJournal(plan, { tool: "test" }), services))
    fs.renameSync(`${root}/d`, `${root}/e`)
    // The kernel stamps files by a clock that lags by a few milliseconds.
    await setTimeout(30)
    work(`${root}/e/x`)
    const { call, files } = await workspaceOf({}, { root, stateDir })
    expect([(await call("list_checkpoints", {})).data.checkpoints[0].state, files()]).toEqual([state, expected])
  })

  test("a renamed project is told of its journal, and can take the batch back", async () => {
    const { outer, root, stateDir, id } = await halfDeleted()
    fs.renameSync(root, `${outer}/renamed`)
    const unrelated = await workspaceOf({ second: "2\n" }, { stateDir })
    expect((await unrelated.call("list_dir", {})).text).not.toContain(id)
    const { call, files } = await workspaceOf({}, { root: `${outer}/renamed`, stateDir })
    expect((await call("list_dir", {})).text).toContain(`moved from ${root}`)
    await call("batch_rollback", { checkpoint: id })
    expect(files()).toEqual({ first: "1\n", second: "2\n" })
  })
})
