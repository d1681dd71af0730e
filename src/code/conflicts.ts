/**
 * Whether a new name is free. The compiler is shown the project as renamed, and the name must then have the same uses
 * as before: one more has been captured by it, and one less is hidden from it.
 */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { applySpans, overlaps, sortSpans, type Span } from "../text/splice.ts"
import type { Answer, Code, Use, Uses, UsesQuery } from "./code.ts"
import { occurrencesOf } from "./names.ts"
import { installedPathOf } from "./paths.ts"
import { keyOf, listed, type Place } from "./places.ts"
import type { Project } from "./project.ts"

export const nameConflict = (message: string): Problem => ({
  code: "NAME_CONFLICT",
  message,
  hint: "Choose another name."
})

export type Respelling = Use & Span

export const respellingsOf = (uses: ReadonlyArray<Use>): Array<Respelling> =>
  uses.flatMap((use) => (use.kind === "use" && use.respelled !== undefined ? { ...use, text: use.respelled } : []))

/** A project after some renames, and the way from a place of before into it. */
export interface Renamed {
  readonly project: Project
  readonly forward: (place: Place) => number
}

/** Nothing if the respellings overlap, which the planner refuses. */
export const renamedBy = (project: Project, respellings: ReadonlyArray<Respelling>): Renamed | undefined => {
  const distinct = new Map(respellings.map((one) => [`${one.text} ${keyOf(one)}`, one]))
  const byFile = new Map(
    [...groupBy(distinct.values(), ({ file }) => file)].map(([file, own]) => [file, sortSpans(own)])
  )
  if ([...byFile.values()].some((own) => overlaps(own).length > 0)) return undefined
  return {
    project: project.withTexts([...byFile].map(([file, own]) => [file, applySpans(project.read(file) ?? "", own)])),
    forward: ({ file, start }) =>
      (byFile.get(file) ?? []).reduce(
        (at, span) => (span.start < start ? at + span.text.length - (span.end - span.start) : at),
        start
      )
  }
}

/** The conflicts of one rename, and the warnings of what it breaks. `renamed` has all the renames of its batch. */
export const findConflicts = Effect.fnUntraced(function* (
  code: Code,
  query: UsesQuery & { readonly newName: string },
  found: Uses,
  renamed: Renamed
): Effect.fn.Return<ReadonlyArray<Problem>, Effect.Error<Answer<never>>> {
  const { newName } = query
  const { project, forward } = renamed
  const own = respellingsOf(found.uses).flatMap((use) => {
    const [lead] = occurrencesOf(newName, use.text, code.language)
    const start = forward(use) + (lead ?? 0)
    const isStart = use.file === query.file && use.start === query.offset
    return lead === undefined ? [] : { ...use, start, end: start + newName.length, isStart }
  })
  const problems = yield* found.conflicts(project, own)
  const from = own.find(({ isStart }) => isStart) ?? own[0]
  // A server that is to move a file cannot say what the names would then mean.
  if (problems.some(({ code: kind }) => kind === "NAME_CONFLICT") || from === undefined || found.moves.length > 0)
    return problems
  const holders = new Set(yield* code.project.holding([newName], yield* code.files))
  const isTaken = (file: string): boolean =>
    occurrencesOf(newName, code.project.read(file) ?? "", code.language).length > 0
  const isAlone = project.overlay.size === new Set(own.map(({ file }) => file)).size && ![...holders].some(isTaken)
  if (found.mayInherit === false && isAlone) return problems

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
  const gained = now.filter((use) => !ownKeys.has(keyOf(use)))
  // An alias that has the new name meant the same thing before, and is no conflict.
  const earlier = gained.length > 0 ? (yield* code.uses({ ...query, newName: undefined })).uses : []
  const aliases = new Set(
    earlier.filter(({ kind }) => kind === "use").map((use) => keyOf({ ...use, start: forward(use) }))
  )
  const captured = gained.filter((use) => !aliases.has(keyOf(use)))
  if (captured.length === 0) return problems
  return [
    nameConflict(`${quoted(newName)} means something else at ${listed(project, captured)}, and would then mean this.`)
  ]
})
