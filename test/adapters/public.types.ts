// Programs that must compile against the built package. Nothing here is run.
import * as Editset from "editset"
import * as adapters from "editset/adapters"
import { openWorkspace, type Workspace } from "editset/promise"
import { Effect, Layer } from "effect"

export const narrowing = Effect.gen(function* () {
  const edit = yield* Editset.batchApply(".", [])
  if (!edit.success) return edit.error satisfies string
  // @ts-expect-error A batch that changes nothing has no checkpoint.
  edit.checkpoint satisfies string
  const undo = yield* Editset.rollback(".", edit.checkpoint ?? "")
  return undo.ok ? "" : (undo.error satisfies string)
})

export async function narrowingWithoutEffect() {
  const workspace = await openWorkspace({ root: ".", syncFileCalls: false })
  const changes = await workspace.showChanges()
  return (changes.success ? changes.data.diff : changes.error) satisfies string
}

/** The results stay object types, which an interface can extend. */
export interface TimedResult extends Editset.BatchResult {
  readonly milliseconds: number
}

export const adapt = (workspace: Workspace) => [
  adapters.toolsOf(workspace),
  adapters.mastraTools(workspace),
  adapters.effectToolkit(workspace)
]

declare const withoutHost: Layer.Layer<Exclude<Editset.BatchServices, Editset.Host>>
// @ts-expect-error The host's restrictions cannot be left behind.
export const unrestricted: Effect.Effect<unknown> = Effect.provide(Editset.batchApply(".", []), withoutHost)

declare const lint: (root: string, files: ReadonlyArray<Editset.LintInput>) => Effect.Effect<Editset.LintReport>
declare const check: (sources: ReadonlyArray<Editset.Source>) => Effect.Effect<Array<Editset.ParseResult>>
declare const run: (command: Editset.ShellCommand) => Effect.Effect<Editset.ShellOutcome>
declare const files: (root: string, query: Editset.FileQuery) => Effect.Effect<Array<string>>
declare const search: (root: string, query: Editset.SearchQuery) => Effect.Effect<Editset.Found>
declare const match: (texts: ReadonlyArray<string>) => Effect.Effect<Array<Array<Editset.RegexMatch>>>
declare const project: (root: string) => Effect.Effect<Editset.Project>
declare const frontEnd: (language: string) => Effect.Effect<Editset.FrontEnd>

export const services = Layer.mergeAll(
  Layer.succeed(Editset.Linter, { lint }),
  Layer.succeed(Editset.SyntaxChecker, { check }),
  Layer.succeed(Editset.Shell, { run }),
  Layer.succeed(Editset.Finder, { files, search, match }),
  Layer.succeed(Editset.LanguageServer, { languageOf: () => undefined, project, frontEnd })
)
