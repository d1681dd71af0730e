/** Which scripts are worth parsing to find a file's importers: a key is the last name of a specifier, up to its first dot. */
import { foldersAbove, join } from "../../code/paths.ts"
import { perVersion } from "../../code/project.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import type { View } from "./compiler.ts"
import { ownPaths } from "./configurations.ts"
import { isIndex, outputName, withoutExtension } from "./files.ts"
import { packageFolders } from "./packages.ts"
import { aliasesOf, fillPattern, matchPattern, subpathImports } from "./resolver.ts"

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

export const keysOf = async (view: View, files: ReadonlyArray<string>): Promise<Array<string>> => {
  const { project, configurations } = view
  const aliases = [
    ...(await configurations.allOptions()).flatMap((options) => aliasesOf(view, ownPaths(options))),
    ...(await configurations.packages()).flatMap((one) => aliasesOf(view, one.paths())),
    ...packageFolders(project).flatMap((folder) => subpathImports(view, folder))
    // Under any other alias, the specifier ends as the path does.
  ].filter(({ pattern, target }) => !pattern.endsWith("/*") || !/\/\*(?:\.\w+)*$/.test(target))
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
