/**
 * A package that is imported through its built `.d.ts` declares each name twice, and the server sees no link between
 * the two. They are matched by their package and their full name.
 */
import * as Effect from "effect/Effect"
import { parentOf, parentsOf } from "../../model/plan.ts"
import { outlineOf } from "../../syntax/symbols/outline.ts"
import type { Location } from "../server.ts"
import { isForeign, type Occurrence, type Search, type Step } from "./search.ts"

const DECLARATION_FILE = /\.d\.[cm]?ts$/
const OUTPUT_FOLDER = /(?:^|\/)(?:dist|lib|build|out|output|esm|cjs)\//

const stemOf = (file: string): string => file.replace(/(?:\.d)?\.[cm]?[jt]sx?$/, "")
const lastName = (file: string): string => stemOf(file).slice(file.lastIndexOf("/") + 1)

const packageOf = Effect.fnUntraced(function* ({ workspace }: Search, file: string) {
  for (const folder of parentsOf(file)) {
    // A build may put a package.json of its own in its output, only to set the type of module.
    if (OUTPUT_FOLDER.test(`${parentOf(folder) === "" ? folder : folder.slice(folder.lastIndexOf("/"))}/`)) continue
    if ((yield* workspace.tree.locate(`${folder}/package.json`, { follow: true, write: false })).info) return folder
  }
  return ""
})

/** The full name of the symbol that is declared here. */
const declaredAt = Effect.fnUntraced(function* ({ document, start }: Occurrence) {
  const { symbols } = yield* outlineOf(document)
  const line = document.positionAt(start).line
  const isHere = ({ nameRange, overloads, from, to, name }: (typeof symbols)[number]): boolean =>
    nameRange.start === start ||
    (overloads > 0 && from <= line && line < to && document.text.startsWith(name.split(".").at(-1) ?? "", start))
  return symbols.find((symbol) => !symbol.local && isHere(symbol))?.name
})

const areTwins = Effect.fnUntraced(function* (search: Search, built: Occurrence, source: Occurrence) {
  const from = source.document.file
  const { file } = built.document
  if (DECLARATION_FILE.test(from) || (lastName(file) !== lastName(from) && !OUTPUT_FOLDER.test(file))) return false
  if ((yield* packageOf(search, file)) !== (yield* packageOf(search, from))) return false
  const name = yield* declaredAt(built)
  return name !== undefined && name === (yield* declaredAt(source))
})

/** A location in a declaration file of the project. That file may be ignored, and so not open. */
const inDeclarationFile = Effect.fnUntraced(function* (search: Search, { file, start }: Location) {
  const document = DECLARATION_FILE.test(file) && !isForeign(file) ? yield* search.workspace.load(file) : undefined
  const offset = document?.offsetAt(start) ?? 0
  return document?.text.startsWith(search.name, offset) ? { document, start: offset } : undefined
})

/** The declaration in source that the one at `location` was built from, if there is exactly one. */
export const sourceTwinOf: (search: Search, location: Location) => Step<Occurrence | undefined> = Effect.fnUntraced(
  function* (search, location) {
    const built = yield* inDeclarationFile(search, location)
    if (built === undefined) return undefined
    const twins = yield* Effect.filter(search.occurrences(), (source) => areTwins(search, built, source))
    return new Set(twins.map(({ document }) => document)).size === 1 ? twins[0] : undefined
  }
)

export const keyOfLocation = ({ file, start }: Location): string => `${start.line}:${start.character}:${file}`

/** Those of `locations` that were built from a declaration that is being renamed. It marks their files as generated. */
export const builtTwinsOf: (search: Search, locations: ReadonlyArray<Location>) => Step<Map<string, Occurrence>> =
  Effect.fnUntraced(function* (search, locations) {
    const twins = new Map<string, Occurrence>()
    for (const [key, location] of new Map(locations.map((one) => [keyOfLocation(one), one]))) {
      const built = yield* inDeclarationFile(search, location)
      const source = built && (yield* sourceTwinOf(search, location))
      if (built === undefined || source === undefined || !search.isRenamed(source)) continue
      twins.set(key, built)
      // One that lies beside its JavaScript was written by hand.
      const from = source.document.file
      if (stemOf(location.file) !== stemOf(from) || !/\.[cm]?jsx?$/.test(from)) search.generated.add(location.file)
    }
    return twins
  })
