/** The statements of a Python module's top level, and its `__all__`. */
import * as Effect from "effect/Effect"
import type { DeclarationSyntax } from "../../code/code.ts"
import { byCodePoint, ignoringCase, joinList, statementDeletions } from "../../code/import-layout.ts"
import { isWithin, join } from "../../code/paths.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { within } from "../../code/statements.ts"
import type { Export, Statement, StatementKind, TopLevel } from "../../code/top-level.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentsOf } from "../../model/plan.ts"
import { quoted } from "../../model/names.ts"
import { faultOfName } from "../../code/names.ts"
import { groupBy } from "../../model/group.ts"
import { withEnding, endingOf } from "../../text/lines.ts"
import { insertion } from "../../text/layout.ts"
import { removeBareMembers, removeMembers } from "../../text/lists.ts"
import { contains } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import { MAIN_GUARD } from "../../syntax/main-guard.ts"
import { childAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import { isPackageFile } from "./layout.ts"
import { isBuiltIn, placeOf, type Resolver, resolverOf } from "./resolver.ts"
import { LIST_STYLE } from "./statements.ts"
import type { Syntax } from "./syntax.ts"

interface Named {
  readonly name: string
}

export const treeOf = withParser("python", (parse) => perVersion((text) => parse(text)))

export const codeIn = ({ children }: SyntaxNode): Array<SyntaxNode> => children.filter(({ type }) => type !== "comment")

/** The nodes of a statement that are evaluated while the module loads. */
export const loadedNodes = (statement: SyntaxNode): Array<SyntaxNode> => {
  const nodes = [statement]
  for (const { type, children } of nodes) {
    const isFunction = type === "function_definition" || type === "lambda"
    for (const child of children) if (!isFunction || child.field !== "body") nodes.push(child)
  }
  return nodes
}

/** The statements that a guard holds, however deep. Any other statement holds itself. */
const branchesOf = (node: SyntaxNode): Array<SyntaxNode> => {
  if (node.type === "block") return codeIn(node).flatMap(branchesOf)
  if (!/^(?:if|try)_statement$|_clause$/.test(node.type)) return [node]
  return node.children.filter(({ type }) => type === "block" || type.endsWith("_clause")).flatMap(branchesOf)
}

const expressionOf = (node: SyntaxNode): SyntaxNode =>
  node.type === "expression_statement" ? (node.children[0] ?? node) : node

const isString = (node: SyntaxNode): boolean => /^(?:concatenated_)?string$/.test(expressionOf(node).type)

const DECLARING = /^(?:\w+_definition|assignment|type_alias_statement)$/
const CONTAINER = /^(?:(?:list|set|dictionary)(?:_comprehension)?|generator_expression)$/
/** Calls whose results cannot be changed, or are the same object each time. */
const STATELESS = /(?:^|\.)(?:TypeVar|TypeVarTuple|ParamSpec|NewType|compile|getLogger|frozenset|namedtuple|auto)$/

const kindOf = (text: string, node: SyntaxNode): StatementKind => {
  const code = text.slice(node.start, node.end)
  const types = branchesOf(node).map((branch) => expressionOf(branch).type)
  if (node.type === "future_import_statement") return "preamble"
  if (MAIN_GUARD.test(code)) return "main"
  if (/^__all__\b/.test(code)) return "exports"
  if (types.some((type) => DECLARING.test(type))) return "declaration"
  const isImport = (type: string): boolean => type.startsWith("import")
  return types.some(isImport) && types.every((type) => isImport(type) || type === "pass_statement")
    ? "import"
    : "action"
}

const holdsState = (text: string, node: SyntaxNode): boolean => {
  if (/^(?:type|decorator|subscript)$/.test(node.type)) return false
  const callee = node.type === "call" ? childAt(node, "function") : undefined
  if (callee) return !STATELESS.test(text.slice(callee.start, callee.end))
  const parts = node.type === "function_definition" ? [childAt(node, "parameters")] : node.children
  return CONTAINER.test(node.type) || (node.type !== "lambda" && parts.some((part) => part && holdsState(text, part)))
}

const statementOf = ({ text, bindings, module }: Syntax, node: SyntaxNode): Statement => {
  const loaded = loadedNodes(node)
  const starts = new Set(loaded.map(({ start }) => start))
  const kind = kindOf(text, node)
  // What `global` binds from within a function is no declaration of the statement.
  const own = within(bindings, node).filter(({ scope, start }) => scope === module && starts.has(start))
  const declares = kind === "import" || kind === "exports" ? [] : [...new Set(own.map(({ name }) => name))]
  return {
    start: node.start,
    end: node.end,
    kind: kind === "declaration" && declares.length === 0 ? "action" : kind,
    declares,
    runsCode: loaded.some(({ type }) => type === "call" || type === "await" || type === "decorator"),
    isMutable: holdsState(text, node)
  }
}

const LEAVING = /^(?:raise\b|(?:sys\.)?exit\()/

/** The names that a module may lack once it has loaded. A loop is taken to run. */
const uncertainIn = ({ text, bindings, module }: Syntax, root: SyntaxNode): Set<string> => {
  const own = bindings.filter(({ scope }) => scope === module)
  /** Adds the names that a statement binds on every way through it. */
  const bind = (node: SyntaxNode, names: Set<string>): void => {
    const assignment = expressionOf(node)
    if (assignment.type === "assignment" && !childAt(assignment, "right")) return
    if (node.type === "delete_statement") {
      const targets = codeIn(node).flatMap((one) => (one.type === "expression_list" ? codeIn(one) : one))
      for (const { start, end } of targets) names.delete(text.slice(start, end))
    } else if (/^(?:if|try)_statement$/.test(node.type)) {
      const isTry = node.type === "try_statement"
      const clauses = [node, ...node.children.filter(({ type }) => type.endsWith("_clause"))]
      const stepsOf = (clause: SyntaxNode) => clause.children.filter(({ type }) => type === "block").flatMap(codeIn)
      const stepsIn = (type: string) => clauses.filter((one) => isTry && one.type === type).flatMap(stepsOf)
      const ways = clauses
        .filter(({ type }) => !isTry || !/^(?:else|finally)_/.test(type))
        .map((clause) => [
          ...stepsOf(clause),
          ...(clause === node ? stepsIn("else_clause") : []),
          ...stepsIn("finally_clause")
        ])
      if (!isTry && clauses.at(-1)?.type !== "else_clause") ways.push([])
      const [first = [], ...others] = ways
        .filter((steps) => !steps.some((step) => LEAVING.test(text.slice(step.start, step.end))))
        .map((steps) => {
          const found = new Set<string>()
          for (const step of steps) bind(step, found)
          return found
        })
      for (const name of first) if (others.every((other) => other.has(name))) names.add(name)
      for (const { name } of within(own, childAt(node, "condition") ?? { start: 0, end: 0 })) names.add(name)
    } else for (const { name } of within(own, node)) names.add(name)
  }
  const bound = new Set<string>()
  for (const node of codeIn(root)) bind(node, bound)
  return new Set(own.map(({ name }) => name).filter((name) => !bound.has(name)))
}

const topLevelOf = (syntax: Syntax, root: SyntaxNode): TopLevel => {
  const statements: Array<Statement> = []
  const nodes = codeIn(root)
  for (const [at, node] of nodes.entries()) {
    const [statement, last, above] = [statementOf(syntax, node), statements.at(-1), nodes[at - 1]]
    if (!isString(node)) statements.push(statement)
    else if (last === undefined || above === undefined) statements.push({ ...statement, kind: "preamble" })
    // A string just below an assignment documents it.
    else if (expressionOf(above).type === "assignment") statements[statements.length - 1] = { ...last, end: node.end }
    else statements.push(statement)
  }
  const exports = (syntax.all?.names ?? []).map(({ name, start, end }) => ({
    local: name,
    exported: name,
    entry: { start, end }
  }))
  return { statements, exports, uncertain: uncertainIn(syntax, root) }
}

/** The nodes around a place, from the outermost. */
const pathTo = (node: SyntaxNode, start: number): Array<SyntaxNode> => {
  const inner = node.children.find((child) => contains(child, { start, end: start + 1 }))
  return inner && inner.type !== "string" ? [node, ...pathTo(inner, start)] : [node]
}

const withdraw = ({ text }: Syntax, root: SyntaxNode, entries: ReadonlySet<number>): Array<Span> =>
  [...groupBy(entries, (start) => pathTo(root, start).at(-1) ?? root)].flatMap(([list, starts]) => {
    const members = codeIn(list)
    const gone = new Set(members.filter((member) => starts.some((start) => contains(member, { start, end: start }))))
    const [only, other] = members.filter((member) => !gone.has(member))
    const { start, end, type } = list
    if (type === "argument_list") {
      const statement = pathTo(root, start).findLast((node) => node.type === "expression_statement") ?? list
      return root.children.includes(statement) ? statementDeletions(text, [statement]) : { ...statement, text: "pass" }
    }
    if (type === "expression_list" && only === undefined) return { start, end, text: "()" }
    const spans =
      type === "expression_list"
        ? removeBareMembers(members, gone)
        : removeMembers(text, LIST_STYLE, { start, end, members }, gone)
    // A tuple of one needs its comma.
    const lacksComma = type !== "list" && only && !other && !/^\s*,/.test(text.slice(members.at(-1)?.end, end))
    return lacksComma ? [...spans, insertion(only.end, ",")] : spans
  })

const offer = ({ text }: Syntax, root: SyntaxNode, wanted: ReadonlyArray<Export>): Array<Span> => {
  const statement = root.children.find(({ start, end }) => /^__all__\s*[:=]/.test(text.slice(start, end)))
  const list = statement && childAt(expressionOf(statement), "right")
  if (statement === undefined || list === undefined || wanted.length === 0) return []
  const members = codeIn(list).map(({ start, end }) => ({ start, end, name: text.slice(start + 1, end - 1) }))
  const quote = /["']/.exec(text.slice(list.start))?.[0] ?? '"'
  const added = wanted.map(({ exported: name }) => ({ name, text: quote + name + quote }))
  const typed = added.map((one) => one.text).join(", ")
  if (!/^(?:list|tuple|expression_list)$/.test(list.type)) return [insertion(list.end, ` + [${typed}]`)]
  if (members.length === 0) return [insertion(list.start + 1, list.type === "tuple" ? `${typed},` : typed)]
  const orders = [byCodePoint, ignoringCase].map((order) => (a: Named, b: Named) => order(a.name, b.name))
  const ending = endingOf(text) === "\r\n" ? "\r\n" : "\n"
  return joinList<Named>(text, LIST_STYLE, members, added, orders).map((span) => ({
    ...span,
    text: withEnding(span.text, ending)
  }))
}

const obstacle = (resolver: Resolver, from: string, to: string): Problem | undefined => {
  const { project } = resolver
  if (from.endsWith(".pyi") !== to.endsWith(".pyi")) {
    return invalidArgument("Only one of the two files is a stub.", "Give to the ending of file.")
  }
  if (project.origin.files.has(to)) return undefined
  const place = placeOf(to)
  const hint = "Choose another name for the file."
  const fault = faultOfName("python", baseName(place), false)
  if (fault !== undefined) return invalidArgument(`The new module could not be imported: ${fault}`, hint)
  const rival =
    resolver.rivalsOf(place)[0]?.file ??
    [place, ...parentsOf(place)].map((one) => `${one}.py`).find((file) => file !== to && project.files.has(file)) ??
    [`${place}/__init__.py`].find((file) => file !== to && project.files.has(file))
  if (rival === undefined) return undefined
  const message = `The new module's name ${quoted(baseName(place))} would clash with ${project.pathOf(rival)}.`
  return { code: "NAME_CONFLICT", message, hint }
}

export const pythonDeclarations = (project: Project): DeclarationSyntax => {
  const withSyntax = <A>(file: string, use: (syntax: Syntax, root: SyntaxNode) => A) =>
    Effect.map(Effect.all([resolverOf(project), treeOf]), ([resolver, tree]) =>
      use(resolver.syntaxOf(file), tree(project, file))
    )
  return {
    read: (file) => withSyntax(file, topLevelOf),
    offer: (file, wanted) => withSyntax(file, (syntax, root) => offer(syntax, root, wanted)),
    withdraw: (file, entries) => withSyntax(file, (syntax, root) => withdraw(syntax, root, entries)),
    stubOf: (file) => file.replace(/\.py$/, ".pyi"),
    isGlobal: (_, name) => Effect.sync(() => isBuiltIn(name)),
    isPublic: (file, specifier) => Effect.succeed(specifier === undefined && isPackageFile(file)),
    obstacle: (from, to) => Effect.map(resolverOf(project), (resolver) => obstacle(resolver, from, to)),
    loadedBefore: (importer, file) =>
      [...parentsOf(file)]
        .filter((folder) => !isWithin(folder, importer))
        .map((folder) => join(folder, "__init__.py"))
        .filter((one) => project.files.has(one)),
    ownPlace: /\b__(?:file|package|spec|path)__\b|(?<![.\w])(?:__name__\b(?!\s*==\s*["']__main__)|globals\(\))/g
  }
}
