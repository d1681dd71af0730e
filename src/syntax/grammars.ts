/** The ast-grep grammars that editset uses, and which file gets which. */
import { kindAmong } from "../model/file-kinds.ts"

export const SCRIPTS: ReadonlyArray<Grammar> = ["javascript", "typescript", "tsx"]

const GRAMMARS = [
  "javascript",
  "typescript",
  "tsx",
  "python",
  "go",
  "rust",
  "java",
  "c",
  "cpp",
  "csharp",
  "kotlin",
  "swift",
  "ruby",
  "php",
  "bash",
  "css",
  "markdown"
] as const

export type Grammar = (typeof GRAMMARS)[number]

export const grammarOf = (file: string): Grammar | undefined => kindAmong(GRAMMARS, file)
