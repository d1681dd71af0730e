/** A `Tree` is the project as resolvers see it: as it was before the batch, confined to the root, and read only once. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import * as Result from "effect/Result"
import { forEachFile } from "../model/concurrency.ts"
import { badArgument, ioRefusal, type Problem, Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { ABSENT, type FileState, type Rename, renamer, type State } from "../model/plan.ts"
import { type Charset, charsetOf, type DecodedText, decodeText, encodeText } from "../text/encoding/codec.ts"
import { Lines } from "../text/lines.ts"
import { checksumOfFile, sha256 } from "../workspace/checksum.ts"
import type { Host } from "../workspace/host.ts"
import { missingFile, notFound, requireFile } from "../workspace/read.ts"
import { readState } from "../workspace/state.ts"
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

/** Text that is yet to be encoded. Without a mode, a file keeps its own or gets the default. */
export interface TextEntry {
  readonly kind: "text"
  readonly text: string
  readonly charset: Charset
  readonly mode?: FileState["mode"] | undefined
  /** The text that it was derived from, if that is not the text which it replaces. */
  readonly original?: string | undefined
}

export type Entry = TextEntry | Exclude<State, { kind: "absent" }>

/** Puts an entry at a path. `existing` says what happens to a file that is there; "require" is a rewrite. */
export interface Write {
  readonly kind: "write"
  readonly file: string
  readonly entry: Entry
  readonly existing: "refuse" | "overwrite" | "require"
  /** The path of the file that this copies. */
  readonly copyOf?: string
}

export interface Move {
  readonly kind: "rename"
  readonly file: string
  readonly to: string
}

/** A file as an operation names it. */
export interface NamedFile {
  readonly file: string
  /** `file` stands for globs, and names no path. */
  readonly isGlob?: boolean | undefined
  readonly encoding?: string | undefined
}

export interface TextOptions {
  /** The default is the encoding that any operation of the batch names for this file. */
  readonly encoding?: string | undefined
  /** An absent file is empty. */
  readonly orEmpty?: boolean | undefined
}

type Read<A> = Effect.Effect<A, Refusal, FileSystem | Path>
type ReadSteps<A> = Effect.fn.Return<A, Refusal, FileSystem | Path>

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
  readonly after: (edits: ReadonlyArray<Write | Move>) => Read<Tree>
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
  badArgument(`${file} names a directory, not a file.`, "Give the file's whole path, with its name.")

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

/** What all the views of one tree share: each path is looked up, read and decoded once. */
interface Reader {
  readonly root: string
  readonly locate: FindPlace
  readonly states: Map<string, State>
  readonly texts: Map<Entry | State, Map<string | undefined, Decoded>>
  /** The encodings that the batch's operations name for each file. */
  readonly encodings: Map<string, Set<string>>
  /** The files that count against the limits of the batch. */
  readonly counted: Set<string>
  bytesRead: number
  suggestions: number
}

type Decoded = Pick<TextFile, "lines" | "charset">

/** What early resolvers have done, which a view shows in place of the disk. */
interface View {
  readonly written: ReadonlyMap<string, Entry>
  /** The moves of directories, each from its new path to its old one. */
  readonly movedHere: ReadonlyArray<Rename>
  readonly beforeMoves: (path: string) => string
}

const tryLocate = ({ locate }: Reader, file: string, followLink: boolean): Effect.Effect<Place | undefined> =>
  Effect.orElseSucceed(locate(file, { follow: followLink, write: false }), () => undefined)

const follow = ({ locate }: Reader, file: string): Read<Pick<TextFile, "name" | "at">> =>
  Effect.flatMap(locate(file, { follow: false, write: true }), (name) => {
    if (name.info?.type !== "Directory" && namesDirectory(file)) return Effect.fail(notAFileName(file))
    if (name.info?.type !== "SymbolicLink") return Effect.succeed({ name, at: name })
    return Effect.map(locate(file, { follow: true, write: true }), (at) => ({ name, at }))
  })

const readOnce = Effect.fnUntraced(function* (reader: Reader, at: Place, size: bigint): ReadSteps<State> {
  const { counted, states } = reader
  if (!counted.has(at.fileId)) {
    counted.add(at.fileId)
    if (size <= LIMITS.fileBytes) reader.bytesRead += Number(size)
    yield* limitFiles(counted.size)
    yield* limitBytes(reader.bytesRead)
  }
  const read = states.get(at.fileId) ?? (yield* readState(at))
  // Two reads may have run at once. The first stands, so that every resolver sees the same bytes.
  if (!states.has(at.fileId)) states.set(at.fileId, read)
  return states.get(at.fileId) ?? read
})

const state = (reader: Reader, at: Place): Read<State> => {
  if (at.info === undefined) return Effect.succeed(ABSENT)
  const known = reader.states.get(at.fileId)
  return known ? Effect.succeed(known) : readOnce(reader, at, at.info.size)
}

const missing = (reader: Reader, at: Place): Read<never> =>
  Effect.suspend(() => (reader.suggestions++ < MAX_SUGGESTIONS ? notFound(at) : Effect.fail(missingFile(at.path))))

