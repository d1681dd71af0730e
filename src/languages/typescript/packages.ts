/**
 * The packages of a repository, as aliases for their sources. One that is not linked or not built would otherwise have
 * no users, and one that is built would hide every change from them until the next build.
 */
import { existsSync, realpathSync } from "node:fs"
import { parse } from "jsonc-parser"
import { type Json, objectOf, stringsIn } from "../../code/json.ts"
import { join } from "../../code/paths.ts"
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
  readonly paths: Paths
}

const parsed = perVersion((text) => objectOf(parse(text)))

export const manifestIn = (project: Project, folder: string): Json => {
  const file = join(folder, "package.json")
  return project.files.has(file) ? parsed(project, file) : objectOf(parse(project.read(file) ?? ""))
}

const SOURCE_EXTENSIONS = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs"]

/** Where no configuration says so, builds commonly mirror `src`: `dist/esm/a.js` comes from `src/a.ts`. */
const USUAL_OUTPUT = /^(?:dist|lib|build|out)(?:\/(?:esm|cjs|types|src))?\//

/** The files, or patterns of files, that one target of a manifest is built from, and then the target itself. */
const sourcesOf = (project: Project, folder: string, target: string, builds: ReadonlyArray<Build>): Array<string> => {
  const path = join(folder, target)
  const mirrored = [
    ...builds.flatMap(({ output, source }) =>
      path.startsWith(`${output}/`) ? join(source, path.slice(output.length)) : []
    ),
    join(folder, join("", target).replace(USUAL_OUTPUT, "src/"))
  ].filter((source) => source !== path)
  const sources = mirrored.flatMap((source) =>
    withoutExtension(source) === source
      ? source
      : SOURCE_EXTENSIONS.map((extension) => `${withoutExtension(source)}.${extension}`)
  )
  return sources.filter((source) => source.includes("*") || project.files.has(source))
}

/** The aliases of a manifest's `exports` or `imports`. All conditions count, and sources come before built files. */
export const pathsOfEntries = (
  project: Project,
  folder: string,
  entries: Json,
  builds: ReadonlyArray<Build> = []
): Paths =>
  Object.fromEntries(
    Object.entries(entries).flatMap(([pattern, value]) => {
      const targets = stringsIn(value)
      const paths = [
        ...targets.flatMap((target) => sourcesOf(project, folder, target, builds)),
        ...targets.map((target) => join(folder, target))
      ]
      return paths.length > 0 ? [[pattern, [...new Set(paths)].map((path) => project.absolute(path))]] : []
    })
  )

const entriesOf = (name: string, { exports, source, types, typings, module, main }: Json): Json => {
  const subpaths = Object.entries(objectOf(exports)).filter(([key]) => key.startsWith("."))
  if (subpaths.length > 0) return Object.fromEntries(subpaths.map(([key, value]) => [name + key.slice(1), value]))
  if (exports) return { [name]: exports }
  return {
    [name]: [source, types, typings, module, main, "index.js", "dist/index.js"],
    [`${name}/*`]: "*",
    [`${name}/dist/*`]: "dist/*"
  }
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
    return { name, folder, paths: pathsOfEntries(project, folder, entriesOf(name, manifest), buildsIn(folder)) }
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
