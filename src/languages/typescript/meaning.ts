/** What one identifier means, as the declarations that would have to keep sharing a name with it. */
import * as ts from "typescript/ast"
import {
  type Checker,
  isUnionType,
  type NodeHandle,
  SymbolFlags,
  type Symbol as TsSymbol,
  type Type
} from "typescript/async"
import type { View } from "./compiler.ts"
import { hasModifier } from "./module.ts"
import { ownersOf } from "./owners.ts"

/** A shorthand such as `{ total }` means two things at once: a property, and a variable. */
export interface Meaning {
  /** If one of these is renamed, all are. */
  readonly declarations: ReadonlyArray<NodeHandle>
  /** It is renamed with these, but they are not renamed with it. */
  readonly follows?: ReadonlyArray<NodeHandle>
  readonly isMember: boolean
  /** It comes from a module that cannot be found. */
  readonly isUnresolved?: boolean
  /** What stands in the name's place when only this meaning gets a new one. */
  readonly spell?: (name: string, newName: string) => string
}

const MEMBER = SymbolFlags.Property | SymbolFlags.Method | SymbolFlags.Accessor | SymbolFlags.EnumMember

const asKey: Meaning["spell"] = (name, newName) => `${newName}: ${name}`
const asValue: Meaning["spell"] = (name, newName) => `${name}: ${newName}`

/** An index signature answers for any name, and so declares none. */
const declarationsOf = (symbol: TsSymbol | undefined): Array<NodeHandle> =>
  (symbol?.declarations ?? []).filter(({ kind }) => kind !== ts.SyntaxKind.IndexSignature)

const member = (declarations: ReadonlyArray<NodeHandle>, spell?: Meaning["spell"]): Meaning => ({
  declarations,
  isMember: true,
  ...(spell && { spell })
})

/** The declarations of `name` in a type, or in any of the types of a union. */
export const membersOf = async (checker: Checker, type: Type | undefined, name: string): Promise<Array<NodeHandle>> => {
  if (type === undefined) return []
  const apparent = await checker.getApparentType(type)
  const types = isUnionType(apparent) ? await apparent.getTypes() : [apparent]
  return (await Promise.all(types.map((one) => checker.getPropertyOfType(one, name)))).flatMap(declarationsOf)
}

/** A variable, with what it imports or exports under the same name. */
const variable = async (checker: Checker, start: TsSymbol | undefined, name: string): Promise<Meaning> => {
  const declarations = declarationsOf(start)
  const isMember = ((start?.flags ?? 0) & MEMBER) !== 0 || (start !== undefined && declarations.length === 0)
  for (let symbol = start; symbol && symbol.flags & SymbolFlags.Alias;) {
    const handle = symbol.declarations[0]
    if (handle?.kind === ts.SyntaxKind.ImportClause) {
      return { declarations, follows: declarationsOf(await checker.getAliasedSymbol(symbol)), isMember }
    }
    const node = await handle?.resolve()
    const isSpecifier = node && (ts.isImportSpecifier(node) || ts.isExportSpecifier(node) || ts.isBindingElement(node))
    if (isSpecifier ? node.propertyName : node?.kind !== ts.SyntaxKind.ShorthandPropertyAssignment) break
    const next: TsSymbol | undefined = await checker.getImmediateAliasedSymbol(symbol)
    if (next === undefined || next.declarations.length === 0) return { declarations, isMember, isUnresolved: true }
    if (next.name !== name || next.declarations.every((one) => declarations.includes(one))) break
    declarations.push(...declarationsOf(next))
    symbol = next
  }
  return { declarations, isMember }
}

/** The declarations of what a module exports as `name`, itself or through others. */
export const exportsOf = async (view: View, file: string, name: string): Promise<ReadonlyArray<NodeHandle>> => {
  const [owner] = await ownersOf(view, file, 1)
  const source = await owner?.program.program.getSourceFile(owner.path)
  if (!owner || !source) return []
  const { checker } = owner.program
  const module = await checker.getSymbolAtLocation(source)
  const exported = module && (await checker.getPropertyOfType(await checker.getTypeOfSymbol(module), name))
  return (await variable(checker, exported, name)).declarations
}

