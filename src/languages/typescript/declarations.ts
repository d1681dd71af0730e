/** The statements of a script's top level, and its exports. */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import { SymbolFlags } from "typescript/async"
import type { Answer, DeclarationSyntax } from "../../code/code.ts"
import { statementDeletions } from "../../code/import-layout.ts"
import { foldersAbove, isWithin, join } from "../../code/paths.ts"
import type { Project, Version } from "../../code/project.ts"
import { within } from "../../code/statements.ts"
import type { Export, Statement, StatementKind, TopLevel } from "../../code/top-level.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { nextLine, type Range } from "../../text/offsets.ts"
import { endingOf } from "../../text/lines.ts"
import { removeMembers } from "../../text/lists.ts"
import type { Span } from "../../text/splice.ts"
import type { View } from "./compiler.ts"
import { declarationName, isDeclarationFile, isJavaScript, isScript } from "./files.ts"
import { LIST_STYLE } from "./imports.ts"
import { boundNames, declaredNameOf, hasModifier, rangeOf, withTree } from "./module.ts"
import { ownersOf } from "./owners.ts"
import { entriesIn, isEsPackage, manifestIn } from "./packages.ts"
import { isReparsed } from "./references.ts"

/** Whether evaluating a node runs a call, `new`, `await` or a decorator. */
export const runsCode = (root: ts.Node, countsToo?: (node: ts.Node) => boolean): boolean => {
  const nodes = [root]
  for (const node of nodes) {
    const isCall = ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isTaggedTemplateExpression(node)
    if (isCall || ts.isAwaitExpression(node) || ts.isDecorator(node) || countsToo?.(node)) return true
    const isField = ts.isPropertyDeclaration(node) && !hasModifier(node, ts.SyntaxKind.StaticKeyword)
    const isDeferred = isField || ts.isParameterDeclaration(node)
    const later = isDeferred ? node.initializer : ts.isFunctionLikeDeclaration(node) ? node.body : undefined
    node.forEachChild((child) => (child === later ? undefined : void nodes.push(child)))
  }
  return false
}

/** Whether a value may hold state. One that is `as const` cannot be written to. */
const holdsState = (node: ts.Node): boolean => {
  if (ts.isFunctionLikeDeclaration(node) || ts.isTypeNode(node)) return false
  if (ts.isPropertyDeclaration(node)) {
    if (!hasModifier(node, ts.SyntaxKind.StaticKeyword)) return false
    if (!hasModifier(node, ts.SyntaxKind.ReadonlyKeyword)) return true
  }
  if (ts.isAsExpression(node) && node.type.getText() === "const") return runsCode(node)
  if (ts.isVariableDeclarationList(node) && (node.flags & ts.NodeFlags.Const) === 0) return true
  if (ts.isRegularExpressionLiteral(node)) return /[gy]\w*$/.test(node.text.slice(node.text.lastIndexOf("/")))
  if (ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node)) return true
  return ts.isCallExpression(node) || ts.isNewExpression(node) || node.forEachChild(holdsState) === true
}

const namesOf = (node: ts.Statement): Array<string> => {
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(({ name }) => boundNames(name))
  const names = boundNames(declaredNameOf(node))
  const isDefault = ts.isExportAssignment(node) || hasModifier(node, ts.SyntaxKind.DefaultKeyword)
  return names.length === 0 && isDefault ? ["default"] : names
}

/** The entries of `export { a }` or `export default a`. Nothing for any other statement. */
const entriesOf = (node: ts.Statement): Array<Export> | undefined => {
  if (ts.isExportAssignment(node) && ts.isIdentifier(node.expression)) {
    return [{ local: node.expression.text, exported: "default", entry: rangeOf(node.expression) }]
  }
  const clause = ts.isExportDeclaration(node) && !node.moduleSpecifier ? node.exportClause : undefined
  if (clause === undefined || !ts.isNamedExports(clause)) return undefined
  return clause.elements.map((one) => ({
    local: (one.propertyName ?? one.name).text,
    exported: one.name.text,
    entry: rangeOf(one)
  }))
}

