/** `editset/promise`: every tool as a typed method, for programs that do not use Effect. */
import "./node/unbundled.ts"

import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Result from "effect/Result"
import { type CallOptions, ENGINE, type Engine } from "./adapters/engine.ts"
import type { DraftOperation } from "./batch/api.ts"
import type { BatchServices } from "./batch/apply.ts"
import { refuseIgnoredRestrictions, restrictedPaths } from "./batch/host-settings.ts"
import { type Notice, passOnNotices, UnreadNotices } from "./commit/notices.ts"
import { invalidArgument, Refusal } from "./model/diagnostic.ts"
import type { JsonSchema } from "./model/json-schema.ts"
import { Progress } from "./model/progress.ts"
import type { RollbackResult } from "./model/result.ts"
import { layer as nodeLayer, type NodeOptions } from "./node/layer.ts"
import { type AnyTool, callTool, refuseTool, type ToolName, TOOLS } from "./tools/all.ts"
import { offer } from "./tools/offer.ts"
import type { Tool, ToolResult } from "./tools/tool.ts"
import { Host } from "./workspace/host.ts"
import { openRoot } from "./workspace/roots.ts"

export type { CallOptions, ToolName, ToolResult }

/** The options of `openWorkspace`. */
export interface WorkspaceOptions extends Omit<NodeOptions, "roots"> {
  /** The directory that the tools are confined to. */
  readonly root: string
  /** Offer `run_command`, which is confined to nothing. Default false. */
  readonly runCommand?: boolean | undefined
  /** Offer only these tools. */
  readonly tools?: ReadonlyArray<ToolName> | undefined
  /**
   * The services to use in place of this machine's, such as those of `editset/testing`. `readOnly`, `protect`,
   * `hide`, `commands` and `verify` still apply. The state folder and the linter are the Layer's own.
   */
  readonly layer?: Layer.Layer<BatchServices, Refusal> | undefined
}

/** A tool as a model is shown it. */
export interface ToolInfo {
  readonly name: ToolName
  readonly description: string
  /** The schema of its arguments. */
  readonly jsonSchema: JsonSchema & { type: "object" }
  /** It never writes. */
  readonly readOnly: boolean
}

type Typed<Input> = { [Key in keyof Input]: Key extends "operations" ? ReadonlyArray<DraftOperation> : Input[Key] }

/** `Documented` names the type of the data again, where inference has dropped its doc comments. */
type Method<Name extends ToolName, Documented = unknown> =
  (typeof TOOLS)[Name] extends Tool<Name, infer Input, infer Data, BatchServices>
    ? (
        ...args: {} extends Input
          ? [args?: Typed<Input>, options?: CallOptions]
          : [args: Typed<Input>, options?: CallOptions]
      ) => Promise<ToolResult<Data & Documented>>
    : never

/** A refusal is a result with `success: false`. A call rejects only if it is aborted or misused, or the workspace is closed. */
export interface Workspace extends AsyncDisposable {
  /** Its real, absolute path. */
  readonly root: string
  /** The tools that it offers. */
  readonly tools: ReadonlyArray<ToolInfo>
  /** A few lines on the tools, for a system prompt. */
  readonly instructions: string
  /** Calls a tool by name, with arguments as a model sent them. */
  readonly call: (name: string, args: unknown, options?: CallOptions) => Promise<ToolResult<object>>
  /** Applies operations to any number of files, wholly or not at all. */
  readonly batchEdit: Method<"batch_edit">
  /** Gives the problems and the diff of a batch, and writes nothing. */
  readonly batchEditCheck: Method<"batch_edit_check">
  /** Applies a unified diff or a `*** Begin Patch` text, wholly or not at all. */
  readonly applyPatch: Method<"apply_patch">
  /** Undoes the edit that gave a checkpoint. */
  readonly batchRollback: Method<"batch_rollback", RollbackResult>
  /** Lists the edits that can be undone. */
  readonly listCheckpoints: Method<"list_checkpoints">
  /** Gives the net diff of a checkpoint, or of all that this workspace has changed. */
  readonly showChanges: Method<"show_changes">
  /** Reads a file, or a part of one. */
  readonly readFile: Method<"read_file">
  /** Searches the files for text, a pattern or the uses of a name. */
  readonly searchFiles: Method<"search_files">
  /** Lists a directory. */
  readonly listDir: Method<"list_dir">
  /** Writes one whole file. */
  readonly writeFile: Method<"write_file">
  /** Replaces text in one file. */
  readonly editFile: Method<"edit_file">
  /** Shows the exact bytes of a part of a file. */
  readonly fileBytes: Method<"file_bytes">
  /** Runs a shell command. It is refused unless the workspace was opened with `runCommand`. */
  readonly runCommand: Method<"run_command">
  /** Waits for the calls under way, then frees the parser process. A process can also exit without it. */
  readonly close: () => Promise<void>
}

const infoOf = ({ name, description, jsonSchema, readOnly }: AnyTool): ToolInfo => ({
  name,
  description,
  jsonSchema: { ...jsonSchema(), type: "object" },
  readOnly
})

