/** Finds what still names a moved path once the imports are updated: strings, mocks, configuration and docs. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { baseName, parentOf, type Rename } from "../model/plan.ts"
import type { Answer, Code, Moves } from "./code.ts"
import type { Mention, Mentions } from "./leftovers.ts"
import { filesOf } from "./module.ts"
import { occurrencesOf } from "./names.ts"
import { isRelative, isWithin, join } from "./paths.ts"
import type { Project } from "./project.ts"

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

const withoutExtension = (path: string): string => path.replace(/(?<=[^/.])(?:\.d)?\.\w+$/, "")

/** The file or folder that `written` leads to from `file`, as a path or as a specifier of one of `codes`. */
const leadsTo = Effect.fnUntraced(function* (
  project: Project,
  codes: ReadonlyArray<Code>,
  file: string,
  written: string
) {
  const paths = [join(parentOf(file), written), ...(isRelative(written) ? [] : [join("", written)])]
  const path = paths.find((one) => project.files.has(one) || project.folders.has(one))
  if (path !== undefined) return path
  const range = { start: 0, end: 0 }
  // A language that has dotted names is left to `namesModule`.
  for (const { modules } of codes.filter(({ language }) => language === "typescript").map((code) => code.of(project))) {
    const [target] = yield* (
      modules?.resolve(file, [{ ...range, form: "import", specifier: written, statement: range, names: [] }]) ??
      Effect.succeed([])
    )
    if (target?.kind === "project") return filesOf(target)[0]
  }
  return undefined
})

interface Search {
  readonly moves: Moves
  readonly after: Project
  readonly codes: ReadonlyArray<Code>
  readonly isSource: (file: string) => boolean
}

const namesPath = Effect.fnUntraced(function* (search: Search, { from, to }: Rename, file: string, token: Token) {
  const { moves, after, codes, isSource } = search
  const { text } = token
  const oldFile = moves.backward(file)
  const isBareWord = !/[./]/.test(text)
  if (isBareWord && (!isQuoted(token) || isSource(file))) return false
  if ((yield* leadsTo(after, codes, file, text)) !== undefined) return false
  const led = yield* leadsTo(moves.before, codes, oldFile, text)
  // From within a moved folder any text would seem to lead into it.
  if (
    led === undefined ? !isWithin(from, oldFile) && isWithin(from, join(parentOf(oldFile), text)) : isWithin(from, led)
  )
    return true
  // A folder has no extension, so `cart.Total` is no path to `cart`.
  if (isBareWord || (!text.includes("/") && moves.before.folders.has(from))) return text === from

  // The path may also be given from another folder, as part of a URL, or as that of the file's build output.
  const built = /(?:^|\/)(?:dist|build|lib|out)\/(?:(?:[ce]js|esm|types)\/)?(.+)/.exec(text)?.[1]
  const written = `/${withoutExtension(text.replace(/^(?:\.\.?\/)+/, ""))}/`
  const isElsewhere = isRelative(text) && led !== undefined
  const fits = (path: string): boolean => {
    const bare = `/${withoutExtension(path)}/`
    if (built !== undefined && built !== "index" && bare.endsWith(`/src/${withoutExtension(built)}/`)) return true
    if (isElsewhere) return false
    const isWhole = written.includes(bare) && (path.includes("/") || written.startsWith(bare))
    return isWhole || (bare.endsWith(written) && (written.slice(1, -1).includes("/") || text === baseName(path)))
  }
  const hasNamesake = (): boolean =>
    !text.includes("/") && [...after.files.keys()].some((path) => baseName(path) === text)
  return fits(from) && !hasNamesake() && (!fits(to) || withoutExtension(from) === withoutExtension(to))
})

