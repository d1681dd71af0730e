/** Lint runs nothing that this process has written, or else the right to edit files would be the right to run programs. */
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { parse as parseJson } from "jsonc-parser"
import { written } from "../workspace/written.ts"
import type { ToolLocator } from "./locator.ts"
import { type LintError, Programs, untrusted, type WorkerJob } from "./programs.ts"

/** Fails if one of `paths`, or a file below one, was written. */
export const requireUnwritten = (paths: ReadonlyArray<string>): Effect.Effect<void, LintError, Programs> =>
  Programs.use(({ findWritten }) => {
    const path = findWritten(paths)
    return path === undefined ? Effect.void : untrusted(path)
  })

/** How a tool is configured. */
export interface ConfigFormat {
  readonly files: ReadonlyArray<string>
  /** The key of `package.json` that may hold the configuration. */
  readonly manifestKey: string
  /** Whether a setting, at any depth, loads code. */
  readonly loadsCode: (key: string, value: unknown) => boolean
}

const IS_CODE = /\.[cm]?[jt]s$/

/** The reading of the tool itself is not known here, so a text counts as JSON only if it is beyond doubt. */
const parseData = async (path: string, text: string): Promise<unknown> => {
  if (path.endsWith(".toml")) return (await import("smol-toml")).parse(text)
  if (!/\.ya?ml$/.test(path)) {
    const errors: Parameters<typeof parseJson>[1] = []
    const value: unknown = parseJson(text, errors, { allowTrailingComma: true })
    if (errors.length === 0) return value
  }
  // YAML reads the rest of JSON5, apart from its comments.
  const yaml = path.endsWith(".json5")
    ? text.replace(/("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\/\/.*|\/\*[^]*?\*\//g, "$1")
    : text
  return (await import("yaml")).parse(yaml, { logLevel: "error", merge: true })
}

const namesCode = (settings: unknown, format: ConfigFormat): boolean =>
  Predicate.isObjectOrArray(settings) &&
  Object.entries(settings).some(([key, value]) => format.loadsCode(key, value) || namesCode(value, format))

const fieldOf = (settings: unknown, key: string): unknown =>
  Predicate.hasProperty(settings, key) ? settings[key] : undefined

/** Whether a configuration file that was written makes the tool load code that it did not load before. */
const mayRunCode = Effect.fnUntraced(
  function* (path: string, text: string, format: ConfigFormat) {
    if (IS_CODE.test(path)) return true
    let settings = yield* Effect.tryPromise(() => parseData(path, text))
    if (/[/\\]package\.(?:json|yaml)$/.test(path)) {
      settings = fieldOf(settings, format.manifestKey)
      const original: unknown = parseJson(new TextDecoder().decode(written.get(path)?.original))
      if (JSON.stringify(settings) === JSON.stringify(fieldOf(original, format.manifestKey))) return false
    }
    // A configuration that is one string names a shared one.
    return typeof settings === "string" || namesCode(settings, format)
  },
  (judging, path) =>
    Effect.catch(judging, (error) => Effect.as(Effect.logDebug(`Lint could not parse ${path}.`, error), true))
)

/** The configuration in `folders`. What it imports is left to the worker's guard. */
export const trustedConfigs = Effect.fnUntraced(function* (
  folders: ReadonlyArray<string>,
  format: ConfigFormat,
  locator: ToolLocator
): Effect.fn.Return<Pick<WorkerJob, "configFiles" | "configuration">, LintError, Programs> {
  const { findWritten } = yield* Programs
  const configs = new Map<string, string>()
  for (const folder of folders) {
    for (const name of [...format.files, "package.json", "package.yaml"]) {
      if (!(yield* locator.has(folder, [name]))) continue
      const [path, text] = [locator.paths.join(folder, name), yield* locator.read(folder, name)]
      if (findWritten([path]) !== undefined && (yield* mayRunCode(path, text, format))) return yield* untrusted(path)
      const isOwn = format.files.includes(name)
      configs.set(path, isOwn ? text : JSON.stringify(fieldOf(parseJson(text), format.manifestKey)))
    }
  }
  return { configFiles: [...configs.keys()], configuration: JSON.stringify([...configs]) }
})
