import fs from "node:fs"
import path from "node:path"
import { describe, expect, test } from "vitest"
import { scratch, snapshot } from "../support/disk.ts"
import { node, replace, workspaceOf } from "../support/workspace.ts"

const TEXT = "one\ntwo\nthree\nfour\nfive\n"

async function edited(files = {}, ...operations) {
  const project = await workspaceOf({ "a.txt": TEXT, "b.txt": TEXT, ...files })
  const before = snapshot(project.root)
  const { data } = await project.edit(replace("a.txt", "one", "1"), replace("b.txt", "one", "1"), ...operations)
  const undo = (on_conflict?) => project.call("batch_rollback", { checkpoint: data.checkpoint, on_conflict })
  return { ...project, before, undo, checkpoint: data.checkpoint }
}

test("restores bytes, modes, links and directories, and keeps inodes", async () => {
  const { root, before, undo } = await edited(
    { "run.sh": { text: "x\n", mode: 0o750 }, link: { symlink: "a.txt" }, "old/blob": Buffer.from([0, 255]) },
    { op: "delete", file: "run.sh" },
    { op: "delete", file: "link" },
    { op: "move", file: "old", to: "deep/er/new" },
    { op: "create", file: "made/here.txt", content: "" }
  )
  const inode = fs.statSync(`${root}/a.txt`).ino
  expect((await undo()).data).toMatchObject({ ok: true, valid: true, unrestored: [], conflicts: [] })
  expect(snapshot(root)).toEqual(before)
  expect(fs.statSync(`${root}/a.txt`).ino).toBe(inode)
})

test("leaves a directory that it made if someone has put a file there, and one that it did not make", async () => {
  const creates = ["made/a", "empty/a"].map((file) => ({ op: "create", file, content: "" }))
  const { root, undo, write } = await edited({ empty: { directory: true } }, ...creates)
  write({ "made/theirs": "x" })
  expect((await undo()).success).toBe(true)
  expect(Object.keys(snapshot(root)).sort()).toEqual(["a.txt", "b.txt", "empty", "made", "made/theirs"])
})

describe("after a later change", () => {
  test("refuses by default, and writes nothing", async () => {
    const { root, undo, write } = await edited()
    write({ "b.txt": "1\ntwo\nthree\nfour\n5\n" })
    const now = snapshot(root)
    const refusal = await undo()
    expect(refusal.data).toMatchObject({ ok: false, valid: true, restored: [], conflicts: ["b.txt"] })
    expect(refusal.text).toMatch(/merge[^]*conflict: b.txt/)
    expect(snapshot(root)).toEqual(now)
  })

  test("merge keeps it", async () => {
    const { files, undo, write } = await edited()
    write({ "b.txt": "1\ntwo\nthree\nfour\n5\r\n" })
    expect((await undo("merge")).success).toBe(true)
    expect(files()).toEqual({ "a.txt": TEXT, "b.txt": "one\ntwo\nthree\nfour\n5\r\n" })
  })

  test.each([
    ["the same line", { "b.txt": "uno\ntwo\nthree\nfour\nfive\n" }],
    ["a file that the batch made", { "new.txt": "new\nmore\n" }],
    ["the name of a file that the batch deleted", { "gone.txt": "other\n" }],
    ["the old name of a file that the batch moved", { "from.txt": "other\n" }]
  ])("merge refuses if it is on %s; overwrite discards it, and can be undone", async (_, later) => {
    const { root, before, call, undo, write } = await edited(
      { "gone.txt": "gone\n", "from.txt": "moved\n" },
      { op: "create", file: "new.txt", content: "new\n" },
      { op: "delete", file: "gone.txt" },
      { op: "move", file: "from.txt", to: "to.txt" }
    )
    write(later)
    const now = snapshot(root)
    expect((await undo("merge")).data.conflicts).toEqual(Object.keys(later))
    expect(snapshot(root)).toEqual(now)
    const { data } = await undo("overwrite")
    expect(snapshot(root)).toEqual(before)
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(snapshot(root)).toEqual(now)
  })

  test("a path that cannot be restored is listed, and the others are", async () => {
    const { root, files, undo, write } = await edited()
    fs.rmSync(`${root}/a.txt`)
    write({ "a.txt/inner": "theirs\n" })
    expect((await undo("overwrite")).data).toMatchObject({ ok: false, restored: ["b.txt"], unrestored: ["a.txt"] })
    expect(files()).toEqual({ "a.txt/inner": "theirs\n", "b.txt": TEXT })
  })

  test("a folder that has become a link is not followed", async () => {
    const { root, undo } = await edited({ "sub/c.txt": "c\n" }, replace("sub/c.txt", "c", "C"))
    const outside = scratch({ "c.txt": "C\n" })
    fs.rmSync(`${root}/sub`, { recursive: true })
    fs.symlinkSync(outside, `${root}/sub`)
    expect((await undo("overwrite")).data.unrestored).toEqual(["sub/c.txt"])
    expect(fs.readFileSync(`${outside}/c.txt`, "utf8")).toBe("C\n")
  })
})

test.each(["refuse", "merge", "overwrite"])("a second undo by %s changes nothing, and says why", async (mode) => {
  const { call, edit, files } = await workspaceOf({ "a.txt": "top\nb\nc\nstep()\nstep()\nend\n" })
  const { checkpoint } = (await edit(replace("a.txt", "step()\nstep()", "step()"))).data
  await edit(replace("a.txt", "top", "first\nsecond"))
  const first = await call("batch_rollback", { checkpoint, on_conflict: "merge" })
  const second = await call("batch_rollback", { checkpoint, on_conflict: mode })
  expect(second.text).toContain(`already undone, by ${first.data.checkpoint}`)
  expect(files()["a.txt"]).toBe("first\nsecond\nb\nc\nstep()\nstep()\nend\n")
})

