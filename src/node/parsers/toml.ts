/** TOML, by smol-toml. */
import { parse, TomlError } from "smol-toml"
import { malformed, PARSES, type ParseResult, type Source } from "../../syntax/checker.ts"

export const parseToml = ({ text }: Source): ParseResult => {
  try {
    parse(text, { integersAsBigInt: "asNeeded", maxDepth: Infinity })
    return PARSES
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    return malformed({ line: error.line, column: error.column, message: error.message.split("\n")[0] ?? "" })
  }
}
