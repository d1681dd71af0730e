/** The `Linter` Layers that run real linters. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { LanguageServer } from "../code/front-ends.ts"
import { groupBy } from "../model/group.ts"
import { byPath } from "../model/plan.ts"
import { Finder } from "../workspace/finder.ts"
import { Host } from "../workspace/host.ts"
import { LintedProject } from "./import-guard.ts"
import { Linter, type LintInput, type LintReport, type LintScope } from "./linter.ts"
import { makeToolLocator, type ToolLocator } from "./locator.ts"
import { Programs } from "./programs.ts"
import { type Report, runEmbedded, runTool } from "./run-tool.ts"
import { type Selection, selectTool, TOOLS } from "./select.ts"
import { isTemplate } from "./templates.ts"
import { eslint } from "./tools/eslint.ts"
import { ruff } from "./tools/ruff.ts"
import { type Run, withESLint } from "./with-eslint.ts"

/** Runs on each file the tool that its nearest configuration picks. */
const runSelected = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<LintInput>,
  { scope, locator }: Run
): Effect.fn.Return<Report, never, Programs> {
  const selected: Array<LintInput & Selection> = []
  for (const input of inputs) {
    const selection = yield* selectTool(input.file, locator)
    if (selection) selected.push({ ...input, ...selection })
  }
  const reports = yield* Effect.forEach(
    groupBy(selected, ({ tool }) => tool),
    ([tool, own]) => runTool(tool, own, scope, locator)
  )
  return { files: reports.flatMap(({ files }) => files), warnings: reports.flatMap(({ warnings }) => warnings) }
})

const lintWithoutCommands = (inputs: ReadonlyArray<LintInput>): Effect.Effect<Report, never, Programs> =>
  runEmbedded(
    inputs.filter(({ file, after }) => ruff.extensions.test(file) && !isTemplate(file, after)),
    "Commands are turned off"
  )

/** Remembers which standing warnings have been given. */
const makeReporter = () => {
  const given = new Set<string | undefined>()
  const untold = (warnings: Report["warnings"]): Array<string> => {
    const fresh = warnings.filter(({ standingKey }) => !given.has(standingKey))
    for (const { standingKey } of fresh) if (standingKey) given.add(standingKey)
    return fresh.map(({ text }) => text)
  }
  const report = ({ files, warnings, late }: Report & Pick<LintReport, "late">): LintReport => {
    const [texts, fresh] = [warnings.map(({ text }) => text), untold(warnings)]
    return {
      files: files.toSorted((a, b) => byPath(a.file, b.file)),
      warnings: texts,
      repeatedWarnings: texts.filter((text) => !fresh.includes(text)),
      late
    }
  }
  return { untold, report }
}

/** The project's own linters. They run its code: plugins, configuration scripts, programs in its folders. */
export const layerProject = (scope: LintScope): Layer.Layer<Linter, never, FileSystem | Path | Programs> =>
  Layer.effect(
    Linter,
    Effect.gen(function* () {
      const services = Context.pick(
        FileSystem,
        Path,
        Programs,
        Host
      )(yield* Effect.context<FileSystem | Path | Programs>())
      const background = yield* Effect.scope
      const { untold, report } = makeReporter()
      const kept: ToolLocator["kept"] = new Map()
      const lint = Effect.fnUntraced(function* (root: string, inputs: ReadonlyArray<LintInput>, waitMs?: number) {
        const host = yield* Host
        // A workspace may turn commands off around Layers that were built with them on.
        if (!host.commands) return report(yield* lintWithoutCommands(inputs))
        const known = inputs.filter(({ file }) => [...TOOLS, eslint].some(({ extensions }) => extensions.test(file)))
        if (known.length === 0) return { files: [], warnings: [] }
        const lookAgain = Effect.provideContext(makeToolLocator(root, kept), Context.add(services, Host, host))
        const run: Run = { scope, locator: yield* lookAgain, lookAgain, waitMs, untold, background }
        const linting = withESLint(known, run, (files) => runSelected(files, run))
        const finder = Option.getOrUndefined(yield* Effect.serviceOption(Finder))
        const languages = Option.getOrUndefined(yield* Effect.serviceOption(LanguageServer))
        if (!finder || !languages) return report(yield* linting)
        const context = services.pipe(Context.add(Host, host), Context.add(Finder, finder))
        const project = yield* Effect.cached(Effect.provideContext(languages.project(root), context))
        return report(yield* Effect.provideService(linting, LintedProject, project))
      })
      return { lint: (...args) => Effect.provideContext(lint(...args), services) }
    })
  )

/** Only the embedded Ruff: nothing from the project runs. */
export const layerEmbedded: Layer.Layer<Linter, never, Programs> = Layer.effect(
  Linter,
  Programs.useSync((programs) => {
    const { report } = makeReporter()
    return {
      lint: (_root, inputs) =>
        Effect.provideService(Effect.map(lintWithoutCommands(inputs), report), Programs, programs)
    }
  })
)
