import { expect, test } from "vitest"
import { MemoryDisk } from "../../src/testing/index.ts"
import { codesOf, project } from "../support/memory.ts"

const latin1 = (text) => Buffer.from(text, "latin1")
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le")
const replace = (typed, encoding?) => ({ op: "replace", file: "f", edits: [{ old: "a", new: typed }], encoding })

test.each([
  ["windows-1252, when named", latin1("\x80 \xe9\na\n"), replace("“ü”", "latin1"), latin1("\x80 \xe9\n\x93\xfc\x94\n")],
  ["Shift-JIS, when named", latin1("\x93\xfa\na\n"), replace("本", "sjis"), latin1("\x93\xfa\n\x96\x7b\n")],
  ["UTF-16, by its BOM", utf16("é\r\na\r\n"), replace("🙂\nb", "utf-8"), utf16("é\r\n🙂\r\nb\r\n")],
  [
    "BOM and CRLF, on overwriting",
    "\ufeffa\r\n",
    { op: "create", file: "f", content: "x\ny\n", overwrite: true },
    "\ufeffx\r\ny\r\n"
  ],
  ["nothing, on a rewrite", "\ufeffa\r\n", { op: "rewrite", file: "f", content: "x\n" }, "x\n"]
])("keeps %s", async (_, before, operation, after) => {
  const { disk, call, edit } = project({ f: before })
  const { data } = await call("file_bytes", { file: "f" })
  await edit({ ...operation, expected_checksum: data.sha256.slice(0, 12) })
  expect(disk.snapshot()).toEqual(new MemoryDisk({ f: after }).snapshot())
})

test.each([
  ["bytes that are not UTF-8", latin1("\xe9\na\n"), replace("b"), "ENCODING_MISMATCH", "Set encoding"],
  ["text that the encoding cannot hold", latin1("\xe9\na\n"), replace("日", "windows-1252"), "ENCODING_MISMATCH", "日"],
  ["an unknown label", "a\n", replace("b", "klingon"), "INVALID_ARGUMENT", "WHATWG"],
  ["a binary file", latin1("\0\na\n"), replace("b"), "BINARY_FILE", "NUL"],
  ["a stale checksum", "a\n", { ...replace("b"), checksum: "0".repeat(64) }, "CHECKSUM_STALE", "Read the file again"]
])("refuses %s", async (_, f, operation, code, words) => {
  const result = await project({ f }).edit(operation)
  expect(codesOf(result)).toEqual([code])
  expect(result.text).toContain(words)
})

test("lines of a legacy file are not moved into a UTF-8 one", async () => {
  const { call, edit } = project({ a: Buffer.from("café\nb\n", "latin1"), b: "thé\n" })
  const { checksum } = (await call("read_file", { file: "a", encoding: "latin1" })).data
  const edits = [{ line: 1, old: "café", end_line: 1, end_old: "café", move_to: { file: "b" } }]
  expect(codesOf(await edit({ op: "replace", file: "a", encoding: "latin1", checksum, edits }))).toEqual([
    "ENCODING_MISMATCH"
  ])
})
