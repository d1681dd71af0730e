/** The uses of a parameter: its function's body, the keywords that reach it, and the same parameter of overrides. */
import * as Effect from "effect/Effect"
import type { Answer } from "../../../code/code.ts"
import { occurrencesOf } from "../../../code/names.ts"
import { childAt } from "../../tree-sitter.ts"
import { heirsOf, isConstructor, ownersIn, parameterOf, withMixins } from "./members.ts"
import { closureOf, type Search, type Site, wholeStringAt } from "./search.ts"
import { findVariable, holdersOf } from "./variables.ts"

/** Past this many files with the keyword, it pays to ask whether those that do not name the function can call it. */
const MAX_UNRELATED_FILES = 60

const addBody = (search: Search, parameter: Site): void => {
  const { file, name, scope } = parameter
  const inside = search.sitesIn(file, name).filter(({ offset }) => scope && scope.start <= offset && offset < scope.end)
  for (const site of inside) if (site.scope === scope) search.add(site, "use")
  search.addText(inside)
}

/** The names by which a function may be called. */
const calleeNames = Effect.fnUntraced(function* (search: Search, definition: Site, owner: Site | undefined) {
  if (owner === undefined) {
    const uses = yield* findVariable(search.aside(), definition, holdersOf(search, definition), new Set())
    return new Set(uses.map(({ name }) => name))
  }
  const isByClass = isConstructor(definition.name) || definition.name === "__call__"
  const classes = isByClass ? [owner, ...(yield* heirsOf(search, [owner.name]))] : []
  return new Set((isByClass ? classes : [definition]).map(({ name }) => name))
})

/** Whether a function or class is handed on at a site, so that it may be called by any name. */
const isValue = (search: Search, site: Site): boolean => {
  if (site.binding || site.statement || !(site.scope || search.roleOf(site) === "attribute")) return false
  const nodes = search.nodesAt(site.file, site.offset)
  const [node, parent, above] = nodes.slice(nodes[0]?.field === "attribute" ? 1 : 0)
  const isAnnotation = parent?.type === "type" && above?.type !== "type_parameter"
  return node?.field !== "function" && node?.field !== "object" && parent?.field !== "superclasses" && !isAnnotation
}

const isHandedOn = Effect.fnUntraced(function* (search: Search, names: ReadonlySet<string>) {
  for (const name of names) {
    if ((yield* search.sitesOf(yield* search.holding(name), name)).some((site) => isValue(search, site))) return true
  }
  return false
})

