/** What is at a path, as a `State` of a plan. */
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import type { Path } from "effect/Path"
import { ioRefusal, type Refusal } from "../model/diagnostic.ts"
import { ABSENT, type FileState, type State } from "../model/plan.ts"
import { sameBytes } from "../text/encoding/codec.ts"
import type { Location } from "./locate.ts"
import { readBytes } from "./read.ts"

const fileStateOf = (info: File.Info, bytes: Uint8Array): FileState => ({
  kind: "file",
  bytes,
  mode: info.mode & 0o7777,
  owner: Option.getOrUndefined(Option.all([info.uid, info.gid]))
})

/** Refuses devices, pipes and sockets, and files past the size limit. */
export const readState = (location: Location): Effect.Effect<State, Refusal, FileSystem | Path> => {
  const { info, absolute, path } = location
  if (info === undefined) return Effect.succeed(ABSENT)
  if (info.type === "Directory") return Effect.succeed({ kind: "directory", mode: info.mode & 0o7777 })
  if (info.type !== "SymbolicLink") return Effect.map(readBytes(location), (bytes) => fileStateOf(info, bytes))
  return Effect.mapBoth(
    FileSystem.use((fs) => fs.readLink(absolute)),
    {
      onSuccess: (target) => ({ kind: "symlink", target }),
      onFailure: (error) => ioRefusal(path, error)
    }
  )
}

/** A mode that was left to the umask matches any mode, since some file systems even make every file executable. */
export const sameMode = (planned: FileState["mode"], found: FileState["mode"]): boolean =>
  typeof planned !== "number" || planned === found

/** Whether what was `found` is what was `planned`. Owners and the modes of directories do not count. */
export const sameState = (planned: State, found: State): boolean => {
  if (planned.kind === "file") {
    return found.kind === "file" && sameMode(planned.mode, found.mode) && sameBytes(planned.bytes, found.bytes)
  }
  return planned.kind === "symlink"
    ? found.kind === "symlink" && planned.target === found.target
    : planned.kind === found.kind
}
