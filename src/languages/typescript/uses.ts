/**
 * Where one declaration is meant. Text finds the candidates, and the checker says what each means. Two places mean the
 * same if they share a declaration, so unions, overrides and barrels are followed alike, and across programs.
 */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import { type Checker, type NodeHandle, TypeFlags } from "typescript/async"
import type { Answer, Use, UseKind, Uses, UsesQuery } from "../../code/code.ts"
import { nameConflict } from "../../code/conflicts.ts"
import { occurrencesOf } from "../../code/names.ts"
import { isForeign } from "../../code/paths.ts"
import type { Place } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import type { View } from "./compiler.ts"
import { isScript } from "./files.ts"
import { type Meaning, meaningsOf, membersOf } from "./meaning.ts"
import { hasModifier } from "./module.ts"

/** A place where the name stands as a word. */
export interface Occurrence extends Place {
  /** What it is if it turns out to be no use. */
  readonly otherwise: Exclude<UseKind, "use"> | undefined
  readonly meanings: ReadonlyArray<Meaning>
  readonly node?: ts.Node
  readonly checker?: Checker
}

export interface Found extends Omit<Uses, "conflicts"> {
  readonly isMember: boolean
  readonly isOptional: boolean
  /** The other declarations of a member's name. */
  readonly lookalikes: ReadonlyArray<Occurrence>
}

export interface Asking {
  readonly ask: <A>(question: (view: View, viewOf: (other: Project) => View) => Promise<A>) => Answer<A>
  /** The source files that may hold a name. */
  readonly candidates: (name: string) => Answer<ReadonlyArray<string>>
}

type ViewOf = (project: Project) => View

const keyOf = ({ path, index }: NodeHandle): string => `${index} ${path}`

const isText = (node: ts.Node): node is ts.StringLiteral | ts.NoSubstitutionTemplateLiteral =>
  ts.isStringLiteral(node) || ts.isNoSubstitutionTemplateLiteral(node)

const ancestorsOf = (node: ts.Node): Array<ts.Node> =>
  ts.isSourceFile(node) ? [] : [node.parent, ...ancestorsOf(node.parent)]

/** The type whose key a string is, in `Pick<T, "key">` or `T["key"]`. */
const typeKeyedBy = (literal: ts.Node): ts.Node | undefined => {
  const key = ts.isUnionTypeNode(literal.parent.parent) ? literal.parent.parent : literal.parent
  const { parent } = key
  if (ts.isIndexedAccessTypeNode(parent)) return parent.objectType
  const isGeneric = ts.isTypeReferenceNode(parent) || ts.isExpressionWithTypeArguments(parent)
  return isGeneric && /^(?:Pick|Omit)\b/.test(parent.getText()) && parent.typeArguments?.[1] === key
    ? parent.typeArguments[0]
    : undefined
}

