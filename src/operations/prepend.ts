/** `prepend`: whole lines at the top of files, below what only works there. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { note, type Resolution, splice } from "../plan/edits.ts"
import { defineOperation } from "../resolvers/definition.ts"
import { common, fileOrGlobs } from "../resolvers/fields.ts"
import { forEachSelected, type Selected } from "../resolvers/selection.ts"
import { openingEnd, preambleEnd, type PreambleKind, preambleOf, SHEBANG } from "../syntax/preamble.ts"
import { withoutBom } from "../text/encoding/codec.ts"
import { asWholeLines, isBlank, Lines, typedLines } from "../text/lines.ts"

/** Lines of the content that go to one place. */
interface Part {
  readonly kind: PreambleKind
  readonly text: string
}

/** Content that repeats the lines which stay first would give the file a second shebang or `<?php`. */
const withoutOpening = (content: string, opening: string): string => {
  const header = new Lines(content)
  const differs = typedLines(opening).findIndex((line, at) => line !== header.at(at))
  return content.slice(header.start(differs === -1 ? typedLines(opening).length : differs))
}

/** The content's own preamble only works at the top too, so each kind in it is placed apart from the code. */
const partsOf = (content: string, file: string, model: Lines): Array<Part> => {
  const lines = new Lines(asWholeLines(content, undefined))
  const { items, hasCode } = preambleOf(lines, file, model)
  const cuts = [{ kind: "header", end: openingEnd(lines) } as const, ...(hasCode ? items : [])]
  const parts: Array<Part> = []
  let at = 0
  for (const { kind, end } of [...cuts, { kind: hasCode ? "code" : "pragma", end: lines.text.length } as const]) {
    if (end <= at || lines.text[end - 1] !== "\n") continue
    const text = lines.text.slice(at, end)
    const previous = parts.at(-1)?.kind === kind || isBlank(text) ? parts.pop() : undefined
    parts.push({ kind: previous?.kind ?? kind, text: (previous?.text ?? "") + text })
    at = end
  }
  return parts
}

const standsAt = (lines: Lines, offset: number, typed: ReadonlyArray<string>): boolean => {
  const first = lines.indexAt(offset)
  const fits = lines.start(first) === offset && first + typed.length <= lines.count
  return fits && typed.every((line, at) => line === lines.at(first + at))
}

const afterBlankLine = ({ text }: Lines, offset: number): number =>
  offset + (/^[ \t]*\r?\n/.exec(text.slice(offset, offset + 200))?.[0].length ?? 0)

const prependTo = (selected: Selected, typed: string): Resolution => {
  const { origin, source } = selected
  const { lines, charset } = source
  const file = source.at.path
  const whole = charset.bom ? withoutBom(typed) : typed
  if (standsAt(lines, 0, typedLines(whole))) return [splice(selected, source, [])]
  const opening = openingEnd(lines)
  const { items } = preambleOf(lines, file)
  const places = [opening, ...items.flatMap(({ start, end }) => [start, end, afterBlankLine(lines, end)])]
  const missing = partsOf(withoutOpening(whole, lines.text.slice(0, opening)), file, lines).filter(({ text }) => {
    const wanted = typedLines(text)
    return !places.some((place) => standsAt(lines, place, wanted))
  })
  let start = 0
  const spans = missing.map(({ kind, text }) => {
    const below = SHEBANG.test(text) && !SHEBANG.test(lines.at(0)) ? 0 : preambleEnd(lines, file, kind)
    // The blank line that sets a preamble off stays with it, unless the content brings its own.
    start = Math.max(start, below > opening && !/^\s*\n/.test(text) ? afterBlankLine(lines, below) : below)
    const ending = lines.count > 0 ? lines.endingNear(lines.indexAt(start)) : undefined
    return { origin, start, end: start, text: asWholeLines(text, ending), wholeLines: true, order: -2 }
  })
  // Without its semicolon, a directive would be called or indexed by a line that starts with a bracket.
  const last = items.at(-1)
  const quoted =
    last?.kind === "directive" ? /^(["']).*?\1(?![ \t]*;)/.exec(lines.text.slice(last.start, last.end)) : null
  if (last && quoted && missing.some(({ kind, text }) => kind === "code" && /^\s*[([`]/.test(text))) {
    const end = last.start + quoted[0].length
    spans.push({ origin, start: end, end, text: ";", wholeLines: false, order: -3 })
  }
  const displaces = [missing, items].every((all) => all.some(({ kind }) => kind === "docstring"))
  return [
    splice(selected, source, spans),
    ...(displaces ? [note(selected, "its old docstring is no longer the first code, and so has no effect")] : [])
  ]
}

export const prepend = defineOperation({
  schemas: [Schema.Struct({ op: Schema.Literal("prepend"), ...fileOrGlobs, content: Schema.String, ...common })],
  usage: "prepend {file or include, content}: below any shebang; code goes below directives and docstring",
  meaning:
    "Adds whole lines at the top, below a BOM, a shebang, an encoding line, `<?xml`, `<?php` or front matter. Code also goes below what only works at the top, such as directives, pragmas, a docstring, `__future__` or a package clause. A file that has the lines there already is left alone.",
  resolve: (operations, tree) =>
    Effect.map(
      forEachSelected(operations, tree, ({ content }, selected) => prependTo(selected, content)),
      (results) => results.flat()
    )
})
