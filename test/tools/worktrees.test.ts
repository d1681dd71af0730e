import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { scratch } from "../support/disk.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

test("a reply names the root that it wrote, once the repository has a linked worktree", async () => {
  const main = await workspaceOf({ "a.txt": "a\n" })
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: main.root })
  git("init", "-q")
  git("commit", "-qm", "start", "--allow-empty")
  expect((await main.edit(replace("a.txt", "a", "b"))).text).not.toContain(main.root)

  const outside = `${scratch()}/linked`
  git("worktree", "add", "-q", outside)
  for (const editset of [main, await workspaceOf({}, { root: outside })]) {
    const written = await editset.call("write_file", { file: "new.txt", content: "a\n" })
    const edited = await editset.edit(replace("new.txt", "a", "b"))
    const undone = await editset.call("batch_rollback", { checkpoint: edited.data.checkpoint })
    for (const { text } of [written, edited, undone]) expect(text.split("\n")[1]).toBe(`in ${editset.root}`)
    expect(edited.data.root).toBe(editset.root)
    expect((await editset.edit(replace("new.txt", "absent", "b"))).text).not.toContain(editset.root)
  }
})

test("the instructions' first line fits the 250 characters that Codex shows", async () => {
  const [first] = (await workspaceOf()).instructions.split("\n")
  expect(first).toMatch(/^Edit files with batch_edit.*\.$/)
  expect(first.length).toBeLessThanOrEqual(250)
})
