// Keys, regular expressions, globs, symbols and patterns, each beside the plainest way to make the same edits.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { assertHolds, editset, interleaved, milliseconds, platformProgram, range, row, tree } from "./harness.mjs"

/** A project in which each round takes every file from `textAt(round)` to the next, by the batch that it is given. */
async function rising(open, count, extension, textAt, operationsFor) {
  const names = range(count).map((n) => `folder${n % 20}/file${n}.${extension}`)
  const at = (round) => Object.fromEntries(names.map((name) => [name, textAt(round)]))
  const root = tree(at(0))
  const server = await open(editset(root))
  return async (round) => {
    const operations = operationsFor(round, names)
    const taken = await milliseconds(() => server.call("batch_edit", { operations, lint: false }))
    assertHolds(root, at(round + 1))
    return taken
  }
}

const DEPENDENCIES = Object.fromEntries(range(40).map((n) => [`package-${n}`, `^${n}.0.0`]))
const manifest = (round) => `${JSON.stringify({ version: `9.9.${round}`, dependencies: DEPENDENCIES }, null, 2)}\n`

export async function* keys(open) {
  const all = { include: ["*.json"], expected_count: -1 }
  const literal = (round) => [{ op: "substitute", ...all, old: `9.9.${round}`, new: `9.9.${round + 1}` }]
  const regex = (round) => [
    { op: "substitute", ...all, is_regex: true, old: "(9\\.9\\.)\\d+", new: `\${1}${round + 1}` }
  ]
  const set = (round) => [{ op: "set", ...all, key: ["version"], value: `9.9.${round + 1}` }]
  const contenders = []
  for (const [count, batch] of [
    [1000, literal],
    [1000, set],
    [1000, regex],
    [5000, set],
    [5000, regex]
  ]) {
    contenders.push(await rising(open, count, "json", manifest, batch))
  }
  const [plain, sets, regexes, moreSets, moreRegexes] = await interleaved({ warmUp: 2, rounds: 5 }, ...contenders)
  yield row("set in 1,000 JSON files of 1 KB", "a literal substitute", [sets, plain], 1.5)
  yield row("A regular expression in the same", "a literal substitute", [regexes, plain], 1.5)
  yield row("set in 5,000", "our 1,000", [moreSets, sets], 5.5)
  yield row("A regular expression in 5,000", "our 1,000", [moreRegexes, regexes], 5.5)
}

export async function* globs(open) {
  const server = await open(
    editset(tree(Object.fromEntries(range(2000).map((n) => [`folder${n % 100}/file${n}.txt`, `name${n}_\n`]))))
  )
  const checking = (operations) => () =>
    milliseconds(async () => assert.match(await server.call("batch_edit_check", { operations }), /would apply/))
  const each = range(100).map((n) => ({ op: "substitute", include: ["*.txt"], old: `name${n}_`, new: "other" }))
  const one = [
    { op: "substitute", include: ["*.txt"], old: "name\\d\\d?_", new: "other", is_regex: true, expected_count: 100 }
  ]
  const figures = await interleaved({ warmUp: 2, rounds: 7 }, checking(each), checking(one))
  yield row("100 substitutes by glob over 2,000 files, checked", "one that makes the same edits", figures, 2)
  yield row("The same, peak memory", "the limit", [server.megabytes("VmHWM"), 200], 1, "MB")
}

const method = (n, value) => `  method${n}(value: number): number {\n    return value + ${value}\n  }\n\n`

/** A class of 5,000 lines, in which one method returns `value`. */
export const longClass = (value) =>
  `export class Service {\n${range(1250)
    .map((n) => method(n, n === 700 ? value : n))
    .join("")}}\n`

export async function* symbols(open) {
  const root = tree({ "service.ts": longClass(0) })
  const server = await open(editset(root))
  const edit = async (round) => {
    const edits = [{ symbol: "Service.method700", new: method(700, round + 1).trimEnd() }]
    const operations = [{ op: "replace", file: "service.ts", edits }]
    const taken = await milliseconds(() => server.call("batch_edit", { operations, lint: false }))
    assertHolds(root, { "service.ts": longClass(round + 1) })
    return taken
  }
  const outline = () =>
    milliseconds(async () =>
      assert.match(await server.call("read_file", { file: "service.ts", outline: true }), /method3\(/)
    )
  // Each contender meets a text that the server has not parsed: the edits alternate, and the outline follows one.
  let made = 0
  const [, edited, outlined] = await interleaved(
    { warmUp: 3, rounds: 11 },
    () => edit(made++),
    () => edit(made++),
    outline
  )
  yield row("The outline of a 5,000-line file", "the limit", [outlined, 150], 1)
  yield row("An edit by symbol in it", "the limit", [edited, 150], 1)

  let characters = 0
  const counted = async (name, args) => {
    characters += name.length + JSON.stringify(args).length + (await server.call(name, args)).length
  }
  await counted("read_file", { file: "service.ts", symbol: "method700" })
  await counted("batch_edit", {
    operations: [
      { op: "replace", file: "service.ts", edits: [{ symbol: "method700", new: method(700, -1).trimEnd() }] }
    ]
  })
  assertHolds(root, { "service.ts": longClass(-1) })
  yield row("Reading and changing that method, sent and received", "the budget", [characters, 1500], 1, "characters")
}

const STEPS = range(60)
  .map((n) => `export function step${n}(value: number): number { return value + ${n} }\n`)
  .join("")
const callAt = (round) => `export const total = sum${round}(1, 2)`
const program = (round) => `${STEPS}${callAt(round)}\n`

export async function* patterns(open) {
  const [old, fresh] = [(round) => `sum${round}($A, $B)`, (round) => `sum${round + 1}($A, $B)`]
  const byPattern = await rising(open, 1000, "ts", program, (round) => [
    { op: "substitute", include: ["*.ts"], is_pattern: true, old: old(round), new: fresh(round), expected_count: 1000 }
  ])
  const byLines = await rising(open, 1000, "ts", program, (round, names) =>
    names.map((file) => ({ op: "replace", file, edits: [{ old: callAt(round), new: callAt(round + 1) }] }))
  )
  const cwd = tree(Object.fromEntries(range(1000).map((n) => [`folder${n % 20}/file${n}.ts`, program(0)])))
  const bare = () =>
    milliseconds(() => {
      const args = ["run", "--pattern", old(0), "--rewrite", fresh(0), "--lang", "ts", "--json=compact", "."]
      const found = execFileSync(platformProgram("@ast-grep", "cli", "ast-grep"), args, { cwd, maxBuffer: 1e8 })
      assert.equal(JSON.parse(found).length, 1000)
    })
  const [ours, plain, theirs] = await interleaved({ warmUp: 2, rounds: 5 }, byPattern, byLines, bare)
  yield row("A pattern rewrite in 1,000 files", "ast-grep plus a plain batch", [ours, plain + theirs], 2)
}
