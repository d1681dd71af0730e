/** Resolves a patch's sections to edits. They apply one after another, and the planner gets each file's net change. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import {
  type FileEdit,
  type Finding,
  finding,
  forEachSubject,
  type Resolution,
  splice,
  type Subject
} from "../plan/edits.ts"
import type { Place } from "../plan/places.ts"
import { existing } from "../plan/preconditions.ts"
import { textToWrite } from "../plan/text-entry.ts"
import type { Tree } from "../plan/tree.ts"
import { notAFile } from "../workspace/read.ts"
import type { Dialect, Section } from "./section.ts"
import { applySection, currentText, netSpans, requireContent, type Step, type Version } from "./version.ts"

export type NumberedSection = Section & Subject

export interface PatchOptions {
  /** A new or moved file may take the place of an existing one. */
  readonly mayOverwrite: boolean
  readonly dialect?: Dialect
}

/** One name, as the sections so far have left it. */
interface PathState {
  readonly place: Place
  version: Version | undefined
  /** The file that was here when the current commit began. */
  committed: Version | undefined
  /** The file that was here when another arrived early, as in a swap. A later section takes it away. */
  displaced?: Version | undefined
  /** The section that first emptied it, with the name as it was spelled there. */
  vacatedBy?: Subject
  /** The last file that was added here has the very bytes that git gave it. */
  isExact?: boolean | undefined
}

const ALLOW_HINT = 'To overwrite it, set allow to ["CREATE_ON_EXISTING"].'

const onDisk = ({ origin, file }: Subject, place: Place): Version => ({ origin, file, disk: { file, place } })

const vacates = ({ from, to, copy }: Section): boolean => from !== undefined && from !== to && !copy

/** Writing in place of a link would write the file that it leads to. */
const isLink = ({ info }: Place): boolean =>
  info?.type === "SymbolicLink" || (info?.type === "File" && Option.exists(info.nlink, (names) => names > 1))

/** The edits of a file that stays what it is, though perhaps under a new name. */
const editsInPlace = (version: Version, file: string): Array<FileEdit> => {
  const { origin, source, executable } = version
  const edits: Array<FileEdit> = source ? [splice({ origin, file }, source, netSpans(version))] : []
  if (executable !== undefined) edits.push({ kind: "mode", origin, file, executable })
  return edits
}

/** The edits that put a new file, or a copy of another, at a name. */
const editsAsNew = Effect.fnUntraced(function* (version: Version, slot: PathState, tree: Tree): Step<Array<FileEdit>> {
  const { origin, file, disk, executable } = version
  const { place, vacatedBy } = slot
  if (vacatedBy && isLink(place)) {
    return yield* new Refusal({
      code: "CONFLICTING_OPERATIONS",
      message: `${place.path} is a link, so one patch cannot both remove it and put a file there.`,
      hint: "Remove or move it first, in a call of its own."
    })
  }
  const mode: Array<FileEdit> = executable === undefined ? [] : [{ kind: "mode", origin, file, executable }]
  const spelled = yield* tree.locate(file, { follow: false, write: true, keepName: true })
  const old = vacatedBy && (yield* tree.locate(vacatedBy.file, { follow: false, write: true }))
  if (old?.info && old.path !== spelled.path) {
    // On a disk that ignores case the two spellings are one name, so the file is rewritten and then renamed.
    const source = yield* tree.text(old.path)
    const span = {
      origin,
      start: 0,
      end: source.lines.text.length,
      text: (yield* currentText(version, tree)).lines.text
    }
    return [
      splice({ origin, file: old.path }, source, [span]),
      { kind: "rename", origin, file: old.path, to: file },
      ...mode
    ]
  }
  const write = { kind: "write", origin, file, existing: "overwrite" } as const
  const state = disk && (yield* tree.state((yield* tree.follow(disk.file)).at))
  if (state?.kind === "file" && !version.source) return [{ ...write, entry: { ...state, owner: undefined } }, ...mode]
  const { lines, charset } = yield* currentText(version, tree)
  if (state?.kind !== "file") {
    return [{ ...write, entry: yield* textToWrite(tree, file, lines.text, { overwrite: !slot.isExact }) }, ...mode]
  }
  const original = version.source?.lines.text
  return [{ ...write, entry: { kind: "text", text: lines.text, charset, mode: state.mode, original } }, ...mode]
})

