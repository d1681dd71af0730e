/** `SyntaxChecker` says whether texts parse. The file's name decides the language. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"

export interface Source {
  readonly file: string
  /** Without a BOM. */
  readonly text: string
}

/** Lines and columns count from 1. */
export interface Broken {
  readonly kind: "broken"
  readonly line: number
  readonly column: number
  readonly message: string
}

/** "unknown" is for a language that is not checked, and for a parser that overflowed, crashed or timed out. */
export type Verdict = { readonly kind: "parses" | "unknown" } | Broken

export class SyntaxChecker extends Context.Service<
  SyntaxChecker,
  {
    /** One verdict for each source, in order. */
    readonly check: (sources: ReadonlyArray<Source>) => Effect.Effect<ReadonlyArray<Verdict>>
  }
>()("editset/SyntaxChecker") {
  /** Gives no verdicts, so nothing is refused for its syntax. */
  static readonly layerNone: Layer.Layer<SyntaxChecker> = Layer.succeed(SyntaxChecker, {
    check: (sources) => Effect.succeed(sources.map(() => ({ kind: "unknown" })))
  })
}
