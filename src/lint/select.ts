/** Picks the tool for a file. */
import * as Effect from "effect/Effect"
import type { ToolLocator } from "./locator.ts"
import type { LintTool } from "./tool.ts"
import { biome } from "./tools/biome.ts"
import { gofmt } from "./tools/gofmt.ts"
import { prettier } from "./tools/prettier.ts"
import { ruff } from "./tools/ruff.ts"
import { rustfmt } from "./tools/rustfmt.ts"

/** Of two that one folder configures, the earlier one is picked. */
export const TOOLS: ReadonlyArray<LintTool> = [ruff, biome, prettier, gofmt, rustfmt]

/** A package with one of these has its own formatter, so a Biome or Prettier further up has no say in it. */
const OTHER_WEB_FORMATTERS = ["dprint.json", ".dprint.json", "dprint.jsonc", ".oxfmtrc.json", ".oxfmtrc.jsonc"]

export interface Selection {
  readonly tool: LintTool
  readonly configFolder: string
}

/** The tool with the nearest configuration, among those that take the file's extension. */
export const selectTool = Effect.fnUntraced(function* (
  file: string,
  locator: ToolLocator
): Effect.fn.Return<Selection | undefined> {
  const tools = TOOLS.filter(({ extensions }) => extensions.test(file))
  for (const configFolder of locator.ancestors(file)) {
    for (const tool of tools) {
      if (!tool.isConfiguredIn) return { tool, configFolder: locator.root }
      if (yield* tool.isConfiguredIn(configFolder, locator)) return { tool, configFolder }
    }
    if (tools.includes(prettier) && (yield* locator.has(configFolder, OTHER_WEB_FORMATTERS))) return undefined
  }
  return undefined
})
