/** `prepend`: whole lines at the top of files, below the lines that must stay first. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { note, splice } from "../plan/edits.ts"
import { withoutBom } from "../text/encoding/codec.ts"
import { asWholeLines, Lines, typedLines } from "../text/lines.ts"
import { defineOperation } from "./definition.ts"
import { common, fileOrGlobs } from "./fields.ts"
import { forEachSelected } from "./selection.ts"

/** Rust's `#![…]` is an attribute, and no shebang. */
const SHEBANG = /^#!(?!\s*\[)/
/** The encoding line of Python (PEP 263) and Ruby. It counts on the first two lines alone. */
const ENCODING = /^[ \t\f]*#.*?coding[:=][ \t]*[-\w.]+/
/** An opening that must stay first. The rest of its line stays with it, unless that starts something else. */
const OPENING = /^(?:<\?xml\s[^>]*\?>|@charset "[^"]*";)(?:[ \t]*\r?\n)?|^<\?php\b(?:(?:(?!\?>|\/\*|<<<).)*\r?\n)?/i

/** The offset at which a header may start. */
const headerStart = (lines: Lines): number => {
  const first = lines.at(0).slice(0, 500)
  if (/^\s*(?:#|$)/.test(first) && ENCODING.test(lines.at(1).slice(0, 500))) return lines.start(2)
  const start = SHEBANG.test(first) || ENCODING.test(first) ? lines.start(1) : 0
  return start + (OPENING.exec(lines.text.slice(start, start + 1000))?.[0].length ?? 0)
}

const standsAt = (lines: Lines, offset: number, header: ReadonlyArray<string>): boolean => {
  const first = lines.indexAt(offset)
  const fits = lines.start(first) === offset && first + header.length <= lines.count
  return fits && header.every((line, at) => line === lines.at(first + at))
}

/** A header that repeats the lines which stay first would give the file a second shebang or `<?php`. */
const withoutOpening = (content: string, opening: string): string => {
  const header = new Lines(content)
  const differs = typedLines(opening).findIndex((line, at) => line !== header.at(at))
  return content.slice(header.start(differs === -1 ? typedLines(opening).length : differs))
}

const COMMENTS = /^(?:\s|\/\/.*|#.*|\/\*[^]*?\*\/)*/
/** What means something only as the first code of a file. */
const FIRST_CODE = [
  { name: "docstring", file: /\.pyi?$/, code: /^[ru]?["']/i },
  { name: "directive", file: /\.[cm]?[jt]sx?$/, code: /^["']use \w/ }
]

const codeOf = (text: string): string => text.slice(0, 20_000).replace(COMMENTS, "")

/** The name of what a header with code in it would put out of effect. */
const displacedBy = (header: string, file: string, text: string): string | undefined => {
  const code = codeOf(header)
  if (code === "") return undefined
  const first = FIRST_CODE.find((one) => one.file.test(file) && one.code.test(codeOf(text)))
  return first?.name === "directive" && first.code.test(code) ? undefined : first?.name
}

export const prepend = defineOperation({
  schemas: [Schema.Struct({ op: Schema.Literal("prepend"), ...fileOrGlobs, content: Schema.String, ...common })],
  usage: "prepend {file or include, content}: below any shebang",
  meaning:
    "Adds whole lines at the top, below a BOM, a shebang, an encoding line, `<?xml` or `<?php`. A file that starts with them already is left alone.",
  resolve: (operations, tree) =>
    forEachSelected(operations, tree, ({ origin, content: typed }, selected) => {
      const { lines, charset } = selected.source
      const whole = charset.bom ? withoutBom(typed) : typed
      const below = headerStart(lines)
      const content = withoutOpening(whole, lines.text.slice(0, below))
      const isThere = standsAt(lines, below, typedLines(content)) || standsAt(lines, 0, typedLines(whole))
      const start = SHEBANG.test(content) && !SHEBANG.test(lines.at(0)) ? 0 : below
      const text = asWholeLines(content, lines.count > 0 ? lines.endingNear(lines.indexAt(start)) : undefined)
      const span = { origin, start, end: start, text, wholeLines: true, order: -2 }
      const displaced = isThere ? undefined : displacedBy(content, selected.file, lines.text)
      return [
        splice(selected, selected.source, isThere ? [] : [span]),
        ...(displaced ? [note(selected, `its ${displaced} is no longer the first code, and so has no effect`)] : [])
      ]
    }).pipe(Effect.map((results) => results.flat()))
})
