/** The places where a name stands as a word in one file, each with what the checker says that it means. */
import * as ts from "typescript/ast"
import type { Checker } from "typescript/async"
import type { UseKind } from "../../code/code.ts"
import { occurrencesOf } from "../../code/names.ts"
import { passagesIn, type Place } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import type { View } from "./compiler.ts"
import { isScript } from "./files.ts"
import { type Meaning, meaningsOf, membersOf } from "./meaning.ts"
import { ownersOf } from "./owners.ts"

export interface Occurrence extends Place {
  /** Its class if none of its meanings is the one that is looked for. Nothing if it is then another thing. */
  readonly otherwise: UseKind | undefined
  readonly meanings: ReadonlyArray<Meaning>
  /** The identifier, keyword or string that is the name and no more. */
  readonly token?: { readonly node: ts.Node; readonly checker: Checker } | undefined
}

export type ViewOf = (project: Project) => View

export const isText = (node: ts.Node): node is ts.StringLiteral | ts.NoSubstitutionTemplateLiteral =>
  ts.isStringLiteral(node) || ts.isNoSubstitutionTemplateLiteral(node)

export const isClass = (node: ts.Node): node is ts.ClassDeclaration | ts.ClassExpression =>
  ts.isClassDeclaration(node) || ts.isClassExpression(node)

/** The innermost first. */
export const ancestorsOf = (node: ts.Node): Array<ts.Node> =>
  ts.isSourceFile(node) ? [] : [node.parent, ...ancestorsOf(node.parent)]

/** The type whose key a string is, in `Pick<T, "key">` or `T["key"]`. */
const typeKeyedBy = ({ parent: literal }: ts.Node): ts.Node | undefined => {
  if (!ts.isLiteralTypeNode(literal)) return undefined
  const key = ts.isUnionTypeNode(literal.parent) ? literal.parent : literal
  const { parent } = key
  if (ts.isIndexedAccessTypeNode(parent)) return parent.objectType
  const isGeneric = ts.isTypeReferenceNode(parent) || ts.isExpressionWithTypeArguments(parent)
  return isGeneric && /^(?:Pick|Omit)\b/.test(parent.getText()) && parent.typeArguments?.[1] === key
    ? parent.typeArguments[0]
    : undefined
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

const meaningsOfToken = async (checker: Checker, node: ts.Node, name: string): Promise<Array<Meaning>> => {
  const keyed = isText(node) ? typeKeyedBy(node) : undefined
  if (keyed)
    return [{ declarations: await membersOf(checker, await checker.getTypeAtLocation(keyed), name), isMember: true }]
  if (isText(node) && !isQuotedName(node)) return []
  return meaningsOf(checker, node, await checker.getSymbolAtLocation(node), name)
}

const occurrenceAt = async (
  checker: Checker,
  source: ts.SourceFile,
  place: Place,
  name: string
): Promise<Occurrence> => {
  const node = ts.getTokenAtPosition(source, place.start)
  const token = { node, checker }
  const isDoc = node.kind >= ts.SyntaxKind.FirstJSDocNode && node.kind <= ts.SyntaxKind.LastJSDocNode
  if (place.start < node.getStart() || isDoc || ts.isSourceFile(node))
    return { ...place, otherwise: "comment", meanings: [] }
  if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) {
    // A JSX attribute's name may hold the word between hyphens.
    const meanings = node.text.replace("#", "") === name ? await meaningsOfToken(checker, node, name) : []
    const isProse =
      ancestorsOf(node).some(ts.isJSDoc) && meanings.every(({ declarations }) => declarations.length === 0)
    return isProse
      ? { ...place, otherwise: "comment", meanings: [] }
      : { ...place, otherwise: undefined, meanings, token }
  }
  if (isText(node) && node.text === name) {
    const meanings = await meaningsOfToken(checker, node, name)
    return { ...place, otherwise: meanings.length > 0 ? undefined : "string", meanings, token }
  }
  const isKeyword = node.getText() === name && !ts.isJsxText(node)
  return { ...place, meanings: [], ...(isKeyword ? { otherwise: undefined, token } : { otherwise: "string" }) }
}

/** In a component, which the compiler does not read, only the surroundings of a word can be told. */
const unreadOccurrences = (project: Project, file: string, starts: ReadonlyArray<number>): Array<Occurrence> =>
  starts.map((start) => {
    const isDocs = passagesIn(project, file).at(start) === "docs"
    return { file, start, otherwise: isDocs ? "comment" : "unsure", meanings: [] }
  })

export const occurrencesIn = async (
  viewOf: ViewOf,
  project: Project,
  file: string,
  name: string
): Promise<Array<Occurrence>> => {
  const text = project.read(file) ?? ""
  const starts = occurrencesOf(name, text, "typescript")
  const [owner] = starts.length > 0 && isScript(file) ? await ownersOf(viewOf(project), file, 1) : []
  const source = await owner?.program.program.getSourceFile(owner.path)
  if (!owner || !source) return unreadOccurrences(project, file, starts)
  // The compiler reads every file as UTF-8 or UTF-16.
  if (source.text !== text && !project.overlay.has(file)) {
    return occurrencesIn(viewOf, project.withTexts([[file, text]]), file, name)
  }
  return Promise.all(starts.map((start) => occurrenceAt(owner.program.checker, source, { file, start }, name)))
}
