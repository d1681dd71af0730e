// Vitest's global set-up. Workers are ended without warning, so what outlives a test file is kept in one folder.
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import type { TestProject } from "vitest/node"

declare module "vitest" {
  interface ProvidedContext {
    runFolder: string
  }
}

export default function setup(project: TestProject) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-run-")))
  project.provide("runFolder", folder)
  return () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
}
