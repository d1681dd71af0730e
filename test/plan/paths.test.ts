import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { expect, test } from "vitest"
import { readFiles, scratch, snapshot } from "../support/disk.ts"
import { codesOf } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const replace = (file, old = "a", typed = "b") => ({ op: "replace", file, edits: [{ old, new: typed }] })

test.each([
  "../escaped.txt",
  "out/escaped.txt",
  "dangling",
  "~/notes.txt",
  "a\0b",
  "src\\a.txt",
  ".git/config",
  "sub/.GIT/hooks/x",
  "git-link/config"
])("refuses to write %j", async (file) => {
  const outside = scratch({ "project/.git/HEAD": "" })
  const links = { out: { symlink: ".." }, dangling: { symlink: "../made.txt" }, "git-link": { symlink: ".git" } }
  const editset = await workspaceOf(links, { root: `${outside}/project` })
  const before = snapshot(outside)
  expect(codesOf(await editset.writeFile({ file, content: "x" }))).toEqual(["PATH_REFUSED"])
  expect(snapshot(outside)).toEqual(before)
})

test("path must be a directory inside the root, and file may be absolute", async () => {
  const editset = await workspaceOf({ "sub/f.txt": "a\n" })
  expect(codesOf(await editset.listDir({ path: ".." }))).toEqual(["PATH_REFUSED"])
  expect(codesOf(await editset.call("batch_edit", { path: "sub", operations: [replace("../g.txt")] }))).toEqual([
    "PATH_REFUSED"
  ])
  await editset.edit(replace(`${editset.root}/sub/f.txt`))
  await editset.editFile({ path: "sub/f.txt", old: "b", new: "c" })
  expect(editset.files()).toEqual({ "sub/f.txt": "c\n" })
})

test("the state folder is never written or searched, even inside the root", async () => {
  const root = scratch()
  const editset = await workspaceOf({ "f.txt": "a\n" }, { root, stateDir: `${root}/state` })
  await editset.edit(replace("f.txt"))
  expect(codesOf(await editset.writeFile({ file: "state/x", content: "" }))).toEqual(["PATH_REFUSED"])
  expect((await editset.searchFiles({ pattern: "editset-journal" })).data.total).toBe(0)
})

test("an edit keeps the inode, the mode and every link; two names of a file are one file", async () => {
  const editset = await workspaceOf({
    "f.sh": { text: "a\nx\ny\n", mode: 0o750 },
    soft: { symlink: "f.sh" },
    hard: { hardlink: "f.sh" }
  })
  const { ino } = fs.statSync(`${editset.root}/f.sh`)
  const { data } = await editset.edit(replace("soft"), replace("./f.sh", "x", "1"), replace("hard", "y", "2"))
  expect(data.summary.modified).toBe(1)
  expect(snapshot(editset.root)).toEqual({
    "f.sh": "file 750 b\n1\n2\n",
    hard: "file 750 b\n1\n2\n",
    soft: "link f.sh"
  })
  expect(fs.statSync(`${editset.root}/f.sh`).ino).toBe(ino)
})

test("deleting or moving a link leaves its target", async () => {
  const editset = await workspaceOf({ "f.txt": "a\n", one: { symlink: "f.txt" }, two: { symlink: "f.txt" } })
  await editset.edit({ op: "delete", file: "one" }, { op: "move", file: "two", to: "three" })
  expect(snapshot(editset.root)).toEqual({ "f.txt": "file 644 a\n", three: "link f.txt" })
})

test("a pipe is refused without being opened, and a read-only file even for root", async () => {
  const editset = await workspaceOf({ "locked.txt": { text: "a\n", mode: 0o444 } })
  execFileSync("mkfifo", [`${editset.root}/pipe`])
  for (const tool of ["read_file", "file_bytes"])
    expect(codesOf(await editset.call(tool, { file: "pipe" }))).toEqual(["NOT_A_FILE"])
  expect(codesOf(await editset.edit(replace("pipe"), replace("locked.txt")))).toEqual(["NOT_A_FILE", "FILE_READ_ONLY"])
  expect(readFiles(editset.root)).toEqual({ "locked.txt": "a\n" })
})
