/** Python's `if __name__ == "__main__"`, which runs the program and so must stay below what it uses. */
import type { Lines } from "../text/lines.ts"
import { stringLinesOf } from "../text/multiline-strings.ts"
import { grammarOf } from "./grammars.ts"

export const MAIN_GUARD =
  /^if\s*\(?\s*(?:__name__\s*(?:==|in\b)[\s([{]*["']__main__["']|["']__main__["']\s*==\s*__name__)/

/** The line below the last code above the guard and its comments. Nothing if the file has none. */
export const lineAboveMain = (lines: Lines, file: string): number | undefined => {
  if (grammarOf(file) !== "python" || !lines.text.includes("__main__")) return undefined
  const inStrings = stringLinesOf(lines, file)
  let at = 0
  while (at < lines.count && (inStrings.has(at) || !MAIN_GUARD.test(lines.at(at)))) at++
  if (at === lines.count) return undefined
  while (at > 0 && /^#(?!!)/.test(lines.at(at - 1)) && !inStrings.has(at - 1)) at--
  while (at > 0 && lines.at(at - 1).trim() === "") at--
  return at
}
