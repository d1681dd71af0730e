/**
 * Whether a new name is free. The compiler is shown the project as renamed, and the name must then have the same uses
 * as before: one more has been captured by it, and one less is hidden from it.
 */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy, sumOf } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import type { Span } from "../text/splice.ts"
import type { Answer, Code, Use, Uses, UsesQuery } from "./code.ts"
import { occurrencesOf } from "./names.ts"
import { installedPathOf } from "./paths.ts"
import { keyOf, listed, type Place } from "./places.ts"
import type { Project } from "./project.ts"
import type { FileRange, FileSpan } from "./stage.ts"

export const nameConflict = (message: string): Problem => ({
  code: "NAME_CONFLICT",
  message,
  hint: "Choose another name."
})

export const isConflict = (one: Problem | Use): boolean => "code" in one && one.code === "NAME_CONFLICT"

export type Respelling = Use & Span

export const respellingsOf = (uses: ReadonlyArray<Use>): Array<Respelling> =>
  uses.flatMap((use) => (use.kind === "use" && use.respelled !== undefined ? { ...use, text: use.respelled } : []))

/** A project after all the renames of a batch. */
export interface Renamed {
  readonly project: Project
  /** Where a place of before starts in it. Nothing if an edit of the batch has replaced it. */
  readonly forward: (place: FileRange) => number | undefined
  /** Whether the batch itself typed the name at a place in it, as a use that is meant for after the rename. */
  readonly isTypedUse: (place: Place) => boolean
}

/** A function from an offset in a file to where `spans` leave it. */
export const shiftBy = (spans: ReadonlyArray<FileSpan>): ((place: Place) => number) => {
  const byFile = groupBy(spans, ({ file }) => file)
  return ({ file, start }) =>
    start +
    sumOf(byFile.get(file) ?? [], (span) => (span.start < start ? span.text.length - (span.end - span.start) : 0))
}

/** The conflicts of one rename, the warnings of what it breaks, and the unsure uses that only its result shows. */
export const findConflicts = Effect.fnUntraced(function* (
  code: Code,
  query: UsesQuery & { readonly newName: string },
  found: Uses,
  { project, forward, isTypedUse }: Renamed
): Effect.fn.Return<ReadonlyArray<Problem | Use>, Effect.Error<Answer<never>>> {
  const { newName } = query
  const own = respellingsOf(found.uses).flatMap((use) => {
    const [lead] = occurrencesOf(newName, use.text, code.language)
    const at = forward(use)
    if (lead === undefined || at === undefined) return []
    const isStart = use.file === query.file && use.start === query.offset
    return { ...use, start: at + lead, end: at + lead + newName.length, isStart }
  })
  const problems = yield* found.conflicts(project, own)
  const from = own.find(({ isStart }) => isStart) ?? own[0]
  // A server that is to move a file cannot say what the names would then mean.
  if (problems.some(isConflict) || from === undefined || found.moves.length > 0) return problems
  if (found.mayInherit === false) {
    const holders = found.isLocal ? [from.file] : yield* project.holding([newName], yield* code.files)
    const count = sumOf(holders, (file) => occurrencesOf(newName, project.read(file) ?? "", code.language).length)
    if (count === own.length) return problems
  }

  const again = yield* Effect.result(
    code.of(project).uses({ file: from.file, offset: from.start, name: newName, newName: `${newName}_` })
  )
  if (again._tag === "Failure") {
    const { failure } = again
    if (failure._tag === "Refusal" || failure.reason !== "rejected") return yield* failure
    return [nameConflict(`${quoted(newName)} would mean something else there. ${failure.message}`)]
  }
  const now = respellingsOf(again.success.uses)
  const [ownKeys, nowKeys] = [new Set(own.map(keyOf)), new Set(now.map(keyOf))]
  const [foreign] = again.success.foreign
  if (foreign !== undefined) {
    return [
      nameConflict(
        `${quoted(newName)} is already declared in ${installedPathOf(foreign) ?? "a file outside the project"}.`
      )
    ]
  }
  // A server may respell a name in its documentation, which is no use that could be hidden or captured.
  const prose = new Set(again.success.uses.filter(({ kind }) => kind === "comment").map(keyOf))
  const hidden = own.filter((use) => !nowKeys.has(keyOf(use)) && !prose.has(keyOf(use)))
  if (hidden.length > 0)
    return [nameConflict(`Another ${quoted(newName)} would hide it at ${listed(project, hidden)}.`)]
  const gained = now.filter((use) => !ownKeys.has(keyOf(use)) && !isTypedUse(use))
  // An alias that has the new name meant the same thing before, and is no conflict.
  const earlier = gained.length > 0 ? (yield* code.uses({ ...query, newName: undefined })).uses : []
  const aliases = new Set(
    earlier.filter(({ kind }) => kind === "use").map((use) => keyOf({ ...use, start: forward(use) ?? -1 }))
  )
  const captured = gained.filter((use) => !aliases.has(keyOf(use)))
  if (captured.length === 0) return problems
  return [
    nameConflict(`${quoted(newName)} means something else at ${listed(project, captured)}, and would then mean this.`)
  ]
})
