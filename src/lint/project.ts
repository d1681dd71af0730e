/** The `Linter` Layers that run real linters. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import { LIMITS } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import { counted } from "../text/display/clip.ts"
import type { LinterDescription } from "./description.ts"
import { lintEmbedded } from "./embedded.ts"
import { FORMATTERS } from "./formatters.ts"
import { type LintedFile, Linter, type LintInput, type LintReport } from "./linter.ts"
import { type Lookout, makeLookout } from "./lookout.ts"
import { type Program, Programs } from "./programs.ts"
import { ruff } from "./ruff.ts"
import { lintFile } from "./steps.ts"

const LINTERS = [ruff, ...FORMATTERS]

/** Runs one linter on the files where the project uses it, and gives the others back. */
const runLinter = Effect.fnUntraced(function* (
  linter: LinterDescription,
  inputs: ReadonlyArray<LintInput>,
  lookout: Lookout
) {
  const [{ concurrency }, progress] = [yield* Programs, yield* Progress]
  const [files, others]: [Array<LintedFile>, Array<LintInput>] = [[], []]
  const failures = new Map<string, Array<string>>()
  const fail = (why: string, file: string): void => {
    if (!failures.get(why)?.push(file)) failures.set(why, [file])
  }

  const located: Array<readonly [LintInput, Program]> = []
  for (const input of inputs) {
    const program = linter.takes.test(input.file) ? yield* Effect.result(linter.locate(input.file, lookout)) : undefined
    if (program && Result.isFailure(program)) fail(program.failure, input.file)
    else if (program?.success) located.push([input, program.success])
    else others.push(input)
  }

  const waiting = new Set(located.map(([{ file }]) => file))
  const lintOne = Effect.fnUntraced(function* ([input, program]: (typeof located)[number]) {
    const linted = yield* Effect.result(lintFile(linter, program, lookout.paths.join(lookout.root, input.file), input))
    if (Result.isSuccess(linted)) files.push(linted.success)
    else fail(linted.failure, input.file)
    waiting.delete(input.file)
    if (located.length > 20) progress(`${linter.name}: ${located.length - waiting.size} of ${located.length} files`)
  })
  const finished = yield* Effect.timeoutOption(Effect.forEach(located, lintOne, { concurrency }), LIMITS.linterMs)
  if (Option.isNone(finished))
    for (const file of waiting) fail(`it reached the ${LIMITS.linterMs / 1000} s limit`, file)

  const warnings = [...failures].map(([why, [first, ...more]]) => {
    const rest = more.length > 0 ? ` and ${counted(more.length, "more file")}` : ""
    return `${linter.name} did not lint ${first}${rest}: ${why}.`
  })
  return { files, warnings, others }
})

const lintProject = Effect.fnUntraced(function* (
  root: string,
  inputs: ReadonlyArray<LintInput>
): Effect.fn.Return<LintReport, never, FileSystem | Path | Programs> {
  let left = inputs.filter(({ file }) => LINTERS.some(({ takes }) => takes.test(file)))
  if (left.length === 0) return { files: [], warnings: [] }
  const lookout = yield* makeLookout(root)
  const reports: Array<LintReport> = []
  for (const linter of LINTERS) {
    const report = yield* runLinter(linter, left, lookout)
    reports.push(report)
    left = report.others
  }
  reports.push(yield* lintEmbedded(left, "Ruff was not found"))
  return {
    files: reports.flatMap(({ files }) => files).sort((a, b) => byPath(a.file, b.file)),
    warnings: reports.flatMap(({ warnings }) => warnings)
  }
})

/** The project's own linters. They run its code: plugins, configuration scripts, programs in its folders. */
export const layerProject: Layer.Layer<Linter, never, FileSystem | Path | Programs> = Layer.effect(
  Linter,
  Effect.map(Effect.context<FileSystem | Path | Programs>(), (context) => {
    const services = Context.pick(FileSystem, Path, Programs)(context)
    return { lint: (root, inputs) => Effect.provideContext(lintProject(root, inputs), services) }
  })
)

/** Only the built-in Ruff: nothing from the project runs. */
export const layerEmbedded: Layer.Layer<Linter, never, Programs> = Layer.effect(
  Linter,
  Programs.useSync((programs) => ({
    lint: (_root, inputs) => Effect.provideService(lintEmbedded(inputs, "Commands are turned off"), Programs, programs)
  }))
)
