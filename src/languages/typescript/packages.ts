/**
 * The packages of a repository, as aliases for their sources. One that is not linked or not built would otherwise have
 * no users, and one that is built would hide every change from them until the next build.
 */
import { existsSync, realpathSync } from "node:fs"
import { parse } from "jsonc-parser"
import { type Json, objectOf, stringsIn } from "../../code/json.ts"
import { foldersAbove, isWithin, join } from "../../code/paths.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { withoutExtension } from "./files.ts"

/** Specifiers and the absolute paths that they stand for, as in a configuration's `paths`. */
export type Paths = Readonly<Record<string, Array<string>>>

/** Where a build writes, and the folder that it mirrors. Both are paths from the top. */
export interface Build {
  readonly output: string
  readonly source: string
}

export interface Package {
  readonly name: string
  readonly folder: string
  /** Its aliases. The targets whose conditions hold come first. */
  readonly paths: (conditions?: ReadonlyArray<string>) => Paths
}

const parsed = perVersion((text) => objectOf(parse(text)))

export const jsonIn = (project: Project, file: string): Json =>
  project.files.has(file) ? parsed(project, file) : objectOf(parse(project.read(file) ?? ""))

export const manifestIn = (project: Project, folder: string): Json => jsonIn(project, join(folder, "package.json"))

export const isEsPackage = (project: Project, file: string): boolean =>
  nearestManifest(project, parentOf(file))["type"] === "module"

/** The manifest of the package that a folder belongs to. */
export const nearestManifest = (project: Project, folder: string): Json =>
  manifestIn(
    project,
    [folder, ...foldersAbove(folder)].find((above) => project.files.has(join(above, "package.json"))) ?? ""
  )

const SOURCE_EXTENSIONS = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs"]

/** Where no configuration says so, builds commonly mirror `src`: `dist/esm/a.js` comes from `src/a.ts`. */
const USUAL_OUTPUT = /^(?:dist|lib|build|out)(?:\/(?:esm|cjs|types|src))?\//

/** The files, or patterns of files, that one target of a manifest is built from, and then the target itself. */
const sourcesOf = (project: Project, folder: string, target: string, builds: ReadonlyArray<Build>): Array<string> => {
  const path = join(folder, target)
  const mirrored = [
    ...new Set([
      ...builds.flatMap(({ output, source }) =>
        path.startsWith(`${output}/`) ? join(source, path.slice(output.length)) : []
      ),
      join(folder, join("", target).replace(USUAL_OUTPUT, "src/"))
    ])
  ].filter((source) => source !== path)
  const sources = mirrored.flatMap((source) => {
    const stem = withoutExtension(source)
    return stem === source ? source : SOURCE_EXTENSIONS.map((extension) => `${stem}.${extension}`)
  })
  return sources.filter((source) => source.includes("*") || project.files.has(source))
}

type SourceFinder = (target: string) => ReadonlyArray<string>

/** A manifest names each target under several conditions, and its aliases are made for several sets of those. */
const sourceFinder = (project: Project, folder: string, builds: ReadonlyArray<Build> = []): SourceFinder => {
  const known = new Map<string, ReadonlyArray<string>>()
  return (target) => {
    const sources = known.get(target) ?? sourcesOf(project, folder, target, builds)
    known.set(target, sources)
    return sources
  }
}

/** The targets of an entry that hold under `conditions`. A null hides the entry. */
const targetsUnder = (entry: unknown, conditions: ReadonlyArray<string>): Array<string | null> => {
  if (typeof entry === "string" || entry === null) return [entry]
  const branches = Array.isArray(entry)
    ? entry
    : Object.entries(objectOf(entry)).flatMap(([condition, value]) => (conditions.includes(condition) ? [value] : []))
  return branches.flatMap((branch) => targetsUnder(branch, conditions))
}

/**
 * The aliases of a manifest's `exports` or `imports`. The targets of other conditions count too, and come before built
 * files, since a package may name its sources under a condition of its own.
 */
