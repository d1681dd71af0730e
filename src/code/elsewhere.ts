/** Where a name stands in the files that its own language does not read: data, configuration, notebooks and prose. */
import * as Effect from "effect/Effect"
import type { Refusal } from "../model/diagnostic.ts"
import type { Mention } from "./leftovers.ts"
import { occurrencesOf } from "./names.ts"
import type { Project } from "./project.ts"

export const isProse = (file: string): boolean =>
  /\.(?:mdx?|markdown|rst|txt|adoc|org)$|(?:^|\/)(?:README|CHANGELOG|CHANGES|NEWS|LICENSE|AUTHORS)$/i.test(file)

export const findElsewhere = Effect.fnUntraced(function* (
  project: Project,
  name: string,
  isRead: (file: string) => boolean
): Effect.fn.Return<Array<Mention>, Refusal> {
  return (yield* project.holding([name]))
    .filter((file) => !isRead(file))
    .flatMap((file) =>
      occurrencesOf(name, project.read(file) ?? "", undefined).map((start): Mention => ({
        file,
        start,
        end: start + name.length,
        kind: isProse(file) ? "docs" : "strings"
      }))
    )
})
