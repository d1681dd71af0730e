/** JSON in its three forms: strict, with comments, and one value a line. */
import { printParseErrorCode, visit } from "jsonc-parser"
import {
  type Fault,
  faultAt,
  malformed,
  PARSES,
  type ParseResult,
  type Source,
  wellFormed
} from "../../syntax/checker.ts"
import { isJsonWithComments, isStrictJson } from "../../syntax/languages.ts"
import { isBlank, Lines } from "../../text/lines.ts"
import { MAX_FAULTS } from "./load.ts"
import { notebookFaults } from "./notebook.ts"

/** Where JSON has no comments, people repeat keys such as "//" and "_comment" in their place. */
const COMMENT_KEY = /^(?:\/\/|#|[_$]+comment|$)/i

interface Findings {
  /** The first place that no JSON reader takes. */
  error?: Fault
  /** The first comment or trailing comma. */
  extension?: Fault
  readonly duplicates: Array<Fault>
}

const inspect = (text: string): Findings => {
  const found: Findings = { duplicates: [] }
  const objects: Array<Set<string>> = []
  let lines: Lines | undefined
  let lastComma: number | undefined
  const at = (offset: number, message: string): Fault => faultAt((lines ??= new Lines(text)), offset, message)
  const onValue = (): void => {
    lastComma = undefined
  }
  const onEnd = (): void => {
    if (lastComma !== undefined) found.extension ??= at(lastComma, "Strict JSON has no trailing commas")
    lastComma = undefined
  }
  visit(
    text,
    {
      onError: (code, offset) => {
        const words = printParseErrorCode(code).replace(/\B[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
        found.error ??= at(offset, words)
      },
      onComment: (offset) => void (found.extension ??= at(offset, "Strict JSON has no comments")),
      onSeparator: (_, offset) => void (lastComma = offset),
      onLiteralValue: onValue,
      onArrayBegin: onValue,
      onArrayEnd: onEnd,
      onObjectBegin: () => {
        onValue()
        objects.push(new Set())
      },
      onObjectEnd: () => {
        onEnd()
        objects.pop()
      },
      onObjectProperty: (key, offset) => {
        const keys = objects.at(-1)
        if (keys?.has(key) && !COMMENT_KEY.test(key) && found.duplicates.length < MAX_FAULTS) {
          found.duplicates.push(
            at(offset, `The key ${JSON.stringify(key)} is in this object twice, and only the last counts`)
          )
        }
        keys?.add(key)
      }
    },
    { allowTrailingComma: true }
  )
  return found
}

const isJsonLines = (text: string): boolean => {
  const records = text.split("\n").filter((line) => !isBlank(line))
  return records.length > 1 && records.every((record) => inspect(record).error === undefined)
}

export const parseJson = ({ file, text }: Source): ParseResult => {
  const { error, extension, duplicates } = inspect(text)
  const isStrict = isStrictJson(file)
  if (error) return !isStrict && !isJsonWithComments(file) && isJsonLines(text) ? PARSES : malformed(error)
  if (isStrict) {
    const missing = /\.ipynb$/i.test(file) ? notebookFaults(text) : []
    return wellFormed([...(extension ? [extension] : []), ...duplicates, ...missing])
  }
  if (duplicates.length > 0 || extension === undefined || isJsonWithComments(file)) return wellFormed(duplicates)
  // Nothing says what reads this file. One message for both forms lets a file that has either gain the other.
  return { kind: "doubtful", faults: [{ ...extension, message: "Strict JSON has no comments or trailing commas" }] }
}
