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
    const parent = path.slice(0, path.lastIndexOf("/"))
    const found = names.find((name) => name.toLowerCase() === path.toLowerCase())
    return found ?? (parent === "" ? path : stored(parent) + path.slice(parent.length))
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

test("where case is ignored, a batch names paths as the disk lists them", async () => {
  const { edit } = ignoringCase({ "src/a.txt": "a\n", "src/b.txt": "b\n" })
  const { text } = await edit(
    { op: "append", file: "SRC/A.txt", content: "b" },
    { op: "create", file: "Src/New/C.txt", content: "" },
    { op: "move", file: "src/B.TXT", to: "SRC/B.txt" }
  )
  expect(text.split("\n").slice(1)).toEqual(["~ src/a.txt L2", "+ src/New/C.txt", "> src/b.txt → src/B.txt"])
})

test.each([
  ["SRC/A.ts", "SRC/c.ts", "./c"],
  ["src/a.ts", "src/A.ts", "./A"]
])("where case is ignored, moving %s to %s updates its importers", async (file, to, specifier) => {
  const { edit, files } = ignoringCase({ "src/a.ts": "export {}\n", "src/b.ts": 'import "./a"\n' })
  await edit({ op: "move", file, to, update_imports: true })
  expect(files()["src/b.ts"]).toBe(`import "${specifier}"\n`)
})

test("where case is ignored, a directory is respelled and gains a file", async () => {
  const { edit, files } = ignoringCase({ "lib/a.txt": "a\n" })
  await edit({ op: "move", file: "lib", to: "Lib" }, { op: "create", file: "Lib/b.txt", content: "b\n" })
  expect(files()).toEqual({ "Lib/a.txt": "a\n", "Lib/b.txt": "b\n" })
})

test("where case is ignored, two new files with one name conflict", async () => {
  const { edit } = ignoringCase({ "src/a.txt": "" })
  const result = await edit(...["src/b.txt", "src/B.txt"].map((file) => ({ op: "create", file, content: "" })))
  expect(codesOf(result)).toEqual(["CONFLICTING_OPERATIONS"])
})

test("a short name that opens another file is refused", async () => {
  const { disk, edit, files } = ignoringCase({ "secrets.environment": "a\n" })
  const fs: any = disk.fileSystem
  const { lstat } = fs
  fs.lstat = (path) => lstat(path.replace(/secret~1\.env$/i, "secrets.environment"))
  const result = await edit({ op: "delete", file: "SECRET~1.ENV" })
  expect([codesOf(result), files()]).toEqual([["PATH_REFUSED"], { "secrets.environment": "a\n" }])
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

test("on a disk in memory, imports follow a move, and those that a batch breaks are named", async () => {
  const { edit, files } = project({
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "src/a.ts": "export const a = 1\n",
    "src/b.ts": 'import { a } from "@/a"\n',
    "shop/__init__.py": "",
    "shop/cart.py": "total = 1\n",
    "main.py": "from shop.cart import total\n"
  })
  await edit(
    { op: "move", file: "src/a.ts", to: "src/lib/a.ts", update_imports: true },
    { op: "move", file: "shop/cart.py", to: "shop/basket.py", update_imports: true }
  )
  expect([files()["src/b.ts"], files()["main.py"]]).toEqual([
    'import { a } from "@/lib/a"\n',
    "from shop.basket import total\n"
  ])
  expect(codesOf(await edit({ op: "delete", file: "src/lib/a.ts" }))).toEqual(["IMPORTS_LEFT"])
})
