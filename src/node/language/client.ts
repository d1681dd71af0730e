/** One running server: its handshake, its view of the files, and its requests. */
import { readFileSync } from "node:fs"
import { basename, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import {
  LanguageServerError,
  type Location,
  type OpenFile,
  type Position,
  type ServerDiagnostic,
  type Session,
  type WorkspaceEdit
} from "../../language/server.ts"
import { withoutBom } from "../../text/encoding/codec.ts"
import type { Adapter, Readiness, Setup } from "./adapter.ts"
import { Connection } from "./connection.ts"
import { changesBetween, type FileChange, type Listing } from "./disk.ts"
import { extensionOf } from "./languages.ts"
import * as Protocol from "./protocol.ts"

const DIAGNOSTICS_CONCURRENCY = 4

/** Runs a step of talking to a server. An interruption aborts `signal`. */
export const attempt = <A>(name: string, step: (signal: AbortSignal) => Promise<A>) =>
  Effect.tryPromise({
    try: step,
    catch: (cause) =>
      cause instanceof LanguageServerError
        ? cause
        : new LanguageServerError({ reason: "failed", message: `${name} failed: ${String(cause)}`, cause })
  })

export class Client {
  readonly connection: Connection
  readonly #adapter: Adapter
  readonly #readiness: Readiness | undefined
  readonly #setup: Setup
  readonly #configurationErrors: ReturnType<NonNullable<Setup["configurationErrors"]>> | undefined
  readonly #started: Promise<void>
  readonly #open = new Map<string, string>()
  /**
   * The files of the last session. They are closed only once this one has opened its own, because a server unloads a
   * project with its last open file.
   */
  readonly #leftOpen = new Set<string>()
  #listing: Listing
  #version = 0

  constructor(root: string, adapter: Adapter, listing: Listing, deadlineMs: number) {
    this.#setup = adapter.setUp([...listing.files.keys()])
    const { launch, initializationOptions, settings = {}, overlays = [], configurationErrors, observe } = this.#setup
    const connection = new Connection(adapter.name, root, launch, deadlineMs)
    const workspaceFolders = [{ uri: connection.uriOf(""), name: basename(root) }]
    this.connection = connection
    this.#adapter = adapter
    this.#listing = listing
    this.#configurationErrors = configurationErrors?.(connection)
    // A request that goes unanswered hangs some servers.
    connection.rpc.onRequest(() => null)
    connection.rpc.onRequest("workspace/workspaceFolders", () => workspaceFolders)
    connection.rpc.onRequest("workspace/applyEdit", () => ({ applied: false }))
    connection.rpc.onRequest("workspace/configuration", ({ items }: { items: Array<{ section?: string }> }) =>
      items.map(({ section = "" }) => settings[section] ?? null)
    )
    this.#readiness = observe?.(connection)
    const handshake = {
      processId: process.pid,
      clientInfo: { name: "editset" },
      rootUri: connection.uriOf(""),
      workspaceFolders,
      capabilities: Protocol.CAPABILITIES,
      initializationOptions
    }
    this.#started = connection.request("initialize", handshake).then(() => {
      connection.notify("initialized", {})
      for (const { file, text } of overlays) this.#didOpen(file, "json", text)
    })
    this.#started.catch((cause: unknown) => connection.stop("could not be initialized", cause))
  }

  /** Tells the server how the disk has changed. It gives false if that takes a new server. */
  async catchUp(listing: Listing, signal: AbortSignal): Promise<boolean> {
    const { connection } = this
    const changes = changesBetween(this.#listing, listing)
    const isReconfigured = changes.some(
      ({ file }) => this.#setup.dependsOn?.has(file) || this.#adapter.configuredBy?.(file)
    )
    if (connection.hasEnded || isReconfigured || listing.packages !== this.#listing.packages) return false
    await connection.wait(this.#started, signal)
    signal.throwIfAborted()
    this.#listing = listing
    for (const file of this.#open.keys()) this.#leftOpen.add(file)
    if (changes.length === 0) return true
    for (const { file, kind } of changes) if (kind === "deleted" && this.#open.has(file)) this.#close(file)
    connection.notify("workspace/didChangeWatchedFiles", {
      changes: changes.map(({ file, kind }) => ({
        uri: connection.uriOf(file),
        type: Protocol.FILE_CHANGE_TYPES[kind]
      }))
    })
    this.#readiness?.changed?.(changes.filter(({ file }) => !this.#open.has(file)))
    this.#reload(changes)
    return true
  }

  /** Lets the server work through the changes while the session is still finding out what to ask. */
  #reload(changes: ReadonlyArray<FileChange>): void {
    const { reload } = this.#setup
    if (reload === undefined) return
    for (const { file } of changes.filter((change) => this.#open.has(change.file))) {
      const text = Option.liftThrowable(() => this.#read(file))()
      if (Option.isSome(text)) this.#show({ file, text: text.value })
      this.#leftOpen.add(file)
    }
    const [file] = this.#open.keys()
    // A failure is not reported, since the next request fails for the same reason.
    if (file !== undefined) reload(this.connection, file).catch(() => {})
  }

  #read(file: string): string {
    return withoutBom(readFileSync(resolve(this.connection.root, file), "utf8"))
  }

  #didOpen(file: string, languageId: string, text: string): void {
    const textDocument = { uri: this.connection.uriOf(file), languageId, version: ++this.#version, text }
    this.connection.notify("textDocument/didOpen", { textDocument })
  }

  #show({ file, text }: OpenFile): void {
    const shown = this.#open.get(file)
    this.#leftOpen.delete(file)
    this.#open.set(file, text)
    if (shown === undefined) return this.#didOpen(file, this.#adapter.languageId(extensionOf(file)), text)
    if (shown === text) return
    const textDocument = { uri: this.connection.uriOf(file), version: ++this.#version }
    this.connection.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] })
  }

  #close(file: string): void {
    this.#open.delete(file)
    this.#leftOpen.delete(file)
    this.connection.notify("textDocument/didClose", { textDocument: { uri: this.connection.uriOf(file) } })
  }

  #ask<A>(method: string, params: object, answer: Schema.Codec<A, unknown>): Effect.Effect<A, LanguageServerError> {
    const { connection } = this
    return attempt(connection.name, async (signal) => {
      for (const file of this.#leftOpen) this.#close(file)
      if (this.#readiness) await connection.wait(this.#readiness.ready(), signal)
      signal.throwIfAborted()
      return Schema.decodeUnknownSync(answer)(await connection.request(method, params, signal))
    })
  }

  #at(file: string, position: Position): object {
    return { textDocument: { uri: this.connection.uriOf(file) }, position }
  }

  #locations(method: string, params: object): Effect.Effect<Array<Location>, LanguageServerError> {
    return Effect.map(this.#ask(method, params, Protocol.Locations), (found) =>
      [found ?? []].flat().map(({ uri, range }) => ({ file: this.connection.fileOf(uri), ...range }))
    )
  }

  #edit(method: string, params: object): Effect.Effect<WorkspaceEdit, LanguageServerError> {
    const fileOf = (uri: string): string => this.connection.fileOf(uri)
    return Effect.map(this.#ask(method, params, Protocol.WorkspaceEdit), (answer) => {
      const changes =
        answer?.documentChanges ??
        Object.entries(answer?.changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri }, edits }))
      return {
        edits: changes.flatMap((change) => {
          if (!("edits" in change)) return []
          const file = fileOf(change.textDocument.uri)
          return change.edits.map(({ range, newText }) => ({ file, ...range, text: newText }))
        }),
        moves: changes.flatMap((change) =>
          "oldUri" in change ? { from: fileOf(change.oldUri), to: fileOf(change.newUri) } : []
        )
      }
    })
  }

  async #openForDiagnostics(files: ReadonlyArray<string>, signal: AbortSignal): Promise<void> {
    const { judgesUnopened } = this.#setup
    const open = (file: string): void => {
      if (!this.#open.has(file) || this.#leftOpen.has(file)) this.#show({ file, text: this.#read(file) })
    }
    if (judgesUnopened === undefined) return files.forEach(open)
    // The first file keeps its project loaded.
    files.filter((file, at) => at === 0 || this.#open.has(file)).forEach(open)
    for (const file of this.#leftOpen) this.#close(file)
    const unopened = files.filter((file) => !this.#open.has(file))
    const isJudged = await Promise.all(unopened.map((file) => judgesUnopened(this.connection, file)))
    signal.throwIfAborted()
    unopened.filter((_, at) => !isJudged[at]).forEach(open)
  }

  #diagnostics(file: string): Effect.Effect<Array<ServerDiagnostic>, LanguageServerError> {
    const params = { textDocument: { uri: this.connection.uriOf(file) } }
    return Effect.map(this.#ask("textDocument/diagnostic", params, Protocol.DiagnosticReport), ({ items }) =>
      Protocol.diagnosticsOf(file, items ?? [])
    )
  }

  session(): Session {
    const { connection } = this
    return {
      listing: this.#listing,
      configurationErrors: (files) =>
        attempt(connection.name, async (signal) => (await this.#configurationErrors?.(files, signal)) ?? []),
      isInProject: (file) =>
        attempt(connection.name, async (signal) => (await this.#setup.isInProject?.(connection, file, signal)) ?? true),
      checksJavaScript: (file) =>
        attempt(
          connection.name,
          async (signal) => (await this.#setup.checksJavaScript?.(connection, file, signal)) ?? true
        ),
      open: (files) => Effect.sync(() => files.forEach((file) => this.#show(file))),
      definitions: (file, at) => this.#locations("textDocument/definition", this.#at(file, at)),
      references: (file, at) =>
        this.#locations("textDocument/references", { ...this.#at(file, at), context: { includeDeclaration: true } }),
      rename: (file, at, newName) => this.#edit("textDocument/rename", { ...this.#at(file, at), newName }),
      editsForMoves: (moves) => {
        const files = moves.map(({ from, to }) => ({ oldUri: connection.uriOf(from), newUri: connection.uriOf(to) }))
        return Effect.map(this.#edit("workspace/willRenameFiles", { files }), ({ edits }) => edits)
      },
      diagnostics: (files) =>
        attempt(connection.name, (signal) => this.#openForDiagnostics(files, signal)).pipe(
          Effect.andThen(
            Effect.forEach(files, (file) => this.#diagnostics(file), { concurrency: DIAGNOSTICS_CONCURRENCY })
          ),
          Effect.map((found) => found.flat())
        )
    }
  }
}
