import fs from "node:fs"
import { describe, expect, test } from "vitest"
import { deniedIn } from "../../src/tools/denylist.ts"
import { node, workspaceOf } from "../support/workspace.ts"

const run = async (args) => (await workspaceOf({ "sub/f": "inner\n" }, { runCommand: true })).call("run_command", args)

/** A process that has ended but was not yet reaped counts as gone. */
const isRunning = (pid) =>
  fs.existsSync(`/proc/${pid}/stat`) && !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"))

test("runs in the shell with stdin closed, and a failing command is still a result", async () => {
  expect(await run({ command: "cat f - | tr a-z A-Z; echo é >&2; exit 3", cwd: "sub" })).toEqual({
    success: true,
    data: { stdout: "INNER\n", stderr: "é\n", exit_code: 3, timed_out: false, truncated: false },
    text: "run_command ✗ exit 3\nINNER\nstderr:\né"
  })
})

test("a script can write to /dev/stdout and /dev/stderr", async () => {
  const { data } = await run({ command: "set -e; echo a; echo b >/dev/stdout; echo c | tee /dev/stderr" })
  expect(data).toMatchObject({ stdout: "a\nb\nc\n", stderr: "c\n", exit_code: 0 })
})

test("keeps the head and tail of a flood", async () => {
  const { data } = await run({ command: "echo first; yes 😀 | head -n 20000000; echo last", max_chars: 500 })
  expect(data.stdout).toMatch(/^first\n[^]*characters left out[^]*last\n$/)
  expect([data.truncated, data.stdout.length <= 500, data.stdout.isWellFormed()]).toEqual([true, true, true])
})

test.runIf(process.platform === "linux")(
  "a timeout kills the whole group, even if it ignores the first signal",
  async () => {
    const { data } = await run({ command: "trap '' TERM; sleep 100 & echo $!; wait", timeout: 1 })
    expect(data).toMatchObject({ timed_out: true, exit_code: null, stdout: expect.stringMatching(/^\d+\n$/) })
    await expect.poll(() => isRunning(Number(data.stdout))).toBe(false)
  }
)

test("returns when the command exits, though its child keeps the pipes", async () => {
  const { data } = await run({ command: `${node("setTimeout(() => {}, 100000)")} & echo $!`, timeout: 60 })
  process.kill(Number(data.stdout))
  expect(data).toMatchObject({ timed_out: false, exit_code: 0 })
})

test.each(["..", "sub/f", "missing"])("cwd %s is refused", async (cwd) => {
  expect((await run({ command: "echo ran", cwd })).success).toBe(false)
})

// Only the matcher sees these. None is ever run.
describe("the denylist's matcher", () => {
  test.each([
    "rm -rf /",
    "cd x && /bin/rm -r -f '/'*",
    'rm --recursive "$HOME"',
    "A=1 sudo make install",
    "echo $(mkfs.ext4 disk)",
    "dd if=image of=/dev/sda",
    "cat image > /dev/nvme0n1",
    ":(){ :|:& };:"
  ])("stops %s", (line) => expect(deniedIn(line)).toBeTypeOf("string"))

  test.each([
    "rm -rf ./build /tmp/cache",
    'git commit -m "never run rm -rf /; nor sudo"',
    "grep -r sudo . # sudo",
    "cat > notes <<EOF\nsudo reboot\nEOF",
    "npm test > /dev/null",
    "command -v sudo && ./scripts/shutdown"
  ])("passes %s", (line) => expect(deniedIn(line)).toBeUndefined())
})
