/** The uses of a Python name, and what the language has against a new one. */
import * as Effect from "effect/Effect"
import type { Answer, Use, Uses, UsesQuery } from "../../../code/code.ts"
import { installedPathOf } from "../../../code/paths.ts"
import { perProject, type Project } from "../../../code/project.ts"
import type { Problem } from "../../../model/diagnostic.ts"
import { quoted } from "../../../model/names.ts"
import { countLines } from "../../../text/offsets.ts"
import { withParser } from "../../tree-sitter.ts"
import type { Pyright } from "../pyright/client.ts"
import { placeOf, resolverOf } from "../resolver.ts"
import { isMeantBy } from "./dotted.ts"
import { findMember, isPrivate, parameterOf } from "./members.ts"
import { findParameter } from "./parameters.ts"
import { Search, type Site } from "./search.ts"
import { findVariable, holdersOf } from "./variables.ts"

const parser = withParser("python", (parse) => parse)

const conflict = (message: string): Problem => ({ code: "NAME_CONFLICT", message, hint: "Choose another name." })

/** Python, `enum` and pytest look these up by name, with no use in the project to show for it. */
const IMPLICIT = /^(?:_\w*[^\W_]\w*_|pytest_\w+)$/

const findFrom: (search: Search, start: Site) => Answer<unknown> = Effect.fnUntraced(function* (search, start) {
  const { scope, name } = start
  if (scope?.kind === "class") return yield* findMember(search, start)
  if (scope?.kind === "function" && scope.bindings.get(name)?.[0]?.kind === "parameter")
    return yield* findParameter(search, start)
  const holders = holdersOf(search, start)
  if (holders.length > 0) return yield* findVariable(search, start, holders)
  const role = search.roleOf(start)
  if (role !== "attribute" && role !== "keyword") return undefined
  const meaning = (yield* search.ask([start])).get(start)
  const [parameter] = meaning?.functions.flatMap((one) => parameterOf(search, one, name) ?? []) ?? []
  if (parameter) return yield* findParameter(search, parameter)
  const modules = meaning?.modules.filter((file) => search.tools.sources.has(file)) ?? []
  if (modules.length > 0) return yield* findVariable(search, start, modules.map(placeOf))
  yield* findMember(search, start)
  if (search.uses.length > 0) return undefined
  for (const file of [...(meaning?.modules ?? []), ...(meaning?.functions.map((one) => one.file) ?? [])]) {
    if (!search.tools.sources.has(file)) search.foreign.add(file)
  }
  return undefined
})

const faultsOfSpelling = (search: Search, name: string, newName: string): Array<Problem> => {
  const renamed = search.uses.filter(({ kind, respelled }) => kind === "use" && respelled === newName)
  const classes = new Set(
    isPrivate(newName) ? renamed.map(({ file, start }) => search.classAround({ file, offset: start })) : []
  )
  if (classes.size > 1)
    return [
      conflict(`Python makes ${quoted(newName)} private to each class that holds it, so its uses would no longer meet.`)
    ]
  const implicit = [name, newName].find((one) => IMPLICIT.test(one))
  const isLookedUp = ({ file, start }: Use): boolean =>
    search
      .sitesIn(file, name)
      .some(
        ({ offset, binding }) =>
          offset === start && (binding?.scope.kind === "class" || binding?.name.startsWith("pytest_"))
      )
  if (implicit === undefined || !renamed.some(isLookedUp)) return []
  const message = `The language or its library may look up ${quoted(implicit)} by name. Such uses were not checked.`
  return [{ code: "NOT_CHECKED", message, hint: "Run the project's tests." }]
}

/** A star may bring the new name from a library, whose names only Pyright knows. */
const starConflicts = Effect.fnUntraced(function* (
  pyright: Pyright,
  renamed: Project,
  uses: ReadonlyArray<Use>,
  name: string
) {
  const resolver = yield* resolverOf(renamed)
  const hasLibraryStar = perProject(
    (project, file): boolean =>
      /import[\s\\]*\*/.test(project.read(file) ?? "") &&
      resolver
        .syntaxOf(file)
        .imports.some(({ from, items }) => from && items[0]?.name === "*" && !resolver.locate(file, from.name))
  )
  const exposed = uses.filter(
    ({ file, start, kind }) =>
      kind === "use" &&
      hasLibraryStar(renamed, file) &&
      resolver.syntaxOf(file).reads.some((read) => read.start === start && read.name === name)
  )
  const meanings = yield* pyright.meanings(
    renamed,
    exposed.map(({ file, start }) => ({ file, offset: start, name }))
  )
  for (const [{ file, offset }, { modules }] of meanings) {
    const library = modules.find((module) => !renamed.files.has(renamed.fileAt(module)))
    if (library === undefined) continue
    const line = countLines(resolver.syntaxOf(file).text, 0, offset + 1)
    return [
      conflict(
        `"import *" brings another ${quoted(name)} to ${renamed.pathOf(file)}:${line}, from ${installedPathOf(library) ?? "the standard library"}.`
      )
    ]
  }
  return []
})

export const findUses: (
  project: Project,
  pyright: Pyright,
  sources: ReadonlyArray<string>,
  query: UsesQuery
) => Answer<Uses> = Effect.fnUntraced(function* (
  project,
  pyright,
  sources,
  { file, offset, name, newName, withClass }
) {
  const tools = {
    resolver: yield* resolverOf(project),
    parse: yield* parser,
    pyright,
    withClass,
    sources: new Set([...sources, file])
  }
  const search = new Search(tools, newName)
  const start = search.sitesIn(file, name).find((site) => site.offset === offset)
  if (start) yield* findFrom(search, start)
  return {
    uses: search.uses,
    foreign: [...search.foreign],
    moves: [],
    isLocal: search.sought.kind === "local",
    isMember: search.sought.kind === "member",
    // A star passes over a name with a leading underscore.
    mayInherit: search.sought.kind !== "global" || newName?.startsWith("_") === true,
    isMeantBy: (holder, parts) => isMeantBy(search, holder, parts),
    problems: [...search.problems, ...(newName === undefined ? [] : faultsOfSpelling(search, name, newName))],
    conflicts: (renamed, uses) => starConflicts(pyright, renamed, uses, newName ?? name)
  }
})
