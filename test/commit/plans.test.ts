// Plans made by hand, for shapes of change that the writer, undo and recovery must handle whatever operation asks.
import { describe, expect, it } from "@effect/vitest"
import { Deferred, Effect } from "effect"
import { exclusively } from "../../src/commit/recovery.ts"
import { commit } from "../../src/commit/transaction.ts"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { on } from "../support/memory.ts"
import { coin } from "../support/property.ts"

const absent = { kind: "absent" }
const file = (text, mode = 0o644) => ({ kind: "file", bytes: Buffer.from(text), mode })
const directory = (mode = 0o755) => ({ kind: "directory", mode })
const link = (target) => ({ kind: "symlink", target })

/** The file system of `disk`, but a name matches in any case and keeps the one that it was made with. */
function ignoringCase(disk: MemoryDisk) {
  const fs = disk.fileSystem
  const spelled = Effect.fnUntraced(function* (path: string) {
    let found = ""
    for (const name of path.split("/").filter(Boolean)) {
      const names = yield* Effect.orElseSucceed(fs.readDirectory(found || "/"), (): Array<string> => [])
      found += `/${names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name}`
    }
    return found || "/"
  })
  const methods = "access chmod chown lstat stat makeDirectory open readDirectory readFile readLink remove".split(" ")
  const respelled = methods.map((method) => [
    method,
    (path, ...rest) => Effect.flatMap(spelled(path), (found) => fs[method](found, ...rest))
  ])
  const rename = Effect.fnUntraced(function* (from, to) {
    const source = yield* spelled(from)
    const target = yield* spelled(to)
    yield* fs.rename(source, target === source ? to : target)
  })
  return Object.assign(disk, { fileSystem: { ...fs, ...Object.fromEntries(respelled), rename } })
}

const diskWith = Effect.fnUntraced(function* (states, ignoresCase = false) {
  const disk = new MemoryDisk()
  for (const [path, state] of Object.entries<any>(states)) {
    const entry = { file: { text: state.bytes, mode: state.mode }, symlink: { symlink: state.target } }
    disk.write({ [path]: entry[state.kind] ?? { directory: true } })
    if (state.kind === "directory") yield* disk.fileSystem.chmod(`/project/${path}`, state.mode)
  }
  disk.powerCut(() => true)
  return ignoresCase ? ignoringCase(disk) : disk
})

const TREE = {
  top: directory(0o750),
  "top/empty": directory(0o700),
  "top/frozen": directory(0o555),
  "top/frozen/key": file("key\n", 0o400),
  "top/run.sh": file("x".repeat(1500), 0o775),
  "top/link": link("frozen")
}

/** The tree before, the tree after, and what differs by a rename and so is no change of the plan. */
const PLANS = {
  "removes a tree": [TREE, {}],
  "creates a tree": [{}, TREE],
  "creates one empty directory": [{}, { empty: directory(0o775) }],
  "changes modes alone": [
    { a: file("a\n", 0o444), d: directory() },
    { a: file("a\n", 0o555), d: directory(0o700) }
  ],
  "replaces a tree by a file": [TREE, { top: file("flat\n") }],
  "replaces a link by a tree": [{ top: link("elsewhere") }, TREE],
  "replaces Foo.txt by foo.txt": [{ "Foo.txt": file("old\n") }, { "foo.txt": file("new\n") }],
  "replaces Foo.txt by an equal foo.txt": [{ "Foo.txt": file("same\n") }, { "foo.txt": file("same\n") }],
  "replaces Dir by dir": [
    { Dir: directory(), "Dir/a": file("old\n") },
    { dir: directory(), "dir/a": file("new\n") }
  ],
  "renames Foo.txt to foo.txt": [{ "Foo.txt": file("a\n") }, { "foo.txt": file("a\n") }, { "Foo.txt": "foo.txt" }],
  "removes Foo.txt and renames bar to foo.txt": [
    { "Foo.txt": file("old\n"), bar: file("bar\n") },
    { "foo.txt": file("bar\n") },
    { bar: "foo.txt" }
  ]
}

