/** From a file to a specifier, in the style of another import. */
import { neighboursOf } from "../../code/import-layout.ts"
import type { Import } from "../../code/module.ts"
import { foldersAbove, isRelative, isWithin, join, relativePath, routeBetween } from "../../code/paths.ts"
import type { ImportSite, ImportSource } from "../../code/scope.ts"
import { parentOf } from "../../model/plan.ts"
import { type Alias, fillPattern, matchPattern } from "./aliases.ts"
import type { View } from "./compiler.ts"
import { isNodeStyle } from "./defaults.ts"
import { isIndex, isJavaScript, isScript, outputName, withoutExtension } from "./files.ts"
import type { Resolved } from "./layouts.ts"
import { readModule } from "./module.ts"
import { resolverOf } from "./resolver.ts"

export const fileOf = (target: Resolved): string | undefined =>
  target.kind === "project" ? target.files[0] : undefined

/** An import whose style is to be followed, and what it meant before the batch. */
export interface Earlier extends Pick<Import, "form" | "specifier"> {
  readonly importer: string
  readonly file: string
  readonly isGuessed: boolean
  readonly alias: Alias | undefined
}

/** The paths that `file` can be spelled as, those in the style of the earlier import first. */
const spellingsOf = (file: string, { specifier, file: old }: Earlier): Array<string> => {
  const bare = withoutExtension(file)
  const extension = /\.\w+$/.exec(specifier)?.[0] ?? ""
  const namesOutput = /^\.[cm]?jsx?$/.test(extension)
  if (!namesOutput && !(extension !== "" && old.endsWith(extension))) {
    return [...(isIndex(file) && !isIndex(specifier) ? [parentOf(file)] : []), bare, outputName(file)]
  }
  // A file that becomes TypeScript is still imported by the name of its output.
  const output = extension === ".jsx" ? file.replace(/\.tsx$/, ".jsx") : outputName(file)
  return namesOutput ? [output, file] : [file]
}

