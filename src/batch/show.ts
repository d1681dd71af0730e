/** A plan or a checkpoint as a git diff. */
import * as Result from "effect/Result"
import {
  isAboutDirectory,
  isExecutable,
  type PathChange,
  renamer,
  type State,
  type TextChange,
  type TreeChange
} from "../model/plan.ts"
import { unifiedHunks } from "../text/diffs/diff.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { linesWithEndings } from "../text/lines.ts"

const gitName = (path: string): string => (/["\\\p{Cc}]/u.test(path) ? JSON.stringify(path) : path)

const gitMode = (state: State): string => (state.kind !== "file" ? "120000" : isExecutable(state) ? "100755" : "100644")

/** Nothing for bytes that are not text. */
const textOf = (state: State): string | undefined => {
  if (state.kind === "file") return Result.getOrUndefined(decodeText(state.bytes))?.text
  return state.kind === "symlink" ? state.target : ""
}

const header = (from: string, to: string): Array<string> => [`diff --git ${gitName(`a/${from}`)} ${gitName(`b/${to}`)}`]

const renameLines = (from: string, to: string): Array<string> =>
  from === to ? [] : [`rename from ${gitName(from)}`, `rename to ${gitName(to)}`]

const modeLines = ({ before, after }: PathChange): Array<string> => {
  if (before.kind === "absent") return [`new file mode ${gitMode(after)}`]
  if (after.kind === "absent") return [`deleted file mode ${gitMode(before)}`]
  return gitMode(before) === gitMode(after) ? [] : [`old mode ${gitMode(before)}`, `new mode ${gitMode(after)}`]
}

const fileDiff = (change: PathChange, moved: string, text: TextChange | undefined): string => {
  const { path, before, after } = change
  const [from, to] = [before.kind === "absent" ? moved : path, after.kind === "absent" ? path : moved]
  const names = [
    before.kind === "absent" ? "/dev/null" : gitName(`a/${from}`),
    after.kind === "absent" ? "/dev/null" : gitName(`b/${to}`)
  ]
  const head = [...header(from, to), ...modeLines(change), ...renameLines(from, to)].join("\n")
  const [old, fresh] = text ? [text.before ?? "", text.after] : [textOf(before), textOf(after)]
  if (old === undefined || fresh === undefined) return `${head}\nBinary files ${names.join(" and ")} differ\n`
  const hunks = unifiedHunks(linesWithEndings(old), linesWithEndings(fresh))
  return hunks === "" ? `${head}\n` : `${head}\n--- ${names[0]}\n+++ ${names[1]}\n${hunks}`
}

/** `texts` are the decoded files, where the caller has them: bytes alone do not name a legacy encoding. */
export const diffOf = ({ changes, renames }: TreeChange, texts: ReadonlyArray<TextChange> = []): string => {
  const [renamed, textAt] = [renamer(renames), new Map(texts.map((text) => [text.path, text]))]
  const files = changes.filter((change) => !isAboutDirectory(change))
  const changed = new Set(files.map(({ path }) => path))
  const moves = renames.filter(({ from }) => !changed.has(from))
  return [
    ...moves.map(({ from, to }) => `${[...header(from, to), ...renameLines(from, to)].join("\n")}\n`),
    ...files.map((change) => fileDiff(change, renamed(change.path), textAt.get(change.path)))
  ].join("")
}
