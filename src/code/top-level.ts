/** What a front end reads from the top level of a file: its statements, and what it offers to other files. */
import type { Range } from "../text/offsets.ts"

export type StatementKind =
  /** It only works at the top of its file: a docstring, a directive, a `__future__` import or a package clause. */
  | "preamble"
  /** An import or a re-export, or a guard that holds nothing else. */
  | "import"
  /** It lists names of the file for others: `export { a }`, `export default a` or `__all__`. */
  | "exports"
  | "declaration"
  /** Python's `if __name__ == "__main__"`. */
  | "main"
  | "action"

/** The range is that of the code, with its decorators. */
export interface Statement extends Range {
  readonly kind: StatementKind
  /** The top-level names that it binds. A Go method is "Cart.Total", and a default export without a name "default". */
  readonly declares: ReadonlyArray<string>
  /** The name to which it adds a property, as `Button.displayName = "Button"` does. */
  readonly completes?: string | undefined
  /** It evaluates a call, `new`, `await` or a decorator while the module loads. */
  readonly runsCode: boolean
  /** Two copies of it could come to hold different values. */
  readonly isMutable: boolean
  /** It only describes a global to its own file, as `declare const DEV` does, so no other file can import it. */
  readonly isAmbient?: boolean | undefined
  /** Its `export ` or `export default `, with the space. */
  readonly modifiers?: Range | undefined
}

/** A name of the file's own scope that is exported, or that Python's `__all__` lists. */
export interface Export {
  readonly local: string
  readonly exported: string
  /** Where a statement of the kind "exports" names it. Nothing if its declaration exports it. */
  readonly entry?: Range | undefined
}

export interface TopLevel {
  readonly statements: ReadonlyArray<Statement>
  readonly exports: ReadonlyArray<Export>
  /** The names that the file binds and yet may lack once it has loaded, as those of an `if` without `else`, or after `del`. */
  readonly uncertain?: ReadonlySet<string> | undefined
}
