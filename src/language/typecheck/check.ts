/** The type errors that a batch introduces in one language: a baseline before the commit, and a check after it. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import type { Path } from "effect/Path"
import * as Scope from "effect/Scope"
import type { Refusal } from "../../model/diagnostic.ts"
import { groupBy, surplus } from "../../model/group.ts"
import { parentsOf } from "../../model/plan.ts"
import type { NewTypeError } from "../../model/result.ts"
import { counted } from "../../text/display/clip.ts"
import type { Finder } from "../../workspace/finder.ts"
import type { Host } from "../../workspace/host.ts"
import { LanguageServer, LanguageServerError, type ServerDiagnostic } from "../server.ts"
import { type ErrorsByFile, introducedErrors } from "./compare.ts"
import { withoutExcluded } from "./exclusions.ts"
import { loadsOf } from "./links.ts"
import { type Checker, ProjectIndex, readText } from "./project-index.ts"
import { visibleChanges } from "./surface.ts"
import { pathsAfter, pathsBefore, pathsOf, type TouchedCode, type TouchedFile } from "./touched.ts"
import { silencedFiles, uncheckedScripts } from "./unchecked.ts"

/** The most files that are checked beside those that the batch touched. */
const MAX_DEPENDANTS = 2000
/** Errors are remembered after each such group, so a check that runs out of time has not worked in vain. */
const GROUP_SIZE = 100
const MAX_INDEXES = 8

type Services = FileSystem | Path | Finder | Host
type Step<A> = Effect.fn.Return<A, LanguageServerError | Refusal, Services>

export interface Baseline {
  readonly root: string
  readonly code: TouchedCode
  readonly dependants: ReadonlyArray<string>
  /** How many more dependants there are. */
  readonly leftOut: number
  /** The dependants that no server reads. */
  readonly components: ReadonlyArray<string>
  readonly errors: ErrorsByFile
  readonly configurationErrors: ReadonlyArray<ServerDiagnostic>
  readonly revision: number
}

export interface Checked {
  readonly errors: ReadonlyArray<NewTypeError>
  /** Why there may be more, in whole sentences. */
  readonly gaps: ReadonlyArray<string>
}

const andMore = (files: number): string => (files > 0 ? ` and ${counted(files, "more file")}` : "")

const indexes = new WeakMap<object, Map<string, ProjectIndex>>()

const withChecker = Effect.fnUntraced(function* <A>(
  root: string,
  code: TouchedCode,
  use: (checker: Checker) => Effect.Effect<A, LanguageServerError | Refusal, Services>
): Step<A> {
  const service = Option.getOrUndefined(yield* Effect.serviceOption(LanguageServer))
  const { language } = code
  if (service === undefined || language === undefined) {
    const [first, ...others] = [...pathsOf(code), ...code.settings, ...code.data]
    const message = `There is no language server for ${first}${andMore(others.length)}.`
    return yield* new LanguageServerError({ reason: "unavailable", message })
  }
  const recent = indexes.get(service) ?? new Map<string, ProjectIndex>()
  const key = `${language}\0${root}`
  const index = recent.get(key) ?? new ProjectIndex(root, language, service.languageOf)
  recent.delete(key)
  indexes.set(service, new Map([...recent, [key, index] as const].slice(-MAX_INDEXES)))
  return yield* Effect.scopedWith(
    Effect.fnUntraced(function* (scope) {
      const session = yield* Scope.provide(service.session(root, language), scope)
      yield* index.refresh(session.listing)
      return yield* use({ root, language, session, index })
    })
  )
})

/** TypeScript's server gives some of the compiler's errors as warnings, such as those of `noUnusedLocals`. */
const isError = (language: string, { severity }: ServerDiagnostic): boolean =>
  severity === "error" || (severity === "warning" && language === "typescript")

/**
 * TypeScript judges a file that is not open by any loaded project that holds it, and keeps a project loaded only while
 * one of its files is open. So one of `files` is opened in each top folder of each configuration.
 */
const oneOfEachProject = ({ language, session }: Checker, files: ReadonlyArray<string>): Array<string> => {
  if (language !== "typescript") return []
  const isConfigured = (folder: string): boolean =>
    ["tsconfig.json", "jsconfig.json"].some((name) => session.listing.files.has(`${folder}/${name}`))
  const groups = groupBy(files, (file) => {
    const folders = [...parentsOf(file)]
    const nearest = folders.findIndex(isConfigured)
    return nearest === -1 ? "" : folders[Math.max(0, nearest - 1)]
  })
  return [...groups.values()].map(([first]) => first)
}

