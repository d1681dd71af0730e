/** `substitute`: every match of a text, in one file or in all that globs select. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { isNotebook } from "../data/notebook/notebook.ts"
import { NOTEBOOK_RULE, type Passage, passagesOf } from "../data/notebook/passages.ts"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import { LIMITS, TOO_LARGE } from "../model/limits.ts"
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
import { inTotal, limitBytes, limitEdits } from "../plan/limits.ts"
import { orRefuse, type TextFile, type Tree } from "../plan/tree.ts"
import { defineOperation, type Numbered } from "../resolvers/definition.ts"
import { common, fileOrGlobs, MatchCount, Name, optional } from "../resolvers/fields.ts"
import { countMismatch, isExpected, readSelected, requireOneSelector, type Selected } from "../resolvers/selection.ts"
import { findMatchingFiles, type GlobSearch } from "../resolvers/substitute/matching-files.ts"
import type { PatternSplice } from "../resolvers/substitute/pattern-replacer.ts"
import { makeRegexReplacer, type Replacer } from "../resolvers/substitute/regex-replacer.ts"
import { PATTERN_HINT, requiredText } from "../syntax/patterns/find.ts"
import { lineList } from "../text/anchors/spans.ts"
import { counted } from "../text/display/clip.ts"
import type { Span } from "../text/splice.ts"
import { findOccurrences, type Occurrences } from "../text/substring.ts"
import type { TextPattern } from "../workspace/finder.ts"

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
type Candidate = Selected & { readonly operation: Substitution; readonly passages: ReadonlyArray<Passage> }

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
  // Operations that share a notebook share its cells, and so one pass over each.
  const known = new Map<TextFile["lines"], ReturnType<typeof passagesOf>>()
  const read = yield* forEachSubject(subjects, (subject) => {
    const { include, encoding, new: written } = subject.operation
    const reading = include
      ? readSelected(tree, subject.file, { encoding, written })
      : tree.text(subject.file, { encoding })
    return Effect.flatMap(reading, (source) => {
      const read = known.get(source.lines) ?? passagesOf(source.at.path, source.lines)
      known.set(source.lines, read)
      return Effect.map(orRefuse(read), (passages): [Candidate] => [{ kind: "selected", ...subject, source, passages }])
    })
  })
  return [...selection.filter((one) => one.kind === "finding"), ...read]
})

/** `spansOf` gives the changes of each passage. */
const spliceOf = (candidate: Candidate, spansOf: (passage: Passage) => ReadonlyArray<Span> | undefined): Splice =>
  splice(
    candidate,
    candidate.source,
    candidate.passages
      .flatMap((passage) => passage.spansInFile(spansOf(passage) ?? []))
      .map((span) => ({ origin: candidate.origin, ...span }))
  )

const lengthOf = (spans: ReadonlyArray<Span>): number => sumOf(spans, ({ text }) => text.length)

/** All the literal substitutions of one text share a pass over it. */
function* replaceLiterals(candidates: readonly [Candidate, ...Array<Candidate>]): Steps<Array<Splice | Finding>> {
  const [{ passages, source }] = candidates
  const needles = candidates.map(({ operation: { old, new: typed, word = false } }) => ({ old, new: typed, word }))
  const found = new Map<Passage, ReadonlyArray<Occurrences>>()
  let room: number = LIMITS.batchEdits
  for (const passage of passages) {
    const occurrences = yield* findOccurrences(passage.lines, needles, room)
    found.set(passage, occurrences)
    room -= sumOf(occurrences, ({ spans }) => spans.length)
    if (room < 0) break
  }
  let allEscaped = 0
  return candidates.map((candidate, index) => {
    const spansOf = (passage: Passage): ReadonlyArray<Span> | undefined => found.get(passage)?.[index]?.spans
    const overlapping = passages.find((passage) => found.get(passage)?.[index]?.overlapping)
    // Matches share one replacement until each is escaped for its place in a notebook.
    const escaped = sumOf(passages, (passage) => (passage.cell ? lengthOf(spansOf(passage) ?? []) : 0))
    if ((allEscaped += escaped) > LIMITS.fileBytes) return finding(candidate, TOO_LARGE)
    if (!overlapping) return spliceOf(candidate, spansOf)
    const offset = overlapping.offsetInFile(spansOf(overlapping)?.at(-1)?.start ?? 0)
    return finding(candidate, {
      code: "ANCHOR_AMBIGUOUS",
      message: `Two matches of old overlap each other at line ${source.lines.indexAt(offset) + 1}.`,
      hint: "Add the text around it to old.",
      expected: candidate.operation.old
    })
  })
}

const matchStartsOf = (one: Splice | PatternSplice): ReadonlyArray<number> =>
  "matchStarts" in one ? one.matchStarts : one.spans.map(({ start }) => start)

const noMatchHint = ({ is_pattern, is_regex, isGlob, file }: Substitution): string => {
  if (is_pattern) return `${PATTERN_HINT} Try a smaller one in search_files.`
  if (isNotebook(file)) return `${NOTEBOOK_RULE} read_file with outline shows it; for metadata, use set.`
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
  const limitWritten = inTotal(limitBytes)
  let total = 0
  const add = (results: ReadonlyArray<Splice | Finding>): Effect.Effect<void, Refusal> => {
    for (const result of results) {
      if (result.kind === "splice") total += result.spans.length
      resolution.push(result)
    }
    return limitEdits(total)
  }
  const literals = candidates.filter(({ operation }) => operation.replacer === undefined && !operation.is_pattern)
  for (const sharing of groupBy(literals, ({ passages }) => passages).values()) {
    const results = yield* runSteps(replaceLiterals(sharing))
    yield* add(results)
    yield* limitWritten(sumOf(results, (one) => (one.kind === "splice" ? lengthOf(one.spans) : 0)))
  }
  for (const [operation, own] of groupBy(candidates, (candidate) => candidate.operation)) {
    if (operation.is_pattern) {
      const { replacePattern } = yield* Effect.promise(() => import("../resolvers/substitute/pattern-replacer.ts"))
      yield* add(yield* forEachSubject([operation], () => replacePattern(operation, own, limitWritten)))
    }
    if (operation.replacer === undefined) continue
    const passages = own.flatMap((candidate) => candidate.passages)
    const texts = passages.map(({ lines }) => lines)
    const replaced = Effect.map(operation.replacer.replace(texts, limitWritten), (spans) => {
      const found = new Map(passages.map((passage, index) => [passage, spans[index]]))
      return own.map((candidate) => spliceOf(candidate, (passage) => found.get(passage)))
    })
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
