/** From what a caller sent (operations, a patch, a draft) to one whole batch. */
import * as Effect from "effect/Effect"
import type { StoreServices } from "../commit/store.ts"
import type { Previewed } from "../guards/previewed.ts"
import { badArgument, Refusal } from "../model/diagnostic.ts"
import { amend, type Amended, type Batch, loadDraft } from "./drafts.ts"
import type { BatchOptions } from "./options.ts"

export interface BatchRequest extends BatchOptions {
  readonly path?: string | undefined
  readonly operations?: ReadonlyArray<unknown> | undefined
  readonly patch?: string | undefined
  readonly draft?: string | undefined
}

const rootClosed = (root: string): Refusal =>
  new Refusal({
    code: "PATH_REFUSED",
    message: `The draft belongs to ${root}, which is not open.`,
    hint: "To make the change here, send its operations again."
  })

const afterAmending = ({ digests, amended }: Previewed, { formerly }: Amended): Previewed => {
  const earlier = new Set(amended)
  return { digests, amended: formerly.flatMap((old, at) => (old === undefined || earlier.has(old) ? at : [])) }
}

/** `toRoot` decides what a `path` may be: tools confine it, and the library's caller is the host. */
export const resolveRequest = Effect.fnUntraced(function* (
  { path, operations = [], patch, draft, ...given }: BatchRequest,
  toRoot: (path: string) => Effect.Effect<string, Refusal, StoreServices>
): Effect.fn.Return<Batch, Refusal, StoreServices> {
  if (patch !== undefined && (operations.length > 0 || draft !== undefined)) {
    return yield* badArgument("patch cannot be combined with operations or a draft.", "Send one of them.")
  }
  const base = draft === undefined ? undefined : yield* loadDraft(draft)
  const root = yield* base && path === undefined
    ? Effect.mapError(toRoot(base.root), () => rootClosed(base.root))
    : toRoot(path ?? ".")
  if (base && base.root !== root) return yield* badArgument(`The draft belongs to ${base.root}.`, "Leave path out.")
  if (typeof base?.body === "string" && operations.length > 0) {
    return yield* badArgument(
      "The draft of a patch cannot be amended.",
      "Apply it as it is, or send a corrected patch."
    )
  }
  const amended = Array.isArray(base?.body)
    ? yield* Effect.mapError(Effect.fromResult(amend(base.body, operations)), (problem) => new Refusal(problem))
    : undefined
  const body = amended?.operations ?? base?.body ?? patch ?? operations
  if (typeof body !== "string" && body.length === 0) {
    return yield* badArgument("There are no operations.", "Send at least one in operations.")
  }
  const allow = [...new Set([...(base?.options.allow ?? []), ...(given.allow ?? [])])]
  const defined = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined))
  const previewed = base?.previewed && amended ? afterAmending(base.previewed, amended) : base?.previewed
  return { root, body, options: { ...base?.options, ...defined, allow }, drafts: base?.drafts ?? [], previewed }
})