test("a conflict names the later checkpoints that cause it, and no others", async () => {
  const { call, edit, undo } = await edited({ "c.txt": TEXT })
  const cause = (await edit(replace("b.txt", "five", "5"))).data.checkpoint
  await edit(replace("c.txt", "five", "5"))
  await call("batch_rollback", { checkpoint: (await edit(replace("b.txt", "two", "2"))).data.checkpoint })
  expect(await undo()).toMatchObject({ text: expect.stringContaining(cause), data: { later: [cause] } })
})

test("the undo of a move names the files that take later edits back", async () => {
  const { root, edit, undo, files } = await edited(
    { "old/tool": TEXT, "old/hand": TEXT, "old/same": TEXT },
    { op: "move", file: "old", to: "new" }
  )
  await edit(replace("new/tool", "five", "5"))
  fs.utimesSync(`${root}/new/hand`, new Date(), new Date(Date.now() + 1000))
  const { text, data } = await undo()
  expect([data.carried, text]).toEqual([["old/tool", "old/hand"], expect.stringContaining("Later edits")])
  expect(files()["old/tool"]).toContain("5")
})

test("a cancelled batch that cannot be undone is reported once, after a restart too", async () => {
  const verify = { slow: node("fs.writeFileSync('a.txt', 'theirs'); setTimeout(() => {}, 60000)") }
  const { root, stateDir, call, files } = await workspaceOf({ "a.txt": TEXT }, { verify })
  const controller = new AbortController()
  const args = { operations: [replace("a.txt", "one", "1")], verify: "slow" }
  const cancelled = call("batch_edit", args, { signal: controller.signal })
  await expect.poll(() => files()["a.txt"], { timeout: 60_000 }).toBe("theirs")
  controller.abort()
  await expect(cancelled).rejects.toThrow(/abort/i)
  for (const next of [(await workspaceOf({}, { root, stateDir })).call, call]) {
    const { checkpoints, notices } = (await next("list_checkpoints", {})).data
    expect(notices).toEqual([expect.stringContaining(`still applied, as checkpoint ${checkpoints[0].id}`)])
    expect((await next("list_checkpoints", {})).data.notices).toBeUndefined()
  }
})

test("the list shows what stands and what is undone, newest first", async () => {
  const { call, undo, checkpoint } = await edited()
  const listed = async () =>
    (await call("list_checkpoints", {})).data.checkpoints.map((it) => [it.id, it.tool, it.state])
  const undone = (await undo()).data.checkpoint
  expect(await listed()).toEqual([
    [undone, "batch_rollback", "applied"],
    [checkpoint, "batch_edit", "undone"]
  ])
  await call("batch_rollback", { checkpoint: undone })
  expect((await listed()).map(([, , state]) => state)).toEqual(["applied", "undone", "applied"])
  expect((await call("list_checkpoints", { limit: 1 })).data.checkpoints).toMatchObject([{ files: ["a.txt", "b.txt"] }])
})

test("an id survives a restart, and is seen from any path that holds all its files", async () => {
  const first = await workspaceOf({ "app/a.txt": "a\n", "lib/b.txt": "b\n" })
  const { checkpoint } = (await first.edit(replace("app/a.txt", "a", "A"))).data
  const { call, files } = await workspaceOf({}, { root: first.root, stateDir: first.stateDir })
  expect((await call("batch_rollback", { path: "lib", checkpoint })).data.valid).toBe(false)
  expect((await call("list_checkpoints", { path: "lib" })).data.checkpoints).toEqual([])
  expect((await call("batch_rollback", { path: "app", checkpoint })).data.restored).toEqual(["a.txt"])
  expect(files()["app/a.txt"]).toBe("a\n")
})

test.each(["c_00000000", "../../x", "{", '{"version":2,"entries":{}}', '{"version":1,"entries":{"a.txt":"%%"}}'])(
  "%s is no valid checkpoint",
  async (checkpoint) => {
    const { call, files } = await workspaceOf({ "a.txt": TEXT })
    expect(await call("batch_rollback", { checkpoint })).toMatchObject({ success: false, data: { valid: false } })
    expect(files()).toEqual({ "a.txt": TEXT })
  }
)

describe("axm-edit's inline snapshot", () => {
  const inline = (entries, created_dirs: Array<string> = []) => JSON.stringify({ version: 1, entries, created_dirs })

  test("restores whatever has happened since", async () => {
    const { root, call } = await workspaceOf({ "a.sh": { text: "later\n", mode: 0o755 }, "pkg/new.txt": "new\n" })
    const checkpoint = inline({ "a.sh": btoa("old\n"), "sub/gone.txt": btoa("back\n"), "pkg/new.txt": null }, ["pkg"])
    expect((await call("batch_rollback", { checkpoint })).success).toBe(true)
    expect(snapshot(root)).toEqual({
      "a.sh": "file 755 old\n",
      sub: "directory 755",
      "sub/gone.txt": "file 644 back\n"
    })
  })

  test("is confined to the root", async () => {
    const outer = scratch({ "project/a.txt": "a\n", "secret.txt": "secret\n", "project/out": { symlink: ".." } })
    const before = snapshot(outer)
    const { call } = await workspaceOf({}, { root: path.join(outer, "project") })
    for (const name of ["../secret.txt", "out/secret.txt", path.join(outer, "secret.txt"), ".git/config"]) {
      const checkpoint = inline({ "a.txt": btoa("x"), [name]: btoa("x") })
      expect((await call("batch_rollback", { checkpoint })).success).toBe(false)
    }
    expect(snapshot(outer)).toEqual(before)
  })
})
