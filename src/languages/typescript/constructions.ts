/** The calls that may build a class without its name, such as `new cart.constructor(…)`. */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import {
  type Checker,
  isIntersectionType,
  isUnionType,
  SymbolFlags,
  type Symbol as TsSymbol,
  type Type,
  TypeFlags
} from "typescript/async"
import type { Code } from "../../code/code.ts"
import { keyOf, type Place } from "../../code/places.ts"
import type { Named, Site } from "../../code/signatures.ts"
import type { Range } from "../../text/offsets.ts"
import type { View } from "./compiler.ts"
import { isScript } from "./files.ts"
import { rangeOf, withTree } from "./module.ts"
import { ancestorsOf, isClass } from "./occurrences.ts"
import { ownersOf } from "./owners.ts"
import { callOf, unwrapped } from "./parameters.ts"
import type { Asking } from "./uses.ts"

/** A file with such a call holds one of these. */
const CLUES = [
  ".constructor",
  "{ constructor",
  "{constructor",
  "new.target",
  "new this",
  "new (this",
  "Reflect.construct"
]

interface Construction {
  readonly site: Site
  /** The expression or the class whose type tells what is built. */
  readonly model: Range
}

/** The value whose class an expression is, or the class around `this` and `new.target`. */
const modelOf = (expression: ts.Node): ts.Node | undefined => {
  const node = unwrapped(expression)
  if (ts.isPropertyAccessExpression(node) && node.name.text === "constructor") return unwrapped(node.expression)
  return node.kind === ts.SyntaxKind.ThisKeyword || ts.isMetaProperty(node)
    ? ancestorsOf(node).find(isClass)
    : undefined
}

/** As `modelOf`, for what a variable is first given. */
const modelOfVariable = ({ name, initializer }: ts.VariableDeclaration, variable: string): ts.Node | undefined => {
  if (initializer === undefined) return undefined
  if (!ts.isObjectBindingPattern(name)) return name.getText() === variable ? modelOf(initializer) : undefined
  const isClassOf = (one: ts.BindingElement): boolean =>
    one.name?.getText() === variable && (one.propertyName ?? one.name).getText() === "constructor"
  return name.elements.some(isClassOf) ? unwrapped(initializer) : undefined
}

const constructionsIn = (file: string, source: ts.SourceFile): Array<Construction> => {
  const nodes: Array<ts.Node> = [source]
  for (const node of nodes) node.forEachChild((child) => void nodes.push(child))
  const variables = nodes.filter(ts.isVariableDeclaration)
  return nodes.flatMap((node) => {
    const isReflected = ts.isCallExpression(node) && node.expression.getText() === "Reflect.construct"
    const callee = isReflected ? node.arguments[0] : ts.isNewExpression(node) ? node.expression : undefined
    if (callee === undefined) return []
    const [name, around] = [unwrapped(callee).getText(), ancestorsOf(node)]
    const variable = variables.findLast(
      (one) => around.includes(one.parent.parent.parent) && modelOfVariable(one, name)
    )
    const model = variable ? modelOfVariable(variable, name) : modelOf(callee)
    if (model === undefined) return []
    const isUnsure = variable !== undefined && (variable.parent.flags & ts.NodeFlags.Const) === 0
    const place = { file, ...rangeOf(callee), isUnsure }
    const role = ts.isNewExpression(node) ? callOf(place, node, 0, false) : { kind: "value" as const }
    return { site: { ...place, ...role }, model: rangeOf(model) }
  })
}

/** The nodes around a place, the innermost first, in the program that checks its file. */
const checkedAt = async (view: View, { file, start }: Place) => {
  const [owner] = isScript(file) ? await ownersOf(view, file, 1) : []
  const source = await owner?.program.program.getSourceFile(owner.path)
  const token = source && ts.getTokenAtPosition(source, start)
  return owner && token && { checker: owner.program.checker, nodes: [token, ...ancestorsOf(token)] }
}

