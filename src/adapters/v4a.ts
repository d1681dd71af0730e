/** Reads the diff of one file as the Agents SDK sends it: the chunks of a `*** Begin Patch`, with no header. */
import * as Result from "effect/Result"
import type { Problem } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { typedLines } from "../text/lines.ts"

export interface Chunk {
  /** What follows each of its `@@`, which may be nothing. */
  readonly scopes: Array<string>
  /** Each begins with " ", "-" or "+". */
  readonly lines: Array<string>
  atEnd: boolean
}

const linesOf = (diff: string): Array<string> => {
  const lines = typedLines(diff)
  const last = lines.findLastIndex((line) => line !== "")
  return lines[last]?.trimEnd() === "*** End Patch" ? lines.slice(0, last) : lines
}

const unreadable = (line: string, index: number, hint: string): Result.Result<never, Problem> =>
  Result.fail({ code: "INVALID_PATCH", message: `Line ${index + 1}, ${quoted(line)}, cannot be read.`, hint })

/** The text of a new file. Newlines only separate its lines, so it ends with one only after a last, bare "+". */
export const readNewFile = (diff: string): Result.Result<string, Problem> => {
  const lines = linesOf(diff)
  const stray = lines.findIndex((line) => !line.startsWith("+"))
  if (stray !== -1) return unreadable(lines[stray] ?? "", stray, 'Start each line of a new file with "+".')
  return Result.succeed(lines.map((line) => line.slice(1)).join("\n"))
}

export const readChunks = (diff: string): Result.Result<ReadonlyArray<Chunk>, Problem> => {
  const chunks: Array<Chunk> = []
  for (const [index, line] of linesOf(diff).entries()) {
    const isScope = line === "@@" || line.startsWith("@@ ")
    let chunk = chunks.at(-1)
    if (chunk?.atEnd && line === "") continue
    if (chunk?.atEnd && !isScope) return unreadable(line, index, "Start the next chunk with @@.")
    if (chunk === undefined || chunk.atEnd || (isScope && chunk.lines.length > 0)) {
      chunks.push((chunk = { scopes: [], lines: [], atEnd: false }))
    }
    if (isScope) chunk.scopes.push(line.slice(3))
    else if (line === "*** End of File") chunk.atEnd = true
    else if (/^[-+ ]|^$/.test(line)) chunk.lines.push(line || " ")
    else return unreadable(line, index, 'Send one file, and start each line of a chunk with " ", "-" or "+".')
  }
  const last = chunks.at(-1)
  if (last === undefined || last.atEnd || last.lines.length > 0) return Result.succeed(chunks)
  return Result.fail({ code: "INVALID_PATCH", message: "No lines follow the last @@.", hint: "Send the whole chunk." })
}