const occurrencesIn = async (
  viewOf: ViewOf,
  project: Project,
  file: string,
  name: string
): Promise<Array<Occurrence>> => {
  const text = project.read(file) ?? ""
  const starts = occurrencesOf(name, text, "typescript")
  const [owner] = starts.length > 0 && isScript(file) ? await viewOf(project).programsOf(file, 1) : []
  const source = await owner?.program.program.getSourceFile(owner.path)
  if (!owner || !source) return starts.map((start) => ({ file, start, otherwise: "unsure", meanings: [] }))
  // The compiler reads every file as UTF-8 or UTF-16.
  if (source.text !== text && !project.overlay.has(file))
    return occurrencesIn(viewOf, project.withTexts([[file, text]]), file, name)
  const { checker } = owner.program
  const occurrenceAt = async (start: number): Promise<Occurrence> => {
    const node = ts.getTokenAtPosition(source, start)
    const isName =
      (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) &&
      node.end === start + name.length &&
      node.getStart() <= start
    const isInComment = !isName
      ? start < node.getStart() ||
        (node.kind >= ts.SyntaxKind.FirstJSDocNode && node.kind <= ts.SyntaxKind.LastJSDocNode) ||
        ts.isSourceFile(node)
      : ancestorsOf(node).some(ts.isJSDoc)
    const isKeyword = !isName && !isInComment && node.getText() === name && !ts.isJsxText(node)
    const otherwise = isInComment ? "comment" : isName || isKeyword ? undefined : "string"
    const isWhole = isName ? node.text.replace("#", "") === name : isText(node) && node.text === name && !isInComment
    if (!isWhole) return { file, start, otherwise, meanings: [] }
    const keyed = isText(node) && ts.isLiteralTypeNode(node.parent) ? typeKeyedBy(node) : undefined
    const meanings = keyed
      ? [{ declarations: await membersOf(checker, await checker.getTypeAtLocation(keyed), name), isMember: true }]
      : isText(node) && !isQuotedName(node)
        ? []
        : await meaningsOf(checker, node, await checker.getSymbolAtLocation(node), name)
    return {
      file,
      start,
      otherwise: meanings.length > 0 && !isInComment ? undefined : otherwise,
      meanings,
      node,
      checker
    }
  }
  return Promise.all(starts.map(occurrenceAt))
}

/** Whether a string stands where a name could: as a key, or in `object["key"]`. */
const isQuotedName = (node: ts.Node): boolean => {
  const { parent } = node
  if (ts.isModuleDeclaration(parent)) return false
  return (
    ts.isElementAccessExpression(parent) ||
    ("name" in parent && parent.name === node) ||
    ("propertyName" in parent && parent.propertyName === node)
  )
}

/** The declarations that must share a name with those of `first`. */
const closureOf = (first: Meaning, meanings: ReadonlyArray<Meaning>): Map<string, NodeHandle> => {
  const holders = groupBy(
    meanings.flatMap((meaning) =>
      [...meaning.declarations, ...(meaning.follows ?? [])].map((one) => ({ key: keyOf(one), meaning }))
    ),
    ({ key }) => key
  )
  const found = new Map(first.declarations.map((one) => [keyOf(one), one]))
  for (const key of found.keys()) {
    for (const { meaning } of holders.get(key) ?? []) for (const one of meaning.declarations) found.set(keyOf(one), one)
  }
  return found
}

/** Whether a declaration can be named from another file. */
const isShared = (declaration: ts.Node): boolean => {
  const source = declaration.getSourceFile()
  const scopes = ancestorsOf(declaration)
  if (ts.isParameterDeclaration(declaration) || ts.isTypeParameterDeclaration(declaration)) return false
  if (scopes.some((scope) => ts.isBlock(scope) || ts.isParameterDeclaration(scope))) return false
  if (source.externalModuleIndicator === undefined || source.isDeclarationFile) return true
  const statement = [declaration, ...scopes].find(({ parent }) => ts.isSourceFile(parent) || ts.isModuleBlock(parent))
  if (statement === undefined || ts.isModuleBlock(statement.parent) || ts.isExportDeclaration(statement)) return true
  return (
    hasModifier(statement, ts.SyntaxKind.ExportKeyword) ||
    (ts.isImportDeclaration(statement)
      ? ts.isImportSpecifier(declaration) && !declaration.propertyName
      : source.statements.some(ts.isExportAssignment))
  )
}

/** A string that is just the name, in the member's own class or beside its object, as in `spyOn(cart, "total")`. */
const mayNameMember = async (
  { node, checker }: Occurrence,
  name: string,
  isRenamed: (one: NodeHandle) => boolean
): Promise<boolean> => {
  if (!node || !checker || !isText(node)) return false
  const { parent } = node
  const siblings = ts.isCallExpression(parent) ? parent.arguments.filter((one) => one !== node) : []
  const owner = ancestorsOf(node).find((one) => ts.isClassDeclaration(one) || ts.isClassExpression(one))
  const objects = [
    ...siblings,
    ...(ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.InKeyword ? [parent.right] : [])
  ]
  const looksUp =
    ts.isCallExpression(parent) &&
    /(?:spyOn|stub|spy|hasOwn|Reflect\.\w+|defineProperty)$/.test(parent.expression.getText())
  for (const one of [...objects, ...(owner ? [owner] : [])]) {
    const type = await checker.getTypeAtLocation(one)
    if (
      (looksUp && one !== owner && type.flags & TypeFlags.Any) ||
      (await membersOf(checker, type, name)).some(isRenamed)
    )
      return true
  }
  return false
}

