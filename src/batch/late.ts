/** What a check finds after its batch has replied is told once, in a later reply, unless it has been mended by then. */
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { notifyWhenReady } from "../commit/notices.ts"
import { ownCommits } from "../commit/own-commits.ts"
import type { StoreServices } from "../commit/store.ts"
import type { Findings, LateCheck } from "../model/late.ts"
import type { Rename } from "../model/plan.ts"
import { clip, counted } from "../text/display/clip.ts"
import { relativeTo } from "../workspace/roots.ts"

/** Whether the caller stays for later replies, as a server's client does. Otherwise no check may be left running. */
export const RepliesFollow = Context.Reference<boolean>("editset/RepliesFollow", { defaultValue: () => false })

/** How long a reply waits to learn whether problems are still there. After that, the next reply tells them. */
const RECHECK_WAIT_MS = 1000

interface Attempt<P> {
  readonly fiber: Fiber.Fiber<Findings<P>>
  readonly startedAt: number
  readonly lastCommit: string | undefined
}

/** `print` gives a problem's line. The check's own work must end with whatever service it uses. */
export const tellLater = Effect.fnUntraced(function* <P extends { readonly file: string }>(
  root: string,
  checkpoint: string,
  { name, findings, recheck, isOutdated: hasMoved = Effect.succeed(false) }: LateCheck<P>,
  print: (problem: P) => string
): Effect.fn.Return<void, never, StoreServices> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const { commits } = yield* ownCommits

  let followed = commits.at(-1)
  /** The renames that no recheck has been given yet. */
  const takeMoves = (): Array<Array<Rename>> => {
    const later = commits.slice(followed ? commits.indexOf(followed) + 1 : 0)
    followed = commits.at(-1)
    return later.flatMap((commit) => {
      const fromRoot = (path: string): string => relativeTo(paths, root, paths.join(commit.root, path))
      const renames = commit.renames.map(({ from, to }) => ({ from: fromRoot(from), to: fromRoot(to) }))
      return renames.length > 0 ? [renames] : []
    })
  }

  const start = Effect.fnUntraced(function* (check: Effect.Effect<Findings<P>>): Effect.fn.Return<Attempt<P>> {
    const [startedAt, lastCommit] = [Date.now(), commits.at(-1)?.id]
    const surviving = Effect.catchCause(check, (cause) => {
      const reason = clip(Cause.prettyErrors(cause)[0]?.message ?? "interrupted", 300)
      return Effect.succeed({ problems: [], gaps: [`${name} did not finish: ${reason}`] })
    })
    return { fiber: yield* Effect.forkDetach(surviving), startedAt, lastCommit }
  })

  /** A change to any file can mend a problem, but another program's is seen only in the problem's own. */
  const isOutdated = Effect.fnUntraced(function* ({ startedAt, lastCommit }: Attempt<P>, problems: ReadonlyArray<P>) {
    if (problems.length === 0) return false
    if (lastCommit !== commits.at(-1)?.id || (yield* hasMoved)) return true
    for (const file of new Set(problems.map((problem) => problem.file))) {
      const changedAt = Option.flatMap(yield* Effect.option(fs.stat(paths.join(root, file))), ({ mtime }) => mtime)
      if (!Option.exists(changedAt, (time) => time.getTime() < startedAt)) return true
    }
    return false
  })

  const listOf = (problems: ReadonlyArray<P>): string =>
    `${name} found ${counted(problems.length, "new problem")} after checkpoint ${checkpoint}:\n${problems.map(print).join("\n")}`
  const noticesOf = ({ problems, gaps }: Findings<P>): Array<string> => [
    ...(problems.length > 0 ? [listOf(problems)] : []),
    ...gaps.map((gap) => `After checkpoint ${checkpoint}: ${gap}`)
  ]

  let attempt = yield* start(findings)
  const poll = Effect.gen(function* () {
    if (attempt.fiber.pollUnsafe() === undefined) return undefined
    const found = yield* Fiber.join(attempt.fiber)
    if (!(yield* isOutdated(attempt, found.problems))) return noticesOf(found)
    attempt = yield* start(
      Effect.map(recheck(found.problems, takeMoves()), ({ problems, gaps }) => ({
        problems,
        gaps: [...found.gaps, ...gaps]
      }))
    )
    const rechecked = yield* Effect.timeoutOption(Fiber.join(attempt.fiber), RECHECK_WAIT_MS)
    return Option.getOrUndefined(Option.map(rechecked, noticesOf))
  })
  yield* notifyWhenReady(root, poll)
})
