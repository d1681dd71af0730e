/** Runs one tool over its files, within the time limit, and words what went wrong. */
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { groupBy } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import { Progress } from "../model/progress.ts"
import { counted } from "../text/display/clip.ts"
import { withEnding } from "../text/lines.ts"
import { lintEmbedded } from "./embedded.ts"
import type { LintedFile, LintInput, LintScope } from "./linter.ts"
import type { ToolLocator } from "./locator.ts"
import { LintError, Programs } from "./programs.ts"
import { isTemplate } from "./templates.ts"
import { jobOf, type LintTool, type Target } from "./tool.ts"
import { ruff } from "./tools/ruff.ts"

interface Warning {
  readonly text: string
  /** Set if the cause will outlast this batch. It is the same for every batch that meets that cause. */
  readonly standingKey?: string | undefined
}

export interface Report {
  readonly files: ReadonlyArray<LintedFile>
  readonly warnings: ReadonlyArray<Warning>
}

interface Failure {
  readonly input: LintInput
  readonly error: LintError
}

/** Windows allows a command line 32,767 characters. */
const GROUP_SIZE = 100

const inGroups = (targets: ReadonlyArray<Target>, { paths, root }: ToolLocator): Array<Target> =>
  [...groupBy(targets, ({ configFolder }) => configFolder).values()]
    .flatMap((same) => Arr.chunksOf(same, GROUP_SIZE))
    .flatMap((chunk) => {
      const group = chunk.map(({ file }) => paths.join(root, file))
      return chunk.map((target) => ({ ...target, group }))
    })

const lintFile = Effect.fnUntraced(function* (
  tool: LintTool,
  input: Target,
  scope: LintScope,
  locator: ToolLocator
): Effect.fn.Return<LintedFile, LintError, Programs> {
  const { file, after } = input
  if (isTemplate(file, after)) return yield* new LintError({ reason: "skipped", message: "it is a template" })
  const job = jobOf(input, scope, locator)
  const outcome = yield* tool.lint(job)
  if (outcome === undefined) return yield* new LintError({ reason: "skipped", message: "the project excludes it" })
  const { ending = job.endings.after, ...found } = outcome
  const text = job.checkOnly ? after : withEnding(outcome.text, ending)
  return { file, fixed: [], remaining: [], removedImports: [], ...found, text }
})

/** One warning for each cause, naming the first of its files. */
const warningsFor = (name: string, failures: ReadonlyArray<Failure>): Array<Warning> =>
  [...new Set(failures.map(({ error }) => error.message))].map((message) => {
    const [first, ...others] = failures.filter(({ error }) => error.message === message)
    const rest = others.length > 0 ? ` and ${counted(others.length, "more file")}` : ""
    const text = `${name} did not lint ${first?.input.file}${rest}: ${message}.`
    const standingKeys = {
      missing: name,
      unusable: message,
      unsafe: text,
      untrusted: `${name} ${message}`,
      skipped: `${name} ${message}`,
      failed: undefined
    }
    return { text, standingKey: first && standingKeys[first.error.reason] }
  })

/** `reason` says why the project's Ruff did not run. */
export const runEmbedded = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<LintInput>,
  reason: string
): Effect.fn.Return<Report, never, Programs> {
  if (inputs.length === 0) return { files: [], warnings: [] }
  const files = yield* lintEmbedded(inputs)
  const checked = new Set(files.map(({ file }) => file))
  const error = new LintError({ reason: "failed", message: "it gave no answer" })
  const failures = inputs.filter(({ file }) => !checked.has(file)).map((input) => ({ input, error }))
  const text = `${reason}, so the embedded Ruff looked for new problems and changed nothing.`
  return { files, warnings: [{ text, standingKey: reason }, ...warningsFor("The embedded Ruff", failures)] }
})

export const runTool = Effect.fnUntraced(function* (
  tool: LintTool,
  targets: ReadonlyArray<Target>,
  scope: LintScope,
  locator: ToolLocator
): Effect.fn.Return<Report, never, Programs> {
  const { concurrency } = yield* Programs
  const progress = yield* Progress
  const inputs = inGroups(targets, locator)
  const results = new Map<LintInput, Result.Result<LintedFile, LintError>>()
  const lintOne = Effect.fnUntraced(function* (input: Target) {
    results.set(input, yield* Effect.result(lintFile(tool, input, scope, locator)))
    if (inputs.length > 20) progress(`${tool.name}: ${results.size} of ${inputs.length} files`)
  })
  yield* Effect.timeoutOption(Effect.forEach(inputs, lintOne, { concurrency }), LIMITS.linterMs)

  const timedOut = new LintError({ reason: "failed", message: `it reached the ${LIMITS.linterMs / 1000} s limit` })
  const files: Array<LintedFile> = []
  const failures: Array<Failure> = []
  const withoutRuff: Array<LintInput> = []
  for (const input of inputs) {
    const result = results.get(input) ?? Result.fail(timedOut)
    if (Result.isSuccess(result)) files.push(result.success)
    else if (tool === ruff && result.failure.reason === "missing") withoutRuff.push(input)
    else failures.push({ input, error: result.failure })
  }
  const embedded = yield* runEmbedded(withoutRuff, "Ruff was not found")
  return { files: [...files, ...embedded.files], warnings: [...warningsFor(tool.name, failures), ...embedded.warnings] }
})
