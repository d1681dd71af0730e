/** Finds what still names a moved path once the imports are updated: strings, mocks, configuration and docs. */
import type { Leftover } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { type Finding, finding } from "../../plan/edits.ts"
import { leftoversOf } from "../../plan/leftovers.ts"
import { Lines } from "../../text/lines.ts"
import type { Move, Moves } from "./moves.ts"
import { isPython, isRelative, isScript, isWithin, join, routeBetween } from "./paths.ts"
import { wordPattern, wordsFor } from "./project.ts"
import { isPackageFile, placeOf, type PythonModules } from "./python-modules.ts"
import { withoutExtension } from "./script-modules.ts"
import type { Source } from "./snapshot.ts"

/** A run of the characters that paths and dotted names have, with the text on each side of it on its line. */
interface Token {
  readonly text: string
  readonly left: string
  readonly right: string
}

const MARGIN = 200

const tokenAt = (text: string, start: number, end: number): Token => {
  const before = text.slice(Math.max(0, start - MARGIN), start).replace(/^[^]*\n/, "")
  const after = text.slice(end, end + MARGIN).replace(/\r?\n[^]*/, "")
  const head = /[\p{L}\p{N}_@~#$./-]*$/u.exec(before)?.[0] ?? ""
  const tail = /^[\p{L}\p{N}_$./-]*/u.exec(after)?.[0].replace(/(?<!\/\.*)\.+$/, "") ?? ""
  return {
    text: head + text.slice(start, end) + tail,
    left: before.slice(0, before.length - head.length),
    right: after.slice(tail.length)
  }
}

const isQuoted = ({ left, right }: Token): boolean => /["'`]$/.test(left) && /^["'`:]/.test(right)

/** Whether `written` leads anywhere from `file`, as a path or as a specifier. */
const leadsAnywhere = (moves: Moves, when: "before" | "after", file: string, written: string): boolean => {
  const { files, folders } = moves[when]
  const paths = [join(parentOf(file), written), ...(isRelative(written) ? [] : [join("", written)])]
  return paths.some((path) => files.has(path) || folders.has(path)) || !!moves.scripts[when].resolve(file, written)
}

const namesPath = (moves: Moves, { from, to }: Move, file: string, token: Token): boolean => {
  const { text } = token
  const oldFile = moves.backward(file)
  const isBareWord = !/[./]/.test(text)
  if (isBareWord && (!isQuoted(token) || isScript(file) || isPython(file))) return false
  if (leadsAnywhere(moves, "after", file, text)) return false
  const meant = moves.scripts.before.resolve(oldFile, text)?.file ?? join(parentOf(oldFile), text)
  if (isWithin(from, meant)) return true
  if (isBareWord) return text === from

  // The path may also be given from another folder, as part of a URL, or as that of the file's build output.
  const built = /(?:^|\/)(?:dist|build|lib|out)\/(?:(?:[ce]js|esm|types)\/)?(.+)/.exec(text)?.[1]
  const written = `/${withoutExtension(text.replace(/^(?:\.\.?\/)+/, ""))}/`
  const isElsewhere = isRelative(text) && leadsAnywhere(moves, "before", oldFile, text)
  const fits = (path: string): boolean => {
    const bare = `/${withoutExtension(path)}/`
    if (built !== undefined && built !== "index" && bare.endsWith(`/src/${withoutExtension(built)}/`)) return true
    if (isElsewhere) return false
    const isWhole = written.includes(bare) && (path.includes("/") || written.startsWith(bare))
    return isWhole || (bare.endsWith(written) && (written.slice(1, -1).includes("/") || text === baseName(path)))
  }
  const hasNamesake = (): boolean =>
    !text.includes("/") && [...moves.after.files].some((path) => baseName(path) === text)
  return fits(from) && !hasNamesake() && (!fits(to) || withoutExtension(from) === withoutExtension(to))
}

const dottedNames = (modules: PythonModules, path: string): Array<string> => {
  const place = placeOf(path)
  if (!modules.exists(place)) return []
  const roots = modules.rootsOf(place).filter((root) => isWithin(root, place))
  return roots.map((root) => routeBetween(root, place).down.join("."))
}

const namesModule = (
  names: Record<"before" | "after", ReadonlyArray<string>>,
  move: Move,
  file: string,
  token: Token
): boolean => {
  const taken = /\bfrom\s+([\w.]+)\s+import\b[^#]*$/.exec(token.left)?.[1]
  const text = taken === undefined ? token.text : `${taken}.${token.text}`
  const longest = (all: ReadonlyArray<string>): number =>
    Math.max(0, ...all.map((name) => (`${text}.`.startsWith(`${name}.`) ? name.length : 0)))
  // `as` keeps the old name on purpose, and what follows a module that became a package is still in it.
  if (longest(names.before) <= longest(names.after) || /\bas\s+$/.test(token.left)) return false
  if (text.slice(0, longest(names.before)).includes(".")) return true
  const isText = isPython(file) ? /["']$/.test(token.left) : /[`"'~]$/.test(token.left)
  return /\b(?:import|from)\s+$|-m\s+$/.test(token.left) || (isText && !isScript(file) && !move.to.endsWith(`/${text}`))
}

/** A package's `__init__.py` sees its modules without importing them, and lists them in `__all__`. */
const isImplicit = ({ from, to }: Move, file: string, { text, left }: Token, code: string): boolean => {
  const name = baseName(placeOf(from))
  if (!isPackageFile(file) || parentOf(file) !== parentOf(placeOf(from)) || placeOf(from) === placeOf(to)) return false
  if (!`${text}.`.startsWith(`${name}.`) || !(text !== name || /["']$/.test(left))) return false
  return !new RegExp(
    String.raw`\b(?:import\s(?:[^\n(]*|\s*\([^)]*)|def |class )(?:${wordPattern([name]).source})`
  ).test(code)
}

/** A file that imports by computed names may hold just the last part of one, as a list of plug-ins does. */
const isComputed = ({ from, to }: Move, { path, text }: Source, token: Token): boolean =>
  isPython(path) &&
  isQuoted(token) &&
  token.text === baseName(placeOf(from)) &&
  placeOf(from) !== placeOf(to) &&
  /\b(?:import_module|__import__)\(/.test(text)

const OWN_PLACE = /(?<![\w./])\.\.?\/[^\s"'`()<>*$#?,;:\]]*|__file__|__dirname|import\.meta\.(?:url|dirname)/g

/** What a file that moved to another folder finds from its own place, and no longer would. */
const ownPaths = (moves: Moves, { path, text }: Source): Array<{ readonly what: string; readonly offset: number }> => {
  const oldPath = moves.backward(path)
  if (parentOf(oldPath) === parentOf(path)) return []
  const movedAlone = moves.moveOf(oldPath)?.from === oldPath
  return [...text.matchAll(OWN_PLACE)].flatMap(({ 0: found, index: offset }) => {
    if (!found.startsWith(".")) return movedAlone ? { what: found, offset } : []
    const isBroken = leadsAnywhere(moves, "before", oldPath, found) && !leadsAnywhere(moves, "after", path, found)
    return isBroken ? { what: found.slice(0, found.indexOf("/") + 1), offset } : []
  })
}

/** `sources` have the paths and texts of after the batch. */
export const findMentions = (moves: Moves, sources: ReadonlyArray<Source>): Array<Finding> => {
  const searches = moves.moves.map((move) => ({
    move,
    names: { before: dottedNames(moves.python.before, move.from), after: dottedNames(moves.python.after, move.to) },
    places: new Array<Leftover>()
  }))
  const byWord = groupBy(
    searches.flatMap((search) => wordsFor(moves, search.move.from).map((word) => ({ word, search }))),
    ({ word }) => word
  )
  const pattern = wordPattern([...byWord.keys()], "g")
  const own: Array<Leftover & { readonly what: string; readonly move: Move }> = []
  for (const source of sources) {
    const { path: file, text } = source
    const lines = new Lines(text)
    for (const { 0: word, index } of text.matchAll(pattern)) {
      const token = tokenAt(text, index, index + word.length)
      for (const { search } of byWord.get(word) ?? []) {
        const { move, names, places } = search
        const isModule =
          names.before.length > 0 &&
          (namesModule(names, move, file, token) ||
            isImplicit(move, file, token, text) ||
            isComputed(move, source, token))
        if (isModule || namesPath(moves, move, file, token)) places.push({ file, line: lines.indexAt(index) + 1 })
      }
    }
    const move = moves.moveOf(moves.backward(file))
    if (move === undefined) continue
    for (const { what, offset } of ownPaths(moves, source))
      own.push({ what, move, file, line: lines.indexAt(offset) + 1 })
  }

  const isProse = ({ file }: Leftover): number => Number(/\.(?:mdx?|rst|txt)$/.test(file))
  const hint = "These start from the moved file's folder: check that they still lead where they did."
  return [
    ...searches.map(({ move, places }) =>
      finding(
        move,
        leftoversOf(
          move.from,
          places.sort((a, b) => isProse(a) - isProse(b)),
          "after"
        )
      )
    ),
    ...[...groupBy(own, ({ what }) => what)].map(([what, places]) =>
      finding(places[0].move, { ...leftoversOf(what, places, "after"), hint })
    )
  ]
}
