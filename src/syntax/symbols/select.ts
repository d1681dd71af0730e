/** Picks the one symbol that a caller named, or says how to name it. */
import * as Result from "effect/Result"
import type { Problem } from "../../model/diagnostic.ts"
import { nearestName, quoted } from "../../model/names.ts"
import type { CodeSymbol, Named, Outline } from "./symbol.ts"

export interface Selector {
  readonly symbol: string
  /** Any line of the symbol, from 1. It only chooses among several matches. */
  readonly line?: number | undefined
}

const LISTED = 12

/** Forgives how other notations write a name: `(*Cart).Total`, `Cart#total`, `Cart->total` and `total()`. */
const loosely = (name: string): string =>
  name
    .normalize()
    .replace(/(?<=\w)(?:#|(?<!operator)->)(?=[\w$])|\\/g, ".")
    .replace(/^\(\*?([^()]+)\)(?=\.)|^\*(?=\w)/, "$1")
    .replace(/(?<!operator)\(\)$|`/g, "")
    .replace(/\.(?:\.|[cC]ompanion\.)+/g, ".")
    .replace(/^\./, "")

/** The matches of a name, from the most literal reading to the least. */
const matchesOf = <S extends Named>(symbols: ReadonlyArray<S>, typed: string): Array<Array<S>> => {
  const wanted = typed.trim()
  const dotted = wanted.replaceAll("::", ".")
  const loose = loosely(dotted)
  const whole = symbols.filter(({ name, aliases }) => name === wanted || name === dotted || aliases?.includes(wanted))
  // A heading is one name, whatever dots it holds.
  const code = symbols.filter((symbol) => !("kind" in symbol && symbol.kind === "section"))
  const tails = code.filter(({ name }) => name.endsWith(`.${dotted}`))
  const isFound = whole.length + tails.length > 0
  const looseName = ({ name, bareName = name }: S): string => loosely(bareName)
  const forgiven = isFound ? [] : symbols.filter((symbol) => looseName(symbol) === loose)
  const forgivenTails = isFound ? [] : code.filter((symbol) => looseName(symbol).endsWith(`.${loose}`))
  return [
    whole.filter(({ secondary }) => !secondary),
    whole.filter(({ secondary, name }) => secondary && (name !== dotted || name.includes("."))),
    tails.filter(({ secondary }) => !secondary),
    [...whole, ...tails],
    forgiven,
    forgivenTails
  ].filter((matches) => matches.length > 0)
}

const holds = ({ from, to }: Named, line: number): boolean => from < line && line <= to

const pick = <S extends Named>(symbols: ReadonlyArray<S>, { symbol, line }: Selector): ReadonlyArray<S> => {
  const tiers = matchesOf(symbols, symbol)
  const around = line ? [...new Set(tiers.flat())].filter((match) => holds(match, line)) : []
  // A class and its constructor share a name, and a line of the constructor is in both.
  const best = tiers.map((tier) => tier.filter((match) => around.includes(match))).find((tier) => tier.length > 0)
  return best?.slice(-1) ?? tiers[0] ?? []
}

/** The shortest selector with its full name that picks `symbol`, as JSON keys. */
const selectorOf = <S extends Named>(symbols: ReadonlyArray<S>, symbol: S): string => {
  const [only, other] = pick(symbols, { symbol: symbol.name })
  const name = `"symbol": ${JSON.stringify(symbol.name)}`
  return only === symbol && other === undefined ? `{${name}}` : `{${name}, "line": ${symbol.from + 1}}`
}

const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1)

const nearestNames = (symbols: ReadonlyArray<Named>, typed: string): Array<string> => {
  const dotted = typed.replaceAll("::", ".")
  const names = [...new Set(symbols.map(({ name }) => name))]
  // What was sent may be a whole signature, such as `def total(self)`.
  const tail = lastPart(dotted.replace(/\(.*/s, "").trim()).split(" ").at(-1) ?? ""
  const nearestTail = nearestName(tail, names.map(lastPart))
  const nearest = nearestName(dotted, names)
  const similar = names.filter(
    (name) => lastPart(name) === nearestTail || name.toLowerCase().includes(dotted.toLowerCase())
  )
  return [...new Set([...(nearest === undefined ? [] : [nearest]), ...similar])].slice(0, 5)
}

const notFound = (symbols: ReadonlyArray<Named>, typed: string): Problem => {
  const nearest = nearestNames(symbols, typed)
  const owner = typed.replaceAll("::", ".").replace(/[^.]*$/, "")
  const members = symbols.filter(
    ({ name, secondary }) => !secondary && name.startsWith(owner) && !name.includes(".", owner.length)
  )
  const others = (members.length > 0 ? members : symbols).map(({ name }) => name)
  const listed = `${others.slice(0, LISTED).map(quoted).join(", ")}${others.length > LISTED ? ", …" : ""}`
  return {
    code: "SYMBOL_NOT_FOUND",
    message: `No symbol is named ${quoted(typed)}.`,
    hint:
      nearest.length > 0
        ? `The nearest: ${nearest.map(quoted).join(", ")}.`
        : others.length > 0
          ? `There are ${listed}. read_file with outline lists them all.`
          : "The file declares nothing. Name the lines by their text instead."
  }
}

export const ambiguity = <S extends Named>(
  symbols: ReadonlyArray<S>,
  matches: ReadonlyArray<S>,
  selector: Selector,
  describe: (symbol: S) => string
): Problem => {
  const listed = matches
    .slice(0, LISTED)
    .map((match) => `  ${selectorOf(symbols, match)} L${match.from + 1}-${match.to} ${describe(match)}`)
  const more = matches.length > LISTED ? [`  and ${matches.length - LISTED} more`] : []
  const missed = selector.line ? `, and line ${selector.line} is in none of them` : ""
  return {
    code: "SYMBOL_AMBIGUOUS",
    message: [`${matches.length} symbols match ${quoted(selector.symbol)}${missed}:`, ...listed, ...more].join("\n"),
    hint: "Send one of these selectors."
  }
}

const selectSymbol = <S extends Named>(
  symbols: ReadonlyArray<S>,
  selector: Selector,
  describe: (symbol: S) => string
): Result.Result<S, Problem> => {
  const matches = pick(symbols, selector)
  const [first, second] = matches
  if (first === undefined) return Result.fail(notFound(symbols, selector.symbol))
  return second === undefined ? Result.succeed(first) : Result.fail(ambiguity(symbols, matches, selector, describe))
}

/** A declaration or a section. Its lines may be shared or in doubt: see `obstacleOf`. */
export const findSymbol = ({ symbols, errorLine }: Outline, selector: Selector): Result.Result<CodeSymbol, Problem> =>
  Result.mapError(
    selectSymbol(symbols, selector, ({ signature }) => signature),
    (problem) =>
      problem.code === "SYMBOL_NOT_FOUND" && errorLine !== undefined
        ? {
            ...problem,
            message: `${problem.message} The parser could not read line ${errorLine + 1}, and may have missed it.`
          }
        : problem
  )

/** As `findSymbol`, but a name that is declared several times, as by a getter and a setter, gives all of them. */
export const findNamesakes = (outline: Outline, symbol: string): Result.Result<ReadonlyArray<CodeSymbol>, Problem> => {
  const matches = pick(outline.symbols, { symbol })
  const isOneName = new Set(matches.map(({ name }) => name)).size === 1
  return isOneName ? Result.succeed(matches) : Result.map(findSymbol(outline, { symbol }), (one) => [one])
}

export const WITHOUT_SYMBOL = "Name the lines by their text or their numbers, without symbol."

/** Why the lines of a symbol cannot be taken for it. */
export const obstacleOf = (
  { errorLine = 0 }: Outline,
  { name, obstacle, from, to }: CodeSymbol
): Problem | undefined => {
  const problem = (code: Problem["code"], why: string): Problem => ({
    code,
    message: `${quoted(name)} at L${from + 1}-${to} ${why}.`,
    hint: WITHOUT_SYMBOL,
    line: from + 1
  })
  switch (obstacle) {
    case "shares-line":
      return problem("INVALID_ARGUMENT", "shares a line with other code")
    case "shares-statement":
      return problem("INVALID_ARGUMENT", "shares its statement with another declaration")
    case "in-doubt":
      return problem(
        "SYMBOL_AMBIGUOUS",
        `has no certain extent, because the file does not parse (first at line ${errorLine + 1})`
      )
    case undefined:
      return undefined
  }
}

/** The innermost symbol that holds a line, counted from 0. */
export const enclosingSymbol = ({ symbols }: Outline, line: number): CodeSymbol | undefined =>
  symbols.findLast((symbol) => holds(symbol, line + 1) && symbol.obstacle !== "shares-line")
