/**
 * Holds a preview's draft to what was shown. The preview keeps a digest of all that it would delete or overwrite, and
 * the draft is refused if it would destroy anything else. An edit that quotes its target is simply planned afresh.
 */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { asObject } from "../model/arguments.ts"
import type { Origin } from "../model/change.ts"
import { groupBy } from "../model/group.ts"
import type { State } from "../model/plan.ts"
import { type Changes, finding, type Request } from "../plan/edits.ts"
import type { Outcome } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import type { Tree } from "../plan/tree.ts"
import { someOf } from "../text/display/clip.ts"
import { sha256 } from "../workspace/checksum.ts"

export const Previewed = Schema.Struct({
  /** Of whole files, and of the passages that are replaced in them. */
  digests: Schema.Array(Schema.String),
  /** The indices of the operations that were sent after the preview, and so are not held to it. */
  amended: Schema.Array(Schema.Int)
})
export type Previewed = typeof Previewed.Type

const digestOf = (...parts: ReadonlyArray<string>): string => sha256(JSON.stringify(parts)).slice(0, 24)

/** A directory has none, since it holds no bytes of its own. */
const digestOfEntry = (path: string, state: State): string | undefined => {
  if (state.kind === "symlink") return digestOf(path, state.kind, state.target)
  return state.kind === "file" ? digestOf(path, state.kind, sha256(state.bytes)) : undefined
}

/** Whether an edit replaces text that it only names. A range is left out, since it has a checksum of its own. */
const replacesUnquoted = (request: Request | undefined, { edit: index = 0 }: Origin): boolean => {
  const { op, edits, is_regex, is_pattern } = asObject(request) ?? {}
  if (op === "substitute") return is_regex === true || is_pattern === true
  if (op !== "replace") return op === "set" || op === "unset" || op === "delete_symbols"
  const edit = (Array.isArray(edits) && asObject(edits[index])) || {}
  return !["old", "move_to", "insert_before", "insert_after", "indent"].some((key) => edit[key])
}

/** A file or a passage that an operation destroys. */
interface Loss {
  readonly origin: Origin
  readonly digest: string
}

const requestsOf = ({ resolvers }: Changes): Array<Request> => resolvers.flatMap(({ requests }) => requests)

/** Gives the digest of an outcome's whole file as it is now, and what the outcome destroys of it. */
const lossFinder = (changes: Changes): ((outcome: Outcome) => { whole?: string; losses: Array<Loss> }) => {
  const requests = new Map(requestsOf(changes).map((request) => [request.origin.op, request]))
  return ({ target, change, file, replacements = [] }) => {
    const whole = change && digestOfEntry(change.path, change.before)
    if (change === undefined || whole === undefined) return { losses: [] }
    const spans = replacements.flatMap(({ lines, spans: some }) => some.map((span) => ({ lines, ...span })))
    // The first span of a file that is written whole is that write, whichever operation came first.
    if (file.action !== "modified")
      return { whole, losses: [{ origin: (spans[0] ?? target.edit).origin, digest: whole }] }
    const losses = spans.flatMap(({ lines, origin, start, end, text }) => {
      // A removal takes the blank lines around it, which may come and go.
      const old = replacesUnquoted(requests.get(origin.op), origin) ? lines.text.slice(start, end).trim() : ""
      return old === "" ? [] : { origin, digest: digestOf(change.path, "passage", old, text.trim()) }
    })
    return { whole, losses }
  }
}

/** The digests of what `outcomes` change and destroy. */
export const digestsOfOutcomes = (changes: Changes, outcomes: ReadonlyArray<Outcome>): Array<string> =>
  outcomes
    .map(lossFinder(changes))
    .flatMap(({ whole, losses }) => (whole ? [whole, ...losses.map((loss) => loss.digest)] : []))

/** The digest of a file that a refused preview names. It has no outcome there, but may have one once that is mended. */
export const digestOfFile = Effect.fnUntraced(
  function* (tree: Tree, file: string) {
    const { at } = yield* tree.follow(file)
    return digestOfEntry(at.path, yield* tree.state(at))
  },
  Effect.orElseSucceed(() => undefined)
)

export const asPreviewed =
  ({ digests, amended }: Previewed, changes: Changes): Guard =>
  (outcomes) =>
    Effect.sync(() => {
      const seen = new Set(digests)
      const exempt = new Set(amended)
      const lossesOf = lossFinder(changes)
      const unseen = outcomes.flatMap((outcome) => {
        const { whole, losses } = lossesOf(outcome)
        if (whole === undefined || seen.has(whole)) return []
        return losses
          .filter(({ origin, digest }) => !exempt.has(origin.op) && !seen.has(digest))
          .map(({ origin }) => ({ origin, file: outcome.target.at.path }))
      })
      return Array.from(groupBy(unseen, ({ origin }) => origin.op).values(), (own) =>
        finding(own[0], {
          code: "CHECKSUM_STALE",
          message: `This would delete or overwrite what was written after the preview, in ${someOf([...new Set(own.map(({ file }) => file))])}.`,
          hint: "Preview the draft again to see what would be lost, and apply the new draft if that is still right."
        })
      )
    })
