/**
 * A Bloom filter of a text's runs of four characters, at about a fifth of the text's size. It says which files cannot
 * hold a word, so that one refactoring's many searches of the project read only the few that may.
 */

export type Signature = Uint8Array

const MAX_BYTES_LOG2 = 15

/** Words such as "./*" are too short to have a run of four. A text has few runs that end in two signs, so each gets more bits. */
const BITS_FOR_SIGNS = 5

const IS_SIGN = Uint8Array.from({ length: 256 }, (_, code) => Number(/[!-/:-@[-^`{-~]/.test(String.fromCharCode(code))))

const hashOf = (run: number): number => Math.imul(run, 0x9e3779b1) >>> 14

const forEachHash = (text: string, visit: (hash: number) => void): void => {
  for (let at = 0, run = 0; at < text.length; at++) {
    run = (run << 8) | (text.charCodeAt(at) & 0xff)
    if (at >= 3) visit(hashOf(run))
    if (at < 2 || !IS_SIGN[run & 0xff] || !IS_SIGN[(run >>> 8) & 0xff]) continue
    for (let salt = 1; salt <= BITS_FOR_SIGNS; salt++) visit(hashOf((run << 8) | salt))
  }
}

export const signatureOf = (text: string): Signature => {
  const bits = new Uint8Array(2 ** Math.min(MAX_BYTES_LOG2, Math.max(6, 29 - Math.clz32(text.length))))
  const mask = bits.length - 1
  forEachHash(text, (hash) => (bits[(hash >>> 3) & mask] = (bits[(hash >>> 3) & mask] ?? 0) | (1 << (hash & 7))))
  return bits
}

/** Gives the test of whether the text of a signature may hold `word`. */
export const probeFor = (word: string): ((bits: Signature) => boolean) => {
  const hashes: Array<number> = []
  forEachHash(word, (hash) => hashes.push(hash))
  return (bits) => hashes.every((hash) => ((bits[(hash >>> 3) & (bits.length - 1)] ?? 0) & (1 << (hash & 7))) > 0)
}
