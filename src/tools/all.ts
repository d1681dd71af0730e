/** The one list of tools, which feeds every entry point. */
import * as Effect from "effect/Effect"
import type { BatchServices } from "../batch/apply.ts"
import { invalidArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import { nearestName, quoted } from "../model/names.ts"
import { applyPatch } from "./apply-patch.ts"
import { batchEditCheck } from "./batch-edit-check.ts"
import { batchEdit } from "./batch-edit.ts"
import { batchRollback } from "./batch-rollback.ts"
import { editFile } from "./edit-file.ts"
import { fileBytes } from "./file-bytes.ts"
import { listCheckpoints } from "./list-checkpoints.ts"
import { listDir } from "./list-dir.ts"
import { readFile } from "./read-file.ts"
import { afterRecovery } from "./recovering.ts"
import { runCommand } from "./run-command.ts"
import { searchFiles } from "./search-files.ts"
import { showChanges } from "./show-changes.ts"
import { refused, type ToolResult, type ToolSpec } from "./tool.ts"
import { writeFile } from "./write-file.ts"

export const TOOLS = {
  batch_edit: batchEdit,
  batch_edit_check: batchEditCheck,
  apply_patch: applyPatch,
  batch_rollback: batchRollback,
  list_checkpoints: afterRecovery(listCheckpoints),
  show_changes: afterRecovery(showChanges),
  read_file: afterRecovery(readFile),
  search_files: afterRecovery(searchFiles),
  list_dir: afterRecovery(listDir),
  write_file: writeFile,
  edit_file: editFile,
  file_bytes: afterRecovery(fileBytes),
  run_command: afterRecovery(runCommand)
}

/** The name of a tool, as a model calls it. */
export type ToolName = keyof typeof TOOLS

export interface AnyTool extends ToolSpec<ToolName> {
  readonly run: (args: unknown) => Effect.Effect<ToolResult<object>, never, BatchServices>
}

export interface ToolChoice {
  /** Only the tools that never write. */
  readonly readOnly?: boolean | undefined
  /** Offer `run_command`, which is confined to nothing. Default: only if `tools` names it. */
  readonly runCommand?: boolean | undefined
  /** With false, no `run_command`, whatever else is asked. */
  readonly commands?: boolean | undefined
  /** Only these. */
  readonly tools?: ReadonlyArray<string> | undefined
}

const ALL: ReadonlyArray<AnyTool> = Object.values(TOOLS)

const noSuchTool = (name: string, tools: ReadonlyArray<AnyTool>): Problem => {
  const names = tools.map((tool) => tool.name)
  const exists = Object.hasOwn(TOOLS, name)
  const nearest = exists ? undefined : nearestName(name, names)
  return invalidArgument(
    exists ? `${name} is turned off here.` : `There is no tool ${quoted(name)}.`,
    `${nearest ? `Did you mean ${nearest}? ` : ""}The tools are ${names.join(", ")}.`
  )
}

/** The result of calling a tool that is not among `tools`. */
export const refuseTool = <Data>(name: string, tools: ReadonlyArray<AnyTool>): ToolResult<Data> =>
  refused("editset", [noSuchTool(name, tools)])

export const callTool = (tools: ReadonlyArray<AnyTool>, name: string, args: unknown): ReturnType<AnyTool["run"]> =>
  tools.find((tool) => tool.name === name)?.run(args) ?? Effect.succeed(refuseTool(name, tools))

/** The tools that a host offers. It fails on a name that is no tool. */
export const chooseTools = (choice: ToolChoice): Effect.Effect<Array<AnyTool>, Refusal> => {
  const { readOnly, commands = true, tools, runCommand: hasShell = tools?.includes("run_command") === true } = choice
  const unknown = tools?.find((name) => !Object.hasOwn(TOOLS, name))
  if (unknown !== undefined) return Effect.fail(new Refusal(noSuchTool(unknown, ALL)))
  const offered = ({ name, readOnly: onlyReads }: AnyTool): boolean =>
    (onlyReads || !readOnly) && (name !== "run_command" || (commands && hasShell)) && (tools?.includes(name) ?? true)
  return Effect.succeed(ALL.filter(offered))
}
