/** Sets and removes keys of a file of any size. A small one is parsed whole, and of a large one only an excerpt. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import type { Problem } from "../model/diagnostic.ts"
import { MIB } from "../model/limits.ts"
import { runSteps, type Steps } from "../model/steps.ts"
import { SyntaxChecker } from "../syntax/checker.ts"
import type { Span } from "../text/splice.ts"
import { type EditedKeys, editKeys, type KeyChange, notValid } from "./edit-keys.ts"
import { type Excerpt, excerptOf } from "./excerpt.ts"
import { type Format, KeyError } from "./format.ts"
import { spansOfWhole } from "./gaps.ts"

export interface EditedFile extends Pick<EditedKeys, "effective" | "problems"> {
  readonly spans: ReadonlyArray<Span>
}

/** Up to this length, parsing a whole text takes a few milliseconds and megabytes. */
const SMALL_TEXT = 32 * 1024

const pastLimit = (message: string): Problem => ({
  code: "LIMIT_EXCEEDED",
  message,
  hint: "Edit its lines with replace or substitute."
})

/** An outline is only right for a valid text, and the parser will not see what is cut out. */
const problemOfWhole = Effect.fnUntraced(function* (format: Format, text: string) {
  if (text.length > format.maxBytes)
    return pastLimit(`The limit for a ${format.name} file whose keys are changed is ${format.maxBytes / MIB} MiB.`)
  const checker = yield* Effect.serviceOption(SyntaxChecker)
  const [result] = Option.isSome(checker) ? yield* checker.value.check([{ file: `a.${format.extension}`, text }]) : []
  if (result?.kind === "broken" && !result.faults) return notValid(format, `${result.message} at line ${result.line}`)
  return result?.kind === "unknown" && result.reason
    ? pastLimit(`The file cannot be read as ${format.name}: ${result.reason}.`)
    : undefined
})

function* tryExcerpt(...given: Parameters<typeof excerptOf>): Steps<Result.Result<Excerpt, Problem>> {
  try {
    return Result.succeed(yield* excerptOf(...given))
  } catch (error) {
    if (error instanceof KeyError) return Result.fail(error)
    if (error instanceof RangeError)
      return Result.fail(pastLimit("The file nests too deeply, or a string is too long."))
    throw error
  }
}

const partToParse = Effect.fnUntraced(function* (
  format: Format,
  text: string,
  changes: ReadonlyArray<KeyChange>
): Effect.fn.Return<Result.Result<Excerpt, Problem>> {
  if (text.length <= SMALL_TEXT) return Result.succeed({ text, gaps: [] })
  const problem = yield* problemOfWhole(format, text)
  return problem ? Result.fail(problem) : yield* runSteps(tryExcerpt(format, text, changes))
})

export const editFile = Effect.fnUntraced(function* (
  format: Format,
  text: string,
  changes: ReadonlyArray<KeyChange>
): Effect.fn.Return<EditedFile> {
  const part = yield* partToParse(format, text, changes)
  if (Result.isFailure(part)) {
    // The problem is the file's, so it is told once, however many keys there are.
    const problems = changes.slice(0, 1).map((change) => ({ change, problem: part.failure }))
    return { spans: [], effective: [], problems }
  }
  const edited = yield* runSteps(editKeys(format, part.success, changes))
  return { spans: spansOfWhole(text, edited), effective: edited.effective, problems: edited.problems }
})
