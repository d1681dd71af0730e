/** What a tool is: a name, a description, a Schema and a handler. `defineTool` adds what all tools share. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { argumentDecoder } from "../model/arguments.ts"
import { callDiagnostic, type Diagnostic, type Problem, type Refusal } from "../model/diagnostic.ts"
import { type JsonSchema, jsonSchemaOf, published } from "../model/json-schema.ts"
import { LIMITS } from "../model/limits.ts"
import { fitLines } from "../text/clip.ts"

/** What a failed call's `data` has when the tool never got to run. */
export interface Refused {
  readonly diagnostics: ReadonlyArray<Diagnostic>
}

/** `text` is for the model, `data` for programs. */
export type ToolResult<Data> =
  | { readonly success: true; readonly data: Data; readonly error?: undefined; readonly text: string }
  | {
      readonly success: false
      readonly data: Partial<Data> & Partial<Refused>
      readonly error: string
      readonly text: string
    }

export interface Tool<Name extends string, Input, Data, R> {
  readonly name: Name
  readonly title: string
  readonly description: string
  readonly input: Schema.Codec<Input, unknown>
  readonly jsonSchema: () => JsonSchema
  readonly readOnly: boolean
  /** Takes arguments as they came, and always gives a result. */
  readonly run: (args: unknown) => Effect.Effect<ToolResult<Data>, never, R>
}

interface Definition<Name extends string, Input, Data, R> {
  readonly name: Name
  readonly title: string
  readonly description: string
  readonly input: Schema.Codec<Input, unknown>
  /** The Schema shown to models, where `input` leaves part of the decoding to the handler. */
  readonly shown?: Schema.Top
  readonly readOnly: boolean
  readonly handle: (input: Input) => Effect.Effect<ToolResult<Data>, Refusal, R>
  /** The tool's own `data` for a call that was refused before it had any. */
  readonly refused?: (diagnostics: ReadonlyArray<Diagnostic>) => Partial<Data>
}

/** The `path` argument that every tool takes. */
export const pathArgument = Schema.optionalKey(
  Schema.NonEmptyString.annotate({ description: "Project root. Default: the server's root." })
)

/** The `encoding` argument of the one-file tools. */
export const encodingArgument = Schema.optionalKey(
  Schema.NonEmptyString.annotate({ description: 'Only for a file that is not UTF-8, e.g. "windows-1252".' })
)

export const succeeded = <Data>(data: Data, text: string): ToolResult<Data> => ({ success: true, data, text })

export const defineTool = <const Name extends string, Input, Data, R>(
  definition: Definition<Name, Input, Data, R>
): Tool<Name, Input, Data, R> => {
  const { name, title, description, input, readOnly, handle } = definition
  const decode = argumentDecoder(input)

  const refuse = (problems: ReadonlyArray<Problem>): ToolResult<Data> => {
    const diagnostics = problems.map(callDiagnostic)
    const lines = problems.map(({ code, message, hint }) => `${code}: ${message} ${hint}`)
    const data: Partial<Data> & Refused = Object.assign({}, definition.refused?.(diagnostics), { diagnostics })
    const text = fitLines([`${name} ✗ ${lines[0]}`, ...lines.slice(1)], LIMITS.refusalChars, "problems")
    return { success: false, data, error: problems[0]?.message ?? "", text }
  }

  const run = (args: unknown): Effect.Effect<ToolResult<Data>, never, R> =>
    Effect.suspend(() =>
      Result.match(decode(args), { onSuccess: handle, onFailure: (problems) => Effect.succeed(refuse(problems)) })
    ).pipe(
      Effect.catch((refusal) => Effect.succeed(refuse([refusal]))),
      Effect.withSpan(name, {}, { captureStackTrace: false })
    )

  return {
    name,
    title,
    description,
    input,
    readOnly,
    run,
    jsonSchema: () => published(jsonSchemaOf(definition.shown ?? input))
  }
}
