/** Renames things and their uses in a whole project. It only reads, and gives edits for the planner. */
import * as Effect from "effect/Effect"
import { invalidArgument, type Leftover, Refusal } from "../model/diagnostic.ts"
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
import type { Tree } from "../plan/tree.ts"
import { type Candidates, findCandidates } from "./candidates.ts"
import { findConflict, nameConflict } from "./conflicts.ts"
import { breaksShapes, findLookalikes } from "./lookalikes.ts"
import { faultOfName } from "./names.ts"
import { type RenamedProject, renamedProject, type Renaming } from "./renamed-project.ts"
import { type LanguageServerError, requireLanguage, serverRefusal, withSession } from "./server.ts"
import { faultOfSpelling } from "./spelling.ts"
import { findStart, type Selector, type Start } from "./start.ts"
import { leftoversIn } from "./uses/find.ts"
import { isInTypePattern } from "./uses/script-shapes.ts"
import type { Occurrence, Step, Workspace } from "./uses/search.ts"
import { openWorkspace, searchFrom } from "./uses/workspace.ts"

export type RenameRequest = Request & Selector & { readonly new: string }

interface Started extends Request {
  readonly kind: "started"
  readonly language: string
  readonly start: Start
  readonly newName: string
}

type Read<A> = Effect.fn.Return<A, Refusal, ResolveServices>

const TEXTUAL_WAY = "To rename by text, use search_files and then substitute, both with word."

/** gopls and rust-analyzer say in these words that a name is taken or unfit. */
const SERVER_CONFLICT = /conflict|shadow|invalid (?:name|identifier)|unexported/i

const refusalOf = (error: Refusal | LanguageServerError): Refusal => {
  if (error._tag === "Refusal") return error
  const isConflict = error.reason === "rejected" && SERVER_CONFLICT.test(error.message)
  return isConflict ? new Refusal(nameConflict(error.message)) : serverRefusal(error, TEXTUAL_WAY)
}

const begin = Effect.fnUntraced(function* (request: RenameRequest, tree: Tree): Read<Array<Started>> {
  const source = yield* tree.text(request.file, { encoding: request.encoding })
  const language = yield* Effect.mapError(requireLanguage(source.at.path), refusalOf)
  const start = yield* findStart(source, language, request)
  const isPrivate = language === "typescript" && source.lines.text[(start.offsets[0] ?? 0) - 1] === "#"
  const newName = isPrivate ? request.new.replace(/^#/, "") : request.new
  const fault = faultOfName(language, newName, start.mayBeMember)
  if (fault !== undefined) {
    const hint = "Set new to the new name alone, without its class or module."
    return yield* new Refusal({ ...nameConflict(fault), ...(newName.includes(".") && { hint }) })
  }
  return newName === start.name ? [] : [{ ...request, kind: "started", language, start, newName }]
})

interface Found extends Started, Renaming {
  readonly leftovers: ReadonlyArray<Occurrence>
  readonly lookalikes: ReadonlyArray<Occurrence>
}

const find: (workspace: Workspace, started: Started) => Step<Array<Found>> = Effect.fnUntraced(
  function* (workspace, started) {
    const { search, from } = yield* searchFrom(workspace, started.start, started.newName)
    const [foreign] = search.foreign
    if (foreign !== undefined) {
      return yield* new Refusal({
        code: "PATH_REFUSED",
        message: `${quoted(search.name)} would have to change in ${foreign} too, which is outside the root or installed.`,
        hint: "Leave the name, or set path to a folder that holds all of its code."
      })
    }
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
    return [{ ...started, search, declaration, leftovers, lookalikes: yield* findLookalikes(search) }]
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
  const places: Array<Leftover> = []
  for (const { document, start } of found.leftovers) {
    const { lines } = yield* candidates.source(document.file)
    places.push({ file: document.file, line: lines.indexAt(start) + 1 })
  }
  return [...edits, finding(found, leftoversOf(search.name, [...places, ...candidates.elsewhere(search.name)]))]
})

const checked = Effect.fnUntraced(function* (
  found: Found,
  renamed: RenamedProject | undefined,
  candidates: Candidates
) {
  // gopls refuses conflicts itself.
  if (renamed === undefined || found.language === "go") return yield* resolutionOf(found, candidates)
  const conflict = yield* findConflict(renamed, found)
  if (conflict) return [finding(found, conflict)]
  const { leftovers, lookalikes } = found
  const areNeeded = lookalikes.length > 0 && (yield* breaksShapes(renamed, found))
  // A conditional type that no longer matches gives no error of its own.
  const listed = areNeeded ? lookalikes : lookalikes.filter(isInTypePattern)
  return yield* resolutionOf({ ...found, leftovers: [...listed, ...leftovers] }, candidates)
})

/** The renames of one language share a session, and are checked against one another. */
const renameTogether = Effect.fnUntraced(function* (
  all: readonly [Started, ...Array<Started>],
  tree: Tree
): Read<Resolution> {
  const [{ language, start: first }] = all
  const names = [...new Set(all.flatMap(({ start, newName }) => [start.name, newName]))]
  const encoding = all.find((one) => one.encoding !== undefined)?.encoding
  const named = all.map(({ start }) => start.file)
  const candidates = yield* findCandidates(tree, language, names, named, encoding)
  const renaming = withSession(
    tree.root,
    first.file,
    Effect.fnUntraced(function* (session) {
      const workspace = yield* openWorkspace(session, tree, language, candidates)
      const results: Array<Found | Resolution[number]> = []
      // One at a time, since a search may show the server texts of its own.
      for (const one of all) {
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
  )
  return yield* Effect.catch(renaming, (error) => Effect.succeed(all.map((one) => finding(one, refusalOf(error)))))
})

export const resolveRenames = Effect.fnUntraced(function* (
  requests: ReadonlyArray<RenameRequest>,
  tree: Tree
): Read<Resolution> {
  const begun = yield* forEachSubject(requests, (request) => begin(request, tree))
  const byLanguage = groupBy(
    begun.filter((one) => one.kind === "started"),
    ({ language }) => language
  )
  const resolutions = yield* Effect.forEach(byLanguage.values(), (all) => renameTogether(all, tree))
  return [...begun.filter((one) => one.kind === "finding"), ...resolutions.flat()]
})
