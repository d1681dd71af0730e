/**
 * Makes TypeScript 7 read a project as the project's own TypeScript does. It is shown changed copies of the
 * configuration files; those on disk stay as they are.
 */
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, relative, resolve, sep } from "node:path"
import * as Option from "effect/Option"
import { isObject } from "effect/Predicate"
import { parse } from "jsonc-parser"
import type { OpenFile } from "../../../language/server.ts"
import { withoutBom } from "../../../text/encoding/codec.ts"

type Json = Readonly<Record<string, unknown>>

export const isConfiguration = (file: string): boolean => /(?:^|\/)[tj]sconfig[^/]*\.json$/.test(file)

/** Without a configuration only the open files would be searched, and JavaScript would have no type errors. */
const DEFAULT_CONFIGURATION = {
  compilerOptions: {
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
}

/** TypeScript 6 changed these defaults. */
const DEFAULTS_BEFORE_6 = { strict: false, types: ["*"], noUncheckedSideEffectImports: false }

const objectOf = (value: unknown): Json => (isObject(value) ? value : {})

const readJson = (path: string): Json | undefined =>
  Option.getOrUndefined(Option.liftThrowable(() => objectOf(parse(withoutBom(readFileSync(path, "utf8")))))())

/** Finds a file as Node would, without loading it. */
const resolveFrom = (path: string, request: string): string | undefined =>
  Option.getOrUndefined(Option.liftThrowable(() => createRequire(path).resolve(request))())

const absolutePath = (folder: string, path: string): string =>
  path.startsWith("${configDir}") ? path : resolve(folder, path).replaceAll(sep, "/")

/** The options of a configuration with those that it extends. `baseUrl` is made absolute. */
const inheritedBy = (path: string, children: ReadonlyArray<string> = []): Json => {
  const configuration = (children.includes(path) ? undefined : readJson(path)) ?? {}
  const parents = [configuration["extends"]].flat().flatMap((name): Array<Json> => {
    if (typeof name !== "string") return []
    const found = [name, `${name}.json`, `${name}/tsconfig.json`].map((request) => resolveFrom(path, request))
    const parent = found.find((file) => file?.endsWith(".json"))
    return parent === undefined ? [] : [inheritedBy(parent, [...children, path])]
  })
  const own = objectOf(configuration["compilerOptions"])
  const { baseUrl } = own
  const options = typeof baseUrl === "string" ? { ...own, baseUrl: absolutePath(dirname(path), baseUrl) } : own
  return Object.fromEntries([...parents, options].flatMap((each) => Object.entries(each)))
}

/** `baseUrl` is no longer read, so it is folded into `paths`. */
const pathsFor = (folder: string, baseUrl: string, paths: Json): Json => {
  const base = baseUrl.replace("${configDir}", () => folder)
  const fromHere = (target: unknown): string =>
    `./${relative(
      folder,
      resolve(
        base,
        String(target).replace("${configDir}", () => folder)
      )
    ).replaceAll(sep, "/")}`
  const entries = Object.entries(paths).map(([pattern, targets]) => [pattern, [targets].flat().map(fromHere)] as const)
  const mapped = Object.fromEntries(entries)
  return { ...mapped, "*": [...(mapped["*"] ?? []), fromHere("*")] }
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

const overlayOf = (root: string, file: string): Array<OpenFile> => {
  const path = join(root, file)
  const configuration = readJson(path)
  if (configuration === undefined) return []
  const options = inheritedBy(path)
  const { baseUrl, paths } = options
  const defaults = usesNewDefaults(root, path) ? [] : Object.entries(DEFAULTS_BEFORE_6)
  const changes = {
    // An inherited value is stated again, since the overlay of another parent may hide it with a default.
    ...Object.fromEntries(defaults.map(([name, value]) => [name, options[name] ?? value])),
    ...(typeof baseUrl === "string" && { baseUrl: null, paths: pathsFor(dirname(path), baseUrl, objectOf(paths)) })
  }
  if (Object.keys(changes).length === 0) return []
  const compilerOptions = { ...objectOf(configuration["compilerOptions"]), ...changes }
  return [{ file, text: JSON.stringify({ ...configuration, compilerOptions }) }]
}

export const configurationOverlays = (root: string, files: ReadonlyArray<string>): Array<OpenFile> => {
  const configurations = files.filter(isConfiguration)
  if (configurations.length > 0) return configurations.flatMap((file) => overlayOf(root, file))
  return [{ file: "jsconfig.json", text: JSON.stringify(DEFAULT_CONFIGURATION) }]
}
