/** The true uses of a symbol, for `search_files` with `defined_in`. */
import * as Effect from "effect/Effect"
import type { Leftover, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { inOrder } from "../model/leftover.ts"
import { byPath } from "../model/plan.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { makeTree } from "../plan/tree.ts"
import { Finder, type Found, foundOf, type Hit } from "../workspace/finder.ts"
import { findCandidates } from "./candidates.ts"
import { requireLanguage, serverRefusal, withSession } from "./server.ts"
import { findStart } from "./start.ts"
import { findUses, leftoversIn } from "./uses/find.ts"
import { isForeign, keyOf, type Occurrence } from "./uses/search.ts"
import { openWorkspace } from "./uses/workspace.ts"

export interface UsesQuery {
  readonly file: string
  readonly symbol: string
  /** Only the uses in this absolute folder are given, by their paths from it, and only in files that `include` selects. */
  readonly folder: string
  readonly include: ReadonlyArray<string>
}

export interface Uses extends Found {
  /** The lines of its language that hold the name, and of which the server cannot say what it means there. */
  readonly unknown: ReadonlyArray<Leftover>
}

const TEXTUAL_WAY = "Leave defined_in out to search by text."

export const searchUses: (root: string, query: UsesQuery) => Effect.Effect<Uses, Refusal, ResolveServices> =
  Effect.fnUntraced(
    function* (root, { file, symbol, folder, include }) {
      const tree = yield* makeTree(root, [])
      const source = yield* tree.text(file)
      const language = yield* requireLanguage(source.at.path)
      const start = yield* findStart(source, language, { symbol })
      const { name } = start
      const candidates = yield* findCandidates(tree, language, [name], [start.file], undefined)
      const { uses, unknown } = yield* withSession(
        root,
        start.file,
        Effect.fnUntraced(function* (session) {
          const workspace = yield* openWorkspace(session, tree, language, candidates)
          const document = yield* workspace.load(start.file)
          if (document === undefined) return { uses: [], unknown: [] }
          const from = { document, start: start.offsets[0] ?? 0 }
          // References include the uses of aliases. A rename's search reaches the files that the server passes over.
          const found: Array<Occurrence> = [from]
          for (const reference of yield* session.references(start.file, document.positionAt(from.start))) {
            const holder = isForeign(reference.file) ? undefined : yield* workspace.load(reference.file)
            if (holder) found.push({ document: holder, start: holder.offsetAt(reference.start) })
          }
          const searched = yield* Effect.result(findUses(workspace, from, name, `${name}_`))
          if (searched._tag === "Failure") {
            const { failure } = searched
            if (failure._tag === "Refusal" || failure.reason === "failed") return yield* failure
            return { uses: found, unknown: [] }
          }
          const search = searched.success
          // A server for Go renames the name in its documentation too, which is no use of it.
          const renamed =
            language === "go"
              ? (yield* search.withDefinitions([...search.edits.values()])).filter(
                  ({ definitions }) => definitions.length > 0
                )
              : search.edits.values()
          const all = new Map([...found, ...renamed].map((one) => [keyOf(one), one]))
          return {
            uses: [...all.values()],
            unknown: (yield* leftoversIn(search)).filter((one) => !all.has(keyOf(one)))
          }
        })
      )

      const selected = include.length > 0 ? new Set(yield* (yield* Finder).files(folder, { include })) : undefined
      const prefix = folder === root ? "" : `${(yield* tree.locate(folder, { follow: true, write: false })).path}/`
      const hitsOf = (occurrences: ReadonlyArray<Occurrence>): Effect.Effect<Array<Hit>, Refusal, ResolveServices> =>
        Effect.forEach(
          occurrences
            .filter(
              ({ document }) =>
                document.file.startsWith(prefix) && (selected?.has(document.file.slice(prefix.length)) ?? true)
            )
            .toSorted((a, b) => byPath(a.document.file, b.document.file) || a.start - b.start),
          ({ document, start: at }) =>
            Effect.map(candidates.source(document.file), ({ lines }) => {
              const index = lines.indexAt(at)
              return {
                file: document.file.slice(prefix.length),
                line: index + 1,
                offset: Buffer.byteLength(lines.text.slice(lines.start(index), at))
              }
            })
        )
      const hits = yield* hitsOf(uses)
      const counts = [...groupBy(hits, (hit) => hit.file)].map(([holder, own]) => ({ file: holder, count: own.length }))
      const firstOfLine = hits.filter((hit, at) => hit.file !== hits[at - 1]?.file || hit.line !== hits[at - 1]?.line)
      return { ...foundOf(firstOfLine, counts, []), unknown: inOrder(yield* hitsOf(unknown)) }
    },
    Effect.catchTag("LanguageServerError", (error) => Effect.fail(serverRefusal(error, TEXTUAL_WAY)))
  )
