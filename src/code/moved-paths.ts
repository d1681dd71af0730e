/** How a written path keeps leading to the same file when that file moves, or the one that holds the path. */
import { baseName, parentOf, type Rename } from "../model/plan.ts"
import type { Range } from "../text/offsets.ts"
import type { Moves } from "./code.ts"
import type { Passages } from "./passages.ts"
import { type PathReference, referencesIn, type Tries } from "./path-references.ts"
import { foldersAbove, isRelative, isWithin, join, relativePath } from "./paths.ts"
import type { Project } from "./project.ts"
import type { FileSpan, Stage } from "./stage.ts"

const EXTENSION = /(?<=[^/.])(?:\.d(?=\.[cm]?ts$))?\.[a-z]\w*$/i

export const withoutExtension = (path: string): string => path.replace(EXTENSION, "")

export const extensionOf = (path: string): string => EXTENSION.exec(path)?.[0] ?? ""

/** The file or folder that a reader finds at `path`. */
export const lookUp = (project: Project, path: string, tries: Tries): string | undefined =>
  tries(path).find((file) => project.files.has(file)) ?? (project.folders.has(path) ? path : undefined)

/** The path for `moved` that leaves out as much as `path` did of `found`, as far as the reader allows. */
export const spelledLike = (path: string, found: string, moved: string, tries: Tries): string => {
  if (path === found) return moved
  const stem = withoutExtension(moved)
  const plain = join(parentOf(stem), baseName(stem).replace(/^_/, ""))
  const spellings = [parentOf(moved), plain, stem].slice(isWithin(path, found) ? 0 : 1)
  const extension = withoutExtension(found).endsWith(baseName(path)) || isWithin(path, found) ? "" : extensionOf(path)
  return spellings.map((one) => one + extension).find((one) => tries(one).includes(moved)) ?? moved
}

/** The way from `base` to `path`, which starts and ends as `like` does. */
export const writtenLike = (like: string, base: string, path: string): string => {
  const relative = relativePath(base, path)
  const start = like.startsWith("/") ? "/" : isRelative(like) ? "./" : ""
  return relative.replace(/^\.\//, start) + (like.endsWith("/") ? "/" : "")
}

/** A path, apart from the names that it ends in if one of them holds a wildcard or a variable. */
export const splitPattern = (path: string): { readonly fixed: string; readonly pattern: string } => {
  const wild = path.search(/[*{]/)
  const cut = wild < 0 ? path.length : path.lastIndexOf("/", wild) + 1
  return { fixed: path.slice(0, cut), pattern: path.slice(cut) }
}

export interface Followed {
  readonly spans: ReadonlyArray<FileSpan & { readonly move: Rename }>
  /** The references that cannot follow. */
  readonly stuck: ReadonlyArray<Range & { readonly file: string; readonly move: Rename }>
  /** The ranges of which no more need be said. */
  readonly settled: ReadonlyArray<Range>
}

/** A site's root is taken to be the nearest folder above the page that has the file. */
const siteRootOf = ({ before }: Moves, oldFile: string, { path, tries }: PathReference): string | undefined =>
  extensionOf(path) === ""
    ? undefined
    : foldersAbove(oldFile)
        .flatMap((folder) => [folder, join(folder, "public")])
        .find((folder) => lookUp(before, join(folder, path), tries) !== undefined)

/** Repoints the paths in one file of the stage whose reader is known. */
export const followReferences = (stage: Stage, moves: Moves, passages: Passages): Followed => {
  const { before, forward, moveOf } = moves
  const { file } = passages
  const oldFile = moves.backward(file)
  const { paths, keys } = referencesIn(passages, before, oldFile)
  const [spans, stuck]: [Array<Followed["spans"][number]>, Array<Followed["stuck"][number]>] = [[], []]
  const settled = [...keys]
  // Settings that move together with their sources take along what they build, and what they call their own folder.
  const hasCompany = moves.moves.some(({ to }) => to !== file && isWithin(parentOf(file), to))

  for (const reference of paths) {
    const { start, end, tries } = reference
    const isRooted = reference.path.startsWith("/")
    const given = isRooted ? siteRootOf(moves, oldFile, reference) : reference.base
    if (isRooted && given === undefined) continue
    const [oldBase, base] = given === undefined ? [parentOf(oldFile), parentOf(file)] : [given, forward(given)]
    const { fixed, pattern } = splitPattern(reference.path)
    const own: Tries = pattern === "" && (reference.needsFile || !/(?:^|\/)\.*$/.test(fixed)) ? tries : () => []
    const [path, now] = [join(oldBase, fixed), join(base, fixed)]
    const found = lookUp(before, path, own)
    if (reference.needsFile && !before.files.has(found ?? "")) continue
    const isFound = found !== undefined && (before.folders.has(found) || before.isOwn(found))
    if (isFound && (pattern === "" || reference.isAlias)) settled.push({ start, end })

    const move = moveOf(found ?? path) ?? moveOf(oldFile)
    const moved = forward(found ?? path)
    const foundNow = lookUp(stage.project, now, own)
    const isMeantForAfter = !stage.origin({ file, start, end }) && (foundNow !== undefined || found === undefined)
    const goesAlong =
      hasCompany && moved === (found ?? path) && isWithin(oldBase, path) && (!isFound || path === oldBase)
    if (move === undefined || (foundNow ?? now) === moved || isMeantForAfter || goesAlong) continue
    settled.push({ start, end })
    const text = writtenLike(reference.path, base, join(spelledLike(path, found ?? path, moved, own), pattern))
    if ((isRooted || reference.isConfined) && !isWithin(base, moved)) stuck.push({ move, file, start, end })
    else spans.push({ move, file, start, end, text: reference.encode(text) })
  }
  return { spans, stuck, settled }
}
