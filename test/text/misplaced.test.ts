// Edits that could land in the wrong place or at the wrong indent.
import { describe, expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

async function run(file, text, tool, args) {
  const { call, files } = project({ [file]: text })
  const result = await call(tool, args)
  return { ...result, codes: codesOf(result), file: files()[file] }
}
const replace = (text, edit, file = "f.txt") =>
  run(file, text, "batch_edit", { operations: [{ op: "replace", file, edits: [edit] }] })
const editFile = (text, old, typed, count = 1) =>
  run("f.txt", text, "edit_file", { file: "f.txt", old, new: typed, count })

const gap = Array.from({ length: 60 }, (_, at) => `# ${at}\n`).join("")

describe("a line hint", () => {
  test.each([62, 64, 55])("at line %i, near a looser match, puts a far exact one in doubt", async (line) => {
    const result = await replace(`on = 0\n${gap}f:\n    on = 0\n`, { old: "on = 0", new: "on = 1", line })
    expect(result.codes).toEqual(["ANCHOR_AMBIGUOUS"])
    expect(result.text).toContain("lines 1, 63")
  })

  test.each([1, 2, 4])("at line %i, near new, keeps an edit from the far twin of old", async (line) => {
    const result = await replace(`a:\n  return 1\n${gap}b:\n  return 0\n`, {
      old: "  return 0",
      new: "  return 1",
      line
    })
    expect(result.codes).toEqual(["ANCHOR_NOT_FOUND"])
    expect(result.text).toContain("already applied")
  })

  test.each([
    ["a looser twin beside it and the exact match further off", "on = 0\n#\n#\nf:\n    on = 0\n", 4, "lines 1, 5"],
    ["one twin just within reach and one just beyond", `on = 0\n${"#\n".repeat(10)}on = 0\n`, 6, "lines 1, 12"]
  ])("that is wrong, with %s, is refused", async (_, text, line, places) => {
    const result = await replace(text, { old: "on = 0", new: "on = 1", line })
    expect(result).toMatchObject({ codes: ["ANCHOR_AMBIGUOUS"], file: text })
    expect(result.text).toContain(places)
  })

  test.each([
    ["a looser twin that is no nearer", "on = 0\nf:\n    on = 0\n", 2],
    ["a twin that is twice as far away", `on = 0\n${"#\n".repeat(11)}on = 0\n`, 5]
  ])("that is wrong still edits the nearest exact match, beside %s", async (_, text, line) => {
    expect((await replace(text, { old: "on = 0", new: "on = 1", line })).file).toBe(text.replace("0", "1"))
  })

  test("at a twin with other blank lines does not beat an exact match further off", async () => {
    const result = await replace(`a\nb\n${"#\n".repeat(10)}a\n\nb\n`, { old: "a\n\nb", new: "c", line: 1 })
    expect(result.codes).toEqual(["ANCHOR_AMBIGUOUS"])
  })

  test("that is a little off does not take the edit's own context for new", async () => {
    expect((await replace("x\na\nb\n", { old: "a\nb", new: "a", line: 1 })).file).toBe("x\na\n")
  })

  test("keeps a short removal that is sent twice from a far twin", async () => {
    const result = await replace(`${gap}x\n`, { old: "x", new: "", line: 1 })
    expect(result).toMatchObject({ file: `${gap}x\n`, codes: ["ANCHOR_NOT_FOUND"] })
  })

  test.each([
    ["x", 50],
    ["w\nx\ny\nz", 1]
  ])("far from the removed lines %j gives a warning", async (old, line) => {
    const result = await replace(`${gap}${old}\n`, { old, new: "", line })
    expect(result).toMatchObject({ file: gap, codes: ["ANCHOR_NORMALIZED"] })
  })
})

test.each([
  ["a dedent", "f:\n    a\n        b\n", "        b", "    b"],
  ["a dedent of two lines", "f:\n\t\ta\n\t\tb\n", "\t\ta\n\t\tb", "\ta\n\tb"],
  ["an indent", "f:\n    a\n", "    a", "        a"],
  ["a wrap", "f:\n    a\n    b\n", "    a\n    b", "    if x:\n        a\n        b"]
])("%s that is sent twice applies once", async (_, text, old, typed) => {
  for (const send of [(to) => replace(to, { old, new: typed }), (to) => editFile(to, old, typed)]) {
    const once = await send(text)
    expect(once.file).toBe(text.replace(old, typed))
    expect(await send(once.file)).toMatchObject({ success: false, file: once.file })
  }
})

test("an addition that is sent twice is applied with a warning", async () => {
  const text = "import a\nimport b\n"
  for (const result of [
    await replace(text, { old: "import a", new: "import a\nimport b" }),
    await editFile(text, " a", " a\nimport b")
  ]) {
    expect(result).toMatchObject({ success: true, codes: ["SUSPECT_CONTENT"], file: `${text}import b\n` })
  }
})

test("a dedent whose first line was typed without its indent is refused", async () => {
  const { codes } = await replace("    a\n    b\n", { old: "a\n    b", new: "a\n  b" })
  expect(codes).toEqual(["ANCHOR_AMBIGUOUS"])
})

describe("new is not shifted again", () => {
  const code = "def f():\n    a()\n    b()\n    c()\n"
  test.each([
    ["at the file's indent", "a()\nb()", "    a()\n    x()"],
    ["at the file's indent, where old had too much", "        a()", "    if x:\n        a()"],
    ["a level deeper than the file", "a()", "        x()"],
    ["at the file's indent from its second line on", "a()\nb()", "a()\n    x()\n    y()"]
  ])("if it may be %s", async (_, old, typed) => {
    expect(await replace(code, { old, new: typed })).toMatchObject({ codes: ["ANCHOR_AMBIGUOUS"], file: code })
  })
})

describe("edit_file", () => {
  const loop = "f:\n    for x:\n        a(x)\n    end\n"
  test.each([
    ["adds a line inside the loop", "    a(x)", "    a(x)\n    b(x)", "        a(x)\n        b(x)\n"],
    ["adds a line before part of one", "    a(", "    b()\n    a(", "        b()\n        a(x)\n"],
    ["removes a line with all of its indent", "    a(x)\n", "", ""],
    ["removes a line whose indent was left out", "a(x)\n", "", ""],
    ["stays literal within a line", "    a(", "    b(", "        b(x)\n"],
    ["stays literal after the indent", "a(x)", "a(x)\n    b(x)", "        a(x)\n    b(x)\n"]
  ])("%s", async (_, old, typed, lines) => {
    for (const ending of ["\n", "\r\n"]) {
      const { file } = await editFile(loop.replaceAll("\n", ending), old, typed)
      expect(file).toBe(`f:\n    for x:\n${lines}    end\n`.replaceAll("\n", ending))
    }
  })

  test.each([
    ["starts", "    a(x)\n    end", "    a(x)\n    b(x)\n    end"],
    ["ends", "for x:\n    ", "for x:\n    b(x)\n    "]
  ])("refuses several lines if old %s inside an indent", async (verb, old, typed) => {
    const result = await editFile(loop, old, typed)
    expect(result.text).toContain(`old ${verb} inside the indent of line 3`)
    expect(result.file).toBe(loop)
  })

  test("indents each of several matches as its own line, and adds no final newline", async () => {
    expect((await editFile("  a\n    a", "  a", "  a\n  b", -1)).file).toBe("  a\n  b\n    a\n    b")
  })

  test("still replaces whitespace as such", async () => {
    expect((await editFile("\t\ta\n", "\t", "  ", -1)).file).toBe("    a\n")
  })

  const prose = "The tool is fast — and small, and it has been so since the first release, a long while ago.\n"
  test.each([
    [prose, "fast - and small", "fast — and small"],
    [`${"x ".repeat(5000)}${prose}`, "the frist release", "the first release"],
    ['puts("Usage: a\\nReads it");\n', "Usage: a\nReads", "line break where the file has a backslash"],
    ['call(a, "b", c)\n', 'a, \\"b\\"', "escaped once too often"]
  ])("shows the true text for a fragment that is nearly right: %#", async (text, old, shown) => {
    expect((await editFile(text, old, "x")).text).toContain(shown)
  })
})

describe("a shifted anchor", () => {
  test.each([
    ["a.py", "def f():\n    a()\n    b()\n", 's = """\nx\n  y\n"""\nb()', '    s = """\nx\n  y\n"""\n    b()\n'],
    ["a.js", "{\n  a()\n  b()\n}\n", "s = `\nx`\nb()", "  s = `\nx`\n  b()\n"],
    ["a.sh", "{\n\ta()\n\tb()\n}\n", "cat <<E\nx\nE\nb()", "\tcat <<E\nx\nE\n\tb()\n"],
    ["a.py", "def f():\n    a()\n    b()\n", '"""Doc.\n\nMore.\n"""', '    """Doc.\n\n    More.\n    """\n']
  ])("leaves strings in %s as typed, but not docstrings: %#", async (name, text, typed, written) => {
    const { file } = await replace(text, { old: "a()\nb()", new: typed }, name)
    expect(file).toBe(text.replace(/^\s+a\(\)\n\s+b\(\)\n/m, written))
  })

  test("shifts the lines of a string if those of old were shifted too", async () => {
    const { file } = await replace("s = `\n  a\n  b\n`\n", { old: "a\nb", new: "a\nx\nb" }, "a.js")
    expect(file).toBe("s = `\n  a\n  x\n  b\n`\n")
  })
})

describe("line numbers in new", () => {
  const text = "a {\n  color: red;\n  top: 0;\n}\n"
  test.each([
    ["  color: red;", "2|  left: 1px;"],
    ["color: red;", "2|  left: 1px;"],
    ["  color: red;", "14|  color: blue;"],
    ["  color: red;\n  top: 0;", "     2\t  left: 1px;\n     3\t  right: 1px;"],
    ["a {\n  color: red;\n  top: 0;", "a {\n2|  left: 1px;\n  top: 0;"]
  ])("are suspect: %j to %j", async (old, typed) => {
    expect((await replace(text, { old, new: typed })).codes).toContain("SUSPECT_CONTENT")
  })

  test.each([
    ["id|name\n2|ann\n", "2|ann", "2|bob"],
    ["codes = {\n  none\n}\n", "  none", '  404: "gone",\n  405: "no",']
  ])("are told from data: %j", async (data, old, typed) => {
    expect((await replace(data, { old, new: typed })).success).toBe(true)
  })
})

test("line numbers from an older listing are suspect when every line changes, and numbered data is not", async () => {
  expect((await replace("a\nx\ny\n", { old: "x\ny", new: "13|one\n14|two" })).codes).toEqual(["SUSPECT_CONTENT"])
  expect((await replace("a\nx\ny\n", { old: "y", new: "1|one\n2|two" })).codes).toEqual([])
})
