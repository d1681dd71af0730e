// What a failed write may leave: never text in neither of two files, and never a hard link split in two.
import fs from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { takeBack, undo } from "../../src/batch/rollback.ts"
import { commit } from "../../src/commit/transaction.ts"
import { layer as nodeLayer } from "../../src/node/layer.ts"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { scratch } from "../support/disk.ts"
import { on } from "../support/memory.ts"
import { replace } from "../support/workspace.ts"

const TREE = {
  a: "keep\nfirst block\nsecond block\n",
  b: "b\n",
  steps: "top\n\nstep()\nstep()\n",
  h1: "long line\n",
  h2: { hardlink: "h1" }
}
const operations = [
  replace("a", "first block\nsecond block", ""),
  { op: "create", file: "new", content: "first block\n" },
  { op: "append", file: "b", content: "  second block\n" },
  replace("steps", "step()\nstep()", "step()"),
  replace("h1", "long line", "line"),
  { op: "delete", file: "h2" }
]

/** Runs `trial` on a freshly edited disk with a failure at each call in turn, until a trial does not reach it. */
const forEachFailure = Effect.fnUntraced(function* (trial) {
  for (let at = 1, reached = true; reached; at++) {
    const disk = new MemoryDisk(TREE)
    const { checkpoint } = (yield* on(disk, "batch_edit", { operations })).data
    disk.write({ steps: "their\nown\n\nstep()\n" })
    reached = false
    const layer = layerMemory(disk, { at, kind: "fail-once", onReached: Effect.sync(() => (reached = true)) })
    yield* Effect.fnUntraced(trial)(disk, checkpoint, layer) as Effect.Effect<void>
  }
})

const UNDONE = { ...TREE, steps: "their\nown\n\nstep()\nstep()\n", h2: TREE.h1 }

it.live("an undo that fails keeps every moved line, and a second one finishes it", () =>
  Effect.gen(function* () {
    let partial = 0
    yield* forEachFailure(function* (disk, checkpoint, layer) {
      const { ok, restored } = yield* Effect.provide(undo(disk.root, checkpoint, "merge"), layer)
      if (!ok && restored.length > 0) partial++
      const all = Object.values(disk.files()).join()
      expect([all.includes("first block"), all.includes("second block")]).toEqual([true, true])
      const again = yield* on(disk, "batch_rollback", { checkpoint, on_conflict: "merge" })
      expect([again.success, disk.files()], again.text).toEqual([true, UNDONE])
      disk.write({ h1: "linked\n" })
      expect(disk.files().h2).toBe("linked\n")
    })
    expect(partial).toBeGreaterThan(0)
  })
)

it.live("the automatic undo is all or nothing", () =>
  forEachFailure(function* (disk, checkpoint, layer) {
    const edited = disk.files()
    const { ok } = yield* Effect.provide(takeBack(disk.root, checkpoint), layer)
    expect(disk.files()).toEqual(ok ? UNDONE : edited)
  })
)

it.live("a batch that fails keeps its hard links, also to a name that it does not know", () =>
  Effect.gen(function* () {
    const file = (text, sameAs?) => ({ kind: "file", bytes: Buffer.from(text), mode: 0o644, sameAs })
    const changes: any = [
      { path: "h1", before: file("long line\n"), after: file("line\n") },
      { path: "h2", before: file("long line\n", "h1"), after: { kind: "absent" } },
      { path: "lone", before: file("x\n"), after: { kind: "absent" } }
    ]
    const root = scratch({ h1: "long line\n", h2: { hardlink: "h1" }, lone: "x\n", unknown: { hardlink: "lone" } })
    const stateDir = scratch()
    const inodes = () => ["h1", "h2", "lone", "unknown"].map((name) => fs.statSync(`${root}/${name}`).ino)
    const before = inodes()
    // With a file in the place of history, the commit fails at its very last step.
    fs.writeFileSync(`${stateDir}/history`, "")
    const services = nodeLayer({ stateDir })
    const failure = yield* Effect.flip(
      Effect.provide(commit({ root, changes, renames: [] }, { tool: "test" }), services)
    )
    expect([failure.message, inodes()]).toEqual([expect.stringContaining("Every file was put back"), before])
    expect(fs.statSync(`${root}/lone`).nlink).toBe(2)
  })
)