const walk = Effect.fnUntraced(function* ({ locate }: Reader, directory: Place): ReadSteps<Array<Place>> {
  const fs = yield* FileSystem
  const places = [directory]
  for (const { info, path, absolute } of places) {
    if (info?.type !== "Directory") continue
    const names = yield* Effect.mapError(fs.readDirectory(absolute), (error) => ioRefusal(path, error))
    yield* limitFiles(places.length + names.length)
    const inside = (name: string) => locate(`./${path || "."}/${name}`, { follow: false, write: false })
    places.push(...(yield* forEachFile(names.toSorted(), inside)))
  }
  return places
})

const decode = (
  { encodings, texts }: Reader,
  entry: Entry | State,
  at: Place,
  encoding: string | undefined
): Result.Result<Decoded, Problem> => {
  const named = encodings.get(at.fileId)
  if (named && named.size > 1) return Result.fail(mixedEncodings(named))
  const label = encoding ?? (named && [...named][0])
  const known = texts.get(entry)?.get(label)
  if (known) return Result.succeed(known)
  return Result.map(decodeEntry(entry, label), ({ text, charset }) => {
    const decoded = { lines: new Lines(text), charset }
    texts.set(entry, (texts.get(entry) ?? new Map()).set(label, decoded))
    return decoded
  })
}

const text = Effect.fnUntraced(function* (
  reader: Reader,
  { written, beforeMoves }: View,
  file: string,
  { encoding, orEmpty }: TextOptions = {}
): ReadSteps<TextFile> {
  let places = yield* follow(reader, file)
  const entry = written.get(places.at.fileId)
  if (orEmpty && !entry && beforeMoves(places.at.path) !== places.at.path) {
    const old = yield* follow(reader, beforeMoves(places.at.path))
    if (old.at.info) places = old
  }
  const { name, at } = places
  if (!entry && at.info) yield* requireFile(at)
  if (!entry && !at.info && (name.info || !orEmpty)) return yield* missing(reader, at)
  const { lines, charset } = yield* orRefuse(decode(reader, entry ?? (yield* state(reader, at)), at, encoding))
  return { name, at, isWritten: entry !== undefined, lines, charset }
})

const checksum = Effect.fnUntraced(function* (
  reader: Reader,
  { written }: View,
  file: string
): ReadSteps<string | undefined> {
  const at = yield* reader.locate(file, { follow: true, write: false })
  const made = written.get(at.fileId)
  if (!made && at.info?.type !== "File") return undefined
  if (!made && at.info && at.info.size > LIMITS.fileBytes) return yield* checksumOfFile(at)
  const entry = made ?? (yield* state(reader, at))
  if (entry.kind === "text") return sha256(yield* orRefuse(encodeText(entry.text, entry.charset)))
  return entry.kind === "file" ? sha256(entry.bytes) : undefined
})

const after = Effect.fnUntraced(function* (
  reader: Reader,
  view: View,
  edits: ReadonlyArray<Write | Move>
): ReadSteps<Tree> {
  const written = new Map(view.written)
  const movedHere = [...view.movedHere]
  for (const edit of edits) {
    const at = yield* tryLocate(reader, edit.file, edit.kind === "write")
    // A write that will be refused is not shown, or every other edit of that file would seem wrong too.
    if (at && edit.kind === "write" && !(at.info && edit.existing === "refuse")) written.set(at.fileId, edit.entry)
    if (at?.info?.type !== "Directory" || edit.kind !== "rename") continue
    const to = yield* tryLocate(reader, edit.to, false)
    if (to && !to.info) movedHere.push({ from: to.path, to: at.path })
  }
  return treeOf(reader, written, movedHere)
})

const treeOf = (reader: Reader, written: View["written"], movedHere: View["movedHere"]): Tree => {
  const view: View = { written, movedHere, beforeMoves: renamer(movedHere) }
  return {
    root: reader.root,
    locate: reader.locate,
    follow: (file) => follow(reader, file),
    state: (at) => state(reader, at),
    text: (file, options) => text(reader, view, file, options),
    checksum: (file) => checksum(reader, view, file),
    walk: (directory) => walk(reader, directory),
    missing: (at) => missing(reader, at),
    after: (edits) => after(reader, view, edits)
  }
}

/** A tree for one call. `requests` name the encodings of their files. */
export const makeTree = Effect.fnUntraced(function* (
  root: string,
  requests: ReadonlyArray<NamedFile>
): Effect.fn.Return<Tree, never, FileSystem | Path | Host> {
  const encodings = new Map<string, Set<string>>()
  const reader: Reader = {
    root,
    locate: yield* makeFindPlace(root),
    states: new Map(),
    texts: new Map(),
    encodings,
    counted: new Set(),
    bytesRead: 0,
    suggestions: 0
  }
  for (const { file, encoding, isGlob } of requests) {
    if (encoding === undefined || isGlob) continue
    const at = yield* tryLocate(reader, file, true)
    const name = Result.getOrUndefined(charsetOf(NO_BYTES, encoding))?.name
    if (at && name) encodings.set(at.fileId, (encodings.get(at.fileId) ?? new Set<string>()).add(name))
  }
  return treeOf(reader, new Map(), [])
})
