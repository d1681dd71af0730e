// Operations on whole files and directories, and edits of what the batch itself makes.
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { describe, expect, test } from "vitest"
import { sha256 } from "../../src/workspace/checksum.ts"
import { snapshot } from "../support/disk.ts"
import { codesOf, project } from "../support/memory.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const folder = {
  "d/run.sh": { text: "echo a\n", mode: 0o750 },
  "d/data.bin": new Uint8Array([0, 255]),
  "d/empty": { directory: true, mode: 0o700 },
  "d/out": { symlink: "../keep" },
  "keep/k.txt": "k\n"
}

describe("copy", () => {
  test("makes of a directory what cp -a makes, says so in one line, and is undone", async () => {
    const { root, edit, call } = await workspaceOf(folder)
    const before = snapshot(root)
    const { text, data } = await edit({ op: "copy", file: "d", to: "new/e" })
    expect(text.split("\n").slice(1)).toEqual(["+ new/e/ (3 files)"])
    const copied = snapshot(`${root}/new/e`)
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(snapshot(root)).toEqual(before)
    execFileSync("cp", ["-a", "d", "judge"], { cwd: root })
    expect(copied).toEqual(snapshot(`${root}/judge`))
  })

  test("takes the file as it was, and can be edited as made", async () => {
    const { edit, files } = project({ "a.txt": "\ufeffone\r\n" })
    await edit(
      replace("b.txt", "one", "copy"),
      { op: "copy", file: "a.txt", to: "b.txt" },
      { op: "create", file: "a.txt", content: "new\n", overwrite: true },
      { op: "append", file: "b.txt", content: "more" }
    )
    expect(files()).toEqual({ "a.txt": "\ufeffnew\r\n", "b.txt": "\ufeffcopy\r\nmore\r\n" })
  })

  test("neither refuses nor formats what was wrong with the source", async () => {
    const source = "def f(:\n  pass\n"
    const { edit, files } = await workspaceOf({ "a.py": source })
    await edit({ op: "copy", file: "a.py", to: "b.py" }, replace("b.py", "  pass", "  return"))
    expect(files()["b.py"]).toBe("def f(:\n  return\n")
  })
})

test("a recursive delete follows no link, and its undo restores every entry", async () => {
  const { root, edit, call, files } = await workspaceOf(folder)
  const before = snapshot(root)
  const { text, data } = await edit({ op: "delete", file: "d", recursive: true })
  expect([text.split("\n").slice(1), files()]).toEqual([["- d/ (3 files)"], { "keep/k.txt": "k\n" }])
  await call("batch_rollback", { checkpoint: data.checkpoint })
  expect(snapshot(root)).toEqual(before)
})

test("chmod takes false as a value, reads no text, and keeps the inode", async () => {
  const { root, edit } = await workspaceOf(folder)
  const { ino } = fs.statSync(`${root}/d/run.sh`)
  const { text } = await edit(
    { op: "chmod", file: "d/run.sh", executable: false },
    { op: "chmod", file: "d/data.bin", executable: "true" }
  )
  expect(text).toContain("~ d/run.sh (no longer executable)\n~ d/data.bin (now executable)")
  expect(fs.statSync(`${root}/d/run.sh`)).toMatchObject({ ino, mode: 0o100640 })
})

const removeD = { op: "delete", file: "d", recursive: true }

