/** Finds the names that a TypeScript file defines twice. Oxc leaves these to the type checker, and tsc rejects them. */
import type { ModuleExportName, ObjectExpression, ParamPattern, Program, Visitor } from "oxc-parser"
import { type Fault, faultAt } from "../../syntax/checker.ts"
import { Lines } from "../../text/lines.ts"
import { loadOxc } from "./load.ts"

interface Repeat {
  /** The words before the name in a message. */
  readonly kind: string
  readonly name: string
  readonly offset: number
}

/** Making a visitor costs more than visiting a small file, so one is kept. It collects into `repeats`. */
let visitor: Visitor | undefined
const repeats: Array<Repeat> = []

/** Notes a definition of one kind in one scope. Only such definitions clash. */
type Define = (name: string, offset: number) => void

const newScope = (kind: string): Define => {
  const names = new Set<string>()
  return (name, offset) => {
    if (names.has(name)) repeats.push({ kind, name, offset })
    else names.add(name)
  }
}

const nameOf = (name: ModuleExportName): string => (name.type === "Identifier" ? name.name : name.value)

/** Overloads and interfaces may share a name, and so may a type and a value, so only what surely clashes is listed. */
const checkTopLevel = ({ body }: Program): void => {
  const defineFunction = newScope("The function")
  const defineDefault = newScope("The default export")
  const defineExport = newScope("The export")
  const defineExportOf = newScope("The export of")
  for (const statement of body) {
    const { start } = statement
    const node = "declaration" in statement ? statement.declaration : statement
    if (node?.type === "FunctionDeclaration" && node.id) defineFunction(node.id.name, start)
    const isSignature = node?.type === "TSDeclareFunction" || node?.type === "TSInterfaceDeclaration"
    if (statement.type === "ExportDefaultDeclaration" && !isSignature) defineDefault("", start)
    if (statement.type !== "ExportNamedDeclaration") continue
    const exportsValue = node?.type === "FunctionDeclaration" || node?.type === "ClassDeclaration"
    const declared =
      node?.type === "VariableDeclaration" && node.kind !== "var" ? node.declarations : exportsValue ? [node] : []
    for (const { id } of declared) if (id?.type === "Identifier") defineExportOf(id.name, start)
    for (const { local, exported } of statement.specifiers) {
      defineExport(nameOf(exported), start)
      if (!statement.source && nameOf(local) === nameOf(exported)) defineExportOf(nameOf(local), start)
    }
  }
}

const defineNames = (pattern: ParamPattern | null, define: Define): void => {
  switch (pattern?.type) {
    case "Identifier":
      return define(pattern.name, pattern.start)
    case "AssignmentPattern":
      return defineNames(pattern.left, define)
    case "RestElement":
      return defineNames(pattern.argument, define)
    case "TSParameterProperty":
      return defineNames(pattern.parameter, define)
    case "ArrayPattern":
      return pattern.elements.forEach((one) => defineNames(one, define))
    case "ObjectPattern":
      return pattern.properties.forEach((one) => defineNames(one.type === "Property" ? one.value : one, define))
    case undefined:
  }
}

const checkParameters = ({ params }: { readonly params: ReadonlyArray<ParamPattern> }): void => {
  if (params.length < 2 && (params[0]?.type ?? "Identifier") === "Identifier") return
  const define = newScope("The parameter")
  for (const pattern of params) defineNames(pattern, define)
}

/** A getter and a setter may share a key. */
const checkKeys = ({ properties }: ObjectExpression): void => {
  if (properties.length < 2) return
  const define = newScope("The key")
  for (const one of properties) {
    if (one.type !== "Property" || one.computed || one.kind !== "init") continue
    if (one.key.type === "Identifier") define(one.key.name, one.start)
    else if (one.key.type === "Literal") define(String(one.key.value), one.start)
  }
}

export const repeatedDefinitions = async (text: string, program: Program): Promise<Array<Fault>> => {
  visitor ??= new (await loadOxc()).Visitor({
    Program: checkTopLevel,
    FunctionDeclaration: checkParameters,
    FunctionExpression: checkParameters,
    ArrowFunctionExpression: checkParameters,
    ObjectExpression: checkKeys
  })
  visitor.visit(program)
  if (repeats.length === 0) return []
  const lines = new Lines(text)
  return repeats
    .splice(0)
    .map(({ kind, name, offset }) => faultAt(lines, offset, `${kind}${name && ` \`${name}\``} is defined twice`))
}
