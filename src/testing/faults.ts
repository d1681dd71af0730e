/** A `FileSystem` that goes wrong at its Nth call. Trying every N tries every place where a real one could. */
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import type { PlatformError } from "effect/PlatformError"
import { platformError } from "../node/system-errors.ts"
import { BLOCK } from "./inodes.ts"
import { Errno } from "./system-calls.ts"

/** A failure to put into one file call. */
export interface Fault {
  /** Calls count from 1, those on open files included. */
  readonly at: number
  /**
   * "fail-once" and "fail-always" give EIO. With "halt", that call and all later ones never return, as if the process
   * had died. With "none" the call goes on, after `onReached`.
   */
  readonly kind: "fail-once" | "fail-always" | "halt" | "none"
  /** Runs when the call is reached: to note it, to interrupt there, or to play another program. */
  readonly onReached?: Effect.Effect<unknown>
}

const faulty = (fs: FileSystem.FileSystem, { at, kind, onReached = Effect.void }: Fault): FileSystem.FileSystem => {
  let calls = 0
  /** `partly` is what the call gets done before it goes wrong. */
  const guard = <A, R>(
    call: Effect.Effect<A, PlatformError, R>,
    partly: Effect.Effect<void, PlatformError> = Effect.void
  ) =>
    Effect.suspend((): Effect.Effect<A, PlatformError, R> => {
      const number = ++calls
      if (number < at || (number > at && (kind === "fail-once" || kind === "none"))) return call
      if (kind === "none") return Effect.andThen(onReached, call)
      const wrong = kind === "halt" ? Effect.never : Effect.fail(platformError("fault", new Errno("EIO")))
      return number === at ? Effect.andThen(Effect.andThen(partly, onReached), wrong) : wrong
    })
  const guarded =
    <Args extends ReadonlyArray<unknown>, A, R>(method: (...args: Args) => Effect.Effect<A, PlatformError, R>) =>
    (...args: Args): Effect.Effect<A, PlatformError, R> =>
      guard(method(...args))

  // A failing write may stop at any byte. A dying process's stops between blocks.
  const half = ({ length }: Uint8Array): number => (length >> 1) - (kind === "halt" ? (length >> 1) % BLOCK : 0)
  const guardedFile = (file: FileSystem.File): FileSystem.File => ({
    [FileSystem.FileTypeId]: FileSystem.FileTypeId,
    stat: guard(file.stat),
    sync: guard(file.sync),
    seek: (offset, from) => file.seek(offset, from),
    read: (buffer, options) => guard(file.read(buffer, options)),
    readAlloc: (size, options) => guard(file.readAlloc(size, options)),
    truncate: (length) => guard(file.truncate(length)),
    write: (data) => guard(file.write(data)),
    writeAll: (data) => guard(file.writeAll(data), file.writeAll(data.subarray(0, half(data))))
  })

  return FileSystem.make({
    ...fs,
    open: (path, options) => Effect.map(guard(fs.open(path, options)), guardedFile),
    access: guarded(fs.access),
    chmod: guarded(fs.chmod),
    chown: guarded(fs.chown),
    copy: guarded(fs.copy),
    copyFile: guarded(fs.copyFile),
    link: guarded(fs.link),
    lstat: guarded(fs.lstat),
    makeDirectory: guarded(fs.makeDirectory),
    readDirectory: guarded(fs.readDirectory),
    readDirectoryEntries: guarded(fs.readDirectoryEntries),
    readFile: guarded(fs.readFile),
    readLink: guarded(fs.readLink),
    realPath: guarded(fs.realPath),
    remove: guarded(fs.remove),
    rename: guarded(fs.rename),
    stat: guarded(fs.stat),
    symlink: guarded(fs.symlink),
    truncate: guarded(fs.truncate),
    writeFile: guarded(fs.writeFile)
  })
}

/** Puts a fault into whichever `FileSystem` it is given, the real one too. */
export const layerFault = (fault: Fault): Layer.Layer<FileSystem.FileSystem, never, FileSystem.FileSystem> =>
  Layer.effect(
    FileSystem.FileSystem,
    FileSystem.FileSystem.useSync((fs) => faulty(fs, fault))
  )
