/** Finds the JavaScript in which TypeScript reports no type errors, so that its silence is not taken for a verdict. */
import * as Effect from "effect/Effect"
import { IO_CONCURRENCY } from "../../model/limits.ts"
import { languageOf } from "../../syntax/languages.ts"
import { type Checker, readText } from "./project-index.ts"
import { pathsAfter, pathsOf, type TouchedCode } from "./touched.ts"

const isJavaScript = (file: string): boolean => languageOf(file) === "javascript"

/** A directive counts only among the comments that start a file. */
const directiveOf = (text: string): string | undefined =>
  /^\s*\/\/\/?\s*@ts-(check|nocheck)\b/m.exec(/^(?:#!.*)?(?:\s|\/\/.*|\/\*[^]*?\*\/)*/.exec(text)?.[0] ?? "")?.[1]

/** The JavaScript that the server only parses. That in dependants counts only if the batch touched JavaScript too. */
export const uncheckedScripts = ({ root, session }: Checker, code: TouchedCode, dependants: ReadonlyArray<string>) => {
  const files = pathsOf(code).some(isJavaScript) ? [...pathsAfter(code), ...dependants].filter(isJavaScript) : []
  const isUnchecked = Effect.fnUntraced(function* (file: string) {
    const directive = directiveOf(yield* readText(root, file))
    if (directive !== undefined) return directive === "nocheck"
    return session.checksJavaScript !== undefined && !(yield* session.checksJavaScript(file))
  })
  return Effect.filter(files, isUnchecked, { concurrency: IO_CONCURRENCY })
}
