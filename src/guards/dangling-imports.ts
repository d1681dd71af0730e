/** Warns of the imports that a batch breaks by moving or removing a file, or by taking a name from its exports. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import type { BrokenImport } from "../code/broken-imports.ts"
import { changeBy } from "../code/change.ts"
import { codeOf, languageFinder, openProject } from "../code/front-ends.ts"
import { builtInLanguageOf, isImportable, LANGUAGES } from "../code/languages.ts"
import type { Project } from "../code/project.ts"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { inOrder, listLines } from "../plan/line-lists.ts"
import { MIB } from "../model/limits.ts"
import { parentsOf } from "../model/plan.ts"
import { assemble } from "../plan/assemble.ts"
import { finding } from "../plan/edits.ts"
import type { Outcome } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import { clip, counted } from "../text/display/clip.ts"
import type { Lines } from "../text/lines.ts"
import { lineNumberAt } from "../text/offsets.ts"
import type { Span } from "../text/splice.ts"
import { withAncestors } from "../workspace/roots.ts"

/** A larger file is generated, and reading its exports would slow down every edit of it. */
const MAX_CHARS = 2 * MIB

const takesAway = ({ rename, change }: Outcome): boolean => rename !== undefined || change?.after.kind === "absent"

const isModule = ({ rename, target: { at } }: Outcome): boolean =>
  at.info?.type === "SymbolicLink" || (rename !== undefined && at.info?.type === "Directory") || isImportable(at.path)

const EMBEDDING_MARKERS = [...LANGUAGES.values()].flatMap(({ embeds, markers }) => (embeds ? markers : []))

/** Whether one of some files lies in a project whose programs may hold a file of any kind. */
const mayBeEmbedded = Effect.fnUntraced(function* (root: string, outcomes: ReadonlyArray<Outcome>) {
  const [fs, paths] = [yield* FileSystem, yield* Path]
  const parents = new Set(outcomes.map(({ target }) => paths.dirname(paths.join(root, target.at.path))))
  for (const folder of new Set([...parents].flatMap((parent) => withAncestors(paths, parent)))) {
    for (const marker of EMBEDDING_MARKERS) {
      if (yield* Effect.orElseSucceed(fs.exists(paths.join(folder, marker)), () => false)) return true
    }
  }
  return false
})

/** One line that declares one name, up to its value or its parameters. */
const DECLARATION_HEAD = /^([^=(\n]*[=(])(?![^\n]*export)[^,={\n]*\n?$/

/** Whether a span takes text from a line that may declare an export, or may turn such lines into a comment or a string. */
const mayRemoveExport = (mayExport: RegExp, lines: Lines, { start, end, text }: Span): boolean => {
  const from = lines.start(lines.indexAt(start))
  const old = lines.text.slice(from, lines.start(lines.indexAt(Math.max(start, end - 1)) + 1))
  if (text.split(/\/\*|\*\/|"""|'''/).length % 2 === 0) return true
  const isAtLineStart = start === 0 || /[\r\n]/.test(lines.text[start - 1] ?? "")
  if (start === end && isAtLineStart && text.endsWith("\n")) return false
  const head = DECLARATION_HEAD.exec(old)?.[1]
  return !(head !== undefined && (lines.text.slice(from, start) + text).startsWith(head)) && mayExport.test(old)
}

const mayLoseExport = ({ text, replacements = [] }: Outcome): boolean => {
  if (text?.before === undefined || text.before.length > MAX_CHARS) return false
  const mayExport = LANGUAGES.get(builtInLanguageOf(text.path) ?? "")?.mayExport
  return (
    !!mayExport &&
    replacements.some(({ lines, spans }) => spans.some((span) => mayRemoveExport(mayExport, lines, span)))
  )
}

const warning = (project: Project, found: ReadonlyArray<BrokenImport>, { rename }: Outcome): Problem => {
  const places = inOrder(
    found.map(({ module: { file, text }, offset }) => ({
      file: project.pathOf(file),
      line: lineNumberAt(text, offset)
    }))
  )
  const names = [...new Set(found.flatMap(({ name }) => name ?? []))]
  const what = names.length > 0 ? ` of ${clip(names.join(", "), 120)}` : ""
  return {
    code: "IMPORTS_LEFT",
    severity: "warning",
    message: `This breaks ${counted(places.length, "import")}${what}: ${listLines(places)}`,
    hint: rename ? "Mend them. A move with update_imports does so wherever it can." : "Mend or remove them."
  }
}

export const danglingImports: Guard = Effect.fnUntraced(function* (outcomes, { root }) {
  const languageOf = yield* languageFinder
  const embeds = yield* mayBeEmbedded(
    root,
    outcomes.filter((outcome) => takesAway(outcome) && !isModule(outcome))
  )
  const causes = outcomes.filter(
    (outcome) => (takesAway(outcome) && (embeds || isModule(outcome))) || mayLoseExport(outcome)
  )
  const [first] = causes
  if (first === undefined || languageOf("a.ts") === undefined) return []

  const warnings = Effect.gen(function* () {
    const { findBrokenImports } = yield* Effect.promise(() => import("../code/broken-imports.ts"))
    const project = yield* openProject(root)
    const change = changeBy(project, assemble(root, outcomes))
    const edited = causes.flatMap(({ text }) => (text ? project.fileOf(text.path) : []))
    const gone = change.files.flatMap(({ from, to }) => (from !== undefined && from !== to ? from : []))
    // Any language may import a file that is no source.
    const importing = gone.some((file) => languageOf(file) === undefined) ? project.files.keys() : gone
    const languages = new Set([...edited, ...importing].flatMap((file) => languageOf(file) ?? []))
    const found: Array<BrokenImport> = []
    for (const language of [...languages].filter((name) => LANGUAGES.has(name))) {
      const isSource = (file: string): boolean => languageOf(file) === language
      found.push(
        ...(yield* findBrokenImports(yield* codeOf(project, language), change, isSource, edited.filter(isSource)))
      )
    }

    const byFile = new Map(causes.map((outcome) => [project.fileOf(outcome.target.at.path), outcome]))
    const causeAt = (file: string) => [file, ...parentsOf(file)].map((one) => byFile.get(one)).find(Boolean)
    const causeOf = ({ module, target, name }: BrokenImport): Outcome =>
      causeAt(target) ??
      (name === undefined
        ? causeAt(change.backward(module.file))
        : causes.find(({ text }) => text?.before?.includes(name))) ??
      first
    return [...groupBy(found, (one) => causeOf(one).target.edit.origin.op).values()].map((group) =>
      finding(causeOf(group[0]).target.edit, warning(project, group, causeOf(group[0])))
    )
  })
  return yield* Effect.catch(warnings, ({ message }) => {
    const hint = "Look for importers with search_files."
    return Effect.succeed([
      finding(first.target.edit, {
        code: "NOT_CHECKED",
        message: `Whether this breaks imports was not checked. ${message}`,
        hint
      })
    ])
  })
})
