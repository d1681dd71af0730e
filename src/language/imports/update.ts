/** Adds to a batch the edits that keep imports working across its moves. */
import * as Effect from "effect/Effect"
import { type Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { parentOf, parentsOf } from "../../model/plan.ts"
import {
  type FileEdit,
  type Finding,
  finding,
  forEachSubject,
  type Note,
  note,
  type Resolution,
  type ResolveServices
} from "../../plan/edits.ts"
import type { Tree } from "../../plan/tree.ts"
import { grammarOf } from "../../syntax/grammars.ts"
import { Lines } from "../../text/lines.ts"
import { nameConflict } from "../conflicts.ts"
import { findMentions } from "./mentions.ts"
import type { Move, Moves, Update } from "./moves.ts"
import { isPython, isScript, isWithin } from "./paths.ts"
import { amendFile, applySpans, type Pending, pendingText } from "./pending.ts"
import { filesWithWords, findImporters, loadProject, wordsFor } from "./project.ts"
import { placeOf } from "./python-modules.ts"
import { updatePython } from "./python-updates.ts"
import { updateScripts } from "./script-updates.ts"
import { type Delta, readSources, type Snapshot } from "./snapshot.ts"

interface Batch {
  readonly delta: Delta
  readonly moves: ReadonlyArray<Move>
  readonly pending: ReadonlyMap<string, Pending>
}

/** An edit whose paths are unfit is passed over here, since the planner refuses it. */
const readBatch = Effect.fnUntraced(function* (
  edits: ReadonlyArray<FileEdit>,
  tree: Tree
): Effect.fn.Return<Batch, never, ResolveServices> {
  const locate = (file: string, follow: boolean, keepName: boolean = false) =>
    Effect.orElseSucceed(tree.locate(file, { follow, write: true, keepName }), () => undefined)
  const moves: Array<Move> = []
  const named: Array<string> = []
  const removed = new Set<string>()
  const pending = new Map<string, Pending>()
  for (const edit of edits) {
    const at = edit.kind === "splice" ? edit.source.at : yield* locate(edit.file, edit.kind === "write")
    if (at === undefined || edit.kind === "mode") continue
    if (at.info && at.info.type !== "Directory") named.push(at.path)
    if (edit.kind === "remove") removed.add(at.path)
    else if (edit.kind === "rename") {
      const to = yield* locate(edit.to, false, true)
      const isFree = to !== undefined && (to.info === undefined || to.nameId === at.nameId)
      if (isFree && at.info && !isWithin(at.path, to.path)) moves.push({ ...edit, from: at.path, to: to.path })
    } else if (edit.kind === "splice" || edit.entry.kind !== "directory") {
      pending.set(at.path, [...(pending.get(at.path) ?? []), edit])
    }
  }
  const written = new Map([...pending].map(([path, own]) => [path, pendingText(own)]))
  return { delta: { renames: moves, named, removed, written }, moves, pending }
})

const isOtherLanguage = (path: string): boolean =>
  !isScript(path) && !isPython(path) && !["css", "markdown", "bash", undefined].includes(grammarOf(path))

/** A move of nothing but another language's code is refused. Beside code that is understood, it gets a warning. */
const otherLanguageIn = ({ before }: Moves, { from }: Move): Problem | undefined => {
  const files = before.files.has(from) ? [from] : [...before.files].filter((file) => isWithin(from, file))
  const other = files.find(isOtherLanguage)
  if (other === undefined) return undefined
  const message = `update_imports knows TypeScript, JavaScript and Python, and not the language of ${other}.`
  return files.some((file) => isScript(file) || isPython(file))
    ? { code: "NOT_CHECKED", message, hint: "Look for what includes or imports such files with search_files." }
    : { code: "NO_LANGUAGE_SERVER", message, hint: "Leave update_imports out, and mend the imports with substitute." }
}

/** Python imports from a folder without `__init__.py`, but packaging tools may leave it out of a release. */
const newFoldersWithoutInit = (
  { before, after, backward, moveOf }: Moves,
  moved: ReadonlyArray<string>
): Array<Note> => {
  const isPackage = ({ files }: Snapshot, folder: string): boolean => files.has(`${folder}/__init__.py`)
  const notes = new Map<string, Note>()
  for (const path of moved.filter(isPython)) {
    const move = moveOf(backward(path))
    if (move === undefined || !isPackage(before, parentOf(backward(path)))) continue
    for (const folder of parentsOf(path)) {
      if (before.folders.has(folder) || isPackage(after, folder)) continue
      if (![...parentsOf(folder)].some((above) => isPackage(after, above))) continue
      const text = "has no __init__.py, unlike the package that holds it"
      notes.set(folder, note({ origin: move.origin, file: folder }, text))
    }
  }
  return [...notes.values()]
}

/** The files beside `file` that are imported by the same name: its types, or the code that it gives types to. */
const twinsOf = (file: string): Array<string> =>
  [
    file.replace(/\.([cm]?)jsx?$/, ".d.$1ts"),
    file.replace(/\.d\.([cm]?)ts$/, ".$1js"),
    file.replace(/\.py$/, ".pyi"),
    file.replace(/\.pyi$/, ".py")
  ].filter((twin) => twin !== file)

/** What goes wrong with a moved module although every import names its new path. */
const faultOfPlace = ({ before, after, forward }: Moves, { from, to }: Move): Problem | undefined => {
  const place = placeOf(to)
  const rivals = [`${place}.py`, `${place}/__init__.py`]
  if (rivals.every((file) => after.files.has(file)) && !rivals.every((file) => before.files.has(file))) {
    return nameConflict(`${rivals.join(" and ")} would be one module, and Python finds only the package.`)
  }
  const left = twinsOf(from).find((twin) => before.files.has(twin) && forward(twin) === twin && after.files.has(twin))
  if (left === undefined || (isPython(to) && placeOf(from) === place)) return undefined
  return {
    code: "LEFTOVERS",
    severity: "warning",
    message: `${left} stays behind, so the module and its types are apart.`,
    hint: "Move it too."
  }
}

const isRefusal = (one: FileEdit | Finding): boolean => one.kind === "finding" && one.problem.severity !== "warning"

/** `edits` with the updates for those of its renames that belong to the operations `wanted`. */
export const updateImports = Effect.fnUntraced(function* (
  wanted: ReadonlySet<number>,
  edits: ReadonlyArray<FileEdit>,
  tree: Tree
): Effect.fn.Return<Resolution, Refusal, ResolveServices> {
  const batch = yield* readBatch(edits, tree)
  const own = batch.moves.filter(({ origin }) => wanted.has(origin.op))
  if (own.length === 0) return edits
  const project = yield* loadProject(tree, batch.delta)
  const { before, after, forward, backward } = project
  const byPath = new Map(own.map((move) => [move.from, move]))
  const pending = new Map([...batch.pending].map(([path, some]) => [forward(path), some]))
  const oldTexts = new Map((yield* readSources(before, batch.pending.keys())).map(({ path, text }) => [path, text]))
  const moves: Moves = {
    ...project,
    moves: own,
    moveOf: (path) => [path, ...parentsOf(path)].map((from) => byPath.get(from)).find((move) => move !== undefined),
    isTyped: (path, code) => pending.has(path) && !oldTexts.get(backward(path))?.includes(code)
  }

  // A file that arrives may take the place of another in imports that name neither of the move's paths in full.
  const paths = own.flatMap(({ from, to }) => [from, to])
  const files = yield* filesWithWords(
    project,
    paths.flatMap((path) => wordsFor(project, path))
  )
  const importers = yield* findImporters(project, { paths, names: [], files })
  const updates: Array<Update> = yield* Effect.mapError(
    Effect.zipWith(updateScripts(moves, importers.scripts), updatePython(moves, importers.python), (a, b) => [
      ...a,
      ...b
    ]),
    ({ message }) =>
      new Refusal({
        code: "NO_LANGUAGE_SERVER",
        message: `The imports cannot be read. ${message}`,
        hint: "Leave update_imports out, and mend the imports with substitute."
      })
  )

  const moved = [...after.files].filter((path) => backward(path) !== path && moves.moveOf(backward(path)))
  const sources = yield* readSources(after, new Set([...files, ...moved, ...updates.map(({ path }) => path)]))
  const texts = new Map(sources.map(({ path, text }) => [path, text]))
  const byFile = groupBy(updates, ({ path }) => path)
  const amended = yield* forEachSubject(
    [...byFile].map(([path, some]) => ({ origin: some[0].move.origin, file: backward(path), path, some })),
    ({ file, path, some }): Effect.Effect<ReadonlyArray<FileEdit | Finding>, Refusal, ResolveServices> => {
      const text = texts.get(path) ?? ""
      const problems = some.flatMap((update) => {
        if (!("problem" in update)) return []
        return finding(
          { origin: update.move.origin, file },
          { ...update.problem, line: new Lines(text).indexAt(update.start) + 1 }
        )
      })
      const [first, ...rest] = some.flatMap((update) =>
        "problem" in update
          ? []
          : { origin: update.move.origin, start: update.start, end: update.end, text: update.text }
      )
      const earlier = pending.get(path) ?? []
      if (problems.some(isRefusal) || first === undefined) return Effect.succeed([...earlier, ...problems])
      texts.set(path, applySpans(text, [first, ...rest]))
      const subject = { file: file.startsWith("~/") ? `./${file}` : file, text, edits: earlier }
      return Effect.map(amendFile(tree, subject, [first, ...rest]), (own) => [...own, ...problems])
    }
  )

  const replaced = new Set<FileEdit>([...byFile.keys()].flatMap((path) => pending.get(path) ?? []))
  const unknown = own.flatMap((move) => {
    const problem = otherLanguageIn(moves, move) ?? faultOfPlace(moves, move)
    return problem ? finding(move, problem) : []
  })
  const isRefused = amended.some(isRefusal)
  const mentions = isRefused
    ? []
    : findMentions(
        moves,
        [...texts].map(([path, text]) => ({ path, text }))
      )
  return [
    ...edits.filter((edit) => !replaced.has(edit)),
    ...amended,
    ...unknown,
    ...mentions,
    ...newFoldersWithoutInit(moves, moved)
  ]
})
