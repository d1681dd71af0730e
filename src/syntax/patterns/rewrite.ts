/** Rewrites the matches of a pattern so that the code keeps its meaning, or says why it cannot. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { invalidArgument, type Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy, sumOf } from "../../model/group.ts"
import { LIMITS, TOO_LARGE } from "../../model/limits.ts"
import { lineList } from "../../text/anchors/spans.ts"
import { clip } from "../../text/display/clip.ts"
import { indentOf } from "../../text/indent.ts"
import { isBlank } from "../../text/lines.ts"
import { contains } from "../../text/offsets.ts"
import { escapeRegex } from "../../text/regex.ts"
import type { Span } from "../../text/splice.ts"
import { type Range, scan } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import { kinds } from "../rules.ts"
import type { PatternMatch } from "./align.ts"
import { lostGuards } from "./chains.ts"
import { astGrepRefusal, type FileMatches } from "./find.ts"
import { PATTERN_LANGUAGES } from "./languages.ts"
import type { Layout } from "./layout.ts"
import { Code, commentsIn, tokenAfter, tokenBefore, topLevelOf } from "./lexical.ts"
import { tornLists } from "./lists.ts"
import { parseReplacement, type Pattern, type Variable } from "./pattern.ts"
import { isInBlock, isSeveralStatements, safetyInParentheses, safetyOf, type Piece } from "./precedence.ts"
import { chainBreak, layoutsFor, makeRenderer } from "./render.ts"

export type Rewritten = Result.Result<ReadonlyArray<Span>, Problem>

type LayoutOf = (match: PatternMatch) => Layout

/** Rendering recurses into inner matches, and each level may cost a parse. */
const MAX_DEPTH = 200

/** The matches at each depth, from the outermost in. */
const levelsOf = (matches: ReadonlyArray<PatternMatch>): Array<ReadonlyArray<PatternMatch>> => {
  const levels: Array<ReadonlyArray<PatternMatch>> = []
  for (let level = matches; level.length > 0; level = level.flatMap(({ inner }) => inner)) levels.push(level)
  return levels
}

const refusalAt = ({ source }: FileMatches, offsets: ReadonlyArray<number>, what: string, hint: string): Problem => {
  const numbers = offsets.map((offset) => source.lineAt(offset)).sort((a, b) => a - b)
  return { ...invalidArgument(`At ${lineList(numbers)}, ${what}.`, hint), line: numbers[0] }
}

/** The comments of a match that neither a capture nor the layout carries, and that `new` does not have itself. */
const droppedComments = (
  { source, grammar }: FileMatches,
  match: PatternMatch,
  template: Pattern,
  layout: Layout
): Array<Range> => {
  const { text } = source.lines
  const kept = template.variables.flatMap(({ name, isList }, at) => {
    const capture = match.captures.get(name)
    const gap = capture && !isList ? chainBreak(text, capture, match, template.literals[at + 1] ?? "") : ""
    return capture ? { start: capture.start, end: capture.end + gap.length } : []
  })
  return commentsIn(text.slice(match.start, match.end), grammar)
    .map(({ start, end }) => ({ start: match.start + start, end: match.start + end }))
    .filter(({ start }) => ![...kept, ...layout.kept].some((range) => range.start <= start && start < range.end))
    .filter(({ start, end }) => !template.text.includes(text.slice(start, end)))
}

/** Whether text that a variable puts into a string would end it, or be read as embedded code. */
const breaksString = (text: string, { opening, inString }: Variable, grammar: Grammar): boolean => {
  const quote = opening.replace(/^\w+/, "")
  const plain = text.replace(/\\./gs, "")
  // Before 3.12, Python ends an f-string at its quote even inside braces.
  if (!inString) return grammar === "python" && plain.includes(quote)
  const embeds = quote === "`" ? "${" : grammar === "python" && /f/i.test(opening) ? "{" : quote
  return plain.includes(quote) || plain.includes(embeds)
}

/** The captures that do not fit in a string of the template, where that differs from the one they come from. */
const misquoted = (
  { source, grammar, pattern }: FileMatches,
  matches: ReadonlyArray<PatternMatch>,
  template: Pattern
): Array<Range> =>
  template.variables.flatMap((variable) => {
    const { name, opening } = variable
    if (opening === "" || pattern.variables.some((old) => old.name === name && old.opening === opening)) return []
    return matches
      .flatMap(({ captures }) => captures.get(name) ?? [])
      .filter(({ start, end }) => breaksString(source.lines.text.slice(start, end), variable, grammar))
  })

