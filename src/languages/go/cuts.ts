/** What it takes to delete Go's declarations. */
import * as Effect from "effect/Effect"
import type { Answer, Code, Cut, Use } from "../../code/code.ts"
import { CALLED_BY_NAME, OVERRIDES, RUNS_CODE } from "../../code/cuts.ts"
import { graphOf } from "../../code/graph.ts"
import { withSpans } from "../../code/import-edits.ts"
import { isForeign } from "../../code/paths.ts"
import { linesOf } from "../../code/places.ts"
import type { Client } from "../../node/lsp/client.ts"
import { Document } from "../../node/lsp/document.ts"
import type { CodeSymbol } from "../../syntax/symbols/symbol.ts"
import { deletions, insertion, lineDeletions } from "../../text/layout.ts"
import { removeBareMembers } from "../../text/lists.ts"
import type { Span } from "../../text/splice.ts"
import { childAt, nodesAt, type SyntaxNode, withParser } from "../tree-sitter.ts"

/** The methods that the standard library looks up by name, with no use in the project to show for it. */
export const IMPLICIT = /^(?:String|GoString|Error|Unwrap|Is|As|(?:Unm|M)arshal(?:JSON|Text|Binary|XML|YAML))$/

const parser = withParser("go", (parse) => parse)

const namesIn = ({ children }: SyntaxNode): Array<SyntaxNode> => children.filter(({ field }) => field === "name")

const valuesIn = (spec: SyntaxNode): Array<SyntaxNode> =>
  childAt(spec, "value")?.children.filter(({ type }) => type !== "comment") ?? []

const runsCode = (text: string, node: SyntaxNode): boolean =>
  node.type === "call_expression" ||
  (node.type === "unary_expression" && text.startsWith("<-", node.start)) ||
  (node.type !== "func_literal" && node.children.some((child) => runsCode(text, child)))

const obstacleOf = (text: string, { name, kind, decorators }: CodeSymbol, spec: SyntaxNode): string | undefined => {
  if (spec.type === "var_spec" && valuesIn(spec).some((value) => runsCode(text, value))) return RUNS_CODE
  const isLinked = decorators.some(({ start }) => /^\/\/(?:export|go:linkname|go:wasmexport) /.test(text.slice(start)))
  const isEntry = name === "init" || (name === "main" && /^package main\b/m.test(text))
  const isImplicit = kind === "method" && IMPLICIT.test(name.slice(name.indexOf(".") + 1))
  return isLinked || isEntry || (isImplicit && spec.type === "method_declaration") ? CALLED_BY_NAME : undefined
}

/** The spans for a name of `spec`, if more than the removal of that spec's lines. */
const spansOf = (
  text: string,
  { comments }: CodeSymbol,
  [name, spec, group, outer]: ReadonlyArray<SyntaxNode>,
  isGone: (name: SyntaxNode) => boolean
): Array<Span> | undefined => {
  if (!name || !spec || !group || !/_spec$|^type_alias$|^field_declaration$/.test(spec.type)) return undefined
  const names = namesIn(spec)
  const specs = group.children.filter(({ type }) => type !== "comment")
  const stays = (one: SyntaxNode): boolean => namesIn(one).some((each) => !isGone(each))
  const declaration = group.type === "var_spec_list" ? outer : group
  const isGroup = spec.type !== "field_declaration" && declaration !== undefined && text[declaration.end - 1] === ")"
  if (isGroup && /^\w+\s*\(/.test(text.slice(declaration.start)) && !specs.some(stays)) {
    return specs.flatMap(namesIn)[0] === name ? groupRemoval(text, declaration) : []
  }
  // A constant without a value repeats the one above it, and `iota` counts the lines above.
  const later = spec.type === "const_spec" ? specs.slice(specs.indexOf(spec) + 1) : []
  const dependsOnPlace = (one: SyntaxNode): boolean =>
    !childAt(one, "value") || /\biota\b/.test(text.slice(one.start, one.end))
  const isRepeated = (one: SyntaxNode): boolean => {
    const source = specs.slice(0, specs.indexOf(one) + 1).findLast((each) => childAt(each, "value"))
    return source !== undefined && (source.start <= spec.start || dependsOnPlace(source))
  }
  const values = valuesIn(spec)
  const isPaired = values.length === names.length || (values.length === 0 && spec.type !== "const_spec")
  const isNeeded = later.some((one) => stays(one) && dependsOnPlace(one) && isRepeated(one))
  if (isNeeded || (stays(spec) && !isPaired)) {
    const remark = /^[ \t]*\/\/[^\r\n]*/.exec(text.slice(spec.end))?.[0] ?? ""
    const notes =
      !stays(spec) && names[0] === name ? [comments, { start: spec.end, end: spec.end + remark.length }] : []
    return [
      { start: name.start, end: name.end, text: "_" },
      ...deletions(notes.filter(({ start, end }) => start < end))
    ]
  }
  if (!stays(spec)) return undefined
  const gone = new Set([names, values].flatMap((list) => list.filter((_, at) => isGone(names[at] ?? name))))
  return names.find(isGone) === name ? [names, values].flatMap((list) => removeBareMembers(list, gone)) : []
}

/** A group's lines, with its comment and the blank line above. */
const groupRemoval = (text: string, { start, end }: SyntaxNode): Array<Span> => {
  const lead = /(?<=\n)(?:\r?\n)?(?:[ \t]*\/\/.*\r?\n)*[ \t]*$/.exec(text.slice(0, start))?.index ?? start
  return lineDeletions(text, [{ start: lead, end }])
}

/** The literals without keys and the conversions that depend on a struct's fields. One more field makes each an error. */
const positionalUses = Effect.fnUntraced(function* (code: Code, file: string, field: SyntaxNode) {
  const { project } = code
  const files = [file, ...(yield* graphOf(code)?.dependants([file]) ?? Effect.succeed([])).map((one) => one.file)]
  const trial = code.of(withSpans(project, [{ file, ...insertion(field.start, "_ struct{}; ") }]))
  return [...(yield* trial.check(files)).values()]
    .flatMap(({ errors }) => errors)
    .filter((error) => /^Invalid(?:StructLit|Conversion)$/.test(error.code) || error.message.includes("_ struct{}"))
    .map((error): Use => {
      const start = linesOf(project, error.file).start(error.line - 1) + error.column - 1
      return { file: error.file, start, end: start + 1, kind: "use" }
    })
})

export const cutsOf = Effect.fnUntraced(function* (
  code: Code,
  serve: <A>(work: (client: Client) => Answer<A>) => Answer<A>,
  file: string,
  symbols: ReadonlyArray<CodeSymbol>
) {
  const { project } = code
  const text = project.read(file) ?? ""
  const root = (yield* parser)(text)
  const starts = new Set(symbols.map(({ nameRange }) => nameRange.start))
  const cuts: Array<Cut> = []
  for (const symbol of symbols) {
    const { name, nameRange } = symbol
    const around = nodesAt(root, nameRange.start)
    const [, spec = root] = around
    const position = new Document(file, text).positionAt(nameRange.start)
    const met =
      spec.type === "method_declaration"
        ? yield* serve((client) => client.locations("implementation", file, position))
        : []
    cuts.push({
      obstacle: met.some((one) => isForeign(one.file)) ? OVERRIDES : obstacleOf(text, symbol, spec),
      spans: spansOf(text, symbol, around, ({ start }) => starts.has(start)),
      uses: spec.type === "field_declaration" ? yield* positionalUses(code, file, spec) : [],
      isPrivate: name.split(".").some((part) => !/^\p{Lu}/u.test(part))
    })
  }
  return cuts
})
