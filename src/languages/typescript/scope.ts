/** A script's `Scope`, with the layout of its import statements. */
import * as ts from "typescript/ast"
import { JsxEmit } from "typescript/async"
import type { Import, Module } from "../../code/module.ts"
import { wordsOf } from "../../code/names.ts"
import type { Version } from "../../code/project.ts"
import type { Binding, ImportSite, Reference, Scope } from "../../code/scope.ts"
import { groupBy } from "../../model/group.ts"
import { scriptsOf } from "../../syntax/components.ts"
import { outerFirst, type Range } from "../../text/offsets.ts"
import type { View } from "./compiler.ts"
import { isScript } from "./files.ts"
import { moduleIn, rangeOf, withTree } from "./module.ts"
import { ANY, isReparsed, type Names, namesIn, TYPE, type Use, VALUE } from "./references.ts"

/** A top-level `import` or `export … from`, or a comment's `@import`. */
export interface Statement extends Range {
  readonly from: Import
  readonly sites: ReadonlyArray<ImportSite>
  /** It says `type` of all its items at once. */
  readonly isTypeOnly: boolean
  readonly braces: Range | undefined
  /** The comment that it stands in. */
  readonly comment: Range | undefined
  /** How many statements of other kinds stand above it. */
  readonly run: number
}

export interface Script extends Names {
  readonly module: Module
  readonly statements: ReadonlyArray<Statement>
  /** Nothing if no statement shows it. */
  readonly hasSemicolons: boolean | undefined
  readonly actsOnLoad: boolean
}

export const statementsIn = ({ file, text, imports }: Module, source: ts.SourceFile): Array<Statement> => {
  const byStart = new Map(imports.map((one) => [one.statement.start, one]))
  const statementAt = (
    node: ts.ImportDeclaration | ts.ExportDeclaration | ts.JSDocImportTag,
    run: number
  ): Array<Statement> => {
    const from = byStart.get(node.getStart())
    if (from === undefined || from.form === "implicit") return []
    const clause = ts.isExportDeclaration(node) ? node.exportClause : node.importClause?.namedBindings
    const list = clause && ts.isNamedImportsOrExports(clause) ? clause : undefined
    const isTypeOnly = ts.isExportDeclaration(node)
      ? node.isTypeOnly
      : ts.isJSDocImportTag(node) || node.importClause?.phaseModifier === ts.SyntaxKind.TypeKeyword
    const types = new Set(list?.elements.flatMap((element) => (element.isTypeOnly ? element.getStart() : [])))
    const attributes = node.attributes && text.slice(node.attributes.getStart(), node.attributes.end)
    const sites = (from.names.length > 0 ? from.names : [undefined]).map((item) => ({
      file,
      from,
      item,
      isType: isTypeOnly || types.has(item?.start ?? -1),
      nesting: undefined,
      attributes
    }))
    const comment = ts.isJSDocImportTag(node)
      ? { start: text.lastIndexOf("/**", from.start), end: node.parent.end }
      : undefined
    const end = comment ? (node.attributes?.end ?? from.end + 1) : node.end
    return [{ start: from.statement.start, end, from, sites, isTypeOnly, braces: list && rangeOf(list), comment, run }]
  }
  let run = 0
  return [...source.statements, source.endOfFileToken].flatMap((node) => {
    if (isReparsed(node)) return []
    const tags = (node.jsDoc ?? []).flatMap(({ tags }) => tags?.filter(ts.isJSDocImportTag) ?? [])
    const inComments = tags.flatMap((tag) => statementAt(tag, run))
    const own = ts.isImportDeclaration(node) || ts.isExportDeclaration(node) ? statementAt(node, run) : []
    if (own.length === 0) run++
    return [...inComments, ...own]
  })
}

const acts = (statement: ts.Statement): boolean => {
  if (ts.isImportDeclaration(statement)) return statement.importClause === undefined
  if (ts.isExpressionStatement(statement)) return !ts.isStringLiteral(statement.expression)
  if (ts.isClassDeclaration(statement)) return statement.modifiers?.some(ts.isDecorator) ?? false
  return (
    ts.isIfStatement(statement) ||
    ts.isTryStatement(statement) ||
    ts.isBlock(statement) ||
    ts.isSwitchStatement(statement) ||
    ts.isIterationStatement(statement, false)
  )
}

const mayEndInSemicolon = (node: ts.Node): boolean =>
  ts.isImportDeclaration(node) ||
  ts.isExportDeclaration(node) ||
  ts.isVariableStatement(node) ||
  ts.isExpressionStatement(node) ||
  ts.isTypeAliasDeclaration(node) ||
  ts.isReturnStatement(node)

