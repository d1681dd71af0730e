import fs from "node:fs"
import path from "node:path"
import { applyDiff, setTracingDisabled } from "@openai/agents"
import { assistantMessage, ScriptedModel } from "@openai/agents/testing"
import { openAiAgentsEditor } from "editset/adapters"
import { describe, expect, test } from "vitest"
import { patch } from "../../docs/examples/openai-agents.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { workspaceOf } from "../support/workspace.ts"

setTracingDisabled(true)

const BOM = "\uFEFF"

async function update(before: string, diff: string, file = "a.txt") {
  const workspace = await workspaceOf({ [file]: before })
  const outcome = await openAiAgentsEditor(workspace).updateFile({ path: file, diff })
  return { ...outcome, after: readFiles(workspace.root)[file] }
}

test("a run creates, updates, moves and deletes files, hears of a refusal, and can be undone", async () => {
  const before = { "a.txt": "one\ntwo\n", "b.txt": "b\n", "c.json": "[1]\n" }
  const workspace = await workspaceOf(before)
  const calls: any = [
    { type: "create_file", path: "new/d.txt", diff: "+d\n+\n" },
    { type: "update_file", path: path.join(workspace.root, "a.txt"), diff: "@@\n one\n-two\n+2\n", moveTo: "z.txt" },
    { type: "delete_file", path: "b.txt" },
    { type: "update_file", path: "c.json", diff: "@@\n-[1]\n+[1\n" }
  ].map((operation, at) => ({ type: "apply_patch_call", callId: `call_${at}`, status: "completed", operation }))
  const model = new ScriptedModel([calls, [assistantMessage("done")]])

  expect(await patch(workspace, model, "Edit.")).toBe("done")
  expect(readFiles(workspace.root)).toEqual({ "new/d.txt": "d\n", "z.txt": "one\n2\n", "c.json": "[1]\n" })
  const outputs = (model.lastCall!.request.input as Array<any>).slice(-4)
  expect(outputs.map(({ status }) => status)).toEqual(["completed", "completed", "completed", "failed"])
  expect(outputs[3].output).toMatch(/^apply_patch ✗ nothing written.*\n✗ c.json SYNTAX_ERROR/)
  expect(outputs[3].output).not.toContain("draft")

  for (const { output } of outputs.slice(0, 3).reverse()) {
    await workspace.batchRollback({ checkpoint: /c_\w+/.exec(output)![0] })
  }
  expect(readFiles(workspace.root)).toEqual(before)
})

describe("agrees with the SDK's applyDiff", () => {
  const TEXT = "class A\n  def f\n    x\n\n  def g\n    x\nclass B\n  def f\n    x\n"
  const SHAPES = {
    clean: (text) => text,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "no final newline": (text) => text.slice(0, -1)
  }

  test.each([
    ["added lines with no scope go first", "@@\n+top"],
    ["added lines after a chunk follow it", "@@\n class B\n@@\n+new"],
    ["added lines follow their scope", "@@ class B\n+new"],
    ["added lines at the end", "@@\n+new\n*** End of File"],
    ["no @@ at all", "-class B\n+class C"],
    ["a lone scope that is not there is passed over", "@@ class Z\n-class B\n+class C"],
    ["a repeated scope is its first", "@@   def f\n-    x\n+    y"],
    ["a scope already passed stays in force", "@@   def g\n-    x\n+    y\n@@   def f\n-    x\n+    z"],
    ["stacked scopes", "@@ class B\n@@ def f\n-    x\n+    y"],
    ["added lines are not indented again", "@@\n def g\n-x\n+y"],
    ["an empty line is blank context", "@@\n     x\n\n+new"],
    ["a blank line is removed", "@@\n     x\n-\n   def g"],
    ["the last line is changed", "@@\n-    x\n+    y\n*** End of File"],
    ["the last line is removed", "@@\n-    x\n*** End of File"],
    ["End of File on a chunk that is not there", "@@\n-  def g\n+  def h\n*** End of File"],
    ["a closing marker and CRLF in the diff", "@@\r\n-class B\r\n+class C\r\n*** End Patch\r\n"],
    ["markers as text", "@@\n class B\n+*** Delete File: a.txt\n+@@"],
    ["only context", "@@\n class B"]
  ])("%s", async (_, diff) => {
    for (const shape of Object.values(SHAPES)) {
      const after = applyDiff(shape(TEXT), diff)
      expect(await update(shape(TEXT), diff)).toMatchObject({ status: "completed", after })
    }
    expect((await update(BOM + TEXT, diff)).after).toBe(BOM + applyDiff(TEXT, diff))
  })

  test.each([
    ["", "@@\n+a"],
    ["", " \n+a"],
    ["a\nb\n", "-a\n b\n@@\n-b\n+c\n*** End of File"],
    ["a", "@@\n+b"],
    ["a", "-a"],
    ["a\nb\n", "-a\n-b"],
    ["\n\n", "@@\n+a\n*** End of File"],
    ["a\n", " a\n \n+b"],
    ["a\n", " a\n-"]
  ])("on %j with %j", async (before, diff) => {
    expect(await update(before, diff)).toMatchObject({ status: "completed", after: applyDiff(before, diff) })
  })

  test.each(["+a\n+b\n", "+a\n+\n", "", "+*** End Patch\n+b", "+a\r\n+b\r\n"])("on creating from %j", async (diff) => {
    const workspace = await workspaceOf()
    await openAiAgentsEditor(workspace).createFile({ path: "a.txt", diff })
    expect(readFiles(workspace.root)).toEqual({ "a.txt": applyDiff("", diff, "create") })
  })

  test("on a file with a very long line", async () => {
    const lines = Array.from({ length: 9000 }, (_, at) => (at === 4000 ? "x".repeat(70_000) : `line|${at}`))
    const [before, diff] = [lines.join("\n"), "@@\n-line|5\n+five\n@@\n-line|4001\n@@\n-line|8999\n+last"]
    expect((await update(before, diff)).after).toBe(applyDiff(before, diff))
  })

  test("on generated diffs, unless it finds them ambiguous", async () => {
    let seed = 1
    const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit
    const word = () => ["a", "b", "c", "d", "e", "  a", "b ", "", "}", "ab"][below(10)]
    const workspace = await workspaceOf()
    const [editor, file] = [openAiAgentsEditor(workspace), path.join(workspace.root, "a.txt")]
    let applied = 0
    for (let round = 0; round < 1000; round++) {
      const lines = Array.from({ length: 1 + below(12) }, word)
      const before = Object.values(SHAPES)[below(3)](`${lines.join("\n")}\n`)
      const parts: Array<string> = []
      for (let at = below(lines.length); at < lines.length; at += below(6)) {
        parts.push(below(4) ? "@@" : `@@ ${lines[below(at + 1)]}`)
        for (let left = 1 + below(4); left > 0; left--) {
          parts.push(below(3) && at < lines.length ? " -"[below(2)] + lines[at++] : `+${word()}`)
        }
      }
      const diff = [...parts, ...(below(5) ? [] : ["*** End of File"])].join("\n")
      fs.writeFileSync(file, before)
      const { status, output } = await editor.updateFile({ path: "a.txt", diff })
      let expected: string | undefined
      try {
        expected = output.includes("could stand at") ? undefined : applyDiff(before, diff)
      } catch {}
      const after = fs.readFileSync(file, "utf8")
      expect({ status, after }, JSON.stringify({ before, diff, output })).toEqual(
        expected === undefined ? { status: "failed", after: before } : { status: "completed", after: expected }
      )
      if (status === "completed") applied++
    }
    expect(applied).toBeGreaterThan(40)
  })
})

