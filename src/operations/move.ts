/** `move`: a new name for a file or directory. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hasModules } from "../code/languages.ts"
import { isCode } from "../model/file-kinds.ts"
import { type FileEdit, forEachSubject, type Refactoring } from "../plan/edits.ts"
import { defineOperation, type Numbered } from "../resolvers/definition.ts"
import { also, common, field, File, Name, optional } from "../resolvers/fields.ts"
import { requireAllVisible } from "../workspace/hidden.ts"
import { Host } from "../workspace/host.ts"

export const Destination = field(Name, "the whole new path.")

/** Renames a file or directory. */
export const MoveOp = Schema.Struct({
  op: Schema.Literal("move"),
  file: File,
  to: Destination,
  update_imports: optional(Schema.Boolean, "TS, JS, Python, Go."),
  also,
  ...common
})
export type MoveOp = typeof MoveOp.Type

/** Whether a path is of code whose imports are not read, or may be a folder of such. */
const mayBeUnreadCode = (path: string): boolean => (isCode(path) ? !hasModules(path) : !/[^/]\.\w+$/.test(path))

export const move = defineOperation({
  schemas: [MoveOp],
  usage: `move {file, to, update_imports}: a file or directory; imports follow only with update_imports. Edit it under its old path. {"op":"move","file":"src/a.ts","to":"src/lib/a.ts","update_imports":true}`,
  meaning:
    "Renames a file or directory. It makes parents, and never overwrites. With `update_imports` it rewrites the TypeScript, JavaScript, Python and Go imports of and in what moves, and exact references such as mock paths, `exports` and dotted names. Other strings and docs are listed, or changed by `also`.",
  early: true,
  isRefactoring: ({ update_imports, also: kinds = [] }) => update_imports === true || kinds.length > 0,
  resolve: Effect.fnUntraced(function* (operations, tree) {
    const renameOf = ({ origin, file, to }: Numbered<MoveOp>): FileEdit => ({ kind: "rename", origin, file, to })
    if ((yield* Host).hide.length === 0) return operations.map(renameOf)
    // The guard of protected paths comes too late: a refactoring would have read the hidden file under its new name.
    return yield* forEachSubject(operations, (operation) =>
      tree.locate(operation.file, { follow: false, write: true }).pipe(
        Effect.flatMap((source) => requireAllVisible(tree.root, source)),
        Effect.as([renameOf(operation)])
      )
    )
  }),
  refactorings: (operations) => {
    const asking = operations.filter(({ update_imports }) => update_imports)
    const plain = operations.filter((one) => !one.update_imports && (one.also?.length || mayBeUnreadCode(one.file)))
    const load = Effect.promise(() => import("../refactorings/update-imports.ts"))
    const refactorings: Array<Refactoring> = []
    if (asking.length > 0)
      refactorings.push((interim) => Effect.flatMap(load, (it) => it.updateImports(asking)(interim)))
    if (plain.length > 0) refactorings.push((interim) => Effect.flatMap(load, (it) => it.listMentions(plain)(interim)))
    return refactorings
  }
})
