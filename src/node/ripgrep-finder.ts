/**
 * `Finder` on the bundled ripgrep. Our own walk says which files are selected. Ripgrep walks the root at the same time
 * and counts the matches, and a second run is given by name the files that the first may pass over.
 */
import { isUtf8 } from "node:buffer"
import { getBOMEncoding } from "@exodus/bytes/encoding.js"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Layer from "effect/Layer"
import { Path } from "effect/Path"
import { isNotebook } from "../data/notebook/notebook.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { LIMITS } from "../model/limits.ts"
import { byPath } from "../model/plan.ts"
import { isAscii, otherSpellings, sampleOf } from "../text/encoding/spellings.ts"
import {
  badPattern,
  type FileCount,
  type FileQuery,
  Finder,
  type Found,
  foundOf,
  type Hit,
  type SearchQuery,
  type SkippedFile,
  type SkipReason,
  type TextPattern
} from "../workspace/finder.ts"
import { escapeGlob } from "../workspace/glob.ts"
import type { Host } from "../workspace/host.ts"
import { skippedNames } from "../workspace/ignore.ts"
import { compileInclude, type Include } from "../workspace/include.ts"
import { projectOf } from "../workspace/project.ts"
import { walk } from "../workspace/walk.ts"
import { undercountedFiles } from "./empty-matches.ts"
import { layerTrackedFiles } from "./git.ts"
import { revisitNow } from "./kept-walks.ts"
import { matchForEdit } from "./ripgrep-match.ts"
import { expressionOf, ripgrep, withinSearchTime } from "./ripgrep.ts"
import { sniff } from "./sniff.ts"

type Services = FileSystem | Path | Host

/** What one run looks for. The expressions go through stdin, where their length has no limit. */
interface Pass {
  readonly flags: ReadonlyArray<string>
  readonly expressions: ReadonlyArray<string>
}

const passOf = (patterns: ReadonlyArray<TextPattern>, ignoreCase: boolean): Pass => {
  const expressions = patterns.map(expressionOf)
  // To match across lines ripgrep holds a whole file, which without a memory map would be on its heap.
  const flags = expressions.some(({ spansLines }) => spansLines) ? ["--multiline", "--mmap"] : ["--no-mmap"]
  return {
    flags: ignoreCase ? [...flags, "--ignore-case"] : flags,
    expressions: expressions.map(({ source }) => source)
  }
}

const run = (root: string, { flags, expressions }: Pass, args: ReadonlyArray<string>) =>
  ripgrep(root, [...flags, "--text", "--file=-", ...args], expressions.join("\n"))

/** The count of each file that matches. A file or folder that cannot be read has 0. */
type Counts = Map<string, number>

const count = Effect.fnUntraced(function* (root: string, pass: Pass, args: ReadonlyArray<string>) {
  const { stdout, stderr } = yield* run(root, pass, ["--count-matches", ...args])
  const counts: Counts = new Map()
  for (const [, file = "", matches] of stdout.matchAll(/\.\/([^\0]*)\0(\d+)\r?\n/gy)) counts.set(file, Number(matches))
  for (const [, file = ""] of stderr.matchAll(/^rg: \.\/(.*): .* \(os error \d+\)\r?$/gm)) counts.set(file, 0)
  return counts
})

/** Windows allows 32,767 characters in a command line. */
const MAX_NAME_CHARS = process.platform === "win32" ? 24_000 : 100_000

/** As many of `files` as one command line takes, as arguments. */
const leadingNames = (files: ReadonlyArray<string>): Array<string> => {
  let room = MAX_NAME_CHARS
  const end = files.findIndex((file) => (room -= file.length + 12) < 0)
  return (end === -1 ? files : files.slice(0, Math.max(1, end))).map((file) => `./${file}`)
}

const countNamed = Effect.fnUntraced(function* (root: string, pass: Pass, files: ReadonlyArray<string>) {
  const counts: Counts = new Map()
  for (let done = 0; done < files.length;) {
    const names = leadingNames(files.slice(done))
    for (const [file, matches] of yield* count(root, pass, names)) counts.set(file, matches)
    done += names.length
  }
  return counts
})

/** Only .gitignore files count. `include` is never passed as --glob, which would override them. */
const walkFlags = Effect.fnUntraced(function* (root: string, include: Include, noIgnore: boolean) {
  const pruned = [...skippedNames(noIgnore), ...include.closedFolders.map((folder) => `/${escapeGlob(folder)}/`)]
  const flags = ["--hidden", ...pruned.map((glob) => `--glob=!${glob}`)]
  if (noIgnore) return [...flags, "--no-ignore"]
  const outside = (yield* projectOf(root)).isRepository ? [] : ["--no-require-git", "--no-ignore-parent"]
  return [...flags, "--no-ignore-dot", "--no-ignore-global", ...outside]
})

type Scope = Pick<SearchQuery, "include" | "noIgnore" | "file" | "onNotebook">

