/**
 * Biome lists problems, fixes, sorts imports and formats. Its fixes cannot be picked one by one, so each of the three
 * steps is applied only to a file that did not need it before the batch.
 */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parse } from "jsonc-parser"
import { LIMITS } from "../../model/limits.ts"
import { withEnding } from "../../text/lines.ts"
import { lostImports } from "../import-guard.ts"
import { unmatched } from "../matching.ts"
import { LintError, type Output, type Program, Programs, stdoutOf } from "../programs.ts"
import { pipeThrough, rewriteIfWasClean } from "../rewrite.ts"
import type { LintJob, LintOutcome, LintTool } from "../tool.ts"
import { requireUnwritten } from "../trust.ts"
import { type Diagnostic, problemsOf, readReport, REPORT } from "./biome-report.ts"
import { findPackage } from "./node-package.ts"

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

const Plugins = Schema.optionalKey(Schema.Array(Schema.Union([Schema.String, Schema.Struct({ path: Schema.String })])))
const decodeReferences = Schema.decodeUnknownOption(
  Schema.Struct({
    extends: Schema.optionalKey(Schema.Union([Schema.String, Schema.Array(Schema.String)])),
    plugins: Plugins,
    overrides: Schema.optionalKey(Schema.Array(Schema.Struct({ plugins: Plugins })))
  })
)

/** A configuration without plugins is only data, and may be one that this process wrote. */
const requireUnwrittenPlugins = Effect.fnUntraced(function* ({ file, locator }: LintJob) {
  const { paths } = locator
  const found = yield* Effect.forEach(locator.ancestors(file), (folder) => locator.find([folder], CONFIGS))
  const configs = new Set(found.filter((path) => path !== undefined))
  const plugins: Array<string> = []
  for (const config of configs) {
    const settings = Option.getOrUndefined(decodeReferences(parse(yield* locator.read(locator.root, config))))
    const resolve = (name: string): string => paths.resolve(config, "..", name)
    for (const base of [settings?.extends ?? []].flat()) if (base !== "//") configs.add(resolve(base))
    const named = [settings, ...(settings?.overrides ?? [])].flatMap((table) => table?.plugins ?? [])
    plugins.push(...named.map((plugin) => resolve(typeof plugin === "string" ? plugin : plugin.path)))
  }
  if (plugins.length > 0) yield* requireUnwritten([...configs, ...plugins])
})

/** The native program where there is one, since the package's script costs a start of Node and of a shell. */
const locate = Effect.fnUntraced(function* (
  job: LintJob
): Effect.fn.Return<{ readonly program: Program; readonly version: string }, LintError, Programs> {
  const { configFolder: cwd, locator } = job
  const { node, nativeTarget } = yield* Programs
  const { home, manifest: { bin, version: installed } = {} } = (yield* findPackage(job, "@biomejs/biome")) ?? {}
  const script = typeof bin === "object" ? bin["biome"] : bin
  let program: Program
  if (home === undefined || script === undefined) program = yield* locator.onPath("biome", cwd)
  else {
    const scopes = [locator.paths.join(home, "node_modules", "@biomejs"), locator.paths.dirname(home)]
    const native = yield* locator.find(scopes, [`cli-${nativeTarget}/biome`, `cli-${nativeTarget}/biome.exe`])
    // The script is given to Node itself, because the shims in `node_modules/.bin` need a shell on Windows.
    program = { command: native ?? node, args: native ? [] : [locator.paths.join(home, script)], cwd }
  }
  const version = installed ?? (yield* Effect.flatMap(locator.query(program, ["--version"]), stdoutOf))
  return { program, version: /\d+\.\d+\.\d+/.exec(version)?.[0] ?? "0.0.0" }
})

const diagnosticsIn = ({ path, configFolder, locator }: LintJob, output: Output) =>
  Effect.map(readReport(output), (all) =>
    all.filter(({ file }) => locator.paths.relative(path, locator.paths.resolve(configFolder, file)) === "")
  )

