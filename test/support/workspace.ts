// Workspaces on the real disk. They are the built package's, as a user would import it.
import fs from "node:fs"
import path from "node:path"
import { openWorkspace } from "editset/promise"
import { inject, onTestFinished } from "vitest"
import { readFiles, scratch, writeFiles } from "./disk.ts"

type Opened = Awaited<ReturnType<typeof openWorkspace>>

function withHelpers(opened: Opened, root: string) {
  const edit = (...operations): Promise<any> => opened.batchEdit({ operations })
  const call: (...args: Parameters<typeof opened.call>) => Promise<any> = opened.call
  return { ...opened, call, edit, files: () => readFiles(root), write: (more) => writeFiles(root, more) }
}

/** A workspace for one test, with a state folder of its own. */
export async function workspaceOf(files = {}, options: any = {}) {
  const [root, stateDir] = [options.root ?? scratch(), options.stateDir ?? scratch()]
  writeFiles(root, files)
  const opened = await openWorkspace({ ...options, root, stateDir })
  onTestFinished(() => opened.close())
  return { ...withHelpers(opened, root), stateDir }
}

const idle: Array<Opened> = []

async function openShared() {
  const home = fs.mkdtempSync(path.join(inject("runFolder"), "workspace-"))
  const root = path.join(home, "project")
  fs.mkdirSync(root)
  return openWorkspace({ root, stateDir: path.join(home, "state") })
}

/**
 * A workspace that earlier tests have used, emptied and filled with `files`. Its parsers and servers are running, and
 * starting them takes longer than most tests. With `options` it is a new one.
 */
export async function warmWorkspaceOf(files = {}, options = {}) {
  if (Object.keys(options).length > 0) return workspaceOf(files, options)
  const opened = idle.pop() ?? (await openShared())
  const { root } = opened
  onTestFinished(() => {
    for (const name of fs.readdirSync(root)) fs.rmSync(path.join(root, name), { recursive: true })
    idle.push(opened)
  })
  writeFiles(root, files)
  return withHelpers(opened, root)
}

/** An operation that replaces whole lines. */
export const replace = (file, old, fresh) => ({ op: "replace", file, edits: [{ old, new: fresh }] })

/** A command line that runs `script` on this Node. The script holds no double quote. */
export const node = (script) => `"${process.execPath}" -e "${script}"`
