/** What a caller should be told about the text that it sent for a symbol. */
import * as Effect from "effect/Effect"
import type { Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import { clip } from "../../text/display/clip.ts"
import { splice } from "../../text/splice.ts"
import type { Replacement } from "./edits.ts"
import { wordsOf } from "./lead.ts"
import { outlinesOf } from "./outline.ts"
import { ambiguity } from "./select.ts"
import type { CodeSymbol, Outline } from "./symbol.ts"

const EXTENSION_CODE = /^\s*(?:(?:unsafe )?impl\b|(?:pub\S* |const |async |unsafe )*fn )/m

/** In Rust a type's name picks the type, which cannot be meant by text that holds an `impl` or a method. */
export const meantForExtension = ({ symbols }: Outline, symbol: CodeSymbol, typed: string): Problem | undefined => {
  const keyword = { struct: /\b(?:struct|union)\b/, enum: /\benum\b/ }[symbol.kind]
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
  const name = wordsOf(lines.text.slice(symbol.nameRange.start, symbol.nameRange.end)).at(-1) ?? ""
  if (language && (code === "" || hasName)) return undefined
  const [after] = yield* Effect.orElseSucceed(outlinesOf([{ file, text: splice(lines, [span]).text }]), () => [])
  if (after === undefined) return undefined
  const end = span.start + span.text.length
  const declared = after.symbols.filter(({ nameRange: { start } }) => start >= span.start && start < end)
  const bindsName =
    /^(?:from|import|export|pub|use|using|const|let|var|val)\b/.test(code) && wordsOf(code).includes(name)
  const declares = language ? declared.length > 0 || bindsName : declared[0]?.from === symbol.from
  if (declares) return undefined
  return {
    code: "SUSPECT_CONTENT",
    message: `new would replace all of ${quoted(symbol.name)}, but has no ${language ? "declaration" : "heading at its top"}.`,
    hint: `${symbol.body ? "To replace only what is inside it, add body: true" : "Send the whole declaration"}. If it is meant, set allow to ["SUSPECT_CONTENT"].`,
    line: symbol.from + 1
  }
})

/** What the replacement kept or dropped without the caller typing so. */
export const notesOn = (
  { lines }: Outline,
  symbol: CodeSymbol,
  { kept, removed, code }: Replacement
): Array<string> => {
  const list = (decorators: ReadonlyArray<string>): string =>
    decorators.map((one) => clip(one.replace(/\s+/g, " "), 60)).join(", ")
  const old = lines.text.slice(symbol.code.start, symbol.code.end)
  const visibility = /^(?:export|pub)\b/.exec(old)?.[0]
  const notes = [
    ...(kept.length > 0 ? [`kept ${list(kept)}`] : []),
    ...(removed.length > 0 ? [`removed ${list(removed)}`] : []),
    ...(visibility && !wordsOf(code).includes(visibility) ? [`removed ${visibility}`] : []),
    ...(symbol.overloads > 0 && code.split(symbol.name.replace(/.*\./, "")).length <= 2
      ? ["removed its overload signatures"]
      : [])
  ]
  return notes.length > 0 ? [`${symbol.name}: ${notes.join("; ")}`] : []
}
