/** The packages of a monorepo. One that is not linked or not built is resolved to its source, or its users would be missed. */
import { existsSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { type Json, objectOf, stringsIn } from "../../../language/json.ts"
import { readJson } from "./json.ts"

export interface Package {
  readonly name: string
  readonly folder: string
  /** The source of each module that it offers, under the name by which that is imported. */
  readonly sources: ReadonlyArray<readonly [string, string]>
  readonly isBuilt: boolean
}

export const isManifest = (file: string): boolean => /(?:^|\/)package\.json$/.test(file)

const SOURCE_EXTENSIONS = ["ts", "tsx", "mts", "js", "jsx", "mjs"]

/** Builds commonly mirror `src`, so `dist/esm/a.js` comes from `src/a.ts`. */
const sourceStemOf = (target: string): string =>
  target
    .replace(/^(?:\.\/)?(?:dist|lib|build|out)(?:\/(?:esm|cjs|types|src))?\//, "src/")
    .replace(/(?:\.d)?\.[cm]?[jt]sx?$/, "")

const sourceAmong = (folder: string, stems: ReadonlyArray<string>): string | undefined =>
  stems
    .flatMap((stem) => SOURCE_EXTENSIONS.map((extension) => join(folder, `${stem}.${extension}`)))
    .find((path) => existsSync(path))

const packageIn = (folder: string): Array<Package> => {
  const { name, exports, types, typings, main } = readJson(join(folder, "package.json")) ?? {}
  if (typeof name !== "string") return []
  const subpaths = Object.entries(objectOf(exports)).filter(([key]) => key.startsWith("."))
  const entries = [subpaths.length > 0 ? objectOf(exports)["."] : exports, types, typings, main].flatMap(stringsIn)
  const index = sourceAmong(folder, [...entries.map(sourceStemOf), "src/index", "index"])
  const sources = subpaths.flatMap(([key, value]): Package["sources"] => {
    const source = key === "." ? undefined : sourceAmong(folder, stringsIn(value).map(sourceStemOf))
    return source === undefined ? [] : [[name + key.slice(1), source]]
  })
  if (index !== undefined) sources.push([name, index], [`${name}/*`, join(dirname(index), "*")])
  const isBuilt = entries.length === 0 || entries.some((entry) => existsSync(join(folder, entry)))
  return [{ name, folder, sources, isBuilt }]
}

export const packagesIn = (root: string, files: ReadonlyArray<string>): Array<Package> => {
  const packages = files
    .filter((file) => file.endsWith("/package.json"))
    .flatMap((file) => packageIn(dirname(join(root, file))))
  // Of two packages with one name, such as a template and its copy, neither is known to be meant.
  return packages.filter((one) => packages.every((other) => other === one || other.name !== one.name))
}

/** The real folder that `name` is installed in, as seen from `folder`. */
const installedFrom = (folder: string, name: string): string | undefined => {
  const path = join(folder, "node_modules", name)
  if (existsSync(path)) return realpathSync(path)
  return dirname(folder) === folder ? undefined : installedFrom(dirname(folder), name)
}

/** Entries of `paths` for the packages that cannot be imported from `folder` as they are. */
export const siblingPaths = (folder: string, packages: ReadonlyArray<Package>): Json =>
  Object.fromEntries(
    packages.flatMap(({ name, folder: own, sources, isBuilt }) => {
      const installed = installedFrom(folder, name)
      const isImportable = installed !== undefined && (installed !== own || isBuilt)
      return isImportable ? [] : sources.map(([specifier, source]) => [specifier, [source]])
    })
  )
