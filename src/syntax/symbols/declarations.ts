/** From a file's nodes to its symbols: nesting, full names, signatures and overloads. */
import { clip } from "../../text/display/clip.ts"
import { isBlank } from "../../text/lines.ts"
import type { Range } from "../ast-grep.ts"
import { bodyOf, codeEndBefore } from "./body.ts"
import { hasUncertainExtent } from "./parse-errors.ts"
import { type Extent, extentOf, fileHeaderEnd } from "./extent.ts"
import { lastLineOf, type Node, type Parsed, skipSpace } from "./nodes.ts"
import type { CodeSymbol } from "./symbol.ts"

const SIGNATURE_CHARS = { callable: 200, other: 100 }

const CALLABLE = new Set(["function", "method", "constructor"])

export const isCallable = ({ kind }: Pick<CodeSymbol, "kind">): boolean => CALLABLE.has(kind)

interface Branch {
  readonly node: Node
  readonly children: Array<Branch>
}

const sameRange = (a: Range, b: Range): boolean => a.start === b.start && a.end === b.end

/** Several names of one statement have the same range, and are siblings. */
const nest = (nodes: ReadonlyArray<Node>): Array<Branch> => {
  const roots: Array<Branch> = []
  const open: Array<Branch> = []
  for (const node of nodes) {
    const encloses = (outer: Node): boolean => node.end <= outer.end && !(outer.declaration && sameRange(outer, node))
    for (let top = open.at(-1); top && !encloses(top.node); top = open.at(-1)) open.pop()
    const branch = { node, children: [] }
    ;(open.at(-1)?.children ?? roots).push(branch)
    open.push(branch)
  }
  return roots
}

interface Statement extends Branch {
  /** The declaration with its wrappers. */
  readonly range: Range
}

const unwrap = (branches: ReadonlyArray<Branch>, wrapper?: Range): Array<Statement> =>
  branches.flatMap((branch) =>
    branch.node.declaration
      ? [{ node: branch.node, children: branch.children, range: wrapper ?? branch.node }]
      : unwrap(branch.children, wrapper ?? branch.node)
  )

