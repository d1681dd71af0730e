/** The linters' worker. It keeps a project's Prettier or ESLint loaded, and answers as a fresh one would. */
import childProcess from "node:child_process"
import fs from "node:fs"
import { createRequire, syncBuiltinESMExports } from "node:module"
import { basename, resolve } from "node:path"
import { fileURLToPath } from "node:url"
import { BroadcastChannel, setEnvironmentData, Worker } from "node:worker_threads"
import type * as ESLint from "eslint"
import type * as Prettier from "prettier"
import type { WorkerJob } from "../../lint/programs.ts"
import { type Answer, endWith, listen, LOADED, type Question, REFUSED, RULES } from "./protocol.ts"
import { isWritten, type WrittenFiles } from "./written-files.ts"

const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$/

/** Settings that are only data to a linter, or that the parent has judged. Any other file that a configuration reads is a part of it. */
const SETTINGS =
  /^(?:package\.(?:json|yaml)|[jt]sconfig.*\.json|\.editorconfig|\..*ignore|\.(?:prettier|eslint)rc(?:\..*)?)$/
const isSetting = (path: string): boolean => SETTINGS.test(basename(path)) && !SCRIPT.test(path)

const require = createRequire(import.meta.url)
const rules = new BroadcastChannel(RULES).unref()

let written: WrittenFiles = { paths: new Set(), inodes: new Set() }
let isConfiguring = false
let linted: string | undefined

/** The modules and settings that are in memory, each with its state on disk when it was read. */
const loaded = new Map<string, string>()
/** Likewise the source files that were read to lint another, which rules that need types keep in memory. */
const sources = new Map<string, string>()

const stateOf = (path: string): string => {
  try {
    const { ino, size, ctimeMs } = fs.statSync(path)
    return `${ino} ${size} ${ctimeMs}`
  } catch {
    return "absent"
  }
}

const remember = (files: Map<string, string>, path: string): void => {
  if (!files.has(path)) files.set(path, stateOf(path))
}

const changedAmong = (files: ReadonlyMap<string, string>): Array<string> =>
  [...files].flatMap(([path, state]) => (stateOf(path) === state ? [] : path))

/** For what the guard cannot see, since it is not compiled under its own name. */
const requireUnwritten = (path: string): void => {
  if (isWritten(written, path)) endWith(REFUSED + path)
}

const pathOf = (file: unknown): string | undefined =>
  file instanceof URL ? fileURLToPath(file) : typeof file === "string" ? resolve(file) : undefined

fs.readFileSync = new Proxy(fs.readFileSync, {
  apply(read, self, args: Array<unknown>) {
    const path = pathOf(args[0])
    if (path !== undefined && isConfiguring && !isSetting(path)) requireUnwritten(path)
    if (path !== undefined) remember(SCRIPT.test(path) && !isConfiguring ? sources : loaded, path)
    return Reflect.apply(read, self, args)
  }
})
// Prettier reads its own settings this way, anew for each batch, so a change to them needs no new process.
fs.promises.readFile = new Proxy(fs.promises.readFile, {
  apply(read, self, args: Array<unknown>) {
    const path = pathOf(args[0])
    if (path !== undefined && isConfiguring && !isSetting(path)) {
      requireUnwritten(path)
      remember(loaded, path)
    }
    return Reflect.apply(read, self, args)
  }
})
const has = <K extends string>(value: unknown, key: K): value is Record<K, unknown> =>
  typeof value === "object" && value !== null && key in value

