/** All of editset's services on a `MemoryDisk`. */
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Path from "effect/Path"
import type { BatchServices } from "../batch/apply.ts"
import { Shell } from "../batch/shell.ts"
import { StateFolder } from "../commit/state-folder.ts"
import { Linter } from "../lint/linter.ts"
import { layerAstGrep } from "../node/ast-grep.ts"
import { layerSyntaxChecker } from "../node/parser-client.ts"
import { layerWalkingFinder } from "../node/walking-finder.ts"
import { Host } from "../workspace/host.ts"
import { type Fault, layerFault } from "./faults.ts"
import type { MemoryDisk } from "./memory-disk.ts"
import { layerProjects } from "./projects.ts"

const STATE = "/state"

/** One process's services: real parsers, no linter and no shell. Build it again to stand for a restart. */
export const layerMemory = (disk: MemoryDisk, fault?: Fault): Layer.Layer<BatchServices> => {
  const fileSystem = Layer.succeed(FileSystem, disk.fileSystem)
  return Layer.mergeAll(
    Layer.succeed(Host, {
      roots: [disk.root],
      earlierRoots: [],
      reserved: [STATE],
      readOnly: false,
      commands: true,
      protect: [],
      hide: [],
      verify: {}
    }),
    StateFolder.layerInProcess(STATE),
    layerSyntaxChecker,
    layerAstGrep,
    layerWalkingFinder,
    layerProjects(disk),
    Linter.layerNone,
    Shell.layerNone
  ).pipe(Layer.provideMerge(Layer.merge(fault ? Layer.provide(layerFault(fault), fileSystem) : fileSystem, Path.layer)))
}
