/** The list of operations. The `Operation` union, the tool's schema and description, and the manual derive from it. */
import * as Schema from "effect/Schema"
import { append } from "./append.ts"
import { chmod } from "./chmod.ts"
import { copy } from "./copy.ts"
import { create } from "./create.ts"
import { deleteOperation } from "./delete.ts"
import { deleteSymbols } from "./delete-symbols.ts"
import { imports } from "./imports.ts"
import { keys } from "./keys.ts"
import { move } from "./move.ts"
import { moveSymbols } from "./move-symbols.ts"
import { prepend } from "./prepend.ts"
import { rename } from "./rename.ts"
import { replace } from "./replace.ts"
import { rewrite } from "./rewrite.ts"
import { signature } from "./signature.ts"
import { substitute } from "./substitute.ts"

/**
 * In the order of the description. `copy` stands before `create`, so that it does not see what that writes, and
 * refactorings run in this order, so that `imports` sees what the others do.
 */
export const OPERATIONS = [
  replace,
  substitute,
  rename,
  move,
  signature,
  moveSymbols,
  deleteSymbols,
  imports,
  keys,
  copy,
  create,
  deleteOperation,
  append,
  prepend,
  chmod,
  rewrite
] as const

type Member = (typeof OPERATIONS)[number]["schemas"][number]

/** One operation of a batch. */
export const Operation = Schema.Union(OPERATIONS.flatMap(({ schemas }): ReadonlyArray<Member> => schemas))
export type Operation = typeof Operation.Type
