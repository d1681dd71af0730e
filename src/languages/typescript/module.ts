/** A script's imports, exports and surface, from the compiler's syntax tree. */
import * as ts from "typescript/ast"
import type { API } from "typescript/async"
import {
  type Access,
  GLOBALS,
  type Import,
  type ImportedName,
  type ImportForm,
  type Module,
  type Name,
  type Part,
  WHOLE
} from "../../code/module.ts"
import { wordsOf } from "../../code/names.ts"
import { type Project, VersionCache } from "../../code/project.ts"
import { groupBy, lowerBound } from "../../model/group.ts"
import { scriptsOf } from "../../syntax/components.ts"
import type { Range } from "../../text/offsets.ts"
import { isJavaScript, isScript } from "./files.ts"

/** The specifier of the JSX runtime that a configuration names. */
export const JSX_RUNTIME = "\0jsx-runtime"

export const rangeOf = (node: ts.Node): Range => ({ start: node.getStart(), end: node.end })

export const hasModifier = (node: ts.Node, kind: ts.SyntaxKind): boolean =>
  node.getModifiers()?.some((modifier) => modifier.kind === kind) ?? false

/** `getModifiers` leaves these out. */
export const decoratorsOf = (node: ts.Node): Array<ts.Decorator> => [...node.childrenIter()].filter(ts.isDecorator)

const nameOf = (node: ts.Node | undefined): string | undefined =>
  node && (ts.isIdentifier(node) || ts.isStringLiteral(node)) ? node.text : undefined

export const boundNames = (name: ts.Node | undefined): Array<string> => {
  if (name === undefined || ts.isIdentifier(name)) return name ? [name.text] : []
  const isPattern = ts.isObjectBindingPattern(name) || ts.isArrayBindingPattern(name)
  return isPattern
    ? name.elements.flatMap((element) => (ts.isBindingElement(element) ? boundNames(element.name) : []))
    : []
}

const isModuleExports = (node: ts.Node): boolean =>
  ts.isPropertyAccessExpression(node) && node.name.text === "exports" && nameOf(node.expression) === "module"

const isExports = (node: ts.Node): boolean =>
  isModuleExports(node) || (ts.isIdentifier(node) && node.text === "exports")

type Item = Omit<ImportedName, "members" | "accesses">

const item = (node: ts.Node, name: string, local?: ts.Node): Item => ({
  ...rangeOf(node),
  name,
  local: nameOf(local),
  isType: ts.isTypeOnlyImportOrExportDeclaration(
    ts.isImportClause(node.parent) && node.parent.name === node ? node.parent : node
  )
})

const itemsOfClause = (clause: ts.ImportClause | undefined): Array<Item> => {
  const bindings = clause?.namedBindings
  const first = clause?.name ? [item(clause.name, "default", clause.name)] : []
  if (bindings === undefined) return first
  if (ts.isNamespaceImport(bindings)) return [...first, item(bindings, WHOLE, bindings.name)]
  return [...first, ...bindings.elements.map((one) => item(one, (one.propertyName ?? one.name).text, one.name))]
}

/** What is taken at once from the value of `require(…)` or `await import(…)`. */
const itemsOfCall = (call: ts.Node): Array<Item> => {
  const { parent } = call
  if (ts.isAwaitExpression(parent) || ts.isParenthesizedExpression(parent)) return itemsOfCall(parent)
  const isPromise = ts.isCallExpression(call) && call.expression.kind === ts.SyntaxKind.ImportKeyword
  if (ts.isPropertyAccessExpression(parent) && !isPromise) return [item(parent.name, parent.name.text)]
  if (!ts.isVariableDeclaration(parent) || isPromise) return [item(call, WHOLE)]
  if (!ts.isObjectBindingPattern(parent.name)) return [item(parent.name, WHOLE, parent.name)]
  return parent.name.elements.map((one) =>
    item(one, (one.dotDotDotToken ? undefined : nameOf(one.propertyName ?? one.name)) ?? WHOLE, one.name)
  )
}

const firstNameOf = (name: ts.EntityName): ts.Identifier => (ts.isQualifiedName(name) ? firstNameOf(name.left) : name)

