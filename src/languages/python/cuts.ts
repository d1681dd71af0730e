/** What it takes to delete Python's definitions and assignments. */
import * as Effect from "effect/Effect"
import type { Code, Cut, Use } from "../../code/code.ts"
import { CALLED_BY_NAME, RUNS_CODE } from "../../code/cuts.ts"
import type { CodeSymbol } from "../../syntax/symbols/symbol.ts"
import { removeBareMembers } from "../../text/lists.ts"
import { contains, type Range } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import { childAt, nodesAt, type SyntaxNode } from "../tree-sitter.ts"
import { dispatchingBases, registeringDecorators } from "./callers.ts"
import { codeIn, loadedNodes, treeOf } from "./declarations.ts"
import type { Pyright } from "./pyright/client.ts"

/** A symbol, with the syntax around its name. */
interface Declared {
  readonly symbol: CodeSymbol
  readonly name: string
  readonly statement: SyntaxNode
  /** The block or module that holds the statement. */
  readonly block: SyntaxNode
  /** The class of which it is a member, with its decorators. */
  readonly owner: { readonly node: SyntaxNode; readonly whole: SyntaxNode; readonly header: string } | undefined
}

const declaredIn = (text: string, root: SyntaxNode, symbol: CodeSymbol): Declared => {
  const { start, end } = symbol.nameRange
  const around = nodesAt(root, start)
  const depth = around.findIndex(({ type }) => type === "block" || type === "module")
  const [node, outer] = around.slice(depth).filter(({ type }) => type.endsWith("_definition"))
  const from = outer?.type === "decorated_definition" && childAt(outer, "definition") === node ? outer : node
  const header = text.slice(from?.start, childAt(node, "body")?.start)
  return {
    symbol,
    name: text.slice(start, end),
    statement: around[depth - 1] ?? root,
    block: around[depth] ?? root,
    owner: node?.type === "class_definition" ? { node, whole: from ?? node, header } : undefined
  }
}

const assignmentIn = ({ type, children: [first] }: SyntaxNode): SyntaxNode | undefined =>
  type === "expression_statement" && first?.type === "assignment" ? first : undefined

/** The targets of `a = b = 1`, and then its value. */
const chainOf = (node: SyntaxNode | undefined): Array<SyntaxNode | undefined> =>
  node?.type === "assignment" ? [childAt(node, "left"), ...chainOf(childAt(node, "right"))] : [node]

const isField = (text: string, statement: SyntaxNode): boolean => {
  const type = childAt(assignmentIn(statement), "type")
  return type !== undefined && !/\b(?:ClassVar|KW_ONLY)\b/.test(text.slice(type.start, type.end))
}

const obstacleOf = (text: string, { name, statement, block, owner }: Declared): string | undefined => {
  const value = chainOf(assignmentIn(statement)).at(-1)
  if (value && loadedNodes(value).some(({ type }) => /^(?:call|await|named_expression)$/.test(type))) return RUNS_CODE
  if ((owner ? /^__\w+__$|^_[a-z_]+[a-z]_$/ : /^__(?:all|getattr|dir|path)__$/).test(name)) return CALLED_BY_NAME
  if (owner === undefined || assignmentIn(statement) === undefined) return undefined
  if (/\bNamedTuple\b/.test(owner.header) && isField(text, statement)) return "is a position in a tuple"
  const isCounted = (later: SyntaxNode): boolean =>
    later.start > statement.start && !!assignmentIn(later) && /\bauto\(\)/.test(text.slice(later.start, later.end))
  return block.children.some(isCounted) ? "bears on the values that auto() gives below it" : undefined
}

/** The spans that take some names out of an assignment, which are none if it binds no others. Nothing if that cannot be done. */
const partialSpans = (
  text: string,
  statement: SyntaxNode,
  isGone: (name: Range) => boolean
): Array<Span> | undefined => {
  const chain = chainOf(assignmentIn(statement)).filter((node) => node !== undefined)
  const [value, targets] = [chain.at(-1), chain.slice(0, Math.max(1, chain.length - 1))]
  const isSpent = (target: SyntaxNode): boolean =>
    /pattern/.test(target.type) ? codeIn(target).every(isSpent) : target.type === "identifier" && isGone(target)
  const [first] = targets
  if (first === undefined || value === undefined || targets.every(isSpent)) return []
  const split = targets.filter((target) => /pattern/.test(target.type) && !isSpent(target))
  if (split.length === 0) return removeBareMembers(chain, new Set(targets.filter(isSpent)))
  const [names, values] = [codeIn(first), /^(?:expression_list|tuple)$/.test(value.type) ? codeIn(value) : []]
  const isPlain = names.every(({ type }) => type === "identifier") && !values.some(({ type }) => /splat/.test(type))
  if (targets.length > 1 || names.length !== values.length || !isPlain) return undefined
  const gone = new Set([names, values].flatMap((list) => list.filter((_, at) => isSpent(names[at] ?? first))))
  // With one pair left, a comma at the end of only one side would make that a tuple.
  const endsInComma = ({ children, end }: SyntaxNode): boolean => text.slice(children.at(-1)?.end, end).includes(",")
  if (gone.size === 2 * (names.length - 1) && endsInComma(first) !== endsInComma(value)) return undefined
  return [names, values].flatMap((list) => removeBareMembers(list, gone))
}

