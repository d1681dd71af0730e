/** How a batch's renames meet its other edits. A line that an edit replaces is left to that edit, and both are judged together. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { kindOfPassage, mentionsAmong } from "./all-uses.ts"
import type { Code, Use, Uses, UsesQuery } from "./code.ts"
import { type Renamed, respellingsOf, shiftBy } from "./conflicts.ts"
import { withSpans } from "./import-edits.ts"
import { builtInLanguageOf } from "./languages.ts"
import type { Mention } from "./leftovers.ts"
import { occurrencesOf } from "./names.ts"
import { keyOf, passagesIn } from "./places.ts"
import { type Project, versionOf } from "./project.ts"
import type { FileRange, FileSpan, Stage } from "./stage.ts"

/** One rename, with what its compiler found in the project of before the batch. */
export interface Renaming {
  readonly code: Code
  readonly query: UsesQuery & { readonly newName: string }
  readonly found: Uses
}

/** Where the batch has typed `name`, in the files of the stage. */
const typedPlaces = (stage: Stage, name: string, language: string): Array<FileRange> =>
  stage.change.files.flatMap(({ to: file }) =>
    file === undefined
      ? []
      : occurrencesOf(name, stage.project.read(file) ?? "", language)
          .map((start) => ({ file, start, end: start + name.length }))
          .filter((place) => stage.origin(place) === undefined)
  )

/** The files of the stage in which an edit has taken the place of a use. */
const filesWithReplacedUses = (stage: Stage, { found }: Renaming): Set<string> =>
  new Set(respellingsOf(found.uses).flatMap((use) => (stage.carry(use) ? [] : stage.change.forward(use.file))))

/**
 * The old name in text that the batch writes. No compiler has judged it, and it may be meant, so it is listed. Code that
 * has taken the place of a use very likely is one, and refuses the batch.
 */
export const typedMentions = (stage: Stage, one: Renaming): Array<Mention> => {
  const { code, query, found } = one
  const replaced = filesWithReplacedUses(stage, one)
  const typed = typedPlaces(stage, query.name, code.language).flatMap((place): Array<Use> => {
    if (found.isLocal && !replaced.has(place.file)) return []
    const asCode = builtInLanguageOf(place.file) === builtInLanguageOf(query.file) ? "unsure" : undefined
    const kind = kindOfPassage(passagesIn(stage.project, place.file).at(place.start), asCode)
    return kind
      ? [{ ...place, kind, respelled: kind === "unsure" && replaced.has(place.file) ? query.newName : undefined }]
      : []
  })
  return mentionsAmong(typed).map((mention) => ({ ...mention, isTolerated: !replaced.has(mention.file) }))
}

const declaresAtTop = (project: Project, file: string, start: number): Effect.Effect<boolean, never, ResolveServices> =>
  outlineOf({ file, text: project.read(file) ?? "" }).pipe(
    Effect.map(({ symbols }) => symbols.some(({ nameRange, parent }) => nameRange.start === start && !parent)),
    Effect.orElseSucceed(() => false)
  )

export const distinctSpans = <S extends FileSpan>(spans: ReadonlyArray<S>): Array<S> =>
  Array.from(groupBy(spans, (span) => `${span.text} ${keyOf(span)}`).values(), ([first]) => first)

/**
 * The project in which the new names are judged: with the batch's edits where those touch one of the names, and without
 * its moves, whose imports are not yet mended.
 */
export const renamedProject = Effect.fnUntraced(function* (
  stage: Stage,
  all: ReadonlyArray<Renaming>
): Effect.fn.Return<Renamed, never, ResolveServices> {
  const { before, backward, files } = stage.change
  const edited = files.filter(
    ({ from, to }) => from === undefined || to === undefined || before.read(from) !== stage.project.read(to)
  )
  const texts = edited.flatMap(({ from, to }) => [from && before.read(from), to && stage.project.read(to)])
  const isJudgeable = all.every((one) => typedMentions(stage, one).every(({ kind }) => kind !== "unsure"))
  const isTouched = all.some(({ query }) =>
    texts.some((text) => text?.includes(query.name) || text?.includes(query.newName))
  )
  const withEdits = isJudgeable && isTouched
  const written = edited.map(
    ({ from, to }) => [from ?? to ?? "", to === undefined ? undefined : versionOf(stage.project.read(to))] as const
  )
  const place = (old: FileRange): FileRange | undefined => {
    const now = withEdits ? stage.carry(old) : old
    return now && { ...now, file: old.file }
  }
  const spans = distinctSpans(
    all
      .flatMap(({ found }) => respellingsOf(found.uses))
      .flatMap((use) => {
        const now = place(use)
        return now ? { ...now, text: use.text } : []
      })
  )
  const shift = shiftBy(spans)
  const typed = new Set<string>()
  for (const one of withEdits ? all : []) {
    const replaced = filesWithReplacedUses(stage, one)
    for (const { file, start } of typedPlaces(stage, one.query.newName, one.code.language)) {
      // A new declaration beside the renamed one is a rival, unless it was written in that one's place.
      const isRival =
        !replaced.has(file) && one.found.isMember === false && (yield* declaresAtTop(stage.project, file, start))
      const old = { file: backward(file), start }
      if (!isRival) typed.add(keyOf({ ...old, start: shift(old) }))
    }
  }
  return {
    project: withSpans(withEdits ? before.with({ written: new Map(written) }) : before, spans),
    forward: (old) => {
      const now = place(old)
      return now && shift(now)
    },
    isTypedUse: (one) => typed.has(keyOf(one))
  }
})
