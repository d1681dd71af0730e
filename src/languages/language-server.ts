/** The `Code` that any language server can give. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Answer, Code, CodeError, FileCheck } from "../code/code.ts"
import { languageSetBy } from "../code/languages.ts"
import type { Project } from "../code/project.ts"
import { baseName } from "../model/plan.ts"
import { Client, type Setup } from "../node/lsp/client.ts"
import { unavailable } from "../node/lsp/connection.ts"
import type { Document } from "../node/lsp/document.ts"
import type { Diagnostic } from "../node/lsp/protocol.ts"
import type { FrontEndSettings } from "./front-end.ts"
import { openSearch } from "./server-search.ts"
import { ownSources } from "./sources.ts"

const FILES_AT_ONCE = 4

/** Gives `ask` a server that sees `project` with `files` open. Each `variant` of the settings has its own process. */
export type Serve = <A>(
  project: Project,
  files: ReadonlyArray<string>,
  ask: (client: Client) => Answer<A>,
  variant?: string
) => Answer<A>

export const makeServe = Effect.fnUntraced(function* (
  { servers, commands }: FrontEndSettings,
  name: string,
  setUp: (project: Project, variant: string) => Answer<Omit<Setup, "name">>
): Effect.fn.Return<Serve, never, Scope> {
  const pool = yield* servers.pool<Client>()
  return Effect.fnUntraced(function* (project, files, ask, variant = "") {
    if (!commands)
      return yield* unavailable(`${name} is not started, because the host runs no commands (--no-commands).`)
    const { disk } = project
    const client = yield* pool({
      key: `${variant}:${disk.top}`,
      isCurrent: (running) => running.canFollow(disk),
      start: Effect.map(setUp(project, variant), (setup) => new Client({ ...setup, name }, disk, servers.deadlineMs))
    })
    yield* client.show(project, files)
    return yield* ask(client)
  }, Effect.scoped)
})

const errorsOf = (file: string, diagnostics: ReadonlyArray<Diagnostic>): Array<CodeError> =>
  diagnostics
    .filter(({ severity }) => (severity ?? 1) === 1)
    .map(({ range: { start, end }, code, message }) => ({
      file,
      line: start.line + 1,
      column: start.character + 1,
      endColumn: end.line === start.line ? end.character + 1 : undefined,
      code: String(code ?? ""),
      message
    }))

/** The errors of the open `files`. One that the server declines has a gap, and costs the others nothing. */
export const checkWith = (client: Client, files: ReadonlyArray<string>): Answer<Map<string, FileCheck>> => {
  const entryOf = (file: string, found: ReadonlyArray<Diagnostic> | undefined): [string, FileCheck] => [
    file,
    found ? { errors: errorsOf(file, found) } : { errors: [], gap: `${client.connection.name} did not check {files}.` }
  ]
  const pull = (file: string) =>
    client.diagnostics(file).pipe(
      Effect.catch((error) => (error.reason === "rejected" ? Effect.undefined : error)),
      Effect.map((found) => entryOf(file, found))
    )
  return Effect.forEach(files, pull, { concurrency: FILES_AT_ONCE }).pipe(
    Effect.catch((error) =>
      error.reason === "unsupported"
        ? Effect.map(client.pushedDiagnostics(files), (pushed) => files.map((file) => entryOf(file, pushed.get(file))))
        : error
    ),
    Effect.map((entries) => new Map(entries))
  )
}

/** The `FileCheck.doubt` for a state whose manifest is not the one on the disk. */
export const doubtOfManifest = (
  project: Project,
  server: string,
  isManifest: (file: string) => boolean
): string | undefined => {
  const manifest = [...project.overlay.keys()].find(isManifest)
  return manifest && `${server} reads ${baseName(manifest)} only from the disk, so this may come of its change:`
}

/** The `Code` of a language that is known through its server alone. `isConditional` finds code for some builds only. */
export const serverCode = (
  project: Project,
  language: string,
  { isSource }: FrontEndSettings,
  serve: Serve,
  isConditional: (document: Document) => boolean = () => false
): Omit<Code, "of"> => {
  const files = Effect.sync(() => ownSources(project, isSource))
  return {
    language,
    project,
    modules: undefined,
    files,
    reachesAll: (_, changed) => Effect.succeed(changed.some((file) => languageSetBy(file) === language)),
    check: (asked) => serve(project, asked, (client) => checkWith(client, asked)),
    uses: Effect.fnUntraced(function* (query) {
      const search = yield* openSearch(project, yield* files, query, (work) => serve(project, [query.file], work))
      const find = Effect.fnUntraced(function* (client: Client) {
        yield* search.renameFrom(client, search.start)
        yield* search.settle(client, search.occurrences)
        yield* search.doubtTwins(
          client,
          search.occurrences.filter(({ document }) => isConditional(document))
        )
      })
      yield* serve(project, search.files, find)
      return search.result
    })
  }
}
