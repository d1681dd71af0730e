/** Finds a tool that is installed from npm. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { oncePerFolder } from "../locator.ts"
import type { LintError, Programs } from "../programs.ts"
import type { LintJob } from "../tool.ts"
import { requireUnwritten } from "../trust.ts"

const optional = Schema.optionalKey
const Manifest = Schema.Struct({
  name: optional(Schema.String),
  version: optional(Schema.String),
  prettier: optional(Schema.Unknown),
  eslintConfig: optional(Schema.Unknown),
  bin: optional(Schema.Union([Schema.String, Schema.Record(Schema.String, Schema.String)]))
})
type Manifest = typeof Manifest.Type
const decodeManifest = Schema.decodeUnknownOption(Schema.fromJsonString(Manifest))

export const manifestIn = oncePerFolder((folder, locator): Effect.Effect<Manifest | undefined> =>
  Effect.map(locator.read(folder, "package.json"), (json) =>
    json === "" ? undefined : Option.getOrUndefined(decodeManifest(json))
  )
)

export interface Installed {
  /** The package's folder, as a real path. */
  readonly home: string
  readonly manifest: Manifest
}

/** The nearest copy in `node_modules`. It fails if this process has written any of its files, or its shim. */
export const findPackage = Effect.fnUntraced(function* (
  { file, locator }: Pick<LintJob, "file" | "locator">,
  name: string
): Effect.fn.Return<Installed | undefined, LintError, Programs> {
  const { paths } = locator
  for (const folder of locator.ancestors(file)) {
    const installed = paths.join(folder, "node_modules", name)
    const manifest = yield* manifestIn(installed, locator)
    if (manifest === undefined) continue
    yield* requireUnwritten([installed, paths.join(folder, "node_modules", ".bin", paths.basename(name))])
    return { home: yield* locator.realPath(installed), manifest }
  }
  return undefined
})
