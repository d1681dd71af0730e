/** The real parsers. They run in the parser process, where each is loaded on first use. */

import type { Diagnostic, Workspace } from "@astral-sh/ruff-wasm-nodejs"
import type { OxcError, ParserOptions } from "oxc-parser"
import type { Document } from "yaml"
import type { LintProblem } from "../lint/linter.ts"
import type { Broken, Source, Verdict } from "../syntax/checker.ts"
import { type Language, languageOf } from "../syntax/languages.ts"
import { findTabError } from "../syntax/python-tabs.ts"
import { Lines } from "../text/lines.ts"

type Parser = (source: Source) => Promise<Verdict>

const PARSES: Verdict = { kind: "parses" }
const UNKNOWN: Verdict = { kind: "unknown" }

const brokenAt = (text: string, offset: number, message: string): Broken => {
  const lines = new Lines(text)
  const index = lines.indexAt(offset)
  return { kind: "broken", line: index + 1, column: offset - lines.start(index) + 1, message }
}

const ruffWith = (select: ReadonlyArray<string>): ((source: Source) => Promise<Array<LintProblem>>) => {
  let workspace: Workspace | undefined
  return async ({ file, text }) => {
    const ruff = (await import("@astral-sh/ruff-wasm-nodejs")).default
    workspace ??= new ruff.Workspace({ lint: { select }, "target-version": "py314" }, ruff.PositionEncoding.Utf16)
    const found: Array<Diagnostic> = workspace.check(text)
    return found
      .map(({ code, message, start_location: at }) => ({
        file,
        line: at.row,
        column: at.column,
        code: code ?? "",
        message
      }))
      .sort((a, b) => a.line - b.line || a.column - b.column)
  }
}

/** Only Pyflakes' rules: they hold whatever the project's style is. */
export const lintPython = ruffWith(["F"])

const pythonErrors = ruffWith([])

const python: Parser = async (source) => {
  const [error] = await pythonErrors(source)
  if (error) return { kind: "broken", line: error.line, column: error.column, message: error.message }
  const offset = findTabError(source.text)
  return offset === undefined
    ? PARSES
    : brokenAt(source.text, offset, "Inconsistent use of tabs and spaces in indentation")
}

const toml: Parser = async ({ text }) => {
  const { parse, TomlError } = await import("smol-toml")
  try {
    parse(text, { integersAsBigInt: "asNeeded", maxDepth: Infinity })
    return PARSES
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    return { kind: "broken", line: error.line, column: error.column, message: error.message.split("\n")[0] ?? "" }
  }
}

const json: Parser = async ({ text }) => {
  const { printParseErrorCode, visit } = await import("jsonc-parser")
  let broken: Broken | undefined
  const words = (name: string): string => name.replace(/\B[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
  visit(
    text,
    { onError: (code, offset) => (broken ??= brokenAt(text, offset, words(printParseErrorCode(code)))) },
    { allowTrailingComma: true }
  )
  return broken ?? PARSES
}

let rawTransfer = true

/** Raw transfer is five times as fast, but reserves gigabytes of address space, which not every system grants. */
const scriptErrors = async (file: string, text: string, options: ParserOptions): Promise<Array<OxcError>> => {
  const { parseSync } = await import("oxc-parser")
  try {
    return parseSync(file, text, { ...options, rawTransfer }).errors
  } catch {
    rawTransfer = false
    return parseSync(file, text, options).errors
  }
}

/** A name does not say whether a script is a module, nor whether JavaScript holds JSX: any reading that parses will do. */
const script: Parser = async ({ file, text }) => {
  const lang = languageOf(file) === "javascript" ? "jsx" : undefined
  const readings: Array<ParserOptions["sourceType"]> = /\.m[jt]s$/i.test(file) ? ["module"] : ["module", "commonjs"]
  const offsetOf = (error: OxcError): number => Math.max(0, ...error.labels.map(({ start }) => start))
  let furthest: OxcError | undefined
  for (const sourceType of readings) {
    const [error] = await scriptErrors(file.toLowerCase(), text, { lang, sourceType })
    if (error === undefined) return PARSES
    if (furthest === undefined || offsetOf(error) > offsetOf(furthest)) furthest = error
  }
  return furthest ? brokenAt(text, offsetOf(furthest), furthest.message) : UNKNOWN
}

const yaml: Parser = async ({ text }) => {
  const { isScalar, parseAllDocuments, visit } = await import("yaml")
  // The library's own check for duplicate keys is quadratic, and it looks at aliases only when values are made.
  const badName = (document: Document): Broken | undefined => {
    let broken: Broken | undefined
    const anchors = new Set<string | undefined>()
    visit(document, {
      Value: (_, { anchor }) => void anchors.add(anchor),
      Alias: (_, { source, range }) => {
        if (!anchors.has(source))
          broken ??= brokenAt(text, range?.[0] ?? 0, `No anchor &${source} comes before this alias`)
      },
      Map: (_, { items, anchor }) => {
        anchors.add(anchor)
        const seen = new Set<unknown>()
        for (const { key } of items) {
          if (!isScalar(key) || key.source === "<<") continue
          if (seen.has(key.value)) broken ??= brokenAt(text, key.range?.[0] ?? 0, "Map keys must be unique")
          seen.add(key.value)
        }
      }
    })
    return broken
  }
  for (const document of parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, intAsBigInt: true })) {
    if (document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return UNKNOWN
    const [error] = document.errors
    const broken = error ? brokenAt(text, error.pos[0], error.message) : badName(document)
    if (broken) return broken
  }
  return PARSES
}

const PARSERS: Record<Language, Parser> = { python, toml, json, javascript: script, typescript: script, yaml }

export const parse: Parser = (source) => {
  const language = languageOf(source.file)
  return language === undefined ? Promise.resolve(UNKNOWN) : PARSERS[language](source)
}
