/** `search_files` with `defined_in`. */
import * as Effect from "effect/Effect"
import { Path } from "effect/Path"
import type { Uses } from "../refactorings/find-uses.ts"
import { badArgument } from "../model/diagnostic.ts"
import { reporting } from "../model/progress.ts"
import { LeftoverKind } from "../model/leftover.ts"
import { distinctLines, listByKind } from "../plan/line-lists.ts"
import { escapeGlob } from "../workspace/glob.ts"
import { Host } from "../workspace/host.ts"
import { makeLocate } from "../workspace/locate.ts"
import { isWithin } from "../workspace/roots.ts"

interface Arguments extends Readonly<Record<string, unknown>> {
  readonly pattern: string
  readonly defined_in: string
  readonly include?: ReadonlyArray<string>
}

const TEXT_FLAGS = ["is_regex", "is_pattern", "ignore_case", "no_ignore"]

/** `folder` and `file` are what `path` names. They narrow the answer, but the whole project around them is asked. */
export const searchDefinedIn = Effect.fnUntraced(function* (folder: string, file: string | undefined, args: Arguments) {
  const flag = TEXT_FLAGS.find((name) => args[name] === true)
  if (flag !== undefined) {
    return yield* badArgument(`defined_in cannot be combined with ${flag}.`, "Leave one of them out.")
  }
  const paths = yield* Path
  const root = (yield* Host).roots.find((open) => isWithin(paths, open, folder)) ?? folder
  const locate = yield* makeLocate(root)
  const inFolder = yield* locate(paths.resolve(folder, args.defined_in), { follow: true, write: false })
  const { searchUses } = yield* Effect.promise(() => import("../refactorings/find-uses.ts"))
  const search = searchUses(root, {
    file: inFolder.info ? inFolder.path : args.defined_in,
    symbol: args.pattern,
    folder,
    include: file === undefined ? (args.include ?? []) : [`/${escapeGlob(file)}`]
  })
  return yield* reporting("Asking the compiler", search)
})

export const unknownLines = (uses: Uses | undefined, usableName: (file: string) => string): Array<string> => {
  const lines = LeftoverKind.literals.flatMap((kind) =>
    (uses?.[kind] ?? []).map(({ file, line }) => ({ file: usableName(file), line, kind }))
  )
  return lines.length > 0 ? [`! The name also stands ${listByKind(distinctLines(lines))}`] : []
}
