import path from "node:path"
import { anthropicTextEditor } from "editset/adapters"
import { describe, expect, test } from "vitest"
import { editText } from "../../docs/examples/anthropic.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { scriptedClient } from "./anthropic-client.ts"
import { workspaceOf } from "../support/workspace.ts"

const BOM = "\uFEFF"

async function editorOf(files, options = {}) {
  const workspace = await workspaceOf(files, options)
  return { root: workspace.root, run: anthropicTextEditor(workspace).run, files: () => readFiles(workspace.root) }
}

test("a run's commands take effect in order, a refusal is flagged, and each can be undone", async () => {
  const workspace = await workspaceOf({ "a.json": "[1]\n" })
  const file = path.join(workspace.root, "src/b.txt")
  const commands = [
    { command: "create", path: file, file_text: "one\nthree\n" },
    { command: "insert", path: file, insert_line: 1, insert_text: "two\n" },
    { command: "str_replace", path: file, old_str: "wo\nthr", new_str: "wo\nfr" },
    { command: "view", path: file },
    { command: "str_replace", path: "a.json", old_str: "]", new_str: "" }
  ]
  const { client, requests } = scriptedClient(commands.map((args) => ({ name: "str_replace_based_edit_tool", args })))

  expect(await editText(workspace, client, "scripted", "Edit.")).toBe("done")
  expect(requests[0].tools).toEqual([{ type: "text_editor_20250728", name: "str_replace_based_edit_tool" }])
  const results = requests[1].messages.at(-1).content
  expect(results.map(({ is_error = false }) => is_error)).toEqual([false, false, false, false, true])
  expect(results[3].content).toContain("1|one\n2|two\n3|free")
  expect(results[4].content).toContain("SYNTAX_ERROR")

  for (const { content } of results.slice(0, 3).reverse()) {
    await workspace.batchRollback({ checkpoint: /c_\w+/.exec(content)![0] })
  }
  expect(readFiles(workspace.root)).toEqual({ "a.json": "[1]\n" })
})

describe("view", () => {
  test.each([
    [[2, -1], "2|b\n3|c"],
    [[1, 2], "1|a\n2|b"],
    ["[3, 9]", "3|c"],
    [null, "1|a\n2|b\n3|c"]
  ])("of the range %j", async (view_range, lines) => {
    const { run } = await editorOf({ "a.txt": `${BOM}a\r\nb\r\nc` })
    expect((await run({ command: "view", path: "a.txt", view_range })).replace(/.*\n/, "")).toBe(lines)
  })

  test("lists a directory two levels deep", async () => {
    const { run, root } = await editorOf({ "src/lib/deep.txt": "", "src/a.txt": "a" })
    for (const folder of [".", root]) {
      expect(await run({ command: "view", path: folder })).toBe("list_dir ✓ 3 entries\nsrc/\nsrc/a.txt 1\nsrc/lib/")
    }
    expect(await run({ command: "view", path: path.join(root, "src") })).toContain("lib/deep.txt")
  })
})

describe("insert", () => {
  test.each([
    ["a\nb\n", 0, "x", "x\na\nb\n"],
    ["a\nb\n", 1, "x\ny\n", "a\nx\ny\nb\n"],
    ["a\nb\n", 2, "x\n", "a\nb\nx\n"],
    ["", 0, "x\n", "x\n"],
    ["\n\n\n", 2, "x\n", "\n\nx\n\n"],
    ["a\n\nb\n", 1, "\nx\n\n", "a\n\nx\n\n\nb\n"],
    ["a\nb\n", 1, "", "a\n\nb\n"],
    ["a\r\nb\r\n", 1, "x\ny", "a\r\nx\r\ny\r\nb\r\n"],
    ["a\r\nb", 2, "x\r\n", "a\r\nb\r\nx\r\n"],
    [`${BOM}a\n`, 0, "x", `${BOM}x\na\n`],
    [BOM, 0, "x", `${BOM}x\n`],
    ["a", 0, "x", "x\na"],
    ["a", 1, "x", "a\nx\n"],
    [
      "a\n",
      1,
      "*** Delete File: a.txt\n-- a/b\n++ b/b\n@@\n```",
      "a\n*** Delete File: a.txt\n-- a/b\n++ b/b\n@@\n```\n"
    ]
  ])("into %j after line %i of %j", async (before, insert_line, insert_text, after) => {
    const { run, files } = await editorOf({ "a.txt": before })
    await run({ command: "insert", path: "a.txt", insert_line, insert_text })
    expect(files()).toEqual({ "a.txt": after })
  })

  const names = ["a/b.txt", "dev/null", "é 😀.txt", 'x"\n--- a\n*** Delete File: y', " tab\t "]
  test.each(process.platform === "win32" ? names.slice(0, 3) : names)("into the file %j", async (name) => {
    const { run, files } = await editorOf({ [name]: "a\n", y: "y\n" })
    await run({ command: "insert", path: name, insert_line: 1, new_str: "b" })
    expect(files()).toEqual({ [name]: "a\nb\n", y: "y\n" })
  })
})

