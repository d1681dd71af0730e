/** What the searches for a variable, a member and a parameter share: the places of one name, and what was found. */
import * as Effect from "effect/Effect"
import type { Answer, Use, UseKind } from "../../../code/code.ts"
import { occurrencesOf } from "../../../code/names.ts"
import type { Project } from "../../../code/project.ts"
import { mapFiles } from "../../../model/concurrency.ts"
import type { Problem } from "../../../model/diagnostic.ts"
import { childAt, nodesAt, type Parse, type SyntaxNode } from "../../tree-sitter.ts"
import type { Pyright } from "../pyright/client.ts"
import type { Meaning } from "../pyright/protocol.ts"
import type { Resolver } from "../resolver.ts"
import { type Binding, type ImportStatement, lookUp, type Read, type Scope } from "../syntax.ts"

export interface Tools {
  readonly resolver: Resolver
  readonly pyright: Pyright
  readonly parse: Parse
  readonly sources: ReadonlySet<string>
  /** See `UsesQuery`. */
  readonly withClass?: boolean | undefined
}

/** A place where a name stands as a word. */
export interface Site {
  readonly file: string
  readonly offset: number
  readonly name: string
  /** The scope whose variable it is. A name that is built in, or that a star brings, counts as the module's. */
  readonly scope?: Scope
  readonly binding?: Binding
  /** The read that it starts, or among whose attributes it is. */
  readonly read?: Read
  /** The statement that takes it from another module, with or without `as`. */
  readonly statement?: ImportStatement
}

/** What a site is that is no variable. A "module" is a part of a module's dotted name. */
export type Role = "attribute" | "keyword" | "string" | "comment" | "module"

/** A module's name, with the places of the modules that have it; a member, with the keys of its classes; or a local. */
export type Sought =
  | { readonly kind: "global"; readonly places: ReadonlySet<string> }
  | { readonly kind: "member"; readonly family: ReadonlySet<string> }
  | { readonly kind: "local" }

export class Search {
  readonly tools: Tools
  readonly project: Project
  readonly newName: string | undefined
  readonly foreign = new Set<string>()
  readonly problems: Array<Problem> = []
  /** What the name turned out to be. A parameter is a local, although a keyword in any file may name it. */
  sought: Sought = { kind: "local" }
  readonly #uses = new Map<string, Use>()
  readonly #trees = new Map<string, SyntaxNode>()
  readonly #sites = new Map<string, Array<Site>>()

  constructor(tools: Tools, newName: string | undefined) {
    this.tools = tools
    this.project = tools.resolver.project
    this.newName = newName
  }

