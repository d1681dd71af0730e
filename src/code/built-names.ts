/**
 * Names that a program builds and looks up as it runs, as `getattr(self, "visit_" + type(node).__name__)` does. That
 * ties `visit_Leaf` to `Leaf`, and no compiler sees it.
 */
import * as Effect from "effect/Effect"
import type { Range } from "../text/offsets.ts"
import type { Answer, Code, Use, Uses, UsesQuery } from "./code.ts"
import { occurrencesOf, wordsOf } from "./names.ts"
import { Passages } from "./passages.ts"
import { perVersion } from "./project.ts"

/** What stands before and after the part of a name that is computed. */
interface Pattern {
  readonly head: string
  readonly tail: string
}

/** A string that a name is built from. */
interface Builder extends Pattern, Range {
  readonly file: string
  /** The class in whose own instances the name is looked up. */
  readonly owner: string | undefined
}

const BUILDERS = [
  /(["'`])(?<head>\w*)(?:\$?\{[^{}\n]*\}|%s)(?<tail>\w*)\1/g,
  /(["'])(?<head>\w+)\1\s*\+(?:[^+"'\n,]+\+\s*\1(?<tail>\w+)\1)?/g,
  /(?<!["']\s*\+[^+"'\n,]+)\+\s*(["'])(?<tail>\w+)\1/g
]

/** The end of the code that leads up to the name in a lookup, with the object that is asked. */
const LOOKUP =
  /(?:(?:\b(?:get|has|set)attr|Reflect\.(?:get|has))\(\s*(?<object>(?:[^(),]|\([^()]*\))+),|(?<indexed>\bthis(?: as \w+\))?|(?:globals|locals|vars)\([^()]*\)|__dict__)(?:(?:\?\.)?\[|\.get\()|MethodByName\((?:fmt\.Sprintf\()?|(?<any>[\w)](?:\?\.)?\[))\s*f?$/

const lookupAt = (text: string, { start, end }: Range): RegExpExecArray | undefined => {
  const lookup = LOOKUP.exec(text.slice(Math.max(0, start - 100), start)) ?? undefined
  // Any other index is taken for data, unless its value is called.
  return lookup?.groups?.["any"] && !/^[^\]\n]*\](?:\?\.)?\(/.test(text.slice(end, end + 200)) ? undefined : lookup
}

/** The lookup that takes a string, at once or by way of a variable. */
const lookupOf = (text: string, range: Range): RegExpExecArray | undefined => {
  const variable =
    /(\w+)(?:\s*:\s*\w+)?\s*:?=\s*\(?\s*f?$/.exec(text.slice(Math.max(0, range.start - 100), range.start))?.[1] ?? ""
  const reads = occurrencesOf(variable, text.slice(range.end, range.end + 2000), undefined).map((at) => ({
    start: range.end + at,
    end: range.end + at + variable.length
  }))
  return [range, ...reads].map((place) => lookupAt(text, place)).find(Boolean)
}

const CLASS_HEADER = /^[ \t]*(?:(?:export|default|abstract)\s+)*class\s+(\w+)(?=([^:{]*))/gm

/** A line of a docstring may start with "class" too. */
const headersIn = (passages: Passages): Array<RegExpExecArray> =>
  [...passages.text.matchAll(CLASS_HEADER)].filter(({ index }) => passages.at(index) === "code")

const buildersIn = perVersion((text, file): Array<Builder> => {
  const passages = new Passages(file, text)
  return BUILDERS.flatMap((form) => [...text.matchAll(form)]).flatMap(({ 0: whole, index, groups }) => {
    const { head = "", tail = "" } = groups ?? {}
    const operand = whole.startsWith("+")
      ? (/[\w.]*(?:\([^()]*\)[\w.]*)*\s*$/.exec(text.slice(Math.max(0, index - 80), index))?.[0] ?? "")
      : ""
    const range = { start: index - operand.length, end: index + whole.length }
    const lookup = /\p{L}{2}/u.test(head + tail) ? lookupOf(text, range) : undefined
    if (lookup === undefined || passages.at(index) === "docs") return []
    const { object = "", indexed = "" } = lookup.groups ?? {}
    const isOwn = /^(?:self|cls|this)\b(?!\.)/.test(object + indexed)
    const owner = isOwn ? headersIn(passages).findLast((header) => header.index < index)?.[1] : undefined
    return { file, ...range, head, tail, owner }
  })
})

/** The words, one of which a file holds if it builds a name by `pattern`. */
const cluesTo = ({ head, tail }: Pattern): Array<string> =>
  [`"`, "'", "`"].map((quote) => (head ? quote + head : tail + quote))

/** The ways to read a name as a fixed part and a computed one. */
const patternsOf = (name: string): Array<Pattern> =>
  Array.from(name.matchAll(/(?<=[^_]_)|(?<=[^_])(?=_)|(?<=[\p{Ll}\d])(?=\p{Lu})/gu), ({ index }) => [
    { head: name.slice(0, index), tail: "" },
    { head: "", tail: name.slice(index) }
  ]).flat()

const computedPart = ({ head, tail }: Pattern, word: string): string =>
  word.startsWith(head) && word.endsWith(tail) ? word.slice(head.length, word.length - tail.length) : ""

/** A program may change the case of a name before it builds on it. */
const SPELLINGS: ReadonlyArray<(name: string) => string> = [
  (name) => name,
  (name) => name.toLowerCase(),
  (name) => name.charAt(0).toUpperCase() + name.slice(1),
  (name) => name.replaceAll(/(?<=[\p{Ll}\d])(?=\p{Lu})/gu, "_").toLowerCase()
]

/** The files that declare a class, its heirs or their bases, by the text of their headers. */
const familyFiles = Effect.fnUntraced(function* ({ project }: Code, owner: string) {
  const headers = new Map<string, Array<{ readonly name: string; readonly bases: ReadonlyArray<string> }>>()
  const family = new Set([owner])
  for (const isUpward of [false, true]) {
    for (let size = 0; size < family.size;) {
      size = family.size
      for (const file of (yield* project.holding([...family])).filter((one) => !headers.has(one))) {
        const all = headersIn(new Passages(file, project.read(file) ?? ""))
        headers.set(
          file,
          Array.from(all, ([, name = "", bases = ""]) => ({ name, bases: wordsOf(bases) }))
        )
      }
      const declared = new Set([...headers.values()].flat().map(({ name }) => name))
      for (const { name, bases } of [...headers.values()].flat()) {
        if (!isUpward && bases.some((base) => family.has(base) && declared.has(base))) family.add(name)
        if (isUpward && family.has(name)) for (const base of bases) family.add(base)
      }
    }
  }
  return new Set([...headers].flatMap(([file, all]) => (all.some(({ name }) => family.has(name)) ? file : [])))
})

/** The names that are built from this one, and the strings that this one may be built from. All are unsure. */
export const findBuiltNames = Effect.fnUntraced(function* (
  code: Code,
  { name, newName, keepsName }: UsesQuery,
  found: Uses,
  others: ReadonlyArray<UsesQuery>
): Effect.fn.Return<Array<Use>, Effect.Error<Answer<never>>> {
  const { project, language } = code
  const sources = new Set(yield* code.files)
  const holding = (words: ReadonlyArray<string>) =>
    Effect.map(project.holding([...new Set(words)]), (files) =>
      files.filter((file) => sources.has(file) && project.surelyHolds(file))
    )
  const patterns = patternsOf(name)
  // Every lookup that is not an index holds one of these words, and the index needs a call after it.
  const lookups =
    language === "typescript"
      ? ["`]", "this[", "](", "]?.(", "any)[", "Reflect."]
      : ["attr(", "globals(", "locals(", "vars(", "__dict__", "MethodByName("]
  const builders = (yield* holding([...lookups, ...patterns.flatMap(cluesTo)])).flatMap((file) =>
    buildersIn(project, file)
  )

  const uses: Array<Use> = []
  for (const builder of builders) {
    const { file, start, end, head, tail, owner } = builder
    const part = computedPart(builder, name)
    if (part === "" || (owner !== undefined && found.isMember === false)) continue
    const isRenamedToo = (other: UsesQuery): boolean =>
      SPELLINGS.some((spell) => spell(other.name) === part && head + spell(other.newName ?? "") + tail === newName)
    if (others.some(isRenamedToo)) continue
    const family = owner === undefined ? undefined : yield* familyFiles(code, owner)
    if (found.uses.some((use) => use.kind === "use" && (family?.has(use.file) ?? true))) {
      uses.push({ file, start, end, kind: "unsure" })
    }
  }

  // `visit_Leaf` depends on what `Leaf` is called, but is no call of it.
  if (keepsName) return uses
  const built = new Map<string, string | undefined>()
  for (const { head, tail } of builders) {
    for (const spell of SPELLINGS.toReversed())
      built.set(head + spell(name) + tail, newName && head + spell(newName) + tail)
  }
  for (const file of yield* holding([...built.keys()])) {
    const passages = new Passages(file, project.read(file) ?? "")
    for (const [word, respelled] of built) {
      for (const start of occurrencesOf(word, passages.text, language).filter((at) => passages.at(at) === "code")) {
        uses.push({ file, start, end: start + word.length, kind: "unsure", respelled })
      }
    }
  }
  return uses
})
