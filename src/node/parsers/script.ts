/** JavaScript, TypeScript and the scripts of components, by oxc. */
import type { OxcError, ParseResult as OxcResult, ParserOptions } from "oxc-parser"
import {
  type Fault,
  faultAt,
  malformed,
  PARSES,
  type ParseResult,
  type Source,
  wellFormed
} from "../../syntax/checker.ts"
import { scriptsOf } from "../../syntax/components.ts"
import { isQtTranslation } from "../../syntax/dialects.ts"
import { languageOf } from "../../syntax/languages.ts"
import { Lines } from "../../text/lines.ts"
import { loadOxc } from "./load.ts"
import { repeatedDefinitions } from "./repeated-definitions.ts"

let rawTransfer = true

/** Raw transfer is five times as fast, but reserves gigabytes of address space, which not every system grants. */
const runOxc = async ({ file, text }: Source, options: ParserOptions): Promise<OxcResult> => {
  const { parseSync } = await loadOxc()
  try {
    return parseSync(file.toLowerCase(), text, { rawTransfer, ...options })
  } catch {
    rawTransfer = false
    return parseSync(file.toLowerCase(), text, options)
  }
}

const faultsOf = (text: string, errors: ReadonlyArray<OxcError>): Array<Fault> => {
  if (errors.length === 0) return []
  const lines = new Lines(text)
  return errors.map(({ labels, message }) => faultAt(lines, Math.max(0, ...labels.map(({ start }) => start)), message))
}

/** Most names do not say whether a file is a module, so it may parse as any of these. */
const sourceTypesOf = (file: string): Array<ParserOptions["sourceType"]> => {
  if (/\.m[jt]s$/i.test(file)) return ["module"]
  if (/\.cjs$/i.test(file)) return ["commonjs"]
  return ["module", languageOf(file) === "javascript" ? "commonjs" : "script"]
}

const parseAs = async (source: Source, choices: ReadonlyArray<ParserOptions>): Promise<ParseResult> => {
  const failures: Array<{ readonly options: ParserOptions; readonly faults: Array<Fault> }> = []
  for (const options of choices) {
    const parsed = await runOxc(source, { showSemanticErrors: true, ...options })
    const { errors } = parsed
    const faults = [
      ...faultsOf(source.text, errors),
      ...(options.lang === "jsx" ? [] : await repeatedDefinitions(source.text, parsed.program))
    ]
    if (errors.length === 0) return wellFormed(faults)
    failures.push({ options, faults })
  }
  let furthest: Fault | undefined
  for (const { options, faults } of failures.toSorted((a, b) => a.faults.length - b.faults.length)) {
    const [fault] = faultsOf(source.text, (await runOxc(source, options)).errors)
    if (fault === undefined) return wellFormed(faults)
    if (furthest === undefined || fault.line > furthest.line) furthest = fault
  }
  return furthest ? malformed(furthest) : PARSES
}

export const parseScript = async (source: Source): Promise<ParseResult> => {
  if (isQtTranslation(source)) return { kind: "unknown" }
  const lang = languageOf(source.file) === "javascript" ? "jsx" : undefined
  return parseAs(
    source,
    sourceTypesOf(source.file).map((sourceType) => ({ lang, sourceType }))
  )
}

export const parseComponent = async ({ file, text }: Source): Promise<ParseResult> => {
  const faults: Array<Fault> = []
  for (const { start, end, lang } of scriptsOf(text)) {
    if (end === undefined) return malformed(faultAt(new Lines(text), start, "This <script> is never closed"))
    // Blanks stand for the markup above, so that positions are those of the whole file.
    const script = text.slice(0, start).replace(/[^\n]/g, " ") + text.slice(start, end)
    const result = await parseAs({ file, text: script }, [{ lang, sourceType: "module" }])
    if (result.kind !== "broken") continue
    if (result.faults === undefined) return result
    // A script may export a name that the component's other script, or its markup, declares.
    faults.push(...result.faults.filter(({ message }) => !/^Export .* is not defined/.test(message)))
  }
  return wellFormed(faults)
}
