/** YAML, as leniently as libyaml, which most programs read it with. */
import { CORE_SCHEMA, type EventType, FAILSAFE_SCHEMA, loadAll, type State, Type, YAMLException } from "js-yaml"
import { type Document, isScalar, parseAllDocuments, visit } from "yaml"
import { type MemberPath, NoOutline } from "../../data/outline.ts"
import { outlineYaml } from "../../data/yaml-outline.ts"
import { finishSteps } from "../../model/steps.ts"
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
import { MAX_FAULTS } from "./load.ts"

const twice = (key: unknown): string => `The key "${String(key)}" is in this map twice`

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
          faults.push(faultAt(lines, key.range?.[0] ?? 0, twice(key.source)))
        }
        seen.add(key.value)
      }
    }
  })
  return faults
}

const ANY_TAGS = [
  new Type("", { kind: "scalar", multi: true }),
  new Type("", { kind: "sequence", multi: true }),
  new Type("", { kind: "mapping", multi: true })
]
const LENIENT = { schema: FAILSAFE_SCHEMA.extend(ANY_TAGS), json: true }
/** This also refuses a key that stands twice, however it is spelled. */
const STRICT = { schema: CORE_SCHEMA.extend(ANY_TAGS) }

/** `yaml` has the better messages, but takes hundreds of times a text's size, so it reads only a short one. */
const SHORT_TEXT = 64 * 1024

const NO_MEMBERS = Object.freeze({})

/** Only faults matter, so each map is dropped once it has been read. Kept, they take many times the text's size. */
const dropMaps = (event: EventType, state: State): void => {
  if (event === "close" && state.kind === "mapping") state.result = NO_MEMBERS
}

const loadError = (text: string, options: typeof STRICT): YAMLException | undefined => {
  try {
    loadAll(text, null, { ...options, listener: dropMaps })
    return undefined
  } catch (error) {
    if (error instanceof YAMLException) return error
    throw error
  }
}

/**
 * `yaml` keeps to the specification, but libyaml does not ask that a bracketed list or a quoted string be indented, nor
 * for a space before a comment. Neither does version 4 of js-yaml. Its version 5 does.
 */
const lenientError = (text: string): YAMLException | undefined =>
  // Only libyaml ends an alias at a colon, and takes a comment directly after the `|` of a block.
  loadError(text.replace(/\*[\w-]+(?=:\s)|\s[|>][-+\d]*(?=#)/g, "$& "), LENIENT)

const TOO_DEEP: ParseResult = { kind: "unknown", reason: "it nests too deeply" }

const parseShort = (text: string): ParseResult => {
  const lines = new Lines(text)
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, intAsBigInt: true })
  const errors = documents.flatMap((document) => document.errors)
  if (errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return TOO_DEEP
  const [error] = errors
  if (error) return lenientError(text) ? malformed(faultAt(lines, error.pos[0], error.message)) : PARSES
  return wellFormed(documents.flatMap((document) => nameFaults(document, lines)))
}

const repeatedKeys = (text: string): Array<Fault> => {
  const lines = new Lines(text)
  const faults: Array<Fault> = []
  const maps: Array<Set<string>> = []
  const ignore = (): void => {}
  const open = (start: number, [name]: MemberPath): (() => void) => {
    if (typeof name === "string" && name !== "<<") {
      if (maps.at(-1)?.has(name) && faults.length < MAX_FAULTS) faults.push(faultAt(lines, start, twice(name)))
      maps.at(-1)?.add(name)
    }
    maps.push(new Set())
    return ignore
  }
  const close = (): void => void maps.pop()
  finishSteps(outlineYaml(text, { openDocument: (start) => open(start, []), open, close, pin: ignore, string: ignore }))
  return faults
}

const parseLong = (text: string): ParseResult => {
  const error = lenientError(text)
  if (error?.reason.includes("maxDepth")) return TOO_DEEP
  if (error) return malformed({ line: error.mark.line + 1, column: error.mark.column + 1, message: error.reason })
  try {
    return wellFormed(repeatedKeys(text))
  } catch (failure) {
    if (failure instanceof NoOutline) return { kind: "unknown", reason: failure.message }
    throw failure
  }
}

export const parseYaml = ({ text }: Source): ParseResult => {
  if (text.length <= SHORT_TEXT) return parseShort(text)
  return loadError(text, STRICT) ? parseLong(text) : PARSES
}
