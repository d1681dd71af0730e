import { expect, it } from "@effect/vitest"
import * as editset from "editset"
import { layer } from "editset/node"
import { Effect, Schema } from "effect"
import { readFiles, scratch, snapshot, writeFiles } from "../support/disk.ts"
import { replace } from "../support/workspace.ts"

const { batchApply, checkBatch, createCheckpoint, planBatch, rollback } = editset
const operations: any = [replace("a.txt", "a", "A"), { op: "create", file: "new/b.txt", content: "b\n" }]

const inProject = (name, work) =>
  it.live(name, () => {
    const root = scratch({ "a.txt": "a\n" })
    return Effect.provide(Effect.fnUntraced(work)(root), layer({ stateDir: scratch() })) as any
  })

inProject("a plan and a check only read; a batch and its rollback fit their Schemas", function* (root) {
  const before = snapshot(root)
  const plan = yield* planBatch(root, operations)
  expect(plan.changes.map(({ path, after }) => `${after.kind} ${path}`)).toEqual([
    "directory new",
    "file a.txt",
    "file new/b.txt"
  ])
  const checked = yield* checkBatch(root, operations)
  expect(Schema.decodeUnknownSync(editset.CheckResult)(checked).diff).toContain("-a\n+A\n")
  expect(snapshot(root)).toEqual(before)

  const applied = yield* batchApply(root, [], { draft: checked.draft })
  expect(Schema.decodeUnknownSync(editset.BatchResult)(applied)).toEqual(applied)
  expect(readFiles(root)).toEqual({ "a.txt": "A\n", "new/b.txt": "b\n" })
  const undone = yield* rollback(root, applied.checkpoint!)
  expect(Schema.decodeUnknownSync(editset.RollbackResult)(undone)).toEqual(undone)
  expect(snapshot(root)).toEqual(before)
})

inProject("a refusal is a result, of a bad root too", function* (root) {
  const refused = yield* batchApply(root, [replace("a.txt", "b", "B")] as any)
  expect(refused).toMatchObject({ success: false, applied: 0, details: [{ file: "a.txt", expected: "b" }] })
  expect((yield* batchApply(`${root}/a.txt`, operations)).error).toContain("PATH_REFUSED")
})

inProject("a snapshot restores the paths of a batch, whatever became of them", function* (root) {
  const before = snapshot(root)
  const checkpoint = yield* createCheckpoint(root, operations)
  writeFiles(root, { "a.txt": "by hand\n", "new/b.txt": "by hand\n" })
  expect((yield* rollback(root, checkpoint)).ok).toBe(true)
  expect(snapshot(root)).toEqual(before)
})

inProject("a snapshot takes back directories that are copied or deleted", function* (root) {
  writeFiles(root, { "d/s/a": "a\n", "d/empty": { directory: true, mode: 0o700 } })
  const before = snapshot(root)
  const batch: any = [
    { op: "copy", file: "d", to: "x/y" },
    { op: "delete", file: "d", recursive: true }
  ]
  const unused = yield* createCheckpoint(root, batch)
  expect([(yield* rollback(root, unused)).ok, snapshot(root)]).toEqual([true, before])
  const checkpoint = yield* createCheckpoint(root, batch)
  expect((yield* batchApply(root, batch)).success).toBe(true)
  expect([(yield* rollback(root, checkpoint)).ok, snapshot(root)]).toEqual([true, before])
})

it("the pure helpers explain a near miss", () => {
  const lines = ["def f():", "\treturn total"]
  expect(editset.closestCandidate(lines, "\treturn totals")).toMatchObject({ line: 2, text: "\treturn total" })
  expect(editset.closestCandidate(lines, "import os")).toBeUndefined()
  expect(editset.explainNearMiss(lines, "\treturn to\u200btal").message).toContain("<U+200B>")
  expect(editset.renderInvisibles("\ta\u00a0b \r\n")).toBe("<TAB>a<NBSP>b<SP><CR><LF>")
})
