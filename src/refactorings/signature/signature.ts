/**
 * Gives functions other parameters, with their overrides and all their calls: bind, change, print.
 *
 *     signature label: params ["unit: string", "cents"], args ["unit='EUR'"]
 *     function label(cents: number) {}; label(250)   →   function label(unit: string, cents: number) {}; label('EUR', 250)
 */
import * as Effect from "effect/Effect"
import { refusalOf } from "../../code/front-ends.ts"
import { inTurn, withSpans } from "../../code/import-edits.ts"
import { dropOrphans } from "../../code/import-uses.ts"
import { settleMentions } from "../../code/leftovers.ts"
import { wordsOf } from "../../code/names.ts"
import { keyOf, linesOf, listed, type Place } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import { type FileSpan, onStage, type Stage, type Step } from "../../code/stage.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { inOrder } from "../../plan/line-lists.ts"
import { quoted } from "../../model/names.ts"
import {
  type Finding,
  finding,
  forEachSubject,
  type Note,
  note,
  type Refactoring,
  type Subject
} from "../../plan/edits.ts"
import { lineWithText } from "../../plan/leftovers.ts"
import { joined } from "../../text/display/clip.ts"
import { spansOf } from "../../text/rearrange.ts"
import { changeFamily, type Fault, type Group, type Outcome } from "./family.ts"
import { type SignatureRequest, TEXTUAL_WAY, understand } from "./request.ts"

const MAX_QUOTED = 12

const PROBLEMS: Readonly<Record<Fault["kind"], (name: string) => Problem>> = {
  used: (name) => ({
    code: "STILL_USED",
    message: `The removed parameter ${name} is still used:`,
    hint: "Edit these lines in the same batch, or keep it in params."
  }),
  captured: (name) => ({
    code: "NAME_CONFLICT",
    message: `The new parameter ${name} would capture a name that means something else:`,
    hint: "Choose another name. If these lines are to read the parameter, write them anew in the same batch."
  }),
  keyword: (name) => ({
    code: "NAME_CONFLICT",
    message: `The parameter ${name} would take a keyword that goes to the function's ** parameter:`,
    hint: "Choose another name, or write these calls anew in the same batch."
  }),
  lacking: (name) => ({
    code: "INVALID_ARGUMENT",
    message: `${name} would be required, but these calls do not pass it:`,
    hint: "Give it a value in args, or a default."
  }),
  disputed: (name) => ({
    code: "INVALID_ARGUMENT",
    message: `The operations give ${name} more than one value in these calls:`,
    hint: "Let just one include select each of these files."
  }),
  dropped: () => ({
    code: "ARGUMENT_EFFECTS",
    severity: "warning",
    message: "An argument that may have effects is dropped, and no longer runs:",
    hint: "If the effect is needed, put it before the call."
  }),
  moved: () => ({
    code: "ARGUMENT_EFFECTS",
    severity: "warning",
    message: "An argument that may have effects now runs in another order:",
    hint: "If the order matters, put the value in a variable before the call."
  })
}

/** The lines of some places, as they are on the disk where the batch has not written them. */
const quotes = (stage: Stage, places: ReadonlyArray<Place>): string => {
  const lines = inOrder(
    places.map((place) => {
      const earlier = stage.origin({ file: place.file, start: place.start, end: place.start + 1 })
      const [project, { file, start }] = earlier ? [stage.change.before, earlier] : [stage.project, place]
      return { file: project.pathOf(file), ...lineWithText(linesOf(project, file), start), place }
    })
  )
  const rest = lines.slice(MAX_QUOTED).map(({ place }) => place)
  return joined([
    ...lines.slice(0, MAX_QUOTED).map(({ file, line, text }) => `${file}:${line}: ${text}`),
    rest.length > 0 && `and ${rest.length} more, in ${listed(stage.project, rest)}`
  ])
}

interface Changed extends Outcome {
  readonly kind: "changed"
  readonly group: Group
}

/** Two operations may start from different declarations of one family. */
const overlapsIn = (stage: Stage, all: ReadonlyArray<Changed>): Array<Finding> => {
  const rewrites = all.flatMap(({ group, rewrites: own }) => own.map((rewrite) => ({ ...rewrite, subject: group[0] })))
  const [, later] = [...groupBy(rewrites, keyOf).values()].find((same) => same.length > 1) ?? []
  if (later === undefined) return []
  const message = `Another operation changes the list at ${listed(stage.project, [later])} too.`
  const hint = "Name one declaration in both: its overrides and implementations change with it."
  return [finding(later.subject, { code: "CONFLICTING_OPERATIONS", message, hint })]
}

const findingsOf = (
  stage: Stage,
  { group, faults, mentions, warnings }: Changed,
  isGone: (place: Place) => boolean
): Array<Finding> => {
  const [subject] = group
  // An argument inside one that is dropped has its warning already.
  const standing = faults.filter((fault) => fault.kind === "dropped" || !isGone(fault))
  const problems = Array.from(groupBy(standing, ({ kind, name }) => `${kind} ${name}`).values(), (same) => {
    const problem = PROBLEMS[same[0].kind](quoted(same[0].name ?? ""))
    return finding(subject, { ...problem, message: `${problem.message}\n${quotes(stage, same)}` })
  })
  const settled = settleMentions(stage, subject, {
    name: subject.declaration.isConstructor ? subject.symbol : subject.name,
    mentions: mentions.filter((mention) => !isGone(mention)),
    hint: "Look at them, and change those that call it the old way."
  })
  return [...problems, ...warnings.map((problem) => finding(subject, problem)), settled.finding]
}

