/** Effect's `FileSystem` over `SystemCalls`. Copying, watching, temporary files and times are not implemented. */
import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Option from "effect/Option"
import type { PlatformError } from "effect/PlatformError"
import * as Stream from "effect/Stream"
import { attempt, platformError } from "../node/system-errors.ts"
import type { DirectoryNode, FileNode, Inode } from "./inodes.ts"
import { Errno, type SystemCalls } from "./system-calls.ts"

const infoOf = (inode: Inode): FileSystem.File.Info => {
  const none = Option.none()
  return {
    type: inode.type,
    mode: inode.mode,
    size: ByteSize.bytes(BigInt(inode.type === "File" ? inode.bytes.length : 0)),
    dev: 1n,
    ino: Option.some(BigInt(inode.ino)),
    mtime: none,
    atime: none,
    birthtime: none,
    nlink: none,
    uid: none,
    gid: none,
    rdev: none,
    blksize: none,
    blocks: none
  }
}

const asFile = (inode: Inode): FileNode => {
  if (inode.type !== "File") throw new Errno("EISDIR")
  return inode
}

/** Bytes are replaced and never changed in place, so that the synced ones stay as they were. */
const resize = (file: FileNode, length: number): Uint8Array => {
  const bytes = new Uint8Array(length)
  bytes.set(file.bytes.subarray(0, length))
  return (file.bytes = bytes)
}

const writeAt = (file: FileNode, data: Uint8Array, at: number): void =>
  resize(file, Math.max(file.bytes.length, at + data.length)).set(data, at)

const handleOf = (calls: SystemCalls, inode: FileNode | DirectoryNode, appends: boolean): FileSystem.File => {
  let cursor = 0
  const read = (size: number, position: bigint | undefined): Uint8Array => {
    const start = position === undefined ? cursor : Number(position)
    const bytes = asFile(inode).bytes.slice(start, start + size)
    if (position === undefined) cursor += bytes.length
    return bytes
  }
  const write = (data: Uint8Array): Effect.Effect<number, PlatformError> =>
    attempt("write", () => {
      writeAt(asFile(inode), data, appends ? asFile(inode).bytes.length : cursor)
      cursor += data.length
      return data.length
    })
  return {
    [FileSystem.FileTypeId]: FileSystem.FileTypeId,
    stat: Effect.sync(() => infoOf(inode)),
    sync: Effect.sync(() => calls.inodes.sync(inode)),
    seek: (offset, from) => Effect.sync(() => BigInt((cursor = Number(offset) + (from === "start" ? 0 : cursor)))),
    read: (buffer, options) =>
      attempt("read", () => {
        const bytes = read(buffer.length, options?.position)
        buffer.set(bytes)
        return bytes.length
      }),
    readAlloc: (size, options) =>
      attempt("read", () => Option.liftPredicate(read(size, options?.position), ({ length }) => length > 0)),
    truncate: (length = 0) => attempt("truncate", () => void resize(asFile(inode), length)),
    write,
    writeAll: (data) => Effect.asVoid(write(data))
  }
}

export const memoryFileSystem = (calls: SystemCalls): FileSystem.FileSystem => {
  const missing = (method: string) => () => Effect.fail(platformError(method, new Errno("ENOSYS")))
  return FileSystem.make({
    access: (path) => attempt("access", () => void calls.find(path)),
    chmod: (path, mode) => attempt("chmod", () => void (calls.find(path).inode.mode = mode & 0o7777)),
    chown: (path) => attempt("chown", () => void calls.find(path)),
    link: (from, to) => attempt("link", () => calls.add(to, asFile(calls.find(from, false).inode))),
    lstat: (path) => attempt("lstat", () => infoOf(calls.find(path, false).inode)),
    stat: (path) => attempt("stat", () => infoOf(calls.find(path).inode)),
    makeDirectory: (path, options) =>
      attempt("makeDirectory", () => calls.makeDirectory(path, options?.recursive ?? false, options?.mode)),
    open: (path, { flag = "r", mode, noFollow } = {}) =>
      attempt("open", () => handleOf(calls, calls.open(path, flag, mode, !noFollow), flag.startsWith("a"))),
    readDirectory: (path, options) =>
      attempt("readDirectory", () =>
        (options?.recursive ? calls.listAll(path) : calls.list(path)).map(([name]) => name)
      ),
    readDirectoryEntries: (path) =>
      attempt("readDirectory", () => calls.list(path).map(([name, { type }]) => ({ name, type }))),
    readFile: (path) => attempt("readFile", () => asFile(calls.find(path).inode).bytes.slice()),
    readLink: (path) =>
      attempt("readLink", () => {
        const { inode } = calls.find(path, false)
        if (inode.type !== "SymbolicLink") throw new Errno("EINVAL")
        return inode.target
      }),
    realPath: (path) => attempt("realPath", () => calls.find(path).path),
    remove: (path, options) =>
      Effect.catchIf(
        attempt("remove", () => calls.remove(path, options?.recursive ?? false)),
        ({ reason }) => reason._tag === "NotFound" && options?.force === true,
        () => Effect.void
      ),
    rename: (from, to) => attempt("rename", () => calls.rename(from, to)),
    symlink: (target, path) => attempt("symlink", () => calls.add(path, calls.inodes.symlink(target))),
    truncate: (path, length = 0) => attempt("truncate", () => void resize(asFile(calls.find(path).inode), length)),
    writeFile: (path, data, { flag = "w", mode } = {}) =>
      attempt("writeFile", () => {
        const file = asFile(calls.open(path, flag, mode))
        writeAt(file, data, flag.startsWith("a") ? file.bytes.length : 0)
      }),
    copy: missing("copy"),
    copyFile: missing("copyFile"),
    makeTempDirectory: missing("makeTempDirectory"),
    makeTempDirectoryScoped: missing("makeTempDirectory"),
    makeTempFile: missing("makeTempFile"),
    makeTempFileScoped: missing("makeTempFile"),
    utimes: missing("utimes"),
    watch: () => Stream.fromEffect(missing("watch")())
  })
}
