import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { expect, test } from "vitest"
import { codesOf } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const lines = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join("")
const read = async (content, args = {}) => (await workspaceOf({ f: content })).call("read_file", { file: "f", ...args })

test.each([
  ["LF", "café \n\tb\n"],
  ["CRLF and a BOM", "\ufeffcafé \r\n\tb\r\n"],
  ["no final newline", "café \n\tb"],
  ["UTF-16", Buffer.from("\ufeffcafé \r\n\tb\r\n", "utf16le")]
])("a file with %s reads the same, with the checksum of its bytes", async (_, content) => {
  const checksum = createHash("sha256").update(content).digest("hex")
  const { text, data } = await read(content)
  expect(text).toBe(`read_file ✓ f L1-2 of 2 · checksum ${checksum.slice(0, 12)}\n1|café \n2|\tb`)
  expect(data).toMatchObject({ checksum, total_lines: 2, truncated: false, showing: { start: 1, end: 2, count: 2 } })
})

test.each([
  [{ start_line: 2, end_line: 3 }, "2|line 2\n3|line 3"],
  [{ start_line: -2 }, "4|line 4\n5|line 5"],
  [{ start_line: 4, end_line: 99 }, "4|line 4\n5|line 5"],
  [{ start_line: 0, end_line: -5 }, "1|line 1"]
])("%j is a range", async (range, content) => {
  expect((await read(lines(5), range)).data.content).toBe(content)
})

test("a long file says where to go on, by lines or by characters", async () => {
  expect((await read(lines(3000, () => ""))).text).toMatch(/L1-2000 of 3000 .* go on with start_line 2001\n/)
  const { text, data } = await read(lines(3000, () => "x".repeat(100)))
  expect(text.length).toBeLessThanOrEqual(30_000)
  expect(text).toContain(`go on with start_line ${data.showing.end + 1}\n`)
})

test("a line that is too long is cut between characters", async () => {
  const { text, data } = await read("😀".repeat(1e6), { max_chars: 101 })
  expect([data.truncated, text.isWellFormed(), data.content.length]).toEqual([true, true, 100])
})

test("of several files, a missing one does not fail the rest", async () => {
  const { call } = await workspaceOf({ "a.txt": "a\n", "b.txt": lines(3) })
  const { success, data, text } = await call("read_file", {
    files: [{ file: "a.txt" }, { file: "a.tx" }, { file: "b.txt", start_line: 3 }]
  })
  expect([success, ...data.files.map(({ content }) => content)]).toEqual([true, "1|a", undefined, "3|line 3"])
  expect(text).toContain("Did you mean a.txt?")
})

test("what is not text is refused with its cause", async () => {
  const { call, root } = await workspaceOf({ binary: Buffer.from([1, 0]), legacy: Buffer.from("é\n", "latin1") })
  execFileSync("mkfifo", [`${root}/pipe`])
  const codes = await Promise.all(
    ["binary", "legacy", "pipe", "."].map(async (file) => codesOf(await call("read_file", { file })))
  )
  expect(codes.flat()).toEqual(["BINARY_FILE", "ENCODING_MISMATCH", "NOT_A_FILE", "NOT_A_FILE"])
  expect((await call("read_file", { path: "legacy", encoding: "windows-1252" })).data.content).toBe("1|é")
})

test.each([2001, 5000, 500_000])(
  "a line of %i characters is clipped, and its mark is not written back",
  async (size) => {
    const { call } = await workspaceOf({ f: `a\r\n${"x".repeat(size)}\r\n${"y".repeat(2000)}\r\nz\r\n` })
    const { text, data } = await call("read_file", { file: "f" })
    const clipped = `${"x".repeat(2000)}…[line clipped: ${size - 2000} more characters]`
    expect(text.split("\n").slice(1)).toEqual(["1|a", `2|${clipped}`, `3|${"y".repeat(2000)}`, "4|z"])
    expect(data.content.includes("x".repeat(size))).toBe(!data.truncated)

    const alone = await call("read_file", { file: "f", start_line: 2, end_line: 2 })
    expect(alone.text).toContain("x".repeat(Math.min(size, 29_000)))
    const rewrite = { op: "rewrite", file: "f", content: `b\n${clipped}\n`, checksum: data.checksum }
    expect(codesOf(await call("batch_edit", { operations: [rewrite] }))).toEqual(["SUSPECT_CONTENT"])
  }
)
