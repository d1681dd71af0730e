/** The files of an operation that takes `file` or `include`. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { badArgument, type Problem, Refusal } from "../model/diagnostic.ts"
import {
  type Finding,
  finding,
  forEachSubject,
  type Request,
  type ResolveServices,
  type Subject
} from "../plan/edits.ts"
import { limitFiles } from "../plan/limits.ts"
import { inTotal, limitBytes, limitEdits } from "../plan/limits.ts"
import type { TextFile, Tree } from "../plan/tree.ts"
import { counted, joined } from "../text/display/clip.ts"
import { decodeText } from "../text/encoding/codec.ts"
import { isAscii } from "../text/encoding/spellings.ts"
import { Finder, skipWarning } from "../workspace/finder.ts"
import { escapeGlob } from "../workspace/glob.ts"
import { literalPath, type Location } from "../workspace/locate.ts"

export interface Selection extends Request {
  readonly op: string
  readonly include?: ReadonlyArray<string>
  readonly expected_count?: number
  readonly content?: string
}

export interface Selected extends Subject {
  readonly kind: "selected"
  readonly source: TextFile
}

const MAX_LISTED = 40

/** Refuses an operation that has both `file` and `include`, or neither. */
export const requireOneSelector = ({ op, isGlob, include, checksum }: Selection): Effect.Effect<void, Refusal> =>
  (isGlob ? include !== undefined && checksum === undefined : include === undefined)
    ? Effect.void
    : Effect.fail(badArgument(`${op} takes either file or include.`, "Send one; a checksum needs file."))

/** Locates a file that a glob selected. A name that no edit accepts fails with a mere warning, so the file is skipped. */
export const locateSelected = (tree: Tree, file: string): Effect.Effect<Location, Refusal> =>
  tree.locate(literalPath(file), { follow: true, write: true }).pipe(
    Effect.mapError((refusal) => (refusal.code === "PATH_REFUSED" ? new Refusal(skipWarning("name")) : refusal)),
    // Bytes that are not UTF-8 reach us as U+FFFD, and no file has the name that results.
    Effect.filterOrFail(
      ({ info }) => info !== undefined || !file.includes("\ufffd"),
      () => new Refusal(skipWarning("name"))
    )
  )

/**
 * Reads a file that a glob selected, and into which `written` will go. One `encoding` seldom fits all such files, and a
 * legacy one decodes UTF-8 without complaint, so text that is not ASCII would leave such a file in two encodings.
 */
export const readSelected = Effect.fnUntraced(function* (
  tree: Tree,
  file: string,
  { encoding, written }: { readonly encoding: string | undefined; readonly written: string }
): Effect.fn.Return<TextFile, Refusal, ResolveServices> {
  const refusal = (message: string): Refusal => {
    const hint = `Add ${JSON.stringify(`!/${escapeGlob(file)}`)} to include, and give the file an operation of its own, with the encoding that it is saved in.`
    return new Refusal({ code: "ENCODING_MISMATCH", message, hint })
  }
  const source = yield* Effect.mapError(tree.text(file, { encoding }), (error) =>
    error.code === "ENCODING_MISMATCH" ? refusal(error.message) : error
  )
  if (source.charset.name.startsWith("utf-") || isAscii(written) || isAscii(source.lines.text)) return source
  const state = yield* tree.state(source.at)
  const asUtf8 = state.kind === "file" ? Result.getOrUndefined(decodeText(state.bytes)) : undefined
  return asUtf8 && !isAscii(asUtf8.text) ? yield* refusal(`The file is UTF-8, not ${source.charset.name}.`) : source
})

