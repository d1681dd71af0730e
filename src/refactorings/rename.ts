/**
 * Gives a declaration a new name, with all its uses in the project.
 *
 *     rename total → subtotal
 *     import { total } from "./cart"; const api = { total }   →   import { subtotal } from "./cart"; const api = { total: subtotal }
 */
import * as Effect from "effect/Effect"
import type { Code, LanguageServerError, Uses, UsesQuery } from "../code/code.ts"
import { findConflicts, nameConflict, renamedBy, respellingsOf } from "../code/conflicts.ts"
import { outsideRoot } from "../code/edge.ts"
import { findElsewhere, isProse } from "../code/elsewhere.ts"
import { codeOf, languageFinder, openProject, refusalOf, requireLanguage } from "../code/front-ends.ts"
import { type Mention, settleMentions } from "../code/leftovers.ts"
import { faultOfName, occurrencesOf } from "../code/names.ts"
import { installedPathOf } from "../code/paths.ts"
import type { Project } from "../code/project.ts"
import { type FileSpan, Stage } from "../code/stage.ts"
import { findStart, type Selector } from "../code/start.ts"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import type { LeftoverKind } from "../model/leftover.ts"
import { quoted } from "../model/names.ts"
import {
  finding,
  forEachSubject,
  type Interim,
  type Refactoring,
  type Request,
  type ResolveServices
} from "../plan/edits.ts"
import type { Tree } from "../plan/tree.ts"
import type { EditSpan } from "../text/anchors/spans.ts"

export type RenameRequest = Request &
  Selector & { readonly new: string; readonly also?: ReadonlyArray<LeftoverKind> | undefined }

interface Found extends RenameRequest {
  readonly kind: "found"
  readonly code: Code
  readonly query: UsesQuery & { readonly newName: string }
  readonly found: Uses
}

type Step<A> = Effect.fn.Return<A, Refusal | LanguageServerError, ResolveServices>

const TEXTUAL_WAY = "To rename by text, use search_files and then substitute, both with word."

/** gopls and rust-analyzer say in these words that a name is taken or unfit. */
const SERVER_CONFLICT = /conflict|shadow|invalid (?:name|identifier)|unexported/i

const asRefusal = (error: Refusal | LanguageServerError): Refusal =>
  error._tag !== "Refusal" && error.reason === "rejected" && SERVER_CONFLICT.test(error.message)
    ? new Refusal(nameConflict(error.message))
    : refusalOf(error, TEXTUAL_WAY)

const foreignRefusal = (name: string, file: string): Refusal => {
  const installed = installedPathOf(file)
  const where = installed
    ? `${installed} too, which is an installed library's`
    : `${file} too, which is outside the project`
  return new Refusal({
    code: "PATH_REFUSED",
    message: `${quoted(name)} would have to change in ${where}.`,
    hint: "Leave the name."
  })
}

/** The project, in which the files that hold `names` and are not UTF-8 are read in `encoding`. */
const inEncoding = Effect.fnUntraced(function* (
  project: Project,
  tree: Tree,
  names: ReadonlyArray<string>,
  encoding: string
) {
  const texts: Array<readonly [string, string]> = []
  for (const file of yield* project.holding(names)) {
    const reading = Effect.catch(tree.text(project.pathOf(file)), () => tree.text(project.pathOf(file), { encoding }))
    const source = yield* Effect.orElseSucceed(reading, () => undefined)
    if (source && source.charset.name !== "utf-8") texts.push([file, source.lines.text])
  }
  return project.withTexts(texts)
})

