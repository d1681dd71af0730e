/** What the one-file tools share. Those that write are each a batch of one change, without lint. */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { apply, type BatchServices } from "../batch/apply.ts"
import { BatchOptions } from "../batch/options.ts"
import type { Diagnostic, Refusal } from "../model/diagnostic.ts"
import { type BatchResult, type Preflight, preflightOf } from "../model/result.ts"
import type { Changes } from "../plan/edits.ts"
import { common, optional } from "../resolvers/fields.ts"
import { makeVisibleLocate } from "../workspace/hidden.ts"
import { resolveFile } from "../workspace/roots.ts"
import { pathArgument } from "./tool.ts"

export const fileArguments = { path: pathArgument, file: Schema.optionalKey(Schema.NonEmptyString) }

export const fileOptions = {
  checksum: optional(Schema.NonEmptyString, "From read_file: refuse if changed."),
  encoding: common.encoding,
  allow: BatchOptions.fields.allow
}

type Arguments = Schema.Struct.Type<typeof fileArguments & typeof fileOptions>

export interface OneFileData extends Pick<BatchResult, "checkpoint" | "notices"> {
  /** From the root. */
  readonly path: string
  readonly preflight: Preflight
}

export const refusedFile = (diagnostics: ReadonlyArray<Diagnostic>): { readonly preflight: Preflight } => ({
  preflight: preflightOf(diagnostics)
})

/** Where a one-file tool's file is, for reading. */
export const locateFile = Effect.fnUntraced(function* (place: Parameters<typeof resolveFile>[0]) {
  const { root, file } = yield* resolveFile(place)
  return yield* (yield* makeVisibleLocate(root))(file, { follow: true, write: false })
})

export const applyToFile = Effect.fnUntraced(function* (
  tool: string,
  args: Arguments,
  changesOf: (file: string) => Changes
): Effect.fn.Return<{ result: BatchResult; data: OneFileData }, Refusal, BatchServices> {
  const { root, file } = yield* resolveFile(args)
  const { allow } = args
  const body = changesOf(file)
  const result = yield* apply({ root, body, options: { lint: false, allow }, drafts: [] }, tool)
  const { files, checkpoint, preflight, notices } = result
  const data = {
    path: files[0]?.file ?? file,
    ...(checkpoint && { checkpoint }),
    preflight,
    ...(notices && { notices })
  }
  return { result, data }
})
