/**
 * Finds a program on Windows, where package managers put a batch file on `PATH` in its place. Running that would pass
 * file names through cmd.exe, which has no safe quoting, so the program that it starts is run instead.
 */
import * as Effect from "effect/Effect"
import type { Path } from "effect/Path"
import { LintError, type Program, type Programs } from "./programs.ts"

type Launch = Pick<Program, "command" | "args">

interface Files {
  readonly paths: Path
  readonly find: (folders: ReadonlyArray<string>, names: ReadonlyArray<string>) => Effect.Effect<string | undefined>
  readonly read: (folder: string, name: string) => Effect.Effect<string>
}

/** How the shims of npm, pnpm and Yarn name their target: from their own folder, or from another drive. */
const TARGET = /"(?:%~dp0\\?|%dp0%\\|(?=[a-z]:\\))([^"%]+)" +%\*/i
const RUNS_NODE = /\bnode\.exe"/i

/** Yarn's global shim starts the shim in its `node_modules/.bin`. */
const MAX_SHIMS = 2

const launchOf = Effect.fnUntraced(function* (
  file: string,
  files: Files,
  node: string,
  shimsLeft: number
): Effect.fn.Return<Launch | undefined> {
  if (/\.exe$/i.test(file)) return { command: file, args: [] }
  if (shimsLeft === 0 || !/\.(?:cmd|bat)$/i.test(file)) return undefined
  const folder = files.paths.dirname(file)
  const text = yield* files.read(folder, files.paths.basename(file))
  const named = TARGET.exec(text)?.[1]
  if (named === undefined) return undefined
  const target = files.paths.resolve(folder, named)
  return RUNS_NODE.test(text) ? { command: node, args: [target] } : yield* launchOf(target, files, node, shimsLeft - 1)
})

/** The first program of that name on `PATH` that can be run without cmd.exe. It fails if there are only others. */
export const findOnWindows = Effect.fnUntraced(function* (
  name: string,
  files: Files,
  { searchPath, node }: Pick<Programs["Service"], "searchPath" | "node">
): Effect.fn.Return<Launch | undefined, LintError> {
  let batchFile: string | undefined
  for (const folder of searchPath) {
    const file = yield* files.find([folder], [`${name}.exe`, `${name}.cmd`, `${name}.bat`])
    const launch = file === undefined ? undefined : yield* launchOf(file, files, node, MAX_SHIMS)
    if (launch) return launch
    batchFile ??= file
  }
  if (batchFile === undefined) return undefined
  const message = `${batchFile} is a batch file, which cannot be given file names safely; put the program that it starts on PATH`
  return yield* new LintError({ reason: "unusable", message })
})
