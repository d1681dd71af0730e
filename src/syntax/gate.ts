/** The syntax gate: a file that parsed must still parse. */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { clip } from "../text/display/clip.ts"
import { Lines } from "../text/lines.ts"
import { numbered } from "../text/display/listing.ts"
import { type Broken, SyntaxChecker } from "./checker.ts"
import { languageOf, mustParseWhenNew } from "./languages.ts"

interface Written {
  /** The file's name before the batch, and after it. */
  readonly path: string
  readonly file: string
  /** Nothing for a new file. */
  readonly before: string | undefined
  readonly after: string
}

const isChecked = ({ file, before, after }: Written): boolean => {
  const language = languageOf(file)
  return language !== undefined && before !== after && (before !== undefined || mustParseWhenNew(language))
}

const problemOf = (text: string, { line, column, message }: Broken): Problem => {
  const lines = new Lines(text)
  const at = Math.min(line, lines.count) - 1
  const shown = [at - 2, at - 1, at, at + 1]
    .filter((index) => index >= 0 && index < lines.count)
    .map((index) => numbered(lines, index, index === at ? column : 0))
  return {
    code: "SYNTAX_ERROR",
    message: [`The file would not parse at line ${line}, column ${column}: ${clip(message, 200)}`, ...shown].join("\n"),
    hint: 'These are the lines as they would be. Correct the new text; if it is meant, set allow to ["SYNTAX_ERROR"].',
    line
  }
}

/** The problem of each file that a batch would break. A file's old text is parsed only when its new text fails. */
export const findSyntaxErrors = Effect.fnUntraced(function* <File extends Written>(
  files: ReadonlyArray<File>
): Effect.fn.Return<Array<readonly [File, Problem]>, never, SyntaxChecker> {
  const { check } = yield* SyntaxChecker
  const checked = files.filter(isChecked)
  const verdicts = yield* check(checked.map(({ file, after }) => ({ file, text: after })))
  const broken = checked.flatMap((written, which) => {
    const verdict = verdicts[which]
    return verdict?.kind === "broken" ? [[written, problemOf(written.after, verdict)] as const] : []
  })
  const earlier = yield* check(
    broken.map(([{ path, file, before }]) => ({ file: languageOf(path) ? path : file, text: before ?? "" }))
  )
  return broken.filter(([{ before }], which) => before === undefined || earlier[which]?.kind === "parses")
})
