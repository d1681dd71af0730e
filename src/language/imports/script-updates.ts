/** New specifiers for the imports of JavaScript and TypeScript files. */
import * as Effect from "effect/Effect"
import { parentOf } from "../../model/plan.ts"
import type { AstGrepError } from "../../syntax/ast-grep.ts"
import type { Move, Moves, Update } from "./moves.ts"
import { isRelative, join, relativePath } from "./paths.ts"
import { readScriptImports } from "./script-imports.ts"
import type { Source } from "./snapshot.ts"

const respecify = (
  { scripts, forward, backward, moveOf, isTyped }: Moves,
  importer: string,
  specifier: string
): { readonly move: Move | undefined; readonly text: string | undefined } | undefined => {
  const oldImporter = backward(importer)
  const old = scripts.before.resolve(oldImporter, specifier)
  const now = scripts.after.resolve(importer, specifier)
  const isMeantForAfter = ['"', "'"].every((quote) => isTyped(importer, quote + specifier + quote))
  if (now && (old === undefined ? !isRelative(specifier) || isMeantForAfter : isMeantForAfter)) return undefined
  if (old) {
    const file = forward(old.file)
    // TypeScript finds a `.mts` or `.cts` file only under its extension.
    const gainsKind = /\.[cm]ts$/.test(file) && !/\.[cm]ts$/.test(old.file)
    if (now?.file === file && !gainsKind) return undefined
    // The last of these is a file that moves to where it would take the place of the one imported.
    const move = moveOf(old.file) ?? moveOf(oldImporter) ?? (now && moveOf(backward(now.file)))
    return { move, text: scripts.after.specify(importer, file, specifier, old) }
  }
  if (!isRelative(specifier) || isMeantForAfter) return undefined
  // The file may be generated, ignored or outside the root. Its path can be kept right without seeing it.
  const path = join(parentOf(oldImporter), specifier)
  if (join(parentOf(importer), specifier) === forward(path)) return undefined
  const text = relativePath(parentOf(importer), forward(path)) + (specifier.endsWith("/") ? "/" : "")
  return { move: moveOf(path) ?? moveOf(oldImporter), text }
}

export const updateScripts = (
  moves: Moves,
  sources: ReadonlyArray<Source>
): Effect.Effect<Array<Update>, AstGrepError> =>
  Effect.map(readScriptImports(sources), (files) =>
    files.flatMap(({ path, text: code, imports }) =>
      imports.flatMap(({ start, end, specifier }) => {
        const { move, text } = respecify(moves, path, specifier) ?? {}
        if (move === undefined || text === undefined || text === specifier) return []
        const quote = code.charAt(start - 1)
        return { move, path, start, end, text: text.split(quote).join(`\\${quote}`) }
      })
    )
  )