export const findParameter: (search: Search, start: Site) => Answer<void> = Effect.fnUntraced(
  function* (search, start) {
    const { file, name, scope } = start
    const { project } = search
    addBody(search, start)
    const definition = scope && search.definitionOf(file, scope)
    const isAsked = search.tools.resolver.syntaxOf(file).fixtures.has(name)
    if (
      isAsked &&
      (definition?.name.startsWith("test") ||
        search.nodesAt(file, definition?.offset ?? 0)[2]?.type === "decorated_definition")
    ) {
      const message = "pytest may fill this parameter by its name. Such uses were not checked."
      search.problems.push({ code: "NOT_CHECKED", message, hint: "Run the project's tests." })
    }
    if (definition === undefined) {
      // A lambda is called through the variable that it is assigned to.
      const assignment = search.nodesAt(file, scope?.start ?? 0).find(({ type }) => type !== "lambda")
      const variable = assignment?.type === "assignment" ? search.textOf(file, childAt(assignment, "left")) : undefined
      for (const site of search.sitesIn(file, name).filter((one) => search.roleOf(one) === "keyword")) {
        if (search.textOf(file, childAt(search.nodesAt(file, site.offset)[3], "function")) === variable)
          search.add(site, "unsure")
      }
      return
    }
    if (parameterOf(search, definition, name) === undefined) return

    const classOf = (method: Site): Site | undefined =>
      method.scope?.kind === "class" ? search.definitionOf(method.file, method.scope) : undefined
    const owner = classOf(definition)
    const names = yield* calleeNames(search, definition, owner)
    const texts = (yield* search.holding(name)).map((one) => ({ file: one, text: project.read(one) ?? "" }))
    const isRelated = ({ text }: { readonly text: string }): boolean =>
      [...names].some((one) => occurrencesOf(one, text, "python").length > 0)
    const passing = texts.filter(({ text }) =>
      occurrencesOf(name, text, "python").some((at) =>
        /^\s*=(?!=)/.test(text.slice(at + name.length, at + name.length + 80))
      )
    )
    const isCalledByName =
      passing.length > MAX_UNRELATED_FILES && definition.name !== "__call__" && !(yield* isHandedOn(search, names))
    const callers = isCalledByName ? passing.filter(isRelated) : passing
    const keywords = (yield* search.sitesOf(
      callers.map((one) => one.file),
      name
    )).filter((site) => search.roleOf(site) === "keyword")

    // The functions of its name that have the parameter: overloads, stubs and overrides.
    const homes =
      owner && !isConstructor(definition.name)
        ? texts.filter(({ text }) => text.includes(`def ${definition.name}`)).map((one) => one.file)
        : []
    const twins = [file.replace(/i$/, ""), `${file}i`].filter((one) => project.files.has(one))
    const namesakes = (yield* search.sitesOf([file, ...twins, ...homes], definition.name)).filter(
      (one) => one.binding?.kind === "definition" && parameterOf(search, one, name)
    )
    const groups: Array<Array<string>> = []
    if (owner && !isConstructor(definition.name) && namesakes.length > 1) {
      const classes = namesakes.flatMap((one) => classOf(one) ?? []).map((one) => ({ ...one, name: definition.name }))
      const ancestries = Array.from((yield* search.ask(classes)).values(), (meaning) =>
        ownersIn(search, meaning, definition.name)
      )
      const { family } = yield* withMixins(search, definition.name, [search.keyOf(owner)], ancestries)
      groups.push([...family].map((key) => `${key}.${definition.name}`))
    }

    const calls = Array.from(yield* search.ask(keywords), ([site, meaning]) => {
      const reached = meaning.functions.filter((one) => parameterOf(search, one, name))
      return { site, meaning, reached, keys: reached.map((one) => search.keyOf(one)) }
    })
    const family = closureOf([search.keyOf(definition)], [...groups, ...calls.map(({ keys }) => keys)])
    for (const one of [...namesakes, ...calls.flatMap(({ reached }) => reached)]) {
      const parameter = family.has(search.keyOf(one)) ? parameterOf(search, one, name) : undefined
      if (parameter) addBody(search, parameter)
    }
    // A function that takes the keyword in `**kwargs` may pass it on, if its file names the callee.
    const mayForward = (other: Pick<Site, "file" | "offset">): boolean =>
      search.tools.sources.has(other.file) &&
      [...names].some((one) => search.sitesIn(other.file, one).length > 0) &&
      (childAt(search.nodesAt(other.file, other.offset)[1], "parameters")?.children ?? []).some((node) =>
        search.textOf(other.file, node).startsWith("**")
      )
    for (const { site, meaning, keys } of calls) {
      if (keys.some((key) => family.has(key))) search.add(site, "use")
      if (keys.length > 0) continue
      const [, , list, call] = search.nodesAt(site.file, site.offset)
      const isNamed = (node: typeof list): boolean =>
        names.has(search.textOf(site.file, childAt(node, "attribute") ?? node))
      const mayBeCalled = meaning.isUnknown && isNamed(childAt(call, "function"))
      if (mayBeCalled || list?.children.some(isNamed) || meaning.functions.some(mayForward)) search.add(site, "unsure")
    }
    for (const { file: caller, text } of texts.filter((one) => isRelated(one) && one.text.includes("**"))) {
      // Such a string may be a key of the dictionary that is spread into a call.
      if (!text.includes(`"${name}"`) && !text.includes(`'${name}'`)) continue
      search.addText(search.sitesIn(caller, name).filter((site) => wholeStringAt(search, site).length > 0))
    }
  }
)
