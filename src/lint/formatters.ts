/** The linters that run only where the project configures them. Of two that take a file, the earlier one gets it. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { LinterDescription } from "./description.ts"
import { scriptImports } from "./imports.ts"
import type { Lookout } from "./lookout.ts"
import { type Program, Programs } from "./programs.ts"

const decodeManifest = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({
      prettier: Schema.optionalKey(Schema.Unknown),
      bin: Schema.optionalKey(Schema.Union([Schema.String, Schema.Record(Schema.String, Schema.String)]))
    })
  )
)

const manifestAt = ({ read }: Lookout, path: string) =>
  Effect.map(read(path), (json) => Option.getOrUndefined(decodeManifest(json)))

const fromPath = Effect.fnUntraced(function* (name: string, cwd: string, { onPath }: Lookout) {
  const command = yield* onPath(name)
  if (command === undefined) return yield* Effect.fail("the project configures it, but it is not installed")
  const program: Program = { command, args: [], cwd }
  return program
})

/** A package's script is given to Node itself: the shims in `node_modules/.bin` need a shell on Windows. */
const fromPackage = Effect.fnUntraced(function* (
  name: string,
  bin: string,
  config: string,
  file: string,
  lookout: Lookout
) {
  const { paths, around, find } = lookout
  const cwd = paths.dirname(config)
  const manifest = yield* find(around(file), [`node_modules/${name}/package.json`])
  const bins = manifest && (yield* manifestAt(lookout, manifest))?.bin
  const script = typeof bins === "object" ? bins[bin] : bins
  if (!manifest || !script) return yield* fromPath(bin, cwd, lookout)
  const program: Program = { command: (yield* Programs).node, args: [paths.join(manifest, "..", script)], cwd }
  return program
})

// `check` passes when a project has turned a part of Biome off, where `format` fails. On stdin it reports no problems.
const biomeStep =
  (...off: ReadonlyArray<string>) =>
  (path: string) => ["check", "--write", ...off.map((part) => `--${part}-enabled=false`), `--stdin-file-path=${path}`]

const biome: LinterDescription = {
  name: "Biome",
  takes: /\.(?:[cm]?[jt]s|[jt]sx|jsonc?|css|graphql|gql)$/,
  locate: Effect.fnUntraced(function* (file, lookout) {
    const config = yield* lookout.find(lookout.around(file), [
      "biome.json",
      "biome.jsonc",
      ".biome.json",
      ".biome.jsonc"
    ])
    return config === undefined ? undefined : yield* fromPackage("@biomejs/biome", "biome", config, file, lookout)
  }),
  fix: { step: biomeStep("formatter"), keepImports: ["--skip=correctness/noUnusedImports"] },
  format: biomeStep("linter", "assist"),
  imports: scriptImports
}

const SCRIPTS = ["js", "cjs", "mjs", "ts", "cts", "mts"]
const PRETTIER_CONFIGS = [
  ".prettierrc",
  ...["json", "json5", "yaml", "yml", "toml", ...SCRIPTS].map((extension) => `.prettierrc.${extension}`),
  ...SCRIPTS.map((extension) => `prettier.config.${extension}`)
]

const prettier: LinterDescription = {
  name: "Prettier",
  takes: /\.(?:[cm]?[jt]s|[jt]sx|json[c5]?|s?css|less|html|vue|mdx?|ya?ml|graphql|gql)$/,
  locate: Effect.fnUntraced(function* (file, lookout) {
    const { paths, around, find } = lookout
    for (const folder of around(file)) {
      const manifest = paths.join(folder, "package.json")
      const config = (yield* manifestAt(lookout, manifest))?.prettier
        ? manifest
        : yield* find([folder], PRETTIER_CONFIGS)
      if (config === undefined) continue
      // Prettier reads .prettierignore from its working directory only.
      const ignores = yield* find(around(file), [".prettierignore"])
      return yield* fromPackage("prettier", "prettier", ignores ?? config, file, lookout)
    }
    return undefined
  }),
  format: (path) => [`--stdin-filepath=${path}`],
  imports: scriptImports
}

const gofmt: LinterDescription = {
  name: "gofmt",
  takes: /\.go$/,
  locate: Effect.fnUntraced(function* (file, lookout) {
    const config = yield* lookout.find(lookout.around(file), ["go.mod", "go.work"])
    return config === undefined ? undefined : yield* fromPath("gofmt", lookout.root, lookout)
  }),
  format: () => []
}

const rustfmt: LinterDescription = {
  name: "rustfmt",
  takes: /\.rs$/,
  locate: Effect.fnUntraced(function* (file, lookout) {
    const { paths, root, around, find, read } = lookout
    if (!(yield* find(around(file), ["rustfmt.toml", ".rustfmt.toml", "Cargo.toml"]))) return undefined
    // On stdin, rustfmt looks for its configuration from its working directory, and never reads Cargo's edition.
    const program = yield* fromPath("rustfmt", around(file)[0] ?? root, lookout)
    const manifests = yield* Effect.forEach(around(file), (folder) => read(paths.join(folder, "Cargo.toml")))
    const edition = /^\s*edition\s*=\s*["'](\d{4})["']/m.exec(manifests.join("\n"))?.[1]
    return edition === undefined ? program : { ...program, args: [`--edition=${edition}`] }
  }),
  format: () => []
}

export const FORMATTERS: ReadonlyArray<LinterDescription> = [biome, prettier, gofmt, rustfmt]
