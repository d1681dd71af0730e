/** What each use of a function does with it in Python. */
import * as Effect from "effect/Effect"
import type { Answer } from "../../code/code.ts"
import { faultOfName, occurrencesOf } from "../../code/names.ts"
import type { Project } from "../../code/project.ts"
import type { Call, Declaration, Named, Reading, Role, Signatures, Site } from "../../code/signatures.ts"
import { groupBy } from "../../model/group.ts"
import { contains } from "../../text/offsets.ts"
import { childAt, mapFiles, nodesAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import {
  argumentOf,
  declarationOf,
  decoratorsOf,
  ownerOf,
  parameterOf,
  sliceOf,
  unknownDecoratorsOf
} from "./parameters.ts"
import type { Pyright } from "./pyright/client.ts"
import { isPython } from "./resolver.ts"
import { LIST_STYLE } from "./statements.ts"
import { codeIn, pythonSyntax, type Scope, type Syntax } from "./syntax.ts"

const parser = withParser("python", (parse) => parse)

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
const callOf = (place: Named, text: string, nodes: ReadonlyArray<SyntaxNode>, isSuper: boolean): Role => {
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

/** A call whose first argument is the receiver, as in `Base.save(self, key)`. */
const withReceiver = (call: Call & Site, isSuper: boolean): Site => {
  const [receiver, ...others] = call.arguments
  return receiver && receiver.keyword === undefined && receiver.spread === undefined
    ? { ...call, list: { ...call.list, receivers: [receiver] }, arguments: others, isSuper }
    : { ...call, kind: "value" }
}

/** The functions that take a class to test, to name a type or to find its bases, and never call it. */
const INSPECTING =
  /(?:^|\.)(?:isinstance|issubclass|super|cast|TypeVar|NewType|raises|warns|assertRaises\w*|assertIsInstance|assertNotIsInstance|suppress|callable|hasattr)$/

const isOnlyNamed = (text: string, nodes: ReadonlyArray<SyntaxNode>, isClass: boolean): boolean => {
  const [node, parent] = nodes
  // A call inside a type, as in `Annotated[int, Depends(f)]`, gets values.
  const listAt = nodes.findIndex(({ type }) => type === "argument_list")
  if (
    nodes
      .slice(0, listAt < 0 ? undefined : listAt)
      .some(({ type }) => /^(?:import_\w+|type|(?:global|nonlocal|delete)_statement|case_pattern)$/.test(type))
  )
    return true
  if (parent?.type === "attribute") {
    return !/^__(?:call|wrapped|func|get|defaults|kwdefaults|code)__$/.test(sliceOf(text, childAt(parent, "attribute")))
  }
  if (node?.field === "condition" || /^(?:comparison_operator|not_operator|assert_statement)$/.test(parent?.type ?? ""))
    return true
  const [holder, call] = nodes
    .slice(1)
    .filter(({ type }) => !/^(?:tuple|parenthesized_expression|binary_operator|as_pattern)$/.test(type))
  if (holder?.type === "argument_list" && INSPECTING.test(sliceOf(text, childAt(call, "function"))))
    return isClass || sliceOf(text, childAt(call, "function")) === "callable"
  const isTypeArgument =
    holder?.type === "subscript" &&
    /^(?:\w+\.)?(?:[A-Z]\w*[a-z]\w*|list|dict|set|tuple|type)$/.test(sliceOf(text, childAt(holder, "value")))
  return isClass && (holder?.field === "superclasses" || holder?.type === "except_clause" || isTypeArgument)
}

const OWN_CLASS = /^(?:(\w+)|type\((\w+)\)|(\w+)\.__class__)$/

/** The calls in a class's own methods that build it without its name: by `cls`, `type(self)`, `self.__class__` or a variable for one. */
const ownConstructions = (place: Named, syntax: Syntax, root: SyntaxNode, owner: SyntaxNode): Array<Site> => {
  const { text } = syntax
  const nodes = [...owner.children]
  for (const { type, children } of nodes)
    if (type !== "class_definition") for (const child of children) nodes.push(child)
  const assignments = groupBy(
    nodes.filter(({ type }) => type === "assignment"),
    (node) => sliceOf(text, childAt(node, "left"))
  )
  return nodes.flatMap((node): Array<Site> | Site => {
    // `__reduce__` returns the class with its arguments, for `copy` and `pickle` to call.
    const isPair = /^(?:tuple|expression_list)$/.test(node.type)
    const callee = isPair ? node.children[0] : node.type === "call" ? childAt(node, "function") : undefined
    if (!callee || !OWN_CLASS.test(sliceOf(text, callee))) return []
    const around = nodesAt(root, callee.start)
    const at = around.findIndex(
      (_, index) => around[index]?.type === "function_definition" && ownerOf(around.slice(index)) === owner
    )
    const method = declarationOf(place.file, syntax, at < 0 ? [] : around.slice(at))
    const isOfClass = decoratorsOf(text, around[at + 1]).some(({ name }) => name === "classmethod")
    const receiver = /^\w+/.exec(sliceOf(text, method?.list.receivers[0]))?.[0]
    if (method === undefined || receiver === undefined) return []
    const isOwn = (one: SyntaxNode | undefined): boolean => {
      const [, plain, typed, classed] = OWN_CLASS.exec(sliceOf(text, one)) ?? []
      return (isOfClass ? plain : (typed ?? classed)) === receiver
    }
    const values = (assignments.get(sliceOf(text, callee)) ?? [])
      .filter((one) => contains(method.whole, one))
      .map((one) => childAt(one, "right"))
    const isSure = [callee, ...values].some(isOwn) || sliceOf(text, callee) === "__class__"
    // The class of another value, as in `type(other)(…)`, may be this one.
    if (!isSure && (isPair || callee.type === "identifier")) return []
    const isUnsure = place.isUnsure || !isSure || !values.every(isOwn)
    const here = { ...place, start: callee.start, end: callee.end, isUnsure }
    if (isPair) return text.startsWith("__reduce", method.start) ? { ...here, kind: "value" } : []
    return { ...callOf(here, text, around.slice(around.indexOf(node)), false), ...here }
  })
}

export const signaturesOf = (project: Project, pyright: Pyright): Signatures<Effect.Error<Answer<never>>> => {
  const sites = Effect.fnUntraced(function* (declaration: Declaration, uses: ReadonlyArray<Named>) {
    const parse = yield* parser
    const syntaxOf = yield* pythonSyntax
    const byFile = groupBy(uses, ({ file }) => file)
    const ownText = project.read(declaration.file) ?? ""
    const ownTree = parse(ownText)
    const [nameNode, , around] = nodesAt(ownTree, declaration.start)
    const name = sliceOf(ownText, nameNode)
    const isClassMethod =
      /^__(?:init_subclass|class_getitem)__$/.test(name) ||
      decoratorsOf(ownText, around).some((one) => one.name === "classmethod")
    const needsInstance = declaration.list.receivers.length > 0 && !isClassMethod
    /** The calls that pass their receiver as an argument if what stands before the dot is a class. */
    const questions: Array<{
      readonly file: string
      readonly offset: number
      readonly name: string
      readonly call: Call & Site
    }> = []

    const sitesAt = (place: Named, text: string, root: SyntaxNode): Array<Site> => {
      const only = (kind: "name" | "value"): Array<Site> => [{ ...place, kind }]
      const all = nodesAt(root, place.start)
      const [token, parent] = all
      if (token?.type !== "identifier") {
        const target = childAt(
          all.find(({ type }) => type.endsWith("assignment") || type === "call"),
          "left"
        )
        const isTyped = all.some(({ type }) => type === "type" || type === "comment")
        return only(
          isTyped || sliceOf(text, target) === "__all__" || /^__all__\b/.test(sliceOf(text, all.at(-2)))
            ? "name"
            : "value"
        )
      }
      if (token.field === "name" && parent?.type === "function_definition") {
        const found = declarationOf(place.file, syntaxOf(project, place.file), all.slice(1))
        return found ? [{ ...found, ...place }] : only("value")
      }
      if (token.field === "name" && parent?.type === "class_definition") {
        const unknown = unknownDecoratorsOf(syntaxOf(project, place.file), all[2])
        return [
          ...unknown.map(({ start }): Site => ({ ...place, start, end: start + 1, kind: "value" })),
          ...ownConstructions(place, syntaxOf(project, place.file), root, parent)
        ]
      }
      const isClass = declaration.isConstructor === true && sliceOf(text, token) !== name
      let nodes = token.field === "attribute" ? all.slice(1) : all
      while (
        nodes[1]?.type === "parenthesized_expression" ||
        (isClass && nodes[0]?.field === "value" && nodes[1]?.type === "subscript")
      )
        nodes = nodes.slice(1)
      if (nodes[0]?.field !== "function") return only(isOnlyNamed(text, nodes, isClass) ? "name" : "value")

      const object = token.field === "attribute" ? childAt(parent, "object") : undefined
      const isSuper = sliceOf(text, childAt(object, "function")) === "super"
      const call = { ...callOf(place, text, nodes.slice(1), isSuper && !declaration.isConstructor), ...place }
      if (call.kind !== "call" || isClass || !needsInstance) return [call]
      // In a class's body, a method is a plain function still.
      if (name === "__new__" || object === undefined) return [withReceiver(call, false)]
      if (isSuper || sliceOf(text, object) === "self") return [call]
      questions.push({ file: place.file, offset: place.start, name: sliceOf(text, token), call })
      return []
    }

    const found = yield* mapFiles([...byFile.keys()], (file) => {
      const places = byFile.get(file) ?? []
      if (!isPython(file)) return places.map((place): Site => ({ ...place, kind: "value" }))
      const text = project.read(file) ?? ""
      const root = file === declaration.file ? ownTree : parse(text)
      return places.flatMap((place) => sitesAt(place, text, root))
    })
    const asked = Array.from(yield* pyright.meanings(project, questions), ([{ call, file }, { isUnbound }]) => {
      const passesSelf = sliceOf(project.read(file) ?? "", call.arguments[0]) === "self"
      return isUnbound ? withReceiver(call, passesSelf && !declaration.isConstructor) : call
    })
    // A base's own `cls(…)` builds this class too, if it is called on it.
    const owner = declaration.isConstructor
      ? childAt(ownerOf(nodesAt(ownTree, declaration.start).slice(1)), "name")
      : undefined
    const heirs = owner ? [{ file: declaration.file, offset: owner.start, name: "__module__" }] : []
    const bases = [...(yield* pyright.meanings(project, heirs)).values()].flatMap(({ owners }) =>
      owners.flat().slice(1)
    )
    const inBases = bases.flatMap(({ file: path, offset }) => {
      const file = project.realPath(project.fileAt(path))
      const text = project.files.has(file) ? (project.read(file) ?? "") : ""
      const root = parse(text)
      const [, base] = nodesAt(root, offset)
      return base
        ? ownConstructions({ file, start: offset, end: offset, isUnsure: true }, syntaxOf(project, file), root, base)
        : []
    })
    return [...found.flat(), ...asked, ...inBases]
  })

  const readings = Effect.fnUntraced(function* ({ file, whole, list }: Declaration, name: string) {
    const { reads, bindings, text } = (yield* pythonSyntax)(project, file)
    const isOwn = (scope: Scope): boolean => scope.kind === "function" && scope.start === whole.start
    const isInside = (scope: Scope | undefined): boolean =>
      scope !== undefined && (isOwn(scope) || isInside(scope.parent))
    const isShadowed = (scope: Scope | undefined): boolean => scope !== undefined && !isOwn(scope) && isInside(scope)
    const isGlobalIn = (scope: Scope | undefined): boolean =>
      scope !== undefined && !isOwn(scope) && (scope.declared.get(name) === "global" || isGlobalIn(scope.parent))
    const own = reads.filter(
      (read) =>
        read.name === name && isInside(read.scope) && !isShadowed(read.bindings[0]?.scope) && !isGlobalIn(read.scope)
    )
    const assigned = bindings.filter((one) => one.name === name && isOwn(one.scope) && one.start >= list.end)
    const [first] = own
    const free = first?.bindings.length === 0 ? [{ file, offset: first.start, name }] : []
    const isUnbound = [...(yield* pyright.meanings(project, free)).values()].some(({ modules }) => modules.length === 0)
    const hasStar = occurrencesOf("import", text, "python").some((at) => /^import\s*\*/.test(text.slice(at, at + 12)))
    return [...own, ...assigned].map(({ start }): Reading => ({ file, start, isUnbound: isUnbound && !hasStar }))
  })

  /** The one member of the list in some code, if that is all of `text` and has no syntax error. */
  const memberIn = (code: string, offset: number, text: string): Answer<SyntaxNode | undefined> =>
    Effect.map(parser, (parse) => {
      const nodes = nodesAt(parse(code), offset)
      const at = nodes.findLastIndex(({ type }) => type === "parameters" || type === "argument_list")
      const node = nodes[at - 1]
      const parts = node ? [node] : []
      for (const { children } of parts) parts.push(...children)
      const isSound = ![...parts, ...nodes].some(
        ({ type, start, end }) => type === "ERROR" || (start === end && type !== "block")
      )
      return node?.end === offset + text.length && isSound ? node : undefined
    })

  return {
    style: LIST_STYLE,
    hasKeywords: true,
    passOn: ({ prefix, name }) => prefix + name,
    declarationAt: ({ file, start }) =>
      Effect.zipWith(parser, pythonSyntax, (parse, syntaxOf) => {
        const syntax = syntaxOf(project, file)
        return declarationOf(file, syntax, nodesAt(parse(syntax.text), start).slice(1))
      }),
    parameter: (text) => {
      const code = `def f(${text}\n): pass`
      return Effect.map(memberIn(code, "def f(".length, text), (node) => {
        const parameter = node && node.type !== "tuple_pattern" ? parameterOf(code, node) : undefined
        return parameter && (/^[*/]$/.test(text) || faultOfName("python", parameter.name, false) === undefined)
          ? parameter
          : undefined
      })
    },
    isArgument: (text) =>
      Effect.map(
        memberIn(`f(${text}\n)`, "f(".length, text),
        (node) => node !== undefined && !/^(?:keyword_argument|named_expression|comment)$/.test(node.type)
      ),
    sites,
    readings
  }
}