const netEdits = Effect.fnUntraced(function* (slots: ReadonlyMap<string, PathState>, tree: Tree): Step<Resolution> {
  const renamedAway = new Set<string>()
  const filled = [...slots.values()].flatMap((slot) => (slot.version ? { ...slot.version, slot } : []))
  const edits = yield* forEachSubject(filled, (version) => {
    const { origin, file, disk, isCopy, slot } = version
    const from = isCopy ? undefined : disk && slots.get(disk.place.nameId)
    const isRename = from !== undefined && from.version === undefined && !slot.place.info
    if (!disk || (from !== slot && !isRename)) return editsAsNew(version, slot, tree)
    renamedAway.add(disk.place.nameId)
    const rename: Array<FileEdit> = file === disk.file ? [] : [{ kind: "rename", origin, file: disk.file, to: file }]
    return Effect.succeed([...editsInPlace(version, disk.file), ...rename])
  })
  const removals = [...slots.values()].flatMap(({ place, version, vacatedBy }): Array<FileEdit> =>
    vacatedBy && !version && place.info && !renamedAway.has(place.nameId) ? [{ kind: "remove", ...vacatedBy }] : []
  )
  return [...edits, ...removals]
})

export const resolveSections = Effect.fnUntraced(function* (
  sections: ReadonlyArray<NumberedSection>,
  tree: Tree,
  { mayOverwrite, dialect }: PatchOptions
): Step<Resolution> {
  const slots = new Map<string, PathState>()
  const slotOf = Effect.fnUntraced(function* (subject: Subject): Step<PathState> {
    const place = yield* tree.locate(subject.file, { follow: false, write: true })
    const version = place.info && onDisk(subject, place)
    const slot = slots.get(place.nameId) ?? { place, version, committed: version }
    slots.set(place.nameId, slot)
    return slot
  })

  const lastVacating = new Map<PathState, NumberedSection>()
  /** The sections of one commit may swap files, but those of different commits do not. */
  const beginCommit = Effect.fnUntraced(function* (commit: ReadonlyArray<NumberedSection>) {
    for (const slot of slots.values()) slot.committed = slot.version
    lastVacating.clear()
    for (const section of commit.filter(vacates)) {
      // A name that cannot be located is reported when its section is applied.
      const slot = yield* Effect.orElseSucceed(slotOf(section), () => undefined)
      if (slot) lastVacating.set(slot, section)
    }
  })

  /** The file that a section starts from. */
  const take = Effect.fnUntraced(function* (section: NumberedSection): Step<Version> {
    const { origin, file, copy, to, content } = section
    if (section.from === undefined) return { origin, file, content: content ?? "" }
    const slot = yield* slotOf(section)
    const { place } = slot
    // Git describes a copy against the file as it was, whatever else the same commit does to that.
    if (copy && slot.committed) return { ...slot.committed, isCopy: true }
    const version = (vacates(section) ? slot.displaced : undefined) ?? slot.version
    if (version === undefined && !place.info) return yield* tree.missing(place)
    if (version === undefined) {
      const message = `An earlier part of the patch removes ${place.path}.`
      return yield* new Refusal({ code: "CONFLICTING_OPERATIONS", message, hint: "Name each file as it is by then." })
    }
    if (to === undefined && place.info?.type === "Directory") return yield* notAFile(place.path, place.info)
    if (vacates(section)) {
      if (slot.displaced) slot.displaced = undefined
      else slot.version = undefined
      slot.vacatedBy ??= { origin, file }
    }
    if (to === undefined && content !== undefined) yield* requireContent(version, content, tree)
    return copy ? { ...version, isCopy: true } : version
  })

  /** Puts a section's file under its new name. */
  const put = Effect.fnUntraced(function* (section: NumberedSection, version: Version): Step<Array<Finding>> {
    const slot = yield* slotOf(version)
    const occupant = section.from === section.to ? undefined : slot.version
    const later = lastVacating.get(slot)
    // A file that is added and then deleted under the same name replaces nothing.
    const isReplaced =
      later !== undefined &&
      later.line > section.line &&
      (section.from !== undefined || later.to !== undefined || later.from !== section.to)
    if (occupant && isReplaced) slot.displaced ??= occupant
    const isInTheWay = occupant !== undefined && !isReplaced
    const isOverwritable = mayOverwrite && (slot.place.info?.type ?? "File") === "File"
    if (isInTheWay && !isOverwritable) return [finding(version, existing(slot.place.path, ALLOW_HINT))]
    slot.version = version
    if (section.from === undefined) slot.isExact = section.isExact
    if (!isInTheWay) return []
    return [finding(version, { ...existing(slot.place.path, "It was overwritten, as allowed."), severity: "warning" })]
  })

  const apply = Effect.fnUntraced(function* (section: NumberedSection): Step<Array<Finding>> {
    const { version, problems } = yield* applySection(yield* take(section), section, tree, dialect)
    if (section.to === undefined) return problems
    return [...problems, ...(yield* put(section, { ...version, file: section.to }))]
  })

  const findings: Array<Finding> = []
  for (const commit of groupBy(sections, (section) => section.commit).values()) {
    yield* beginCommit(commit)
    for (const section of commit) findings.push(...(yield* forEachSubject([section], apply)))
  }
  return [...findings, ...(yield* netEdits(slots, tree))]
})
