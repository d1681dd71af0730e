// Uses each entry point and each outside program of the installed library, on whichever Effect was installed with it.
import assert from "node:assert/strict"
import fs from "node:fs"
import { effectToolkit } from "editset/adapters"
import { serveStdio } from "editset/mcp"
import { openWorkspace } from "editset/promise"
import { Effect } from "effect"

const root = fs.mkdtempSync("project-")
const workspace = await openWorkspace({ root, runCommand: true, verify: { passes: "true" } })
const edit = (operations, options) => workspace.batchEdit({ operations, ...options })
const succeeded = (result) => {
  assert.ok(result.success, result.text)
  return result
}

succeeded(
  await edit([
    { op: "create", file: "a.ts", content: "export const one = 1\n" },
    { op: "create", file: "b.ts", content: 'import { one } from "./a"\nconsole.log(one)\n' },
    { op: "create", file: "c.yaml", content: "name: old\n" },
    { op: "create", file: "d.txt", content: "one\n" },
    { op: "create", file: ".gitignore", content: "d.*\n" }
  ])
)
const operations = [
  { op: "rename", file: "a.ts", symbol: "one", new: "first" },
  { op: "set", include: ["*.yaml"], key: ["name"], value: "first" }
]
const { checkpoint } = succeeded(await edit(operations, { verify: "passes" })).data
assert.match(succeeded(await workspace.searchFiles({ pattern: "first" })).text, /4 matches in 3 files/)
assert.doesNotMatch(succeeded(await workspace.listDir()).text, /^d\.txt/m)
assert.match(succeeded(await workspace.showChanges({ checkpoint })).data.diff, /^\+name: first$/m)
assert.match((await edit([{ op: "append", file: "a.ts", content: "const (" }])).error, /SYNTAX_ERROR/)
succeeded(await workspace.batchRollback({ checkpoint }))
assert.equal(succeeded(await workspace.runCommand({ command: "cat a.ts" })).data.stdout, "export const one = 1\n")
assert.ok("batch_edit" in (await Effect.runPromise(effectToolkit(workspace))).tools)
assert.ok(serveStdio)
await workspace.close()
fs.rmSync(root, { recursive: true })
