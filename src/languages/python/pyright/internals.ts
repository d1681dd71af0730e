/**
 * Pyright as a library. Its language server cannot be shown a new or deleted file, nor asked for a class's bases, and
 * its package exports nothing. So its modules are loaded from its bundle. That is why its version is pinned exactly:
 * the types here are those of that version, under the names of `packages/pyright-internal`.
 */
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname } from "node:path"

export interface Uri {
  getFilePath(): string
  matchesRegex(pattern: RegExp): boolean
}

export interface FileEntry {
  readonly name?: string
  isFile(): boolean
  isDirectory(): boolean
}

export interface FileSystem {
  existsSync(uri: Uri): boolean
  statSync(uri: Uri): FileEntry
  readdirEntriesSync(uri: Uri): Array<FileEntry>
  readFileSync(uri: Uri, encoding?: "utf8"): string | Uint8Array
}

export interface ParseNode {
  readonly nodeType: number
  readonly start: number
  readonly parent?: ParseNode
  /** What a node has depends on its type. */
  readonly d: {
    readonly name?: ParseNode
    readonly leftExpr?: ParseNode
    readonly rightExpr?: ParseNode
    readonly ifExpr?: ParseNode
    readonly elseExpr?: ParseNode
    readonly member?: ParseNode
    readonly className?: ParseNode
    readonly args?: ReadonlyArray<ParseNode>
    readonly valueExpr?: ParseNode
    readonly value?: unknown
  }
}

export interface Declaration {
  readonly uri: Uri
  readonly node?: ParseNode
  /** The value that a variable is given. */
  readonly inferredTypeSource?: ParseNode
}

/** What a type has depends on its category. */
export interface Type {
  readonly shared?: {
    readonly name?: string
    readonly declaration?: Declaration
    readonly mro?: ReadonlyArray<Type>
    readonly fields?: ReadonlyMap<string, { getDeclarations(): ReadonlyArray<Declaration> }>
    readonly effectiveMetaclass?: Type
  }
  readonly priv?: { readonly fileUri?: Uri }
}

export interface Evaluator {
  getType(node: ParseNode): Type | undefined
  getTypeOfClass(node: ParseNode): { readonly classType: Type } | undefined
  getTypeForDeclaration(declaration: Declaration): { readonly type?: Type }
  makeTopLevelTypeVarsConcrete(type: Type): Type
  getDeclInfoForNameNode(
    node: ParseNode,
    skipUnreachable: boolean
  ): { readonly decls: ReadonlyArray<Declaration> } | undefined
  resolveAliasDeclaration(declaration: Declaration, resolveLocalNames: boolean): Declaration | undefined
}

interface Position {
  readonly line: number
  readonly character: number
}

interface Diagnostic {
  /** 0 is an error. */
  readonly category: number
  readonly message: string
  readonly range: { readonly start: Position; readonly end: Position }
  getRule(): string | undefined
}

export interface Program {
  readonly evaluator: Evaluator
  addTrackedFile(uri: Uri): unknown
  markFilesDirty(uris: ReadonlyArray<Uri>, evenIfContentsAreSame: boolean): void
  analyzeFileAndGetDiagnostics(uri: Uri): ReadonlyArray<Diagnostic>
  getParseResults(uri: Uri):
    | {
        readonly parserOutput: { readonly parseTree: ParseNode }
        readonly tokenizerOutput: { readonly typeIgnoreAll?: object }
      }
    | undefined
}

export interface ConfigOptions {
  readonly ignore: ReadonlyArray<{ readonly regExp: RegExp }>
  readonly effectiveTypeCheckingMode: string
  readonly diagnosticRuleSet: { readonly enableTypeIgnoreComments: boolean }
  readonly executionEnvironments: ReadonlyArray<{ extraPaths: ReadonlyArray<Uri> }>
  defaultExtraPaths?: ReadonlyArray<Uri>
}

export interface AnalyzerService {
  readonly backgroundAnalysisProgram: { readonly program: Program }
  setOptions(options: object): void
  getConfigOptions(): ConfigOptions
  dispose(): void
}

interface ModuleName {
  readonly leadingDots: number
  readonly nameParts: ReadonlyArray<string>
  readonly importedSymbols: ReadonlySet<string> | undefined
}

export interface ImportResult {
  readonly importName: string
  /** The file of each part of the name. A namespace package has the empty one. */
  readonly resolvedUris: ReadonlyArray<Uri>
}

