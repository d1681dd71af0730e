/** The one writer of imports. A refactoring collects what each file is to gain and lose, and writes it all at once. */
import * as Effect from "effect/Effect"
import { Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { withEnding } from "../text/lines.ts"
import { applySpans, composeSpans, shiftedBy, type Span } from "../text/splice.ts"
import type { Answer, Code, ImportSyntax } from "./code.ts"
import { linesOf } from "./places.ts"
import type { Project } from "./project.ts"
import { copyOf, type ImportSite, type ImportSource, localOf, type Scope, startOf, type WantedImport } from "./scope.ts"
import type { FileSpan } from "./stage.ts"

export interface ImportEdits {
  /** One that the file has already is left as it is. Whether its name is free is for the caller to judge. */
  readonly add?: ReadonlyArray<WantedImport>
  readonly remove?: ReadonlyArray<ImportSite>
  /** Each is to come from another module, and perhaps by another of its exports. It stays where it stands. */
  readonly retarget?: ReadonlyArray<{
    readonly site: ImportSite
    readonly source: ImportSource
    readonly name?: string
  }>
  /** The file whose style a file without imports takes. By default that is one of its neighbours. */
  readonly model?: string | undefined
}

export const importSyntaxOf = ({ language, modules }: Code): Answer<ImportSyntax> =>
  modules?.syntax
    ? Effect.succeed(modules.syntax)
    : Effect.fail(
        new Refusal({
          code: "INVALID_ARGUMENT",
          message: `The imports of ${language} are not read.`,
          hint: "Edit them with replace or substitute."
        })
      )

/** A file that is absent has an empty scope. */
export const scopesOf = (code: Code, files: ReadonlyArray<string>): Answer<ReadonlyArray<Scope>> =>
  files.length === 0 ? Effect.succeed([]) : Effect.flatMap(importSyntaxOf(code), (syntax) => syntax.scopes(files))

const byFile = (spans: ReadonlyArray<FileSpan>): Map<string, Array<FileSpan>> => groupBy(spans, ({ file }) => file)

/** The project with some spans applied. */
export const withSpans = (project: Project, spans: ReadonlyArray<FileSpan>): Project =>
  spans.length === 0
    ? project
    : project.withTexts(Array.from(byFile(spans), ([file, own]) => [file, applySpans(project.read(file) ?? "", own)]))

/** Spans of `project` that do what `first` does, and then what `second` does to the result. */
export const inTurn = (
  project: Project,
  first: ReadonlyArray<FileSpan>,
  second: ReadonlyArray<FileSpan>
): Array<FileSpan> => {
  const [earlier, later] = [byFile(first), byFile(second)]
  return [...new Set([...earlier.keys(), ...later.keys()])].flatMap((file) =>
    composeSpans(project.read(file) ?? "", earlier.get(file) ?? [], later.get(file) ?? []).map((span) => ({
      ...span,
      file
    }))
  )
}

/** The imports by which the whole file has what is wanted already, be it only as a type. */
export const sitesProviding = (
  syntax: ImportSyntax,
  { sites }: Scope,
  wanted: WantedImport
): Answer<Array<ImportSite>> =>
  Effect.filter(
    sites.filter(({ nesting, item }) => nesting !== "local" && (localOf(wanted) ?? item?.local) === item?.local),
    (site) => syntax.provides(site, wanted)
  )

/** All of a file's edits but the removals, and the sites that are to go afterwards. */
const additionsTo = Effect.fnUntraced(function* (code: Code, scope: Scope, edits: ImportEdits) {
  const syntax = yield* importSyntaxOf(code)
  const { file, imports } = scope.module
  const spans: Array<Span> = []
  const wanted = [...(edits.add ?? [])]
  const gone = [...(edits.remove ?? [])]
  for (const group of groupBy(edits.retarget ?? [], ({ site }) => site.from.start).values()) {
    const specifiers = yield* Effect.forEach(group, ({ site, source }) => syntax.specifier(file, source, site))
    const { from } = group[0].site
    const [text] = specifiers
    const staying = from.names.filter(({ start }) => !gone.some((site) => startOf(site) === start))
    const movesWhole =
      group.length >= staying.length &&
      group.every(({ site, name }, at) => specifiers[at] === text && (name ?? site.item?.name) === site.item?.name)
    const canJoin =
      from.names.length > 0 &&
      imports.some((other) => other.start !== from.start && other.specifier === text && other.form === from.form)
    if (movesWhole && !canJoin) spans.push({ start: from.start, end: from.end, text })
    else {
      for (const { site, source, name = site.item?.name } of group) {
        wanted.push({ ...copyOf(site), source, name, beside: site })
        gone.push(site)
      }
    }
  }
  const missing: Array<WantedImport> = []
  const isGuarded = ({ nesting, isType }: ImportSite): boolean => nesting === "guard" && !isType
  const top = wanted.length > 0 && scope.sites.some(isGuarded) ? code.declarations?.read(file) : undefined
  const uncertain = top && (yield* top).uncertain
  for (const one of wanted) {
    // An import that may not run, as under `if __name__`, does not stand for one that always does.
    const needsUnguarded = !one.isType && one.like?.nesting !== "guard"
    const mayNotRun = (site: ImportSite): boolean =>
      needsUnguarded && isGuarded(site) && uncertain?.has(site.item?.local ?? "") === true
    const isNested = one.beside?.nesting !== undefined
    const sites = (isNested ? [] : yield* sitesProviding(syntax, scope, one)).filter(
      (site) => !mayNotRun(site) && !gone.some((other) => startOf(other) === startOf(site))
    )
    if (sites.some(({ isType }) => one.isType || !isType)) continue
    missing.push(one)
    gone.push(...sites)
  }
  return { respelled: spans, wanted: missing, gone }
})

/**
 * The spans that carry out the edits of each file of `code`'s project. Additions are written first, so that they can
 * take the place and the style of imports that go.
 */
export const editImports = Effect.fnUntraced(function* (code: Code, edits: ReadonlyMap<string, ImportEdits>) {
  const syntax = yield* importSyntaxOf(code)
  const added: Array<FileSpan> = []
  const removals = new Map<string, Set<number>>()
  for (const scope of yield* scopesOf(code, [...edits.keys()])) {
    const { file } = scope.module
    const own = edits.get(file) ?? {}
    const { respelled, wanted, gone } = yield* additionsTo(code, scope, own)
    const leaving = { gone: new Set(gone.map(startOf)), respelled, model: own.model }
    const inserted = wanted.length > 0 ? yield* syntax.add(file, wanted, leaving) : []
    const lines = linesOf(code.project, scope.module.text.includes("\n") ? file : (own.model ?? file))
    const spans = [
      ...respelled,
      ...inserted.map((span) => ({ ...span, text: withEnding(span.text, lines.endingNear(lines.indexAt(span.start))) }))
    ]
    for (const span of spans) added.push({ ...span, file })
    if (gone.length > 0) removals.set(file, new Set([...leaving.gone].map(shiftedBy(spans))))
  }
  const later = yield* importSyntaxOf(removals.size > 0 ? code.of(withSpans(code.project, added)) : code)
  yield* later.scopes([...removals.keys()])
  const removed = yield* Effect.forEach(removals, ([file, starts]) =>
    Effect.map(later.remove(file, starts), (spans) => spans.map((span) => ({ ...span, file })))
  )
  return inTurn(code.project, added, removed.flat())
})
