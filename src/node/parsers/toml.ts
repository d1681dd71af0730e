/** TOML, by smol-toml. */
import { parse, TomlError } from "smol-toml"
import type { MemberPath } from "../../data/outline.ts"
import { outlineToml } from "../../data/toml-outline.ts"
import { finishSteps } from "../../model/steps.ts"
import { malformed, PARSES, type ParseResult, type Source } from "../../syntax/checker.ts"

const OPTIONS = { integersAsBigInt: "asNeeded", maxDepth: Infinity } as const

/** smol-toml takes 40 times a text's size, so a longer one is read in pieces of at most about this length. */
const PIECE = 64 * 1024

interface Table {
  readonly isArray: boolean
  hasHeader: boolean
  /** For a key, the offset of the piece that defines it. An array holds only its last table. */
  readonly members: Map<string | number, Table | number>
}

const newTable = (isArray: boolean): Table => ({ isArray, hasHeader: false, members: new Map() })

/** The table that a header starts; nothing if its path is taken. */
const defineTable = (root: Table, path: MemberPath): Table | undefined => {
  let table = root
  for (const [depth, name] of path.entries()) {
    if (table.isArray !== (typeof name === "number")) return undefined
    if (table.isArray && !table.members.has(name)) table.members.clear()
    const inner = table.members.get(name) ?? newTable(typeof path[depth + 1] === "number")
    if (typeof inner === "number") return undefined
    table.members.set(name, inner)
    table = inner
  }
  if (table.hasHeader || table.isArray) return undefined
  table.hasHeader = true
  return table
}

/** True if each section, or piece of a long one, parses alone, and no two of them define one name. */
const parsesInPieces = (text: string): boolean => {
  const root = newTable(false)
  let table: Table | undefined = root
  let from = 0
  let depth = 0
  const ignore = (): void => {}
  const parseUpTo = (end: number): void => void parse(text.slice(from, (from = Math.max(from, end))), OPTIONS)
  const open = (start: number, path: MemberPath): (() => void) => {
    const [name = ""] = path
    if (++depth > 3 || table === undefined) return ignore
    if (depth === 2 || start > from + PIECE) parseUpTo(start)
    if (depth === 2) table = defineTable(root, path)
    else if ((table.members.get(name) ?? from) === from) table.members.set(name, from)
    else table = undefined
    return ignore
  }
  try {
    finishSteps(
      outlineToml(text, { openDocument: () => depth++, open, close: () => depth--, pin: ignore, string: ignore })
    )
    parseUpTo(text.length)
    return table !== undefined
  } catch (error) {
    if (error instanceof TomlError) return false
    throw error
  }
}

export const parseToml = ({ text }: Source): ParseResult => {
  if (text.length > PIECE && parsesInPieces(text)) return PARSES
  try {
    parse(text, OPTIONS)
    return PARSES
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    return malformed({ line: error.line, column: error.column, message: error.message.split("\n")[0] ?? "" })
  }
}
