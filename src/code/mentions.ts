/** Finds what may still name a moved path although nothing says how it is read: strings, globs, build output and docs. */
import * as Effect from "effect/Effect"
import { isCode } from "../model/file-kinds.ts"
import { groupBy } from "../model/group.ts"
import { baseName, parentOf, parentsOf, type Rename } from "../model/plan.ts"
import type { Range } from "../text/offsets.ts"
import { escapeRegex } from "../text/regex.ts"
import { escapeGlob, globMatcher } from "../workspace/glob.ts"
import type { Answer, Code, Moves } from "./code.ts"
import { builtInLanguageOf, LANGUAGES } from "./languages.ts"
import type { Mention } from "./leftovers.ts"
import { extensionOf, lookUp, spelledLike, splitPattern, withoutExtension, writtenLike } from "./moved-paths.ts"
import { occurrencesOf } from "./names.ts"
import { isConfiguration, isRecorded, type Passages } from "./passages.ts"
import { AS_SCRIPT, type Tries } from "./path-references.ts"
import { foldersAbove, isRelative, isWithin, join } from "./paths.ts"
import type { Stage } from "./stage.ts"

export interface MoveMention extends Mention {
  readonly move: Rename
  /** What the reply calls it, if that is not the move's old path. */
  readonly name?: string
  /** It names what a build makes of the file, so it counts even in an import that resolves. */
  readonly isBuilt?: boolean
}

/** A run of the characters that paths have, with the text on each side of it on its line. */
interface Token extends Range {
  readonly text: string
  readonly left: string
  readonly right: string
}

/** What a token names that moves. "elsewhere" stands for something that stays. */
type Meaning = Pick<MoveMention, "move" | "respelled" | "isBuilt"> | "elsewhere" | undefined

const FOLDER_ENTRY = /^(?:index|__init__|mod)$/

/** The name by which code knows a file. */
const moduleNameOf = (path: string): string => {
  const stem = withoutExtension(baseName(path))
  return FOLDER_ENTRY.test(stem) && parentOf(path) !== "" ? baseName(parentOf(path)) : stem
}

/** What all spellings of a file's name share. A style sheet is imported without its underscore. */
const firstPartOf = (name: string): string => name.replace(/^_(?=[^_])|(?<=.)[.@].*/g, "")

/** A mention of a moved path from another folder holds one of these, and so does a glob that takes it. */
export const wordsFor = ({ from }: Rename): Array<string> => [
  withoutExtension(baseName(from)).replace(/^_(?=[^_])/, ""),
  moduleNameOf(from),
  ...[".", ...Array.from(parentsOf(from), baseName)].flatMap((folder) => [
    `${folder}/*`,
    `${folder}/\${`,
    `${folder}/{`
  ])
]

const BUILD_OUTPUT = /^((?:.*\/)?)((?:dist|build|lib|out)\/(?:(?:[ce]js|esm?|types|src)\/)?)(.+)/
const AS_OUTPUT: Tries = (path) => AS_SCRIPT(path.replace(/\.(?:d\.[cm]?ts|[cm]?js)$/, ""))

