// Real hosts, set up by `editset init` alone. They must be on PATH, or in the folder HOSTS_BIN.
import { expect, test } from "vitest"
import { scratch } from "../support/disk.ts"
import { HOSTS, sessionOf } from "./session.ts"

const FILES = { "a.txt": "old\n", "b.txt": "old\n" }
const change = (...files) => ({ operations: files.map((file) => ({ op: "append", file, content: "new\n" })) })

const OWN_EDIT_TOOLS = { "Claude Code": ["Edit", "Write"], "Gemini CLI": ["replace", "write_file"], opencode: ["edit"] }

test.each(Object.keys(HOSTS))("%s shows the tools at once, edits and undoes", async (name) => {
  const { play, read, tool } = await sessionOf(name, FILES)
  let edited
  const undo = (request) => {
    edited = read("a.txt") + read("b.txt")
    return tool("batch_rollback", { checkpoint: /checkpoint (c_\w+)/.exec(request)?.[1] })
  }
  const [first, , last] = await play([tool("batch_edit", change("a.txt", "b.txt")), undo])

  expect(edited).toBe("old\nnew\nold\nnew\n")
  expect(last).toContain("2 paths restored")
  expect(read("a.txt") + read("b.txt")).toBe("old\nold\n")
  expect(first).toContain("any number of files in one call")
  expect(first).not.toContain(tool("run_command", {}).name)
  const loaded = JSON.parse(first).tools?.flatMap((one) => one.functionDeclarations ?? one.function ?? one) ?? []
  const names = loaded.filter((one) => !one.defer_loading).map((one) => one.name)
  for (const own of OWN_EDIT_TOOLS[name] ?? []) expect(names).not.toContain(own)
  if (name === "Codex") expect(first).toContain("Edit files with editset's batch_edit.")
  else expect(names).toContain(tool("batch_edit", {}).name)
})

test.each([
  ["Claude Code", "--permission-mode plan", false],
  ["Codex", "--sandbox read-only", true],
  ["Gemini CLI", "--approval-mode plan", false],
  ["opencode", "--agent plan", false]
])("%s with %s lets an edit through: %s", async (name, flags, writes) => {
  const { play, read, tool } = await sessionOf(name, FILES)
  const requests = await play([tool("batch_edit", change("a.txt"))], flags.split(" "))
  expect(requests.length).toBeGreaterThan(1)
  expect(read("a.txt")).toBe(writes ? "old\nnew\n" : "old\n")
})

test("Claude Code's deny rule holds an edit back only if init has seen it", async () => {
  const settings = { ".claude/settings.json": '{"permissions": {"deny": ["Edit(./b.txt)"]}}' }
  const { play, read, tool } = await sessionOf("Claude Code", { ...FILES, ...settings })
  const turns = [tool("batch_edit", change("a.txt")), tool("batch_edit", change("b.txt"))]
  const requests = await play(turns, ["--disallowedTools", "Edit(./a.txt)"])
  expect(requests.at(-1)).toContain("b.txt is protected")
  expect(read("a.txt") + read("b.txt")).toBe("old\nnew\nold\n")
})

test("Claude Code edits the worktree that it has entered, and an added folder", async () => {
  const { play, read, root, tool } = await sessionOf("Claude Code", FILES)
  const added = scratch(FILES)
  const turns = [
    { name: "EnterWorktree", input: { name: "side" } },
    tool("batch_edit", change("a.txt")),
    tool("batch_edit", { path: added, ...change("b.txt") })
  ]
  const requests = await play(turns, ["--add-dir", added, "--allowedTools", "EnterWorktree"])
  expect(read("a.txt")).toBe("old\n")
  expect(read(".claude/worktrees/side/a.txt")).toBe("old\nnew\n")
  expect(requests[2]).toContain(`\\nin ${root}/.claude/worktrees/side\\n`)
  expect(read(`${added}/b.txt`)).toBe("old\nnew\n")
})