/** Runs the steps that `found` calls for, and those that an earlier one may have made needed. */
const fix = Effect.fnUntraced(function* (
  job: LintJob,
  program: Program,
  isVersion1: boolean,
  found: ReadonlyArray<Diagnostic> | undefined
): Effect.fn.Return<Pick<LintOutcome, "text" | "ending">, LintError, Programs> {
  const { path, after } = job
  const step = (category: RegExp, text: string, command: "check" | "lint", ...args: ReadonlyArray<string>) =>
    text === after && found?.every(({ code }) => !category.test(code))
      ? Effect.succeed({ text })
      : rewriteIfWasClean(job, pipeThrough(program, [command, "--write", ...args, `--stdin-file-path=${path}`]), text)

  const harms = (text: string) => Effect.map(lostImports(job, after, text), ({ isHarmful }) => isHarmful)
  if (job.checkOnly || found?.length === 0) return { text: after }
  // In a file that needed none of the steps before, one run does all three.
  const check = pipeThrough(program, ["check", "--write", `--stdin-file-path=${path}`])
  const whole = yield* rewriteIfWasClean(job, check, after)
  const isWhole = whole.text === withEnding(yield* check(withEnding(after, job.endings.after)), "\n")
  if (isWhole && !(yield* harms(whole.text))) return whole

  let { text } = yield* step(/^lint/, after, "lint")
  if (yield* harms(text)) ({ text } = yield* step(/^lint/, after, "lint", "--skip=correctness/noUnusedImports"))
  if (yield* harms(text)) text = after
  const sorted = yield* step(/^assist|^organize/, text, "check", "--formatter-enabled=false", "--linter-enabled=false")
  // `check` passes where the project has turned the formatter off, while `format` fails.
  const noSorting = isVersion1 ? "--organize-imports-enabled=false" : "--assist-enabled=false"
  return yield* step(/^format/, sorted.text, "check", "--linter-enabled=false", noSorting)
})

export const biome: LintTool = {
  name: "Biome",
  extensions: /\.(?:[cm]?[jt]s|[jt]sx|jsonc?|css|graphql|gql)$/,
  isConfiguredIn: (folder, locator) => locator.has(folder, CONFIGS),
  lint: Effect.fnUntraced(function* (job) {
    const { file, path, after, group, locator } = job
    if (yield* isExcluded(job)) return undefined
    yield* requireUnwrittenPlugins(job)
    const programs = yield* Programs
    const { program, version } = yield* locate(job)
    const isBefore = (other: string): boolean => version.localeCompare(other, "en", { numeric: true }) < 0
    if (isBefore(FIRST_FAITHFUL_VERSION) && DAMAGED_CHARACTER.test(after)) {
      const message = `version ${version} damages some non-ASCII characters, such as ✔; ${FIRST_FAITHFUL_VERSION} does not`
      return yield* new LintError({ reason: "unsafe", message })
    }

    // Most edits need nothing, which one run over all of the batch's files shows.
    const isOnDisk = yield* locator.has(locator.root, [file])
    const found = isOnDisk ? yield* diagnosticsIn(job, yield* locator.query(program, [...REPORT, ...group])) : undefined
    // ESLint's fixes are not written yet.
    const isWritten = withEnding(yield* locator.read(locator.root, file), "\n") === after
    const canFix = !found?.some(({ code }) => code === "parse")
    const { text, ending } = canFix
      ? yield* fix(job, program, isBefore("2.0.0"), isWritten ? found : undefined)
      : { text: after, ending: undefined }
    const outcome = { text, ending, removedImports: (yield* lostImports(job, after, text)).names }
    const earlier = (found ?? []).filter(({ code }) => code !== "format").map((problem) => ({ ...problem, file }))
    if (found === undefined || (isWritten && earlier.length === 0)) return outcome
    if (isWritten && text === after) return { ...outcome, remaining: yield* problemsOf(job, program, after, earlier) }

    const remaining = earlier.filter(({ isHint }) => !isHint)
    const onceWritten = Effect.gen(function* () {
      const later = yield* diagnosticsIn(
        job,
        yield* programs.run({ ...program, args: [...program.args, ...REPORT, path] }, "")
      )
      const fixed = unmatched({ text, problems: later }, { text: after, problems: earlier })
      return { fixed, remaining: yield* problemsOf(job, program, text, later) }
    }).pipe(
      Effect.timeout(LIMITS.linterMs),
      Effect.catch((error) =>
        Effect.as(Effect.logWarning(`Biome did not check ${file} again.`, error), { fixed: [], remaining })
      ),
      Effect.provideService(Programs, programs)
    )
    return { ...outcome, remaining, onceWritten }
  })
}
