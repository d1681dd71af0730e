import { describe, expect, test } from "vitest"
import { closestCandidate, explainNearMiss, renderInvisibles } from "../../src/index.ts"
import { codesOf, project } from "../support/memory.ts"

async function replace(text, ...edits) {
  const { edit, files } = project({ "f.txt": text })
  const result = await edit({ op: "replace", file: "f.txt", edits })
  return { ...result, codes: codesOf(result), file: files()["f.txt"] }
}

describe("an exact anchor", () => {
  test.each([
    ["replaces whole lines", "a\nb\nc\n", { old: "b", new: "x\ny" }, "a\nx\ny\nc\n"],
    ["may end with a newline", "a\nb\nc\n", { old: "b\n", new: "x\n" }, "a\nx\nc\n"],
    ["is removed by an empty new", "a\nb\nc\n", { old: "b", new: "" }, "a\nc\n"],
    ["becomes one blank line by a newline", "a\nb\nc\n", { old: "b", new: "\n" }, "a\n\nc\n"],
    ["ends the file with a newline", "a\nb", { old: "b", new: "x" }, "a\nx\n"],
    ["leaves an unended last line alone", "a\nb", { old: "a", new: "x" }, "x\nb"],
    ["takes CRLF from the file", "a\r\nb\r\n", { old: "a\nb", new: "a\nx\nb" }, "a\r\nx\r\nb\r\n"],
    ["keeps each ending of a mixed file", "a\r\nb\nc\r\n", { old: "a\nb\nc", new: "a\nx\nc" }, "a\r\nx\nc\r\n"],
    ["stands behind a BOM", "\ufeffa\nb\n", { old: "a", new: "x" }, "\ufeffx\nb\n"],
    ["counts lines by LF only", "a\fb\u2028c\nd\nd\n", { old: "d", new: "x", line: 3 }, "a\fb\u2028c\nd\nx\n"],
    ["can change only trailing spaces", "a  \nb  \n", { old: "a  ", new: "a" }, "a\nb  \n"],
    ["writes typography as sent", "a\n", { old: "a", new: "“ﬁ”\u00a0🙂" }, "“ﬁ”\u00a0🙂\n"],
    ["treats markers and templates as text", "<<<<<<< x\n", { old: "<<<<<<< x", new: "$& &amp; $1" }, "$& &amp; $1\n"],
    ["needs no true hint if it is unique", "a\nb\n", { old: "b", new: "x", line: 900 }, "a\nx\n"]
  ])("%s", async (_, text, edit, expected) => {
    expect(await replace(text, edit)).toMatchObject({ success: true, codes: [], file: expected })
  })
})

describe("a forgiven anchor corrects new:", () => {
  test.each([
    ["trailing spaces", "a  \nb\n", { old: "a\nb", new: "a\nx" }, "a  \nx\n"],
    ["curly quotes that were typed", 'say("a")\n', { old: "say(“a”)", new: "say(“b”)" }, 'say("b")\n'],
    ["curly quotes in the file", "it’s\nb\n", { old: "it's\nb", new: "it's\nx" }, "it’s\nx\n"],
    ["lines that swap places", "one  \n“two”\n", { old: 'one\n"two"', new: '"two"\none' }, "“two”\none  \n"],
    [
      "typed curly quotes beside real ones",
      '// “a”\nf("b")\n',
      { old: "// “a”\nf(“b”)", new: "// “a”\nf(“c”)" },
      '// “a”\nf("c")\n'
    ],
    [
      "a first line that goes, with its indent left out",
      "  if x\n    a\n",
      { old: "if x\n    a", new: "    a" },
      "    a\n"
    ],
    [
      "a typed tab as the file's step",
      "a\n  b\n    c {\n",
      { old: "\tc {", new: "\tc {\n\t\td" },
      "a\n  b\n    c {\n      d\n"
    ],
    ["a no-break space", "1\u00a0kg\nb\n", { old: "1 kg\nb", new: "1 kg\nx" }, "1\u00a0kg\nx\n"],
    ["normal form", "e\u0301\nb\n", { old: "é\nb", new: "é\nx" }, "e\u0301\nx\n"],
    [
      "a shift",
      "    if a:\n        b\n",
      { old: "if a:\n    b", new: "if a:\n    b\n    c" },
      "    if a:\n        b\n        c\n"
    ],
    [
      "spaces for tabs",
      "\tif a {\n\t\tb\n",
      { old: "    if a {\n        b", new: "    if a {\n        c" },
      "\tif a {\n\t\tc\n"
    ],
    ["a first indent left out", "  a(\n    b\n", { old: "a(\n    b", new: "x(\n    y" }, "  x(\n    y\n"],
    ["one line, later ones absolute", "f:\n    a\n    z\n", { old: "a", new: "a\n    b" }, "f:\n    a\n    b\n    z\n"],
    [
      "one line, later ones relative",
      "f:\n    a\n    z\n",
      { old: "a", new: "if x:\n    b" },
      "f:\n    if x:\n        b\n    z\n"
    ],
    ["a forgotten blank line", "a\n\nb\n", { old: "a\nb", new: "a\nx" }, "a\n\nx\n"],
    [
      "a hint that is near one of two",
      "x\n1\n2\n3\n4\n5\n6\n7\nx\n",
      { old: "x", new: "y", line: 8 },
      "x\n1\n2\n3\n4\n5\n6\n7\ny\n"
    ],
    [
      "a loose match at the hint",
      "x\n1\n2\n3\n4\n5\n6\n  x\n",
      { old: "x", new: "y", line: 8 },
      "x\n1\n2\n3\n4\n5\n6\n  y\n"
    ]
  ])("%s", async (_, text, edit, expected) => {
    expect(await replace(text, edit)).toMatchObject({ success: true, codes: ["ANCHOR_NORMALIZED"], file: expected })
  })
})

