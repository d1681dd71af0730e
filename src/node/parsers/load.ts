/** Parsers are loaded on first use, and one that is missing is told apart from one that crashed. */

/** Past this many repeated keys in a file, the rest go unlisted, since each fault takes far more memory than its key. */
export const MAX_FAULTS = 10_000

export class ParserMissing extends Error {
  readonly _tag = "ParserMissing"
}

/** The module is kept, because importing it again takes as long as parsing a small file. */
export const lazily = <Module>(load: () => Promise<Module>): (() => Promise<Module>) => {
  let loading: Promise<Module> | undefined
  return () => (loading ??= load())
}

const installed = <Module>(name: string, loading: Promise<Module>): Promise<Module> =>
  loading.catch((cause: unknown) => {
    throw new ParserMissing(`${name} could not be loaded, so editset needs to be installed again`, { cause })
  })

export const loadOxc = lazily(() => installed("oxc-parser", import("oxc-parser")))
export const loadRuff = lazily(() => installed("@astral-sh/ruff-wasm-nodejs", import("@astral-sh/ruff-wasm-nodejs")))