/** The files that have errors. Those of `touched` are always asked about, since the index may not cover them. */
const errorsIn = Effect.fnUntraced(function* (
  checker: Checker,
  touched: ReadonlyArray<string>,
  dependants: ReadonlyArray<string>
): Step<ErrorsByFile> {
  const { root, language, session, index } = checker
  const files = [...touched, ...dependants]
  const unknown = files.filter((file) => !index.has(file) || !index.known.has(file))
  // The touched files are opened so that the server sees them decoded.
  const opened = new Set([...touched.slice(0, GROUP_SIZE), ...oneOfEachProject(checker, files)])
  for (const file of unknown.length > 0 ? opened : []) {
    yield* session.open([{ file, text: yield* readText(root, file) }])
  }
  for (let start = 0; start < unknown.length; start += GROUP_SIZE) {
    const group = unknown.slice(start, start + GROUP_SIZE)
    const found = (yield* session.diagnostics(group)).filter((diagnostic) => isError(language, diagnostic))
    const byFile = groupBy(found, ({ file }) => file)
    for (const file of group) {
      const errors = byFile.get(file) ?? []
      index.known.set(file, { errors, text: errors.length > 0 ? yield* readText(root, file) : "" })
    }
  }
  return new Map(
    files.flatMap((file) => {
      const known = index.known.get(file)
      return known !== undefined && known.errors.length > 0 ? [[file, known]] : []
    })
  )
})

/** Whether globals may come into the program or leave it with this file's imports. Any package may declare some. */
const movesGlobals = Effect.fnUntraced(function* ({ root, index }: Checker, code: TouchedCode, file: TouchedFile) {
  const { from, to, text } = file
  if (to !== undefined && text === undefined) return false
  const before = text?.before ?? (from === undefined ? "" : yield* readText(root, from))
  const after = to === undefined ? "" : (text?.after ?? "")
  const { imports: kept, isGlobal } = index.linker.linksOf(to ?? "", after)
  if (to !== undefined && isGlobal) return true
  if (code.language !== "typescript" || from === undefined) return false
  const isLastOfPackage = (name: string): boolean =>
    !name.startsWith("/") &&
    !kept.includes(name) &&
    index.filesImporting(name).every((other) => code.files.some((touched) => touched.from === other))
  const loads = loadsOf(after)
  return (
    loadsOf(before).some((one) => !loads.includes(one)) ||
    index.linker.linksOf(from, before).imports.some(isLastOfPackage)
  )
})

const dependantsOf = Effect.fnUntraced(function* (checker: Checker, code: TouchedCode) {
  const { index } = checker
  const visible = yield* visibleChanges(code.files)
  const global = yield* Effect.filter(visible, (file) => movesGlobals(checker, code, file))
  const found = index.withDependants([...pathsOf({ files: visible }), ...code.data])
  if (global.length > 0 || code.settings.length > 0) for (const file of index.files) found.add(file)
  const components = yield* index.componentsImporting(found)
  for (const file of pathsOf(code)) found.delete(file)
  return { files: [...found].filter((file) => index.has(file)), components }
})

/**
 * The faults of a tsconfig on which TypeScript 5 and 7 agree: an unknown option, a wrong value, a missing file or type
 * package, and options that contradict each other.
 */
const CONFIGURATION_FAULT = /^(?:502[345]|6046|5083|6053|2688|505[23]|5069|509[56]|5109|5110)$/

const START = { line: 0, character: 0 }

/** The server is shown a changed copy of a configuration, so its positions say nothing of the real file. */
const configurationErrors = Effect.fnUntraced(function* (
  checker: Checker,
  code: TouchedCode
): Step<Array<ServerDiagnostic>> {
  const { root, session, index } = checker
  if (code.settings.length === 0 || session.configurationErrors === undefined) return []
  // The root's configuration may only refer to others, which take in one folder each.
  const byTopFolder = groupBy(index.files, (file) => file.slice(0, file.indexOf("/") + 1))
  const files = [...byTopFolder.values()].flatMap((some) => oneOfEachProject(checker, some))
  for (const file of files) yield* session.open([{ file, text: yield* readText(root, file) }])
  return (yield* session.configurationErrors(files))
    .filter((error) => CONFIGURATION_FAULT.test(error.code))
    .map((error) => ({ ...error, start: START, end: START }))
})

