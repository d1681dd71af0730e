/** The names that a file has without spelling them: by a star, or in Go from another file of its package. */
import * as Effect from "effect/Effect"
import type { Code } from "./code.ts"
import { graphOf } from "./graph.ts"
import { editImports, importSyntaxOf, withSpans } from "./import-edits.ts"
import { areSame, bindingsOf, Meanings, scopeOf } from "./meanings.ts"
import type { Import } from "./module.ts"
import type { Scope, WantedImport } from "./scope.ts"

/** The last star that gives a file a name. One that cannot be read counts if the name `wasFree`, so that it needed one. */
export const starGiving = Effect.fnUntraced(function* (
  code: Code,
  { module: { file }, stars }: Scope,
  name: string,
  wasFree: boolean
) {
  const graph = graphOf(code)
  if (!graph || stars.length === 0) return undefined
  for (const star of (yield* graph.link(file, stars)).toReversed()) {
    const { target } = star
    const sources = yield* graph.modules(target.kind === "project" ? target.files : [])
    const offers = yield* Effect.forEach(sources, (source) =>
      source.isTakenByStar?.(name) === false ? Effect.succeed(false) : graph.offers(source.file, name)
    )
    if (offers.includes(true)) return star
    if (!code.comesByStar || (sources.length > 0 && !offers.includes(undefined))) continue
    if (yield* code.comesByStar(file, star, name)) return star
    if (wasFree && target.kind !== "external" && !(yield* code.declarations?.isGlobal(file, name) ?? Effect.void))
      return star
  }
  return undefined
})

/** Whether an import would only spell out what a star gives under `name`. */
export const spellsOut = Effect.fnUntraced(function* (
  code: Code,
  file: string,
  star: Import,
  name: string,
  wanted: WantedImport
) {
  const specifier = yield* (yield* importSyntaxOf(code)).specifier(file, wanted.source)
  if (wanted.name === name && specifier === star.specifier) return true
  const trial = code.of(withSpans(code.project, yield* editImports(code, new Map([[file, { add: [wanted] }]]))))
  const site = bindingsOf(yield* scopeOf(trial, file), name)[0]?.site
  return !!site && areSame(yield* new Meanings(code).ofName(file, name), [yield* new Meanings(trial).ofSite(site)])
})