  get uses(): Array<Use> {
    return [...this.#uses.values()].sort((a, b) => (a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1))
  }

  /** Another search in the same project, whose findings stay apart. */
  aside(): Search {
    return new Search(this.tools, undefined)
  }

  /** A place keeps the first class that it is given. With `null` it stays as it is spelled. */
  add({ file, offset, name }: Site, kind: UseKind, respelled: string | null | undefined = this.newName): void {
    const key = `${offset}:${file}`
    if (!this.#uses.has(key))
      this.#uses.set(key, { file, start: offset, end: offset + name.length, kind, respelled: respelled ?? undefined })
  }

  /** Adds those of `sites` that are in strings and comments. */
  addText(sites: ReadonlyArray<Site>): void {
    for (const site of sites) {
      const role = this.roleOf(site)
      if (role === "string" || role === "comment") this.add(site, role)
    }
  }

  textOf(file: string, node: SyntaxNode | undefined): string {
    return node ? this.tools.resolver.syntaxOf(file).text.slice(node.start, node.end) : ""
  }

  /** The source files that may hold one of `words`. */
  holding(...words: ReadonlyArray<string>): Answer<Array<string>> {
    return this.project.holdingAmong(words, this.tools.sources)
  }

  sitesIn(file: string, name: string): Array<Site> {
    const known = this.#sites.get(`${name}:${file}`)
    if (known) return known
    const offsets = occurrencesOf(name, this.project.read(file) ?? "", "python")
    if (offsets.length === 0) return []
    const { bindings, reads, imports, module } = this.tools.resolver.syntaxOf(file)
    const sites = new Map<number, Site>(offsets.map((offset) => [offset, { file, offset, name }]))
    const note = (offset: number, facts: Partial<Site>): void => {
      const site = sites.get(offset)
      if (site) sites.set(offset, { ...site, ...facts })
    }
    for (const read of reads) {
      if (read.name === name) note(read.start, { read, scope: this.#scopeOf(file, read) ?? module })
      for (const attribute of read.attributes) note(attribute.start, { read })
    }
    for (const binding of bindings) note(binding.start, { binding, scope: binding.scope })
    for (const statement of imports)
      for (const item of statement.from ? statement.items : []) note(item.start, { statement })
    this.#sites.set(`${name}:${file}`, [...sites.values()])
    return [...sites.values()]
  }

  sitesOf(files: Iterable<string>, name: string): Answer<Array<Site>> {
    return Effect.map(
      mapFiles([...new Set(files)], (file) => this.sitesIn(file, name)),
      (all) => all.flat()
    )
  }

  /** A class's body reads the module's variable until it has bound its own, as in `date: date = None`. */
  #scopeOf(file: string, { bindings: [first], start, name }: Read): Scope | undefined {
    if (first?.scope.kind !== "class" || !first.scope.parent) return first?.scope
    const statement = this.nodesAt(file, first.start).find(({ type }) =>
      /^(?:assignment|function_definition)$/.test(type)
    )
    const isBound = start >= (statement?.end ?? first.end)
    return isBound ? first.scope : lookUp(first.scope.parent, name)[0]?.scope
  }

  /** The syntax nodes around an offset, the innermost first. */
  nodesAt(file: string, offset: number): Array<SyntaxNode> {
    const tree = this.#trees.get(file) ?? this.tools.parse(this.tools.resolver.syntaxOf(file).text)
    this.#trees.set(file, tree)
    return nodesAt(tree, offset)
  }

  roleOf({ file, offset, scope, read, statement }: Site): Role | undefined {
    if (scope || statement) return undefined
    if (read) return "attribute"
    const nodes = this.nodesAt(file, offset)
    const [node, parent] = nodes
    if (node?.type === "comment") return "comment"
    if (node?.type !== "identifier") {
      const holder = nodes[nodes.findIndex(({ type }) => type === "string") + 1]
      return holder?.type === "expression_statement" ? "comment" : "string"
    }
    if (parent?.type === "keyword_argument") return "keyword"
    return nodes.some(({ type }) => type.startsWith("import_")) ? "module" : "attribute"
  }

  /** The name of the innermost class around a place, which Python puts before a private name. */
  classAround({ file, offset }: Pick<Site, "file" | "offset">): string | undefined {
    const nodes = this.nodesAt(file, offset)
    const around = nodes.find(({ type }, at) => type === "class_definition" && nodes[at - 1]?.field === "body")
    return around && this.textOf(file, childAt(around, "name"))
  }

  /** Where the name of the class or function of `scope` stands. A lambda has none. */
  definitionOf(file: string, scope: Scope): Site | undefined {
    const definition = this.nodesAt(file, scope.start).find(({ type }) => /_definition$|^lambda$/.test(type))
    const node = childAt(definition, "name")
    if (node === undefined) return undefined
    const name = this.textOf(file, node)
    return this.sitesIn(file, name).find(({ offset }) => offset === node.start)
  }

  /** The same for all definitions of one class or function: overloads, other platforms' twins, and that in a stub. */
  keyOf({ file, offset }: Pick<Site, "file" | "offset">): string {
    const definitions = this.nodesAt(file, offset).filter(({ type }) => /^(?:class|function)_definition$/.test(type))
    const names = definitions.reverse().map((node) => this.textOf(file, childAt(node, "name")))
    return `${file.replace(/\.pyi$/, ".py")}:${names.join(".")}`
  }

  /** What Pyright says of each question, with the files as the project names them. */
  ask<Q extends Pick<Site, "file" | "offset" | "name">>(
    questions: ReadonlyArray<Q>
  ): Answer<Map<Q, typeof Meaning.Type>> {
    const { project } = this
    const fileAt = (path: string): string => project.realPath(project.fileAt(path))
    return Effect.map(
      this.tools.pyright.meanings(project, questions),
      (answers) =>
        new Map(
          Array.from(answers, ([question, { owners, modules, functions, ...facts }]) => [
            question,
            {
              owners: owners.map((ancestry) => ancestry.map((owner) => ({ ...owner, file: fileAt(owner.file) }))),
              functions: functions.map((one) => ({ ...one, file: fileAt(one.file) })),
              modules: modules.map(fileAt),
              ...facts
            }
          ])
        )
    )
  }
}

/** All keys that are joined to `seeds` by a chain of groups. */
export const closureOf = <Key>(seeds: Iterable<Key>, groups: ReadonlyArray<ReadonlyArray<Key>>): Set<Key> => {
  const reached = new Set(seeds)
  for (let size = 0; size < reached.size;) {
    size = reached.size
    for (const group of groups) if (group.some((key) => reached.has(key))) for (const key of group) reached.add(key)
  }
  return reached
}

const BY_NAME = /(?:^|\.)(?:(?:get|set|has|del)attr|patch\.object|attrgetter|methodcaller|spy)$/

/** The syntax node of a string that holds the name and nothing else, and then those around it. */
export const wholeStringAt = (search: Search, site: Site): Array<SyntaxNode> => {
  const [content, ...around] = search.roleOf(site) === "string" ? search.nodesAt(site.file, site.offset) : []
  return content?.type === "string_content" && search.textOf(site.file, content) === site.name ? around : []
}

/** The first argument of a call such as `getattr(object, "name")`, if the site is that string. */
export const objectOfLookup = (search: Search, site: Site): SyntaxNode | undefined => {
  const [string, list, call] = wholeStringAt(search, site)
  const isLookup = list?.type === "argument_list" && BY_NAME.test(search.textOf(site.file, childAt(call, "function")))
  return isLookup && string && list.children.slice(0, 2).includes(string) ? list.children[0] : undefined
}

/** Whether a site is a string that is a key of an object's own attributes, as in `vars(cart)["total"]`. */
export const isKeyOfAttributes = (search: Search, site: Site): boolean => {
  const [, holder, call] = wholeStringAt(search, site)
  const mapping = holder?.type === "subscript" ? childAt(holder, "value") : childAt(childAt(call, "function"), "object")
  return /\.__dict__$|^vars\(/.test(search.textOf(site.file, mapping))
}

/** What is called with a keyword, as it is written. */
export const calleeOfKeyword = (search: Search, site: Site): string =>
  search.roleOf(site) === "keyword"
    ? search.textOf(site.file, childAt(search.nodesAt(site.file, site.offset)[3], "function"))
    : ""
