/** Which files hold programs, and which files configure their checkers. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { baseName, parentsOf, type TextChange } from "../../model/plan.ts"
import type { Host } from "../../workspace/host.ts"
import { projectOf } from "../../workspace/project.ts"
import { fieldAt } from "../json.ts"

/** Programming languages for which no server is built in. */
const OTHER_CODE =
  /\.(?:astro|bash|c|cc|clj|cpp|cs|cxx|dart|elm|erl|ex|exs|fs|groovy|h|hh|hpp|hs|ipynb|java|jl|kt|kts|lua|m|ml|mm|nim|php|pl|ps1|r|rb|scala|sh|sol|svelte|swift|vb|vue|zig|zsh)$/i

/** Without the `LanguageServer` service these have no server either. */
const BUILT_IN_CODE = /\.(?:[cm]?[jt]s|[jt]sx|pyi?|go|rs)$/i

export const isCode = (file: string): boolean => OTHER_CODE.test(file) || BUILT_IN_CODE.test(file)

/** For each language, the files that configure a checker, and what they must hold to do so. */
const SETTINGS = new Map<string, Readonly<Record<string, RegExp | undefined>>>([
  ["typescript", { "tsconfig.json": undefined, "jsconfig.json": undefined }],
  [
    "python",
    {
      "pyrightconfig.json": undefined,
      "mypy.ini": undefined,
      ".mypy.ini": undefined,
      "pyproject.toml": /^\s*\[+\s*tool\.(?:mypy|pyright|basedpyright)\b/m,
      "setup.cfg": /^\[mypy\b/m
    }
  ],
  ["go", { "go.mod": undefined }]
])

/** Whether a checker is configured beside one of `files` or above it, up to the top of the project. */
export const hasChecker = Effect.fnUntraced(function* (
  root: string,
  language: string,
  files: ReadonlyArray<string>
): Effect.fn.Return<boolean, never, FileSystem | Path | Host> {
  const settings = SETTINGS.get(language)
  if (settings === undefined) return false
  const fs = yield* FileSystem
  const paths = yield* Path
  const below = [...new Set(files.flatMap((file) => [...parentsOf(file)]))].map((folder) => paths.join(root, folder))
  for (const folder of [...(yield* projectOf(root)).folders.toReversed(), ...below]) {
    for (const [name, section] of Object.entries(settings)) {
      const text = yield* Effect.orElseSucceed(fs.readFileString(paths.join(folder, name)), () => undefined)
      if (text !== undefined && (section?.test(text) ?? true)) return true
    }
  }
  return false
})

const pyrightTables = (pyproject: string = ""): string =>
  pyproject
    .split(/^(?=\s*\[+[\w.-]+\])/m)
    .filter((table) => /^\s*\[+tool\.pyright\b/.test(table))
    .map((table) => table.trim())
    .join()

/** The fields of a package.json that decide what an import finds, and how a file is read. */
const RESOLUTION_FIELDS = ["name", "type", "main", "module", "types", "typings", "typesVersions", "exports", "imports"]

const resolutionOf = (manifest: string = ""): string => {
  const json: unknown = Option.getOrUndefined(Option.liftThrowable(JSON.parse)(manifest))
  return JSON.stringify(RESOLUTION_FIELDS.map((field) => fieldAt(json, field)))
}

/** The language all of whose files may be judged otherwise once `file` has changed. */
export const languageConfiguredBy = (file: string, text: TextChange | undefined): string | undefined => {
  const name = baseName(file)
  if (/^[tj]sconfig.*\.json$/.test(name)) return "typescript"
  if (name === "package.json") {
    return text === undefined || resolutionOf(text.before) !== resolutionOf(text.after) ? "typescript" : undefined
  }
  // A configuration that others extend may have any name.
  const isExtended = [text?.before, text?.after].some((version) => version?.includes('"compilerOptions"'))
  if (name.endsWith(".json") && isExtended) return "typescript"
  if (name === "go.mod" || name === "go.work") return "go"
  if (name === "pyrightconfig.json") return "python"
  if (name !== "pyproject.toml") return undefined
  return text === undefined || pyrightTables(text.before) !== pyrightTables(text.after) ? "python" : undefined
}
