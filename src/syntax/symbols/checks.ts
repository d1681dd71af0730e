/** Checks the text that a caller sent for a symbol, and words what is wrong with it or was done unasked. */
import * as Effect from "effect/Effect"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import { clip } from "../../text/display/clip.ts"
import { indentOf } from "../../text/indent.ts"
import { typedLines } from "../../text/lines.ts"
import { splice } from "../../text/splice.ts"
import { grammarOf } from "../grammars.ts"
import type { Replacement } from "./edits.ts"
import { ownName, withoutSpace, wordsOf } from "./lead.ts"
import { outlinesOf } from "./outline.ts"
import { ambiguity, WITHOUT_SYMBOL } from "./select.ts"
import { type CodeSymbol, isInGroup, type Outline } from "./symbol.ts"

const TYPE_KEYWORDS = new Map([
  ["struct", /\b(?:struct|union)\b/],
  ["enum", /\benum\b/]
])
const EXTENSION_CODE = /^\s*(?:(?:unsafe )?impl\b|(?:pub\S* |const |async |unsafe )*fn )/m

/** In Rust a type's name selects the type and not its `impl`, so text that holds an `impl` or a method is refused. */
export const meantForExtension = ({ symbols }: Outline, symbol: CodeSymbol, typed: string): Problem | undefined => {
  const keyword = TYPE_KEYWORDS.get(symbol.kind)
  if (keyword === undefined || keyword.test(typed) || !EXTENSION_CODE.test(typed)) return undefined
  const matches = symbols.filter(({ name }) => name === symbol.name)
  const hasImpl = matches.some(({ kind }) => kind === "impl")
  return hasImpl
    ? {
        ...ambiguity(symbols, matches, { symbol: symbol.name }, ({ signature }) => signature),
        hint: "new looks like a part of an impl. Send one of these selectors."
      }
    : undefined
}

/** Text that declares nothing was probably meant for the symbol's body. An import of its name may take its place. */
export const checkReplacement = Effect.fnUntraced(function* (
  outline: Outline,
  symbol: CodeSymbol,
  { span, code, hasName }: Replacement
): Effect.fn.Return<Problem | undefined> {
  const { file, lines, language } = outline
  if (language && (code === "" || hasName)) return undefined
  const [after] = yield* Effect.catch(outlinesOf([{ file, text: splice(lines, [span]).text }]), (error) =>
    Effect.as(Effect.logDebug(`The replacement of ${symbol.name} was not checked.`, error), [])
  )
  if (after === undefined) return undefined
  const end = span.start + span.text.length
  const declared = after.symbols.filter(({ nameRange: { start } }) => start >= span.start && start < end)
  const bindsName =
    /^(?:from|import|export|pub|use|using|const|let|var|val)\b/.test(code) &&
    wordsOf(code).includes(ownName(outline, symbol))
  const declares = language ? declared.length > 0 || bindsName : declared[0]?.from === symbol.from
  if (declares) return undefined
  return {
    code: "SUSPECT_CONTENT",
    message: `new would replace all of ${quoted(symbol.name)}, but has no ${language ? "declaration" : "heading at its top"}.`,
    hint: `${symbol.body ? "To replace only what is inside it, add body: true" : "Send the whole declaration"}. If it is meant, set allow to ["SUSPECT_CONTENT"].`,
    line: symbol.from + 1
  }
})

