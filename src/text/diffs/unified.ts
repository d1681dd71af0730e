/** The hunks of a unified diff. */
import { formatPatch, OMIT_HEADERS } from "diff"
import { countLines, lineStart, nextLine } from "../offsets.ts"
import type { Run } from "./diff.ts"
import { changedText } from "./text-diff.ts"

const CONTEXT_LINES = 3

const linesDown = (text: string, at: number, count: number): number =>
  count === 0 ? at : linesDown(text, nextLine(text, at), count - 1)

const linesUp = (text: string, at: number, count: number): number =>
  count === 0 ? at : linesUp(text, lineStart(text, at - 1), count - 1)

const BLOCK_CHARS = 32_768

/** Lines with `mark` before each. They are joined in blocks, since a deleted file can have millions. */
function* marked(mark: " " | "-" | "+", lines: string): Generator<string> {
  for (let at = 0; at < lines.length;) {
    const block = lines.slice(at, (at = nextLine(lines, at + BLOCK_CHARS)))
    yield mark + (block.endsWith("\n") ? block.slice(0, -1) : block).split("\n").join(`\n${mark}`)
  }
  if (lines !== "" && !lines.endsWith("\n")) yield "\\ No newline at end of file"
}

/**
 * The text of each hunk in turn. `diff`'s own `structuredPatch` is not used, since it splits both texts into lines and
 * gives no hunks at all past its edit limit. An empty string comes now and then, as a chance for the caller to pause.
 */
export function* unifiedHunks(before: string, after: string): Generator<string> {
  let lines: Array<string> = []
  let first: Run | undefined
  let last: Run | undefined
  let counted = 0
  let oldStart = 1
  let growth = 0
  function* add(blocks: Iterable<string>): Generator<string> {
    for (const block of blocks) {
      lines.push(block)
      yield ""
    }
  }
  const finishHunk = (start: Run, end: Run): string => {
    const from = linesUp(before, start.from, CONTEXT_LINES)
    const to = linesDown(before, end.to, CONTEXT_LINES)
    oldStart += countLines(before, counted, from)
    counted = from
    const hunk = {
      oldStart,
      oldLines: countLines(before, from, to),
      newStart: oldStart + growth,
      newLines: countLines(after, start.newFrom - (start.from - from), end.newTo + (to - end.to)),
      lines: [...marked(" ", before.slice(from, start.from)), ...lines, ...marked(" ", before.slice(end.to, to))]
    }
    growth += hunk.newLines - hunk.oldLines
    lines = []
    const names = { oldFileName: undefined, newFileName: undefined, oldHeader: undefined, newHeader: undefined }
    // Git leaves out a count of 1.
    return formatPatch({ ...names, hunks: [hunk] }, OMIT_HEADERS).replace(/^.*/, (head) => head.replaceAll(",1 ", " "))
  }
  for (const run of changedText(before, after)) {
    if (run === undefined) {
      yield ""
      continue
    }
    if (first && last && linesDown(before, last.to, 2 * CONTEXT_LINES) < run.from) {
      yield finishHunk(first, last)
      first = undefined
    } else if (last) {
      yield* add(marked(" ", before.slice(last.to, run.from)))
    }
    yield* add(marked("-", before.slice(run.from, run.to)))
    yield* add(marked("+", after.slice(run.newFrom, run.newTo)))
    first ??= run
    last = run
  }
  if (first && last) yield finishHunk(first, last)
}
