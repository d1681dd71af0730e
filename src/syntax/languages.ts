/** The languages whose syntax is checked, by file extension. */

export type Language = "python" | "toml" | "json" | "javascript" | "typescript" | "yaml"

const EXTENSIONS: ReadonlyArray<readonly [Language, RegExp]> = [
  ["python", /\.py[iw]?$/i],
  ["toml", /\.toml$/i],
  ["json", /\.(?:jsonc?|ipynb)$/i],
  ["javascript", /\.(?:[cm]?js|jsx)$/i],
  ["typescript", /\.(?:[cm]?ts|tsx)$/i],
  ["yaml", /\.ya?ml$/i]
]

export const languageOf = (file: string): Language | undefined =>
  EXTENSIONS.find(([, extension]) => extension.test(file))?.[0]

/** Files named .json or .yaml are often templates or line-delimited, so only an earlier version shows that one should parse. */
export const mustParseWhenNew = (language: Language): boolean => language !== "json" && language !== "yaml"