test.each([
  ["a copy onto a file", [{ op: "copy", file: "f", to: "d/e" }], "CREATE_ON_EXISTING"],
  ["a copy onto a directory", [{ op: "copy", file: "d", to: "r" }], "CREATE_ON_EXISTING"],
  ["a copy of a repository", [{ op: "copy", file: "r", to: "s" }], "PATH_REFUSED"],
  [
    "a copy of a file that the batch makes",
    [
      { op: "create", file: "n", content: "" },
      { op: "copy", file: "n", to: "o" }
    ],
    "FILE_NOT_FOUND"
  ],
  ["deleting a repository", [{ op: "delete", file: "r", recursive: true }], "PATH_REFUSED"],
  ["deleting the root", [{ op: "delete", file: ".", recursive: true }], "PATH_REFUSED"],
  ["an edit in a deleted directory", [removeD, replace("d/e", "e", "x")], "CONFLICTING_OPERATIONS"],
  [
    "a new file in a deleted directory",
    [removeD, { op: "create", file: "d/n", content: "" }],
    "CONFLICTING_OPERATIONS"
  ],
  ["a move into a deleted directory", [removeD, { op: "move", file: "f", to: "d/f" }], "CONFLICTING_OPERATIONS"],
  [
    "an edit of a rewritten file",
    [{ op: "rewrite", file: "f", content: "g\n", checksum: sha256("f\n") }, replace("f", "f", "x")],
    "CONFLICTING_OPERATIONS"
  ],
  ["chmod without a value", [{ op: "chmod", file: "f" }], "INVALID_ARGUMENT"],
  ["chmod of a directory", [{ op: "chmod", file: "d", executable: true }], "NOT_A_FILE"],
  ["both file and include", [{ op: "append", file: "f", include: ["*"], content: "x" }], "INVALID_ARGUMENT"],
  ["another number of files", [{ op: "prepend", include: ["d/*"], content: "x", expected_count: 2 }], "COUNT_MISMATCH"],
  ["globs that select nothing", [{ op: "append", include: ["*.zig"], content: "x" }], "COUNT_MISMATCH"]
])("refuses %s", async (_, operations, code) => {
  const { disk, edit } = project({ f: "f\n", "d/e": "e\n", "r/sub/.git": "gitdir: x\n" })
  const before = disk.snapshot()
  expect(codesOf(await edit(...operations))).toEqual([code])
  expect(disk.snapshot()).toEqual(before)
})

describe("prepend", () => {
  test.each([
    ["an empty file", "", "H\n"],
    ["a BOM and CRLF", "\ufeffa\r\n", "\ufeffH\r\na\r\n"],
    ["a shebang with no newline", "#!/bin/sh", "#!/bin/sh\nH\n"],
    [
      "a shebang and an encoding line",
      "#!/bin/python\n# coding: latin-1\na\n",
      "#!/bin/python\n# coding: latin-1\nH\na\n"
    ],
    ["a Rust attribute", "#![no_std]\n", "H\n#![no_std]\n"],
    ["an XML declaration", '<?xml version="1.0"?>\n<a/>\n', '<?xml version="1.0"?>\nH\n<a/>\n'],
    ["XML on one line", '<?xml version="1.0"?><a/>', '<?xml version="1.0"?>\nH\n<a/>'],
    ["a PHP script", "#!/bin/php\n<?php declare(a=1);\nb;\n", "#!/bin/php\n<?php declare(a=1);\nH\nb;\n"],
    ["PHP that closes on its first line", "<?php a(); ?>\n<p>\n", "<?php\nH\n a(); ?>\n<p>\n"],
    ["PHP in capitals", "<?PHP\na;\n", "<?PHP\nH\na;\n"],
    ["a file that has the header", "#!/bin/sh\r\nH\r\n", "#!/bin/sh\r\nH\r\n"],
    ["a line that only starts like it", "Hello\n", "H\nHello\n"]
  ])("handles %s", async (_, f, expected) => {
    const { edit, files } = project({ f })
    expect((await edit({ op: "prepend", file: "f", content: "H" })).success).toBe(true)
    expect(files().f).toBe(expected)
  })

  test("does not repeat an opening that the header has too", async () => {
    const { edit, files } = project({ a: "<?php\r\na;\r\n", b: "b\n" })
    await edit({ op: "prepend", include: ["*"], content: "<?php\n// H\n" })
    expect(files()).toEqual({ a: "<?php\r\n// H\r\na;\r\n", b: "<?php\n// H\nb\n" })
  })

  test("changes a hard link once, names a binary, and comes before an append", async () => {
    const { edit, files } = project({ a: "", b: { hardlink: "a" }, c: "\0" })
    const result = await edit(
      { op: "append", file: "a", content: "z" },
      { op: "prepend", include: ["*"], content: "H" }
    )
    expect([codesOf(result), files()]).toEqual([["FILE_SKIPPED"], { a: "H\nz\n", b: "H\nz\n", c: "\0" }])
  })
})

