/**
 * Every place that may mean a declaration. To what its compiler says this adds what no compiler reads: exact references,
 * names that are built as the code runs, notebooks, data, configuration and prose.
 */
import * as Effect from "effect/Effect"
import { isNotebook } from "../data/notebook/notebook.ts"
import { searchedPassages } from "../data/notebook/passages.ts"
import { isCode } from "../model/file-kinds.ts"
import { groupBy } from "../model/group.ts"
import type { LeftoverKind } from "../model/leftover.ts"
import { baseName } from "../model/plan.ts"
import { Lines } from "../text/lines.ts"
import type { Range } from "../text/offsets.ts"
import { findBuiltNames } from "./built-names.ts"
import type { Answer, Code, Use, UseKind, Uses, UsesQuery } from "./code.ts"
import { isEntryPoint } from "./dotted-names.ts"
import { builtInLanguageOf } from "./languages.ts"
import type { Mention } from "./leftovers.ts"
import { occurrencesOf } from "./names.ts"
import { isConfiguration, isRecorded, type Passage, Passages } from "./passages.ts"
import { keyOf, passagesIn } from "./places.ts"
import { perShape, type Project } from "./project.ts"

const LEFTOVER_KINDS: Readonly<Record<Exclude<UseKind, "use">, LeftoverKind>> = {
  unsure: "unsure",
  string: "strings",
  comment: "docs"
}

/** Those of `uses` that are no sure ones. */
export const mentionsAmong = (uses: ReadonlyArray<Use>): Array<Mention> =>
  uses.flatMap((use) => (use.kind === "use" ? [] : { ...use, kind: LEFTOVER_KINDS[use.kind] }))

/** What a word is by its surroundings alone, where `asCode` is its class outside strings and comments. */
export const kindOfPassage = (passage: Passage, asCode: UseKind | undefined): UseKind | undefined =>
  passage === "code" ? asCode : passage === "docs" ? "comment" : "string"

/** As `occurrencesOf`, but also after an escape, as in "first\nname". */
const wordsIn = (name: string, text: string): Array<number> =>
  occurrencesOf(name, text.replaceAll(/\\[nrt]/g, "  "), undefined)

type Classed = readonly [start: number, kind: UseKind | undefined]

/** The words in a source file that its front end takes for the end of a longer one. */
const afterEscapes = (project: Project, file: string, name: string): Array<Classed> => {
  const passages = passagesIn(project, file)
  const { text } = passages
  const starts = ["n", "r", "t"].some((letter) => text.includes(`\\${letter}${name}`)) ? wordsIn(name, text) : []
  return starts.filter((at) => text[at - 2] === "\\").map((at) => [at, kindOfPassage(passages.at(at), undefined)])
}

const inNotebook = (code: Code, file: string, name: string, { isMember }: Uses): Array<Classed> => {
  const cells = searchedPassages(file, new Lines(passagesIn(code.project, file).text))
  const texts = cells.map(({ lines }) => lines.text)
  // A module's name reaches a notebook only through an import.
  const mayReach = isMember !== false || texts.some((text) => /\bimport\b|^%run\b/m.test(text))
  return cells.flatMap(({ lines: { text }, language, offsetInFile }) => {
    const passages = new Passages(language, text)
    const asCode = mayReach && builtInLanguageOf(language) === code.language ? "unsure" : undefined
    return wordsIn(name, text).map((at): Classed => [offsetInFile(at), kindOfPassage(passages.at(at), asCode)])
  })
}

