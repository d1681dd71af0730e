/** `Finder` on the bundled ripgrep. One pass counts every file's matches; a second finds the lines of one page. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { Path } from "effect/Path"
import { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { clip, sliceWhole } from "../text/clip.ts"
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
import { includeTest } from "../workspace/include.ts"
import { projectOf } from "../workspace/project.ts"
import { byPath, skippedNames } from "../workspace/walk.ts"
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

/** Only .gitignore files count, up to the project's top. `include` is never passed as --glob, which would override them. */
const selection = Effect.fnUntraced(function* (root: string, noIgnore: boolean) {
  const skipped = ["--hidden", ...skippedNames(noIgnore).map((name) => `--glob=!${name}`)]
  if (noIgnore) return [...skipped, "--no-ignore"]
  const { folders, isRepository } = yield* projectOf(root)
  const outside = ["--no-require-git", ...(folders.length === 1 ? ["--no-ignore-parent"] : [])]
  return [...skipped, "--no-ignore-dot", "--no-ignore-global", ...(isRepository ? [] : outside)]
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
  const narrowing =
    containing && !containing.includes("\0")
      ? ["--files-with-matches", "-F", "-e", sliceWhole(containing, 0, 200)]
      : ["--files"]
  const listed = yield* ripgrep(root, [...(yield* selection(root, false)), ...narrowing, "./"])
  return listed
    .split("\0")
    .slice(0, -1)
    .map((file) => file.slice(2))
    .filter(yield* includeTest(root, include))
    .sort(byPath)
})

/** A second pass takes files until their matches are this many, or their names this long (Windows allows 32,767). */
const PASS = { matches: 20_000, nameChars: 24_000 }

const search = Effect.fnUntraced(function* (
  root: string,
  query: SearchQuery
): Effect.fn.Return<Found, Refusal, Services> {
  if (query.pattern.includes("\0")) return yield* badPattern("no text file holds NUL.")
  const [pattern, included] = [matching(query), yield* includeTest(root, query.include)]
  const counted = yield* ripgrep(root, [
    ...(yield* selection(root, query.noIgnore)),
    "--count-matches",
    ...pattern,
    "./"
  ])
  const counts = new Map<string, number>()
  let total = 0
  for (const [, file = "", count] of counted.matchAll(/\.\/([^\0]*)\0(\d+)\r?\n/gy)) {
    if (!included(file)) continue
    counts.set(file, Number(count))
    total += Number(count)
  }

  const sorted = [...counts.keys()].sort(byPath)
  const hits: Array<Hit> = []
  for (let at = 0; at < sorted.length && hits.length < query.lines;) {
    const wanted = query.lines - hits.length
    const names: Array<string> = []
    for (
      let [matches, chars] = [0, 0];
      at < sorted.length && names.length < wanted && matches < PASS.matches && chars < PASS.nameChars;
      at++
    ) {
      const file = sorted[at] ?? ""
      names.push(`./${file}`)
      matches += counts.get(file) ?? 0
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
  return { hits, total, files: counts.size }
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
