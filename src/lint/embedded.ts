/** The embedded Ruff, for when the project's cannot be run. It knows no configuration, so it only reports. */
import * as Effect from "effect/Effect"
import type { LintedFile, LintInput } from "./linter.ts"
import { markOlder } from "./matching.ts"
import { Programs } from "./programs.ts"

/** Leaves out a file on which it gave up. */
export const lintEmbedded = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<LintInput>
): Effect.fn.Return<Array<LintedFile>, never, Programs> {
  const { embeddedRuff } = yield* Programs
  const found = yield* embeddedRuff(inputs.map(({ file, after }) => ({ file, text: after })))
  // Only a file that has problems needs its earlier text checked.
  const foundBefore = yield* embeddedRuff(
    inputs.map(({ file, before = "" }, index) => ({ file, text: found[index]?.length ? before : "" }))
  )
  return inputs.flatMap(({ file, before = "", after }, index) => {
    const problems = found[index]
    if (problems === undefined) return []
    const remaining = markOlder({ text: before, problems: foundBefore[index] ?? [] }, { text: after, problems })
    return { file, text: after, fixed: [], remaining, removedImports: [] }
  })
})
