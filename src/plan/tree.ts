/** A `Tree` is the project as resolvers see it: as it was before the batch, confined to the root, and read only once. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import { invalidArgument, ioRefusal, type Problem, Refusal } from "../model/diagnostic.ts"
import { IO_CONCURRENCY, LIMITS } from "../model/limits.ts"
import { ABSENT, renamer, type State } from "../model/plan.ts"
import { checksumOfFile, sha256 } from "../workspace/checksum.ts"
import { type Charset, charsetOf, type DecodedText, decodeText, encodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { missingFile, notFound, requireFile } from "../workspace/read.ts"
import { readState } from "../workspace/state.ts"
import type { Entry, FileEdit, Request } from "./edits.ts"
import { limitBytes, limitFiles } from "./limits.ts"
import { type FindPlace, makeFindPlace, type Place } from "./places.ts"

export interface TextFile {
  /** The name that was given, which may be a link, and where it leads. */
  readonly name: Place
  readonly at: Place
  /** The text is not the disk's, but what an early resolver writes there. */
  readonly isWritten: boolean
  /** Without the BOM. */
  readonly lines: Lines
  readonly charset: Charset
}

export interface TextOptions {
  /** The default is the encoding that any operation of the batch names for this file. */
  readonly encoding?: string | undefined
  /** An absent file is empty. */
  readonly orEmpty?: boolean | undefined
}

type Read<A> = Effect.Effect<A, Refusal, FileSystem | Path>

export interface Tree {
  readonly root: string
  readonly locate: FindPlace
  /** A name that is to be changed, and where it leads. */
  readonly follow: (file: string) => Read<Pick<TextFile, "name" | "at">>
  /** What is on the disk at a place. It counts against the limits of the batch. */
  readonly state: (at: Place) => Read<State>
  /** A file that is to be edited. */
  readonly text: (file: string, options?: TextOptions) => Read<TextFile>
  /** Nothing if there is no such file. */
  readonly checksum: (file: string) => Read<string | undefined>
  /** A directory and all that it holds, parents first, following no link. */
  readonly walk: (directory: Place) => Read<Array<Place>>
  /** The refusal for a place that does not exist. */
  readonly missing: (at: Place) => Read<never>
  /** This tree with the files that `edits` write, as `text` and `checksum` see it. */
  readonly after: (edits: ReadonlyArray<FileEdit>) => Read<Tree>
}

const NO_BYTES = new Uint8Array()

/** Suggesting a name reads a directory, and no reply has room for more suggestions than this. */
const MAX_SUGGESTIONS = 50

export const orRefuse = <A>(result: Result.Result<A, Problem>): Effect.Effect<A, Refusal> =>
  Result.isSuccess(result) ? Effect.succeed(result.success) : Effect.fail(new Refusal(result.failure))

export const mixedEncodings = (names: Iterable<string>): Problem => ({
  code: "ENCODING_MISMATCH",
  message: `Operations on one file name different encodings: ${[...names].join(", ")}.`,
  hint: "Give them the same encoding."
})

export const notAFileName = (file: string): Refusal =>
  new Refusal(invalidArgument(`${file} names a directory, not a file.`, "Give the file's whole path, with its name."))

export const namesDirectory = (file: string): boolean => /[/\\]\.?$/.test(file)

export const madeAs = (kind: "symlink" | "directory"): Problem => ({
  code: "NOT_A_FILE",
  message: `The batch makes this a ${kind}.`,
  hint: "Name a regular file."
})

const decodeEntry = (entry: Entry | State, label: string | undefined): Result.Result<DecodedText, Problem> => {
  if (entry.kind === "text") return Result.succeed(entry)
  if (entry.kind === "file" || entry.kind === "absent")
    return decodeText("bytes" in entry ? entry.bytes : NO_BYTES, label)
  return Result.fail(madeAs(entry.kind))
}

