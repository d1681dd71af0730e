/** Parsers are loaded on first use, and one that is missing is told apart from one that crashed. */

export class ParserMissing extends Error {
  readonly _tag = "ParserMissing"
}

export const load = <Module>(name: string, loading: Promise<Module>): Promise<Module> =>
  loading.catch((cause: unknown) => {
    throw new ParserMissing(`${name} could not be loaded, so editset needs to be installed again`, { cause })
  })
