/** The process in which Pyright runs. It starts no interpreter, since that would run the environment's `.pth` files. */
import { readFileSync } from "node:fs"
import { basename, dirname, resolve } from "node:path"
import * as Result from "effect/Result"
import { createMessageConnection } from "vscode-jsonrpc/node"
import { decodeLoosely } from "../../../text/encoding/codec.ts"
import { importResolverFor } from "./import-resolver.ts"
import { type AnalyzerService, type FileSystem, pyright, type Uri } from "./internals.ts"
import { meaningOf } from "./meanings.ts"
import type { Checked, CheckRequest, Environment, MeaningsRequest, View } from "./protocol.ts"

/** Each environment has its own copy of all that its files import. */
const MAX_SERVICES = 6

const tempFile = new (pyright("RealTempFile"))()
const silent = new (pyright("NullConsole"))()
const disk = pyright("createFromRealFileSystem")(tempFile)
const uriOf = (path: string): Uri => pyright("Uri").file(path, tempFile)

/** The texts of the overlay, with null for a file that is gone. */
let texts = new Map<string, string | null>()
/** For each folder above a file of the overlay, the paths in it that lead there. */
let routes = new Map<string, Set<string>>()
const services = new Map<string, AnalyzerService>()

const entryOf = (path: string) => new (pyright("VirtualDirent"))(basename(path), texts.has(path), dirname(path))

const entriesIn: FileSystem["readdirEntriesSync"] = (uri) => {
  const overlaid = [...(routes.get(uri.getFilePath()) ?? [])]
  if (overlaid.length === 0) return disk.readdirEntriesSync(uri)
  const names = new Set(overlaid.map((path) => basename(path)))
  const onDisk = disk.existsSync(uri) && disk.statSync(uri).isDirectory() ? disk.readdirEntriesSync(uri) : []
  return [
    ...onDisk.filter(({ name = "" }) => !names.has(name)),
    ...overlaid.filter((path) => exists(uriOf(path))).map(entryOf)
  ]
}

/** A folder goes with its last file, or it would be a namespace package. */
const exists = (uri: Uri): boolean => {
  const path = uri.getFilePath()
  if (texts.has(path)) return texts.get(path) !== null
  return routes.has(path) ? entriesIn(uri).some(({ name }) => name !== "__pycache__") : disk.existsSync(uri)
}

const overlay: FileSystem = {
  existsSync: exists,
  readdirEntriesSync: entriesIn,
  statSync: (uri) => {
    const path = uri.getFilePath()
    if (!texts.has(path) && !routes.has(path)) return disk.statSync(uri)
    if (!exists(uri)) throw new Error(`ENOENT: ${path}`)
    return entryOf(path)
  },
  readFileSync: (uri, encoding) => {
    const path = uri.getFilePath()
    const text = texts.get(path)
    if (text === null) throw new Error(`ENOENT: ${path}`)
    if (text !== undefined) return text
    // Offsets must be those of the text that editset reads. A module in an archive is only Pyright's to read.
    return Result.try(() => Result.getOrThrow(decodeLoosely(readFileSync(path))).text).pipe(
      Result.getOrElse(() => disk.readFileSync(uri, encoding))
    )
  }
}

const start = (environment: Environment): AnalyzerService => {
  const { root, configuration, importRoots, sitePackages, version } = environment
  const fileSystem = new (pyright("PyrightFileSystem"))(Object.assign(Object.create(disk), overlay))
  const stubs = new (pyright("PartialStubService"))(fileSystem)
  const provider = pyright("createServiceProvider")(fileSystem, silent, tempFile, stubs)
  const host = Object.assign(new (pyright("LimitedAccessHost"))(), {
    getPythonSearchPaths: () => ({ paths: sitePackages.map(uriOf) }),
    getPythonVersion: () => (version ? pyright("PythonVersion").fromString(version) : undefined)
  })
  const service = new (pyright("AnalyzerService"))(root, provider, {
    console: silent,
    hostFactory: () => host,
    importResolverFactory: importResolverFor(environment, uriOf),
    skipScanningUserFiles: true
  })
  const commandLine = Object.assign(new (pyright("CommandLineOptions"))(root, false), { configFilePath: configuration })
  // Only the files that are asked about are checked.
  commandLine.languageServerSettings.enableAmbientAnalysis = false
  service.setOptions(commandLine)
  const options = service.getConfigOptions()
  options.defaultExtraPaths = [...(options.defaultExtraPaths ?? []), ...importRoots.map(uriOf)]
  for (const one of options.executionEnvironments) one.extraPaths = [...one.extraPaths, ...importRoots.map(uriOf)]
  return service
}

const keepNewest = (count: number): void => {
  for (const [key, service] of services) if (services.size > count && services.delete(key)) service.dispose()
}

const open = ({ environment, file }: CheckRequest) => {
  const key = JSON.stringify(environment)
  const service = services.get(key) ?? start(environment)
  services.delete(key)
  services.set(key, service)
  keepNewest(MAX_SERVICES)
  const { program } = service.backgroundAnalysisProgram
  const uri = uriOf(file)
  program.addTrackedFile(uri)
  return { program, uri, options: service.getConfigOptions(), parsed: program.getParseResults(uri) }
}

const show = (view: View): void => {
  texts = new Map(view.overlay.map(([path, text]) => [resolve(path), text]))
  routes = new Map()
  for (let path of texts.keys()) {
    for (; path !== dirname(path); path = dirname(path))
      routes.set(dirname(path), (routes.get(dirname(path)) ?? new Set<string>()).add(path))
  }
  if (view.changed === null) return keepNewest(0)
  for (const service of services.values())
    service.backgroundAnalysisProgram.program.markFilesDirty(view.changed.map(uriOf), true)
}

const check = (request: CheckRequest): typeof Checked.Type => {
  const { program, uri, options, parsed } = open(request)
  const isIgnoredWhole =
    options.diagnosticRuleSet.enableTypeIgnoreComments && parsed?.tokenizerOutput.typeIgnoreAll !== undefined
  const errors = program.analyzeFileAndGetDiagnostics(uri).filter(({ category }) => category === 0)
  return {
    errors: errors.map((error) => {
      const { start: from, end: to } = error.range
      const endColumn = to.line === from.line ? to.character + 1 : undefined
      return {
        line: from.line + 1,
        column: from.character + 1,
        endColumn,
        code: error.getRule() ?? "",
        message: error.message
      }
    }),
    isSilenced:
      isIgnoredWhole ||
      options.effectiveTypeCheckingMode === "off" ||
      options.ignore.some(({ regExp }) => uri.matchesRegex(regExp)),
    isExcluded: !pyright("matchFileSpecs")(options, uri)
  }
}

const meanings = (request: MeaningsRequest) => {
  const { program, parsed } = open(request)
  return request.questions.map(({ offset, name }) =>
    meaningOf(program.evaluator, parsed && pyright("findNodeByOffset")(parsed.parserOutput.parseTree, offset + 1), name)
  )
}

pyright("setLocaleOverride")("en")
await pyright("ensureTomlModuleLoaded")()
const rpc = createMessageConnection(process.stdin, process.stdout)
rpc.onNotification("show", show)
rpc.onRequest("check", check)
rpc.onRequest("meanings", meanings)
rpc.onRequest("shutdown", () => null)
rpc.listen()
