import { afterEach, expect, test, vi } from "vitest"
import { codesOf, project } from "../support/memory.ts"
import { replace } from "../support/workspace.ts"

const FILES = { "a.txt": "a\n", "b.txt": "b\n", "sub/c.txt": "c\n" }

async function refused(options = {}) {
  const opened = project(FILES)
  const operations = [replace("a.txt", "a", "A"), replace("b.txt", "typo", "B")]
  const { data, text } = await opened.call("batch_edit", { operations, ...options })
  const retry = (...amendments) => opened.call("batch_edit", { draft: data.draft, operations: amendments })
  return { ...opened, text, retry, draft: data.draft }
}

afterEach(() => void vi.useRealTimers())

test("a refusal shows the retry, which replaces one operation and adds another", async () => {
  const { text, draft, retry, files } = await refused()
  expect(text).toContain(`batch_edit {"draft":"${draft}","operations":[{"replaces":2,`)
  await retry({ ...replace("b.txt", "b", "B"), replaces: "2" }, { ...replace("sub/c.txt", "c", "C"), replaces: 0 })
  expect(files()).toEqual({ "a.txt": "A\n", "b.txt": "B\n", "sub/c.txt": "C\n" })
})

test("an operation can be dropped, and an applied draft is spent", async () => {
  const { retry, files } = await refused()
  expect((await retry({ op: "drop", replaces: 2 })).success).toBe(true)
  expect(files()).toEqual({ ...FILES, "a.txt": "A\n" })
  expect(codesOf(await retry({ op: "drop", replaces: 2 }))).toEqual(["DRAFT_NOT_FOUND"])
})

test("each refusal gives a new id and numbering, and applying the last spends them all", async () => {
  const { call, retry, draft } = await refused()
  const again = await retry({ op: "drop", replaces: 1 })
  expect(again.data.draft).not.toBe(draft)
  expect(again.text).toContain("✗ op 1 ")
  await call("batch_edit", { draft: again.data.draft, operations: [{ ...replace("b.txt", "b", "B"), replaces: 1 }] })
  expect(codesOf(await retry())).toEqual(["DRAFT_NOT_FOUND"])
})

test.each([
  [[{ op: "drop", replaces: 3 }], "no operation 3"],
  [
    [
      { op: "drop", replaces: 2 },
      { op: "drop", replaces: 2 }
    ],
    "replaced twice"
  ],
  [[{ op: "drop" }], "does not say which"]
])("%j is refused, and the draft stays", async (amendments, words) => {
  const { retry } = await refused()
  expect((await retry(...amendments)).text).toContain(words)
  expect((await retry({ op: "drop", replaces: 2 })).success).toBe(true)
})

test("a checked batch applies as it is, planned afresh, in its own root and with its own allow", async () => {
  const { call, disk, files } = project({ "sub/a.json": "{}\n", other: { directory: true } })
  const operations = [{ op: "substitute", file: "a.json", old: "}", new: "" }]
  const { draft } = (await call("batch_edit_check", { path: "sub", operations, allow: ["SYNTAX_ERROR"] })).data
  disk.write({ "sub/a.json": '{"a":1}\n' })
  expect((await call("batch_edit", { draft, path: "other" })).text).toContain("belongs to /project/sub")
  expect((await call("batch_edit", { draft })).success).toBe(true)
  expect(files()).toEqual({ "sub/a.json": '{"a":1\n' })
})

test("a patch's draft can be applied but not amended", async () => {
  const { call, files } = project(FILES)
  const { draft } = (await call("batch_edit_check", { patch: "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+A\n" })).data
  expect((await call("batch_edit", { draft, operations: [{ op: "drop", replaces: 1 }] })).text).toContain(
    "cannot be amended"
  )
  await call("batch_edit", { draft })
  expect(files()["a.txt"]).toBe("A\n")
})

test("a draft lasts a day", async () => {
  const { retry } = await refused()
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 25 * 3600_000 })
  expect(codesOf(await retry({ op: "drop", replaces: 2 }))).toEqual(["DRAFT_NOT_FOUND"])
})
