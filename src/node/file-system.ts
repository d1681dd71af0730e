/**
 * Node's `FileSystem`, with the calls that every edit makes done synchronously. Each takes microseconds, and a trip
 * through the thread pool would take ten times that. Only fsync waits for the disk, and it goes to the pool
 * when it has much to write or others to overlap with.
 */
import * as Fs from "node:fs"
import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type { PlatformError } from "effect/PlatformError"
import { MIB } from "../model/limits.ts"
import { layerNodeFileSystem } from "./platform.ts"
import { attempt, platformError } from "./system-errors.ts"

const { O_NOFOLLOW, O_RDWR, R_OK, S_IFMT, W_OK } = Fs.constants

const TYPES = new Map<number, FileSystem.File.Type>([
  [Fs.constants.S_IFREG, "File"],
  [Fs.constants.S_IFDIR, "Directory"],
  [Fs.constants.S_IFLNK, "SymbolicLink"],
  [Fs.constants.S_IFBLK, "BlockDevice"],
  [Fs.constants.S_IFCHR, "CharacterDevice"],
  [Fs.constants.S_IFIFO, "FIFO"],
  [Fs.constants.S_IFSOCK, "Socket"]
])

const typeOfEntry = (entry: Fs.Dirent): FileSystem.File.Type => {
  if (entry.isFile()) return "File"
  if (entry.isDirectory()) return "Directory"
  if (entry.isSymbolicLink()) return "SymbolicLink"
  if (entry.isFIFO()) return "FIFO"
  if (entry.isSocket()) return "Socket"
  return entry.isBlockDevice() ? "BlockDevice" : entry.isCharacterDevice() ? "CharacterDevice" : "Unknown"
}

// An inode number can be past 2^53.
const BIGINT_STATS = { bigint: true, throwIfNoEntry: false } as const

const infoOf = (stats: Fs.BigIntStats): FileSystem.File.Info => ({
  type: TYPES.get(Number(stats.mode) & S_IFMT) ?? "Unknown",
  mode: Number(stats.mode),
  size: ByteSize.bytes(stats.size),
  dev: stats.dev,
  ino: Option.some(stats.ino),
  uid: Option.some(Number(stats.uid)),
  gid: Option.some(Number(stats.gid)),
  mtime: Option.some(stats.mtime),
  atime: Option.some(stats.atime),
  birthtime: Option.some(stats.birthtime),
  nlink: Option.some(stats.nlink),
  rdev: Option.some(stats.rdev),
  blksize: Option.some(ByteSize.bytes(stats.blksize)),
  blocks: Option.some(stats.blocks)
})

/** A missing file is a usual answer, and a new error with its stack trace would cost several times the call. */
const NOT_FOUND = Effect.fail(
  platformError("stat", Object.assign(new Error("ENOENT: no such file or directory"), { code: "ENOENT" }))
)

const infoBy = (stat: Fs.StatSyncFn, path: string): Effect.Effect<FileSystem.File.Info, PlatformError> =>
  Effect.flatMap(
    attempt("stat", () => stat(path, BIGINT_STATS)),
    (stats) => (stats ? Effect.succeed(infoOf(stats)) : NOT_FOUND)
  )

let openFiles = 0

/** With only a journal and its folder open, an fsync has no others to overlap with. */
const FEW_FILES = 2

const fileOf = (descriptor: number): FileSystem.File => {
  // Node has no lseek, so the system's cursor serves only until the first seek.
  let cursor = 0
  let hasSeeked = false
  const advance = (count: number): number => {
    cursor += count
    return count
  }
  const read = (buffer: Uint8Array, position: bigint | undefined): number =>
    position === undefined
      ? advance(Fs.readSync(descriptor, buffer, { position: hasSeeked ? cursor : null }))
      : Fs.readSync(descriptor, buffer, { position })
  const write = (data: Uint8Array): number =>
    advance(Fs.writeSync(descriptor, data, 0, data.length, hasSeeked ? cursor : null))
  return {
    [FileSystem.FileTypeId]: FileSystem.FileTypeId,
    stat: attempt("stat", () => infoOf(Fs.fstatSync(descriptor, BIGINT_STATS))),
    sync: Effect.callback((resume) => {
      if (openFiles <= FEW_FILES && cursor < MIB) return resume(attempt("sync", () => Fs.fsyncSync(descriptor)))
      Fs.fsync(descriptor, (error) => resume(error ? Effect.fail(platformError("sync", error)) : Effect.void))
    }),
    seek: (offset, from) =>
      Effect.sync(() => {
        cursor = Number(offset) + (from === "start" ? 0 : cursor)
        hasSeeked = true
        return BigInt(cursor)
      }),
    read: (buffer, options) => attempt("read", () => read(buffer, options?.position)),
    readAlloc: (size, options) =>
      attempt("read", () => {
        const buffer = Buffer.allocUnsafe(size)
        return Option.liftPredicate(buffer.subarray(0, read(buffer, options?.position)), ({ length }) => length > 0)
      }),
    truncate: (length) => attempt("truncate", () => Fs.ftruncateSync(descriptor, length)),
    write: (data) => attempt("write", () => write(data)),
    writeAll: (data) =>
      attempt("write", () => {
        for (let done = 0; done < data.length;) done += write(data.subarray(done))
      })
  }
}

const withSynchronousCalls = (fs: FileSystem.FileSystem): FileSystem.FileSystem => ({
  ...fs,
  access: (path, { readable, writable } = {}) =>
    attempt("access", () => Fs.accessSync(path, (readable ? R_OK : 0) | (writable ? W_OK : 0))),
  exists: (path) => attempt("exists", () => Fs.statSync(path, { throwIfNoEntry: false }) !== undefined),
  stat: (path) => infoBy(Fs.statSync, path),
  lstat: (path) => infoBy(Fs.lstatSync, path),
  realPath: (path) => attempt("realPath", () => Fs.realpathSync.native(path)),
  readFile: (path) => attempt("readFile", () => Fs.readFileSync(path)),
  readDirectory: (path, options) =>
    options?.recursive ? fs.readDirectory(path, options) : attempt("readDirectory", () => Fs.readdirSync(path)),
  readDirectoryEntries: (path) =>
    attempt("readDirectoryEntries", () =>
      Fs.readdirSync(path, { withFileTypes: true }).map((entry) => ({ name: entry.name, type: typeOfEntry(entry) }))
    ),
  rename: (from, to) => attempt("rename", () => Fs.renameSync(from, to)),
  open: (path, options = {}) => {
    const { flag = "r", mode, noFollow } = options
    if (noFollow && flag !== "r+") return fs.open(path, options)
    const open = attempt("open", () => {
      const descriptor = Fs.openSync(path, noFollow ? O_RDWR | O_NOFOLLOW : flag, mode)
      openFiles++
      return descriptor
    })
    const close = (descriptor: number): void => {
      openFiles--
      Fs.closeSync(descriptor)
    }
    return Effect.map(
      Effect.acquireRelease(open, (descriptor) => Effect.sync(() => close(descriptor))),
      fileOf
    )
  }
})

export const layerFileSystem: Layer.Layer<FileSystem.FileSystem> = Layer.effect(
  FileSystem.FileSystem,
  FileSystem.FileSystem.useSync(withSynchronousCalls)
).pipe(Layer.provide(layerNodeFileSystem))