/** Gives the function that counts in every selected file, and the repositories that git would not list. */
const makeCountSelected = Effect.fnUntraced(function* (root: string, scope: Scope) {
  const { include: globs, noIgnore, file, onNotebook } = scope
  if (file !== undefined && isNotebook(file)) onNotebook?.(file)
  if (file !== undefined)
    return { countSelected: (pass: Pass) => countNamed(root, pass, [file]), unlisted: Effect.succeed([]) }
  const include = yield* compileInclude(root, globs)
  const flags = yield* walkFlags(root, include, noIgnore)
  const walked = yield* Effect.cached(walk(root, { include, noIgnore }, revisitNow))
  const countSelected = Effect.fnUntraced(function* (pass: Pass) {
    const named = Effect.flatMap(walked, (selection) => countNamed(root, pass, selection.easilyMissedFiles()))
    const [found, missed] = yield* Effect.all([count(root, pass, [...flags, "./"]), named], { concurrency: 2 })
    const selection = yield* walked
    if (onNotebook) for (const path of selection.filesNamed(isNotebook)) onNotebook(path)
    return new Map([...[...found].filter(([path]) => selection.hasFile(path)), ...missed])
  })
  return { countSelected, unlisted: Effect.map(walked, ({ unlisted }) => unlisted) }
})

const withFlags = (pass: Pass, ...flags: ReadonlyArray<string>): Pass => ({ ...pass, flags: [...pass.flags, ...flags] })

/** Expressions for the literal patterns as other encodings than UTF-8 would store them. */
const spellingsOf = (patterns: ReadonlyArray<TextPattern>, inBinary: boolean): Array<string> =>
  patterns
    .flatMap(({ pattern, isRegex }) => (isRegex ? [] : otherSpellings(pattern, inBinary)))
    .map(
      (bytes) => `(?-ui:${bytes.toString("hex").replace(/../g, (byte) => (/0[ad]/.test(byte) ? "." : `\\x${byte}`))})`
    )

/** The first pass leaves a file after this many lines, so that it reads little of a binary. */
const FIRST_PASS_LINES = 100

/** A line with a NUL matches in the first pass too. That is the cheapest way to make ripgrep name the binaries. */
const NUL_LINE = String.raw`(?-u:\x00.*)`

interface Classified {
  /** The text files that match, sorted by path. A count of `FIRST_PASS_LINES` or more may be too low. */
  readonly counts: ReadonlyArray<FileCount>
  /** Finds the other files that may hold a match, which takes further passes. */
  readonly skipping: Effect.Effect<ReadonlyArray<SkippedFile>, Refusal, Services>
}

const byFile = (a: { readonly file: string }, b: { readonly file: string }): number => byPath(a.file, b.file)

const classifyMatches = Effect.fnUntraced(function* (
  root: string,
  scope: Scope,
  patterns: ReadonlyArray<TextPattern>,
  pass: Pass
): Effect.fn.Return<Classified, Refusal, Services> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { countSelected, unlisted } = yield* makeCountSelected(root, scope)
  const firstPass = { flags: pass.flags, expressions: [NUL_LINE, ...pass.expressions] }
  const candidates = yield* countSelected(withFlags(firstPass, `--max-count=${FIRST_PASS_LINES}`))

  const counts: Array<FileCount> = []
  const skipped: Array<SkippedFile> = []
  for (const file of yield* unlisted) skipped.push({ file, reason: "repository" })
  const binaries = new Map<string, SkipReason>()
  for (const [file, matches] of candidates) {
    const kind = sniff(paths.join(root, file))
    // Bytes that are not UTF-8 reach us as U+FFFD, and no file has the name that results.
    const isUnusableName = kind === "missing" ? file.includes("\ufffd") : kind === "text" && file.includes("\\")
    if (kind === "binary") binaries.set(file, "binary")
    else if (kind === "large binary") binaries.set(file, "large")
    else if (kind === "huge binary") skipped.push({ file, reason: "large" })
    else if (kind === "unreadable") skipped.push({ file, reason: "unreadable" })
    else if (isUnusableName && matches > 0) skipped.push({ file, reason: "name" })
    else if (kind === "text" && matches > 0) counts.push({ file, count: matches })
  }

  const skipping = Effect.gen(function* () {
    const anyEncoding = { flags: pass.flags, expressions: [...spellingsOf(patterns, true), ...pass.expressions] }
    const holding = yield* countNamed(root, withFlags(anyEncoding, "--max-count=1", "--mmap"), [...binaries.keys()])
    for (const [file, reason] of binaries) if (holding.has(file)) skipped.push({ file, reason })

    // ASCII is the same in every legacy encoding, so only other text can have gone unseen in a file without a NUL.
    const accented = patterns.filter(({ pattern }) => !isAscii(pattern))
    const regexes = accented.filter(({ isRegex }) => isRegex)
    const legacyPasses: Array<Pass> = [
      { flags: [], expressions: spellingsOf(accented, false) },
      withFlags(passOf(regexes, false), "--encoding=windows-1252")
    ]
    for (const legacy of legacyPasses.filter(({ expressions }) => expressions.length > 0)) {
      const found = yield* countSelected(withFlags(legacy, "--max-count=1", `--max-filesize=${LIMITS.fileBytes}`))
      for (const file of found.keys()) {
        if (candidates.has(file) || skipped.some((known) => known.file === file)) continue
        const bytes = yield* Effect.orElseSucceed(fs.readFile(paths.join(root, file)), () => new Uint8Array())
        if (!isUtf8(bytes) && getBOMEncoding(bytes) === null) skipped.push({ file, reason: "encoding" })
      }
    }
    return skipped.sort(byFile)
  })
  return { counts: counts.sort(byFile), skipping }
})

