/** A Python file's `Scope`, with the blocks that its imports stand in. */
import * as Effect from "effect/Effect"
import type { Answer } from "../../code/code.ts"
import type { Module } from "../../code/module.ts"
import { perVersion, type Project } from "../../code/project.ts"
import type { Binding, ImportSite, Reference, Scope } from "../../code/scope.ts"
import { groupBy, lowerBound } from "../../model/group.ts"
import { baseName } from "../../model/plan.ts"
import { contains, outerFirst, type Range } from "../../text/offsets.ts"
import { childAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import type * as python from "./syntax.ts"
import { lookUp } from "./syntax.ts"

export interface Statement extends Range {
  /** The grammar's name for it, or "assignment". */
  readonly type: string
  /** What it assigns to or defines. */
  readonly target: string | undefined
  readonly blocks: Array<Block>
  readonly block: Block
}

export interface Block {
  readonly statements: Array<Statement>
  /** Nothing for the module. */
  readonly owner: Statement | undefined
  /** The line that opens it, such as `except ImportError:`. */
  readonly header: Range
  /** It stands under `if TYPE_CHECKING:`, at any depth. */
  readonly isForTypes: boolean
}

interface Outline {
  readonly top: Block
  /** By their start. */
  readonly statements: ReadonlyMap<number, Statement>
  /** In order: the strings, comments and blocks whose code never runs. */
  readonly inert: ReadonlyArray<Range>
}

const FOR_TYPES = /^if\s+(?:\w+\.)?TYPE_CHECKING\s*:/

const readOutline = (text: string, root: SyntaxNode): Outline => {
  const top: Block = { statements: [], owner: undefined, header: { start: 0, end: 0 }, isForTypes: false }
  const statements = new Map<number, Statement>()
  const inert: Array<Range> = []
  const bodies: Array<readonly [SyntaxNode, Block]> = [[root, top]]
  const addBlocks = (clause: SyntaxNode, owner: Statement): void => {
    for (const [at, node] of clause.children.entries()) {
      if (node.type.endsWith("_clause") || node.field === "definition") addBlocks(node, owner)
      if (node.type !== "block") continue
      const code = clause.children.slice(0, at).findLast(({ type }) => type !== "comment")
      const header = { start: clause.start, end: text.indexOf(":", code?.end ?? clause.start) + 1 }
      const isForTypes = owner.block.isForTypes || FOR_TYPES.test(text.slice(header.start, header.end))
      if (isForTypes) inert.push({ start: node.start, end: node.end })
      const block = { statements: [], owner, header, isForTypes }
      owner.blocks.push(block)
      bodies.push([node, block])
    }
  }
  for (const [body, block] of bodies) {
    for (const node of body.children.filter(({ type }) => type !== "comment" && type !== "line_continuation")) {
      const inner =
        node.type === "expression_statement" ? (node.children[0] ?? node) : (childAt(node, "definition") ?? node)
      const name =
        inner.type === "assignment"
          ? childAt(inner, "left")
          : inner.type.endsWith("_definition")
            ? childAt(inner, "name")
            : undefined
      const { start, end } = node
      const statement = {
        start,
        end,
        type: inner.type,
        target: name && text.slice(name.start, name.end),
        blocks: [],
        block
      }
      block.statements.push(statement)
      statements.set(start, statement)
      addBlocks(node, statement)
    }
  }
  const nodes = [root]
  for (const { type, start, end, children } of nodes) {
    if (type === "string_content" || type === "comment") inert.push({ start, end })
    else for (const child of children) nodes.push(child)
  }
  const outermost: Array<Range> = []
  for (const range of inert.sort(outerFirst)) if (range.start >= (outermost.at(-1)?.end ?? 0)) outermost.push(range)
  return { top, statements, inert: outermost }
}

const outlines = withParser("python", (parse) => perVersion((text) => readOutline(text, parse(text))))

/** The statements around one, from the innermost. */
export const ownersOf = ({ block: { owner } }: Statement): Array<Statement> =>
  owner ? [owner, ...ownersOf(owner)] : []

/** A site as its file has it. */
export interface Placed {
  readonly source: Source
  readonly imported: python.ImportStatement
  readonly item: python.ImportItem
  readonly statement: Statement
}

export interface Source {
  readonly scope: Scope
  readonly syntax: python.Syntax
  readonly outline: Outline
}

const places = new WeakMap<ImportSite, Placed>()

/** It answers for a site of any state of the project, so that a guard can be copied from code that has since moved. */
export const placedOf = (site: ImportSite | undefined): Placed | undefined => site && places.get(site)

export const isImport = ({ type }: Statement): boolean => /^(?:future_)?import_/.test(type)

/** Whether a `try` does nothing but bind `names`, by an import or by a stand-in for one. */
export const onlyBinds = ({ blocks }: Statement, names: ReadonlySet<string>): boolean =>
  blocks.every(({ statements }) =>
    statements.every(
      (one) =>
        isImport(one) ||
        one.type === "pass_statement" ||
        names.has(one.target ?? "") ||
        (one.type === "try_statement" && onlyBinds(one, names))
    )
  )

/** Decorators that only wrap or describe, where others may register what they decorate. */
const HARMLESS_DECORATOR =
  /^@(?:\w+\.)?(?:dataclass|overload|(?:lru_)?cache|(?:async)?contextmanager|final|total_ordering|runtime_checkable|wraps|unique)\b/

const acts = (text: string, statement: Statement): boolean => {
  const { type, target = "", start, blocks } = statement
  const head = text.slice(start, start + 80)
  if (type === "if_statement" || type === "try_statement") {
    const run = blocks.filter(
      ({ isForTypes, header }) => !isForTypes && !text.slice(header.start, header.end).includes("__main__")
    )
    return run.some(({ statements }) => statements.some((one) => acts(text, one)))
  }
  if (type.endsWith("_definition")) return head.startsWith("@") && !HARMLESS_DECORATOR.test(head)
  return type === "assignment" ? /[.[]/.test(target) : /^(?:call|await|(?:for|while|with)_statement)$/.test(type)
}

const isInFunction = (scope: python.Scope | undefined): boolean =>
  scope !== undefined && (scope.kind === "function" || isInFunction(scope.parent))

/** Of `import a.b` and `import a.c`, which both bind `a`, the read `a.b.x` needs the first alone. */
const meantBy = ({ name, attributes, bindings }: python.Read): ReadonlyArray<python.Binding> => {
  if (bindings.length < 2) return bindings
  const path = `${[name, ...attributes.map((one) => one.name)].join(".")}.`
  const isPlain = ({ imported }: python.Binding): boolean =>
    imported !== undefined && !imported.statement.from && !imported.item.alias
  const isOnPath = (binding: python.Binding): boolean =>
    isPlain(binding) && path.startsWith(`${binding.imported?.item.name}.`)
  const isExact = bindings.some((binding) => isOnPath(binding) && binding.imported?.item.name !== name)
  return isExact ? bindings.filter((binding) => !isPlain(binding) || isOnPath(binding)) : bindings
}

const sourceOf = (module: Module, syntax: python.Syntax, outline: Outline): Source => {
  const { file, text } = module
  const written = new Map(module.imports.filter(({ form }) => form !== "implicit").map((one) => [one.start, one]))
  const found = syntax.imports.flatMap((imported) => {
    const statement = outline.statements.get(imported.start)
    return imported.items.flatMap((item) => {
      const from = written.get((imported.from ?? item).start)
      if (!from || !statement) return []
      const nesting = imported.scope !== syntax.module ? "local" : statement.block.owner && "guard"
      const site: ImportSite = {
        file,
        from,
        item: from.names.find(({ start }) => start === item.start),
        isType: statement.block.isForTypes,
        nesting
      }
      return { site, imported, item, statement }
    })
  })
  const byItem = new Map(found.map((one) => [one.item, one]))
  const importedNames = new Set(found.map(({ site }) => site.item?.local ?? ""))

  const bindings = new Map<python.Binding, Binding>()
  for (const binding of syntax.bindings) {
    const { name, scope, imported } = binding
    const own = imported && byItem.get(imported.item)
    if (!own && scope === syntax.module) bindings.set(binding, { name, start: binding.start, end: binding.end })
    if (!own) continue
    const { site, item, statement } = own
    // What a class imports is an attribute, `import a as a` passes a name on, and a `try` may ask whether a module is there.
    const isKept =
      site.from.specifier === "__future__" ||
      scope.kind === "class" ||
      (scope === syntax.module && item.alias === item.name) ||
      (statement.block.owner?.type === "try_statement" &&
        statement.block.statements.every((one) => isImport(one) || one.type === "assignment") &&
        !onlyBinds(statement.block.owner, importedNames))
    bindings.set(binding, { name, start: item.start, end: item.end, site, isKept })
  }

  const references: Array<Reference> = []
  const refer = (use: Omit<Reference, "bindings">, meant: ReadonlyArray<python.Binding>): void => {
    const known = meant.flatMap((binding) => bindings.get(binding) ?? [])
    if (known.length > 0 || meant.length === 0) references.push({ ...use, bindings: known })
  }
  const isLazy =
    file.endsWith(".pyi") ||
    found.some(({ site, item }) => site.from.specifier === "__future__" && item.name === "annotations")
  for (const read of syntax.reads) {
    const { name, start, end } = read
    const inert = outline.inert[lowerBound(outline.inert, (range) => range.end, end)]
    const isType = (read.isType && isLazy) || (inert !== undefined && contains(inert, read))
    refer({ name, start, end, isType, isWrite: false, runsOnLoad: !isType && !isInFunction(read.scope) }, meantBy(read))
  }
  const scopes = [...new Set([...syntax.bindings, ...syntax.reads].map(({ scope }) => scope))].sort(outerFirst)
  const scopeAt = (offset: number): python.Scope =>
    scopes.findLast(({ start, end }) => start <= offset && offset < end) ?? syntax.module
  const rebinding = scopes.filter(({ declared }) => declared.size > 0)
  for (const binding of syntax.bindings) {
    const { name, start, end, kind, scope } = binding
    const all = syntax.module.bindings.get(name) ?? []
    const use = { name, start, end, isType: false, isWrite: false, runsOnLoad: false }
    if (kind === "parameter" && syntax.fixtures.has(name)) refer({ ...use, role: "implicit" }, all)
    if (kind !== "variable" || scope !== syntax.module) continue
    const isGlobal = rebinding.some((inner) => inner.declared.get(name) === "global" && contains(inner, binding))
    // A stand-in for a missing module, as in `except ImportError: yaml = None`, is no use of the import.
    const others = all.filter(({ imported }) => isGlobal || !imported)
    if (isGlobal || others[0] !== binding) refer({ ...use, isWrite: true, runsOnLoad: !isGlobal }, others)
  }
  const parameters = groupBy(
    references.filter(({ role }) => role === "implicit"),
    ({ name }) => name
  )
  for (const name of syntax.fixtures) {
    const start = parameters.has(name) ? -1 : Math.max(text.indexOf(`"${name}"`), text.indexOf(`'${name}'`))
    const use = {
      name,
      start: start + 1,
      end: start + 1 + name.length,
      isType: false,
      isWrite: false,
      runsOnLoad: false
    }
    if (name !== "" && start >= 0) refer({ ...use, role: "implicit" }, syntax.module.bindings.get(name) ?? [])
  }
  for (const listed of syntax.all?.names ?? []) {
    refer(
      { ...listed, isType: false, isWrite: false, runsOnLoad: false, role: "export" },
      syntax.module.bindings.get(listed.name) ?? []
    )
  }

  const scope: Scope = {
    module,
    sites: found.map(({ site }) => site),
    bindings: [...bindings.values()],
    references: references.sort(outerFirst),
    stars: module.imports.filter(({ form }) => form === "star"),
    passesImportsOn: true,
    servesFolder: baseName(file) === "conftest.py",
    actsOnLoad: outline.top.statements.some((statement) => acts(text, statement)),
    isHidden: (name, offset) => lookUp(scopeAt(offset), name).some((binding) => binding.scope !== syntax.module)
  }
  const source = { scope, syntax, outline }
  for (const { site, ...place } of found) places.set(site, { ...place, source })
  return source
}

const sources = new WeakMap<Module, Source>()

export type SourceOf = (project: Project, module: Module, syntax: python.Syntax) => Source

export const pythonSources: Answer<SourceOf> = Effect.map(outlines, (outlineOf) => (project, module, syntax) => {
  const source = sources.get(module) ?? sourceOf(module, syntax, outlineOf(project, module.file))
  sources.set(module, source)
  return source
})
