/** Renames things and their uses in a whole project. It only reads, and gives edits for the planner. */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import { invalidArgument, type Leftover, type Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import {
  type FileEdit,
  finding,
  forEachSubject,
  type Request,
  type Resolution,
  type ResolveServices,
  splice
} from "../plan/edits.ts"
import { leftoversOf } from "../plan/leftovers.ts"
import type { TextFile, Tree } from "../plan/tree.ts"
import { SyntaxChecker } from "../syntax/checker.ts"
import { type Candidates, findCandidates } from "./candidates.ts"
import { findConflict, nameConflict } from "./conflicts.ts"
import { findFallout, findLookalikes } from "./fallout.ts"
import { faultOfName } from "./names.ts"
import { namingOfStart } from "./nearby.ts"
import { type RenamedProject, renamedProject, type Renaming } from "./renamed-project.ts"
import { type LanguageServerError, requireLanguage, serverRefusal, type Session, withSession } from "./server.ts"
import { faultOfSpelling, riskOfSpelling } from "./spelling.ts"
import { findStart, type Selector, type Start } from "./start.ts"
import { leftoversIn } from "./uses/find.ts"
import { spelledLikeUses } from "./uses/receivers.ts"
import { installedPathOf, type Occurrence, type Step, type Workspace } from "./uses/search.ts"
import { openWorkspace, searchFrom } from "./uses/workspace.ts"

export type RenameRequest = Request & Selector & { readonly new: string }

interface Located extends Request {
  readonly kind: "located"
  readonly request: RenameRequest
  readonly source: TextFile
  readonly language: string
}

interface Started extends Request {
  readonly kind: "started"
  readonly start: Start
  readonly newName: string
}

type Read<A> = Effect.fn.Return<A, Refusal, ResolveServices>

const TEXTUAL_WAY = "To rename by text, use search_files and then substitute, both with word."

const LIKELY_MISSED = ". It was renamed elsewhere, so it is likely missed here."

/** gopls and rust-analyzer say in these words that a name is taken or unfit. */
const SERVER_CONFLICT = /conflict|shadow|invalid (?:name|identifier)|unexported/i

const refusalOf = (error: Refusal | LanguageServerError): Refusal => {
  if (error._tag === "Refusal") return error
  const isConflict = error.reason === "rejected" && SERVER_CONFLICT.test(error.message)
  return isConflict ? new Refusal(nameConflict(error.message)) : serverRefusal(error, TEXTUAL_WAY)
}

const foreignRefusal = (name: string, file: string): Refusal => {
  const installed = installedPathOf(file)
  return new Refusal({
    code: "PATH_REFUSED",
    message: `${quoted(name)} would have to change in ${installed ?? file} too, which is ${installed ? "an installed library's" : "outside the root or installed"}.`,
    hint: installed ? "Leave the name." : "Leave the name, or set path to a folder that holds all of its code."
  })
}

const locate = Effect.fnUntraced(function* (request: RenameRequest, tree: Tree): Read<Array<Located>> {
  const source = yield* tree.text(request.file, { encoding: request.encoding })
  const language = yield* Effect.mapError(requireLanguage(source.at.path), refusalOf)
  return [{ ...request, kind: "located", request, source, language }]
})

const begin = Effect.fnUntraced(function* ({ request, source, language }: Located): Read<Array<Started>> {
  const start = yield* findStart(source, language, request)
  const isPrivate = language === "typescript" && source.lines.text[(start.offsets[0] ?? 0) - 1] === "#"
  const newName = isPrivate ? request.new.replace(/^#/, "") : request.new
  const fault = faultOfName(language, newName, start.mayBeMember)
  if (fault !== undefined) {
    const hint = "Set new to the new name alone, without its class or module."
    return yield* new Refusal({ ...nameConflict(fault), ...(newName.includes(".") && { hint }) })
  }
  return newName === start.name ? [] : [{ ...request, kind: "started", start, newName }]
})

interface Found extends Started, Renaming {
  readonly leftovers: ReadonlyArray<Occurrence>
}

const find: (workspace: Workspace, started: Started) => Step<Array<Found>> = Effect.fnUntraced(
  function* (workspace, started) {
    const early = yield* Effect.forkChild(namingOfStart(workspace, started.start))
    const { search, from } = yield* searchFrom(workspace, started.start, started.newName)
    const [foreign] = search.foreign
    if (foreign !== undefined) return yield* foreignRefusal(search.name, foreign)
    if (search.edits.size === 0) {
      const message = `The language server finds no declaration of this ${quoted(search.name)} that it can rename.`
      return yield* new Refusal(
        invalidArgument(message, `Start at its declaration; for a module, use move. ${TEXTUAL_WAY}`)
      )
    }
    const fault = yield* faultOfSpelling(search)
    if (fault !== undefined) return yield* new Refusal(nameConflict(fault))
    const [definition] = yield* search.definitionsOf(from)
    const declaration = (definition && search.occurrenceAt(definition)) ?? from
    const leftovers = yield* leftoversIn(search)
    const lookalikes = yield* findLookalikes(search)
    return [{ ...started, search, declaration, leftovers, lookalikes, naming: yield* Fiber.join(early) }]
  }
)

const resolutionOf = Effect.fnUntraced(function* (found: Found, candidates: Candidates): Read<Resolution> {
  const { origin, search } = found
  const edits: Array<FileEdit> = search.moves.map(({ from, to }) => ({ kind: "rename", origin, file: from, to }))
  for (const [file, own] of groupBy([...search.edits.values()], ({ document }) => document.file)) {
    if (search.generated.has(file)) continue
    const spans = own.map(({ start, end, text }) => ({ origin, start, end, text, renames: true }))
    edits.push(splice({ origin, file }, yield* candidates.source(file), spans))
  }
  const placesOf = (occurrences: ReadonlyArray<Occurrence>) =>
    Effect.forEach(occurrences, ({ document: { file }, start }) =>
      Effect.map(candidates.source(file), ({ lines }): Leftover => ({ file, line: lines.indexAt(start) + 1 }))
    )
  const likely = spelledLikeUses(search, found.leftovers)
  const risk = riskOfSpelling(search, found.declaration)
  const warnings: Array<Problem> = risk ? [risk] : []
  for (const [spelling, own] of likely) {
    warnings.push({ ...leftoversOf(spelling, yield* placesOf(own)), message: LIKELY_MISSED })
  }
  const listed = new Set([...likely.values()].flat())
  const others = yield* placesOf(found.leftovers.filter((one) => !listed.has(one)))
  warnings.push(leftoversOf(search.name, [...others, ...candidates.elsewhere(search.name)]))
  return [...edits, ...warnings.map((warning) => finding(found, warning))]
})

const checked = Effect.fnUntraced(function* (
  found: Found,
  renamed: RenamedProject | undefined,
  candidates: Candidates
) {
  // gopls refuses conflicts itself.
  if (renamed === undefined || renamed.workspace.language === "go") return yield* resolutionOf(found, candidates)
  const conflict = yield* findConflict(renamed, found)
  if (conflict) return [finding(found, conflict)]
  const { conflict: clash, warnings, lookalikes } = yield* findFallout(renamed, found)
  if (clash) return [finding(found, clash)]
  const resolution = yield* resolutionOf({ ...found, leftovers: [...lookalikes, ...found.leftovers] }, candidates)
  return [...warnings.map((warning) => finding(found, warning)), ...resolution]
})

/** The renames of one language are checked against one another. */
const renameTogether = Effect.fnUntraced(function* (
  started: ReadonlyArray<Started>,
  session: Session,
  language: string,
  tree: Tree
) {
  if (started.length === 0) return []
  const names = [...new Set(started.flatMap(({ start, newName }) => [start.name, newName]))]
  const encoding = started.find((one) => one.encoding !== undefined)?.encoding
  const named = started.map(({ start }) => start.file)
  const candidates = yield* findCandidates(tree, language, names, named, encoding)
  const workspace = yield* openWorkspace(session, tree, language, candidates)
  const results: Array<Found | Resolution[number]> = []
  // One at a time, since a search may show the server texts of its own.
  for (const one of started) {
    results.push(...(yield* forEachSubject([one], () => Effect.mapError(find(workspace, one), refusalOf))))
  }
  const found = results.filter((result) => result.kind === "started")
  const renamed = renamedProject(
    workspace,
    found.map(({ search }) => search)
  )
  const resolutions = yield* Effect.forEach(found, (one) => checked(one, renamed, candidates))
  return [...results.filter((result) => result.kind !== "started"), ...resolutions.flat()]
})

/** The syntax check that follows a rename would otherwise wait for its parser to start. */
const loadParser = Effect.fnUntraced(function* ({ source, language }: Located) {
  const checker = yield* Effect.serviceOption(SyntaxChecker)
  if (Option.isNone(checker) || (language !== "typescript" && language !== "python")) return
  yield* checker.value.check([{ file: source.at.path, text: "" }])
})

const resolveLanguage = (all: readonly [Located, ...Array<Located>], tree: Tree) => {
  const [first] = all
  const { at, lines } = first.source
  return withSession(
    tree.root,
    at.path,
    Effect.fnUntraced(function* (session) {
      // An open file makes the server load its project, which takes longest. All else is done meanwhile.
      yield* session.open([{ file: at.path, text: lines.text }])
      const parser = yield* Effect.forkChild(loadParser(first))
      const begun = yield* forEachSubject(all, begin)
      const started = begun.filter((one) => one.kind === "started")
      const resolution = yield* renameTogether(started, session, first.language, tree)
      yield* Fiber.join(parser)
      return [...begun.filter((one) => one.kind === "finding"), ...resolution]
    })
  ).pipe(
    Effect.catch((error) =>
      forEachSubject(all, (): Effect.Effect<Resolution, Refusal> => Effect.fail(refusalOf(error)))
    )
  )
}

export const resolveRenames = Effect.fnUntraced(function* (
  requests: ReadonlyArray<RenameRequest>,
  tree: Tree
): Read<Resolution> {
  const located = yield* forEachSubject(requests, (request) => locate(request, tree))
  const byLanguage = groupBy(
    located.filter((one) => one.kind === "located"),
    ({ language }) => language
  )
  const resolutions = yield* Effect.forEach(byLanguage.values(), (all) => resolveLanguage(all, tree))
  return [...located.filter((one) => one.kind === "finding"), ...resolutions.flat()]
})
