/** YAML, as leniently as libyaml, which most programs read it with. */
import { FAILSAFE_SCHEMA, loadAll, Type, YAMLException } from "js-yaml"
import { type Document, isScalar, parseAllDocuments, visit } from "yaml"
import {
  type Fault,
  faultAt,
  malformed,
  PARSES,
  type ParseResult,
  type Source,
  wellFormed
} from "../../syntax/checker.ts"
import { Lines } from "../../text/lines.ts"

/** The library's own check for duplicate keys is quadratic, and it looks at aliases only when values are made. */
const nameFaults = (document: Document, lines: Lines): Array<Fault> => {
  const faults: Array<Fault> = []
  const anchors = new Set<string | undefined>()
  visit(document, {
    Value: (_, { anchor }) => void anchors.add(anchor),
    Alias: (_, { source, range }) => {
      if (!anchors.has(source))
        faults.push(faultAt(lines, range?.[0] ?? 0, `No anchor &${source} comes before this alias`))
    },
    Map: (_, { items, anchor }) => {
      anchors.add(anchor)
      const seen = new Set<unknown>()
      for (const { key } of items) {
        if (!isScalar(key) || key.source === "<<") continue
        if (seen.has(key.value)) {
          faults.push(faultAt(lines, key.range?.[0] ?? 0, `The key "${key.source}" is in this map twice`))
        }
        seen.add(key.value)
      }
    }
  })
  return faults
}

const ANY_TAGS = FAILSAFE_SCHEMA.extend([
  new Type("", { kind: "scalar", multi: true }),
  new Type("", { kind: "sequence", multi: true }),
  new Type("", { kind: "mapping", multi: true })
])

/**
 * `yaml` keeps to the specification, but libyaml does not ask that a bracketed list or a quoted string be indented, nor
 * for a space before a comment. Neither does version 4 of js-yaml. Its version 5 does.
 */
const loadsLeniently = (text: string): boolean => {
  // Only libyaml ends an alias at a colon, and takes a comment directly after the `|` of a block.
  const spaced = text.replace(/\*[\w-]+(?=:\s)|\s[|>][-+\d]*(?=#)/g, "$& ")
  try {
    loadAll(spaced, null, { schema: ANY_TAGS, json: true })
    return true
  } catch (error) {
    if (error instanceof YAMLException) return false
    throw error
  }
}

export const parseYaml = ({ text }: Source): ParseResult => {
  const lines = new Lines(text)
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, intAsBigInt: true })
  const errors = documents.flatMap((document) => document.errors)
  if (errors.some(({ code }) => code === "RESOURCE_EXHAUSTION"))
    return { kind: "unknown", reason: "it nests too deeply" }
  const [error] = errors
  if (error) return loadsLeniently(text) ? PARSES : malformed(faultAt(lines, error.pos[0], error.message))
  return wellFormed(documents.flatMap((document) => nameFaults(document, lines)))
}
