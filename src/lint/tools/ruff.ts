/** Ruff checks, fixes and formats Python. A step that could change nothing is not run. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { lostImports } from "../import-guard.ts"
import type { LintProblem } from "../linter.ts"
import { hasSyntaxError, markOlder, unmatched } from "../matching.ts"
import { LintError, type Output, outputOf, type Program, Programs, stdoutOf } from "../programs.ts"
import { oncePerText, pipeThrough, rewriteIfWasClean } from "../rewrite.ts"
import type { LintJob, LintTool } from "../tool.ts"
import { requireUnwritten } from "../trust.ts"
import { exclusionSources, ruffPolicy } from "./ruff-config.ts"
import { type Check, type Checked, fixProblems, UNSORTED_IMPORTS } from "./ruff-fixes.ts"
import { filesIn, readReport } from "./ruff-report.ts"

/** A project's own `fix` settings must not turn a check into a fix. */
const CHECK = ["check", "--no-fix", "--no-fix-only", "--exit-zero", "--output-format=json"]

const IN_VIRTUAL_ENV = ["bin/ruff", "Scripts/ruff.exe"]
const IN_PROJECT = [".venv", "venv"].flatMap((folder) => IN_VIRTUAL_ENV.map((name) => `${folder}/${name}`))

/** Like `-m ruff`, but that would take a `ruff.py` from the working directory, which is the project. */
const RUN_MODULE =
  'import sys; sys.path[:] = filter(None, sys.path); import runpy; runpy.run_module("ruff", run_name="__main__", alter_sys=True)'

/** The declared runtime's Ruff, else a virtualenv's, else the one on `PATH`. No environment is ever made. */
const locate = Effect.fnUntraced(function* ({
  file,
  locator
}: LintJob): Effect.fn.Return<Program, LintError, Programs> {
  const { python, activeVirtualEnv } = yield* Programs
  if (python) {
    const declared = { command: python.command, env: python.env, args: ["-c", RUN_MODULE], cwd: locator.root }
    yield* requireUnwritten(python.parts)
    yield* Effect.mapError(Effect.flatMap(locator.query(declared, ["--version"]), stdoutOf), (cause) => {
      const message = `the declared runtime ${python.command} cannot run it: ${cause.message}`
      return new LintError({ reason: "unusable", message, cause })
    })
    return declared
  }
  const command =
    (yield* locator.find(locator.ancestors(file), IN_PROJECT)) ??
    (yield* locator.find(activeVirtualEnv ? [activeVirtualEnv] : [], IN_VIRTUAL_ENV))
  const program =
    command === undefined ? yield* locator.onPath("ruff", locator.root) : { command, args: [], cwd: locator.root }
  // A virtualenv's Ruff may be a script for the Python beside it.
  yield* requireUnwritten([program.command, ...(command === undefined ? [] : [locator.paths.dirname(command)])])
  return program
})

/**
 * Given one file, Ruff obeys neither `.gitignore` nor the exclusions of a configuration above the nearest one, so it
 * is asked to list the project. A listing that has the file holds until something changes that could exclude it.
 */
const isSkipped = Effect.fnUntraced(
  function* (job: LintJob, program: Program) {
    const { path, locator } = job
    const { changedSince } = yield* Programs
    const key = JSON.stringify(program)
    const earlier = locator.kept.get(key)
    const isListedIn = (listing: string): boolean => `\n${listing}`.includes(`\n${path}\n`)
    if (earlier && isListedIn(earlier.output) && !changedSince(yield* exclusionSources(job), earlier.time)) return false
    const output = yield* Effect.flatMap(locator.query(program, ["check", "--show-files", "--no-cache"]), stdoutOf)
    locator.kept.set(key, { output, time: locator.madeAt })
    return (output === "" || output.startsWith(locator.root)) && !isListedIn(output)
  },
  // A broken configuration in any folder fails the listing, though this file's own may be sound.
  Effect.catch((error) => Effect.as(Effect.logDebug("Ruff could not list the project's files.", error), false))
)

const troubledIn = new WeakMap<Output, ReadonlySet<string> | undefined>()