describe("a refusal names its cause:", () => {
  const code = "def total(items):\n\tprice = sum(items)\n\treturn round(price, 2)\n"
  test.each([
    ["two matches", "x\ny\nx\n", { old: "x", new: "z" }, "ANCHOR_AMBIGUOUS", "lines 1, 3"],
    ["a hint between two", "x\ny\nx\n", { old: "x", new: "z", line: 2 }, "ANCHOR_AMBIGUOUS", "line 2 does not single"],
    [
      "a hint on the neighbouring brace",
      "  }\n}\n",
      { old: "}", new: "};", line: 1 },
      "ANCHOR_AMBIGUOUS",
      "lines 1, 2"
    ],
    [
      "an invented middle",
      code,
      { old: code.replace("sum", "max"), new: "x" },
      "ANCHOR_NOT_FOUND",
      "2|\tprice = sum(items)"
    ],
    [
      "an edit sent twice",
      code,
      { old: "\tprice = max(items)", new: "\tprice = sum(items)" },
      "ANCHOR_NOT_FOUND",
      "already applied"
    ],
    ["part of a line", code, { old: "round(price", new: "int(price" }, "ANCHOR_NOT_FOUND", "substitute"],
    [
      "pasted numbers",
      code,
      { old: "1|def total(items):", new: "1|def sum(items):" },
      "ANCHOR_NOT_FOUND",
      "line numbers"
    ],
    [
      "one escape too many",
      'a = "b"\n',
      { old: 'a = \\"b\\"', new: "c" },
      "ANCHOR_NOT_FOUND",
      "escaped once too often"
    ],
    ["an invisible character", "let a\u200b = 1\n", { old: "let a = 1", new: "c" }, "ANCHOR_NOT_FOUND", "<U+200B>"],
    ["a tab within a line", "key\tvalue one\n", { old: "key value one", new: "c" }, "ANCHOR_NOT_FOUND", "<TAB>"],
    ["nothing similar", code, { old: "SELECT 1", new: "c" }, "ANCHOR_NOT_FOUND", "Nothing in the file is similar"],
    ["an empty anchor", code, { old: "", new: "c" }, "INVALID_ARGUMENT", "must not be empty"]
  ])("%s", async (_, text, edit, expected, words) => {
    const result = await replace(text, edit)
    expect(result).toMatchObject({ success: false, codes: [expected], file: text })
    expect(result.text).toContain(words)
  })

  test("edits that share a line", async () => {
    const { codes } = await replace("a\nb\nc\n", { old: "a\nb", new: "x" }, { old: "b\nc", new: "y" })
    expect(codes).toEqual(["OVERLAPPING_EDITS"])
  })

  test("and never echoes a long anchor", async () => {
    const old = Array.from({ length: 400 }, (_, at) => `missing line number ${at}`).join("\n")
    expect((await replace("a\n", { old, new: "" })).text.length).toBeLessThan(1000)
  })
})

test("the helpers of the near-miss report work on plain lines", () => {
  const lines = ["import os", "total = price * count", "print(total)"]
  expect(closestCandidate(lines, "total = price * amount")).toMatchObject({ line: 2, text: lines[1] })
  expect(closestCandidate(lines, "<html>")).toBeUndefined()
  expect(explainNearMiss(lines, "total = price  * count").message).toContain("<SP><SP>")
  expect(renderInvisibles("\ta\u00a0b \r\nc")).toBe("<TAB>a<NBSP>b<SP><CR><LF>c")
})

test("new's first line may not have an indent where old's was left out", async () => {
  const { codes } = await replace("    if (x)\n        a();\n", { old: "if (x)\n        a();", new: "        b();" })
  expect(codes).toEqual(["ANCHOR_AMBIGUOUS"])
})