const kindOf = (node: ts.Statement, isFirst: boolean): StatementKind => {
  if (isFirst && ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression)) return "preamble"
  if (entriesOf(node)) return "exports"
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return "import"
  return namesOf(node).length > 0 ? "declaration" : "action"
}

const modifiersOf = (text: string, node: ts.Statement): Range | undefined => {
  const words = node
    .getModifiers()
    ?.filter(({ kind }) => kind === ts.SyntaxKind.ExportKeyword || kind === ts.SyntaxKind.DefaultKeyword)
  const [first, last] = [words?.[0], words?.at(-1)]
  return first && last && { start: first.getStart(), end: last.end + text.slice(last.end).search(/\S/) }
}

/** The name whose property a statement assigns. */
const ownerOf = (node: ts.Statement): string | undefined => {
  const value = ts.isExpressionStatement(node) ? node.expression : undefined
  const isAssignment = value && ts.isBinaryExpression(value) && value.operatorToken.kind === ts.SyntaxKind.EqualsToken
  let owner: ts.Node | undefined = isAssignment && ts.isPropertyAccessExpression(value.left) ? value.left : undefined
  while (owner && ts.isPropertyAccessExpression(owner)) owner = owner.expression
  return owner && ts.isIdentifier(owner) ? owner.text : undefined
}

const callablesOf = (node: ts.Statement): Array<string> => {
  if (!ts.isVariableStatement(node)) return namesOf(node)
  return node.declarationList.declarations.flatMap(({ name, initializer: value }) =>
    value && (ts.isFunctionLikeDeclaration(value) || ts.isCallExpression(value)) ? boundNames(name) : []
  )
}

const isType = (node: ts.Node): boolean => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)

/** The comments before a node that define types, which a JavaScript module exports as they stand. */
const typedefsOf = (text: string, node: ts.Node): Array<Statement & { readonly describesNode: boolean }> =>
  (node.jsDoc ?? []).flatMap(({ tags = [], end }) => {
    const defining = tags.flatMap((tag) => (ts.isJSDocTypedefTag(tag) || ts.isJSDocCallbackTag(tag) ? [tag] : []))
    const declares = defining.flatMap(({ name }) => (name && ts.isIdentifier(name) ? name.text : []))
    if (declares.length === 0) return []
    const start = text.lastIndexOf("/**", defining[0]?.getStart())
    const describesNode = tags.some(({ tagName }) => /^(?:param|returns?|type)$/.test(tagName.text))
    return { start, end, kind: "declaration", declares, runsCode: false, isMutable: false, describesNode }
  })

interface Script extends TopLevel {
  readonly system: "module" | "commonjs" | undefined
  /** The names that declare nothing but types. */
  readonly types: ReadonlySet<string>
}

