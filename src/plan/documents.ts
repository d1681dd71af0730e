/** A `Document` is one file whose content changes, with all the changes that name it, read once. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import { editsOf } from "../model/change.ts"
import { type Problem, Refusal } from "../model/diagnostic.ts"
import type { FileState } from "../model/plan.ts"
import { BOM, type Charset, charsetOf, decodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { readBytes, requireFile } from "../workspace/read.ts"
import { fileStateOf } from "../workspace/state.ts"
import { identityOf, type Target } from "./targets.ts"

export type Targets = readonly [Target, ...Array<Target>]

export interface Document {
  readonly targets: Targets
  /** Nothing for a new file. */
  readonly before: FileState | undefined
  /** The file that a copy starts from. `lines` and `charset` are then its. */
  readonly source: FileState | undefined
  /** Empty for a new file, and for a binary one that is overwritten. */
  readonly lines: Lines
  readonly charset: Charset
}

/** The targets of content changes, file by file: two spellings or links of one file are one file. */
export const groupByFile = (targets: ReadonlyArray<Target>): Array<Targets> => {
  const groups = new Map<string, [Target, ...Array<Target>]>()
  for (const target of targets) {
    const key = identityOf(target.at)
    if (!groups.get(key)?.push(target)) groups.set(key, [target])
  }
  return [...groups.values()]
}

const NO_BYTES = new Uint8Array()

const labelOf = (targets: Targets): Result.Result<string | undefined, Problem> => {
  const labels = new Set(targets.flatMap(({ change }) => change.encoding ?? []))
  return Result.flatMap(Result.all([...labels].map((label) => charsetOf(NO_BYTES, label))), (charsets) => {
    const names = [...new Set(charsets.map(({ name }) => name))]
    if (names.length <= 1) return Result.succeed(names[0])
    const message = `Operations on one file name different encodings: ${names.join(", ")}.`
    return Result.fail<Problem>({ code: "ENCODING_MISMATCH", message, hint: "Give them the same encoding." })
  })
}

/** `move_to` takes its operation's encoding along, which was named for the file that the lines leave. */
const arrivesInOtherEncoding = (targets: Targets, bytes: Uint8Array, label: string): boolean => {
  const named = targets.some(({ change }) => change.encoding !== undefined && editsOf(change)[0]?.kind !== "arrival")
  const own = named ? undefined : Result.getOrUndefined(decodeText(bytes))
  return own !== undefined && own.text !== Result.getOrUndefined(decodeText(bytes, label))?.text
}

const orRefuse = <A>(result: Result.Result<A, Problem>): Effect.Effect<A, Refusal> =>
  Result.isSuccess(result) ? Effect.succeed(result.success) : Effect.fail(new Refusal(result.failure))

export const openDocument = Effect.fnUntraced(function* (
  targets: Targets
): Effect.fn.Return<Document, Refusal, FileSystem | Path> {
  const [{ at, change, source: from }] = targets
  const label = yield* orRefuse(labelOf(targets))
  const before = at.info && fileStateOf(at.info, yield* readBytes(at))
  const source = from && fileStateOf(yield* requireFile(from), yield* readBytes(from))
  const stored = decodeText((source ?? before)?.bytes ?? NO_BYTES, label)
  if (before && label !== undefined && arrivesInOtherEncoding(targets, before.bytes, label)) {
    const message = `The lines come from a file in ${label}, but ${at.path} is UTF-8.`
    return yield* new Refusal({
      code: "ENCODING_MISMATCH",
      message,
      hint: "Remove the range, and type its lines into that file."
    })
  }
  const overwritesBinary = change.kind === "create" && Result.isFailure(stored) && stored.failure.code === "BINARY_FILE"
  const { text, charset } = yield* orRefuse(overwritesBinary ? decodeText(NO_BYTES, label) : stored)
  // A rewrite is exactly its content, so nothing of how the file was stored carries over.
  const written = change.kind === "rewrite" ? { name: label ?? "utf-8", bom: false } : charset
  // Git takes a BOM for part of the first line, so a diff that shows it may also remove it.
  const showsBom = editsOf(change).some((edit) => edit.kind === "hunk" && edit.old.startsWith(BOM))
  return charset.bom && showsBom
    ? { targets, before, source, lines: new Lines(BOM + text), charset: { ...charset, bom: false } }
    : { targets, before, source, lines: new Lines(text), charset: written }
})
