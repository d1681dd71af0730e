/** `AstGrep` finds syntax nodes in texts. It is optional: reach it through `scan`, which fails clearly without it. */
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Range } from "../text/offsets.ts"
import type { Grammar } from "./grammars.ts"

/** An ast-grep rule object: https://ast-grep.github.io/reference/rule.html */
export interface Rule {
  readonly kind?: string
  readonly pattern?: string | { readonly context: string; readonly selector?: string; readonly strictness?: string }
  readonly regex?: string
  readonly nthChild?: number | { readonly position: number; readonly reverse?: boolean; readonly ofRule?: Rule }
  readonly range?: { readonly start: Position; readonly end: Position }
  readonly has?: Relation
  readonly inside?: Relation
  readonly follows?: Relation
  readonly precedes?: Relation
  readonly all?: ReadonlyArray<Rule>
  readonly any?: ReadonlyArray<Rule>
  readonly not?: Rule
}

interface Relation extends Rule {
  readonly field?: string
  readonly stopBy?: "neighbor" | "end" | Rule
}

/** Both count from 0, and the column counts code points. */
interface Position {
  readonly line: number
  readonly column: number
}

export type { Range }

export interface Match extends Range {
  /** The name of the rule that matched. ast-grep does not print a node's kind, so name a rule for it: see `byKind`. */
  readonly rule: string
  /** What each `$NAME` matched. */
  readonly captures: Readonly<Record<string, Range>>
  /** The nodes that each `$$$NAME` matched, commas included. */
  readonly lists: Readonly<Record<string, ReadonlyArray<Range>>>
}

export class AstGrepError extends Data.TaggedError("AstGrepError")<{
  /** "unavailable" means that there is no binary or no Layer, and "failed" covers crashes and limits. */
  readonly reason: "unavailable" | "invalid-rule" | "failed"
  /** A whole sentence. */
  readonly message: string
  readonly cause?: unknown
}> {}

export class AstGrep extends Context.Service<
  AstGrep,
  {
    /**
     * Runs all the rules on all the texts in one go. It gives each text's matches, nested ones too, sorted by their
     * start and then with the outer one first.
     */
    readonly scan: (
      grammar: Grammar,
      rules: Readonly<Record<string, Rule>>,
      texts: ReadonlyArray<string>
    ) => Effect.Effect<ReadonlyArray<ReadonlyArray<Match>>, AstGrepError>
  }
>()("editset/AstGrep") {}

/** `AstGrep.scan`, for code that must not require the service. */
export const scan: AstGrep["Service"]["scan"] = Effect.fnUntraced(function* (grammar, rules, texts) {
  if (texts.length === 0) return []
  const service = yield* Effect.serviceOption(AstGrep)
  if (Option.isSome(service)) return yield* service.value.scan(grammar, rules, texts)
  return yield* new AstGrepError({
    reason: "unavailable",
    message: "This host provides no ast-grep service (layerAstGrep of editset/node)."
  })
})

/** One rule for each kind of node, so that a match's `rule` is its kind. */
export const byKind = (kinds: ReadonlyArray<string>): Record<string, Rule> =>
  Object.fromEntries(kinds.map((kind) => [kind, { kind }]))