const namesModule = (
  names: Record<"before" | "after", ReadonlyArray<string>>,
  move: Rename,
  language: string | undefined,
  token: Token
): boolean => {
  const taken = /\bfrom\s+([\w.]+)\s+import\b[^#]*$/.exec(token.left)?.[1]
  const text = taken === undefined ? token.text : `${taken}.${token.text}`
  const longest = (all: ReadonlyArray<string>): number =>
    Math.max(0, ...all.map((name) => (`${text}.`.startsWith(`${name}.`) ? name.length : 0)))
  // `as` keeps the old name on purpose, and what follows a module that became a package is still in it.
  if (longest(names.before) <= longest(names.after) || /\bas\s+$/.test(token.left)) return false
  if (text.slice(0, longest(names.before)).includes(".")) return true
  const isText = language === "python" ? /["']$/.test(token.left) : /[`"'~]$/.test(token.left)
  return (
    /\b(?:import|from)\s+$|-m\s+$/.test(token.left) ||
    (isText && language !== "typescript" && !move.to.endsWith(`/${text}`))
  )
}

/** A package's own file lists its modules by their last names, and so does a file that imports by computed names. */
const namesLeaf = (
  names: Record<"before" | "after", ReadonlyArray<string>>,
  { from }: Rename,
  file: string,
  token: Token,
  code: string
): boolean => {
  const [name = ""] = names.before.map((dotted) => dotted.slice(dotted.lastIndexOf(".") + 1))
  if (names.after.includes(names.before[0] ?? "") || !`${token.text}.`.startsWith(`${name}.`)) return false
  if (isQuoted(token) && token.text === name && /\b(?:import_module|__import__)\(/.test(code)) return true
  const isHolder =
    baseName(file).startsWith("__init__.") && parentOf(file) === parentOf(from.replace(/\/__init__\.\w+$/, ""))
  const bound = code.match(/\b(?:import\s(?:\s*\([^)]*|[^\n(]*)|(?:def|class) \w+)/g)?.join(" ") ?? ""
  return (
    isHolder && (token.text !== name || /["']$/.test(token.left)) && occurrencesOf(name, bound, undefined).length === 0
  )
}

const OWN_PLACE = /(?<![\w./])\.\.?\/[^\s"'`()<>*$#?,;:\]]*|__file__|__dirname|import\.meta\.(?:url|dirname)/g

/** What a file that moved to another folder finds from its own place, and no longer would. */
const ownPaths = Effect.fnUntraced(function* ({ moves, after, codes }: Search, file: string, text: string) {
  const oldFile = moves.backward(file)
  const found: Array<{ readonly what: string; readonly offset: number }> = []
  for (const { 0: written, index: offset } of parentOf(oldFile) === parentOf(file) ? [] : text.matchAll(OWN_PLACE)) {
    if (!written.startsWith(".")) {
      if (moves.moveOf(oldFile)?.from === oldFile) found.push({ what: written, offset })
    } else if (
      (yield* leadsTo(after, codes, file, written)) === undefined &&
      (yield* leadsTo(moves.before, codes, oldFile, written)) !== undefined
    ) {
      found.push({ what: written.slice(0, written.indexOf("/") + 1), offset })
    }
  }
  return found
})

/** Any mention of `path` from outside its folder holds one of these words. */
const wordsFor = (path: string): Array<string> => {
  const stem = withoutExtension(baseName(path))
  return /^(?:index|__init__)$/.test(stem) && parentOf(path) !== "" ? [stem, baseName(parentOf(path))] : [stem]
}

/** `after` is the project with its imports updated. */
export const findMentions = Effect.fnUntraced(function* (
  moves: Moves,
  after: Project,
  codes: ReadonlyArray<Code>,
  languageOf: (file: string) => string | undefined
): Effect.fn.Return<Array<Mentions & { readonly move: Rename }>, Effect.Error<Answer<never>>> {
  const search = { moves, after, codes, isSource: (file: string) => languageOf(file) !== undefined }
  const namesOf = (project: Project, path: string) =>
    codes.flatMap((code) => code.of(project).modules?.namesOf(path) ?? [])
  const searches = moves.moves.map((move) => ({
    move,
    words: wordsFor(move.from),
    names: { before: namesOf(moves.before, move.from), after: namesOf(after, move.to) },
    places: new Array<Mention>()
  }))
  const moved = [...after.overlay.keys()].filter(
    (file) => after.files.has(file) && after.isOwn(file) && moves.moveOf(moves.backward(file))
  )
  const own: Array<Mention & { readonly what: string; readonly move: Rename }> = []
  for (const file of new Set([...(yield* after.holding(searches.flatMap(({ words }) => words))), ...moved])) {
    const text = after.read(file) ?? ""
    const kind = /\.(?:mdx?|rst|txt)$/.test(file) ? "docs" : "strings"
    const placeAt = (start: number): Mention => ({ file, start, end: start + 1, kind })
    for (const { move, words, names, places } of searches) {
      for (const [word, offset] of words.flatMap((one) =>
        occurrencesOf(one, text, undefined).map((at) => [one, at] as const)
      )) {
        const token = tokenAt(text, offset, offset + word.length)
        const isModule =
          names.before.length > 0 &&
          (namesModule(names, move, languageOf(file), token) ||
            (search.isSource(file) && namesLeaf(names, move, file, token, text)))
        if (isModule || (yield* namesPath(search, move, file, token))) places.push(placeAt(offset))
      }
    }
    const move = moves.moveOf(moves.backward(file))
    if (move)
      for (const { what, offset } of yield* ownPaths(search, file, text)) own.push({ what, move, ...placeAt(offset) })
  }

  const hint = "These start from the moved file's folder: check that they still lead where they did."
  return [
    ...searches.map(({ move, places }) => ({ move, name: after.pathOf(move.from), mentions: places })),
    ...[...groupBy(own, ({ what }) => what)].map(([name, mentions]) => ({
      move: mentions[0].move,
      name,
      mentions,
      hint
    }))
  ]
})
