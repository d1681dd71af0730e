/**
 * The stage before the lock, for work that may take long, such as asking a language server. Its edits join those of
 * their resolver, which under the lock only checks that their files have not changed.
 */
import * as Effect from "effect/Effect"
import { Refusal } from "../model/diagnostic.ts"
import { type Changes, forEachSubject, type Resolution, type Resolver, type ResolveServices } from "./edits.ts"
import { makeTree, type Tree } from "./tree.ts"

const stale = (): Refusal =>
  new Refusal({
    code: "CHECKSUM_STALE",
    message: "The file changed while its edits were being worked out.",
    hint: "Send the operation again."
  })

/** The prepared edits, on the files as `tree` has them. */
const rebase = (prepared: Resolution, tree: Tree): Effect.Effect<Resolution, Refusal, ResolveServices> =>
  forEachSubject(prepared, (edit): Effect.Effect<Resolution, Refusal, ResolveServices> => {
    if (edit.kind !== "splice") return Effect.succeed([edit])
    return Effect.flatMap(tree.text(edit.file, { encoding: edit.source.charset.name }), (source) =>
      source.lines.text === edit.source.lines.text ? Effect.succeed([{ ...edit, source }]) : Effect.fail(stale())
    )
  })

/** `changes` with every `prepare` done. One that fails makes its resolver fail. */
export const prepareChanges = Effect.fnUntraced(function* (
  root: string,
  changes: Changes
): Effect.fn.Return<Changes, never, ResolveServices> {
  if (changes.resolvers.every(({ prepare }) => prepare === undefined)) return changes
  const before = yield* makeTree(
    root,
    changes.resolvers.flatMap(({ requests }) => requests)
  )
  const resolvers = yield* Effect.forEach(changes.resolvers, ({ prepare, ...resolver }) =>
    prepare === undefined
      ? Effect.succeed(resolver)
      : Effect.match(prepare(before), {
          onFailure: (refusal): Resolver => ({ ...resolver, resolve: () => Effect.fail(refusal) }),
          onSuccess: (prepared): Resolver => ({
            ...resolver,
            isPrepared: true,
            resolve: (tree) => Effect.zipWith(resolver.resolve(tree), rebase(prepared, tree), (a, b) => [...a, ...b])
          })
        })
  )
  return { ...changes, resolvers }
})
