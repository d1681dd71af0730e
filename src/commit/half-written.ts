/** Tells a write that was cut short from someone's edit. Disks lose whole 512-byte blocks; people do not. */
import type { State } from "../model/plan.ts"
import { sameBytes } from "../text/encoding/codec.ts"
import { OWNER_ACCESS } from "./schedule.ts"
import { SET_ID_BITS } from "./steps.ts"

const BLOCK = 512
const NOTHING = new Uint8Array()

/** Whether `found` is the start of `top`, to any byte, followed by the rest of `bottom`: what a write that failed leaves. */
const stoppedMidway = (top: Uint8Array, bottom: Uint8Array, found: Uint8Array): boolean => {
  let differs = 0
  // Comparing large slices first is native, and many times faster than comparing bytes.
  for (const step of [65_536, 256, 1]) {
    const isSame = (at: number): boolean => sameBytes(found.subarray(at, at + step), top.subarray(at, at + step))
    while (differs + step <= found.length && isSame(differs)) differs += step
  }
  return differs === found.length
    ? found.length >= bottom.length
    : sameBytes(found.subarray(differs), bottom.subarray(differs))
}

/** Whether a path on its way to or from `planned` can have `mode`. The umask only takes permissions away. */
const canHaveMode = (planned: State, mode: number): boolean => {
  if (planned.kind === "directory")
    return planned.mode !== undefined && (mode & ~SET_ID_BITS & ~(planned.mode | OWNER_ACCESS)) === 0
  if (planned.kind !== "file") return false
  // Some file systems give every file the mode 777.
  if (planned.mode === "default") return (mode & 0o111) === 0 || mode === 0o777
  return planned.mode === "executable" || (mode & ~planned.mode) === 0
}

/** Whether `found` could be left by a crash on the way from `before` to `after`, or on the way back. */
export const isHalfWritten = (before: State, after: State, found: State): boolean => {
  const replaced = before.kind !== after.kind || before.kind === "symlink"
  if (found.kind === "absent") return replaced
  if (found.kind === "symlink") return false
  const { mode } = found
  const hasOurMode = [before, after].some(
    (planned) => planned.kind === found.kind && (typeof mode !== "number" || canHaveMode(planned, mode))
  )
  if (!hasOurMode || found.kind === "directory") return hasOurMode
  const old = before.kind === "file" ? before.bytes : NOTHING
  const fresh = after.kind === "file" ? after.bytes : NOTHING
  const { bytes } = found
  // A change of mode alone writes no bytes and is one call, so it cannot stop half-way.
  if (!replaced && sameBytes(old, fresh)) return false
  // A file that has all its bytes but another mode was changed by someone, unless the mode was ours to set.
  const modeSettled = before.kind === "file" && after.kind === "file" && before.mode === after.mode
  if (modeSettled && (sameBytes(bytes, old) || sameBytes(bytes, fresh))) return false

  if (stoppedMidway(fresh, old, bytes) || stoppedMidway(old, fresh, bytes)) return true

  const shorter = Math.min(old.length, fresh.length)
  const longer = Math.max(old.length, fresh.length)
  const grewByBlocks = bytes.length > shorter && bytes.length < longer && bytes.length % BLOCK === 0
  if (bytes.length !== shorter && bytes.length !== longer && !grewByBlocks) return false

  // A truncation zeroes the rest of its block, so the block that holds the shorter end counts as two.
  const cuts = [...Array.from({ length: Math.ceil(bytes.length / BLOCK) }, (_, at) => at * BLOCK), shorter].sort(
    (a, b) => a - b
  )
  return cuts.every((start, which) => {
    const part = bytes.subarray(start, cuts[which + 1])
    const known = [old, fresh].some((source) => sameBytes(part, source.subarray(start, start + part.length)))
    return known || part.every((byte) => byte === 0)
  })
}
