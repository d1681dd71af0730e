/** Reads a Python project's configuration, to decide how much Ruff may do there. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { oncePerFolder, type ToolLocator } from "../locator.ts"
import type { LintJob } from "../tool.ts"
import { oldestPython } from "./python-version.ts"

export interface RuffPolicy {
  /** The arguments that select the rules to report. */
  readonly reportedRules: ReadonlyArray<string>
  /** Whether to sort imports even if the rule for it is not among those. */
  readonly sortsImports: boolean
  readonly fixes: boolean
  readonly unsafeFixes: boolean
  readonly formats: boolean
  /** The arguments that name the project's oldest Python, where Ruff would assume a newer one. */
  readonly target: ReadonlyArray<string>
}

const CONFIGS = [".ruff.toml", "ruff.toml", "pyproject.toml"]

const optional = Schema.optionalKey
const Selectors = {
  select: optional(Schema.Array(Schema.String)),
  ignore: optional(Schema.Array(Schema.String)),
  "extend-ignore": optional(Schema.Array(Schema.String))
}
const Settings = Schema.Struct({
  ...Selectors,
  lint: optional(Schema.Struct(Selectors)),
  format: optional(Schema.Unknown),
  extend: optional(Schema.String),
  "target-version": optional(Schema.String),
  "unsafe-fixes": optional(Schema.Boolean)
})
type Settings = typeof Settings.Type
const Pyproject = Schema.Struct({ tool: optional(Schema.Struct({ ruff: optional(Settings) })) })

/** The Ruff settings in a file, if it has any. Ruff itself reports a file that is broken. */
const readSettings = Effect.fnUntraced(
  function* (path: string, locator: ToolLocator) {
    const { parse } = yield* Effect.promise(() => import("smol-toml"))
    const text = yield* locator.read(locator.root, path)
    const document = yield* Effect.try(() => parse(text))
    return locator.paths.basename(path) === "pyproject.toml"
      ? (yield* Schema.decodeUnknownEffect(Pyproject)(document)).tool?.ruff
      : yield* Schema.decodeUnknownEffect(Settings)(document)
  },
  (reading, path) =>
    Effect.catch(reading, (error) => Effect.as(Effect.logDebug(`Lint could not parse ${path}.`, error), undefined))
)

/** By path, a folder's Ruff settings, followed by those that they extend. Empty if it has none. */
const settingsIn = oncePerFolder(
  Effect.fnUntraced(function* (folder: string, locator: ToolLocator) {
    const chain = new Map<string, Settings>()
    let path = yield* locator.find([folder], CONFIGS)
    while (path !== undefined && !chain.has(path)) {
      const settings: Settings | undefined = yield* readSettings(path, locator)
      if (settings === undefined) break
      chain.set(path, settings)
      path = settings.extend && locator.paths.resolve(path, "..", settings.extend)
    }
    return chain
  })
)

const OWN_FILES = { ".flake8": "flake8", ".isort.cfg": "isort", ".style.yapf": "yapf" }
const SHARED_FILES = ["pyproject.toml", "setup.cfg", "tox.ini", ".pre-commit-config.yaml"]
/** A section such as `[tool.black]` or `[flake8]`, or a pre-commit hook. */
const OTHER_TOOL =
  /^[ \t]*(?:\[(?:tool[.:])?|-?[ \t]*id:[ \t]*)(black|yapf|autopep8|isort|flake8|pycodestyle)(?:[\].]|(?:-jupyter)?[ \t]*(?:#|\r?$))/gm
const OTHER_FORMATTERS = ["black", "yapf", "autopep8"]

const otherToolsIn = oncePerFolder(
  Effect.fnUntraced(function* (folder: string, locator: ToolLocator) {
    const tools: Array<string> = []
    for (const [name, tool] of Object.entries(OWN_FILES)) if (yield* locator.has(folder, [name])) tools.push(tool)
    for (const name of SHARED_FILES) {
      for (const [, tool = ""] of (yield* locator.read(folder, name)).matchAll(OTHER_TOOL)) tools.push(tool)
    }
    return tools
  })
)

const ignoresSorting = ({ lint, ...topLevel }: Settings): boolean =>
  [topLevel, lint]
    .flatMap((table) => [...(table?.ignore ?? []), ...(table?.["extend-ignore"] ?? [])])
    .some((selector) => /^(?:ALL|I|I0|I00|I001|unsorted-imports)$/.test(selector))

/** A project that lists its rules has said whether sorting is among them. */
const listsRules = ({ select, lint }: Settings): boolean => (select ?? lint?.select) !== undefined

/** Ruff's targets begin at 3.7, which formats as 3.6 would. It assumes 3.10 or an older one. */
const [OLDEST_FORMATTED, OLDEST_TARGET, DEFAULT_TARGET] = [6, 7, 10]

const targetOf = Effect.fnUntraced(function* ({ file, after, locator }: LintJob, chain: ReadonlyArray<Settings>) {
  const oldest = chain.some((settings) => settings["target-version"])
    ? undefined
    : yield* oldestPython(file, after, locator)
  if (oldest === undefined || oldest >= DEFAULT_TARGET) return { target: [], formats: true }
  return { target: [`--target-version=py3${Math.max(oldest, OLDEST_TARGET)}`], formats: oldest >= OLDEST_FORMATTED }
})

export const ruffPolicy = Effect.fnUntraced(function* (job: LintJob): Effect.fn.Return<RuffPolicy> {
  const { file, scope, locator } = job
  const reportOnly = { sortsImports: false, fixes: false, unsafeFixes: false, formats: false, target: [] }
  let hasNearerTool = false
  for (const folder of locator.ancestors(file)) {
    const chain = [...(yield* settingsIn(folder, locator)).values()]
    const others = yield* otherToolsIn(folder, locator)
    if (chain.length === 0) {
      hasNearerTool ||= others.length > 0
      continue
    }
    if (hasNearerTool) return { ...reportOnly, reportedRules: [] }
    const { target, formats } = yield* targetOf(job, chain)
    // What an `extend` that could not be followed says of sorting is left to Ruff.
    const hasOwnRules = scope === "batch" && (chain.some(listsRules) || chain.at(-1)?.extend !== undefined)
    // Many projects lint with Ruff and leave formatting or sorting to another tool.
    return {
      reportedRules: [],
      sortsImports: !hasOwnRules && !others.includes("isort") && !chain.some(ignoresSorting),
      fixes: true,
      unsafeFixes: chain.flatMap((settings) => settings["unsafe-fixes"] ?? [])[0] ?? false,
      formats:
        formats && (chain.some(({ format }) => format) || !others.some((tool) => OTHER_FORMATTERS.includes(tool))),
      target
    }
  }
  // Ruff's default rules include modernisations that the project's version of Python may not run.
  const reportedRules = ["--select=F"]
  return hasNearerTool
    ? { ...reportOnly, reportedRules }
    : { reportedRules, sortsImports: true, fixes: true, unsafeFixes: false, ...(yield* targetOf(job, [])) }
})

/** The files whose change could exclude a file from Ruff's run over the project. They need not exist. */
export const exclusionSources = Effect.fnUntraced(function* ({ file, locator }: LintJob) {
  const names = [...CONFIGS, ".gitignore", ".ignore"]
  const sources: Array<string> = []
  for (const folder of locator.ancestors(file)) {
    sources.push(
      ...names.map((name) => locator.paths.join(folder, name)),
      ...(yield* settingsIn(folder, locator)).keys()
    )
    sources.push((yield* locator.find([folder], [".git/info/exclude"])) ?? "")
  }
  return sources.filter((path) => path !== "")
})
