/** Reads a Python project's configuration, to decide how much Ruff may do there. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ToolLocator } from "../locator.ts"

export interface RuffPolicy {
  /** The arguments that select the rules to report. */
  readonly reportedRules: ReadonlyArray<string>
  /** Whether to sort imports even if the rule for it is not among those. */
  readonly sortsImports: boolean
  readonly fixes: boolean
  readonly unsafeFixes: boolean
  readonly formats: boolean
}

const optional = Schema.optionalKey
const Ignores = {
  ignore: optional(Schema.Array(Schema.String)),
  "extend-ignore": optional(Schema.Array(Schema.String))
}
const Settings = Schema.Struct({
  ...Ignores,
  lint: optional(Schema.Struct(Ignores)),
  format: optional(Schema.Unknown),
  extend: optional(Schema.String),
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

/** A folder's Ruff settings, followed by those that they extend. Empty if it has none. */
const settingsIn = Effect.fnUntraced(function* (folder: string, locator: ToolLocator) {
  const chain = new Map<string, Settings>()
  let path = yield* locator.find([folder], [".ruff.toml", "ruff.toml", "pyproject.toml"])
  while (path !== undefined && !chain.has(path)) {
    const settings: Settings | undefined = yield* readSettings(path, locator)
    if (settings === undefined) break
    chain.set(path, settings)
    path = settings.extend && locator.paths.resolve(path, "..", settings.extend)
  }
  return [...chain.values()]
})

const OWN_FILES = { ".flake8": "flake8", ".isort.cfg": "isort", ".style.yapf": "yapf" }
const SHARED_FILES = ["pyproject.toml", "setup.cfg", "tox.ini", ".pre-commit-config.yaml"]
/** A section such as `[tool.black]` or `[flake8]`, or a pre-commit hook. */
const OTHER_TOOL =
  /^[ \t]*(?:\[(?:tool[.:])?|-?[ \t]*id:[ \t]*)(black|yapf|autopep8|isort|flake8|pycodestyle)(?:[\].]|(?:-jupyter)?[ \t]*(?:#|\r?$))/gm
const OTHER_FORMATTERS = ["black", "yapf", "autopep8"]

const otherToolsIn = Effect.fnUntraced(function* (folder: string, locator: ToolLocator) {
  const tools: Array<string> = []
  for (const [name, tool] of Object.entries(OWN_FILES)) if (yield* locator.has(folder, [name])) tools.push(tool)
  for (const name of SHARED_FILES) {
    for (const [, tool = ""] of (yield* locator.read(folder, name)).matchAll(OTHER_TOOL)) tools.push(tool)
  }
  return tools
})

const ignoresSorting = ({ lint, ...topLevel }: Settings): boolean =>
  [topLevel, lint]
    .flatMap((table) => [...(table?.ignore ?? []), ...(table?.["extend-ignore"] ?? [])])
    .some((selector) => /^(?:I|I0|I00|I001|unsorted-imports)$/.test(selector))

export const ruffPolicy = Effect.fnUntraced(function* (
  file: string,
  locator: ToolLocator
): Effect.fn.Return<RuffPolicy> {
  const reportOnly = { sortsImports: false, fixes: false, unsafeFixes: false, formats: false }
  let hasNearerTool = false
  for (const folder of locator.ancestors(file)) {
    const chain = yield* settingsIn(folder, locator)
    const others = yield* otherToolsIn(folder, locator)
    if (chain.length === 0) {
      hasNearerTool ||= others.length > 0
      continue
    }
    if (hasNearerTool) return { ...reportOnly, reportedRules: [] }
    // Many projects lint with Ruff and leave formatting or sorting to another tool.
    return {
      reportedRules: [],
      sortsImports: !others.includes("isort") && !chain.some(ignoresSorting),
      fixes: true,
      unsafeFixes: chain.flatMap((settings) => settings["unsafe-fixes"] ?? [])[0] ?? false,
      formats: chain.some(({ format }) => format) || !others.some((tool) => OTHER_FORMATTERS.includes(tool))
    }
  }
  // Ruff's default rules include modernisations that the project's version of Python may not run.
  const reportedRules = ["--select=F"]
  return hasNearerTool
    ? { ...reportOnly, reportedRules }
    : { reportedRules, sortsImports: true, fixes: true, unsafeFixes: false, formats: true }
})
