/**
 * Deletes declarations that nothing uses, with what passes their names on and the imports that only they needed.
 *
 *     delete_symbols legacy
 *     import { trim } from "./text"; export const legacy = (s) => trim(s)   →
 *     export { legacy, modern } from "./name"                               →   export { modern } from "./name"
 */
import * as Effect from "effect/Effect"
import { allUses, mentionsAmong } from "../code/all-uses.ts"
import type { Code, Cut, Use, Uses, UsesQuery } from "../code/code.ts"
import { respellingsOf, shiftBy } from "../code/conflicts.ts"
import { OVERRIDES, spansOfCuts, withoutLinks } from "../code/cuts.ts"
import { findDottedNames } from "../code/dotted-names.ts"
import { codeOf, languageFinder, refusalOf } from "../code/front-ends.ts"
import { graphOf, namesAsked } from "../code/graph.ts"
import { editImports, scopesOf, withSpans } from "../code/import-edits.ts"
import { dropOrphans, type FileNote, unloadedModules } from "../code/import-uses.ts"
import { settleMentions } from "../code/leftovers.ts"
import { builtInLanguageOf } from "../code/languages.ts"
import { faultOfName } from "../code/names.ts"
import { keyOf, type Place, quotedAt } from "../code/places.ts"
import { Rounds } from "../code/rounds.ts"
import { type ImportSite, startOf } from "../code/scope.ts"
import { type FileRange, type FileSpan, onStage, type Stage, type Step } from "../code/stage.ts"
import { declarationSyntaxOf, topLevelOf } from "../code/statements.ts"
import type { Export } from "../code/top-level.ts"
import { badArgument, invalidArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { inOrder } from "../plan/line-lists.ts"
import { quoted } from "../model/names.ts"
import { parentOf } from "../model/plan.ts"
import { asFinding, type Finding, finding, note, type Refactoring, type Request } from "../plan/edits.ts"
import { quoteLines } from "../plan/leftovers.ts"
import { orRefuse } from "../plan/tree.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findNamesakes, obstacleOf } from "../syntax/symbols/select.ts"
import type { CodeSymbol, Outline } from "../syntax/symbols/symbol.ts"
import { contains } from "../text/offsets.ts"

export type DeleteRequest = Request & { readonly symbols: ReadonlyArray<string> }

const TEXTUAL_WAY = 'To delete by text, use replace with {symbol, new: ""}.'

/** One declaration that is to go. */
interface Target {
  readonly request: DeleteRequest
  readonly code: Code
  readonly file: string
  readonly outline: Outline
  readonly symbol: CodeSymbol
}

/** All declarations of each name: overloads, a getter with its setter, a type with its value, each platform's twin. */
const targetsOf = Effect.fnUntraced(function* (stage: Stage, request: DeleteRequest) {
  const file = yield* stage.locate(request.file)
  const text = stage.project.read(file)
  if (text === undefined) {
    yield* stage.interim.tree.text(request.file, { encoding: request.encoding })
    return yield* badArgument("The batch removes this file, or it is not UTF-8.", TEXTUAL_WAY)
  }
  const language = (yield* languageFinder)(file) ?? builtInLanguageOf(file)
  const code = language === undefined ? undefined : yield* codeOf(stage.project, language)
  if (code?.cuts === undefined) {
    return yield* badArgument("delete_symbols reads TypeScript, JavaScript, Python and Go.", TEXTUAL_WAY)
  }
  const outline = yield* outlineOf({ file, text })
  const targets: Array<Target> = []
  for (const typed of request.symbols) {
    const now = yield* Effect.orElseSucceed(stage.symbol(file, { symbol: typed }), () => undefined)
    for (const symbol of yield* orRefuse(findNamesakes(outline, now?.name ?? typed))) {
      const doubt = symbol.obstacle === "in-doubt" ? obstacleOf(outline, symbol) : undefined
      if (doubt) return yield* new Refusal(doubt)
      targets.push({ request, code, file, outline, symbol })
    }
  }
  return targets
})

/** Each target once, without those whose text is part of another's. */
const outermost = (targets: ReadonlyArray<Target>): Array<Target> => {
  const keyOfSymbol = (file: string, { nameRange }: CodeSymbol): string => keyOf({ file, ...nameRange })
  const byKey = groupBy(targets, ({ file, symbol }) => keyOfSymbol(file, symbol))
  const isInside = (file: string, { parent }: CodeSymbol): boolean =>
    parent !== undefined && (byKey.has(keyOfSymbol(file, parent)) || isInside(file, parent))
  return [...byKey.values()].flatMap(([first]) => (isInside(first.file, first.symbol) ? [] : first))
}

const cannotGo = ({ symbol }: Target, why: string): Problem => ({
  code: "STILL_USED",
  message: `${quoted(symbol.name)} ${why}.`,
  hint: 'If it must go all the same, use replace with {symbol, new: ""}.'
})

/** Every place that means or may mean a target. It fails if a library declares the same member. */
const usesOf = Effect.fnUntraced(function* (target: Target) {
  const { code, file, outline, symbol } = target
  const { start, end } = symbol.nameRange
  const name = outline.lines.text.slice(start, end).replace(/^[#"']|["']$/g, "")
  const isMember = symbol.name.includes(".")
  if (name === "default" && !isMember) return { uses: yield* askingForDefault(code, file) }
  const query: UsesQuery = { file, offset: outline.lines.text.indexOf(name, start), name }
  const unnamed = new Refusal(invalidArgument(`The uses of ${quoted(symbol.name)} cannot be told.`, TEXTUAL_WAY))
  if (faultOfName(code.language, name, true) !== undefined) return yield* unnamed
  const trial = isMember ? { ...query, newName: `${name}_deleted` } : query
  const found = yield* code.uses(trial)
  if (found.foreign.length > 0) return yield* new Refusal(cannotGo(target, OVERRIDES))
  if (!found.uses.some((use) => use.file === file && use.start === query.offset)) return yield* unnamed
  const uses = (yield* allUses(code, query, found)).map((use) => withoutLinks(code, use))
  return { uses, trial: isMember ? found : undefined }
})

/** The places that match a member only by shape. They show once it has another name on trial, which takes a type check. */
const matchingByShape = Effect.fnUntraced(function* ({ project }: Code, trial: Uses) {
  const spans = respellingsOf(trial.uses)
  const shift = shiftBy(spans)
  const renamed = spans.map((use) => ({ ...use, start: shift(use), end: shift(use) + use.text.length }))
  return (yield* trial.conflicts(withSpans(project, spans), renamed)).filter((one) => "kind" in one)
})

/** A default export is taken without its name. A module that is taken whole, as by `lazy(() => import(…))`, may be asked for it. */
const askingForDefault = Effect.fnUntraced(function* (code: Code, source: string) {
  const importers = yield* graphOf(code)?.importers([source]) ?? Effect.succeed([])
  return importers.flatMap(({ file, imports }) =>
    imports.flatMap((link): Array<Use> => {
      const asked = link.form === "star" ? [] : namesAsked(link, source)
      if (asked === undefined) return [{ file, start: link.start, end: link.end, kind: "unsure" }]
      return asked.flatMap(({ name, start, end }) => (name === "default" ? { file, start, end, kind: "use" } : []))
    })
  )
})

/** The uses of a target outside the deleted code, by what becomes of them. */
interface Sorted {
  /** The imports and re-exports of it. */
  readonly sites: Set<ImportSite>
  /** Its entries in `export { … }` and `__all__`. */
  readonly entries: Array<Place>
  /** The names under which it was exported. */
  readonly exported: Set<string>
  readonly staying: Array<Use>
}

const sortUses = Effect.fnUntraced(function* (
  { code, file: home, symbol }: Target,
  found: ReadonlyArray<Use>,
  isDeleted: (use: Use) => boolean
) {
  const sorted: Sorted = { sites: new Set(), entries: [], exported: new Set(), staying: [] }
  const sources = new Set(yield* code.files).add(home)
  const users = [...new Set(found.flatMap(({ file, kind }) => (kind === "use" && sources.has(file) ? file : [])))]
  const scopes = new Map((yield* scopesOf(code, users)).map((scope) => [scope.module.file, scope]))
  const exportsOf = new Map<string, ReadonlyArray<Export>>()
  // The list grows as it is walked, since an import or an export may give the name another.
  const uses = [...found]
  const seen = new Set<string>()
  const dotted = new Map<string, boolean>()
  const mayBeDotted = Effect.fnUntraced(function* (name: string) {
    if (!dotted.has(name)) dotted.set(name, (yield* code.project.holding([`.${name}`, `:${name}`])).length > 0)
    return dotted.get(name)
  })
  const noteExport = Effect.fnUntraced(function* (file: string, name: string) {
    if (name === "default") for (const use of yield* askingForDefault(code, file)) uses.push(use)
    else sorted.exported.add(name)
  })
  for (const { local, exported, entry } of (yield* topLevelOf(code, home)).exports) {
    if (local === symbol.name && entry === undefined) yield* noteExport(home, exported)
  }
  for (const use of uses) {
    const { file, kind } = use
    if (isDeleted(use) || seen.size === seen.add(kind + keyOf(use)).size) continue
    const isCode = kind === "use" && sources.has(file)
    const scope = isCode ? (scopes.get(file) ?? (yield* scopesOf(code, [file]))[0]) : undefined
    if (scope) scopes.set(file, scope)
    const site = scope?.sites.find(({ item }) => item && contains(item, use))
    if (scope && !site && !exportsOf.has(file)) {
      const hasList = scope.references.some(({ role }) => role === "export")
      exportsOf.set(file, hasList ? (yield* topLevelOf(code, file)).exports : [])
    }
    const listing = scope && exportsOf.get(file)?.find(({ entry }) => entry && contains(entry, use))
    if (site) {
      if (sorted.sites.size === sorted.sites.add(site).size) continue
      for (const { start, end, bindings } of scope?.references ?? []) {
        if (bindings.some((one) => one.site === site)) uses.push(withoutLinks(code, { file, start, end, kind }))
      }
      const alias = scope?.passesImportsOn && site.item?.local !== site.item?.name ? site.item?.local : undefined
      if (alias !== undefined && (yield* mayBeDotted(alias))) {
        for (const one of yield* findDottedNames(code, { path: file, members: [alias] })) {
          if (one.kind === "exact") uses.push({ file: one.file, start: one.start, end: one.end, kind })
        }
      }
      if (site.item?.exported !== undefined) yield* noteExport(file, site.item.exported)
    } else if (listing?.entry) {
      sorted.entries.push({ file, start: listing.entry.start })
      yield* noteExport(file, listing.exported)
    } else sorted.staying.push(use)
  }
  return sorted
})

/** A refusal writes nothing, so it quotes the lines that are on the disk. */
const quoteOnDisk = (stage: Stage, places: ReadonlyArray<FileRange>): string =>
  quoteLines(
    inOrder(
      places.map((place) => {
        const earlier = stage.origin(place)
        return earlier ? quotedAt(stage.change.before, earlier) : quotedAt(stage.project, place)
      })
    )
  )

const mayBeRegistered = (stage: Stage, { request, file, symbol, decorators = [] }: Target & Cut): Array<Finding> => {
  const places = decorators.map((range) => ({ ...range, file }))
  const message = `A decorator may register ${quoted(symbol.name)}, which would then be in use:\n${quoteOnDisk(stage, places)}`
  const hint = 'If it is to go all the same, send the draft with allow: ["UNSURE_USES"].'
  return places.length > 0 ? [finding(request, { code: "UNSURE_USES", message, hint })] : []
}

const stillUsed = (stage: Stage, { symbol }: Target, uses: ReadonlyArray<Use>): Problem => {
  const family = symbol.name.includes(".") ? " Members that override or implement each other go only together." : ""
  return {
    code: "STILL_USED",
    message: `${quoted(symbol.name)} is still used:\n${quoteOnDisk(stage, uses)}`,
    hint: `Edit those lines in the same batch, or delete their declarations too.${family}`
  }
}

/** Adds to `cutting` what takes the names out of exports and imports, and drops the imports that lose their last use. */
const tidy = Effect.fnUntraced(function* (code: Code, cutting: ReadonlyArray<FileSpan>, all: ReadonlyArray<Sorted>) {
  const rounds = new Rounds(code)
  const filesOf = (places: ReadonlyArray<Pick<Place, "file">>): Array<string> => [
    ...new Set(places.map(({ file }) => file))
  ]
  rounds.apply(cutting)

  const syntax = yield* declarationSyntaxOf(rounds.code)
  const withdrawn: Array<FileSpan> = []
  for (const [file, own] of groupBy(
    all.flatMap(({ entries }) => entries),
    (entry) => entry.file
  )) {
    const starts = new Set(own.map(({ start }) => rounds.shifted(file, start)))
    for (const span of yield* syntax.withdraw(file, starts)) withdrawn.push({ ...span, file })
  }
  rounds.apply(withdrawn)

  const sites = all.flatMap((one) => [...one.sites])
  const starts = new Set(sites.map((site) => keyOf({ ...site, start: rounds.shifted(site.file, startOf(site)) })))
  const removals = (yield* scopesOf(rounds.code, filesOf(sites))).map(({ module: { file }, sites: own }) => {
    return [file, { remove: own.filter((site) => starts.has(keyOf({ file, start: startOf(site) }))) }] as const
  })
  rounds.apply(yield* editImports(rounds.code, new Map(removals)))

  // A guard goes with its last import, and may have been the last use of another.
  const notes: Array<FileNote> = []
  for (let files = filesOf([...cutting, ...sites.filter(({ nesting }) => nesting)]); files.length > 0;) {
    const orphans = yield* dropOrphans(code, rounds.code, files)
    rounds.apply(orphans.spans)
    notes.push(...orphans.notes)
    files = filesOf(orphans.spans)
  }
  notes.push(...(yield* unloadedModules(code, rounds.code, sites)))
  rounds.apply(yield* rounds.code.keepModules?.(code.project, filesOf(rounds.spans)) ?? Effect.succeed([]))
  return { spans: rounds.spans, notes }
})

/** The targets of one language are judged together, since they may be all that use each other. */
const deleteTargets = Effect.fnUntraced(function* (stage: Stage, targets: readonly [Target, ...Array<Target>]) {
  const [{ code, request: first }] = targets
  const cuts: Array<Target & Cut> = []
  const cutting: Array<FileSpan> = []
  for (const [file, own] of groupBy(targets, (target) => target.file)) {
    const answers = yield* (
      code.cuts?.(
        file,
        own.map(({ symbol }) => symbol)
      ) ?? Effect.succeed([])
    )
    const here = own.map((target, at) => ({ ...target, ...answers[at] }))
    cuts.push(...here)
    cutting.push(...spansOfCuts(own[0].outline, here).map((span) => ({ ...span, file })))
  }
  const deleted = groupBy(cutting, ({ file }) => file)
  const isDeleted = (use: Use): boolean => deleted.get(use.file)?.some((span) => contains(span, use)) ?? false
  // A method that stands apart from its type, as in Go, has no user once that type has none.
  const { sharesScope } = yield* declarationSyntaxOf(code)
  const names = new Set(targets.map(({ file, symbol }) => `${parentOf(file)}/${symbol.name}`))
  const losesType = ({ file, symbol }: Target): boolean =>
    sharesScope === true && symbol.name.includes(".") && names.has(`${parentOf(file)}/${symbol.name.split(".")[0]}`)

  const findings: Array<Finding> = []
  const all: Array<Sorted & Target & Cut> = []
  const judge = Effect.fnUntraced(function* (namesakes: readonly [Target & Cut, ...Array<Target & Cut>]) {
    const [target] = namesakes
    const obstacle = namesakes.find((one) => one.obstacle)?.obstacle
    if (obstacle) return yield* new Refusal(cannotGo(target, obstacle))
    const found = namesakes.flatMap((one) => one.uses ?? [])
    const trials: Array<Uses> = []
    for (const one of namesakes) {
      const isFound = found.some(
        (use) => use.file === one.file && use.kind === "use" && contains(one.symbol.nameRange, use)
      )
      if (isFound) continue
      const { uses, trial } = yield* usesOf(one)
      for (const use of uses) found.push(use)
      if (trial) trials.push(trial)
    }
    const sorted = yield* sortUses(target, found, isDeleted)
    const sure = sorted.staying.filter(({ kind }) => kind === "use")
    if (sure.length > 0) return yield* new Refusal(stillUsed(stage, target, sure))
    for (const trial of trials)
      sorted.staying.push(...(yield* matchingByShape(code, trial)).filter((use) => !isDeleted(use)))
    all.push({ ...target, ...sorted })
  })
  for (const namesakes of groupBy(cuts, ({ file, symbol }) => `${symbol.name} ${file}`).values()) {
    if (losesType(namesakes[0])) continue
    const refusal = yield* Effect.match(judge(namesakes), { onSuccess: () => undefined, onFailure: (error) => error })
    if (refusal) findings.push(...(yield* asFinding(namesakes[0].request, refusalOf(refusal, TEXTUAL_WAY))))
  }
  if (findings.length > 0) return findings

  const { spans, notes } = yield* tidy(code, cutting, all)
  const requestOf = new Map(targets.map(({ file, request }) => [file, request]))
  const byName = groupBy(all, ({ symbol: { name } }) => name.slice(name.lastIndexOf(".") + 1))
  const leftovers = Array.from(byName, ([name, own]) => {
    const mentions = mentionsAmong(own.flatMap(({ staying }) => staying)).map((one) => ({
      ...one,
      respelled: undefined
    }))
    const hint = "Look at them, and remove those that meant it."
    return settleMentions(stage, own[0].request, { name, mentions, hint }).finding
  })
  const publicNames = yield* Effect.forEach(
    groupBy(all, ({ request }) => request),
    ([request, own]) =>
      Effect.map(Effect.forEach(own, publicNamesOf), (lists) => {
        const list = [...new Set(lists.flat())].join(", ")
        return list === "" ? [] : note(request, `Public names that went: ${list}`)
      })
  )
  return [
    ...stage.retouch(
      first,
      spans.map((span) => ({ ...span, origin: (requestOf.get(span.file) ?? first).origin }))
    ),
    ...cuts.flatMap((cut) => mayBeRegistered(stage, cut)),
    ...leftovers,
    ...publicNames.flat(),
    ...notes.map(({ file, text }) => note({ ...first, file: stage.project.pathOf(file) }, text))
  ]
})

/** The names by which code outside the project may have used a target. */
const publicNamesOf = Effect.fnUntraced(function* ({
  code,
  file,
  symbol: { name, local },
  isPrivate,
  exported
}: Sorted & Target & Cut) {
  const [top = name] = name.split(".")
  const [module] = yield* code.modules?.read([file]) ?? Effect.succeed([])
  const { exports } = yield* topLevelOf(code, file)
  const { sharesScope } = yield* declarationSyntaxOf(code)
  const isOffered = sharesScope || module?.exports.has(top) || exports.some((one) => one.local === top)
  return [...(isOffered && !isPrivate && !local ? [name] : []), ...exported]
})

export const deleteAll = (requests: readonly [DeleteRequest, ...Array<DeleteRequest>]): Refactoring =>
  onStage(
    requests[0],
    TEXTUAL_WAY,
    Effect.fnUntraced(function* (stage) {
      const attempt = <A>(request: DeleteRequest, work: Step<ReadonlyArray<A>>): Step<ReadonlyArray<A | Finding>> =>
        Effect.catch(work, (error) => asFinding(request, refusalOf(error, TEXTUAL_WAY)))
      const found = (yield* Effect.forEach(requests, (request) => attempt(request, targetsOf(stage, request)))).flat()
      const refusals = found.filter((one) => "kind" in one)
      if (refusals.length > 0) return refusals
      const targets = outermost(found.filter((one) => "symbol" in one))
      const results = yield* Effect.forEach(groupBy(targets, ({ code }) => code.language).values(), (own) =>
        attempt(own[0].request, deleteTargets(stage, own))
      )
      return results.flat()
    })
  )
