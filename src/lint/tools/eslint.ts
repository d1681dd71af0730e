/** ESLint lists problems, and fixes those that the batch caused. It runs beside a formatter, and only from `node_modules`. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { endingOf, withEnding } from "../../text/lines.ts"
import { lostImports } from "../import-guard.ts"
import type { LintProblem } from "../linter.ts"
import type { ToolLocator } from "../locator.ts"
import { causedProblems, type CheckedText, hasSyntaxError, markOlder, unmatched } from "../matching.ts"
import { LintError, type Programs } from "../programs.ts"
import type { LintJob, LintTool } from "../tool.ts"
import { type ConfigFormat, trustedConfigs } from "../trust.ts"
import { findPackage, manifestIn } from "./node-package.ts"
import { PRETTIER_FORMAT } from "./prettier.ts"

const FLAT_CONFIGS = ["js", "mjs", "cjs", "ts", "mts", "cts"].map((extension) => `eslint.config.${extension}`)
const LEGACY_CONFIGS = [".js", ".cjs", ".yaml", ".yml", ".json", ""].map((extension) => `.eslintrc${extension}`)

const FORMAT: ConfigFormat = {
  files: [...FLAT_CONFIGS, ...LEGACY_CONFIGS, ".eslintignore"],
  manifestKey: "eslintConfig",
  loadsCode: (key, value) =>
    key === "import/resolver" ||
    (["plugins", "parser", "extends", "processor"].includes(key) &&
      [value].flat().some((name) => name && !(typeof name === "string" && name.startsWith("eslint:"))))
}

/** The folder from which the project runs ESLint: that of the nearest flat configuration, or of the topmost older one. */
export const eslintFolder = Effect.fnUntraced(function* (file: string, locator: ToolLocator) {
  const folders = locator.ancestors(file)
  const flat = yield* locator.find(folders, FLAT_CONFIGS)
  if (flat !== undefined) return locator.paths.dirname(flat)
  for (const folder of folders.toReversed()) {
    if ((yield* locator.has(folder, LEGACY_CONFIGS)) || (yield* manifestIn(folder, locator))?.eslintConfig)
      return folder
  }
  return undefined
})

const optional = Schema.optionalKey
const Position = optional(Schema.NullOr(Schema.Int))
const Fix = Schema.Struct({ range: Schema.Tuple([Schema.Int, Schema.Int]), text: Schema.String })
type Fix = typeof Fix.Type
const Message = Schema.Struct({
  ruleId: optional(Schema.NullOr(Schema.String)),
  fatal: optional(Schema.Boolean),
  message: Schema.String,
  line: Position,
  column: Position,
  fix: optional(Fix)
})
const decodeMessages = Schema.decodeUnknownEffect(Schema.NullOr(Schema.Array(Message)))

type Problem = LintProblem & { readonly fix: Fix | undefined }
type Checked = CheckedText<Problem>
/** Gives undefined for a file that the configuration does not take in. */
type Check = (text: string) => Effect.Effect<Checked | undefined, LintError>

const checkerFor = Effect.fnUntraced(function* (job: LintJob): Effect.fn.Return<Check, LintError, Programs> {
  const { file, path, configFolder: cwd, locator } = job
  const installed = yield* findPackage(job, "eslint")
  if (installed === undefined) {
    return yield* new LintError({ reason: "missing", message: "the project's node_modules lacks it" })
  }
  const { home, manifest } = installed
  const isFlat = yield* locator.has(cwd, FLAT_CONFIGS)
  if (!isFlat && Number.parseInt(manifest.version ?? "") >= 10) {
    return yield* new LintError({
      reason: "unusable",
      message: `version ${manifest.version} needs an eslint.config.js`
    })
  }
  // This plugin has Prettier load its own configuration.
  if (yield* findPackage(job, "eslint-plugin-prettier")) {
    yield* trustedConfigs(locator.ancestors(file), PRETTIER_FORMAT, locator)
  }
  const configs = yield* trustedConfigs(isFlat ? [cwd] : locator.ancestors(file), FORMAT, locator)
  return Effect.fnUntraced(function* (text) {
    const answer = yield* locator.ask({ tool: "eslint", home, cwd, ...configs, path, text })
    const messages = yield* Effect.mapError(
      decodeMessages(answer),
      (cause) => new LintError({ reason: "failed", message: "its answer is not a list of problems", cause })
    )
    const problems = messages?.map(({ ruleId, fatal, message, line, column, fix }) => ({
      file,
      line: line ?? 1,
      column: column ?? 1,
      code: fatal ? "invalid-syntax" : (ruleId ?? "eslint"),
      message: message.replace(/\s*\n\s*/g, " "),
      fix
    }))
    return problems && { text, problems }
  })
})