const files = Effect.fnUntraced(function* (root: string, query: FileQuery) {
  const { include, containing, matchingAny, onUnlisted, onLargeBinary, onNotebook } = query
  const given = matchingAny ?? [{ pattern: containing ?? "", isRegex: false, word: false }]
  const patterns = given.map((one) => (one.isRegex ? one : { ...one, pattern: sampleOf(one.pattern), word: false }))
  if (patterns.some(({ pattern }) => pattern === "" || pattern.includes("\0"))) {
    const selection = yield* walk(root, { include: yield* compileInclude(root, include), noIgnore: false }, revisitNow)
    for (const folder of selection.unlisted) onUnlisted?.(folder)
    return selection.files()
  }
  const { counts, skipping } = yield* classifyMatches(
    root,
    { include, noIgnore: false, onNotebook },
    patterns,
    passOf(patterns, false)
  )
  const listed = counts.map(({ file }) => file)
  for (const { file, reason } of yield* skipping) {
    if (reason === "repository") onUnlisted?.(file)
    else if (reason === "large") onLargeBinary?.(file)
    else listed.push(file)
  }
  return listed.sort(byPath)
})

/** A pass for lines takes files until their matches are this many. */
const MAX_PASS_MATCHES = 20_000

/** The first `limit` matching lines. */
const findHits = Effect.fnUntraced(function* (
  root: string,
  pass: Pass,
  counts: ReadonlyArray<FileCount>,
  limit: number
) {
  const hits: Array<Hit> = []
  for (let done = 0; done < counts.length && hits.length < limit;) {
    const wanted = limit - hits.length
    let matches = 0
    const next = counts
      .slice(done, done + wanted)
      .filter((file) => (matches += file.count) - file.count < MAX_PASS_MATCHES)
    const names = leadingNames(next.map(({ file }) => file))
    // Only places are printed, since a line may be of any length. One thread keeps the files in the order given.
    const places = [
      "--threads=1",
      "--no-heading",
      "--column",
      "--max-columns=1",
      `--max-count=${Math.min(wanted, 2 ** 31)}`
    ]
    const { stdout } = yield* run(root, pass, [...places, ...names])
    for (const [, file = "", line, column] of stdout.matchAll(/\.\/([^\0]*)\0(\d+):(?:(\d+):)?[^\n]*\n/gy)) {
      if (hits.length < limit) hits.push({ file, line: Number(line), offset: Number(column ?? 1) - 1 })
    }
    done += names.length
  }
  return hits
})

const search = Effect.fnUntraced(function* (
  root: string,
  query: SearchQuery
): Effect.fn.Return<Found, Refusal, Services> {
  if (query.pattern.includes("\0")) return yield* badPattern("no text file holds NUL.")
  const pass = passOf([query], query.ignoreCase)
  const { counts, skipping } = yield* classifyMatches(root, query, [query], pass)
  const cutShort = counts.filter((file) => file.count >= FIRST_PASS_LINES).map(({ file }) => file)
  const [skipped, recounted, hits, undercounted] = yield* Effect.all(
    [
      skipping,
      countNamed(root, pass, cutShort),
      findHits(root, pass, counts, query.lines),
      undercountedFiles(root, query, counts)
    ],
    { concurrency: "unbounded" }
  )
  return foundOf(
    hits,
    counts.map(({ file, count: first }) => ({
      file,
      count: (recounted.get(file) ?? first) + (undercounted.has(file) ? 1 : 0)
    })),
    skipped
  )
})

/** It also gives `TrackedFiles`, so that `list_dir` sees the same files. */
export const layerFinder: Layer.Layer<Finder, never, FileSystem | Path> = Layer.effect(
  Finder,
  Effect.gen(function* () {
    const provided = Effect.provideContext(
      Context.make(FileSystem, yield* FileSystem).pipe(Context.add(Path, yield* Path))
    )
    return {
      files: (root, query) => withinSearchTime(provided(files(root, query))),
      search: (root, query) => withinSearchTime(provided(search(root, query))),
      match: matchForEdit
    }
  })
).pipe(Layer.merge(layerTrackedFiles))
