/** The checks of `editset doctor`. Each goes through the code that an edit would use, so it cannot disagree with one. */
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import type { BatchServices } from "../batch/apply.ts"
import { listSummaries } from "../commit/history.ts"
import { lockProject, StateFolder } from "../commit/state-folder.ts"
import { findGopls } from "../languages/go/front-end.ts"
import { findPyright } from "../languages/python/pyright/client.ts"
import { findRustAnalyzer } from "../languages/rust/front-end.ts"
import { findCompiler, NAME } from "../languages/typescript/process.ts"
import { makeToolLocator, type ToolLocator } from "../lint/locator.ts"
import { type Program, Programs } from "../lint/programs.ts"
import { selectTool } from "../lint/select.ts"
import { jobOf, type LintTool } from "../lint/tool.ts"
import { biome } from "../lint/tools/biome.ts"
import { eslint, eslintFolder } from "../lint/tools/eslint.ts"
import { gofmt } from "../lint/tools/gofmt.ts"
import { prettier } from "../lint/tools/prettier.ts"
import { ruff } from "../lint/tools/ruff.ts"
import { rustfmt } from "../lint/tools/rustfmt.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import type { NodeOptions } from "../node/layer.ts"
import { layerPrograms } from "../node/linter.ts"
import { lockCall } from "../node/lock-calls.ts"
import { attempt } from "../node/lsp/connection.ts"
import { ProcessError, runProgram } from "../node/process.ts"
import { ripgrep } from "../node/ripgrep.ts"
import { HOSTS } from "../setup/hosts.ts"
import { HOST_NAMES, type HostName } from "../setup/names.ts"
import { batchesToSetUp, hostsFound, serverFileOf } from "../setup/survey.ts"
import { scan } from "../syntax/ast-grep.ts"
import { SyntaxChecker } from "../syntax/checker.ts"
import { counted } from "../text/display/clip.ts"
import { resolveRoot } from "../workspace/roots.ts"

export interface Part {
  readonly name: string
  /** What editset ships is `broken` if it fails. An outside program is only `absent`, or `unused` by this project. */
  readonly status: "ok" | "absent" | "unused" | "broken"
  readonly detail: string
}

const REINSTALL = "Install editset again, with its optional dependencies."
const GET_GIT = "Get it from https://git-scm.com, or searches miss tracked files that are ignored."
const GET_GOPLS = "go install golang.org/x/tools/gopls@latest"
const GET_RUST_ANALYZER = "rustup component add rust-analyzer rust-src"

const probe = <R>(
  name: string,
  onFailure: Part["status"],
  check: Effect.Effect<string, { readonly message: string; readonly hint?: string }, R>,
  remedy: string = ""
): Effect.Effect<Part, never, R> =>
  Effect.match(check, {
    onSuccess: (detail) => ({ name, status: "ok", detail }),
    onFailure: ({ message, hint = "" }) => ({ name, status: onFailure, detail: `${message} ${remedy || hint}`.trim() })
  })

const stateFolder = Effect.fnUntraced(function* (root: string) {
  const { path } = yield* StateFolder
  yield* lockProject(root)
  yield* (yield* FileSystem).access(path, { writable: true })
  return `${path} (${counted((yield* listSummaries(root)).length, "checkpoint")} of this project)`
}, Effect.scoped)

const fileLock = Effect.flatMap(lockCall, ({ weakness }) =>
  weakness === undefined ? Effect.succeed("bundled") : Effect.fail({ message: weakness })
)

/** A parser works if it rejects an open bracket. */
const PARSERS = { "JavaScript, TypeScript": "a.ts", Python: "a.py", JSON: "a.json", YAML: "a.yaml", TOML: "a.toml" }

const parser = Effect.fnUntraced(function* (file: string) {
  const [result] = yield* (yield* SyntaxChecker).check([{ file, text: "[\n" }])
  if (result?.kind === "broken") return "bundled"
  const reason = result?.kind === "unknown" ? result.reason : undefined
  return yield* Effect.fail({ message: `It does not check files${reason ? `: ${reason}` : ""}.` })
})

const LINTERS: ReadonlyArray<{ tool: LintTool; file: string; text: string; remedy: string }> = [
  { tool: ruff, file: "py", text: "a = 1\n", remedy: "pip install ruff. Until then the embedded Ruff only reports" },
  { tool: biome, file: "ts", text: "export {}\n", remedy: "npm install --save-dev @biomejs/biome" },
  { tool: prettier, file: "ts", text: "export {}\n", remedy: "npm install --save-dev prettier" },
  { tool: eslint, file: "js", text: "\n", remedy: "npm install --save-dev eslint" },
  { tool: gofmt, file: "go", text: "package a\n", remedy: "the installer from https://go.dev/dl" },
  { tool: rustfmt, file: "rs", text: "fn a() {}\n", remedy: "rustup component add rustfmt" }
]

