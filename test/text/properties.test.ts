import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { finishSteps } from "../../src/model/steps.ts"
import { fromChoices } from "../../src/testing/choices.ts"
import { MemoryDisk } from "../../src/testing/index.ts"
import { changedRuns } from "../../src/text/diffs/diff.ts"
import { mergeTexts } from "../../src/text/diffs/merge.ts"
import { on } from "../support/memory.ts"
import { runs } from "../support/property.ts"

const STORAGE = [
  { encode: (text) => Buffer.from(text) },
  { encode: (text) => Buffer.from(`\ufeff${text}`) },
  { encode: (text) => Buffer.from(`\ufeff${text}`, "utf16le") },
  { encode: (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16() },
  { encode: (text) => Buffer.from(text, "latin1"), encoding: "windows-1252" }
] as const

const twoTexts = fromChoices(({ below, oneOf }) => {
  const lines = (least) =>
    Array.from({ length: least + below(12) }, () => oneOf(["a", "b", "", "  a", "\tb ", "}", "café"]))
  return { before: lines(1), after: lines(0), ending: oneOf(["\n", "\r\n"]), storage: oneOf(STORAGE), turn: below(5) }
})

/** The diff's runs as hinted edits. An insertion takes a neighbouring line along, and joins an edit that has that line. */
function editsBetween(before, after) {
  const grown: Array<any> = []
  for (const { ...run } of changedRuns(before, after)) {
    if (run.from === run.to && run.from > 0) Object.assign(run, { from: run.from - 1, newFrom: run.newFrom - 1 })
    else if (run.from === run.to) Object.assign(run, { to: run.to + 1, newTo: run.newTo + 1 })
    if (grown.at(-1)?.to > run.from) Object.assign(grown.at(-1), { to: run.to, newTo: run.newTo })
    else grown.push(run)
  }
  const typed = (lines) => lines.map((line) => `${line}\n`).join("")
  return grown.map(({ from, to, newFrom, newTo }) => ({
    line: from + 1,
    old: typed(before.slice(from, to)),
    new: typed(after.slice(newFrom, newTo))
  }))
}

it.live.prop(
  "the edits of any diff give the second text, whatever the endings, BOM, encoding or order",
  [twoTexts],
  Effect.fnUntraced(function* ([{ before, after, ending, storage, turn }]: any) {
    const stored = (lines) => new MemoryDisk({ f: storage.encode(lines.map((line) => line + ending).join("")) })
    const [disk, all] = [stored(before), editsBetween(before, after)]
    const edits = [...all.slice(turn), ...all.slice(0, turn).reverse()]
    const { text } = yield* on(disk, "batch_edit", {
      operations: [{ op: "replace", file: "f", edits, encoding: storage.encoding }]
    })
    expect(disk.snapshot(), text).toEqual(stored(after).snapshot())
  }),
  runs(1000)
)

/** Nested code with unique lines, a window of it, and the same window with one line changed or added. */
const editedCode = fromChoices(({ below, oneOf }) => {
  const unit = oneOf(["    ", "  ", "\t"])
  let depth = 1
  const lines = Array.from({ length: 12 }, (_, at) => {
    const kind = oneOf(["call", "call", "open", "close", "blank"])
    if (kind === "blank") return ""
    if (kind === "close" && depth > 1) return `${unit.repeat(--depth)}} // end ${at}`
    return kind === "open"
      ? `${unit.repeat(depth++)}if (n${at} === "é") {`
      : `${unit.repeat(depth)}call("n${at}", 'x y')`
  })
  lines.push(`${unit.repeat(depth)}last("n")`)
  const texts = lines.flatMap((line, at) => (line ? at : []))
  const first = below(texts.length)
  const window = texts.slice(first, first + 1 + below(4))
  const [from, to, changed] = [window[0], window.at(-1)! + 1, window[below(window.length)]]
  const indent = /^\s*/.exec(lines[changed])![0] + (lines[changed].endsWith("{") ? unit : "")
  // A blank line that the anchor skips stays after its line, so nothing is added between the two.
  const adds = below(2) === 0 && lines[changed + 1] !== ""
  const edited = adds ? [lines[changed], `${indent}added("z")`] : [lines[changed].replace(/n\d*|end/, "renamed")]
  const chosen = Array.from({ length: 1 + below(2) }, () => below(SLIPS.length))
  // A one-line anchor without its indent shows no shift, so a shifted `new` is simply other text.
  const hidesShift = window.length === 1 && chosen.includes(NO_FIRST_INDENT)
  const slips = chosen.filter((slip) => !(hidesShift && SHIFTS.includes(slip)))
  return {
    lines,
    unit,
    from,
    to,
    changed,
    edited,
    slips,
    ending: oneOf(["\n", "\r\n"]),
    hinted: below(2) === 1,
    victim: below(window.length)
  }
})

const SLIPS = [
  (lines) => lines.map((line) => line && `${line} `),
  (lines) => lines.map((line) => line.replace(/"(.*?)"/g, "“$1”")),
  (lines) => lines.map((line) => line.replace("x y", "x\u00a0y").normalize("NFD")),
  (lines, unit) => lines.map((line) => (line.startsWith(unit) ? line.slice(unit.length) : line)),
  (lines, unit) => lines.map((line) => line && unit + line),
  (lines, unit) =>
    lines.map((line) => line.replace(/^\s+/, (indent) => indent.replaceAll(unit, unit === "\t" ? "    " : "\t"))),
  (lines) => lines.map((line, at) => (at === 0 ? line.trimStart() : line)),
  (lines) => lines.filter((line) => line !== "")
]

const [SHIFTS, NO_FIRST_INDENT] = [[3, 4], 6]

const attempt = Effect.fnUntraced(function* (code, mangle = (old) => old) {
  const { lines, unit, from, to, changed, edited, slips, ending, hinted } = code
  // Indents are retyped before the first is left out, as a model would.
  const retype = (typed) =>
    [...new Set<number>(slips)].sort((a, b) => a - b).reduce((text, slip) => SLIPS[slip](text, unit), typed)
  const after = lines.toSpliced(changed, 1, ...edited)
  const edit = {
    old: mangle(retype(lines.slice(from, to))).join("\n"),
    new: retype(after.slice(from, to + edited.length - 1)).join("\n")
  }
  const disk = new MemoryDisk({ f: lines.join(ending) + ending })
  const result = yield* on(disk, "batch_edit", {
    operations: [{ op: "replace", file: "f", edits: [{ ...edit, line: hinted ? from + 1 : null }] }]
  })
  return { result, found: disk.files().f.split(ending).slice(0, -1), after, edit }
})

it.live.prop(
  "retyping an anchor in any forgiven way gives the exact result or a refusal",
  [editedCode],
  Effect.fnUntraced(function* ([code]) {
    const { result, found, after, edit } = yield* attempt(code)
    // What is typed in a new line and was never in the anchor cannot be known for a slip.
    const plain = (line, at) =>
      at >= code.changed && at < code.changed + code.edited.length
        ? line.trimEnd().normalize().replace(/[“”]/g, '"')
        : line
    expect(found.map(plain), JSON.stringify(edit)).toEqual(result.success ? after : code.lines)
  }),
  runs(1500)
)

it.live.prop(
  "changing what an anchor says never applies",
  [editedCode],
  Effect.fnUntraced(function* ([code]) {
    const misremember = (old) => {
      const texts = old.flatMap((line, at) => (line ? at : []))
      return old.with(texts[code.victim], old[texts[code.victim]].replace(/[a-z]/, "q"))
    }
    const { result, found } = yield* attempt(code, misremember)
    expect([result.success, found]).toEqual([false, code.lines])
  }),
  runs(500)
)

it.prop(
  "merging a change with no change, or with itself, gives that change",
  [twoTexts],
  ([{ before, after }]) => {
    const [base, changed] = [before.join("\n"), after.join("\n")]
    expect([
      finishSteps(mergeTexts(base, changed, base)),
      finishSteps(mergeTexts(base, base, changed)),
      finishSteps(mergeTexts(base, changed, changed))
    ]).toEqual([changed, changed, changed])
  },
  runs(500)
)
