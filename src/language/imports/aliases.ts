/** What a specifier that is not relative means: `paths` and `baseUrl`, `imports`, and the project's own packages. */
import * as Effect from "effect/Effect"
import { parse } from "jsonc-parser"
import { groupBy } from "../../model/group.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { type Json, objectOf, stringsIn } from "../json.ts"
import { foldersAbove, isRelative, join } from "./paths.ts"
import { type Read, readSources, type Snapshot } from "./snapshot.ts"

/** A specifier and a path from the root, which share one `*` or have none. */
export interface Alias {
  readonly pattern: string
  readonly target: string
  /** The file that declares it. */
  readonly source: string
}

export interface Aliases {
  readonly all: ReadonlyArray<Alias>
  /** Those that hold in a file, in the order in which they are tried. */
  readonly inFile: (path: string) => ReadonlyArray<Alias>
}

/** What `*` stands for when `pattern` matches `text`. */
export const matchPattern = (pattern: string, text: string): string | undefined => {
  const [head = "", tail] = pattern.split("*")
  if (tail === undefined) return pattern === text ? "" : undefined
  const fits = text.length > head.length + tail.length && text.startsWith(head) && text.endsWith(tail)
  return fits ? text.slice(head.length, text.length - tail.length) : undefined
}

export const fillPattern = (pattern: string, value: string): string => pattern.split("*").join(value)

const specificity = ({ pattern }: Alias): number => (pattern.includes("*") ? pattern.indexOf("*") : 1e9)

const aliasesOf = (map: Json, folder: string, source: string): Array<Alias> =>
  Object.entries(map)
    .flatMap(([pattern, targets]) =>
      stringsIn(targets).map((path) => ({ pattern, target: join(folder, path), source }))
    )
    .sort((a, b) => specificity(b) - specificity(a))

/** How other packages reach the files of this one. */
const packageAliases = (source: string, manifest: Json): Array<Alias> => {
  const { name, exports, source: entry, types, module, main } = manifest
  if (typeof name !== "string") return []
  const subpaths = Object.entries(objectOf(exports)).filter(([key]) => key.startsWith("."))
  const map =
    subpaths.length > 0
      ? Object.fromEntries(subpaths.map(([key, targets]) => [name + key.slice(1), targets]))
      : exports
        ? { [name]: exports }
        : { [name]: [entry, types, module, main, "index"], [`${name}/*`]: "*" }
  return aliasesOf(map, parentOf(source), source)
}

/** An option of a tsconfig, with the file that sets it. */
interface Setting {
  readonly value: unknown
  readonly source: string
}

type Settings = Partial<Record<"paths" | "baseUrl", Setting>>

const CONFIG_DIR = "${configDir}"

const configAliases = (config: string, { paths, baseUrl }: Settings): Array<Alias> => {
  const place = (folder: string, path: string): string =>
    path.startsWith(CONFIG_DIR) ? join(parentOf(config), path.slice(CONFIG_DIR.length)) : join(folder, path)
  const base = typeof baseUrl?.value === "string" ? place(parentOf(baseUrl.source), baseUrl.value) : undefined
  const source = paths?.source ?? config
  const placed = Object.entries(objectOf(paths?.value)).map(([pattern, targets]) => [
    pattern,
    stringsIn(targets).map((target) => place(base ?? parentOf(source), target))
  ])
  const fromBase = base === undefined ? [] : [{ pattern: "*", target: join(base, "*"), source: config }]
  return [...aliasesOf(Object.fromEntries(placed), "", source), ...fromBase]
}

/**
 * `relocate` gives what a relative `extends` named before its file moved. That mention is a leftover, and the imports
 * that rely on it keep their style.
 */
export const loadAliases = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  relocate: (config: string, relative: string) => string = (config, relative) => join(parentOf(config), relative)
) {
  const files = [...snapshot.files]
  const manifests = (yield* readSources(
    snapshot,
    files.filter((path) => baseName(path) === "package.json")
  )).map(({ path, text }) => ({ path, json: objectOf(parse(text)) }))

  const extendedFile = (config: string, name: string): string | undefined => {
    const inPackages = manifests.flatMap(({ path, json: { name: own } }) =>
      typeof own === "string" && `${name}/`.startsWith(`${own}/`) ? join(parentOf(path), name.slice(own.length)) : []
    )
    return (isRelative(name) ? [join(parentOf(config), name), relocate(config, name)] : inPackages)
      .flatMap((path) => [path, `${path}.json`, join(path, "tsconfig.json")])
      .find((path) => snapshot.files.has(path))
  }

  const settingsOf: (config: string, seen: ReadonlyArray<string>) => Read<Settings> = Effect.fnUntraced(
    function* (config, seen) {
      const json = objectOf(parse((yield* snapshot.read(config)) ?? ""))
      const settings: Settings = {}
      for (const name of stringsIn(json["extends"])) {
        const parent = extendedFile(config, name)
        if (parent && !seen.includes(parent)) Object.assign(settings, yield* settingsOf(parent, [...seen, parent]))
      }
      for (const key of ["paths", "baseUrl"] as const) {
        const value = objectOf(json["compilerOptions"])[key]
        if (value !== undefined) settings[key] = { value, source: config }
      }
      return settings
    }
  )

  // A tsconfig.json often only refers to others beside it, such as tsconfig.app.json, so all of a folder count.
  const configFiles = files.filter((path) => /^[jt]sconfig(?:\..+)?\.json$/.test(baseName(path)))
  const configs = yield* Effect.forEach(
    configFiles.sort((a, b) => a.length - b.length),
    (path) => Effect.map(settingsOf(path, [path]), (settings) => ({ path, aliases: configAliases(path, settings) }))
  )
  const configsByFolder = groupBy(configs, ({ path }) => parentOf(path))
  const packages = manifests.map(({ path, json }) => ({
    path,
    imports: aliasesOf(objectOf(json["imports"]), parentOf(path), path),
    exports: packageAliases(path, json)
  }))
  const packagesByFolder = groupBy(packages, ({ path }) => parentOf(path))
  const exported = packages.flatMap(({ exports }) => exports)

  const nearest = <A>(byFolder: ReadonlyMap<string, ReadonlyArray<A>>, path: string): ReadonlyArray<A> =>
    byFolder.get(foldersAbove(path).find((folder) => byFolder.has(folder)) ?? "") ?? []

  return {
    all: [...configs.flatMap(({ aliases }) => aliases), ...packages.flatMap(({ imports }) => imports), ...exported],
    inFile: (path) => [
      ...nearest(configsByFolder, path).flatMap(({ aliases }) => aliases),
      ...nearest(packagesByFolder, path).flatMap(({ imports }) => imports),
      ...exported
    ]
  } satisfies Aliases
})
