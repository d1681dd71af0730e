/** The syntax gate: a batch may not give a file a fault that it did not have. */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { surplus } from "../model/group.ts"
import { clip } from "../text/display/clip.ts"
import { numbered } from "../text/display/listing.ts"
import { Lines } from "../text/lines.ts"
import { type Fault, PARSES, type ParseResult, SyntaxChecker } from "./checker.ts"
import { dialectOf, isBesideMacro } from "./dialects.ts"
import { isStrictJson, languageOf } from "./languages.ts"

interface Written {
  /** The file's name before the batch. */
  readonly path: string
  /** Its name after the batch. */
  readonly file: string
  /** Nothing for a new file. */
  readonly before: string | undefined
  readonly after: string
}

const syntaxError = (text: string, { line, column, message }: Fault, isCertain: boolean): Problem => {
  const lines = new Lines(text)
  const at = Math.min(line, lines.count) - 1
  const shown = (isCertain ? [at - 2, at - 1, at, at + 1] : [at])
    .filter((index) => index >= 0 && index < lines.count)
    .map((index) => numbered(lines, index, index === at ? column : 0))
  const heading = `The file ${isCertain ? "would" : "may"} not parse at line ${line}, column ${column}`
  return {
    code: "SYNTAX_ERROR",
    message: [`${heading}: ${clip(message, 200)}`, ...shown].join("\n"),
    line,
    ...(isCertain
      ? {
          hint: 'These are the lines as they would be. Correct the new text; if it is meant, set allow to ["SYNTAX_ERROR"].'
        }
      : { hint: "Look at the line. If the file's own reader takes it, nothing is wrong.", severity: "warning" })
  }
}

export const notChecked = (reason: string): Problem => ({
  code: "NOT_CHECKED",
  message: `Its syntax was not checked: ${reason}.`,
  hint: "Check it with the project's own tools.",
  severity: "warning"
})

/** All of a text's faults, or nothing if it could not be read to its end. */
const faultsOf = (result: ParseResult): ReadonlyArray<Fault> | undefined => {
  switch (result.kind) {
    case "parses":
      return []
    case "broken":
    case "doubtful":
      return result.faults
    case "unknown":
      return undefined
  }
}

/** Edits move faults, so one is new only if its message has become more frequent. The text of its line tells which. */
const firstNewFault = (
  { before = "", after }: Written,
  older: ReadonlyArray<Fault>,
  faults: ReadonlyArray<Fault>
): Fault | undefined => {
  const messageOf = ({ message }: Fault): string => message
  const keyed = (text: string, found: ReadonlyArray<Fault>): Array<{ fault: Fault; key: string }> => {
    const lines = new Lines(text)
    const sourceOf = ({ line }: Fault): string => lines.at(line - 1).slice(0, 200)
    return found.map((fault) => ({ fault, key: fault.message + sourceOf(fault).trim() }))
  }
  const grown = new Set(surplus(faults, older, messageOf).map(messageOf))
  const onNewLines = surplus(keyed(after, faults), keyed(before, older), ({ key }) => key)
  return onNewLines.find(({ fault }) => grown.has(fault.message))?.fault
}

/** Files named .json or .yaml are often something looser, so only an earlier version proves that one should parse. */
const mustParseWhenNew = (file: string, isWellFormed: boolean): boolean => {
  const language = languageOf(file)
  return language === "json" ? isWellFormed || isStrictJson(file) : language !== "yaml"
}

/** `earlier` is the result for the file's old text, if it had one. */
const problemOf = (written: Written, result: ParseResult, earlier: ParseResult | undefined): Problem | undefined => {
  const { file, after } = written
  if (result.kind === "parses") return undefined
  if (result.kind === "unknown") return result.reason === undefined ? undefined : notChecked(result.reason)

  const dialect = result.kind === "broken" ? dialectOf({ file, text: after }, result) : undefined
  if (dialect && !result.faults) return notChecked(`it is ${dialect}`)

  // A file that arrives from a name with no language is as new to this language as a created one.
  const isNew = earlier === undefined || (earlier.kind === "unknown" && earlier.reason === undefined)
  // An old text that could not be checked may have had the fault already, so the fault only warns.
  const isUnproven = !isNew && earlier.kind === "unknown"
  const older = isNew || isUnproven ? [] : faultsOf(earlier)
  if (older === undefined) return undefined

  const fault = result.kind === "broken" && !result.faults ? result : firstNewFault(written, older, result.faults ?? [])
  // An edited file's earlier text shows which faults its macros cause. A new file has no such text.
  if (fault && isNew && isBesideMacro({ file, text: after }, fault)) return notChecked("it uses macros")
  const mustParse = isNew ? mustParseWhenNew(file, result.faults !== undefined) : !isUnproven
  return fault && syntaxError(after, fault, result.kind === "broken" && mustParse && !dialect)
}

/** The problem of each file that a batch would break or leave unchecked. An old text is parsed only if the new one fails. */
export const findSyntaxErrors = Effect.fnUntraced(function* <File extends Written>(
  files: ReadonlyArray<File>
): Effect.fn.Return<Array<readonly [File, Problem]>, never, SyntaxChecker> {
  const { check } = yield* SyntaxChecker
  const changed = files.filter(({ path, file, before, after }) => before !== after || path !== file)
  const results = yield* check(changed.map(({ file, after }) => ({ file, text: after })))
  if (results.every(({ kind }) => kind === "parses")) return []
  const checked = changed.map((written, index) => ({ written, result: results[index] ?? PARSES }))
  const faulty = checked.filter(
    ({ written, result }) => written.before !== undefined && (result.kind === "broken" || result.kind === "doubtful")
  )
  const olderResults = yield* check(faulty.map(({ written }) => ({ file: written.path, text: written.before ?? "" })))
  const earlier = new Map(faulty.map(({ written }, index) => [written, olderResults[index]]))
  return checked.flatMap(({ written, result }) => {
    const problem = problemOf(written, result, earlier.get(written))
    return problem ? [[written, problem] as const] : []
  })
})
