// The fault tests can fail: with one safeguard taken out of a copy of the source, each finds the damage.
import fs from "node:fs"
import path from "node:path"
import { Effect } from "effect"
import { expect, onTestFinished, test } from "vitest"
import { REPOSITORY } from "../support/server.ts"
import { replace } from "../support/workspace.ts"

const batch = {
  tree: { "a.txt": "old\n", "b.txt": "old\n", "c.txt": "old\n" },
  operations: [replace("a.txt", "old", "new"), replace("b.txt", "old", "longer"), { op: "delete", file: "c.txt" }]
}
const powerCut = ({ halt, applying }) => halt(applying(batch), true)

test.each([
  ["the journal's fsync", "commit/durable.ts", "  yield* file.sync\n", "", powerCut],
  ["the files' fsync", "commit/writer.ts", "file.sync)", "Effect.void)", powerCut],
  ["the directories' fsync", "commit/writer.ts", "yield* forEachFile([...unsynced], syncOne)", "", powerCut],
  ["the compare", "commit/steps.ts", "if (!(yield* holds(file, before.bytes)))", "if (false)", ({ rival }) => rival()],
  [
    "the finalizer",
    "commit/transaction.ts",
    "if (!committed) {",
    "if (false) {",
    ({ failOnce, applying }) => failOnce(applying(batch))
  ]
])("without %s, a fault test complains", async (_, file, safeguard, instead, check) => {
  // Inside the repository, so that the copy finds its packages.
  const copy = fs.mkdtempSync(path.join(REPOSITORY, ".mutant-"))
  onTestFinished(() => fs.rmSync(copy, { recursive: true }))
  for (const folder of ["src", "test/support"])
    fs.cpSync(path.join(REPOSITORY, folder), path.join(copy, folder), { recursive: true })
  const parts = fs.readFileSync(path.join(copy, "src", file), "utf8").split(safeguard)
  expect(parts).toHaveLength(2)
  fs.writeFileSync(path.join(copy, "src", file), parts.join(instead))

  const complaintOf = async (root) => Effect.runPromise(check(await import(path.join(root, "test/support/faults.ts"))))
  expect(await complaintOf(REPOSITORY)).toBeUndefined()
  expect(await complaintOf(copy)).toMatch(/the tree is|did not last|write was lost/)
})
