// The rules for Windows, on a disk in memory that behaves as Node's does there.
import { describe, expect, test } from "vitest"
import { codesOf } from "../support/memory.ts"
import { windowsProject } from "../support/windows.ts"

describe("names", () => {
  test.each([
    ["NUL", "device"],
    ["src/con.tar.gz", "device"],
    ["Com1 .txt", "device"],
    ["aux/a.txt", "device"],
    ["dot.", "dot or space"],
    ["space /a.txt", "dot or space"],
    ["a?b.txt", '"?"'],
    ["a\tb.txt", '"\\t"'],
    ["a:b", "colon"],
    ["a.txt:stream", "colon"],
    ["C:\\project\\a.txt:stream", "colon"]
  ])("%j is not made by create, copy or move", async (name, cause) => {
    const { edit, files } = windowsProject({ "a.txt": "a\n" })
    for (const operation of [
      { op: "create", file: name, content: "x\n" },
      { op: "copy", file: "a.txt", to: name },
      { op: "move", file: "a.txt", to: name }
    ]) {
      const result = await edit(operation)
      expect([codesOf(result), result.text]).toEqual([["PATH_REFUSED"], expect.stringContaining(cause)])
    }
    expect(files()).toEqual({ "a.txt": "a\n" })
  })

  test("names that only resemble those are made", async () => {
    const { edit, files } = windowsProject()
    const names = ["console.txt", "com10", "a.nul", ".con", " a b.txt"]
    await edit(...names.map((file) => ({ op: "create", file: `C:\\project\\${file}`, content: "" })))
    expect(Object.keys(files()).sort()).toEqual(names.sort())
  })

  test("a file that has such a name can be edited, deleted and restored", async () => {
    const { edit, call, files } = windowsProject({ nul: "a\n", "aux/a.txt": "a\n" })
    const { data } = await edit({ op: "delete", file: "nul" }, { op: "create", file: "aux/b.txt", content: "b\n" })
    expect(files()).toEqual({ "aux/a.txt": "a\n", "aux/b.txt": "b\n" })
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(files()).toEqual({ nul: "a\n", "aux/a.txt": "a\n" })
  })
})

test.each([
  [["src\\**\\*.ts"], ["src/a.ts", "src/deep/b.ts"]],
  [[".\\src\\", "!src\\deep"], ["src/a.ts"]],
  [["src/deep\\*.ts"], ["src/deep/b.ts"]],
  [["src\\{a,c}.ts"], ["src/a.ts"]],
  [["app\\[id]\\*.ts"], ["app/[id]/c.ts"]],
  [["/app/\\[id\\]/c.ts"], ["app/[id]/c.ts"]],
  [["C:\\project\\src\\*.ts"], ["src/a.ts"]],
  [["c:/project/src/*.ts"], ["src/a.ts"]]
])("include %j selects %j", async (include, selected) => {
  const { edit, files } = windowsProject({ "src/a.ts": "1\n", "src/deep/b.ts": "1\n", "app/[id]/c.ts": "1\n" })
  await edit({ op: "substitute", include, old: "1", new: "2", expected_count: -1 })
  expect(Object.keys(files()).filter((file) => files()[file] === "2\n")).toEqual(selected)
})

describe("modes", () => {
  test.each([
    { op: "chmod", file: "a.txt", executable: true },
    { op: "chmod", file: "a.txt", executable: false },
    { op: "create", file: "b.txt", content: "b\n", executable: true },
    { op: "create", file: "a.txt", content: "b\n", executable: true, overwrite: true }
  ])("%j says that the mode was not changed, and is undone", async (operation) => {
    const { edit, call, files } = windowsProject({ "a.txt": "a\n" })
    const { text, data } = await edit(operation, { op: "create", file: "c.txt", content: "" })
    expect(text).toContain("Windows has no executable bit")
    expect(text).not.toMatch(/now executable|changes nothing/)
    expect((await call("show_changes", { checkpoint: data.checkpoint })).text).not.toContain("100755")
    expect((await call("batch_rollback", { checkpoint: data.checkpoint })).success).toBe(true)
    expect(files()).toEqual({ "a.txt": "a\n" })
  })

  test("a patch that adds an ordinary file gets no warning", async () => {
    const patch = "diff --git a/b.txt b/b.txt\nnew file mode 100644\n--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+b\n"
    const { call, files } = windowsProject()
    expect((await call("apply_patch", { patch })).text).not.toContain("executable")
    expect(files()).toEqual({ "b.txt": "b\n" })
  })
})

describe("a file that another program holds", () => {
  const TREE = { "a.txt": "a\n", "b.txt": "b\n", "old/c.txt": "c\n" }
  const BATCH = [
    { op: "append", file: "a.txt", content: "more\n" },
    { op: "delete", file: "b.txt" },
    { op: "move", file: "old", to: "new" }
  ]

  test.each([
    ["readFile", "a.txt", "EBUSY"],
    ["open", "a.txt", "EBUSY"],
    ["remove", "b.txt", "EPERM"],
    ["rename", "old", "EPERM"],
    ["rename", ".journal", "EPERM"]
  ])("is waited for: %s of %s gives %s", async (held, name, code) => {
    let left = 2
    const { edit, files } = windowsProject(
      TREE,
      (method, path) => method === held && path.endsWith(name) && left-- > 0 && code
    )
    expect((await edit(...BATCH)).success).toBe(true)
    expect(left).toBeLessThan(0)
    expect(files()).toEqual({ "a.txt": "a\nmore\n", "new/c.txt": "c\n" })
  })

  test("fails the batch with the cause if it stays held", async () => {
    const { edit, files } = windowsProject(
      TREE,
      (method, path) => method === "rename" && path.endsWith("old") && "EPERM"
    )
    expect((await edit(...BATCH)).text).toMatch(/✗[^]*EPERM/)
    expect(files()).toEqual(TREE)
  })

  test("is not deleted if that program wrote to it meanwhile", async () => {
    let isHeld = true
    const { edit, files, disk } = windowsProject(TREE, (method, path) => {
      if (method !== "remove" || !path.endsWith("b.txt") || !isHeld) return undefined
      isHeld = false
      disk.write({ "b.txt": "saved\n" })
      return "EBUSY"
    })
    expect((await edit(...BATCH)).text).toContain("someone else changed it")
    expect(files()).toEqual({ ...TREE, "b.txt": "saved\n" })
  })
})
