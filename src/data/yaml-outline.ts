/** The outline of YAML, from the parser's own tokens. In a block, a member lasts until one starts at its column or left of it. */
import { CST, Lexer } from "yaml"
import type { Steps } from "../model/steps.ts"
import { lineStart, nextLine, type Range } from "../text/offsets.ts"
import { indentBefore } from "../text/layout.ts"
import { BracketOutline, NoOutline, type OutlineReader, TOKENS_PER_STEP } from "./outline.ts"

type TokenType = ReturnType<typeof CST.tokenType>

/** A node whose role is not known yet, since only a colon after it makes it a key. */
interface Pending {
  /** Where it starts, with its anchor and tag. */
  readonly start: number
  scalar?: { readonly type: CST.FlowScalar["type"]; readonly source: string }
  isPinned?: boolean
}

const nameOf = ({ scalar }: Pending): string => {
  if (scalar === undefined) throw new NoOutline("a key is empty or is a collection")
  const { type, source } = scalar
  if (type === "alias" || (type === "scalar" && !source.includes("\n"))) return source
  return CST.resolveAsScalar({ type, source, offset: 0, indent: 0 }, false, () => {}).value
}

class YamlOutline {
  readonly #text: string
  readonly #reader: OutlineReader
  readonly #brackets: BracketOutline
  readonly #blocks: Array<{ readonly column: number; readonly index: number | undefined }> = []
  readonly #aliases = new Set<string>()
  #pending: Pending | undefined
  /** The offset of a `?` whose key is still to come. */
  #questionMark: number | undefined
  /** Where the next document starts, if a marker or a directive has said so. */
  #documentStart: number | undefined
  #isInDocument = false
  #hasDirective = false

  constructor(text: string, reader: OutlineReader) {
    this.#text = text
    this.#reader = reader
    this.#brackets = new BracketOutline(reader)
  }

  token(type: TokenType, source: string, at: number): void {
    switch (type) {
      case "space":
      case "comment":
      case "doc-mode":
      case "byte-order-mark":
        return
      case "newline":
        if (this.#brackets.kind === undefined) this.#pending = undefined
        return
      case "directive-line":
      case "doc-start":
        this.closeDocument()
        this.#documentStart ??= at
        this.#hasDirective ||= type === "directive-line"
        return
      case "doc-end":
        if (this.#isInDocument) this.#reader.pin()
        return this.closeDocument()
      case "flow-error-end":
        throw new NoOutline("a line between brackets has too little indent")
      default:
        if (!this.#isInDocument) this.#openDocument(at)
        return this.#content(type, source, at)
    }
  }

  closeDocument(): void {
    if (!this.#isInDocument) return
    while (this.#blocks.pop()) this.#reader.close()
    this.#reader.close()
    this.#aliases.clear()
    this.#isInDocument = false
  }

  #openDocument(at: number): void {
    this.#reader.openDocument(this.#documentStart ?? lineStart(this.#text, at))
    // A document with a directive, or with no marker, can only follow one that has an end marker.
    if (this.#hasDirective || this.#documentStart === undefined) this.#reader.pin()
    this.#documentStart = undefined
    this.#hasDirective = false
    this.#isInDocument = true
  }

  #content(type: TokenType, source: string, at: number): void {
    const isScalar = type === "scalar" || type === "single-quoted-scalar" || type === "double-quoted-scalar"
    const isBlock = this.#brackets.kind === undefined
    if (this.#questionMark !== undefined) {
      if (!isScalar || !isBlock) throw new NoOutline("a key after ? is no single value")
      this.#openInBlock(this.#questionMark, nameOf({ start: at, scalar: { type, source } }))
      this.#questionMark = undefined
    } else if (type === "explicit-key-ind") this.#questionMark = at
    else if (type === "seq-item-ind") this.#openInBlock(at, undefined)
    else if (type === "map-value-ind") this.#colon(at)
    else if (isScalar || type === "alias" || type === "anchor" || type === "tag") {
      const isKey = this.#brackets.expectsKey
      const node = (this.#pending ??= { start: at })
      this.#brackets.token(at, "")
      if (isScalar || type === "alias") node.scalar = { type, source }
      if (isScalar && type !== "scalar" && !isKey) this.#reader.string({ start: at + 1, end: at + source.length - 1 })
      // One alias is enough to show that an anchor is in use.
      if (type !== "anchor" && (type !== "alias" || this.#aliases.has(source))) return
      if (type === "alias") this.#aliases.add(source)
      node.isPinned = true
      this.#reader.pin()
    } else {
      // Between braces, a key may have no colon.
      if (this.#brackets.expectsKey && (this.#pending || /[[{]/.test(source))) this.#colon(at)
      this.#brackets.token(at, source)
      this.#pending = undefined
    }
  }

  #colon(at: number): void {
    const isBlock = this.#brackets.kind === undefined
    const key = this.#pending ?? { start: at }
    // The value of a key that followed a `?`.
    if (isBlock && key.start === at && indentBefore(this.#text, at) !== undefined) return
    if (isBlock) this.#openInBlock(key.start, nameOf(key))
    else this.#brackets.member(key.start, [nameOf(key)])
    if (key.isPinned) this.#reader.pin()
    this.#pending = undefined
  }

  /** A list's item has no name. Its dash may stand at the column of the list's key. */
  #openInBlock(start: number, name: string | undefined): void {
    const column = start - lineStart(this.#text, start)
    let index = 0
    for (let last = this.#blocks.at(-1); last && last.column >= column; last = this.#blocks.at(-1)) {
      if (last.column === column && name === undefined && last.index === undefined) break
      if (last.column === column) index = (last.index ?? -1) + 1
      this.#blocks.pop()
      this.#reader.close()
    }
    this.#blocks.push({ column, index: name === undefined ? index : undefined })
    this.#reader.open(start, [name ?? index])
    this.#pending = undefined
  }
}

/** A block scalar without its first line of text, which sets its indent, and its last. */
const innerLines = (body: string, at: number): Range => ({
  start: at + nextLine(body, Math.max(0, body.search(/[^ \r\n]/))),
  end: at + lineStart(body, body.trimEnd().length)
})

export function* outlineYaml(text: string, reader: OutlineReader): Steps<void> {
  const outline = new YamlOutline(text, reader)
  let at = 0
  let count = 0
  let next: "scalar" | "newline" | undefined
  let hasHeader = false
  for (const source of new Lexer().lex(text)) {
    if (++count % TOKENS_PER_STEP === 0) yield undefined
    const type: TokenType = next ?? CST.tokenType(source)
    const isBody = next === "newline"
    // The lexer sends a marker before a scalar that has no quotes. The body of a block scalar ends its line.
    const isMarker: boolean = next === undefined && type === "scalar"
    next = !isMarker ? undefined : hasHeader ? "newline" : "scalar"
    if (isMarker || type === "block-scalar-header") hasHeader = !isMarker
    if (isMarker) continue
    if (isBody) reader.string(innerLines(source, at))
    outline.token(type, source, at)
    if (type !== "doc-mode") at += source.length
  }
  outline.closeDocument()
}