/** The services with the workspace's options in force, whichever Layer made them. Options never lift a restriction. */
const configureServices = Effect.fnUntraced(function* (options: WorkspaceOptions) {
  yield* refuseIgnoredRestrictions(options, ["readOnly", "protect", "hide"])
  if (typeof options.root !== "string") return yield* new Refusal(invalidArgument("root must be a string.", ""))
  const given = yield* Host
  const commands = given.commands && options.commands !== false
  const host = {
    ...given,
    roots: [yield* openRoot(options.root)],
    readOnly: given.readOnly || Boolean(options.readOnly),
    commands,
    verify: commands ? { ...given.verify, ...options.verify } : {},
    ...(yield* restrictedPaths(options, given))
  }
  return Context.make(Host, host).pipe(
    // A program that does not use Effect cannot choose a logger, and its stdout may carry a protocol.
    Context.add(Logger.LogToStderr, true)
  )
})

/**
 * Opens a directory for the tools. Rejects if `root` is not a directory, or if a restriction such as `readOnly` is misspelt.
 */
export const openWorkspace = async (options: WorkspaceOptions): Promise<Workspace> => {
  const configured = Layer.effectContext(configureServices(options))
  const runtime = ManagedRuntime.make(Layer.provideMerge(configured, options.layer ?? nodeLayer(options)))
  const opening = Effect.all([Host, offer({ runCommand: options.runCommand === true, tools: options.tools })])
  const [{ roots }, { tools, instructions }] = await runtime.runPromise(opening).catch(async (error: unknown) => {
    await runtime.dispose()
    throw error
  })

  const services = await runtime.context()
  const running = new Set<Promise<unknown>>()
  let closing: Promise<void> | undefined
  /** Keeps `close` waiting until the function that it returns is called. */
  const beginCall = (): (() => void) => {
    if (closing) throw new Error("The workspace is closed.")
    let resolve: () => void
    const ended = new Promise<void>((settle) => (resolve = settle))
    running.add(ended)
    return () => {
      running.delete(ended)
      resolve()
    }
  }
  const run = async <A>(call: Effect.Effect<A, never, BatchServices>, given?: CallOptions | null): Promise<A> => {
    const callOptions = given ?? {}
    const { signal, onProgress } = callOptions
    signal?.throwIfAborted()
    // A listener that throws must not stop a batch between its commit and its verify.
    const report = (message: string): void => void Result.try(() => onProgress?.(message))
    const checked = Effect.andThen(refuseIgnoredRestrictions(callOptions, []), call)
    const endCall = beginCall()
    const unread: Array<Notice> = []
    const provided = checked.pipe(Effect.provideService(Progress, report), Effect.provideService(UnreadNotices, unread))
    const exit = await runtime.runPromiseExit(provided, { signal })
    if (Exit.isFailure(exit)) await runtime.runPromiseExit(passOnNotices(unread))
    endCall()
    if (Exit.isSuccess(exit)) return exit.value
    throw signal?.aborted ? signal.reason : Cause.squash(exit.cause)
  }
  const runAs: Engine["runAs"] = (tool, work, callOptions) =>
    run(tools.some(({ name }) => name === tool) ? work : Effect.succeed(refuseTool(tool, tools)), callOptions)
  const method =
    <Input, Data>(tool: Tool<ToolName, Input, Data, BatchServices>) =>
    (args?: unknown, callOptions?: CallOptions): Promise<ToolResult<Data>> =>
      runAs(tool.name, tool.run(args), callOptions)
  const call: Workspace["call"] = (name, args, callOptions) => run(callTool(tools, name, args), callOptions)
  const callEffect: Engine["callEffect"] = (name, args) =>
    Effect.acquireUseRelease(
      Effect.sync(beginCall),
      () => Effect.provideContext(callTool(tools, name, args), services),
      (endCall) => Effect.sync(endCall)
    )
  const close = (): Promise<void> => (closing ??= Promise.all(running).then(() => runtime.dispose()))

  const workspace: Workspace = {
    root: roots[0] ?? options.root,
    tools: tools.map(infoOf),
    instructions,
    call,
    batchEdit: method(TOOLS.batch_edit),
    batchEditCheck: method(TOOLS.batch_edit_check),
    applyPatch: method(TOOLS.apply_patch),
    batchRollback: method(TOOLS.batch_rollback),
    listCheckpoints: method(TOOLS.list_checkpoints),
    showChanges: method(TOOLS.show_changes),
    readFile: method(TOOLS.read_file),
    searchFiles: method(TOOLS.search_files),
    listDir: method(TOOLS.list_dir),
    writeFile: method(TOOLS.write_file),
    editFile: method(TOOLS.edit_file),
    fileBytes: method(TOOLS.file_bytes),
    runCommand: method(TOOLS.run_command),
    close,
    [Symbol.asyncDispose]: close
  }
  return Object.assign(workspace, { [ENGINE]: { call, callEffect, runAs } })
}
