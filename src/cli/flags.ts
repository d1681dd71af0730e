/** The flags that commands share, and the services that they stand for. */
import * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import type { BatchServices } from "../batch/apply.ts"
import { TYPECHECK_MODES, type TypecheckMode } from "../batch/options.ts"
import { LINT_SCOPES } from "../lint/linter.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { layer, type NodeOptions } from "../node/layer.ts"
import { withProgress } from "./output.ts"

export const switchFlag = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withoutNegation, Flag.withDefault(false))

export const textFlag = (name: string, metavar: string, description: string): Flag.Flag<string | undefined> =>
  Flag.String(name).pipe(Flag.withMetavar(metavar), Flag.withDescription(description), Flag.withDefault(undefined))

export const repeatedFlag = (name: string, metavar: string, description: string): Flag.Flag<ReadonlyArray<string>> =>
  Flag.String(name).pipe(
    Flag.withMetavar(metavar),
    Flag.withDescription(`${description}; may be repeated`),
    Flag.atLeast(0)
  )

export const optionalArgument = (name: string, description: string): Argument.Argument<string | undefined> =>
  Argument.String(name).pipe(Argument.withDescription(description), Argument.withDefault(undefined))

export const typecheckFlag = (description: string): Flag.Flag<TypecheckMode | undefined> =>
  Flag.Literals("typecheck", TYPECHECK_MODES).pipe(Flag.withDescription(description), Flag.withDefault(undefined))

export const stateDir = textFlag("state-dir", "DIR", "Where checkpoints are kept (or EDITSET_STATE_DIR)")

export const pathFlags = {
  protect: repeatedFlag("protect", "GLOB", "Refuse any edit or undo that would change these paths"),
  hide: repeatedFlag("hide", "GLOB", "Protect these paths, and neither read, search nor list them")
}

export const common = {
  root: textFlag("root", "DIR", "The project's directory (default: the working directory)"),
  json: switchFlag("json", "Print the whole result as JSON"),
  stateDir
}

const splitAtEquals = (text: string): [string, string] => [
  text.slice(0, text.indexOf("=")),
  text.slice(text.indexOf("=") + 1)
]

export const lintFlags = {
  lintScope: Flag.Literals("lint-scope", LINT_SCOPES).pipe(
    Flag.withDescription("Fix only what the batch caused (default), or all of each touched file"),
    Flag.withDefault(undefined)
  ),
  python: textFlag("python", "PATH", "Lint with this Python's -m ruff, and no other Ruff"),
  pythonpath: textFlag("pythonpath", "PATH", "PYTHONPATH for that Python"),
  languageServers: Flag.String("language-server").pipe(
    Flag.withMetavar("EXT,EXT=COMMAND"),
    Flag.withDescription("Use this language server for files with these extensions; may be repeated"),
    Flag.filter(
      (declaration) => /^[^=,]+(?:,[^=,]+)*=.*\S/s.test(declaration),
      () => 'EXT,EXT=COMMAND, as in --language-server "c,h=clangd"'
    ),
    Flag.atLeast(0),
    Flag.map((declarations) => Object.fromEntries(declarations.map(splitAtEquals)))
  )
}

export type RootOptions = NodeOptions & { readonly root: string | undefined }

export const inRoot = <A>(
  options: RootOptions,
  work: Effect.Effect<A, Refusal, BatchServices>
): Effect.Effect<A, Refusal> => Effect.provide(withProgress(work), layer({ ...options, roots: [options.root ?? "."] }))
