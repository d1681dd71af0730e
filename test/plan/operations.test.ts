import { describe, expect, test } from "vitest"
import { sha256 } from "../../src/workspace/checksum.ts"
import { codesOf, project } from "../support/memory.ts"

test("one call does every kind of thing, and says so briefly", async () => {
  const { edit, files } = project({
    "a.txt": "1\n2\n3\n",
    "b.txt": "b\n",
    "c.bin": new Uint8Array([0, 255]),
    "d/e.txt": "e"
  })
  const { text, data } = await edit(
    {
      op: "replace",
      file: "a.txt",
      edits: [
        { old: "1", new: "x" },
        { old: "3", new: "y\nz" }
      ]
    },
    { op: "create", file: "new/n.txt", content: "n" },
    { op: "delete", file: "c.bin" },
    { op: "rewrite", file: "b.txt", content: "B", checksum: sha256("b\n") },
    { op: "move", file: "d", to: "lib/d" },
    { op: "append", file: "d/e.txt", content: "f" }
  )
  expect(files()).toEqual({ "a.txt": "x\n2\ny\nz\n", "b.txt": "B", "new/n.txt": "n", "lib/d/e.txt": "e\nf\n" })
  expect(data).toMatchObject({ applied: 7, summary: { modified: 2, created: 1, deleted: 1, rewritten: 1, moved: 1 } })
  expect(text.split("\n")).toEqual([
    `batch_edit ✓ 2 modified, 1 created, 1 deleted, 1 rewritten, 1 moved, 7 edits · checkpoint ${data.checkpoint}`,
    "~ a.txt L1,3-4",
    "+ new/n.txt",
    "- c.bin",
    "» b.txt (rewrite)",
    "> d → lib/d",
    "~ lib/d/e.txt L2"
  ])
})

test("an operation that changes nothing is a warning, and makes no checkpoint", async () => {
  const result = await project({ f: "a\n" }).edit({ op: "replace", file: "f", edits: [{ old: "a", new: "a" }] })
  expect([result.success, codesOf(result), result.data.checkpoint]).toEqual([true, ["NO_CHANGE"], undefined])
})

const create = (file, extra = {}) => ({ op: "create", file, content: "x", ...extra })

test.each([
  ["delete and create", [{ op: "delete", file: "f" }, create("f")], "CONFLICTING_OPERATIONS"],
  ["a file and its child", [create("g"), create("g/h")], "CONFLICTING_OPERATIONS"],
  [
    "two moves to one place",
    [
      { op: "move", file: "f", to: "g" },
      { op: "move", file: "d", to: "g" }
    ],
    "CONFLICTING_OPERATIONS"
  ],
  ["a move into itself", [{ op: "move", file: "d", to: "d/inner" }], "CONFLICTING_OPERATIONS"],
  ["a move onto a file", [{ op: "move", file: "f", to: "d/e" }], "CREATE_ON_EXISTING"],
  ["creating over a file", [create("f")], "CREATE_ON_EXISTING"],
  ["overwriting a directory", [create("d", { overwrite: true })], "CREATE_ON_EXISTING"],
  ["deleting a directory", [{ op: "delete", file: "d" }], "NOT_A_FILE"],
  ["creating below a file", [create("f/g")], "NOT_A_FILE"],
  ["appending to nothing", [{ op: "append", file: "g", content: "x" }], "FILE_NOT_FOUND"]
])("refuses %s", async (_, operations, code) => {
  const { disk, call } = project({ f: "f\n", "d/e": "e\n" })
  const before = disk.snapshot()
  expect(codesOf(await call("batch_edit", { operations, allow: ["CREATE_ON_EXISTING"] }))).toEqual([code])
  expect(disk.snapshot()).toEqual(before)
})

