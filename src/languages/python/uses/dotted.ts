/** What a dotted name in a string or a setting leads to, as `mock.patch` or an entry point would follow it. */
import * as Effect from "effect/Effect"
import type { Answer } from "../../../code/code.ts"
import { filesAt, placeOf, type Resolver } from "../resolver.ts"
import type { Binding } from "../syntax.ts"
import { ownersIn } from "./members.ts"
import type { Search } from "./search.ts"
import { modulesUnder, starSources } from "./variables.ts"

/** Where a module's name is declared, by way of any number of imports. */
const declarationsOf = (
  resolver: Resolver,
  place: string,
  name: string,
  seen: Set<Binding> = new Set()
): Array<{ readonly file: string; readonly offset: number }> =>
  filesAt(resolver.project, place)
    .flatMap((file) => [file, ...starSources(resolver, file, name)])
    .flatMap((file) =>
      (resolver.syntaxOf(file).module.bindings.get(name) ?? []).flatMap((binding) => {
        if (seen.size === seen.add(binding).size) return []
        if (!binding.imported) return { file, offset: binding.start }
        const { statement, item } = binding.imported
        const source = statement.from && resolver.locate(file, statement.from.name)?.place
        return source === undefined ? [] : declarationsOf(resolver, source, item.name, seen)
      })
    )

/** Whether `parts`, written in `file`, end in what `search` has found. Nothing if that cannot be told. */
export const isMeantBy: (search: Search, file: string, parts: ReadonlyArray<string>) => Answer<boolean | undefined> =
  Effect.fnUntraced(function* (search, file, parts) {
    const {
      sought,
      tools: { resolver }
    } = search
    const [first = "", ...rest] = parts
    const name = rest.pop() ?? ""
    const top = resolver.locate(file, first)?.place
    if (top === undefined || sought.kind === "local") return undefined
    const modulesAt = (path: ReadonlyArray<string>): Array<string> =>
      path.reduce((places, part) => places.flatMap((place) => modulesUnder(resolver, place, part, new Set())), [top])

    const modules = modulesAt(rest)
    if (modules.length > 0) {
      const declarations = modules.flatMap((place) => declarationsOf(resolver, place, name))
      if (sought.kind === "global" && declarations.some((one) => sought.places.has(placeOf(one.file)))) {
        // A module may have the name as an alias, which stays.
        const isStarred = (place: string): boolean =>
          filesAt(resolver.project, place).some((one) =>
            starSources(resolver, one, name).some((source) => sought.places.has(placeOf(source)))
          )
        return modules.some((place) => sought.places.has(place) || isStarred(place))
      }
      return declarations.length > 0 || modulesAt([...rest, name]).length > 0 ? false : undefined
    }
    const owner = rest.pop() ?? ""
    const classes = modulesAt(rest).flatMap((place) => declarationsOf(resolver, place, owner))
    const meanings = yield* search.ask(classes.map((one) => ({ ...one, name })))
    const owners = [...meanings.values()].flatMap((meaning) => ownersIn(search, meaning, name))
    return owners.length === 0 ? undefined : sought.kind === "member" && owners.some((key) => sought.family.has(key))
  })
