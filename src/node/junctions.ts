/**
 * Node reads a Windows junction as a symbolic link, but making one of those needs a privilege that most users lack.
 * Without this, deleting a folder that holds junctions, as the `node_modules` of a workspace does, could not be undone.
 */
import { symlinkSync } from "node:fs"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { attempt } from "./system-errors.ts"

/** A junction's target is always a directory, named from its drive. It need not exist yet. */
const withJunctions = (fs: FileSystem): FileSystem => ({
  ...fs,
  symlink: (target, path) =>
    Effect.catchIf(
      fs.symlink(target, path),
      ({ reason }) => reason._tag === "PermissionDenied" && /^[a-z]:\\/i.test(target),
      (refusal) => {
        const junction = attempt("symlink", () => symlinkSync(target, path, "junction"))
        return Effect.matchEffect(fs.stat(target), {
          onFailure: () => junction,
          onSuccess: ({ type }) => (type === "Directory" ? junction : Effect.fail(refusal))
        })
      }
    )
})

export const layerJunctions: Layer.Layer<FileSystem, never, FileSystem> = Layer.effect(
  FileSystem,
  FileSystem.useSync(withJunctions)
)
