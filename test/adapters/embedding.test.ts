import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { expect, onTestFinished, test, vi } from "vitest"
import { replace, workspaceOf } from "../support/workspace.ts"

test("null stands for no options", async () => {
  const workspace = await workspaceOf({ "a.txt": "a\n" })
  expect((await workspace.listDir({}, null as any)).text).toContain("a.txt")
})

test.each([true, false])(
  "with syncFileCalls: %s, an edit, a read and an undo call the disk so",
  async (syncFileCalls) => {
    const workspace = await workspaceOf({ "a.txt": "a\n", "b.txt": "b\n" }, { syncFileCalls })
    const spies = Object.keys(fs)
      .filter((name) => name.endsWith("Sync") && name !== "realpathSync" && fs[name])
      .map((name) => vi.spyOn(fs as any, name))
    syncBuiltinESMExports()
    onTestFinished(() => {
      vi.restoreAllMocks()
      syncBuiltinESMExports()
    })

    const { data } = await workspace.edit(replace("a.txt", "a", "A"), { op: "move", file: "b.txt", to: "c/b.txt" })
    expect((await workspace.readFile({ file: "a.txt" })).text).toContain("1|A")
    await workspace.batchRollback({ checkpoint: data.checkpoint })

    const paths = spies.flatMap((spy) => spy.mock.calls.map(([path]) => String(path)))
    expect(paths.some((path) => path.startsWith(workspace.root))).toBe(syncFileCalls)
    expect(workspace.files()).toEqual({ "a.txt": "a\n", "b.txt": "b\n" })
  }
)
