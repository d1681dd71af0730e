/** The shape of a row in `languages.ts`, and the usual forms of a declaration. */
import type { Rule } from "../ast-grep.ts"
import { all, capture, child, field, kinds, maybe } from "../rules.ts"

/**
 * A rule captures `$NAME`, and where they apply `$BODY`, `$DOC` (a docstring), `$OWNER` (a Go receiver's type), `$ALIAS`
 * and `$NODE` (the declaration, if the rule matches only a part of it). A match without a name is no symbol.
 */
export interface Declaration {
  readonly kind: string
  readonly rule: Rule
  /** What becomes of it inside a function. By default it is a symbol like any other. */
  readonly local?: "skipped" | "unlisted"
  /** It adds to a type that is declared elsewhere. */
  readonly extension?: true
  /** It is an overload signature, and joins the next declaration of its name. */
  readonly overload?: true
}

/** Lists of node kinds are separated by spaces. */
export interface Language {
  readonly declarations: ReadonlyArray<Declaration>
  /** Nodes that belong to the declaration directly in them, such as `export`. */
  readonly wrappers?: Rule
  /** Nodes that the grammar puts after the declaration that they are part of, such as a heredoc's text. */
  readonly continuations?: string
  /** Matches a node that is inside a function. */
  readonly isLocal?: Rule
  readonly comments: string
  readonly strings: string
  readonly decorators?: { readonly rule: Rule; readonly start: RegExp }
  /** Matches one comment at the start of typed text. */
  readonly commentSyntax: RegExp
  /** Comments that the compiler gives to the next declaration even across blank lines. */
  readonly docComment?: RegExp
  /** A decorator that makes its declaration an overload signature. */
  readonly overloadDecorator?: RegExp
  /** Matches what probably ends one top-level statement and comes before the next. */
  readonly statementBreak?: RegExp
  /** Faults that the grammar does not mark as errors. */
  readonly faults?: Rule
  /** Words that mislead the grammar, and are blanked out before it sees the text. */
  readonly masked?: RegExp
  /** Nodes that end in a closing token. */
  readonly closed: string
  /** How a block ends. */
  readonly blocks: "brackets" | "indent" | "end"
  /** Whether functions of one name may differ in their parameters. */
  readonly overloading?: true
  /** Whether a method is no valid function outside its type. */
  readonly methodsNeedType?: true
  /** Where methods are declared outside their type: how one starts, and what is put beside the type to add one. */
  readonly methodsOutside?: { readonly start: RegExp; readonly form: string }
  /** Whether one keyword can introduce a group of declarations. */
  readonly groups?: true
  /** Whether a semicolon ends the constants of an enum, and other members may follow it. */
  readonly enumsHaveMembers?: true
  /** What the name of a field starts with where it is declared, but not where it is used. */
  readonly sigil?: string
  /** Matches each line at the top of a file without which its declarations mean something else, or nothing. */
  readonly preamble?: RegExp
  /** Matches a line after which nothing is code. */
  readonly endOfCode?: RegExp
  /** Whether `#if` can give one declaration two beginnings or two ends. */
  readonly hasPreprocessor?: true
  /** The blank lines between top-level definitions where a file has none to go by. Default 1. */
  readonly topLevelGap?: number
}

/** The declaration is the parent of the node that matched. */
export const partOf = (...rules: ReadonlyArray<Rule>): Rule => ({ inside: { all: [...rules, capture("NODE")] } })

export const NAME = capture("NAME")
export const BODY = capture("BODY")

/** The name is a keyword, as in `init`. */
export const keyword = (word: string): Rule => child({ regex: `^(?:${word})$` }, NAME)

/** For a body that has no node of its own. */
export const OPENING_BRACE = child({ regex: "^\\{$" }, BODY)

/** The usual declaration, with the fields `name` and perhaps `body`. */
export const named = (kind: string, nodes: string, ...more: ReadonlyArray<Rule>): Declaration => ({
  kind,
  rule: all(kinds(nodes), field("name", NAME), ...more, maybe(field("body", BODY)))
})

export const declared = (kind: string, nodes: string, ...rules: ReadonlyArray<Rule>): Declaration => ({
  kind,
  rule: all(kinds(nodes), ...rules)
})

export const skippedIfLocal = (declaration: Declaration): Declaration => ({ ...declaration, local: "skipped" })

export const unlistedIfLocal = (declaration: Declaration): Declaration => ({ ...declaration, local: "unlisted" })
