/** `substitute`: every match of a text, in one file or in all that globs select. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import { runSteps, type Steps } from "../model/steps.ts"
import {
  type Finding,
  finding,
  forEachSubject,
  type Resolution,
  type ResolveServices,
  type Splice,
  splice
} from "../plan/edits.ts"
import { limitEdits } from "../plan/limits.ts"
import type { Tree } from "../plan/tree.ts"
import { PATTERN_HINT, requiredText } from "../syntax/patterns/find.ts"
import { lineList } from "../text/anchors/spans.ts"
import { counted } from "../text/display/clip.ts"
import type { Lines } from "../text/lines.ts"
import type { Span } from "../text/splice.ts"
import { findOccurrences } from "../text/substring.ts"
import type { TextPattern } from "../workspace/finder.ts"
import { defineOperation, type Numbered } from "./definition.ts"
import { common, fileOrGlobs, MatchCount, Name, optional } from "./fields.ts"
import { findMatchingFiles, type GlobSearch } from "./matching-files.ts"
import type { PatternSplice } from "./pattern-replacer.ts"
import { makeRegexReplacer, type Replacer } from "./regex-replacer.ts"
import { countMismatch, isExpected, readSelected, requireOneSelector, type Selected } from "./selection.ts"

/** Replaces every match of a text. The matches in all files must add up to `expected_count`. */
export const SubstituteOp = Schema.Struct({
  op: Schema.Literal("substitute"),
  ...fileOrGlobs,
  old: Name,
  new: Schema.String,
  expected_count: optional(MatchCount, "matches; default 1, -1 is any."),
  word: optional(Schema.Boolean, "whole words only."),
  is_regex: optional(Schema.Boolean, "old is a regex; new takes $1, ${name}, $$."),
  is_pattern: optional(Schema.Boolean, "old is code: f($A, $$$REST)."),
  ...common
})
export type SubstituteOp = typeof SubstituteOp.Type

/** An operation that is ready to run. Without a replacer or `is_pattern`, `old` is literal text. */
type Substitution = Numbered<SubstituteOp> & {
  readonly kind: "substitution"
  readonly replacer: Replacer | undefined
  /** What a file must hold to be read. */
  readonly search: TextPattern
}
type Candidate = Selected & { readonly operation: Substitution }

const patternOf = ({ old, is_regex = false, word = false }: SubstituteOp): TextPattern => ({
  pattern: old,
  isRegex: is_regex,
  word
})

const prepare = Effect.fnUntraced(function* (
  operation: Numbered<SubstituteOp>
): Effect.fn.Return<[Substitution], Refusal, ResolveServices> {
  yield* requireOneSelector(operation)
  if (operation.is_pattern) {
    const search = { pattern: yield* requiredText(operation.old, operation), isRegex: false, word: false }
    return [{ ...operation, kind: "substitution", replacer: undefined, search }]
  }
  const replacer = operation.is_regex ? yield* makeRegexReplacer(patternOf(operation), operation.new) : undefined
  return [{ ...operation, kind: "substitution", replacer, search: patternOf(operation) }]
})

/** Each operation's files, read: the one that it names, or those of its globs that hold a match. */
const findCandidates = Effect.fnUntraced(function* (
  operations: ReadonlyArray<Substitution>,
  tree: Tree
): Effect.fn.Return<Array<Candidate | Finding>, Refusal, ResolveServices> {
  const searches = operations.flatMap((operation): Array<GlobSearch> => {
    const { origin, file, include, encoding, replacer } = operation
    return include ? [{ ...operation.search, origin, file, include, encoding, test: replacer?.test }] : []
  })
  const selection = yield* findMatchingFiles(searches, tree)
  const selectedBy = groupBy(
    selection.filter((one) => one.kind === "file"),
    ({ origin }) => origin.op
  )
  const subjects = operations.flatMap((operation) => {
    const { origin, include } = operation
    const files: ReadonlyArray<{ readonly file: string }> = include ? (selectedBy.get(origin.op) ?? []) : [operation]
    return files.map(({ file }) => ({ origin, file, operation }))
  })
  const read = yield* forEachSubject(subjects, (subject) => {
    const { include, encoding, new: written } = subject.operation
    const reading = include
      ? readSelected(tree, subject.file, { encoding, written })
      : tree.text(subject.file, { encoding })
    return Effect.map(reading, (source): [Candidate] => [{ kind: "selected", ...subject, source }])
  })
  return [...selection.filter((one) => one.kind === "finding"), ...read]
})

const spliceOf = (candidate: Candidate, spans: ReadonlyArray<Span> = []): Splice =>
  splice(
    candidate,
    candidate.source,
    spans.map((span) => ({ origin: candidate.origin, ...span }))
  )

