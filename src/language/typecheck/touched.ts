/** What a plan does to the code of each language. It is read before the commit. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { isAboutDirectory, type Plan, renamer, type TextChange } from "../../model/plan.ts"
import { sameBytes } from "../../text/encoding/codec.ts"
import { Finder } from "../../workspace/finder.ts"
import type { Host } from "../../workspace/host.ts"
import { languageFinder } from "../server.ts"
import { isCode, languageConfiguredBy } from "./checkers.ts"

export interface TouchedFile {
  /** Its path before the batch, if it was a file of the language then. */
  readonly from: string | undefined
  /** The same for afterwards. */
  readonly to: string | undefined
  readonly text: TextChange | undefined
}

export interface TouchedCode {
  /** Nothing for code that has no server. */
  readonly language: string | undefined
  readonly files: ReadonlyArray<TouchedFile>
  /** The checker's configuration files that change. */
  readonly settings: ReadonlyArray<string>
  /** The other JSON files that change. Scripts that import them take their types from them. */
  readonly data: ReadonlyArray<string>
}

export const pathsBefore = ({ files }: TouchedCode): Array<string> => files.flatMap(({ from }) => from ?? [])
export const pathsAfter = ({ files }: TouchedCode): Array<string> => files.flatMap(({ to }) => to ?? [])

export const pathsOf = ({ files }: Pick<TouchedCode, "files">): Array<string> => [
  ...new Set(files.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()))
]

/** The files that move, with those inside the directories that do. */
const movedFiles = Effect.fnUntraced(function* ({ root, renames }: Plan) {
  const fs = yield* FileSystem
  const paths = yield* Path
  const sources = renames.map(({ from }) => from)
  const infos = yield* Effect.forEach(sources, (from) =>
    Effect.orElseSucceed(fs.stat(paths.join(root, from)), () => undefined)
  )
  if (!infos.some((info) => info?.type === "Directory")) return sources
  const renamed = renamer(renames)
  const all = yield* (yield* Finder).files(root, { include: [] })
  return [...sources.filter((_, at) => infos[at]?.type === "File"), ...all.filter((file) => renamed(file) !== file)]
})

export const touchedCode = Effect.fnUntraced(function* (
  plan: Plan
): Effect.fn.Return<Array<TouchedCode>, Refusal, FileSystem | Path | Finder | Host> {
  const languageOf = yield* languageFinder
  const renamed = renamer(plan.renames)
  const texts = new Map(plan.texts.map((text) => [text.path, text]))
  const files = new Map<string, TouchedFile>()
  for (const path of yield* movedFiles(plan)) files.set(path, { from: path, to: renamed(path), text: undefined })
  for (const change of plan.changes) {
    const { path, before, after } = change
    if (isAboutDirectory(change) && before.kind !== "file" && after.kind !== "file") continue
    if (before.kind === "file" && after.kind === "file" && sameBytes(before.bytes, after.bytes)) continue
    const from = before.kind === "file" || before.kind === "symlink" ? path : undefined
    const to = after.kind === "file" || after.kind === "symlink" ? renamed(path) : undefined
    files.set(path, { from, to, text: texts.get(path) })
  }

  const entries = [...files.values()].flatMap((file) =>
    pathsOf({ files: [file] }).map((path) => {
      const configures = languageConfiguredBy(path, file.text)
      const own = configures ?? languageOf(path)
      const isData = own === undefined && path.endsWith(".json")
      return { file, path, configures, isData, language: isData ? languageOf("importer.ts") : own }
    })
  )
  const relevant = entries.filter(({ path, language }) => language ?? isCode(path))
  return [...groupBy(relevant, ({ language }) => language)].map(([language, some]) => {
    const code = some.filter(({ configures, isData }) => configures === undefined && !isData)
    const paths = new Set<string | undefined>(code.map(({ path }) => path))
    const own = (path: string | undefined): string | undefined => (paths.has(path) ? path : undefined)
    return {
      language,
      files: [...new Set(code.map(({ file }) => file))].map(({ from, to, text }) => ({
        from: own(from),
        to: own(to),
        text
      })),
      settings: some.filter(({ configures }) => configures !== undefined).map(({ path }) => path),
      data: some.filter(({ isData }) => isData).map(({ path }) => path)
    }
  })
})
