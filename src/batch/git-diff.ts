/** A plan or a checkpoint as a git diff. */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import {
  ABSENT,
  byPath,
  isAboutDirectory,
  isExecutable,
  type PathChange,
  renamer,
  type State,
  type TextChange,
  type TreeChange
} from "../model/plan.ts"
import type { ChangedFile } from "../model/result.ts"
import { unifiedHunks } from "../text/diffs/unified.ts"
import { someOf } from "../text/display/clip.ts"
import { BOM, decodeText, sameBytes } from "../text/encoding/codec.ts"

const escapeCharacter = (character: string): string =>
  /["\\\t\n\r]/.test(character)
    ? JSON.stringify(character).slice(1, -1)
    : Array.from(new TextEncoder().encode(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")

/** Quoted as git does with `core.quotePath` off. `diff`'s own headers would spell every accent in octal. */
const gitName = (path: string): string => {
  const escaped = path.replace(/["\\\p{Cc}]/gu, escapeCharacter)
  return escaped === path ? path : `"${escaped}"`
}

const gitMode = (state: State): string => (state.kind !== "file" ? "120000" : isExecutable(state) ? "100755" : "100644")

/** Nothing for bytes that are not text. A UTF-8 BOM is part of the first line, as it is to git. */
const textOf = (state: State, decoded: string | undefined): string | undefined => {
  if (state.kind !== "file") return state.kind === "symlink" ? state.target : ""
  const { bytes } = state
  const text = decoded ?? Result.getOrUndefined(decodeText(bytes))?.text
  return text !== undefined && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? BOM + text : text
}

const isText = (state: State): boolean => textOf(state, undefined) !== undefined

const header = (
  from: string,
  to: string,
  modes: ReadonlyArray<string> = [],
  verb: "rename" | "copy" = "rename"
): string => {
  const renames = from === to ? [] : [`${verb} from ${gitName(from)}`, `${verb} to ${gitName(to)}`]
  return [`diff --git ${gitName(`a/${from}`)} ${gitName(`b/${to}`)}`, ...modes, ...renames, ""].join("\n")
}

const modeLines = ({ before, after }: PathChange): Array<string> => {
  if (before.kind === "absent") return [`new file mode ${gitMode(after)}`]
  if (after.kind === "absent") return [`deleted file mode ${gitMode(before)}`]
  return gitMode(before) === gitMode(after) ? [] : [`old mode ${gitMode(before)}`, `new mode ${gitMode(after)}`]
}

const blobId = (state: State): string =>
  state.kind === "file"
    ? createHash("sha1").update(`blob ${state.bytes.length}\0`).update(state.bytes).digest("hex")
    : "0".repeat(40)

function* fileDiff(
  change: PathChange,
  moved: string,
  text: Pick<TextChange, "before" | "after"> | undefined
): Generator<string> {
  const { path, before, after } = change
  if (before.kind !== after.kind && before.kind !== "absent" && after.kind !== "absent") {
    // Git shows a file that becomes a link, or the reverse, as a deletion and a creation.
    yield* fileDiff({ path, before, after: ABSENT }, moved, text)
    return yield* fileDiff({ path, before: ABSENT, after }, moved, text)
  }
  const from = before.kind === "absent" ? moved : path
  const to = after.kind === "absent" ? path : moved
  const oldName = before.kind === "absent" ? "/dev/null" : gitName(`a/${from}`)
  const newName = after.kind === "absent" ? "/dev/null" : gitName(`b/${to}`)
  yield header(from, to, modeLines(change))
  if (keepsBytes(change)) return
  const old = textOf(before, text?.before)
  const fresh = textOf(after, text?.after)
  if (old === undefined || fresh === undefined) {
    // By whole ids git can delete a binary file, and write one that its repository has.
    yield `index ${blobId(before)}..${blobId(after)}\n`
    return yield `Binary files ${oldName} and ${newName} differ\n`
  }
  if (old === fresh) return
  yield `--- ${oldName}\n+++ ${newName}\n`
  yield* unifiedHunks(old, fresh)
}

/** A diff is UTF-8, so it cannot spell the lines of a file in another encoding. */
const isUtf8 = (bytes: Uint8Array): boolean => Result.getOrUndefined(decodeText(bytes))?.charset.name === "utf-8"

const isForeign = (state: State): boolean => state.kind === "file" && !isUtf8(state.bytes)

const keepsBytes = ({ before, after }: PathChange): boolean =>
  before.kind === "file" && after.kind === "file" && sameBytes(before.bytes, after.bytes)

export const inexactNote = (files: ReadonlyArray<string>): Array<string> =>
  files.length > 0 ? [`Not UTF-8, so the diff is for reading and will not apply to: ${someOf(files)}.`] : []

/**
 * The diff of a plan that has no directories, and the files to which git cannot apply it. `texts` are the decoded
 * files, since bytes alone do not name a legacy encoding, and `copies` has the source of each copy. Each piece of the
 * diff is a step of its own, so a long one can be interrupted and lets other fibers run.
 */
export const diffOf = Effect.fnUntraced(function* (
  { changes, renames }: TreeChange,
  texts: ReadonlyArray<TextChange>,
  copies: ReadonlyMap<string, string>
): Effect.fn.Return<{ readonly diff: string; readonly inexact: ReadonlyArray<string> }> {
  const renamed = renamer(renames)
  const textAt = new Map(texts.map((text) => [text.path, text]))
  const files = changes.filter((change) => !isAboutDirectory(change))
  const changed = new Set(files.map(({ path }) => path))
  const inexact: Array<string> = []
  let diff = renames.flatMap(({ from, to }) => (changed.has(from) ? [] : header(from, to))).join("")
  for (const change of files) {
    const { path, before, after } = change
    const text = textAt.get(path)
    const source = text === undefined && isForeign(after) ? copies.get(path) : undefined
    if (source !== undefined) {
      diff += header(source, renamed(path), [], "copy")
      continue
    }
    const isDeletedById = after.kind === "absent" && !isText(before)
    if ([before, after].some(isForeign) && !keepsBytes(change) && !isDeletedById) inexact.push(path)
    for (const piece of fileDiff(change, renamed(path), text)) yield* Effect.sync(() => (diff += piece))
  }
  return { diff, inexact }
})

/** A journal does not name a legacy encoding. Windows-1252 reads any bytes, and shows at least the ASCII as it is. */
const legacyTextOf = (state: State): string | undefined =>
  state.kind === "file" && !isText(state)
    ? Result.getOrUndefined(decodeText(state.bytes, "windows-1252"))?.text
    : textOf(state, undefined)?.replace(/^\uFEFF/, "")

const countStarts = (hunk: string, mark: string): number => {
  let count = 0
  for (let at = hunk.indexOf(`\n${mark}`); at !== -1; at = hunk.indexOf(`\n${mark}`, at + 1)) count++
  return count
}

const actionOf = ({ path, before, after }: PathChange, to: string): Pick<ChangedFile, "file" | "action" | "to"> => {
  if (before.kind === "absent") return { file: to, action: "created" }
  if (after.kind === "absent") return { file: path, action: "deleted" }
  return to === path ? { file: path, action: "modified" } : { file: path, action: "moved", to }
}

export interface Described {
  readonly diff: string
  readonly files: ReadonlyArray<ChangedFile>
  /** The files whose bytes are not the UTF-8 that the diff shows. */
  readonly recoded: ReadonlyArray<string>
}

/** The diff of a plan that has no directories, with each file's counts of lines. */
export const describeChanges = Effect.fnUntraced(function* (tree: TreeChange): Effect.fn.Return<Described> {
  const renamed = renamer(tree.renames)
  const changes = new Map(tree.changes.map((change) => [change.path, change]))
  const files: Array<ChangedFile> = []
  const recoded: Array<string> = []
  let diff = ""
  for (const path of [...new Set([...changes.keys(), ...tree.renames.map(({ from }) => from)])].sort(byPath)) {
    const change = changes.get(path)
    const to = renamed(path)
    if (change === undefined) {
      diff += header(path, to)
      files.push({ file: path, action: "moved", to, added: 0, removed: 0 })
      continue
    }
    const sides = [change.before, change.after]
    const [before, after] = sides.every(isText) ? [] : sides.map(legacyTextOf)
    const text = before === undefined || after === undefined ? undefined : { before, after }
    const counts: { added: number; removed: number; binary?: true } = { added: 0, removed: 0 }
    for (const piece of fileDiff(change, to, text)) {
      yield* Effect.sync(() => (diff += piece))
      if (piece.startsWith("Binary files")) counts.binary = true
      if (!piece.startsWith("@@")) continue
      counts.added += countStarts(piece, "+")
      counts.removed += countStarts(piece, "-")
    }
    const entry = { ...actionOf(change, to), ...counts }
    files.push(entry)
    if (!counts.binary && !keepsBytes(change) && sides.some(isForeign)) recoded.push(entry.file)
  }
  return { diff, files, recoded }
})
