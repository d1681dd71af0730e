// Breaks random exports of a real repository, and compares editset's new type errors with those of the project's checker.
// node test/language/judge-verdicts.mjs ROOT FILES SCOPE SEED COUNT JUDGE [ARGUMENT…]
// FILES and SCOPE are regular expressions: the files to edit, and those that the judge checks. The judge is tsc or
// pyright. Each edit is undone, but give it a clone.
import { execFileSync, spawnSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, relative, resolve } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { openWorkspace } from "editset/promise"

const [root, filePattern, scopePattern, seed, count, judge, ...judgeArguments] = process.argv.slice(2)

let state = Number(seed)
const pick = (items) => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0
  return items[Math.floor((state / 2 ** 32) * items.length)]
}

/** Rewrites one random match of `pattern`. No line is added or removed, so old errors keep their places. */
const rewriting = (pattern, rewrite) => (file) => {
  const text = readFileSync(join(root, file), "utf8")
  const match = pick([...text.matchAll(pattern)])
  if (match === undefined) return undefined
  const content = text.slice(0, match.index) + rewrite(...match) + text.slice(match.index + match[0].length)
  return { op: "create", file, content, overwrite: true }
}

const ANY_LANGUAGE = {
  "delete the file": (file) => ({ op: "delete", file }),
  "move the file": (file) => ({ op: "move", file, to: file.replace(/\.\w+$/, "_moved$&") }),
  "move it with its imports": (file) => ({ ...ANY_LANGUAGE["move the file"](file), update_imports: true })
}

const SCRIPTS = {
  "remove an export": rewriting(/^export (?=(?:const|function|class|interface|type) \w)/gm, () => ""),
  "change a type": rewriting(/(?<=^(?:export .*|\s+\w+\??): )(?:string|number|boolean)\b/gm, () => "symbol"),
  "change an inferred return type": rewriting(
    /^export (?:function \w+.*\)|const \w+ = .*\) =>) \{$/gm,
    (head) => `${head} if (Math.random()) return Symbol();`
  ),
  "add an export": rewriting(/^(?=export (?:const|function) )/gm, () => "export const harmless = 1; ")
}

const PYTHON = {
  "remove an export": rewriting(/(?<=^(?:def|class) )[a-z]\w*/gim, (name) => `${name}_gone`),
  "change a type": rewriting(/(?<=^\s*def .*(?::|->) )(?:str|int|bool)\b/gm, () => "bytes"),
  "change an inferred type": rewriting(/(?<=^\s*(?:self\.)?\w+ = )(?:\w+|\[\]|\{\})$/gm, () => "b''"),
  "add an export": rewriting(/^(?=import \w)/gm, () => "HARMLESS = 1; ")
}

const ERROR_LINE = /^\s*(.+?)(?:\((\d+),\d+\): |:(\d+):\d+ - )error/gm
const isInScope = (place) => new RegExp(scopePattern).test(place.replace(/:\d+$/, ""))

/** The judge's errors, as "file:line". */
const judged = () => {
  const { stdout, error } = spawnSync(judge, judgeArguments, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 28 })
  if (error) throw error
  // Where a package of types is missing, tsc checks no types.
  if (/^error TS2688/m.test(stdout)) throw new Error(stdout)
  return Array.from(
    stripVTControlCharacters(stdout).matchAll(ERROR_LINE),
    ([, file, a, b]) => `${relative(root, resolve(root, file))}:${a ?? b}`
  )
}

const files = execFileSync("git", ["ls-files"], { cwd: root, encoding: "utf8" })
  .split("\n")
  .filter((file) => new RegExp(filePattern).test(file))
const kinds = Object.entries({ ...(files[0].endsWith(".py") ? PYTHON : SCRIPTS), ...ANY_LANGUAGE })
const old = new Set(judged())
console.log(`${files.length} files, and ${old.size} lines with errors`)
const stateDir = mkdtempSync(join(tmpdir(), "editset-judge-"))
const workspace = await openWorkspace({ root, stateDir })

const totals = { trials: 0, broken: 0, sameVerdict: 0, sameLines: 0, noVerdict: 0, refused: 0 }
while (totals.trials < Number(count)) {
  const [kind, operationOn] = kinds[totals.trials % kinds.length]
  const operation = operationOn(pick(files))
  if (operation === undefined) continue
  totals.trials++
  const batch = { operations: [operation], typecheck: "report", lint: false }
  const { success, data, text } = await workspace.call("batch_edit", batch)
  if (!success) {
    totals.refused++
    console.log(text)
    continue
  }
  // A line that had an error before is left out on both sides, since the judge's words may change.
  const isNew = (place) => isInScope(place) && !old.has(place.replace("_moved.", "."))
  const theirs = new Set(judged().filter(isNew))
  const ours = new Set(data.type_errors.map(({ file, line }) => `${file}:${line}`).filter(isNew))
  const missed = [...theirs].filter((place) => !ours.has(place))
  const extra = [...ours].filter((place) => !theirs.has(place))
  if (theirs.size > 0) totals.broken++
  if (data.typecheck === "no_verdict") totals.noVerdict++
  else if (theirs.size > 0 === ours.size > 0) totals.sameVerdict++
  if (missed.length + extra.length === 0) totals.sameLines++
  console.log(`${kind}, ${operation.file}: ${data.typecheck}, ${ours.size} lines; the judge has ${theirs.size}`)
  if (missed.length > 0) console.log(`  missed ${missed.length}: ${missed.slice(0, 5).join(" ")}`)
  if (extra.length > 0) console.log(`  extra ${extra.length}: ${extra.slice(0, 5).join(" ")}`)
  if (data.typecheck_note) console.log(`  ${data.typecheck_note}`)
  const undone = await workspace.call("batch_rollback", { checkpoint: data.checkpoint })
  if (!undone.success) throw new Error(undone.text)
}
await workspace.close()
rmSync(stateDir, { recursive: true })
console.log(totals)
