/** `Linter` on this machine's programs. */
import { existsSync, statSync } from "node:fs"
import { availableParallelism } from "node:os"
import { delimiter, isAbsolute, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import type { Path } from "effect/Path"
import { LINT_SCOPES, type Linter, type LintScope } from "../lint/linter.ts"
import { LintError, Programs, untrusted } from "../lint/programs.ts"
import { layerEmbedded, layerProject } from "../lint/project.ts"
import { writeCount, written } from "../workspace/written.ts"
import { makeWorkers } from "./lint/worker-client.ts"
import { CLOCK_TICK_MS, finderOf, type WrittenFiles, writtenFilesOf } from "./lint/written-files.ts"
import { layerParserProcess, ParserProcess } from "./parser-client.ts"
import { runProgram } from "./process.ts"
import { searchPath } from "./search-path.ts"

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

const LOADED_FOR_RUFF = ["ruff", "sitecustomize", "usercustomize"].flatMap((module) => [module, `${module}.py`])

/** Linters run in the project, so a relative path is resolved now, against the host's working directory. */
const declaredPython = ({ python, pythonpath }: LinterOptions): Programs["Service"]["python"] => {
  if (!python && !pythonpath) return undefined
  const name = python || (process.platform === "win32" ? "python" : "python3")
  const folders = pythonpath?.split(delimiter).map((folder) => resolve(folder))
  const command = /[/\\]/.test(name) ? resolve(name) : name
  const environment = isAbsolute(command) ? resolve(command, "..", "..") : (process.env["VIRTUAL_ENV"] ?? "")
  const parts = [
    ...(environment && existsSync(resolve(environment, "pyvenv.cfg")) ? [environment] : []),
    ...(folders ?? []).flatMap((folder) => LOADED_FOR_RUFF.map((module) => resolve(folder, module)))
  ]
  return { command, env: folders && { PYTHONPATH: folders.join(delimiter) }, parts }
}

let known:
  | { readonly count: number; readonly files: WrittenFiles; readonly find: ReturnType<typeof finderOf> }
  | undefined

const writtenNow = (): NonNullable<typeof known> => {
  if (known?.count === writeCount()) return known
  const files = writtenFilesOf(written)
  known = { count: writeCount(), files, find: finderOf(files) }
  return known
}

const findWritten = (paths: ReadonlyArray<string>): string | undefined =>
  paths.map(writtenNow().find).find((path) => path !== undefined)

const changedSince = (paths: ReadonlyArray<string>, time: number): boolean =>
  paths.some((path) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) > time - CLOCK_TICK_MS)

const nativeTarget = (): string => {
  const isMusl = ["x86_64", "aarch64"].some((machine) => existsSync(`/lib/ld-musl-${machine}.so.1`))
  return `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`
}

const run: Programs["Service"]["run"] = (program, stdin) =>
  Effect.suspend(() => {
    const { command, args } = program
    const path = findWritten(
      (command === process.execPath ? args.slice(0, 1) : [command]).filter((file) => isAbsolute(file))
    )
    if (path !== undefined) return untrusted(path)
    return Effect.mapError(
      runProgram({ ...program, stdin }),
      (cause) => new LintError({ reason: "failed", message: cause.message, cause })
    )
  })

export const layerPrograms = (options: LinterOptions): Layer.Layer<Programs> => {
  const programs = Effect.gen(function* () {
    const { ask } = yield* ParserProcess
    return Programs.of({
      run,
      ask: yield* makeWorkers(() => writtenNow().files),
      findWritten,
      changedSince,
      embeddedRuff: (sources) =>
        Effect.map(ask({ task: "lint", sources }), (answers) => answers.map(({ problems }) => problems)),
      searchPath: searchPath(),
      activeVirtualEnv: process.env["VIRTUAL_ENV"],
      python: declaredPython(options),
      node: process.execPath,
      nativeTarget: nativeTarget(),
      concurrency: Math.min(8, 2 * availableParallelism())
    })
  })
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