/** Each finds the captures that would mean something else in the template. */
const CAPTURE_CHECKS = [
  {
    find: tornLists,
    what: "an operator beside a $$$ list takes only a part of an item",
    hint: "First edit these places with replace."
  },
  {
    find: lostGuards,
    what: "?. in the capture skips the rest of the match on null, which new would not do",
    hint: "First edit these places with replace."
  },
  {
    find: misquoted,
    what: "the capture has a quote or a brace that the string in new would read as its own",
    hint: "Use other quotes in new, or first edit these places with replace."
  }
]

/** About how long the rewritten matches are, known before any is rendered. */
const lengthRewritten = ({ matches }: FileMatches, template: Pattern): number => {
  const uses = [...groupBy(template.variables, ({ name }) => name)]
  const lengthOf = (match: PatternMatch): number =>
    template.text.length +
    sumOf(uses, ([name, { length: count }]) => {
      const capture = match.captures.get(name) ?? { start: 0, end: 0 }
      const inside = match.inner.filter((inner) => contains(capture, inner))
      return count * (capture.end - capture.start + sumOf(inside, (one) => lengthOf(one) - (one.end - one.start)))
    })
  return sumOf(matches, lengthOf)
}

/** Why the matches of a file cannot take the template, whatever parentheses they get. */
const obstacleOf = (found: FileMatches, template: Pattern, code: Code, layoutOf: LayoutOf): Problem | undefined => {
  const { source, grammar, matches } = found
  const levels = levelsOf(matches)
  const uses = Math.max(1, ...[...groupBy(template.variables, ({ name }) => name).values()].map(({ length }) => length))
  const longest = matches.reduce((most, { start, end }) => Math.max(most, end - start), template.text.length)
  if (levels.length > MAX_DEPTH || longest * uses ** (levels.length - 1) > LIMITS.fileBytes) {
    const message = `Matches are nested ${levels.length} deep, which is too much to rewrite.`
    return { code: "LIMIT_EXCEEDED", message, hint: "Make the pattern more specific." }
  }
  if (lengthRewritten(found, template) > LIMITS.fileBytes) return TOO_LARGE
  const all = levels.flat()
  const dropped = all.flatMap((match) => droppedComments(found, match, template, layoutOf(match)))
  if (dropped[0]) {
    const comment = clip(source.lines.text.slice(dropped[0].start, dropped[0].end), 80)
    const hint = "Capture it with a $$$ list that new uses, or first edit these places with replace."
    const starts = dropped.map(({ start }) => start)
    return refusalAt(found, starts, `the rewrite would drop a comment: ${comment}`, hint)
  }
  for (const { find, what, hint } of CAPTURE_CHECKS) {
    const starts = find(found, all, template).map(({ start }) => start)
    if (starts.length > 0) return refusalAt(found, starts, what, hint)
  }
  const isSeveral = (match: PatternMatch): boolean => {
    const [only] = template.variables
    const list = only?.isList && only.typed === template.text ? match.captures.get(only.name) : undefined
    return list !== undefined && /[;\n]\s*\S/.test(topLevelOf(code.text.slice(list.start, list.end), grammar) ?? "")
  }
  const needsBlock = template.text === "" || isSeveralStatements(template.text, grammar)
  // In Python a block takes in the statements that follow on its last line.
  const opensBlock = grammar === "python" && /^(?:if|for|while|with|try)\b/.test(template.text)
  const misplaced = all.filter(
    (match) =>
      ((needsBlock || isSeveral(match)) && !isInBlock(code, match)) ||
      (opensBlock && /^ *; *\S/.test(code.text.slice(match.end, match.end + 80)))
  )
  if (misplaced.length === 0) return undefined
  return refusalAt(
    found,
    misplaced.map(({ start }) => start),
    `the match is not a statement of a block, so it cannot ${template.text === "" ? "be removed" : "become several"}`,
    "First edit these places with replace, or put the code around them in the pattern."
  )
}

