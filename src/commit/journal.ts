/**
 * The journal of one commit, which is also its checkpoint. docs/guarantees.md has the format; whatever a released
 * version wrote must open in every later one.
 */
import { createHash } from "node:crypto"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { MIB } from "../model/limits.ts"
import { isOnlyDirectory, parentsOf, type PathChange, type State, type TreeChange } from "../model/plan.ts"
import type { Steps } from "../model/steps.ts"

const JOURNAL_VERSION = 1

const optional = Schema.optional
const Count = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))
const Mode = Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 0o7777 }))
const RelativePath = Schema.String.check(
  Schema.makeFilter((path: string) => path.split("/").every((name) => name !== "" && name !== "." && name !== ".."))
)

const StoredState = Schema.Union([
  Schema.Struct({ kind: Schema.Literal("absent") }),
  Schema.Struct({
    kind: Schema.Literal("file"),
    size: Count,
    mode: Schema.Union([Mode, Schema.Literals(["default", "executable"])]),
    owner: optional(Schema.Tuple([Count, Count])),
    sameAs: optional(RelativePath)
  }),
  Schema.Struct({ kind: Schema.Literal("symlink"), target: Schema.String }),
  Schema.Struct({ kind: Schema.Literal("directory"), mode: optional(Mode) })
])
type StoredState = typeof StoredState.Type

/** Tells a directory from another that later takes its path. `born` is in milliseconds, and 0 where it is not kept. */
export const DirectoryIdentity = Schema.Struct({ inode: Schema.String, born: Schema.Finite })
export type DirectoryIdentity = typeof DirectoryIdentity.Type

const Label = Schema.Struct({
  id: Schema.String,
  /** Milliseconds since 1970. */
  time: Count.check(Schema.isLessThan(8e15)),
  tool: Schema.String,
  /** The batch whose lint this is. */
  parent: optional(Schema.String),
  /** The checkpoint that this takes back. */
  undoes: optional(Schema.String),
  /** The later checkpoints that this takes back together with `undoes`. */
  alsoUndoes: optional(Schema.Array(Schema.String)),
  /** The checkpoint of which this takes back some paths, because the others could not be restored. */
  partlyUndoes: optional(Schema.String),
  /** It records how paths were, and not what became of them. */
  snapshot: optional(Schema.Boolean),
  /** For each rename, a few words of a few of its files, which tell them from others that later take their names. */
  samples: optional(
    Schema.Array(Schema.Array(Schema.Struct({ below: Schema.String, words: Schema.Array(Schema.String) })))
  ),
  /** Each deleted hard link, with a name of the same file that stayed. Both are absolute. */
  otherNames: optional(Schema.Array(Schema.Tuple([Schema.String, Schema.String]))),
  /** Which directory the root was. Only journals that have it were written in the stages of `schedule.ts`. */
  directory: optional(DirectoryIdentity)
})
type Label = typeof Label.Type

/** What the maker of a journal says about it. Only a provisional batch has its `id` beforehand. */
export type NewLabel = Omit<Label, "id" | "time" | "directory"> & { readonly id?: string | undefined }

/** The `tool` of an undo, and of what recovery wrote. Neither is an edit of its own. */
export const UNDO_TOOL = "batch_rollback"
export const RECOVERY_TOOL = "recovery"

const Header = Schema.Struct({
  ...Label.fields,
  root: Schema.NonEmptyString,
  changes: Schema.Array(Schema.Struct({ path: RelativePath, before: StoredState, after: StoredState })),
  renames: Schema.Array(Schema.Struct({ from: RelativePath, to: RelativePath }))
})
export type Header = typeof Header.Type

export type Journal = Label & TreeChange

/** A torn journal was never finished, so its commit has not written to the tree. */
export type Decoded<A> =
  | { readonly kind: "whole"; readonly value: A }
  | { readonly kind: "torn" }
  | { readonly kind: "newer"; readonly version: number }

const TORN = { kind: "torn" } as const
const DIGEST_BYTES = 32
const decodeHeaderJson = Schema.decodeUnknownOption(Schema.fromJsonString(Header))

