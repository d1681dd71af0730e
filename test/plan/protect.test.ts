import { execFileSync } from "node:child_process"
import { chmodSync, readdirSync } from "node:fs"
import { expect, test } from "vitest"
import { scratch, snapshot, writeFiles } from "../support/disk.ts"
import { codesOf } from "../support/memory.ts"
import { describeWith, pathOf } from "../support/programs.ts"
import { commandIn } from "../support/server.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const protect = [".env*", "*.lock", "db/migrations", "conf/prod.json", "RULES.md", "shared/**", "app/[id]/page.txt"]

const FILES = {
  ".env": "a\n",
  "a.txt": "a\n",
  "db/migrations/1.txt": "a\n",
  "db/notes.txt": "a\n",
  "pkg/deep/yarn.lock": "a\n",
  "draft/prod.json": "{}\n",
  "docs/rules.txt": "a\n",
  "vendor/lib/x.txt": "a\n",
  "app/[id]/page.txt": "a\n",
  "RULES.md": { symlink: "docs/rules.txt" },
  "local.txt": "a\n",
  ".env.local": { symlink: "local.txt" },
  shared: { symlink: "vendor/lib" },
  soft: { symlink: ".env" },
  "to-db": { symlink: "db" },
  "to-draft": { symlink: "draft" },
  hard: { hardlink: "pkg/deep/yarn.lock" },
  "a-too.txt": { hardlink: "a.txt" }
}

const create = (file) => ({ op: "create", file, content: "x\n", overwrite: true })
const move = (file, to) => ({ op: "move", file, to })

test.each(
  Object.entries({
    "an edit": replace(".env", "a", "b"),
    "an append": { op: "append", file: "db/migrations/1.txt", content: "x\n" },
    "a mode": { op: "chmod", file: ".env", executable: true },
    "a new file": create("sub/.env.test"),
    "a new file in a folder": create("db/migrations/new/2.txt"),
    "another case": create("DB/Migrations/2.txt"),
    "a route folder": create("app/[id]/page.txt"),
    "a glob selection": { op: "substitute", include: ["*.txt"], old: "a", new: "b", expected_count: -1 },
    "a delete": { op: "delete", file: ".env" },
    "a delete of a folder that holds one": { op: "delete", file: "pkg", recursive: true },
    "a move": move(".env", "env"),
    "a move onto one": move("db/notes.txt", "b.lock"),
    "a move of a folder that holds one": move("pkg", "lib"),
    "a move of a folder that would make one": move("draft", "conf"),
    "a copy into a folder": { op: "copy", file: "draft", to: "db/migrations/draft" },
    "a copy that would make one": { op: "copy", file: "pkg", to: "pkg2" },
    "a symbolic link to one": replace("soft", "a", "b"),
    "a linked parent": create("to-db/migrations/2.txt"),
    "a hard link to one": replace("hard", "a", "b"),
    "a mode through a hard link": { op: "chmod", file: "hard", executable: true },
    "a protected link": replace(".env.local", "a", "b"),
    "the file behind a named link": replace("docs/rules.txt", "a", "b"),
    "the folder behind a named link": create("vendor/lib/y.txt"),
    "a link moved to where it would make one": move("to-draft", "conf")
  })
)("refuses %s", async (_name, operation) => {
  const editset = await workspaceOf(FILES, { protect })
  const before = snapshot(editset.root)
  const operations = [create("fine.md"), operation]
  const check = await editset.call("batch_edit_check", { operations })
  const result = await editset.edit(...operations)
  expect(new Set(codesOf(result))).toEqual(new Set(["PATH_REFUSED"]))
  for (const { text } of [check, result]) expect(text).toMatch(/op 2 .*protected by the host/)
  expect(snapshot(editset.root)).toEqual(before)
})

test("leaves all else writable, and protected files readable", async () => {
  const editset = await workspaceOf(FILES, { protect })
  const result = await editset.edit(
    { op: "copy", file: ".env", to: "env.txt" },
    { op: "delete", file: "soft" },
    { op: "delete", file: "hard" },
    replace("a-too.txt", "a", "b"),
    { op: "append", include: ["db/**", "!db/migrations"], content: "x\n" },
    create("conf/dev.json"),
    create("sub/db/migrations/1.txt"),
    move("draft", "final")
  )
  expect(result.text).toMatch(/^batch_edit ✓/)
  expect((await editset.readFile({ file: ".env" })).success).toBe(true)
  expect(editset.instructions).toContain("db/migrations")
})

const LINKED = {
  "pkg/.env": { symlink: "../hop" },
  hop: { symlink: "real/env" },
  "real/env": "a\n",
  "env-too": { hardlink: "real/env" },
  "new/.env": { symlink: "../real/missing/env" },
  RULES: { symlink: "real/rules" },
  "config/folder": { symlink: "../real/folder" },
  "config/loop": { symlink: "loop" },
  "real/folder/again": { symlink: "." },
  "real/folder/deep": { symlink: "../deep" },
  "real/deep": "a\n",
  "apps/web": { symlink: "../real/web" },
  "real/web/key": { symlink: "key.txt" },
  "real/web/key.txt": "a\n",
  "real/web/index.txt": "a\n",
  "certs/more": { symlink: "../real/certs" },
  "real/certs/a.txt": "a\n",
  site: { symlink: "real/site" },
  "apps/notes": { symlink: "../real/certs/a.txt" },
  "keys/one": { symlink: "../real/one" },
  spare: { symlink: "real" },
  "node_modules/web": { symlink: "../real/web" }
}
const WILD = [
  "**/.env",
  "RULES",
  "config/*",
  "apps/*/key",
  "certs/**/*.pem",
  "{site/a,other}/b",
  "node_modules",
  "KEYS/*",
  "*.key, *.crt"
]

