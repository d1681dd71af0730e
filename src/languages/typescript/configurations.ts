/** Which configuration takes a file in. The compiler parses them, and is then shown adjusted copies to load. */
import type { API, CompilerOptions, ParsedCommandLine } from "typescript/async"
import { fieldAt, type Json, objectOf, stringsIn } from "../../code/json.ts"
import { foldersAbove, isWithin, join } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { parentOf, parentsOf } from "../../model/plan.ts"
import { adjustedOptions, conditionsOf, type Format, formatOf, pinnedVersion } from "./defaults.ts"
import { isDeclarationFile, isScript } from "./files.ts"
import {
  type Build,
  isShadowed,
  jsonIn,
  missingIn,
  nearestManifest,
  type Package,
  packagesIn,
  type Paths
} from "./packages.ts"
import { isConfiguration, isSetting } from "./settings.ts"

export interface Configuration {
  /** Absolute, like all the paths here. */
  readonly path: string
  readonly options: CompilerOptions
  readonly raw: Json
  /** The files that it lists. Its program also has those that they import. */
  readonly files: ReadonlySet<string>
  readonly references: ReadonlyArray<string>
  /** The major version of TypeScript that the project pins here. */
  readonly version: number | undefined
  /** It is on no disk, and stands in for the files that no configuration takes in. */
  readonly isLoose: boolean
}

const MAIN_NAMES = ["tsconfig.json", "jsconfig.json"]
const LOOSE_NAME = "tsconfig.loose-files.json"

/** For files with no configuration above them. */
const DEFAULT_OPTIONS = {
  strict: false,
  skipLibCheck: true,
  allowImportingTsExtensions: true,
  jsx: "preserve",
  module: "preserve",
  target: "esnext"
}

/** `paths` with absolute targets. TypeScript 7 no longer reads `baseUrl`, so that becomes the last of them. */
export const ownPaths = ({ paths = {}, ...options }: CompilerOptions): Paths => {
  const [baseUrl, pathsBase] = ["baseUrl", "pathsBasePath"].map((key) => fieldAt(options, key))
  const base = String(baseUrl ?? pathsBase)
  const place = (target: string): string => (/^(?:\/|\w:)/.test(target) ? target : `${base}/${target}`)
  const placed = Object.fromEntries(Object.entries(paths).map(([pattern, targets]) => [pattern, targets.map(place)]))
  return baseUrl === undefined ? placed : { ...placed, "*": [...(placed["*"] ?? []), place("*")] }
}

type Parse = (path: string) => Promise<ParsedCommandLine | undefined>

/** Remembers the promise that `compute` gives for each key. */
const memo = <A>(compute: (key: string) => Promise<A>): ((key: string) => Promise<A>) => {
  const known = new Map<string, Promise<A>>()
  return (key) => {
    const answer = known.get(key) ?? compute(key)
    known.set(key, answer)
    return answer
  }
}

export class Configurations {
  readonly #api: API
  readonly #project: Project
  readonly #parse: Parse
  readonly #byFolder: ReadonlyMap<string, ReadonlyArray<string>>
  readonly #texts = new Map<Configuration, string>()
  #allOptions: Promise<Array<CompilerOptions & { readonly folder: string }>> | undefined
  #withSameSettings: Configurations | undefined
  #reachingOut: Promise<Array<Configuration | undefined>> | undefined
  #packages: Promise<Array<Package>> | undefined

  constructor(api: API, project: Project, parse?: Parse) {
    this.#api = api
    this.#project = project
    this.#parse = parse ?? memo(async (path) => (this.#exists(path) ? api.parseConfigFile(path) : undefined))
    const own = [...project.files.keys()].filter((file) => isConfiguration(file) && project.isOwn(file))
    this.#byFolder = groupBy(own, parentOf)
  }

