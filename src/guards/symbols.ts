/** Names the symbols that a batch removes, and refuses an edit by symbol that declares one a second time. */
import * as Effect from "effect/Effect"
import { MIB } from "../model/limits.ts"
import { quoted } from "../model/names.ts"
import { type Finding, finding, type Note, note } from "../plan/edits.ts"
import type { Outcome } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { grammarOf } from "../syntax/grammars.ts"
import { apparentChanges, newDuplicates, removedSymbols, type SymbolSpan } from "../syntax/symbols/changes.ts"
import { hasSymbols, outlinesOf } from "../syntax/symbols/outline.ts"
import type { CodeSymbol, Outline } from "../syntax/symbols/symbol.ts"
import type { EditSpan } from "../text/anchors/spans.ts"
import { someOf } from "../text/display/clip.ts"

/** The notes are optional, so only this much is examined for them, and a large batch is not slowed down. */
const EXAMINED = { spans: 2000, files: 20, chars: MIB / 2 }
const NAMED = 12

interface Edited {
  readonly outcome: Outcome
  readonly file: string
  readonly before: string
  readonly after: string
  readonly spans: ReadonlyArray<EditSpan & Partial<SymbolSpan>>
}

const editedOf = (outcome: Outcome): Array<Edited> => {
  const { text, replacements = [] } = outcome
  if (text === undefined || !hasSymbols(text.path)) return []
  const spans: Edited["spans"] = replacements.at(-1)?.spans ?? []
  const before = replacements.at(-1)?.lines.text ?? ""
  return before === "" ? [] : [{ outcome, file: text.path, before, after: text.after, spans }]
}

/** Whether only a parse of the result can tell what the spans do to the file's symbols. */
const needsParse = ({ file, before, spans }: Edited): boolean => {
  const typed = spans.filter((span) => !span.removes && !span.moves && !span.renames && !span.relocates)
  const { gone, added } = apparentChanges({ text: before, isMarkdown: grammarOf(file) === "markdown" }, typed)
  const bySymbol = typed.some((span) => span.bySymbol)
  return (
    gone.length > 0 || typed.some((span) => span.mayRemove) || (bySymbol && added.some((name) => before.includes(name)))
  )
}

const removalNote = ({ outcome }: Edited, removed: ReadonlyArray<CodeSymbol>): Array<Finding | Note> => {
  const names = [...new Set(removed.map(({ name, kind, signature }) => (kind === "impl" ? signature : name)))]
  return names.length > 0 ? [note(outcome.target.edit, `removed ${someOf(names, NAMED)}`)] : []
}

const compare = (edited: Edited, before: Outline, after: Outline): Array<Finding | Note> => {
  const { outcome, spans } = edited
  const moved = new Set(spans.map(({ moves, renames, start }) => (renames ? start : moves?.nameRange.start)))
  // Where the new text does not parse, a symbol may only seem to be gone.
  const isReadable = after.errorLine === undefined || before.errorLine !== undefined
  const removed = isReadable ? removedSymbols(before, after) : spans.flatMap(({ removes }) => removes ?? [])
  const duplicates = newDuplicates(before, after).flatMap(({ name, nameRange, from }) => {
    const word = after.lines.text.slice(nameRange.start, nameRange.end)
    const culprit = spans.find(({ bySymbol, text }) => bySymbol && text.includes(word))
    if (culprit === undefined) return []
    return finding(
      { origin: culprit.origin, file: outcome.target.edit.file },
      {
        code: "SUSPECT_CONTENT",
        message: `${quoted(name)} would be declared twice, the second time at line ${from + 1}.`,
        hint: 'To replace the one that is there, name it as symbol and send new. If it is meant, set allow to ["SUSPECT_CONTENT"].'
      }
    )
  })
  return [
    ...duplicates,
    ...removalNote(
      edited,
      removed.filter(({ nameRange }) => !moved.has(nameRange.start))
    )
  ]
}

export const symbols: Guard = Effect.fnUntraced(function* (outcomes) {
  const edited = outcomes.flatMap(editedOf)
  let spansLeft = EXAMINED.spans
  let filesLeft = EXAMINED.files
  let charsLeft = EXAMINED.chars
  const parsed = edited.filter((file) => {
    spansLeft -= file.spans.length
    const isDue =
      file.spans.some(({ bySymbol }) => bySymbol) ||
      (spansLeft >= 0 && filesLeft > 0 && file.before.length <= charsLeft)
    if (!isDue || !needsParse(file)) return false
    filesLeft--
    charsLeft -= file.before.length
    return true
  })
  const texts = parsed.flatMap(({ file, before, after }) => [before, after].map((text) => ({ file, text })))
  const outlines = yield* Effect.catch(outlinesOf(texts), (error) =>
    Effect.as(Effect.logDebug("The symbols that the batch removes are not named.", error), [])
  )
  const compared = new Map(parsed.map((file, at) => [file, outlines.slice(2 * at, 2 * at + 2)]))
  return edited.flatMap((file) => {
    const [before, after] = compared.get(file) ?? []
    return before && after
      ? compare(file, before, after)
      : removalNote(
          file,
          file.spans.flatMap(({ removes }) => removes ?? [])
        )
  })
})
