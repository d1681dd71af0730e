/** What it takes to delete a script's declarations. */
import * as ts from "typescript/ast"
import { type Checker, TypeFlags } from "typescript/async"
import type { Cut, Use } from "../../code/code.ts"
import { CALLED_BY_NAME, RUNS_CODE } from "../../code/cuts.ts"
import { passagesIn } from "../../code/places.ts"
import { occurrencesOf } from "../../code/names.ts"
import type { Project } from "../../code/project.ts"
import type { FileSpan } from "../../code/stage.ts"
import type { CodeSymbol } from "../../syntax/symbols/symbol.ts"
import { insertion } from "../../text/layout.ts"
import { removeBareMembers } from "../../text/lists.ts"
import { endingOf } from "../../text/lines.ts"
import type { Range } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import type { View } from "./compiler.ts"
import { runsCode } from "./declarations.ts"
import { isJavaScript, isScript } from "./files.ts"
import { decoratorsOf, hasModifier, rangeOf } from "./module.ts"
import { ancestorsOf, isClass } from "./occurrences.ts"
import { ownersOf } from "./owners.ts"
import { IMPLICIT } from "./uses.ts"

const parsed = async (view: View, file: string) => {
  const [owner] = await ownersOf(view, file, 1)
  const source = await owner?.program.program.getSourceFile(owner.path)
  return owner && source && { source, checker: owner.program.checker }
}

const valueOf = (node: ts.Node): ts.Node | undefined => {
  if (ts.isExportAssignment(node)) return node.expression
  const isVariable = ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isEnumMember(node)
  return isVariable ? node.initializer : undefined
}

const changesState = (node: ts.Node): boolean =>
  ts.isDeleteExpression(node) ||
  ts.isYieldExpression(node) ||
  ts.isPostfixUnaryExpression(node) ||
  (ts.isPrefixUnaryExpression(node) && /^(?:\+\+|--)/.test(node.getText())) ||
  (ts.isBinaryExpression(node) && ts.isAssignmentOperator(node.operatorToken.kind))

const obstacleOf = (node: ts.Node, name: string): string | undefined => {
  const value = valueOf(node)
  if (value && runsCode(value, changesState)) return RUNS_CODE
  const isMember = ts.isClassElement(node) || ts.isObjectLiteralElement(node)
  if (ts.isConstructorDeclaration(node) || (isMember && IMPLICIT.test(name))) return CALLED_BY_NAME
  if (ts.isModuleDeclaration(node) && (ts.isStringLiteral(node.name) || name === "global")) {
    return "adds to declarations elsewhere"
  }
  const isBody = ts.isVariableDeclaration(node) && !("statements" in node.parent.parent.parent)
  return isBody ? "is the body of another statement" : undefined
}

/** The declarators that go from a statement of which others stay. */
const declaratorSpans = (node: ts.Node, leaving: ReadonlySet<ts.Node>): Array<Span> | undefined => {
  if (!ts.isVariableDeclarationList(node.parent)) return undefined
  const members = node.parent.declarations.map((one) => ({ ...rangeOf(one), one }))
  const gone = members.filter(({ one }) => leaving.has(one))
  if (gone.length === members.length) return undefined
  return gone[0]?.one === node ? removeBareMembers(members, new Set(gone)) : []
}

/** An enum's member without a value counts on from the one before it, so its value is written out. */
const pinnedValue = async (checker: Checker, node: ts.Node, leaving: ReadonlySet<ts.Node>): Promise<Array<Span>> => {
  const members: ReadonlyArray<ts.EnumMember> = ts.isEnumDeclaration(node.parent) ? node.parent.members : []
  const next = members[members.findIndex((one) => one === node) + 1]
  const value = next && !next.initializer && !leaving.has(next) ? await checker.getConstantValue(next) : undefined
  return next && value !== undefined ? [insertion(next.end, ` = ${value}`)] : []
}

/** A base whose type is unknown may call any method. */
const unknownBases = async (checker: Checker, file: string, node: ts.Node): Promise<Array<Use>> => {
  const isOpen = isClass(node.parent) && !isPrivate(node)
  const bases = isOpen && isClass(node.parent) ? (node.parent.heritageClauses ?? []).flatMap(({ types }) => types) : []
  const types = bases.length > 0 ? await checker.getTypeAtLocation(bases) : []
  return bases.flatMap((base, at): Array<Use> =>
    (types[at]?.flags ?? TypeFlags.Any) & TypeFlags.Any ? [{ file, ...rangeOf(base), kind: "unsure" }] : []
  )
}

