/** What a tool is: a name, a description, a Schema and a handler. `defineTool` adds what all tools share. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { argumentDecoder } from "../model/arguments.ts"
import { callDiagnostic, type Diagnostic, type Problem, type Refusal } from "../model/diagnostic.ts"
import { type JsonSchema, jsonSchemaOf } from "../model/json-schema.ts"
import { LIMITS } from "../model/limits.ts"
import { optional } from "../resolvers/fields.ts"
import { fitLines } from "../text/display/clip.ts"

/** What a failed call's `data` has when the tool never got to run. */
export interface Refused {
  readonly diagnostics: ReadonlyArray<Diagnostic>
}

/** What a tool answers. It narrows on `success`. */
export type ToolResult<Data> =
  | {
      readonly success: true
      /** The result, for programs. Until `success` is checked, any of its keys may be missing. */
      readonly data: Data
      readonly error?: undefined
      /** The reply, for the model. */
      readonly text: string
    }
  | {
      readonly success: false
      readonly data: Partial<Data> & Partial<Refused>
      /** Why it failed, in short. `text` has the remedy. */
      readonly error: string
      readonly text: string
    }

export interface ToolSpec<Name extends string> {
  readonly name: Name
  readonly title: string
  readonly description: string
  readonly readOnly: boolean
  /** It can reach past the project. */
  readonly openWorld?: boolean
  readonly jsonSchema: () => JsonSchema
}

export interface Tool<Name extends string, Input, Data, R> extends ToolSpec<Name> {
  readonly input: Schema.Codec<Input, unknown>
  /** Takes arguments as they came, and always gives a result. */
  readonly run: (args: unknown) => Effect.Effect<ToolResult<Data>, never, R>
}

interface Definition<Name extends string, Input, Data, R> extends Omit<ToolSpec<Name>, "jsonSchema"> {
  readonly input: Schema.Codec<Input, unknown>
  /** Completes the schema that models are shown, where `input` leaves part of the decoding to the handler. */
  readonly shown?: (schema: JsonSchema) => JsonSchema
  readonly handle: (input: Input) => Effect.Effect<ToolResult<Data>, Refusal, R>
  /** The tool's own `data` for a call that was refused before it had any. */
  readonly refused?: (diagnostics: ReadonlyArray<Diagnostic>) => Partial<Data>
}

/** The `path` argument that every tool takes. */
export const pathArgument = optional(Schema.NonEmptyString, "Another project root.")

export const flagArgument = (description: string) => optional(Schema.Boolean, description)

/** Hosts fill unused keys with 0, so where 0 would be useless it stands for the default. */
export const countArgument = (description: string) =>
  Schema.optionalKey(Schema.Int.annotate({ description }).check(Schema.isGreaterThanOrEqualTo(0)))

export const noIgnoreArgument = flagArgument("Also ignored files and dependencies.")

export const succeeded = <Data>(data: Data, text: string): ToolResult<Data> => ({ success: true, data, text })

/** A success, unless there is an `error`. */
export const concluded = <Data extends object>(data: Data, text: string, error: string | undefined): ToolResult<Data> =>
  error === undefined ? succeeded(data, text) : { success: false, data: { ...data }, error, text }

/** The result of a call that was refused before its tool had one. `dataOf` gives the tool's own keys for that. */
export const refused = <Data>(
  name: string,
  problems: ReadonlyArray<Problem>,
  dataOf?: (diagnostics: ReadonlyArray<Diagnostic>) => Partial<Data>
): ToolResult<Data> => {
  const diagnostics = problems.map(callDiagnostic)
  const lines = problems.map(({ code, message, hint }) => `${code}: ${message} ${hint}`.trimEnd())
  const data: Partial<Data> & Refused = Object.assign({}, dataOf?.(diagnostics), { diagnostics })
  const text = fitLines([`${name} ✗ ${lines[0]}`, ...lines.slice(1)], LIMITS.refusalChars, "problems")
  return { success: false, data, error: problems[0]?.message ?? "", text }
}

export const defineTool = <const Name extends string, Input, Data, R>(
  definition: Definition<Name, Input, Data, R>
): Tool<Name, Input, Data, R> => {
  const { handle, refused: refusedData, shown = (schema) => schema, ...spec } = definition
  const { name, input } = spec
  const decode = argumentDecoder(input)

  const refuse = (problems: ReadonlyArray<Problem>): ToolResult<Data> => refused(name, problems, refusedData)

  const run = (args: unknown): Effect.Effect<ToolResult<Data>, never, R> =>
    Effect.suspend(() =>
      Result.match(decode(args), { onSuccess: handle, onFailure: (problems) => Effect.succeed(refuse(problems)) })
    ).pipe(
      Effect.catch((refusal) => Effect.succeed(refuse([refusal]))),
      Effect.withSpan(name, {}, { captureStackTrace: false })
    )

  return { ...spec, run, jsonSchema: () => shown(jsonSchemaOf(input)) }
}
