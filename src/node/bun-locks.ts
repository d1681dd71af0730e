/**
 * The system calls that `fs-native-extensions` makes to lock a file, through Bun's foreign function interface. They are
 * the same calls, so a process under Bun and one under Node exclude each other.
 */
import { createRequire } from "node:module"

export type TryLock = (descriptor: number, options: { readonly shared: boolean }) => boolean

interface BunFfi {
  readonly dlopen: <Name extends string>(
    library: string,
    functions: Record<Name, { readonly args: ReadonlyArray<"i32" | "ptr">; readonly returns: "i32" }>
  ) => { readonly symbols: Record<Name, (...args: Array<number | Int16Array>) => number> }
}

const F_OFD_SETLK = 37
const F_RDLCK = 0
const F_WRLCK = 1

const linuxLock = ({ dlopen }: BunFfi): TryLock => {
  const { fcntl } = dlopen("libc.so.6", { fcntl: { args: ["i32", "i32", "ptr"], returns: "i32" } }).symbols
  return (descriptor, { shared }) => {
    // A `struct flock` has 32 bytes and starts with the kind of lock. Zeros in the rest mean the whole file.
    const request = new Int16Array(16)
    request[0] = shared ? F_RDLCK : F_WRLCK
    return fcntl(descriptor, F_OFD_SETLK, request) === 0
  }
}

const LOCK_SH = 1
const LOCK_EX = 2
const LOCK_NB = 4

const macLock = ({ dlopen }: BunFfi): TryLock => {
  const { flock } = dlopen("libSystem.B.dylib", { flock: { args: ["i32", "i32"], returns: "i32" } }).symbols
  return (descriptor, { shared }) => flock(descriptor, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) === 0
}

/** Bun does not keep `errno`, so any failure to lock counts as a lock that is held, and ends in the wait's timeout. */
export const loadBunLock = (): TryLock => {
  const ffi: BunFfi = createRequire(import.meta.url)("bun:ffi")
  return process.platform === "darwin" ? macLock(ffi) : linuxLock(ffi)
}