const isTag = ({ node }: Occurrence): boolean =>
  node !== undefined && (ts.isJsxOpeningElement(node.parent) || ts.isJsxSelfClosingElement(node.parent))

/** The members that the language looks up by name, with no use in the project to show for it. */
const IMPLICIT = /^(?:toString|toJSON|valueOf|then|handleEvent|__proto__)$/

const problemsOf = (
  { name, newName = name }: UsesQuery,
  own: ReadonlyArray<Occurrence>,
  isMember: boolean
): Array<Problem> => {
  if (/^[a-z]/.test(newName) && !/^[a-z]/.test(name) && own.some(isTag)) {
    return [
      nameConflict(`As a JSX tag, ${quoted(newName)} would be an HTML element. A component's name needs a capital.`)
    ]
  }
  const implicit = isMember ? [name, newName].find((one) => IMPLICIT.test(one)) : undefined
  const message = `The language or its library may look up ${quoted(implicit ?? "")} by name. Such uses were not checked.`
  return implicit === undefined ? [] : [{ code: "NOT_CHECKED", message, hint: "Run the project's tests." }]
}

/** The other names under which imports and exports pass the renamed one on. */
const aliasesOf = (own: ReadonlyArray<Occurrence>): Array<UsesQuery> =>
  own.flatMap(({ file, node }) => {
    const specifier = node?.parent
    const isSpecifier = specifier && (ts.isImportSpecifier(specifier) || ts.isExportSpecifier(specifier))
    return isSpecifier && specifier.propertyName === node && specifier.name.text !== "default"
      ? { file, offset: specifier.name.getStart(), name: specifier.name.text }
      : []
  })

const NOTHING: Found = {
  uses: [],
  foreign: [],
  moves: [],
  problems: [],
  isMember: false,
  isOptional: false,
  lookalikes: []
}

const classify = async (
  project: Project,
  query: UsesQuery,
  first: Meaning,
  all: ReadonlyArray<Occurrence>,
  isLocal: boolean
) => {
  const { name, newName } = query
  const renamed = closureOf(
    first,
    all.flatMap(({ meanings }) => meanings)
  )
  const isRenamed = (one: NodeHandle): boolean => renamed.has(keyOf(one))
  const isOurs = ({ declarations }: Meaning): boolean => declarations.some(isRenamed)
  const own = all.filter(({ meanings }) => meanings.some(isOurs))
  const declared = await Promise.all([...renamed.values()].map((one) => one.resolve()))
  const isMember =
    declared.some(
      (node) =>
        node &&
        (ts.isClassElement(node) ||
          ts.isTypeElement(node) ||
          ts.isEnumMember(node) ||
          ts.isPropertyAssignment(node) ||
          ts.isBinaryExpression(node) ||
          ts.isParameterPropertyDeclaration(node, node.parent))
    ) || first.isMember
  const files = declared.flatMap((node) =>
    node ? project.realPath(project.fileAt(node.getSourceFile().fileName)) : []
  )

  const useOf = async (one: Occurrence): Promise<Array<Use>> => {
    const { file, start, meanings, otherwise } = one
    const place = { file, start, end: start + name.length }
    const ours = meanings.filter(isOurs)
    const spell = ours.length < meanings.length ? ours[0]?.spell : undefined
    const respelled = newName && (spell?.(name, newName) ?? newName)
    if (ours.length > 0) return [{ ...place, kind: "use", respelled }]
    const untold = meanings.find((meaning) =>
      isMember ? meaning.isMember && meaning.declarations.length === 0 : !isLocal && meaning.isUnresolved
    )
    if (untold) return [{ ...place, kind: "unsure", respelled: newName && (untold.spell?.(name, newName) ?? newName) }]
    if (
      otherwise === undefined ||
      (otherwise === "comment" && meanings.some(({ declarations }) => declarations.length > 0))
    )
      return []
    return [{ ...place, kind: (await mayNameMember(one, name, isRenamed)) ? "unsure" : otherwise, respelled }]
  }
  const isLookalike = ({ node, meanings }: Occurrence): boolean =>
    node !== undefined &&
    "name" in node.parent &&
    node.parent.name === node &&
    !ts.isPropertyAccessExpression(node.parent) &&
    !ts.isBindingElement(node.parent) &&
    meanings.some((meaning) => meaning.isMember && meaning.declarations.length > 0) &&
    !meanings.some(isOurs)
  const found: Found = {
    uses: (await Promise.all(all.map(useOf))).flat(),
    foreign: [
      ...new Set([...files.filter(isForeign), ...(first.isUnresolved ? ["a module that cannot be found"] : [])])
    ],
    moves: [],
    problems: newName === undefined ? [] : problemsOf(query, own, isMember),
    mayInherit: isMember,
    isMember,
    isOptional: declared.some((node) => node && "postfixToken" in node && node.postfixToken !== undefined),
    lookalikes: isMember ? all.filter(isLookalike) : []
  }
  return { found, aliases: aliasesOf(own) }
}

