/** Everything that editset needs, on this machine. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { BatchServices } from "../batch/apply.ts"
import { refuseIgnoredRestrictions } from "../batch/host-settings.ts"
import { Shell } from "../batch/shell.ts"
import { Verifiers } from "../batch/verify.ts"
import { StateFolder } from "../commit/state-folder.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { Host } from "../workspace/host.ts"
import { checkProtectGlobs } from "../workspace/protect-globs.ts"
import { openRoot, realPathOf } from "../workspace/roots.ts"
import { layerAstGrep } from "./ast-grep.ts"
import { layerFileSystem } from "./file-system.ts"
import { layerJunctions } from "./junctions.ts"
import { type LanguageServerOptions, layerLanguageServer } from "./language/layer.ts"
import { layerLinter, type LinterOptions } from "./linter.ts"
import { layerSyntaxChecker } from "./parser-client.ts"
import { layerNodeFileSystem, layerNodePath } from "./platform.ts"
import { layerFinder } from "./ripgrep-finder.ts"
import { layerShell } from "./shell.ts"
import { makeStateFolder, stateDirOf } from "./state-folder.ts"

/** The options of `layer`. */
export interface NodeOptions extends LinterOptions, LanguageServerOptions {
  /** The directories that tools may work in. The functions of `editset` are given their root, and need none. */
  readonly roots?: ReadonlyArray<string> | undefined
  /** Where journals and drafts are kept. Default: `EDITSET_STATE_DIR`, else the user's data folder. */
  readonly stateDir?: string | undefined
  /** Write nothing, not even to recover from a crash. */
  readonly readOnly?: boolean | undefined
  /** Globs of paths that no edit or undo may change, such as `.env*`. Commands are not held to them. */
  readonly protect?: ReadonlyArray<string> | undefined
  /** Command lines that a batch's `verify` may name. */
  readonly verify?: Readonly<Record<string, string>> | undefined
  /**
   * Default true, which is fastest on a local disk. With false, edits and reads go through Node's thread pool, so that
   * a slow disk does not stall the event loop. Locks, searches and language servers still make some synchronous calls.
   */
  readonly syncFileCalls?: boolean | undefined
}

/**
 * Every service, on this machine. Fails if a root is not a directory,
 * if a `protect` glob is malformed, or if a restriction such as `readOnly` is misspelt.
 */
export const layer = (options: NodeOptions = {}): Layer.Layer<BatchServices, Refusal> => {
  const { roots = [], readOnly = false, commands = true, verify = {} } = options
  const stateDir = stateDirOf(options.stateDir)
  const verifiers = commands ? verify : {}
  const settings = Effect.gen(function* () {
    yield* refuseIgnoredRestrictions(options, ["readOnly", "protect"])
    const protect = yield* checkProtectGlobs(options.protect)
    const opened = yield* Effect.forEach(roots, openRoot)
    const host = { roots: opened, reserved: [yield* realPathOf(stateDir)], readOnly, commands, protect }
    return Context.make(Host, host).pipe(
      Context.add(Verifiers, verifiers),
      Context.add(StateFolder, { ...(yield* makeStateFolder(stateDir)), host })
    )
  })
  const shell = Layer.effect(
    Shell,
    Shell.useSync((service) => ({ ...service, verifiers }))
  )
  const calls = options.syncFileCalls === false ? layerNodeFileSystem : layerFileSystem
  const fileSystem = process.platform === "win32" ? Layer.provide(layerJunctions, calls) : calls
  return Layer.mergeAll(
    Layer.effectContext(settings),
    Layer.provide(shell, commands ? layerShell : Shell.layerNone),
    layerSyntaxChecker,
    layerAstGrep,
    layerLinter(options),
    layerLanguageServer(options),
    layerFinder
  ).pipe(Layer.provideMerge(Layer.merge(fileSystem, layerNodePath)))
}
