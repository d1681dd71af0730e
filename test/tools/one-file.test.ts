import fs from "node:fs"
import path from "node:path"
import { Effect } from "effect"
import { describe, expect, test } from "vitest"
import { layer } from "../../src/node/layer.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { codesOf, project } from "../support/memory.ts"

describe("edit_file", () => {
  const TEXT = "a = x\r\n  b = x\r\nc = x"

  test.each([
    [{ old: "b = ", new: "$& " }, "a = x\r\n  $& x\r\nc = x", 1, 2],
    [{ old: "x", new: "y", count: 2 }, "a = y\r\n  b = y\r\nc = x", 2, 1],
    [{ old: "x", new: "y", count: -1 }, "a = y\r\n  b = y\r\nc = y", 3, 1],
    [{ old: "x\n  b", new: "x\n  a\n  b" }, "a = x\r\n  a\r\n  b = x\r\nc = x", 1, 1],
    [{ old: "\tb = x ", new: "\tb = y" }, "a = x\r\n  b = y\r\nc = x", 1, 2]
  ])("%j", async (args, after, replacements, first_line) => {
    const { call, files } = project({ f: TEXT })
    expect((await call("edit_file", { file: "f", ...args })).data).toMatchObject({
      path: "f",
      replacements,
      first_line
    })
    expect(files().f).toBe(after)
  })

  test("several matches, or ones that overlap, are ambiguous", async () => {
    const { call } = project({ f: TEXT, g: "aaa" })
    expect((await call("edit_file", { file: "f", old: "x", new: "y" })).text).toContain("3 times, at lines 1, 2, 3")
    expect(codesOf(await call("edit_file", { file: "g", old: "aa", new: "b", count: -1 }))).toEqual([
      "ANCHOR_AMBIGUOUS"
    ])
  })
})

test("write_file keeps an existing file's BOM and CRLF, passes the guards, and is undone", async () => {
  const { call, files } = project({ "a.py": "\ufeffa = 1\r\n" })
  expect(codesOf(await call("write_file", { path: "/project/a.py", content: "a = (\n" }))).toEqual(["SYNTAX_ERROR"])
  const { data, text } = await call("write_file", { path: "/project/a.py", content: "é = 2\n" })
  expect(text).toContain("+ a.py (overwritten)")
  expect([data.path, data.bytes, files()["a.py"]]).toEqual(["a.py", 11, "\ufeffé = 2\r\n"])
  expect((await call("write_file", { file: "a.py", content: "é = 2\n" })).data.bytes).toBe(11)
  await call("batch_rollback", { checkpoint: data.checkpoint })
  expect(files()["a.py"]).toBe("\ufeffa = 1\r\n")
})

describe("file_bytes", () => {
  test.each([
    ["é\n", {}, "ok"],
    [new Uint8Array([0xe9]), { expected: "x" }, "decode_error"],
    ["é\n", { expected: "e\n", expect_escaped: true }, "mismatch"],
    ["é\n", { expect_escaped: true }, "literal_where_escaped_expected"],
    ["\\u00e9\n", { expect_escaped: false }, "escaped_where_literal_expected"],
    ["\\u00e9\n", { expect_escaped: true, expected: "\\u00e9\n" }, "ok"]
  ])("%j with %j is %s", async (f, args, verdict) => {
    expect(await project({ f }).call("file_bytes", { file: "f", ...args })).toMatchObject({
      success: true,
      data: { verdict }
    })
  })

  test("lists 50 of each, with places and true totals", async () => {
    const { data } = await project({ f: "a\n😀 \\x41 é\n".repeat(60) }).call("file_bytes", { file: "f" })
    expect([
      data.non_ascii.length,
      data.non_ascii_total,
      data.literal_escapes.length,
      data.literal_escapes_total
    ]).toEqual([50, 120, 50, 60])
    expect([data.non_ascii[1], data.literal_escapes[0]]).toMatchObject([
      { line: 2, column: 8, codepoint: "U+00E9" },
      { line: 2, column: 3 }
    ])
  })

  test("a mismatch gives its byte offset, and names line endings as the cause", async () => {
    const { data } = await project({ f: "é\r\n" }).call("file_bytes", { file: "f", expected: "é\n" })
    expect([data.mismatch.first_diff_offset, data.hint]).toEqual([2, expect.stringContaining("line endings")])
  })
})

test("a relative path that leads into another root names the file that it leads to", async () => {
  const first = scratch()
  const second = scratch({ "sub/x.txt": "old\n" })
  fs.symlinkSync(path.join(second, "sub"), path.join(first, "link"))
  const writing = TOOLS.write_file.run({ path: "link/x.txt", content: "new\n" })
  await Effect.runPromise(Effect.provide(writing, layer({ roots: [first, second], stateDir: scratch() })))
  expect(readFiles(second)).toEqual({ "sub/x.txt": "new\n" })
})
