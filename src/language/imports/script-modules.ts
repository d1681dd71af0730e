/** From a JavaScript or TypeScript specifier to its file, and from a file to a specifier in a given style. */
import { parentOf } from "../../model/plan.ts"
import { type Alias, type Aliases, fillPattern, matchPattern } from "./aliases.ts"
import { isRelative, join, relativePath } from "./paths.ts"
import type { Snapshot } from "./snapshot.ts"

export interface Resolved {
  readonly file: string
  /** The path from the root that the specifier spells, before an extension or an index is added. */
  readonly spelled: string
  readonly alias: Alias | undefined
}

const TYPED = [".ts", ".tsx"]
const UNTYPED = [".js", ".jsx", ".mjs", ".cjs"]
/** A declaration file comes after its implementation, since an import has to keep finding the code that runs. */
const OTHER = [".d.ts", ".mts", ".cts", ".json", ".vue"]

/** The sources that TypeScript takes for the name of an output file. */
const SOURCES: Readonly<Record<string, ReadonlyArray<string>>> = {
  ".js": [".ts", ".tsx", ".js", ".d.ts", ".jsx"],
  ".jsx": [".tsx", ".jsx"],
  ".mjs": [".mts", ".mjs", ".d.mts"],
  ".cjs": [".cts", ".cjs", ".d.cts"]
}

const EXTENSION = /(?:\.d)?\.[cm]?ts$|\.(?:[cm]?js|[jt]sx|json|vue)$/

export const withoutExtension = (file: string): string => file.replace(EXTENSION, "")

export const isIndex = (file: string): boolean => /(?:^|\/)index$/.test(withoutExtension(file))

const outputName = (file: string): string => file.replace(/(?:\.d)?\.([cm]?)tsx?$/, (_, kind: string) => `.${kind}js`)

const endsInFolder = (specifier: string): boolean => /(?:^|\/)\.{0,2}$/.test(specifier)

const isPackageName = ({ pattern, source }: Alias): boolean =>
  source.endsWith("package.json") && !pattern.startsWith("#")

/** The paths that `file` can be spelled as, those in the style of `old` first. */
const spellingsOf = (file: string, specifier: string, old: Resolved): Array<string> => {
  const bare = withoutExtension(file)
  const short = isIndex(file) ? [parentOf(file), bare] : [bare]
  const extension = /\.\w+$/.exec(specifier)?.[0]
  const hadExtension = extension !== undefined && (old.spelled === old.file || extension in SOURCES)
  if (!hadExtension) return [...(isIndex(specifier) ? [bare] : /\.[cm]ts$/.test(file) ? [] : short), outputName(file)]
  // A file that becomes TypeScript is still imported by the name of its output.
  const namedOutput = extension in SOURCES
  const output = extension === ".jsx" ? file.replace(/\.tsx$/, ".jsx") : outputName(file)
  return namedOutput ? [output, file] : [file]
}

export class ScriptModules {
  readonly aliases: Aliases
  readonly #files: ReadonlySet<string>

  constructor({ files }: Snapshot, aliases: Aliases) {
    this.aliases = aliases
    this.#files = files
  }

  #fileAt(importer: string, path: string, isFolder: boolean): string | undefined {
    const prefersTypes = !/\.[cm]?jsx?$/.test(importer)
    const extensions = prefersTypes ? [...TYPED, ...UNTYPED, ...OTHER] : [...UNTYPED, ...TYPED, ...OTHER]
    const output = /\.[cm]?jsx?$/.exec(path)
    const sources = output ? (SOURCES[output[0]] ?? []).map((ending) => path.slice(0, output.index) + ending) : []
    const named = prefersTypes ? [...sources, path] : [path, ...sources]
    return [
      ...(isFolder ? [] : [...named, ...extensions.map((extension) => path + extension)]),
      ...extensions.map((extension) => join(path, `index${extension}`))
    ].find((file) => this.#files.has(file))
  }

  /** Nothing for a file that the project does not hold, such as one of a dependency. */
  resolve(importer: string, specifier: string): Resolved | undefined {
    if (isRelative(specifier)) {
      const spelled = join(parentOf(importer), specifier)
      const file = this.#fileAt(importer, spelled, endsInFolder(specifier))
      return file === undefined ? undefined : { file, spelled, alias: undefined }
    }
    for (const alias of this.aliases.inFile(importer)) {
      const matched = matchPattern(alias.pattern, specifier)
      if (matched === undefined) continue
      const spelled = join("", fillPattern(alias.target, matched))
      const file = this.#fileAt(importer, spelled, endsInFolder(specifier))
      if (file !== undefined) return { file, spelled, alias }
    }
    return undefined
  }

  /**
   * A specifier for `file`, as like `specifier` as can be, which was resolved to `old`. Nothing if only a change of
   * configuration would mend it: a path into another package's folder is no stand-in for that package's name.
   */
  specify(importer: string, file: string, specifier: string, old: Resolved): string | undefined {
    const spellings = spellingsOf(file, specifier, old)
    const relative = spellings.map((path) => {
      const written = relativePath(parentOf(importer), path)
      return specifier.endsWith("/") && path === parentOf(file) ? `${written}/` : written
    })
    const fits = (candidate: string): boolean => this.resolve(importer, candidate)?.file === file
    if (old.alias === undefined) return relative.find(fits) ?? relativePath(parentOf(importer), outputName(file))

    // An alias for one file is that file's public name. If the file moves, it is the alias that has to change.
    const { alias: oldAlias } = old
    const isPublic = this.aliases.all.some((alias) => alias.pattern === specifier && isPackageName(alias))
    if (!oldAlias.pattern.includes("*") && (file !== old.file || isPublic)) return undefined
    const rank = (alias: Alias): number => Number(alias.pattern !== oldAlias.pattern)
    const aliased = this.aliases
      .inFile(importer)
      .filter((alias) => isPackageName(oldAlias) || !isPackageName(alias))
      .sort((a, b) => rank(a) - rank(b))
      .flatMap(({ pattern, target }) =>
        // A target that brings its own extension takes the whole name of the file.
        (target.endsWith("*") ? spellings : [file, outputName(file)])
          .flatMap((path) => matchPattern(target, path) ?? [])
          .map((matched) => fillPattern(pattern, matched))
      )
    return [...aliased, ...(isPackageName(oldAlias) ? [] : relative)].find(fits)
  }
}