  /** Those of another state of the project. They are parsed by `parse` if it has other settings. */
  of(project: Project, parse: Parse): Configurations {
    if (project === this.#project) return this
    const isChanged = (file: string): boolean => isSetting(project, file) || isSetting(this.#project, file)
    if ([...project.overlay.keys()].some(isChanged)) return new Configurations(this.#api, project, parse)
    const other = new Configurations(this.#api, project, this.#parse)
    other.#withSameSettings = this
    return other
  }

  /** Whether these were derived from `other` with no setting changed. */
  hasSettingsOf(other: Configurations): boolean {
    return this.#withSameSettings === other
  }

  /** Whether the project has no configuration at all, so that its loose files are all that it has. */
  get isEmpty(): boolean {
    return this.#byFolder.size === 0
  }

  #exists(path: string): boolean {
    return this.#project.read(this.#project.fileAt(path)) !== undefined
  }

  #configurationOf(path: string, parsed: ParsedCommandLine, isLoose: boolean = false): Configuration {
    return {
      path,
      options: parsed.options,
      raw: objectOf(parsed.raw),
      files: new Set(parsed.fileNames),
      references: (parsed.projectReferences ?? []).map((one) => one.path.replace(/(?<!\.json)$/, "/tsconfig.json")),
      version: pinnedVersion(this.#project, parentOf(path)),
      isLoose
    }
  }

  readonly #at = memo(async (path): Promise<Configuration | undefined> => {
    const parsed = this.#exists(path) ? await this.#parse(path) : undefined
    return parsed && this.#configurationOf(path, parsed)
  })

  /** The configurations at `paths`, and all that they refer to. */
  async #withReferences(paths: ReadonlyArray<string>): Promise<Array<Configuration>> {
    const found = new Map<string, Configuration | undefined>()
    for (let next = paths; next.length > 0;) {
      const parsed = await Promise.all(next.map(this.#at))
      next.forEach((path, at) => found.set(path, parsed[at]))
      next = [...new Set(parsed.flatMap((one) => one?.references ?? []))].filter((path) => !found.has(path))
    }
    return [...found.values()].filter((one) => one !== undefined)
  }

  /** What `tsc -b` builds in a folder, and then the other configurations there that name files of their own. */
  readonly #inFolder = memo(async (folder): Promise<Array<Array<Configuration>>> => {
    const project = this.#project
    const paths =
      this.#byFolder.get(folder) ?? (folder.startsWith("..") ? MAIN_NAMES.map((name) => join(folder, name)) : [])
    const main = MAIN_NAMES.map((name) => join(folder, name)).find(
      (file) => paths.includes(file) && this.#exists(project.absolute(file))
    )
    const built = await this.#withReferences(main === undefined ? [] : [project.absolute(main)])
    const namesFiles = (file: string): boolean =>
      main === undefined || /"(?:include|files)"/.test(project.read(file) ?? "")
    const others = await Promise.all(paths.filter(namesFiles).map((file) => this.#at(project.absolute(file))))
    return [built, others.filter((one) => one !== undefined).filter((one) => !built.includes(one))]
  })

  #foldersAbove(file: string): Array<string> {
    const depth = this.#project.isPartial ? this.#project.absolute("").split("/").length - 1 : 0
    return [...foldersAbove(file), ...Array.from({ length: depth }, (_, up) => join("", "../".repeat(up + 1)))]
  }

  /** The configurations that list a file, as found from the nearest folder that has any which does. */
  async listing(file: string): Promise<Array<Configuration>> {
    const path = this.#project.absolute(file)
    for (const folder of this.#foldersAbove(file)) {
      for (const group of await this.#inFolder(folder)) {
        const listing = group.filter(({ files }) => files.has(path))
        if (listing.length > 0) return listing
      }
    }
    return []
  }

  /** The configurations of the nearest folder above a file. Those that list files closest to it come first. */
  async near(file: string): Promise<Array<Configuration>> {
    const parents = [...parentsOf(this.#project.absolute(file))]
    const distanceOf = (one: Configuration): number =>
      one.files.size === 0 ? parents.length : parents.findIndex((parent) => foldersListedBy(one).has(parent))
    for (const folder of this.#foldersAbove(file)) {
      const above = (await this.#inFolder(folder)).flat().filter(({ path }) => parents.includes(parentOf(path)))
      if (above.length > 0) return above.toSorted((a, b) => distanceOf(a) - distanceOf(b))
    }
    return []
  }

  /** The configurations that list a file although it lies outside their folder. */
  async listingFromAfar(file: string): Promise<Array<Configuration>> {
    const project = this.#project
    const reachesOut = (one: string): boolean => {
      const { include, files } = jsonIn(project, one)
      return stringsIn([include, files]).some((path) => path.startsWith("../"))
    }
    this.#reachingOut ??= Promise.all(
      [...this.#byFolder.values()]
        .flat()
        .filter(reachesOut)
        .map((one) => this.#at(project.absolute(one)))
    )
    return (await this.#reachingOut).flatMap((one) => (one?.files.has(project.absolute(file)) ? one : []))
  }

  async isListed(file: string): Promise<boolean> {
    return (await this.listing(file)).length > 0 || (await this.listingFromAfar(file)).length > 0
  }

  /** The configuration by which a file's imports are resolved. */
  async governing(file: string): Promise<Configuration | undefined> {
    return (await this.listing(file))[0] ?? (await this.near(file))[0] ?? (await this.listingFromAfar(file))[0]
  }

  /** The stand-in for the loose files below the configuration at `parent`, or for those with none above them. */
  readonly #looseBelow = memo(async (parent): Promise<Configuration> => {
    const project = this.#project
    const extended = await this.#at(parent)
    const folder = extended ? parentOf(parent) : project.absolute("")
    const files = [...(extended?.files ?? [])].filter(isDeclarationFile)
    for (const file of project.files.keys()) {
      const path = project.absolute(file)
      if (!isScript(file) || !path.startsWith(folder) || !project.isOwn(file)) continue
      if ((await this.listing(file)).length === 0 && (await this.near(file))[0] === extended) files.push(path)
    }
    const compilerOptions = {
      ...(extended ? { composite: false, rootDir: null } : { ...DEFAULT_OPTIONS, checkJs: this.isEmpty }),
      allowJs: true,
      noEmit: true,
      maxNodeModuleJsDepth: 0
    }
    const raw = { ...(extended && { extends: parent }), compilerOptions, files, include: [] }
    const path = extended ? parent.replace(/\.json$/, ".loose-files.json") : `${folder}/${LOOSE_NAME}`
    const parsed = await this.#api.parseJsonConfigFileContent(raw, { configFileName: path })
    return {
      ...this.#configurationOf(path, { ...parsed, options: { ...extended?.options, ...parsed.options } }, true),
      raw
    }
  })

  async forLooseFile(file: string): Promise<Configuration> {
    return this.#looseBelow((await this.near(file))[0]?.path ?? "")
  }

  /** What stands here for a configuration of another state of the project. */
  async counterpartOf({ path, raw, isLoose }: Configuration): Promise<Configuration | undefined> {
    const same = isLoose ? await this.#looseBelow(stringsIn(raw["extends"]).join()) : await this.#at(path)
    return same?.path === path ? same : undefined
  }

  /** The options of every configuration on disk. Without their files they are parsed much faster. */
  allOptions(): Promise<Array<CompilerOptions & { readonly folder: string }>> {
    if (this.#withSameSettings) return this.#withSameSettings.allOptions()
    const project = this.#project
    const optionsOf = async (file: string) => {
      const json = { extends: project.absolute(file), files: [], include: [] }
      const configDirectory = project.absolute(parentOf(file))
      return {
        ...(await this.#api.parseJsonConfigFileContent(json, { configDirectory })).options,
        folder: parentOf(file)
      }
    }
    return (this.#allOptions ??= Promise.all([...this.#byFolder.values()].flat().map(optionsOf)))
  }

  /** Gives the builds that the configurations of a folder describe. */
  async builds(): Promise<(folder: string) => Array<Build>> {
    const project = this.#project
    const byFolder = groupBy(await this.allOptions(), ({ folder }) => folder)
    return (folder) =>
      (byFolder.get(folder) ?? []).flatMap(({ outDir, declarationDir, rootDir }) => {
        const sources = rootDir === undefined ? [join(folder, "src"), folder] : [project.fileAt(rootDir)]
        const outputs = [declarationDir, outDir].flatMap((output) => (output ? project.fileAt(output) : []))
        return outputs.flatMap((output) => sources.map((source) => ({ output, source })))
      })
  }

  packages(): Promise<Array<Package>> {
    return (this.#packages ??= this.builds().then((buildsIn) => packagesIn(this.#project, buildsIn)))
  }

  /** The aliases of the repository's packages, as they are seen from a configuration or, without one, from the top. */
  async packagePaths(configuration: Configuration | undefined, format?: Format): Promise<Paths> {
    const project = this.#project
    const folder = configuration ? parentOf(configuration.path) : project.absolute("")
    const conditions = format && conditionsOf(configuration?.options, format)
    const seen = (await this.packages()).filter((one) => !isShadowed(project, folder, one))
    return Object.fromEntries(seen.flatMap((one) => Object.entries(one.paths(conditions))))
  }

  /** The aliases that a program gets. A package that is not installed for it must stay an error there. */
  async #programPaths(configuration: Configuration): Promise<Paths> {
    const project = this.#project
    const folder = project.fileAt(parentOf(configuration.path))
    const format = formatOf(configuration.options, nearestManifest(project, folder))
    const missing = missingIn(project, folder, await this.packages())
    const isMissing = (pattern: string): boolean => missing.some(({ name }) => isWithin(name, pattern))
    const paths = Object.entries(await this.packagePaths(configuration, format))
    return {
      ...Object.fromEntries(paths.filter(([pattern]) => !isMissing(pattern))),
      ...ownPaths(configuration.options)
    }
  }

  async #textOf(configuration: Configuration): Promise<string> {
    const { raw, options, version } = configuration
    const compilerOptions = {
      ...objectOf(raw["compilerOptions"]),
      ...adjustedOptions(options, version),
      baseUrl: null,
      paths: await this.#programPaths(configuration)
    }
    return JSON.stringify({ ...raw, compilerOptions })
  }

  /** The texts that the compiler is shown for a configuration and for those that it refers to. */
  async textsOf(configuration: Configuration): Promise<Map<string, string>> {
    const texts = new Map<string, string>()
    for (const one of [configuration, ...(await this.#withReferences(configuration.references))]) {
      const text = this.#texts.get(one) ?? (await this.#textOf(one))
      this.#texts.set(one, text)
      texts.set(one.path, text)
    }
    return texts
  }
}

const listedFolders = new WeakMap<Configuration, ReadonlySet<string>>()

const foldersListedBy = (configuration: Configuration): ReadonlySet<string> => {
  const folders =
    listedFolders.get(configuration) ??
    new Set([...new Set(Array.from(configuration.files, parentOf))].flatMap((folder) => [folder, ...parentsOf(folder)]))
  listedFolders.set(configuration, folders)
  return folders
}