describe("substitute", () => {
  const tree = {
    "a.md": "load reload load_x éload\n",
    "src/b.md": "(load)\r\nload\r\n",
    "c.txt": "load\n",
    "out/d.md": "load",
    ".gitignore": "out"
  }
  const rename = { op: "substitute", include: ["*.md"], old: "load", new: "$&get", word: true }

  test("renames whole words in the files that a search finds", async () => {
    const { call, edit, files } = project(tree)
    const { data } = await call("search_files", { pattern: "load", word: true, include: ["*.md"] })
    await edit({ ...rename, expected_count: data.total })
    expect(files()).toEqual({ ...tree, "a.md": "$&get reload load_x éload\n", "src/b.md": "($&get)\r\n$&get\r\n" })
  })

  test("gives the counts of each file when the total is another", async () => {
    const result = await project(tree).edit(rename)
    expect(codesOf(result)).toEqual(["COUNT_MISMATCH"])
    expect(result.text).toContain("a.md: 1 (line 1)\nsrc/b.md: 2 (lines 1, 2)")
  })

  test("refuses matches that overlap, a span that another edit has, and no match at all", async () => {
    const { edit } = project({ f: "aaa\n" })
    const any = { op: "substitute", file: "f", new: "b", expected_count: -1 }
    expect(codesOf(await edit({ ...any, old: "aa" }))).toEqual(["ANCHOR_AMBIGUOUS"])
    expect(
      codesOf(await edit({ ...any, old: "aaa" }, { op: "replace", file: "f", edits: [{ old: "aaa", new: "c" }] }))
    ).toEqual(["OVERLAPPING_EDITS"])
    expect(codesOf(await edit({ ...any, old: "z" }))).toEqual(["COUNT_MISMATCH"])
  })

  test("refuses a matching file that it cannot decode, rather than pass over it", async () => {
    const { edit } = project({ "a.md": "load\n", "b.md": Buffer.from("\xe9 load\n", "latin1") })
    expect(codesOf(await edit({ ...rename, expected_count: -1 }))).toEqual(["ENCODING_MISMATCH"])
  })
})

describe("a range", () => {
  const f = "1\n2\n3\n4\n5\n"
  const range = (edit, checksum: unknown = sha256(f)) => ({
    op: "replace",
    file: "f",
    checksum,
    edits: [{ line: 2, old: "2", end_line: 4, end_old: "4", ...edit }]
  })

  test.each([
    ["is replaced by its ends", { new: "x" }, { f: "1\nx\n5\n" }],
    ["moves to a new file", { move_to: { file: "d/h" } }, { f: "1\n5\n", "d/h": "2\n3\n4\n" }],
    [
      "moves after an anchor, taking that file's endings",
      { move_to: { file: "g", after: "a" } },
      { f: "1\n5\n", g: "a\r\n2\r\n3\r\n4\r\nb\r\n" }
    ],
    ["moves within its file", { move_to: { file: "f" }, new: "" }, { f: "1\n5\n2\n3\n4\n" }]
  ])("%s", async (_, edit, expected) => {
    const { edit: send, files } = project({ f, g: "a\r\nb\r\n" })
    await send(range(edit))
    expect(files()).toEqual({ g: "a\r\nb\r\n", ...expected })
  })

  test("needs a checksum, exact ends, and a place outside itself", async () => {
    const { edit } = project({ f })
    expect(codesOf(await edit(range({ new: "" }, null)))).toEqual(["INVALID_ARGUMENT"])
    expect(codesOf(await edit(range({ new: "", end_line: 5 })))).toEqual(["ANCHOR_NOT_FOUND"])
    expect(codesOf(await edit(range({ move_to: { file: "f", after: "3" } })))).toEqual(["OVERLAPPING_EDITS"])
  })
})

describe("edit_file", () => {
  test.each([
    ["part of a line, adding no newline", "x = 1", { old: "1", new: "2" }, "x = 2", 1],
    ["across CRLF lines", "a b\r\nc d\r\n", { old: "b\nc", new: "1\n2\n3" }, "a 1\r\n2\r\n3 d\r\n", 1],
    ["the first N", "a a a", { old: "a", new: "b", count: 2 }, "b b a", 2],
    ["all", "a a a", { old: "a", new: "b", count: -1 }, "b b b", 3],
    [
      "an anchor, with no exact match",
      "\tif a:\n\t\tb\n",
      { old: "if a:\n    b", new: "if a:\n    c" },
      "\tif a:\n\t\tc\n",
      1
    ]
  ])("replaces %s", async (_, f, args, expected, replacements) => {
    const { call, files } = project({ f })
    expect((await call("edit_file", { file: "f", ...args })).data).toMatchObject({
      path: "f",
      replacements,
      first_line: 1
    })
    expect(files()).toEqual({ f: expected })
  })

  test("refuses several matches", async () => {
    expect(codesOf(await project({ f: "a a" }).call("edit_file", { file: "f", old: "a", new: "b" }))).toEqual([
      "ANCHOR_AMBIGUOUS"
    ])
  })
})

test("a check shows the diff and writes nothing; a warning clears ok without blocking", async () => {
  const { call, files } = project({ f: "  a\nb\n" })
  const { data, text } = await call("batch_edit_check", {
    operations: [{ op: "replace", file: "f", edits: [{ old: "a", new: "x" }] }]
  })
  expect(data).toMatchObject({ ok: false, blocking: false, error_count: 0, warning_count: 1 })
  expect(text).toContain("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-  a\n+  x\n b")
  expect(files()).toEqual({ f: "  a\nb\n" })
})
