/** Which files hold keys. Each parser is loaded when it is first needed. */
import * as Effect from "effect/Effect"
import type { Format } from "./format.ts"

const FORMATS: ReadonlyArray<{ readonly names: RegExp; readonly load: () => Promise<Format> }> = [
  {
    names:
      /\.(?:jsonc?|ipynb|code-workspace|code-snippets|webmanifest|geojson|avsc|arb|(?:babel|eslint|jshint|prettier|swc)rc)$|(?:^|\/)(?:composer|Pipfile|flake|deno|bun)\.lock$/i,
    load: () => import("./json.ts").then(({ json }) => json)
  },
  {
    names: /\.(?:ya?ml|cff|clang-format|clang-tidy|condarc|yamllint)$/i,
    load: () => import("./yaml.ts").then(({ yaml }) => yaml)
  },
  {
    names: /\.toml$|(?:^|\/)(?:Pipfile|(?:Cargo|poetry|uv)\.lock)$/i,
    load: () => import("./toml.ts").then(({ toml }) => toml)
  }
]

const loaded = new Map<RegExp, Format>()

/** Nothing for a file whose name is of no data format. */
export const formatOf = (file: string): Effect.Effect<Format | undefined> => {
  const row = FORMATS.find(({ names }) => names.test(file))
  if (row === undefined || loaded.has(row.names)) return Effect.succeed(row && loaded.get(row.names))
  return Effect.tap(Effect.promise(row.load), (format) => Effect.sync(() => loaded.set(row.names, format)))
}