/** The match with the semicolon that `new` brings or has no use for. A removal takes the lines that it empties. */
const extentOf = ({ source: { lines } }: FileMatches, { start, end }: Range, text: string): Range => {
  const isOpen = lines.text[end] === ";" && lines.text[end - 1] !== ";"
  const closed = isOpen && (text === "" || text.endsWith(";")) ? end + 1 : end
  if (text !== "") return { start, end: closed }
  const from = lines.start(lines.indexAt(start))
  const to = lines.start(lines.indexAt(closed - 1) + 1)
  const isAlone = isBlank(lines.text.slice(from, start)) && isBlank(lines.text.slice(closed, to))
  if (isAlone) return { start: from, end: to }
  const space = isBlank(lines.text.slice(from, start)) ? indentOf(lines.text.slice(closed, to)) : ""
  return { start, end: closed + space.length }
}

/** Whether a line comment at an end of a replacement would take in the code after it, or cut a `return` off from its value. */
const commentsOut = ({ text: code, grammar }: Code, { start, end, text }: Span): boolean => {
  const comments = commentsIn(text, grammar).filter((comment) => !text.startsWith("/*", comment.start))
  if (comments.length === 0) return false
  const left = tokenBefore(code, start)
  const right = tokenAfter(code, end)
  return (
    (comments.at(-1)?.end === text.length && right.token !== "" && !right.onOtherLine) ||
    (comments[0]?.start === 0 && /^(?:return|yield)$/.test(left.token) && !left.onOtherLine)
  )
}

const commentProblem = (found: FileMatches, code: Code, spans: ReadonlyArray<Span>): Problem | undefined => {
  const starts = spans.filter((span) => commentsOut(code, span)).map(({ start }) => start)
  const hint = "Leave the comment out of new, or put the rest of the statement, with its semicolon, in old and new."
  return starts.length > 0 ? refusalAt(found, starts, "a comment would cut off the rest of its line", hint) : undefined
}

interface UnsafePiece extends Piece {
  /** The ids of the pieces in its outermost match that have parentheses. */
  readonly wrapped: Set<number>
  readonly needsParse: boolean
}

interface Attempt {
  readonly spans: ReadonlyArray<Span>
  readonly text: string
  /** The pieces that may have come apart, each after those that it holds. */
  readonly unsafe: ReadonlyArray<UnsafePiece>
}

/** Gives a function that renders the whole file with the parentheses that were added so far. */
const makeAttempts = (found: FileMatches, template: Pattern, before: Code, layoutOf: LayoutOf): (() => Attempt) => {
  const { source, grammar } = found
  const render = makeRenderer(found, template, layoutOf)
  const matches = found.matches.map((match) => ({ match, wrapped: new Set<number>() }))
  return () => {
    const spans: Array<Span> = []
    const placed: Array<Omit<UnsafePiece, "needsParse">> = []
    let text = ""
    let at = 0
    for (const { match, wrapped } of matches) {
      const rendering = render(match, wrapped)
      const { start, end } = extentOf(found, match, rendering.text)
      text += source.lines.text.slice(at, start)
      for (const piece of rendering.pieces) {
        placed.push({ ...piece, start: text.length + piece.start, end: text.length + piece.end, wrapped })
      }
      spans.push({ start, end, text: rendering.text })
      text += rendering.text
      at = end
    }
    text += source.lines.text.slice(at)
    const after = new Code(text, grammar)
    const unsafe = placed.flatMap((piece) => {
      const safety = piece.wrapped.has(piece.id) ? safetyInParentheses(piece, after) : safetyOf(piece, before, after)
      return safety === "safe" ? [] : { ...piece, needsParse: safety === "unknown" }
    })
    return { spans, text, unsafe }
  }
}

/** Only nodes that start like an unsafe piece are asked for, unless that would make too large a regular expression. */
const PREFIXES = { length: 12, count: 2000 }

