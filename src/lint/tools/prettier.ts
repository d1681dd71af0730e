/** Prettier formats web files where the project configures it. */
import * as Effect from "effect/Effect"
import { withAncestors } from "../../workspace/roots.ts"
import { lostImports } from "../import-guard.ts"
import { LintError, stdoutOf } from "../programs.ts"
import { type Rewrite, rewriteIfWasClean } from "../rewrite.ts"
import type { LintJob, LintTool } from "../tool.ts"
import { type ConfigFormat, requireUnwritten, trustedConfigs } from "../trust.ts"
import { findPackage, manifestIn } from "./node-package.ts"

const SCRIPTS = ["js", "cjs", "mjs", "ts", "cts", "mts"]
const CONFIGS = [
  ".prettierrc",
  ...["json", "json5", "yaml", "yml", "toml", ...SCRIPTS].map((extension) => `.prettierrc.${extension}`),
  ...SCRIPTS.map((extension) => `prettier.config.${extension}`)
]

export const PRETTIER_FORMAT: ConfigFormat = {
  files: CONFIGS,
  manifestKey: "prettier",
  // Before version 3, `parser` could be a path.
  loadsCode: (key, value) =>
    key === "parser"
      ? !/^[\w-]+$/.test(String(value))
      : ["plugins", "pluginSearchDirs"].includes(key) && Boolean(value) && JSON.stringify(value) !== "[]"
}

/** Makes Node print the script that it was about to run. */
const NAME_SCRIPT = { NODE_OPTIONS: "--import=data:text/javascript,console.log(process.argv[1]);process.exit()" }

/** The package behind the `prettier` on `PATH`, which may be a link, or the shim of a package or version manager. */
const homeOnPath = Effect.fnUntraced(function* ({ configFolder, locator }: LintJob) {
  const program = yield* locator.onPath("prettier", configFolder)
  const script = yield* Effect.flatMap(locator.query({ ...program, env: NAME_SCRIPT }, ["--version"]), stdoutOf)
  for (const home of withAncestors(locator.paths, yield* locator.realPath(script.trim()))) {
    if ((yield* manifestIn(home, locator))?.name === "prettier") return yield* Effect.as(requireUnwritten([home]), home)
  }
  return yield* new LintError({ reason: "unusable", message: `${program.command} does not start Prettier's package` })
})

/** Prettier reads only its working directory's ignore files, and a project may run it from any folder above the file. */
const isIgnored = Effect.fnUntraced(function* ({ file, path, locator }: LintJob) {
  for (const folder of locator.ancestors(file)) {
    for (const name of [".prettierignore", ".gitignore"]) {
      if (locator.excludes(folder, yield* locator.read(folder, name), path)) return true
    }
  }
  return locator.excludes(locator.root, "node_modules/", path)
})

export const prettier: LintTool = {
  name: "Prettier",
  extensions: /\.(?:[cm]?[jt]s|[jt]sx|json[c5]?|s?css|less|html|vue|mdx?|ya?ml|graphql|gql)$/,
  isConfiguredIn: Effect.fnUntraced(function* (folder, locator) {
    return (yield* locator.has(folder, CONFIGS)) || Boolean((yield* manifestIn(folder, locator))?.prettier)
  }),
  lint: Effect.fnUntraced(function* (job) {
    if (yield* isIgnored(job)) return undefined
    const { file, path, configFolder: cwd, locator } = job
    const home = (yield* findPackage(job, "prettier"))?.home ?? (yield* homeOnPath(job))
    const folders = locator.ancestors(file)
    const configs = yield* trustedConfigs(folders.slice(0, folders.indexOf(cwd) + 1), PRETTIER_FORMAT, locator)
    const format: Rewrite = (text) =>
      Effect.map(locator.ask({ tool: "prettier", home, cwd, ...configs, path, text }), String)
    const { text, ending } = yield* rewriteIfWasClean(job, format, job.after)
    // A plugin may remove unused imports, and be wrong about them.
    const { names, isHarmful } = yield* lostImports(job, job.after, text)
    return isHarmful ? { text: job.after } : { text, ending, removedImports: names }
  })
}
