/** New names whose very spelling changes what the code means. No server objects to them. */
import * as Effect from "effect/Effect"
import { groupBy } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import type { Edit, Search, Step } from "./uses/search.ts"

const isLowerCase = (name: string): boolean => /^[a-z]/.test(name)

/** Type arguments and comparisons follow a name, and a tag does not. */
const isTag = ({ document: { file, text }, start, end }: Edit): boolean => {
  if (/\.[cm]?ts$/.test(file) || text[end] === ".") return false
  const before = text.slice(Math.max(0, start - 8), start)
  return (
    before.endsWith("</") ||
    (before.endsWith("<") && /^(?:\s*\/>|\s+\{\.\.\.|\s+[\w:-]+(?:=|\s*\/>))/.test(text.slice(end, end + 200)))
  )
}

const isMangled = (name: string): boolean => name.startsWith("__") && !name.endsWith("__")

/** The names of the innermost classes around the edits, with "" for none. */
const classesAround = Effect.fnUntraced(function* (edits: ReadonlyArray<Edit>) {
  const names = new Set<string>()
  for (const [document, own] of groupBy(edits, (edit) => edit.document)) {
    const classes = (yield* outlineOf(document)).symbols.filter(({ kind }) => kind === "class")
    for (const { start } of own) {
      const around = classes.findLast(({ nameRange, code }) => nameRange.end <= start && start < code.end)
      names.add(around?.name ?? "")
    }
  }
  return names
})

/** Why the new name would not work where the old one stands, if it would not. */
export const faultOfSpelling: (search: Search) => Step<string | undefined> = Effect.fnUntraced(function* (search) {
  const { name, newName, workspace } = search
  const edits = [...search.edits.values()]
  if (workspace.language === "typescript" && isLowerCase(newName) && !isLowerCase(name) && edits.some(isTag)) {
    return `As a JSX tag, ${quoted(newName)} would be an HTML element. A component's name needs a capital.`
  }
  if (workspace.language === "python" && isMangled(newName) && (yield* classesAround(edits)).size > 1) {
    return `Python makes ${quoted(newName)} private to each class that holds it, so its uses would no longer meet.`
  }
  return undefined
})
