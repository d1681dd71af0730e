/** Everything that editset needs, on this machine. */
import * as Layer from "effect/Layer"
import type { BatchServices } from "../batch/apply.ts"
import { type HostOptions, layerHost } from "../batch/host-settings.ts"
import { Shell } from "../batch/shell.ts"
import { StateFolder } from "../commit/state-folder.ts"
import { type LanguageServerOptions, layerLanguageServer } from "../languages/layer.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { layerAstGrep } from "./ast-grep.ts"
import { layerFileSystem } from "./file-system.ts"
import { layerJunctions } from "./junctions.ts"
import { layerLinter, type LinterOptions } from "./linter.ts"
import { layerSyntaxChecker } from "./parser-client.ts"
import { layerNodeFileSystem, layerNodePath } from "./platform.ts"
import { layerFinder } from "./ripgrep-finder.ts"
import { layerShell } from "./shell.ts"
import { makeStateFolder, stateDirOf } from "./state-folder.ts"

/** The options of `layer`. */
export interface NodeOptions extends HostOptions, LinterOptions, LanguageServerOptions {
  /** Where journals and drafts are kept. Default: `EDITSET_STATE_DIR`, else the user's data folder. */
  readonly stateDir?: string | undefined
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
  const stateFolder = Layer.effect(StateFolder, makeStateFolder(stateDirOf(options.stateDir)))
  const calls = options.syncFileCalls === false ? layerNodeFileSystem : layerFileSystem
  const fileSystem = process.platform === "win32" ? Layer.provide(layerJunctions, calls) : calls
  return Layer.mergeAll(
    Layer.provideMerge(layerHost(options), stateFolder),
    options.commands === false ? Shell.layerNone : layerShell,
    layerSyntaxChecker,
    layerAstGrep,
    layerLinter(options),
    layerLanguageServer(options),
    layerFinder
  ).pipe(Layer.provideMerge(Layer.merge(fileSystem, layerNodePath)))
}
