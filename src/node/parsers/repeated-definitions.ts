/** Finds the names that a TypeScript file defines twice. Oxc leaves these to the type checker, and tsc rejects them. */
import type { ModuleExportName, ObjectExpression, ParamPattern, Program, Visitor } from "oxc-parser"
import { type Fault, faultAt } from "../../syntax/checker.ts"
import { Lines } from "../../text/lines.ts"
import { loadOxc } from "./load.ts"

interface Definition {
  /** The words before the name in a message. Only definitions of one kind clash. */
  readonly kind: string
  readonly name: string
  readonly offset: number
}

const nameOf = (name: ModuleExportName): string => (name.type === "Identifier" ? name.name : name.value)

/** Overloads and interfaces may share a name, and so may a type and a value, so only what surely clashes is listed. */
const definitionsIn = (statement: Program["body"][number]): Array<Definition> => {
  const node = "declaration" in statement ? statement.declaration : statement
  const definitions: Array<Definition> = []
  const define = (kind: string, name: string): void => void definitions.push({ kind, name, offset: statement.start })
  if (node?.type === "FunctionDeclaration" && node.id) define("The function", node.id.name)
  const isSignature = node?.type === "TSDeclareFunction" || node?.type === "TSInterfaceDeclaration"
  if (statement.type === "ExportDefaultDeclaration" && !isSignature) define("The default export", "")
  if (statement.type === "ExportNamedDeclaration") {
    const exportsValue = node?.type === "FunctionDeclaration" || node?.type === "ClassDeclaration"
    const declared =
      node?.type === "VariableDeclaration" && node.kind !== "var" ? node.declarations : exportsValue ? [node] : []
    for (const { id } of declared) if (id?.type === "Identifier") define("The export of", id.name)
    for (const { local, exported } of statement.specifiers) {
      define("The export", nameOf(exported))
      if (!statement.source && nameOf(local) === nameOf(exported)) define("The export of", nameOf(local))
    }
  }
  return definitions
}

const parametersIn = (pattern: ParamPattern | null): Array<Definition> => {
  if (pattern === null) return []
  switch (pattern.type) {
    case "Identifier":
      return [{ kind: "The parameter", name: pattern.name, offset: pattern.start }]
    case "AssignmentPattern":
      return parametersIn(pattern.left)
    case "RestElement":
      return parametersIn(pattern.argument)
    case "TSParameterProperty":
      return parametersIn(pattern.parameter)
    case "ArrayPattern":
      return pattern.elements.flatMap(parametersIn)
    case "ObjectPattern":
      return pattern.properties.flatMap((one) => parametersIn(one.type === "Property" ? one.value : one))
  }
}

/** A getter and a setter may share a key. */
const keysIn = ({ properties }: ObjectExpression): Array<Definition> =>
  properties.flatMap((one): Array<Definition> => {
    if (one.type !== "Property" || one.computed || one.kind !== "init") return []
    const { key } = one
    const name = key.type === "Identifier" ? key.name : key.type === "Literal" ? String(key.value) : undefined
    return name === undefined ? [] : [{ kind: "The key", name, offset: one.start }]
  })

/** Making a visitor costs more than visiting a small file, so one is kept. It collects into `scopes`. */
let visitor: Visitor | undefined
let scopes: Array<ReadonlyArray<Definition>> = []

const collectParameters = ({ params }: { readonly params: ReadonlyArray<ParamPattern> }): void => {
  if (params.length > 1 || params[0]?.type !== "Identifier") scopes.push(params.flatMap(parametersIn))
}

const repeatsAmong = (definitions: ReadonlyArray<Definition>): Array<Definition> => {
  const seen = new Map<string, Set<string>>()
  return definitions.filter(({ kind, name }) => {
    const names = seen.get(kind) ?? new Set()
    const isRepeat = names.has(name)
    seen.set(kind, names.add(name))
    return isRepeat
  })
}

export const repeatedDefinitions = async (text: string, program: Program): Promise<Array<Fault>> => {
  visitor ??= new (await loadOxc()).Visitor({
    FunctionDeclaration: collectParameters,
    FunctionExpression: collectParameters,
    ArrowFunctionExpression: collectParameters,
    ObjectExpression: (object) => void scopes.push(keysIn(object))
  })
  scopes = [program.body.flatMap(definitionsIn)]
  visitor.visit(program)
  const repeats = scopes.splice(0).flatMap(repeatsAmong)
  if (repeats.length === 0) return []
  const lines = new Lines(text)
  return repeats.map(({ kind, name, offset }) =>
    faultAt(lines, offset, `${kind}${name && ` \`${name}\``} is defined twice`)
  )
}
