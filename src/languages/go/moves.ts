/** What moves need in Go: new import paths, embedded paths and folders of modules. A package keeps its clause. */
import * as Effect from "effect/Effect"
import type { Moves, Update } from "../../code/code.ts"
import type { Import } from "../../code/module.ts"
import { isWithin, join, relativePath } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { invalidArgument } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { parentOf, type Rename } from "../../model/plan.ts"
import { Lines } from "../../text/lines.ts"
import { sortSpans, type Span, splice } from "../../text/splice.ts"
import {
  embeddedBy,
  findPackage,
  importPathOf,
  isConditional,
  isManifest,
  isSource,
  isTest,
  manifestOf,
  sourcesIn
} from "./packages.ts"
import { goSyntax, packageNameOf, type SyntaxOf } from "./syntax.ts"

interface Batch extends Moves {
  readonly after: Project
  readonly syntaxOf: SyntaxOf
}

const refusal = (move: Rename, file: string, start: number, why: string, remedy: string): Array<Update> => [
  { move, file, start, problem: invalidArgument(why, `${remedy}, or move without update_imports.`) }
]

/** Only code below the parent of an `internal` folder may import what is in it. */
const mayImport = (importer: string | undefined, path: string): boolean => {
  const parent = /^(.*)\/internal(?:\/|$)/.exec(path)?.[1]
  return parent === undefined || importer === undefined || isWithin(parent, importer)
}

const followImport = (
  batch: Batch,
  file: string,
  { specifier, start, end, statement, names }: Import
): Array<Update> => {
  const { before, after, forward, backward, moveOf, syntaxOf } = batch
  const old = findPackage(before, backward(file), specifier)
  if (old.kind !== "project") return []
  const sources = sourcesIn(before, old.folder).filter((source) => !isTest(source) && after.files.has(forward(source)))
  const move = sources.map(moveOf).find((one) => one !== undefined) ?? moveOf(backward(file))
  const { text, selections } = syntaxOf(after, file)
  const isMeantForAfter = batch.isTyped(file, text.slice(statement.start, statement.end))
  if (move === undefined || (isMeantForAfter && findPackage(after, file, specifier).kind === "project")) return []

  // If the package is split, the names that the file takes say which part it means.
  const local = names[0]?.local ?? packageNameOf(before, syntaxOf, old.folder) ?? ""
  const taken = names.length > 0 ? (selections.get(local) ?? []) : []
  const foldersOf = (files: ReadonlyArray<string>): Array<string> => [...new Set(files.map(forward).map(parentOf))]
  const declaresTaken = (source: string): boolean =>
    taken.some(({ name }) => syntaxOf(after, forward(source)).exports.has(name))
  const isSplit = foldersOf(sources).length > 1 && taken.length > 0
  const [folder, other] = foldersOf(isSplit ? sources.filter(declaresTaken) : sources)
  if (folder === undefined) return []
  const here = after.pathOf(folder)
  if (other !== undefined) {
    const why = `This file needs "${specifier}", whose files would be in both ${here} and ${after.pathOf(other)}.`
    return refusal(move, file, start, why, "Move the package as a whole")
  }
  if (folder === parentOf(file) && !syntaxOf(after, file).packageName.endsWith("_test")) {
    return refusal(move, file, start, `This file would import its own package, ${here}.`, "Choose another folder")
  }
  const path = folder === old.folder && !moveOf(folder) ? specifier : importPathOf(after, folder)
  const now = path === undefined ? undefined : findPackage(after, file, path)
  if (path === undefined || now?.kind !== "project" || now.folder !== folder || /[^\w./~+-]|\/vendor\//.test(path)) {
    const remedy = "Choose a folder with a plain name, in a module that this one can import"
    return refusal(move, file, start, `No import here can name ${here}.`, remedy)
  }
  const wasAllowed = mayImport(importPathOf(before, parentOf(backward(file))), specifier)
  if (wasAllowed && !mayImport(importPathOf(after, parentOf(file)), path)) {
    const why = `This file could not import "${path}", which is internal to other code.`
    return refusal(move, file, start, why, "Keep the importer below the parent of that internal folder")
  }
  return path === specifier ? [] : [{ move, file, start, end, text: path }]
}

