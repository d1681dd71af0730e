/** The TypeScript files in which a rename may cause an error, although they need not hold either name. */
import * as Effect from "effect/Effect"
import { asWords, filesMatching } from "./candidates.ts"
import type { Naming, Renaming } from "./renamed-project.ts"
import type { Start } from "./start.ts"
import { isModule } from "./typecheck/links.ts"
import { holdersOf, isQuoted, isTopLevel, isVariable } from "./uses/script-shapes.ts"
import type { Search, Step, Workspace } from "./uses/search.ts"

/** Only these make one type out of others, and so let the members of two types meet. */
const COMBINES = /\b(?:extends|implements|keyof)\b|(?<!&)&(?!&)|\.\.\./

/** It captures the last name of the module's path. */
const STAR_EXPORT = /\bexport\s*(?:type\s*)?\*\s*from\s*["'](?:[^"'\n]*\/)?([^"'\n/]+)\/?["']/g

const stemOf = (name: string): string => name.replace(/\..*/, "")

/** The files that may pass the exports of `files` on with `export *`. One too many only costs a check. */
const barrelsOf = Effect.fnUntraced(function* (search: Search, files: ReadonlySet<string>) {
  const pattern = String.raw`export\s*(type\s*)?\*`
  const barrels = yield* filesMatching(search.workspace, [{ pattern, isRegex: true, word: false }], new Set())
  const starred = barrels.map(({ file, text }) => ({
    file,
    stems: Array.from(text.matchAll(STAR_EXPORT), ([, name = ""]) => stemOf(name))
  }))
  const found = new Set<string>()
  const reached = new Set(files)
  for (const source of reached) {
    const names = new Set(["", ...source.split("/").map(stemOf)])
    for (const { file, stems } of starred) {
      if (stems.length === 0 || (file !== source && !stems.some((stem) => names.has(stem)))) continue
      found.add(file)
      reached.add(file)
    }
  }
  return [...found]
})

const namingOf = (workspace: Workspace, names: ReadonlyArray<string>): Step<Naming> =>
  Effect.map(filesMatching(workspace, asWords(names), new Set(workspace.documents.keys())), (documents) => ({
    names,
    documents
  }))

/** Most members are renamed from their declaration, so this much can be searched for while the server is busy. */
export const namingOfStart = (workspace: Workspace, { file, offsets }: Start): Step<Naming> => {
  const document = workspace.language === "typescript" ? workspace.documents.get(file) : undefined
  const members = document ? offsets.map((start) => ({ document, start })).filter((one) => !isVariable(one)) : []
  return namingOf(
    workspace,
    holdersOf(members).flatMap(({ name, isType }) => (isType ? name : []))
  )
}

/** The likeliest come first. There are none where only a clash that the names themselves show is possible. */
export const filesNear: (renaming: Renaming) => Step<Array<string>> = Effect.fnUntraced(function* ({
  search,
  declaration,
  lookalikes,
  naming
}) {
  const edits = [...search.edits.values()]
  if (edits.some(isVariable)) {
    const declaring = edits.filter(isTopLevel).map(({ document }) => document)
    // What a script declares shares its scope with the globals of every library.
    const scripts = declaring.filter(({ text }) => !isModule(text)).map(({ file }) => file)
    const edited = new Set(edits.map(({ document }) => document.file))
    return [...new Set([...scripts, ...(declaring.length > scripts.length ? yield* barrelsOf(search, edited) : [])])]
  }
  const holding = new Set([...edits, ...search.occurrences()].map(({ document }) => document))
  const holders = [...holdersOf(edits).filter(({ isType }) => isType), ...holdersOf([declaration, ...lookalikes])]
  const names = [...new Set(holders.map(({ name }) => name))]
  const more = yield* namingOf(
    search.workspace,
    names.filter((name) => !naming.names.includes(name))
  )
  const known = [...search.workspace.documents.values()].filter(({ text }) => names.some((name) => text.includes(name)))
  const near = [...holding, ...known, ...naming.documents, ...more.documents]
  // A new instance may be handed to a library, whose types ask for the member by its name.
  const mayBreak =
    lookalikes.length > 0 ||
    near.some(({ text }) => COMBINES.test(text) || names.some((name) => text.includes(`new ${name}`))) ||
    search.untouched().some((one) => isQuoted(one, search.name))
  return mayBreak ? [...new Set(near.map(({ file }) => file))] : []
})
