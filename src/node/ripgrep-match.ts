/** Matches a regular expression in texts that are in memory, with ripgrep: its time is linear, and it can be killed. */
import { randomUUID } from "node:crypto"
import { writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Refusal } from "../model/diagnostic.ts"
import { sumOf } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import type { RegexMatch } from "../text/regex.ts"
import { badPattern, type TextPattern } from "../workspace/finder.ts"
import { expressionOf, ripgrep, withinSearchTime } from "./ripgrep.ts"
import { temporaryFolder } from "./temporary-folder.ts"

/** Where the bytes are not whole characters, ripgrep gives `bytes` in place of `text`. */
const Printed = Schema.Struct({ text: Schema.optionalKey(Schema.String) })

const MatchMessage = Schema.Struct({
  data: Schema.Struct({
    path: Printed,
    absolute_offset: Schema.Number,
    submatches: Schema.Array(Schema.Struct({ start: Schema.Number, end: Schema.Number, replacement: Printed }))
  })
})

const decodeMessage = Schema.decodeUnknownSync(Schema.fromJsonString(MatchMessage))

const runOnFiles = Effect.fnUntraced(function* (texts: ReadonlyArray<string>, args: ReadonlyArray<string>) {
  if (texts.length <= 1) return yield* ripgrep(".", [...args, "--multiline", "-"], texts.join(""))
  const folder = yield* Effect.mapError(
    temporaryFolder((made) => texts.forEach((text, index) => writeFileSync(join(made, String(index)), text))),
    ({ cause }) =>
      new Refusal({
        code: "IO_ERROR",
        message: `A pattern that spans lines needs temporary files: ${String(cause)}.`,
        hint: `Check that ${tmpdir()} can be written.`
      })
  )
  return yield* ripgrep(folder, [...args, "--multiline", "--no-ignore", "./"])
}, Effect.scoped)

/** Gives the function that turns rising UTF-8 offsets into offsets of `text`, or into -1 inside a character. */
const offsetConverter = (text: string): ((byte: number) => number) => {
  let bytes = 0
  let offset = 0
  return (byte) => {
    while (bytes < byte && offset < text.length) {
      const point = text.codePointAt(offset) ?? 0
      bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4
      offset += point < 0x10000 ? 1 : 2
    }
    return bytes === byte ? offset : -1
  }
}

export interface MatchOptions {
  readonly groups: ReadonlyArray<number>
  readonly flags?: ReadonlyArray<string>
}

/** Texts that are matched line by line can share one stream. No separator would stop a match that spans lines. */
const runOnTexts = Effect.fnUntraced(function* (
  texts: ReadonlyArray<string>,
  pattern: TextPattern,
  flags: ReadonlyArray<string>
) {
  if (pattern.pattern.includes("\0")) return yield* badPattern("no text file holds NUL.")
  const { source, spansLines } = expressionOf(pattern)
  const args = [...flags, "--text", "--encoding=none", `--regexp=${source}`]
  const inputs = texts.map((text) => (spansLines || text === "" || text.endsWith("\n") ? text : `${text}\n`))
  const { stdout } = yield* spansLines ? runOnFiles(inputs, args) : ripgrep(".", [...args, "-"], inputs.join(""))
  return { inputs, spansLines, stdout }
})

/** The matches in each text. One that starts or ends inside a character has -1 there. */
export const matchTexts = Effect.fnUntraced(function* (
  texts: ReadonlyArray<string>,
  pattern: TextPattern,
  { groups, flags = [] }: MatchOptions
): Effect.fn.Return<Array<Array<RegexMatch>>, Refusal> {
  const separator = randomUUID()
  const replacement = `--replace=${groups.map((group) => `\${${group}}`).join(separator)}`
  const { inputs, spansLines, stdout } = yield* runOnTexts(texts, pattern, [...flags, "--json", replacement])

  const results = inputs.map((text) => ({
    matches: new Array<RegexMatch>(),
    size: Buffer.byteLength(text),
    toOffset: offsetConverter(text)
  }))
  let index = 0
  let base = 0
  for (const line of stdout.split("\n")) {
    if (!line.startsWith('{"type":"match"')) continue
    const { path, absolute_offset: offset, submatches } = decodeMessage(line).data
    if (spansLines) index = inputs.length === 1 ? 0 : Number(path.text?.slice("./".length))
    else while (offset >= base + (results[index]?.size ?? Infinity)) base += results[index++]?.size ?? 0
    const result = results[index]
    for (const { start, end, replacement: printed } of submatches) {
      result?.matches.push({
        start: result.toOffset(offset - base + start),
        end: printed.text === undefined ? -1 : result.toOffset(offset - base + end),
        captures: printed.text?.split(separator) ?? []
      })
    }
  }
  return results.map(({ matches }) => matches)
}, withinSearchTime)

const countMatches = Effect.fnUntraced(function* (texts: ReadonlyArray<string>, pattern: TextPattern) {
  const { stdout } = yield* runOnTexts(texts, pattern, ["--count-matches"])
  return sumOf([...stdout.matchAll(/\0(\d+)/g)], ([, count]) => Number(count))
}, withinSearchTime)

/** `Finder`'s `match`. It refuses a match that cuts a character, since replacing that would corrupt the file. */
export const matchForEdit = Effect.fnUntraced(function* (
  texts: ReadonlyArray<string>,
  pattern: TextPattern,
  groups: ReadonlyArray<number>
): Effect.fn.Return<Array<Array<RegexMatch>>, Refusal> {
  // A match takes a kilobyte to print and read, and one line can hold millions, so they are counted first.
  const mayBeTooMany = sumOf(texts, ({ length }) => length + 1) > LIMITS.batchEdits
  if (mayBeTooMany && (yield* countMatches(texts, pattern)) > LIMITS.batchEdits) {
    const message = `old has more than ${LIMITS.batchEdits} matches, which is the limit for a batch.`
    return yield* new Refusal({ code: "LIMIT_EXCEEDED", message, hint: "Narrow include, or split the batch." })
  }
  const found = yield* matchTexts(texts, pattern, { groups })
  if (found.flat().every(({ start, end }) => start >= 0 && end >= 0)) return found
  return yield* badPattern("it matches between the bytes of one character. Make it match at least one character.")
})
