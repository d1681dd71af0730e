/**
 * Gives a replacement the layout of the code that it replaces: its spaces, line breaks, last commas and comments. A list
 * takes that of the matched list whose items it has. Elsewhere a gap is kept where the tokens on both sides are.
 */
import { changedRuns } from "../../text/diffs/diff.ts"
import { indentAt } from "../../text/indent.ts"
import { type Grammar, SCRIPTS } from "../grammars.ts"
import type { PatternMatch } from "./align.ts"
import { type Code, commentsIn, topLevelOf } from "./lexical.ts"
import type { Pattern, Variable } from "./pattern.ts"
import { HOLE, isWord, type List, type Token, type Tokens, tokensOf } from "./tokens.ts"

/** Marks in a literal: a list opens, it closes, and a line takes the indent of the line on which it opened. */
export const MARKS = { open: "\uE001", close: "\uE002", indent: "\uE003" }
const ANY_MARK = /[\0\uE000-\uE003]/

/** A replacement for one match. */
export interface Layout extends Omit<Pattern, "text"> {
  /** The variables whose gaps are settled. */
  readonly placed: ReadonlySet<Variable>
  /** The offsets of the gaps whose comments it keeps. */
  readonly kept: ReadonlyArray<{ readonly start: number; readonly end: number }>
}

type Item = ReadonlyArray<Token>

/** Tokens of one class allow a line break at the same sides. */
const classOf = (token: Token, tokens: ReadonlyArray<Token>): string => {
  if (isWord(token) && /^\??\.$/.test(tokens[token.index - 1]?.text ?? "")) return "member"
  return token.text
    .replace(/^(?:&&|\|\||\?\?|and|or)$/, "&&")
    .replace(/^[=!]==?$/, "==")
    .replace(/^\?\.$/, ".")
}

/** The token of the pattern that each token of the replacement keeps or respells. */
const counterparts = (old: Tokens, typed: Tokens): Map<Token, Token> => {
  const classes = ({ tokens }: Tokens): Array<string> => tokens.map((token) => classOf(token, tokens))
  const end = { from: old.tokens.length, to: 0, newFrom: typed.tokens.length, newTo: 0 }
  const pairs = new Map<Token, Token>()
  let [at, newAt] = [0, 0]
  for (const { from, to, newTo } of [...changedRuns(classes(old), classes(typed)), end]) {
    for (; at < from; at++, newAt++) {
      const [token, counterpart] = [typed.tokens[newAt], old.tokens[at]]
      if (token && counterpart) pairs.set(token, counterpart)
    }
    at = to
    newAt = newTo
  }
  return pairs
}

const namesOf = (tokens: Item): Array<string> => tokens.flatMap(({ variables }) => variables.map(({ name }) => name))
const spelled = (tokens: Item): string => `${tokens.map(({ text }) => text).join(" ")} ${namesOf(tokens).join()}`
const bracketOf = ({ open, isTag }: List): string => (isTag ? "<" : open.text)

/** A brace that holds statements cannot take the layout of a call's arguments. */
const holdsValues = ({ items }: List): boolean =>
  items.length > 1 && items.every((item) => item.length < 2 || item[0]?.text === "..." || item[1]?.text === ":")

/** Pairs each list of the replacement with the list of the pattern that has most of its variables, or its place. */
const pairLists = (old: Tokens, typed: Tokens, tokens: ReadonlyMap<Token, Token>): Map<List, List> => {
  const ownNames = (list: List): Array<string> => namesOf(list.items.flat().filter((token) => token.list === list))
  const candidates = typed.lists.flatMap((list) =>
    old.lists.flatMap((model) => {
      const shared = ownNames(list).filter((name) => ownNames(model).includes(name)).length
      const isAlike = bracketOf(list) === bracketOf(model)
      const converts = !list.isTag && !model.isTag && [list, model].every(holdsValues)
      const hasPlace =
        tokens.get(list.open) === model.open || (list.isTag && tokens.get(list.close ?? list.open) === model.close)
      const score = isAlike ? 2 * shared + Number(hasPlace) : converts ? 2 * shared : 0
      return score > 0 ? { list, model, score } : []
    })
  )
  const pairs = new Map<List, List>()
  for (const { list, model } of candidates.sort((a, b) => b.score - a.score)) {
    if (!pairs.has(list) && ![...pairs.values()].includes(model)) pairs.set(list, model)
  }
  return pairs
}

