/** A plan or a checkpoint as a git diff. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import {
  ABSENT,
  isAboutDirectory,
  isExecutable,
  type PathChange,
  renamer,
  type State,
  type TextChange,
  type TreeChange
} from "../model/plan.ts"
import { unifiedHunks } from "../text/diffs/unified.ts"
import { BOM, decodeText } from "../text/encoding/codec.ts"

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

const header = (from: string, to: string, modes: ReadonlyArray<string> = []): string => {
  const renames = from === to ? [] : [`rename from ${gitName(from)}`, `rename to ${gitName(to)}`]
  return [`diff --git ${gitName(`a/${from}`)} ${gitName(`b/${to}`)}`, ...modes, ...renames, ""].join("\n")
}

const modeLines = ({ before, after }: PathChange): Array<string> => {
  if (before.kind === "absent") return [`new file mode ${gitMode(after)}`]
  if (after.kind === "absent") return [`deleted file mode ${gitMode(before)}`]
  return gitMode(before) === gitMode(after) ? [] : [`old mode ${gitMode(before)}`, `new mode ${gitMode(after)}`]
}

function* fileDiff(change: PathChange, moved: string, text: TextChange | undefined): Generator<string> {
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
  const old = textOf(before, text?.before ?? undefined)
  const fresh = textOf(after, text?.after)
  if (old === undefined || fresh === undefined) return yield `Binary files ${oldName} and ${newName} differ\n`
  if (old === fresh) return
  yield `--- ${oldName}\n+++ ${newName}\n`
  yield* unifiedHunks(old, fresh)
}

function* treeDiff({ changes, renames }: TreeChange, texts: ReadonlyArray<TextChange>): Generator<string> {
  const renamed = renamer(renames)
  const textAt = new Map(texts.map((text) => [text.path, text]))
  const files = changes.filter((change) => !isAboutDirectory(change))
  const changed = new Set(files.map(({ path }) => path))
  for (const { from, to } of renames) if (!changed.has(from)) yield header(from, to)
  for (const change of files) yield* fileDiff(change, renamed(change.path), textAt.get(change.path))
}

/**
 * `texts` are the decoded files, where the caller has them: bytes alone do not name a legacy encoding. Each piece of
 * the diff is a step of its own, so a long one can be interrupted and lets other fibers run.
 */
export const diffOf = Effect.fnUntraced(function* (
  tree: TreeChange,
  texts: ReadonlyArray<TextChange> = []
): Effect.fn.Return<string> {
  let diff = ""
  for (const piece of treeDiff(tree, texts)) yield* Effect.sync(() => (diff += piece))
  return diff
})
