/** What a file declares, as ranges of its text. Lines count from 0, and `to` is the line after the last. */
import type { LineSpan } from "../../text/anchors/match.ts"
import type { Lines } from "../../text/lines.ts"
import type { Range } from "../ast-grep.ts"
import type { Language } from "./language.ts"

/** The lines inside a symbol, below its signature and docstring, without blank lines at either end. */
export interface Body extends LineSpan {
  /** Nothing if there is no line to take it from. */
  readonly indent: string | undefined
  /** The space between brackets that open and close on one line with nothing in them, as in `class A {}`. */
  readonly collapsed?: Range
  /** The first line of the docstring above it. */
  readonly docstringLine?: number
}

/** All that is needed to pick a symbol by name, so that things other than code can be picked in the same way. */
export interface Named extends LineSpan {
  /** The full name, such as `Cart.total`. */
  readonly name: string
  /** Other selectors for it, such as `impl Display for Cart`. */
  readonly aliases?: ReadonlyArray<string>
  /** The name without PHP's `$` or Markdown's emphasis. It counts only if nothing has the name as it was sent. */
  readonly bareName?: string
  /** It yields to another match of its name: a local, or an `impl` beside its type. */
  readonly secondary?: boolean
}

/** Its lines hold its comments, its decorators and all of its statement. */
export interface CodeSymbol extends Named {
  readonly kind: string
  /** The symbol whose text holds this one. A Go method has none, although its name is under its type. */
  readonly parent: CodeSymbol | undefined
  /** The identifier that declares it. */
  readonly nameRange: Range
  /** On one line. */
  readonly signature: string
  readonly indent: string
  /** A local can be named in an edit, but an outline leaves it out. */
  readonly local: boolean
  /** The comments above its decorators, up to where these or the code start. */
  readonly comments: Range
  /** Of the implementation, if there are overloads. */
  readonly decorators: ReadonlyArray<Range>
  /** Decorators that stand after a modifier, as in `public @Nullable String name()`. */
  readonly innerDecorators: ReadonlyArray<Range>
  /** The statement without its comments and decorators. */
  readonly code: Range
  /** How many overload signatures it holds beside its last declaration. */
  readonly overloads: number
  /** The first line of the docstring below a Python attribute, with which the symbol ends. */
  readonly docstringLine?: number | undefined
  /** Nothing if it has no lines of its own inside. */
  readonly body: Body | undefined
  /** Why its lines cannot be edited as a whole. */
  readonly obstacle: "shares-line" | "shares-statement" | "in-doubt" | undefined
}

export interface Outline {
  readonly file: string
  readonly lines: Lines
  /** Nothing for Markdown. */
  readonly language: Language | undefined
  /** In the order of the file, each parent before its members. */
  readonly symbols: ReadonlyArray<CodeSymbol>
  /** The lines that start inside a string or heredoc, which must never be shifted. */
  readonly stringLines: ReadonlySet<number>
  /** The first line that the grammar could not read. */
  readonly errorLine: number | undefined
  /** The lines that any top-level statement would have as a symbol. Nothing without a parser. */
  readonly extentOf?: (statement: Range) => LineSpan & { readonly sharesLine: boolean }
}

/** Whether it stands in a group such as Go's `const (…)`, whose keyword is not part of the symbol. */
export const isInGroup = ({ language }: Outline, { parent, indent }: CodeSymbol): boolean =>
  language?.groups === true && parent === undefined && indent !== ""
