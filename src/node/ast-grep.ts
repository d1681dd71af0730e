/** `AstGrep` on the bundled binary. Texts are copied to a private folder, so nothing of the project is in its reach. */
import { mkdirSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { extensionOf } from "../model/file-kinds.ts"
import { LIMITS, MIB } from "../model/limits.ts"
import { AstGrep, AstGrepError, type Match, type Range, type Rule } from "../syntax/ast-grep.ts"
import type { Grammar } from "../syntax/grammars.ts"
import { Lines } from "../text/lines.ts"
import { outerFirst } from "../text/offsets.ts"
import { runProcess } from "./process.ts"
import { temporaryFolder } from "./temporary-folder.ts"

/** ast-grep passes over a file that exceeds both of these, and does not say so. */
const SKIPPED = { bytes: 3_000_000, lines: 200_000 }

/** Every match is printed with the whole of its lines, which in a minified file would exhaust the memory. */
const MAX_PRINTED_CHARS = 512 * MIB

const INVALID_RULE_EXIT_CODE = 8

const NO_IGNORE = ["hidden", "dot", "exclude", "global", "parent", "vcs"].map((source) => `--no-ignore=${source}`)

const failed = (why: string, cause?: unknown): AstGrepError =>
  new AstGrepError({ reason: "failed", message: `ast-grep failed: ${why}.`, cause })

const unavailable = (cause: unknown): AstGrepError =>
  new AstGrepError({
    reason: "unavailable",
    message: `ast-grep has no binary that runs on this machine (${process.platform} ${process.arch}). It has none for musl, and npm leaves it out under --omit=optional.`,
    cause
  })

const findBinary = Effect.try({
  try: () => {
    const { platform, arch } = process
    const abi = platform === "linux" ? "-gnu" : platform === "win32" ? "-msvc" : ""
    // We depend on the platform packages themselves. The install script of @ast-grep/cli would copy the binary's 54 MB.
    const name = platform === "win32" ? "ast-grep.exe" : "ast-grep"
    return createRequire(import.meta.url).resolve(`@ast-grep/cli-${platform}-${arch}${abi}/${name}`)
  },
  catch: unavailable
})

/** A comment with these words hides the next line from every rule. Texts and rules are respelled alike. */
const withoutSuppressions = (text: string): string => text.replaceAll("ast-grep-ignore", "ast-grep-ignorE")

/** JSON is YAML once the characters that YAML forbids or takes for line breaks are escaped. */
const toYaml = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  )

const writeInputs = (
  folder: string,
  grammar: Grammar,
  rules: ReadonlyArray<Rule>,
  texts: ReadonlyArray<string>
): void => {
  const documents = rules.map((rule, index) => toYaml({ id: `r${index}`, language: grammar, rule, labels: {} }))
  // With a configuration of its own, ast-grep does not look for one in the folders above.
  writeFileSync(join(folder, "sgconfig.yml"), "ruleDirs: []\n")
  writeFileSync(join(folder, "rules.yml"), withoutSuppressions(documents.join("\n---\n")))
  mkdirSync(join(folder, "texts"))
  texts.forEach((text, index) =>
    writeFileSync(join(folder, "texts", `${index}.${extensionOf(grammar)}`), withoutSuppressions(text))
  )
}

interface PrintedNode {
  readonly range: { readonly byteOffset: Range }
}

interface PrintedMatch extends PrintedNode {
  readonly file: string
  readonly ruleId: string
  readonly metaVariables?: {
    readonly single: Readonly<Record<string, PrintedNode>>
    readonly multi: Readonly<Record<string, ReadonlyArray<PrintedNode>>>
  }
}

type Locate = (node: PrintedNode) => Range

/** ast-grep counts UTF-8 bytes, and JavaScript counts UTF-16 code units. */
const locatorOf = (text: string): Locate => {
  if (Buffer.byteLength(text) === text.length) return ({ range }) => range.byteOffset
  const bytes = Buffer.from(text)
  const units = new Uint32Array(bytes.length + 1)
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0
    const width = byte >= 0xf0 ? 2 : byte >= 0x80 && byte < 0xc0 ? 0 : 1
    units[at + 1] = (units[at] ?? 0) + width
  }
  return ({ range: { byteOffset } }) => ({ start: units[byteOffset.start] ?? 0, end: units[byteOffset.end] ?? 0 })
}

