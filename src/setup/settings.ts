/** Reads hosts' settings files, and turns what they should hold into the operations that are still needed. */
import { existsSync, readFileSync } from "node:fs"
import { isDeepStrictEqual } from "node:util"
import { parse as parseJson, type ParseError } from "jsonc-parser"
import { parse as parseToml, stringify as stringifyToml } from "smol-toml"
import { fieldAt, type Json, objectOf } from "../code/json.ts"
import { badArgument } from "../model/diagnostic.ts"
import type { Operation } from "../operations/all.ts"

/** A place in a settings file, whose path is absolute. */
export interface Setting {
  readonly file: string
  readonly key: ReadonlyArray<string>
}

/** A key's value, members of a list, or a line of a text file. */
export type Wish =
  | (Setting & { readonly value: unknown })
  | (Setting & { readonly members: ReadonlyArray<string> })
  | { readonly file: string; readonly line: string }

export const textAt = (file: string): string => (existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "")

const isToml = (file: string): boolean => file.endsWith(".toml")

/** Throws a `Refusal` for a file that cannot be read, since it may hold rules that must be kept. */
export const settingsAt = (file: string): Json => {
  try {
    const text = textAt(file)
    if (isToml(file)) return parseToml(text)
    const errors: Array<ParseError> = []
    const value: unknown = parseJson(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
    if (errors[0]) throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`)
    return objectOf(value)
  } catch (error) {
    const reason = error instanceof Error ? error.message.split("\n")[0] : String(error)
    throw badArgument(`${file} cannot be read: ${reason}.`, "Mend it, and run the command again.")
  }
}

export const valueOf = ({ file, key }: Setting): unknown => fieldAt(settingsAt(file), ...key)

export const listOf = (value: unknown): Array<string> =>
  Array.isArray(value) ? value.filter((member) => typeof member === "string") : []

/** The keys to set, with their values. */
const missingKeys = (wish: Wish): Array<readonly [ReadonlyArray<string>, unknown]> => {
  if ("line" in wish) return []
  const present = valueOf(wish)
  if ("value" in wish) return isDeepStrictEqual(present, wish.value) ? [] : [[wish.key, wish.value]]
  if (present === undefined) return [[wish.key, wish.members]]
  return wish.members.flatMap((member) => (listOf(present).includes(member) ? [] : [[[...wish.key, "-"], member]]))
}

const withKey = (outer: unknown, [name, ...rest]: ReadonlyArray<string>, value: unknown): unknown =>
  name === undefined ? value : { ...objectOf(outer), [name]: withKey(objectOf(outer)[name], rest, value) }

/** What makes the file at `path` hold all that is wished of it. The operations call it `file`. */
export const operationsFor = (path: string, file: string, wishes: ReadonlyArray<Wish>): Array<Operation> => {
  const text = textAt(path)
  const lines = new Set(wishes.flatMap((wish) => ("line" in wish && !text.includes(wish.line) ? wish.line : [])))
  const keys = wishes.flatMap(missingKeys)
  const added = [...lines].map((line) => `${line}\n`).join("")
  if (added === "" && keys.length === 0) return []
  if (text.trim() !== "") {
    return added === ""
      ? keys.map(([key, value]) => ({ op: "set", file, key, json: JSON.stringify(value) }))
      : [{ op: "append", file, content: `\n${added}` }]
  }
  const settings = keys.reduce<unknown>((outer, [key, value]) => withKey(outer, key, value), {})
  const content = added || (isToml(path) ? stringifyToml(settings) : `${JSON.stringify(settings, null, 2)}\n`)
  return [{ op: "create", file, content, overwrite: existsSync(path) }]
}
