/** What an operation is made of, and how the operations of one kind become a resolver. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { argumentDecoder, type ArgumentProblem, isUnfilled } from "../model/arguments.ts"
import type { Origin } from "../model/change.ts"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import {
  type Changes,
  type Finding,
  finding,
  type Refactoring,
  type Request,
  type Resolution,
  type ResolveServices
} from "../plan/edits.ts"
import type { Tree } from "../plan/tree.ts"

interface AnyOperation {
  readonly op: string
  readonly file?: string
  readonly include?: ReadonlyArray<string>
  readonly checksum?: string
  readonly encoding?: string
}

export type OperationSchema<A = AnyOperation> = Schema.Codec<A, unknown> & {
  readonly fields: { readonly op: { readonly literal: string } } & Schema.Struct.Fields
}

/** An operation with its place in the call. If it selects files by globs, `file` is those, for messages. */
export type Numbered<A> = A & Request

export interface Definition<Schemas extends ReadonlyArray<OperationSchema>> {
  /** One Schema, or one for each of several operations that must be resolved together. */
  readonly schemas: Schemas
  /** Its line in the description of `batch_edit`. */
  readonly usage: string
  /** Its row in the manual's table of operations. */
  readonly meaning: string
  /** It is resolved before the others, and those after it see the files that it writes. */
  readonly early?: true
  /** A better message for a common mistake than decoding would give. */
  readonly mistake?: (sent: Record<string, unknown>) => Problem | undefined
  /** Whether it reaches across the project. Its batch is then planned before the lock is taken. */
  readonly isRefactoring?: (operation: Schemas[number]["Type"]) => boolean
  /** As in `Request`. */
  readonly alwaysChanges?: true
  /** What it does on the result of the batch's edits. Kinds run in the order of their list. */
  readonly refactorings?: (operations: ReadonlyArray<Numbered<Schemas[number]["Type"]>>) => ReadonlyArray<Refactoring>
  /** What it checks on the result of the whole batch. */
  readonly review?: (operations: ReadonlyArray<Numbered<Schemas[number]["Type"]>>) => Refactoring | undefined
  /** Takes all operations of this kind at once, so that they can share a pass over a file. */
  readonly resolve?: (
    operations: ReadonlyArray<Numbered<Schemas[number]["Type"]>>,
    tree: Tree
  ) => Effect.Effect<Resolution, Refusal, ResolveServices>
}

/** An operation as it was sent, whose `op` is known. */
export interface Sent {
  readonly origin: Origin
  readonly file: string
  readonly keys: Record<string, unknown>
}

export interface OperationKind<
  Schemas extends ReadonlyArray<OperationSchema> = ReadonlyArray<OperationSchema>
> extends Pick<Definition<Schemas>, "schemas" | "usage" | "meaning"> {
  readonly read: (operations: ReadonlyArray<Sent>) => Changes
}

const editIndexOf = ({ path: [key, index] }: ArgumentProblem): number | undefined =>
  key === "edits" && typeof index === "number" ? index : undefined

/** It takes the place of a malformed edit, so that the others keep their numbers and are still checked. */
const PLACEHOLDER_EDIT = { old: "" }

export const defineOperation = <const Schemas extends ReadonlyArray<OperationSchema>>(
  definition: Definition<Schemas>
): OperationKind<Schemas> => {
  type A = Schemas[number]["Type"]
  const {
    schemas,
    usage,
    meaning,
    early,
    mistake,
    isRefactoring,
    alwaysChanges,
    refactorings,
    resolve = () => Effect.succeed([])
  } = definition
  const decoders = new Map<unknown, ReturnType<typeof argumentDecoder<A>>>(
    schemas.map((schema: OperationSchema<A>) => [schema.fields.op.literal, argumentDecoder(schema, isUnfilled)])
  )

  const decode = ({ origin, file, keys }: Sent): { readonly operation?: A; readonly findings: Array<Finding> } => {
    const decoder = decoders.get(keys["op"])
    const mistaken = mistake?.(keys)
    if (mistaken || !decoder) return { findings: mistaken ? [finding({ origin, file }, mistaken)] : [] }
    const decoded = decoder(keys)
    if (Result.isSuccess(decoded)) return { operation: decoded.success, findings: [] }
    const findings = decoded.failure.map((problem) =>
      finding({ origin: { ...origin, edit: editIndexOf(problem) }, file }, problem)
    )
    const malformed = new Set(decoded.failure.map(editIndexOf))
    const { edits } = keys
    if (malformed.has(undefined) || !Array.isArray(edits)) return { findings }
    const rest = decoder({ ...keys, edits: edits.map((edit, at) => (malformed.has(at) ? PLACEHOLDER_EDIT : edit)) })
    return Result.isSuccess(rest) ? { operation: rest.success, findings } : { findings }
  }

  const read = (sent: ReadonlyArray<Sent>): Changes => {
    const decoded = sent.map((one) => ({ origin: one.origin, ...decode(one) }))
    const findings = decoded.flatMap((one) => one.findings)
    const operations = decoded.flatMap(({ operation, origin }): Array<Numbered<A>> => {
      if (operation === undefined) return []
      const { file, include }: AnyOperation = operation
      const reach = { isGlob: file === undefined, isRefactoring: isRefactoring?.(operation), alwaysChanges }
      return [{ origin, ...reach, ...operation, file: file ?? include?.join(", ") ?? "" }]
    })
    const malformed = new Set(findings.map(({ origin }) => `${origin.op}.${origin.edit}`))
    // A placeholder is wrong too, but its edit has been reported already.
    const isUnreported = ({ kind, origin }: Resolution[number]): boolean =>
      kind !== "finding" || !malformed.has(`${origin.op}.${origin.edit}`)
    const resolver = {
      requests: operations,
      early,
      refactorings: refactorings?.(operations),
      review: definition.review?.(operations),
      resolve: (tree: Tree) => Effect.map(resolve(operations, tree), (resolution) => resolution.filter(isUnreported))
    }
    return { resolvers: operations.length > 0 ? [resolver] : [], findings }
  }

  return { schemas, usage, meaning, read }
}
