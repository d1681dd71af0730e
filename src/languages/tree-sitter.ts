/** Syntax trees of Python and Go. The build copies tree-sitter and the two grammars to `dist/grammars`. */
import { createRequire } from "node:module"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import type { Parser, TreeCursor } from "web-tree-sitter"
import { type Answer, LanguageServerError } from "../code/code.ts"
import { lowerBound } from "../model/group.ts"
import { Recent } from "../model/recent.ts"
import type { Range } from "../text/offsets.ts"

/** A named node. It is a plain copy, since tree-sitter's own trees must be freed by hand. */
export interface SyntaxNode extends Range {
  readonly type: string
  /** Its role in its parent, such as "name" or "body". */
  readonly field: string | null
  readonly children: ReadonlyArray<SyntaxNode>
}

/** Text with syntax errors has a tree too. `offset` is added to every range, for code that stands in a string. */
export type Parse = (text: string, offset?: number) => SyntaxNode

export const childAt = (node: SyntaxNode | undefined, field: string): SyntaxNode | undefined =>
  node?.children.find((child) => child.field === field)

/** The nodes around an offset, the innermost first. */
export const nodesAt = (root: SyntaxNode, offset: number): Array<SyntaxNode> => {
  const nodes = []
  for (
    let node: SyntaxNode | undefined = root;
    node && node.start <= offset;
    node = node.children[lowerBound(node.children, ({ end }) => end, offset + 1)]
  ) {
    nodes.push(node)
  }
  return nodes.reverse()
}

/** A text with "..." in place of each of some ranges, which are in order. */
export const textWithout = (text: string, ranges: ReadonlyArray<Range>): string =>
  [...ranges, { start: text.length }].map(({ start }, at) => text.slice(ranges[at - 1]?.end ?? 0, start)).join("...")

/** A loop, since generated code may be nested more deeply than the call stack allows. */
const copyTree = (cursor: TreeCursor, offset: number): SyntaxNode => {
  const copy = (): SyntaxNode & { readonly children: Array<SyntaxNode> } => ({
    type: cursor.nodeType,
    field: cursor.currentFieldName,
    start: cursor.startIndex + offset,
    end: cursor.endIndex + offset,
    children: []
  })
  const root = copy()
  const parents = cursor.gotoFirstChild() ? [root] : []
  while (parents.length > 0) {
    if (cursor.nodeIsNamed) {
      const node = copy()
      parents.at(-1)?.children.push(node)
      if (cursor.gotoFirstChild()) {
        parents.push(node)
        continue
      }
    }
    while (!cursor.gotoNextSibling() && cursor.gotoParent()) parents.pop()
  }
  return root
}

const parseWith = (parser: Parser, text: string, offset: number): SyntaxNode => {
  const tree = parser.parse(text)
  if (tree === null) throw new Error("The parser has no language.")
  const cursor = tree.walk()
  try {
    return copyTree(cursor, offset)
  } finally {
    cursor.delete()
    tree.delete()
  }
}

/** Several readers want the tree of one text in turn. A tree takes about fifteen times the memory of its text. */
const MAX_KEPT_CHARS = 1_500_000

type Library = typeof import("web-tree-sitter")

const shipped = (file: string): string => createRequire(import.meta.url).resolve(`#grammars/${file}`)

const start = async (): Promise<Library> => {
  const library: Library = await import(pathToFileURL(shipped("web-tree-sitter.js")).href)
  await library.Parser.init()
  return library
}

let runtime: Promise<Library> | undefined

const load = async (grammar: string): Promise<Parse> => {
  const { Language, Parser } = await (runtime ??= start())
  const language = await Language.load(shipped(`${grammar}.wasm`))
  const parser = new Parser().setLanguage(language)
  const trees = new Recent<string, SyntaxNode>(MAX_KEPT_CHARS)
  return (text, offset = 0) =>
    offset > 0
      ? parseWith(parser, text, offset)
      : (trees.get(text) ?? trees.keep(text, parseWith(parser, text, 0), text.length))
}

/** Gives what `make` builds on a grammar's parser. Both are made on first use, and once for the process. */
export const withParser = <A>(grammar: "python" | "go", make: (parse: Parse) => A): Answer<A> => {
  let made: Promise<A> | undefined
  const message = `The grammar of ${grammar} cannot be loaded. Install editset again.`
  return Effect.tryPromise({
    try: () => (made ??= load(grammar).then(make)),
    catch: (cause) => new LanguageServerError({ reason: "unavailable", message, cause })
  })
}
