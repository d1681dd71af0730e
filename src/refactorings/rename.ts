/**
 * Gives a declaration a new name, with all its uses in the project.
 *
 *     rename total → subtotal
 *     import { total } from "./cart"; const api = { total }   →   import { subtotal } from "./cart"; const api = { total: subtotal }
 */
import * as Effect from "effect/Effect"
import { allUses, mentionsAmong } from "../code/all-uses.ts"
import type { LanguageServerError } from "../code/code.ts"
import { findConflicts, isConflict, nameConflict, respellingsOf } from "../code/conflicts.ts"
import { outsideRoot } from "../code/edge.ts"
import { codeOf, openProject, refusalOf, requireLanguage } from "../code/front-ends.ts"
import { settleMentions } from "../code/leftovers.ts"
import { faultOfName } from "../code/names.ts"
import { installedPathOf } from "../code/paths.ts"
import { keyOf, listed, passagesIn } from "../code/places.ts"
import type { Project } from "../code/project.ts"
import { distinctSpans, renamedProject, type Renaming, typedMentions } from "../code/renamed.ts"
import { type FileSpan, Stage } from "../code/stage.ts"
import { findStart, type Selector } from "../code/start.ts"
import { describeOrigin } from "../model/change.ts"
import { invalidArgument, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import type { LeftoverKind } from "../model/leftover.ts"
import { quoted } from "../model/names.ts"
import {
  type Finding,
  finding,
  forEachSubject,
  type Interim,
  type Refactoring,
  type Request,
  type ResolveServices
} from "../plan/edits.ts"
import type { Tree } from "../plan/tree.ts"
import type { EditSpan } from "../text/anchors/spans.ts"
import { overlaps, sortSpans } from "../text/splice.ts"

export type RenameRequest = Request &
  Selector & { readonly new: string; readonly also?: ReadonlyArray<LeftoverKind> | undefined }

type Found = RenameRequest & Renaming & { readonly kind: "found" }

type Step<A> = Effect.fn.Return<A, Refusal | LanguageServerError, ResolveServices>

const TEXTUAL_WAY = "To rename by text, use search_files and then substitute, both with word."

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
      const [one, other] = [first.query.offset, offset].map((at) => source.lines.indexAt(at) + 1)
      return yield* new Refusal({
        code: request.symbol === undefined ? "ANCHOR_AMBIGUOUS" : "SYMBOL_AMBIGUOUS",
        message: `On ${one === other ? "this line" : `lines ${one} and ${other}`} ${quoted(name)} names more than one thing.`,
        hint: "Send symbol, or old and a line on which only the one that you mean stands."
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

/** Two renames may want different things of one place. */
const collisionsOf = (all: ReadonlyArray<Found>): Array<Finding> => {
  const spans = distinctSpans(all.flatMap((one) => respellingsOf(one.found.uses).map((use) => ({ ...use, one }))))
  const collisions = [...groupBy(spans, ({ file }) => file).values()].flatMap((own) => overlaps(sortSpans(own)))
  return collisions.slice(0, 1).map(([earlier, later]) =>
    finding(later.one, {
      code: "OVERLAPPING_EDITS",
      message: `This overlaps ${describeOrigin(earlier.one.origin)} at ${listed(later.one.code.project, [later])}.`,
      hint: "Send the two renames in two batches."
    })
  )
}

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
      Effect.forEach(subjects, (subject) =>
        forEachSubject([subject], () => Effect.mapError(work(subject), (error) => refusalOf(error, TEXTUAL_WAY)))
      ),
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
  const collisions = collisionsOf(all)
  if (collisions.length > 0) return [...refusals, ...collisions]
  const renamed = yield* renamedProject(stage, all)
  const sure: Array<FileSpan & EditSpan> = []
  const wanted: Array<FileSpan & EditSpan> = []
  const remarks = yield* inTurn(
    all,
    Effect.fnUntraced(function* (one): Step<Result> {
      const { origin, code, query, found, also } = one
      const results = yield* findConflicts(code, query, found, renamed)
      const findings = [...results, ...found.problems].flatMap((result) =>
        "code" in result ? finding(one, result) : []
      )
      if (results.some(isConflict)) return findings
      const shown = results.filter((result) => "kind" in result)
      const known = { ...found, uses: [...shown, ...found.uses] }
      const uses = (yield* allUses(
        code,
        query,
        known,
        all.map((other) => other.query)
      )).flatMap((use) => stage.carry(use) ?? [])
      const mentions = [...mentionsAmong(uses), ...typedMentions(stage, one)]
      const settled = settleMentions(stage, one, { name: query.name, mentions, also })
      const spanOf = ({ file, start, end, text }: FileSpan) => ({ origin, file, start, end, text, renames: true })
      for (const use of respellingsOf(uses)) sure.push(spanOf(use))
      for (const span of settled.spans) wanted.push(spanOf(span))
      const moves = found.moves.map(
        ({ from, to }) => ({ kind: "rename", origin, file: project.pathOf(from), to: project.pathOf(to) }) as const
      )
      return [...findings, ...moves, settled.finding]
    })
  )
  // What one rename is sure of, another has only guessed at.
  const spans = Array.from(groupBy([...sure, ...wanted], keyOf).values(), ([span]) => span)
  const retouches = stage.retouch(first, spans).map((one) => {
    if (one.kind !== "retouch") return one
    // The spans are of the text that was searched, so the planner must find that text on the disk.
    const file = project.fileOf(one.file)
    const isEdited = stage.project.overlay.has(stage.change.forward(file))
    return { ...one, encoding, text: isEdited ? one.text : passagesIn(project, file).text }
  })
  return [...refusals, ...remarks, ...retouches]
})
