/** What the adapters need of a workspace beyond its public methods. */
import type * as Effect from "effect/Effect"
import type { BatchServices } from "../batch/apply.ts"
import type { ToolName } from "../tools/all.ts"
import type { ToolResult } from "../tools/tool.ts"

/** The options of one call of a tool. */
export interface CallOptions {
  /** Aborting undoes the call, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined
  /** Is told each step of a long call, in a few words. */
  readonly onProgress?: ((message: string) => void) | undefined
}

export interface Engine {
  /** The workspace's own `call`, by which an adapter knows whether a host has wrapped it. */
  readonly call: (name: string, args: unknown, options?: CallOptions) => Promise<ToolResult<object>>
  /** `call` in the caller's fiber. */
  readonly callEffect: (name: string, args: unknown) => Effect.Effect<ToolResult<object>>
  /** Runs `work` in place of a call of `tool`, and so refuses it if the workspace does not offer that tool. */
  readonly runAs: <Data>(
    tool: ToolName,
    work: Effect.Effect<ToolResult<Data>, never, BatchServices>,
    options?: CallOptions
  ) => Promise<ToolResult<Data>>
}

/** A key rather than a `WeakMap`, so that a copy such as `{ ...workspace }` keeps its engine. */
export const ENGINE: unique symbol = Symbol("editset/Engine")

export const engineOf = (workspace: Pick<Engine, "call"> & { readonly [ENGINE]?: Engine }): Engine | undefined =>
  workspace[ENGINE]
