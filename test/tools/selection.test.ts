// Which files search_files, list_dir and include see, judged by git.
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { expect, test, vi } from "vitest"
import { scratch, writeFiles } from "../support/disk.ts"
import { workspaceOf } from "../support/workspace.ts"

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", "-c", "core.excludesFile=", ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe"
  })

const kiwis = (...names) => Object.fromEntries(names.map((name) => [name, "kiwi\n"]))

/** A repository that tracks all of `files`. */
function repository(files, root = scratch()) {
  writeFiles(root, files)
  git(root, "init", "-q")
  git(root, "add", "-f", ".")
  git(root, "commit", "-qm", "start")
  return root
}

/** The files with "kiwi" that a search finds, after checking that a listing and a substitute agree with it. */
async function seen(root, args: any = {}) {
  const { call } = await workspaceOf({}, { root })
  const { include = ["*"], path = "." } = args
  const { files, total } = (await call("search_files", { pattern: "kiwi", files_only: true, ...args })).data
  const found = files.map(({ file }) => file)
  const { entries } = (await call("list_dir", { path, include })).data
  const listed = entries.filter(({ type, name }) => type === "file" && !name.startsWith(".git"))
  expect(listed.map((entry) => entry.path)).toEqual(found)
  const operations = [{ op: "substitute", include, old: "kiwi", new: "plum", expected_count: total }]
  expect((await call("batch_edit_check", { path, operations })).text).not.toContain("COUNT_MISMATCH")
  return found
}

const NAMES = [
  "a.js",
  "a.map",
  "b.{js,map}",
  "7.txt",
  "x y.txt",
  "lib/u.txt",
  "s/a.js",
  "s/lib/v.txt",
  "s/a/b",
  "s/é.txt"
]

test.each([
  "*.{js,map}\n",
  "*\n!*/\n!*.{js,map}\n![[:lower:][:digit:]].txt\n",
  "\ufefflib/\r\n/s/a.js\r\n",
  "s/a[!x]b\n*.js\t\nx\\ y.txt\n",
  Buffer.from("*.txt\n# é\n!u.txt\n", "latin1"),
  "s/**/\n**/u.txt\n"
])("the ignore file %j means what it does to git, from a subfolder too", async (rules) => {
  const root = repository({ ".gitignore": rules })
  writeFiles(root, kiwis(...NAMES))
  for (const path of [".", "s"]) {
    const untracked = git(`${root}/${path}`, "ls-files", "-z", "--others", "--exclude-standard")
    expect(await seen(root, { path })).toEqual(untracked.split("\0").slice(0, -1).sort())
  }
})

test("tracked files are seen whatever ignores them, in nested repositories too", async () => {
  const tracked = kiwis("env.d.ts", "gone.d.ts", "lib/deep/u.txt", "node_modules/p/i.txt", "link.d.ts")
  const root = repository({ ".gitignore": "lib/\n*.d.ts\n", ...tracked })
  repository({ ".gitignore": "*.gen\n", ...kiwis("t.gen", "n.d.ts") }, `${root}/nested`)
  writeFiles(root, kiwis("lib/deep/built.txt", "new.d.ts", "node_modules/p/j.txt", "nested/u.gen"))
  for (const name of ["gone.d.ts", "link.d.ts"]) fs.rmSync(`${root}/${name}`)
  fs.symlinkSync("env.d.ts", `${root}/link.d.ts`)
  expect(await seen(root)).toEqual([
    "env.d.ts",
    "lib/deep/u.txt",
    "nested/n.d.ts",
    "nested/t.gen",
    "node_modules/p/i.txt"
  ])
  expect(await seen(root, { include: ["*.txt", "!node_modules"] })).toEqual(["lib/deep/u.txt"])
})

test("git runs nothing of the project, and without git the ignore files decide", async () => {
  const [root, twin] = [0, 1].map(() => repository({ ".gitignore": "a\n", ...kiwis("a", "b") }))
  const marker = `${scratch()}/ran`
  git(root, "config", "core.fsmonitor", `touch ${marker} #`)
  expect([await seen(root), fs.existsSync(marker)]).toEqual([["a", "b"], false])
  vi.stubEnv("PATH", scratch())
  expect(await seen(twin).finally(() => vi.unstubAllEnvs())).toEqual(["b"])
})

test("a linked worktree is entered only when it is named, also once the project has moved", async () => {
  const first = repository(kiwis("a.txt", "b.md"), `${scratch()}/first`)
  git(first, "worktree", "add", "-q", "trees/w1")
  git(repository(kiwis("o.txt")), "worktree", "add", "-q", `${first}/other`)
  expect(await seen(first, { include: ["*.txt"] })).toEqual(["a.txt", "other/o.txt"])
  expect(await seen(first, { include: ["a.txt", "trees/w1/*.md"] })).toEqual(["a.txt", "trees/w1/b.md"])
  const { edit } = await workspaceOf({}, { root: first })
  const rename = (include, count) => ({ op: "substitute", include, old: "kiwi", new: "kiwis", expected_count: count })
  expect((await edit(rename(["a.txt"], 1), rename(["trees/w1"], 2))).error).toBeUndefined()
  expect(await seen(first, { path: "trees/w1" })).toEqual(["a.txt", "b.md"])
  fs.renameSync(first, `${first}-moved`)
  expect(await seen(`${first}-moved`, { include: ["a.txt"] })).toEqual(["a.txt"])
})

test("a repository that git will not read is named by a search, a listing and an edit", async () => {
  const root = repository({ ".gitignore": "b.txt\n", ...kiwis("a.txt", "b.txt") })
  fs.writeFileSync(`${root}/.git/index`, "damaged")
  const { call } = await workspaceOf({}, { root })
  const include = ["*.txt"]
  for (const { text } of [
    await call("search_files", { pattern: "kiwi" }),
    await call("list_dir", {}),
    await call("batch_edit_check", { operations: [{ op: "substitute", include, old: "kiwi", new: "plum" }] }),
    await call("batch_edit_check", { operations: [{ op: "append", include, content: "plum" }] })
  ]) {
    expect(text).toMatch(/✓.*FILE_SKIPPED.*Git will not read/s)
  }
})

test("files in two encodings under one glob are refused with a remedy that works, and never mixed", async () => {
  const { edit, root } = await workspaceOf({ "a.txt": "é kiwi\n", "b[1].txt": Buffer.from("é kiwi\n", "latin1") })
  const rename = { op: "substitute", old: "kiwi", new: "pêche", expected_count: -1 }
  const legacy = { encoding: "windows-1252" }
  for (const operation of [rename, { op: "append", content: "pêche" }]) {
    expect((await edit({ ...operation, ...legacy, include: ["*.txt"] })).text).toContain("a.txt ENCODING_MISMATCH")
  }
  const exclusion = JSON.parse(/Add (".*") to include/.exec((await edit({ ...rename, include: ["*.txt"] })).text)![1])
  await edit({ ...rename, include: ["*.txt", exclusion] }, { ...rename, ...legacy, file: "b[1].txt" })
  expect([fs.readFileSync(`${root}/a.txt`, "utf8"), fs.readFileSync(`${root}/b[1].txt`, "latin1")]).toEqual([
    "é pêche\n",
    "é pêche\n"
  ])
})
