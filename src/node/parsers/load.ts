/** Parsers are loaded on first use, and one that is missing is told apart from one that crashed. */

export class ParserMissing extends Error {
  readonly _tag = "ParserMissing"
}

/** The module is kept, because importing it again takes as long as parsing a small file. */
const lazily = <Module>(name: string, load: () => Promise<Module>): (() => Promise<Module>) => {
  let loading: Promise<Module> | undefined
  return () =>
    (loading ??= load().catch((cause: unknown) => {
      throw new ParserMissing(`${name} could not be loaded, so editset needs to be installed again`, { cause })
    }))
}

export const loadOxc = lazily("oxc-parser", () => import("oxc-parser"))
export const loadRuff = lazily("@astral-sh/ruff-wasm-nodejs", () => import("@astral-sh/ruff-wasm-nodejs"))
