/** The code that may call a definition without naming it: a decorator that registers it, or a base that looks it up. */
import * as Effect from "effect/Effect"
import type { Code } from "../../code/code.ts"
import { Meanings } from "../../code/meanings.ts"
import { isForeign } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import type { Range } from "../../text/offsets.ts"
import { childAt, type SyntaxNode } from "../tree-sitter.ts"
import { codeIn, loadedNodes, treeOf } from "./declarations.ts"
import { sliceOf, unknownDecoratorsOf } from "./parameters.ts"
import type { Pyright } from "./pyright/client.ts"
import { resolverOf } from "./resolver.ts"
import type { Syntax } from "./syntax.ts"

/** These change how a definition is called, and keep it nowhere else. */
const DESCRIBING =
  /^@(?:\w+\.)?(?:(?:cached_|abstract)?property|[gs]etter|deleter|unique|singledispatch(?:method)?)\s*$|^@attrs?\./

const doubtfulDecoratorsOf = (syntax: Syntax, around: SyntaxNode | undefined): Array<Range> =>
  unknownDecoratorsOf(syntax, around).filter(({ start, end }) => !DESCRIBING.test(syntax.text.slice(start, end)))

/** Whether a function only defines others and returns one. `depth` levels of those run on loading too. */
const onlyWraps = (syntax: Syntax, node: SyntaxNode, depth: number): boolean =>
  codeIn(childAt(node, "body") ?? node).every((statement) => {
    const definition = childAt(statement, "definition") ?? statement
    if (definition.type === "function_definition")
      return doubtfulDecoratorsOf(syntax, statement).length === 0 && (depth === 0 || onlyWraps(syntax, definition, 0))
    const isStep = /^(?:return|expression)_statement$/.test(statement.type)
    return (
      isStep && !loadedNodes(statement).some(({ type }) => /^(?:call|attribute|subscript|augmented_\w+)$/.test(type))
    )
  })

/** The decorators of a definition that may register it. */
export const registeringDecorators = Effect.fnUntraced(function* (
  code: Code,
  file: string,
  around: SyntaxNode | undefined
) {
  const [resolver, treeIn] = [yield* resolverOf(code.project), yield* treeOf]
  const syntax = resolver.syntaxOf(file)
  return yield* Effect.filter(
    doubtfulDecoratorsOf(syntax, around),
    Effect.fnUntraced(function* ({ start }) {
      const expression = around?.children.find((node) => node.start === start)?.children[0]
      const factory = childAt(expression, "function")
      const [meaning, other] = yield* new Meanings(code).ofName(file, sliceOf(syntax.text, factory ?? expression))
      if (!meaning?.isOwn || other) return true
      const home = resolver.syntaxOf(meaning.file)
      const definition = treeIn(code.project, meaning.file).children.find(
        (node) => node.type === "function_definition" && sliceOf(home.text, childAt(node, "name")) === meaning.name
      )
      return !definition || !onlyWraps(home, definition, factory ? 1 : 0)
    })
  )
})

/** The standard library comes as stubs. These of its modules call methods by built names, such as `visit_Name`. */
const DISPATCHING =
  /^(?:ast|cmd|http\/server|urllib\/request|xmlrpc\/server|reprlib|pydoc|smtpd|email\/generator)\.pyi$/

const LOOKS_UP = /\b(?:getattr|hasattr|getmembers|attrgetter|dir|vars)\(|__dict__|__init_subclass__|metaclass=/

const mayLookUp = (project: Project, absolute: string): boolean => {
  const file = project.fileAt(absolute)
  const [, standard] = file.split("/typeshed-fallback/stdlib/")
  if (standard !== undefined) return DISPATCHING.test(standard)
  return isForeign(file) && (file.endsWith(".pyi") || LOOKS_UP.test(project.read(file) ?? ""))
}

/** The bases of a class, if one is not found or is a library's that may look members up by their names. */
export const dispatchingBases = Effect.fnUntraced(function* (
  { project }: Code,
  pyright: Pyright,
  file: string,
  owner: SyntaxNode | undefined
) {
  const [title, bases] = [childAt(owner, "name"), childAt(owner, "superclasses")]
  if (title === undefined || bases === undefined) return []
  const [meaning] = (yield* pyright.meanings(project, [{ file, offset: title.start, name: "" }])).values()
  return meaning?.isUnknown || meaning?.owners.flat().some((base) => mayLookUp(project, base.file)) ? [bases] : []
})
