/**
 * Biome fixes, sorts imports and formats. On stdin it lists no problems, so its fixes cannot be picked one by one:
 * each of the three steps is applied only to a file that did not need it before the batch.
 */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parse } from "jsonc-parser"
import { lostScriptImports } from "../imports.ts"
import { LintError } from "../programs.ts"
import { pipeThrough, type Rewrite, rewriteIfWasClean } from "../rewrite.ts"
import type { LintJob, LintTool } from "../tool.ts"
import { locatePackage } from "./node-package.ts"

const CONFIGS = ["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"]

/** Earlier versions print stdin's result as if to a terminal, replacing or dropping the characters below. */
const FIRST_FAITHFUL_VERSION = "2.5.12"
const DAMAGED_CHARACTER =
  /[^\P{C}\t\n]|[\p{M}\p{Emoji_Modifier}\p{Regional_Indicator}]|[✔✖ℹ⚠\u0d4e\u0e33\u0eb3\u1100-\u11ff\u3164\ud7b0-\ud7ff]|[\uff9e-\uffa0]|[\u{11000}-\u{16fff}]/u

const Patterns = Schema.optionalKey(Schema.Array(Schema.String))
const decodeConfig = Schema.decodeUnknownOption(
  Schema.Struct({
    files: Schema.optionalKey(Schema.Struct({ includes: Patterns, ignore: Patterns })),
    vcs: Schema.optionalKey(Schema.Record(Schema.String, Schema.Unknown))
  })
)

/** Older versions ignore a folder's exclusion when given one file, and all ignore a configuration above their root. */
const isExcluded = Effect.fnUntraced(function* ({ file, path, locator }: LintJob) {
  for (const folder of locator.ancestors(file)) {
    const name = yield* locator.find([folder], CONFIGS)
    if (name === undefined) continue
    const { files, vcs } = Option.getOrUndefined(decodeConfig(parse(yield* locator.read(folder, name)))) ?? {}
    const patterns = [
      vcs?.["enabled"] && vcs["useIgnoreFile"] ? yield* locator.read(folder, ".gitignore") : "",
      ...(files?.ignore ?? []).map((glob) => `**/${glob.replace(/^\.\//, "")}`)
    ]
    const includes = (files?.includes ?? []).map((glob) =>
      glob.startsWith("!") ? glob.replace(/^!+(?:\.\/)?/, "/") : `!/${glob}`
    )
    if ([patterns, includes].some((lines) => locator.excludes(folder, lines.join("\n"), path))) return true
  }
  return locator.excludes(locator.root, "node_modules/", path)
})

export const biome: LintTool = {
  name: "Biome",
  extensions: /\.(?:[cm]?[jt]s|[jt]sx|jsonc?|css|graphql|gql)$/,
  isConfiguredIn: (folder, locator) => locator.has(folder, CONFIGS),
  lint: Effect.fnUntraced(function* (job) {
    const { file, path, after, locator } = job
    if (yield* isExcluded(job)) return undefined
    if (job.checkOnly) return yield* new LintError({ reason: "skipped", message: "it has mixed line endings" })
    const program = yield* locatePackage(job, "@biomejs/biome", "biome")
    const version = /\d+\.\d+\.\d+/.exec(yield* locator.query(program, ["--version"]))?.[0] ?? "0.0.0"
    const isBefore = (other: string): boolean => version.localeCompare(other, "en", { numeric: true }) < 0
    if (isBefore(FIRST_FAITHFUL_VERSION) && DAMAGED_CHARACTER.test(after)) {
      const message = `version ${version} damages some non-ASCII characters, such as ✔; ${FIRST_FAITHFUL_VERSION} does not`
      return yield* new LintError({ reason: "unsafe", message })
    }

    const run = (command: "check" | "lint", ...args: ReadonlyArray<string>): Rewrite =>
      pipeThrough(program, [command, "--write", ...args, `--stdin-file-path=${path}`])
    // Most edits need nothing, which one run of all three steps shows.
    if ((yield* run("check")(after)) === after) return { text: after }

    const keepsAdded = (text: string): boolean => !lostScriptImports(job, text).hasAdded
    let fixed = yield* rewriteIfWasClean(job, run("lint"), after)
    if (!keepsAdded(fixed))
      fixed = yield* rewriteIfWasClean(job, run("lint", "--skip=correctness/noUnusedImports"), after)
    if (!keepsAdded(fixed)) fixed = after
    const sorted = yield* rewriteIfWasClean(
      job,
      run("check", "--formatter-enabled=false", "--linter-enabled=false"),
      fixed
    )
    // `check` passes where the project has turned the formatter off, while `format` fails.
    const noSorting = isBefore("2.0.0") ? "--organize-imports-enabled=false" : "--assist-enabled=false"
    const text = yield* rewriteIfWasClean(job, run("check", "--linter-enabled=false", noSorting), sorted)
    return {
      text,
      fixed: sorted === after ? [] : [{ file, line: 1, column: 1, code: "Biome", message: "Safe fixes" }],
      removedImports: lostScriptImports(job, text).names
    }
  })
}
