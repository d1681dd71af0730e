/** Finds the files in which a checker reports no type errors, so that its silence is not taken for a verdict. */
import * as Effect from "effect/Effect"
import { IO_CONCURRENCY } from "../../model/limits.ts"
import { languageOf } from "../../syntax/languages.ts"
import { type Checker, readText } from "./project-index.ts"
import { isListed, settingIn } from "./settings.ts"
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

/** Above all code, this comment silences Pyright for the whole file. */
const IGNORES_WHOLE_FILE = /^(?:\s*#.*\r?\n)*?\s*#\s*type:\s*ignore\b/

/** The touched files, other than JavaScript, for which a comment or a setting turns the checker off. */
export const silencedFiles = Effect.fnUntraced(function* (checker: Checker, code: TouchedCode) {
  const { root, language } = checker
  const files = pathsAfter(code).filter((file) => !isJavaScript(file))
  const whose = (isSilenced: (text: string, file: string) => boolean) =>
    Effect.filter(files, (file) => Effect.map(readText(root, file), (text) => isSilenced(text, file)))
  if (language === "typescript") return yield* whose((text) => directiveOf(text) === "nocheck")
  if (language !== "python") return []
  // Pyright reads only the root's configuration.
  if ((yield* settingIn(checker, "", "typeCheckingMode")) === "off") return files
  const ignored = yield* settingIn(checker, "", "ignore")
  return yield* whose((text, file) => isListed(ignored, "", file) || IGNORES_WHOLE_FILE.test(text))
})
