import fs from "node:fs"
import { expect, it, test } from "@effect/vitest"
import { Effect } from "effect"
import { fromChoices } from "../../src/testing/choices.ts"
import { MemoryDisk } from "../../src/testing/index.ts"
import { on, project } from "../support/memory.ts"
import { runs } from "../support/property.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

// So few names that the steps keep colliding: swaps, chains, files that become directories. Refused steps do nothing.
const NAMES = ["a", "b", "d", "e", "d/a", "d/b", "e/a", "e/d", "d/e/a", "e/d/a"]
const steps = fromChoices(({ below, oneOf }) =>
  Array.from({ length: 4 + below(14) }, (_, n) => {
    const file = oneOf(NAMES)
    const move = { op: "move", file, to: oneOf(NAMES) }
    const others = [{ op: "delete", file }, { op: "append", file, content: `${n}\n` }, { undo: below(4) }]
    return oneOf<any>([move, move, move, { op: "create", file, content: `new ${n}\n` }, ...others])
  })
)

it.live.prop(
  "undoing a checkpoint and all later ones gives the tree before it, and can be redone",
  [steps],
  Effect.fnUntraced(function* ([all]) {
    const disk = new MemoryDisk({
      a: "a\n",
      "d/a": { text: "da\n", mode: 0o755 },
      "d/e/a": "dea\n",
      "d/b": { symlink: "nowhere" }
    })
    const history: Array<{ checkpoint: string; before: object }> = []
    for (const step of all) {
      const before = disk.snapshot()
      const { data } = yield* step.op
        ? on(disk, "batch_edit", { operations: [step] })
        : on(disk, "batch_rollback", {
            checkpoint: history.at(-1 - step.undo)?.checkpoint ?? "none",
            on_conflict: "merge"
          })
      if (data.checkpoint) history.push({ checkpoint: data.checkpoint, before })
    }
    const last = disk.snapshot()
    for (const { checkpoint, before } of history.slice(0, 2)) {
      const undone = yield* on(disk, "batch_rollback", { checkpoint, and_later: true })
      expect([undone.success, disk.snapshot()], undone.text).toEqual([true, before])
      if (undone.data.checkpoint) yield* on(disk, "batch_rollback", { checkpoint: undone.data.checkpoint })
      expect(disk.snapshot()).toEqual(last)
    }
  }),
  runs(100)
)

test("a person's edit between two checkpoints refuses it whole, and merge keeps that edit", async () => {
  const { call, disk, edit, files } = project({ a: "1\n\n2\n\n3\n" })
  const { checkpoint } = (await edit(replace("a", "1", "one"))).data
  disk.write({ a: "one\n\ntheirs\n\n3\n" })
  await edit(replace("a", "3", "three"), { op: "create", file: "n", content: "" })
  const edited = files()
  const undo = (on_conflict?) => call("batch_rollback", { checkpoint, and_later: true, on_conflict })
  expect([(await undo()).data.conflicts, files()]).toEqual([["a"], edited])
  await undo("merge")
  expect(files()).toEqual({ a: "1\n\ntheirs\n\n3\n" })
  const { checkpoints } = (await call("list_checkpoints")).data
  expect(checkpoints.map(({ state }) => state)).toEqual(["applied", "undone", "undone"])
  expect((await undo("merge")).data).toMatchObject({ ok: true, restored: [] })
})

test("a file that one batch made in a directory that it moved is removed", async () => {
  const { call, disk, edit } = project({ "d/a": "a\n" })
  const before = disk.snapshot()
  const { data } = await edit({ op: "move", file: "d", to: "e/f" }, { op: "create", file: "e/f/g/n", content: "n\n" })
  await call("batch_rollback", { checkpoint: data.checkpoint, and_later: true })
  expect(disk.snapshot()).toEqual(before)
})

test("moved directories and hard links keep their inodes", async () => {
  const { root, call, edit, files } = await workspaceOf({
    "d/f": "f\n",
    h1: "1\n2\n",
    h2: { hardlink: "h1" },
    h3: { hardlink: "h1" }
  })
  const inodes = () => ["d", "d/f", "h1", "h2", "h3"].map((name) => fs.statSync(`${root}/${name}`).ino)
  const before = [files(), inodes()]
  const { checkpoint } = (await edit({ op: "move", file: "d", to: "e" }, replace("h1", "1", "one"))).data
  await edit({ op: "move", file: "e", to: "x/y" }, replace("h2", "2", "two"), { op: "delete", file: "h3" })
  await edit(replace("x/y/f", "f", "F"))
  const { text } = await call("batch_rollback", { checkpoint, and_later: true })
  expect([files(), inodes()], text).toEqual(before)
})
