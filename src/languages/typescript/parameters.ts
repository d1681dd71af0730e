/** The parameter lists and the arguments of TypeScript and JavaScript, and the tags that describe them. */
import * as ts from "typescript/ast"
import type { Place } from "../../code/places.ts"
import {
  type Argument,
  type Call,
  type Declaration,
  isRequired,
  type Parameter,
  type Role,
  textOf
} from "../../code/signatures.ts"
import { quoted } from "../../model/names.ts"
import { lineEnd, lineStart, nextLine, type Range } from "../../text/offsets.ts"
import { isJavaScript } from "./files.ts"
import { decoratorsOf, boundNames, rangeOf } from "./module.ts"
import { namesIn } from "./references.ts"

export type Callable = ts.SignatureDeclaration

export const isWrapper = (
  node: ts.Node
): node is ts.ParenthesizedExpression | ts.NonNullExpression | ts.AssertionExpression | ts.SatisfiesExpression =>
  ts.isParenthesizedExpression(node) ||
  ts.isNonNullExpression(node) ||
  ts.isAssertionExpression(node) ||
  ts.isSatisfiesExpression(node)

export const unwrapped = (node: ts.Node): ts.Node => (isWrapper(node) ? unwrapped(node.expression) : node)

export const bodyOf = (node: Callable): ts.Node | undefined => ("body" in node ? node.body : undefined)

const SPACE = /(?:\s|,|\/\/.*|\/\*[^]*?\*\/)*/y

/** The brackets around parameters or arguments. */
const bracketsOf = (text: string, { pos, end }: Pick<ts.NodeArray<ts.Node>, "pos" | "end">): Range => {
  SPACE.lastIndex = end
  SPACE.test(text)
  return { start: pos - 1, end: SPACE.lastIndex + 1 }
}

const acts = (node: ts.Node): boolean =>
  ts.isCallExpression(node) ||
  ts.isNewExpression(node) ||
  ts.isAwaitExpression(node) ||
  ts.isYieldExpression(node) ||
  ts.isDeleteExpression(node) ||
  ts.isTaggedTemplateExpression(node) ||
  (ts.isBinaryExpression(node) && ts.isAssignmentOperator(node.operatorToken.kind)) ||
  ((ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) &&
    (node.operator === ts.SyntaxKind.PlusPlusToken || node.operator === ts.SyntaxKind.MinusMinusToken))

const natureOf = (expression: ts.Node): Argument["nature"] => {
  const nodes = [expression]
  // A function's body does not run where it stands.
  for (const node of nodes) if (!ts.isFunctionLike(node)) node.forEachChild((child) => void nodes.push(child))
  if (nodes.some(acts)) return "effects"
  return nodes.some((node) => ts.isIdentifier(node) && node.text !== "undefined") ? "variable" : "constant"
}

export const callOf = (
  place: Place,
  node: ts.CallExpression | ts.NewExpression,
  receivers: number,
  isSuper: boolean
): Role => {
  const { file, start } = place
  const all = (node.arguments ?? []).map((one): Argument => ({
    ...rangeOf(one),
    value: rangeOf(one),
    spread: ts.isSpreadElement(one) ? "rest" : undefined,
    nature: natureOf(one)
  }))
  if (all.length < receivers || (receivers > 0 && all[0]?.spread)) return { kind: "value", file, start }
  const range = node.arguments
    ? bracketsOf(node.getSourceFile().text, node.arguments)
    : { start: node.end, end: node.end }
  const list = { ...range, isBare: !node.arguments, receivers: all.slice(0, receivers) }
  return { kind: "call", file, start, list, arguments: all.slice(receivers), isSuper } satisfies Call
}

export const parameterOf = (node: ts.ParameterDeclaration): Parameter & Range => {
  const source = node.getSourceFile()
  const { text } = source
  const { name, initializer, dotDotDotToken } = node
  const range = rangeOf(node)
  // In JavaScript a parameter may have its type from a comment elsewhere.
  const typeEnd = Math.max(
    name.end,
    ...[node.questionToken, node.type].flatMap((one) => (one && one.end <= range.end ? one.end : []))
  )
  return {
    ...range,
    passing: dotDotDotToken ? "rest" : "position",
    prefix: text.slice(range.start, name.getStart()),
    name: ts.isIdentifier(name) ? name.text : "",
    pattern: ts.isIdentifier(name) ? undefined : { text: name.getText(), names: boundNames(name) },
    type: text.slice(name.end, typeEnd),
    value: text.slice(typeEnd, range.end),
    reads:
      initializer && !ts.isFunctionLike(initializer) ? namesIn(source, [initializer]).uses.map((use) => use.name) : []
  }
}

