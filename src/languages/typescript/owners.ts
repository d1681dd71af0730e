/** The programs in which the project's own `tsc` would check a file. */
import { filesOf } from "../../code/module.ts"
import { perProject } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { namesIn, type Program, type View } from "./compiler.ts"
import type { Configuration } from "./configurations.ts"
import { isScript } from "./files.ts"
import { keyOf, keysIn, keysOf } from "./keys.ts"
import { readModule } from "./module.ts"
import { resolverOf } from "./resolver.ts"

export interface Owner {
  readonly configuration: Configuration
  readonly program: Program
  /** The absolute path under which the program has the file, which may lead through a link. */
  readonly path: string
}

const scriptsByKey = perProject((project) => {
  const scripts = [...project.files.keys()].filter((file) => isScript(file) && project.isOwn(file))
  return groupBy(
    scripts.flatMap((file) => keysIn(project, file).map((key) => ({ file, key }))),
    ({ key }) => key
  )
})

const importersOf = async (view: View, file: string): Promise<Array<string>> => {
  const keys = await keysOf(view, [file])
  const candidates = new Set(
    keys.flatMap(
      (key) =>
        scriptsByKey(view.project)
          .get(key)
          ?.map((one) => one.file) ?? []
    )
  )
  const importing = async (candidate: string): Promise<Array<string>> => {
    const { imports } = await readModule(view.api, view.project, candidate)
    const likely = imports.filter(({ specifier }) => keys.includes(keyOf(specifier)))
    const targets = await Promise.all(likely.map((one) => resolverOf(view).resolve(candidate, one)))
    return targets.flatMap(filesOf).includes(file) ? [candidate] : []
  }
  return (await Promise.all([...candidates].map(importing))).flat()
}

/** The configurations that list a file which imports `file`, itself or through files that none lists. */
const borrowersOf = async (view: View, file: string): Promise<Array<Configuration>> => {
  const { configurations } = view
  const found = new Set<Configuration>()
  const unlisted = new Set(configurations.isEmpty ? [] : [file])
  for (const next of unlisted) {
    for (const importer of await importersOf(view, next)) {
      const listing = await configurations.listing(importer)
      for (const configuration of listing) found.add(configuration)
      if (listing.length === 0) unlisted.add(importer)
    }
  }
  return [...found]
}

/** The first `most` programs that a file is checked in. The closest claim on the file wins, and a program of loose files has the last. */
export const ownersOf = async (view: View, file: string, most: number = Infinity): Promise<Array<Owner>> => {
  const { project, configurations } = view
  const spellings = [file, ...project.linkedPaths(file)]
  const forEachSpelling = (find: (path: string) => Promise<Array<Configuration>>) => async () =>
    (await Promise.all(spellings.map(find))).flat()
  const claims = [
    forEachSpelling((path) => configurations.listing(path)),
    forEachSpelling((path) => configurations.near(path)),
    () => configurations.listingFromAfar(file),
    () => borrowersOf(view, file),
    async () => [await configurations.forLooseFile(file)]
  ]
  const owners: Array<Owner> = []
  for (const claim of claims) {
    for (const configuration of new Set(await claim())) {
      const program = await view.program(configuration)
      const names = program && (await namesIn(program))
      const path = spellings.map((one) => project.absolute(one)).find((one) => names?.has(one))
      if (program && path !== undefined) owners.push({ configuration, program, path })
      if (owners.length >= most) return owners
    }
    if (owners.length > 0) break
  }
  return owners
}
