/** What a front end reads from one source file's syntax tree, in terms that all languages share. */
import type { Range } from "../text/offsets.ts"

/** A name, and where it stands. */
export interface Name extends Range {
  readonly name: string
}

/** A use of an imported name, up to the last member that is read from it, as in `core.util.clone`. */
export interface Access {
  readonly start: number
  /** The members, with dots between them. It is empty where the name is used as a whole. */
  readonly path: string
  /** The name under which this use only passes it on, as `export { core }` does. */
  readonly exported?: string | undefined
}

/** One item of an import. The range holds its `as` too. */
export interface ImportedName extends Name {
  /** The export that it takes: also "default", or `WHOLE` for the module itself. */
  readonly name: string
  /** The name that it binds in this file. A re-export binds none. */
  readonly local: string | undefined
  /** The name under which a re-export offers it. */
  readonly exported?: string | undefined
  /** Only its type is taken. */
  readonly isType?: boolean | undefined
  /** The members that the file reads from the local name, such as `total` in `cart.total`, if it may be a module. */
  readonly members: ReadonlyArray<Name>
  /** Every use of the local name, if those are known. */
  readonly accesses?: ReadonlyArray<Access> | undefined
}

/** The name of an item that stands for the whole module, as in `import * as cart` or Python's `import cart`. */
export const WHOLE = "*"

export type ImportForm =
  /** A statement, which may bind names or only load the module. */
  | "import"
  /** A statement that passes names on, as `export { a } from` does. */
  | "export"
  /** A statement that takes or passes on all names: `export * from`, or Python's `from a import *`. */
  | "star"
  | "require"
  | "dynamic"
  /** Only the type checker follows it: an import type, a comment's `@import`, or a module's augmentation. */
  | "type"
  /** A path to a file that need not be a module: a reference comment, or Go's `go:embed`. */
  | "path"
  /** Nothing in the text spells it: a JSX runtime, the packages above a Python module, or a Go file's own package. */
  | "implicit"

/** One mention of another module. The range is that of the specifier, without quotes. */
export interface Import extends Range {
  readonly form: ImportForm
  /** As the compiler reads it, such as "./cart.js", "..shop.cart" or "example.com/shop/cart". */
  readonly specifier: string
  readonly statement: Range
  readonly names: ReadonlyArray<ImportedName>
}

/** What a part declares if it bears on files that do not import its module. */
export const GLOBALS = "\0globals"

/** A statement of a module's own scope, other than an import. */
export interface Part extends Range {
  /** The names whose types it may bear on. */
  readonly declares: ReadonlyArray<string>
  /** Its share of the module's surface. */
  readonly text: string
  /** It may use a name without spelling it, as JSX uses its factory. */
  readonly usesAnyName: boolean
}

export interface Module {
  readonly file: string
  readonly text: string
  readonly imports: ReadonlyArray<Import>
  /** The names that others can import from it, but for those that a "star" import brings. */
  readonly exports: ReadonlySet<string>
  /** It may offer any name, as one with `__getattr__` or a computed `module.exports` does. */
  readonly isOpen: boolean
  /** Whether a "star" import of it takes a name that it offers. Without this, one takes all but "default". */
  readonly isTakenByStar?: (name: string) => boolean
  /** It declares names that other files use without an import. */
  readonly isGlobal: boolean
  /** The text without what no other file's types can depend on, such as the body of a function with a declared result. */
  readonly surface: () => string
  /** The surface by statement. Nothing if a name's type may come from elsewhere than those that mention it. */
  readonly parts?: (() => ReadonlyArray<Part>) | undefined
}

/** What an import means. */
export type Target =
  | {
      readonly kind: "project"
      /** The real paths of the module: the code that runs first, then its type declarations; or a package's files. */
      readonly files: ReadonlyArray<string>
      /** The imported names that are modules themselves, as in Python's `from package import module`. */
      readonly submodules?: ReadonlyMap<string, ReadonlyArray<string>>
      /** The importer gets the whole module as its "default", as an ES module does of a CommonJS one. */
      readonly isOwnDefault?: boolean
    }
  /** It is built in, or belongs to an installed package. */
  | { readonly kind: "external" }
  | { readonly kind: "unknown" }

/** The files of the project that an import depends on. */
export const filesOf = (target: Target | undefined): Array<string> =>
  target?.kind === "project" ? [...target.files, ...(target.submodules?.values() ?? [])].flat() : []
