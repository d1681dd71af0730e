/** Collects all that the planner finds, so that one refusal can list every problem. */
import * as Effect from "effect/Effect"
import type { Origin } from "../model/change.ts"
import { type AllowableCode, type Diagnostic, isError, type Problem, type Refusal } from "../model/diagnostic.ts"
import { byPath, type Plan } from "../model/plan.ts"
import { clip } from "../text/display/clip.ts"

/** The part of a call that a problem is about. */
export interface Subject {
  readonly origin: Origin
  readonly file: string
}

const WARNINGS = ["ANCHOR_NORMALIZED", "NO_CHANGE", "NOT_CHECKED", "FILE_SKIPPED"]

const excerpt = (text: string): string => clip(text.slice(0, 200).replace(/\r?\n[^]*/, "…"), 80)

export class Findings {
  readonly #found: Array<{ readonly diagnostic: Diagnostic; readonly actual: string | undefined }> = []
  readonly #warnings: ReadonlySet<string>
  readonly #failed = new Set<number>()

  constructor(allow: ReadonlyArray<AllowableCode>) {
    this.#warnings = new Set([...WARNINGS, ...allow])
  }

  report(
    { origin, file }: Subject,
    { code, message, hint, line, expected, actual, severity: given }: Problem,
    severity: Diagnostic["severity"] = given ?? (this.#warnings.has(code) ? "warning" : "error")
  ): void {
    if (severity === "error") this.#failed.add(origin.op)
    const diagnostic: Diagnostic = {
      op_index: origin.op,
      file: clip(file, 300),
      severity,
      code,
      message: origin.patchLine === undefined ? message : `Patch line ${origin.patchLine}: ${message}`,
      hint,
      ...(origin.edit !== undefined && { edit_index: origin.edit }),
      ...(expected !== undefined && { anchor_excerpt: excerpt(expected) }),
      ...(line !== undefined && { line })
    }
    this.#found.push({ diagnostic, actual })
  }

  /** Runs `effect`, and reports its refusal in place of failing. */
  attempt<A, R>(subject: Subject, effect: Effect.Effect<A, Refusal, R>): Effect.Effect<A | undefined, never, R> {
    return Effect.catch(effect, (refusal) =>
      Effect.as(
        Effect.sync(() => this.report(subject, refusal)),
        undefined
      )
    )
  }

  /** Whether an operation has an error. */
  failed({ op }: Origin): boolean {
    return this.#failed.has(op)
  }

  summary(): Pick<Plan, "diagnostics" | "details"> {
    const found = this.#found.toSorted(
      ({ diagnostic: a }, { diagnostic: b }) =>
        a.op_index - b.op_index || (a.edit_index ?? -1) - (b.edit_index ?? -1) || byPath(a.file, b.file)
    )
    const details = found
      .filter(({ diagnostic }) => isError(diagnostic))
      .map(({ diagnostic: { file, line, anchor_excerpt, message }, actual }) => ({
        file,
        ...(line !== undefined && { line }),
        ...(anchor_excerpt !== undefined && { expected: anchor_excerpt }),
        ...(actual !== undefined && { actual: clip(actual, 400) }),
        error: message
      }))
    return { diagnostics: found.map(({ diagnostic }) => diagnostic), details }
  }
}