/** Lints a text in memory as a new file of the root, and sees which program that runs. */
const linter = Effect.fnUntraced(function* (
  { tool, file: extension, text, remedy }: (typeof LINTERS)[number],
  locator: ToolLocator
): Effect.fn.Return<Part, never, Programs> {
  const { name } = tool
  const file = `editset_doctor.${extension}`
  const selection = yield* selectTool(file, locator)
  const selected = selection?.tool === tool ? selection.configFolder : undefined
  const configFolder = tool === eslint ? yield* eslintFolder(file, locator) : selected
  if (configFolder === undefined) return { name, status: "unused", detail: "the root does not configure it" }
  const programs = yield* Programs
  const ran: Array<Program> = []
  const run: typeof programs.run = (program, stdin) => {
    ran.push(program)
    return programs.run(program, stdin)
  }
  const ask: typeof locator.ask = (job) => {
    ran.push({ command: job.home, args: [], cwd: job.cwd })
    return locator.ask(job)
  }
  return yield* tool
    .lint(jobOf({ file, before: undefined, after: text, configFolder }, "batch", { ...locator, ask }))
    .pipe(
      Effect.provideService(Programs, { ...programs, run }),
      Effect.timeout(LIMITS.linterMs),
      Effect.match({
        onSuccess: (): Part => ({ name, status: "ok", detail: ran[0] ? programName(ran[0]) : "found" }),
        onFailure: (error): Part => {
          const missing = error._tag === "LintError" && error.reason === "missing"
          const detail = missing ? `It is not installed. Install it with: ${remedy}.` : `It failed: ${error.message}.`
          return { name, status: "absent", detail }
        }
      })
    )
})

/** For a script that Node runs, the script. */
const programName = ({ command, args }: Pick<Program, "command" | "args">): string =>
  command === process.execPath ? (args[0] ?? command) : command

const firstLineOf = Effect.fnUntraced(function* (command: string, args: ReadonlyArray<string>) {
  // Windows looks for a program in the working directory first, so that must not be the project.
  const { code, stdout, stderr } = yield* runProgram({ command, args, cwd: dirname(process.execPath) })
  const [line = ""] = (code === 0 ? stdout : stderr).trim().split(/\r?\n/)
  return code === 0 ? line : yield* new ProcessError({ message: `${command} does not run: ${line}` })
}, Effect.timeout(LIMITS.linterMs))

/** It is run, because rustup puts a `rust-analyzer` on `PATH` even where that component is not installed. */
const installedServer = Effect.fnUntraced(function* (
  program: Effect.Effect<string, Error>,
  versionArgument: string,
  remedy: string
) {
  const command = yield* program
  const version = yield* Effect.mapError(
    firstLineOf(command, [versionArgument]),
    ({ message }) => new ProcessError({ message: `${message} Install it with: ${remedy}.` })
  )
  return `${command} (${version})`
})

const host = (root: string, name: HostName, isFound: boolean): Effect.Effect<Part> => {
  const part = (status: Part["status"], detail: string): Part => ({ name: HOSTS[name].title, status, detail })
  return Effect.match(Effect.all([serverFileOf(root, name), batchesToSetUp(root, [name])]), {
    onFailure: ({ message }) => part("absent", message),
    onSuccess: ([file, missing]) => {
      if (file === undefined && !isFound) return part("unused", "not found on this machine")
      if (missing.length === 0) return part("ok", `set up in ${file}`)
      return part("absent", `It is ${file === undefined ? "not" : "only partly"} set up. Run: editset init ${name}`)
    }
  })
}

export const probeAll = Effect.fnUntraced(function* (
  options: NodeOptions
): Effect.fn.Return<Array<Part>, Refusal, BatchServices> {
  const root = yield* resolveRoot()
  const linters = Effect.flatMap(makeToolLocator(root), (locator) =>
    Effect.forEach(LINTERS, (one) => linter(one, locator))
  )
  const found = hostsFound(root)
  const declared = Object.entries(options.languageServers ?? {}).map(([extensions, command]): Part => ({
    name: `${extensions} language server`,
    status: "unused",
    detail: `declared as ${command}, and not tried`
  }))
  return [
    { name: "root", status: "ok", detail: root },
    yield* probe("state folder", "broken", stateFolder(root)),
    yield* probe("file lock", "broken", fileLock),
    ...(yield* Effect.forEach(Object.entries(PARSERS), ([name, file]) =>
      probe(`${name} parser`, "broken", parser(file), REINSTALL)
    )),
    yield* probe(
      "ast-grep",
      "broken",
      Effect.as(scan("go", { all: { kind: "source_file" } }, ["package a\n"]), "bundled")
    ),
    yield* probe("ripgrep", "broken", Effect.as(ripgrep(root, ["a", "-"], "a\n"), "bundled"), REINSTALL),
    yield* probe("git", "absent", firstLineOf("git", ["--version"]), GET_GIT),
    ...(yield* Effect.provide(linters, layerPrograms(options))),
    yield* probe(
      "TypeScript language server",
      "broken",
      attempt(NAME, async () => findCompiler())
    ),
    yield* probe("Python language server", "broken", findPyright),
    yield* probe("Go language server", "absent", installedServer(findGopls, "version", GET_GOPLS)),
    yield* probe("Rust language server", "absent", installedServer(findRustAnalyzer, "--version", GET_RUST_ANALYZER)),
    ...declared,
    ...(yield* Effect.forEach(HOST_NAMES, (name) => host(root, name, found.includes(name))))
  ]
})
