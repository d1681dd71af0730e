/** Which imports a linter's fix takes away, and which must stay: those in use, and those that the batch added. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Code } from "../code/code.ts"
import { codeOf } from "../code/front-ends.ts"
import { scopesOf } from "../code/import-edits.ts"
import { type Imported, importedIn, usesFromOutside } from "../code/import-uses.ts"
import { builtInLanguageOf } from "../code/languages.ts"
import { WHOLE } from "../code/module.ts"
import { wordsOf } from "../code/names.ts"
import type { Project } from "../code/project.ts"
import type { Scope } from "../code/scope.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { surplus } from "../model/group.ts"
import { Lines } from "../text/lines.ts"
import type { LintJob } from "./tool.ts"

/** Opens the project as the batch left it. Most batches lose no import, and never ask. */
export const LintedProject = Context.Reference<Effect.Effect<Project, Refusal>>("editset/LintedProject", {
  defaultValue: () => Effect.fail(badArgument("This host provides no language servers."))
})

const keyOf = ({ name, site: { from, item, nesting } }: Imported): string =>
  JSON.stringify([nesting === "local", from.specifier, item?.name, name])

const isReferenced = ({ references }: Scope, binding: Imported): boolean =>
  references.some(({ bindings }) => bindings.includes(binding))

/** What a reply calls an import. */
const titleOf = ({ passesImportsOn }: Scope, { name, site: { from, item } }: Imported): string => {
  if (!passesImportsOn) return `${name} from ${from.specifier}`
  return item?.name === WHOLE ? from.specifier : `${from.specifier.replace(/\.$/, "")}.${item?.name}`
}

/** The model's answers about versions of a job's file. */
const readerFor = Effect.fnUntraced(function* (job: LintJob) {
  const project = yield* yield* LintedProject
  const code: Code = yield* codeOf(project, builtInLanguageOf(job.file) ?? "")
  const file = project.fileOf(job.file)
  const scopeOf = (text: string) =>
    Effect.flatMap(
      scopesOf(text === project.read(file) ? code : code.of(project.withTexts([[file, text]])), [file]),
      ([scope]) => (scope ? Effect.succeed(scope) : Effect.fail(badArgument(`${job.file} was not read.`)))
    )
  /** Those of `imports` that the batch added for later use, or that are needed although no code of the file spells their names. */
  const protectedAmong = Effect.fnUntraced(function* (scope: Scope, imports: ReadonlyArray<Imported>) {
    const [before, after] = [yield* scopeOf(job.before ?? ""), yield* scopeOf(job.after)]
    const idle = surplus(importedIn(after), importedIn(before), keyOf).filter(
      (binding) => !isReferenced(after, binding)
    )
    const added = new Set(idle.map(({ name }) => name))
    const outside = yield* usesFromOutside(
      code,
      imports.map((binding) => ({ scope, binding }))
    )
    return imports.filter(
      (binding, at) =>
        added.has(binding.name) ||
        binding.isKept ||
        outside[at]?.length ||
        scope.references.some(({ role, bindings }) => role === "implicit" && bindings.includes(binding))
    )
  })
  return { scopeOf, protectedAmong }
})

const orElse = <A>(fallback: A, { file }: LintJob) =>
  Effect.catch((error: unknown) => Effect.as(Effect.logDebug(`The imports of ${file} were not read.`, error), fallback))

export interface Loss {
  /** The imports that went, as a reply names them. */
  readonly names: ReadonlyArray<string>
  /** One of them had to stay, or the imports could not be read. */
  readonly isHarmful: boolean
}

const NO_LOSS: Loss = { names: [], isHarmful: false }

/** The imports of `text` that a tool's `output` lacks. One that only moved to another module is not lost. */
export const lostImports = (job: LintJob, text: string, output: string): Effect.Effect<Loss> => {
  const hasImports = builtInLanguageOf(job.file) !== undefined && text.includes("import")
  // Formatting and sorting keep every word, and need no parser.
  if (text === output || !hasImports || surplus(wordsOf(text), wordsOf(output), String).length === 0)
    return Effect.succeed(NO_LOSS)
  return Effect.gen(function* () {
    const { scopeOf, protectedAmong } = yield* readerFor(job)
    const [scope, later] = [yield* scopeOf(text), yield* scopeOf(output)]
    const [had, has] = [importedIn(scope), importedIn(later)]
    const lost = surplus(surplus(had, has, keyOf), surplus(has, had, keyOf), ({ name }) => name)
    if (lost.length === 0) return NO_LOSS
    const isUnbound = later.references.some(
      ({ name, bindings }) => bindings.length === 0 && lost.some((one) => one.name === name)
    )
    const unique = lost.filter((one) => !has.some((other) => keyOf(other) === keyOf(one)))
    return {
      names: lost.map((binding) => titleOf(scope, binding)),
      isHarmful: isUnbound || (yield* protectedAmong(scope, unique)).length > 0
    }
  }).pipe(orElse<Loss>({ names: [], isHarmful: true }, job))
}

/** Those of a linter's reports of unused imports in `text` whose import must stay. In doubt, that is all of them. */
export const neededImports = <P extends { readonly line: number; readonly subject: string }>(
  job: LintJob,
  text: string,
  reports: ReadonlyArray<P>
): Effect.Effect<ReadonlyArray<P>> =>
  Effect.gen(function* () {
    if (reports.length === 0) return []
    const { scopeOf, protectedAmong } = yield* readerFor(job)
    const scope = yield* scopeOf(text)
    const lines = new Lines(text)
    const isAbout = ({ line, subject }: P, { name, end }: Imported): boolean =>
      lines.indexAt(end - 1) + 1 === line && subject.split(".")[0] === name
    const reported = importedIn(scope).filter((binding) => reports.some((report) => isAbout(report, binding)))
    const used = reported.filter((binding) => isReferenced(scope, binding))
    const needed = [...used, ...(yield* protectedAmong(scope, reported))]
    return reports.filter((report) => needed.some((binding) => isAbout(report, binding)))
  }).pipe(orElse(reports, job))