/** Most files of a large batch need nothing, which a run or two over them all shows. In doubt, the answer is no. */
const needsNothing = Effect.fnUntraced(
  function* (
    { path, group, locator }: LintJob,
    program: Program,
    check: ReadonlyArray<string>,
    format: ReadonlyArray<string> | undefined
  ) {
    if (group.length === 1) return false
    const report = yield* locator.query(program, [...check, ...group])
    if (!troubledIn.has(report)) troubledIn.set(report, report.code === 0 ? filesIn(report.stdout) : undefined)
    const troubled = troubledIn.get(report)
    // A name that is not the group's is one of its files, spelled in another way.
    if (troubled === undefined || troubled.has(path) || [...troubled].some((name) => !group.includes(name)))
      return false
    if (format === undefined) return true
    // The form of this output differs between versions, but each names the files that it would change.
    const { code, stdout } = yield* locator.query(program, [...format, "--check", ...group])
    return code === 0 || (code === 1 && stdout !== "" && !stdout.includes(locator.paths.basename(path)))
  },
  Effect.catch((error) => Effect.as(Effect.logDebug("Ruff could not check the files together.", error), false))
)

const withoutFix = ({ file, line, column, code, message }: LintProblem): LintProblem => ({
  file,
  line,
  column,
  code,
  message
})

export const ruff: LintTool = {
  name: "Ruff",
  extensions: /\.pyi?$/,
  lint: Effect.fnUntraced(function* (job) {
    const { file, path, scope } = job
    const program = yield* locate(job)
    if (yield* isSkipped(job, program)) return undefined
    const { reportedRules, sortsImports, fixes, unsafeFixes, formats, target } = yield* ruffPolicy(job)
    const common = [...target, "--no-cache", "--force-exclude"]
    const onStdin = [...common, `--stdin-filename=${path}`, "-"]
    const checkWith =
      (rules: ReadonlyArray<string>): Check =>
      (text) =>
        outputOf(program, [...CHECK, ...rules, ...onStdin], text).pipe(
          Effect.flatMap((stdout) => readReport(stdout, { file, text, unsafeFixes })),
          Effect.map((problems) => ({ text, problems }))
        )
    const rules = sortsImports ? [...reportedRules, `--extend-select=${UNSORTED_IMPORTS}`] : reportedRules
    const formatting = formats ? ["format", ...common] : undefined
    if (yield* needsNothing(job, program, [...CHECK, ...rules, ...common], formatting)) return { text: job.after }
    const check = oncePerText(checkWith(rules))
    const after = yield* check(job.after)
    const baseline = (needed: boolean): Effect.Effect<Checked, LintError, Programs> =>
      needed && job.before && scope === "batch"
        ? check(job.before)
        : Effect.succeed({ text: job.before ?? "", problems: [] })

    const mayChange = !job.checkOnly && !hasSyntaxError(after.problems)
    const formatter = pipeThrough(program, ["format", ...onStdin])
    const format = (text: string): ReturnType<typeof rewriteIfWasClean> =>
      mayChange && formats ? rewriteIfWasClean(job, formatter, text) : Effect.succeed({ text })
    // The formatted text must be checked in any case. If it is clean, the unformatted one needs no check of its own.
    const checkFixed: Check = Effect.fnUntraced(function* (text) {
      const formatted = yield* Effect.option(Effect.flatMap(format(text), (result) => check(result.text)))
      return Option.exists(formatted, ({ problems }) => problems.length === 0)
        ? { text, problems: [] }
        : yield* check(text)
    })
    const fixed =
      mayChange && fixes
        ? yield* fixProblems(job, yield* baseline(after.problems.length > 0), after, check, checkFixed)
        : after
    const { text, ending } = yield* format(fixed.text)
    const last = yield* check(text)
    // Unsorted imports are reported only if the project itself selects that rule.
    const isUnsorted = sortsImports && last.problems.some(({ code }) => code === UNSORTED_IMPORTS)
    const { problems } = isUnsorted ? yield* checkWith(reportedRules)(text) : last
    const remaining = markOlder(yield* baseline(problems.length > 0), { text, problems: problems.map(withoutFix) })
    if (text === job.after) return { text, ending, remaining }
    return {
      text,
      ending,
      remaining,
      fixed: unmatched(last, after).map(withoutFix),
      removedImports: (yield* lostImports(job, job.after, text)).names
    }
  })
}
