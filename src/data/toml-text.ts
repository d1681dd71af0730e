/** Values as TOML 1.0 text. */
import { keyError } from "./format.ts"
import { entriesOf, type Entry, type Value } from "./value.ts"

const basic = (text: string): string => JSON.stringify(text).replaceAll("\u007f", "\\u007f")

const renderKey = (names: ReadonlyArray<string>): string =>
  names.map((name) => (/^[\w-]+$/.test(name) ? name : basic(name))).join(".")

/** A string in the quotes that `like` opens with, if they can hold it. */
const renderString = (text: string, like: string): string => {
  const opening = /^(?:"""|''')(?:\r?\n)?/.exec(like)?.[0]
  const hasControls = /(?![\t\n])\p{Cc}/u.test(text)
  const start = opening && opening.slice(0, 3) + (opening.length > 3 || text.startsWith("\n") ? "\n" : "")
  if (start?.startsWith("'") && !hasControls && !/'''|'$/.test(text)) return `${start}${text}'''`
  if (start?.startsWith('"')) {
    const lines = text.split("\n").map((line) => basic(line).slice(1, -1))
    return `${start}${lines.join("\n")}"""`
  }
  return like.startsWith("'") && !hasControls && !/['\n]/.test(text) ? `'${text}'` : basic(text)
}

/** A value as it follows `=`. `like` is the text of the value that it replaces or joins, whose style it takes. */
export const renderValue = (value: Value, like: string = ""): string => {
  if (value.kind === "string") return renderString(value.text, like)
  if (value.kind === "literal" && value.text === "null")
    throw keyError("TOML has no null.", "Remove the key with unset.")
  if (
    value.kind === "literal" &&
    /^-?\d+$/.test(value.text) &&
    BigInt.asIntN(64, BigInt(value.text)) !== BigInt(value.text)
  )
    throw keyError("TOML's integers have 64 bits.", "Send it as a string in value.")
  if (value.kind === "literal") return value.text
  const members = entriesOf(value).map((entry) =>
    value.kind === "map" ? renderPair([], entry) : renderValue(entry.value)
  )
  if (members.length === 0) return value.kind === "map" ? "{}" : "[]"
  if (value.kind === "map") return `{ ${members.join(", ")} }`
  const [, indent, closing] = /^\[.*\r?\n([ \t]*)(?:[^]*\n([ \t]*)\]$)?/.exec(like) ?? []
  if (indent === undefined) return `[${members.join(", ")}]`
  return `[\n${members.map((member) => `${indent}${member},\n`).join("")}${closing ?? ""}]`
}

/** `prefix` holds the dotted names before the entry's own. */
export const renderPair = (
  prefix: ReadonlyArray<string>,
  { name, value }: Entry,
  equals: string = " = ",
  like?: string
): string => renderKey([...prefix, name]) + equals + renderValue(value, like)

/** A map as a `[table]`, or a list of maps as `[[tables]]`; nothing for any other value. */
export const renderSections = (path: ReadonlyArray<string>, value: Value): string | undefined => {
  const section = (header: string, map: Value): string =>
    [header, ...entriesOf(map).map((entry) => renderPair([], entry))].join("\n")
  if (value.kind === "map") {
    const [only, ...others] = value.entries
    if (only?.value.kind === "map" && others.length === 0) return renderSections([...path, only.name], only.value)
    return section(`[${renderKey(path)}]`, value)
  }
  if (value.kind !== "list" || value.items.length === 0 || value.items.some(({ kind }) => kind !== "map"))
    return undefined
  return value.items.map((item) => section(`[[${renderKey(path)}]]`, item)).join("\n\n")
}