test.each([
  ["a b\nc\n", "a 1\n2\n"],
  [`${BOM}a b\r\nc\r\n`, `${BOM}a 1\r\n2\r\n`],
  ["a b\nc", "a 1\n2"]
])("str_replace changes part of %j", async (before, after) => {
  const { run, files } = await editorOf({ "a.txt": before })
  await run({ command: "str_replace", path: "a.txt", old_str: "b\nc", new_str: "1\n2" })
  expect(files()).toEqual({ "a.txt": after })
})

test("str_replace without new_str removes, and create replaces a file or makes an empty one", async () => {
  const { run, files } = await editorOf({ "a.txt": "ab\n", "b.txt": "old\r\n" })
  await run({ command: "str_replace", path: "a.txt", old_str: "b" })
  await run({ command: "create", path: "b.txt", file_text: "new\n" })
  await run({ command: "create", path: "c.txt", file_text: "" })
  expect(files()).toEqual({ "a.txt": "a\n", "b.txt": "new\r\n", "c.txt": "" })
})

test.each([
  [{ command: "str_replace", old_str: "x", new_str: "y" }, "ANCHOR_AMBIGUOUS"],
  [{ command: "str_replace", old_str: "z", new_str: "y" }, "ANCHOR_NOT_FOUND"],
  [{ command: "str_replace", old_str: "x\nx", new_string: "y" }, 'Use "new_str".'],
  [{ command: "str_replace", new_str: "y" }, "Send old_str."],
  [{ command: "create" }, "Send file_text."],
  [{ command: "insert", insert_line: 3, insert_text: "y" }, "from 0 to 2"],
  [{ command: "insert", insert_line: -1, insert_text: "y" }, "Correct insert_line."],
  [{ command: "insert", insert_text: "y" }, "Send insert_line."],
  [{ command: "insert", insert_line: 1 }, "Send insert_text."],
  [{ command: "view", view_range: [1] }, "Send [first, last]"],
  [{ command: "view", path: "b.txt" }, "FILE_NOT_FOUND"],
  [{ command: "undo_edit" }, "str_replace"]
])("refuses %j", async (command, said) => {
  const { run, files } = await editorOf({ "a.txt": "x\nx\n" })
  await expect(run({ path: "a.txt", ...command })).rejects.toThrow(said)
  expect(files()).toEqual({ "a.txt": "x\nx\n" })
})

test("no command leaves the root, or writes when read-only or aborted", async () => {
  const outside = scratch({ "a.txt": "a\n" })
  const [open, readOnly] = [await editorOf({ "a.txt": "a\n" }), await editorOf({ "a.txt": "a\n" }, { readOnly: true })]
  const args = { old_str: "a", new_str: "b", file_text: "b", insert_line: 0 }
  await expect(open.run({ command: "view", path: outside })).rejects.toThrow("PATH_REFUSED")
  for (const command of ["str_replace", "create", "insert"]) {
    await expect(open.run({ command, path: path.join(outside, "a.txt"), ...args })).rejects.toThrow("PATH_REFUSED")
    await expect(readOnly.run({ command, path: "a.txt", ...args })).rejects.toThrow("turned off")
    const signal = AbortSignal.abort(new Error("stop"))
    await expect(open.run({ command, path: "a.txt", ...args }, { signal })).rejects.toThrow("stop")
  }
  for (const found of [readFiles(outside), open.files(), readOnly.files()]) expect(found).toEqual({ "a.txt": "a\n" })
})
