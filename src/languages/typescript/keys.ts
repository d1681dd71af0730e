/** Which scripts are worth parsing to find a file's importers: a key is the last name of a specifier, up to its first dot. */
import { foldersAbove, join } from "../../code/paths.ts"
import { perVersion } from "../../code/project.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { type Alias, aliasesOf, fillPattern, matchPattern, subpathImports } from "./aliases.ts"
import type { View } from "./compiler.ts"
import { type Configurations, ownPaths } from "./configurations.ts"
import { isIndex, outputName, withoutExtension } from "./files.ts"
import { packageFolders } from "./packages.ts"

/** The key of a specifier that names no file, such as "..", is empty. */
export const keyOf = (specifier: string): string =>
  baseName(specifier.replace(/\/*(?:\?.*)?$/, ""))
    .replace(/^\.+$|(?<=.)\..*/, "")
    .toLowerCase()

const QUOTED_AFTER_KEYWORD =
  /(?:from|import|require|[mM]odule|path|[mM]ock|Actual|resolve|quire|rewire)(?:<[^\n]{1,200}?>(?=\())?[\s(=]*(?:\/\*(?:[^*]|\*(?!\/))*\*\/\s*|\/\/[^\n]*\n\s*)*(["'`])(.*?)\1/g

export const keysIn = perVersion((text, file): ReadonlyArray<string> => {
  const keys = Array.from(text.matchAll(QUOTED_AFTER_KEYWORD), ([, , specifier = ""]) =>
    keyOf(specifier.replaceAll("\\", ""))
  )
  return [...new Set(/\.(?:[jt]sx|js)$/.test(file) && /<\/|\/>/.test(text) ? [...keys, "jsx-runtime"] : keys)]
})

const knownAliases = new WeakMap<Configurations, ReadonlyArray<Alias>>()

/** The aliases under which a specifier may end otherwise than the path does. */
const renamingAliases = async (view: View): Promise<ReadonlyArray<Alias>> => {
  const { project, configurations } = view
  const aliases =
    knownAliases.get(configurations) ??
    [
      ...(await configurations.allOptions()).flatMap((options) => aliasesOf(view, ownPaths(options))),
      ...(await configurations.packages()).flatMap((one) => aliasesOf(view, one.paths())),
      ...packageFolders(project).flatMap((folder) => subpathImports(view, folder))
    ].filter(({ pattern, target }) => !pattern.endsWith("/*") || !/\/\*(?:\.\w+)*$/.test(target))
  knownAliases.set(configurations, aliases)
  return aliases
}

export const keysOf = async (view: View, files: ReadonlyArray<string>): Promise<Array<string>> => {
  const { project } = view
  const aliases = files.length > 0 ? await renamingAliases(view) : []
  const keys = new Set<string>()
  for (const file of files.flatMap((one) => [one, ...project.linkedPaths(one)])) {
    const names = [withoutExtension(file), ...(isIndex(file) ? [parentOf(file)] : [])].map(baseName)
    const mayBeEntryOf = (folder: string): boolean =>
      names.some((name) => project.files.get(join(folder, "package.json"))?.read()?.includes(name))
    const folders = [...(isIndex(file) ? [parentOf(file)] : []), ...foldersAbove(file).filter(mayBeEntryOf)]
    const spellings = [file, withoutExtension(file), outputName(file), ...folders]
    for (const path of [...spellings, ...(folders.length > 0 ? ["."] : [])]) keys.add(keyOf(path))
    for (const { pattern, target } of aliases) {
      for (const matched of spellings.flatMap((path) => matchPattern(target, path) ?? [])) {
        keys.add(keyOf(fillPattern(pattern, matched)))
      }
    }
  }
  return [...keys]
}
