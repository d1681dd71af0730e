/** The identifier that a call names: a symbol's declaration, or a word on a line. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { orRefuse, type TextFile } from "../plan/tree.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findSymbol } from "../syntax/symbols/select.ts"
import type { CodeSymbol, Outline } from "../syntax/symbols/symbol.ts"
import { clip } from "../text/display/clip.ts"
import { faultOfName, occurrencesOf } from "./names.ts"
import { Passages } from "./passages.ts"

export interface Selector {
  readonly symbol?: string | undefined
  readonly old?: string | undefined
  readonly line?: number | undefined
}

export interface Start {
  readonly name: string
  /** Each place that the call may mean. */
  readonly offsets: ReadonlyArray<number>
  /** It may be a member, whose name is less restricted than a variable's. */
  readonly mayBeMember: boolean
}

const MAX_LISTED = 8

/** How many braces are open at the end of a text without literals. Nothing if a parenthesis is the innermost. */
const depthAtEnd = (code: string): number | undefined => {
  const open: Array<string> = []
  for (const [bracket] of code.matchAll(/[(){}]/g)) {
    if ("({".includes(bracket)) open.push(bracket)
    else open.pop()
  }
  return open.at(-1) === "{" ? open.filter((bracket) => bracket === "{").length : undefined
}

/**
 * A member that is no symbol of the outline, because it has no statement of its own: an attribute that a method assigns,
 * a parameter property, or a key of an object or of a composed type.
 */