const partsOf = async (checker: Checker, type: Type): Promise<Array<Type>> => {
  const apparent = await checker.getApparentType(type)
  if (!isUnionType(apparent) && !isIntersectionType(apparent)) return [apparent]
  const parts = (await apparent.getTypes()).filter(({ flags }) => (flags & TypeFlags.Nullable) === 0)
  return (await Promise.all(parts.map((one) => partsOf(checker, one)))).flat()
}

/** The same in every program. */
const keysOf = (symbol: TsSymbol | undefined): Array<string> =>
  symbol?.declarations.map(({ path, index }) => `${index} ${path}`) ?? []

/** The classes that run the constructor. */
interface Built {
  readonly classes: Set<string>
  readonly bases: Set<string>
  readonly members: Set<string>
}

/** The class that a token declares, or whose constructor it is. */
const classAt = ([token, parent]: ReadonlyArray<ts.Node>): ts.Node | undefined => {
  if (parent && ts.isConstructorDeclaration(parent)) return parent.parent
  const isNamed = parent && ts.isVariableDeclaration(parent) && parent.name === token
  const node = isNamed ? parent.initializer : parent
  return node && isClass(node) ? node : undefined
}

const builtBy = async (view: View, uses: ReadonlyArray<Named>): Promise<Built> => {
  const built: Built = { classes: new Set(), bases: new Set(), members: new Set() }
  for (const use of uses) {
    const found = await checkedAt(view, use)
    const node = found && classAt(found.nodes)
    const own = node && (await (await found.checker.getTypeAtLocation(node)).getSymbol())
    if (!found || !own) continue
    const { checker } = found
    for (const key of keysOf(own)) built.classes.add(key)
    for (const { name } of await (await checker.getDeclaredTypeOfSymbol(own)).getProperties()) built.members.add(name)
    const ancestry = new Set([own])
    for (const symbol of ancestry) {
      for (const key of keysOf(symbol)) built.bases.add(key)
      for (const base of (await (await checker.getDeclaredTypeOfSymbol(symbol)).getBaseTypes()) ?? []) {
        for (const part of await partsOf(checker, base)) ancestry.add((await part.getSymbol()) ?? own)
      }
    }
  }
  return built
}

/** Whether a value of a type is an instance of what is built. */
const isInstance = async (type: Type, { classes, bases, members }: Built): Promise<boolean | "maybe"> => {
  const symbol = await type.getSymbol()
  if (keysOf(symbol).some((key) => classes.has(key))) return true
  if (symbol && symbol.flags & SymbolFlags.Class) return keysOf(symbol).some((key) => bases.has(key)) && "maybe"
  // Any other type is met by its shape.
  const required = (await type.getProperties()).filter(({ flags }) => (flags & SymbolFlags.Optional) === 0)
  return required.every(({ name }) => members.has(name)) && "maybe"
}

/** `uses` are those of a constructor and of its classes. */
export const namelessConstructions = Effect.fnUntraced(function* (
  { project, files }: Pick<Code, "project" | "files">,
  ask: Asking["ask"],
  uses: ReadonlyArray<Named>
) {
  const holders = (yield* project.holdingAmong(CLUES, yield* files)).filter(isScript)
  const known = new Set(uses.map(keyOf))
  return yield* ask(async (view) => {
    const read = (file: string) =>
      withTree(view.api, project.absolute(file), project.read(file) ?? "", (source) => constructionsIn(file, source))
    const all = (await Promise.all(holders.map(read))).flat().filter(({ site }) => !known.has(keyOf(site)))
    if (all.length === 0) return []
    const built = await builtBy(view, uses)
    const sites: Array<Site> = []
    for (const { site, model } of all) {
      const found = await checkedAt(view, { file: site.file, start: model.start })
      const node = found?.nodes.find(({ end }) => end === model.end)
      const types = found && node ? await partsOf(found.checker, await found.checker.getTypeAtLocation(node)) : []
      const answers = types.length > 0 ? await Promise.all(types.map((type) => isInstance(type, built))) : ["maybe"]
      if (answers.some(Boolean)) sites.push({ ...site, isUnsure: site.isUnsure || answers.some((one) => one !== true) })
    }
    return sites
  })
})
