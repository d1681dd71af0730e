import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import * as Effect from "effect/Effect"
import { expect, onTestFinished, test, vi } from "vitest"
import { temporaryFolder } from "../../src/node/temporary-folder.ts"

const HOLDER = `
import fs from "node:fs"
import * as Effect from "effect/Effect"
import { temporaryFolder } from "./dist/node/temporary-folder.js"
const made = temporaryFolder((folder) => fs.writeFileSync(folder + "/copy", "secret"))
process.stdin.resume()
Effect.runFork(Effect.scoped(made.pipe(Effect.andThen(Effect.sync(() => console.log("made"))), Effect.andThen(Effect.never))))
`

test.skipIf(process.platform === "win32")(
  "a killed process leaves no folder, and a living one keeps its own",
  async () => {
    const home = fs.mkdtempSync(path.join(os.tmpdir(), "editset-test-"))
    onTestFinished(() => fs.rmSync(home, { recursive: true }))
    onTestFinished(() => void vi.unstubAllEnvs())
    const [first, second] = ["a * b", "c"].map((name) => path.join(home, name))
    for (const folder of [first, second]) fs.mkdirSync(folder)
    const holder = spawn(process.execPath, ["--input-type=module", "-e", HOLDER], { env: { TMPDIR: first } })
    onTestFinished(() => void holder.kill("SIGKILL"))
    await once(holder.stdout, "data")
    const useFolderIn = (parent) => {
      vi.stubEnv("TMPDIR", parent)
      Effect.runSync(Effect.scoped(temporaryFolder(() => {})))
      return fs.readdirSync(parent)
    }

    const held = useFolderIn(first)
    expect(held).toHaveLength(1)
    // No watcher knows of this copy, as after a power cut.
    fs.cpSync(first, second, { recursive: true })
    holder.kill("SIGKILL")
    await once(holder, "exit")
    await expect.poll(() => fs.readdirSync(first), { timeout: 10_000 }).toEqual([])
    expect(fs.readdirSync(second)).toEqual(held)
    expect(useFolderIn(second)).toEqual([])
  }
)
