// Generated documents in several styles, judged by parsers other than those that place the edits.
import { expect, it } from "@effect/vitest"
import { load } from "js-yaml"
import { parse as parseToml, stringify as stringifyToml } from "smol-toml"
import { stringify as stringifyYaml } from "yaml"
import { editKeys } from "../../src/data/edit-keys.ts"
import { json } from "../../src/data/json.ts"
import { toml } from "../../src/data/toml.ts"
import { yaml } from "../../src/data/yaml.ts"
import { finishSteps } from "../../src/model/steps.ts"
import { fromChoices } from "../../src/testing/choices.ts"
import { runs } from "../support/property.ts"

const STRINGS = ["a", "", "no", "3.10", "it's", 'a "b"', "a: b", "# c", "c:\\d", "é 😀", " x", "[y]", "null"] as const
const NAMES = ["a", "b", "c", "d", "x.y", "on", "two words", "é"] as const

const FORMATS = [
  { format: json, read: JSON.parse, write: (data, style) => JSON.stringify(data, null, [2, "\t", 0][style]) },
  {
    format: yaml,
    read: load,
    write: (data, style) =>
      stringifyYaml(data, {
        version: "1.1",
        lineWidth: 0,
        ...[{}, { indent: 4, indentSeq: false }, { collectionStyle: "flow" as const }][style]
      })
  },
  { format: toml, read: parseToml, write: (data) => stringifyToml(data) }
] as const

const documents = fromChoices(({ below, oneOf }) => {
  const map = (depth) => Object.fromEntries(Array.from({ length: 1 + below(4) }, () => [oneOf(NAMES), value(depth)]))
  const value = (depth) => {
    const kind = below(depth < 3 ? 5 : 2)
    if (kind < 2) return oneOf(STRINGS)
    if (kind === 2) return map(depth + 1)
    return Array.from({ length: 1 + below(3) }, () => (kind === 3 ? oneOf(STRINGS) : map(depth + 1)))
  }
  const { format, read, write } = oneOf(FORMATS)
  const text = write(map(0), below(3))
    .trimEnd()
    .concat(oneOf(["\n", ""]))
    .replaceAll("\n", oneOf(["\n", "\r\n"]))
  return {
    format,
    read,
    text,
    fresh: `${oneOf(STRINGS)}${oneOf(["", "\n", "'", "\t\u0085"])}`,
    name: `${oneOf(NAMES)}2`
  }
})

/** Every value of some data, with its key. */
const within = (data, key: Array<string> = []) => [
  { key, data },
  ...(typeof data === "object" ? Object.entries(data).flatMap(([name, inner]) => within(inner, [...key, name])) : [])
]

function change(format, text, key, fresh?) {
  const value = fresh === undefined ? undefined : ({ kind: "string", text: fresh } as const)
  const edited = finishSteps(editKeys(format, { text, gaps: [] }, [{ origin: { op: 0 }, key, value, isPlain: false }]))
  expect(edited.problems).toEqual([])
  return edited.text
}

function expectOnly(read, before, after, key, fresh) {
  const expected = read(before)
  key.slice(0, -1).reduce((data, name) => data[name], expected)[key.at(-1)] = fresh
  expect(read(after)).toEqual(expected)
}

it.prop(
  "setting a string changes that value and its line alone",
  [documents],
  ([{ format, read, text, fresh }]) => {
    for (const { key } of within(read(text)).filter(({ data }) => typeof data === "string")) {
      const after = change(format, text, key, fresh)
      expectOnly(read, text, after, key, fresh)
      const lines = text.split("\n")
      expect(after.split("\n").filter((line, at) => line !== lines[at]).length).toBeLessThanOrEqual(1)
    }
  },
  runs(100)
)

it.prop(
  "adding a key and removing it gives the same bytes",
  [documents],
  ([{ format, read, text, fresh, name }]) => {
    // A TOML array of tables takes no string.
    const takesString = (data) => typeof data === "object" && (format !== toml || typeof data[0] !== "object")
    for (const { key, data } of within(read(text)).filter(({ data }) => takesString(data))) {
      const added = change(format, text, [...key, Array.isArray(data) ? "-" : name], fresh)
      const place = [...key, Array.isArray(data) ? String(data.length) : name]
      expectOnly(read, text, added, place, fresh)
      // A YAML block that ends in a line break gives an unended file its final newline.
      const isEnded = format === yaml && !text.endsWith("\n") && added.endsWith("\n")
      const removed = change(format, added, place)
      expect(isEnded ? removed.replace(/\r?\n$/, "") : removed).toBe(text)
    }
  },
  runs(100)
)
