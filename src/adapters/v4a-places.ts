/**
 * Places chunks where the Agents SDK's `applyDiff` does, which is not always where `apply_patch` would. The one
 * difference: of two places that nothing tells apart, the SDK takes the first and this takes neither.
 */
import * as Result from "effect/Result"
import type { Problem } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { explainNearMiss } from "../text/anchors/near-miss.ts"
import type { LineChange } from "./line-changes.ts"
import type { Chunk } from "./v4a.ts"

type Texts = ReadonlyArray<string>
type Form = (line: string) => string

const exact: Form = (line) => line
const trimmed: Form = (line) => line.trim()
const FORMS: ReadonlyArray<Form> = [exact, (line) => line.trimEnd(), trimmed]

/** The first two places from line `from` on, in the strictest form that has any. */
const placesOf = (lines: Texts, old: Texts, from: number): Array<number> => {
  for (const form of FORMS) {
    const [wanted, found]: [Texts, Array<number>] = [old.map(form), []]
    for (let at = from; at + old.length <= lines.length && found.length < 2; at++) {
      if (wanted.every((line, offset) => form(lines[at + offset] ?? "") === line)) found.push(at)
    }
    if (found.length > 0) return found
  }
  return []
}

/** Where the search goes on after `scope`. An outer scope may have been entered already. */
const afterScope = (lines: Texts, scope: string, from: number, isOuter: boolean): number | undefined => {
  for (const form of [exact, trimmed]) {
    const wanted = form(scope)
    const at = lines.findIndex((line, index) => (isOuter || index >= from) && form(line) === wanted)
    if (at !== -1) return Math.max(from, at + 1)
  }
  return undefined
}

const notFound = (message: string, hint: string): Result.Result<never, Problem> =>
  Result.fail({ code: "ANCHOR_NOT_FOUND", message, hint })

interface Place {
  readonly at: number
  readonly length: number
  /** A later place that fits as well. */
  readonly rival: number | undefined
}

/** `lines` end with the empty one after a final newline. */
const placeOf = (lines: Texts, chunk: Chunk, cursor: number): Result.Result<Place, Problem> => {
  let [from, scoped] = [cursor, false]
  for (const [level, scope] of chunk.scopes.filter((text) => text.trim() !== "").entries()) {
    const next = afterScope(lines, scope, from, level === 0)
    if (next !== undefined) [from, scoped] = [next, true]
    else if (chunk.scopes.length > 1) {
      return notFound(`The scope ${quoted(scope)} is not found.`, "Copy each scope's whole line, the outer one first.")
    }
  }
  const old = chunk.lines.flatMap((line) => (line.startsWith("+") ? [] : line.slice(1)))
  const searched = chunk.atEnd && lines.length > 1 ? lines.slice(0, -1) : lines
  const atEnd = chunk.atEnd ? placesOf(searched, old, Math.max(0, searched.length - old.length)) : []
  const [at, rival] = atEnd.length > 0 ? atEnd : placesOf(searched, old, from)
  if (at !== undefined) {
    const isGuess = !scoped && (old.length > 0 || chunk.scopes.some((scope) => scope.trim() !== ""))
    // Nobody means the empty line after the final newline where the file's own lines fit.
    const isReal = rival !== undefined && rival + old.length < lines.length
    return Result.succeed({ at, length: old.length, rival: isGuess && isReal ? rival : undefined })
  }
  const [earlier] = placesOf(searched, old, 0)
  return earlier === undefined
    ? notFound(explainNearMiss(lines, `${old.join("\n")}\n`).message, "Copy the chunk's lines from the file.")
    : notFound(
        `The chunk matches line ${earlier + 1}, but not after its scope and the chunk before it.`,
        "Send the chunks in the file's order, each under its own scope."
      )
}

const changesAt = (chunk: Chunk, start: number): Array<LineChange> => {
  const changes: Array<{ from: number; to: number; lines: Array<string> }> = []
  let at = start
  for (const line of chunk.lines) {
    if (line.startsWith(" ")) {
      at++
      continue
    }
    let change = changes.at(-1)
    if (change?.to !== at) changes.push((change = { from: at, to: at, lines: [] }))
    if (line.startsWith("+")) change.lines.push(line.slice(1))
    else change.to = ++at
  }
  return changes
}

/** The changes that `chunks` make to `lines`, in order. */
export const placeChunks = (
  lines: Texts,
  chunks: ReadonlyArray<Chunk>
): Result.Result<Array<LineChange>, Array<Problem>> => {
  const [placed, problems]: [Array<Place & { chunk: Chunk; index: number }>, Array<Problem>] = [[], []]
  const report = (index: number, problem: Problem): void => {
    problems.push({ ...problem, message: `Chunk ${index + 1}: ${problem.message}` })
  }
  for (const [index, chunk] of chunks.entries()) {
    const { at, length } = placed.at(-1) ?? { at: 0, length: 0 }
    const place = placeOf(lines, chunk, at + length)
    if (Result.isSuccess(place)) placed.push({ ...place.success, chunk, index })
    else report(index, place.failure)
  }
  for (const [which, { at, length, rival, index }] of placed.entries()) {
    if (rival === undefined || rival + length > (placed[which + 1]?.at ?? Infinity)) continue
    report(index, {
      code: "ANCHOR_AMBIGUOUS",
      message: `It could stand at line ${at + 1} or ${rival + 1}.`,
      hint: "Put the whole line of its function or class after @@, or add context lines."
    })
  }
  // A chunk at the end of the file may reach back into the one before it, but only into its context.
  const changes = placed.flatMap(({ chunk, at, index }) => changesAt(chunk, at).map((change) => ({ ...change, index })))
  const overlap = changes.find(({ from }, which) => from < (changes[which - 1]?.to ?? 0))
  if (overlap) {
    report(overlap.index, {
      code: "OVERLAPPING_EDITS",
      message: "It overlaps the chunk before it.",
      hint: "Join them."
    })
  }
  return problems.length > 0 ? Result.fail(problems) : Result.succeed(changes)
}
