import { execFileSync, spawnSync } from "node:child_process"
import { ANCHOR_RULES_HINT } from "editset"
import { expect, test } from "vitest"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { describeWith } from "../support/programs.ts"
import { BIN, commandIn } from "../support/server.ts"
import { node, replace } from "../support/workspace.ts"

const BATCH = JSON.stringify([replace("a.txt", "old", "né")], null, 2)
const PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+né\n"

function project(files = {}) {
  const root = scratch({ "a.txt": "old\n", ...files })
  return { root, editset: commandIn(root), text: () => readFiles(root)["a.txt"] }
}

test.each([
  ["as it is", (text) => text],
  ["with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")]
])("a batch or patch saved %s applies from a file and from stdin", (_, saved) => {
  const { editset, text } = project({ batch: saved(BATCH) })
  expect([editset(["apply", "batch"]).status, text(), editset(["undo"]).status, text()]).toEqual([
    0,
    "né\n",
    0,
    "old\n"
  ])
  expect([editset(["apply", "-"], saved(PATCH)).status, text()]).toEqual([0, "né\n"])
})

test("git diff applies to another checkout", () => {
  const [source, { editset, root }] = [scratch({ "a.txt": "old\n", "gone.txt": "x\n" }), project({ "gone.txt": "x\n" })]
  const git = (...args) => execFileSync("git", args, { cwd: source })
  git("init", "--quiet")
  git("add", ".")
  writeFiles(source, { "a.txt": "new\r\nlast", "gone.txt": "" })
  expect(editset(["apply", "-"], git("diff")).status).toBe(0)
  expect(readFiles(root)).toEqual({ "a.txt": "new\r\nlast", "gone.txt": "" })
})

test("--check prints a plain diff and writes nothing; a blocking one exits with 1", () => {
  const { editset, text } = project()
  expect(editset(["apply", "--check"], BATCH)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/\n-old\n\+né\n$/)
  })
  expect(editset(["apply", "--check"], BATCH.replace('"old",', '"odd",')).status).toBe(1)
  expect(text()).toBe("old\n")
})

test("--verify undoes a batch that fails it", () => {
  const { editset, text } = project()
  expect([editset(["apply", "--verify", node("process.exit(4)")], BATCH).status, text()]).toEqual([1, "old\n"])
  expect([editset(["apply", "--verify", node("0")], BATCH).status, text()]).toEqual([0, "né\n"])
})

test("log and show tell the history, and undo walks back through it", () => {
  const { editset, text } = project()
  const { checkpoint } = JSON.parse(editset(["apply", "--json"], BATCH).stdout).data
  editset(["call", "write_file", '{"file":"a.txt","content":"third\\n"}'])
  expect(editset(["log"]).stdout).toMatch(/2 checkpoints\n.* write_file applied: a.txt\n.* batch_edit applied/)
  expect(editset(["show"]).stdout).toContain("-né\n+third\n")
  expect(editset(["show", checkpoint]).stdout).toContain("-old\n+né\n")
  expect(editset(["undo", checkpoint])).toMatchObject({ status: 1, stdout: expect.stringContaining("conflict: a.txt") })
  expect([0, 1, 2].flatMap(() => [editset(["undo"]).status, text()])).toEqual([0, "né\n", 0, "old\n", 1, "old\n"])
})

test("call takes its arguments from stdin too, and --root", () => {
  const { editset } = project()
  const { stdout } = editset(["call", "read_file", "-", "--json", "--root", scratch({ b: "b\n" })], '{"file":"b"}')
  expect(JSON.parse(stdout)).toMatchObject({ success: true, data: { content: "1|b" } })
})

test.each([
  [["nonsense"], "", "nonsense"],
  [["apply", "--dry-run"], BATCH, "dry-run"],
  [["apply", "missing.json"], "", "missing.json cannot be read"],
  [["apply"], "", "stdin is empty"],
  [["apply"], "[{", "JSON cannot be read"],
  [["apply"], Buffer.from(BATCH, "latin1"), "not UTF-8"],
  [["apply", "--root", "missing"], BATCH, "not an existing directory"],
  [["call", "no_tool"], "", "no_tool"],
  [["mcp", "--tools", "read"], "", "no tool"],
  [["mcp", "--verify", "npm test"], "", "NAME=COMMAND"]
])("%j is a misuse", (args, input, words) => {
  expect(project().editset(args, input)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(words)
  })
})

test("help has examples and the anchor rules, and completions name the commands", () => {
  const { editset } = project()
  const help = editset(["apply", "--help"]).stdout.replace(/\s+/g, " ")
  expect(help).toContain(ANCHOR_RULES_HINT)
  expect(help).toContain("git diff | editset apply -")
  expect(editset(["--completions", "bash"]).stdout).toContain("--on-conflict")
})

test("a long batch shows progress on stderr", () => {
  const { stdout, stderr } = project().editset(["apply", "--verify", node("setTimeout(() => {}, 2500)")], BATCH)
  expect([stdout.includes("has run"), stderr]).toEqual([false, expect.stringContaining("has run for")])
})

describeWith("python3", "on a terminal", () => {
  test("a diff is coloured, and a file's control characters are not obeyed", () => {
    const { root } = project({ batch: JSON.stringify([replace("a.txt", "old", "\x1b[2Jnew")]) })
    const command = [process.execPath, BIN, "apply", "batch", "--check", "--state-dir", scratch()]
    const inTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", ...command]
    const { stdout } = spawnSync("python3", inTerminal, {
      cwd: root,
      encoding: "utf8",
      env: { PATH: process.env.PATH, TERM: "xterm-256color" }
    })
    expect(stdout).toContain("\x1b[31m-old\x1b[0m\r\n\x1b[32m+␛[2Jnew")
  })
})

test("help is a command too, and call's lists the tools", () => {
  const { editset } = project()
  expect(editset(["help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("doctor") })
  expect(editset(["help", "nope"])).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("nope") })
  expect(editset(["help", "call"]).stdout).toMatch(/\n +show_changes +Show changes\n/)
})

test("call exits with 1 when the command that it ran failed", () => {
  const run = (code) => project().editset(["call", "run_command", JSON.stringify({ command: node(code) })]).status
  expect([run("0"), run("process.exit(3)")]).toEqual([0, 1])
})

test("a lone operation needs no list", () => {
  const { editset, text } = project()
  editset(["call", "batch_edit", JSON.stringify({ operations: replace("a.txt", "old", "new") })])
  expect(text()).toBe("new\n")
})
