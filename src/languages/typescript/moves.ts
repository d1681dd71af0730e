/** New specifiers for the imports that a move affects, each in the style that it had. */
import type { Moves, Update } from "../../code/code.ts"
import type { Import } from "../../code/module.ts"
import { isRelative, isWithin, join, relativePath } from "../../code/paths.ts"
import { parentOf, type Rename } from "../../model/plan.ts"
import type { View } from "./compiler.ts"
import { declarationName, isDeclarationFile, isIndex, outputName, withoutExtension } from "./files.ts"
import { readModule } from "./module.ts"
import { type Alias, fillPattern, matchPattern, type Resolved, resolverOf } from "./resolver.ts"

const fileOf = (target: Resolved): string | undefined => (target.kind === "project" ? target.files[0] : undefined)

/** An import, and what it meant before the batch. */
interface Earlier extends Pick<Import, "form" | "specifier"> {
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
  const spellings = spellingsOf(file, earlier)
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
const specify = async (view: View, importer: string, file: string, earlier: Earlier): Promise<string | undefined> => {
  const { alias, form } = earlier
  // An alias for one file is that file's public name. If the file moves, it is the alias that has to change.
  if (alias && !alias.pattern.includes("*") && (file !== earlier.file || alias.isPackage)) return undefined
  const resolver = resolverOf(view)
  const candidates = [
    ...(alias ? aliasedSpecifiers(await resolver.aliasesIn(importer), file, earlier, alias) : []),
    ...(alias?.isPackage ? [] : relativeSpecifiers(importer, file, earlier))
  ]
  for (const specifier of candidates) {
    const found = await resolver.resolve(importer, { form, specifier })
    if (fileOf(found) === file && (earlier.isGuessed || !found.isGuessed)) return specifier
  }
  return alias ? undefined : relativePath(parentOf(importer), outputName(file))
}

const aliasOf = async (view: View, importer: string, { specifier, form }: Import): Promise<Alias | undefined> => {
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

type Change = { readonly move: Rename | undefined; readonly text: string | undefined } | undefined

const respecify = async (before: View, after: View, moves: Moves, importer: string, one: Import): Promise<Change> => {
  const { forward, backward, moveOf, isTyped } = moves
  const { specifier, form } = one
  const oldImporter = backward(importer)
  const [old, now] = await Promise.all([
    resolverOf(before).resolve(oldImporter, one),
    resolverOf(after).resolve(importer, one)
  ])
  const [oldFile, nowFile] = [old, now].map(fileOf)
  const isMeantForAfter = ['"', "'"].every((quote) => isTyped(importer, quote + specifier + quote))
  if (nowFile !== undefined && isMeantForAfter) return undefined
  if (oldFile === undefined) {
    if (!isRelative(specifier) || isMeantForAfter) return undefined
    // The file may be yet to be generated. Its path can be kept right without seeing it.
    const path = join(parentOf(oldImporter), specifier)
    if (join(parentOf(importer), specifier) === forward(path)) return undefined
    const text = relativePath(parentOf(importer), forward(path)) + (specifier.endsWith("/") ? "/" : "")
    return { move: moveOf(path) ?? moveOf(oldImporter), text }
  }
  const file = forward(oldFile)
  const isGuessed = old.isGuessed === true
  if (nowFile === file && (isGuessed || !now.isGuessed)) return undefined
  // The last of these is a file that moves to where it would take the place of the one imported.
  const move =
    moveOf(oldFile) ??
    moveOf(oldImporter) ??
    (isRelative(specifier) ? moveOf(join(parentOf(oldImporter), specifier)) : undefined) ??
    (nowFile === undefined ? undefined : moveOf(backward(nowFile)))
  const alias = await aliasOf(before, oldImporter, one)
  const configuration = (await before.configurations.governing(oldImporter))?.path ?? ""
  // An alias that moves with both its ends is at worst cut off from a configuration that its own extends.
  const ends = [oldFile, oldImporter, before.project.fileAt(configuration)]
  if (move === undefined || (alias && ends.every((end) => moveOf(end) === move))) return undefined
  return {
    move,
    text: await specify(after, importer, file, {
      form,
      specifier,
      importer: oldImporter,
      file: oldFile,
      isGuessed,
      alias
    })
  }
}

/** The warning for a script that moves without its declaration file, or the reverse. */
const partedTwins = ({ before, forward, moves }: Moves, { project }: View): Array<Update> =>
  moves.flatMap((move) => {
    const twin = isDeclarationFile(move.from) ? outputName(move.from) : declarationName(move.from)
    if (twin === move.from || !before.files.has(twin) || forward(twin) !== twin || !project.files.has(twin)) return []
    const message = `${before.pathOf(twin)} stays behind, so the module and its types are apart.`
    return { move, file: move.to, problem: { code: "LEFTOVERS", severity: "warning", message, hint: "Move it too." } }
  })

export const followMoves = async (
  before: View,
  after: View,
  moves: Moves,
  files: ReadonlyArray<string>
): Promise<Array<Update>> => {
  const updatesIn = async (file: string): Promise<Array<Update>> => {
    const { text: code, imports } = await readModule(after.api, after.project, file)
    const written = imports.filter(({ form }) => form !== "implicit")
    const changes = await Promise.all(written.map((one) => respecify(before, after, moves, file, one)))
    return written.flatMap(({ start, end, specifier }, at) => {
      const { move, text } = changes[at] ?? {}
      if (move === undefined || text === undefined || text === specifier) return []
      const quote = code.charAt(start - 1)
      return { move, file, start, end, text: text.split(quote).join(`\\${quote}`) }
    })
  }
  return [...(await Promise.all(files.map(updatesIn))).flat(), ...partedTwins(moves, after)]
}