const scriptOf = (file: string, source: ts.SourceFile): Script => {
  const { text } = source
  const nodes = source.statements.filter((node) => !ts.isEmptyStatement(node) && !isReparsed(node))
  const callables = new Set(nodes.flatMap(callablesOf))
  const statements: Array<Statement> = []
  const exports: Array<Export> = []
  const types = new Set(nodes.filter(isType).flatMap(namesOf))
  /** Gives the types that share their comment with the node, and so stand and move with it. */
  const addTypedefs = (node: ts.Node): Array<string> => {
    const typedefs = isJavaScript(file) ? typedefsOf(text, node) : []
    for (const local of typedefs.flatMap(({ declares }) => declares)) {
      types.add(local)
      exports.push({ local, exported: local })
    }
    statements.push(...typedefs.filter(({ describesNode }) => !describesNode))
    return typedefs.flatMap(({ declares, describesNode }) => (describesNode ? declares : []))
  }
  for (const node of nodes) {
    const kind = kindOf(node, (statements.at(-1)?.kind ?? "preamble") === "preamble")
    const declares = kind === "declaration" ? namesOf(node) : []
    const typedefs = addTypedefs(node)
    const modifiers = modifiersOf(text, node)
    const owner = ownerOf(node)
    const completes = owner !== undefined && callables.has(owner) ? owner : undefined
    const isAmbient =
      hasModifier(node, ts.SyntaxKind.DeclareKeyword) && !modifiers && !isType(node) && !isDeclarationFile(file)
    const facts = { runsCode: runsCode(node), isMutable: !isAmbient && holdsState(node), isAmbient }
    statements.push({ ...rangeOf(node), kind, declares: [...declares, ...typedefs], completes, modifiers, ...facts })
    const isDefault = ts.isExportAssignment(node) || hasModifier(node, ts.SyntaxKind.DefaultKeyword)
    const own =
      isDefault || modifiers ? declares.map((local) => ({ local, exported: isDefault ? "default" : local })) : []
    exports.push(...(entriesOf(node) ?? own))
  }
  addTypedefs(source.endOfFileToken)
  for (const name of nodes.filter((node) => !isType(node)).flatMap(namesOf)) types.delete(name)
  const isCommonJs = source.externalModuleIndicator
    ? nodes.some((node) => ts.isExportAssignment(node) && node.isExportEquals)
    : /\bmodule\.exports\b|\bexports\.|\brequire\(/.test(text)
  const system = isCommonJs ? "commonjs" : source.externalModuleIndicator ? "module" : undefined
  return { statements, exports, types, system }
}

/** Exports a name at its declarations where it can, and else in a statement below them. */
const offer = (text: string, { statements, types }: Script, wanted: ReadonlyArray<Export>): Array<Span> => {
  const ending = endingOf(text) === "\r\n" ? "\r\n" : "\n"
  const semicolon = statements.some(({ end }) => text[end - 1] === ";") ? ";" : ""
  const isPlain = (name: string): boolean => wanted.some(({ local, exported }) => local === name && exported === name)
  const marked = new Set<Statement>()
  const added = wanted.flatMap(({ local, exported }): Array<Span> => {
    const own = statements.filter(({ declares }) => declares.includes(local))
    const canMark = own.length > 0 && own.every(({ modifiers, declares }) => !modifiers && declares.every(isPlain))
    if (local === exported && canMark) {
      for (const statement of own) marked.add(statement)
      return []
    }
    const entry = local === exported ? local : `${local} as ${exported}`
    const type = types.has(local) ? "type " : ""
    const line = exported === "default" && !type ? `export default ${local}` : `export ${type}{ ${entry} }`
    const start = own.length > 0 ? nextLine(text, own.at(-1)?.end ?? 0) : text.length
    return [{ start, end: start, text: ending + line + semicolon + ending, wholeLines: true }]
  })
  return [...added, ...Array.from(marked, ({ start }) => ({ start, end: start, text: "export " }))]
}

/** Ends a statement of several variables at each comma that parts one of `names` from another. */
const separate = (source: ts.SourceFile, names: ReadonlySet<string>): Array<Span> =>
  source.statements.filter(ts.isVariableStatement).flatMap((statement) => {
    const { text } = source
    const { declarations } = statement.declarationList
    const leaves = (one: ts.VariableDeclaration): boolean => boundNames(one.name).some((name) => names.has(name))
    const head = text.slice(statement.getStart(), declarations.pos)
    const stop = (text[statement.end - 1] === ";" ? ";" : "") + (text.includes("\r\n") ? "\r\n" : "\n")
    return declarations.flatMap((one, at) => {
      const previous = declarations[at - 1]
      if (previous === undefined || leaves(previous) === leaves(one)) return []
      const comments = text.slice(one.pos, one.getStart()).trim()
      const lead = comments === "" ? "" : comments + stop.replace(";", "")
      return { start: previous.end, end: one.getStart(), text: `${stop}${lead}${head} ` }
    })
  })

const withdraw = (text: string, { statements, exports }: Script, entries: ReadonlySet<number>): Array<Span> => {
  const all = exports.flatMap(({ entry }) => entry ?? [])
  const gone = new Set(all.filter(({ start }) => entries.has(start)))
  const lists = statements
    .map((statement) => ({ statement, members: within(all, statement) }))
    .filter(({ members }) => members.some((member) => gone.has(member)))
  const emptied = lists.filter(({ members }) => members.every((member) => gone.has(member)))
  const thinned = lists
    .filter((list) => !emptied.includes(list))
    .flatMap(({ statement, members }) => {
      const braces = { start: text.indexOf("{", statement.start), end: text.lastIndexOf("}", statement.end - 1) + 1 }
      return removeMembers(text, LIST_STYLE, { ...braces, members }, gone)
    })
  return [
    ...thinned,
    ...statementDeletions(
      text,
      emptied.map(({ statement }) => statement)
    )
  ]
}

/** The compiler knows the globals of a file's libraries, and this process those that any runtime has. */
const isGlobal = async (view: View, file: string, name: string): Promise<boolean> => {
  const [owner] = await ownersOf(view, file, 1)
  const meaning = SymbolFlags.Value | SymbolFlags.Type | SymbolFlags.Namespace
  return Object.hasOwn(globalThis, name) || (await owner?.program.checker.resolveName(name, meaning)) !== undefined
}

const obstacle = (project: Project, files: readonly [string, string], scripts: ReadonlyArray<Script>) => {
  const [from, to] = files
  const refusal = (message: string): Problem => invalidArgument(message, "Move the text with replace and move_to.")
  for (const [at, file] of files.entries()) {
    const system = file.endsWith(".cjs") ? "commonjs" : scripts[at]?.system
    // A file that has no import or export yet may still be a module.
    const mayBe =
      /\.m[jt]s$/.test(file) || isEsPackage(project, file) || (at === 1 && !project.origin.read(file)?.trim())
    if (
      !isScript(file) ||
      system === "commonjs" ||
      (system === undefined && !mayBe && (at === 0 || isJavaScript(file)))
    ) {
      return refusal(`${project.pathOf(file)} is no ES module.`)
    }
  }
  const isUnlike = isDeclarationFile(from) !== isDeclarationFile(to) || (isJavaScript(to) && !isJavaScript(from))
  return isUnlike ? invalidArgument("The two files are of different kinds.", "Give to the ending of file.") : undefined
}

const isPublic = async ({ project, configurations }: View, file: string, specifier?: string): Promise<boolean> => {
  const folder = foldersAbove(file).find((above) => project.files.has(join(above, "package.json")))
  if (folder === undefined) return false
  const { name } = manifestIn(project, folder)
  if (specifier !== undefined && (typeof name !== "string" || !isWithin(name, specifier))) return false
  const path = project.absolute(file)
  return entriesIn(project, folder, (await configurations.builds())(folder)).some((entry) => {
    const [head = "", tail] = entry.split("*")
    return tail === undefined ? entry === path : path.startsWith(head) && path.endsWith(tail)
  })
}

const known = new WeakMap<Version, Script>()

export const scriptDeclarations = (
  project: Project,
  ask: <A>(question: (view: View) => Promise<A>) => Answer<A>
): DeclarationSyntax => {
  const textOf = (file: string): string => project.files.get(file)?.read() ?? ""
  const read = (file: string): Answer<Script> => {
    const version = project.files.get(file)
    const earlier = version && known.get(version)
    if (earlier) return Effect.succeed(earlier)
    return ask(async ({ api }) => {
      const script = await withTree(api, project.absolute(file), textOf(file), (source) => scriptOf(file, source))
      if (version) known.set(version, script)
      return script
    })
  }
  return {
    read,
    offer: (file, wanted) => Effect.map(read(file), (script) => offer(textOf(file), script, wanted)),
    withdraw: (file, entries) => Effect.map(read(file), (script) => withdraw(textOf(file), script, entries)),
    separate: (file, names) =>
      ask(({ api }) => withTree(api, project.absolute(file), textOf(file), (source) => separate(source, names))),
    elidesImports: (file) =>
      ask(async ({ configurations }) => {
        const configuration = isScript(file) && !isJavaScript(file) ? await configurations.governing(file) : undefined
        return configuration !== undefined && configuration.options.verbatimModuleSyntax !== true
      }),
    stubOf: declarationName,
    isGlobal: (file, name) => ask((view) => isGlobal(view, file, name)),
    isPublic: (file, specifier) => ask((view) => isPublic(view, file, specifier)),
    obstacle: (from, to) =>
      Effect.map(Effect.all([read(from), read(to)]), (scripts) => obstacle(project, [from, to], scripts)),
    ownPlace: /\bimport\.meta\b(?!\.(?:env|hot|vitest)\b)|\b__(?:dir|file)name\b/g
  }
}
