import { execFileSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { expect, it, test } from "@effect/vitest"
import { showChanges } from "editset"
import { layer } from "editset/node"
import { openWorkspace } from "editset/promise"
import { Effect } from "effect"
import { fromChoices } from "../../src/testing/choices.ts"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { runs } from "../support/property.ts"
import { replace } from "../support/workspace.ts"

async function project(files) {
  const root = scratch(files)
  const stateDir = scratch()
  const tools: any = await openWorkspace({ root, stateDir })
  const edit = async (...operations) => (await tools.batchEdit({ operations, lint: false })).data.checkpoint
  return { root, stateDir, tools, edit }
}

/** What git would track: each file's bytes and whether it is executable, and each link's target. */
const tracked = (root, folder = "") =>
  fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name)
    const full = path.join(root, name)
    if (entry.isDirectory()) return tracked(root, name)
    if (entry.isSymbolicLink()) return [[name, fs.readlinkSync(full)]]
    return [[name, fs.readFileSync(full, "latin1"), fs.statSync(full).mode & 0o100]]
  })

const copyOf = (root) => {
  const copy = scratch()
  fs.cpSync(root, copy, { recursive: true, verbatimSymlinks: true })
  return copy
}

const patched = (root, diff) => {
  const copy = copyOf(root)
  if (diff !== "")
    execFileSync("git", ["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"], { cwd: copy, input: diff })
  return tracked(copy)
}

// So few names that the steps keep colliding. Refused steps do nothing.
const NAMES = ["a", "b é", "d", "e", "d/a", "d/b", "e/a", "e/d", "d/e/a"]
const batches = fromChoices(({ below, oneOf }) =>
  Array.from({ length: 4 + below(12) }, (_, n) => {
    const operation = () => {
      const file = oneOf(NAMES)
      const move = { op: "move", file, to: oneOf(NAMES) }
      const append = { op: "append", file, content: `${n}\n` }
      return oneOf<any>([
        move,
        move,
        append,
        append,
        { op: "create", file, content: oneOf(["", `new ${n}\n`, "-- no newline"]) },
        { op: "delete", file, recursive: true },
        { op: "copy", file, to: oneOf(NAMES) },
        { op: "chmod", file, executable: below(2) === 0 }
      ])
    }
    return below(6) === 0 ? { undo: below(3) } : { operations: Array.from({ length: 1 + below(2) }, operation) }
  })
)

it.live.prop(
  "git applies each checkpoint's diff and the net diff, and and_later gives the first tree back",
  [batches],
  ([steps]: any) =>
    Effect.promise(async () => {
      const files = { a: "a\r\n", "b é": "\ufeffb", "d/a": "da\n", "d/e/a": "dea\n", "d/b": { symlink: "nowhere" } }
      const { root, tools } = await project(files)
      const trees = [copyOf(root)]
      const ids: Array<string> = []
      for (const { operations, undo } of steps) {
        const { data } = await (operations
          ? tools.batchEdit({ operations, lint: false })
          : tools.batchRollback({ checkpoint: ids.at(-1 - undo) ?? "none", on_conflict: "merge" }))
        if (data.checkpoint === undefined) continue
        ids.push(data.checkpoint)
        trees.push(copyOf(root))
      }
      for (const [index, checkpoint] of ids.entries()) {
        const one = await tools.showChanges({ checkpoint })
        expect(patched(trees[index], one.data.diff), one.text).toEqual(tracked(trees[index + 1]))
        const rest = await tools.showChanges({ checkpoint, and_later: true })
        expect(patched(trees[index], rest.data.diff), rest.text).toEqual(tracked(root))
      }
      const { data, text } = await tools.showChanges()
      expect([patched(trees[0], data.diff), data.checkpoints], text).toEqual([tracked(root), ids])
      expect(text).not.toContain("someone else")
      if (data.checkpoint) await tools.batchRollback({ checkpoint: data.checkpoint, and_later: true })
      expect(tracked(root)).toEqual(tracked(trees[0]))
      await tools.close()
    }),
  runs(10)
)

test("files have their actions and counts, and stat leaves the diff out of the text", async () => {
  const { tools, edit } = await project({ "d/a": "1\n2\n", "d/b": "b\n", gone: "-- x\n", bin: Buffer.from([0, 1]) })
  const first = await edit({ op: "move", file: "d", to: "e" }, { op: "delete", file: "gone" })
  await edit(
    replace("e/a", "2", "two\nthree"),
    { op: "delete", file: "bin" },
    { op: "create", file: "n", content: "n\n" }
  )
  const { text, data } = await tools.showChanges({ stat: true })
  expect(text.split("\n")).toEqual([
    `show_changes ✓ 5 files, +3 -2 in 2 edits · batch_rollback {"checkpoint":"${first}","and_later":true} undoes them`,
    "- bin (binary)",
    "> d/a → e/a +2 -1",
    "> d/b → e/b +0 -0",
    "- gone +0 -1",
    "+ n +1 -0"
  ])
  expect(data.files[1]).toEqual({ file: "d/a", action: "moved", to: "e/a", added: 2, removed: 1 })
})

