/** A `$$$` list beside an operator, as in `assert!(!$$$A)`. Only a list matches an expression in a Rust macro. */
import type { Range } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import type { PatternMatch } from "./align.ts"
import type { FileMatches } from "./find.ts"
import { topLevelOf } from "./lexical.ts"
import type { Pattern } from "./pattern.ts"
import { isPrimary } from "./precedence.ts"

const BEFORE = /(?:&&|\|\||[=!<>]=|[-+*%&^!~]| [<>/|] |\b(?:not|await)) *$/
const AFTER = /^(?: *(?:&&|\|\||[=!]=|[-+*%&^?])| (?:[<>/|]=?|as) |\.(?!\.))/

/** The operators before and after a variable, each "" if there is none. */
const operatorsBeside = ({ literals }: Pattern, at: number): ReadonlyArray<string> =>
  [BEFORE, AFTER].map((operator, side) => operator.exec(literals[at + side] ?? "")?.[0].trim() ?? "")

const operatorsInPattern = (template: Pattern, at: number, pattern: Pattern): ReadonlyArray<string> =>
  operatorsBeside(
    pattern,
    pattern.variables.findIndex(({ name }) => name === template.variables[at]?.name)
  )

/** Whether the template has an operator before and after a variable that the pattern did not have there. */
export const newOperators = (template: Pattern, at: number, pattern: Pattern): ReadonlyArray<boolean> => {
  const old = operatorsInPattern(template, at, pattern)
  return operatorsBeside(template, at).map((operator, side) => operator !== "" && operator !== old[side])
}

/** The items of a list, each with its outermost brackets emptied. */
export const itemsOf = (list: string, grammar: Grammar): Array<string> =>
  (topLevelOf(list, grammar) ?? list).split(/[,;]/).flatMap((item) => item.trim() || [])

/** From the loosest to the tightest. */
const BINARY = [/\|\|/, /&&/, /[=!<>]=| [<>] /, / [|^&] /, / [-+] /, / [*/%] /, /^/]

const tightness = (code: string): number => BINARY.findIndex((operator) => operator.test(code))

/**
 * The lists in which an operator beside them reaches only a part of an item. One of the template can do that where
 * several items leave no place for parentheses. One of the pattern can in a macro: `$$$A == b` matches `x || a == b`.
 */
export const tornLists = (
  { source, grammar, pattern }: FileMatches,
  matches: ReadonlyArray<PatternMatch>,
  template: Pattern
): Array<Range> =>
  template.variables.flatMap(({ name, isList, inString }, at) => {
    const added = newOperators(template, at, pattern)
    const now = operatorsBeside(template, at)
    const dropped = operatorsInPattern(template, at, pattern).map((old, side) =>
      grammar === "rust" && old !== now[side] ? old : ""
    )
    if (!isList || inString || !(added.includes(true) || dropped.some(Boolean))) return []
    const isTorn = ({ start, end }: Range): boolean => {
      const items = itemsOf(source.lines.text.slice(start, end), grammar)
      return [items[0] ?? "", items.at(-1) ?? ""].some(
        (item, side) =>
          (added[side] && items.length > 1 && !isPrimary(item)) ||
          (dropped[side] && tightness(item) < tightness(` ${dropped[side]} `))
      )
    }
    return matches.flatMap(({ captures }) => captures.get(name) ?? []).filter(isTorn)
  })
