/** The true uses of a symbol, for `search_files` with `defined_in`. */
import * as Effect from "effect/Effect"
import { allUses } from "../code/all-uses.ts"
import type { Use, UseKind } from "../code/code.ts"
import { codeOf, openProject, refusalOf, requireLanguage } from "../code/front-ends.ts"
import { isWithin } from "../code/paths.ts"
import { findStart } from "../code/start.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import type { FileLine, LeftoverKind } from "../model/leftover.ts"
import { inOrder } from "../plan/line-lists.ts"
import { byPath } from "../model/plan.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { makeTree } from "../plan/tree.ts"
import { Lines } from "../text/lines.ts"
import { Finder, type Found, foundOf, hitsAt } from "../workspace/finder.ts"

export interface UsesSearch {
  readonly file: string
  readonly symbol: string
  /** Only the uses in this absolute folder are given, by their paths from it, and only in files that `include` selects. */
  readonly folder: string
  readonly include: ReadonlyArray<string>
}

/** The sure uses, and by kind the other lines that may mean it. */
export interface Uses extends Found, Readonly<Record<LeftoverKind, ReadonlyArray<FileLine>>> {
  /** The project goes on above the open roots. */
  readonly isPartial: boolean
}

const TEXTUAL_WAY = "Leave defined_in out to search by text."

export const searchUses: (root: string, search: UsesSearch) => Effect.Effect<Uses, Refusal, ResolveServices> =
  Effect.fnUntraced(
    function* (root, { file, symbol, folder, include }) {
      const tree = yield* makeTree(root, [])
      const source = yield* tree.text(file)
      const language = yield* requireLanguage(source.at.path)
      const {
        name,
        offsets: [offset = 0]
      } = yield* findStart(source, language, { symbol })
      const project = yield* openProject(root)
      const code = yield* codeOf(project, language)
      const query = { file: project.fileOf(source.at.path), offset, name }
      const uses = yield* allUses(code, query, yield* code.uses(query))

      const selected = include.length > 0 ? new Set(yield* (yield* Finder).files(folder, { include })) : undefined
      const within = project.fileAt(folder)
      const byFile = (some: ReadonlyArray<Use>) =>
        [...groupBy(some, (use) => use.file)]
          .filter(([holder]) => isWithin(within, holder))
          .map(([holder, own]) => ({ holder, own, file: within === "" ? holder : holder.slice(within.length + 1) }))
          .filter((one) => selected?.has(one.file) ?? true)
          .sort((a, b) => byPath(a.file, b.file))
          .map(({ holder, own, file: path }) => {
            const starts = own.map(({ start }) => start).sort((a, b) => a - b)
            return {
              file: path,
              count: own.length,
              hits: hitsAt(path, new Lines(project.read(holder) ?? ""), starts, Infinity)
            }
          })
      const found = byFile(uses.filter(({ kind }) => kind === "use"))
      const counts = found.map(({ file: path, count }) => ({ file: path, count }))
      const linesOf = (wanted: UseKind) =>
        inOrder(byFile(uses.filter(({ kind }) => kind === wanted)).flatMap(({ hits }) => hits))
      return {
        ...foundOf(
          found.flatMap(({ hits }) => hits),
          counts,
          []
        ),
        unsure: linesOf("unsure"),
        strings: linesOf("string"),
        docs: linesOf("comment"),
        isPartial: project.isPartial
      }
    },
    Effect.mapError((error) => refusalOf(error, TEXTUAL_WAY))
  )
