/** Tells text from binary on the real disk. The calls are plain and synchronous, since a search makes them for every hit. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs"
import { LIMITS, MIB } from "../model/limits.ts"

/** A large binary is past the limit of an edit. A huge one would slow down every search, and so is not searched. */
export type FileKind = "text" | "binary" | "large binary" | "huge binary" | "missing" | "unreadable"

const MAX_SEARCHED_BINARY = 1024 * MIB

const piece = Buffer.allocUnsafeSlow(64 * 1024)

const holdsNul = (descriptor: number): boolean => {
  let length = readSync(descriptor, piece)
  const isUtf16 = length >= 2 && [0xfeff, 0xfffe].includes(piece.readUInt16LE(0))
  for (; length > 0; length = readSync(descriptor, piece)) {
    const units = isUtf16 ? new Uint16Array(piece.buffer, 0, length >> 1) : piece.subarray(0, length)
    if (units.includes(0)) return true
  }
  return false
}

/** `path` must not be a pipe or a device. */
export const sniff = (path: string): FileKind => {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, "r")
    if (!holdsNul(descriptor)) return "text"
    const { size } = fstatSync(descriptor)
    if (size > MAX_SEARCHED_BINARY) return "huge binary"
    return size > LIMITS.fileBytes ? "large binary" : "binary"
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "ENOENT" ? "missing" : "unreadable"
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
