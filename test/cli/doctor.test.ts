import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { commandIn } from "../support/server.ts"

test("doctor finds what is bundled, and says how to get what the project lacks", () => {
  const { status, stdout } = commandIn(scratch({ "go.mod": "module a\n" }))(["doctor"], "", { PATH: scratch() })
  expect(status, stdout).toBe(0)
  expect(stdout).toMatch(/^✓ Python parser +bundled$/m)
  expect(stdout).toMatch(/^! gofmt .*go\.dev/m)
  expect(stdout).toMatch(/^! Go language server .*go install/m)
  expect(stdout).toMatch(/^· rustfmt/m)
})

test("doctor fails on a state folder that cannot be used", () => {
  const root = scratch({ file: "" })
  const { status, stdout } = commandIn(root, `${root}/file/state`)(["doctor"])
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^✗ state folder .*--state-dir/m)])
})

test.runIf(process.platform === "linux")("a state folder under /proc is an error, and no endless loop", () => {
  const root = scratch()
  const editset = commandIn(root, "/proc/editset/state")
  const batch = JSON.stringify({ op: "create", file: "f", content: "x\n" })
  const unusable = { status: 1, stdout: expect.stringContaining("/proc/editset/state cannot be used") }
  expect(editset(["doctor"])).toMatchObject(unusable)
  expect(editset(["apply"], batch)).toMatchObject(unusable)
  // A check saves its draft without having made a lock file.
  expect(editset(["apply", "--check"], batch).signal).toBe(null)
  expect(readFiles(root)).toEqual({})
})