const memberStart = (
  outline: Outline,
  language: string,
  { symbol, line }: Selector & { readonly symbol: string }
): Start | undefined => {
  const parts = symbol.split(".")
  const name = parts.at(-1) ?? ""
  const owners = parts.map((_, at) =>
    Result.getOrUndefined(findSymbol(outline, { symbol: parts.slice(0, at + 1).join("."), line }))
  )
  const known = owners.findLastIndex(Boolean)
  const [owner, depth] = [owners[known], parts.length - 1 - known]
  if (owner === undefined || /function|method/.test(owner.kind)) return undefined
  const passages = new Passages(outline.file, outline.lines.text)
  const { start, end } = owner.code
  const declares = (offset: number): boolean => {
    const { left, right } = passages.around({ start: offset, end: offset + name.length })
    if (owner.kind === "class") {
      const isAssigned = /\b(?:self|cls|this)\.$/.test(left) && /^\s*(?:[:,]|=(?!=))/.test(right)
      const innermost = outline.symbols.findLast(
        ({ kind, code }) => kind === "class" && code.start <= offset && offset < code.end
      )
      return (
        depth === 1 && innermost === owner && (isAssigned || /\b(?:private|protected|public|readonly)\s+$/.test(left))
      )
    }
    const before = passages.text
      .slice(start, offset)
      .replaceAll(/[(){}]/g, (bracket, at: number) => (passages.at(start + at) === "code" ? bracket : " "))
    return (
      language === "typescript" && /^\??\s*[:(<]/.test(right) && !left.endsWith(".") && depthAtEnd(before) === depth
    )
  }
  const all = occurrencesOf(name, passages.text, language).filter(
    (offset) => start <= offset && offset < end && passages.at(offset) === "code" && declares(offset)
  )
  const onLine = all.filter((offset) => outline.lines.indexAt(offset) + 1 === line)
  return all.length > 0 ? { name, offsets: onLine.length > 0 ? onLine : all, mayBeMember: true } : undefined
}

/** The way to a parameter or a local that was named as a member of its function. Neither is a symbol. */
const localHint = (outline: Outline, language: string, symbol: string): string | undefined => {
  const dot = symbol.lastIndexOf(".")
  const owner = dot > 0 ? Result.getOrUndefined(findSymbol(outline, { symbol: symbol.slice(0, dot) })) : undefined
  const name = symbol.slice(dot + 1)
  if (owner === undefined || name === "" || !/function|method/.test(owner.kind)) return undefined
  const passages = new Passages(outline.file, outline.lines.text)
  const first = occurrencesOf(name, passages.text, language).find(
    (offset) => owner.nameRange.end <= offset && offset < owner.code.end && passages.at(offset) === "code"
  )
  if (first === undefined) return undefined
  return `rename takes a parameter or a local without symbol: old ${quoted(name)}, line ${outline.lines.indexAt(first) + 1}.`
}

/** A property's getter and setter are two symbols with one name. */
const accessorNamed = ({ symbols, lines }: Outline, symbol: string): CodeSymbol | undefined => {
  const [first, ...others] = symbols.filter(({ name }) => name === symbol || name.endsWith(`.${symbol}`))
  const isAccessor = ({ signature, decorators }: CodeSymbol): boolean =>
    /\b[gs]et\s/.test(signature) ||
    decorators.some(({ start, end }) => /\.(?:setter|getter|deleter)$/.test(lines.text.slice(start, end).trim()))
  return others.length > 0 && others.every((one) => one.parent === first?.parent && isAccessor(one)) ? first : undefined
}

const bySymbol = Effect.fnUntraced(function* (
  { at, lines }: TextFile,
  language: string,
  selector: Selector & { readonly symbol: string }
): Effect.fn.Return<Start, Refusal> {
  const outline = yield* outlineOf({ file: at.path, text: lines.text })
  const chosen = findSymbol(outline, selector)
  const isMissing = Result.isFailure(chosen) && chosen.failure.code === "SYMBOL_NOT_FOUND"
  const member = isMissing ? memberStart(outline, language, selector) : undefined
  if (member && (selector.old ?? member.name) === member.name) return member
  const forLocal = isMissing ? localHint(outline, language, selector.symbol) : undefined
  if (forLocal && Result.isFailure(chosen)) return yield* new Refusal({ ...chosen.failure, hint: forLocal })
  const symbol =
    (Result.isFailure(chosen) ? accessorNamed(outline, selector.symbol) : undefined) ?? (yield* orRefuse(chosen))
  const { start, end } = symbol.nameRange
  // A private name's "#" and the quotes around a key stay as they are.
  const name = lines.text.slice(start, end).replace(/^(?:r?#|["'])|["']$/g, "")
  if (selector.old !== undefined && selector.old !== name) {
    const hint = "Send symbol for a declaration, or old and line for any identifier, not both."
    return yield* new Refusal(
      invalidArgument(`The symbol's name is ${quoted(name)}, not ${quoted(selector.old)}.`, hint)
    )
  }
  if (name !== "constructor" && faultOfName(language, name, true) !== undefined) {
    return yield* new Refusal(invalidArgument(`${quoted(symbol.name)} has no name of its own.`, "Name another symbol."))
  }
  const mayBeMember = symbol.parent !== undefined && !symbol.local
  return { name, offsets: [lines.text.indexOf(name, start)], mayBeMember }
})

const byLine = ({ lines }: TextFile, language: string, old: string, line: number | undefined) => {
  const name = language === "typescript" ? old.replace(/^#/, "") : old
  if (faultOfName(language, name, true) !== undefined) {
    const message = `old must be one identifier, not ${quoted(old)}.`
    return Effect.fail(new Refusal(invalidArgument(message, "Send the name alone. For other text, use substitute.")))
  }
  const all = occurrencesOf(name, lines.text, language)
  const offsets = all.filter((offset) => lines.indexAt(offset) + 1 === line)
  if (offsets.length > 0) {
    const isVariable = (offset: number): boolean =>
      /\b(?:const|let|var|function|class|enum|interface|type)\s+$/.test(
        lines.text.slice(Math.max(0, offset - 20), offset)
      )
    return Effect.succeed({ name, offsets, mayBeMember: !offsets.some(isVariable) })
  }
  const numbers = [...new Set(all.map((offset) => lines.indexAt(offset) + 1))]
  const distance = (number: number): number => Math.abs(number - (line ?? 0))
  const nearest = numbers.toSorted((a, b) => distance(a) - distance(b)).slice(0, MAX_LISTED)
  const listed = nearest.map((number) => `\n${number}|${clip(lines.at(number - 1), 120)}`).join("")
  const where = listed === "" ? ` ${quoted(name)} is nowhere in the file.` : ` It stands on:${listed}`
  return Effect.fail(
    new Refusal({
      code: line === undefined ? "INVALID_ARGUMENT" : "ANCHOR_NOT_FOUND",
      message: (line === undefined ? "old needs line." : `Line ${line} does not hold ${quoted(name)}.`) + where,
      hint: "Set line to a line that holds it, or send symbol."
    })
  )
}

export const findStart = (source: TextFile, language: string, selector: Selector): Effect.Effect<Start, Refusal> => {
  const { symbol, old, line } = selector
  if (symbol !== undefined) return bySymbol(source, language, { ...selector, symbol })
  if (old !== undefined) return byLine(source, language, old, line)
  return Effect.fail(new Refusal(invalidArgument("What to rename is missing.", "Send symbol, or old and line.")))
}