const relativeSpecifiers = (importer: string, file: string, earlier: Earlier): Array<string> => {
  const { specifier, form } = earlier
  // An entry of `imports` may supply the extension that Node needs.
  const isSupplied = specifier.startsWith("#") && isScript(earlier.alias?.target ?? "") && isJavaScript(earlier.file)
  const spellings = spellingsOf(file, isSupplied ? { ...earlier, specifier: earlier.file } : earlier)
  const direct = spellings.map((path) => {
    const written = relativePath(parentOf(importer), path)
    if (form === "path" && !isRelative(specifier)) return written.replace(/^\.\//, "")
    return specifier.endsWith("/") && path === parentOf(file) ? `${written}/` : written
  })
  // Through a linked folder or `rootDirs`, a specifier reaches its file by another way than that file's real path.
  const spelled = join(parentOf(earlier.importer), specifier)
  if (earlier.alias || isWithin(spelled, earlier.file) || parentOf(spelled) === parentOf(earlier.file)) return direct
  const folder = isIndex(earlier.file) && !isIndex(specifier) ? spelled : parentOf(spelled)
  const seen = spellings.map((path) => join(folder, relativePath(parentOf(earlier.file), path)))
  return [...seen.map((path) => relativePath(parentOf(importer), path)), ...direct]
}

const aliasedSpecifiers = (
  aliases: ReadonlyArray<Alias>,
  file: string,
  earlier: Earlier,
  old: Alias
): Array<string> => {
  const rank = ({ pattern }: Alias): number => (pattern === old.pattern ? -Infinity : -pattern.length)
  return aliases
    .filter(({ isPackage }) => old.isPackage || !isPackage)
    .toSorted((a, b) => rank(a) - rank(b) || 0)
    .flatMap(({ pattern, target }) =>
      // A target that brings its own extension takes the whole name of the file.
      (target.endsWith("*") ? spellingsOf(file, earlier) : [file, outputName(file)])
        .flatMap((path) => matchPattern(target, path) ?? [])
        .map((matched) => fillPattern(pattern, matched))
    )
}

/**
 * A specifier for `file` in `importer`, as like the earlier one as can be. Nothing if only a change of configuration
 * would mend it: a path into another package's folder is no stand-in for that package's name.
 */
export const specify = async (
  view: View,
  importer: string,
  file: string,
  earlier: Earlier
): Promise<string | undefined> => {
  const { alias, form } = earlier
  // An alias for one file is that file's public name. If the file moves, it is the alias that has to change.
  if (alias && !alias.pattern.includes("*") && (file !== earlier.file || alias.isPackage)) return undefined
  const resolver = resolverOf(view)
  const candidates = [
    ...(alias ? aliasedSpecifiers(await resolver.aliasesIn(importer), file, earlier, alias) : []),
    ...(alias?.isPackage ? [] : relativeSpecifiers(importer, file, earlier))
  ]
  if (!view.project.files.has(file)) return candidates[0]
  for (const specifier of candidates) {
    const found = await resolver.resolve(importer, { form, specifier })
    if (fileOf(found) === file && (earlier.isGuessed || !found.isGuessed)) return specifier
  }
  return alias ? undefined : relativePath(parentOf(importer), outputName(file))
}

export const aliasOf = async (
  view: View,
  importer: string,
  { specifier, form }: Pick<Import, "form" | "specifier">
): Promise<Alias | undefined> => {
  if (isRelative(specifier) || form === "path") return undefined
  const specificity = ({ pattern }: Alias): number => (pattern.includes("*") ? pattern.indexOf("*") : 1e9)
  const matching = (await resolverOf(view).aliasesIn(importer)).filter(
    ({ pattern }) => matchPattern(pattern, specifier) !== undefined
  )
  return (
    matching.toSorted((a, b) => specificity(b) - specificity(a))[0] ?? {
      pattern: specifier,
      target: "",
      isPackage: true
    }
  )
}

/** The files of the project that a file's own statements import, each as a style to follow. */
const stylesIn = async (view: View, importer: string, imports?: ReadonlyArray<Import>): Promise<Array<Earlier>> => {
  const all = imports ?? (await readModule(view.api, view.project, importer)).imports
  const styles = all
    .filter(({ form }) => form !== "implicit" && form !== "path")
    .map(async (one): Promise<Array<Earlier>> => {
      const found = await resolverOf(view).resolve(importer, one)
      const file = fileOf(found)
      if (file === undefined) return []
      const alias = await aliasOf(view, importer, one)
      return [{ form: "import", specifier: one.specifier, importer, file, isGuessed: found.isGuessed === true, alias }]
    })
  return (await Promise.all(styles)).flat()
}

/** The style that the settings ask for, where no import shows one. */
const defaultStyle = async (view: View, importer: string, file: string): Promise<Earlier> => {
  const { options } = (await view.configurations.governing(importer)) ?? {}
  const keepsExtension = !isScript(file) || options?.rewriteRelativeImportExtensions === true
  const needsExtension = options === undefined || isNodeStyle(options) || isJavaScript(importer)
  const specifier = keepsExtension ? file : needsExtension ? outputName(file) : withoutExtension(file)
  return {
    form: "import",
    specifier: relativePath(parentOf(importer), specifier),
    importer,
    file,
    isGuessed: false,
    alias: undefined
  }
}

/** A specifier for `file` as `importer` would write it. `like` is the style to try first, and `model` a file to look at before its neighbours. */
const specifyLike = async (
  view: View,
  importer: string,
  file: string,
  like: ImportSite | undefined,
  model: string | undefined
): Promise<string> => {
  const own = await stylesIn(view, importer)
  const given = like ? await stylesIn(view, like.file, [like.from]) : []
  const isOwnStyle = like?.file === importer
  const used = own.find((style) => style.file === file)
  if (used) return used.specifier
  const isNear = (path: string, from: string): boolean => isWithin(parentOf(from), path)
  const follow = async (styles: ReadonlyArray<Earlier>): Promise<string | undefined> => {
    // A project may import what is near by a relative path, and the rest by an alias.
    const likeness = (style: Earlier): number =>
      Number(isNear(style.file, style.importer) === isNear(file, importer)) * 1e6 +
      routeBetween(parentOf(style.file), file).common.length
    for (const style of styles
      .filter((one) => isScript(one.file) === isScript(file))
      .sort((a, b) => likeness(b) - likeness(a))) {
      const isForeignStyle =
        style.alias?.isPackage && style.file !== file && packageOf(view, file) === packageOf(view, importer)
      const specifier = isForeignStyle ? undefined : await specify(view, importer, file, style)
      if (specifier !== undefined) return specifier
    }
    return undefined
  }
  let found = (await follow(isOwnStyle ? given : own)) ?? (await follow(isOwnStyle ? own : given))
  for (const other of found === undefined ? neighboursOf(view.project, importer, [model], isScript) : []) {
    found ??= await follow(await stylesIn(view, other))
  }
  return (
    found ??
    (await specify(view, importer, file, await defaultStyle(view, importer, file))) ??
    relativePath(parentOf(importer), file)
  )
}

const packageOf = ({ project }: View, file: string): string | undefined =>
  foldersAbove(file).find((folder) => project.files.has(join(folder, "package.json")))

/** How `importer` names a module. */
export const specifierFor = async (
  view: View,
  importer: string,
  source: ImportSource,
  like?: ImportSite,
  model?: string
): Promise<string> => {
  if ("specifier" in source) return source.specifier
  if ("file" in source) return specifyLike(view, importer, source.file, like, model)
  const { file: home, from } = source.sameAs
  const resolver = resolverOf(view)
  const file = fileOf(await resolver.resolve(home, from))
  if (!isRelative(from.specifier) && (file === undefined || fileOf(await resolver.resolve(importer, from)) === file))
    return from.specifier
  if (file !== undefined) return specifyLike(view, importer, file, source.sameAs, model)
  return relativePath(parentOf(importer), join(parentOf(home), from.specifier))
}
