/** What is particular to one language server. Each file of `servers/` makes one of these for a root. */
import { accessSync, constants } from "node:fs"
import { delimiter, isAbsolute, join } from "node:path"
import { LanguageServerError, type OpenFile, type ServerDiagnostic } from "../../language/server.ts"
import type { Connection, Launch } from "./connection.ts"
import type { FileChange } from "./disk.ts"

export interface Adapter {
  /** The program's name, for messages. */
  readonly name: string
  /** The files whose changes the server is told of. */
  readonly watches: (file: string) => boolean
  /** The files whose changes need a new server. */
  readonly configuredBy?: (file: string) => boolean
  /** It runs before each start, and rejects if the server would harm the project. */
  readonly check?: (files: ReadonlyArray<string>, signal: AbortSignal) => Promise<void>
  /** Says how to start it, given the files above. It throws a `LanguageServerError` if that cannot be done. */
  readonly setUp: (files: ReadonlyArray<string>) => Setup
  readonly languageId: (extension: string) => string
}

export interface Setup {
  readonly launch: Launch
  readonly initializationOptions?: object
  /** The answers to `workspace/configuration`, by section. */
  readonly settings?: Readonly<Record<string, unknown>>
  /** Texts that stay open for the server's life. */
  readonly overlays?: ReadonlyArray<OpenFile>
  /** The files from which those texts were made. A change to one needs a new server. */
  readonly dependsOn?: ReadonlySet<string>
  /** It is called before the handshake, and gives a way to get the faults in the configurations of open files. */
  readonly configurationErrors?: (
    connection: Connection
  ) => (files: ReadonlyArray<string>, signal: AbortSignal) => Promise<Array<ServerDiagnostic>>
  /** Whether the project's own configuration takes a file in. The default is that it does. */
  readonly isInProject?: (connection: Connection, file: string, signal: AbortSignal) => Promise<boolean>
  /** Whether that configuration has `checkJs`. The default is that it has. */
  readonly checksJavaScript?: Setup["isInProject"]
  /** Whether it judges a file rightly although that is not open, since opening many is slow. By default it does not. */
  readonly judgesUnopened?: (connection: Connection, file: string) => Promise<boolean>
  /** For a server that reads changes only when it is asked something: a cheap question about an open file. */
  readonly reload?: (connection: Connection, file: string) => Promise<unknown>
  /** It is called before the handshake, so that it misses no message. */
  readonly observe?: (connection: Connection) => Readiness
}

/** For a server that would answer, but only in part, before it has caught up. */
export interface Readiness {
  /** It follows each notice of changes on disk. */
  readonly changed?: (changes: ReadonlyArray<FileChange>) => void
  /** It is awaited before each request, and rejects if the project could not be loaded. */
  readonly ready: () => Promise<void>
}

export const unavailable = (message: string, cause?: unknown): LanguageServerError =>
  new LanguageServerError({ reason: "unavailable", message, cause })

const isExecutable = (file: string): boolean => {
  try {
    accessSync(file, constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** A program on `PATH`. Relative entries are passed over, since they would be looked up in the project. */
export const findProgram = (name: string, howToInstall: string): string => {
  const found = (process.env["PATH"] ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .find(isExecutable)
  if (found === undefined) throw unavailable(`${name} is not on PATH. Install it with: ${howToInstall}.`)
  return found
}