export interface ImportResolver {
  resolveImportInternal(importer: Uri, environment: object, module: ModuleName): ImportResult
  resolveAbsoluteImport(
    importer: Uri,
    root: Uri,
    environment: object,
    module: ModuleName,
    name: string
  ): ImportResult | undefined
  filterImplicitImports(result: ImportResult, names: ModuleName["importedSymbols"]): ImportResult
}

interface Exports {
  readonly AnalyzerService: new (name: string, provider: object, options: object) => AnalyzerService
  readonly CommandLineOptions: new (
    root: string,
    fromLanguageServer: boolean
  ) => { readonly languageServerSettings: { enableAmbientAnalysis: boolean } }
  readonly ImportResolver: new (...given: ReadonlyArray<unknown>) => ImportResolver
  readonly LimitedAccessHost: new () => object
  readonly NullConsole: new () => object
  readonly PyrightFileSystem: new (real: FileSystem) => object
  readonly PartialStubService: new (fileSystem: object) => object
  readonly RealTempFile: new () => object
  readonly VirtualDirent: new (name: string, isFile: boolean, parent: string) => FileEntry
  readonly PythonVersion: { fromString(version: string): object | undefined }
  readonly Uri: { file(path: string, caseDetector: object): Uri; empty(): Uri }
  readonly ClassType: { isProtocolClass(type: Type): boolean }
  readonly OverloadedType: { getOverloads(type: Type): ReadonlyArray<Type> }
  readonly ParseNodeTypeNameMap: Readonly<Record<number, string>>
  readonly createFromRealFileSystem: (caseDetector: object) => FileSystem
  readonly createServiceProvider: (...services: ReadonlyArray<object>) => object
  readonly doForEachSubtype: (type: Type, visit: (subtype: Type) => void) => void
  readonly ensureTomlModuleLoaded: () => Promise<void>
  readonly findNodeByOffset: (tree: ParseNode, offset: number) => ParseNode | undefined
  readonly isAnyOrUnknown: (type: Type) => boolean
  readonly isInstantiableClass: (type: Type) => boolean
  readonly isOverloaded: (type: Type) => boolean
  readonly matchFileSpecs: (options: ConfigOptions, uri: Uri) => boolean
  readonly setLocaleOverride: (locale: string) => void
}

/** A module of webpack's. */
type Factory = (module: object, exports: object, require: (id: string) => unknown) => void

const require = createRequire(import.meta.url)
const folder = `${dirname(require.resolve("pyright/package.json"))}/dist/`
// Pyright finds its copy of typeshed by this.
Object.assign(globalThis, { __rootDirectory: folder })

const factories: Readonly<Record<string, Factory>> = {
  ...require(`${folder}vendor.js`).modules,
  ...require(`${folder}pyright-internal.js`).modules
}

/** The entry script holds the modules that stand for Node's own. */
const builtIns = new Map(
  Array.from(
    readFileSync(`${folder}pyright-langserver.js`, "utf8").matchAll(/(\d+)\(\w\)\{\w\.exports=require\("([\w:]+)"\)/g),
    ([, id, name]) => [id, name]
  )
)

const loaded = new Map<string, { exports: Partial<Exports> }>()

const load = (id: string | number): Partial<Exports> => {
  const builtIn = builtIns.get(String(id))
  if (builtIn !== undefined) return require(builtIn)
  const known = loaded.get(String(id))
  if (known) return known.exports
  const module = { exports: {} }
  loaded.set(String(id), module)
  factories[id]?.call(module.exports, module, module.exports, runtime)
  return module.exports
}

/** `require`, with the helpers of webpack's that the bundle calls. */
const runtime = Object.assign(load, {
  r: (exports: object) => Object.defineProperty(exports, "__esModule", { value: true }),
  nmd: (module: object) => module,
  d: (exports: object, getters: Record<string, () => unknown> = {}, values: object = {}) => {
    for (const [name, get] of Object.entries(getters)) Object.defineProperty(exports, name, { enumerable: true, get })
    Object.assign(exports, values)
  }
})

const found: Partial<Exports> = {}

/** What Pyright exports under a name. Its modules are numbered anew by each build, so the name is looked for. */
export const pyright = <Name extends keyof Exports>(name: Name): Exports[Name] => {
  const holders = found[name] ? [] : Object.keys(factories).filter((id) => String(factories[id]).includes(`t.${name}=`))
  const value = (found[name] ??= holders.map((id) => load(id)[name]).find(Boolean))
  if (value === undefined) throw new Error(`This version of Pyright has no ${name}.`)
  return value
}