/** All the literal substitutions of one text share a pass over it. */
function* replaceLiterals(lines: Lines, candidates: ReadonlyArray<Candidate>): Steps<Array<Splice | Finding>> {
  const needles = candidates.map(({ operation: { old, new: typed, word = false } }) => ({ old, new: typed, word }))
  const found = yield* findOccurrences(lines, needles, LIMITS.batchEdits)
  return candidates.map((candidate, index) => {
    const { spans = [], overlapping } = found[index] ?? {}
    if (!overlapping) return spliceOf(candidate, spans)
    return finding(candidate, {
      code: "ANCHOR_AMBIGUOUS",
      message: `Two matches of old overlap each other at line ${lines.indexAt(spans.at(-1)?.start ?? 0) + 1}.`,
      hint: "Add the text around it to old.",
      expected: candidate.operation.old
    })
  })
}

const matchStartsOf = (one: Splice | PatternSplice): ReadonlyArray<number> =>
  "matchStarts" in one ? one.matchStarts : one.spans.map(({ start }) => start)

const noMatchHint = ({ is_pattern, is_regex, isGlob }: Substitution): string => {
  if (is_pattern) return `${PATTERN_HINT} Try a smaller one in search_files.`
  const rule = is_regex
    ? "old must match, within a line unless it holds \\n"
    : "old is literal text and must match exactly"
  return `${rule}${isGlob ? ", in a file that include selects" : ""}; search_files shows what is there.`
}

const countProblem = (operation: Substitution, splices: ReadonlyArray<Splice>): Problem | undefined => {
  const { expected_count: expected = 1, old } = operation
  const files = splices
    .map((one) => ({ starts: matchStartsOf(one), ...one }))
    .filter(({ starts }) => starts.length > 0)
    .sort((a, b) => byPath(a.file, b.file))
  const total = sumOf(files, ({ starts }) => starts.length)
  if (isExpected(total, expected)) return undefined
  return {
    code: "COUNT_MISMATCH",
    message: countMismatch(counted(total, "match", "matches"), expected, files, ({ file, source, starts }) => {
      const numbers = starts.map((start) => source.lines.indexAt(start) + 1)
      return `${file}: ${starts.length} (${lineList(numbers)})`
    }),
    hint:
      total > 0
        ? `If all are meant, set expected_count to ${total}; else narrow it with word, include or a longer old.`
        : noMatchHint(operation),
    expected: old
  }
}

const resolve = Effect.fnUntraced(function* (
  given: ReadonlyArray<Numbered<SubstituteOp>>,
  tree: Tree
): Effect.fn.Return<Resolution, Refusal, ResolveServices> {
  const prepared = yield* forEachSubject(given, prepare)
  const operations = prepared.filter((one) => one.kind === "substitution")
  const selection = yield* findCandidates(operations, tree)
  const candidates = selection.filter((one) => one.kind === "selected")

  const resolution: Array<Splice | Finding> = [...prepared, ...selection].filter((one) => one.kind === "finding")
  let total = 0
  const add = (results: ReadonlyArray<Splice | Finding>): Effect.Effect<void, Refusal> => {
    for (const result of results) {
      if (result.kind === "splice") total += result.spans.length
      resolution.push(result)
    }
    return limitEdits(total)
  }
  const literals = candidates.filter(({ operation }) => operation.replacer === undefined && !operation.is_pattern)
  for (const [lines, sharing] of groupBy(literals, ({ source }) => source.lines)) {
    yield* add(yield* runSteps(replaceLiterals(lines, sharing)))
  }
  for (const [operation, own] of groupBy(candidates, (candidate) => candidate.operation)) {
    if (operation.is_pattern) {
      const { replacePattern } = yield* Effect.promise(() => import("./pattern-replacer.ts"))
      yield* add(yield* forEachSubject([operation], () => replacePattern(operation, own)))
    }
    if (operation.replacer === undefined) continue
    const replaced = Effect.map(operation.replacer.replace(own.map(({ source }) => source.lines)), (spans) =>
      own.map((candidate, index) => spliceOf(candidate, spans[index]))
    )
    yield* add(yield* forEachSubject([operation], () => replaced))
  }

  const byOperation = groupBy(resolution, ({ origin }) => origin.op)
  const miscounts = operations.flatMap((operation) => {
    const own: ReadonlyArray<Splice | Finding> = byOperation.get(operation.origin.op) ?? []
    if (own.some((one) => one.kind === "finding" && one.problem.severity !== "warning")) return []
    const problem = countProblem(
      operation,
      own.filter((one) => one.kind === "splice")
    )
    return problem ? finding(operation, problem) : []
  })
  return [...resolution, ...miscounts]
})

export const substitute = defineOperation({
  schemas: [SubstituteOp],
  usage:
    "substitute {file or include, old, new, expected_count}: part of a line, or across globs; literal, is_regex or is_pattern. expected_count is search_files' total",
  meaning:
    "Replaces [text or a pattern](guide.md#replace-across-files). `expected_count` is 1 by default, and -1 means any number above 0.",
  resolve
})