const planOf = (before, after, moves = {}): any => ({
  root: "/project",
  changes: Object.keys({ ...before, ...after })
    .filter((path) => !Object.entries(moves).flat().includes(path))
    .map((path) => ({ path, before: before[path] ?? absent, after: after[path] ?? absent })),
  renames: Object.entries(moves).map(([from, to]) => ({ from, to }))
})

const committing = (disk, plan, fault?) =>
  Effect.provide(exclusively("/project", commit(plan, { tool: "test" })), layerMemory(disk, fault))

describe.each(Object.entries(PLANS))("a plan that %s", (name, [before, after, moves]: any) => {
  const plan = planOf(before, after, moves)
  const prepare = diskWith(before, /Foo|Dir/.test(name))
  const trees = Effect.map(Effect.all([diskWith(before), diskWith(after)]), (disks) => disks.map((it) => it.snapshot()))

  it.live("is written, listed, undone and redone", () =>
    Effect.gen(function* () {
      const [old, fresh] = yield* trees
      const disk = yield* prepare
      const checkpoint = yield* committing(disk, plan)
      expect(disk.snapshot()).toEqual(fresh)
      expect((yield* on(disk, "list_checkpoints")).data.checkpoints[0].files).not.toEqual([])
      const undone = yield* on(disk, "batch_rollback", { checkpoint })
      expect([undone.success, disk.snapshot()], undone.text).toEqual([true, old])
      const redone = yield* on(disk, "batch_rollback", { checkpoint: undone.data.checkpoint })
      expect([redone.success, disk.snapshot()], redone.text).toEqual([true, fresh])
    })
  )

  it.live("is all or nothing after a failure, a kill or a power cut at any call", () =>
    Effect.gen(function* () {
      const [old, fresh] = yield* trees
      for (let at = 1; ; at++) {
        const failing = yield* prepare
        const succeeded = yield* Effect.isSuccess(committing(failing, plan, { at, kind: "fail-once" }))
        expect(failing.snapshot(), `failure at call ${at}`).toEqual(succeeded ? fresh : old)

        const disk = yield* prepare
        const reached = yield* Deferred.make<void>()
        const fault = { at, kind: "halt", onReached: Deferred.succeed(reached, undefined) }
        yield* Effect.forkDetach(Effect.andThen(committing(disk, plan, fault), Deferred.interrupt(reached)))
        if (!(yield* Effect.isSuccess(Effect.sandbox(Deferred.await(reached))))) return
        if (at % 2 === 0) disk.powerCut(coin(at))
        const { text } = yield* on(disk, "list_dir")
        expect([old, fresh], `crash at call ${at}: ${text}`).toContainEqual(disk.snapshot())
      }
    })
  )
})

it.live("a checkpoint of directories alone is listed in its own project only", () =>
  Effect.gen(function* () {
    const disk = yield* diskWith({ one: directory(), two: directory() })
    const checkpoint = yield* committing(disk, { ...planOf({}, { made: directory() }), root: "/project/one" })
    expect((yield* on(disk, "list_checkpoints")).data.checkpoints).toMatchObject([{ files: ["one/made"] }])
    expect((yield* on(disk, "list_checkpoints", { path: "two" })).data.checkpoints).toEqual([])
    expect((yield* on(disk, "batch_rollback", { path: "two", checkpoint })).data.valid).toBe(false)
  })
)

it.live("a tree that gains a file before it is removed is put back", () =>
  Effect.gen(function* () {
    const disk = yield* diskWith({ ...TREE, "top/empty/theirs": file("theirs\n") })
    const old = disk.snapshot()
    const { message } = yield* Effect.flip(committing(disk, planOf(TREE, {})))
    expect([message, disk.snapshot()]).toEqual([expect.stringContaining("someone else changed it"), old])
  })
)

it.live("two files that a plan calls one, as where inode numbers repeat, come back as two", () =>
  Effect.gen(function* () {
    const disk = yield* diskWith({ a: file("a\n"), b: file("b\n") })
    const plan = planOf({ a: file("a\n"), b: { ...file("b\n"), sameAs: "a" } }, { a: file("A\n") })
    yield* on(disk, "batch_rollback", { checkpoint: yield* committing(disk, plan) })
    expect(disk.files()).toEqual({ a: "a\n", b: "b\n" })
  })
)