const MAKES_CONSTRUCTOR = /@[\w.]*\b(?:dataclass|define|frozen|mutable|attr\.s|attrs)\b|\bStruct\b/

/** The calls and patterns that reach a dataclass's field by its position, or reach one that would move up. */
const positionalUses = Effect.fnUntraced(function* (code: Code, file: string, { statement, block, owner }: Declared) {
  const { project } = code
  const text = project.read(file) ?? ""
  if (!owner || !MAKES_CONSTRUCTOR.test(owner.header) || !isField(text, statement)) return []
  const position = block.children.filter((one) => one.start < statement.start && isField(text, one)).length
  const treeIn = yield* treeOf
  const found: Array<Use> = []
  const reaches = (call: SyntaxNode | undefined): boolean => {
    const given =
      call?.type === "class_pattern" ? codeIn(call).slice(1) : codeIn(childAt(call, "arguments") ?? statement)
    const unnamed = given.filter(
      (one) => !/^(?:keyword|dictionary)_/.test((one.type === "case_pattern" ? (one.children[0] ?? one) : one).type)
    )
    return unnamed.length > position || unnamed.some(({ type }) => type === "list_splat")
  }
  // The list grows as it is walked, since an heir takes the same arguments first.
  const classes = [{ file, node: owner.node }]
  for (const { file: holder, node } of classes) {
    const source = project.read(holder) ?? ""
    const { start, end } = childAt(node, "name") ?? node
    const own = Array.from(
      source.slice(end, node.end).matchAll(/\b(?:cls|__class__|type\(self\))\(/g),
      ({ index, 0: callee }) => ({
        file: holder,
        start: end + index + callee.length - 2,
        end: end + index + callee.length - 1
      })
    )
    const { uses } = yield* code.uses({ file: holder, offset: start, name: source.slice(start, end) })
    for (const use of [...uses.filter(({ kind }) => kind === "use"), ...own]) {
      const around = nodesAt(treeIn(project, use.file), use.start)
      const call = around.find((one) => /^(?:call|class_pattern)$/.test(one.type) && one.children[0]?.end === use.end)
      if (call && reaches(call)) found.push({ ...use, kind: "use" })
      const heir = around[around.findIndex(({ field }) => field === "superclasses") + 1]
      if (heir?.type === "class_definition" && !classes.some((one) => one.node === heir)) {
        classes.push({ file: use.file, node: heir })
      }
    }
  }
  return found
})

export const cutsOf = Effect.fnUntraced(function* (
  code: Code,
  pyright: Pyright,
  file: string,
  symbols: ReadonlyArray<CodeSymbol>
) {
  const text = code.project.read(file) ?? ""
  const root = (yield* treeOf)(code.project, file)
  const starts = new Set(symbols.map(({ nameRange }) => nameRange.start))
  const all = symbols.map((symbol) => declaredIn(text, root, symbol))
  const partsOf = ({ statement }: Declared) => partialSpans(text, statement, ({ start }) => starts.has(start))
  const whole = all.filter((one) => partsOf(one)?.length === 0)

  const spansOf = (one: Declared): ReadonlyArray<Span> | undefined => {
    const isFirst = all.find(({ statement }) => statement === one.statement) === one
    if (!whole.includes(one)) return isFirst ? partsOf(one) : []
    const statements = codeIn(one.block)
    const isGone = (statement: SyntaxNode): boolean =>
      whole.some((other) => other.statement === statement || contains(other.symbol.code, statement))
    if (one.block === root || statements[0] !== one.statement || !statements.every(isGone)) return undefined
    // A block cannot be empty. What shares the first statement's line is taken with it.
    const line = whole.filter(({ symbol }) => symbol.from <= one.symbol.to - 1 && symbol.to > one.symbol.from)
    const end = Math.max(...line.map(({ symbol }) => symbol.code.end))
    const rest = /^[ \t]*#[^\r\n]*/.exec(text.slice(end))?.[0] ?? ""
    return isFirst ? [{ start: one.symbol.comments.start, end: end + rest.length, text: "pass" }] : []
  }

  const cuts: Array<Cut> = []
  for (const one of all) {
    const isTaken = cuts.some(({ spans }) =>
      spans?.some((span) => span.text !== "" && contains(span, one.symbol.nameRange))
    )
    const reaching = one.name.startsWith("__") ? undefined : one.owner
    const bases = yield* dispatchingBases(code, pyright, file, reaching?.node)
    cuts.push({
      obstacle: obstacleOf(text, one) ?? (partsOf(one) ? undefined : "is unpacked together with other names"),
      spans: isTaken ? [] : spansOf(one),
      uses: [
        ...(yield* positionalUses(code, file, one)),
        ...bases.map(({ start, end }): Use => ({ file, start, end, kind: "unsure" }))
      ],
      decorators: [
        ...(yield* registeringDecorators(code, file, assignmentIn(one.statement) ? undefined : reaching?.whole)),
        ...(yield* registeringDecorators(code, file, one.statement))
      ],
      isPrivate: /(?:^|\.)_(?!_\w+__$)/.test(one.symbol.name)
    })
  }
  return cuts
})
