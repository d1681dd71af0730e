import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { arbitraryBatch, MemoryDisk } from "../../src/testing/index.ts"
import { on } from "../support/memory.ts"
import { runs } from "../support/property.ts"

it.live.prop(
  "a batch gives the expected files; its undo is the identity, and so is the undo of that",
  [arbitraryBatch],
  Effect.fnUntraced(function* ([{ tree, operations, expected }]) {
    const disk = new MemoryDisk(tree)
    const before = disk.snapshot()
    const applied = yield* on(disk, "batch_edit", { operations })
    expect(applied.success, applied.text).toBe(true)
    expect(disk.files()).toEqual(expected)
    const after = disk.snapshot()
    const undone = yield* on(disk, "batch_rollback", { checkpoint: applied.data.checkpoint })
    expect(disk.snapshot(), undone.text).toEqual(before)
    const redone = yield* on(disk, "batch_rollback", { checkpoint: undone.data.checkpoint })
    expect(disk.snapshot(), redone.text).toEqual(after)
  }),
  runs(300)
)

it.live.prop(
  "check and apply agree, on batches that were meant for another tree too",
  [arbitraryBatch, arbitraryBatch],
  Effect.fnUntraced(function* ([own, other]) {
    const operations = [...own.operations, ...other.operations.slice(0, own.operations.length % 3)]
    const disk = new MemoryDisk(own.tree)
    const before = disk.snapshot()
    const checked = yield* on(disk, "batch_edit_check", { operations })
    expect(disk.snapshot()).toEqual(before)
    const applied = yield* on(disk, "batch_edit", { operations })
    expect(applied.data.preflight.diagnostics).toEqual(checked.data.diagnostics)
    expect(applied.success).toBe(!checked.data.blocking)
    if (applied.success) yield* on(disk, "batch_rollback", { checkpoint: applied.data.checkpoint })
    expect(disk.snapshot()).toEqual(before)
  }),
  runs(300)
)

it.live.prop(
  "the order of operations does not matter",
  [arbitraryBatch],
  Effect.fnUntraced(function* ([{ tree, operations }]) {
    const [one, other] = [new MemoryDisk(tree), new MemoryDisk(tree)]
    yield* on(one, "batch_edit", { operations })
    yield* on(other, "batch_edit", { operations: operations.toReversed() })
    expect(other.snapshot()).toEqual(one.snapshot())
  }),
  runs(100)
)
