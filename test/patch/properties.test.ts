import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { fromChoices } from "../../src/testing/choices.ts"
import { arbitraryBatch, MemoryDisk } from "../../src/testing/index.ts"
import { scratch, writeFiles } from "../support/disk.ts"
import { on } from "../support/memory.ts"
import { runs } from "../support/property.ts"

const NAMES = ["a.txt", "b c.txt", "d/é.txt", 'd/q"t.txt', "b/a.txt", "tab\there", "x b/y"] as const
const LINES = [
  "one",
  "two",
  "",
  " ",
  "-- a/x",
  "++ b/x",
  "@@ -1 +1 @@",
  "\\ no",
  "```",
  "*** Begin Patch",
  "- ",
  "é\r",
  "diff --git a b"
] as const

const twoTrees = fromChoices(({ below, oneOf }) => {
  const line = () => oneOf(LINES) + oneOf(["\n", "\n", "\n", "\r\n"])
  const file = (lines) => ({
    text: oneOf(["", "", "\ufeff"]) + lines.join("") + oneOf(["", "", "end"]),
    mode: oneOf([0o644, 0o644, 0o755])
  })
  const [before, after] = [{}, {}]
  for (const name of NAMES.filter(() => below(2))) {
    const lines = Array.from({ length: below(16) }, line)
    const changed = () =>
      file(lines.flatMap((kept) => oneOf([[kept], [kept], [kept], [kept], [kept], [], [kept, line()]])))
    if (below(6)) before[name] = file(lines)
    if (below(4)) after[name] = changed()
    if (!below(3)) after[oneOf(NAMES)] = below(2) ? changed() : (before[name] ?? changed())
  }
  const flags = [
    oneOf(["-U3", "-U0", "-U1"]),
    oneOf(["-M", "--no-renames", "--find-copies-harder"]),
    oneOf(["--text", "--no-prefix"])
  ]
  return { before, after, flags }
})

function gitDiff({ before, after, flags }) {
  const folder = scratch()
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", GIT_DIR: `${folder}/git` }
  const git = (...args) => execFileSync("git", args, { env, cwd: folder, encoding: "utf8", stdio: "pipe" })
  git("init", "--template=")
  const trees = [before, after].map((files, which) => {
    fs.mkdirSync(`${folder}/${which}`)
    writeFiles(`${folder}/${which}`, files)
    git("-C", String(which), "--work-tree=.", "add", "-A")
    return git("write-tree").trim()
  })
  return git("diff", ...flags, ...trees)
}

const filesOf = (disk) =>
  Object.entries<string>(disk.snapshot())
    .filter(([, entry]) => entry.startsWith("File"))
    .sort(([a], [b]) => a.localeCompare(b))

it.live.prop(
  "any diff that git makes of two trees of text files applies exactly, and is undone exactly",
  [twoTrees],
  Effect.fnUntraced(function* ([trees]) {
    const [disk, patch] = [new MemoryDisk(trees.before), gitDiff(trees)]
    const { data, text } = yield* on(disk, "apply_patch", { patch })
    expect(filesOf(disk), `${text}\n${patch}`).toEqual(filesOf(new MemoryDisk(trees.after)))
    yield* on(disk, "batch_rollback", { checkpoint: data.checkpoint })
    expect(disk.snapshot()).toEqual(new MemoryDisk(trees.before).snapshot())
  }),
  runs(150)
)

const PIECES = [
  "*** Begin Patch",
  "*** End Patch",
  "*** Update File: f",
  "*** Add File: g",
  "*** Delete File: f",
  "*** Move to: ../x",
  "*** Move to: g",
  "*** End of File",
  "@@",
  "@@ a",
  "@@ -1,2 +1,2 @@",
  "@@ -0,0 +1 @@",
  "@@ -99999999999999999999 +1 @@",
  "diff --git a/f b/f",
  'diff --git "a/\\3',
  "--- a/f",
  "+++ b/f",
  "--- /dev/null",
  "+++ /dev/null",
  "rename from f",
  "rename to g",
  "copy from f",
  "copy to ",
  "new mode 9",
  "new file mode 100755",
  " a",
  "-a",
  "-b",
  "+c",
  "+\0",
  "",
  "\r",
  "\\ No newline at end of file",
  "```",
  "\ufeff"
] as const

it.live.prop(
  "any text as a patch gives a result, and a refusal changes nothing",
  [
    fromChoices(({ below, oneOf }) =>
      [
        oneOf(["", "--- a/f\n+++ b/f\n@@", "*** Update File: f"]),
        ...Array.from({ length: below(9) }, () => oneOf(PIECES)),
        oneOf(["", "*** End Patch"])
      ].join("\n")
    )
  ],
  Effect.fnUntraced(function* ([patch]) {
    const disk = new MemoryDisk({ f: "a\nb\n" })
    const { success, text } = yield* on(disk, "apply_patch", { patch })
    expect(text).toMatch(/^apply_patch [✓✗]/)
    if (!success) expect(disk.files()).toEqual({ f: "a\nb\n" })
  }),
  runs(2000)
)

it.live.prop(
  "a check's diff is a patch that applies",
  [arbitraryBatch],
  Effect.fnUntraced(function* ([{ tree, operations, expected }]) {
    const disk = new MemoryDisk(tree)
    const { data } = yield* on(disk, "batch_edit_check", { operations })
    const { success, text } = yield* on(disk, "apply_patch", { patch: data.diff })
    // A diff cannot say that a directory moves while its files change.
    if (operations.some(({ file }) => file === "src")) return
    if (data.diff.includes("mode 120000")) {
      expect(text).toContain("A patch cannot change a symlink.")
      return
    }
    expect([success, disk.files()], text).toEqual([true, expected])
  }),
  runs(100)
)
