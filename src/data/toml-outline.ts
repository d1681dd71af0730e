/** The outline of TOML: sections hold statements, and those hold what stands between brackets. */
import { parse } from "smol-toml"
import type { Steps } from "../model/steps.ts"
import { BracketOutline, type MemberPath, type OutlineReader, TOKENS_PER_STEP } from "./outline.ts"

const TOKEN =
  /#[^\n]*|"""[^"\\]*(?:(?:\\[^]|""?(?!"))[^"\\]*)*"*|'''[^]*?(?:'{3,}|$)|"[^"\\]*(?:\\[^][^"\\]*)*"?|'[^']*'?|[^\s#"'=,.[\]{}]+|[^\s.]|\n/g

const nameOf = (token: string): string => {
  if (!/^["']/.test(token)) return token
  if (!token.includes("\\")) return token.slice(1, -1)
  return Object.keys(parse(`${token} = 0`))[0] ?? ""
}

/** A table on the way to an array of tables, or that array, with the last of its tables so far. */
interface Tables {
  readonly children: Map<string, Tables>
  last?: { readonly index: number; readonly keep: () => void }
}

/** A header means the last table of each array that it names, so that table's own header must stay with it. */
const openSection = (
  reader: OutlineReader,
  root: Tables,
  start: number,
  names: ReadonlyArray<string>,
  isArray: boolean
): void => {
  const path: Array<MemberPath[number]> = []
  const owners: Array<() => void> = []
  let tables: Tables | undefined = root
  for (const [depth, name] of names.entries()) {
    if (isArray && !tables?.children.has(name)) tables?.children.set(name, { children: new Map() })
    tables = tables?.children.get(name)
    path.push(name)
    if (tables?.last === undefined || (isArray && depth === names.length - 1)) continue
    path.push(tables.last.index)
    owners.push(tables.last.keep)
  }
  const index = (tables?.last?.index ?? -1) + 1
  const keep = reader.open(start, isArray ? [...path, index] : path, owners)
  if (!isArray || tables === undefined) return
  tables.children.clear()
  tables.last = { index, keep }
}

export function* outlineToml(text: string, reader: OutlineReader): Steps<void> {
  const brackets = new BracketOutline(reader)
  const tables: Tables = { children: new Map() }
  let place: "line" | "header" | "value" = "line"
  let names: Array<string> = []
  let start = 0
  let count = 0
  reader.openDocument(0)
  // The statements above the first header count as a section with no name.
  reader.open(0, [])
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (++count % TOKENS_PER_STEP === 0) yield undefined
    const first = token.charAt(0)
    if (first === "#" || (first === "\n" && brackets.kind !== undefined)) continue
    if (first === "\n") {
      if (place !== "line") reader.close()
      if (place === "header") openSection(reader, tables, start, names, text.startsWith("[[", start))
      place = "line"
      names = []
    } else if (place === "value" && (!brackets.expectsKey || first === "}")) {
      brackets.token(index, first)
      const quote = token.startsWith(first.repeat(3)) ? 3 : 1
      if (first === '"' || first === "'") reader.string({ start: index + quote, end: index + token.length - quote })
    } else if (first === "=") {
      if (place === "value") brackets.member(start, names)
      else reader.open(start, names)
      place = "value"
      names = []
    } else {
      if (names.length === 0 && place !== "header") start = index
      if (first === "[") place = "header"
      else if (first !== "]") names.push(nameOf(token))
    }
  }
  if (place !== "line") reader.close()
  if (place === "header") openSection(reader, tables, start, names, text.startsWith("[[", start))
  reader.close()
  reader.close()
}