/** The member that is read from `node`, if one is. */
const memberOf = (node: ts.Node): ts.Node | undefined => {
  const { parent } = node
  if (ts.isPropertyAccessExpression(parent)) return parent.expression === node ? parent.name : undefined
  return ts.isQualifiedName(parent) && parent.left === node ? parent.right : undefined
}

/** What a name that is spelled like an import's does with it. Nothing for a member's name, or in the import itself. */
const accessAt = (name: ts.Identifier): Access | undefined => {
  const { parent } = name
  const start = name.end - 1
  if (ts.isImportClause(parent) || ts.isImportSpecifier(parent) || ts.isNamespaceImport(parent)) return undefined
  if (ts.isExportAssignment(parent)) return { start, path: "", exported: "default" }
  if (ts.isExportSpecifier(parent)) return { start, path: "", exported: parent.name.text }
  const path: Array<string | undefined> = []
  for (let node: ts.Node = name; memberOf(node); node = node.parent) path.push(nameOf(memberOf(node)))
  const isMember = path.length === 0 && (ts.isPropertyAccessExpression(parent) || ts.isQualifiedName(parent))
  return isMember ? undefined : { start, path: path.join(".") }
}

/** The functions of runtimes and test runners whose first argument is resolved as an import would be. */
const TAKES_SPECIFIER =
  /^(?:(?:vi|vitest|jest|rs)\.(?:(?:do|dont|set)Mock|mock|(?:do|deep)Unmock|unmock|(?:import|require)(?:Actual|Mock)|\w+MockFromModule|unstable_\w+Module)|mock\.module|(?:require|meta)\.resolve|proxyquire|esmock|rewire)$/

const lastNameOf = (node: ts.Node): string | undefined =>
  nameOf(ts.isPropertyAccessExpression(node) || ts.isMetaProperty(node) ? node.name : node)

const namesModule = (callee: ts.Node): boolean => {
  if (!ts.isPropertyAccessExpression(callee)) return TAKES_SPECIFIER.test(nameOf(callee) ?? "")
  // Jest's functions can be chained.
  let owner: ts.Node = callee.expression
  while (ts.isCallExpression(owner) && ts.isPropertyAccessExpression(owner.expression))
    owner = owner.expression.expression
  return TAKES_SPECIFIER.test(`${lastNameOf(owner)}.${callee.name.text}`)
}

/** The form of the import that `node` is, with its specifier and what it takes. */
const importAt = (node: ts.Node): readonly [ImportForm, ts.Node | undefined, Array<Item>] | undefined => {
  if (ts.isImportDeclaration(node)) return ["import", node.moduleSpecifier, itemsOfClause(node.importClause)]
  if (ts.isJSDocImportTag(node)) return ["type", node.moduleSpecifier, itemsOfClause(node.importClause)]
  if (ts.isExportDeclaration(node)) {
    const { exportClause: clause, moduleSpecifier } = node
    if (clause === undefined) return ["star", moduleSpecifier, []]
    if (ts.isNamespaceExport(clause))
      return ["export", moduleSpecifier, [{ ...item(clause, WHOLE), exported: clause.name.text }]]
    return [
      "export",
      moduleSpecifier,
      clause.elements.map((one) => ({ ...item(one, (one.propertyName ?? one.name).text), exported: one.name.text }))
    ]
  }
  if (ts.isImportEqualsDeclaration(node) && ts.isExternalModuleReference(node.moduleReference)) {
    return ["require", node.moduleReference.expression, [item(node.name, WHOLE, node.name)]]
  }
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) {
    const first = node.qualifier && firstNameOf(node.qualifier)
    return ["type", node.argument.literal, [first ? item(first, first.text) : item(node, WHOLE)]]
  }
  if (ts.isModuleDeclaration(node)) return ["type", node.name, []]
  if (!ts.isCallExpression(node)) return undefined
  if (node.expression.kind === ts.SyntaxKind.ImportKeyword) return ["dynamic", node.arguments[0], itemsOfCall(node)]
  if (namesModule(node.expression)) return ["dynamic", node.arguments[0], []]
  return nameOf(node.expression) === "require" ? ["require", node.arguments[0], itemsOfCall(node)] : undefined
}

