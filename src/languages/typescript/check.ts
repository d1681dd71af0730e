/** The errors that the project's own `tsc` would give, and the files of which it would say nothing. */
import { type Diagnostic, DiagnosticCategory, flattenDiagnosticMessage } from "typescript/async"
import type { CodeError, FileCheck } from "../../code/code.ts"
import { isRelative, isWithin } from "../../code/paths.ts"
import { groupBy } from "../../model/group.ts"
import { parentOf } from "../../model/plan.ts"
import type { Program, View } from "./compiler.ts"
import type { Configuration } from "./configurations.ts"
import { droppedRules } from "./defaults.ts"
import { errorsOfDroppedRules, isAccepted } from "./dropped-rules.ts"
import { isJavaScript, isScript } from "./files.ts"
import { ownersOf } from "./owners.ts"
import type { Package } from "./packages.ts"

/** TypeScript gives an error another code when it has a spelling to suggest. */
const WITHOUT_SUGGESTION = new Map([
  [2552, 2304],
  [2551, 2339],
  [2724, 2305],
  [2561, 2353]
])

const UNRESOLVED = new Set([2304, 2305, 2307, 2339, 2353, 2882])

/**
 * The faults of a tsconfig on which TypeScript 5 and 7 agree: an unknown option, a wrong value, a missing file or type
 * package, and options that contradict each other.
 */
const CONFIGURATION_FAULTS = new Set([
  5023, 5024, 5025, 6046, 5083, 6053, 2688, 5052, 5053, 5069, 5095, 5096, 5109, 5110
])

/** The errors that a loose file may owe to settings which are not its own: implicit `any`, `null`, missing type packages. */
const NEEDS_CONFIGURATION =
  /^TS(?:7\d{3}|1804[6-9]|253[1-3]|2564|2571|2683|258[0-4]|259[1-3]|286[78]|2875|5097|1259|17004|6142)$/

/** Aliases, assets and a bundler's virtual modules do not look like this. */
const PACKAGE_NAME = /^(?:@\w[\w.-]*\/)?\w[\w-]*(?:\/[\w-]+)*$/

const errorOf = ({ project }: View, diagnostic: Diagnostic): CodeError => {
  const { fileName = "", startPosition: start, endPosition: end, code } = diagnostic
  const kind = WITHOUT_SUGGESTION.get(code) ?? code
  return {
    file: project.realPath(project.fileAt(fileName)),
    line: (start?.line ?? 0) + 1,
    column: (start?.character ?? 0) + 1,
    endColumn: end && end.line === start?.line ? end.character + 1 : undefined,
    code: `TS${code}`,
    message: flattenDiagnosticMessage(diagnostic, "\n").replaceAll(`${project.absolute(project.root)}/`, ""),
    kind: String(kind),
    isUnresolved: UNRESOLVED.has(kind)
  }
}

