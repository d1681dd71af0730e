/**
 * Adds and removes imports, and drops those whose last use the batch removed.
 *
 *     substitute info( → log(, and add: import { log } from "src/lib/log.ts"
 *     import { info } from "../old.js"   →   import { log } from "../lib/log.js"
 */
import * as Effect from "effect/Effect"
import type { Code, ImportSyntax, LanguageServerError } from "../code/code.ts"
import { codeOf, languageFinder, refusalOf } from "../code/front-ends.ts"
import { graphOf } from "../code/graph.ts"
import { editImports, importSyntaxOf, inTurn, scopesOf, sitesProviding, withSpans } from "../code/import-edits.ts"
import {
  dropOrphans,
  type Imported,
  importedIn,
  importsThatLostUses,
  unloadedModules,
  unusedTogether,
  usesOfImports
} from "../code/import-uses.ts"
import { describeCycle, loadedBack, newEarlyReads } from "../code/loading.ts"
import { filesOf as targetsOf, WHOLE } from "../code/module.ts"
import { isWithin } from "../code/paths.ts"
import { type Place, quotedAt } from "../code/places.ts"
import type { Project } from "../code/project.ts"
import { type ImportSite, localOf, type Scope, type WantedImport } from "../code/scope.ts"
import { onStage, type Stage } from "../code/stage.ts"
import { spellsOut, starGiving } from "../code/stars.ts"
import { badArgument, invalidArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { isCode } from "../model/file-kinds.ts"
import { groupBy } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { type Finding, finding, forEachSubject, note, type Refactoring, type Subject } from "../plan/edits.ts"
import { quoteLines } from "../plan/leftovers.ts"
import { inOrder } from "../plan/line-lists.ts"
import { someOf } from "../text/display/clip.ts"
import { makeInclude } from "../workspace/include.ts"

const TEXTUAL_WAY = "Edit the imports as text, with replace, substitute or prepend."

const KNOWN = new Set<string | undefined>(["typescript", "python", "go"])

export interface ImportsRequest extends Subject {
  readonly include?: ReadonlyArray<string>
  /** What is wrong with the number of files that `include` selects. */
  readonly countProblem: (files: ReadonlyArray<Subject>) => Problem | undefined
  readonly add?: ReadonlyArray<string>
  readonly remove?: ReadonlyArray<string>
}

/** One operation's work on one file. */
interface Task {
  readonly kind: "task"
  readonly language: string
  readonly operation: ImportsRequest
  readonly file: string
}

/** The files that an operation means, as the batch leaves them. */
const filesOf = Effect.fnUntraced(function* (
  stage: Stage,
  operation: ImportsRequest,
  isKnown: (file: string) => boolean
) {
  const { project, interim } = stage
  if (operation.include === undefined) {
    const file = yield* stage.locate(operation.file)
    if (!project.files.has(file)) {
      return yield* new Refusal({
        code: "FILE_NOT_FOUND",
        message: "The batch leaves no such file.",
        hint: "Check the path."
      })
    }
    return isKnown(file) ? [file] : yield* unsupported(project, [file])
  }
  const { selects } = yield* (yield* makeInclude(interim.tree.root))(operation.include)
  const selected = [...project.files.keys()].filter(
    (file) =>
      isWithin(project.root, file) &&
      selects(project.pathOf(file)) &&
      !project.isHidden?.(file) &&
      (project.overlay.has(file) ? project.isOwn(file) : project.disk.searched.has(file))
  )
  const files = selected.filter(isKnown).sort()
  if (files.length === 0 && selected.some(isCode)) return yield* unsupported(project, selected.filter(isCode))
  const miscount = operation.countProblem(
    files.map((file) => ({ origin: operation.origin, file: project.pathOf(file) }))
  )
  return miscount ? yield* new Refusal(miscount) : files
})

const unsupported = (project: Project, files: ReadonlyArray<string>): Refusal => {
  const paths = someOf(
    files.map((file) => project.pathOf(file)),
    3
  )
  return new Refusal(
    invalidArgument(`imports knows TypeScript, JavaScript, Python and Go, and not ${paths}.`, TEXTUAL_WAY)
  )
}

const quotePlaces = (project: Project, places: ReadonlyArray<Place>): string =>
  quoteLines(inOrder(places.map((place) => quotedAt(project, place))))

/** Python's `import a.b` binds `a`, and is spelled whole where it is used. */
const dottedNameOf = (wanted: WantedImport): string | undefined =>
  wanted.name === WHOLE && "specifier" in wanted.source && `${wanted.source.specifier}.`.startsWith(`${wanted.local}.`)
    ? wanted.source.specifier
    : undefined

/** What a file is to do about one wanted import, given the names that it is to lose. */
const judge = Effect.fnUntraced(function* (
  stage: Stage,
  code: Code,
  syntax: ImportSyntax,
  scope: Scope,
  wanted: WantedImport,
  { include, remove = [] }: ImportsRequest
): Effect.fn.Return<"add" | "has" | "skip" | Problem, LanguageServerError | Refusal> {
  const { file, text, exports } = scope.module
  const name = localOf(wanted)
  const dotted = dottedNameOf(wanted)
  const sharesPackage = ({ site }: Scope["bindings"][number]): boolean =>
    dotted !== undefined && site?.item?.name === WHOLE && `${site.from.specifier}.`.startsWith(`${name}.`)
  const rivals = scope.bindings.filter(
    (one) => one.name === name && one.site?.nesting !== "local" && !sharesPackage(one)
  )
  const staying = rivals.filter((one) => !one.site || !remove.includes(one.name))
  const uses = scope.references.filter(
    (one) =>
      one.name === name &&
      !one.bindings.some(({ site }) => site?.nesting === "local") &&
      (dotted === undefined || text.startsWith(dotted, one.start))
  )
  const isSelf = "file" in wanted.source && wanted.source.file === file
  const providers = yield* sitesProviding(syntax, scope, wanted)
  if (providers.some(({ isType }) => !isType || wanted.isType || uses.every((use) => use.isType))) {
    return include !== undefined && uses.length === 0 ? "skip" : "has"
  }
  const taken = staying.filter(({ site }) => !providers.some(({ from }) => from.start === site?.from.start))
  const wasFree = uses.some((use) => use.bindings.length === 0 && !stage.isWritten(file, use))
  if (include !== undefined) {
    if (name === undefined || wanted.isDirective) return isSelf ? "skip" : "add"
    // An import that other files take from this one is replaced, although this one does not use it.
    const isReplaced = rivals.length > staying.length && exports.has(name)
    const isNeeded = !isSelf && taken.length === 0 && (uses.length > 0 || isReplaced)
    const others =
      uses.length === 0 && isNeeded
        ? yield* usesOfImports(
            code,
            importedIn(scope).filter((one) => one.name === name)
          )
        : undefined
    if (!isNeeded || (others && [...others.values()].every((places) => places.length === 0))) return "skip"
    return rivals.length === 0 && (yield* starGiving(code, scope, name, wasFree)) ? "skip" : "add"
  }
  if (isSelf) return invalidArgument("This would make the file import itself.", "Leave that import out.")
  const isOffered =
    name === undefined && wanted.exported !== undefined && exports.has(wanted.exported) && providers.length === 0
  // Python lets an import replace a star's name, so `remove` can ask for that.
  const mayShadow = name === undefined || (scope.passesImportsOn && (rivals.length > 0 || remove.includes(name)))
  const star = mayShadow ? undefined : yield* starGiving(code, scope, name, wasFree)
  const isShared = star && name && !(scope.passesImportsOn && (yield* spellsOut(code, file, star, name, wanted)))
  if (taken.length === 0 && !isOffered && !isShared) return "add"
  const where = quotePlaces(
    code.project,
    [...taken, ...(isShared && star.form === "star" ? [star] : [])].map(({ start }) => ({ file, start }))
  )
  return {
    code: "NAME_CONFLICT",
    message: `${quoted(name ?? wanted.exported ?? "")} means something else here already${where ? `:\n${where}` : "."}`,
    hint: "Import it under another name, or put the name in remove too."
  }
})

/** What one file is to gain, and the imports that it is asked to lose. */
interface Plan {
  readonly add: Array<WantedImport>
  /** Another import takes the place of each of these, so its uses do not matter. */
  readonly replaced: Array<Imported>
  readonly unwanted: Array<{ readonly binding: Imported; readonly operation: ImportsRequest }>
}

const planFor = Effect.fnUntraced(function* (
  stage: Stage,
  code: Code,
  scope: Scope,
  operations: ReadonlyArray<ImportsRequest>,
  report: (operation: ImportsRequest, problem: Problem) => void
) {
  const syntax = yield* importSyntaxOf(code)
  const plan: Plan = { add: [], replaced: [], unwanted: [] }
  const remove = operations.flatMap((operation) => operation.remove ?? [])
  const settled = new Map<string | undefined, "add" | "has">()
  const first = new Map<string, string>()
  for (const operation of operations) {
    for (const typed of operation.add ?? []) {
      const parsed = yield* syntax.parse(scope.module.file, typed)
      for (const wanted of parsed ?? []) {
        const name = localOf(wanted)
        const verdict = yield* judge(stage, code, syntax, scope, wanted, { ...operation, remove })
        const meaning = dottedNameOf(wanted) ? WHOLE : JSON.stringify([wanted.source, wanted.name])
        if (typeof verdict !== "string") report(operation, verdict)
        if (verdict !== "add" && verdict !== "has") continue
        if (name !== undefined && (first.get(name) ?? meaning) !== meaning) {
          report(operation, {
            code: "NAME_CONFLICT",
            message: `Two imports in add bind ${quoted(name)}.`,
            hint: "Give one of them another name."
          })
        }
        if (name !== undefined) first.set(name, meaning)
        if (verdict === "add") plan.add.push(wanted)
        settled.set(name, verdict)
      }
    }
  }
  for (const binding of importedIn(scope)) {
    const { name, site } = binding
    const operation = operations.find((one) =>
      one.remove?.some((gone) => gone === name || (site.item?.name === WHOLE && gone === site.from.specifier))
    )
    const verdict = site.nesting === "local" ? undefined : settled.get(name)
    if (operation && verdict === "add") plan.replaced.push(binding)
    else if (operation && verdict === undefined) plan.unwanted.push({ binding, operation })
  }
  const required = scope.module.imports.flatMap(({ form, names }) => (form === "require" ? names : []))
  for (const operation of operations) {
    const name = operation.remove?.find((one) => required.some(({ local }) => local === one))
    if (name === undefined) continue
    const problem = invalidArgument(
      `${quoted(name)} comes from require(), and only import statements are removed.`,
      TEXTUAL_WAY
    )
    report(operation, operation.include ? { ...problem, code: "NOT_CHECKED", severity: "warning" } : problem)
  }
  return { ...plan, settled }
})

/** The cycles that new imports close and that can fail on loading, one for each file. Go's compiler refuses any cycle. */
const newCycles = Effect.fnUntraced(function* (
  before: Code,
  after: Code,
  edits: ReadonlyMap<string, Pick<Plan, "add">>
) {
  if (before.declarations?.sharesScope) return []
  const syntax = yield* importSyntaxOf(after)
  const added: Array<ImportSite> = []
  for (const scope of yield* scopesOf(after, [...edits.keys()])) {
    for (const wanted of edits.get(scope.module.file)?.add ?? [])
      added.push(...(yield* sitesProviding(syntax, scope, wanted)))
  }
  const files = yield* loadedBack(after, added)
  const reads = yield* newEarlyReads(before, after, files)
  return Array.from(
    groupBy(reads, ({ site, from }) => [site.file, from].find((file) => files.includes(file)) ?? files[0] ?? ""),
    ([file, own]) => {
      const hint =
        'Import it for types only or inside a function, move what both need to a third file, or set allow to ["IMPORT_CYCLE"].'
      const message = describeCycle(after.project, own.find(({ site }) => site.file === file) ?? own[0])
      return { file, problem: { code: "IMPORT_CYCLE", message, hint } satisfies Problem }
    }
  )
})

const workIn = Effect.fnUntraced(function* (stage: Stage, code: Code, tasks: readonly [Task, ...Array<Task>]) {
  const { project, change } = stage
  const byFile = groupBy(tasks, ({ file }) => file)
  const subjectOf = (file: string, operation: Subject = (byFile.get(file) ?? tasks)[0].operation): Subject => ({
    origin: operation.origin,
    file: project.pathOf(change.backward(file))
  })
  const findings: Array<Finding> = []
  const plans = new Map<string, Effect.Success<ReturnType<typeof planFor>>>()
  for (const scope of yield* scopesOf(code, [...byFile.keys()])) {
    const { file } = scope.module
    const operations = byFile.get(file)?.map(({ operation }) => operation) ?? []
    const report = (operation: Subject, problem: Problem): void =>
      void findings.push(finding(subjectOf(file, operation), problem))
    plans.set(file, yield* planFor(stage, code, scope, operations, report))
  }

  const before = code.of(change.before)
  const mayLose = ({ name, site }: Imported): boolean =>
    site.nesting === "local" || !plans.get(site.file)?.settled.has(name)
  const orphans = (yield* importsThatLostUses(before, code, [...byFile.keys()], change.backward)).filter(mayLose)
  const unwanted = [...plans.values()].flatMap((plan) => plan.unwanted)
  const uses = yield* usesOfImports(code, [...orphans, ...unwanted.map(({ binding }) => binding)])
  const unused = unusedTogether(uses)
  const gone = groupBy(
    [...unused, ...[...plans.values()].flatMap(({ replaced }) => replaced)].map(({ site }) => site),
    ({ file }) => file
  )
  const kept = unwanted.filter(
    ({ binding: { site } }) => !gone.get(site.file)?.some(({ item }) => item?.start === site.item?.start)
  )
  for (const { binding, operation } of kept.filter((one) => one.operation.include === undefined)) {
    const message = `${quoted(binding.name)} is still in use:\n${quotePlaces(project, uses.get(binding) ?? [])}`
    findings.push(
      finding(subjectOf(binding.site.file, operation), {
        code: "STILL_USED",
        message,
        hint: "Remove those uses in the same batch, or add another import of that name."
      })
    )
  }
  if (findings.some(({ problem }) => problem.severity !== "warning")) return findings

  const edits = new Map(
    [...plans].flatMap(([file, { add }]) =>
      add.length > 0 || gone.has(file) ? [[file, { add, remove: gone.get(file) ?? [] }] as const] : []
    )
  )
  const first = yield* editImports(code, edits)
  const after = code.of(withSpans(project, first))
  // A guard that went may have been the last use of another import, and a new import may explain a name that kept one.
  const unsettled = (yield* scopesOf(code, [...edits.keys()])).filter(
    ({ sites, bindings }) => sites.some(({ nesting }) => nesting === "guard") || bindings.some(({ isKept }) => isKept)
  )
  const second = yield* dropOrphans(
    code,
    after,
    unsettled.map(({ module }) => module.file)
  )
  const spans = inTurn(project, first, second.spans).map((span) => ({ ...span, origin: subjectOf(span.file).origin }))
  const keptBy = groupBy(kept, ({ operation, binding }) => `${operation.origin.op} ${binding.name}`)
  return [
    ...findings,
    ...(yield* newCycles(code, after, edits)).map(({ file, problem }) => finding(subjectOf(file), problem)),
    ...stage.retouch(tasks[0].operation, spans),
    ...[...(yield* unloadedModules(code, after, [...gone.values()].flat())), ...second.notes].map(({ file, text }) =>
      note(subjectOf(file), text)
    ),
    ...Array.from(keptBy.values(), (some) => {
      const paths = [...new Set(some.map(({ binding }) => project.pathOf(binding.site.file)))]
      return note(
        some[0].operation,
        `${quoted(some[0].binding.name)} is still in use, and stays, in ${someOf(paths, 5)}.`
      )
    })
  ]
})

/**
 * Those of `files` that an operation can change: the batch's own and what they imported, and those that hold one of its
 * names, or JSX, which uses a factory without naming it.
 */
const candidatesFor = Effect.fnUntraced(function* (
  { project, change }: Stage,
  code: Code,
  files: ReadonlyArray<string>,
  names: ReadonlyArray<string | undefined>
) {
  if (files.length === 1 || names.includes(undefined)) return files
  const changed = change.files.flatMap(({ from }) => from ?? [])
  const sources = new Set(yield* code.of(change.before).files)
  const [sample] = yield* scopesOf(code, files.slice(0, 1))
  const graph = sample?.passesImportsOn ? graphOf(code.of(change.before)) : undefined
  const importers = graph ? yield* graph.modules(changed.filter((file) => sources.has(file))) : []
  const imported = new Set(
    importers.flatMap(({ imports }) => imports.flatMap(({ target }) => targetsOf(target).map(change.forward)))
  )
  return files.filter(
    (file) =>
      project.overlay.has(file) ||
      imported.has(file) ||
      names.some((name = "") => project.read(file)?.includes(name) || /\.[jt]sx$/.test(file))
  )
})

/** An operation's files. Each of its statements must be an import in the language of some of them. */
const tasksOf = Effect.fnUntraced(function* (stage: Stage, operation: ImportsRequest) {
  const languageOf = yield* languageFinder
  const files = yield* filesOf(stage, operation, (file) => KNOWN.has(languageOf(file)))
  const unread = new Set(operation.add)
  const tasks: Array<Task> = []
  for (const [language = "", own] of groupBy(files, languageOf)) {
    const code = yield* codeOf(stage.project, language)
    const names: Array<string | undefined> = [...(operation.remove ?? [])]
    for (const typed of operation.add ?? []) {
      const parsed = yield* (yield* importSyntaxOf(code)).parse(own[0], typed)
      if (parsed) unread.delete(typed)
      names.push(...(parsed ?? []).map((wanted) => (wanted.isDirective ? undefined : localOf(wanted))))
    }
    for (const file of yield* candidatesFor(stage, code, own, names))
      tasks.push({ kind: "task", operation, file, language })
  }
  if (unread.size === 0) return tasks
  const message = `${someOf(
    [...unread].map((typed) => JSON.stringify(typed)),
    3
  )} in add is not an import statement of that language.`
  return yield* badArgument(message, 'Type it whole, as in: import { a } from "b", or: from b import a.')
})

const manage = Effect.fnUntraced(function* (stage: Stage, operations: ReadonlyArray<ImportsRequest>) {
  const found = yield* forEachSubject(operations, (operation) =>
    Effect.mapError(tasksOf(stage, operation), (error) => refusalOf(error, TEXTUAL_WAY))
  )
  const tasks = found.filter((one) => one.kind === "task")
  const results = yield* Effect.forEach(
    groupBy(tasks, ({ language }) => language),
    ([language, own]) => Effect.flatMap(codeOf(stage.project, language), (code) => workIn(stage, code, own))
  )
  return [...found.filter((one) => one.kind === "finding"), ...results.flat()]
})

export const manageImports = (operations: readonly [ImportsRequest, ...Array<ImportsRequest>]): Refactoring =>
  onStage(operations[0], TEXTUAL_WAY, (stage) => manage(stage, operations))