/** A tree for one call. `requests` name the encodings of their files. */
export const makeTree = Effect.fnUntraced(function* (
  root: string,
  requests: ReadonlyArray<Request>
): Effect.fn.Return<Tree, never, FileSystem | Path> {
  const fs = yield* FileSystem
  const locate = yield* makeFindPlace(root)
  const states = new Map<string, State>()
  const texts = new WeakMap<Entry | State, Map<string | undefined, Pick<TextFile, "lines" | "charset">>>()
  const encodings = new Map<string, Set<string>>()
  const counted = new Set<string>()
  let bytesRead = 0
  let suggestions = 0

  const tryLocate = (file: string, follow: boolean): Effect.Effect<Place | undefined> =>
    Effect.orElseSucceed(locate(file, { follow, write: false }), () => undefined)

  for (const { file, encoding, isGlob } of requests) {
    const at = encoding === undefined || isGlob ? undefined : yield* tryLocate(file, true)
    const name = Result.getOrUndefined(charsetOf(NO_BYTES, encoding))?.name
    if (at && name) encodings.set(at.fileId, (encodings.get(at.fileId) ?? new Set<string>()).add(name))
  }

  const follow: Tree["follow"] = Effect.fnUntraced(function* (file) {
    const name = yield* locate(file, { follow: false, write: true })
    if (name.info?.type !== "Directory" && namesDirectory(file)) return yield* notAFileName(file)
    return { name, at: name.info?.type === "SymbolicLink" ? yield* locate(file, { follow: true, write: true }) : name }
  })

  const state: Tree["state"] = Effect.fnUntraced(function* (at) {
    if (at.info === undefined) return ABSENT
    if (!counted.has(at.fileId)) {
      counted.add(at.fileId)
      if (at.info.size <= LIMITS.fileBytes) bytesRead += Number(at.info.size)
      yield* Effect.andThen(limitFiles(counted.size), limitBytes(bytesRead))
    }
    const read = states.get(at.fileId) ?? (yield* readState(at))
    // Two reads may have run at once. The first stands, so that every resolver sees the same bytes.
    if (!states.has(at.fileId)) states.set(at.fileId, read)
    return states.get(at.fileId) ?? read
  })

  const missing: Tree["missing"] = (at) =>
    Effect.suspend(() => (suggestions++ < MAX_SUGGESTIONS ? notFound(at) : Effect.fail(missingFile(at.path))))

  const walk: Tree["walk"] = Effect.fnUntraced(function* (directory) {
    const places = [directory]
    for (const { info, path, absolute } of places) {
      if (info?.type !== "Directory") continue
      const names = yield* Effect.mapError(fs.readDirectory(absolute), (error) => ioRefusal(path, error))
      yield* limitFiles(places.length + names.length)
      const inside = (name: string) => locate(`./${path || "."}/${name}`, { follow: false, write: false })
      places.push(...(yield* Effect.forEach(names.toSorted(), inside, { concurrency: IO_CONCURRENCY })))
    }
    return places
  })

  const decode = Effect.fnUntraced(function* (entry: Entry | State, at: Place, encoding: string | undefined) {
    const named = encodings.get(at.fileId) ?? new Set()
    if (named.size > 1) return yield* new Refusal(mixedEncodings(named))
    const label = encoding ?? [...named][0]
    const known = texts.get(entry)?.get(label)
    if (known) return known
    const { text, charset } = yield* orRefuse(decodeEntry(entry, label))
    const decoded = { lines: new Lines(text), charset }
    texts.set(entry, (texts.get(entry) ?? new Map()).set(label, decoded))
    return decoded
  })

  const view = (written: ReadonlyMap<string, Entry>, movedHere: ReadonlyArray<{ from: string; to: string }>): Tree => {
    const beforeMoves = renamer(movedHere)

    const text: Tree["text"] = Effect.fnUntraced(function* (file, { encoding, orEmpty } = {}) {
      let places = yield* follow(file)
      const entry = written.get(places.at.fileId)
      if (orEmpty && !entry && beforeMoves(places.at.path) !== places.at.path) {
        const old = yield* follow(beforeMoves(places.at.path))
        if (old.at.info) places = old
      }
      const { name, at } = places
      if (!entry && at.info) yield* requireFile(at)
      if (!entry && !at.info && (name.info || !orEmpty)) return yield* missing(at)
      return { name, at, isWritten: entry !== undefined, ...(yield* decode(entry ?? (yield* state(at)), at, encoding)) }
    })

    const checksum: Tree["checksum"] = Effect.fnUntraced(function* (file) {
      const at = yield* locate(file, { follow: true, write: false })
      const made = written.get(at.fileId)
      if (!made && at.info?.type !== "File") return undefined
      if (!made && at.info && at.info.size > LIMITS.fileBytes) return yield* checksumOfFile(at)
      const entry = made ?? (yield* state(at))
      if (entry.kind === "text") return sha256(yield* orRefuse(encodeText(entry.text, entry.charset)))
      return entry.kind === "file" ? sha256(entry.bytes) : undefined
    })

    const after: Tree["after"] = Effect.fnUntraced(function* (edits) {
      const entries = new Map(written)
      const moves = [...movedHere]
      for (const edit of edits) {
        const at =
          edit.kind === "write" || edit.kind === "rename"
            ? yield* tryLocate(edit.file, edit.kind === "write")
            : undefined
        // A write that will be refused is not shown, or every other edit of that file would seem wrong too.
        if (at && edit.kind === "write" && !(at.info && edit.existing === "refuse")) entries.set(at.fileId, edit.entry)
        if (at?.info?.type !== "Directory" || edit.kind !== "rename") continue
        const to = yield* tryLocate(edit.to, false)
        if (to && !to.info) moves.push({ from: to.path, to: at.path })
      }
      return view(entries, moves)
    })

    return { root, locate, follow, state, text, checksum, walk, missing, after }
  }
  return view(new Map(), [])
})
