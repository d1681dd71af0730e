/** Servers check any file that they are asked about. This drops the errors that the project's own checker would not give. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Glob from "effect/Glob"
import { Path } from "effect/Path"
import { isObject, isString } from "effect/Predicate"
import { parse } from "jsonc-parser"
import { parse as parseToml } from "smol-toml"
import { groupBy } from "../../model/group.ts"
import { parentsOf } from "../../model/plan.ts"
import type { LanguageServerError, ServerDiagnostic, Session } from "../server.ts"
import { joinPath } from "./links.ts"

const fieldAt = (value: unknown, ...names: ReadonlyArray<string>): unknown =>
  names.reduce((outer, name) => (isObject(outer) ? outer[name] : undefined), value)

const SETTINGS = new Map([
  ["typescript", ["tsconfig.json", "jsconfig.json"]],
  ["python", ["pyrightconfig.json", "pyproject.toml"]]
])

const excludeListOf = (name: string, text: string): unknown =>
  name.endsWith(".toml") ? fieldAt(parseToml(text), "tool", "pyright", "exclude") : fieldAt(parse(text), "exclude")

/** Whether the nearest configuration that has an `exclude` lists the file. */
const isExcluded = Effect.fnUntraced(function* (root: string, language: string, file: string) {
  const fs = yield* FileSystem
  const paths = yield* Path
  for (const folder of [...parentsOf(file), ""]) {
    for (const name of SETTINGS.get(language) ?? []) {
      const patterns = yield* fs.readFileString(paths.join(root, folder, name)).pipe(
        Effect.flatMap((text) => Effect.try(() => excludeListOf(name, text))),
        Effect.orElseSucceed(() => undefined)
      )
      if (!Array.isArray(patterns)) continue
      // Only `*` and `?` are wildcards there.
      const globs = patterns
        .filter(isString)
        .map((pattern) => joinPath(folder, pattern).replace(/[^*?/]+/g, (plain) => Glob.escape(plain)))
      return globs.some((glob) => [glob, `${glob}/**`].some((each) => Glob.match(Glob.make(each, { dot: true }), file)))
    }
  }
  return false
})

/**
 * TypeScript judges a file outside every configuration by strict defaults, without the project's aliases and global
 * types. These are the errors that come of that: implicit `any`, possible `null`, and missing type packages.
 */
const NEEDS_CONFIGURATION =
  /^(?:7\d{3}|1804[6-9]|253[1-3]|2564|2571|2683|258[0-4]|259[1-3]|286[78]|2875|5097|1259|17004|6142)$/

const needsConfiguration = ({ code, message }: ServerDiagnostic): boolean =>
  NEEDS_CONFIGURATION.test(code) || (/^(?:2307|2882)$/.test(code) && !/'\.\.?[/']/.test(message))

/** A file that the batch touched is checked even if it is excluded. */
export const withoutExcluded = Effect.fnUntraced(function* (
  { root, language, session }: { readonly root: string; readonly language: string; readonly session: Session },
  errors: ReadonlyArray<ServerDiagnostic>,
  touched: ReadonlySet<string>
): Effect.fn.Return<Array<ServerDiagnostic>, LanguageServerError, FileSystem | Path> {
  const kept: Array<Array<ServerDiagnostic>> = []
  for (const [file, found] of groupBy(errors, (error) => error.file)) {
    const isLoose = language === "typescript" && !(yield* session.isInProject(file))
    const mayBeExcluded = !touched.has(file) && (isLoose || language === "python")
    if (mayBeExcluded && (yield* isExcluded(root, language, file))) continue
    kept.push(found.filter((error) => !isLoose || !needsConfiguration(error)))
  }
  return kept.flat()
})
