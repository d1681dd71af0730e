/** gofmt formats the files of a Go module. */
import * as Effect from "effect/Effect"
import { pipeThrough, rewriteIfWasClean } from "../rewrite.ts"
import type { LintTool } from "../tool.ts"

/** What `go fmt ./...` leaves out. */
const SKIPPED = ["vendor/", "testdata/", "_*", ".*"].join("\n")

export const gofmt: LintTool = {
  name: "gofmt",
  extensions: /\.go$/,
  isConfiguredIn: (folder, locator) => locator.has(folder, ["go.mod", "go.work"]),
  lint: Effect.fnUntraced(function* (job) {
    const { path, configFolder, locator } = job
    if (locator.excludes(configFolder, SKIPPED, path) || locator.excludes(locator.root, "testdata/", path))
      return undefined
    const program = yield* locator.onPath("gofmt", locator.root)
    return yield* rewriteIfWasClean(job, pipeThrough(program, []), job.after)
  })
}
