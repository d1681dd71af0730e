/** `substitute`: every match of a text, in one file or in all that globs select. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import {
  type Splice,
  type Finding,
  finding,
  forEachSubject,
  type ResolveServices,
  type Resolution,
  splice
} from "../plan/edits.ts"
import { limitEdits } from "../plan/limits.ts"
import type { Tree } from "../plan/tree.ts"
import { lineList } from "../text/anchors/spans.ts"
import { counted } from "../text/display/clip.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { Lines, typedLines } from "../text/lines.ts"
import { findOccurrences } from "../text/substring.ts"
import { Finder } from "../workspace/finder.ts"
import { readBytes } from "../workspace/read.ts"
import { defineOperation, type Numbered } from "./definition.ts"
import { common, field, fileOrGlobs, MatchCount, Name, optional } from "./fields.ts"
import { requireOneSelector, type Selected } from "./selection.ts"

/** Replaces every match of a text. The matches in all files must add up to `expected_count`. */
export const SubstituteOp = Schema.Struct({
  op: Schema.Literal("substitute"),
  ...fileOrGlobs,
  old: field(Name, "literal text."),
  new: Schema.String,
  expected_count: optional(MatchCount, "total matches. Default 1; -1 is any."),
  word: optional(Schema.Boolean, "whole words only."),
  ...common
})
export type SubstituteOp = typeof SubstituteOp.Type

type Substitution = Numbered<SubstituteOp>
type Candidate = Selected & { readonly operation: Substitution }

const MAX_LISTED = 40

const needleOf = ({ old, new: typed, word = false }: Substitution) => ({ old, new: typed, word })

/** A file in the wrong encoding is kept if it seems to match, so that it is refused rather than passed over. */
const seemsToMatch = (bytes: Uint8Array, operation: Substitution): boolean => {
  const decoded = decodeText(bytes, operation.encoding)
  if (Result.isFailure(decoded) && decoded.failure.code === "BINARY_FILE") return false
  const text = Result.isSuccess(decoded) ? decoded.success.text : new TextDecoder().decode(bytes)
  return findOccurrences(new Lines(text), [needleOf(operation)], 0).some(({ spans }) => spans.length > 0)
}

const candidatesOf = Effect.fnUntraced(function* (
  operation: Substitution,
  tree: Tree
): Effect.fn.Return<Array<Candidate | Finding>, Refusal, ResolveServices> {
  yield* requireOneSelector(operation)
  const { origin, include, encoding } = operation
  const longestLine = typedLines(operation.old).reduce((a, b) => (b.length > a.length ? b : a), "")
  const containing = encoding === undefined && longestLine !== "" ? longestLine : undefined
  const files = include ? yield* (yield* Finder).files(tree.root, { include, containing }) : [operation.file]
  return yield* forEachSubject(
    files.map((file) => ({ origin, file })),
    Effect.fnUntraced(function* (subject) {
      if (include) {
        const bytes = yield* readBytes(yield* tree.locate(subject.file, { follow: true, write: false }))
        if (!seemsToMatch(bytes, operation)) return []
      }
      const source = yield* tree.text(subject.file, { encoding })
      return [{ kind: "selected", ...subject, source, operation } satisfies Candidate]
    })
  )
})

/** All the substitutions of one text share a pass over it. */
const matchesIn = (lines: Lines, candidates: ReadonlyArray<Candidate>): Array<Splice | Finding> => {
  const needles = candidates.map(({ operation }) => needleOf(operation))
  const found = findOccurrences(lines, needles, LIMITS.batchEdits)
  return candidates.map((candidate, which) => {
    const { origin, source, operation } = candidate
    const { spans = [], overlapping } = found[which] ?? {}
    if (!overlapping)
      return splice(
        candidate,
        source,
        spans.map((span) => ({ ...span, origin }))
      )
    const message = `Two matches of old overlap each other at line ${lines.indexAt(spans.at(-1)?.start ?? 0) + 1}.`
    return finding(candidate, {
      code: "ANCHOR_AMBIGUOUS",
      message,
      hint: "Add the text around it to old.",
      expected: operation.old
    })
  })
}

const countProblem = (operation: Substitution, splices: ReadonlyArray<Splice>): Problem | undefined => {
  const { expected_count: expected = 1, old, isGlob } = operation
  const files = splices.filter(({ spans }) => spans.length > 0).sort((a, b) => byPath(a.file, b.file))
  const total = files.reduce((sum, { spans }) => sum + spans.length, 0)
  if (expected === -1 ? total > 0 : total === expected) return undefined
  const listed = files.slice(0, MAX_LISTED).map(({ file, source, spans }) => {
    const numbers = spans.map(({ start }) => source.lines.indexAt(start) + 1)
    return `\n${file}: ${spans.length} (${lineList(numbers)})`
  })
  const more = files.length > MAX_LISTED ? `\nand ${counted(files.length - MAX_LISTED, "more file")}` : ""
  return {
    code: "COUNT_MISMATCH",
    message: `Found ${counted(total, "match", "matches")}, expected ${expected === -1 ? "at least 1" : expected}.${listed.join("")}${more}`,
    hint:
      total > 0
        ? `If all are meant, set expected_count to ${total}; else narrow it with word, include or a longer old.`
        : `old is literal text and must match exactly${isGlob ? ", in a file that include selects" : ""}; search_files shows what is there.`,
    expected: old
  }
}

const resolve = Effect.fnUntraced(function* (
  operations: ReadonlyArray<Substitution>,
  tree: Tree
): Effect.fn.Return<Resolution, Refusal, ResolveServices> {
  const selection = yield* forEachSubject(operations, (operation) => candidatesOf(operation, tree))
  const resolution: Array<Splice | Finding> = selection.filter((one) => one.kind === "finding")
  const candidates = selection.filter((one) => one.kind === "selected")
  let total = 0
  for (const [lines, sharing] of groupBy(candidates, ({ source }) => source.lines)) {
    for (const result of matchesIn(lines, sharing)) {
      if (result.kind === "splice") total += result.spans.length
      resolution.push(result)
    }
    yield* limitEdits(total)
  }
  const byOperation = groupBy(resolution, ({ origin }) => origin.op)
  const miscounts = operations.flatMap((operation) => {
    const own: ReadonlyArray<Splice | Finding> = byOperation.get(operation.origin.op) ?? []
    const splices = own.filter((one) => one.kind === "splice")
    const problem = splices.length === own.length ? countProblem(operation, splices) : undefined
    return problem ? finding(operation, problem) : []
  })
  return [...resolution, ...miscounts]
})

export const substitute = defineOperation({
  schemas: [SubstituteOp],
  usage:
    "substitute {file or include, old, new, expected_count, word}: part of a line, or a rename across globs. expected_count is search_files' total",
  meaning:
    "Replaces literal text. The matches in all files must add up to `expected_count`: 1 by default, -1 for any above 0. `include` and `word` [select as a search does](results.md#what-a-search-selects).",
  resolve
})
