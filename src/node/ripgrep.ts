/** `Finder` on the bundled ripgrep. One pass counts every file's matches; a second finds the lines of one page. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { Path } from "effect/Path"
import { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import { clip, sliceWhole } from "../text/display/clip.ts"
import {
  badPattern,
  type FileQuery,
  Finder,
  type Found,
  type Hit,
  literalPattern,
  type SearchQuery,
  searchTimeout
} from "../workspace/finder.ts"
import { makeIsIgnored, skippedNames } from "../workspace/ignore.ts"
import { includeTest } from "../workspace/include.ts"
import { projectOf } from "../workspace/project.ts"
import { capture } from "./process.ts"

type Services = FileSystem | Path

// Without --no-mmap, a NUL late in a file can go unseen, and the file would count as text.
const ALWAYS = [
  "--no-config",
  "--no-messages",
  "--no-ignore-messages",
  "--no-mmap",
  "--null",
  "--with-filename",
  "--path-separator=/"
]

const ripgrep = Effect.fnUntraced(function* (root: string, args: ReadonlyArray<string>) {
  const cannotRun = (why: unknown): Refusal =>
    new Refusal({
      code: "IO_ERROR",
      message: `ripgrep failed: ${String(why)}`,
      hint: "Try a shorter pattern or a smaller folder."
    })
  const { rgPath } = yield* Effect.tryPromise({ try: () => import("@vscode/ripgrep"), catch: cannotRun })
  const { code, stdout, stderr } = yield* Effect.mapError(
    capture({ command: rgPath, args: [...ALWAYS, ...args], cwd: root }),
    cannotRun
  )
  if (code === null) return yield* cannotRun("it was killed")
  // Exit code 2 is also that of a file that cannot be read, of which --no-messages keeps it silent.
  const said = stderr.replace(/^rg: /, "").split("\n\n")[0]?.trim()
  return code === 2 && said ? yield* badPattern(clip(said, 500)) : stdout
})

/** Only .gitignore files count. `include` is never passed as --glob, which would override them. */
const selection = Effect.fnUntraced(function* (root: string, noIgnore: boolean) {
  const skipped = ["--hidden", ...skippedNames(noIgnore).map((name) => `--glob=!${name}`)]
  if (noIgnore) return [...skipped, "--no-ignore"]
  const outside = (yield* projectOf(root)).isRepository ? [] : ["--no-require-git", "--no-ignore-parent"]
  return [...skipped, "--no-ignore-dot", "--no-ignore-global", ...outside]
})

/**
 * Each selected file's count, sorted by path. Our own ignore rules have the last word: ripgrep drops an ignore file that
 * is not UTF-8, and outside a repository it cannot be told how far up to look.
 */
const countsOf = Effect.fnUntraced(function* (
  root: string,
  { include, noIgnore }: Pick<SearchQuery, "include" | "noIgnore">,
  args: ReadonlyArray<string>
) {
  const printed = yield* ripgrep(root, [...(yield* selection(root, noIgnore)), ...args, "./"])
  const [included, isIgnored] = [yield* includeTest(root, include), yield* makeIsIgnored(root, noIgnore)]
  const counts: Array<readonly [file: string, count: number]> = []
  for (const [, file = "", count] of printed.matchAll(/\.\/([^\0]*)\0(?:(\d+)\r?\n)?/gy)) {
    if (included(file) && !(yield* isIgnored(file, false))) counts.push([file, Number(count ?? 0)])
  }
  return counts.sort(([a], [b]) => byPath(a, b))
})

const matching = ({ pattern, isRegex, word, ignoreCase }: SearchQuery): Array<string> => {
  const spansLines =
    pattern.includes("\n") || (isRegex && /(?<!\\)(?:\\\\)*\\n/.test(pattern.replace(/\[\^[^\]]*\]/g, "")))
  return [
    "--crlf",
    ...(spansLines ? ["--multiline"] : []),
    ...(word ? ["--word-regexp"] : []),
    ...(ignoreCase ? ["--ignore-case"] : []),
    "-e",
    isRegex ? pattern : literalPattern(pattern)
  ]
}

const files = Effect.fnUntraced(function* (root: string, { include, containing }: FileQuery) {
  // Counting reads a file to its end, and so sees that it is binary, where --files-with-matches would not.
  const narrowing =
    containing && !containing.includes("\0") ? ["--count", "-F", "-e", sliceWhole(containing, 0, 200)] : ["--files"]
  return (yield* countsOf(root, { include, noIgnore: false }, narrowing)).map(([file]) => file)
})

/** A second pass takes files until their matches are this many, or their names this long (Windows allows 32,767). */
const PASS = { matches: 20_000, nameChars: 24_000 }

const search = Effect.fnUntraced(function* (
  root: string,
  query: SearchQuery
): Effect.fn.Return<Found, Refusal, Services> {
  if (query.pattern.includes("\0")) return yield* badPattern("no text file holds NUL.")
  const pattern = matching(query)
  const sorted = yield* countsOf(root, query, ["--count-matches", ...pattern])
  const hits: Array<Hit> = []
  for (let at = 0; at < sorted.length && hits.length < query.lines;) {
    const wanted = query.lines - hits.length
    const names: Array<string> = []
    for (
      let [matches, chars] = [0, 0];
      at < sorted.length && names.length < wanted && matches < PASS.matches && chars < PASS.nameChars;
      at++
    ) {
      const [file = "", count = 0] = sorted[at] ?? []
      names.push(`./${file}`)
      matches += count
      chars += file.length + 5
    }
    // Only places are printed, since a line may be of any length. One thread keeps the files in the order given.
    const places = [
      "--threads=1",
      "--no-heading",
      "--column",
      "--max-columns=1",
      `--max-count=${Math.min(wanted, 2 ** 31)}`
    ]
    const printed = yield* ripgrep(root, [...places, ...pattern, ...names])
    for (const [, file = "", line, column] of printed.matchAll(/\.\/([^\0]*)\0(\d+):(?:(\d+):)?[^\n]*\n/gy)) {
      if (hits.length < query.lines) hits.push({ file, line: Number(line), offset: Number(column ?? 1) - 1 })
    }
  }
  return { hits, total: sorted.reduce((sum, [, count]) => sum + count, 0), files: sorted.length }
})

export const layerFinder: Layer.Layer<Finder, never, Services> = Layer.effect(
  Finder,
  Effect.gen(function* () {
    const services = Context.make(FileSystem, yield* FileSystem).pipe(Context.add(Path, yield* Path))
    const bounded = <A>(work: Effect.Effect<A, Refusal, Services>): Effect.Effect<A, Refusal> =>
      Effect.timeoutOrElse(Effect.provideContext(work, services), {
        duration: LIMITS.searchMs,
        orElse: () => Effect.fail(searchTimeout())
      })
    return {
      files: (root, query) => bounded(files(root, query)),
      search: (root, query) => bounded(search(root, query))
    }
  })
)
