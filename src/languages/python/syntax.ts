/** What one Python file says: its imports, and where each name is bound and read, by the language's rules of scope. */
import type { Answer } from "../../code/code.ts"
import type { Name } from "../../code/module.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { contains, outerFirst, type Range } from "../../text/offsets.ts"
import { childAt, type Parse, type SyntaxNode, withParser } from "../tree-sitter.ts"

/** One item after `import`, or "*". The range holds its `as` too. */
export interface ImportItem extends Name {
  readonly nameEnd: number
  readonly alias: string | undefined
}

export interface ImportStatement extends Range {
  /** What stands after `from`, with its dots. */
  readonly from: Name | undefined
  readonly items: ReadonlyArray<ImportItem>
  readonly scope: Scope
}

/** The range is that of the whole definition, although its defaults and annotations are read in the scope around it. */
export interface Scope extends Range {
  readonly kind: "module" | "function" | "class" | "comprehension" | "type parameters"
  readonly parent: Scope | undefined
  readonly bindings: Map<string, Array<Binding>>
  readonly declared: Map<string, "global" | "nonlocal">
}

export interface Binding extends Name {
  readonly kind: "import" | "definition" | "parameter" | "variable"
  /** The scope that has the name, which `global`, `nonlocal` and `:=` make another than the one it stands in. */
  readonly scope: Scope
  readonly imported?: { readonly statement: ImportStatement; readonly item: ImportItem } | undefined
}

export interface Read extends Name {
  /** The scope that it stands in. */
  readonly scope: Scope
  /** The attributes that follow it: `b` and `c` in `a.b.c`. */
  readonly attributes: ReadonlyArray<Name>
  /** It stands in an annotation, or in a quoted type. */
  readonly isType: boolean
  /** All that it may mean. There are none for a built-in name, or one that a star brings. */
  readonly bindings: ReadonlyArray<Binding>
}

/** Each list is in the order of the text. */
export interface Syntax {
  readonly text: string
  readonly imports: ReadonlyArray<ImportStatement>
  readonly module: Scope
  readonly bindings: ReadonlyArray<Binding>
  readonly reads: ReadonlyArray<Read>
  /** The strings in `__all__`, without quotes. It may hold more if it is computed. */
  readonly all: { readonly names: ReadonlyArray<Name>; readonly isComputed: boolean } | undefined
  /** The names that pytest would look up as fixtures. */
  readonly fixtures: ReadonlySet<string>
  /** The outermost bodies of functions from which no type is inferred. */
  readonly hiddenBodies: ReadonlyArray<Range>
}

/** The name that an item binds. */
export const boundName = ({ name, alias }: { readonly name: string; readonly alias?: string | undefined }): string =>
  alias ?? name.replace(/\..*/, "")

/** The dotted name of an item, with the module that it is taken from. */
export const fullName = (from: string | undefined, name: string): string =>
  from === undefined ? name : from.endsWith(".") ? from + name : `${from}.${name}`

/** The bindings that `name` would mean if it were read in `scope`. */
export const lookUp = (scope: Scope, name: string): ReadonlyArray<Binding> => {
  const globals = (from: Scope): ReadonlyArray<Binding> =>
    from.parent ? globals(from.parent) : (from.bindings.get(name) ?? [])
  let seesClass = true
  for (let at: Scope | undefined = scope; at; at = at.parent) {
    if (at.kind === "class" && !seesClass) continue
    if (at.declared.get(name) === "global") return globals(at)
    const found = at.bindings.get(name)
    // Until a class has bound a name, as in `date: date = None`, it reads the module's.
    if (found) return at.kind === "class" ? [...found, ...globals(at)] : found
    seesClass &&= at.kind === "type parameters"
  }
  return []
}

/** Whether the file itself needs a binding. Another file may still reach it through this one. */
export const isUsed = ({ reads, all, fixtures, module }: Syntax, binding: Binding): boolean => {
  const { name, scope, imported } = binding
  if (imported?.statement.from?.name === "__future__") return true
  if (reads.some((read) => read.name === name && read.bindings.includes(binding))) return true
  // What a class imports is one of its attributes, and `import a as a` is the way to say that a name is passed on.
  if (scope !== module) return scope.kind === "class"
  const isListed = all?.names.some((listed) => listed.name === name) ?? false
  return isListed || fixtures.has(name) || (imported?.item.name === name && imported.item.alias === name)
}

/** What an expression is there for. In a type, a string is code too. */
type Role = "value" | "type" | "target" | "pattern"