test("a person's edit is left out of the diff where it can be, and is named either way", async () => {
  const { root, tools, edit } = await project({ a: "1\n\n2\n\n3\n", b: "b\n" })
  await edit(replace("a", "1", "one"))
  writeFiles(root, { a: "one\n\ntheirs\n\n3\n" })
  await edit(replace("a", "3", "three"), replace("b", "b", "ours"))
  const apart = await tools.showChanges()
  expect([apart.data.diff.includes("+theirs"), apart.text]).toEqual([false, expect.stringContaining("changes out: a.")])
  writeFiles(root, { b: "mine\n" })
  const { text } = await tools.showChanges()
  expect(text).toMatch(/includes their changes: b\.\n[^]*changes out: a\.\n[^]*\+mine/)
  expect(readFiles(root)).toEqual({ a: "one\n\ntheirs\n\nthree\n", b: "mine\n" })
})

test("a collision in one file does not bring a person's edits of another into the diff", async () => {
  const { root, tools, edit } = await project({ a: "1\n\n2\n", b: "b\n" })
  await edit(replace("a", "1", "one"), replace("b", "b", "ours"))
  writeFiles(root, { a: "one\n\ntheirs\n", b: "mine\n" })
  const { data } = await tools.showChanges()
  expect(data.diff).not.toContain("+theirs")
  expect(data.notes).toEqual([expect.stringMatching(/includes their changes: b/), expect.stringMatching(/out: a/)])
})

test("a file that a person put in a moved directory is named", async () => {
  const { root, tools, edit } = await project({ "d/a": "a\n", "d/b": "b\n" })
  await edit({ op: "move", file: "d", to: "e" })
  await edit(replace("e/a", "a", "A"))
  writeFiles(root, { "e/theirs": "t\n" })
  fs.utimesSync(`${root}/e/theirs`, new Date(), new Date(Date.now() + 5000))
  expect((await tools.showChanges()).data.notes).toEqual([expect.stringMatching(/: e\/theirs\.$/)])
})

test("another process's checkpoints are not this server's, and expired ones are counted", async () => {
  const { root, stateDir, tools, edit } = await project({ a: "a\n", b: "b\n", "sub/c": "c\n" })
  expect((await tools.showChanges()).data).toEqual({ diff: "", files: [], checkpoints: [], notes: [] })
  const expired = await edit(replace("a", "a", "A"))
  await tools.batchEdit({ path: "sub", operations: [replace("c", "c", "C")] })
  const other = await openWorkspace({ root, stateDir })
  const { checkpoint } = (await other.editFile({ file: "b", old: "b", new: "B" })).data
  const history = path.join(stateDir, "history")
  fs.rmSync(
    path.join(
      history,
      fs.readdirSync(history).find((name) => name.includes(expired))!
    )
  )
  const { data } = await tools.showChanges()
  expect(data.files.map(({ file }) => file)).toEqual(["sub/c"])
  expect(data.notes).toEqual([expect.stringContaining(checkpoint!), expect.stringMatching(/^1 earlier checkpoint/)])
  expect((await tools.showChanges({ path: "sub" })).data).toMatchObject({
    files: [{ file: "c" }],
    notes: [expect.stringMatching(/^Not shown: .* outside this path/)]
  })
})

test("a legacy encoding is readable, and an unknown id is refused", async () => {
  const { root, stateDir, tools } = await project({ a: Buffer.from("café\n1\n", "latin1") })
  const { checkpoint } = (await tools.editFile({ file: "a", old: "1", new: "2", encoding: "windows-1252" })).data
  const show = (options) => Effect.runPromise(Effect.provide(showChanges(root, options), layer({ stateDir })))
  expect(await show({ checkpoint })).toMatchObject({
    diff: expect.stringContaining(" café\n-1\n+2\n"),
    notes: [expect.stringContaining("Not UTF-8")]
  })
  await expect(show({ checkpoint: "c_none" })).rejects.toThrow("There is no checkpoint")
})

test("a diff too long for the reply is whole in data, and the text lists every file", async () => {
  const { tools, edit } = await project({})
  await edit({ op: "create", file: "a", content: "line\n".repeat(20_000) }, { op: "create", file: "z", content: "z\n" })
  const { text, data } = await tools.showChanges()
  expect([text.length <= 30_000, data.diff.endsWith("+z\n")]).toEqual([true, true])
  expect(text).toMatch(/\n\+ z \+1 -0\n[^]*more diff lines left out$/)
})

test("a checkpoint that was interrupted is named, and a hunk's header is git's", async () => {
  const { stateDir, tools, edit } = await project({ a: "1\n" })
  const checkpoint = await edit(replace("a", "1", "2"))
  const history = path.join(stateDir, "history")
  const journal = path.join(
    history,
    fs.readdirSync(history).find((name) => name.includes(checkpoint))!
  )
  fs.renameSync(journal, journal.replace(/journal$/, "interrupted"))
  for (const and_later of [false, true]) {
    const { data, text } = await tools.showChanges({ checkpoint, and_later })
    expect(data.diff).toContain("@@ -1 +1 @@\n-1\n+2\n")
    expect(text).toContain("Interrupted, so perhaps written only in part: " + checkpoint)
  }
})
