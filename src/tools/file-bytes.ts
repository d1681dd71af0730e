import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { common, optional } from "../resolvers/fields.ts"
import { counted, joined, sliceWhole } from "../text/display/clip.ts"
import { firstDifference } from "../text/display/invisibles.ts"
import { AnomalyScanner, type LiteralEscape, type NonAscii } from "../text/encoding/anomalies.ts"
import { BOM, type Charset, encodeText } from "../text/encoding/codec.ts"
import { newHash } from "../workspace/checksum.ts"
import { scanText } from "../workspace/scan.ts"
import { fileArguments, locateFile } from "./one-file.ts"
import { defineTool, flagArgument, succeeded } from "./tool.ts"

const HINTS = {
  decode_error: 'The bytes are not valid in this encoding. Set encoding to the file\'s, such as "windows-1252".',
  mismatch: "The file does not hold the expected text.",
  literal_where_escaped_expected:
    "The file holds the characters themselves. To store an escape, send its backslash doubled in JSON.",
  escaped_where_literal_expected: "The file holds escapes as text. To store a character, send the character itself.",
  ok: ""
}

interface Mismatch {
  /** In bytes. */
  readonly first_diff_offset: number
  readonly expected_repr: string
  readonly actual_repr: string
}

export interface BytesData {
  readonly verdict: keyof typeof HINTS
  readonly sha256: string
  readonly size_bytes: number
  readonly encoding_ok: boolean
  readonly non_ascii: ReadonlyArray<NonAscii>
  readonly literal_escapes: ReadonlyArray<LiteralEscape>
  readonly non_ascii_total: number
  readonly literal_escapes_total: number
  readonly mismatch: Mismatch | null
  readonly hint: string
}

const AROUND = 24

/** `head` is the file's text, to a little past the length of `expected`. */
const mismatchOf = (expected: string, head: string, { name }: Charset): Mismatch & { readonly cause: string } => {
  const at = firstDifference(head, expected)
  const repr = (text: string): string =>
    JSON.stringify(sliceWhole(text, Math.max(0, at - AROUND), at + AROUND)).replace(
      /[^ -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`
    )
  const shared = sliceWhole(head, 0, at).replaceAll("\0", " ")
  const differing = [head[at], expected[at]]
  const cause = differing.includes(BOM)
    ? " Only one of them starts with a BOM."
    : differing.includes("\r")
      ? " Their line endings differ."
      : differing.includes("\n") && differing.includes(undefined)
        ? " Only one of them has a newline at that end."
        : ""
  const first_diff_offset = Result.getOrUndefined(encodeText(shared, { name, bom: false }))?.length ?? at
  return { first_diff_offset, expected_repr: repr(expected), actual_repr: repr(head), cause }
}

const textOf = (file: string, data: BytesData): string => {
  const { verdict, size_bytes, mismatch, hint } = data
  const listed = (total: number, noun: string, items: ReadonlyArray<string>): string | false =>
    total > 0 && `${counted(total, noun)}: ${items.join(", ")}${total > items.length ? ", …" : ""}`
  const characters = data.non_ascii.map((it) => `${it.line}:${it.column} ${it.char} ${it.codepoint}`)
  const escapes = data.literal_escapes.map((it) => `${it.line}:${it.column} ${it.sequence}`)
  return joined([
    `file_bytes ✓ ${file}: ${verdict} · ${counted(size_bytes, "byte")} · sha256 ${data.sha256}`,
    hint,
    mismatch &&
      `first difference at byte ${mismatch.first_diff_offset}\nexpected ${mismatch.expected_repr}\nactual   ${mismatch.actual_repr}`,
    listed(data.non_ascii_total, "non-ASCII character", characters),
    listed(data.literal_escapes_total, "escape", escapes)
  ])
}

export const fileBytes = defineTool({
  name: "file_bytes",
  title: "Inspect a file's bytes",
  description:
    "What a file really holds: its sha256 and size, its non-ASCII characters, and escapes such as \\u00e9 that stand in it as text.",
  input: Schema.Struct({
    ...fileArguments,
    expected: optional(Schema.String, "The whole text that it should hold."),
    expect_escaped: flagArgument("true: it should hold escapes and no non-ASCII. false: the reverse."),
    encoding: common.encoding
  }),
  readOnly: true,
  handle: Effect.fnUntraced(function* (args) {
    const { expected, expect_escaped, encoding } = args
    const location = yield* locateFile(args)
    const hash = newHash()
    const found = new AnomalyScanner()
    let size = 0
    let head = ""
    const { charset, decoded } = yield* scanText(location, {
      encoding,
      onBytes: (bytes) => {
        hash.update(bytes)
        size += bytes.length
      },
      onText: (text, withBom) => {
        found.add(text)
        if (head.length < (expected?.length ?? 0) + AROUND) head += withBom
      }
    })
    found.add()
    const { non_ascii, literal_escapes, non_ascii_total, literal_escapes_total } = found
    const differs = decoded && expected !== undefined && head !== expected
    const { cause = "", ...mismatch } = differs ? mismatchOf(expected, head, charset) : {}
    const faults = [
      [!decoded, "decode_error"],
      [differs, "mismatch"],
      [expect_escaped === true && non_ascii_total > 0, "literal_where_escaped_expected"],
      [expect_escaped === false && literal_escapes_total > 0, "escaped_where_literal_expected"]
    ] as const
    const verdict = faults.find(([holds]) => holds)?.[1] ?? "ok"
    const data: BytesData = {
      verdict,
      sha256: hash.digest("hex"),
      size_bytes: size,
      encoding_ok: decoded,
      non_ascii,
      literal_escapes,
      non_ascii_total,
      literal_escapes_total,
      mismatch: "first_diff_offset" in mismatch ? mismatch : null,
      hint: HINTS[verdict] + cause
    }
    return succeeded(data, textOf(location.path, data))
  })
})
