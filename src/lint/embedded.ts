/** The built-in Ruff, for when the project's cannot be run. It knows no configuration, so it only reports what is new. */
import * as Effect from "effect/Effect"
import type { LintedFile, LintInput, LintReport } from "./linter.ts"
import { Programs } from "./programs.ts"
import { ruff } from "./ruff.ts"
import { problemKey, surplus } from "./surplus.ts"

/** `why` says why the project's Ruff did not run. */
export const lintEmbedded = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<LintInput>,
  why: string
): Effect.fn.Return<LintReport, never, Programs> {
  const python = inputs.filter(({ file }) => ruff.takes.test(file))
  if (python.length === 0) return { files: [], warnings: [] }
  const { embeddedRuff } = yield* Programs
  const now = yield* embeddedRuff(python.map(({ file, after }) => ({ file, text: after })))
  const earlier = yield* embeddedRuff(
    python.map(({ file, before = "" }, which) => ({ file, text: now[which]?.length ? before : "" }))
  )
  const files = python.map(({ file, after }, which): LintedFile => {
    const remaining = surplus(now[which] ?? [], earlier[which] ?? [], problemKey)
    return { file, text: after, fixed: [], remaining, removedImports: [] }
  })
  return { files, warnings: [`${why}, so the embedded Ruff looked for new problems and changed nothing.`] }
})
