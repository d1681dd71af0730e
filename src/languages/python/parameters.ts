/** The parameter lists and the arguments of Python. */
import type { Place } from "../../code/places.ts"
import {
  type Argument,
  type Call,
  type Declaration,
  isMarker,
  type Parameter,
  type Role,
  textOf
} from "../../code/signatures.ts"
import { lowerBound } from "../../model/group.ts"
import type { Range } from "../../text/offsets.ts"
import { within } from "../../code/statements.ts"
import { childAt, type SyntaxNode } from "../tree-sitter.ts"
import { entriesOf } from "./docstrings.ts"
import { type Binding, codeIn, type Syntax } from "./syntax.ts"
import { isConstructor } from "./uses/members.ts"

const rangeOf = ({ start, end }: Range): Range => ({ start, end })

export const sliceOf = (text: string, node: Range | undefined): string => (node ? text.slice(node.start, node.end) : "")

const LITERAL = /^(?:integer|float|true|false|none|string)$/

export const parameterOf = (text: string, node: SyntaxNode): (Parameter & Range) | undefined => {
  const range = rangeOf(node)
  if (node.type.endsWith("_separator")) {
    const sign = node.type === "keyword_separator" ? "*" : "/"
    return { ...range, passing: sign, prefix: "", name: sign, type: "", value: "" }
  }
  let name: SyntaxNode | undefined = node
  while (name && name.type !== "identifier") name = name.children[0]
  if (name === undefined) return undefined
  const prefix = text.slice(node.start, name.start)
  const typeEnd = (childAt(node, "type") ?? name).end
  const value = childAt(node, "value")
  return {
    ...range,
    passing: prefix.startsWith("**") ? "keywords" : prefix === "" ? "either" : "rest",
    prefix,
    name: sliceOf(text, name),
    type: text.slice(name.end, typeEnd),
    value: text.slice(typeEnd, node.end),
    literal:
      value && LITERAL.test(value.type) && !/^\w*f/i.test(sliceOf(text, value.children[0]))
        ? sliceOf(text, value)
        : undefined
  }
}

const natureOf = (expression: SyntaxNode): Argument["nature"] => {
  const nodes = [expression]
  // A lambda's body does not run where it stands.
  for (const { type, children } of nodes) if (type !== "lambda") for (const child of children) nodes.push(child)
  if (nodes.some(({ type }) => /^(?:call|await|yield|named_expression)$/.test(type))) return "effects"
  return nodes.some(({ type }) => type === "identifier") ? "variable" : "constant"
}

const argumentOf = (text: string, node: SyntaxNode): Argument => {
  const isKeyword = node.type === "keyword_argument"
  const value = (isKeyword ? childAt(node, "value") : undefined) ?? node
  return {
    ...rangeOf(node),
    keyword: isKeyword ? sliceOf(text, childAt(node, "name")) : undefined,
    value: rangeOf(value),
    spread: node.type === "list_splat" ? "rest" : node.type === "dictionary_splat" ? "keywords" : undefined,
    nature: natureOf(value),
    needsBrackets: node.type === "named_expression"
  }
}