export const findUses: (asking: Asking, query: UsesQuery, seen?: ReadonlySet<string>) => Answer<Found> =
  Effect.fnUntraced(function* (asking, query, seen = new Set<string>()) {
    const { ask, candidates } = asking
    const { file, offset, name } = query
    const start = yield* ask(async ({ project }, viewOf) => {
      const here = await occurrencesIn(viewOf, project, file, name)
      const at = here.find((one) => one.start === offset)
      const first = at?.meanings.find(({ declarations }) => declarations.length > 0)
      if (first === undefined) return undefined
      const reached = closureOf(
        first,
        here.flatMap(({ meanings }) => meanings)
      )
      const nodes = await Promise.all([...reached.values()].map((one) => one.resolve()))
      const isPrivate = at?.node !== undefined && ts.isPrivateIdentifier(at.node)
      const isOwn = (node: ts.Node | undefined): boolean =>
        node !== undefined &&
        project.realPath(project.fileAt(node.getSourceFile().fileName)) === file &&
        !isShared(node)
      const isLocal =
        isPrivate ||
        (!here.some(({ meanings }) =>
          meanings.some((one) => one.isMember && one.declarations.some((handle) => reached.has(keyOf(handle))))
        ) &&
          nodes.every(isOwn))
      return { here, first, isLocal }
    })
    if (start === undefined) return NOTHING
    const others = start.isLocal ? [] : (yield* candidates(name)).filter((other) => other !== file)
    const { found, aliases } = yield* ask(async ({ project }, viewOf) => {
      // Programs are loaded one at a time, and then asked together.
      for (const other of others.filter(isScript)) await viewOf(project).programsOf(other, 1)
      const elsewhere = await Promise.all(others.map((other) => occurrencesIn(viewOf, project, other, name)))
      return classify(project, query, start.first, [...start.here, ...elsewhere.flat()], start.isLocal)
    })
    if (query.newName !== undefined) return found
    const unseen = aliases.filter((alias) => alias.name !== name && !seen.has(`${alias.name} ${alias.file}`))
    const visited = new Set([...seen, ...unseen.map((alias) => `${alias.name} ${alias.file}`)])
    const aliased = yield* Effect.forEach(unseen, (alias) => findUses(asking, alias, visited))
    return {
      ...found,
      uses: [...found.uses, ...aliased.flatMap(({ uses }) => uses.filter(({ kind }) => kind === "use"))]
    }
  })