const find = Effect.fnUntraced(function* (request: RenameRequest, project: Project, tree: Tree): Step<Array<Found>> {
  const source = yield* tree.text(request.file, { encoding: request.encoding })
  const language = yield* requireLanguage(source.at.path)
  const { name, offsets, mayBeMember } = yield* findStart(source, language, request)
  const isPrivate = source.lines.text[(offsets[0] ?? 0) - 1] === "#"
  const newName = isPrivate ? request.new.replace(/^#/, "") : request.new
  const fault = faultOfName(language, newName, mayBeMember)
  if (fault !== undefined) {
    const hint = "Set new to the new name alone, without its class or module."
    return yield* new Refusal({ ...nameConflict(fault), ...(newName.includes(".") && { hint }) })
  }
  if (newName === name) return []

  const code = yield* codeOf(project, language)
  const file = project.fileOf(source.at.path)
  let first: Found | undefined
  for (const offset of offsets) {
    // A comment or a string on the line is no other thing of that name.
    if (first?.found.uses.some((use) => use.file === file && use.start <= offset && offset < use.end)) continue
    const query = { file, offset, name, newName }
    const found = yield* code.uses(query)
    if (respellingsOf(found.uses).length + found.foreign.length === 0) continue
    if (first === undefined) first = { ...request, kind: "found", code, query, found }
    else {
      const hint = "Send symbol, or a line on which only the one that you mean stands."
      return yield* new Refusal({
        code: "ANCHOR_AMBIGUOUS",
        message: `On this line ${quoted(name)} names more than one thing.`,
        hint
      })
    }
  }
  if (first === undefined) {
    const message = `The compiler finds no declaration of this ${quoted(name)} that it can rename.`
    return yield* new Refusal(
      invalidArgument(message, `Start at its declaration; for a module, use move. ${TEXTUAL_WAY}`)
    )
  }
  const { uses, foreign, problems } = first.found
  if (foreign[0] !== undefined) return yield* foreignRefusal(name, foreign[0])
  const refusal =
    outsideRoot(
      project,
      respellingsOf(uses).map((use) => use.file)
    ) ?? problems.find(({ code: kind }) => kind === "NAME_CONFLICT")
  return refusal ? yield* new Refusal(refusal) : [first]
})

const KINDS = { unsure: "unsure", string: "strings", comment: "docs" } as const

/**
 * The old name in text that the batch writes, which is left as it was typed. Where that text took the place of a use, it
 * very likely is one.
 */
const writtenMentions = (stage: Stage, { code, query: { name, newName }, found }: Found): Array<Mention> => {
  const { change, project } = stage
  const replaced = new Set(respellingsOf(found.uses).flatMap((use) => (stage.carry(use) ? [] : use.file)))
  return change.files.flatMap(({ from, to: file }) =>
    file === undefined
      ? []
      : occurrencesOf(name, project.read(file) ?? "", code.language)
          .map((start) => ({ file, start, end: start + name.length }))
          .filter((place) => stage.origin(place) === undefined)
          .map((place): Mention => {
            const wasUse = from !== undefined && replaced.has(from)
            const kind = isProse(file) ? "docs" : "unsure"
            return { ...place, kind, isTolerated: !wasUse, respelled: wasUse ? newName : undefined }
          })
  )
}

const mentionsOf = Effect.fnUntraced(function* (stage: Stage, one: Found): Step<Array<Mention>> {
  const { code, query, found } = one
  const languageOf = yield* languageFinder
  const own = found.uses.flatMap((use) => (use.kind === "use" ? [] : { ...use, kind: KINDS[use.kind] }))
  const others = yield* findElsewhere(code.project, query.name, (file) => languageOf(file) === code.language)
  return [
    ...[...own, ...others].flatMap(
      (mention) => stage.carry({ ...mention, respelled: mention.respelled ?? query.newName }) ?? []
    ),
    ...writtenMentions(stage, one)
  ]
})

type Result = Effect.Success<ReturnType<Refactoring>>

/** The renames of a batch are judged together, so that two names can be swapped. */
export const renameAll = Effect.fnUntraced(function* (
  requests: ReadonlyArray<RenameRequest>,
  interim: Interim
): Effect.fn.Return<Result, Refusal, ResolveServices> {
  const { tree } = interim
  const inTurn = <S extends Request, A>(
    subjects: ReadonlyArray<S>,
    work: (subject: S) => Effect.Effect<ReadonlyArray<A>, Refusal | LanguageServerError, ResolveServices>
  ) =>
    Effect.map(
      Effect.forEach(subjects, (subject) => forEachSubject([subject], () => Effect.mapError(work(subject), asRefusal))),
      (results) => results.flat()
    )
  const encoding = requests.find((request) => request.encoding !== undefined)?.encoding
  const names = requests.map(({ symbol = "", old = symbol.slice(symbol.lastIndexOf(".") + 1) }) => old)
  const opening = yield* Effect.cached(
    Effect.flatMap(openProject(tree.root), (project) =>
      encoding ? inEncoding(project, tree, names, encoding) : Effect.succeed(project)
    )
  )
  const results = yield* inTurn(requests, (request) =>
    Effect.flatMap(opening, (project) => find(request, project, tree))
  )
  const refusals = results.filter((result) => result.kind !== "found")
  const all = results.filter((result) => result.kind === "found")
  const [first] = all
  if (first === undefined) return refusals

  const { project } = first.code
  const stage = new Stage(interim, project)
  const renamed = renamedBy(
    project,
    all.flatMap(({ found }) => respellingsOf(found.uses))
  )
  const spans: Array<FileSpan & EditSpan> = []
  const remarks = yield* inTurn(
    all,
    Effect.fnUntraced(function* (one): Step<Result> {
      const { origin, code, query, found, also } = one
      const problems = renamed ? yield* findConflicts(code, query, found, renamed) : []
      const findings = [...problems, ...found.problems].map((problem) => finding(one, problem))
      if (problems.some(({ code: kind }) => kind === "NAME_CONFLICT")) return findings
      const settled = settleMentions(stage, one, { name: query.name, mentions: yield* mentionsOf(stage, one), also })
      const sure = respellingsOf(found.uses).flatMap((use) => stage.carry(use) ?? [])
      for (const { file, start, end, text } of [...sure, ...settled.spans]) {
        spans.push({ origin, file, start, end, text, renames: true })
      }
      const moves = found.moves.map(
        ({ from, to }) => ({ kind: "rename", origin, file: project.pathOf(from), to: project.pathOf(to) }) as const
      )
      return [...findings, ...moves, settled.finding]
    })
  )
  const retouches = stage.retouch(first, spans).map((one) => (one.kind === "retouch" ? { ...one, encoding } : one))
  return [...refusals, ...remarks, ...retouches]
})
