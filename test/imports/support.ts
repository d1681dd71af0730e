import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { openWorkspace } from "editset/promise"
import { afterAll } from "vitest"
import { readFiles, writeFiles } from "../support/disk.ts"

// The projects of a test file are folders of one workspace, since starting its parser takes longer than a test.
const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-test-")))
const projects = path.join(home, "projects")
fs.mkdirSync(projects)
const shared = await openWorkspace({ root: projects, stateDir: path.join(home, "state") })
afterAll(async () => {
  await shared.close()
  fs.rmSync(home, { recursive: true })
})

function projectOf(files) {
  const root = fs.mkdtempSync(path.join(projects, "project-"))
  writeFiles(root, files)
  const call = (tool, args): Promise<any> => shared.call(tool, { ...args, path: root })
  return { root, call, edit: (...operations) => call("batch_edit", { operations }), files: () => readFiles(root) }
}

export const move = (file, to) => ({ op: "move", file, to, update_imports: true })

/** Applies a batch. `changed` has the files whose path or text is new, and `warnings` each message by its code. */
export async function run(files, ...operations) {
  const workspace = projectOf(files)
  const before = workspace.files()
  const { success, data, text } = await workspace.call("batch_edit", { operations, lint: false })
  const changed = Object.fromEntries(Object.entries(workspace.files()).filter(([path, now]) => now !== before[path]))
  const { diagnostics } = data.preflight
  return {
    workspace,
    success,
    data,
    text,
    changed,
    codes: diagnostics.map(({ code }) => code),
    broken: diagnostics.flatMap(({ code, message }) => (code === "IMPORTS_LEFT" ? message : [])),
    leftovers: data.leftovers?.map(({ file, line }) => `${file}:${line}`)
  }
}
