/** Tells a write that was cut short from someone's edit. Disks lose whole 512-byte blocks; people do not. */
import type { State } from "../model/plan.ts"
import { sameBytes } from "../text/encoding.ts"

const BLOCK = 512
const NOTHING = new Uint8Array()

/** What writing `top` over `bottom` leaves until the file is truncated. */
const overlay = (top: Uint8Array, bottom: Uint8Array): Uint8Array => Buffer.concat([top, bottom.subarray(top.length)])

/** Whether `found` could be left by a crash on the way from `before` to `after`, or on the way back. */
export const isHalfWritten = (before: State, after: State, found: State): boolean => {
  const replaced = before.kind !== after.kind || before.kind === "symlink"
  if (found.kind === "absent") return replaced
  if (found.kind !== "file" || (before.kind !== "file" && after.kind !== "file")) return false
  const [old, fresh] = [before.kind === "file" ? before.bytes : NOTHING, after.kind === "file" ? after.bytes : NOTHING]
  const { bytes } = found
  // A file that has all its bytes but another mode was changed by someone, unless the mode was ours to set.
  const modeSettled = before.kind === "file" && after.kind === "file" && before.mode === after.mode
  if (modeSettled && (sameBytes(bytes, old) || sameBytes(bytes, fresh))) return false

  const [shorter, longer] = [Math.min(old.length, fresh.length), Math.max(old.length, fresh.length)]
  const grewByBlocks = bytes.length > shorter && bytes.length < longer && bytes.length % BLOCK === 0
  if (bytes.length !== shorter && bytes.length !== longer && !grewByBlocks) return false

  const sources = [
    overlay(fresh, old),
    overlay(old, fresh),
    overlay(old, new Uint8Array(longer)),
    overlay(fresh, new Uint8Array(longer))
  ]
  for (let start = 0; start < bytes.length; start += BLOCK) {
    const block = bytes.subarray(start, start + BLOCK)
    const known = sources.some((source) => sameBytes(block, source.subarray(start, start + block.length)))
    if (!known && block.some((byte) => byte !== 0)) return false
  }
  return true
}
