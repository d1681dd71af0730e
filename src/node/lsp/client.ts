/** One running language server: its handshake, its view of a `Project`, and its requests. */
import { accessSync, constants } from "node:fs"
import { basename, join } from "node:path"
import { setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { LanguageServerError } from "../../code/code.ts"
import { changedFiles, type Listing, type Project, sameEntries } from "../../code/project.ts"
import type { Rename } from "../../model/plan.ts"
import { searchPath } from "../search-path.ts"
import { attempt, Connection, type Launch, unavailable } from "./connection.ts"
import * as Protocol from "./protocol.ts"

type Reply<A> = Effect.Effect<A, LanguageServerError>

/** What is particular to one server. */
export interface Setup {
  /** The program's name, for messages. */
  readonly name: string
  readonly launch: Launch
  /** The options of the handshake, which also answer `workspace/configuration`. */
  readonly settings?: object
  /** The protocol's name for the language of a file. Nothing for a file that the server does not read. */
  readonly languageId: (file: string) => string | undefined
  /** The files whose change on disk needs a new server. `before` is the disk that the server knows. */
  readonly restartsFor?: (file: string, before: Listing) => boolean
  /** The text that stands for a file which is on disk but not in the project. The default is an empty one. */
  readonly absentText?: (file: string) => string | undefined
  /** It is called before the handshake, so that it misses no message. */
  readonly observe?: (connection: Connection) => Readiness
}

/** For a server that would answer, but only in part, before it has caught up. */
export interface Readiness {
  /** It follows each notice of changes on disk. */
  readonly changed?: () => void
  /** It is awaited before each request, and rejects if the project could not be loaded. */
  readonly ready: () => Promise<void>
}

export interface Location extends Protocol.Range {
  readonly file: string
}

export interface WorkspaceEdit {
  /** Under the paths that the files have before `moves`. */
  readonly edits: ReadonlyArray<Location & { readonly text: string }>
  readonly moves: ReadonlyArray<Rename>
}

/** A server that pushes diagnostics may send them in parts, and has finished once it has been silent for this long. */
const QUIET_MS = 300
/** It may also send nothing at all. */
const SILENCE_MS = 10_000

const isExecutable = (file: string): boolean => Option.isSome(Option.liftThrowable(accessSync)(file, constants.X_OK))

export const findProgram = (name: string, howToInstall: string): Reply<string> =>
  Effect.suspend(() => {
    const found = searchPath()
      .map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name))
      .find(isExecutable)
    return found ? Effect.succeed(found) : unavailable(`${name} is not on PATH. Install it with: ${howToInstall}.`)
  })

export class Client {
  readonly connection: Connection
  readonly #setup: Setup
  readonly #readiness: Readiness | undefined
  readonly #started: Promise<void>
  readonly #open = new Map<string, { readonly text: string; readonly version: number }>()
  readonly #published = new Map<string, ReadonlyArray<Protocol.Diagnostic>>()
  #publishedAt = 0
  #disk: Listing
  #version = 0

  constructor(setup: Setup, disk: Listing, deadlineMs: number) {
    const { name, launch, settings, observe } = setup
    const connection = new Connection(name, disk.top, launch, deadlineMs)
    const workspaceFolders = [{ uri: connection.uriOf(""), name: basename(disk.top) }]
    this.connection = connection
    this.#setup = setup
    this.#disk = disk
    // A request that goes unanswered hangs some servers.
    connection.rpc.onRequest(() => null)
    connection.rpc.onRequest("workspace/workspaceFolders", () => workspaceFolders)
    connection.rpc.onRequest("workspace/applyEdit", () => ({ applied: false }))
    connection.rpc.onRequest("workspace/configuration", ({ items }: { items: Array<unknown> }) =>
      items.map(() => settings ?? null)
    )
    connection.rpc.onNotification("textDocument/publishDiagnostics", (params: unknown) => {
      const { uri, version, diagnostics } = Schema.decodeUnknownSync(Protocol.PublishedDiagnostics)(params)
      const file = connection.fileOf(uri)
      const current = this.#open.get(file)?.version
      if (current !== undefined && (version ?? current) === current) this.#published.set(file, diagnostics)
      this.#publishedAt = performance.now()
    })
    this.#readiness = observe?.(connection)
    const handshake = {
      processId: process.pid,
      clientInfo: { name: "editset" },
      rootUri: connection.uriOf(""),
      workspaceFolders,
      capabilities: Protocol.CAPABILITIES,
      initializationOptions: settings
    }
    this.#started = connection.request("initialize", handshake).then(() => connection.notify("initialized", {}))
    this.#started.catch((cause: unknown) => connection.stop("could not be initialized", cause))
  }

