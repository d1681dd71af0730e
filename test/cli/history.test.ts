import { createCheckpoint } from "editset"
import { layer } from "editset/node"
import { openWorkspace } from "editset/promise"
import { Effect } from "effect"
import { expect, test } from "vitest"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { commandIn } from "../support/server.ts"
import { replace } from "../support/workspace.ts"

function project(tree) {
  const root = scratch(tree)
  const editset = commandIn(root)
  const apply = (...operations) =>
    JSON.parse(editset(["apply", "--json"], JSON.stringify(operations)).stdout).data.checkpoint
  return { root, editset, apply, files: () => readFiles(root) }
}

test("redo takes back undos in turn, and not past a new edit", () => {
  const { editset, apply, files } = project({ a: "1\n" })
  apply(replace("a", "1", "2"))
  apply(replace("a", "2", "3"))
  const steps = ["undo", "undo", "redo", "redo", "redo", "undo"].map((name) => `${editset([name]).status} ${files().a}`)
  expect(steps).toEqual(["0 2\n", "0 1\n", "0 2\n", "0 3\n", "1 3\n", "0 2\n"])
  apply({ op: "create", file: "b", content: "" })
  expect(editset(["redo"]).stdout).toContain("nothing to redo")
})

test("undo passes over a checkpoint that only records files, and leaves later work alone", async () => {
  const root = scratch({ a: "1\n", b: "1\n" })
  const stateDir = scratch()
  const editset = commandIn(root, stateDir)
  editset(["apply"], JSON.stringify([replace("a", "1", "2")]))
  await Effect.runPromise(Effect.provide(createCheckpoint(root, [{ op: "delete", file: "b" }]), layer({ stateDir })))
  writeFiles(root, { b: "my work\n" })
  expect([editset(["undo"]).status, readFiles(root)]).toEqual([0, { a: "1\n", b: "my work\n" }])
})

test("the start of an id shows, previews and undoes an edit with all later ones", () => {
  const { editset, apply, files } = project({ "d/a": "1\n" })
  const start = apply(replace("d/a", "1", "2")).slice(2, 8)
  apply({ op: "move", file: "d", to: "e" })
  expect(editset(["show", start, "--and-later", "--stat"]).stdout).toMatch(
    /^checkpoint c_\w+ and 1 later\n> d\/a → e\/a \+1 -1\n1 file, \+1 -1\n$/
  )
  const check = editset(["undo", start, "--and-later", "--check"])
  expect(check.stdout).toMatch(/^undo ✓ would restore[^]*rename from e\/a[^]*-2\n\+1\n$/)
  expect([check.status, files()]).toEqual([0, { "e/a": "2\n" }])
  expect([editset(["undo", `c_${start}`, "--and-later"]).status, files()]).toEqual([0, { "d/a": "1\n" }])
  expect([editset(["redo"]).status, files()]).toEqual([0, { "e/a": "2\n" }])
  expect([editset(["undo", "c_"]).status, files()]).toEqual([1, { "e/a": "2\n" }])
})

test("the start of several ids undoes none, and names them", async () => {
  const root = scratch({ a: "" })
  const stateDir = scratch()
  const workspace = await openWorkspace({ root, stateDir })
  // Ids are random, so edits are made until two start alike.
  const ids: Array<string> = []
  while (new Set(ids.map((id) => id[2])).size === ids.length) {
    const { data }: any = await workspace.batchEdit({ operations: [{ op: "append", file: "a", content: "x" }] })
    ids.push(data.checkpoint)
  }
  await workspace.close()
  const start = ids.at(-1)!.slice(0, 3)
  const { status, stdout } = commandIn(root, stateDir)(["undo", start])
  expect([status, readFiles(root).a]).toEqual([1, "x\n".repeat(ids.length)])
  for (const id of ids.filter((one) => one.startsWith(start))) expect(stdout).toContain(id)
  expect(stdout).toContain("Give more of the id.")
})

test("log follows a file back through its directory's move", () => {
  const { editset, apply } = project({ "d/a": "1\n", b: "b\n" })
  const edited = apply(replace("d/a", "1", "2"))
  apply(replace("b", "b", "B"))
  const moved = apply({ op: "move", file: "d", to: "e" })
  expect(editset(["log", "./e/a"]).stdout.match(/c_\w+/g)).toEqual([moved, edited])
  expect(editset(["log", "../elsewhere"])).toMatchObject({ status: 1, stdout: expect.stringContaining("--root") })
})

test("a verify command is never run from a file, and the hint names its flag", () => {
  const { editset, files } = project({ a: "1\n" })
  const { stdout } = editset(["apply"], JSON.stringify({ operations: [replace("a", "1", "2")], verify: "true" }))
  expect([stdout, files().a]).toEqual([expect.stringContaining("Give its command with --verify"), "1\n"])
})

test("hints name flags and commands, and a file's own words stay", () => {
  const { root, editset, files } = project({ a: "1\n" })
  const line = 'on_conflict "merge"'
  const checked = editset(["apply", "--check"], JSON.stringify([replace("a", "1", line)])).stdout
  expect(checked).toContain(`+${line}`)
  const [, draft] = /^editset apply --draft (\w+) applies/m.exec(checked)!
  expect([editset(["apply", "--draft", draft]).stdout.slice(0, 7), files().a]).toEqual(["apply ✓", `${line}\n`])
  writeFiles(root, { a: "theirs\n" })
  const conflict = editset(["undo", "--check"])
  expect(conflict).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/--on-conflict merge.*--on-conflict overwrite/)
  })
  const unknown = editset(["show", "c_none"]).stdout
  expect(unknown).toContain("editset log shows")
  const broken = editset(["apply"], '{"op":"create","file":"package.json","content":"{"}').stdout
  expect(broken).toMatch(/--allow SYNTAX_ERROR[^]*editset apply --draft \w+ FILE/)
  expect(conflict.stdout + unknown + broken).not.toMatch(/batch_|on_conflict|list_checkpoints/)
})
