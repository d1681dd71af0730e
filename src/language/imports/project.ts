/** A project's modules before and after a batch, and the files that may import what the batch moves or removes. */
import * as Effect from "effect/Effect"
import { pythonImports } from "../../lint/imports.ts"
import type { Refusal } from "../../model/diagnostic.ts"
import { baseName, parentOf, parentsOf } from "../../model/plan.ts"
import type { ResolveServices } from "../../plan/edits.ts"
import type { Tree } from "../../plan/tree.ts"
import { escapeRegex } from "../../text/regex.ts"
import { Finder } from "../../workspace/finder.ts"
import { type Alias, loadAliases } from "./aliases.ts"
import { isPython, isScript, isWithin, join } from "./paths.ts"
import { isPackageFile, PythonModules } from "./python-modules.ts"
import { isIndex, ScriptModules, withoutExtension } from "./script-modules.ts"
import { type Delta, makeTransition, readSources, type Source, type Transition } from "./snapshot.ts"

export interface Project extends Transition {
  readonly scripts: Record<"before" | "after", ScriptModules>
  readonly python: Record<"before" | "after", PythonModules>
}

export const loadProject = Effect.fnUntraced(function* (
  tree: Tree,
  delta: Delta
): Effect.fn.Return<Project, Refusal, ResolveServices> {
  const transition = yield* makeTransition(tree, delta)
  const { before, after, forward, backward } = transition
  const python = new PythonModules(before)
  const relocate = (config: string, relative: string): string => forward(join(parentOf(backward(config)), relative))
  return {
    ...transition,
    scripts: {
      before: new ScriptModules(before, yield* loadAliases(before)),
      after: new ScriptModules(after, yield* loadAliases(after, relocate))
    },
    python: { before: python, after: new PythonModules(after, python.likelyRoots.map(forward)) }
  }
})

/** Whether a file is imported by the name of its folder. */
const standsForFolder = (path: string): boolean => isIndex(path) || isPackageFile(path)

const stemOf = (path: string): string => baseName(path).replace(/(?<=.)(?:\.d)?\.\w+$/, "")

/** Whether the alias leads to `path` without naming it. */
const hides = ({ target }: Alias, path: string): boolean => {
  const fixed = join("", target.replace(/\*.*/, ""))
  return isWithin(path, fixed) || [withoutExtension(fixed), join(fixed, "index")].includes(withoutExtension(path))
}

/** Any mention of `path` from outside its folder holds one of these words. */
export const wordsFor = ({ scripts }: Project, path: string): Array<string> =>
  [
    stemOf(path),
    standsForFolder(path) ? baseName(parentOf(path)) : "",
    ...scripts.before.aliases.all.flatMap((alias) => (hides(alias, path) ? alias.pattern.replace(/\*.*/, "") : []))
  ].filter((word) => word !== "")

export const wordPattern = (words: ReadonlyArray<string>, flags = ""): RegExp => {
  const whole = words.map(
    (word) => (/^\w/.test(word) ? "\\b" : "") + escapeRegex(word) + (/\w$/.test(word) ? "\\b" : "")
  )
  return new RegExp(whole.sort((a, b) => b.length - a.length).join("|") || "(?!)", flags)
}

/** The files that may hold one of `words` after the batch, under their new paths. */
export const filesWithWords = Effect.fnUntraced(function* (
  { root, delta, forward, after }: Project,
  words: ReadonlyArray<string>
): Effect.fn.Return<Array<string>, Refusal, ResolveServices> {
  const matchingAny = [...new Set(words)].map((pattern) => ({ pattern, isRegex: false, word: true }))
  const found = words.length === 0 ? [] : yield* (yield* Finder).files(root, { include: [], matchingAny })
  return [...new Set([...found, ...delta.written.keys()].map(forward))].filter((path) => after.files.has(path))
})

export interface ImporterQuery {
  /** Files and folders of before the batch, whose importers are wanted. Those that moved are wanted themselves too. */
  readonly paths: ReadonlyArray<string>
  /** Exported names, whose importers are wanted. */
  readonly names: ReadonlyArray<string>
  /** What `filesWithWords` gave for the words of both. */
  readonly files: ReadonlyArray<string>
}

const SPECIFIERS =
  /(?:from|import|require|module|path=)[\s(]*(?:\/\*(?:[^*]|\*(?!\/))*\*\/\s*|\/\/[^\n]*\n\s*)*["'`](.*?)["'`]/g

/** The files that are worth parsing, judged by their text. They have the paths and texts of after the batch. */
export const findImporters = Effect.fnUntraced(function* (project: Project, { paths, names, files }: ImporterQuery) {
  const { after, backward } = project
  const word = wordPattern(paths.flatMap((path) => wordsFor(project, path)))
  const attribute = new RegExp(`\\.(?:${word.source})`)
  const name = wordPattern(names)
  const asked = new Set(paths)
  const folders = paths.filter(standsForFolder).map(parentOf)
  const hasMoved = (path: string): boolean =>
    backward(path) !== path && [backward(path), ...parentsOf(backward(path))].some((from) => asked.has(from))
  const isNear = (path: string): boolean => folders.some((folder) => isWithin(folder, backward(path)))
  const mayImport = ({ path, text }: Source): boolean => {
    if (hasMoved(path) || name.test(text)) return true
    if (isScript(path)) {
      return [...text.matchAll(SPECIFIERS)].some(([, written = ""]) => word.test(written) || /^[./]+$/.test(written))
    }
    if (isNear(path) && /from\s*\.+\s*import/.test(text)) return true
    return attribute.test(text) || pythonImports(text).some(({ imported }) => word.test(imported))
  }
  const found = new Set(files)
  const candidates = [...after.files].filter(
    (path) => (isScript(path) || isPython(path)) && (found.has(path) || hasMoved(path) || isNear(path))
  )
  const sources = (yield* readSources(after, candidates)).filter(mayImport)
  return { scripts: sources.filter(({ path }) => isScript(path)), python: sources.filter(({ path }) => isPython(path)) }
})
