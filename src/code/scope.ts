/** What the names in one file mean: the imports and top-level declarations that bind them, and where each is used. */
import { type Import, type ImportedName, type Module, type Name, WHOLE } from "./module.ts"

/** One item of an import statement, or a statement that has no items, such as a star or a bare import. */
export interface ImportSite {
  readonly file: string
  readonly from: Import
  readonly item: ImportedName | undefined
  /** It never runs, as with `import type` or under `TYPE_CHECKING`. */
  readonly isType: boolean
  /** Where it stands, if not at the top level: in a `try` or an `if`, or in a function or class. */
  readonly nesting: "guard" | "local" | undefined
  /** What follows the specifier, such as `with { type: "json" }`. */
  readonly attributes?: string | undefined
}

/** An import at any depth, or a top-level declaration. The range is that of the name, or of the import's item. */
export interface Binding extends Name {
  readonly site?: ImportSite | undefined
  /** It declares only a type, as an interface does. */
  readonly isType?: boolean | undefined
  /** It is in use although no reference shows that, as `from __future__ import annotations` is. */
  readonly isKept?: boolean | undefined
}

/** A use of a `Binding`, or of a name that the file does not bind. Uses of parameters and other locals are left out. */
export interface Reference extends Name {
  /** All that it may mean. There are none for a global, or for a name that one of `Scope.stars` brings. */
  readonly bindings: ReadonlyArray<Binding>
  /** Only a type checker reads it. A Python annotation that is evaluated is no type in this sense. */
  readonly isType: boolean
  readonly isWrite: boolean
  /** It is the key of a property too, as in `{ total }`. */
  readonly isShorthand?: boolean | undefined
  /** It is evaluated while the module loads. */
  readonly runsOnLoad: boolean
  /**
   * "export": it passes the name on, as `export { x }` and `__all__` do. "implicit": the text does not spell it as a
   * use, so the range is that of the JSX tag that needs a factory, or of the parameter that asks for a fixture.
   */
  readonly role?: "export" | "implicit" | undefined
}

/** Each list is in the order of the text. */
export interface Scope {
  readonly module: Module
  /** The statements that can be edited: no `require`, and no import that is an expression. */
  readonly sites: ReadonlyArray<ImportSite>
  readonly bindings: ReadonlyArray<Binding>
  readonly references: ReadonlyArray<Reference>
  /** The imports that bring names without spelling them: Python's star, and Go's dot and own package. */
  readonly stars: ReadonlyArray<Import>
  /** Whether other files can import what it imports at its top level, as in Python. */
  readonly passesImportsOn: boolean
  /** The files in and below its folder can ask for its names without an import, as those of a `conftest.py`. */
  readonly servesFolder?: boolean | undefined
  /** Loading it does more than declare names. */
  readonly actsOnLoad: boolean
  /** Whether a parameter or another local would hide a top-level `name` at an offset. */
  readonly isHidden: (name: string, offset: number) => boolean
}

/** The module that an import is to name. */
export type ImportSource =
  /** A file of the project, which need not exist yet. */
  | { readonly file: string }
  /** It is written as it stands. */
  | { readonly specifier: string }
  /** What an import means in its own file. A library's specifier is copied, and any other is respelled. */
  | { readonly sameAs: ImportSite }

/** One item that a file is to import. */
export interface WantedImport {
  readonly source: ImportSource
  /** The export that it takes, "default" or `WHOLE`. Without one the module is only loaded, unless this is a star. */
  readonly name: string | undefined
  /** The name that it binds, by default `name`. In Python and Go `WHOLE` may go without: `import shop.cart`. */
  readonly local?: string | undefined
  /** Makes it a re-export under this name. In Python that is an import which `__all__` or `as` marks as public. */
  readonly exported?: string | undefined
  /** `export * from`, `from a import *` or Go's dot. */
  readonly isStar?: boolean | undefined
  /** It changes how the file is compiled, so it has a purpose although nothing uses its name. */
  readonly isDirective?: boolean | undefined
  /** It must not run: `import type`, or under `TYPE_CHECKING`. */
  readonly isType?: boolean | undefined
  readonly attributes?: string | undefined
  /** An import of any file, from which it takes its guard and the style of its specifier. */
  readonly like?: ImportSite | undefined
  /** An import of the same file, whose block it goes into. Otherwise it goes to the top level. */
  readonly beside?: ImportSite | undefined
}

/** The import that gives another file the binding of `site`. */
export const copyOf = (site: ImportSite): WantedImport => ({
  source: { sameAs: site },
  name: site.item?.name,
  local: site.item?.local,
  exported: site.item?.exported,
  isStar: site.from.form === "star",
  isType: site.isType,
  attributes: site.attributes,
  like: site
})

/** What tells a site from the others of its file. */
export const startOf = ({ from, item }: ImportSite): number => (item ?? from).start

/** The name that a wanted import binds, if it binds one that is known. */
export const localOf = ({ name, local, exported }: WantedImport): string | undefined =>
  local ?? (name === WHOLE || exported !== undefined ? undefined : name)
