/** `Linter` on this machine's programs. */
import { availableParallelism } from "node:os"
import { delimiter, isAbsolute, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import type { Path } from "effect/Path"
import { LINT_SCOPES, type Linter, type LintScope } from "../lint/linter.ts"
import { LintError, Programs } from "../lint/programs.ts"
import { layerEmbedded, layerProject } from "../lint/project.ts"
import { layerParserProcess, ParserProcess } from "./parser-client.ts"
import { runProgram } from "./process.ts"

/** The options of `layerLinter`. */
export interface LinterOptions {
  /** With false, only the embedded Ruff runs, and nothing from the project. Default true. */
  readonly commands?: boolean | undefined
  /** With "file", lint fixes and formats all of each touched file. Default "batch": only what the batch caused. */
  readonly lintScope?: LintScope | undefined
  /** The Python whose `-m ruff` is used, and no other Ruff. */
  readonly python?: string | undefined
  /** `PYTHONPATH` for that Python. */
  readonly pythonpath?: string | undefined
}

/** Linters run in the project, so a relative path is resolved now, against the host's working directory. */
const declaredPython = ({ python, pythonpath }: LinterOptions): Programs["Service"]["python"] => {
  if (!python && !pythonpath) return undefined
  const name = python || (process.platform === "win32" ? "python" : "python3")
  const folders = pythonpath?.split(delimiter).map((folder) => resolve(folder))
  return { command: /[/\\]/.test(name) ? resolve(name) : name, env: folders && { PYTHONPATH: folders.join(delimiter) } }
}

export const layerPrograms = (options: LinterOptions): Layer.Layer<Programs> => {
  const programs = ParserProcess.useSync(({ ask }) =>
    Programs.of({
      run: (program, stdin) =>
        Effect.mapError(
          runProgram({ ...program, stdin }),
          (cause) => new LintError({ reason: "failed", message: cause.message, cause })
        ),
      embeddedRuff: (sources) =>
        Effect.map(ask({ task: "lint", sources }), (answers) => answers.map(({ problems }) => problems)),
      searchPath: (process.env["PATH"] ?? "").split(delimiter).filter((folder) => isAbsolute(folder)),
      activeVirtualEnv: process.env["VIRTUAL_ENV"],
      python: declaredPython(options),
      node: process.execPath,
      concurrency: Math.min(8, 2 * availableParallelism())
    })
  )
  return Layer.provide(Layer.effect(Programs, programs), layerParserProcess)
}

/** Lints and formats with the project's own tools. */
export const layerLinter = (options: LinterOptions = {}): Layer.Layer<Linter, never, FileSystem | Path> => {
  const { commands, lintScope = "batch" } = options
  if (!LINT_SCOPES.includes(lintScope)) {
    throw new TypeError(`lintScope must be "batch" or "file", not ${JSON.stringify(lintScope)}.`)
  }
  return (commands === false ? layerEmbedded : layerProject(lintScope)).pipe(Layer.provide(layerPrograms(options)))
}
