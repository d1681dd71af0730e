/** `SyntaxChecker` says whether texts parse. The file's name decides the language. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Lines } from "../text/lines.ts"

/** A text to be parsed. */
export interface Source {
  readonly file: string
  /** Without a BOM. */
  readonly text: string
}

/** Lines and columns count from 1. The message names no position, so a fault that only moved keeps its message. */
export interface Fault {
  readonly line: number
  readonly column: number
  readonly message: string
}

/** The file's real reader would reject it. The fields are those of its first fault. */
export interface Broken extends Fault {
  readonly kind: "broken"
  /** Every fault, if the text is well formed and only breaks rules such as "a name is declared once". */
  readonly faults?: ReadonlyArray<Fault> | undefined
}

/** Whether a text parses. */
export type ParseResult =
  | { readonly kind: "parses" }
  | Broken
  /** The faults may be the parser's own, as when a grammar lags its language, so they only warn. */
  | { readonly kind: "doubtful"; readonly faults: ReadonlyArray<Fault> }
  /** With a reason, the file should have been checked and was not. Without one, it is in no language that is checked. */
  | { readonly kind: "unknown"; readonly reason?: string | undefined }

export const PARSES: ParseResult = { kind: "parses" }

export const faultAt = (lines: Lines, offset: number, message: string): Fault => {
  const index = lines.indexAt(offset)
  return { line: index + 1, column: offset - lines.start(index) + 1, message }
}

/** The result for a text that cannot be read past `fault`. */
export const malformed = (fault: Fault): Broken => ({ kind: "broken", ...fault })

/** The result for a text that was read to its end, and in which `faults` were found. */
export const wellFormed = (faults: ReadonlyArray<Fault>): ParseResult =>
  faults[0] ? { kind: "broken", ...faults[0], faults } : PARSES

/** Says whether texts parse. The file's name decides the language. */
export class SyntaxChecker extends Context.Service<
  SyntaxChecker,
  {
    /** One result for each source, in order. */
    readonly check: (sources: ReadonlyArray<Source>) => Effect.Effect<ReadonlyArray<ParseResult>>
  }
>()("editset/SyntaxChecker") {
  /** Checks nothing, so nothing is refused for its syntax. */
  static readonly layerNone: Layer.Layer<SyntaxChecker> = Layer.succeed(SyntaxChecker, {
    check: (sources) => Effect.succeed(sources.map(() => ({ kind: "unknown" })))
  })
}
