import { expect, test } from "vitest"
import { asCommand } from "../../src/cli/wording.ts"
import { workspaceOf } from "../support/workspace.ts"

test.each([
  ["search_files", { op: "substitute", file: "f", old: "absent", new: "x" }],
  ["list_dir", { op: "append", include: ["*.none"], content: "x" }],
  ["read_file", { op: "rewrite", file: "f", content: "x" }]
])("a hint that names %s says how to call it from a shell", async (tool, operation) => {
  const editset = await workspaceOf({ f: "old\n" })
  expect(asCommand("apply", await editset.edit(operation)).text).toContain(`editset call ${tool} `)
})