const followEmbed = (
  { before, after, forward, backward, moveOf }: Batch,
  file: string,
  embed: Import
): Array<Update> => {
  const { specifier, start, end, statement } = embed
  const now = new Set(embeddedBy(after, file, specifier))
  const old = embeddedBy(before, backward(file), specifier)
  const lost = old.find((one) => after.files.has(forward(one)) && !now.has(forward(one)))
  const move = lost === undefined ? undefined : (moveOf(lost) ?? moveOf(backward(file)))
  if (lost === undefined || move === undefined) return []
  const prefix = specifier.startsWith("all:") ? "all:" : ""
  const path = forward(join(parentOf(backward(file)), specifier.slice(prefix.length)))
  const pattern = prefix + relativePath(parentOf(file), path).slice("./".length)
  if (isWithin(parentOf(file), path) && embeddedBy(after, file, pattern).includes(forward(lost))) {
    const needsQuotes = /\s/.test(pattern) && !/["`]/.test(after.read(file)?.slice(statement.start, start).at(-1) ?? "")
    return [{ move, file, start, end, text: needsQuotes ? `"${pattern}"` : pattern }]
  }
  const message = `go:embed ${specifier} no longer takes ${after.pathOf(forward(lost))}.`
  if (now.size === 0) return refusal(move, file, start, message, "Keep what is embedded below the file that embeds it")
  const hint = "Add a pattern if the program still needs it."
  return [{ move, file, start, problem: { code: "LEFTOVERS", severity: "warning", message, hint } }]
}

/** What goes wrong where a file leaves some of its package behind, or joins another. */
const faultsOfFile = ({ before, after, forward, backward, moveOf, syntaxOf }: Batch, file: string): Array<Update> => {
  const old = backward(file)
  const move = moveOf(old)
  if (move?.from !== old || parentOf(old) === parentOf(file)) return []
  const own = syntaxOf(after, file)
  const stranger = sourcesIn(after, parentOf(file)).find((other) => {
    const [a, b] = [own, syntaxOf(after, other)].map(({ packageName }) => packageName.replace(/_test$/, ""))
    return parentOf(backward(other)) !== parentOf(old) && a !== b
  })
  if (stranger !== undefined) {
    const why = `This file is of package ${own.packageName}, and ${after.pathOf(stranger)} beside it of another.`
    return refusal(move, file, 0, why, "Change its package clause in the same batch")
  }
  // Files under build constraints may declare the same names.
  const neighbours = sourcesIn(after, parentOf(file)).filter((other) => parentOf(backward(other)) !== parentOf(old))
  for (const other of isConditional(own) ? [] : neighbours.map((one) => syntaxOf(after, one))) {
    const name = [...own.exports].find((one) => other.exports.has(one) && one !== "init" && one !== "_")
    if (name === undefined || isConditional(other) || other.packageName !== own.packageName) continue
    const message = `This file and ${after.pathOf(other.file)} would both declare ${name} in one package.`
    return [
      { move, file, start: 0, problem: { code: "NAME_CONFLICT", message, hint: "Rename one in the same batch." } }
    ]
  }
  const left = sourcesIn(before, parentOf(old))
    .map(forward)
    .filter((other) => parentOf(other) !== parentOf(file))
  for (const other of left.map((one) => syntaxOf(after, one))) {
    if (syntaxOf(before, backward(other.file)).packageName !== syntaxOf(before, old).packageName) continue
    const name =
      [...own.exports].find((one) => other.freeNames.has(one)) ??
      [...other.exports].find((one) => own.freeNames.has(one))
    if (name === undefined) continue
    const why = `This file and ${after.pathOf(other.file)} share ${name}, and would be in two packages.`
    return refusal(move, file, 0, why, "Move them together")
  }
  return []
}

/** A module that moves keeps its import paths, but `use` and `replace` name its folder. */
const followManifest = (
  { before, forward, backward, moveOf }: Moves,
  after: Project,
  file: string
): Array<Update & Span> =>
  manifestOf(after, file).folders.flatMap(({ name, start, end }) => {
    const old = join(parentOf(backward(file)), name)
    const move = moveOf(join(old, "go.mod")) ?? moveOf(backward(file))
    const folder = parentOf(forward(join(old, "go.mod")))
    const isKnown = before.read(join(old, "go.mod")) !== undefined
    if (move === undefined || !isKnown || join(parentOf(file), name) === folder) return []
    const path = relativePath(parentOf(file), folder)
    const needsQuotes = /\s/.test(path) && after.read(file)?.[start - 1] !== '"'
    return { move, file, start, end, text: needsQuotes ? `"${path}"` : path }
  })

export const followMoves = Effect.fnUntraced(function* (project: Project, moves: Moves, files: ReadonlyArray<string>) {
  const manifests = [...project.files.keys()].filter((file) => isManifest(file) && project.isOwn(file))
  const mended = manifests.flatMap((file) => followManifest(moves, project, file))
  if (files.length === 0) return mended
  const after = project.withTexts(
    Array.from(
      groupBy(mended, ({ file }) => file),
      ([file, spans]) => [file, splice(new Lines(project.read(file) ?? ""), sortSpans(spans)).text]
    )
  )
  const batch = { ...moves, after, syntaxOf: yield* goSyntax }
  const updates = yield* mapFiles(files.filter(isSource), (file) => [
    ...faultsOfFile(batch, file),
    ...batch
      .syntaxOf(after, file)
      .imports.flatMap((one) =>
        one.form === "implicit"
          ? []
          : one.form === "path"
            ? followEmbed(batch, file, one)
            : followImport(batch, file, one)
      )
  ])
  return [...mended, ...updates.flat()]
})
