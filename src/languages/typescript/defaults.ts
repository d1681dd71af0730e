/** What TypeScript 7 must be told, so that it reads a project as the version which that project pins does. */
import { type CompilerOptions, ModuleKind, ModuleResolutionKind, ScriptTarget } from "typescript/async"
import { fieldAt, type Json } from "../../code/json.ts"
import type { Project } from "../../code/project.ts"
import { parentOf } from "../../model/plan.ts"
import { manifestIn } from "./packages.ts"

/** The major version that is installed for the absolute `folder`, or else asked for there or above. */
export const pinnedVersion = (project: Project, folder: string): number | undefined => {
  const folders = [folder]
  for (const above of folders) if (above.includes("/")) folders.push(parentOf(above))
  const manifestAt = (path: string): Json => manifestIn(project, project.fileAt(path || "/"))
  const majorOf = (version: unknown): number | undefined => Number(/\d+/.exec(String(version))?.[0]) || undefined
  for (const above of folders) {
    const installed = majorOf(manifestAt(`${above}/node_modules/typescript`)["version"])
    if (installed) return installed
  }
  return folders
    .flatMap((above) => ["devDependencies", "dependencies"].map((key) => fieldAt(manifestAt(above), key, "typescript")))
    .map(majorOf)
    .find(Boolean)
}

/** The options whose defaults changed with TypeScript 6. A project that pins no version gets the lenient ones. */
const LENIENT = { strict: false, types: ["*"], noUncheckedSideEffectImports: false }

/** TypeScript 5's target where none is set. Any other module kind had ES5. */
const IMPLIED_TARGETS = new Map([
  [ModuleKind.Node16, "es2022"],
  [ModuleKind.Node18, "es2022"],
  [ModuleKind.Node20, "es2023"],
  [ModuleKind.NodeNext, "esnext"]
])

/** `module` for a namespace, and `assert` for an import's attributes. */
const OLD_SYNTAX = [1540, 2880]

/** Where it was not set, TypeScript 5 took `rootDir` to be the folder that holds every source. */
const OUTSIDE_ROOT_DIR = 6059

/** The rules of TypeScript 5 that 7 has dropped, and for which no option can make up. */
export interface DroppedRules {
  readonly targetsEs5: boolean
  readonly lacksInterop: boolean
  /** `lib` has the DOM, but not the part that makes its lists iterable. */
  readonly lacksDomIterable: boolean
  /** Classic resolution finds no folder's index, and no package but those in `@types`. */
  readonly resolvesClassically: boolean
  readonly hasConstructorFunctions: boolean
  /** The codes of the errors that only later versions give. */
  readonly laterErrors: ReadonlyArray<number>
}

export const isNodeStyle = ({ module }: CompilerOptions): boolean => module !== undefined && IMPLIED_TARGETS.has(module)

/** The condition of `exports` that tells ES modules from CommonJS. */
export type Format = "import" | "require"

/** The format of most of a program's files. */
export const formatOf = (options: CompilerOptions, manifest: Json): Format =>
  (isNodeStyle(options) ? manifest["type"] !== "module" : options.module === ModuleKind.CommonJS) ? "require" : "import"

/** The conditions of `exports` that hold. Code without a configuration is taken to run on Node. */
export const conditionsOf = (options: CompilerOptions | undefined, format: Format): Array<string> => [
  "default",
  "types",
  format,
  ...(options === undefined || isNodeStyle(options) ? ["node"] : []),
  ...(options?.customConditions ?? [])
]

const impliesBundler = ({ module, moduleResolution }: CompilerOptions): boolean =>
  moduleResolution === undefined ? module === ModuleKind.Preserve : moduleResolution === ModuleResolutionKind.Bundler

/** Whether imports are resolved without a manifest's `exports` and `imports`, as by `"moduleResolution": "node"`. */
export const ignoresExports = (options: CompilerOptions, version: number | undefined): boolean =>
  !isNodeStyle(options) && !impliesBundler(options) && (options.moduleResolution !== undefined || (version ?? 7) < 6)

export const droppedRules = (options: CompilerOptions, version: number = 7): DroppedRules => {
  const { target, module, lib = [], moduleResolution, rootDir, composite } = options
  const [esModuleInterop, allowSyntheticDefaultImports] = ["esModuleInterop", "allowSyntheticDefaultImports"].map(
    (key) => fieldAt(options, key)
  )
  const isOld = version < 6
  const hasInterop = esModuleInterop ?? (isNodeStyle(options) || module === ModuleKind.Preserve)
  const targetsEs5 = target === undefined ? isOld && !isNodeStyle(options) : target < ScriptTarget.ES2015
  const isCommonJs = module === undefined ? targetsEs5 : module === ModuleKind.CommonJS
  return {
    targetsEs5,
    lacksDomIterable: isOld && lib.includes("lib.dom.d.ts") && !lib.includes("lib.dom.iterable.d.ts"),
    resolvesClassically: isOld && moduleResolution === undefined && !isCommonJs && ignoresExports(options, version),
    laterErrors: isOld ? [...OLD_SYNTAX, ...(rootDir === undefined && !composite ? [OUTSIDE_ROOT_DIR] : [])] : [],
    lacksInterop: isOld && !(allowSyntheticDefaultImports ?? (hasInterop || impliesBundler(options))),
    hasConstructorFunctions: version < 7
  }
}

/**
 * The options to lay over a configuration's own, as JSON. Each that may be laid over a parent is stated here too, if
 * only as null, since it would otherwise be inherited.
 */
export const adjustedOptions = (options: CompilerOptions, version: number | undefined): Json => {
  const { targetsEs5 } = droppedRules(options, version)
  const isOld = (version ?? 7) < 6
  const defaults: Json = {
    ...Object.fromEntries(Object.entries(LENIENT).map(([key, value]) => [key, (version ?? 5) < 6 ? value : null])),
    target: isOld && options.module !== undefined ? (IMPLIED_TARGETS.get(options.module) ?? null) : null,
    lib: targetsEs5 ? ["es5", "dom", "webworker.importscripts", "scripthost"] : null,
    module: isOld ? (targetsEs5 ? "commonjs" : "es2015") : null,
    moduleResolution: null,
    resolveJsonModule: isOld && ignoresExports(options, version) ? false : null,
    resolvePackageJsonExports: null,
    resolvePackageJsonImports: null
  }
  return {
    ...Object.fromEntries(Object.entries(defaults).filter(([key]) => fieldAt(options, key) === undefined)),
    // A later parent's defaults would hide what an earlier one sets.
    ...Object.fromEntries(Object.entries(options).filter(([key]) => key in LENIENT)),
    ...(targetsEs5 && { target: "es2015" }),
    ...(ignoresExports(options, version) && {
      moduleResolution: "bundler",
      resolvePackageJsonExports: false,
      resolvePackageJsonImports: false
    }),
    // `noCheck` makes builds faster, and would make every verdict clean.
    noCheck: false
  }
}
