/** The `Linter` Layers that run real linters. */
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import { groupBy } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import { counted } from "../text/display/clip.ts"
import { withEnding } from "../text/lines.ts"
import { Host } from "../workspace/host.ts"
import { lintEmbedded } from "./embedded.ts"
import { type LintedFile, Linter, type LintInput, type LintScope } from "./linter.ts"
import { makeToolLocator, type ToolLocator } from "./locator.ts"
import { LintError, Programs } from "./programs.ts"
import { type Selection, selectTool, TOOLS } from "./select.ts"
import { isTemplate } from "./templates.ts"
import { jobOf, type LintJob, type LintTool } from "./tool.ts"
import { ruff } from "./tools/ruff.ts"

interface Warning {
  readonly text: string
  /** Set if the cause will outlast this batch. It is the same for every batch that meets that cause. */
  readonly standingKey?: string | undefined
}

interface Report {
  readonly files: ReadonlyArray<LintedFile>
  readonly warnings: ReadonlyArray<Warning>
}

interface Failure {
  readonly input: LintInput
  readonly error: LintError
}

/** Windows allows a command line 32,767 characters. */
const GROUP_SIZE = 100

type Selected = LintInput & Selection & Pick<LintJob, "group">

const lintFile = Effect.fnUntraced(function* (
  input: Selected,
  scope: LintScope,
  locator: ToolLocator
): Effect.fn.Return<LintedFile, LintError, Programs> {
  const { file, after, tool } = input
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
const runEmbedded = Effect.fnUntraced(function* (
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

const runTool = Effect.fnUntraced(function* (
  tool: LintTool,
  inputs: ReadonlyArray<Selected>,
  scope: LintScope,
  locator: ToolLocator
): Effect.fn.Return<Report, never, Programs> {
  const { concurrency } = yield* Programs
  const progress = yield* Progress
  const results = new Map<LintInput, Result.Result<LintedFile, LintError>>()
  const lintOne = Effect.fnUntraced(function* (input: Selected) {
    results.set(input, yield* Effect.result(lintFile(input, scope, locator)))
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

const lintProject = Effect.fnUntraced(function* (
  root: string,
  inputs: ReadonlyArray<LintInput>,
  scope: LintScope,
  kept: ToolLocator["kept"]
): Effect.fn.Return<Report, never, FileSystem | Path | Programs | Host> {
  // A workspace may turn commands off around Layers that were built with them on.
  if (!(yield* Host).commands) return yield* lintWithoutCommands(inputs)
  const candidates = inputs.filter(({ file }) => TOOLS.some(({ extensions }) => extensions.test(file)))
  if (candidates.length === 0) return { files: [], warnings: [] }
  const locator = yield* makeToolLocator(root, kept)
  const selected: Array<LintInput & Selection> = []
  for (const input of candidates) {
    const selection = yield* selectTool(input.file, locator)
    if (selection) selected.push({ ...input, ...selection })
  }
  const reports = yield* Effect.forEach(new Set(selected.map(({ tool }) => tool)), (tool) => {
    const byFolder = groupBy(
      selected.filter((input) => input.tool === tool),
      ({ configFolder }) => configFolder
    )
    const own = [...byFolder.values()]
      .flatMap((same) => Arr.chunksOf(same, GROUP_SIZE))
      .flatMap((chunk) => {
        const group = chunk.map(({ file }) => locator.paths.join(root, file))
        return chunk.map((input) => ({ ...input, group }))
      })
    return runTool(tool, own, scope, locator)
  })
  return {
    files: reports.flatMap(({ files }) => files).sort((a, b) => byPath(a.file, b.file)),
    warnings: reports.flatMap(({ warnings }) => warnings)
  }
})

const lintWithoutCommands = (inputs: ReadonlyArray<LintInput>): Effect.Effect<Report, never, Programs> =>
  runEmbedded(
    inputs.filter(({ file, after }) => ruff.extensions.test(file) && !isTemplate(file, after)),
    "Commands are turned off"
  )

/** A `Linter` that remembers which standing warnings it has given. */
const makeLinter = (
  run: (root: string, inputs: ReadonlyArray<LintInput>) => Effect.Effect<Report, never, Host>
): Linter["Service"] => {
  const given = new Set<string | undefined>()
  return {
    lint: Effect.fnUntraced(function* (root, inputs) {
      const { files, warnings } = yield* run(root, inputs)
      const repeated = warnings.filter(({ standingKey }) => given.has(standingKey))
      for (const { standingKey } of warnings) if (standingKey) given.add(standingKey)
      return { files, warnings: warnings.map(({ text }) => text), repeatedWarnings: repeated.map(({ text }) => text) }
    })
  }
}

/** The project's own linters. They run its code: plugins, configuration scripts, programs in its folders. */
export const layerProject = (scope: LintScope): Layer.Layer<Linter, never, FileSystem | Path | Programs> =>
  Layer.effect(
    Linter,
    Effect.map(Effect.context<FileSystem | Path | Programs>(), (context) => {
      const services = Context.pick(FileSystem, Path, Programs)(context)
      const kept: ToolLocator["kept"] = new Map()
      return makeLinter((root, inputs) => Effect.provideContext(lintProject(root, inputs, scope, kept), services))
    })
  )

/** Only the embedded Ruff: nothing from the project runs. */
export const layerEmbedded: Layer.Layer<Linter, never, Programs> = Layer.effect(
  Linter,
  Programs.useSync((programs) =>
    makeLinter((_root, inputs) => Effect.provideService(lintWithoutCommands(inputs), Programs, programs))
  )
)
