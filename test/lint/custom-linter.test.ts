import { batchApply, Linter, rollback } from "editset"
import { layer } from "editset/node"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { replace } from "../support/workspace.ts"

/** Applies one edit with `lint` as the `Linter`, then undoes it by its checkpoint. */
function applyAndUndo(lint) {
  const root = scratch({ "a.txt": "old\n" })
  return Effect.gen(function* () {
    const result = yield* batchApply(root, [replace("a.txt", "old", "new")] as any)
    const applied = readFiles(root)["a.txt"]
    yield* rollback(root, result.checkpoint!)
    return { result, applied, undone: readFiles(root)["a.txt"] }
  }).pipe(Effect.provideService(Linter, { lint }), Effect.provide(layer({ stateDir: scratch() })), Effect.runPromise)
}

test("a host's Linter gets both texts, and its changes are undone with the batch", async () => {
  const outcome = await applyAndUndo((_root, [{ file, before, after }]) => {
    const remaining = [{ file, line: 1, column: 1, code: "X1", message: `was ${before.trim()}` }]
    const linted = { file, text: after.toUpperCase(), fixed: [], remaining, removedImports: [] }
    return Effect.succeed({ files: [linted], warnings: [] })
  })
  expect(outcome).toMatchObject({
    applied: "NEW\n",
    undone: "old\n",
    result: { lint_errors: ["a.txt:1:1: X1 was old"] }
  })
})

test.each([
  [
    "throws",
    () => {
      throw new Error("boom")
    },
    "boom"
  ],
  ["dies", () => Effect.die("boom"), "boom"],
  ["fails", () => Effect.fail(new Error("boom")), "boom"],
  ["interrupts itself", () => Effect.interrupt, "Lint crashed"],
  ["gives no report", () => Effect.void, "Lint crashed"]
])("a Linter that %s is a warning, and the checkpoint works", async (_, lint, words) => {
  expect(await applyAndUndo(lint)).toMatchObject({
    applied: "new\n",
    undone: "old\n",
    result: { success: true, warnings: [expect.stringContaining(words)] }
  })
})