export const pathsOfEntries = (
  project: Project,
  folder: string,
  entries: Json,
  sourcesFor: SourceFinder = sourceFinder(project, folder),
  conditions: ReadonlyArray<string> = []
): Paths => {
  const isBuilt = (target: string): boolean =>
    !project.isOwn(join(folder, target)) && (!target.includes("*") || sourcesFor(target).length > 0)
  const placesOf = (entry: unknown): Array<string> => {
    const holding = targetsUnder(entry, conditions)
    // No file lies below a manifest, so this alias finds none, and keeps a wider pattern from matching.
    if (holding[0] === null) return [join(folder, "package.json/hidden")]
    const targets = [...new Set(stringsIn([holding, entry]))]
    return [
      ...targets.flatMap((target) => [...sourcesFor(target), ...(isBuilt(target) ? [] : [join(folder, target)])]),
      ...targets.map((target) => join(folder, target))
    ]
  }
  const aliases = Object.entries(entries).map(
    ([pattern, entry]) => [pattern, [...new Set(placesOf(entry))].map((path) => project.absolute(path))] as const
  )
  return Object.fromEntries(aliases.filter(([, places]) => places.length > 0))
}

const entriesOf = (name: string, { exports, source, types, typings, module, main }: Json): Json => {
  const subpaths = Object.entries(objectOf(exports)).filter(([key]) => key.startsWith("."))
  if (subpaths.length > 0) return Object.fromEntries(subpaths.map(([key, value]) => [name + key.slice(1), value]))
  if (exports) return { [name]: exports }
  return {
    [name]: stringsIn([source, types, typings, module, main, "index.js", "dist/index.js"]),
    [`${name}/*`]: "*",
    [`${name}/dist/*`]: "dist/*"
  }
}

/** The absolute paths, or patterns with a star, of the files that a package declares as its entries. */
export const entriesIn = (project: Project, folder: string, builds: ReadonlyArray<Build>): Array<string> => {
  const { exports, source, types, typings, module, main } = manifestIn(project, folder)
  const entries = { all: exports ?? [source, types, typings, module, main] }
  return Object.values(pathsOfEntries(project, folder, entries, sourceFinder(project, folder, builds))).flat()
}

/** The folders that hold a manifest. */
export const packageFolders = (project: Project): Array<string> =>
  [...project.files.keys()].flatMap((file) =>
    baseName(file) === "package.json" && project.isOwn(file) ? parentOf(file) : []
  )

export const packagesIn = (project: Project, buildsIn: (folder: string) => ReadonlyArray<Build>): Array<Package> => {
  const named = packageFolders(project).flatMap((folder) => {
    const manifest = manifestIn(project, folder)
    const { name } = manifest
    if (typeof name !== "string") return []
    const known = new Map<string, Paths>()
    const sourcesFor = sourceFinder(project, folder, buildsIn(folder))
    const paths: Package["paths"] = (conditions = []) => {
      const found =
        known.get(conditions.join()) ??
        pathsOfEntries(project, folder, entriesOf(name, manifest), sourcesFor, conditions)
      known.set(conditions.join(), found)
      return found
    }
    return { name, folder, paths }
  })
  // Of two packages with one name, such as a template and its copy, neither is known to be meant.
  return [...groupBy(named, ({ name }) => name).values()].flatMap((same) => (same.length === 1 ? same : []))
}

/** Whether another package of that name is installed for the absolute `folder`, and so is the one that is meant there. */
export const isShadowed = (project: Project, folder: string, own: Package): boolean => {
  const path = `${folder}/node_modules/${own.name}`
  if (!existsSync(path)) return folder.includes("/") && isShadowed(project, parentOf(folder), own)
  return project.fileAt(realpathSync.native(path)).split("/").includes("node_modules")
}

/**
 * The packages that an installation has not linked for the code in `folder`, and that its manifest does not ask for.
 * Where no package is linked at all, the repository has not been installed, and none counts as missing.
 */
export const missingIn = (project: Project, folder: string, packages: ReadonlyArray<Package>): Array<Package> => {
  const installed = [...project.disk.installed.keys()]
  const isLinkedIn = (places: ReadonlyArray<string>, { name }: Package): boolean =>
    places.some((place) => existsSync(project.absolute(join(place, name))))
  if (!packages.some((one) => isLinkedIn(installed, one))) return []
  const isRelated = (other: string): boolean => isWithin(other, folder) || isWithin(folder, other)
  const inReach = installed.filter((place) => isRelated(parentOf(place)))
  const asked = Object.entries(nearestManifest(project, folder)).flatMap(([field, value]) =>
    /dependencies$/i.test(field) ? Object.keys(objectOf(value)) : []
  )
  return packages.filter((one) => !isRelated(one.folder) && !asked.includes(one.name) && !isLinkedIn(inReach, one))
}
