// Disks that ignore case, or that give many files one inode number. Each is the disk in memory behind another view.
import { Option, Effect } from "effect"
import { expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

/** Every name finds an entry of another case, as on macOS and Windows, and a new name keeps its own. */
function ignoringCase(tree) {
  const opened = project(tree)
  const fs: any = opened.disk.fileSystem
  const stored = (path) => {
    const names = Object.keys(opened.disk.snapshot()).map((name) => `${opened.disk.root}/${name}`)
    return names.find((name) => name.toLowerCase() === path.toLowerCase()) ?? path
  }
  for (const call of ["lstat", "stat", "open", "readFile", "access", "remove", "chmod", "rename", "readDirectory"]) {
    const real = fs[call]
    fs[call] = (path, ...rest) => Effect.suspend(() => real(stored(path), ...rest))
  }
  return opened
}

test("where case is ignored, a delete and a create of one name conflict", async () => {
  const { edit, files } = ignoringCase({ "Foo.txt": "old\n" })
  const result = await edit(
    { op: "delete", file: "Foo.txt" },
    { op: "create", file: "foo.txt", content: "new\n", overwrite: true }
  )
  expect([codesOf(result), files()]).toEqual([["CONFLICTING_OPERATIONS"], { "Foo.txt": "old\n" }])
})

const removal = "*** Delete File: Foo.txt\n"
const addition = "*** Add File: foo.txt\n+new\n"

test.each([removal + addition, addition + removal])(
  "where case is ignored, a patch respells a file: %j",
  async (body) => {
    const { call, files } = ignoringCase({ "Foo.txt": "old\n" })
    const { data } = await call("apply_patch", {
      patch: `*** Begin Patch\n${body}*** End Patch`,
      allow: ["CREATE_ON_EXISTING"]
    })
    expect(files()).toEqual({ "foo.txt": "new\n" })
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(files()).toEqual({ "Foo.txt": "old\n" })
  }
)

test("where case is ignored, two spellings are one file", async () => {
  const { edit, files } = ignoringCase({ "Foo.txt": "a\n" })
  await edit({ op: "append", file: "Foo.txt", content: "b" }, { op: "append", file: "FOO.txt", content: "c" })
  expect(files()).toEqual({ "Foo.txt": "a\nb\nc\n" })
})

test("where inode numbers repeat, each append lands in its own file", async () => {
  const { disk, edit, files } = project({ a: "1\n", A: "2\n", b: "3\n" })
  const fs: any = disk.fileSystem
  const { lstat } = fs
  fs.lstat = (path) =>
    Effect.map(lstat(path), (info: any) => ({ ...info, ino: Option.some(7n), nlink: Option.some(1) }))
  await edit(...["a", "A", "b"].map((file) => ({ op: "append", file, content: file })))
  expect(files()).toEqual({ a: "1\na\n", A: "2\nA\n", b: "3\nb\n" })
})