  /** Whether the server can be told of what has changed on disk. */
  canFollow(disk: Listing): boolean {
    const { restartsFor } = this.#setup
    if (disk === this.#disk) return true
    if (!sameEntries(disk.installed, this.#disk.installed)) return false
    return (
      restartsFor === undefined ||
      !changedFiles(this.#disk.files, disk.files).some((file) => restartsFor(file, this.#disk))
    )
  }

  /** Makes the server see `project`, with `files` open. Nothing stays of what it was shown before. */
  show(project: Project, files: ReadonlyArray<string>): Reply<void> {
    const { connection } = this
    const { languageId, absentText = () => "" } = this.#setup
    const isRead = (file: string): boolean => languageId(file) !== undefined
    return attempt(connection.name, async (signal) => {
      await connection.wait(this.#started, signal)
      signal.throwIfAborted()
      const [before, after] = [this.#disk.files, project.disk.files]
      this.#disk = project.disk
      const { created, changed, deleted } = Protocol.FILE_CHANGE_TYPES
      const changes = changedFiles(before, after)
        .filter(isRead)
        .map((file) => ({
          uri: connection.uriOf(file),
          type: after.has(file) ? (before.has(file) ? changed : created) : deleted
        }))
      if (changes.length > 0) {
        connection.notify("workspace/didChangeWatchedFiles", { changes })
        this.#readiness?.changed?.()
      }
      const stale = new Set(this.#open.keys())
      for (const file of [...files, ...project.overlay.keys()].filter(isRead)) {
        const text = project.read(file) ?? (after.has(file) ? absentText(file) : undefined)
        if (text === undefined) continue
        this.#write(file, text)
        stale.delete(file)
      }
      // They are closed last, because a server may unload a project with its last open file.
      for (const file of stale) this.#close(file)
    })
  }

  #write(file: string, text: string): void {
    const shown = this.#open.get(file)
    if (shown?.text === text) return
    const version = ++this.#version
    const textDocument = { uri: this.connection.uriOf(file), version }
    this.#open.set(file, { text, version })
    if (shown) return this.connection.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] })
    const languageId = this.#setup.languageId(file)
    this.connection.notify("textDocument/didOpen", { textDocument: { ...textDocument, languageId, text } })
  }

  #close(file: string): void {
    this.#open.delete(file)
    this.#published.delete(file)
    this.connection.notify("textDocument/didClose", { textDocument: { uri: this.connection.uriOf(file) } })
  }

  async #ready(signal: AbortSignal): Promise<void> {
    if (this.#readiness) await this.connection.wait(this.#readiness.ready(), signal)
    signal.throwIfAborted()
  }

  #ask<A>(method: string, file: string, params: object, answer: Schema.Codec<A, unknown>): Reply<A> {
    const { connection } = this
    const textDocument = { uri: connection.uriOf(file) }
    return attempt(connection.name, async (signal) => {
      await this.#ready(signal)
      const reply = await connection.request(`textDocument/${method}`, { textDocument, ...params }, signal)
      return Schema.decodeUnknownSync(answer)(reply)
    })
  }

  locations(
    method: "definition" | "implementation" | "references",
    file: string,
    position: Protocol.Position
  ): Reply<Array<Location>> {
    const params = { position, ...(method === "references" && { context: { includeDeclaration: true } }) }
    return Effect.map(this.#ask(method, file, params, Protocol.Locations), (found) =>
      [found ?? []].flat().map(({ uri, range }) => ({ file: this.connection.fileOf(uri), ...range }))
    )
  }

  rename(file: string, position: Protocol.Position, newName: string): Reply<WorkspaceEdit> {
    return Effect.map(this.#ask("rename", file, { position, newName }, Protocol.WorkspaceEdit), (answer) => {
      const changes =
        answer?.documentChanges ??
        Object.entries(answer?.changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri }, edits }))
      const edits: Array<Location & { text: string }> = []
      const moves: Array<Rename> = []
      // A change names a file as the moves before it have left it.
      const originOf = (uri: string): string =>
        moves.reduceRight(
          (path, { from, to }) => (`${path}/`.startsWith(`${to}/`) ? from + path.slice(to.length) : path),
          this.connection.fileOf(uri)
        )
      for (const change of changes) {
        if ("oldUri" in change) moves.push({ from: originOf(change.oldUri), to: this.connection.fileOf(change.newUri) })
        else {
          const edited = originOf(change.textDocument.uri)
          for (const { range, newText } of change.edits) edits.push({ file: edited, ...range, text: newText })
        }
      }
      return { edits, moves }
    })
  }

  diagnostics(file: string): Reply<ReadonlyArray<Protocol.Diagnostic>> {
    return Effect.map(this.#ask("diagnostic", file, {}, Protocol.DiagnosticReport), ({ items }) => items ?? [])
  }

  /** For a server that cannot be asked for diagnostics: what it pushes when the open `files` are opened anew. */
  pushedDiagnostics(files: ReadonlyArray<string>): Reply<ReadonlyMap<string, ReadonlyArray<Protocol.Diagnostic>>> {
    const { connection } = this
    return attempt(connection.name, async (signal) => {
      const shown = [...this.#open].filter(([file]) => files.includes(file))
      for (const [file] of shown) this.#close(file)
      // A server clears the diagnostics of a closed file. The protocol's answer to an unknown request comes after that.
      await connection.request("$/editset/wait", {}, signal).catch(() => {})
      await this.#ready(signal)
      for (const [file, { text }] of shown) this.#write(file, text)
      const opened = performance.now()
      for (;;) {
        await connection.wait(setTimeout(QUIET_MS / 3), signal)
        await this.#ready(signal)
        const isWhole = shown.every(([file]) => this.#published.has(file))
        const silence = performance.now() - Math.max(opened, this.#publishedAt)
        if (silence > (isWhole ? QUIET_MS : SILENCE_MS)) return new Map(this.#published)
        if (performance.now() - opened > 12 * SILENCE_MS) throw connection.stop("never finished its diagnostics")
      }
    })
  }
}
