/** A private folder for the input of another program. */
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"

/** Makes a folder, lets `fill` write into it, and removes it when the scope closes. */
export const temporaryFolder = Effect.fnUntraced(function* (prefix: string, fill: (folder: string) => void) {
  const folder = yield* Effect.acquireRelease(
    Effect.try(() => mkdtempSync(join(tmpdir(), prefix))),
    (made) =>
      Effect.catch(
        Effect.try(() => rmSync(made, { recursive: true, force: true })),
        (error) => Effect.logWarning(`${made} could not be removed.`, error)
      )
  )
  yield* Effect.try(() => fill(folder))
  return folder
})