function* digestOf(parts: ReadonlyArray<Uint8Array>): Steps<Buffer> {
  const hash = createHash("sha256")
  let sincePause = 0
  for (const part of parts) {
    for (let at = 0; at < part.length; at += MIB) {
      const piece = part.length > MIB ? part.subarray(at, at + MIB) : part
      hash.update(piece)
      sincePause += piece.length
      if (sincePause < MIB) continue
      sincePause = 0
      yield undefined
    }
  }
  return hash.digest()
}

/** The parts of the journal's file, in order. They are not joined, which would copy every file once more. */
export function* encodeJournal({ changes, ...rest }: Journal): Steps<Array<Uint8Array>> {
  const contents: Array<Uint8Array> = []
  const store = (state: State): StoredState => {
    if (state.kind !== "file") return state
    const { kind, bytes, mode, owner, sameAs } = state
    contents.push(bytes)
    return { kind, mode, owner, sameAs, size: bytes.length }
  }
  const stored = changes.map(({ path, before, after }) => ({ path, before: store(before), after: store(after) }))
  const header = Buffer.from(`${JSON.stringify({ ...rest, changes: stored } satisfies Header)}\n`)
  const parts = [Buffer.from(`editset-journal ${JOURNAL_VERSION} ${header.length}\n`), header, ...contents]
  return [...parts, yield* digestOf(parts)]
}

/** Where the header lies, going by the first line. */
export const decodePreamble = (head: Uint8Array): Decoded<{ readonly start: number; readonly end: number }> => {
  const line = String.fromCharCode(...head.subarray(0, 64))
  const version = Number(/^editset-journal (\d+)\s/.exec(line)?.[1])
  if (version > JOURNAL_VERSION) return { kind: "newer", version }
  const [first, length] = /^editset-journal 1 (\d{1,9})\n/.exec(line) ?? []
  return first ? { kind: "whole", value: { start: first.length, end: first.length + Number(length) } } : TORN
}

/** The header of a journal that starts with `head`. Its checksum is not verified. */
export const decodeHeader = (head: Uint8Array): Decoded<Header> => {
  const preamble = decodePreamble(head)
  if (preamble.kind !== "whole") return preamble
  const json = new TextDecoder().decode(head.subarray(preamble.value.start, preamble.value.end))
  return Option.match(decodeHeaderJson(json), { onNone: () => TORN, onSome: (value) => ({ kind: "whole", value }) })
}

export function* decodeJournal(file: Uint8Array): Steps<Decoded<Journal>> {
  const preamble = decodePreamble(file)
  const header = decodeHeader(file)
  if (preamble.kind !== "whole") return preamble
  const body = file.subarray(0, -DIGEST_BYTES)
  const intact = (yield* digestOf([body])).equals(file.subarray(-DIGEST_BYTES))
  if (header.kind !== "whole" || !intact) return TORN

  let at = preamble.value.end
  const load = (state: StoredState): State => {
    if (state.kind !== "file") return state
    const { size, ...attributes } = state
    at += size
    return { ...attributes, bytes: body.subarray(at - size, at) }
  }
  const changes = header.value.changes.map(({ path, before, after }): PathChange => ({
    path,
    before: load(before),
    after: load(after)
  }))
  return at === body.length ? { kind: "whole", value: { ...header.value, changes } } : TORN
}

/** The paths that a journal is about, from its root. A directory counts only if the journal has nothing inside it. */
export const filesOf = ({ changes, renames }: Header | TreeChange): Array<string> => {
  const all = new Set([...changes.map(({ path }) => path), ...renames.flatMap(({ from, to }) => [from, to])])
  const directories = changes.filter(isOnlyDirectory)
  if (directories.length === 0) return [...all]
  const parents = new Set([...all].flatMap((path) => [...parentsOf(path)]))
  for (const { path } of directories) if (parents.has(path)) all.delete(path)
  return [...all]
}

export const newerFormat = (id: string, version: number): string =>
  `${id} has journal format ${version}, and this editset reads only up to format ${JOURNAL_VERSION}. It was left as it is: upgrade editset to use it.`
