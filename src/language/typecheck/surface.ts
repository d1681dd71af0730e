/** Tells the edits that no other file can notice, so that their dependants need no check. */
import * as Effect from "effect/Effect"
import { isCallable } from "../../syntax/symbols/declarations.ts"
import { outlinesOf } from "../../syntax/symbols/outline.ts"
import type { Outline } from "../../syntax/symbols/symbol.ts"
import { wordsOf } from "../names.ts"
import type { TouchedFile } from "./touched.ts"

interface Rules {
  readonly files: RegExp
  /** What follows the parameters of a function whose type does not depend on its body. */
  readonly declaredResult: RegExp
  /** A body that holds this declares something all the same. */
  readonly leaks?: RegExp
  /** A blank line, or a comment that is no directive. */
  readonly blank: RegExp
}

/** JavaScript is left out: any assignment in it may declare a property, and its comments hold types. */
const RULES: ReadonlyArray<Rules> = [
  { files: /\.(?:[cm]?ts|tsx)$/, declaredResult: /^\s*:/, blank: /^\s*(?:\/\/(?!\/)(?!.*\*\/).*)?\s*$/ },
  {
    files: /\.py$/,
    declaredResult: /^\s*->/,
    leaks: /\b(?:global|yield)\b|\b(?:self|cls)\.\w+\s*(?::|[-+|]?=(?!=)|,.*[^=!<>]=\s)|\b(?:as|for)\s+(?:self|cls)\./,
    blank: /^\s*(?:#(?!\s*(?:type|pyright):).*)?\s*$/
  },
  { files: /\.go$/, declaredResult: /^/, blank: /^\s*$/ }
]

/** The text after the first pair of parentheses. */
const afterParameters = (signature: string): string | undefined => {
  let depth = 0
  for (const { 0: bracket, index } of signature.matchAll(/[()]/g)) {
    depth += bracket === "(" ? 1 : -1
    if (depth === 0) return signature.slice(index + 1)
  }
  return undefined
}

/** The text without what only the file itself can see. */
const surfaceOf = ({ lines, symbols, stringLines }: Outline, rules: Rules): string => {
  const texts = lines.text.split("\n")
  const isHidden = texts.map((line, at) => rules.blank.test(line) && !stringLines.has(at))
  for (const { kind, signature, body } of symbols) {
    const result = afterParameters(signature)
    if (!isCallable({ kind }) || body === undefined || result === undefined) continue
    const leaks = rules.leaks?.test(texts.slice(body.from, body.to).join("\n"))
    if (rules.declaredResult.test(result) && !leaks) isHidden.fill(true, body.from, body.to)
  }
  return texts.filter((_, at) => !isHidden[at]).join("\n")
}

/** Lint removes an import whose last use has gone, and in Python other modules may import that name from here. */
const mayLoseImport = (before: string, after: string): boolean => {
  const imports = /^(?:from\s.*)?import\s+(?:\([^)]*\)|.*)/gm
  const usedIn = (text: string): Set<string> => new Set(wordsOf(text.replace(imports, "").replace(/#.*/g, "")))
  const usedBefore = usedIn(before)
  const usedAfter = usedIn(after)
  return wordsOf(after.match(imports)?.join(" ") ?? "").some((name) => usedBefore.has(name) && !usedAfter.has(name))
}

/** Parsing more files than this would cost more than it saves. */
const MAX_FILES = 50

/** Those of `files` whose change may give another file an error. */
export const visibleChanges = Effect.fnUntraced(function* (
  files: ReadonlyArray<TouchedFile>
): Effect.fn.Return<ReadonlyArray<TouchedFile>> {
  const edited = files.flatMap((touched) => {
    const { from, to, text } = touched
    const rules = RULES.find((each) => each.files.test(from ?? ""))
    if (from === undefined || from !== to || text?.before === undefined || rules === undefined) return []
    if (from.endsWith(".py") && mayLoseImport(text.before, text.after)) return []
    return [{ touched, rules, sources: [text.before, text.after].map((version) => ({ file: from, text: version })) }]
  })
  if (edited.length > MAX_FILES) return files
  const outlines = yield* Effect.catch(outlinesOf(edited.flatMap(({ sources }) => sources)), (error) =>
    Effect.as(Effect.logDebug(error), [])
  )
  const hidden = edited.filter(({ rules }, at) => {
    const [before, after] = outlines.slice(2 * at, 2 * at + 2).filter(({ errorLine }) => errorLine === undefined)
    return before !== undefined && after !== undefined && surfaceOf(before, rules) === surfaceOf(after, rules)
  })
  return files.filter((file) => !hidden.some(({ touched }) => touched === file))
})
