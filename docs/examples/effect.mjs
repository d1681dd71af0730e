// An edit and its undo on the engine itself. Run it in a folder where it may make notes.txt.
import { batchApply, rollback } from "editset"
import { layer } from "editset/node"
import { Effect } from "effect"

const program = Effect.gen(function* () {
  const edit = yield* batchApply(".", [{ op: "create", file: "notes.txt", content: "hello\n" }])
  if (!edit.success) return `Refused. ${edit.error}`
  if (!edit.checkpoint) return "Nothing had to change."
  const undo = yield* rollback(".", edit.checkpoint)
  return { summary: edit.summary, restored: undo.restored }
})
console.log(await Effect.runPromise(Effect.provide(program, layer())))
