/** Code that the checker does not link to a declaration, but that may mean it: names in strings, mocks and casts. */
import { isBuiltin } from "node:module"
import * as ts from "typescript/ast"
import { type Checker, type NodeHandle, type Type, TypeFlags } from "typescript/async"
import { passagesIn } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import type { View } from "./compiler.ts"
import { isScript } from "./files.ts"
import { exportsOf, membersOf } from "./meaning.ts"
import { ancestorsOf, isClass, isText, type Occurrence } from "./occurrences.ts"
import { resolverOf } from "./resolver.ts"

/** The declaration that is looked for. */
export interface Sought {
  readonly name: string
  readonly isMember: boolean
  readonly includes: (declaration: NodeHandle) => boolean
  /** The files that declare it. */
  readonly files: ReadonlyArray<string>
}

const has = async (checker: Checker, type: Type | undefined, { name, includes }: Sought): Promise<boolean> =>
  (await membersOf(checker, type, name)).some(includes)

const LOOKS_UP =
  /(?:spyOn|stub|spy|replaceProperty|mock\.(?:method|getter|setter)|hasOwn(?:Property(?:\.call)?)?|Reflect\.\w+|defineProperty|getOwnPropertyDescriptor)$/

/** A string that is just the name, in the member's own class or beside its object, as in `spyOn(cart, "total")`. */
const mayNameIt = async (checker: Checker, node: ts.Node, sought: Sought): Promise<boolean> => {
  const { parent } = node
  const call = ts.isCallExpression(parent) ? parent : undefined
  const looksUp = call !== undefined && LOOKS_UP.test(call.expression.getText())
  const objects: Array<ts.Node> = call?.arguments.filter((one) => one !== node) ?? []
  if (looksUp && ts.isPropertyAccessExpression(call.expression)) objects.push(call.expression.expression)
  if (ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.InKeyword) objects.push(parent.right)
  for (const object of objects) {
    const type = await checker.getTypeAtLocation(object)
    const isUntyped = looksUp && sought.isMember && object === call.arguments[0] && (type.flags & TypeFlags.Any) !== 0
    if (isUntyped || (await has(checker, type, sought))) return true
  }
  const owner = ancestorsOf(node).find(isClass)
  return owner !== undefined && has(checker, await checker.getTypeAtLocation(owner), sought)
}

const MOCKS = /(?:^|\.)(?:mock|doMock|setMock|unstable_mockModule|mockModule|mock\.module)$/

/** The specifier of the module whose mock a node is part of. */
const mockedAround = (node: ts.Node): string | undefined => {
  const call = ancestorsOf(node)
    .filter(ts.isCallExpression)
    .find(({ expression }) => MOCKS.test(expression.getText()))
  const first = call?.arguments[0]
  const specifier = first && ts.isCallExpression(first) ? first.arguments[0] : first
  return specifier && isText(specifier) ? specifier.text : undefined
}

/** Whether a mock of a module may stand in for the declaration. */
const mayMockIt = async (view: View, file: string, specifier: string, sought: Sought): Promise<boolean> => {
  const target = await resolverOf(view).resolve(file, { form: "import", specifier })
  if (target.kind !== "project") return target.kind === "unknown" && !/^@?\w/.test(specifier)
  if (sought.isMember) return true
  const offered = await Promise.all(target.files.filter(isScript).map((one) => exportsOf(view, one, sought.name)))
  return offered.flat().some(sought.includes)
}

/** An object that is cast until nothing checks it, as in `{ total } as unknown as Cart`, and then taken for the owner. */
const isCastToIt = async (checker: Checker, literal: ts.Node, sought: Sought): Promise<boolean> => {
  let outer: ts.Expression | undefined
  for (const one of ancestorsOf(literal)) {
    if (!ts.isAsExpression(one) && !ts.isTypeAssertion(one) && !ts.isParenthesizedExpression(one)) break
    outer = one
  }
  if (outer === undefined) return false
  const types = await Promise.all([checker.getTypeAtLocation(outer), checker.getContextualType(outer)])
  return (await Promise.all(types.map((type) => has(checker, type, sought)))).includes(true)
}

/** The base of the class that declares a method, if the checker cannot tell what it is. */
export const unresolvedBaseOf = async ({ token }: Occurrence): Promise<ts.Node | undefined> => {
  const method = token?.node.parent
  if (!token || !method || !ts.isMethodDeclaration(method) || method.name !== token.node || !isClass(method.parent))
    return undefined
  const clause = method.parent.heritageClauses?.find((one) => one.token === ts.SyntaxKind.ExtendsKeyword)
  const [base] = clause?.types ?? []
  if (!base || !ts.isExpressionWithTypeArguments(base) || ts.isPrivateIdentifier(token.node)) return undefined
  if (((await token.checker.getTypeAtLocation(base.expression)).flags & TypeFlags.Any) === 0) return undefined
  // Node's own classes have no types unless those are installed.
  const declaration = await (await token.checker.getSymbolAtLocation(base.expression))?.declarations[0]?.resolve()
  const statement = declaration && ancestorsOf(declaration).at(-2)
  return isBuiltin(/["']([^"']+)["']/.exec(statement?.getText() ?? "")?.[1] ?? "") ? undefined : base
}

const withoutExtension = (file: string): string => file.replace(/(?:\.d)?\.\w+$/, "")

/** Whether an occurrence that is no use, by the checker, may be one all the same. */
export const isDoubtful = async (view: View, occurrence: Occurrence, sought: Sought): Promise<boolean> => {
  const { file, token, otherwise } = occurrence
  if (token === undefined) return false
  const { node, checker } = token
  if (otherwise === "string") return mayNameIt(checker, node, sought)
  const { parent } = node
  const isDeclared = "name" in parent && parent.name === node && !ts.isPropertyAccessExpression(parent)
  if (!isDeclared) return false
  const standsFor = withoutExtension(file.replace(/(?<=^|\/)__mocks__\//, ""))
  if (file.includes("__mocks__/") && sought.files.some((one) => withoutExtension(one) === standsFor)) return true
  const isKey = ts.isObjectLiteralExpression(parent.parent)
  const mocked = isKey || ts.isClassElement(parent) ? mockedAround(node) : undefined
  if (mocked !== undefined && (await mayMockIt(view, file, mocked, sought))) return true
  if (isKey) return isCastToIt(checker, parent.parent, sought)
  return sought.isMember && (await unresolvedBaseOf(occurrence)) !== undefined
}

/** Whether a word in a component stands after a dot, where a module's own name needs a namespace import to be. */
export const isOtherMemberInComponent = (project: Project, { file, start }: Occurrence): boolean => {
  const { text } = passagesIn(project, file)
  return /[^.]\.$/.test(text.slice(Math.max(0, start - 2), start)) && !/\*\s*as\b|\b(?:import|require)\s*\(/.test(text)
}
