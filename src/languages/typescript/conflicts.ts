/**
 * What a rename does that only the type errors of the renamed project can tell. A name may be declared twice, or arrive
 * through an intersection or `export *`. And types match by shape, so a member may have to follow that nothing links.
 */
import * as Effect from "effect/Effect"
import { changeTo } from "../../code/change.ts"
import type { Answer, Code, CodeError, Use, UsesQuery } from "../../code/code.ts"
import { nameConflict } from "../../code/conflicts.ts"
import { graphOf } from "../../code/graph.ts"
import { occurrencesOf } from "../../code/names.ts"
import type { Project } from "../../code/project.ts"
import { planCheck } from "../../code/verdict.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { listLines } from "../../model/leftover.ts"
import { clip, counted } from "../../text/display/clip.ts"
import { applySpans } from "../../text/splice.ts"
import type { Found } from "./uses.ts"

/** Checking broken code is slow, so a clash is looked for in only so many of the files that break. */
const MAX_CLASH_FILES = 20

const described = (project: Project, errors: ReadonlyArray<CodeError>): string => {
  const places = listLines(errors.map(({ file, line }) => ({ file: project.pathOf(file), line })))
  return `${places}: ${clip(errors[0]?.message.split("\n")[0] ?? "", 200)}`
}

/** The modules that pass an export of `files` on with `export *`, however indirectly. */
const barrelsOf = Effect.fnUntraced(function* (code: Code, files: ReadonlyArray<string>) {
  const found = new Set<string>()
  for (let next = files; next.length > 0;) {
    const sources = new Set(next)
    next = (yield* graphOf(code)?.importers(next, found) ?? Effect.succeed([]))
      .filter(({ imports }) =>
        imports.some(
          ({ form, target }) =>
            form === "star" && target.kind === "project" && target.files.some((file) => sources.has(file))
        )
      )
      .map(({ file }) => file)
    for (const file of next) found.add(file)
  }
  return [...found]
})

export const findConflicts = Effect.fnUntraced(function* (
  code: Code,
  { name, newName = name, isMember }: UsesQuery & Found,
  renamed: Project,
  own: ReadonlyArray<Use>,
  isSource: (file: string) => boolean
): Effect.fn.Return<Array<Problem>, Effect.Error<Answer<never>>> {
  const { project } = code
  const after = code.of(renamed)
  const checkOf = (changed: Project) => {
    const change = changeTo(project, changed)
    return planCheck(code, change, change.files, isSource)
  }
  const edited = [...groupBy(own, ({ file }) => file)]
  const modules = isMember ? [] : yield* code.modules?.read(edited.map(([file]) => file)) ?? Effect.succeed([])
  const barrels = yield* barrelsOf(
    code,
    modules.flatMap(({ file, exports }) => (exports.has(name) ? file : []))
  )
  for (const barrel of yield* after.modules?.read(barrels) ?? Effect.succeed([])) {
    if (barrel.exports.has(newName) && !edited.some(([file]) => file === barrel.file)) {
      return [
        nameConflict(
          `${project.pathOf(barrel.file)} exports a ${quoted(newName)} of its own, which would hide this one.`
        )
      ]
    }
  }
  const crowded = edited.flatMap(([file, uses]) =>
    occurrencesOf(newName, renamed.read(file) ?? "", "typescript").length > uses.length ? file : []
  )
  const suspects = [...crowded, ...barrels, ...modules.flatMap(({ file, isGlobal }) => (isGlobal ? file : []))]
  if (!isMember && suspects.length === 0) return []

  const check = yield* checkOf(renamed)
  const { errors } = yield* check.judge(isMember ? check.near : [...new Set(suspects)])
  if (errors.length === 0) return []

  // An error that any other name would give too comes of a use that was missed, and not of this name.
  const unused = renamed.withTexts(
    edited.map(([file, uses]) => [
      file,
      applySpans(
        renamed.read(file) ?? "",
        uses.map(({ end }) => ({ start: end, end, text: "_unused_" }))
      )
    ])
  )
  const nearest = [...new Set(errors.map(({ file }) => file))].slice(0, MAX_CLASH_FILES)
  const lineOf = ({ file, line }: CodeError): string => `${line}:${file}`
  const unavoidable = new Set((yield* (yield* checkOf(unused)).judge(nearest)).errors.map(lineOf))
  const clashes = errors.filter((error) => nearest.includes(error.file) && !unavoidable.has(lineOf(error)))
  if (clashes.length > 0) return [nameConflict(`${quoted(newName)} would clash at ${described(project, clashes)}`)]
  const message = `Taken alone, renaming gives ${counted(errors.length, "new type error")}, at ${described(project, errors)}`
  return [{ code: "LEFTOVERS", severity: "warning", message, hint: "Change what still needs the old name." }]
})
