import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { arbitraryBatch, MemoryDisk } from "../../src/testing/index.ts"
import { applying, failAlways, failOnce, halt, interrupt, rival, undoing } from "../support/faults.ts"
import { on } from "../support/memory.ts"
import { runs } from "../support/property.ts"
import { replace } from "../support/workspace.ts"

const holds = (name, count, check) =>
  it.live.prop(
    name,
    [arbitraryBatch],
    ([batch]) => Effect.map(check(batch), (complaint) => expect(complaint, complaint).toBeUndefined()),
    runs(count)
  )

describe("for every N, the tree is all old or all new when", () => {
  holds("the Nth call fails once", 12, (batch) => failOnce(applying(batch)))
  holds("every call from the Nth on fails", 12, (batch) => failAlways(applying(batch)))
  holds("the batch is interrupted at the Nth call", 12, (batch) => interrupt(applying(batch)))
  holds("the process dies at the Nth call, and again inside recovery", 6, (batch) => halt(applying(batch), false))
  holds("the power fails at the Nth call, and again inside recovery", 12, (batch) => halt(applying(batch), true))
  holds("the power fails at the Nth call of an undo", 6, (batch) => halt(undoing(batch), true))
})

describe("a batch of several chunks, with files of every size,", () => {
  // The sizes lie on both sides of the block in which a journal's parts are joined.
  const sizeOf = (n: number) => (n % 50 === 7 ? 2000 * n : n * n)
  const names = Array.from({ length: 200 }, (_, n) => `folder${n % 3}/${n}.txt`)
  const treeOf = (word: string) =>
    Object.fromEntries(names.map((name, n) => [name, `${word}\n${"x".repeat(sizeOf(n))}`]))
  const operations = names.map((name) => replace(name, "old", "new"))

  it.live("lasts through a power cut, and can be undone", () =>
    Effect.gen(function* () {
      const disk = new MemoryDisk(treeOf("old"))
      const { data } = yield* on(disk, "batch_edit", { operations })
      disk.powerCut(() => false)
      expect(disk.files()).toEqual(treeOf("new"))
      yield* on(disk, "batch_rollback", { checkpoint: data.checkpoint })
      expect(disk.files()).toEqual(treeOf("old"))
    })
  )

  it.live("is all old or all new wherever a call fails", () =>
    Effect.gen(function* () {
      let failures = 0
      for (let at = 1, reached = true; reached; at += 101) {
        const disk = new MemoryDisk(treeOf("old"))
        reached = false
        const onReached = Effect.sync(() => void (reached = true))
        const { success, text } = yield* on(disk, "batch_edit", { operations }, { at, kind: "fail-once", onReached })
        expect(disk.files(), text).toEqual(treeOf(success ? "new" : "old"))
        if (text.includes("Every file was put back")) failures++
      }
      expect(failures).toBeGreaterThan(5)
    })
  )
})

it.live("another program's write is kept, unless it falls between the compare and the write", () =>
  Effect.map(rival(), (complaint) => expect(complaint).toBeUndefined())
)