/** A program is shown the sources of a sibling package in place of its built files, and they lie outside its `rootDir`. */
const isOwedToAlias = (
  { project }: View,
  packages: ReadonlyArray<Package>,
  { code, file, line, column }: CodeError
) => {
  if (code !== "TS6059" && code !== "TS6307") return false
  const specifier = /^[^"']*/.exec(project.read(file)?.split("\n")[line - 1]?.slice(column) ?? "")?.[0] ?? ""
  return packages.some(({ name }) => isWithin(name, specifier))
}

const errorsIn = async (view: View, configuration: Configuration, loaded: Program, paths: ReadonlyArray<string>) => {
  const { program } = loaded
  const { options, version, isLoose } = configuration
  const packages = await view.configurations.packages()
  const rules = droppedRules(options, version)
  const [diagnostics, doubts] = await Promise.all([
    Promise.all([
      program.getSyntacticDiagnostics(paths),
      program.getSemanticDiagnostics(paths),
      !isLoose && (options.declaration ?? options.composite) ? program.getDeclarationDiagnostics(paths) : []
    ]),
    Promise.all(paths.map((path) => errorsOfDroppedRules(loaded, view.project, path, rules)))
  ])
  const errors = diagnostics
    .flat()
    .filter((one) => one.category === DiagnosticCategory.Error && !isAccepted(one, rules))
  return [
    ...errors.map((one) => errorOf(view, one)).filter((one) => !isOwedToAlias(view, packages, one)),
    ...doubts.flat()
  ]
}

/** The compiler is shown a changed copy of a configuration, so its positions say nothing of the real file. */
const faultsOf = async (view: View, { path }: Configuration, { program }: Program): Promise<Array<CodeError>> =>
  (await Promise.all([program.getConfigFileParsingDiagnostics(), program.getProgramDiagnostics()]))
    .flat()
    .filter(({ code }) => CONFIGURATION_FAULTS.has(code))
    .map((one) => ({
      ...errorOf(view, one),
      file: view.project.fileAt(path),
      line: 1,
      column: 1,
      endColumn: undefined
    }))

/** A loose file's errors, without those that may come of judging it by a configuration that is not its own. */
const excused = ({ project }: View, errors: ReadonlyArray<CodeError>): Array<CodeError> =>
  errors.flatMap((error) => {
    if (NEEDS_CONFIGURATION.test(error.code)) return []
    const name = /^TS(?:2307|2882)$/.test(error.code) ? /'(.*?)'/.exec(error.message)?.[1] : undefined
    if (name === undefined || isRelative(name)) return error
    if (name.startsWith("node:")) return []
    const doubt = `${project.pathOf(error.file)} is in no tsconfig, so this may be no fault: ${error.message}`
    return { ...error, missingPackage: name, doubt: PACKAGE_NAME.test(name) ? error.doubt : doubt }
  })

/** A directive counts only among the comments that start a file. */
const directiveOf = (text: string): string | undefined =>
  /^\s*\/\/\/?\s*@ts-(check|nocheck)\b/m.exec(/^(?:#!.*)?(?:\s|\/\/.*|\/\*[^]*?\*\/)*/.exec(text)?.[0] ?? "")?.[1]

const gapOf = (file: string, text: string, configurations: ReadonlyArray<Configuration>): string | undefined => {
  const directive = directiveOf(text)
  if (directive === "nocheck") return "A comment turns the checker off for {files}."
  if (!isJavaScript(file)) return undefined
  if (directive === undefined && !configurations.some(({ options }) => options.checkJs)) {
    return "JavaScript has types only under checkJs or @ts-check, so {files} went unchecked."
  }
  const isOld = configurations.some(({ options, version }) => droppedRules(options, version).hasConstructorFunctions)
  return isOld && /\.prototype(?:\.[\w$]+)?\s*=[^=]|@(?:constructor|class)\b/.test(text)
    ? "The project's TypeScript gives types to constructor functions, as in {files}, and the bundled one does not."
    : undefined
}

/** Whether the nearest configuration's `exclude` names a file. The compiler says which files it would list without `include`. */
const isExcluded = async (view: View, { raw }: Configuration, file: string): Promise<boolean> => {
  const parent = raw["extends"]
  if (typeof parent !== "string") return false
  const path = view.project.absolute(file)
  const json = { extends: parent, compilerOptions: { allowJs: true }, files: [], include: [path] }
  return (await view.api.parseJsonConfigFileContent(json, { configDirectory: parentOf(parent) })).fileNames.length === 0
}

const checkAfresh = async (view: View, files: ReadonlyArray<string>): Promise<Map<string, FileCheck>> => {
  const owners = []
  for (const file of files.filter(isScript))
    for (const owner of await ownersOf(view, view.project.realPath(file))) owners.push({ ...owner, file })

  const errors = new Map(files.map((file) => [file, new Map<string, CodeError>()]))
  for (const [program, own] of groupBy(owners, (owner) => owner.program)) {
    const [{ configuration, file: first }] = own
    const found = await errorsIn(
      view,
      configuration,
      program,
      own.map(({ path }) => path)
    )
    const counted = !configuration.isLoose
      ? [...found, ...(await faultsOf(view, configuration, program))]
      : view.configurations.isEmpty && !("extends" in configuration.raw)
        ? found
        : excused(view, found)
    for (const error of counted) {
      const { file, line, column, code, message } = error
      ;(errors.get(file) ?? errors.get(first))?.set(
        JSON.stringify([file, line, column, code, line > 1 || message]),
        error
      )
    }
  }

  const byFile = groupBy(owners, ({ file }) => file)
  const checkOf = async (file: string): Promise<readonly [string, FileCheck]> => {
    const configurations = byFile.get(file)?.map(({ configuration }) => configuration) ?? []
    const [first] = configurations
    if (first === undefined) return [file, { errors: [], gap: "No bundled checker reads {files}." }]
    return [
      file,
      {
        errors: [...(errors.get(file)?.values() ?? [])],
        gap: gapOf(file, view.project.read(file) ?? "", configurations),
        isExcluded: first.isLoose && (await isExcluded(view, first, file)),
        surroundings: view.surroundings
      }
    ]
  }
  return new Map(await Promise.all(files.map(checkOf)))
}

/** Texts up to this length are checked in less time than a linter takes over them. */
const QUICK_CHARS = 50_000

const prepared = new WeakMap<View, { readonly files: string; readonly checks: Map<string, FileCheck> }>()

/** Brings the files' programs up to date, and checks the files too if they are short. */
export const prepareCheck = async (view: View, files: ReadonlyArray<string>): Promise<void> => {
  const { project } = view
  if (files.reduce((sum, file) => sum + (project.read(file)?.length ?? 0), 0) <= QUICK_CHARS) {
    prepared.set(view, { files: files.join("\0"), checks: await checkAfresh(view, files) })
  } else for (const file of files.filter(isScript)) await ownersOf(view, project.realPath(file))
}

export const check = async (view: View, files: ReadonlyArray<string>): Promise<Map<string, FileCheck>> => {
  const known = prepared.get(view)
  return known?.files === files.join("\0") ? known.checks : checkAfresh(view, files)
}
