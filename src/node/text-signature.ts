/**
 * A Bloom filter of a text's runs of four characters, at about a tenth of the text's size. It says which files cannot
 * hold a word, so that one refactoring's many searches of the project read only the few that may.
 */

export type Signature = Uint8Array

const MAX_BYTES_LOG2 = 15

/** Calls `visit` with the hash of each run, until it gives false. */
const everyRun = (text: string, visit: (hash: number) => boolean): boolean => {
  for (let at = 0, run = 0; at < text.length; at++) {
    run = (run << 8) | (text.charCodeAt(at) & 0xff)
    if (at >= 3 && !visit(Math.imul(run, 0x9e3779b1) >>> 14)) return false
  }
  return true
}

export const signatureOf = (text: string): Signature => {
  const bits = new Uint8Array(2 ** Math.min(MAX_BYTES_LOG2, Math.max(6, 28 - Math.clz32(text.length))))
  const mask = bits.length - 1
  everyRun(text, (hash) => (bits[(hash >>> 3) & mask] = (bits[(hash >>> 3) & mask] ?? 0) | (1 << (hash & 7))) > 0)
  return bits
}

export const mayHold = (bits: Signature, word: string): boolean =>
  everyRun(word, (hash) => ((bits[(hash >>> 3) & (bits.length - 1)] ?? 0) & (1 << (hash & 7))) > 0)
