/** The identifier that a call names: a symbol's declaration, or a word on a line. */
import * as Effect from "effect/Effect"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { orRefuse, type TextFile } from "../plan/tree.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findSymbol } from "../syntax/symbols/select.ts"
import { clip } from "../text/display/clip.ts"
import { faultOfName, occurrencesOf } from "./names.ts"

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

const bySymbol = Effect.fnUntraced(function* (
  { at, lines }: TextFile,
  language: string,
  selector: Selector & { readonly symbol: string }
): Effect.fn.Return<Start, Refusal> {
  const symbol = yield* orRefuse(findSymbol(yield* outlineOf({ file: at.path, text: lines.text }), selector))
  const { start, end } = symbol.nameRange
  // A private name's "#" and the quotes around a key stay as they are.
  const name = lines.text.slice(start, end).replace(/^(?:r?#|["'])|["']$/g, "")
  if (selector.old !== undefined && selector.old !== name) {
    const hint = "Send symbol for a declaration, or old and line for any identifier, not both."
    return yield* new Refusal(
      invalidArgument(`The symbol's name is ${quoted(name)}, not ${quoted(selector.old)}.`, hint)
    )
  }
  if (faultOfName(language, name, true) !== undefined) {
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
