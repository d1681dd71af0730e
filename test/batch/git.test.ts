import fs from "node:fs"
import { setTimeout } from "node:timers/promises"
import { Effect } from "effect"
import { describe, expect, test } from "vitest"
import { decodeJournal, encodeJournal } from "../../src/commit/journal.ts"
import { runSteps } from "../../src/model/steps.ts"
import { codesOf } from "../support/memory.ts"
import { gitIn, repositoryOf } from "../support/repository.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const move = (file, to, more = {}) => ({ op: "move", file, to, ...more })

describe("a move", () => {
  test("refuses submodules and linked worktrees, and folders that hold them", async () => {
    const origin = await repositoryOf({ "o.txt": "o\n" })
    const { root, git, commit, edit, call } = await repositoryOf({ "vendor/readme": "r\n", "vend/x": "x\n" })
    for (const name of ["vendor/dep", "absent"]) git("submodule", "add", "-q", origin.root, name)
    commit()
    git("submodule", "deinit", "-q", "absent")
    git("worktree", "add", "-q", "trees/own")
    origin.git("worktree", "add", "-q", `${root}/foreign`)
    const commands = {
      "vendor/dep": "git mv",
      vendor: "git mv",
      absent: "git mv",
      trees: "git worktree move",
      foreign: "git worktree move"
    }
    for (const [file, command] of Object.entries(commands)) {
      const refused = await edit(move(file, "new"))
      expect([codesOf(refused), refused.text]).toEqual([["PATH_REFUSED"], expect.stringContaining(command)])
    }
    const patch = "diff --git a/vendor/dep b/new\nsimilarity index 100%\nrename from vendor/dep\nrename to new\n"
    expect((await call("apply_patch", { patch })).text).toContain("git mv")
    expect((await edit(move("vend", "v"), move("vendor/dep/o.txt", "vendor/dep/p.txt"))).success).toBe(true)
  })

  test("takes a whole repository along with its submodules", async () => {
    const origin = await repositoryOf()
    const { root, edit } = await workspaceOf({ "clone/a": "a\n" })
    gitIn(`${root}/clone`)("init", "-q")
    gitIn(`${root}/clone`)("submodule", "add", "-q", origin.root, "dep")
    expect(codesOf(await edit(move("clone/dep", "dep")))).toEqual(["PATH_REFUSED"])
    await edit(move("clone", "deep/clone"))
    expect(gitIn(`${root}/deep/clone/dep`)("rev-parse", "HEAD")).toBe(origin.git("rev-parse", "HEAD"))
  })

  test("warns of tracked files that git would then ignore, and of no others", async () => {
    const files = {
      ".gitignore": "build/\n*.log\n",
      "[a].txt": "a\n",
      b: "b\n",
      "d/c": "c\n",
      "d/x.log": "",
      "e/f": ""
    }
    const { write, edit } = await repositoryOf(files)
    write({ untracked: "u\n" })
    const { data } = await edit(
      move("[a].txt", ":a.log"),
      move("b", "b2"),
      move("d", "build/d"),
      move("e", "e2"),
      move("untracked", "u.log")
    )
    expect(data.preflight.warnings.map(({ code, message }) => [code, message.split(". ")[0]])).toEqual([
      ["IGNORED_BY_GIT", "Git ignores :a.log"],
      ["IGNORED_BY_GIT", "Git ignores build/d/c"]
    ])
  })
})

test("in a sparse checkout, work on the whole project says once that it saw a part", async () => {
  const files = {
    "tsconfig.json": "{}\n",
    "lib/a.ts": "export const a = 1\n",
    "app/b.ts": 'import { a } from "../lib/a"\n'
  }
  const { git, call } = await repositoryOf(files)
  const mentions = async (tool, args) => (await call(tool, args)).text.split("sparse checkout").length - 1
  const previewing = (operation, path = ".") => mentions("batch_edit_check", { path, operations: [operation] })
  const byGlob = { op: "substitute", include: ["*.ts"], old: "1", new: "2" }
  git("sparse-checkout", "set", "lib")
  expect(await previewing(byGlob)).toBe(1)
  expect(await previewing(move("lib/a.ts", "lib/c.ts", { update_imports: true }))).toBe(1)
  expect(await previewing({ op: "rename", file: "lib/a.ts", symbol: "a", new: "c" })).toBe(1)
  expect(await mentions("search_files", { pattern: "a", defined_in: "lib/a.ts" })).toBe(1)
  expect([await previewing(move("lib", "core")), await mentions("search_files", { pattern: "a" })]).toEqual([1, 1])
  expect(await mentions("search_files", { path: "lib", pattern: "a" })).toBe(0)
  const append = { op: "append", file: "lib/a.ts", content: "export {}\n" }
  expect([await previewing(append), await previewing(byGlob, "lib")]).toEqual([0, 0])
  for (const operation of [append, byGlob])
    expect(await mentions("batch_edit", { operations: [operation], typecheck: "report", lint: false })).toBe(1)
  git("sparse-checkout", "disable")
  expect(await previewing({ ...byGlob, old: "2", new: "3" })).toBe(0)
})

