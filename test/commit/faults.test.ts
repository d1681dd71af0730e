import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { arbitraryBatch } from "../../src/testing/index.ts"
import { applying, failAlways, failOnce, halt, interrupt, rival, undoing } from "../support/faults.ts"
import { runs } from "../support/property.ts"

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

it.live("another program's write is kept, unless it falls between the compare and the write", () =>
  Effect.map(rival(), (complaint) => expect(complaint).toBeUndefined())
)