const toMatch = (printed: PrintedMatch, rule: string, locate: Locate): Match => {
  const { single = {}, multi = {} } = printed.metaVariables ?? {}
  const captures: Record<string, Range> = {}
  const lists: Record<string, Array<Range>> = {}
  for (const [name, node] of Object.entries(single)) captures[name] = locate(node)
  // "secondary" is ast-grep's own list of the nodes that relational rules touched.
  for (const [name, nodes] of Object.entries(multi)) if (name !== "secondary") lists[name] = nodes.map(locate)
  const { start, end } = locate(printed)
  return { rule, start, end, captures, lists }
}

/**
 * Gives a function that takes chunks of output, and calls `onLine` with each line that they complete. Only offsets and
 * ASCII names are read from a line, so it is decoded in the fastest way.
 */
const lineSplitter = (onLine: (line: string) => void): ((chunk: Buffer) => void) => {
  let pending = ""
  return (chunk) => {
    let from = 0
    for (let at = chunk.indexOf(10); at !== -1; at = chunk.indexOf(10, from)) {
      onLine(pending + chunk.toString("latin1", from, at))
      pending = ""
      from = at + 1
    }
    pending += chunk.toString("latin1", from)
  }
}

const longestLine = (text: string): number => {
  let longest = 0
  for (let from = 0; from < text.length;) {
    const newline = text.indexOf("\n", from)
    const end = newline === -1 ? text.length : newline
    longest = Math.max(longest, end - from)
    from = end + 1
  }
  return longest
}

const isTooLarge = (text: string): boolean =>
  Buffer.byteLength(text) > SKIPPED.bytes && new Lines(text).count > SKIPPED.lines

const scan = Effect.fnUntraced(
  function* (grammar: Grammar, rules: Readonly<Record<string, Rule>>, texts: ReadonlyArray<string>) {
    if (texts.some(isTooLarge)) return yield* failed(`it reads no file of more than ${SKIPPED.lines} lines`)
    const command = yield* findBinary
    const cwd = yield* Effect.mapError(
      temporaryFolder((folder) => writeInputs(folder, grammar, Object.values(rules), texts)),
      ({ cause }) => failed(`it needs a folder in ${tmpdir()}, which cannot be made or written`, cause)
    )

    const names = Object.keys(rules)
    const results = texts.map((text) => ({ text, matches: new Array<Match>() }))
    const locators = new Map<object, Locate>()
    let count = 0
    let unreadable: unknown
    const readStdout = lineSplitter((line) => {
      // This runs in an event listener, where an exception would end the process.
      try {
        const printed: PrintedMatch = JSON.parse(line)
        const result = results[Number(/\d+/.exec(printed.file)?.[0])]
        if (result === undefined) throw new Error(`${printed.file} is none of the texts.`)
        const locate = locators.get(result) ?? locatorOf(result.text)
        locators.set(result, locate)
        result.matches.push(toMatch(printed, names[Number(printed.ruleId.slice(1))] ?? "", locate))
        count++
      } catch (error) {
        unreadable = error
      }
    })

    const longest = texts.reduce((most, text) => Math.max(most, longestLine(text)), 0)
    const maxResults = Math.ceil(MAX_PRINTED_CHARS / longest)
    // The flag takes 16 bits. Lines that allow more matches than that are too short to do harm.
    const limit = maxResults <= 0xffff ? [`--max-results=${maxResults}`] : []
    const args = ["scan", "--config=sgconfig.yml", "--rule=rules.yml", "--json=stream", ...NO_IGNORE, ...limit, "texts"]
    let stderr = ""
    const code = yield* Effect.mapError(
      runProcess({ command, args, cwd }, (stream, chunk) => {
        if (stream === "stdout") readStdout(chunk)
        else stderr += chunk.toString()
      }),
      unavailable
    )

    if (code === INVALID_RULE_EXIT_CODE) {
      const message = stderr.split("╰▻").at(-1)?.trim() ?? stderr
      return yield* new AstGrepError({ reason: "invalid-rule", message, cause: stderr })
    }
    if (code !== 0) return yield* failed(code === null ? "it crashed" : `it exited with code ${code}`, stderr)
    if (unreadable !== undefined) return yield* failed("its output cannot be read", unreadable)
    if (limit.length > 0 && count >= maxResults) {
      return yield* failed(`there are too many matches for a file with a line of ${longest} characters`)
    }
    return results.map(({ matches }) => matches.sort(outerFirst))
  },
  Effect.scoped,
  Effect.timeoutOrElse({
    duration: LIMITS.searchMs,
    orElse: () => Effect.fail(failed(`it did not finish within ${LIMITS.searchMs / 1000} s`))
  })
)

/** Parses with the bundled ast-grep, in a process of its own for each call. */
export const layerAstGrep: Layer.Layer<AstGrep> = Layer.succeed(AstGrep, { scan })