const inOtherFile = (code: Code, file: string, name: string, found: Uses): Array<Classed> => {
  if (isNotebook(file)) return inNotebook(code, file, name, found)
  const passages = passagesIn(code.project, file)
  const starts = wordsIn(name, passages.text)
  const around = (start: number) => passages.around({ start, end: start + name.length })
  const isImported = (start: number): boolean => around(start).left.startsWith("import ")
  if (file.endsWith(".mdx") && code.language === "typescript" && starts.some(isImported)) {
    return starts.map((at) => [at, isImported(at) || /(?:<\/?|\{\s*)$/.test(around(at).left) ? "unsure" : "comment"])
  }
  // An identifier of another language is another thing, but a shell's words are text.
  const asCode = /\.(?:sh|bash|zsh|ps1)$/.test(file) ? "string" : undefined
  return starts.map((start) => [start, kindOfPassage(passages.at(start), asCode)])
}

const fileNames = perShape((project) => new Set(Array.from(project.files.keys(), baseName)))

/** Whether a word is part of a URL, a route or a file's path, which a declaration's new name does not change. */
const isInPath = (project: Project, passages: Passages, range: Range): boolean => {
  const { left, right } = passages.around(range)
  const head = /[\w./:@~-]*$/.exec(left)?.[0] ?? ""
  const token = head + passages.text.slice(range.start, range.end) + (/^[\w./-]*\w/.exec(right)?.[0] ?? "")
  const isRooted = /^(?:\.{0,2}|~)\/(?!\/)|:\/\//.test(head) && !/<\/$|[=(]\s*\/$/.test(left)
  return isRooted || (/\.\w+$/.test(token) && fileNames(project).has(baseName(token)))
}

/** The dotted name that a word is a later part of, such as "shop.cart:Cart.total", with its parts up to that word. */
const dottedNameAt = (passages: Passages, { start, end }: Range) => {
  const { left, right } = passages.around({ start, end })
  const head = /(?:\p{ID_Continue}+[.:])+$/u.exec(left)?.[0]
  if (head === undefined) return undefined
  const tail = /^(?:\.\p{ID_Continue}+)*/u.exec(right)?.[0] ?? ""
  return {
    start: start - head.length,
    end: end + tail.length,
    parts: passages.text.slice(start - head.length, end).split(/[.:]/)
  }
}

/** A string or a comment as it is finally classed: an exact reference is a use, and what names another thing is left out. */
const reclassed = Effect.fnUntraced(function* (project: Project, { isMeantBy }: Uses, use: Use) {
  const { file } = use
  const passages = passagesIn(project, file)
  if (isInPath(project, passages, use)) return []
  const dotted = isMeantBy && dottedNameAt(passages, use)
  const isMeant = dotted && (yield* isMeantBy(file, dotted.parts))
  if (isMeant === false) return []
  if (isRecorded(file) && !isNotebook(file)) return [{ ...use, respelled: undefined }]
  const isExact =
    isMeant &&
    use.kind === "string" &&
    (isCode(file) || isConfiguration(file)) &&
    (passages.isWhole(dotted) || isEntryPoint(passages, dotted))
  return [isExact ? { ...use, kind: "use" as const } : use]
})

/** The strings that are no import's specifier. */
const outsideImports = Effect.fnUntraced(function* ({ modules }: Code, uses: ReadonlyArray<Use>) {
  const files = new Set(uses.flatMap(({ file, kind }) => (kind === "string" ? file : [])))
  const byFile = groupBy(modules && files.size > 0 ? yield* modules.read([...files]) : [], ({ file }) => file)
  return uses.filter(
    ({ file, kind, start, end }) =>
      kind !== "string" ||
      !byFile.get(file)?.[0].imports.some((one) => one.form !== "implicit" && one.start <= start && end <= one.end)
  )
})

/** `found` is what `code` gives for `query`. `others` are the batch's other renames. */
export const allUses = Effect.fnUntraced(function* (
  code: Code,
  query: UsesQuery,
  found: Uses,
  others: ReadonlyArray<UsesQuery> = []
): Effect.fn.Return<Array<Use>, Effect.Error<Answer<never>>> {
  const { project } = code
  const { name, newName } = query
  const holders = found.isLocal ? [] : yield* project.holding([name])
  const sources = new Set(holders.length > 0 ? yield* code.files : [])
  const known = new Set(found.uses.map(keyOf))
  const elsewhere = holders.flatMap((file) =>
    (sources.has(file) || file === query.file
      ? afterEscapes(project, file, name)
      : inOtherFile(code, file, name, found)
    ).flatMap(([start, kind]): Array<Use> =>
      kind && !known.has(keyOf({ file, start }))
        ? [{ file, start, end: start + name.length, kind, respelled: newName }]
        : []
    )
  )
  const uses = found.isLocal ? [] : yield* findBuiltNames(code, query, found, others)
  for (const use of [...(yield* outsideImports(code, found.uses)), ...elsewhere]) {
    uses.push(...(use.kind === "use" || use.kind === "unsure" ? [use] : yield* reclassed(project, found, use)))
  }
  return uses
})
