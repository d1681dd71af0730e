/** `LanguageServer` answers what names and imports mean. It is optional: reach it through `withSession`. */
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import { Refusal } from "../model/diagnostic.ts"
import type { Rename } from "../model/plan.ts"

/** Both count from 0. `character` counts UTF-16 code units, and never a BOM in a file that is open. */
export interface Position {
  readonly line: number
  readonly character: number
}

/** In this module a `file` is a path from the root with "/" between names, or an absolute path if it lies outside. */
export interface Location {
  readonly file: string
  readonly start: Position
  readonly end: Position
}

/** Replaces the text at a location. */
export interface TextEdit extends Location {
  readonly text: string
}

/** All that a rename changes. */
export interface WorkspaceEdit {
  readonly edits: ReadonlyArray<TextEdit>
  /** To be done after the edits, which name files by their old paths. */
  readonly moves: ReadonlyArray<Rename>
}

/** A problem that a language server reports. */
export interface ServerDiagnostic extends Location {
  readonly severity: "error" | "warning" | "hint"
  /** Empty if the server gives none. */
  readonly code: string
  readonly message: string
}

/** A text that a server is shown in place of the one on disk. */
export interface OpenFile {
  readonly file: string
  /** Without a BOM. */
  readonly text: string
}

/** Why a language server gave no answer. */
export class LanguageServerError extends Data.TaggedError("LanguageServerError")<{
  /**
   * "unavailable": there is no server to start. "unsupported": it lacks the request. "rejected": it answered with an
   * error. "failed": it crashed, hung or could not load the project, and the next session starts another.
   */
  readonly reason: "unavailable" | "unsupported" | "rejected" | "failed"
  /** Whole sentences. */
  readonly message: string
  readonly cause?: unknown
}> {}

type Answer<A> = Effect.Effect<A, LanguageServerError>

/** The sole use of one server, which has loaded the project and knows the disk as it was when the session began. */
export interface Session {
  /** Stamps of the language's files, and of the installed packages. A stamp differs once its subject does. */
  readonly listing: { readonly files: ReadonlyMap<string, string>; readonly packages: string }
  /** False for a file that the project's own configuration leaves out. The file must be open. */
  readonly isInProject: (file: string) => Answer<boolean>
  /** Whether the configuration that takes a JavaScript file in has `checkJs`. The default is that it has. */
  readonly checksJavaScript?: (file: string) => Answer<boolean>
  /** Shows texts in place of the disk's until the session ends. Some servers search only the files that are open. */
  readonly open: (files: ReadonlyArray<OpenFile>) => Answer<void>
  readonly definitions: (file: string, at: Position) => Answer<ReadonlyArray<Location>>
  /** The declarations are among them. */
  readonly references: (file: string, at: Position) => Answer<ReadonlyArray<Location>>
  readonly rename: (file: string, at: Position, name: string) => Answer<WorkspaceEdit>
  /** The edits that keep imports working, to be asked for before the files or directories move. */
  readonly editsForMoves: (moves: ReadonlyArray<Rename>) => Answer<ReadonlyArray<TextEdit>>
  /** Files that are not open are read from the disk. */
  readonly diagnostics: (files: ReadonlyArray<string>) => Answer<ReadonlyArray<ServerDiagnostic>>
  /** The faults in the configurations that take these files in. The files must be open. */
  readonly configurationErrors?: (files: ReadonlyArray<string>) => Answer<ReadonlyArray<ServerDiagnostic>>
}

/** The service behind `rename`, `defined_in` and `typecheck`. Without it those are refused or give no verdict. */
export class LanguageServer extends Context.Service<
  LanguageServer,
  {
    /**
     * The language of a file: "typescript" (with JavaScript), "python", "go", "rust", or a name for one that the host
     * declared. Its server may not be installed.
     */
    readonly languageOf: (file: string) => string | undefined
    /**
     * Starts the server if need be, and waits until it is ready and free. An interruption leaves it loading for next
     * time. Never hold the project's lock or another session meanwhile.
     */
    readonly session: (root: string, language: string) => Effect.Effect<Session, LanguageServerError, Scope.Scope>
  }
>()("editset/LanguageServer") {}

/** `languageOf`, for code that must not require the service. Without it no file has a language. */
export const languageFinder: Effect.Effect<(file: string) => string | undefined> = Effect.map(
  Effect.serviceOption(LanguageServer),
  (service) => Option.getOrUndefined(service)?.languageOf ?? (() => undefined)
)

/** The usual servers of some other languages, which speak on stdio when started without arguments. */
const SUGGESTIONS = [
  ["c,h,cc,cpp,hpp", "clangd"],
  ["java", "jdtls"],
  ["rb", "ruby-lsp"],
  ["swift", "sourcekit-lsp"]
] as const

const serviceFor = Effect.fnUntraced(function* (file: string) {
  const service = Option.getOrUndefined(yield* Effect.serviceOption(LanguageServer))
  const language = service?.languageOf(file)
  if (service !== undefined && language !== undefined) return { service, language }
  const extension = /\.([^./\\]+)$/.exec(file)?.[1] ?? "EXT"
  const suggestion = SUGGESTIONS.find(([extensions]) => extensions.split(",").includes(extension))
  const declaration = suggestion?.join("=") ?? `${extension}=COMMAND`
  const message = service
    ? `No language server is set for this kind of file. The host can install ${suggestion?.[1] ?? "one"} and declare it with --language-server ${declaration}.`
    : "This host provides no language servers (layerLanguageServer of editset/node)."
  return yield* new LanguageServerError({ reason: "unavailable", message })
})

/** The language of a file, or the reason why no server takes it. */
export const requireLanguage = (file: string): Answer<string> =>
  Effect.map(serviceFor(file), ({ language }) => language)

/** Runs `use` in a session with the server for the language of `file`. */
export const withSession = Effect.fnUntraced(function* <A, E, R>(
  root: string,
  file: string,
  use: (session: Session, language: string) => Effect.Effect<A, E, R>
): Effect.fn.Return<A, E | LanguageServerError, R> {
  const { service, language } = yield* serviceFor(file)
  return yield* Effect.scopedWith((scope) =>
    Effect.flatMap(Scope.provide(service.session(root, language), scope), (session) => use(session, language))
  )
})

/** The refusal for a server's error. `textualWay` is a sentence on how to do without a server. */
export const serverRefusal = ({ reason, message }: LanguageServerError, textualWay: string): Refusal =>
  new Refusal({
    code: reason === "unavailable" || reason === "unsupported" ? "NO_LANGUAGE_SERVER" : "LANGUAGE_SERVER_FAILED",
    message,
    hint: reason === "failed" ? `Try again, which restarts it. ${textualWay}` : textualWay
  })
