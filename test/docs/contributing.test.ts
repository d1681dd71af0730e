import { expect, test, vi } from "vitest"

test("an operation needs only its file and a place in the list", async () => {
  vi.resetModules()
  const { OPERATIONS } = await import("../../src/operations/all.ts")
  // The tools read the list when they are loaded, so they are imported after it has grown.
  ;(OPERATIONS as any).push((await import("./empty-operation.ts")).empty)
  const { TOOLS } = await import("../../src/tools/all.ts")
  const { project } = await import("../support/memory.ts")
  expect(TOOLS.batch_edit.description).toContain("empty {file}")
  expect(JSON.stringify(TOOLS.batch_edit.jsonSchema())).toContain('"empty"')

  const { edit, call, files } = project({ "a.txt": "text\n" })
  const { data } = await edit({ op: "empty", file: "a.txt" })
  expect(files()).toEqual({ "a.txt": "" })
  await call("batch_rollback", { checkpoint: data.checkpoint })
  expect(files()).toEqual({ "a.txt": "text\n" })
})
