/**
 * Types match by shape, so a member may have to follow a rename although nothing links the two. Another member of the
 * name is taken for such a one only on evidence: the project as renamed has a new type error that points to it.
 */
import * as ts from "typescript/ast"
import type { CodeError, Use } from "../../code/code.ts"
import { wordsOf } from "../../code/names.ts"
import { linesOf } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import type { FileSpan } from "../../code/stage.ts"
import { isJavaScript } from "./files.ts"
import { hasModifier } from "./module.ts"
import { ancestorsOf, isClass } from "./occurrences.ts"
import type { Found, Lookalike } from "./uses.ts"

/** No error tells of a conditional type that stops matching, or of a lost override in a mixin. */
const isUnchecked = ({ parent: owner }: ts.Node): boolean =>
  ts.isTypeLiteralNode(owner)
    ? ts.isConditionalTypeNode(owner.parent) && owner.parent.extendsType === owner
    : ts.isClassExpression(owner) && ts.isReturnStatement(owner.parent) && owner.heritageClauses !== undefined

/** The ways in which an error may spell the type that declares a member, each as words that it then holds. */
const spellingsOfOwner = (declaration: ts.Node): Array<Array<string>> => {
  const around = ancestorsOf(declaration)
  const named = around.find((one) => isClass(one) || ts.isInterfaceDeclaration(one) || ts.isTypeAliasDeclaration(one))
  const owner = declaration.parent
  const members = ts.isObjectLiteralExpression(owner)
    ? owner.properties
    : ts.isTypeLiteralNode(owner)
      ? owner.members
      : []
  const keys = [...members].flatMap((one) => ("name" in one && one.name ? wordsOf(one.name.getText()) : [])).slice(0, 3)
  const name = ts.isObjectLiteralExpression(owner) ? undefined : named?.name?.text
  return [...(name ? [[name]] : []), ...(keys.length > 0 ? [["{", ...keys]] : [])]
}

/** The lookalikes and strings that `errors` point to. */
export const implicatedBy = (
  project: Project,
  errors: ReadonlyArray<CodeError>,
  { lookalikes, keys }: Found
): Array<Use> => {
  const lines = new Set(errors.map(({ file, line }) => `${line}:${file}`))
  const isOnFaultyLine = ({ file, start }: Use): boolean =>
    lines.has(`${linesOf(project, file).indexAt(start) + 1}:${file}`)
  // An error's first quotation may be the member's own name, which says nothing of its owner.
  const messages = [...new Set(errors.map(({ message }) => message))].map(
    (message) => new Set(message.replaceAll(/[Pp]roperty '[^']*'/g, "").match(/[\p{ID_Continue}$]+|\{/gu))
  )
  const isNamed = (declaration: ts.Node): boolean =>
    spellingsOfOwner(declaration).some((words) => messages.some((message) => words.every((word) => message.has(word))))
  const isImplicated = ({ declarations, uses }: Lookalike): boolean =>
    declarations.some(isUnchecked) || (errors.length > 0 && (uses.some(isOnFaultyLine) || declarations.some(isNamed)))
  return [...lookalikes.filter(isImplicated).flatMap(({ uses }) => uses), ...keys.filter(isOnFaultyLine)]
}

const isOptional = (node: ts.Node): boolean =>
  ("postfixToken" in node && node.postfixToken !== undefined) ||
  (ts.isParameterDeclaration(node) && node.questionToken !== undefined)

/**
 * A value that lacks an optional member is no error. So the old name is declared again beside the new one, with a type
 * that nothing has, and a lookalike that meets it then is one. Nothing is needed if no member is optional.
 */
export const tripwiresFor = (project: Project, name: string, { declarations, lookalikes }: Found): Array<FileSpan> => {
  const others = lookalikes.flatMap((one) => one.declarations)
  if (others.length === 0 || ![...declarations, ...others].some(isOptional)) return []
  const byOwner = new Map(declarations.map((one) => [one.parent, one]))
  return [...byOwner].flatMap(([owner, member]) => {
    const file = project.fileAt(owner.getSourceFile().fileName)
    const isType = ts.isInterfaceDeclaration(owner) || ts.isTypeLiteralNode(owner)
    if (isJavaScript(file) || hasModifier(member, ts.SyntaxKind.StaticKeyword) || !(isType || isClass(owner))) return []
    return {
      file,
      start: member.getStart(),
      end: member.getStart(),
      text: `${isType ? "" : "declare "}${name}?: symbol; `
    }
  })
}
