/** What the text around a name in TypeScript or JavaScript looks like. It only decides what to ask the server next. */
import { groupBy, lowerBound } from "../../model/group.ts"
import { lineStart } from "../../text/offsets.ts"
import { lineBefore, type Occurrence } from "./search.ts"

/** No list of imports or keys is longer. */
const REACH = 20_000

/** The code around the innermost braces that hold an occurrence, if they hold no others. */
const aroundBraces = ({ document: { text }, start }: Occurrence): { before: string; after: string } => {
  const open = text.lastIndexOf("{", start)
  const close = text.indexOf("}", start)
  const isInside = open >= 0 && close >= 0 && start - open < REACH && text.indexOf("}", open) === close
  return isInside
    ? { before: text.slice(Math.max(0, open - 100), open), after: text.slice(close + 1, close + 100) }
    : { before: "", after: "" }
}

export const isImported = (at: Occurrence): boolean => /^\s*from\s*["']/.test(aroundBraces(at).after)
export const isDestructured = (at: Occurrence): boolean =>
  /^\s*(?:=(?![=>])|[:)])/.test(aroundBraces(at).after) &&
  /^[\w$]+\s*[,}=]/.test(at.document.text.slice(at.start, at.start + 200))
export const isRequired = (at: Occurrence): boolean =>
  /^\s*=\s*(?:require|await\s+import)\s*\(/.test(aroundBraces(at).after)
export const isCommonJsExport = (at: Occurrence): boolean => /\bmodule\.exports\s*=\s*$/.test(aroundBraces(at).before)

const textBefore = ({ document, start }: Occurrence): string => document.text.slice(Math.max(0, start - 20), start)
export const isDefaultImport = (at: Occurrence): boolean => /\bimport\s+(?:type\s+)?$/.test(textBefore(at))
export const isAlias = (at: Occurrence): boolean =>
  /\bas\s+$/.test(textBefore(at)) && /\b(?:im|ex)port\s+(?:type\s+)?$/.test(aroundBraces(at).before)
export const isAccessed = (at: Occurrence): boolean => /[."']$/.test(textBefore(at))
/** It follows a dot and is not assigned to, which in JavaScript would declare it. */
export const isMemberRead = (at: Occurrence): boolean =>
  /(?<!\.)\.$/.test(textBefore(at)) &&
  !/^[\p{ID_Continue}$]+\s*(?:\?\?|\|\|)?=(?!=)/u.test(at.document.text.slice(at.start, at.start + 200))
export const isVariable = (at: Occurrence): boolean =>
  /\b(?:const|let|var|function\*?|class|enum|interface|type|namespace)\s+$/.test(textBefore(at))

/** The name is the whole of a string. */
export const isQuoted = ({ document: { text }, start }: Occurrence, name: string): boolean =>
  /["'`]/.test(text[start - 1] ?? "") && text[start - 1] === text[start + name.length]

/** It is declared by a statement that starts its line. */
export const isTopLevel = (at: Occurrence): boolean =>
  /^(?:(?:export|declare|abstract|async) )*(?:const|let|var|function|class|enum|interface|type|namespace) $/.test(
    lineBefore(at)
  )

/** It is a key of a type that is written out on one line, as in `T extends { name: 1 }`. */
export const isInTypePattern = ({ document: { text }, start }: Occurrence): boolean =>
  /(?:\btype [\w$]+.*=|\bextends) *\{[^(]*$/.test(text.slice(Math.max(lineStart(text, start), start - 200), start))

/** It is declared with a question mark. */
export const isOptional = ({ document: { text }, start }: Occurrence, name: string): boolean =>
  /^["']?\?\s*[:(<]/.test(text.slice(start + name.length, start + name.length + 10))

const STATEMENT =
  /^(?:(?:export|default|declare|abstract|async) )*(?:(class|interface|type|enum|namespace)|const|let|var|function\*?) ([\p{ID_Continue}$]+)/gmu
const EXPORTS_LATER = /^export\s*(?:(?:type\s*)?\{|default\b|=)/m

/** What is declared by the last statement that starts its line before each of them, if other files can name that. */
export const holdersOf = (occurrences: ReadonlyArray<Occurrence>): Array<{ name: string; isType: boolean }> =>
  [...groupBy(occurrences, ({ document }) => document)].flatMap(([{ text }, own]) => {
    const statements = [...text.matchAll(STATEMENT)]
    const mayShareAll = !/^(?:im|ex)port /m.test(text) || EXPORTS_LATER.test(text)
    return own.flatMap(({ start }) => {
      const [statement = "", keyword, name] = statements[lowerBound(statements, ({ index }) => index, start) - 1] ?? []
      return name && (mayShareAll || statement.startsWith("export")) ? { name, isType: keyword !== undefined } : []
    })
  })

/** The last class that starts before it has a base that is passed in or computed, and so may be any. */
export const isInMixin = ({ document: { text }, start }: Occurrence): boolean => {
  const header = [...text.slice(Math.max(0, start - REACH), start).matchAll(/^.*\bclass\b.*/gm)].at(-1)?.[0] ?? ""
  return /(?:^|=>|\breturn)\s*class\s+extends\b|\breturn class\b.*\bextends\b|\bextends\s+[\w$.]+\(/.test(header)
}