const startsWithSignature = ({ lines, language }: Outline, symbol: CodeSymbol, typed: string): boolean => {
  const typedCode = typedLines(typed.trim())
  if (language === undefined) return typedCode[0]?.trim() === symbol.signature
  const [first = "", ...rest] = typedCode.filter((line) => !/^\s*(?:[@#]|\/[/*]|\*)/.test(line))
  const head = lines.text.slice(symbol.code.start, symbol.nameRange.end)
  const words = wordsOf(head)
  // A local of the same name is meant if the lines after it use it.
  if (rest.some((line) => indentOf(line) === "" && wordsOf(line).includes(words.at(-1) ?? ""))) return false
  // With no keyword before the name, as in a JavaScript method, a call looks the same up to the brace.
  if (words.length === 1) return withoutSpace(first) === `${withoutSpace(symbol.signature)}{`
  return (
    withoutSpace(first).startsWith(`${withoutSpace(head)}(`) ||
    withoutSpace(first).replace(/(?:=>)?[:{]$/, "") === withoutSpace(symbol.signature)
  )
}

/** A whole function that is sent as its body would become a local that nothing calls. */
export const checkBody = (outline: Outline, symbol: CodeSymbol, typed: string): Problem | undefined => {
  if (!startsWithSignature(outline, symbol, typed)) return undefined
  return {
    code: "SUSPECT_CONTENT",
    message: `new would become the inside of ${quoted(symbol.name)}, but starts with its ${outline.language ? "signature" : "heading"}.`,
    hint: 'To replace all of it, leave out body. If it is meant, set allow to ["SUSPECT_CONTENT"].',
    line: symbol.from + 1
  }
}

/** In a group such as Go's `const (…)`, the keyword stands before the bracket and not before each declaration. */
export const keywordInGroup = (outline: Outline, symbol: CodeSymbol, typed: string): Problem | undefined => {
  const keyword = isInGroup(outline, symbol)
    ? /^(?:\s*\/\/.*\n)*\s*(const|var|type|func)\s/.exec(typed)?.[1]
    : undefined
  return keyword === undefined
    ? undefined
    : invalidArgument(
        `${quoted(symbol.name)} is in a group, where a declaration cannot start with ${keyword}.`,
        `Leave out ${keyword}. To declare it outside the group, insert it beside a symbol there.`
      )
}

/** The grammar takes a macro above a constructor for its return type. It may be an attribute, or a member of its own. */
export const macroAboveConstructor = (outline: Outline, symbol: CodeSymbol): Problem | undefined => {
  const [owner, own] = wordsOf(symbol.name).slice(-2)
  if (grammarOf(outline.file) !== "cpp" || owner !== own) return undefined
  const macro = /^(\w+) *\(.*\)\s*\n/.exec(outline.lines.text.slice(symbol.code.start, symbol.nameRange.start))?.[1]
  return macro === undefined
    ? undefined
    : {
        code: "SYMBOL_AMBIGUOUS",
        message: `The line of ${macro} above ${quoted(symbol.name)} may or may not belong to it.`,
        hint: WITHOUT_SYMBOL,
        line: symbol.from + 1
      }
}

/** In Go and Rust the inside of a type holds only its fields. */
export const methodAmongFields = ({ language }: Outline, symbol: CodeSymbol, typed: string): Problem | undefined => {
  const place = language?.methodsOutside
  if (place === undefined || !["type", "struct", "enum"].includes(symbol.kind) || !place.start.test(typed))
    return undefined
  return invalidArgument(
    `A method cannot stand inside ${quoted(symbol.name)}.`,
    `Leave out body, and send ${place.form} as insert_after.`
  )
}

/** What the replacement kept or dropped without the caller typing so. */
export const notesOn = (
  { lines }: Outline,
  symbol: CodeSymbol,
  { kept, removed, code, span }: Replacement
): Array<string> => {
  const list = (decorators: ReadonlyArray<string>): string =>
    decorators.map((one) => clip(one.replace(/\s+/g, " "), 60)).join(", ")
  const old = lines.text.slice(symbol.code.start, symbol.code.end)
  const visibility = /^(?:export|pub|template|(?:private|protected)(?= def))\b/.exec(old)?.[0]
  const inner = symbol.innerDecorators.map(({ start, end }) => lines.text.slice(start, end))
  const gone = [...removed, ...inner.filter((decorator) => !withoutSpace(span.text).includes(withoutSpace(decorator)))]
  const name = wordsOf(symbol.name).at(-1)
  const notes = [
    ...(kept.length > 0 ? [`kept ${list(kept)}`] : []),
    ...(gone.length > 0 ? [`removed ${list(gone)}`] : []),
    ...(visibility && !wordsOf(code).includes(visibility) ? [`removed ${visibility}`] : []),
    ...(symbol.overloads > 0 && wordsOf(code).filter((word) => word === name).length < 2
      ? ["removed its overload signatures"]
      : [])
  ]
  return notes.length > 0 ? [`${symbol.name}: ${notes.join("; ")}`] : []
}
