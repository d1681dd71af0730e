/** What a host offers a model: its tools, and a few lines on them as a whole. Each line is there only if its tools are. */
import * as Effect from "effect/Effect"
import type { Refusal } from "../model/diagnostic.ts"
import { withProperty } from "../model/json-schema.ts"
import { clip } from "../text/display/clip.ts"
import { Host, type HostSettings } from "../workspace/host.ts"
import { type AnyTool, chooseTools, type ToolChoice, type ToolName } from "./all.ts"

/** Codex shows a model only the first 250 characters, so the first line must be enough on its own. */
const LINES: ReadonlyArray<readonly [ToolName, string]> = [
  [
    "batch_edit",
    "Edit files with batch_edit: unlike a built-in tool, it asks the compiler to rename a symbol, move a file or function with all its imports, or change a signature with all its calls. Any change is one call, which lands whole or not at all."
  ],
  [
    "batch_edit",
    "Use it for small edits too, in place of other edit tools and the shell, and type as little as you can: symbol for a whole declaration, set for a key, substitute for part of a line, and short anchors for the rest."
  ],
  ["search_files", "Before a substitute, search_files gives the total to send as expected_count."],
  ["read_file", "read_file takes several files in one call, and gives a long file's outline or one symbol."],
  [
    "batch_edit",
    "After a refusal, send its draft id and only the corrected operations. Replies say what changed, so do not read again to check."
  ],
  ["batch_rollback", "Every edit gives a checkpoint id, which batch_rollback undoes."]
]

const instructionsFor = (
  tools: ReadonlyArray<ToolName>,
  { roots, protect, hide }: HostSettings,
  checks: ReadonlyArray<string>
): string => {
  const [first, ...others] = roots
  const lines = LINES.flatMap(([tool, line]) => (tools.includes(tool) ? line : []))
  if (checks.length > 0 && tools.includes("batch_edit")) {
    lines.push(`verify runs one of these checks after an edit, and undoes the edit if it fails: ${checks.join(", ")}.`)
  }
  const shown = protect.filter((glob) => !hide.includes(glob))
  if (shown.length > 0) lines.push(`These paths are protected; do not change them: ${clip(shown.join(", "), 200)}`)
  if (hide.length > 0)
    lines.push(`These paths are hidden, also from searches and include: ${clip(hide.join(", "), 200)}`)
  lines.push(`Files are named from ${first}${others.length > 0 ? `; path can also be in ${others.join(", ")}` : ""}.`)
  return lines.join("\n")
}

/** A model is shown `verify` only if it can use it. */
const withChecks = (tool: AnyTool, checks: ReadonlyArray<string>): AnyTool => ({
  ...tool,
  jsonSchema: () =>
    withProperty(tool.jsonSchema(), "verify", (verify) =>
      checks.length > 0
        ? { ...verify, description: clip(`${verify.description} One of: ${checks.join(", ")}`, 100) }
        : undefined
    )
})

/** It fails on a name that is no tool. */
export const offer = Effect.fnUntraced(function* (
  choice: Omit<ToolChoice, "readOnly">
): Effect.fn.Return<{ readonly tools: Array<AnyTool>; readonly instructions: string }, Refusal, Host> {
  const host = yield* Host
  const checks = Object.keys(host.verify)
  const commands = host.commands && choice.commands !== false
  const tools = yield* chooseTools({ ...choice, commands, readOnly: host.readOnly })
  const names = tools.map(({ name }) => name)
  return { tools: tools.map((tool) => withChecks(tool, checks)), instructions: instructionsFor(names, host, checks) }
})