export const declaredNameOf = (node: ts.Node): ts.Node | undefined =>
  ts.isFunctionDeclaration(node) ||
  ts.isClassDeclaration(node) ||
  ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) ||
  ts.isEnumDeclaration(node) ||
  ts.isModuleDeclaration(node) ||
  ts.isImportEqualsDeclaration(node)
    ? node.name
    : undefined

/** The names that a statement of the module's own scope exports. */
const exportedBy = (statement: ts.Statement): Array<string> => {
  if (ts.isExportAssignment(statement)) return ["default"]
  if (ts.isExportDeclaration(statement)) {
    const clause = statement.exportClause
    return clause === undefined
      ? []
      : ts.isNamespaceExport(clause)
        ? [clause.name.text]
        : clause.elements.map(({ name }) => name.text)
  }
  if (!hasModifier(statement, ts.SyntaxKind.ExportKeyword)) return []
  if (hasModifier(statement, ts.SyntaxKind.DefaultKeyword)) return ["default"]
  return ts.isVariableStatement(statement)
    ? statement.declarationList.declarations.flatMap(({ name }) => boundNames(name))
    : boundNames(declaredNameOf(statement))
}

/** The names that a use of CommonJS's `exports` offers. Nothing if it may offer any. */
const assignedTo = (exports: ts.Node): Array<string> | undefined => {
  const { parent } = exports
  if (ts.isPropertyAccessExpression(parent)) return [parent.name.text]
  const value = ts.isBinaryExpression(parent) && parent.left === exports ? parent.right : undefined
  if (value === undefined || !ts.isObjectLiteralExpression(value)) return undefined
  const names = value.properties.map((property) =>
    ts.isSpreadAssignment(property) ? undefined : nameOf(property.name)
  )
  return names.every((name) => name !== undefined) ? names : undefined
}

/** The body of a function whose type does not depend on it. */
const opaqueBodyOf = (node: ts.Node): ts.Node | undefined => {
  const isFunction =
    ts.isFunctionDeclaration(node) ||
    ts.isMethodDeclaration(node) ||
    ts.isGetAccessorDeclaration(node) ||
    ts.isFunctionExpression(node) ||
    ts.isArrowFunction(node)
  return isFunction && node.type ? node.body : undefined
}

const textWithout = (text: string, hidden: ReadonlyArray<Range>): string => {
  let kept = ""
  let from = 0
  for (const { start, end } of hidden.toSorted((a, b) => a.start - b.start)) {
    if (start >= from) kept += text.slice(from, start)
    from = Math.max(from, end)
  }
  return kept + text.slice(from)
}

type Declaring = Range & { readonly declares: ReadonlyArray<string> | undefined }

const augments = (statement: ts.Statement): boolean =>
  ts.isNamespaceExportDeclaration(statement) ||
  (ts.isModuleDeclaration(statement) && (ts.isStringLiteral(statement.name) || statement.name.text === "global"))

/** What a statement declares. One that declares nothing may still add a property to whatever it mentions. */
const declarationsOf = (statement: ts.Statement): Array<Declaring> => {
  if (augments(statement)) return [{ ...rangeOf(statement), declares: [GLOBALS] }]
  const clause = ts.isExportDeclaration(statement) ? statement.exportClause : undefined
  if (clause && ts.isNamedExports(clause) && !ts.isTypeOnlyExportDeclaration(clause.elements[0] ?? clause)) {
    return clause.elements.map((one) => ({ ...rangeOf(one), declares: [one.name.text] }))
  }
  const own = ts.isVariableStatement(statement)
    ? statement.declarationList.declarations.flatMap(({ name }) => boundNames(name))
    : boundNames(declaredNameOf(statement))
  const declares = [...own, ...exportedBy(statement)]
  return [{ ...rangeOf(statement), declares: declares.length > 0 ? declares : undefined }]
}

