// Small requests whose results would be gigabytes. Each must be refused before the memory is spent.
import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { promisify } from "node:util"
import { expect, onTestFinished, test } from "vitest"

const BATCHES = `
import { createHash } from "node:crypto"
import fs from "node:fs"
import { openWorkspace } from "./dist/promise.js"

const [root, stateDir] = process.argv.slice(1)
const write = (file, text) => fs.writeFileSync(root + "/" + file, text)
write("lines.txt", "a\\n".repeat(50_000))
write("line.txt", "a".repeat(3_000_000))
write("tall.txt", "a\\n".repeat(1_000_000))
write("calls.js", "f(x)\\n".repeat(2000))
write("call.js", "f('" + "x".repeat(200_000) + "')\\n")
write("a.ipynb", JSON.stringify({ cells: [{ cell_type: "raw", metadata: {}, source: "a ".repeat(5000) }], nbformat: 4 }))
fs.mkdirSync(root + "/many")
for (let n = 0; n < 500; n++) write("many/" + n + ".txt", "a\\r\\n")

const big = "b\\n".repeat(1_000_000)
const all = { op: "substitute", expected_count: -1 }
const checksum = createHash("sha256").update(fs.readFileSync(root + "/tall.txt")).digest("hex")
const batches = {
  literal: [{ ...all, file: "lines.txt", old: "a", new: big }],
  inNotebook: [{ ...all, file: "a.ipynb", old: "a", new: big }],
  regex: [{ ...all, file: "lines.txt", is_regex: true, old: "(a)", new: big + "$1" }],
  regexInManyFiles: [{ ...all, include: ["many/*"], is_regex: true, old: "(a)", new: big + "$1" }],
  repeatedGroup: [{ ...all, file: "line.txt", is_regex: true, old: "(a+)", new: "$1$0".repeat(500) }],
  matchesOnOneLine: [{ ...all, file: "line.txt", is_regex: true, old: "a", new: "b" }],
  pattern: [{ ...all, file: "calls.js", is_pattern: true, old: "f($A)", new: "g($A, '" + "x".repeat(500_000) + "')" }],
  repeatedCapture: [{ ...all, file: "call.js", is_pattern: true, old: "f($A)", new: "g(" + "$A,".repeat(4000) + "0)" }],
  append: [{ op: "append", include: ["many/*"], content: big }],
  prepend: [{ op: "prepend", include: ["many/*"], content: big }],
  copies: Array.from({ length: 5000 }, (_, n) => ({ op: "copy", file: "many", to: "copy" + n })),
  indent: [{ op: "replace", file: "tall.txt", checksum, edits: [{ line: 1, old: "a", end_line: 1_000_000, end_old: "a", indent: 32 }] }]
}
const editset = await openWorkspace({ root, stateDir })
const unrefused = []
for (const [name, operations] of Object.entries(batches)) {
  const { text } = await editset.batchEditCheck({ operations })
  if (!text.includes("LIMIT_EXCEEDED")) unrefused.push([name, text.slice(0, 200)])
}
await editset.close()
console.log(JSON.stringify(unrefused))
`

test("a batch whose result is past a limit is refused within 256 MB of heap", { timeout: 120_000 }, async () => {
  const folders = [0, 1].map(() => fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-test-"))))
  onTestFinished(() => folders.forEach((folder) => fs.rmSync(folder, { recursive: true })))
  const flags = ["--max-old-space-size=256", "--input-type=module"]
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, "-e", BATCHES, ...folders])
  expect(JSON.parse(stdout)).toEqual([])
})
