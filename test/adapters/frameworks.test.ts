import { toolsOf } from "editset/adapters"
import type { Workspace } from "editset/promise"
import { describe, expect, test } from "vitest"
import { readFiles } from "../support/disk.ts"
import { FRAMEWORKS } from "./frameworks.ts"
import { workspaceOf } from "../support/workspace.ts"

const BEFORE = { "cart.txt": "total\nrate\n", "old.txt": "gone\n" }
const AFTER = { "cart.txt": "total\ntax\n", "tax/rate.txt": "0.2\n" }
const operations = [
  { op: "replace", file: "cart.txt", edits: [{ old: "rate", new: "tax" }] },
  { op: "create", file: "tax/rate.txt", content: "0.2\n" },
  { op: "delete", file: "old.txt" }
]

const keysOf = (schemas) =>
  Object.fromEntries(Object.entries<any>(schemas).map(([name, { properties }]) => [name, Object.keys(properties)]))

describe.each(Object.entries(FRAMEWORKS))("%s", (framework, run) => {
  const flag = (isError: boolean) => (framework === "OpenAI Agents SDK" ? undefined : isError)

  test("shows the model every tool, edits several files, and replies with the text", async () => {
    const workspace = await workspaceOf(BEFORE)
    const schemas = structuredClone(Object.fromEntries(workspace.tools.map((tool) => [tool.name, tool.jsonSchema])))
    const seen = await run(workspace, "batch_edit", { operations })
    expect(readFiles(workspace.root)).toEqual(AFTER)
    expect(seen.text).toMatch(/^batch_edit ✓ 1 modified, 1 created, 1 deleted.* checkpoint c_\w+\n/)
    expect([seen.answer, seen.isError]).toEqual(["done", flag(false)])
    // For OpenAI's strict mode, Mastra makes every key required and lets it be null, which editset takes for absent.
    if (framework !== "Mastra on OpenAI") expect(seen.schemas).toMatchObject(schemas)
    expect(keysOf(seen.schemas)).toEqual(keysOf(schemas))
    expect(Object.fromEntries(workspace.tools.map((tool) => [tool.name, tool.jsonSchema]))).toEqual(schemas)
  })

  test("lets damaged arguments through to be mended", async () => {
    const workspace = await workspaceOf(BEFORE)
    await run(workspace, "batch_edit", { operations: JSON.stringify(operations), lint: "false", path: null })
    expect(readFiles(workspace.root)).toEqual(AFTER)
  })

  test.each([
    ["an unknown key", "batch_edit", { operations, dry_run: true }, "For a dry run call batch_edit_check."],
    ["another tool's keys", "edit_file", { file: "cart.txt", old_string: "rate", new: "x" }, 'Use "old".'],
    ["a missing key", "write_file", { file: "cart.txt" }, "Send content."]
  ])("gives the model the remedy for %s", async (_, name, args, remedy) => {
    const workspace = await workspaceOf(BEFORE)
    const seen = await run(workspace, name, args)
    expect(seen.text).toContain(remedy)
    expect(seen.text).toBe((await workspace.call(name, args)).text)
    expect([seen.answer, seen.isError]).toEqual(["done", flag(true)])
    expect(readFiles(workspace.root)).toEqual(BEFORE)
  })

  test("undoes the call under way when the run is aborted", async () => {
    const wait = `"${process.execPath}" -e "setTimeout(() => {}, 20000)"`
    const workspace = await workspaceOf(BEFORE, { verify: { wait } })
    const controller = new AbortController()
    const calls: Array<Promise<unknown>> = []
    const call: Workspace["call"] = (...args) => {
      const result = workspace.call(...args)
      calls.push(result)
      return result
    }
    const running = Promise.allSettled([
      run({ ...workspace, call }, "batch_edit", { operations, verify: "wait" }, controller.signal)
    ])
    await expect.poll(() => readFiles(workspace.root), { timeout: 15_000 }).toEqual(AFTER)
    controller.abort()
    await running
    expect(await Promise.allSettled(calls)).toMatchObject([{ status: "rejected" }])
    expect(readFiles(workspace.root)).toEqual(BEFORE)
  })
})

test("the neutral tools are those that the workspace offers, and give programs the data", async () => {
  const tools = toolsOf(await workspaceOf(BEFORE, { tools: ["read_file", "list_dir"] }))
  expect(Object.keys(tools)).toEqual(["read_file", "list_dir"])
  expect(tools.read_file.inputSchema["~standard"].validate(7)).toEqual({ value: 7 })
  expect(await tools.read_file.execute({ file: "old.txt" })).toMatchObject({ success: true, data: { total_lines: 1 } })
})
