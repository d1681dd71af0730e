/** New specifiers for the imports that a move affects, each in the style that it had. */
import { parse as parseJson } from "jsonc-parser"
import type { Moves, Update } from "../../code/code.ts"
import type { Import } from "../../code/module.ts"
import { fieldAt } from "../../code/json.ts"
import { foldersAbove, isRelative, join, relativePath } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import { baseName, parentOf, type Rename } from "../../model/plan.ts"
import type { View } from "./compiler.ts"
import { declarationName, isDeclarationFile, outputName } from "./files.ts"
import { readModule } from "./module.ts"
import { resolverOf } from "./resolver.ts"
import { aliasOf, fileOf, specify } from "./specifiers.ts"

type Change = { readonly move: Rename | undefined; readonly text: string | undefined } | undefined

const respecify = async (before: View, after: View, moves: Moves, importer: string, one: Import): Promise<Change> => {
  const { forward, backward, moveOf, isTyped } = moves
  const { specifier, form } = one
  const oldImporter = backward(importer)
  const [old, now] = await Promise.all([
    resolverOf(before).resolve(oldImporter, one),
    resolverOf(after).resolve(importer, one)
  ])
  const [oldFile, nowFile] = [old, now].map(fileOf)
  const isMeantForAfter = ['"', "'"].every((quote) => isTyped(importer, quote + specifier + quote))
  if (nowFile !== undefined && isMeantForAfter) return undefined
  if (oldFile === undefined) {
    if (!isRelative(specifier) || isMeantForAfter) return undefined
    // The file may be yet to be generated. Its path can be kept right without seeing it.
    const path = join(parentOf(oldImporter), specifier)
    if (join(parentOf(importer), specifier) === forward(path)) return undefined
    const text = relativePath(parentOf(importer), forward(path)) + (specifier.endsWith("/") ? "/" : "")
    return { move: moveOf(path) ?? moveOf(oldImporter), text }
  }
  const file = forward(oldFile)
  const isGuessed = old.isGuessed === true
  if (nowFile === file && (isGuessed || !now.isGuessed)) return undefined
  // The last of these is a file that moves to where it would take the place of the one imported.
  const move =
    moveOf(oldFile) ??
    moveOf(oldImporter) ??
    (isRelative(specifier) ? moveOf(join(parentOf(oldImporter), specifier)) : undefined) ??
    (nowFile === undefined ? undefined : moveOf(backward(nowFile)))
  const alias = await aliasOf(before, oldImporter, one)
  const configuration = (await before.configurations.governing(oldImporter))?.path ?? ""
  // An alias that moves with both its ends is at worst cut off from a configuration that its own extends.
  const ends = [oldFile, oldImporter, before.project.fileAt(configuration)]
  if (move === undefined || (alias && ends.every((end) => moveOf(end) === move))) return undefined
  return {
    move,
    text: await specify(after, importer, file, {
      form,
      specifier,
      importer: oldImporter,
      file: oldFile,
      isGuessed,
      alias
    })
  }
}

/** The warning for a script that moves without its declaration file, or the reverse. */
const partedTwins = ({ before, forward, moves }: Moves, { project }: View): Array<Update> =>
  moves.flatMap((move) => {
    const twin = isDeclarationFile(move.from) ? outputName(move.from) : declarationName(move.from)
    if (twin === move.from || !before.files.has(twin) || forward(twin) !== twin || !project.files.has(twin)) return []
    const message = `${before.pathOf(twin)} stays behind, so the module and its types are apart.`
    return { move, file: move.to, problem: { code: "LEFTOVERS", severity: "warning", message, hint: "Move it too." } }
  })

/** Test runners look for a module's mock in `__mocks__` beside it, under the same name. */
const partedMocks = ({ before, forward, moves }: Moves, { project }: View): Array<Update> =>
  moves.flatMap((move) => {
    const mockOf = (file: string): string => join(parentOf(file), `__mocks__/${baseName(file)}`)
    const mock = mockOf(move.from)
    if (!before.files.has(mock) || forward(mock) !== mock || !project.files.has(mock)) return []
    const message = `${before.pathOf(mock)} stays behind, but is now looked for as ${project.pathOf(mockOf(move.to))}.`
    return { move, file: move.to, problem: { code: "LEFTOVERS", severity: "warning", message, hint: "Move it too." } }
  })

/** How Node runs a script: by its extension, or else by the `type` of the nearest package.json, if it states one. */
const formatOf = (project: Project, file: string): string | undefined => {
  const manifest = foldersAbove(file)
    .map((folder) => join(folder, "package.json"))
    .find((one) => project.files.has(one))
  const stated = file.endsWith(".js") && manifest && fieldAt(parseJson(project.read(manifest) ?? ""), "type")
  if (file.endsWith(".mjs") || stated === "module") return "an ES module"
  return file.endsWith(".cjs") || stated === "commonjs" ? "CommonJS" : undefined
}

/** The warning for a script that a move gives another format than its text has. */
const changedFormat = (
  { before, backward, moveOf }: Moves,
  project: Project,
  file: string,
  text: string
): Array<Update> => {
  const move = moveOf(backward(file))
  const format = move && formatOf(project, file)
  const foreign =
    format === "CommonJS" ? /^(?:import|export)\b(?!\s*\()/m : /\b(?:require\(|module\.exports\b|exports\.)/
  if (!move || !format || format === formatOf(before, backward(file)) || !foreign.test(text)) return []
  const message = `Node now runs ${project.pathOf(file)} as ${format}, which its text is not.`
  const hint = `Convert it, or give it the extension ${format === "CommonJS" ? ".mjs" : ".cjs"}.`
  return [{ move, file, problem: { code: "NOT_CHECKED", severity: "warning", message, hint } }]
}

export const followMoves = async (
  before: View,
  after: View,
  moves: Moves,
  files: ReadonlyArray<string>
): Promise<Array<Update>> => {
  const updatesIn = async (file: string): Promise<Array<Update>> => {
    const { text: code, imports } = await readModule(after.api, after.project, file)
    const written = imports.filter(({ form }) => form !== "implicit")
    const changes = await Promise.all(written.map((one) => respecify(before, after, moves, file, one)))
    const edits = written.flatMap(({ start, end, specifier }, at) => {
      const { move, text } = changes[at] ?? {}
      if (move === undefined || text === undefined || text === specifier) return []
      const quote = code.charAt(start - 1)
      return { move, file, start, end, text: text.split(quote).join(`\\${quote}`) }
    })
    return [...edits, ...changedFormat(moves, after.project, file, code)]
  }
  return [
    ...(await Promise.all(files.map(updatesIn))).flat(),
    ...partedTwins(moves, after),
    ...partedMocks(moves, after)
  ]
}