test.each(
  Object.entries({
    "the file behind two links": replace("real/env", "a", "b"),
    "a hard link to that file": replace("env-too", "a", "b"),
    "a delete of the link between": { op: "delete", file: "hop" },
    "a move of the file's folder": move("real", "moved"),
    "the missing file behind a link": create("real/missing/env"),
    "the missing file behind a named link": create("real/rules"),
    "a new file in the folder behind a link": create("real/folder/new"),
    "the file behind a link in that folder": create("real/deep"),
    "the file behind a link in a linked parent": create("real/web/key.txt"),
    "a delete of that parent": { op: "delete", file: "apps/web" },
    "a link moved to be such a parent": move("spare", "apps/api"),
    "a file at any depth of a linked parent": create("real/certs/sub/a.pem"),
    "the file behind a link in another case": create("real/one"),
    "a file that a list with commas names": create("real/a.crt"),
    "a file whose linked parent is in braces": create("real/site/a/b")
  })
)("with wildcards, refuses %s", async (_name, operation) => {
  const editset = await workspaceOf(LINKED, { protect: WILD })
  const before = snapshot(editset.root)
  expect((await editset.edit(operation)).text).toMatch(/✗[^]*protected by the host/)
  expect(snapshot(editset.root)).toEqual(before)
})

test("what lies beside a link's target stays writable, and a new link counts at once, for an undo too", async () => {
  const editset = await workspaceOf(LINKED, { protect: WILD })
  const files = ["real/web/index.txt", "real/certs/a.txt", "real/site/a/c", "real/other"]
  const { success, data } = await editset.edit(
    ...files.map(create),
    ...["spare", "apps/notes"].map((file) => ({ op: "delete", file }))
  )
  expect(success).toBe(true)
  editset.write({ "config/later": { symlink: "../real/other" } })
  expect((await editset.batchRollback({ checkpoint: data.checkpoint })).text).toContain(
    'real/other is protected by the host ("config/*", through the link config/later)'
  )
})

describeWith("gofmt", "lint", () => {
  const untidy = (file) => ({ op: "create", file, content: "package a\nfunc  F( ) {}\n" })

  test("fixes a batch's own files, but not one that has become protected meanwhile", async () => {
    const root = scratch({ "go.mod": "module a\n" })
    const editset = await workspaceOf({}, { root, protect: ["keep*"] })
    expect((await editset.edit(untidy("a.go"))).success).toBe(true)
    expect(editset.files()["a.go"]).toContain("func F() {}")

    // This gofmt runs between the batch's commit and lint's.
    const bin = scratch({ gofmt: `#!/bin/sh\nln -sf b.go "${root}/keep"\nexec "${pathOf("gofmt")}" "$@"\n` })
    chmodSync(`${bin}/gofmt`, 0o755)
    const env = { PATH: `${bin}:${process.env.PATH}` }
    const { stdout } = commandIn(root)(["apply", "--protect", "keep*"], JSON.stringify(untidy("b.go")), env)
    expect(stdout).toContain("Lint's changes to b.go were not written. b.go is protected")
    expect(editset.files()["b.go"]).toContain("func  F( ) {}")
  })

  test("is not undone in a protected file, with its batch or alone", async () => {
    const open = await workspaceOf({ "go.mod": "module a\n" })
    const { checkpoint } = (await open.edit(untidy("keep.go"))).data
    const ids = readdirSync(`${open.stateDir}/history`).map((name) => /c_\w+/.exec(name)![0])
    expect(ids).toEqual([checkpoint, expect.any(String)])
    const guarded = await workspaceOf({}, { root: open.root, stateDir: open.stateDir, protect: ["keep*"] })
    const before = snapshot(open.root)
    expect((await guarded.batchRollback({ checkpoint })).text).toContain("keep.go is protected")
    expect((await guarded.batchRollback({ checkpoint: ids[1] })).success).toBe(false)
    expect(snapshot(open.root)).toEqual(before)
  })
})

