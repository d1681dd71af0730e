// Properties are seeded, so a run can be repeated. EDITSET_RUNS multiplies their runs, and EDITSET_SEED picks others.
const factor = Number(process.env.EDITSET_RUNS ?? 1)

export const runs = (count: number) => ({
  timeout: 300_000 * factor,
  arbitrary: { runs: Math.ceil(count * factor), seed: process.env.EDITSET_SEED ?? "editset", maxShrinks: 40 }
})

/** A repeatable coin. */
export function coin(seed: number) {
  let state = seed * 7919 + 1
  return () => (state = (Math.imul(state, 1103515245) + 12345) >>> 0) >>> 31 === 1
}

/** The seeds of a property that draws from `coin`. */
export const seeds = (count: number): Array<number> =>
  Array.from({ length: Math.ceil(count * factor) }, (_, at) => at + (Number(process.env.EDITSET_SEED) || 0) * 1000)