export const takeBaseline = (root: string, code: TouchedCode) =>
  withChecker(
    root,
    code,
    Effect.fnUntraced(function* (checker): Step<Baseline> {
      const { files: all, components } = yield* dependantsOf(checker, code)
      const dependants = all.slice(0, MAX_DEPENDANTS)
      const found = yield* errorsIn(checker, pathsBefore(code), dependants)
      const moves = new Map(code.files.map(({ from, to }) => [from, to]))
      const errors = new Map([...found].map(([file, each]) => [moves.get(file) ?? file, each]))
      return {
        root,
        code,
        dependants,
        leftOut: all.length - dependants.length,
        components,
        configurationErrors: yield* configurationErrors(checker, code),
        errors,
        revision: checker.index.revision
      }
    })
  )

/** Both sides with the same files, since an error is placed by comparing the two texts of its file. */
const withBothTexts = Effect.fnUntraced(function* ({ root, code, errors }: Baseline, found: ErrorsByFile) {
  const before = new Map(errors)
  const after = new Map(found)
  const touched = new Map(code.files.map((file) => [file.to, file]))
  for (const file of errors.keys()) {
    if (!after.has(file)) after.set(file, { errors: [], text: yield* readText(root, file) })
  }
  for (const [file, { text }] of found) {
    const own = touched.get(file)
    const isNew = own !== undefined && own.from === undefined
    if (!before.has(file)) before.set(file, { errors: [], text: isNew ? "" : (own?.text?.before ?? text) })
  }
  return { before, after }
})

const toTypeError = ({ root, language }: Checker, { file, start, code, message }: ServerDiagnostic): NewTypeError => ({
  file,
  line: start.line + 1,
  column: start.character + 1,
  code: language === "typescript" && /^\d+$/.test(code) ? `TS${code}` : code,
  message: message.replaceAll(`${root}/`, "")
})

export const checkAgainst = (baseline: Baseline) =>
  withChecker(
    baseline.root,
    baseline.code,
    Effect.fnUntraced(function* (checker): Step<Checked> {
      const { index, language } = checker
      const { code, leftOut, components } = baseline
      const dependants = baseline.dependants.filter((file) => index.has(file))
      // What is remembered rests on imports as they were read from text. The verdict rests on the server alone.
      for (const file of [...pathsAfter(code), ...dependants]) index.known.delete(file)
      const { before, after } = yield* withBothTexts(baseline, yield* errorsIn(checker, pathsAfter(code), dependants))
      const touched = new Set(pathsOf(code))
      const changed = index.changedSince(baseline.revision)
      const context = { ...checker, touched, changed: code.settings.length === 0 ? new Set(changed) : undefined }
      const { errors: introduced, doubtful } = yield* withoutExcluded(context, introducedErrors(before, after))
      const found = [
        ...surplus(yield* configurationErrors(checker, code), baseline.configurationErrors, ({ message }) => message),
        ...introduced
      ]
      const scripts = yield* uncheckedScripts(checker, code, dependants)
      const silenced = yield* silencedFiles(checker, code)
      const others = changed.filter((file) => !touched.has(file))
      const disturbed = index.withDependants(others)
      const errors = found.filter(({ file }) => !disturbed.has(file))
      const gaps = [
        errors.length < found.length && `${others[0]} changed meanwhile, so new errors may not be this batch's.`,
        leftOut > 0 && `Only the nearest ${MAX_DEPENDANTS} of ${MAX_DEPENDANTS + leftOut} dependants were checked.`,
        components.length > 0 &&
          `There is no language server for ${counted(components.length, "dependant")}, such as ${components[0]}.`,
        doubtful[0] !== undefined &&
          `${doubtful[0].file} is in no tsconfig, so this may be no fault: ${doubtful[0].message}`,
        scripts.length > 0 &&
          `JavaScript has types only under checkJs or @ts-check, so ${scripts[0]}${andMore(scripts.length - 1)} went unchecked.`,
        silenced.length > 0 &&
          `A comment or a setting turns the checker off for ${silenced[0]}${andMore(silenced.length - 1)}.`,
        language === "rust" && "rust-analyzer misses whole kinds of error: run cargo check."
      ]
      return { errors: errors.map((error) => toTypeError(checker, error)), gaps: gaps.filter((gap) => gap !== false) }
    })
  )

/** Checks files that are already committed, only so that the server and the index are ready for the next batch. */
export const warmUp = (root: string, code: TouchedCode, withDependants: boolean) =>
  withChecker(
    root,
    code,
    Effect.fnUntraced(function* (checker): Step<void> {
      const touched = pathsAfter(code).filter((file) => checker.index.has(file))
      const dependants = withDependants ? (yield* dependantsOf(checker, code)).files : []
      yield* errorsIn(checker, withDependants ? touched : touched.slice(0, 1), dependants.slice(0, MAX_DEPENDANTS))
    })
  )