/** The text files that an operation selects, each once. A binary file that a glob selects is named and passed over. */
export const selectFiles = Effect.fnUntraced(function* (
  operation: Selection,
  tree: Tree
): Effect.fn.Return<Array<Selected | Finding>, Refusal, ResolveServices> {
  yield* requireOneSelector(operation)
  const { origin, include, encoding, content: written = "" } = operation
  const unlisted: Array<Finding> = []
  const onUnlisted = (file: string): void => void unlisted.push(finding({ origin, file }, skipWarning("repository")))
  const files = include ? yield* (yield* Finder).files(tree.root, { include, onUnlisted }) : [operation.file]
  yield* limitFiles(files.length)
  const read = yield* forEachSubject(
    files.map((file) => ({ origin, file: include ? literalPath(file) : file })),
    Effect.fnUntraced(function* (subject) {
      if (include) yield* locateSelected(tree, subject.file)
      const source = yield* include
        ? readSelected(tree, subject.file, { encoding, written })
        : tree.text(subject.file, { encoding })
      return [{ kind: "selected", ...subject, source } satisfies Selected]
    })
  )
  const seen = new Set<string>()
  return [...unlisted, ...read].flatMap((one): Array<Selected | Finding> => {
    if (one.kind === "finding") {
      const message = "It is not text, and was left as it is."
      const isSkipped = include !== undefined && one.problem.code === "BINARY_FILE"
      if (one.problem.code === "FILE_NOT_FOUND" && operation.content !== undefined) {
        const hint = `${one.problem.hint} For a new file, even one that move_to fills, use create.`
        return [finding(one, { code: "FILE_NOT_FOUND", message: one.problem.message, hint })]
      }
      return [isSkipped ? finding(one, { code: "FILE_SKIPPED", message, hint: one.problem.hint }) : one]
    }
    const isNew = !seen.has(one.source.at.fileId)
    seen.add(one.source.at.fileId)
    return isNew ? [one] : []
  })
})

/** Whether `count` is the `expected` one, where -1 means any above 0. */
export const isExpected = (count: number, expected: number): boolean =>
  expected === -1 ? count > 0 : count === expected

/** Says what was `found` in place of the `expected` count, and lists the first files. */
export const countMismatch = <A>(
  found: string,
  expected: number,
  files: ReadonlyArray<A>,
  rowOf: (file: A) => string
): string =>
  joined([
    `Found ${found}, expected ${expected === -1 ? "at least 1" : expected}.`,
    ...files.slice(0, MAX_LISTED).map(rowOf),
    files.length > MAX_LISTED && `and ${counted(files.length - MAX_LISTED, "more file")}`
  ])

/** The problem of an operation that reaches another number of files than its `expected_count`: by default, none. */
export const fileCountProblem = (
  { expected_count: expected = -1 }: Selection,
  files: ReadonlyArray<Subject>
): Problem | undefined => {
  if (isExpected(files.length, expected)) return undefined
  return {
    code: "COUNT_MISMATCH",
    message: countMismatch(counted(files.length, "file"), expected, files, ({ file }) => file),
    hint:
      files.length > 0
        ? `If all are meant, set expected_count to ${files.length}; else narrow include.`
        : "list_dir with the same include shows what it selects."
  }
}

/** Resolves operations that do the same to each file that they select. */
export const forEachSelected = <Operation extends Selection, A>(
  operations: ReadonlyArray<Operation>,
  tree: Tree,
  edit: (operation: Operation, selected: Selected) => A
): Effect.Effect<Array<A | Finding>, Refusal, ResolveServices> => {
  const limitWritten = inTotal(limitBytes)
  const limitReached = inTotal(limitEdits)
  return forEachSubject(
    operations,
    Effect.fnUntraced(function* (operation) {
      const selection = yield* selectFiles(operation, tree)
      const files = selection.filter((one) => one.kind === "selected")
      yield* limitReached(files.length)
      yield* limitWritten(files.length * (operation.content?.length ?? 0))
      const findings = selection.filter((one) => one.kind === "finding")
      const isComplete = findings.every(({ problem }) => problem.code === "FILE_SKIPPED")
      const miscount = isComplete ? fileCountProblem(operation, files) : undefined
      return [
        ...files.map((file) => edit(operation, file)),
        ...findings,
        ...(miscount ? [finding(operation, miscount)] : [])
      ]
    })
  )
}