/** A name as a selector has it: without quotes or type arguments, and with dots for `::`. */
const plainName = (source: string): string => {
  if (/^\w+$/.test(source)) return source
  const operator = /^(.*?)\boperator\b\s*(\(\)|[^(]*)/s.exec(source)
  if (operator?.[2]) return `${plainName(operator[1] ?? "")}operator${operator[2].trim().replace(/^\w/, " $&")}`
  if (/^(["'`]).*\1$/s.test(source)) return source.slice(1, -1)
  let name = source
  while (/\w\s*<[^<>]*>/.test(name)) name = name.replace(/(?<=\w)\s*<[^<>]*>/g, "")
  return name.replace(/::|\\/g, ".").replace(/\s+/g, " ")
}

/** `impl Trait for &'a mut path::Type` adds to `Type`. */
const extendedType = (name: string): string => name.replace(/^(?:[&*]|'\w+ |(?:mut|const|dyn) |[a-z_]\w*\.)+/, "")

const ownerName = (source: string): string => source.replace(/^(?:(?:module\.)?exports\b\.?|module$)|\.prototype$/g, "")

const withoutComments = ({ lines: { text }, comments }: Parsed, { start, end }: Range): string => {
  let words = ""
  let from = start
  for (let at = start; at < end; at++) {
    const comment = text[at] === "/" || text[at] === "#" ? comments.startingAt(at) : undefined
    if (comment === undefined) continue
    words += text.slice(from, at)
    from = comment.end
  }
  return words + text.slice(from, end)
}

const onOneLine = (code: string): string =>
  code.includes("\n")
    ? code
        .replace(/([([<])\s*\n\s*/g, "$1")
        .replace(/,?\s*\n\s*([)\]>])/g, "$1")
        .replace(/\s+/g, " ")
    : code

const signatureOf = (parsed: Parsed, node: Node, name: Range, { code }: Extent, kind: string): string => {
  const { lines, language } = parsed
  const callable = isCallable({ kind })
  const max = callable ? SIGNATURE_CHARS.callable : SIGNATURE_CHARS.other
  const lineEnd = Math.min(code.end, lines.start(lines.indexAt(name.start) + 1))
  const end = node.captures["BODY"]?.start ?? (callable && language.blocks === "brackets" ? code.end : lineEnd)
  const source = withoutComments(parsed, { start: code.start, end: Math.min(end, code.start + 10 * max) })
  return clip(
    onOneLine(source)
      .trimEnd()
      .replace(/(?:[;,:{]|=>?)$/, "")
      .trimEnd(),
    max
  )
}

interface Declared {
  readonly symbol: CodeSymbol
  readonly isOverload: boolean
  readonly children: ReadonlyArray<Branch>
}

const declare = (
  parsed: Parsed,
  { node, range, children }: Statement,
  parent: CodeSymbol | undefined,
  { headerEnd, sharesStatement }: { readonly headerEnd: number; readonly sharesStatement: boolean }
): Declared | undefined => {
  const { lines, language } = parsed
  const source = (part: Range): string => lines.text.slice(part.start, part.end)
  const { declaration, captures } = node
  const { NAME: nameRange, OWNER: owner, ALIAS: alias, DOC: docstring } = captures
  if (declaration === undefined || nameRange === undefined || nameRange.start === nameRange.end) return undefined

  const lineBelow = lastLineOf(lines, range) + 1
  const isDocumentedBelow =
    docstring !== undefined &&
    docstring.start >= lines.start(lineBelow) &&
    !lines.slice(lineBelow, lines.indexAt(docstring.start)).some(isBlank)
  const statement = isDocumentedBelow ? { start: range.start, end: docstring.end } : range
  const extent = extentOf(parsed, statement, captures["BODY"] !== undefined, headerEnd)
  const { from, to, indent, comments, decorators, code, sharesLine } = extent
  const isMember = parent !== undefined && !isCallable(parent) && !["namespace", "module"].includes(parent.kind)
  const kind = declaration.kind === "function" && isMember ? "method" : declaration.kind
  const own = declaration.extension ? extendedType(plainName(source(nameRange))) : plainName(source(nameRange))
  const signature = signatureOf(parsed, node, nameRange, extent, kind)
  const aliases = declaration.extension
    ? [`${kind} ${own}`, signature, plainName(signature)]
    : alias
      ? [source(alias)]
      : []
  const local = node.local || parent?.local === true
  const isUncertain = hasUncertainExtent(parsed, node, nameRange, extent)
  const name = [parent?.name, owner && ownerName(source(owner)), own].filter(Boolean).join(".")
  const symbol: CodeSymbol = {
    from,
    to,
    indent,
    comments,
    decorators,
    code,
    innerDecorators: parsed.decorators.between(code.start, nameRange.start),
    name,
    bareName: language.sigil === undefined ? name : name.replaceAll(language.sigil, ""),
    aliases,
    secondary: local || declaration.extension === true,
    kind,
    parent,
    nameRange,
    signature,
    local,
    overloads: 0,
    docstringLine: isDocumentedBelow ? lineBelow : undefined,
    body: bodyOf(parsed, node, extent),
    obstacle: sharesStatement ? "shares-statement" : sharesLine ? "shares-line" : isUncertain ? "in-doubt" : undefined
  }
  const isOverload =
    declaration.overload ?? extent.decorators.some((decorator) => language.overloadDecorator?.test(source(decorator)))
  return { symbol, isOverload, children }
}

const joinOverloads = (parsed: Parsed, siblings: ReadonlyArray<Declared>): Array<Declared> => {
  const joined: Array<Declared> = []
  for (const next of siblings) {
    const first = joined.at(-1)
    const adjoins =
      first?.isOverload &&
      first.symbol.name === next.symbol.name &&
      isCallable(next.symbol) &&
      // A getter, a setter and a static member of the same name are other declarations.
      [first, next].every(({ symbol }) => !/\b[gs]et\s+\S+\(/.test(symbol.signature)) &&
      /\bstatic\b/.test(first.symbol.signature) === /\bstatic\b/.test(next.symbol.signature) &&
      skipSpace(parsed.lines.text, codeEndBefore(parsed, next.symbol.comments.start)) <=
        skipSpace(parsed.lines.text, first.symbol.code.end)
    if (!adjoins) joined.push(next)
    else {
      const { from, comments, code, overloads, obstacle } = first.symbol
      const symbol = {
        ...next.symbol,
        from,
        comments,
        code: { start: code.start, end: next.symbol.code.end },
        overloads: overloads + 1,
        obstacle: obstacle ?? next.symbol.obstacle
      }
      joined[joined.length - 1] = { ...next, symbol }
    }
  }
  return joined
}

export const symbolsOf = (parsed: Parsed): Array<CodeSymbol> => {
  const headerEnd = fileHeaderEnd(parsed)
  const symbols: Array<CodeSymbol> = []
  // This does not recurse, since the nesting of a generated file can be deeper than the call stack.
  const pending: Array<Declared> = []
  const enqueue = (branches: ReadonlyArray<Branch>, parent: CodeSymbol | undefined): void => {
    const statements = unwrap(branches)
    const declared = statements.flatMap((statement, at) => {
      const sharesStatement = [statements[at - 1], statements[at + 1]].some(
        (other) => other !== undefined && sameRange(other.range, statement.range)
      )
      const made = declare(parsed, statement, parent, { headerEnd, sharesStatement })
      if (made) return [made]
      return unwrap(statement.children).flatMap(
        (inner) => declare(parsed, inner, parent, { headerEnd, sharesStatement: false }) ?? []
      )
    })
    for (const next of joinOverloads(parsed, declared).reverse()) pending.push(next)
  }
  enqueue(nest(parsed.nodes), undefined)
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    symbols.push(next.symbol)
    enqueue(next.children, next.symbol)
  }
  return symbols
}