/** A program that is started is beyond the guard, so its command line may name no written file but the one being linted. */
const checkingCommand = <F extends (...args: never) => unknown>(start: F): F =>
  new Proxy(start, {
    apply(target, self, args: Array<unknown>) {
      const cwd = args.map((arg) => (has(arg, "cwd") ? pathOf(arg.cwd) : undefined)).find(Boolean)
      const texts = args.flatMap((arg) => (has(arg, "args") ? arg.args : arg))
      const words = texts.flatMap((text) => (typeof text === "string" ? [text, ...text.split(/[\s"'=;&|<>()]+/)] : []))
      for (const path of words.filter(Boolean).map((word) => resolve(cwd ?? "", word))) {
        if (!isSetting(path) && (isConfiguring || path !== linted)) requireUnwritten(path)
      }
      return Reflect.apply(target, self, args)
    }
  })
for (const name of ["spawnSync", "execSync", "execFileSync"] as const)
  Object.assign(childProcess, { [name]: checkingCommand(childProcess[name]) })
// Every other way to start a program ends in this method.
const { prototype } = childProcess.ChildProcess
Object.assign(prototype, { spawn: checkingCommand(Reflect.get(prototype, "spawn")) })
syncBuiltinESMExports()

const noteAdmitted = listen(LOADED, (path) => remember(loaded, String(path)))
const importedData = new Set<string>()

const noteModules = (): void => {
  noteAdmitted()
  for (const path of sources.keys()) if (loaded.has(path)) sources.delete(path)
  // Node keeps JSON here, whether it was required or imported.
  for (const path of Object.keys(require.cache).filter((name) => name.endsWith(".json") && !importedData.has(name))) {
    requireUnwritten(path)
    remember(loaded, path)
    importedData.add(path)
  }
}

const configuring = async <A>(load: () => Promise<A>): Promise<A> => {
  isConfiguring = true
  try {
    return await load()
  } finally {
    isConfiguring = false
    noteModules()
  }
}

/** When Prettier last forgot its settings, which take longer to read than most files take to format. */
let clearedAt = 0

const format = async ({ home, path, text, notBefore }: WorkerJob): Promise<string> => {
  const prettier: typeof Prettier = require(home)
  const options = await configuring(async () => {
    if (clearedAt <= notBefore || clearedAt > Date.now()) {
      clearedAt = Date.now()
      await prettier.clearConfigCache()
    }
    return prettier.resolveConfig(path, { editorconfig: true })
  })
  return prettier.format(text, { ...options, filepath: path })
}

const eslints = new Map<string, ESLint.ESLint>()

const openESLint = async ({ home, cwd, configFiles }: WorkerJob): Promise<ESLint.ESLint> => {
  // Versions before 8.57 have no `loadESLint`.
  const api: {
    readonly ESLint: typeof ESLint.ESLint
    readonly loadESLint?: (options: { useFlatConfig: boolean }) => Promise<typeof ESLint.ESLint>
  } = require(home)
  const useFlatConfig = configFiles.some((file) => basename(file).startsWith("eslint.config."))
  const Engine = (await api.loadESLint?.({ useFlatConfig })) ?? api.ESLint
  return new Engine({ cwd })
}

/** The value is null for a file that the configuration does not take in. */
const lint = async (job: WorkerJob): Promise<Answer> => {
  const { cwd, configuration, path, text } = job
  const key = `${cwd}\0${configuration}`
  const eslint = eslints.get(key) ?? (await openESLint(job))
  eslints.set(key, eslint)
  if (await configuring(() => eslint.isPathIgnored(path))) return { value: null }
  // typescript-eslint watches no files, and learns of a change only when it is given the new text to lint.
  for (const filePath of changedAmong(sources).filter((other) => other !== path)) {
    if (!fs.existsSync(filePath) || (await eslint.isPathIgnored(filePath))) return { stale: true }
    sources.delete(filePath)
    await eslint.lintText(fs.readFileSync(filePath, "utf8"), { filePath })
  }
  const [result] = await eslint.lintText(text, { filePath: path })
  noteModules()
  if (sources.size > 0 && fs.existsSync(path)) {
    sources.set(path, fs.readFileSync(path, "utf8") === text ? stateOf(path) : "other text")
  }
  return { value: result?.messages ?? null }
}

const answer = async ({ job, askedAt, ...question }: Question): Promise<Answer> => {
  if (question.written) written = { paths: new Set(question.written.paths), inodes: new Set(question.written.inodes) }
  if (changedAmong(loaded).length > 0) return { stale: true }
  setEnvironmentData(RULES, { written, askedAt })
  rules.postMessage({ written, askedAt })
  try {
    // Plugins are looked for from the working directory.
    process.chdir(job.cwd)
    linted = job.path
    return job.tool === "prettier" ? { value: await format(job) } : await lint(job)
  } catch (error) {
    // Prettier's parsers say where in the text they stopped, and ESLint says which file it was on.
    const isAboutText = error instanceof Error && ("loc" in error || error.message.includes("Occurred while linting"))
    return { error: error instanceof Error ? error.message : String(error), isAboutText }
  } finally {
    noteModules()
    // Windows cannot move or delete a folder that is some process's working directory.
    process.chdir(resolve(process.execPath, ".."))
  }
}

process.on("message", (question: Question) => void answer(question).then((reply) => process.send?.(reply)))
process.on("disconnect", () => process.exit())

// A plugin that loops for ever would never hear of the disconnection.
const WATCH_PARENT = `const parent = process.ppid
setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGKILL"), 1000)`
new Worker(WATCH_PARENT, { eval: true, env: {}, execArgv: [] }).unref()
