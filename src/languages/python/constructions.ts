/** The calls that may build a class without its name, such as `cls(…)`, `type(cart)(…)` and `cart.__class__(…)`. */
import * as Effect from "effect/Effect"
import type { Code } from "../../code/code.ts"
import { keyOf } from "../../code/places.ts"
import { perVersion } from "../../code/project.ts"
import type { Named, Site } from "../../code/signatures.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { groupBy } from "../../model/group.ts"
import { childAt, nodesAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import { callOf, decoratorsOf, ownerOf, sliceOf } from "./parameters.ts"
import type { Pyright } from "./pyright/client.ts"
import type { Meaning } from "./pyright/protocol.ts"
import { isPython } from "./resolver.ts"
import { codeIn } from "./syntax.ts"

/** The text of a value's class that is called, or kept in a variable. It spares parsing the files that only test types. */
const CLASS_OF_VALUE =
  /(?:\btype\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\.__class__)[\s)]*\(|[^=!]=[\s(]*type\(|=.*\.__class__(?![.\w])/

const takesClassOfValue = perVersion((text) => CLASS_OF_VALUE.test(text))

/** What tells a class: the name in a `class` statement, the `type` of `type(x)`, or the attribute `__class__`. */
interface Model {
  readonly offset: number
  /** It is the class around the call. */
  readonly isOwn: boolean
}

const modelOf = (text: string, root: SyntaxNode, node: SyntaxNode | undefined): Model | undefined => {
  if (node?.type === "parenthesized_expression") return modelOf(text, root, codeIn(node)[0])
  const [callee, attribute] = [childAt(node, "function"), childAt(node, "attribute")]
  const given = codeIn(childAt(node, "arguments"))
  const isTypeOf = sliceOf(text, callee) === "type" && given.length === 1
  const taker = isTypeOf ? callee : sliceOf(text, attribute) === "__class__" ? attribute : undefined
  if (!node || (!taker && node.type !== "identifier")) return undefined
  const around = nodesAt(root, node.start)
  const at = around.findIndex(({ type }, index) => type === "function_definition" && ownerOf(around.slice(index)))
  const owner = at < 0 ? undefined : childAt(ownerOf(around.slice(at)), "name")
  const decorators = decoratorsOf(text, around[at + 1]).map(({ name }) => name)
  const receiver = /^\w+/.exec(sliceOf(text, codeIn(childAt(around[at], "parameters"))[0]))?.[0]
  const subject = sliceOf(text, taker ? (given[0] ?? childAt(node, "object")) : node)
  const isReceiver =
    subject === receiver && !decorators.includes("staticmethod") && decorators.includes("classmethod") === !taker
  if (owner && (isReceiver || subject === "__class__")) return { offset: owner.start, isOwn: true }
  return taker && { offset: taker.start, isOwn: false }
}

const constructionsIn = (file: string, text: string, root: SyntaxNode): Array<Model & { readonly site: Site }> => {
  const nodes = [root]
  for (const { children } of nodes) for (const child of children) nodes.push(child)
  const functionAround = ({ start }: SyntaxNode) =>
    nodesAt(root, start).find(({ type }) => type === "function_definition")
  const assignments = groupBy(
    nodes.filter(({ type }) => type === "assignment"),
    (node) => sliceOf(text, childAt(node, "left"))
  )
  return nodes.flatMap((node) => {
    // `__reduce__` returns the class with its arguments, for `copy` and `pickle` to call.
    const isPair =
      /^(?:tuple|expression_list)$/.test(node.type) &&
      sliceOf(text, childAt(functionAround(node), "name")).startsWith("__reduce")
    const callee = isPair ? node.children[0] : childAt(node, "function")
    if (callee === undefined) return []
    const around = nodesAt(root, callee.start)
    const values = (assignments.get(sliceOf(text, callee)) ?? [])
      .filter((one) => around.includes(functionAround(one) ?? root))
      .map((one) => modelOf(text, root, childAt(one, "right")))
    const models = [modelOf(text, root, callee), ...values].filter((one) => one !== undefined)
    const place = { file, start: callee.start, end: callee.end, isUnsure: values.includes(undefined) }
    const role = () =>
      isPair ? { kind: "value" as const } : callOf(place, text, around.slice(around.indexOf(node)), false)
    return models.map((model) => ({ ...model, site: { ...place, ...role() } }))
  })
}

const reader = withParser("python", (parse) => perVersion((text, file) => constructionsIn(file, text, parse(text))))

/** `classes` are the names of those that run a constructor, in their definitions. */
export const namelessConstructions = Effect.fnUntraced(function* (
  { project, files }: Pick<Code, "project" | "files">,
  pyright: Pyright,
  classes: ReadonlyArray<Named>
) {
  const constructionsOf = yield* reader
  const ancestriesOf = ({ owners }: typeof Meaning.Type) =>
    owners.map((all) =>
      all.map(({ file, offset }) => ({ file: project.realPath(project.fileAt(file)), start: offset }))
    )
  const questions = classes.map(({ file, start }) => ({ file, offset: start, name: "" }))
  const lineage = [
    ...classes,
    ...[...(yield* pyright.meanings(project, questions)).values()].flatMap(ancestriesOf).flat()
  ]
  const [built, related] = [
    new Set(classes.filter(({ isUnsure }) => !isUnsure).map(keyOf)),
    new Set(lineage.map(keyOf))
  ]

  const holders = yield* project.holdingAmong(["type(", "__class__"], yield* files)
  const searched = new Set([
    ...lineage.map(({ file }) => file).filter((file) => project.files.has(file)),
    ...holders.filter((file) => isPython(file) && takesClassOfValue(project, file))
  ])
  const found = yield* mapFiles([...searched], (file) =>
    constructionsOf(project, file).map((one) => ({ ...one, file, name: "" }))
  )
  const meanings = yield* pyright.meanings(
    project,
    found.flat().filter(({ isOwn }) => !isOwn)
  )

  // A value of a base's type may be an instance of the class too.
  const judged = found.flat().map((one) => {
    const meaning = meanings.get(one)
    const keys = meaning
      ? ancestriesOf(meaning).map(([nearest]) => nearest && keyOf(nearest))
      : [keyOf({ file: one.file, start: one.offset })]
    return {
      site: one.site,
      isSure: keys.length > 0 && keys.every((key) => key !== undefined && built.has(key)),
      isPossible:
        !meaning?.isUnbound && (keys.length === 0 || keys.some((key) => key === undefined || related.has(key)))
    }
  })
  return [...groupBy(judged, ({ site }) => keyOf(site)).values()]
    .filter((same) => same.some(({ isPossible }) => isPossible))
    .map((same): Site => ({ ...same[0].site, isUnsure: same[0].site.isUnsure || !same.every(({ isSure }) => isSure) }))
})
