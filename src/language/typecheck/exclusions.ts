/** Servers check any file that they are asked about. This drops the errors that the project's own checker would not give. */
import * as Effect from "effect/Effect"
import { groupBy } from "../../model/group.ts"
import { foldersAbove } from "../imports/paths.ts"
import type { ServerDiagnostic } from "../server.ts"
import type { Checker } from "./project-index.ts"
import { isListed, settingIn } from "./settings.ts"

/** Whether the nearest configuration that has an `exclude` lists the file. */
const isExcluded = Effect.fnUntraced(function* (checker: Checker, file: string) {
  for (const folder of foldersAbove(file)) {
    const patterns = yield* settingIn(checker, folder, "exclude")
    if (Array.isArray(patterns)) return isListed(patterns, folder, file)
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
  const { language, session, index, touched } = context
  const errors: Array<ServerDiagnostic> = []
  const doubtful: Array<ServerDiagnostic> = []
  for (const [file, found] of groupBy(all, (error) => error.file)) {
    const isUnconfigured = language === "typescript" && !(yield* session.isInProject(file))
    if (isUnconfigured && !touched.has(file) && index.isIgnored(file)) continue
    const mayLackPackages = isUnconfigured || language === "python"
    if (mayLackPackages && !touched.has(file) && (yield* isExcluded(context, file))) continue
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
