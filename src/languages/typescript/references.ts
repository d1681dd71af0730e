/** Which of a script's names are top-level or free, by the language's rules of scope. It needs no program. */
import * as ts from "typescript/ast"
import type { Name } from "../../code/module.ts"
import type { Reference } from "../../code/scope.ts"
import type { Range } from "../../text/offsets.ts"
import { hasModifier, rangeOf } from "./module.ts"

/** A name can be declared once in each of these meanings, which are bits. */
export const VALUE = 1
export const TYPE = 2
const NAMESPACE = 4
export const ANY = VALUE | TYPE | NAMESPACE

export type Declared = Name & { readonly meaning: number }
export type Use = Omit<Reference, "bindings"> & { readonly meaning: number }

export interface Names {
  /** At the top level, but for imports. */
  readonly declared: ReadonlyArray<Declared>
  readonly uses: ReadonlyArray<Use>
  /** The opening tags of JSX, which use a factory. */
  readonly tags: ReadonlyArray<Range & { readonly isFragment: boolean; readonly runsOnLoad: boolean }>
  readonly isHidden: (name: string, offset: number, meaning?: number) => boolean
  /** How many more strings stand in single quotes than in double ones. */
  readonly singleQuotes: number
}

interface Context {
  readonly isType: boolean
  readonly runsOnLoad: boolean
  readonly isComment: boolean
  /** Where its names are looked up, if not where they stand. A parameter's decorator does not see the parameters. */
  readonly from?: number
}

const { SyntaxKind: Kind } = ts

/** In JavaScript the compiler adds a copy of what a comment declares to the tree, as if it were code. */
export const isReparsed = ({ flags }: ts.Node): boolean => (flags & ts.NodeFlags.Reparsed) !== 0

const around = (node: ts.Node, isWanted: (outer: ts.Node) => boolean): ts.Node => {
  let outer = node.parent
  while (!ts.isSourceFile(outer) && !isWanted(outer)) outer = outer.parent
  return outer
}

const isBlock = (node: ts.Node): boolean =>
  ts.isBlock(node) ||
  ts.isModuleBlock(node) ||
  ts.isCaseBlock(node) ||
  ts.isCatchClause(node) ||
  ts.isIterationStatement(node, false)

const holdsVars = (node: ts.Node): boolean =>
  ts.isModuleBlock(node) ||
  (ts.isBlock(node) && (ts.isFunctionLike(node.parent) || ts.isClassStaticBlockDeclaration(node.parent)))

/** Where the name that `node` declares can be seen, and in which meaning. */
const reachOf = (node: ts.Node): readonly [ts.Node | Range, number] | undefined => {
  if (ts.isBindingElement(node)) return reachOf(node.parent.parent)
  if (ts.isParameterDeclaration(node)) {
    const owner = node.parent
    return [{ start: ts.isFunctionLike(owner) ? owner.parameters.pos : owner.pos, end: owner.end }, VALUE]
  }
  if (ts.isVariableDeclaration(node)) {
    const isVar = ts.isVariableDeclarationList(node.parent) && (node.parent.flags & ts.NodeFlags.BlockScoped) === 0
    return [around(node, isVar ? holdsVars : isBlock), VALUE]
  }
  if (ts.isTypeParameterDeclaration(node)) {
    if (ts.isJSDocTemplateTag(node.parent))
      return [{ start: node.parent.parent.pos, end: node.parent.parent.parent.end }, TYPE]
    const conditional = ts.isInferTypeNode(node.parent) ? around(node, ts.isConditionalTypeNode) : undefined
    const end = conditional && ts.isConditionalTypeNode(conditional) ? conditional.trueType.end : node.parent.end
    return [{ start: node.parent.pos, end }, TYPE]
  }
  if (ts.isFunctionExpression(node)) return [node, VALUE]
  if (ts.isClassExpression(node)) return [node, VALUE | TYPE]
  if (ts.isEnumMember(node)) return [node.parent, VALUE]
  if (ts.isFunctionDeclaration(node)) return [around(node, isBlock), VALUE]
  if (ts.isClassDeclaration(node)) return [around(node, isBlock), VALUE | TYPE]
  if (ts.isEnumDeclaration(node) || ts.isImportEqualsDeclaration(node)) return [around(node, isBlock), ANY]
  if (ts.isModuleDeclaration(node))
    return [ts.isModuleDeclaration(node.parent) ? node.parent : around(node, isBlock), VALUE | NAMESPACE]
  const isType =
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isJSDocTypedefTag(node) ||
    ts.isJSDocCallbackTag(node)
  return isType ? [around(node, isBlock), TYPE] : undefined
}

