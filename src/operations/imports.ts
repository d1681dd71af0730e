/** `imports`: adds and removes imports in each file's own style, and drops those that the batch orphaned. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { forEachSubject, type Subject } from "../plan/edits.ts"
import { defineOperation } from "../resolvers/definition.ts"
import { common, fileOrGlobs, Name, optional } from "../resolvers/fields.ts"
import { fileCountProblem, requireOneSelector } from "../resolvers/selection.ts"

export const ImportsOp = Schema.Struct({
  op: Schema.Literal("imports"),
  ...fileOrGlobs,
  add: optional(Schema.Array(Name), "import statements."),
  remove: optional(Schema.Array(Name), "local names."),
  ...common
})
export type ImportsOp = typeof ImportsOp.Type

export const imports = defineOperation({
  schemas: [ImportsOp],
  usage: `imports {file or include, add?, remove?}: runs last, and drops the imports that the batch orphaned. add may name a path from the root; with include, only files that use the name get it. {"op":"imports","include":["src/**"],"add":["import { log } from 'src/log.ts'"]}`,
  meaning: "[Adds and removes imports](guide.md#manage-imports), and drops those whose last use the batch removed.",
  isRefactoring: () => true,
  resolve: (operations) => forEachSubject(operations, (operation) => Effect.as(requireOneSelector(operation), [])),
  refactorings: (operations) => {
    const [first, ...others] = operations.map((operation) => ({
      ...operation,
      countProblem: (files: ReadonlyArray<Subject>) => fileCountProblem(operation, files)
    }))
    const load = Effect.promise(() => import("../refactorings/imports.ts"))
    return first
      ? [(interim) => Effect.flatMap(load, ({ manageImports }) => manageImports([first, ...others])(interim))]
      : []
  }
})