/** Before Python 3.12 an expression in an f-string can hold neither that string's quote nor a backslash. */
const spellingIn = (text: string, nodes: ReadonlyArray<SyntaxNode>): Call["spell"] => {
  const quotes = nodes.flatMap(({ type, children }) =>
    type === "string" ? sliceOf(text, children[0]).replace(/^\w+/, "") : []
  )
  if (quotes.length === 0) return undefined
  const isFit = (expression: string): boolean =>
    !/[\\\n]/.test(expression) && !quotes.some((quote) => expression.includes(quote))
  return (expression) => {
    const isMixed = expression.includes('"') && expression.includes("'")
    const swapped = expression.replace(/["']/g, (quote) => (quote === '"' ? "'" : '"'))
    return [expression, ...(isMixed ? [] : [swapped])].find(isFit)
  }
}

/** `nodes` are a call and those around it. */
export const callOf = (place: Place, text: string, nodes: ReadonlyArray<SyntaxNode>, isSuper: boolean): Role => {
  const { file, start } = place
  const list = childAt(nodes[0], "arguments")
  if (list === undefined) return { kind: "value", file, start }
  const isBare = list.type !== "argument_list"
  return {
    kind: "call",
    file,
    start,
    list: { start: list.start, end: list.end, isBare, receivers: [] },
    arguments: (isBare ? [list] : codeIn(list)).map((one) => argumentOf(text, one)),
    isSuper,
    spell: spellingIn(text, nodes)
  }
}

/** The decorators of the standard library that leave the parameters of what they decorate as they are. */
const TRANSPARENT =
  /^(?:staticmethod|classmethod|abstract(?:class|static)?method|overload|override|final|no_type_check|deprecated|(?:lru_)?cache|(?:async)?contextmanager|wraps|dataclass|total_ordering|runtime_checkable)$/

/** The decorators of a definition, each with the name that it has in its own module. */
export const decoratorsOf = (text: string, around: SyntaxNode | undefined): Array<Range & { readonly name: string }> =>
  (around?.type === "decorated_definition" ? around.children : [])
    .filter(({ type }) => type === "decorator")
    .map((node) => {
      const [expression] = node.children
      const callee = childAt(expression, "function") ?? expression
      return { ...rangeOf(node), name: sliceOf(text, childAt(callee, "attribute") ?? callee) }
    })

const STANDARD = /^(?:abc|contextlib|dataclasses|functools|typing|typing_extensions|warnings)$/

/** The decorators that may call what they decorate in any way. One of the project's may have a standard one's name. */
export const unknownDecoratorsOf = ({ text, reads }: Syntax, around: SyntaxNode | undefined): Array<Range> =>
  decoratorsOf(text, around).filter(({ start, end }) => {
    const read = reads[lowerBound(reads, (one) => one.start, start)]
    if (read === undefined || read.start >= end) return true
    const isStandard = ({ imported }: Binding): boolean =>
      imported !== undefined && STANDARD.test(imported.statement.from?.name ?? imported.item.name)
    const name = read.attributes.at(-1)?.name ?? read.bindings[0]?.imported?.item.name ?? read.name
    return !TRANSPARENT.test(name) || !read.bindings.every(isStandard)
  })

/** The class whose member a definition is. `nodes` are the definition and those around it. */
export const ownerOf = (nodes: ReadonlyArray<SyntaxNode>): SyntaxNode | undefined => {
  const outer = nodes.slice(1).find(({ type }) => type === "class_definition" || type === "function_definition")
  return outer?.type === "class_definition" ? outer : undefined
}

/** Whether `locals()` fills a call's keywords or a format's fields, either of which fails on other names. */
const spreadsLocals = (text: string, { start, end }: Range): boolean =>
  /^(?:locals|vars)\(\)/.test(text.slice(start, end + 2)) &&
  /(?:\*\*|%|format_map\(|substitute\()\s*$/.test(text.slice(Math.max(0, start - 20), start))

const docstringOf = (definition: SyntaxNode | undefined): Range | undefined => {
  const [statement] = codeIn(childAt(definition, "body"))
  const [string] = statement?.type === "expression_statement" ? statement.children : []
  const [open, close] = [string?.children[0], string?.children.at(-1)]
  return string?.type === "string" && open && close ? { start: open.end, end: close.start } : undefined
}

/** `nodes` are a function's definition and those around it. */
export const declarationOf = (
  file: string,
  syntax: Syntax,
  nodes: ReadonlyArray<SyntaxNode>
): Declaration | undefined => {
  const { text } = syntax
  const [node, around] = nodes
  const [nameNode, list] = [childAt(node, "name"), childAt(node, "parameters")]
  if (node?.type !== "function_definition" || !nameNode || !list) return undefined
  const name = sliceOf(text, nameNode)
  const owner = ownerOf(nodes)
  const decorators = decoratorsOf(text, around)
  const all = codeIn(list).flatMap((one) => parameterOf(text, one) ?? [])
  const hasReceiver =
    owner &&
    all[0]?.passing === "either" &&
    (name === "__new__" || !decorators.some((one) => one.name === "staticmethod"))
  const parameters = all.slice(hasReceiver ? 1 : 0)
  const builds = owner !== undefined && isConstructor(name)
  // Both constructors get a call's arguments.
  const twins = codeIn(builds ? childAt(owner, "body") : undefined).flatMap((member) => {
    const other = childAt(member, "definition") ?? member
    const otherName = sliceOf(text, childAt(other, "name"))
    const takesAny =
      codeIn(childAt(other, "parameters"))
        .slice(1)
        .map((one) => parameterOf(text, one)?.passing)
        .join() === "rest,keywords"
    return isConstructor(otherName) && otherName !== name && !takesAny ? other : []
  })
  // An enum passes each member's value to its constructor.
  const isEnum = /(?:Enum|Flag)\b/.test(sliceOf(text, childAt(owner, "superclasses")))
  const isImplicit = owner ? /^__\w+__$/.test(name) && (!builds || isEnum) : name.startsWith("pytest_")
  const isTest = name.startsWith("test") && /(?:^|\/)test_[^/]*$|_test\.py$/.test(file)
  const docstrings = [docstringOf(node), docstringOf(builds ? owner : undefined)].flatMap((one) => one ?? [])
  return {
    kind: "declaration",
    file,
    start: nameNode.start,
    whole: rangeOf(node),
    isConstructor: builds,
    list: { ...rangeOf(list), receivers: all.slice(0, hasReceiver ? 1 : 0) },
    parameters,
    hasBody: true,
    argumentReads: within(syntax.reads, node).filter(
      (read) => read.scope.start === node.start && spreadsLocals(text, read)
    ),
    handedOver: [...unknownDecoratorsOf(syntax, around), ...twins, ...(isImplicit || isTest ? [nameNode] : [])].map(
      ({ start }) => ({ start, end: start + 1 })
    ),
    docsOf: (indices) => {
      const counted = parameters.filter((one) => !isMarker(one))
      const names = indices.flatMap((at) => counted[at]?.name ?? [])
      return names.length > 0 ? docstrings.flatMap((range) => entriesOf(text, range, names)) : []
    },
    print: (next) => next.map(textOf)
  }
}
