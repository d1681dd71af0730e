// Runs the engine on the FileSystem and Path of @effect/platform-node, in place of editset's own.
import assert from "node:assert/strict"
import fs from "node:fs"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import { batchApply, rollback } from "editset"
import { layer } from "editset/node"
import { Effect, FileSystem, Layer } from "effect"

const root = fs.mkdtempSync("project-")
const read = (file) => fs.readFileSync(`${root}/${file}`, "utf8")
fs.writeFileSync(`${root}/a.txt`, "old\n")
fs.writeFileSync(`${root}/b.txt`, "moved\n")

const program = Effect.gen(function* () {
  const given = yield* FileSystem.FileSystem
  const opened = []
  const open = (path, options) => {
    opened.push(path)
    return given.open(path, options)
  }
  const edit = yield* batchApply(root, [
    { op: "replace", file: "a.txt", edits: [{ old: "old", new: "new" }] },
    { op: "move", file: "b.txt", to: "sub/b.txt" },
    { op: "create", file: "c.txt", content: "made\n" }
  ]).pipe(Effect.provideService(FileSystem.FileSystem, { ...given, open }))
  assert.ok(edit.success, edit.error)
  assert.ok(opened.some((path) => path.endsWith("a.txt")))
  assert.deepEqual(["a.txt", "sub/b.txt", "c.txt"].map(read), ["new\n", "moved\n", "made\n"])
  assert.ok((yield* rollback(root, edit.checkpoint)).ok)
  assert.deepEqual([fs.readdirSync(root), read("a.txt")], [["a.txt", "b.txt"], "old\n"])
})
const platform = Layer.merge(NodeFileSystem.layer, NodePath.layer)
await Effect.runPromise(program.pipe(Effect.provide(platform), Effect.provide(layer())))
