/** What each use of a function does with it in Python. */
import * as Effect from "effect/Effect"
import type { Answer, Code } from "../../code/code.ts"
import { faultOfName, occurrencesOf } from "../../code/names.ts"
import type { Call, Declaration, Named, Reading, Signatures, Site } from "../../code/signatures.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { groupBy } from "../../model/group.ts"
import { childAt, nodesAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import { namelessConstructions } from "./constructions.ts"
import { callOf, declarationOf, decoratorsOf, parameterOf, sliceOf, unknownDecoratorsOf } from "./parameters.ts"
import type { Pyright } from "./pyright/client.ts"
import { isPython } from "./resolver.ts"
import { LIST_STYLE } from "./statements.ts"
import { codeIn, pythonSyntax, type Scope } from "./syntax.ts"

const parser = withParser("python", (parse) => parse)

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
  // A union of classes cannot be called.
  if (isClass && parent?.type === "binary_operator") return true
  if (node?.field === "condition" || /^(?:comparison_operator|not_operator|assert_statement)$/.test(parent?.type ?? ""))
    return true
  const [holder, call] = nodes
    .slice(1)
    .filter(({ type }) => !/^(?:tuple|parenthesized_expression|as_pattern)$/.test(type))
  if (holder?.type === "argument_list" && INSPECTING.test(sliceOf(text, childAt(call, "function"))))
    return isClass || sliceOf(text, childAt(call, "function")) === "callable"
  const isTypeArgument =
    holder?.type === "subscript" &&
    /^(?:\w+\.)?(?:[A-Z]\w*[a-z]\w*|list|dict|set|tuple|type)$/.test(sliceOf(text, childAt(holder, "value")))
  return isClass && (holder?.field === "superclasses" || holder?.type === "except_clause" || isTypeArgument)
}

/** The built-in functions that reach their caller's variables by name. */
const REFLECTING = /^(?:locals|vars|eval|exec)$/

/** The functions that copy or show a whole mapping, whichever keys it has. */
const SHOWING = /^(?:dict|list|sorted|len|str|repr|print|pprint|json\.dumps)$|\.(?:copy|items|keys|values)$/

/** How a call of one of `REFLECTING` may get at a variable. `nodes` are the callee and those around it. */
const lookupOf = (text: string, nodes: ReadonlyArray<SyntaxNode>, name: string): Reading["lookup"] => {
  const [callee, call, holder, outer] = nodes
  const argumentsOf = (node: SyntaxNode | undefined) => codeIn(childAt(node, "arguments"))
  const byString = (node: SyntaxNode | undefined): Reading["lookup"] => {
    const isPlain = node?.type === "string" && !node.children.some(({ type }) => type === "interpolation")
    return isPlain && occurrencesOf(name, sliceOf(text, node), "python").length === 0 ? undefined : "likely"
  }
  if (callee?.field !== "function") return undefined
  const [first, namespace] = argumentsOf(call)
  if (/^(?:eval|exec)$/.test(sliceOf(text, callee))) return namespace ? undefined : byString(first)
  if (first) return undefined
  if (holder?.type === "subscript") return byString(childAt(holder, "subscript"))
  if (holder?.type === "comparison_operator") return byString(holder.children[0])
  if (sliceOf(text, childAt(holder, "attribute")) === "get") return byString(argumentsOf(outer)[0])
  const isShowing = (node: SyntaxNode): boolean =>
    /^(?:argument_list|attribute|tuple|expression_list)$/.test(node.type) ||
    (node.type === "call" && SHOWING.test(sliceOf(text, childAt(node, "function"))))
  return nodes
    .slice(2)
    .find((node) => !isShowing(node))
    ?.type.endsWith("_statement")
    ? "remote"
    : "likely"
}

export const signaturesOf = (
  code: Pick<Code, "project" | "files">,
  pyright: Pyright
): Signatures<Effect.Error<Answer<never>>> => {
  const { project } = code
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

    const classes: Array<Named> = []

    const sitesAt = (place: Named, text: string, root: SyntaxNode): Array<Site> => {
      const only = (kind: "name" | "value"): Array<Site> => [{ ...place, kind }]
      const all = nodesAt(root, place.start)
      const [token, parent] = all
      if (token?.type !== "identifier") {
        const target = childAt(
          all.find(({ type }) => type.endsWith("assignment") || type === "call"),
          "left"
        )
        const callee = childAt(
          all.find(({ type }) => type === "call"),
          "function"
        )
        const isTyped =
          all.some(({ type }) => type === "type" || type === "comment") ||
          /(?:^|\.)(?:cast|TypeVar|NewType)$/.test(sliceOf(text, callee))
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
        classes.push(place)
        const values = unknown.map(({ start }): Site => ({ ...place, start, end: start + 1, kind: "value" }))
        return [{ ...place, kind: "name", isClass: true }, ...values]
      }
      const isClass = declaration.isConstructor === true && sliceOf(text, token) !== name
      let nodes = token.field === "attribute" ? all.slice(1) : all
      while (
        nodes[1]?.type === "parenthesized_expression" ||
        (isClass && nodes[0]?.field === "value" && nodes[1]?.type === "subscript")
      )
        nodes = nodes.slice(1)
      const isAllocated =
        isClass &&
        name === "__init__" &&
        nodes[1]?.type === "argument_list" &&
        sliceOf(text, childAt(nodes[2], "function")).endsWith(".__new__")
      if (isAllocated) return only("name")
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
    const nameless = declaration.isConstructor ? yield* namelessConstructions(code, pyright, classes) : []
    return [...found.flat(), ...asked, ...nameless]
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
    const seesOwn = (scope: Scope | undefined): boolean =>
      scope !== undefined && (isOwn(scope) || (scope.kind === "comprehension" && seesOwn(scope.parent)))
    const dynamic = reads.filter(
      (read) => REFLECTING.test(read.name) && read.bindings.length === 0 && seesOwn(read.scope)
    )
    const root = dynamic.length > 0 ? (yield* parser)(text) : undefined
    return [
      ...[...own, ...assigned].map(({ start }): Reading => ({ file, start, isUnbound: isUnbound && !hasStar })),
      ...dynamic.flatMap(({ start }): Reading | Array<Reading> => {
        const lookup = root && lookupOf(text, nodesAt(root, start), name)
        return lookup ? { file, start, isUnbound: false, lookup } : []
      })
    ]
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