/** An alias, a variable or a site's root before a path, or the address of a repository's file. */
const UNKNOWN_START = /^(?:\/\/.*?\/(?:blob|tree|raw)\/[^/]+\/|(?:[@~]|\$\w+|\$?\{[^{}]*\})?\/(?!\/))/
const BUILDS_PATH = /\b(?:join|joinpath|resolve|Path|Join)\(|__file__|__dirname|\s\/\s*["']$/
const OWN_PLACE = /\b(?:__file__|__dirname|import\.meta\.(?:url|dirname))\b/g

export class MentionSearch {
  readonly #stage: Stage
  readonly #moves: Moves
  /** The files of before that move, by their last name. */
  readonly #taken: ReadonlyMap<string, ReadonlyArray<string>>
  /** The import paths of what moves, such as a Go package's, before and after. */
  readonly #importPaths: ReadonlyArray<{
    readonly move: Rename
    readonly old: string
    readonly now?: string | undefined
  }>
  readonly #names: ReadonlySet<string>
  readonly #words: RegExp
  readonly #tokens: RegExp

  constructor(stage: Stage, moves: Moves, taken: ReadonlyArray<string>, codes: ReadonlyArray<Code>) {
    this.#stage = stage
    this.#moves = moves
    this.#taken = groupBy(taken, baseName)
    this.#importPaths = moves.moves.flatMap((move) =>
      codes.flatMap((code) => {
        const [old] = code.of(moves.before).modules?.namesOf(move.from) ?? []
        const [now] = code.modules?.namesOf(move.to) ?? []
        return old?.includes("/") && old !== now ? { move, old, now } : []
      })
    )
    this.#names = new Set(moves.moves.flatMap(({ from }) => [baseName(from), moduleNameOf(from)].map(firstPartOf)))
    this.#words = new RegExp([...new Set(moves.moves.flatMap(wordsFor))].map(escapeRegex).join("|"), "g")
    const plain = String.raw`[\p{L}\p{M}\p{N}_@~$./*+-]`
    const isPlain = new RegExp(`^${plain}*$`, "u")
    const odd = [...new Set(taken.flatMap((file) => file.split("/")))].filter((name) => !isPlain.test(name))
    const parts = [...odd.map(escapeRegex), String.raw`\$\{[^{}"'\x60]{0,80}\}|\{[\w.,]+\}`, plain]
    this.#tokens = new RegExp(`(?:${parts.join("|")}){1,500}`, "gu")
  }

  /** Whether a token could name what moves, or lead from a file that moves to another. Most cannot. */
  #mayName(text: string, isMoved: boolean, isQuoted: boolean): boolean {
    if (isMoved) return isQuoted || /[./]/.test(text) || this.#names.has(text)
    return /\/\$?[*{]/.test(text) || text.split("/").some((name) => this.#names.has(firstPartOf(name)))
  }

  #tokensIn(passages: Passages, isMoved: boolean): Array<Token> {
    const { text } = passages
    const pattern = this.#tokens
    const tokens: Array<Token> = []
    let reached = 0
    for (const hit of isMoved ? [0] : Array.from(text.matchAll(this.#words), ({ index }) => index)) {
      if (hit < reached) continue
      pattern.lastIndex = Math.max(reached, hit - passages.around({ start: hit, end: hit }).left.length)
      for (let match = pattern.exec(text); match && (isMoved || match.index <= hit); match = pattern.exec(text)) {
        reached = pattern.lastIndex
        if (reached <= hit) continue
        // A full stop, and Markdown's emphasis, are no part of a path.
        const [, stars = "", bare] = /^(\*+)([^*]+)\1\.?$/.exec(match[0]) ?? []
        const written = bare ?? match[0].replace(/(?<=[^./])\.+$/, "")
        if (!this.#mayName(written, isMoved, /["']/.test(text.charAt(reached)))) continue
        const range = { start: match.index + stars.length, end: match.index + stars.length + written.length }
        tokens.push({ ...range, text: written, ...passages.around(range) })
      }
    }
    return tokens
  }

  /** What `written` names from the folder `base` of before, which is `newBase` afterwards. `mover` takes that folder's place. */
  #from(base: string, written: string, tries: Tries, newBase = this.#moves.forward(base), mover?: Rename): Meaning {
    const { before, forward, moveOf } = this.#moves
    const { fixed, pattern } = splitPattern(written)
    const path = join(base, fixed)
    const own: Tries = pattern === "" && !before.folders.has(path) ? tries : () => []
    const found = lookUp(before, path, own)
    if (found === undefined) return undefined
    const [move, moved] = [moveOf(found) ?? mover, forward(found)]
    if (move && lookUp(this.#stage.project, join(newBase, fixed), own) !== moved) {
      const respelled = writtenLike(written, newBase, join(spelledLike(path, found, moved, own), pattern))
      return { move, respelled: isWithin(newBase, moved) || mover || isRelative(written) ? respelled : undefined }
    }
    if (pattern === "") return "elsewhere"
    const glob = pattern.replace(
      /\$?\{[^{}]*\}|(\*+)|[^*{$]+|./g,
      (part, stars) => stars ?? (part.endsWith("}") ? "*" : escapeGlob(part))
    )
    const [matches, isComputed] = [globMatcher(glob), /\{[^,]*\}/.test(pattern)]
    const takes = (folder: string, file: string): boolean =>
      isWithin(folder, file) && matches(file.slice(folder.length).replace(/^\//, ""))
    const lost = [...this.#taken.values()]
      .flat()
      .find(
        (file) => takes(found, file) && moveOf(file) !== moveOf(found) && (isComputed || !takes(moved, forward(file)))
      )
    const loser = lost === undefined ? undefined : moveOf(lost)
    return loser ? { move: loser } : "elsewhere"
  }

  /** The first answer from the folders above a file, since a path may be read from any of them. */
  #above(oldFile: string, written: string, tries: Tries, inner: ReadonlyArray<string> = [""]): Meaning {
    for (const base of foldersAbove(oldFile).flatMap((folder) => inner.map((name) => join(folder, name)))) {
      const meaning = this.#from(base, written, tries)
      if (meaning) return meaning
    }
    return undefined
  }

  #built(oldFile: string, text: string): Meaning {
    const [, project = "", output = "", rest = ""] = BUILD_OUTPUT.exec(text) ?? []
    const folders = isRelative(text) ? [parentOf(oldFile)] : foldersAbove(oldFile)
    for (const base of rest === "" ? [] : folders.map((folder) => join(folder, `${project}src`))) {
      const meaning = this.#from(base, rest, AS_OUTPUT)
      if (meaning === undefined || meaning === "elsewhere") continue
      const respelled = meaning.respelled && project + output + meaning.respelled
      return { move: meaning.move, respelled, isBuilt: true }
    }
    return undefined
  }

  /** A file may be named by the end of its path, as a template is, unless another still answers to that. */
  #ending(text: string): Meaning {
    const fits = (file: string): boolean => file.endsWith(`/${text}`)
    const file = this.#taken.get(baseName(text))?.find(fits)
    const move = file === undefined ? undefined : this.#moves.moveOf(file)
    if (file === undefined || !move || [...this.#stage.project.files.keys()].some(fits)) return undefined
    const [head, moved] = [file.slice(0, -text.length), this.#moves.forward(file)]
    return { move, respelled: moved.startsWith(head) ? moved.slice(head.length) : undefined }
  }

  /** A word without a dot or a slash is a path only as a value of configuration, or a part of a path that code builds. */
  #mayBePath({ file }: Passages, { text, left, right }: Token): boolean {
    if (/[./]/.test(text) || BUILDS_PATH.test(left)) return true
    const isKey = /^["']?\s*[:=]/.test(right) || /^\s*\[+$/.test(left)
    const isSetting = isConfiguration(file) || /\.(?:config|conf)\.\w+$/.test(file)
    return isSetting && !isKey && !/\bname["']?\s*[:=]\s*["']?$/.test(left)
  }

  #meaningOf(passages: Passages, token: Token, isDocs: boolean): Meaning {
    const { file } = passages
    const { text, left } = token
    const oldFile = this.#moves.backward(file)
    const imported = this.#importPaths.find(
      ({ old }) => text.startsWith(old) && /^(?:$|[/.@])/.test(text.slice(old.length))
    )
    if (imported)
      return { move: imported.move, respelled: imported.now && imported.now + text.slice(imported.old.length) }

    const isWord = !/[./]/.test(text)
    const isPart = BUILDS_PATH.test(left) && passages.isWhole(token)
    if (isWord && (isDocs || (!isPart && BUILDS_PATH.test(left)))) return undefined
    if (!/[\p{L}\p{N}*]/u.test(text) || /^\$?[*{]/.test(text.replace(UNKNOWN_START, ""))) return undefined
    const tries: Tries = text.includes("/") ? AS_SCRIPT : (path) => [path]

    const start = UNKNOWN_START.exec(text)?.[0]
    if (start !== undefined) {
      const isRoute = start === "/" && extensionOf(text) === "" && !/[>})]$|\+ *["'`]$/.test(left)
      if (isRoute && !/\.config\.\w+$|ignore$|CODEOWNERS$/.test(file)) return undefined
      const meaning = this.#above(oldFile, text.slice(start.length), tries, ["", "src", "public"])
      if (typeof meaning !== "object") return meaning
      return { ...meaning, respelled: meaning.respelled && start + meaning.respelled }
    }
    if (text.startsWith("/")) return undefined

    const isLink = isDocs && /\]\(<?$|\]: +$|(?:src|href)=["']$/.test(left)
    const isFromHere = isRelative(text) || isLink || isPart || (!isDocs && !isWord && passages.isWhole(token))
    const mover = isFromHere ? this.#moves.moveOf(oldFile) : undefined
    const here = this.#from(parentOf(oldFile), text, tries, mover && parentOf(file), mover)
    if (typeof here === "object") {
      // A link starts from its file. Any other path that has to leave its folder is given from the top.
      const target = this.#moves.forward(join(parentOf(oldFile), text))
      const fallback = isLink
        ? writtenLike(text, parentOf(file), target)
        : isDocs
          ? writtenLike(text, "", target)
          : undefined
      return { ...here, respelled: here.respelled ?? (target === join(parentOf(oldFile), text) ? undefined : fallback) }
    }
    const isAnchored = isLink || text.startsWith("../")
    const meaning = this.#built(oldFile, text) ?? here ?? (isAnchored ? undefined : this.#above(oldFile, text, tries))
    if (meaning !== undefined || isRelative(text)) return meaning
    const named = isPart ? this.#moves.moves.find(({ from, to }) => baseName(from) === text && from !== to) : undefined
    return named ? { move: named } : isWord ? undefined : this.#ending(text)
  }

  /** Where a file that has changed its folder finds others from its own place. */
  #ownPlaces(passages: Passages): Array<MoveMention> {
    const { file, text } = passages
    const oldFile = this.#moves.backward(file)
    const move = this.#moves.moveOf(oldFile)
    if (!move || !isCode(file) || parentOf(move.from) === parentOf(move.to)) return []
    return [...text.matchAll(OWN_PLACE)].flatMap(({ 0: name, index: start }) => {
      const range = { start, end: start + name.length }
      const { left, right } = passages.around(range)
      const isFollowed = /createRequire\($|new URL\(\s*["'][^"']*["'],\s*$/.test(left) || left.trim() === ""
      const climbs = /\.\.|parents|parent\.parent|dirname\(.*dirname\(/.test(left + right)
      const matters = (move.from === oldFile || climbs) && !(isFollowed && name.endsWith("url"))
      return matters && passages.at(start) !== "docs" ? { ...range, file, move, name, kind: "strings" as const } : []
    })
  }

  /** The paths in one file of the stage, apart from those in the ranges that are `settled`. */
  pathsIn(passages: Passages, settled: ReadonlyArray<Range>): Array<MoveMention> {
    const { file } = passages
    const isMoved = this.#moves.moveOf(this.#moves.backward(file)) !== undefined
    const found = this.#tokensIn(passages, isMoved).flatMap((token): MoveMention | [] => {
      const { start, end, text } = token
      if (!this.#mayBePath(passages, token)) return []
      if (settled.some((range) => range.start < end && start < range.end)) return []
      const passage = passages.at(start)
      if (passage === "code" && builtInLanguageOf(file) !== undefined) return []
      const meaning = this.#meaningOf(passages, token, passage === "docs")
      if (typeof meaning !== "object") return []
      const isThere = (folder: string): boolean =>
        lookUp(this.#stage.project, join(folder, splitPattern(text).fixed), AS_SCRIPT) !== undefined
      if (!this.#stage.origin({ file, start, end }) && foldersAbove(file).some(isThere)) return []
      const respelled = isRecorded(file) ? undefined : meaning.respelled
      return { ...meaning, respelled, file, start, end, kind: passage === "docs" ? "docs" : "strings" }
    })
    return [...found, ...this.#ownPlaces(passages)]
  }

  /**
   * The code that names a moved module by its last name: any in a language whose imports are not read, and a string
   * in a file that imports by computed names.
   */
  namesIn(passages: Passages, isRead: boolean): Array<MoveMention> {
    const { file, text } = passages
    if (!isCode(file) || isConfiguration(file) || (isRead && !/\b(?:import_module|__import__)\(/.test(text))) return []
    return this.#moves.moves.flatMap((move) => {
      const [name, newName] = [moduleNameOf(move.from), moduleNameOf(move.to)]
      const isAlike = (one: string): boolean =>
        isWithin(move.from, one) &&
        builtInLanguageOf(one) === builtInLanguageOf(file) &&
        isCode(one) &&
        !isConfiguration(one)
      const isSame =
        name === newName && (isWithin(move.to, file) || withoutExtension(move.from) === move.to.replace(/\/[^/]*$/, ""))
      const holder = parentOf(withoutExtension(move.from).replace(/\/__init__$/, ""))
      const isInPackage = this.#moves.before.files.has(join(holder, "__init__.py"))
      const isNear =
        !isInPackage ||
        isWithin(holder, file) ||
        [`${baseName(holder)}.`, `${baseName(holder)}"`, `${baseName(holder)}'`].some((one) => text.includes(one))
      if (isSame || !isNear || ![...this.#taken.values()].some((some) => some.some(isAlike))) return []
      return occurrencesOf(name, text, undefined).flatMap((start): MoveMention | [] => {
        const place = { move, file, start, end: start + name.length, respelled: name === newName ? undefined : newName }
        if (!isRead) return passages.at(start) === "code" ? { ...place, kind: "unsure", isTolerated: true } : []
        const dots = /\.*$/.exec(passages.around(place).left)?.[0].length ?? 0
        return passages.isWhole({ start: start - dots, end: place.end }) ? { ...place, kind: "strings" } : []
      })
    })
  }

  /** Whether a manifest above a file names a package, which is then a library even if it is not installed. */
  #isDependency(file: string, language: string, specifier: string): boolean {
    const name = /^(?:@[^/]+\/)?[^/.]+/.exec(specifier)?.[0] ?? ""
    const manifests = [...(LANGUAGES.get(language)?.markers ?? []), "requirements.txt"]
    const listed = new RegExp(`(?:^|["'\\s])${escapeRegex(name)}(?![\\w/.-])`, "im")
    return foldersAbove(file).some((folder) =>
      manifests.some((manifest) => listed.test(this.#moves.before.files.get(join(folder, manifest))?.read() ?? ""))
    )
  }

  /** The imports of `files` that cannot be resolved, and end as a moved path does. */
  unresolved(code: Code, files: ReadonlyArray<string>): Answer<Array<MoveMention>> {
    const { before, backward, moveOf } = this.#moves
    const places = [...this.#taken.values()].flat().flatMap((file) => {
      const stem = `/${withoutExtension(file)}`
      return [stem, ...(FOLDER_ENTRY.test(baseName(stem)) ? [parentOf(stem)] : [])].map((place) => ({ place, file }))
    })
    const byName = groupBy(places, ({ place }) => baseName(place))
    const meantBy = (specifier: string): string | undefined => {
      const tail = specifier.includes("/")
        ? withoutExtension(specifier).replace(/^[^/]*/, "")
        : `/${specifier.replaceAll(".", "/")}`
      // A module in a package is not imported by its last name alone.
      const isInPackage = (place: string): boolean =>
        before.files.has(join("", `${place.slice(0, -tail.length)}/__init__.py`))
      return byName.get(baseName(tail))?.find(({ place }) => place.endsWith(tail) && !isInPackage(place))?.file
    }
    return Effect.gen({ self: this }, function* () {
      const [now, earlier] = [code.modules, code.of(before).modules]
      const found: Array<MoveMention> = []
      for (const { file, imports } of now && earlier ? yield* now.read(files) : []) {
        const some = imports.filter(
          ({ form, specifier }) => form !== "implicit" && !specifier.startsWith(".") && meantBy(specifier)
        )
        const old = (yield* earlier?.resolve(backward(file), some) ?? Effect.succeed([])).map(({ kind }) => kind)
        for (const one of some.filter((_, at) => old[at] === "unknown")) {
          const move = moveOf(meantBy(one.specifier) ?? "")
          const [target] = yield* now?.resolve(file, [one]) ?? Effect.succeed([])
          if (!move || target?.kind !== "unknown" || this.#isDependency(backward(file), code.language, one.specifier))
            continue
          found.push({ move, file, start: one.start, end: one.end, kind: "strings" })
        }
      }
      return found
    })
  }
}
