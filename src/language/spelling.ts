/** New names whose very spelling changes what the code means. No server objects to them. */
import * as Effect from "effect/Effect"
import type { Problem } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { quoted } from "../model/names.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { type Edit, lineBefore, type Occurrence, type Search, type Step } from "./uses/search.ts"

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

/** The members that a language or its standard library looks up by name, with no use in the project to show for it. */
const IMPLICIT = new Map([
  ["typescript", /^(?:toString|toJSON|valueOf|then|handleEvent|__proto__)$/],
  ["python", /^_\w*[^\W_]\w*_$/],
  ["go", /^(?:String|GoString|Error|Unwrap|(?:Unm|M)arshal(?:JSON|Text|Binary|XML))$/]
])

const isCapital = (name: string): boolean => /^\p{Lu}/u.test(name)

/** The warning for a rename that compiles, but may change what the program does. */
export const riskOfSpelling = ({ name, newName, workspace }: Search, declaration: Occurrence): Problem | undefined => {
  const { language } = workspace
  const implicit = [name, newName].find((one) => IMPLICIT.get(language)?.test(one))
  const isHidden = language === "go" && isCapital(name) && !isCapital(newName)
  const isMember = /^\s|[{)]/.test(lineBefore(declaration))
  if (!isMember || (implicit === undefined && !isHidden)) return undefined
  const message = implicit
    ? `The language or its library may look up ${quoted(implicit)} by name. Such uses were not checked.`
    : `Reflection, as in encoding/json or a template, does not see ${quoted(newName)}. Such uses were not checked.`
  return { code: "NOT_CHECKED", message, hint: "Run the project's tests." }
}