/** The spans, and those that drop the imports which only removed arguments and parameters used. */
const withoutOrphans = Effect.fnUntraced(function* (
  stage: Stage,
  all: ReadonlyArray<Changed>,
  first: ReadonlyArray<FileSpan>
) {
  const after = withSpans(stage.project, first)
  const second: Array<FileSpan> = []
  const notes: Array<Note> = []
  for (const same of groupBy(all, ({ group }) => group[0].code.language).values()) {
    const [subject] = same[0].group
    const files = new Set(same.flatMap(({ gone }) => gone.map(({ file }) => file)))
    if (files.size === 0) continue
    const dropped = yield* dropOrphans(subject.code, subject.code.of(after), [...files])
    second.push(...dropped.spans)
    notes.push(...dropped.notes.map(({ file, text }) => note({ ...subject, file: stage.project.pathOf(file) }, text)))
  }
  return { spans: inTurn(stage.project, first, second), notes }
})

/** Refuses to drop the last use of a local variable where the code then no longer compiles. */
const unusedLocals = Effect.fnUntraced(function* (stage: Stage, { group: [subject], gone }: Changed, after: Project) {
  const { unusedIn } = subject.language
  if (unusedIn === undefined || gone.length === 0) return []
  const byFile = groupBy(gone, ({ file }) => file)
  const lines = [...(yield* subject.code.of(after).check([...byFile.keys()]))].flatMap(([file, { errors }]) => {
    const text = stage.project.read(file) ?? ""
    const dropped = new Set(byFile.get(file)?.flatMap(({ start, end }) => wordsOf(text.slice(start, end))))
    return errors
      .filter(({ message }) => dropped.has(unusedIn(message) ?? ""))
      .map(
        ({ line }) =>
          `${after.pathOf(file)}:${line}: ${linesOf(after, file)
            .at(line - 1)
            .trim()}`
      )
  })
  if (lines.length === 0) return []
  const message = `Only a dropped argument uses the variable of each of these lines, so they would not compile:\n${joined(lines)}`
  return [finding(subject, invalidArgument(message, "Edit or remove these lines in the same batch."))]
})

/** A batch's operations are carried out together, since one function's call may be an argument of another's. */
export const changeSignatures = (requests: readonly [SignatureRequest, ...Array<SignatureRequest>]): Refactoring =>
  onStage(
    requests[0],
    TEXTUAL_WAY,
    Effect.fnUntraced(function* (stage) {
      const inOrderOf = <S extends Subject, A>(subjects: Iterable<S>, work: (subject: S) => Step<A>) =>
        Effect.map(
          Effect.forEach(subjects, (subject) =>
            forEachSubject([subject], () =>
              work(subject).pipe(
                Effect.map((result) => [result]),
                Effect.mapError((error) => refusalOf(error, TEXTUAL_WAY))
              )
            )
          ),
          (results) => results.flat()
        )
      const understood = yield* inOrderOf(requests, (request) => understand(stage, request))
      const groups = groupBy(
        understood.filter((one) => one.kind === "asked"),
        ({ declaration }) => keyOf(declaration)
      )
      const results = yield* inOrderOf(
        Array.from(groups.values(), (group) => ({ ...group[0], group })),
        ({ group }) =>
          Effect.map(changeFamily(stage, group), (outcome): Changed => ({ ...outcome, kind: "changed", group }))
      )
      const all = results.filter((one) => one.kind === "changed")
      const overlaps = overlapsIn(stage, all)
      const refusals = [...understood, ...results].filter((one) => one.kind === "finding")
      // A file's spans have one origin, so an empty span names each operation that is not to be told it changed nothing.
      const idle = new Set(all.flatMap(({ group, rewrites }) => (rewrites.length === 0 ? group : [])))
      const effective = [...groups.values()]
        .flat()
        .filter((one) => !idle.has(one))
        .map(({ origin, declaration: { file } }) => ({ origin, file, start: 0, end: 0, text: "" }))
      if (overlaps.length > 0) return [...refusals, ...overlaps, ...stage.retouch(requests[0], effective)]

      const gone = groupBy(
        all.flatMap((one) => one.gone),
        ({ file }) => file
      )
      const isGone = ({ file, start }: Place): boolean =>
        gone.get(file)?.some((range) => range.start <= start && start < range.end) ?? false
      const byFile = groupBy(
        all.flatMap(({ rewrites, group }) => rewrites.map((rewrite) => ({ ...rewrite, origin: group[0].origin }))),
        ({ file }) => file
      )
      const first = [...byFile].flatMap(([file, own]) =>
        spansOf(stage.project.read(file) ?? "", own).map((span) => ({ ...span, file }))
      )
      const { spans, notes } = yield* withoutOrphans(stage, all, first)
      const after = withSpans(stage.project, spans)
      const unused = yield* Effect.forEach(all, (one) => unusedLocals(stage, one, after))
      const owned = spans.map((span) => ({
        ...span,
        origin: byFile.get(span.file)?.[0].origin ?? requests[0].origin,
        rearranges: true
      }))
      const encoding = requests.find((request) => request.encoding !== undefined)?.encoding
      return [
        ...refusals,
        ...all.flatMap((one) => findingsOf(stage, one, isGone)),
        ...unused.flat(),
        ...stage
          .retouch(requests[0], [...effective, ...owned])
          .map((one) => (one.kind === "retouch" ? { ...one, encoding } : one)),
        ...notes
      ]
    })
  )