const firstSimpleStatement = (node: ts.Node): ts.Node | undefined =>
  isReparsed(node)
    ? undefined
    : mayEndInSemicolon(node)
      ? node
      : ts.isExpression(node)
        ? undefined
        : node.forEachChild(firstSimpleStatement)

const scripts = new WeakMap<Version, Script>()

export const readScript = async ({ api, project }: View, file: string): Promise<Script> => {
  const version = project.files.get(file)
  const script =
    (version && scripts.get(version)) ??
    (await withTree(api, project.absolute(file), version?.read() ?? "", (source): Script => {
      const module = moduleIn(project, file, source)
      const simple =
        source.statements.find((one) => ts.isImportDeclaration(one) && !isReparsed(one)) ?? firstSimpleStatement(source)
      return {
        ...namesIn(source),
        module,
        statements: statementsIn(module, source),
        hasSemicolons: simple && module.text[simple.end - 1] === ";",
        actsOnLoad: source.statements.some(acts)
      }
    }))
  if (version) scripts.set(version, script)
  return script
}

/** The uses that JSX makes of its factories. Where another tool compiles it, a factory that the file binds may be needed. */
const factoryUses = async (
  view: View,
  { module, tags, isHidden }: Script,
  isBound: (name: string) => boolean
): Promise<Array<Use>> => {
  if (tags.length === 0) return []
  const { options = {} } = (await view.configurations.governing(module.file)) ?? {}
  const pragma = (name: string): string | undefined => new RegExp(`@${name}\\s+([\\w$]+)`, "i").exec(module.text)?.[1]
  const runtime = pragma("jsxRuntime")
  const isAutomatic =
    options.jsx === JsxEmit.ReactJSX ||
    options.jsx === JsxEmit.ReactJSXDev ||
    (options.jsxImportSource ?? pragma("jsxImportSource")) !== undefined
  if (runtime === "automatic" || (isAutomatic && runtime !== "classic" && pragma("jsx") === undefined)) return []
  const named = pragma("jsx") ?? (options.jsxFactory ?? options.reactNamespace)?.split(".")[0]
  const isKnown = named !== undefined || options.jsx === JsxEmit.React || runtime === "classic"
  const factories = isKnown ? [named ?? "React"] : ["React", "h"].filter(isBound)
  const fragment =
    pragma("jsxFrag") ??
    options.jsxFragmentFactory?.split(".")[0] ??
    (isBound("Fragment") && !factories.includes("React") ? "Fragment" : [])
  return tags.flatMap(({ isFragment, ...tag }) =>
    (isFragment ? factories.concat(fragment) : factories)
      .filter((name) => name !== "null" && !isHidden(name, tag.start, VALUE))
      .map((name): Use => ({ ...tag, name, meaning: VALUE, isType: false, isWrite: false, role: "implicit" }))
  )
}

/** A component's markup is not parsed, so it may use any name that it holds, as `<my-list>` does `MyList`. */
const markupOf = ({ file, text }: Module): ReadonlySet<string> => {
  if (isScript(file)) return new Set()
  const parts = scriptsOf(text)
  const outside = [...parts, { start: text.length }].map(({ start }, at) => text.slice(parts[at - 1]?.end ?? 0, start))
  const markup = outside.join(" ").toLowerCase()
  return new Set(wordsOf(`${markup} ${markup.replace(/[-$]/g, "")}`))
}

export const scopeOf = async (view: View, file: string): Promise<Scope> => {
  const script = await readScript(view, file)
  const { module, statements, declared, isHidden, actsOnLoad } = script
  const sites = statements.flatMap((statement) => statement.sites)
  const markup = markupOf(module)
  const bindings: Array<Binding & { readonly meaning: number }> = [
    ...sites.flatMap((site) => {
      const { start, end, local: name } = site.item ?? { start: 0, end: 0 }
      return name === undefined ? [] : { name, start, end, site, meaning: ANY, isKept: markup.has(name.toLowerCase()) }
    }),
    ...declared.map((one) => ({ ...one, isType: one.meaning === TYPE }))
  ].sort(outerFirst)
  const byName = groupBy(bindings, ({ name }) => name)
  const references = [...script.uses, ...(await factoryUses(view, script, (name) => byName.has(name)))]
    .map((use): Reference => ({
      ...use,
      bindings: byName.get(use.name)?.filter(({ meaning }) => meaning & use.meaning) ?? []
    }))
    .sort(outerFirst)
  return { module, sites, bindings, references, stars: [], passesImportsOn: false, actsOnLoad, isHidden }
}