/** The nodes whose parts are assigned to when they are. */
const UNPACKING =
  /^(?:(?:pattern|expression)_list|(?:tuple|list|list_splat)(?:_pattern)?|parenthesized_expression|as_pattern_target)$/
const TYPING_MODULE = /^(?:typing|typing_extensions|collections\.abc)$/
const BUILT_IN_GENERIC = /^(?:list|dict|set|frozenset|tuple|type)$/

const newScope = (kind: Scope["kind"], { start, end }: Range, parent?: Scope): Scope => ({
  kind,
  start,
  end,
  parent,
  bindings: new Map(),
  declared: new Map()
})

export const codeIn = (node: SyntaxNode | undefined): Array<SyntaxNode> =>
  node?.children.filter(({ type }) => type !== "comment" && type !== "line_continuation") ?? []

/** Visits the tree level by level, which needs no recursion and meets a module's imports before what uses them. */
class Reader {
  readonly #text: string
  readonly #parse: Parse
  readonly #module: Scope
  readonly #queue: Array<readonly [SyntaxNode, Scope, Role]> = []
  readonly #imports: Array<ImportStatement> = []
  readonly #bindings: Array<Binding> = []
  readonly #reads: Array<Omit<Read, "bindings">> = []
  readonly #fixtures = new Set<string>()
  /** The local names of `typing`, and of what is imported from it. */
  readonly #typing = new Set<string>()
  readonly #typedBodies: Array<Range> = []
  /** What tells of types from within a body: an assignment to an attribute, `global` and `yield`. */
  readonly #telling: Array<Range> = []
  #all: Syntax["all"]

  constructor(text: string, parse: Parse) {
    this.#text = text
    this.#parse = parse
    this.#module = newScope("module", { start: 0, end: text.length })
  }

