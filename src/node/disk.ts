/** Plain synchronous looks at the real disk. What cannot be read is as absent, as it is to a compiler. */
import { type Dirent, readdirSync, readFileSync, type Stats, statSync } from "node:fs"
import { join } from "node:path"
import * as Result from "effect/Result"
import { LIMITS } from "../model/limits.ts"
import { decodeLoosely } from "../text/encoding/codec.ts"

/** A file that changed this recently may change again without a new time. */
const CLOCK_TICK_MS = 20
const COARSE_CLOCK_TICK_MS = 2000

export const attempt = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch {
    return undefined
  }
}

export const entriesOf = (folder: string): Array<Dirent> =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []

export const statOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }))

/** A text that differs once the file or folder at `path` does. */
export const stampOf = (path: string): string => {
  const info = statOf(path)
  return info ? `${info.ino} ${info.size} ${info.mtimeMs} ${info.ctimeMs}` : ""
}

/** Thousands are compared in each call, so no text is made of them. */
export const isSame = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ctimeMs === b?.ctimeMs && a?.mtimeMs === b?.mtimeMs && a?.size === b?.size && a?.ino === b?.ino

/** Whether a file changed so near to the time from `start` until now that its stamp may hide a further change. */
export const isRecent = ({ ctimeMs }: Stats, start: number = Date.now()): boolean => {
  const tick = ctimeMs % 1000 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS
  return start - tick < ctimeMs && ctimeMs < Date.now() + tick
}

/** Anything but a regular file is not opened, since a pipe would block. */
export const bytesAt = (path: string): Uint8Array | undefined => {
  const info = statOf(path)
  return info?.isFile() && info.size <= LIMITS.fileBytes ? attempt(() => readFileSync(path)) : undefined
}

export const readAt = (path: string): string | undefined => {
  const bytes = bytesAt(path)
  return bytes && Result.getOrUndefined(decodeLoosely(bytes))?.text
}

/** Where a virtual environment keeps its packages. */
export const sitePackagesOf = (environment: string): Array<string> =>
  process.platform === "win32"
    ? [join(environment, "Lib", "site-packages")]
    : entriesOf(join(environment, "lib"))
        .filter(({ name }) => /^(?:python|pypy)/.test(name))
        .map(({ name }) => join(environment, "lib", name, "site-packages"))
