/** Uses in Python. Pyright's rename leaves out overrides, and all files outside its `include`. */
import * as Effect from "effect/Effect"
import { findFamilies } from "./python-classes.ts"
import { findKeywordUses, itemsOf, keepUnreachedKeywords } from "./python-keywords.ts"
import { isForeign, keyOf, lineBefore, type Occurrence, type Search, type Step } from "./search.ts"

/** An import may bring in a library's name, with the project's own definition as its fallback. */
const isImported = (at: Occurrence): boolean => /\bimport\s/.test(lineBefore(at))

/** pytest passes a fixture to the parameters that have its name. */
const isFixture = ({ document, start }: Occurrence): boolean =>
  /@(?:[\w.]+\.)?fixture\b(?:(?!\bdef\s)[^])*\bdef\s+$/.test(document.text.slice(Math.max(0, start - 500), start))

/** Pyright says nothing about a string in `__all__`, and renames none outside its `include`. */
const isInAll = ({ document, start }: Occurrence): boolean =>
  /^__all__\b[^=\n]*=\s*[[(](?:\s|,|#.*\n|"\w*"|'\w*')*["']$/m.test(
    document.text.slice(Math.max(0, document.text.lastIndexOf("__all__", start)), start)
  )

export const findPythonUses: (search: Search, start: Occurrence) => Step<void> = Effect.fnUntraced(
  function* (search, start) {
    const renameFrom = Effect.fnUntraced(function* (from: Occurrence) {
      search.add(yield* search.propose(from))
      search.markRenamed(from)
    })

    const definitions = yield* search.definitionsOf(start)
    const declarations = definitions.flatMap((found) => search.occurrenceAt(found) ?? [])
    if (declarations.length === 0) {
      // It is an alias, a module or something installed. Pyright renames the first, and declines the others.
      search.add(yield* search.propose(start))
      if (search.edits.size === 0) for (const { file } of definitions) if (isForeign(file)) search.foreign.add(file)
      return
    }
    for (const declaration of declarations) if (!search.isRenamed(declaration)) yield* renameFrom(declaration)

    const isNested = declarations.some((one) => /^\s|\(|:/.test(lineBefore(one)))
    const families = isNested ? yield* findFamilies(search) : []
    const isMember = families.some(({ members }) => members.some((member) => search.isRenamed(member)))
    const known = yield* search.withDefinitions(
      search.occurrences().filter((one) => isNested || !search.isRenamed(one) || isImported(one))
    )
    const items = isNested ? itemsOf(search) : []
    const keywords = yield* findKeywordUses(search, items)
    // A use whose receiver has several types joins their declarations, as inheritance does.
    const groups = [
      ...families,
      ...keywords.map(({ use, parameters }) => ({ members: parameters, foreign: [], use })),
      ...known.map((one) => ({
        members: [
          ...one.definitions.flatMap((found) => search.occurrenceAt(found) ?? []),
          ...(search.isRenamed(one) ? [one] : [])
        ],
        foreign: one.definitions.map(({ file }) => file).filter(isForeign),
        use: one
      }))
    ]
    for (let size = -1; size < search.edits.size;) {
      size = search.edits.size
      for (const group of groups) {
        if (!group.members.some((member) => search.isRenamed(member))) continue
        for (const member of group.members) if (!search.isRenamed(member)) yield* renameFrom(member)
        if ("use" in group) search.markRenamed(group.use)
        for (const file of group.foreign) search.foreign.add(file)
      }
    }

    keepUnreachedKeywords(search, items)
    for (const { possible } of keywords.filter(({ use }) => search.isRenamed(use))) {
      for (const parameter of possible) if (!search.isRenamed(parameter)) search.doubt(parameter)
    }

    const edited = new Set([...search.edits.values()].map(({ document }) => document))
    const isStructural = families.some(
      ({ isProtocol, members }) => isProtocol && members.some((one) => search.isRenamed(one))
    )
    const similar = isMember ? families.filter(({ isProtocol }) => isProtocol || isStructural) : []
    const lookalikes = new Set(similar.flatMap(({ members }) => members.map(keyOf)))
    // pytest also calls its hooks by their names.
    const isInjected = declarations.some(isFixture) || search.name.startsWith("pytest_")
    for (const one of search.untouched()) {
      if (!isNested && edited.has(one.document) && isInAll(one)) search.markRenamed(one)
      else if (isInjected || lookalikes.has(keyOf(one))) search.doubt(one)
    }
  }
)