/** For each attempt, the unsafe pieces that are not one node. */
const brokenPieces = Effect.fnUntraced(function* (grammar: Grammar, attempts: ReadonlyArray<Attempt>) {
  const parsed = attempts.filter(({ unsafe }) => unsafe.some(({ needsParse }) => needsParse))
  const prefixes = new Set(
    parsed.flatMap(({ text, unsafe }) =>
      unsafe.map(
        ({ start, end }) => /^[ -~]*/.exec(text.slice(start, Math.min(end, start + PREFIXES.length)))?.[0] ?? ""
      )
    )
  )
  const operand = {
    ...kinds(PATTERN_LANGUAGES[grammar]?.operands ?? ""),
    ...(prefixes.size <= PREFIXES.count && { regex: `^(?:${[...prefixes].map(escapeRegex).join("|")})` })
  }
  const texts = parsed.map(({ text }) => text)
  const found = yield* Effect.mapError(scan(grammar, { operand }, texts), astGrepRefusal)
  const nodesOf = new Map(parsed.map((attempt, at) => [attempt, found[at]]))
  return attempts.map((attempt) => {
    const nodes = new Set(nodesOf.get(attempt)?.map(({ start, end }) => `${start}-${end}`))
    return attempt.unsafe.filter(({ start, end, needsParse }) => !needsParse || !nodes.has(`${start}-${end}`))
  })
})

/** Parentheses around an inner piece often mend the outer one too, so that waits for the next round. */
const innermost = (broken: ReadonlyArray<UnsafePiece>): Array<UnsafePiece> =>
  broken.filter((piece, at) => (broken[at - 1]?.start ?? -1) < piece.start)

const parenthesesProblem = (found: FileMatches, broken: ReadonlyArray<UnsafePiece>): Problem | undefined => {
  const starts = broken.filter(({ id, wrapped }) => wrapped.has(id)).map(({ original }) => original.start)
  const what = "the rewritten code would not stay one node, even in parentheses"
  return starts[0] === undefined
    ? undefined
    : refusalAt(found, starts, what, "Correct new, or first edit these places with replace.")
}

/** Renders each file again and again, adding parentheses, until every piece is one node. */
const rewriteInGrammar = Effect.fnUntraced(function* (
  files: readonly [FileMatches, ...Array<FileMatches>],
  replacement: string,
  results: Map<FileMatches, Rewritten>,
  limitWritten: (length: number) => Effect.Effect<void, Refusal>
): Effect.fn.Return<void, Refusal> {
  const [{ grammar, pattern }] = files
  const parsed = parseReplacement(replacement, pattern, grammar)
  if (Result.isFailure(parsed)) return yield* new Refusal(parsed.failure)
  const template = parsed.success
  if (topLevelOf(template.text, grammar) === undefined) {
    return yield* new Refusal(invalidArgument("The brackets of new do not pair up.", "Send whole code as new."))
  }
  let pending = files.flatMap((found) => {
    if (found.matches.length === 0 || template === pattern) return []
    const code = new Code(found.source.lines.text, grammar)
    const layoutOf = layoutsFor(found, template, code)
    const obstacle = obstacleOf(found, template, code, layoutOf)
    if (obstacle) results.set(found, Result.fail(obstacle))
    return obstacle ? [] : { found, code, attempt: makeAttempts(found, template, code, layoutOf) }
  })
  yield* limitWritten(sumOf(pending, ({ found }) => lengthRewritten(found, template)))
  while (pending.length > 0) {
    const attempts = pending.map(({ attempt }) => attempt())
    const broken = yield* brokenPieces(grammar, attempts)
    pending = pending.filter(({ found, code }, at) => {
      const spans = attempts[at]?.spans ?? []
      const pieces = innermost(broken[at] ?? [])
      const problem = commentProblem(found, code, spans) ?? parenthesesProblem(found, pieces)
      for (const { id, wrapped } of pieces) wrapped.add(id)
      results.set(found, problem ? Result.fail(problem) : Result.succeed(spans))
      return problem === undefined && pieces.length > 0
    })
  }
  return undefined
})

/** The spans for each file, in order. A replacement that suits no match at all is a refusal. */
export const rewriteMatches = Effect.fnUntraced(function* (
  files: ReadonlyArray<FileMatches>,
  replacement: string,
  limitWritten: (length: number) => Effect.Effect<void, Refusal>
): Effect.fn.Return<Array<Rewritten>, Refusal> {
  const results = new Map<FileMatches, Rewritten>()
  for (const group of groupBy(files, ({ grammar }) => grammar).values()) {
    yield* rewriteInGrammar(group, replacement, results, limitWritten)
  }
  return files.map((found) => results.get(found) ?? Result.succeed([]))
})
