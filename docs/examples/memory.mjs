// The tools on a disk in memory, where one file call in the middle of the commit fails.
import { openWorkspace } from "editset/promise"
import { layerMemory, MemoryDisk } from "editset/testing"

const disk = new MemoryDisk({ "a.txt": "old\n", "b.txt": "old\n" })
const workspace = await openWorkspace({ root: disk.root, layer: layerMemory(disk, { at: 32, kind: "fail-once" }) })
const result = await workspace.batchEdit({
  operations: ["a.txt", "b.txt"].map((file) => ({ op: "replace", file, edits: [{ old: "old", new: "new" }] }))
})
console.log(result.text)
console.log(disk.files())
await workspace.close()