const partsOf = (
  text: string,
  statements: ReadonlyArray<Declaring>,
  hidden: ReadonlyArray<Range>,
  jsxPragmas: ReadonlyArray<string> | undefined
): Array<Part> => {
  const sorted = hidden.toSorted((a, b) => a.start - b.start)
  const from = (offset: number): number => lowerBound(sorted, ({ start }) => start, offset)
  return statements.map(({ start, end, declares }) => {
    const inside = sorted
      .slice(from(start), from(end))
      .map((one) => ({ start: one.start - start, end: one.end - start }))
    const visible = textWithout(text.slice(start, end), inside)
    const usesAnyName = jsxPragmas !== undefined && /<\/|\/>/.test(visible)
    return {
      start,
      end,
      text: usesAnyName ? [...jsxPragmas, visible].join(" ") : visible,
      usesAnyName,
      declares: declares ?? [...new Set(wordsOf(visible))]
    }
  })
}

const lazily = <A>(compute: () => A): (() => A) => {
  let known: A | undefined
  return () => (known ??= compute())
}

export const moduleOf = (file: string, text: string, source: ts.SourceFile): Module => {
  const found = new Map<number, Omit<Import, "names"> & { readonly names: ReadonlyArray<Item> }>()
  const members: Array<Name & { readonly of: string }> = []
  const exports = new Set(source.statements.flatMap(exportedBy))
  const hidden: Array<Range> = source.statements.map((statement) => ({
    start: statement.pos,
    end: statement.getStart()
  }))
  let isOpen =
    exports.has("module.exports") ||
    source.statements.some((statement) => ts.isExportAssignment(statement) && statement.isExportEquals)
  let hasJsx = false
  const accesses = new Map(
    source.statements
      .flatMap((statement) => (ts.isImportDeclaration(statement) ? itemsOfClause(statement.importClause) : []))
      .map(({ local }) => [local, new Array<Access>()])
  )

  const nodes: Array<ts.Node> = [source]
  const push = (node: ts.Node): void => void nodes.push(node)
  for (let node = nodes.pop(); node; node = nodes.pop()) {
    node.jsDoc?.forEach(push)
    node.forEachChild(push)
    if (ts.isIdentifier(node) && accesses.size > 0) {
      const access = accesses.has(node.text) && accessAt(node)
      if (access) accesses.get(node.text)?.push(access)
      continue
    }
    const [form, literal, names] = importAt(node) ?? []
    if (form && names && literal && (ts.isStringLiteral(literal) || ts.isNoSubstitutionTemplateLiteral(literal))) {
      // A bundler's `?query` is no part of the path.
      const specifier = literal.text.replace(/\?.*/, "")
      const start = literal.getStart() + 1
      const end = literal.end - 1 - (literal.text.length - specifier.length)
      found.set(start, { form, specifier, start, end, statement: rangeOf(node), names })
    }
    if (ts.isPropertyAccessExpression(node) && ts.isIdentifier(node.expression)) {
      members.push({
        of: node.expression.text,
        name: node.name.text,
        start: node.end - node.name.text.length,
        end: node.end
      })
    } else if (ts.isQualifiedName(node) && ts.isIdentifier(node.left)) {
      members.push({ of: node.left.text, name: node.right.text, ...rangeOf(node.right) })
    }
    if (source.externalModuleIndicator === undefined && isExports(node) && !isModuleExports(node.parent)) {
      const assigned = assignedTo(node)
      for (const name of ["default", ...(assigned ?? [])]) exports.add(name)
      isOpen ||= assigned === undefined
    }
    const body = opaqueBodyOf(node)
    if (body) hidden.push({ start: body.pos, end: body.end })
    hasJsx ||= ts.isJsxElement(node) || ts.isJsxSelfClosingElement(node) || ts.isJsxFragment(node)
  }

  for (const { pos: start, end, fileName: specifier } of source.referencedFiles) {
    found.set(start, { form: "path", specifier, start, end, statement: { start, end }, names: [] })
  }
  const pragmas = text.slice(0, source.statements[0]?.getStart()).match(/@jsx\w*\s+[^\s*]+/gi) ?? []
  if (hasJsx) {
    const pragma = pragmas.find((one) => one.startsWith("@jsxImportSource"))?.split(/\s+/)[1]
    const specifier = pragma === undefined ? JSX_RUNTIME : `${pragma}/jsx-runtime`
    found.set(0, { form: "implicit", specifier, start: 0, end: 0, statement: { start: 0, end: 0 }, names: [] })
  }
  const membersOf = groupBy(members.toReversed(), (member) => member.of)
  const withMembers = (one: Item, form: ImportForm): ImportedName => ({
    ...one,
    // JSX may call a member of an import without naming either.
    accesses: form === "import" && !hasJsx ? accesses.get(one.local) : undefined,
    members: one.name === WHOLE ? (membersOf.get(one.local ?? "") ?? []) : []
  })
  const isModule = source.externalModuleIndicator ?? source.commonJsModuleIndicator ?? /\.[cm][jt]s$/.test(file)
  const isGlobalScript = !isModule && source.statements.length > 0
  const references = [source.referencedFiles, source.typeReferenceDirectives, source.libReferenceDirectives]
  const referenced = references.flat().map(({ fileName }) => fileName)
  const statements = source.statements.flatMap((statement) => {
    const isImport =
      ts.isImportDeclaration(statement) || (ts.isExportDeclaration(statement) && statement.moduleSpecifier)
    return isImport ? [] : declarationsOf(statement)
  })
  hidden.push({ start: source.endOfFileToken.pos, end: text.length })
  return {
    file,
    text,
    imports: [...found.values()]
      .sort((a, b) => a.start - b.start)
      .map((one) => ({ ...one, names: one.names.map((each) => withMembers(each, one.form)) })),
    exports,
    // A component's compiler adds exports of its own, and all of a declaration file's names may be exported.
    isOpen: isOpen || !isScript(file),
    isGlobal: isScript(file) && (isGlobalScript || source.statements.some(augments)),
    // Any assignment in JavaScript may declare a property, and its comments hold types.
    parts:
      isJavaScript(file) || !isScript(file) || isOpen || isGlobalScript || source.isDeclarationFile
        ? undefined
        : lazily(() => partsOf(text, statements, hidden, hasJsx ? pragmas : undefined)),
    surface: () => (isJavaScript(file) ? text : [...pragmas, ...referenced].join() + textWithout(text, hidden))
  }
}