/** The meaning in which an identifier uses a name. Nothing for one that names a declaration, a member or a label. */
const meaningOf = (node: ts.Identifier): number | undefined => {
  const { parent } = node
  if (ts.isShorthandPropertyAssignment(parent)) return VALUE
  if (ts.isExportSpecifier(parent)) return (parent.propertyName ?? parent.name) === node ? ANY : undefined
  if (ts.isExportAssignment(parent) || ts.isJSDocLinkLike(parent) || ts.isJSDocNameReference(parent)) return ANY
  if (ts.isTypeReferenceNode(parent)) return ts.isConstTypeReference(parent) ? undefined : TYPE
  if (ts.isQualifiedName(parent)) {
    const owner = around(node, (outer) => !ts.isQualifiedName(outer))
    if (
      parent.left !== node ||
      ts.isImportTypeNode(owner) ||
      ts.isJSDocParameterTag(owner) ||
      ts.isJSDocPropertyTag(owner)
    )
      return undefined
    return ts.isTypeQueryNode(owner) ? VALUE : ts.isTypeReferenceNode(owner) ? NAMESPACE : ANY
  }
  if ("tagName" in parent && parent.tagName === node) {
    return ts.isJSDocNodeKind(parent.kind) || /^[a-z]|-/.test(node.text) ? undefined : VALUE
  }
  const isName =
    ("name" in parent && parent.name === node) ||
    (ts.isBindingElement(parent) && parent.propertyName === node) ||
    ts.isLabeledStatement(parent) ||
    ts.isBreakOrContinueStatement(parent) ||
    ts.isImportTypeNode(parent) ||
    ts.isJsxNamespacedName(parent)
  return isName || node.text === "this" || node.text === ""
    ? undefined
    : ts.isImportEqualsDeclaration(parent)
      ? ANY
      : VALUE
}

const isAssigned = (node: ts.Node): boolean => {
  const { parent } = node
  if (ts.isBinaryExpression(parent)) return parent.left === node && ts.isAssignmentOperator(parent.operatorToken.kind)
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent)) {
    return parent.operator === Kind.PlusPlusToken || parent.operator === Kind.MinusMinusToken
  }
  if (ts.isForInStatement(parent) || ts.isForOfStatement(parent)) return parent.initializer === node
  if (ts.isShorthandPropertyAssignment(parent)) return parent.name === node && isAssigned(parent.parent)
  if (ts.isPropertyAssignment(parent) || ts.isSpreadAssignment(parent)) return isAssigned(parent.parent)
  const passesOn =
    ts.isParenthesizedExpression(parent) ||
    ts.isNonNullExpression(parent) ||
    ts.isAssertionExpression(parent) ||
    ts.isArrayLiteralExpression(parent) ||
    ts.isSpreadElement(parent)
  return passesOn && isAssigned(parent)
}

const isCalledAtOnce = (node: ts.Node): boolean =>
  ts.isParenthesizedExpression(node.parent)
    ? isCalledAtOnce(node.parent)
    : ts.isCallExpression(node.parent) && node.parent.expression === node

const startsType = (node: ts.Node): boolean => {
  if (ts.isHeritageClause(node)) return node.token === Kind.ImplementsKeyword
  if (ts.isExportDeclaration(node) || ts.isExportSpecifier(node)) return node.isTypeOnly
  if (ts.isExpressionWithTypeArguments(node)) return false
  return (
    ts.isTypeNode(node) ||
    ts.isInterfaceDeclaration(node) ||
    (ts.isSourceFile(node.parent) && hasModifier(node, Kind.DeclareKeyword))
  )
}

