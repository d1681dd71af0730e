// An edit and its undo, without Effect. Run it in a folder where it may make notes.txt.
import { openWorkspace } from "editset/promise"

const workspace = await openWorkspace({ root: "." })
const edit = await workspace.batchEdit({ operations: [{ op: "create", file: "notes.txt", content: "hello\n" }] })
console.log(edit.text)
// A batch that changes nothing succeeds without a checkpoint.
if (edit.success && edit.data.checkpoint) {
  const undo = await workspace.batchRollback({ checkpoint: edit.data.checkpoint })
  console.log(undo.text)
}
await workspace.close()
