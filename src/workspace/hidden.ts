/** Keeps the text of the paths that the host hides from every reply. They are protected too, so nothing changes them. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import { Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { Host } from "./host.ts"
import type { PathTest } from "./include.ts"
import { entriesAt, skipUnreadable } from "./links.ts"
import { type Locate, type Location, makeLocate } from "./locate.ts"
import { compileProtectGlobs } from "./protect-globs.ts"

type Services = FileSystem | Path | Host

/** The test of a path from `root`, or an absolute one, for one call. Nothing if the host hides nothing. */
export const hiddenIn = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<PathTest | undefined, never, Services> {
  const { hide } = yield* Host
  if (hide.length === 0) return undefined
  const paths = yield* Path
  // Hosts judge a read by its name and by where that leads, so no read pays for a walk in search of links.
  const { ruleOf } = yield* compileProtectGlobs(root, hide, { findsLinks: false })
  return (path) => ruleOf(paths.resolve(root, path)) !== undefined
})

const refusal = (subject: string): Refusal =>
  new Refusal({
    code: "PATH_REFUSED",
    message: `${subject} hidden by the host.`,
    hint: "Do without it, or ask the user."
  })

/** `makeLocate` for names that a model gave. Recovery has to reach every path, so it does not use this. */
export const makeVisibleLocate = Effect.fnUntraced(function* (root: string): Effect.fn.Return<Locate, never, Services> {
  const locate = yield* makeLocate(root)
  const isHidden = yield* hiddenIn(root)
  if (isHidden === undefined) return locate
  return (file, options) =>
    Effect.filterOrFail(
      locate(file, options),
      ({ absolute }) => !isHidden(absolute) && !isHidden(file),
      () => refusal(`${quoted(file)} is`)
    )
})

/** Refuses a folder that holds a hidden path. */
export const requireAllVisible = Effect.fnUntraced(function* (
  root: string,
  folder: Location
): Effect.fn.Return<void, Refusal, Services> {
  const isHidden = yield* hiddenIn(root)
  if (isHidden && (yield* entriesAt(folder.absolute, skipUnreadable)).some(({ absolute }) => isHidden(absolute)))
    return yield* refusal(`${quoted(folder.path)} holds a path that is`)
})
