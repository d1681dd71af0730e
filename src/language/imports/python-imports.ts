/** The import statements of Python files. */
import * as Effect from "effect/Effect"
import { type AstGrepError, byKind, type Range, scan } from "../../syntax/ast-grep.ts"
import type { Source } from "./snapshot.ts"

/** One item after `import`. The range holds its `as` too. */
export interface ImportedName extends Range {
  readonly name: string
  readonly nameEnd: number
  readonly alias: string | undefined
}

export interface PythonImport extends Range {
  /** What stands after `from`, with its dots. */
  readonly from: (Range & { readonly name: string }) | undefined
  readonly names: ReadonlyArray<ImportedName>
}

export interface PythonSource extends Source {
  readonly imports: ReadonlyArray<PythonImport>
}

const FROM = /^from\s*(\S.*?)\s*\bimport\b/ds
const ITEM = /(\*|\p{ID_Continue}+(?:\s*\.\s*\p{ID_Continue}+)*)(?:\s+as\s+(\p{ID_Continue}+))?/gu

const withoutSpaces = (text: string): string => text.replace(/\s/g, "")

const statementAt = (text: string, { start, end }: Range): PythonImport => {
  const code = text.slice(start, end).replace(/#.*|\\/g, (blanked) => " ".repeat(blanked.length))
  const head = FROM.exec(code)
  const [moduleStart = 0, moduleEnd = 0] = head?.indices?.[1] ?? []
  const listStart = head?.[0].length ?? "import".length
  const names = [...code.slice(listStart).matchAll(ITEM)].map(({ index, 0: whole, 1: name = "", 2: alias }) => {
    const at = start + listStart + index
    return { start: at, end: at + whole.length, nameEnd: at + name.length, name: withoutSpaces(name), alias }
  })
  const from = head && { start: start + moduleStart, end: start + moduleEnd, name: withoutSpaces(head[1] ?? "") }
  // The grammar counts a comment at the end of the line as a part of the statement.
  return { start, end: start + code.trimEnd().length, from: from ?? undefined, names }
}

/** The dotted name of an item, with the module that it is taken from. */
export const fullName = ({ from }: PythonImport, { name }: ImportedName): string =>
  from === undefined ? name : from.name.endsWith(".") ? from.name + name : `${from.name}.${name}`

/** The name that an item binds. */
export const boundName = ({ name, alias }: Pick<ImportedName, "name" | "alias">): string =>
  alias ?? name.replace(/\..*/, "")

const RULES = byKind(["import_statement", "import_from_statement"])

export const readPythonImports = (sources: ReadonlyArray<Source>): Effect.Effect<Array<PythonSource>, AstGrepError> =>
  Effect.map(
    scan(
      "python",
      RULES,
      sources.map(({ text }) => text)
    ),
    (matches) =>
      sources.map((source, at) => ({
        ...source,
        imports: (matches[at] ?? []).map((match) => statementAt(source.text, match))
      }))
  )
