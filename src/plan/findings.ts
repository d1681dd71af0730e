/** Collects all that the planner finds, so that one refusal can list every problem. */
import * as Effect from "effect/Effect"
import type { Origin } from "../model/change.ts"
import { type AllowableCode, type Diagnostic, isError, type Problem, type Refusal } from "../model/diagnostic.ts"
import { forEachFile } from "../model/concurrency.ts"
import type { Leftover } from "../model/leftover.ts"
import { byKind } from "./line-lists.ts"
import { byPath, type Plan } from "../model/plan.ts"
import { clip } from "../text/display/clip.ts"
import type { Finding, Note, Retouch, Subject } from "./edits.ts"
import { following, judgeLeftovers } from "./leftovers.ts"
import { BatchLimit } from "./limits.ts"

const WARNINGS = ["ANCHOR_NORMALIZED", "NO_CHANGE", "NOT_CHECKED", "FILE_SKIPPED"]

const excerpt = (text: string): string => clip(text.slice(0, 200).replace(/\r?\n[^]*/, "…"), 80)

export class Findings {
  readonly #found: Array<{ readonly diagnostic: Diagnostic; readonly actual: string | undefined }> = []
  readonly #notes: Array<string> = []
  #unjudged: Array<Finding> = []
  #leftovers: ReadonlyArray<Leftover> | undefined
  readonly #warnings: ReadonlySet<string>
  readonly #failed = new Set<number>()

  constructor(allow: ReadonlyArray<AllowableCode>) {
    this.#warnings = new Set([...WARNINGS, ...allow])
  }

  add(found: Finding | Note): void {
    if (found.kind !== "finding") this.#notes.push(`${clip(found.file, 300)}: ${found.text}`)
    else if (found.problem.leftovers) this.#unjudged.push(found)
    else this.report(found, found.problem)
  }

  /** Keeps the leftovers that have been found in step with a refactoring's changes. */
  follow(retouches: ReadonlyArray<Retouch>): void {
    const follow = following(retouches)
    this.#unjudged = this.#unjudged.map((found) => {
      const { leftovers } = found.problem
      const moved = leftovers && { ...leftovers, places: leftovers.places.flatMap(follow) }
      return { ...found, problem: { ...found.problem, leftovers: moved } }
    })
  }

  /** Reports the leftovers, which had to wait for the result of the whole batch. */
  judgeLeftovers(renamed: (path: string) => string): void {
    for (const found of this.#unjudged) {
      const { problem, leftovers } = judgeLeftovers(found.problem, renamed, this.#warnings.has("UNSURE_USES"))
      if (problem) this.report({ origin: found.origin, file: "" }, problem)
      this.#leftovers = byKind([...(this.#leftovers ?? []), ...leftovers])
    }
  }

  report({ origin, file }: Subject, problem: Problem): void {
    const { code, message, hint, line, expected, actual } = problem
    const severity = problem.severity ?? (this.#warnings.has(code) ? "warning" : "error")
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

  /** Runs `work` for each item, reports those that it refuses, and gives the results of the others that have one. */
  keepPassing<Item, A, R>(
    items: ReadonlyArray<Item>,
    subjectOf: (item: Item) => Subject,
    work: (item: Item) => Effect.Effect<A | undefined, Refusal, R>
  ): Effect.Effect<Array<A>, Refusal, R> {
    const attempt = (item: Item): Effect.Effect<A | undefined, Refusal, R> =>
      Effect.catchEager(work(item), (refusal) => {
        if (refusal instanceof BatchLimit) return Effect.fail(refusal)
        this.report(subjectOf(item), refusal)
        return Effect.undefined
      })
    return Effect.map(forEachFile(items, attempt), (results) => results.filter((result) => result !== undefined))
  }

  /** Whether an operation has an error. */
  failed({ op }: Origin): boolean {
    return this.#failed.has(op)
  }

  summary(): Pick<Plan, "diagnostics" | "details" | "notes" | "leftovers"> {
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
    return {
      diagnostics: found.map(({ diagnostic }) => diagnostic),
      details,
      ...(this.#leftovers && { leftovers: this.#leftovers }),
      ...(this.#notes.length > 0 && { notes: this.#notes })
    }
  }
}
