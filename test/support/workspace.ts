// A workspace on the real disk, with a state folder of its own. It is the built package's, as a user would import it.
import { openWorkspace } from "editset/promise"
import { onTestFinished } from "vitest"
import { readFiles, scratch, writeFiles } from "./disk.ts"

export async function workspaceOf(files = {}, options: any = {}) {
  const [root, stateDir] = [options.root ?? scratch(), options.stateDir ?? scratch()]
  writeFiles(root, files)
  const opened = await openWorkspace({ ...options, root, stateDir })
  onTestFinished(() => opened.close())
  const edit = (...operations): Promise<any> => opened.batchEdit({ operations })
  const call: (...args: Parameters<typeof opened.call>) => Promise<any> = opened.call
  return { ...opened, call, stateDir, edit, files: () => readFiles(root), write: (more) => writeFiles(root, more) }
}

/** An operation that replaces whole lines. */
export const replace = (file, old, fresh) => ({ op: "replace", file, edits: [{ old, new: fresh }] })

/** A command line that runs `script` on this Node. The script holds no double quote. */
export const node = (script) => `"${process.execPath}" -e "${script}"`