/** The members of the same name that a class or interface inherits or implements. */
const inheritedBy = async (checker: Checker, declaration: ts.Node, name: string): Promise<Array<NodeHandle>> => {
  const owner = ts.isParameterDeclaration(declaration) ? declaration.parent.parent : declaration.parent
  if (!ts.isClassDeclaration(owner) && !ts.isClassExpression(owner) && !ts.isInterfaceDeclaration(owner)) return []
  const isStatic = hasModifier(declaration, ts.SyntaxKind.StaticKeyword)
  const bases = (owner.heritageClauses ?? []).flatMap(({ token, types }) =>
    types.flatMap((base): Array<ts.Node> => {
      if (!isStatic) return [base]
      return token === ts.SyntaxKind.ExtendsKeyword && ts.isExpressionWithTypeArguments(base) ? [base.expression] : []
    })
  )
  const types = bases.length > 0 ? await checker.getTypeAtLocation(bases) : []
  return (await Promise.all(types.map((type) => membersOf(checker, type, name)))).flat()
}

const isModuleExports = (literal: ts.Node): boolean =>
  ts.isBinaryExpression(literal.parent) && /^module\s*\.\s*exports$/.test(literal.parent.left.getText())

const isAssignedTo = (literal: ts.Node): boolean =>
  ts.isBinaryExpression(literal.parent) &&
  literal.parent.left === literal &&
  literal.parent.operatorToken.kind === ts.SyntaxKind.EqualsToken

/** The key of an object literal or a JSX attribute, which is also the member of the type that is expected there. */
const keyIn = async (
  checker: Checker,
  literal: ts.ObjectLiteralExpression | ts.JsxAttributes,
  node: ts.Node,
  name: string
) => {
  if (ts.isObjectLiteralExpression(literal) && isAssignedTo(literal)) {
    return membersOf(checker, await checker.getTypeOfAssignmentPattern(literal), name)
  }
  const [own, expected] = await Promise.all([checker.getSymbolOfNode(node.parent), checker.getContextualType(literal)])
  const awaited = expected && (await checker.getAwaitedType(expected))
  return [...declarationsOf(own), ...(await membersOf(checker, awaited ?? expected, name))]
}

const both = (a: Meaning, b: Meaning): Array<Meaning> => [
  { declarations: [...a.declarations, ...b.declarations], isMember: false }
]

/** `symbol` is what the checker gives for `node`, an identifier or a quoted key. */
export const meaningsOf = async (
  checker: Checker,
  node: ts.Node,
  symbol: TsSymbol | undefined,
  name: string
): Promise<Array<Meaning>> => {
  const { parent } = node
  const holder = parent.parent
  if (ts.isShorthandPropertyAssignment(parent) && parent.name === node && ts.isObjectLiteralExpression(holder)) {
    const key = member(await keyIn(checker, holder, node, name), asKey)
    const value = await variable(checker, await checker.getShorthandAssignmentValueSymbol(parent), name)
    return isModuleExports(holder) ? both(key, value) : [{ ...value, spell: asValue }, key]
  }
  if (
    ts.isBindingElement(parent) &&
    ts.isObjectBindingPattern(holder) &&
    !parent.dotDotDotToken &&
    (parent.propertyName ?? parent.name) === node
  ) {
    const key = member(await membersOf(checker, await checker.getTypeAtLocation(holder), name))
    if (parent.propertyName) return [key]
    const value = await variable(checker, symbol, name)
    const source = ts.isVariableDeclaration(holder.parent) ? holder.parent.initializer?.getText() : undefined
    const isImport = /^(?:require|await\s+import)\s*\(/.test(source ?? "") && key.declarations.length > 0
    return isImport
      ? both(key, value)
      : [
          { ...value, spell: asValue },
          { ...key, spell: asKey }
        ]
  }
  const isKey =
    (ts.isObjectLiteralElement(parent) || ts.isJsxAttribute(parent)) && "name" in parent && parent.name === node
  if (isKey && (ts.isObjectLiteralExpression(holder) || ts.isJsxAttributes(holder))) {
    return [member(await keyIn(checker, holder, node, name))]
  }
  const isAccess =
    (ts.isPropertyAccessExpression(parent) && parent.name === node) || ts.isElementAccessExpression(parent)
  if (symbol === undefined) {
    const isTaken = (ts.isImportSpecifier(parent) || ts.isExportSpecifier(parent)) && parent.propertyName === node
    return isAccess || isTaken ? [{ declarations: [], isMember: isAccess, isUnresolved: isTaken }] : []
  }
  const meaning = await variable(checker, symbol, name)
  const isDeclared = meaning.isMember && "name" in parent && parent.name === node && !isAccess
  const inherited =
    isDeclared || ts.isParameterPropertyDeclaration(parent, holder) ? await inheritedBy(checker, parent, name) : []
  const isProperty = ts.isParameterPropertyDeclaration(parent, holder)
  return [
    { ...meaning, declarations: [...meaning.declarations, ...inherited], isMember: meaning.isMember || isProperty }
  ]
}