/** One fix can cause or uncover another. ESLint's own loop stops at the same number. */
const MAX_PASSES = 10

const overlaps = ({ range: [start, end] }: Fix, { range: [otherStart, otherEnd] }: Fix): boolean =>
  start <= otherEnd && otherStart <= end

/** `fixes` are in order, and apart. */
const applyFixes = (text: string, fixes: ReadonlyArray<Fix>): string =>
  fixes
    .map(({ range: [start], text: fresh }, index) => text.slice(fixes[index - 1]?.range[1] ?? 0, start) + fresh)
    .join("") + text.slice(fixes.at(-1)?.range[1] ?? 0)

/** The text with as many fixes as can be applied together. None mends an older problem, or drops a needed import. */
const fixOnce = Effect.fnUntraced(function* (job: LintJob, before: CheckedText, current: Checked) {
  const { text, problems } = current
  const caused = new Set(causedProblems(before, current))
  const kept = problems.flatMap((problem) => (caused.has(problem) ? [] : (problem.fix ?? [])))
  const isHarmless = (fixes: ReadonlyArray<Fix>): Effect.Effect<boolean> =>
    Effect.map(lostImports(job, text, applyFixes(text, fixes)), ({ isHarmful }) => !isHarmful)
  const chosen: Array<Fix> = []
  for (const fix of [...caused].flatMap((problem) => problem.fix ?? []).sort((a, b) => a.range[0] - b.range[0])) {
    if (![...kept, ...chosen.slice(-1)].some((other) => overlaps(fix, other))) chosen.push(fix)
  }
  if (yield* isHarmless(chosen)) return applyFixes(text, chosen)
  const harmless = yield* Effect.filter(chosen, (fix) => isHarmless([fix]))
  return (yield* isHarmless(harmless)) ? applyFixes(text, harmless) : text
})

const withoutFix = ({ fix: _, ...problem }: Problem): LintProblem => problem

export const eslint: LintTool = {
  name: "ESLint",
  extensions: /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte|astro)$/,
  lint: Effect.fnUntraced(function* (job) {
    const { scope, endings, checkOnly } = job
    const check = yield* checkerFor(job)
    const after = yield* check(withEnding(job.after, endings.after))
    if (after === undefined) return undefined
    if (after.problems.length === 0) return { text: job.after }
    const earlierText = withEnding(job.before ?? "", endings.before === "\r\n" ? "\r\n" : "\n")
    const before = (job.before && scope === "batch" && (yield* check(earlierText))) || { text: "", problems: [] }

    let current = after
    for (let pass = 0; pass < MAX_PASSES && !checkOnly; pass++) {
      const text = yield* fixOnce(job, before, current)
      const next = text === current.text ? undefined : yield* check(text)
      if (next === undefined || hasSyntaxError(next.problems)) break
      current = next
    }
    const text = withEnding(current.text, "\n")
    const ending = endingOf(current.text)
    return {
      text,
      ending: ending === "mixed" ? undefined : ending,
      fixed: unmatched(current, after).map(withoutFix),
      remaining: markOlder(before, { text: current.text, problems: current.problems.map(withoutFix) }),
      removedImports: (yield* lostImports(job, job.after, text)).names
    }
  })
}
