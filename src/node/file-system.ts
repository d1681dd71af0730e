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
import * as Scope from "effect/Scope"
import { MIB } from "../model/limits.ts"
import { layerNodeFileSystem } from "./platform.ts"
import { attempt, platformError } from "./system-errors.ts"

const { O_NOFOLLOW, O_RDWR, R_OK, S_IFMT, W_OK } = Fs.constants

type Call<A> = Effect.Effect<A, PlatformError>
type ReadOptions = Parameters<FileSystem.File["read"]>[1]

const TYPES = new Map<number, FileSystem.File.Type>([
  [Fs.constants.S_IFREG, "File"],
  [Fs.constants.S_IFDIR, "Directory"],
  [Fs.constants.S_IFLNK, "SymbolicLink"],
  [Fs.constants.S_IFBLK, "BlockDevice"],
  [Fs.constants.S_IFCHR, "CharacterDevice"],
  [Fs.constants.S_IFIFO, "FIFO"],
  [Fs.constants.S_IFSOCK, "Socket"]
])

export const typeOfEntry = (entry: Fs.Dirent): FileSystem.File.Type => {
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

const infoBy = (stat: Fs.StatSyncFn, path: string): Call<FileSystem.File.Info> =>
  Effect.flatMap(
    attempt("stat", () => stat(path, BIGINT_STATS)),
    (stats) => (stats ? Effect.succeed(infoOf(stats)) : NOT_FOUND)
  )

let openFiles = 0

/** With only a journal and its folder open, an fsync has no others to overlap with. */
const FEW_FILES = 2

/** A class, since a commit opens thousands of files and uses few of the members of each. */
class OpenFile implements FileSystem.File {
  readonly [FileSystem.FileTypeId]: typeof FileSystem.FileTypeId = FileSystem.FileTypeId
  readonly #descriptor: number
  // Node has no lseek, so the system's cursor serves only until the first seek.
  #cursor = 0
  #hasSeeked = false

  constructor(descriptor: number) {
    this.#descriptor = descriptor
    openFiles++
  }

  close(): void {
    openFiles--
    Fs.closeSync(this.#descriptor)
  }

  #read(buffer: Uint8Array, position: bigint | undefined): number {
    const from = position ?? (this.#hasSeeked ? this.#cursor : null)
    const count = Fs.readSync(this.#descriptor, buffer, 0, buffer.length, from)
    if (position === undefined) this.#cursor += count
    return count
  }

  #write(data: Uint8Array, from: number): number {
    const count = Fs.writeSync(this.#descriptor, data, from, data.length - from, this.#hasSeeked ? this.#cursor : null)
    this.#cursor += count
    return count
  }

  get stat(): Call<FileSystem.File.Info> {
    return attempt("stat", () => infoOf(Fs.fstatSync(this.#descriptor, BIGINT_STATS)))
  }

  get sync(): Call<void> {
    return Effect.callback((resume) => {
      if (openFiles <= FEW_FILES && this.#cursor < MIB) resume(attempt("sync", () => Fs.fsyncSync(this.#descriptor)))
      else
        Fs.fsync(this.#descriptor, (error) => resume(error ? Effect.fail(platformError("sync", error)) : Effect.void))
    })
  }

  seek(offset: bigint, from: FileSystem.SeekMode): Effect.Effect<bigint> {
    return Effect.sync(() => {
      this.#cursor = Number(offset) + (from === "start" ? 0 : this.#cursor)
      this.#hasSeeked = true
      return BigInt(this.#cursor)
    })
  }

  read(buffer: Uint8Array, options?: ReadOptions): Call<number> {
    return attempt("read", () => this.#read(buffer, options?.position))
  }

  readAlloc(size: number, options?: ReadOptions): Call<Option.Option<Uint8Array>> {
    return attempt("read", () => {
      const buffer = Buffer.allocUnsafe(size)
      return Option.liftPredicate(buffer.subarray(0, this.#read(buffer, options?.position)), ({ length }) => length > 0)
    })
  }

  truncate(length?: number): Call<void> {
    return attempt("truncate", () => Fs.ftruncateSync(this.#descriptor, length))
  }

  write(data: Uint8Array): Call<number> {
    return attempt("write", () => this.#write(data, 0))
  }

  writeAll(data: Uint8Array): Call<void> {
    return attempt("write", () => {
      for (let done = 0; done < data.length;) done += this.#write(data, done)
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
  readFileString: (path, encoding) =>
    attempt("readFile", () => new TextDecoder(encoding).decode(Fs.readFileSync(path))),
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
    const open = attempt("open", () => new OpenFile(Fs.openSync(path, noFollow ? O_RDWR | O_NOFOLLOW : flag, mode)))
    // `acquireRelease` would restore the caller's context to close the file, which costs more than the system call.
    const closeLater = (file: OpenFile) =>
      Scope.Scope.use((scope) =>
        Effect.as(
          Scope.addFinalizer(
            scope,
            Effect.sync(() => file.close())
          ),
          file
        )
      )
    return Effect.uninterruptible(Effect.flatMap(open, closeLater))
  }
})

export const layerFileSystem: Layer.Layer<FileSystem.FileSystem> = Layer.effect(
  FileSystem.FileSystem,
  FileSystem.FileSystem.useSync(withSynchronousCalls)
).pipe(Layer.provide(layerNodeFileSystem))