/** A decorator may register what it decorates, and one of a class may call its methods. */
const decoratorsOver = (node: ts.Node): Array<Range> =>
  [node, ...(ts.isMethodDeclaration(node) && !isPrivate(node) ? [node.parent] : [])].flatMap(decoratorsOf).map(rangeOf)

/** Other files see a script through the declaration file beside it, so that must lose the name too. */
const declaredBeside = (project: Project, file: string, name: string): Array<Use> => {
  const twin = file.replace(/\.([cm]?)jsx?$/, ".d.$1ts")
  if (twin === file || !project.files.has(twin) || !project.isOwn(twin)) return []
  const passages = passagesIn(project, twin)
  return occurrencesOf(name, passages.text, "typescript")
    .filter((start) => passages.at(start) === "code")
    .map((start) => ({ file: twin, start, end: start + name.length, kind: "use" }))
}

const isPrivate = (node: ts.Node): boolean =>
  hasModifier(node, ts.SyntaxKind.PrivateKeyword) ||
  (ts.isClassElement(node) && node.forEachChild(ts.isPrivateIdentifier) === true)

export const cutsOf = async (view: View, file: string, symbols: ReadonlyArray<CodeSymbol>): Promise<Array<Cut>> => {
  const { source, checker } = (await parsed(view, file)) ?? {}
  if (!source || !checker) return symbols.map(() => ({ obstacle: "is in a file that the compiler does not read" }))
  const isCommonJs =
    file.endsWith(".cjs") ||
    (source.externalModuleIndicator === undefined && source.commonJsModuleIndicator !== undefined)
  if (isCommonJs) return symbols.map(() => ({ obstacle: "is in a CommonJS module, whose imports are not edited" }))
  const declared = symbols.map(({ nameRange, name }) => {
    const [parent = source] = ancestorsOf(ts.getTokenAtPosition(source, nameRange.start))
    return { node: parent, name: name.slice(name.lastIndexOf(".") + 1) }
  })
  const leaving = new Set(declared.map(({ node }) => node))
  return Promise.all(
    declared.map(async ({ node, name }) => ({
      obstacle: obstacleOf(node, name),
      spans: declaratorSpans(node, leaving),
      mends: await pinnedValue(checker, node, leaving),
      uses: [
        ...(await unknownBases(checker, file, node)),

        ...declaredBeside(view.project, file, name)
      ],
      decorators: decoratorsOver(node),
      isPrivate: isPrivate(node)
    }))
  )
}

/** A file that loses its last import and export is no module any more: it cannot be imported, and its names are global. */
export const keepModules = async (
  before: View,
  after: View,
  files: ReadonlyArray<string>
): Promise<Array<FileSpan>> => {
  const spans: Array<FileSpan> = []
  for (const file of files.filter((one) => isScript(one) && !isJavaScript(one))) {
    const now = (await parsed(after, file))?.source
    const old = now && now.externalModuleIndicator === undefined ? (await parsed(before, file))?.source : undefined
    if (now === undefined || old?.externalModuleIndicator === undefined) continue
    const isExport = (one: ts.Node): boolean =>
      ts.isExportDeclaration(one) || ts.isExportAssignment(one) || hasModifier(one, ts.SyntaxKind.ExportKeyword)
    const isPlain = (one: ts.Node): boolean => ts.isExpressionStatement(one) && !/\bawait\b/.test(one.getText())
    if (!old.statements.some(isExport) && now.statements.every(isPlain)) continue
    const ending = endingOf(old.text) === "\r\n" ? "\r\n" : "\n"
    const semicolon = old.statements.some(({ end }) => old.text[end - 1] === ";") ? ";" : ""
    const text = after.project.read(file) ?? ""
    const gap = text.trim() === "" ? "" : text.endsWith("\n") ? ending : ending + ending
    spans.push({ file, ...insertion(text.length, `${gap}export {}${semicolon}${ending}`) })
  }
  return spans
}
