// A workspace on a scratch folder, closed when the test ends.
import { openWorkspace, type WorkspaceOptions } from "editset/promise"
import { onTestFinished } from "vitest"
import { scratch } from "../support/disk.ts"

export async function workspaceOf(files = {}, options: Partial<WorkspaceOptions> = {}) {
  const workspace = await openWorkspace({ root: scratch(files), stateDir: scratch(), ...options })
  onTestFinished(workspace.close)
  return workspace
}
