// Edits that keep their target: insert_before, insert_after and indent.
import { expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

async function replace(file, text, ...edits) {
  const { call, edit, files } = project({ [file]: text })
  const { checksum } = (await call("read_file", { file })).data
  const result = await edit({ op: "replace", file, edits, checksum })
  return { ...result, codes: codesOf(result), file: files()[file] }
}

test.each([
  ["on both sides", "a\nb\nc\n", { old: "b", insert_before: "x\n", insert_after: "\ny" }, "a\nx\nb\n\ny\nc\n"],
  ["behind a BOM, with CRLF", "\ufeffa\r\n", { old: "a", insert_before: "x\ny" }, "\ufeffx\r\ny\r\na\r\n"],
  ["after an unended last line", "a\r\nb", { old: "b", insert_after: "x" }, "a\r\nb\r\nx\r\n"],
  ["before an unended last line", "a", { old: "a", insert_before: "x" }, "x\na"],
  [
    "with a host's filled keys",
    "a\n",
    { old: "a", new: "", insert_before: "", insert_after: "x", indent: 0 },
    "a\nx\n"
  ],
  [
    "at a forgiven indent",
    "f:\n\ta\n\tb\n",
    { old: "a", insert_before: "x", insert_after: "y" },
    "f:\n\tx\n\ta\n\ty\n\tb\n"
  ],
  [
    "inside the block that old opens",
    "  if a:\n    b\n",
    { old: "if a:", insert_after: "  x" },
    "  if a:\n    x\n    b\n"
  ],
  ["without typed curly quotes", 'f("a")\n', { old: "f(“a”)", insert_after: "f(“b”)" }, 'f("a")\nf("b")\n'],
  ["beside a range", "a\nb\nc\n", { line: 1, old: "a", end_line: 2, end_old: "b", insert_after: "x" }, "a\nb\nx\nc\n"]
])("lines are inserted %s", async (_, text, edit, expected) => {
  expect(await replace("f.txt", text, edit)).toMatchObject({ success: true, file: expected })
})

test("each insert stays next to its own anchor, whatever the order of the edits", async () => {
  const edits = [
    { old: "b", insert_before: "above b" },
    { old: "a", insert_after: "below a" },
    { old: "a", new: "A" }
  ]
  expect((await replace("f.txt", "a\nb\n", ...edits)).file).toBe("A\nbelow a\nabove b\nb\n")
})

test.each([
  ["f.txt", "a\n   b\nc", { old: "c", indent: 2 }, "a\n   b\n      c"],
  ["f.go", "a\r\n\r\nb\r\n", { old: "a\n\nb", indent: 1 }, "\ta\r\n\r\n\tb\r\n"],
  ["f.txt", "a\n\t\tb\n#if\n\tc\n", { old: "\t\tb\n#if\n\tc", indent: "-1" }, "a\n\tb\n#if\nc\n"],
  [
    "f.py",
    'def f():\n    a = """\n x\n    """\n    g()\n',
    { line: 2, old: '    a = """', end_line: 5, end_old: "    g()", insert_before: "    with lock:", indent: 1 },
    'def f():\n    with lock:\n        a = """\n x\n    """\n        g()\n'
  ],
  [
    "f.js",
    "{\n  a(`\n`)\n}\n",
    { old: "a(`\n`)", insert_before: "if (x) {", insert_after: "}", indent: 1 },
    "{\n  if (x) {\n    a(`\n`)\n  }\n}\n"
  ],
  [
    "f.js",
    "{\n  a()\n}\n",
    { old: "a()", insert_before: "try {", insert_after: "} finally {\n  b()\n}", indent: 1 },
    "{\n  try {\n    a()\n  } finally {\n    b()\n  }\n}\n"
  ]
])("indent shifts by the levels of %s: %#", async (file, text, edit, expected) => {
  expect(await replace(file, text, edit)).toMatchObject({ success: true, file: expected })
})

test.each([
  [{ old: "a", new: "x", insert_after: "y" }, "new and insert_after exclude each other"],
  [{ old: "a", new: "x", indent: 1 }, "new and indent exclude each other"],
  [{ old: "a", insert_before: "x", move_to: { file: "g" } }, "insert_before and move_to exclude each other"],
  [{ old: "a\n  b", indent: -1 }, "Line 1 starts with"],
  [{ old: "a", indent: 1e9 }, "levels, not spaces"],
  [{ old: "a", insert_after: "2|x" }, "line numbers of a listing"],
  [{ old: "    b", indent: -1 }, "already applied"]
])("%j is refused", async (edit, words) => {
  const result = await replace("f.txt", "a\n  b\n", edit)
  expect(result.success).toBe(false)
  expect(result.text).toContain(words)
})