const LITERAL_TYPES: ReadonlyArray<readonly [RegExp, string]> = [
  [/^(?:true|false)$/, "boolean"],
  [/^-?[\d.][\d._]*$/, "number"],
  [/^(["'`])(?:(?!\1).)*\1$/, "string"]
]

/** A signature without a body has no defaults and no modifiers. */
const withoutBody = (one: Parameter, isFollowed: boolean): Parameter | undefined => {
  const plain = { ...one, prefix: one.passing === "rest" ? "..." : "", value: "" }
  if (one.value === "") return plain
  const value = one.value.replace(/^\s*=\s*/, "")
  const type = one.type.replace(/^\s*:\s*/, "") || LITERAL_TYPES.find(([form]) => form.test(value))?.[1]
  if (type === undefined) return undefined
  return { ...plain, type: isFollowed ? `: ${type.includes("=>") ? `(${type})` : type} | undefined` : `?: ${type}` }
}

const printerFor =
  (file: string, hasBody: boolean): Declaration["print"] =>
  (parameters) => {
    if (isJavaScript(file))
      return parameters.map((one) => textOf({ ...one, type: "", prefix: one.passing === "rest" ? "..." : "" }))
    const all = parameters.map((one, at) => (hasBody ? one : withoutBody(one, parameters.slice(at).some(isRequired))))
    const untyped = parameters[all.indexOf(undefined)]
    return untyped
      ? { fault: `It can have no default, so ${quoted(untyped.name)} needs a type.` }
      : all.flatMap((one) => (one ? textOf(one) : []))
  }

/** The `@param` tags above a function, each with the text that goes if it does. */
const tagsOf = (node: Callable): Array<Range & { readonly path: string }> => {
  const { text } = node.getSourceFile()
  let holder: ts.Node = node
  while (!holder.jsDoc?.length && !ts.isStatement(holder) && !ts.isClassElement(holder) && !ts.isTypeElement(holder)) {
    if (ts.isObjectLiteralElement(holder) || ts.isSourceFile(holder)) break
    holder = holder.parent
  }
  const comment = holder.jsDoc?.at(-1)
  if (comment === undefined || !ts.isJSDoc(comment)) return []
  const tags = [...(comment.tags ?? [])]
  const close = comment.end - "*/".length
  return tags.flatMap((tag, at) => {
    if (!ts.isJSDocParameterTag(tag)) return []
    const start = text.indexOf("@", tag.pos)
    const next = tags[at + 1]
    const limit = next ? text.indexOf("@", next.pos) : close
    const end = start + text.slice(start, limit).replace(/(?:\s*\n[ \t]*\*?)*\s*$/, "").length
    const isAlone = /^[ \t*]*$/.test(text.slice(lineStart(text, start), start)) && lineEnd(text, end) < limit
    const spaces = /^[ \t]*/.exec(text.slice(end, limit))?.[0].length ?? 0
    const range = isAlone ? { start: lineStart(text, start), end: nextLine(text, end) } : { start, end: end + spaces }
    return { ...range, path: tag.name.getText() }
  })
}

const argumentReadsIn = (node: Callable): Array<Range> => {
  const found: Array<Range> = []
  const visit = (child: ts.Node): void => {
    const isProperty = ts.isPropertyAccessExpression(child.parent) && child.parent.name === child
    const isKey = ts.isPropertyAssignment(child.parent) && child.parent.name === child
    if (ts.isIdentifier(child) && child.text === "arguments" && !isProperty && !isKey) found.push(rangeOf(child))
    if (ts.isArrowFunction(child) || !ts.isFunctionLike(child)) child.forEachChild(visit)
  }
  if (!ts.isArrowFunction(node) && node.getText().includes("arguments")) node.forEachChild(visit)
  return found
}

/** The members that the language looks up by name, and calls in its own way. */
const IMPLICIT = /^(?:toString|toJSON|valueOf|then|handleEvent)$/

/** `name` is what declares the function, and `fixed` are the places that tie it to another type. */
export const declarationOf = (
  file: string,
  name: ts.Node,
  start: number,
  node: Callable,
  fixed: ReadonlyArray<ts.Node>
): Declaration => {
  const { text } = node.getSourceFile()
  const all = node.parameters.map(parameterOf)
  const receivers = all.slice(0, all[0]?.name === "this" ? 1 : 0)
  const parameters = all.slice(receivers.length)
  const [first] = all
  const isBare = ts.isArrowFunction(node) && first !== undefined && /^\s*=>/.test(text.slice(first.end, node.end))
  const isConstructor = ts.isConstructorDeclaration(node)
  const decorators = decoratorsOf(isConstructor ? node.parent : name.parent)
  const isImplicit = ts.isMethodDeclaration(node) && IMPLICIT.test(name.getText())
  const tags = tagsOf(node)
  const roots = [...new Set(tags.map(({ path }) => path.replace(/[.[].*/, "")))]
  const hasBody = bodyOf(node) !== undefined
  return {
    kind: "declaration",
    file,
    start,
    whole: rangeOf(node),
    isConstructor,
    list: {
      ...(isBare ? { start: first.start, end: first.end } : bracketsOf(text, node.parameters)),
      isBare,
      receivers
    },
    parameters,
    hasBody,
    argumentReads: argumentReadsIn(node),
    handedOver: [...decorators, ...fixed, ...(isImplicit ? [name] : [])].map(rangeOf),
    docsOf: (indices) => {
      // The tag of a pattern has a name of its own, and is known by its position.
      const unnamed = (at: number): string | undefined =>
        parameters.some((one) => one.name === roots[at]) ? undefined : roots[at]
      const names = indices.map((at) => parameters[at]?.name || unnamed(at))
      return tags.filter(({ path }) => names.includes(path.replace(/[.[].*/, "")))
    },
    print: printerFor(file, hasBody)
  }
}