test("a new file takes moved lines, and a mode", async () => {
  const { edit, disk } = project({ a: "x\ny\n" })
  const moved = { line: 2, old: "y", end_line: 2, end_old: "y", move_to: { file: "b", after: "head" } }
  await edit(
    { op: "replace", file: "a", checksum: sha256("x\ny\n"), edits: [moved] },
    { op: "chmod", file: "b", executable: true },
    { op: "create", file: "b", content: "head\ntail\n" }
  )
  expect(disk.snapshot()).toEqual({ a: "File 644 x\n", b: "File 755 head\ny\ntail\n" })
})

test("identical replacements of one span count once, and identical insertions do not", async () => {
  const { edit, files } = project({ f: "a\n" })
  const twice = [
    { op: "substitute", file: "f", old: "a", new: "b" },
    { op: "append", file: "f", content: "z" }
  ]
  const result = await edit(...twice, ...twice)
  expect([codesOf(result), files()]).toEqual([[], { f: "b\nz\nz\n" }])
})

test.each(["a\\b", Buffer.from([0xe9])])("a directory that holds the name %s is not copied in part", async (name) => {
  const { root, edit } = await workspaceOf({ "d/a": "a\n" })
  fs.writeFileSync(Buffer.concat([Buffer.from(root + "/d/"), Buffer.from(name)]), "")
  const result = await edit({ op: "copy", file: "d", to: "e" })
  expect([codesOf(result), fs.readdirSync(root)]).toEqual([["PATH_REFUSED"], ["d"]])
  expect(result.text).toContain("Name the other files")
})

test("a directory named ~ is copied and deleted like any other", async () => {
  const { edit, files } = project({ "~/s/a": "a\n" })
  await edit({ op: "copy", file: "./~", to: "e" }, { op: "delete", file: "./~", recursive: true })
  expect(files()).toEqual({ "e/s/a": "a\n" })
})

test("chmod of a copied link is refused, not passed over", async () => {
  const { edit } = project(folder)
  const result = await edit({ op: "copy", file: "d", to: "e" }, { op: "chmod", file: "e/out", executable: true })
  expect(codesOf(result)).toEqual(["NOT_A_FILE"])
})

test("a create that is refused does not make the other edits of its file seem wrong", async () => {
  const { edit } = project({ f: "a\n" })
  const result = await edit(
    { op: "create", file: "f", content: "b\n" },
    { ...replace("f", "a", "c"), checksum: sha256("a\n") }
  )
  expect(codesOf(result)).toEqual(["CREATE_ON_EXISTING", "CONFLICTING_OPERATIONS"])
})

test("a stale checksum is listed beside another problem of its file, unless that is missing", async () => {
  const { edit } = project({ f: Buffer.from("é", "latin1") })
  const stale = (file) => ({ op: "append", file, content: "x", checksum: sha256("") })
  expect(codesOf(await edit(stale("f"))).toSorted()).toEqual(["CHECKSUM_STALE", "ENCODING_MISMATCH"])
  expect(codesOf(await edit(stale("g")))).toEqual(["FILE_NOT_FOUND"])
})

test("lines that move after an anchor need their file to exist", async () => {
  const { edit } = project({ a: "x\n" })
  const moved = { line: 1, old: "x", end_line: 1, end_old: "x", move_to: { file: "b", after: "y" } }
  const result = await edit({ op: "replace", file: "a", checksum: sha256("x\n"), edits: [moved] })
  expect(codesOf(result)).toEqual(["FILE_NOT_FOUND"])
})