/** A component as a script: all but its scripts is blanked, so that offsets stay. */
const asScript = (file: string, text: string): readonly [string, string] => {
  if (isScript(file)) return [file, text]
  const blank = (from: number, to: number): string => text.slice(from, to).replace(/[^\n]/g, " ")
  const frontMatter = /^\s*---([^]*?)^---/dm.exec(file.endsWith(".astro") ? text : "")?.indices?.[1]
  const scripts = scriptsOf(text).filter(({ start }) => start > (frontMatter?.[1] ?? -1))
  let kept = frontMatter ? blank(0, frontMatter[0]) + text.slice(...frontMatter) : ""
  for (const { start, end } of scripts) kept += blank(kept.length, start) + text.slice(start, end)
  return [`${file}.${scripts.some(({ lang }) => lang !== "ts") ? "tsx" : "ts"}`, kept]
}

const known = new VersionCache<Module>()

export const knownModule = (project: Project, file: string): Module | undefined => {
  const found = known.find(project, file)
  return "value" in found ? found.value : undefined
}

/** Gives what `read` makes of a text's syntax tree. */
export const withTree = async <A>(
  api: API,
  path: string,
  text: string,
  read: (source: ts.SourceFile) => A
): Promise<A> => {
  const lease = await api.createSourceFile(...asScript(path, text))
  const result = read(lease.sourceFile)
  await lease.dispose()
  return result
}

/** The module of a file whose syntax tree is at hand. */
export const moduleIn = (project: Project, file: string, source: ts.SourceFile): Module => {
  const found = known.find(project, file)
  return "value" in found ? found.value : found.keep(moduleOf(file, found.text, source))
}

export const readModule = async (api: API, project: Project, file: string): Promise<Module> =>
  knownModule(project, file) ??
  withTree(api, project.absolute(file), project.files.get(file)?.read() ?? "", (source) =>
    moduleIn(project, file, source)
  )
