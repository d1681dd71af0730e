// The compiler's process may pause, hang or die at any time. No answer is then made up.
import { execFileSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { BREAK, projectOf, SHOP, swap } from "./support.ts"

const HARMLESS = swap("src/u.ts", "f(1)", "f(2)")
const RENAME = { op: "rename", file: "src/a.ts", symbol: "f", new: "g" }

/** A project whose compiler is running, and a way to signal that process. */
async function started(options = {}) {
  const project = await projectOf(SHOP, { commands: false, ...options })
  await project.call("search_files", { pattern: "f", defined_in: "src/a.ts" })
  const processes = execFileSync("ps", ["-Aww", "-o", "ppid=,pid=,args="], { encoding: "utf8" }).split("\n")
  const own = processes.find((line) => parseInt(line) === process.pid && line.endsWith(`--cwd ${project.root}`))
  const pid = Number(own?.trim().split(/\s+/)[1])
  expect(pid).toBeGreaterThan(1)
  return { ...project, signal: (name) => process.kill(pid, name) }
}

describe.skipIf(process.platform === "win32")("a compiler", () => {
  test("that dies during a required check undoes the batch, and is started again", async () => {
    const { signal, require, errors, files } = await started()
    signal("SIGSTOP")
    const checking = require(HARMLESS)
    await expect.poll(() => files()["src/u.ts"], { timeout: 60_000 }).toContain("f(2)")
    signal("SIGKILL")
    // The question may have come late enough to find a new process.
    const { success, data } = await checking
    expect(data.typecheck).toBe(success ? "clean" : "no_verdict")
    expect(files()["src/u.ts"].includes("f(2)")).toBe(success)
    expect(await errors(BREAK)).toEqual(["src/u.ts:2 TS2345"])
  })

  test("that hangs gives no verdict, and is replaced", async () => {
    const { signal, report, errors } = await started({ languageServerLimits: { deadlineMs: 4000 } })
    signal("SIGSTOP")
    expect((await report(HARMLESS)).data.typecheck).toBe("no_verdict")
    expect(await errors(BREAK)).toEqual(["src/u.ts:2 TS2345"])
  })

  test("that was asked for a cancelled batch answers the next one rightly", async () => {
    const { signal, call, errors, files } = await started()
    const cancelling = new AbortController()
    signal("SIGSTOP")
    const batch = { operations: [swap("src/u.ts", "f(1)", "f()")], typecheck: "require", lint: false }
    const checking = call("batch_edit", batch, { signal: cancelling.signal }).catch(() => {})
    await expect.poll(() => files()["src/u.ts"], { timeout: 60_000 }).toContain("f()")
    cancelling.abort()
    await checking
    await expect.poll(files, { timeout: 60_000 }).toEqual(SHOP)
    signal("SIGCONT")
    expect(await errors(HARMLESS)).toEqual([])
    expect(await errors(BREAK)).toEqual(["src/u.ts:2 TS2345"])
  })

  test("that keeps a rename waiting does not hide a use that is written meanwhile", async () => {
    const { signal, call, files } = await started()
    signal("SIGSTOP")
    const renaming = call("batch_edit", { operations: [RENAME], lint: false })
    // A preview that needs no compiler gives the rename time to list the project.
    expect((await call("batch_edit_check", { operations: [HARMLESS] })).success).toBe(true)
    await call("batch_edit", {
      operations: [{ op: "create", file: "src/v.ts", content: SHOP["src/u.ts"] }],
      lint: false
    })
    signal("SIGCONT")
    expect((await renaming).success).toBe(true)
    expect(files()["src/v.ts"]).toBe('import { g } from "./a"\ng(1)\n')
  })
})
