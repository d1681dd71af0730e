/** Servers check any file that they are asked about. This drops the errors that the project's own checker would not give. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Glob from "effect/Glob"
import { Path } from "effect/Path"
import { isString } from "effect/Predicate"
import { parse } from "jsonc-parser"
import { parse as parseToml } from "smol-toml"
import { groupBy } from "../../model/group.ts"
import { foldersAbove, join } from "../imports/paths.ts"
import { fieldAt } from "../json.ts"
import type { ServerDiagnostic } from "../server.ts"
import type { Checker } from "./project-index.ts"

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
  for (const folder of foldersAbove(file)) {
    for (const name of SETTINGS.get(language) ?? []) {
      const patterns = yield* fs.readFileString(paths.join(root, folder, name)).pipe(
        Effect.flatMap((text) => Effect.try(() => excludeListOf(name, text))),
        Effect.orElseSucceed(() => undefined)
      )
      if (!Array.isArray(patterns)) continue
      // Only `*` and `?` are wildcards there.
      const globs = patterns
        .filter(isString)
        .map((pattern) => join(folder, pattern).replace(/[^*?/]+/g, (plain) => Glob.escape(plain)))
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

/** The name in an error that says that an import was not found, unless that name is a relative path. */
const missingImportOf = ({ code, message }: ServerDiagnostic): string | undefined =>
  /^(?:2307|2882|reportMissingImports)$/.test(code) ? /^[^"']*["']([^"'.][^"']*)["']/.exec(message)?.[1] : undefined

/** Aliases, assets and a bundler's virtual modules do not look like this. */
const PACKAGE_NAME = /^(?:@\w[\w.-]*\/)?\w[\w-]*(?:\/[\w-]+)*$/

interface Context extends Checker {
  readonly touched: ReadonlySet<string>
  /** The files that have changed since the baseline. Nothing if the checker's settings have. */
  readonly changed: ReadonlySet<string> | undefined
}

/** A package that an unchanged file imports too is no mistake of the batch: the server has not been shown where it is. */
const isKnownPackage = ({ index, changed }: Context, name: string): boolean =>
  changed !== undefined &&
  !index.provides(name) &&
  !index.provides(name.replace(/\..*/, "")) &&
  index.filesImporting(name).some((file) => !changed.has(file))

/**
 * The errors that count, and those that may be due to a missing configuration. A file that the batch touched is
 * checked even if it is excluded.
 */
export const withoutExcluded = Effect.fnUntraced(function* (context: Context, all: ReadonlyArray<ServerDiagnostic>) {
  const { root, language, session, index, touched } = context
  const errors: Array<ServerDiagnostic> = []
  const doubtful: Array<ServerDiagnostic> = []
  for (const [file, found] of groupBy(all, (error) => error.file)) {
    const isUnconfigured = language === "typescript" && !(yield* session.isInProject(file))
    if (isUnconfigured && !touched.has(file) && index.isIgnored(file)) continue
    const mayLackPackages = isUnconfigured || language === "python"
    if (mayLackPackages && !touched.has(file) && (yield* isExcluded(root, language, file))) continue
    for (const error of found) {
      if (isUnconfigured && NEEDS_CONFIGURATION.test(error.code)) continue
      // In an untouched file the import was found before the batch.
      const name = mayLackPackages && touched.has(file) ? missingImportOf(error) : undefined
      if (name !== undefined && (name.startsWith("node:") || isKnownPackage(context, name))) continue
      const isDoubtful = isUnconfigured && name !== undefined && !PACKAGE_NAME.test(name)
      if (isDoubtful) doubtful.push(error)
      else errors.push(error)
    }
  }
  return { errors, doubtful }
})