describe("the undo of a move", () => {
  const OURS = "export const total = (items) => items.length\n"
  const THEIRS = "export const title = 'Shop'\n"

  /** Moves `old` to `new` on the main branch. The branch `other` has a `new` of its own. */
  async function moved(below, ignored = {}) {
    const repository = await repositoryOf({ [`new${below}`]: THEIRS })
    const { root, git, commit, write, edit, call } = repository
    git("branch", "other")
    git("rm", "-rq", "new")
    write({ ".git/info/exclude": "*.pyc\n", [`old${below}`]: OURS, ...ignored })
    commit()
    const { checkpoint } = (await edit(move("old", "new"))).data
    // The clock that dates files lags by up to a tick of the kernel.
    await setTimeout(20)
    commit()
    const undo = (more = {}) => call("batch_rollback", { checkpoint, ...more })
    return { ...repository, undo, read: (name) => fs.readFileSync(`${root}/${name}${below}`, "utf8") }
  }

  test("leaves another branch's folder alone, although ignored files have stayed in it", async () => {
    const { git, undo } = await moved("/index.txt", { "old/a.pyc": "a", "old/b.pyc": "b" })
    git("switch", "-q", "other")
    expect((await undo()).data.conflicts).toEqual(["new"])
  })

  describe.each([
    ["a file", ""],
    ["a folder", "/index.txt"]
  ])("of %s", (_, below) => {
    test("leaves another branch's alone, and works again back on its own", async () => {
      const { git, undo, read } = await moved(below)
      git("switch", "-q", "other")
      for (const more of [{}, { on_conflict: "merge" }, { and_later: true }])
        expect([(await undo(more)).data.conflicts, read("new")]).toEqual([["new"], THEIRS])
      git("switch", "-q", "main")
      await undo()
      expect(read("old")).toBe(OURS)
    })

    test("leaves it alone too if the journal, as an earlier release's, has no samples", async () => {
      const { git, stateDir, undo } = await moved(below)
      const file = `${stateDir}/history/${fs.readdirSync(`${stateDir}/history`)[0]}`
      const { value }: any = await Effect.runPromise(runSteps(decodeJournal(fs.readFileSync(file))))
      const parts = await Effect.runPromise(runSteps(encodeJournal({ ...value, samples: undefined })))
      fs.writeFileSync(file, Buffer.concat(parts))
      git("switch", "-q", "other")
      expect((await undo()).data.conflicts).toEqual(["new"])
    })

    test("carries a rewrite in place, even on a new branch", async () => {
      const { git, write, undo, read } = await moved(below)
      git("switch", "-qc", "feature")
      write({ [`new${below}`]: "rewritten\n" })
      await undo()
      expect(read("old")).toBe("rewritten\n")
    })

    test("carries an edit that was saved as a new file", async () => {
      const { root, write, undo, read } = await moved(below)
      const text = OURS.replaceAll("items", "lines")
      write({ saving: text })
      fs.renameSync(`${root}/saving`, `${root}/new${below}`)
      await undo()
      expect(read("old")).toBe(text)
    })
  })
})

describe("and_later restores every name of a hard link", () => {
  const remove = (file) => ({ op: "delete", file })
  const change = (file, old = "one", fresh = "two") => replace(file, old, fresh)

  test.each([
    ["another name is deleted", [[change("a")], [remove("d/b")]]],
    ["the edited name is deleted", [[change("a")], [remove("a")]]],
    ["two names are deleted at once", [[change("a")], [remove("a"), remove("c")]]],
    ["all are deleted in turn", [[change("c")], [remove("a")], [remove("d/b")], [remove("c")]]],
    ["edits follow the deletion", [[remove("a")], [change("c")], [remove("c")], [change("d/b", "two", "three")]]],
    ["what stays is moved", [[change("a")], [remove("a"), move("c", "e")], [move("d", "f")]]],
    ["nothing is edited", [[remove("a")], [move("c", "e")]]]
  ])("when %s", async (_, batches) => {
    const { root, edit, call, files } = await workspaceOf({
      a: "one\n",
      "d/b": { hardlink: "a" },
      c: { hardlink: "a" }
    })
    const before = files()
    const checkpoints: Array<string> = []
    for (const batch of batches) checkpoints.push((await edit(...batch)).data.checkpoint)
    const after = files()
    const { text, data } = await call("batch_rollback", { checkpoint: checkpoints[0], and_later: true })
    expect([files(), fs.statSync(`${root}/a`).nlink], text).toEqual([before, 3])
    await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(files()).toEqual(after)
  })

  test("and so does undoing one by one", async () => {
    const { edit, call, files } = await workspaceOf({ a: "one\n", b: { hardlink: "a" } })
    const [edited, removed] = [await edit(change("a")), await edit(remove("b"))]
    for (const { data } of [removed, edited]) await call("batch_rollback", { checkpoint: data.checkpoint })
    expect(files()).toEqual({ a: "one\n", b: "one\n" })
  })
})