const NO_CALLEE = /^(?:if|elif|while|switch|return|yield|await|not|and|or|in|assert|typeof|void|sizeof|throw|raise)$/
const TAKE_LAST_COMMA: ReadonlyArray<Grammar> = [...SCRIPTS, "python", "go", "rust", "ruby", "php", "kotlin"]

/** What starts an item that no comma may follow: a rest parameter, a struct's base or a block argument. */
const NOTHING_FOLLOWS: Partial<Record<Grammar, RegExp>> = {
  javascript: /^\.\.\./,
  typescript: /^\.\.\./,
  tsx: /^\.\.\./,
  rust: /^\.\./,
  ruby: /^&/
}

/** A bracket with an operand before it starts a call or an index, and any other a literal or a group. */
const roleOf = ({ open }: List, { tokens }: Tokens): string => {
  const before = tokens[open.index - 1]
  const followsOperand = isWord(before) ? !NO_CALLEE.test(before?.text ?? "") : /^[)\]>!]$/.test(before?.text ?? "")
  return open.text !== "{" && open.gap === "" && followsOperand ? `x${open.text}` : open.text
}

/** The space and comments before an offset of the file. */
interface Gap {
  readonly start: number
  readonly end: number
  /** Without its comments. */
  readonly space: string
  /** The comment on the line where it starts, with the space before that, and the lines between that one and the last. */
  readonly trailing: string
  readonly leading: string
}

const gapBefore = ({ text, source }: Code, end: number, { start: first, captures }: PatternMatch): Gap => {
  const floor = Math.max(first, ...[...captures.values()].map((capture) => (capture.end <= end ? capture.end : 0)))
  let start = end
  while (
    start > floor &&
    /\s|\\[\r\n]/.test(text[start - 1] === "\\" ? text.slice(start - 1, start + 1) : text.charAt(start - 1))
  )
    start--
  const whole = source.slice(start, end).replaceAll("\r\n", "\n")
  if (source.slice(start, end) === text.slice(start, end))
    return { start, end, space: whole, trailing: "", leading: "" }
  const [, trailing = "", leading = "", space = " "] =
    /^(.*)([^]*)(\n[ \t]*)$/.exec(ANY_MARK.test(whole) ? "" : whole) ?? []
  // A block comment that goes on below its first line cannot be parted.
  const isParted = trailing.includes("/*") && !trailing.includes("*/")
  return {
    start,
    end,
    space,
    trailing: isParted ? "" : trailing.trimEnd(),
    leading: isParted ? trailing + leading : leading
  }
}

