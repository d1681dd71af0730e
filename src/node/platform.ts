/**
 * Effect's own Layers for Node. The build bundles them into this module, without `effect`. As a dependency their
 * package would demand the newest `effect` as its peer, and Node 22, which Yarn 1 enforces.
 */
import * as NodeChildProcessSpawner from "@effect/platform-node-shared/NodeChildProcessSpawner"
import * as NodeFileSystem from "@effect/platform-node-shared/NodeFileSystem"
import * as NodePath from "@effect/platform-node-shared/NodePath"
import type { FileSystem } from "effect/FileSystem"
import type { Layer } from "effect/Layer"
import type { Path } from "effect/Path"
import type { ChildProcessSpawner } from "effect/process/ChildProcessSpawner"

export const layerNodeFileSystem: Layer<FileSystem> = NodeFileSystem.layer
export const layerNodePath: Layer<Path> = NodePath.layer
export const layerNodeSpawner: Layer<ChildProcessSpawner, never, FileSystem | Path> = NodeChildProcessSpawner.layer
