/**
 * Makes TypeScript 7 read a project as the project's own TypeScript does. It is shown changed copies of the
 * configuration files; those on disk stay as they are.
 */
import { existsSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, relative, resolve, sep } from "node:path"
import * as Option from "effect/Option"
import type { OpenFile } from "../../../language/server.ts"
import { type Json, objectOf } from "../../../language/json.ts"
import { readJson } from "./json.ts"
import { type Package, packagesIn, siblingPaths } from "./packages.ts"

export const isConfiguration = (file: string): boolean => /(?:^|\/)[tj]sconfig[^/]*\.json$/.test(file)

/** Without a configuration only the open files would be searched, and JavaScript would have no type errors. */
const DEFAULT_OPTIONS = {
  allowJs: true,
  checkJs: true,
  noEmit: true,
  strict: false,
  skipLibCheck: true,
  allowImportingTsExtensions: true,
  jsx: "preserve",
  module: "preserve",
  target: "esnext",
  maxNodeModuleJsDepth: 0,
  types: ["*"]
}

/** TypeScript 6 changed these defaults. */
const DEFAULTS_BEFORE_6 = { strict: false, types: ["*"], noUncheckedSideEffectImports: false }

/** Finds a file as Node would, without loading it. */
const resolveFrom = (path: string, request: string): string | undefined =>
  Option.getOrUndefined(Option.liftThrowable(() => createRequire(path).resolve(request))())

const absolutePath = (folder: string, path: string): string =>
  path.startsWith("${configDir}") ? path : resolve(folder, path).replaceAll(sep, "/")

const parentsOf = (path: string, configuration: Json): Array<string> =>
  [configuration["extends"]].flat().flatMap((name) => {
    if (typeof name !== "string") return []
    const found = [name, `${name}.json`, `${name}/tsconfig.json`].map((request) => resolveFrom(path, request))
    return found.find((file) => file?.endsWith(".json")) ?? []
  })

/** The configurations among `files`, and the files of any name that they extend. */
export const configurationsIn = (root: string, files: ReadonlyArray<string>): Set<string> => {
  const paths = new Set(files.filter(isConfiguration).map((file) => join(root, file)))
  for (const path of paths) for (const parent of parentsOf(path, readJson(path) ?? {})) paths.add(parent)
  return new Set([...paths].map((path) => relative(root, path).replaceAll(sep, "/")))
}

/** The options of a configuration with those that it extends. `baseUrl` is made absolute, and `pathsBase` says where `paths` was set. */
const inheritedBy = (path: string, children: ReadonlyArray<string> = []): Json => {
  const configuration = (children.includes(path) ? undefined : readJson(path)) ?? {}
  const parents = parentsOf(path, configuration).map((parent) => inheritedBy(parent, [...children, path]))
  const own = objectOf(configuration["compilerOptions"])
  const { baseUrl, paths } = own
  const options = {
    ...own,
    ...(typeof baseUrl === "string" && { baseUrl: absolutePath(dirname(path), baseUrl) }),
    ...(paths !== undefined && { pathsBase: dirname(path) })
  }
  return Object.fromEntries([...parents, options].flatMap((each) => Object.entries(each)))
}

/** `paths` as seen from `folder`, with `siblings` added. `baseUrl` is no longer read, so it is folded in too. */
const pathsFor = (folder: string, { baseUrl, paths, pathsBase }: Json, siblings: Json): Json => {
  const expand = (path: unknown): string => String(path).replace("${configDir}", () => folder)
  const base = expand(baseUrl ?? pathsBase ?? folder)
  const fromHere = (target: unknown): string =>
    `./${relative(folder, resolve(base, expand(target))).replaceAll(sep, "/")}`
  const entries = Object.entries({ ...siblings, ...objectOf(paths) })
  const mapped = Object.fromEntries(entries.map(([pattern, targets]) => [pattern, [targets].flat().map(fromHere)]))
  return typeof baseUrl === "string" ? { ...mapped, "*": [...(mapped["*"] ?? []), fromHere("*")] } : mapped
}

/** Whether the project is known to use TypeScript 6 or later: by what is installed, or else by what it asks for. */
const usesNewDefaults = (root: string, path: string): boolean => {
  const installed = resolveFrom(path, "typescript/package.json")
  const manifests = [dirname(path), root].map((folder) => readJson(join(folder, "package.json")) ?? {})
  const versions = [
    installed && readJson(installed)?.["version"],
    ...manifests.flatMap(({ devDependencies, dependencies }) =>
      [devDependencies, dependencies].map((listed) => objectOf(listed)["typescript"])
    )
  ]
  return Number(/\d+/.exec(versions.find((version) => typeof version === "string") ?? "")?.[0]) >= 6
}

/**
 * A file that a `tsconfig.json` leaves out, such as a test, would be read without its `paths`. The server falls back on
 * a `jsconfig.json` in the same folder.
 */
const FALLBACK_CONFIGURATION = {
  extends: "./tsconfig.json",
  compilerOptions: { allowJs: true, noEmit: true, composite: false, rootDir: null, maxNodeModuleJsDepth: 0 },
  include: ["**/*"],
  exclude: ["**/node_modules", "**/dist", "**/build"]
}

/** A configuration that is not on disk is that fallback. */
export const hasCheckJs = (path: string): boolean =>
  inheritedBy(existsSync(path) ? path : join(dirname(path), "tsconfig.json"))["checkJs"] === true

const overlaysOf = (root: string, file: string, packages: ReadonlyArray<Package>): Array<OpenFile> => {
  const path = join(root, file)
  const folder = dirname(path)
  const configuration = readJson(path)
  if (configuration === undefined) return []
  const options = inheritedBy(path)
  const siblings = siblingPaths(folder, packages)
  const defaults = usesNewDefaults(root, path) ? [] : Object.entries(DEFAULTS_BEFORE_6)
  const hasPaths = Boolean(options["baseUrl"] ?? options["paths"]) || Object.keys(siblings).length > 0
  // `noCheck` makes builds faster, and would make every verdict clean.
  const skipsChecks = options["noCheck"] === true
  const compilerOptions = {
    ...objectOf(configuration["compilerOptions"]),
    ...(skipsChecks && { noCheck: false }),
    // An inherited value is stated again, since the overlay of another parent may hide it with a default.
    ...Object.fromEntries(defaults.map(([name, value]) => [name, options[name] ?? value])),
    ...(hasPaths && { baseUrl: null, paths: pathsFor(folder, options, siblings) })
  }
  const fallback = file.replace(/tsconfig\.json$/, "jsconfig.json")
  return [
    ...(hasPaths || skipsChecks || defaults.length > 0
      ? [{ file, text: JSON.stringify({ ...configuration, compilerOptions }) }]
      : []),
    ...(hasPaths && !existsSync(join(root, fallback))
      ? [{ file: fallback, text: JSON.stringify(FALLBACK_CONFIGURATION) }]
      : [])
  ]
}

export const configurationOverlays = (root: string, files: ReadonlyArray<string>): Array<OpenFile> => {
  const configurations = files.filter(isConfiguration)
  const packages = packagesIn(root, files)
  if (configurations.length > 0) return configurations.flatMap((file) => overlaysOf(root, file, packages))
  const compilerOptions = { ...DEFAULT_OPTIONS, paths: pathsFor(root, {}, siblingPaths(root, packages)) }
  return [{ file: "jsconfig.json", text: JSON.stringify({ compilerOptions }) }]
}
