/** Runs the bundled ripgrep. */
import * as Effect from "effect/Effect"
import { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { clip } from "../text/display/clip.ts"
import { escapeLiteral, parseRegex } from "../text/regex.ts"
import { badPattern, searchTimeout, type TextPattern } from "../workspace/finder.ts"
import { type ProgramOutput, runProgram } from "./process.ts"

const ALWAYS = [
  "--no-config",
  "--no-ignore-messages",
  "--stats",
  "--crlf",
  "--null",
  "--with-filename",
  "--path-separator=/"
]

/** How the statistics end, as text and as JSON. Only they show that a run which printed no match was a whole run. */
const FINISHED = /(?:seconds(?: total)?|"type":"summary"\})\s*$/

const cannotRun = (why: string): Refusal =>
  new Refusal({
    code: "IO_ERROR",
    message: `ripgrep failed: ${clip(why, 300)}.`,
    hint: "Try a narrower search. If every search fails, install editset again with its optional dependencies."
  })

export const ripgrep = Effect.fnUntraced(function* (
  cwd: string,
  args: ReadonlyArray<string>,
  stdin?: string
): Effect.fn.Return<ProgramOutput, Refusal> {
  const { rgPath } = yield* Effect.tryPromise({
    try: () => import("@vscode/ripgrep"),
    catch: (error) => cannotRun(String(error))
  })
  const output = yield* Effect.mapError(
    runProgram({ command: rgPath, args: [...ALWAYS, ...args], cwd, stdin }),
    ({ message }) => cannotRun(message)
  )
  const { code, stdout, stderr } = output
  if (code !== null && code <= 2 && FINISHED.test(stdout.slice(-100))) return output
  if (code !== 2 || !/^rg: .*(?:regex|pattern|PCRE2)/.test(stderr)) {
    return yield* cannotRun(
      stderr.trim() || (code === null ? "it was killed" : `it exited with code ${code} and no result`)
    )
  }
  // The rest of a parse error shows the pattern as we passed it, which is not what the caller wrote.
  return yield* badPattern(`${clip(/^error: (.*)/m.exec(stderr)?.[1] ?? stderr.slice(4).split("\n")[0] ?? "", 300)}.`)
})

export const withinSearchTime = <A, R>(work: Effect.Effect<A, Refusal, R>): Effect.Effect<A, Refusal, R> =>
  Effect.timeoutOrElse(work, { duration: LIMITS.searchMs, orElse: () => Effect.fail(searchTimeout()) })

/** A regular expression on one line, as ripgrep is given it. */
export interface Expression {
  readonly source: string
  /** It needs `--multiline`. */
  readonly spansLines: boolean
}

/** With `--crlf`, `^` holds after a CR only if no LF follows. */
const BARE_RETURN = String.raw`\r^`

export const expressionOf = ({ pattern, isRegex, word }: TextPattern): Expression => {
  const { source, spansLines } = isRegex
    ? parseRegex(pattern)
    : { source: escapeLiteral(pattern, BARE_RETURN), spansLines: /[\r\n]/.test(pattern) }
  // `--word-regexp` would also forbid a word character beside an end of the match that is punctuation.
  const bounded = word ? String.raw`(?:\b{start-half}|\b)(?:${source})(?:\b{end-half}|\b)` : source
  // Unless a pattern can match LF, ripgrep goes line by line after all, and hides the CR of a CRLF. This branch never matches.
  return { spansLines, source: spansLines ? String.raw`(?:${bounded})|\n\A` : bounded }
}
