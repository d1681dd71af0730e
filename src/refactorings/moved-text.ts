/**
 * Refuses a `move_to` after which a name in the moved text would be bound to something else.
 *
 *     mail.py: RETRIES = 1; def attempts(): return RETRIES      net.py: RETRIES = 99
 */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Code, LanguageServerError } from "../code/code.ts"
import { codeOf, languageFinder, openProject } from "../code/front-ends.ts"
import { areSame, bindingsOf, isTopLevel, type Meaning, Meanings, scopeOf } from "../code/meanings.ts"
import { linesOf } from "../code/places.ts"
import { Stage } from "../code/stage.ts"
import { topLevelOf, within } from "../code/statements.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { type Finding, finding, type Interim, type Subject } from "../plan/edits.ts"
import { outlineOf } from "../syntax/symbols/outline.ts"
import { findSymbol } from "../syntax/symbols/select.ts"
import { contains, type Range } from "../text/offsets.ts"

export interface MovedText extends Subject {
  readonly edit: {
    readonly symbol?: string
    readonly body?: boolean
    readonly line?: number
    readonly end_line?: number
  }
  readonly to: string
}

/** Nothing if the edit names no lines, which has been reported. */
const rangeOf = Effect.fnUntraced(function* ({ project }: Code, file: string, edit: MovedText["edit"]) {
  const { symbol, line = 0, end_line = 0 } = edit
  const lines = linesOf(project, file)
  const outline = symbol ? yield* outlineOf({ file, text: lines.text }) : undefined
  const found = symbol && outline ? Result.getOrUndefined(findSymbol(outline, { symbol, line: edit.line })) : undefined
  const span = symbol ? (edit.body ? found?.body : found) : { from: line - 1, to: end_line }
  const isSound = span !== undefined && span.from >= 0 && span.to <= lines.count
  return isSound ? ({ start: lines.start(span.from), end: lines.start(span.to) } satisfies Range) : undefined
})

/** The words in which a name is declared, and whether it may hold state. */
const declarationOf = Effect.fnUntraced(function* (code: Code, { file, name, isOwn }: Meaning) {
  const all = isOwn && code.project.files.has(file) ? (yield* topLevelOf(code, file)).statements : []
  const own = all.filter(({ declares }) => declares.includes(name))
  const text = own.map(({ start, end, modifiers }) => code.project.read(file)?.slice(modifiers?.end ?? start, end))
  return { words: text.join("").replace(/[\s;]+/g, ""), isMutable: own.some(({ isMutable }) => isMutable) }
})

/** Whether what a name means afterwards is the old declaration in a new place, or an equal copy of it. */
const isSuccessor = Effect.fnUntraced(function* (before: Code, after: Code, old: Meaning, now: Meaning) {
  const [was, is] = [yield* declarationOf(before, old), yield* declarationOf(after, now)]
  if (was.words === "" || is.words === "") return false
  const isNew = (yield* declarationOf(before, now)).words === ""
  const hasLeft = (yield* declarationOf(after, old)).words === ""
  return was.words === is.words ? isNew || !is.isMutable : isNew && hasLeft
})

/** Whether a name is a global in `from`, where `to` has one of its own. */
const hidesGlobal = Effect.fnUntraced(function* (code: Code, from: string, to: string, name: string) {
  const syntax = code.declarations
  if (!syntax || syntax.sharesScope || (yield* new Meanings(code).ofName(to, name)).length === 0) return false
  return !(yield* scopeOf(code, to)).module.isGlobal && (yield* syntax.isGlobal(from, name))
})

const check = Effect.fnUntraced(function* (stage: Stage, moved: MovedText) {
  const { change, project } = stage
  const languageOf = yield* languageFinder
  const [from, to] = [change.backward(yield* stage.locate(moved.file)), yield* stage.locate(moved.to)]
  const language = languageOf(from)
  if (language === undefined || language !== languageOf(to) || change.forward(from) === to) return []
  const after = yield* codeOf(project, language)
  const before = after.of(change.before)
  const range = after.declarations && (yield* rangeOf(before, from, moved.edit))
  if (!range) return []
  const [source, target] = [yield* scopeOf(before, from), yield* scopeOf(after, to)]
  const uses = within(source.references, range).filter(({ bindings }) =>
    bindings.every((binding) => isTopLevel(binding) && !contains(range, binding))
  )
  const changed: Array<string> = []
  for (const name of new Set(uses.map((use) => use.name))) {
    const old = yield* new Meanings(before).ofName(from, name)
    if (!target.references.some((use) => use.name === name)) continue
    if (old.length === 0) {
      if (yield* hidesGlobal(before, from, change.backward(to), name)) {
        if ((yield* new Meanings(after).ofName(to, name)).length > 0) changed.push(name)
      }
      continue
    }
    const now = yield* new Meanings(after).ofName(to, name)
    const [[was], [is]] = [old, now]
    const isShared = after.declarations?.sharesScope && !bindingsOf(source, name).some(({ site }) => site)
    const carried = old.map((one) => (one.isOwn ? { ...one, file: change.forward(one.file) } : one))
    // A name that nothing binds fails loudly, and the caller may be about to import it.
    if (is === undefined || was === undefined) {
      if (!isShared && (yield* after.declarations?.isGlobal(to, name) ?? Effect.succeed(false))) changed.push(name)
    } else if (!areSame(carried, now) && !(yield* isSuccessor(before, after, was, is))) changed.push(name)
  }
  if (changed.length === 0) return []
  return [
    finding(moved, {
      code: "NAME_CONFLICT",
      message: `In ${moved.to}, ${changed.map(quoted).join(", ")} would mean something else.`,
      hint: "Use move_symbols {file, symbols, to}, which brings what the code needs. Or bind the name there in this batch."
    })
  ]
})

/** A refusal of the edit itself has been reported, and a compiler that fails does not stop a move of text. */
const unchecked = (moved: MovedText, error: Refusal | LanguageServerError): Array<Finding> => {
  const message = `What the moved names mean there was not checked. ${error.message}`
  return error._tag === "Refusal" ? [] : [finding(moved, { code: "NOT_CHECKED", message, hint: "Check them." })]
}

export const checkMovedText = Effect.fnUntraced(function* (all: ReadonlyArray<MovedText>, interim: Interim) {
  const languageOf = yield* languageFinder
  const findings: Array<Finding> = []
  let stage: Stage | undefined
  for (const moved of all.filter(({ file }) => languageOf(file) !== undefined)) {
    const checking = Effect.flatMap(openProject(interim.tree.root), (disk) =>
      check((stage ??= new Stage(interim, disk)), moved)
    )
    findings.push(...(yield* Effect.catch(checking, (error) => Effect.succeed(unchecked(moved, error)))))
  }
  return findings
})