  #textOf(node: Range | undefined): string {
    return node ? this.#text.slice(node.start, node.end) : ""
  }

  #nameOf({ start, end }: Range): Name {
    return { name: this.#text.slice(start, end), start, end }
  }

  #dottedNameOf(node: SyntaxNode): Name {
    return { name: this.#textOf(node).replace(/[\s\\]/g, ""), start: node.start, end: node.end }
  }

  /** The content of a string that has no interpolation. */
  #stringOf(node: SyntaxNode | undefined): Name | undefined {
    const [, content, , more] = node?.type === "string" ? node.children : []
    return content?.type === "string_content" && more === undefined ? this.#nameOf(content) : undefined
  }

  #add(nodes: ReadonlyArray<SyntaxNode | undefined>, scope: Scope, role: Role = "value"): void {
    for (const node of nodes) if (node) this.#queue.push([node, scope, role])
  }

  #bind(node: SyntaxNode | undefined, scope: Scope, kind: Binding["kind"] = "variable"): void {
    if (node) this.#bindings.push({ ...this.#nameOf(node), kind, scope })
  }

  #read([first, ...rest]: ReadonlyArray<SyntaxNode>, scope: Scope, role: Role): void {
    if (first === undefined) return
    const { start, end } = first
    const attributes = rest.map((node) => this.#nameOf(node))
    this.#reads.push({ name: this.#textOf(first), start, end, scope, attributes, isType: role === "type" })
  }

  #import(node: SyntaxNode, scope: Scope): void {
    const module = childAt(node, "module_name")
    const at = this.#text.indexOf("__future__", node.type === "future_import_statement" ? node.start : Infinity)
    const from = module ? this.#dottedNameOf(module) : at < 0 ? undefined : this.#nameOf({ start: at, end: at + 10 })
    const parts = node.children.filter(({ field, type }) => field === "name" || type === "wildcard_import")
    const items = parts.map((part): ImportItem => {
      const { name, end: nameEnd } = this.#dottedNameOf(childAt(part, "name") ?? part)
      return {
        name,
        start: part.start,
        end: part.end,
        nameEnd,
        alias: this.#textOf(childAt(part, "alias")) || undefined
      }
    })
    // The grammar may count a comment at the end of the line as a part of the statement.
    const last = node.children.at(-1)
    const code = this.#text.slice(node.start, last?.type === "comment" && last.end === node.end ? last.start : node.end)
    const statement = { start: node.start, end: node.start + code.trimEnd().length, from, items, scope }
    this.#imports.push(statement)
    for (const item of items.filter(({ name }) => name !== "*")) {
      const name = boundName(item)
      const start = item.alias === undefined ? item.start : item.end - name.length
      const imported = { statement, item }
      this.#bindings.push({ name, start, end: start + name.length, kind: "import", scope, imported })
      if (TYPING_MODULE.test(from?.name ?? item.name)) this.#typing.add(name)
    }
  }

  /** The scope in which the annotations, bases or value of a generic definition are read. */
  #typeParameters(list: SyntaxNode | undefined, definition: Range, outer: Scope): Scope {
    if (list === undefined) return outer
    const scope = newScope("type parameters", definition, outer)
    for (let node of codeIn(list)) {
      while (node.children[0]) {
        this.#add(node.children.slice(1), scope, "type")
        node = node.children[0]
      }
      this.#bind(node, scope, "parameter")
    }
    return scope
  }

  #function(node: SyntaxNode, outer: Scope): void {
    const header = this.#typeParameters(childAt(node, "type_parameters"), node, outer)
    const scope = newScope("function", node, header)
    const result = childAt(node, "return_type")
    const body = childAt(node, "body")
    this.#bind(childAt(node, "name"), outer, "definition")
    for (const parameter of codeIn(childAt(node, "parameters"))) {
      this.#bind(this.#parameterName(parameter), scope, "parameter")
      this.#add([childAt(parameter, "type")], header, "type")
      this.#add([childAt(parameter, "value")], outer)
    }
    if (this.#textOf(childAt(node, "name")).startsWith("test")) this.#askForFixtures(node)
    if (result && body) this.#typedBodies.push({ start: body.start, end: body.end })
    this.#add([result], header, "type")
    this.#add(
      node.children.filter((child) => child === body || child.type === "comment"),
      scope
    )
  }

  #parameterName(node: SyntaxNode | undefined): SyntaxNode | undefined {
    return node === undefined || node.type === "identifier" ? node : this.#parameterName(node.children[0])
  }

  #askForFixtures(definition: SyntaxNode | undefined): void {
    for (const parameter of codeIn(childAt(definition, "parameters"))) {
      this.#fixtures.add(this.#textOf(this.#parameterName(parameter)))
    }
  }

  #class(node: SyntaxNode, outer: Scope): void {
    const header = this.#typeParameters(childAt(node, "type_parameters"), node, outer)
    this.#bind(childAt(node, "name"), outer, "definition")
    for (const base of codeIn(childAt(node, "superclasses"))) {
      if (base.type === "subscript") this.#subscript(base, header, "value", true)
      else this.#add([base], header)
    }
    this.#add([childAt(node, "body")], newScope("class", node, header))
  }

  #comprehension(node: SyntaxNode, outer: Scope): void {
    const scope = newScope("comprehension", node, outer)
    const first = node.children.find(({ type }) => type === "for_in_clause")
    this.#add(
      node.children.filter((child) => child !== first),
      scope
    )
    for (const part of codeIn(first)) {
      if (part.field === "left") this.#add([part], scope, "target")
      else this.#add([part], outer)
    }
  }

  #attribute(node: SyntaxNode, scope: Scope, role: Role): void {
    if (role === "target") this.#telling.push(node)
    const chain: Array<SyntaxNode> = []
    let object: SyntaxNode | undefined = node
    for (; object?.type === "attribute"; object = childAt(object, "object")) chain.push(...object.children.slice(-1))
    const inner = role === "type" ? role : "value"
    if (object?.type === "identifier") this.#read([object, ...chain.reverse()], scope, inner)
    else this.#add([object], scope, inner)
  }

  #isFromTyping(name: string): boolean {
    return this.#typing.has(boundName({ name }))
  }

  #subscript(node: SyntaxNode, scope: Scope, role: Role, isBase: boolean = false): void {
    const [base, ...rest] = codeIn(node)
    const name = base?.type === "identifier" || base?.type === "attribute" ? this.#textOf(base) : ""
    const isGeneric = role === "type" || isBase || BUILT_IN_GENERIC.test(name) || this.#isFromTyping(name)
    this.#add([base], scope, role === "type" ? role : "value")
    for (const [at, part] of (node.type === "generic_type" ? codeIn(rest[0]) : rest).entries()) {
      const isValue = !isGeneric || /\bLiteral$/.test(name) || (at > 0 && /\bAnnotated$/.test(name))
      if (isValue || role === "type")
        this.#add(part.type === "type" ? part.children : [part], scope, isValue ? "value" : role)
      else this.#quotedOrValue(part, scope)
    }
  }

  /** For a type that is evaluated as the code runs, as the first argument of `cast` is. */
  #quotedOrValue(node: SyntaxNode, scope: Scope): void {
    if (node.type === "list") for (const item of node.children) this.#quotedOrValue(item, scope)
    else this.#add([node], scope, node.type === "string" ? "type" : "value")
  }

  /** The brackets let the type start with spaces and span lines. */
  #quotedType({ name, start }: Name, scope: Scope): void {
    this.#add([this.#parse(`(${name})`, start - 1)], scope, "type")
  }

  #call(node: SyntaxNode, scope: Scope): void {
    const callee = childAt(node, "function")
    const list = childAt(node, "arguments")
    const name = callee?.type === "identifier" || callee?.type === "attribute" ? this.#textOf(callee) : ""
    const values = codeIn(list)
    if (scope === this.#module && /^__all__\.(?:append|extend)$/.test(name)) this.#addToAll(values)
    if (/\.(?:usefixtures|getfixturevalue)$/.test(name)) {
      for (const value of values) this.#fixtures.add(this.#stringOf(value)?.name ?? "")
    }
    this.#add([callee], scope)
    if (list?.type !== "argument_list" || !this.#isFromTyping(name)) return this.#add([list], scope)
    for (const [at, argument] of values.entries()) {
      const isType = name.endsWith("cast") ? at === 0 : at > 0 && /(?:TypeVar|NewType|assert_type)$/.test(name)
      const value = argument.type === "keyword_argument" ? childAt(argument, "value") : argument
      if (isType && value) this.#quotedOrValue(value, scope)
      else this.#add([value], scope)
    }
  }

  #addToAll(values: ReadonlyArray<SyntaxNode>): void {
    const parts = [...values]
    const names = [...(this.#all?.names ?? [])]
    let isComputed = this.#all?.isComputed ?? false
    for (const part of parts) {
      const name = this.#stringOf(part)
      if (name) names.push(name)
      else if (UNPACKING.test(part.type) || part.type === "binary_operator") parts.push(...codeIn(part))
      else isComputed = true
    }
    this.#all = { names: names.sort(outerFirst), isComputed }
  }

  #assignment(node: SyntaxNode, scope: Scope): void {
    const left = childAt(node, "left")
    const right = childAt(node, "right")
    const type = childAt(node, "type")
    if (scope === this.#module && right && this.#textOf(left) === "__all__") this.#addToAll([right])
    if (node.type === "augmented_assignment" && left?.type === "identifier") this.#add([left], scope)
    this.#add([left], scope, "target")
    this.#add([type], scope, "type")
    if (right && this.#textOf(type).endsWith("TypeAlias")) this.#quotedOrValue(right, scope)
    else this.#add([right], scope)
  }

  #typeAlias(node: SyntaxNode, scope: Scope): void {
    const left = childAt(node, "left")?.children[0]
    const [name, parameters] = left?.type === "generic_type" ? left.children : [left]
    // The grammar takes `type(x).a = 1` for an alias too.
    if (name?.type !== "identifier") return this.#add(node.children.flatMap(codeIn), scope)
    this.#bind(name, scope, "definition")
    this.#add([childAt(node, "right")], this.#typeParameters(parameters, node, scope), "type")
  }

  #pattern(node: SyntaxNode, scope: Scope): void {
    const [first, ...rest] = codeIn(node)
    if (node.type === "identifier") this.#bind(node, scope)
    else if (node.type === "dotted_name" && rest.length > 0) this.#read(codeIn(node), scope, "value")
    else if (node.type === "class_pattern" || node.type === "keyword_pattern") {
      if (node.type === "class_pattern") this.#read(codeIn(first), scope, "value")
      this.#add(rest, scope, "pattern")
    } else this.#add(node.children, scope, "pattern")
  }

  #visit(node: SyntaxNode, scope: Scope, role: Role): void {
    if (role === "pattern") return this.#pattern(node, scope)
    switch (node.type) {
      case "identifier":
        return role === "target" ? this.#bind(node, scope) : this.#read([node], scope, role)
      case "attribute":
        return this.#attribute(node, scope, role)
      case "member_type":
        return this.#add(node.children.slice(0, 1), scope, role)
      case "subscript":
      case "generic_type":
        return this.#subscript(node, scope, role)
      case "call":
        return this.#call(node, scope)
      case "keyword_argument":
        return this.#add([childAt(node, "value")], scope)
      case "string": {
        const content = role === "type" ? this.#stringOf(node) : undefined
        return content ? this.#quotedType(content, scope) : this.#add(node.children.slice(1, -1), scope)
      }
      case "comment": {
        const [start, end] = /^#\s*type:(?!\s*ignore)([^#]+)/d.exec(this.#textOf(node))?.indices?.[1] ?? []
        if (start && end) this.#quotedType(this.#nameOf({ start: node.start + start, end: node.start + end }), scope)
        return
      }
      case "import_statement":
      case "import_from_statement":
      case "future_import_statement":
        return this.#import(node, scope)
      case "function_definition":
      case "lambda":
        return this.#function(node, scope)
      case "class_definition":
        return this.#class(node, scope)
      case "list_comprehension":
      case "set_comprehension":
      case "dictionary_comprehension":
      case "generator_expression":
        return this.#comprehension(node, scope)
      case "assignment":
      case "augmented_assignment":
        return this.#assignment(node, scope)
      case "type_alias_statement":
        return this.#typeAlias(node, scope)
      case "named_expression": {
        let owner = scope
        while (owner.kind === "comprehension" && owner.parent) owner = owner.parent
        this.#bind(childAt(node, "name"), owner)
        return this.#add([childAt(node, "value")], scope)
      }
      case "global_statement":
      case "nonlocal_statement":
        if (node.type === "global_statement") this.#telling.push(node)
        for (const name of scope.parent ? codeIn(node) : []) {
          scope.declared.set(this.#textOf(name), node.type === "global_statement" ? "global" : "nonlocal")
        }
        return this.#add(node.children, scope)
      case "delete_statement":
        // `del` needs the name, and makes it local.
        for (const target of node.children.flatMap((one) => (UNPACKING.test(one.type) ? one.children : one))) {
          if (target.type === "identifier" && scope.parent) this.#bind(target, scope)
        }
        break
      case "decorated_definition":
        if (node.children.some((one) => one.type === "decorator" && /fixture\b/.test(this.#textOf(one)))) {
          this.#askForFixtures(childAt(node, "definition"))
        }
        break
      case "yield":
        this.#telling.push(node)
        break
    }
    const isLoop = node.type === "for_statement" || node.type === "for_in_clause"
    const inherited = role === "target" && !UNPACKING.test(node.type) ? "value" : role
    for (const child of node.children) {
      const isTarget = child.type === "as_pattern_target" || (isLoop && child.field === "left")
      this.#queue.push([child, scope, isTarget ? "target" : child.type === "case_pattern" ? "pattern" : inherited])
    }
  }

  /** Puts each binding in the scope that has its name. A `nonlocal` one needs the others in place. */
  #placeBindings(): Array<Binding> {
    const declarationOf = ({ scope, name }: Binding): string | undefined => scope.declared.get(name)
    const depthOf = (binding: Binding): number => (declarationOf(binding) === "nonlocal" ? 1 : 0)
    const ordered = this.#bindings.sort((a, b) => depthOf(a) - depthOf(b) || a.start - b.start)
    return ordered.map((found) => {
      const declaration = declarationOf(found)
      const outer = declaration === "nonlocal" ? lookUp(found.scope, found.name)[0]?.scope : this.#module
      const binding = declaration && outer ? { ...found, scope: outer } : found
      const others = binding.scope.bindings.get(binding.name)
      if (others) others.push(binding)
      else binding.scope.bindings.set(binding.name, [binding])
      return binding
    })
  }

  read(): Syntax {
    this.#add([this.#parse(this.#text)], this.#module)
    for (const [node, scope, role] of this.#queue) this.#visit(node, scope, role)
    const bindings = this.#placeBindings().sort(outerFirst)
    const hiddenBodies: Array<Range> = []
    for (const body of this.#typedBodies.sort(outerFirst)) {
      const isNested = body.start < (hiddenBodies.at(-1)?.end ?? 0)
      if (!isNested && !this.#telling.some((node) => contains(body, node))) hiddenBodies.push(body)
    }
    return {
      text: this.#text,
      imports: this.#imports.sort(outerFirst),
      module: this.#module,
      bindings,
      reads: this.#reads.sort(outerFirst).map((read) => ({ ...read, bindings: lookUp(read.scope, read.name) })),
      all: this.#all,
      fixtures: this.#fixtures,
      hiddenBodies
    }
  }
}

/** A file that is absent is empty. The result is kept for as long as that version of the file is. */
export type SyntaxOf = (project: Project, file: string) => Syntax

/** Loads the grammar. Read many files through `mapFiles`. */
export const pythonSyntax: Answer<SyntaxOf> = withParser("python", (parse) =>
  perVersion((text) => new Reader(text, parse).read())
)
