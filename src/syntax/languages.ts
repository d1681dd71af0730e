/** The languages that have a parser or a bracket check of their own. */
import { kindAmong, kindOf } from "../model/file-kinds.ts"

const LANGUAGES = [
  "python",
  "toml",
  "json",
  "javascript",
  "typescript",
  "yaml",
  "vue",
  "svelte",
  "go",
  "rust",
  "java"
] as const

export type Language = (typeof LANGUAGES)[number]

export const languageOf = (file: string): Language | undefined => {
  const kind = kindOf(file)
  return kind === "tsx" ? "typescript" : kind === "notebook" ? "json" : kindAmong(LANGUAGES, file)
}

/** Whether the file's reader is known to take neither comments nor trailing commas. */
export const isStrictJson = (file: string): boolean =>
  /(?:^|\/)(?:package|package-lock|npm-shrinkwrap|composer)\.json$|\.ipynb$/i.test(file)

/** Whether the file's reader is known to take both comments and trailing commas. */
export const isJsonWithComments = (file: string): boolean =>
  /\.jsonc$|(?:^|\/)(?:\.(?:vscode|devcontainer|zed)\/.*|[jt]sconfig[^/]*|deno|\.?devcontainer)\.json$/i.test(file)
