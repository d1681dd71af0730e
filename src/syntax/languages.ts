/** The languages that have a parser or a bracket check of their own, by file extension. */

export type Language =
  | "python"
  | "toml"
  | "json"
  | "javascript"
  | "typescript"
  | "yaml"
  | "vue"
  | "svelte"
  | "go"
  | "rust"
  | "java"

const EXTENSIONS: ReadonlyArray<readonly [Language, RegExp]> = [
  ["python", /\.py[iw]?$/i],
  ["toml", /\.toml$/i],
  ["json", /\.(?:jsonc?|ipynb)$/i],
  ["javascript", /\.(?:[cm]?js|jsx)$/i],
  ["typescript", /\.(?:[cm]?ts|tsx)$/i],
  ["yaml", /\.ya?ml$/i],
  ["vue", /\.vue$/i],
  ["svelte", /\.svelte$/i],
  ["go", /\.go$/i],
  ["rust", /\.rs$/i],
  ["java", /\.java$/i]
]

export const languageOf = (file: string): Language | undefined =>
  EXTENSIONS.find(([, extension]) => extension.test(file))?.[0]

/** Whether the file's reader is known to take neither comments nor trailing commas. */
export const isStrictJson = (file: string): boolean =>
  /(?:^|\/)(?:package|package-lock|npm-shrinkwrap|composer)\.json$|\.ipynb$/i.test(file)

/** Whether the file's reader is known to take both comments and trailing commas. */
export const isJsonWithComments = (file: string): boolean =>
  /\.jsonc$|(?:^|\/)(?:\.(?:vscode|devcontainer|zed)\/.*|[jt]sconfig[^/]*|deno|\.?devcontainer)\.json$/i.test(file)
