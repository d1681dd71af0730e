/** A Go type meets an interface by its shape. The two share a method's name only where a value passes from one to the other. */
import * as Effect from "effect/Effect"
import type { Answer, LanguageServerError } from "../../code/code.ts"
import type { Project } from "../../code/project.ts"
import { badArgument } from "../../model/diagnostic.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import type { Client } from "../../node/lsp/client.ts"
import type { Occurrence, Search } from "../server-search.ts"
import { childAt, nodesAt, type SyntaxNode, withParser } from "../tree-sitter.ts"

const parser = withParser("go", (parse) => parse)

/** gopls renames a method that implements an interface only from the interface, and its refusal says where that is. */
const INTERFACE_METHOD = /([^\s/\\]+):(\d+):\d+:\s*\(rename .+? if you intend to change both types\)/g

/** The error's own message is cut short, and gopls spells whole paths. */
const messageOf = ({ message, cause }: LanguageServerError): string =>
  cause instanceof Error ? cause.message : message

const interfacesIn = (search: Search, error: LanguageServerError): Array<Occurrence> =>
  [...messageOf(error).matchAll(INTERFACE_METHOD)].flatMap(([, name, line]) =>
    search.occurrences.filter(
      ({ document, start }) => baseName(document.file) === name && document.positionAt(start).line + 1 === Number(line)
    )
  )

export const renameWithInterface = (search: Search, client: Client, start: Occurrence): Answer<void> =>
  Effect.catchTag(search.renameFrom(client, start), "LanguageServerError", (error): Answer<void> => {
    const [method] = interfacesIn(search, error)
    if (method) return search.renameFrom(client, method)
    const needed = /\(rename (.+?) if you intend/.exec(messageOf(error))?.[1]
    return needed
      ? badArgument(`It implements ${needed}, which is a library's.`, "Leave it as the library calls it.")
      : error
  })

/** gopls renames no method in a package that has errors. */
export const isForErrors = (error: LanguageServerError): boolean =>
  /not possible because .* has errors/.test(messageOf(error))

const isAssertion = ({ type }: SyntaxNode): boolean => type === "type_assertion_expression" || type === "type_case"

const assertedTypes = (node: SyntaxNode): Array<SyntaxNode> => [
  ...(isAssertion(node) ? node.children.filter(({ field }) => field === "type") : []),
  ...node.children.flatMap(assertedTypes)
]

const holds = (node: SyntaxNode, offset: number): boolean => node.start <= offset && offset < node.end

/** Whether a method is declared in an interface that a type assertion or a type switch asks for. */
const isAsserted = Effect.fnUntraced(function* (project: Project, { document: { file, text }, start }: Occurrence) {
  const parse = yield* parser
  const root = parse(text)
  if (assertedTypes(root).some((type) => holds(type, start))) return true
  const declaration = root.children.find((node) => node.type === "type_declaration" && holds(node, start))
  const nameNode = childAt(
    declaration?.children.find((node) => holds(node, start)),
    "name"
  )
  if (nameNode === undefined) return false
  const name = text.slice(nameNode.start, nameNode.end)
  return (yield* project.holding([name])).some((other) => {
    const source = other.endsWith(".go") ? (project.read(other) ?? "") : ""
    const isIt = (type: string): boolean =>
      parentOf(other) === parentOf(file) ? type === name : type.endsWith(`.${name}`)
    return (
      source.includes(".(") && assertedTypes(parse(source)).some((type) => isIt(source.slice(type.start, type.end)))
    )
  })
})

/**
 * Follows a method to the interfaces that it meets and to the types that meet it. gopls does so only for assignments in
 * the packages that it happens to load. A match by shape alone is unsure.
 */
export const followInterfaces = Effect.fnUntraced(function* (project: Project, search: Search, client: Client) {
  const isAssigned = (method: Occurrence, to: Occurrence): Answer<boolean> =>
    client.rename(method.document.file, method.document.positionAt(method.start), "Renamed_editset").pipe(
      Effect.as(false),
      Effect.catch((error) =>
        error.reason === "rejected" ? Effect.succeed(interfacesIn(search, error).includes(to)) : error
      )
    )
  const isBound = Effect.fnUntraced(function* (a: Occurrence, b: Occurrence) {
    return (
      (yield* isAsserted(project, a)) ||
      (yield* isAsserted(project, b)) ||
      (yield* isAssigned(b, a)) ||
      (yield* isAssigned(a, b))
    )
  })
  if (!search.hasOthers) return
  // From an interface, gopls misses a method of its own package that is assigned to it only in another.
  if (!search.isUse(search.start))
    for (const declaration of yield* search.ask(client, "definition", search.start)) search.join(declaration, true)
  const isMethod = ({ document: { text }, start }: Occurrence): boolean =>
    /^func \(.*\) $|(?:^|[{;])\s*$/.test(text.slice(text.lastIndexOf("\n", start) + 1, start))
  const methods = search.occurrences.filter((one) => search.isUse(one) && isMethod(one))
  // gopls lists no interface that has no name, so that is asked which methods meet it.
  const parse = yield* parser
  const isUnnamed = ({ document: { text }, start }: Occurrence): boolean => {
    const [, element, , owner] = nodesAt(parse(text), start)
    return element?.type === "method_elem" && owner?.type !== "type_spec"
  }
  const others = methods.length > 0 ? search.occurrences.filter((one) => !search.isUse(one) && isMethod(one)) : []
  for (const other of others.filter(isUnnamed)) {
    const method = (yield* search.ask(client, "implementation", other)).find((one) => search.isUse(one))
    if (method === undefined) continue
    search.join(other, yield* isBound(method, other))
    methods.push(other)
  }
  // The list grows as it is walked.
  for (const method of methods) {
    for (const other of yield* search.ask(client, "implementation", method)) {
      if (search.isUse(other) || !search.occurrences.includes(other)) continue
      const isSure = search.isUse(method) && (yield* isBound(method, other))
      search.join(other, isSure)
      if (isSure || !methods.includes(other)) methods.push(other)
    }
  }
})
