/** The parameter lists and calls of Go. */
import * as Effect from "effect/Effect"
import type { Answer, Code } from "../../code/code.ts"
import { occurrencesOf } from "../../code/names.ts"
import { linesOf } from "../../code/places.ts"
import type { Argument, Declaration, Named, Parameter, Reading, Signatures, Site } from "../../code/signatures.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { groupBy } from "../../model/group.ts"
import { parentOf } from "../../model/plan.ts"
import { lineStart, type Range } from "../../text/offsets.ts"
import { childAt, nodesAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import { LIST_STYLE } from "./imports.ts"
import { sourcesIn } from "./packages.ts"
import { readNames } from "./scope.ts"
import { goSyntax, topLevelNames } from "./syntax.ts"

const parser = withParser("go", (parse) => parse)

const sliceOf = (text: string, node: Range | undefined): string => (node ? text.slice(node.start, node.end) : "")

const codeIn = (node: SyntaxNode | undefined): Array<SyntaxNode> =>
  node?.children.filter(({ type }) => type !== "comment") ?? []

/** Each name of `a, b int` is a parameter with that type, and the last one's range holds it. */
const parametersIn = (text: string, list: SyntaxNode | undefined): Array<Parameter & Range> =>
  codeIn(list).flatMap((node) => {
    const names = node.children.filter(({ field }) => field === "name")
    const passing = node.type.startsWith("variadic") ? "rest" : "position"
    const type = ` ${text.slice(names.at(-1)?.end ?? node.start, node.end).trimStart()}`
    return (names.length > 0 ? names : [undefined]).map((name, at) => ({
      start: (name ?? node).start,
      end: name && at < names.length - 1 ? name.end : node.end,
      passing,
      prefix: "",
      name: sliceOf(text, name),
      type,
      value: "",
      group: node.start
    }))
  })

/** Either all parameters of a list have names, or none has. */
const printerFor =
  (old: ReadonlyArray<Parameter>, hasBody: boolean): Declaration["print"] =>
  (next) => {
    const hasNames = next.some(({ name }) => name !== "") && (hasBody || old.length === 0 || old[0]?.name !== "")
    return next.map(({ name, type, group }, at) => {
      if (!hasNames) return type.trimStart()
      const following = next[at + 1]
      return (name || "_") + (group !== undefined && following?.group === group && following.type === type ? "" : type)
    })
  }

/** The methods that the standard library looks up by name, and the functions that the go command calls. */
const IMPLICIT_METHOD = /^(?:String|GoString|Error|Unwrap|Format|(?:Unm|M)arshal(?:JSON|Text|Binary|XML|YAML))$/
const IMPLICIT_FUNCTION = /^(?:main|init|(?:Test|Benchmark|Fuzz|Example)(?:[^a-z]\w*)?)$/

/** The items of the doc comment above a declaration that describe `names`, as in `//   - name: what it is`. */
const docsAbove = (text: string, offset: number, names: ReadonlyArray<string>): Array<Range> => {
  const found: Array<Range> = []
  let itemEnd = lineStart(text, offset)
  for (let end = itemEnd; end > 0; end = lineStart(text, end - 1)) {
    const start = lineStart(text, end - 1)
    const line = text.slice(start, end).trim()
    if (!line.startsWith("//")) break
    const name = /^\/\/\s*(?:[-*]\s+|@param\s+(?=\w+ ))?(\w+)(?::| - |(?<=@param\s+\w+) )/.exec(line)?.[1]
    if (name !== undefined && names.includes(name)) found.push({ start, end: itemEnd })
    // A deeper line goes on from the item above it.
    if (name !== undefined || !/^\/\/(?: {3,}|\t)[^-*\s]/.test(line)) itemEnd = start
  }
  return found
}

const functionOf = ([name, parent]: ReadonlyArray<SyntaxNode>): SyntaxNode | undefined => {
  if (name?.field !== "name" || parent === undefined) return undefined
  if (/^(?:function_declaration|method_declaration|method_elem)$/.test(parent.type)) return parent
  const [value, other] = childAt(parent, "value")?.children ?? []
  const type = childAt(parent, "type")
  if (type === undefined) return value?.type === "func_literal" && !other ? value : undefined
  return type.type === "function_type" && !value && parent.type === "field_declaration" ? type : undefined
}

const declarationOf = (file: string, text: string, nodes: ReadonlyArray<SyntaxNode>): Declaration | undefined => {
  const [name] = nodes
  const node = functionOf(nodes)
  const list = childAt(node, "parameters")
  if (!name || !node || !list) return undefined
  const parameters = parametersIn(text, list)
  const hasBody = childAt(node, "body") !== undefined
  const implicit = node.type === "function_declaration" ? IMPLICIT_FUNCTION : IMPLICIT_METHOD
  return {
    kind: "declaration",
    file,
    start: name.start,
    whole: { start: node.start, end: node.end },
    list: { start: list.start, end: list.end, receivers: [] },
    parameters,
    hasBody,
    argumentReads: [],
    handedOver: implicit.test(sliceOf(text, name)) ? [{ start: name.start, end: name.end }] : [],
    docsOf: (indices) =>
      docsAbove(
        text,
        name.start,
        indices.flatMap((at) => parameters[at]?.name ?? [])
      ),
    print: printerFor(parameters, hasBody)
  }
}

const argumentOf = (text: string, node: SyntaxNode): Argument => {
  const { start, end } = node
  const nodes = [node]
  // A function's body does not run where it stands.
  for (const { type, children } of nodes) if (type !== "func_literal") for (const child of children) nodes.push(child)
  const acts = (one: SyntaxNode): boolean =>
    one.type === "call_expression" || (one.type === "unary_expression" && text.startsWith("<-", one.start))
  const nature = nodes.some(acts)
    ? "effects"
    : nodes.some(({ type }) => type === "identifier")
      ? "variable"
      : "constant"
  return { start, end, value: { start, end }, nature }
}

const siteOf = (
  place: Named,
  text: string,
  root: SyntaxNode,
  { parameters }: Declaration,
  isType: (operand: string, offset: number, hasSpare: boolean) => boolean
): Site => {
  const all = nodesAt(root, place.start)
  const declaration = declarationOf(place.file, text, all)
  if (declaration) return { ...declaration, ...place }
  const [name, parent] = all
  if (name?.type === "comment") return { ...place, kind: "name" }
  let nodes = name?.field === "field" || parent?.type === "qualified_type" ? all.slice(1) : all
  // The grammar takes `f[T](x)` for an index, or for a conversion to a generic type.
  const isPart = ([node, outer]: ReadonlyArray<SyntaxNode>): boolean =>
    outer?.type === "parenthesized_expression" ||
    (/^(?:index_expression|generic_type|type_instantiation_expression)$/.test(outer?.type ?? "") &&
      outer?.children[0] === node)
  while (isPart(nodes)) nodes = nodes.slice(1)
  const [callee, call] = nodes
  const isConversion = call?.type === "type_conversion_expression" && callee?.field === "type"
  if (!call || !callee || (callee.field !== "function" && !isConversion)) {
    const isTested = call?.type === "binary_expression"
    return { ...place, kind: isTested ? "name" : "value" }
  }
  const list = childAt(call, "arguments") ?? {
    start: text.indexOf("(", callee.end),
    end: call.end,
    children: call.children.slice(1)
  }
  const given = list.children.filter(({ type }) => type !== "comment")
  const isVariadic = parameters.at(-1)?.passing === "rest"
  const operand = name?.field === "field" ? sliceOf(text, childAt(parent, "operand")) : ""
  // A method expression, such as `Cart.Add(cart, item)`, passes the receiver first.
  const passesReceiver =
    operand !== "" && isType(operand, place.start, !isVariadic && given.length === parameters.length + 1)
  const [first, second] = given
  const givesSeveral = first?.type === "call_expression" && !second && parameters.length - (isVariadic ? 1 : 0) > 1
  const passed = given.map((one) => ({ ...argumentOf(text, one), ...(givesSeveral && { spread: "rest" as const }) }))
  const receivers = passed.slice(0, passesReceiver ? 1 : 0)
  return {
    ...place,
    kind: "call",
    list: { start: list.start, end: list.end, receivers },
    arguments: passed.slice(receivers.length)
  }
}

export const signaturesOf = (code: Pick<Code, "project" | "check">): Signatures<Effect.Error<Answer<never>>> => {
  const { project } = code
  const sites = Effect.fnUntraced(function* (declaration: Declaration, uses: ReadonlyArray<Named>) {
    const parse = yield* parser
    const byFile = groupBy(uses, ({ file }) => file)
    const trees = yield* mapFiles([...byFile.keys()], (file) => {
      const text = file.endsWith(".go") ? (project.read(file) ?? "") : ""
      return { file, text, root: parse(text), places: byFile.get(file) ?? [] }
    })
    const syntaxOf = yield* goSyntax
    /** A type that was typed for one file, as a file of another package names it. */
    const respelled = (type: string, from: string, to: string): string => {
      const [source, target] = [syntaxOf(project, from).packageName, syntaxOf(project, to).packageName]
      if (parentOf(from) === parentOf(to) && source === target) return type
      const isDeclared = (name: string): boolean =>
        sourcesIn(project, parentOf(from)).some((file) => syntaxOf(project, file).exports.has(name))
      return type.replace(/(?:(\w+)\.)?(\w+)/g, (whole, owner: string | undefined, name: string) =>
        owner === target ? name : owner === undefined && isDeclared(name) ? `${source}.${name}` : whole
      )
    }
    const types = new Set(
      trees.flatMap(({ text, root, places }) =>
        places.flatMap(({ start }) => {
          const [name, owner, , spec] = nodesAt(root, start)
          const type =
            childAt(codeIn(childAt(owner, "receiver"))[0], "type") ??
            (owner?.type === "method_elem" ? childAt(spec, "name") : undefined)
          return (name?.field === "name" && /\w+/.exec(sliceOf(text, type))?.[0]) || []
        })
      )
    )
    return trees.flatMap(({ file, text, root, places }) => {
      /** An alias or an embedder has the method too. Such a one is looked up only for a call with an argument to spare. */
      const isType = (operand: string, offset: number, hasSpare: boolean): boolean => {
        const [, owner, name] = /^\(?\*?(?:(\w+)\.)?(\w+)(?:\[.*\])?\)?$/.exec(operand) ?? []
        if (name === undefined || !(types.has(name) || hasSpare)) return false
        const head = owner ?? name
        if (readNames(text, { ...root, children: nodesAt(root, offset).slice(-2, -1) }).isHidden(head, offset))
          return false
        const home = sourcesIn(project, parentOf(file)).find((one) => syntaxOf(project, one).exports.has(head))
        if (home === undefined || owner !== undefined) return home === undefined
        const source = project.read(home) ?? ""
        const declared = types.has(name)
          ? undefined
          : parse(source).children.filter(({ type }) => type === "type_declaration")
        return declared?.flatMap(topLevelNames).some((one) => sliceOf(source, one) === name) ?? true
      }
      return places.map((place): Site => {
        const site = siteOf(place, text, root, declaration, isType)
        if (site.kind !== "declaration") return site
        return {
          ...site,
          print: (next) =>
            site.print(
              next.map((one) =>
                one.group === undefined ? { ...one, type: respelled(one.type, declaration.file, site.file) } : one
              )
            )
        }
      })
    })
  })

  const readings = Effect.fnUntraced(function* ({ file, start, list, parameters }: Declaration, name: string) {
    const text = project.read(file) ?? ""
    const root = (yield* parser)(text)
    const node = functionOf(nodesAt(root, start))
    const body = childAt(node, "body")
    if (body === undefined) return []
    const { uses, isHidden } = readNames(text, { ...root, children: [body] })
    // A receiver, a result and the body's own variables share the parameters' scope.
    const beside = ["receiver", "result"]
      .flatMap((field) => parametersIn(text, childAt(node, field)))
      .filter((one) => one.name === name)
    const locals = isHidden(name, body.end - 1)
      ? occurrencesOf(name, sliceOf(text, body), undefined)
          .slice(0, 1)
          .map((at) => body.start + at)
      : []
    const free = uses.flatMap((use) => (use.name === name && use.form !== "key" ? use.start : []))
    const [first] = free
    const isAsked = first !== undefined && !parameters.some((one) => one.name === name)
    const errors = isAsked ? ((yield* code.check([file])).get(file)?.errors ?? []) : []
    const line = linesOf(project, file).indexAt(first ?? list.start) + 1
    const isUnbound = errors.some((error) => error.line === line && error.message === `undefined: ${name}`)
    return [...beside.map((one) => one.start), ...locals, ...free].map((at): Reading => ({
      file,
      start: at,
      isUnbound
    }))
  })

  /** The one member of the list at the end of `head`, if that is all of `text`. */
  const memberIn = (head: string, text: string, tail: string): Answer<SyntaxNode | undefined> =>
    Effect.map(parser, (parse) => {
      const nodes = nodesAt(parse(head + text + tail), head.length)
      const at = nodes.findLastIndex(({ type }) => type === "parameter_list" || type === "argument_list")
      const parts = nodes.slice(-1)
      for (const { children } of parts) parts.push(...children)
      const isSound = !parts.some(({ type, start, end }) => type === "ERROR" || start === end)
      return isSound && nodes[at - 1]?.end === head.length + text.length ? nodes[at] : undefined
    })

  return {
    style: LIST_STYLE,
    hasKeywords: false,
    breaksValues: "changed",
    unusedIn: (message) =>
      /^declared and not used: (\S+)|^(\S+) declared (?:and|but) not used/.exec(message)?.slice(1).join(""),
    passOn: ({ passing, name }) => (passing === "rest" ? `${name}...` : name),
    declarationAt: ({ file, start }) =>
      Effect.map(parser, (parse) => {
        const text = project.read(file) ?? ""
        return declarationOf(file, text, nodesAt(parse(text), start))
      }),
    parameter: (text) =>
      Effect.map(memberIn("func f(", text, ") {}\n"), (list) => {
        const [parameter, other] = parametersIn(`func f(${text}`, list)
        return parameter && parameter.name !== "" && !other ? { ...parameter, group: undefined } : undefined
      }),
    isArgument: (text) => Effect.map(memberIn("var _ = f(", text, ")\n"), (list) => list !== undefined),
    sites,
    readings
  }
}
