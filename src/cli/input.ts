/** Reads a command's input from a file or stdin. Windows tools often save it with a BOM, or as UTF-16. */
import { readFile } from "node:fs/promises"
import { buffer } from "node:stream/consumers"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { decodeText } from "../text/encoding/codec.ts"

/** A `Refusal` that reaches the top of a command is a misuse of it. */
export const misuse = badArgument

const reason = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** "-" is stdin. */
export const readInput = Effect.fnUntraced(function* (file: string): Effect.fn.Return<string, Refusal> {
  const name = file === "-" ? "stdin" : file
  const bytes = yield* Effect.tryPromise({
    try: () => (file === "-" ? buffer(process.stdin) : readFile(file)),
    catch: (error) => misuse(`${name} cannot be read: ${reason(error).split(", ")[0]}.`)
  })
  const decoded = decodeText(bytes)
  if (Result.isFailure(decoded))
    return yield* misuse(`${name} is not UTF-8, nor UTF-16 with a BOM.`, "Save it as UTF-8.")
  return decoded.success.text.trim() === "" ? yield* misuse(`${name} is empty.`) : decoded.success.text
})

export const parseJson = (text: string): Effect.Effect<unknown, Refusal> =>
  Effect.try({
    try: (): unknown => JSON.parse(text),
    catch: (error) => misuse(`The JSON cannot be read: ${reason(error)}.`)
  })