const contextOf = (node: ts.Node, outer: Context): Context => {
  if (outer.isType) return outer
  if (startsType(node)) return { ...outer, isType: true, runsOnLoad: false }
  const { parent } = node
  if (ts.isDecorator(node)) return ts.isParameterDeclaration(parent) ? { ...outer, from: parent.parent.pos } : outer
  if (!outer.runsOnLoad || ts.isComputedPropertyName(node)) return outer
  const isLater =
    ts.isExportDeclaration(node) ||
    (ts.isFunctionLike(parent) && !isCalledAtOnce(parent)) ||
    (ts.isPropertyDeclaration(parent) && !hasModifier(parent, Kind.StaticKeyword))
  return isLater ? { ...outer, runsOnLoad: false } : outer
}

/** With `roots`, only those nodes are read, so that a name is free unless one of them declares it. */
export const namesIn = (source: ts.SourceFile, roots: ReadonlyArray<ts.Node> = [source]): Names => {
  const declared: Array<Declared> = []
  const locals = new Map<string, Array<Range & { readonly meaning: number }>>()
  const uses: Array<Use & { readonly from: number }> = []
  const tags: Array<Names["tags"][number]> = []
  let singleQuotes = 0

  const declare = (node: ts.Identifier): void => {
    const [reach, meaning = ANY] = ("name" in node.parent && node.parent.name === node && reachOf(node.parent)) || []
    if (reach === source) declared.push({ name: node.text, ...rangeOf(node), meaning })
    else if (reach) {
      const local = { start: "pos" in reach ? reach.pos : reach.start, end: reach.end, meaning }
      if (!locals.get(node.text)?.push(local)) locals.set(node.text, [local])
    }
  }
  const visit = (node: ts.Identifier, { isType, runsOnLoad, isComment, from }: Context): void => {
    const meaning = meaningOf(node)
    if (meaning === undefined) return declare(node)
    const range = { start: node.end - node.text.length, end: node.end }
    const isHeritage = isType && ts.isExpressionWithTypeArguments(node.parent)
    uses.push({
      name: node.text,
      ...range,
      from: from ?? range.start,
      // A comment's type may name a value, such as a constructor function.
      meaning: isHeritage || (isComment && meaning !== VALUE) ? meaning | VALUE | TYPE : meaning,
      isType,
      isWrite: !isType && isAssigned(node),
      isShorthand: ts.isShorthandPropertyAssignment(node.parent) && node.parent.name === node,
      runsOnLoad,
      role: ts.isExportSpecifier(node.parent) || ts.isExportAssignment(node.parent) ? "export" : undefined
    })
  }

  const top: Context = { isType: source.isDeclarationFile, runsOnLoad: !source.isDeclarationFile, isComment: false }
  const stack: Array<readonly [ts.Node, Context]> = roots.map((root) => [root, top])
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, context] = next
    if (isReparsed(node)) continue
    for (const comment of node.jsDoc ?? []) stack.push([comment, { isType: true, runsOnLoad: false, isComment: true }])
    if (
      ts.isImportDeclaration(node) ||
      ts.isJSDocImportTag(node) ||
      (ts.isExportDeclaration(node) && node.moduleSpecifier)
    )
      continue
    if (ts.isIdentifier(node)) visit(node, context)
    else if (ts.isStringLiteral(node) && !ts.isJsxAttribute(node.parent))
      singleQuotes += source.text[node.end - 1] === "'" ? 1 : -1
    else if (ts.isJsxOpeningLikeElement(node) || ts.isJsxOpeningFragment(node)) {
      tags.push({ ...rangeOf(node), isFragment: ts.isJsxOpeningFragment(node), runsOnLoad: context.runsOnLoad })
    }
    node.forEachChild((child) => void stack.push([child, contextOf(child, context)]))
  }

  const isHidden = (name: string, offset: number, meaning: number = ANY): boolean =>
    locals.get(name)?.some((local) => (local.meaning & meaning) !== 0 && local.start <= offset && offset < local.end) ??
    false
  // A use that may have several meanings is hidden for sure only in that of a type, or where it is a value alone.
  const isFree = ({ name, from, meaning, isType }: (typeof uses)[number]): boolean =>
    !isHidden(name, from, isType && meaning & TYPE ? TYPE : meaning)
  return { declared, uses: uses.filter(isFree), tags, isHidden, singleQuotes }
}
