/** `Code` is what one language's compiler knows of one `Project`. Each front end in `languages/` gives one. */
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import type { Rename } from "../model/plan.ts"
import type { CodeSymbol } from "../syntax/symbols/symbol.ts"
import type { Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import type { Import, Module, Target } from "./module.ts"
import type { Project } from "./project.ts"
import type { Signatures } from "./signatures.ts"
import type { ImportSite, ImportSource, Scope, WantedImport } from "./scope.ts"
import type { Export, TopLevel } from "./top-level.ts"

/** Why a compiler or language server gave no answer. */
export class LanguageServerError extends Data.TaggedError("LanguageServerError")<{
  /**
   * "unavailable": there is no server to start. "unsupported": it lacks the request. "rejected": it answered with an
   * error. "failed": it crashed, hung or could not load the project, and the next question starts another.
   */
  readonly reason: "unavailable" | "unsupported" | "rejected" | "failed"
  /** Whole sentences. */
  readonly message: string
  readonly cause?: unknown
}> {}

export type Answer<A> = Effect.Effect<A, LanguageServerError | Refusal>

/** The languages that share a `Code` answer for each other's files, as TypeScript does for JavaScript. */
export interface Code {
  readonly language: string
  readonly project: Project
  /** Nothing for a language whose imports are not read. Any of its files may then depend on any other. */
  readonly modules: Modules | undefined
  /** Nothing for a language whose top level is not read. */
  readonly declarations?: DeclarationSyntax
  /** Nothing for a language whose parameter lists are not read. */
  readonly signatures?: Signatures<LanguageServerError | Refusal> | undefined
  /** Its source files: the project's own, and those that git ignores but a configuration takes in. */
  readonly files: Answer<ReadonlyArray<string>>
  /** What it takes to delete each of some symbols from `file`. Nothing for a language that cannot tell. */
  readonly cuts?: (file: string, symbols: ReadonlyArray<CodeSymbol>) => Answer<ReadonlyArray<Cut>>
  /** What keeps those of `files` modules that were so in `before`, where only an import or an export made them one. */
  readonly keepModules?: (before: Project, files: ReadonlyArray<string>) => Answer<Array<Span & { file: string }>>
  /** Whether the checker finds that a star of `file` brings a name, as from a library, which `Modules` does not read. */
  readonly comesByStar?: (file: string, star: Import, name: string) => Answer<boolean>
  /** Where one declaration is meant, in the whole project. */
  readonly uses: (query: UsesQuery) => Answer<Uses>
  /** What the project's own checker says of each of `files`. A file that it passes over on purpose has no entry. */
  readonly check: (files: ReadonlyArray<string>) => Answer<ReadonlyMap<string, FileCheck>>
  /** Does ahead of `check` as much of its work as costs little if the files change again. */
  readonly prepareCheck?: (files: ReadonlyArray<string>) => Answer<unknown>
  /**
   * Whether the change of `files` since `before` may give errors to files that import none of them, because it alters
   * the checker's settings or what is declared globally. `Module.isGlobal` is heeded apart from this.
   */
  readonly reachesAll: (before: Project, files: ReadonlyArray<string>) => Answer<boolean>
  /** The same language's answers about another state of the project. */
  readonly of: (project: Project) => Code
}

/** The imports of a language. They are answered from syntax trees and configuration, with no type check. */
export interface Modules {
  /** A file that is absent or not text is an empty module. */
  readonly read: (files: ReadonlyArray<string>) => Answer<ReadonlyArray<Module>>
  /** What each import would mean in `file`, which need not exist. The imports may come from another state of the project. */
  readonly resolve: (file: string, imports: ReadonlyArray<Import>) => Answer<ReadonlyArray<Target>>
  /** `resolve` for the imports of each module, where one question costs less than many. */
  readonly resolveAll?: (modules: ReadonlyArray<Module>) => Answer<ReadonlyArray<ReadonlyArray<Target>>>
  /**
   * Text finds the candidates, and only `resolve` confirms them: a file can import one of `files`, which need not
   * exist, only if its `keysIn` and their `keysOf` have a key in common.
   */
  readonly keysOf: (files: ReadonlyArray<string>) => Answer<ReadonlyArray<string>>
  readonly keysIn: (file: string) => ReadonlyArray<string>
  /** Files that git ignores and no configuration lists, but through which types may pass if something imports them. */
  readonly generated?: () => ReadonlyArray<string>
  /** What keeps the imports of `files` meaning what they did before the moves. This project is the one afterwards. */
  readonly followMoves: (moves: Moves, files: ReadonlyArray<string>) => Answer<ReadonlyArray<Update>>
  /** Why a module that `before` lacks cannot or should not have the name of `file`. */
  readonly conflictOfNew?: (before: Project, file: string) => Answer<Problem | undefined>
  /** Other ways in which text may name a file or folder, such as Python's "shop.cart". */
  readonly namesOf: (path: string) => ReadonlyArray<string>
  readonly syntax?: ImportSyntax
}

/** How a language binds names and spells imports. Refactorings reach it through `import-edits.ts`. */
export interface ImportSyntax {
  readonly scopes: (files: ReadonlyArray<string>) => Answer<ReadonlyArray<Scope>>
  /** What import statements that were typed for `file` ask for. Nothing if the text is anything else. */
  readonly parse: (file: string, statements: string) => Answer<ReadonlyArray<WantedImport> | undefined>
  /** How `file` names a module, in the style of `like` or else in its own. */
  readonly specifier: (file: string, source: ImportSource, like?: ImportSite) => Answer<string>
  /** Whether a site takes what is wanted, under the same name, be it only as a type. */
  readonly provides: (site: ImportSite, wanted: WantedImport) => Answer<boolean>
  /** New lines may end in "\n". */
  readonly add: (file: string, wanted: ReadonlyArray<WantedImport>, others: OtherEdits) => Answer<ReadonlyArray<Span>>
  /** `starts` holds the `startOf` of each site that goes. */
  readonly remove: (file: string, starts: ReadonlySet<number>) => Answer<ReadonlyArray<Span>>
}

/** How a language declares and exports names. */
export interface DeclarationSyntax {
  /** A file that is absent has no statements. */
  readonly read: (file: string) => Answer<TopLevel>
  /** The spans that export names which the file declares. In Python they join `__all__`, if there is one. */
  readonly offer: (file: string, exports: ReadonlyArray<Export>) => Answer<ReadonlyArray<Span>>
  /** The spans that remove some of the `entry` of `TopLevel.exports`, by their starts. */
  readonly withdraw: (file: string, entries: ReadonlySet<number>) => Answer<ReadonlyArray<Span>>
  /** Whether a file has a name without any import or declaration. */
  readonly isGlobal: (file: string, name: string) => Answer<boolean>
  /** Whether code outside the project may import the file. With a specifier: whether that is its name out there. */
  readonly isPublic: (file: string, specifier?: string) => Answer<boolean>
  /** Why no declaration can go from one file to the other, which need not exist. */
  readonly obstacle: (from: string, to: string) => Answer<Problem | undefined>
  /** Whether an import that only types use is left out of the code that runs, although it does not say `type`. */
  readonly elidesImports?: (file: string) => Answer<boolean>
  /** The files that run when `importer` loads `file`, and before it, as the packages above a Python module do. */
  readonly loadedBefore?: (importer: string, file: string) => ReadonlyArray<string>
  /** The spans that give each of `names` a statement of its own, where it shares one and can do without the rest. */
  readonly separate?: (file: string, names: ReadonlySet<string>) => Answer<ReadonlyArray<Span>>
  /** The modules that some code needs to have loaded without naming them, as `//go:embed` does "embed". */
  readonly impliedBy?: (text: string) => ReadonlyArray<string>
  /** The file that would declare the types of a module apart from its code. */
  readonly stubOf?: (file: string) => string
  /** Finds the code that asks in which file it stands. */
  readonly ownPlace?: RegExp
  /** Files that stand together see each other's declarations without an import, as those of a Go package do. */
  readonly sharesScope?: boolean
}

/** What else is being done to a file that gains imports. */
export interface OtherEdits {
  /** The `startOf` of each site that is about to go. */
  readonly gone: ReadonlySet<number>
  /** The specifiers that change. */
  readonly respelled: ReadonlyArray<Span>
  readonly model: string | undefined
}

export interface Moves {
  readonly before: Project
  /** Where a path of before is afterwards, and the reverse. They cover all of a batch's moves. */
  readonly forward: (path: string) => string
  readonly backward: (path: string) => string
  /** The moves whose imports are to be updated. */
  readonly moves: ReadonlyArray<Rename>
  /** The one of `moves` that takes a path of before along. */
  readonly moveOf: (path: string) => Rename | undefined
  /** Whether the batch itself wrote this code into the file, so that it may be meant for the project of afterwards. */
  readonly isTyped: (file: string, code: string) => boolean
}

/** What a move needs: a change to a file of afterwards, a problem, at `start` of that file, or a remark about a path. */
export type Update = { readonly move: Rename; readonly file: string } & (
  | Span
  | { readonly problem: Problem; readonly start?: number }
  | { readonly note: string }
)

export interface UsesQuery {
  readonly file: string
  /** Where the name stands, at its declaration or at any use. A private name's "#" and a key's quotes are not part of it. */
  readonly offset: number
  readonly name: string
  /** If given, each use says how it is respelled. */
  readonly newName?: string | undefined
  /** A constructor's uses take in every use of the classes that it builds, and not only their calls. */
  readonly withClass?: boolean | undefined
  /** The declaration stays under its name, so the names that a program builds from it are not wanted, and a partial answer will do. */
  readonly keepsName?: boolean | undefined
}

export type UseKind =
  /** The compiler says that this is the declaration, or means it. */
  | "use"
  /** Code that may mean it, such as a member on an untyped receiver. */
  | "unsure"
  | "string"
  | "comment"

/** One place, classed once. The range is that of the name, or of an alias for it. */
export interface Use extends Range {
  readonly file: string
  readonly kind: UseKind
  /**
   * What takes the place of the range under the new name. That is more than the name where, say, a shorthand property
   * must keep its key. Nothing for an alias, which stays, and for a built file, which is not edited.
   */
  readonly respelled?: string | undefined
}

export interface Uses {
  /** In the files of this language. A place that is known to mean something else is left out. */
  readonly uses: ReadonlyArray<Use>
  /** The foreign files that declare it too, and so would have to change with it. */
  readonly foreign: ReadonlyArray<string>
  /** The files that bear its name, as a Rust module's does. */
  readonly moves: ReadonlyArray<Rename>
  /** No other file can name it, so it is looked for nowhere else. */
  readonly isLocal?: boolean | undefined
  /** Whether it is a member of a type, if that is known. */
  readonly isMember?: boolean | undefined
  /** Errors in the code hid which interfaces a method is bound to, so the project's are unsure and a library's unseen. */
  readonly isPartial?: boolean | undefined
  /** Whether a dotted name that starts with a module, and ends in the name, means it in `file`. Nothing if that is unknown. */
  readonly isMeantBy?: (file: string, parts: ReadonlyArray<string>) => Answer<boolean | undefined>
  /** With false, the new name cannot mean anything else where the project's own files do not hold it. */
  readonly mayInherit?: boolean
  /** What the language has against the new name, or cannot check of it. */
  readonly problems: ReadonlyArray<Problem>
  /**
   * The language's own test of the new name, given the project as renamed and where each use then stands. It gives
   * the conflicts, warnings of what the rename breaks, and the unsure uses that only the renamed project shows.
   */
  readonly conflicts: (renamed: Project, uses: ReadonlyArray<Use>) => Answer<ReadonlyArray<Problem | Use>>
}

/** What it takes to delete one symbol, given all that go from its file. */
export interface Cut {
  /** Why it cannot go, in words that follow its name. */
  readonly obstacle?: string | undefined
  /** What takes it out, if that is not the removal of its whole statement. Of several in one list, the first has them all. */
  readonly spans?: ReadonlyArray<Span> | undefined
  /** What keeps the values of its neighbours as they are. */
  readonly mends?: ReadonlyArray<Span> | undefined
  /** The places that depend on it without naming it, as an argument by position does on a field. */
  readonly uses?: ReadonlyArray<Use> | undefined
  /** The decorators that may register it: its own, or a method's class's. */
  readonly decorators?: ReadonlyArray<Range> | undefined
  /** Other packages are not meant to use it, even if its module or class is exported. */
  readonly isPrivate?: boolean | undefined
}

/** An error that a checker reports. Lines and columns count from 1, in UTF-16 code units. */
export interface CodeError {
  /** Usually the file that was checked, but the fault of a configuration is in that file. */
  readonly file: string
  readonly line: number
  readonly column: number
  /** Where the marked text ends, if that is on the same line. */
  readonly endColumn?: number | undefined
  readonly code: string
  readonly message: string
  /** What counts as the same error, where the checker has several codes for it. */
  readonly kind?: string | undefined
  /** The marked name means nothing. So it cannot have been renamed, and another name there is another error. */
  readonly isUnresolved?: boolean | undefined
  /** The package that an import does not find. If the project did without it before too, it is only not installed. */
  readonly missingPackage?: string | undefined
  /** Why this may be no fault of the code, as a sentence. If it is new, there is no verdict. */
  readonly doubt?: string | undefined
}

export interface FileCheck {
  readonly errors: ReadonlyArray<CodeError>
  /** Why there may be more, as a sentence in which "{files}" stands for the files of which it holds. */
  readonly gap?: string | undefined
  /** Why the errors may be those of another state of the project, as a sentence. They then excuse no later error. */
  readonly doubt?: string | undefined
  /** The project's checker leaves the file out, so its errors count only if the batch touches it. */
  readonly isExcluded?: boolean | undefined
  /** It is another value once something has changed that the checker reads beyond the project, such as a package. */
  readonly surroundings?: unknown
}