/** Gives a function that lays out `literals`, which are the replacement's, for a match of `pattern`. */
export const makeLayout = (
  pattern: Pattern,
  template: Pattern,
  literals: ReadonlyArray<string>,
  code: Code
): ((match: PatternMatch) => Layout) => {
  const { grammar, source } = code
  const asTyped: Layout = { literals, variables: template.variables, placed: new Set(), kept: [] }
  if ([pattern, template].some(({ text }) => ANY_MARK.test(text) || commentsIn(text, grammar).length > 0))
    return () => asTyped
  const old = tokensOf(pattern.literals, pattern.variables, grammar)
  const typed = tokensOf(literals, template.variables, grammar)
  const tokenPairs = counterparts(old, typed)
  const listPairs = pairLists(old, typed, tokenPairs)

  return (match) => {
    const gaps = new Map<Token, string>()
    const dropped = new Set<Token>()
    const placed = new Set<Variable>()
    const kept: Array<Layout["kept"][number]> = []
    const opened = new Set<List>()
    const offsetOf = (token: Token | undefined): number | undefined => token && match.offsets[token.offset]
    const isEmptyList = (token: Token | undefined): boolean =>
      token?.text === HOLE && token.variables.every(({ name, isList }) => isList && !match.captures.has(name))
    const itemsOf = ({ items }: List): Array<Item> => items.filter((item) => !item.every(isEmptyList))
    /** Lines that had the indent of the line at `anchor` get that of `mark`. */
    const rebased = (space: string, anchor: number, mark: string): string => {
      const from = indentAt(source, anchor)
      return space.replace(/\n([ \t]*)(?![ \t\n])/g, (all, indent: string) =>
        indent.startsWith(from) ? `\n${mark}${indent.slice(from.length)}` : all
      )
    }

    const layOutList = (list: List, model: List): void => {
      const [items, oldItems] = [itemsOf(list), itemsOf(model)]
      const [open, close] = [offsetOf(model.open), offsetOf(model.close)]
      const own = typed.tokens.filter((token) => token.list === list)
      const before = oldItems.flatMap(([first]) => offsetOf(first) ?? []).map((at) => gapBefore(code, at, match))
      if (open === undefined || close === undefined || list.close === undefined) return
      if (before.length < oldItems.length || own.some(({ gap }) => gap.includes("\n"))) return
      const hasHole = [list, model].some(
        (one) => !one.isTag && one.items.slice(0, -1).some(({ length }) => length === 0)
      )
      if (hasHole || (items.length === 0) !== (oldItems.length === 0)) return
      const closing = gapBefore(code, close, match)
      const isBroken = [...before, closing].some(({ space }) => space.includes("\n"))
      const isAlike = bracketOf(list) === bracketOf(model)
      // Spaces that new spells otherwise than old are meant to change.
      const respaces = [0, -1].some((at) => own.at(at)?.gap !== (at ? model.close : model.items.flat()[0])?.gap)
      if (!isBroken && (!isAlike || respaces || (items.length > 0 && /^\s*$/.test(code.text.slice(open + 1, close)))))
        return

      const last = items.at(-1) ?? []
      const keepsLast = spelled(last) === spelled(oldItems.at(-1) ?? [])
      const endsInComma = !list.isTag && code.text.slice(open, close).trimEnd().endsWith(",")
      const role = roleOf(list, typed)
      // A comma after one item can make a tuple.
      const takesComma =
        (role === roleOf(model, old) || TAKE_LAST_COMMA.includes(grammar)) &&
        (role === "x(" ||
          role === "[" ||
          role === "{" ||
          (items.length > 1 && (role === "(" || role === roleOf(model, old))))
      const typedComma = items.length > 0 && typed.tokens[list.close.index - 1]?.text === ","
      if ((endsInComma && !takesComma) || (typedComma && !isBroken)) return
      const isRest = !keepsLast && NOTHING_FOLLOWS[grammar]?.test(last[0]?.text ?? "") === true
      const lastComma = typedComma || (endsInComma && closing.space.includes("\n") && !isRest) ? "," : ""

      const inside = topLevelOf(source.slice(before[0]?.end ?? close, close), grammar)?.replace(/<.*>/g, "") ?? ""
      const sharesLines = (list.isTag ? /\S[ \t]+\S/ : /,[ \t]*\S/).test(inside)
      const lineEach = sharesLines
        ? undefined
        : [...before.slice(1), ...before].find(({ space }) => space.includes("\n"))
      const originOf = (item: Item | undefined): number => {
        const [name] = namesOf(item ?? [])
        return oldItems.findIndex((one) => (name ? namesOf(one).includes(name) : spelled(one) === spelled(item ?? [])))
      }
      const after = [...before.slice(1), closing]
      /** Comments go along with the item that they follow or stand above, as long as it has a line break there. */
      const withComments = (space: string, at: number): string => {
        if (!space.includes("\n")) return space
        const ended = at === 0 ? (before[0] ?? closing) : after[originOf(items[at - 1])]
        const begun = at === items.length ? closing : before[originOf(items[at])]
        const split = (gap: Gap): number => gap.start + gap.trailing.length
        if (ended?.trailing) kept.push({ start: ended.start, end: split(ended) })
        if (begun?.leading) kept.push({ start: split(begun), end: begun.end })
        return rebased(`${ended?.trailing ?? ""}${begun?.leading ?? ""}${space}`, open, MARKS.indent)
      }

      for (const token of own) if (token.text === "," && !list.isTag) dropped.add(token)
      for (const token of list.items.flatMap((item) => (item.every(isEmptyList) ? item : []))) dropped.add(token)
      items.forEach((item, at) => {
        const [first] = item
        if (first === undefined) return
        const origin = originOf(item)
        const inPlace = at === 0 || items.length === oldItems.length ? before[at] : undefined
        const carried = origin > 0 ? before[origin]?.space : undefined
        const space = inPlace?.space ?? lineEach?.space.replace(/^[^]*\n/, "\n") ?? carried ?? (first.gap || " ")
        // A tag's type arguments are captured as its first attribute.
        const needsSpace = list.isTag && !(origin === 0 && source[open + model.open.text.length] === "<")
        gaps.set(first, (at === 0 || list.isTag ? "" : ",") + withComments(space || (needsSpace ? " " : ""), at))
        if (item.length === 1) for (const variable of first.variables) placed.add(variable)
      })
      // In a block that has a line for each statement, so has a new one.
      const lineBreak = role === "{" ? /\n.*$/.exec(before[0]?.space ?? "")?.[0] : undefined
      for (const token of own) {
        const previous = typed.tokens[token.index - 1]
        if (!lineBreak || previous?.text !== ";" || token === list.close || gaps.has(token)) continue
        gaps.set(token, rebased(lineBreak, open, MARKS.indent))
      }
      gaps.set(list.close, lastComma + semicolonBefore(list.close, closing) + withComments(closing.space, items.length))
      opened.add(list)
    }

    /** The pattern's token, if the one before it is kept too. */
    const keptAfter = (token: Token): Token | undefined => {
      const [counterpart, previous] = [tokenPairs.get(token), typed.tokens[token.index - 1]]
      return counterpart && previous && tokenPairs.get(previous)?.index === counterpart.index - 1
        ? counterpart
        : undefined
    }

    /** A pattern matches a statement without its semicolon too. */
    const semicolonBefore = (token: Token, { start }: Gap): string => {
      const isCaptured = [...match.captures.values()].some(({ end }) => end === start)
      const isTyped = typed.tokens[token.index - 1]?.text === ";"
      return code.text[start - 1] === ";" && keptAfter(token) && !isCaptured && !isTyped ? ";" : ""
    }

    const keepGap = (token: Token): void => {
      const counterpart = keptAfter(token)
      const previous = typed.tokens[token.index - 1]
      const oldPrevious = old.tokens[(counterpart?.index ?? 0) - 1]
      const offset = offsetOf(counterpart)
      if (!counterpart || !previous || !oldPrevious || offset === undefined || offsetOf(oldPrevious) === undefined)
        return
      // The lines of a chain are kept by the renderer, wherever its start goes, and so are those of a list of statements.
      if (previous.text === HOLE && token.text.startsWith(".")) return
      const isBesideList = [previous, token].some(({ variables }) => variables.some(({ isList }) => isList))
      if (
        isEmptyList(token) ||
        (isBesideList &&
          !token.gap.includes("\n") &&
          !/^>$|^<$/.test(previous.text === HOLE ? token.text : previous.text))
      )
        return
      const gap = gapBefore(code, offset, match)
      const isSame = spelled([previous, token]) === spelled([oldPrevious, counterpart])
      const isBroken = gap.space.includes("\n")
      const comments = isSame ? gap.trailing + gap.leading : ""
      const semicolon = semicolonBefore(token, gap)
      const model = token.list && opened.has(token.list) ? listPairs.get(token.list) : undefined
      const rebase = (text: string): string =>
        model ? rebased(text, offsetOf(model.open) ?? 0, MARKS.indent) : rebased(text, match.start, "\0")
      if (token.gap.includes("\n")) {
        if (!isBroken || token.gap.split("\n").length !== counterpart.gap.split("\n").length) return
        gaps.set(token, semicolon + rebase(comments + gap.space).replace(/\n.*$/, "") + /\n.*$/.exec(token.gap)?.[0])
      } else {
        // A list is broken into lines as a whole, and out of its brackets a line break could end the statement.
        const isInItem = token !== token.list?.close && previous !== token.list?.open && previous.text !== ","
        const mayBreak = token.list ? isInItem : !counterpart.list
        // What an inner match becomes could run into the token beside it.
        const mayRespace = isSame && (gap.space !== "" || match.inner.length === 0)
        if (token.gap !== counterpart.gap || !(isBroken ? mayBreak : mayRespace)) return
        gaps.set(token, semicolon + rebase(comments + gap.space))
      }
      if (comments) kept.push(gap)
    }

    for (const [list, model] of listPairs) layOutList(list, model)
    const pieces = typed.tokens.map((token) => {
      if (dropped.has(token)) return ""
      if (!gaps.has(token)) keepGap(token)
      const opens = [...opened].some(({ open }) => open === token) ? MARKS.open : ""
      const closes = token.list?.close === token && opened.has(token.list) ? MARKS.close : ""
      return (gaps.get(token) ?? token.gap) + token.text + closes + opens
    })
    const variables = typed.tokens.flatMap((token) => (dropped.has(token) ? [] : token.variables))
    return { literals: pieces.join("").split(HOLE), variables, placed, kept }
  }
}