test("holds for patches, one-file tools, a nested path, a linked worktree and an absolute glob", async () => {
  const root = scratch({ "db/migrations/1.txt": "a\n", "keys/a.pem": "a\n" })
  const git = (...args) => execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd: root })
  git("init", "-q")
  git("commit", "-qm", "start", "--allow-empty")
  git("worktree", "add", "-q", "trees/one")
  const editset = await workspaceOf({}, { root, protect: ["db/migrations/", `${root}/keys/*.pem`] })
  for (const [tool, args] of [
    ["apply_patch", { patch: "*** Begin Patch\n*** Delete File: db/migrations/1.txt\n*** End Patch\n" }],
    ["write_file", { file: "keys/a.pem", content: "" }],
    ["edit_file", { path: `${root}/db/migrations/1.txt`, old: "a", new: "b" }],
    ["batch_edit", { path: "db", operations: [create("migrations/2.txt")] }],
    ["batch_edit", { path: "db/migrations", operations: [create("2.txt")] }],
    ["batch_edit", { path: "trees/one", operations: [create("db/migrations/2.txt")] }]
  ] as const) {
    expect((await editset.call(tool, args)).text).toContain("protected by the host")
  }
})

test("refuses an import update in a protected file, and the move with it", async () => {
  const files = { "a.ts": "export const a = 1\n", "gen/b.ts": 'export { a } from "../a"\n' }
  const editset = await workspaceOf(files, { protect: ["gen"] })
  expect((await editset.edit({ ...move("a.ts", "c.ts"), update_imports: true })).text).toContain(
    "gen/b.ts is protected"
  )
  expect(editset.files()).toEqual(files)
})

test("no undo or draft from an unprotected editset writes one", async () => {
  const open = await workspaceOf({ ".env": "a\n", "a.txt": "a\n", "old/a.txt": "a\n" })
  const guarded = await workspaceOf({}, { root: open.root, stateDir: open.stateDir, protect })
  const first = (await open.edit(replace("a.txt", "a", "b"))).data.checkpoint
  const second = (await open.edit(replace(".env", "a", "b"), create("new.txt"))).data.checkpoint
  const moved = (await open.edit(move("old", "new"))).data.checkpoint
  open.write({ "new/later.lock": "a\n" })
  const { draft } = (await open.call("batch_edit_check", { operations: [create(".env")] })).data
  const before = snapshot(open.root)
  for (const [tool, args] of [
    ["batch_rollback", { checkpoint: second, on_conflict: "overwrite" }],
    ["batch_rollback", { checkpoint: first, and_later: true }],
    ["batch_rollback", { checkpoint: moved }],
    ["batch_rollback", { checkpoint: JSON.stringify({ version: 1, entries: { ".env": null } }) }],
    ["batch_edit", { draft }]
  ] as const) {
    expect((await guarded.call(tool, args)).text).toMatch(/✗[^]*protected by the host/)
    expect(snapshot(open.root)).toEqual(before)
  }
  expect((await guarded.batchRollback({ checkpoint: first })).success).toBe(true)
})

test.each(["", "!a", "a/{b,c", "a/[b", "../a", "~/.ssh", "db\\migrations", "'*.lock'", "@(a|b)"])(
  "refuses to start with the glob %j",
  (glob) => expect(workspaceOf({}, { protect: [glob] })).rejects.toThrow(/The protect glob/)
)

test("refuses to start with a lone string, or a misspelt option", async () => {
  await expect(workspaceOf({}, { protect: ".env" })).rejects.toThrow("list of strings")
  await expect(workspaceOf({}, { protected: [".env"] })).rejects.toThrow('no option "protected"')
})

test("the command line takes --protect, also for the preview of an undo", () => {
  const root = scratch()
  writeFiles(root, { ".env": "a\n" })
  const editset = commandIn(root)
  const batch = JSON.stringify(create(".env"))
  const flags = ["--protect", "*.lock", "--protect", ".env"]
  const refused = { status: 1, stdout: expect.stringContaining(".env is protected") }
  expect(editset(["apply", ...flags], batch)).toMatchObject(refused)
  expect(editset(["apply"], batch).status).toBe(0)
  expect(editset(["undo", "--check", ...flags])).toMatchObject(refused)
})
