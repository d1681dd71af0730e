/** Ruff, the program: the declared runtime's, else a virtualenv's, else the one on `PATH`. No environment is ever made. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { LinterDescription, Step } from "./description.ts"
import { pythonImports } from "./imports.ts"
import { Programs } from "./programs.ts"

const Report = Schema.Array(
  Schema.Struct({
    code: Schema.NullOr(Schema.String),
    message: Schema.String,
    location: Schema.NullOr(Schema.Struct({ row: Schema.Int, column: Schema.Int })),
    fix: Schema.Unknown
  })
)
const decodeReport = Schema.decodeUnknownEffect(Schema.fromJsonString(Report))

// Exclusions hold for stdin only when forced, and a project's own fix settings must not turn a check into a fix.
const step =
  (...args: ReadonlyArray<string>): Step =>
  (path) => [...args, "--no-cache", "--force-exclude", `--stdin-filename=${path}`, "-"]
const CHECK = ["check", "--no-fix", "--no-fix-only", "--exit-zero", "--output-format=json"]
const SORT_IMPORTS = "--extend-select=I"

const IN_VIRTUAL_ENV = ["bin/ruff", "Scripts/ruff.exe"]
const IN_PROJECT = [".venv", "venv"].flatMap((folder) => IN_VIRTUAL_ENV.map((name) => `${folder}/${name}`))

export const ruff: LinterDescription = {
  name: "Ruff",
  takes: /\.pyi?$/,
  locate: Effect.fnUntraced(function* (file, { root, around, find, onPath, probe }) {
    const { python, activeVirtualEnv } = yield* Programs
    if (python) {
      const declared = { ...python, args: ["-m", "ruff"], cwd: root }
      yield* Effect.mapError(probe(declared), (why) => `the declared runtime ${python.command} cannot run it: ${why}`)
      return declared
    }
    const command =
      (yield* find(around(file), IN_PROJECT)) ??
      (yield* find(activeVirtualEnv ? [activeVirtualEnv] : [], IN_VIRTUAL_ENV)) ??
      (yield* onPath("ruff"))
    return command === undefined ? undefined : { command, args: [], cwd: root }
  }),
  check: {
    first: step(...CHECK, SORT_IMPORTS),
    last: step(...CHECK),
    read: (stdout) =>
      Effect.mapBoth(decodeReport(stdout.trim() || "[]"), {
        onFailure: () => "its output is not Ruff's JSON report",
        onSuccess: (found) =>
          found.map(({ code, message, location, fix }) => ({
            line: location?.row ?? 1,
            column: location?.column ?? 1,
            code: code ?? "invalid-syntax",
            message,
            fixable: fix !== null
          }))
      })
  },
  fix: { step: step("check", "--fix", "--exit-zero", "--quiet", SORT_IMPORTS), keepImports: ["--unfixable=F401,F811"] },
  format: step("format"),
  imports: pythonImports
}
