/** The packages of a monorepo. One that is not linked or not built is resolved to its source, or its users would be missed. */
import { existsSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { isObject } from "effect/Predicate"
import { type Json, readJson } from "./json.ts"

export interface Package {
  readonly name: string
  readonly folder: string
  /** The source of its main module. */
  readonly source: string
  readonly isBuilt: boolean
}

export const isManifest = (file: string): boolean => /(?:^|\/)package\.json$/.test(file)

/** The paths in a value of `exports`, under whatever conditions. */
const targetsOf = (value: unknown): Array<string> => {
  if (typeof value === "string") return [value]
  return isObject(value) ? Object.values("." in value ? [value["."]] : value).flatMap(targetsOf) : []
}

export const packagesIn = (root: string, files: ReadonlyArray<string>): Array<Package> => {
  const packages = files.filter(isManifest).flatMap((file) => {
    const folder = dirname(join(root, file))
    const { name, exports, types, typings, main } = readJson(join(root, file)) ?? {}
    const entries = [exports, types, typings, main].flatMap(targetsOf)
    const stems = entries.map((entry) =>
      entry
        .replace(/^(?:\.\/)?(?:dist|lib|build|out)(?:\/(?:esm|cjs|types|src))?\//, "src/")
        .replace(/(?:\.d)?\.[cm]?[jt]sx?$/, "")
    )
    const source = [...stems, "src/index", "index"]
      .flatMap((stem) =>
        ["ts", "tsx", "mts", "js", "jsx", "mjs"].map((extension) => join(folder, `${stem}.${extension}`))
      )
      .find((path) => existsSync(path))
    const isBuilt = entries.length === 0 || entries.some((entry) => existsSync(join(folder, entry)))
    return typeof name === "string" && source !== undefined && folder !== root ? { name, folder, source, isBuilt } : []
  })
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
    packages.flatMap(({ name, folder: own, source, isBuilt }) => {
      const installed = installedFrom(folder, name)
      if (installed !== undefined && (installed !== own || isBuilt)) return []
      return [
        [name, [source]],
        [`${name}/*`, [join(dirname(source), "*"), join(own, "*")]]
      ]
    })
  )