test("an empty file keeps its BOM", async () => {
  expect((await update(BOM, "@@\n+a")).after).toBe(`${BOM}a\n`)
})

test("lines outside the change keep their own endings", async () => {
  expect((await update("a\r\nb\nc\r\nd\ne\r\n", "@@\n-a\n+1\n@@\n-e\n+5")).after).toBe("1\r\nb\nc\r\nd\n5\r\n")
})

test.each([
  ["a chunk that fits two places", "x\ny\nx\n", "@@\n-x\n+z", "could stand at lines 1, 3"],
  ["added lines under a scope that is not there", "x\ny\n", "@@ nowhere\n+z", "ANCHOR_AMBIGUOUS"],
  ["a near miss", "total = 1\n", "@@\n-totals = 1\n+z", "total = 1"],
  ["chunks out of order", "x\ny\n", "@@\n-y\n@@\n-x", "The chunk matches line 1"],
  ["a stacked scope that is not there", "x\ny\n", "@@ x\n@@ nowhere\n-y", "ANCHOR_NOT_FOUND"],
  ["a second file", "x\n", "@@\n-x\n+y\n*** Delete File: b.txt", "INVALID_PATCH"],
  ["a diff cut short", "x\n", "@@\n-x\n+y\n@@ next", "No lines follow"]
])("refuses %s", async (_, before, diff, said) => {
  expect(await update(before, diff)).toEqual({ status: "failed", output: expect.stringContaining(said), after: before })
})

test("refuses every call if the workspace does not offer batch_edit", async () => {
  const workspace = await workspaceOf({ "a.txt": "x\n" }, { tools: ["read_file"] })
  const { output } = await openAiAgentsEditor(workspace).updateFile({ path: "a.txt", diff: "-x" })
  expect([output, workspace.files()]).toEqual([expect.stringContaining("turned off"), { "a.txt": "x\n" }])
})

test("overwrites nothing, stays in the root, and takes a path only as a path", async () => {
  const [before, outside] = [{ "a.txt": "a\n", "b.txt": "b\n" }, scratch({ "c.txt": "c\n" })]
  const workspace = await workspaceOf(before)
  const editor = openAiAgentsEditor(workspace)
  const outcomes = [
    await editor.createFile({ path: "a.txt", diff: "+x" }),
    await editor.updateFile({ path: "a.txt", diff: "-a\n+x", moveTo: "b.txt" }),
    await editor.updateFile({ path: "a.txt", diff: "", moveTo: path.join(outside, "d.txt") }),
    await editor.deleteFile({ path: path.join(outside, "c.txt") }),
    await editor.deleteFile({ path: "a.txt\n*** Delete File: b.txt" }),
    await editor.createFile({ path: "d.txt", diff: "x" })
  ]
  expect(outcomes.map(({ output }) => /[A-Z]+_[A-Z_]+/.exec(output)?.[0])).toEqual([
    "CREATE_ON_EXISTING",
    "CREATE_ON_EXISTING",
    "PATH_REFUSED",
    "PATH_REFUSED",
    "FILE_NOT_FOUND",
    "INVALID_PATCH"
  ])
  expect([readFiles(workspace.root), readFiles(outside)]).toEqual([before, { "c.txt": "c\n" }])
})

test("writes nothing once its signal is aborted", async () => {
  const workspace = await workspaceOf()
  const editor = openAiAgentsEditor(workspace, { signal: AbortSignal.abort(new Error("stop")) })
  await expect(editor.createFile({ path: "a.txt", diff: "+a" })).rejects.toThrow("stop")
  expect(readFiles(workspace.root)).toEqual({})
})
