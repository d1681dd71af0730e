/** What may be a name, and where one stands in a text. */
import { quoted } from "../model/names.ts"

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/))

const RESERVED = new Map([
  [
    "typescript",
    words(`arguments await break case catch class const continue debugger default delete do else enum eval export
      extends false finally for function if implements import in instanceof interface let new null package private
      protected public return static super switch this throw true try typeof undefined var void while with yield`)
  ],
  [
    "python",
    words(`False None True and as assert async await break class continue def del elif else except finally for from
      global if import in is lambda nonlocal not or pass raise return try while with yield`)
  ],
  [
    "go",
    words(`_ break case chan const continue default defer else fallthrough for func go goto if import interface map
      package range return select struct switch type var`)
  ],
  [
    "rust",
    words(`_ Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match
      mod move mut pub ref return self static struct super trait true type unsafe use where while`)
  ]
])

const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}*$/u
const SCRIPT_IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u
/** A declared server's language may allow more, such as Ruby's `empty?`, and the server judges the rest. */
const ANY_IDENTIFIER = /^[^\s\d.,;(){}[\]"`][^\s.,;(){}[\]"`]*$/u

/** Why `name` cannot be declared, if it cannot. In JavaScript a member may have a reserved word for its name. */
export const faultOfName = (language: string, name: string, isMember: boolean): string | undefined => {
  const reserved = RESERVED.get(language)
  const isScript = language === "typescript"
  const form = isScript ? SCRIPT_IDENTIFIER : reserved ? IDENTIFIER : ANY_IDENTIFIER
  if (!form.test(name)) return `${quoted(name)} is not an identifier.`
  const isReserved = isScript && isMember ? name === "constructor" : reserved?.has(name)
  return isReserved ? `${quoted(name)} is a reserved word.` : undefined
}

export const wordsOf = (text: string): Array<string> => text.match(/[\p{ID_Continue}$]+/gu) ?? []

const INSIDE_WORD = /(?<=\p{ID_Continue})\p{ID_Continue}/uy
const INSIDE_SCRIPT_WORD = /(?<=[\p{ID_Continue}$])[\p{ID_Continue}$]/uy

/** The offsets at which `name` stands as a word, in a text of `language`. */
export const occurrencesOf = (name: string, text: string, language: string | undefined): Array<number> => {
  const inside = language === "typescript" ? INSIDE_SCRIPT_WORD : INSIDE_WORD
  const isBoundary = (offset: number): boolean => {
    inside.lastIndex = offset
    return !inside.test(text)
  }
  const found: Array<number> = []
  for (let at = text.indexOf(name); at >= 0 && name !== ""; at = text.indexOf(name, at + 1)) {
    if (isBoundary(at) && isBoundary(at + name.length)) found.push(at)
  }
  return found
}
