/** Finds a tool that is installed from npm. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { ToolLocator } from "../locator.ts"
import { type LintError, type Program, Programs } from "../programs.ts"
import type { LintJob } from "../tool.ts"

const Manifest = Schema.Struct({
  prettier: Schema.optionalKey(Schema.Unknown),
  bin: Schema.optionalKey(Schema.Union([Schema.String, Schema.Record(Schema.String, Schema.String)]))
})
const decodeManifest = Schema.decodeUnknownOption(Schema.fromJsonString(Manifest))

export const manifestIn = (folder: string, locator: ToolLocator): Effect.Effect<typeof Manifest.Type | undefined> =>
  Effect.map(locator.read(folder, "package.json"), (json) => Option.getOrUndefined(decodeManifest(json)))

/** The nearest copy in `node_modules`, or else the one on `PATH`. */
export const locatePackage = Effect.fnUntraced(function* (
  { file, configFolder, locator }: LintJob,
  name: string,
  bin: string
): Effect.fn.Return<Program, LintError, Programs> {
  const { node } = yield* Programs
  for (const folder of locator.ancestors(file)) {
    const installed = locator.paths.join(folder, "node_modules", name)
    const bins = (yield* manifestIn(installed, locator))?.bin
    const script = typeof bins === "object" ? bins[bin] : bins
    // The script is given to Node itself, because the shims in `node_modules/.bin` need a shell on Windows.
    if (script) return { command: node, args: [locator.paths.join(installed, script)], cwd: configFolder }
  }
  return yield* locator.onPath(bin, configFolder)
})
