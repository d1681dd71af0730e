// Renames random symbols of a real repository, has an outside program judge each result, and undoes it.
// node test/language/judge.mjs ROOT GLOB SEED COUNT JUDGE [ARGUMENT…]
// It edits ROOT, so give it a clone. Where the judge prints new lines, they are shown beside the reply's warnings.
import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { openWorkspace } from "editset/promise"

const [root, glob, seed, count, judge, ...judgeArguments] = process.argv.slice(2)
const SUFFIX = "Zq"

let state = Number(seed)
const pick = (items) => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0
  return items[Math.floor((state / 2 ** 32) * items.length)]
}

// Columns and the new names differ between the two runs, and mean nothing.
const verdict = () => {
  const { stdout, stderr } = spawnSync(judge, judgeArguments, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 28 })
  return (stdout + stderr)
    .split("\n")
    .map((line) => ({ line, key: line.replaceAll(SUFFIX, "").replace(/,\d+\)/, ")") }))
}

const before = new Set(verdict().map(({ key }) => key))
const stateDir = mkdtempSync(join(tmpdir(), "editset-judge-"))
const workspace = await openWorkspace({ root, stateDir })
const listed = await workspace.call("search_files", { pattern: "e", include: [glob], files_only: true, limit: 5000 })
const symbols = []
for (const { file } of listed.data.files) {
  const { data } = await workspace.call("read_file", { file, outline: true })
  const named = (data.symbols ?? []).filter(
    ({ name }) => !/(?:^|\.)(?:__\w+__|constructor|default)$|[^\w$.]/.test(name)
  )
  symbols.push(...named.map((symbol) => ({ file, ...symbol })))
}

const totals = { renamed: 0, refused: 0, broke: 0, files: 0, leftovers: 0, longestReply: 0 }
while (totals.renamed < Number(count)) {
  const { file, name, end_line: line } = pick(symbols)
  const operation = { op: "rename", file, symbol: name, line, new: name.split(".").at(-1) + SUFFIX }
  const started = performance.now()
  const { success, data, text } = await workspace.call("batch_edit", { operations: [operation], lint: false })
  const outcome = success ? `${data.files.length} files, ${data.leftovers.length} leftovers` : text.split("\n")[1]
  console.log(`${file} ${name}: ${outcome} (${Math.round(performance.now() - started)} ms)`)
  totals[success ? "renamed" : "refused"]++
  if (!success) continue
  totals.files += data.files.length
  totals.leftovers += data.leftovers.length
  totals.longestReply = Math.max(totals.longestReply, text.length)

  const fresh = verdict().filter(({ key }) => !before.has(key))
  if (fresh.length > 0) {
    totals.broke++
    const warnings = text.split("\n").filter((one) => one.startsWith("!"))
    const shown = [
      `${fresh.length} new lines from the judge:`,
      ...fresh.slice(0, 5).map((one) => one.line),
      ...warnings
    ]
    for (const one of shown) console.log(`  ${one}`)
  }
  const undone = await workspace.call("batch_rollback", { checkpoint: data.checkpoint })
  if (!undone.success) throw new Error(undone.text)
}
await workspace.close()
rmSync(stateDir, { recursive: true })
console.log(totals)
