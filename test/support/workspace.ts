// A workspace on the real disk, with a state folder of its own.
import { onTestFinished } from "vitest"
import { openWorkspace } from "../../src/promise.ts"
import { readFiles, scratch, writeFiles } from "./disk.ts"

export async function workspace(files = {}, options: any = {}) {
  const [root, stateDir] = [options.root ?? scratch(), options.stateDir ?? scratch()]
  writeFiles(root, files)
  const opened = await openWorkspace({ ...options, root, stateDir })
  onTestFinished(() => opened.close())
  const edit = (...operations): Promise<any> => opened.batchEdit({ operations })
  return { ...opened, stateDir, edit, files: () => readFiles(root), write: (more) => writeFiles(root, more) }
}
