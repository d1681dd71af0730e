/**
 * What a rename does that only the type errors of the renamed project can tell. A name may be declared twice, or arrive
 * through an intersection or `export *`, and a lookalike may have had to follow.
 */
import * as Effect from "effect/Effect"
import { changeTo } from "../../code/change.ts"
import type { Answer, Code, CodeError, Use, UsesQuery } from "../../code/code.ts"
import { nameConflict, respellingsOf } from "../../code/conflicts.ts"
import { graphOf } from "../../code/graph.ts"
import { withSpans } from "../../code/import-edits.ts"
import { filesOf } from "../../code/module.ts"
import { occurrencesOf } from "../../code/names.ts"
import { linesOf } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import type { FileSpan } from "../../code/stage.ts"
import { planCheck } from "../../code/verdict.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { listLines } from "../../plan/line-lists.ts"
import { quoted } from "../../model/names.ts"
import { clip, counted } from "../../text/display/clip.ts"
import { exportersOf } from "./importers.ts"
import { implicatedBy, tripwiresFor } from "./lookalikes.ts"
import type { Found } from "./uses.ts"

/** Checking broken code is slow, so a clash is looked for in only so many of the files that break. */
const MAX_CLASH_FILES = 20

const described = (project: Project, errors: ReadonlyArray<CodeError>): string => {
  const places = listLines(errors.map(({ file, line }) => ({ file: project.pathOf(file), line })))
  return `${places}: ${clip(errors[0]?.message.split("\n")[0] ?? "", 200)}`
}

/** A line that breaks uses the name in a way that nothing spells. Nothing if the batch's edits have shifted its file. */
const lineInUse = (project: Project, renamed: Project, { file, line }: CodeError): Use | undefined => {
  const lines = linesOf(project, file)
  const start = lines.start(line - 1)
  return lines.count === linesOf(renamed, file).count ? { file, start, end: start + 1, kind: "unsure" } : undefined
}

/** A barrel may have the new name from elsewhere. In JavaScript that is no error: the name is then not exported at all. */
const barrelConflict = Effect.fnUntraced(function* (
  after: Code,
  barrels: ReadonlyArray<string>,
  direct: ReadonlyArray<string>,
  newName: string
) {
  const graph = graphOf(after)
  if (graph === undefined) return undefined
  const carriers = new Set([...direct, ...barrels])
  for (const { file, exports, imports } of yield* graph.modules(barrels.filter((one) => !direct.includes(one)))) {
    const barrel = after.project.pathOf(file)
    if (exports.has(newName))
      return nameConflict(`${barrel} exports a ${quoted(newName)} of its own, which would hide this one.`)
    for (const [other] of imports.filter(({ form }) => form === "star").map(({ target }) => filesOf(target))) {
      if (other === undefined || carriers.has(other) || !(yield* graph.offers(other, newName))) continue
      return nameConflict(`${barrel} would export ${quoted(newName)} twice: ${after.project.pathOf(other)} has one.`)
    }
  }
  return undefined
})

export const findConflicts = Effect.fnUntraced(function* (
  code: Code,
  { name, newName = name }: UsesQuery,
  found: Found,
  renamed: Project,
  own: ReadonlyArray<Use>,
  isSource: (file: string) => boolean
): Effect.fn.Return<Array<Problem | Use>, Effect.Error<Answer<never>>> {
  const { project } = code
  const { isMember, isLocal, lookalikes } = found
  const edited = groupBy(own, ({ file }) => file)
  const countIn = (file: string): number => occurrencesOf(newName, renamed.read(file) ?? "", "typescript").length
  const crowded = [...edited].flatMap(([file, uses]) => (countIn(file) > uses.length ? file : []))
  const { direct, barrels } = yield* exportersOf(code, isMember || isLocal ? [] : [...edited.keys()], name)
  const conflict = yield* barrelConflict(code.of(renamed), barrels, direct, newName)
  if (conflict) return [conflict]
  const modules = isLocal ? [] : yield* code.modules?.read([...edited.keys()]) ?? Effect.succeed([])
  const suspects = [
    ...crowded,
    ...barrels,
    ...modules.flatMap(({ file, isGlobal, imports }) =>
      isGlobal || imports.some(({ form }) => form === "star") ? file : []
    )
  ]
  const isByShape = isMember || lookalikes.length > 0
  if (!isByShape && suspects.length === 0) return []

  const errorsIn = Effect.fnUntraced(function* (changed: Project, files: ReadonlyArray<string>, withUsers: boolean) {
    const change = changeTo(project, changed)
    const check = yield* planCheck(code, change, change.files, isSource)
    return (yield* check.judge([...new Set([...(withUsers ? check.near : []), ...files])])).errors
  })
  const errors = yield* errorsIn(renamed, suspects, isByShape)
  const tripwires = tripwiresFor(project, name, found)
  const trial: Array<FileSpan> = [...tripwires, ...respellingsOf(found.uses)]
  const tripped = tripwires.length > 0 ? yield* errorsIn(withSpans(project, trial), [], true) : []
  const mismatches = tripped.filter(({ message }) => message.includes(`'${name}'`) && message.includes("symbol"))
  const unsure = implicatedBy(project, [...errors, ...mismatches], found)
  if (errors.length === 0) return unsure

  // An error that any other name would give too comes of a use that was missed, and not of this name.
  const unused = withSpans(
    renamed,
    own.map(({ file, end }) => ({ file, start: end, end, text: "_unused_" }))
  )
  const nearest = [...new Set(errors.map(({ file }) => file))].slice(0, MAX_CLASH_FILES)
  const lineOf = ({ file, line }: CodeError): string => `${line}:${file}`
  const unavoidable = new Set((yield* errorsIn(unused, nearest, false)).map(lineOf))
  const clashes = errors.filter((error) => nearest.includes(error.file) && !unavoidable.has(lineOf(error)))
  if (clashes.length > 0) return [nameConflict(`${quoted(newName)} would clash at ${described(project, clashes)}`)]
  if (unsure.length > 0 || found.uses.some(({ kind }) => kind === "unsure")) return unsure
  const lines = errors.flatMap((error) => lineInUse(project, renamed, error) ?? [])
  if (lines.length > 0) return lines
  const message = `Renaming gives ${counted(errors.length, "new type error")}, at ${described(project, errors)}`
  return [{ code: "LEFTOVERS", severity: "warning", message, hint: "Change what still needs the old name." }]
})
