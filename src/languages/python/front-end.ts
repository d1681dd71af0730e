/** Python: imports and scopes from syntax trees, and types from Pyright. */
import * as Effect from "effect/Effect"
import { type FileCheck, LanguageServerError } from "../../code/code.ts"
import type { FrontEnd } from "../../code/front-ends.ts"
import { stringsIn } from "../../code/json.ts"
import { languageSetBy } from "../../code/languages.ts"
import { join } from "../../code/paths.ts"
import { perProject, perShape, type Project } from "../../code/project.ts"
import { baseName } from "../../model/plan.ts"
import { escapeGlob, globMatcher } from "../../workspace/glob.ts"
import type { MakeFrontEnd } from "../front-end.ts"
import { cutsOf } from "./cuts.ts"
import { layoutOf, mappedPackagesOf, pyrightSetting, pyrightSettingsOf } from "./layout.ts"
import { pythonDeclarations } from "./declarations.ts"
import { importSyntax } from "./imports.ts"
import { pythonModules } from "./modules.ts"
import { makePyright } from "./pyright/client.ts"
import type { Checked } from "./pyright/protocol.ts"
import { existsAt, rootsOf } from "./resolver.ts"
import { signaturesOf } from "./signatures.ts"
import { findUses } from "./uses/find.ts"

const UNRESOLVED = /^report(?:UndefinedVariable|MissingImports|UnboundVariable)$/

/** The first name of an import that is not found, unless the project has a module of that name. */
const missingPackageOf = (project: Project, file: string, message: string): string | undefined => {
  const name = /^Import "([^".]+)/.exec(message)?.[1]
  if (name === undefined || mappedPackagesOf(project).some((one) => one.name.split(".")[0] === name)) return undefined
  return rootsOf(project, file).some((root) => existsAt(project, join(root, name))) ? undefined : name
}

const checkOf = (
  project: Project,
  file: string,
  { errors, isSilenced, isExcluded }: typeof Checked.Type
): FileCheck => ({
  errors: errors.map((error) => ({
    ...error,
    file,
    isUnresolved: UNRESOLVED.test(error.code),
    missingPackage: error.code === "reportMissingImports" ? missingPackageOf(project, file, error.message) : undefined
  })),
  gap: isSilenced ? "A comment or a setting turns the checker off for {files}." : undefined,
  isExcluded
})

/** All that decides how the files beside `file` are checked. Most edits of a `pyproject.toml` change none of it. */
const settingsAt = (project: Project, file: string): string => {
  const layout = layoutOf(project, file)
  return JSON.stringify([layout, mappedPackagesOf(project), pyrightSettingsOf(project, layout.configuration)])
}

/** Matches the files that a configuration takes in by its `include`. Only `*` and `?` are wildcards there. */
const inclusionBy = perShape((project, configuration) => {
  const matcherOf = (key: string): ((file: string) => boolean) => {
    const [patterns, folder] = pyrightSetting(project, configuration || undefined, key)
    const globs = stringsIn(patterns).map((pattern) => join(folder, pattern).replace(/[^*?/]+/g, escapeGlob))
    const matchers = globs.filter(Boolean).flatMap((glob) => [glob, `${glob}/**`].map(globMatcher))
    return (file) => matchers.some((matches) => matches(file))
  }
  const [includes, excludes] = [matcherOf("include"), matcherOf("exclude")]
  return (file: string) => includes(file) && !excludes(file)
})

const isIncluded = (project: Project, file: string): boolean =>
  inclusionBy(project, layoutOf(project, file).configuration)(file)

const LINKS_ON_DISK = "Pyright sees symbolic links only as they are on disk, so it cannot judge a change to one."

const isRelinked = perProject((project) =>
  [...project.shownUnlike(project.origin), ...project.origin.shownUnlike(project)].some((path) => /\.pyi?$/.test(path))
)

export const python: MakeFrontEnd = Effect.fnUntraced(function* ({ servers, isSource }) {
  const pyright = yield* makePyright(servers)
  const sourcesOf = perShape((project): ReadonlyArray<string> =>
    [...project.files.keys()].filter((file) => isSource(file) && (project.isOwn(file) || isIncluded(project, file)))
  )
  const of: FrontEnd = (project) => {
    const files = Effect.sync(() => sourcesOf(project))
    const changesSettings = (before: Project, file: string): boolean =>
      baseName(file) === "py.typed" ||
      before.realPath(file) !== project.realPath(file) ||
      ((languageSetBy(file) === "python" || /\.(?:json|toml)$|(?:^|\/)setup\.py$/.test(file)) &&
        settingsAt(before, file) !== settingsAt(project, file))
    return {
      language: "python",
      project,
      of,
      files,
      modules: { ...pythonModules(project), syntax: importSyntax(project) },
      declarations: pythonDeclarations(project),
      signatures: signaturesOf({ project, files }, pyright),
      uses: (query) => Effect.flatMap(files, (sources) => findUses(project, pyright, sources, query)),
      cuts: (file, symbols) => cutsOf(of(project), pyright, file, symbols),
      comesByStar: (file, { specifier }, name) => {
        const head = `from ${specifier} import *\n`
        const asking = pyright.meanings(project.withTexts([[file, head + name]]), [{ file, offset: head.length, name }])
        return Effect.map(asking, (found) =>
          [...found.values()].some(({ modules }) => modules.some((one) => baseName(one) !== "builtins.pyi"))
        )
      },
      check: (asked) =>
        isRelinked(project)
          ? Effect.fail(new LanguageServerError({ reason: "unsupported", message: LINKS_ON_DISK }))
          : Effect.map(
              pyright.check(project, asked),
              (all) => new Map(Array.from(all, ([file, checked]) => [file, checkOf(project, file, checked)]))
            ),
      reachesAll: (before, changed) => Effect.sync(() => changed.some((file) => changesSettings(before, file)))
    }
  }
  return of
})
