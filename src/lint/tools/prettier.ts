/** Prettier formats web files where the project configures it. */
import * as Effect from "effect/Effect"
import { lostScriptImports } from "../imports.ts"
import { pipeThrough, rewriteIfWasClean } from "../rewrite.ts"
import type { LintJob, LintTool } from "../tool.ts"
import { locatePackage, manifestIn } from "./node-package.ts"

const SCRIPTS = ["js", "cjs", "mjs", "ts", "cts", "mts"]
const CONFIGS = [
  ".prettierrc",
  ...["json", "json5", "yaml", "yml", "toml", ...SCRIPTS].map((extension) => `.prettierrc.${extension}`),
  ...SCRIPTS.map((extension) => `prettier.config.${extension}`)
]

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
    const program = yield* locatePackage(job, "prettier", "prettier")
    const text = yield* rewriteIfWasClean(job, pipeThrough(program, [`--stdin-filepath=${job.path}`]), job.after)
    // A plugin may remove unused imports, and one that the batch added must stay.
    const { names, hasAdded } = lostScriptImports(job, text)
    return hasAdded ? { text: job.after } : { text, removedImports: names }
  })
}
