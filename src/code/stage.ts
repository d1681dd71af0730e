/** A `Stage` is the project as the batch has left it so far, which a refactoring reads and then changes further. */
import * as Effect from "effect/Effect"
import type { Problem, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import {
  asFinding,
  type Finding,
  finding,
  type Interim,
  type Note,
  type Refactoring,
  type ResolveServices,
  type Retouch,
  type Subject
} from "../plan/edits.ts"
import { orRefuse } from "../plan/tree.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findSymbol } from "../syntax/symbols/select.ts"
import type { CodeSymbol } from "../syntax/symbols/symbol.ts"
import type { Range } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { type Change, changeBy } from "./change.ts"
import type { LanguageServerError } from "./code.ts"
import { outsideRoot } from "./edge.ts"
import { openProject, refusalOf } from "./front-ends.ts"
import type { Project } from "./project.ts"

export type Step<A> = Effect.Effect<A, Refusal | LanguageServerError, ResolveServices>

export type FileRange = Range & { readonly file: string }

/** A change to a file of the stage. An absent file is empty, and is made. */
export type FileSpan = Span & { readonly file: string }

export class Stage {
  readonly interim: Interim
  readonly change: Change
  readonly project: Project
  readonly #placed = new Map<string, ReturnType<Interim["placedIn"]>>()

  #removed: ReadonlyArray<string> | undefined

  constructor(interim: Interim, disk: Project) {
    this.interim = interim
    this.change = changeBy(disk, interim)
    this.project = this.change.after
  }

  /** Where the file is now that an operation names by its path of before the batch. It need not exist. */
  locate(path: string): Step<string> {
    return Effect.map(this.interim.tree.follow(path), ({ at }) => this.change.forward(this.project.fileOf(at.path)))
  }

  #placedIn(file: string): ReturnType<Interim["placedIn"]> {
    if (!this.#placed.has(file)) {
      this.#placed.set(file, this.interim.placedIn(this.project.pathOf(this.change.backward(file))))
    }
    return this.#placed.get(file)
  }

  /** Where a range of before the batch is now. Nothing if the batch has replaced any of it, or removed its file. */
  carry<P extends FileRange>(place: P): P | undefined {
    const { start, end } = place
    const file = this.change.forward(place.file)
    const placed = this.project.files.has(file) ? this.#placedIn(file) : undefined
    if (!placed || placed.some(({ span }) => span.start < end && start < span.end)) return undefined
    const previous = placed.findLast(({ span }) => span.end <= start)
    const shift = previous ? previous.end - previous.span.end : 0
    return { ...place, file, start: start + shift, end: end + shift }
  }

  /** The reverse of `carry`. Nothing for text that the batch has written. */
  origin<P extends FileRange>(place: P): P | undefined {
    const { file, start, end } = place
    const placed = this.#placedIn(file)
    if (!placed || placed.some((one) => one.start < end && start < one.end)) return undefined
    const previous = placed.findLast((one) => one.end <= start)
    const shift = previous ? previous.span.end - previous.end : 0
    return { ...place, file: this.change.backward(file), start: start + shift, end: end + shift }
  }

  /** The texts that the batch's edits take out and put nothing in the place of. */
  #removedTexts(): ReadonlyArray<string> {
    const { before, files } = this.change
    return (this.#removed ??= files.flatMap(({ from, to }) =>
      ((to && this.#placedIn(to)) || []).flatMap(({ span }) =>
        from && span.text.trim() === "" ? before.read(from)?.slice(span.start, span.end).trim() || [] : []
      )
    ))
  }

  /** Whether the batch itself typed all of a range. A rename's respelling does not count, nor does text that only moves. */
  isWritten(file: string, { start, end }: Range): boolean {
    const isPlaced = this.#placedIn(file)?.some((one) => !one.span.renames && one.start <= start && end <= one.end)
    const text = this.project.read(file) ?? ""
    const holds = (moved: string): boolean =>
      text.slice(Math.max(0, end - moved.length), start + moved.length).includes(moved)
    return isPlaced !== false && !this.#removedTexts().some((moved) => moved.length >= end - start && holds(moved))
  }

  /** A symbol as it is now, given its name of before the batch. */
  symbol(file: string, selector: { readonly symbol: string; readonly line?: number | undefined }): Step<CodeSymbol> {
    return Effect.gen({ self: this }, function* () {
      const now = yield* outlineOf({ file, text: this.project.read(file) ?? "" })
      const placed = this.#placedIn(file) ?? []
      const oldFile = this.change.backward(file)
      const oldText = placed.length > 0 ? this.change.before.read(oldFile) : undefined
      if (oldText === undefined) return yield* orRefuse(findSymbol(now, selector))
      const old = yield* orRefuse(findSymbol(yield* outlineOf({ file: oldFile, text: oldText }), selector))
      const previous = placed.findLast(({ span }) => span.end <= old.nameRange.start)
      const start = old.nameRange.start + (previous ? previous.end - previous.span.end : 0)
      const same = now.symbols.find(({ nameRange, kind }) => nameRange.start === start && kind === old.kind)
      return same ?? (yield* orRefuse(findSymbol(now, { symbol: old.name })))
    })
  }

  /** What the planner takes for changes to the files of this stage. If one lies outside the batch's root, that is refused. */
  retouch(
    subject: Subject,
    spans: ReadonlyArray<FileSpan & Partial<Subject>>,
    removed: ReadonlyArray<string> = []
  ): Array<Retouch | Finding> {
    const { project, change } = this
    const outside: Problem | undefined = outsideRoot(project, [...spans.map(({ file }) => file), ...removed])
    if (outside) return [finding(subject, outside)]
    const retouchOf = (file: string, own: Retouch["spans"]): Retouch => ({
      kind: "retouch",
      origin: own?.[0]?.origin ?? subject.origin,
      file: project.pathOf(change.backward(file)),
      text: project.read(file) ?? "",
      spans: own
    })
    return [
      ...[...groupBy(spans, ({ file }) => file)].map(([file, own]) =>
        retouchOf(
          file,
          own.map(({ file: _, origin = subject.origin, ...span }) => ({ ...span, origin }))
        )
      ),
      ...removed.map((file) => retouchOf(file, undefined))
    ]
  }
}

/** A refactoring whose failure is a finding about `subject`. `textualWay` says how to do without a compiler. */
export const onStage =
  (
    subject: Subject,
    textualWay: string,
    work: (stage: Stage) => Step<ReadonlyArray<Retouch | Finding | Note>>
  ): Refactoring =>
  (interim) =>
    openProject(interim.tree.root).pipe(
      Effect.flatMap((disk) => work(new Stage(interim, disk))),
      Effect.catch((error) => asFinding(subject, refusalOf(error, textualWay)))
    )
