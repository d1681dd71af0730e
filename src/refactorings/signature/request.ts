/** What the operations ask for: of which function, which new list, and which values in which files. */
import * as Effect from "effect/Effect"
import type { Code, LanguageServerError } from "../../code/code.ts"
import { codeOf, requireLanguage } from "../../code/front-ends.ts"
import type { Place } from "../../code/places.ts"
import { type Declaration, isRequired, type Signatures } from "../../code/signatures.ts"
import type { Stage, Step } from "../../code/stage.ts"
import { badArgument, Refusal } from "../../model/diagnostic.ts"
import type { LeftoverKind } from "../../model/leftover.ts"
import { quoted } from "../../model/names.ts"
import type { Request } from "../../plan/edits.ts"
import { orRefuse } from "../../plan/tree.ts"
import { outlineOf } from "../../syntax/symbols/outline.ts"
import { findSymbol } from "../../syntax/symbols/select.ts"
import type { CodeSymbol } from "../../syntax/symbols/symbol.ts"
import { Finder } from "../../workspace/finder.ts"
import { type Change, changeFor, type Entry, isNew, type Slot } from "./change.ts"

export interface SignatureRequest extends Request {
  readonly symbol: string
  readonly line?: number | undefined
  readonly params: ReadonlyArray<string>
  readonly args?: ReadonlyArray<string> | undefined
  readonly include?: ReadonlyArray<string> | undefined
  readonly also?: ReadonlyArray<LeftoverKind> | undefined
}

export const TEXTUAL_WAY =
  "To do it by text, edit the declaration with replace, and the calls with substitute and pattern."

export type Language = Signatures<Refusal | LanguageServerError>

/** One operation, understood. */
export interface Asked extends SignatureRequest {
  readonly kind: "asked"
  readonly code: Code
  readonly language: Language
  readonly name: string
  /** The named declaration, as the batch's edits leave it. */
  readonly declaration: Declaration
  /** Where its name stood before the batch, unless the batch makes its file. */
  readonly original: Place | undefined
  /** The batch's own edit gives it the new list. */
  readonly isWritten: boolean
  readonly entries: ReadonlyArray<Entry>
  readonly change: Change
  readonly values: ReadonlyMap<string, string>
  /** The files that `include` selects, on the stage. */
  readonly files: ReadonlySet<string> | undefined
}

const declarationOf = Effect.fnUntraced(function* ({ signatures, project }: Code, file: string, symbol: CodeSymbol) {
  if (signatures === undefined)
    return yield* badArgument("Signatures are changed in TypeScript, JavaScript, Python and Go.", TEXTUAL_WAY)
  const { start, end } = symbol.nameRange
  const spelled = (project.read(file) ?? "").slice(start, end)
  // A private name's "#" and the quotes around a key are no part of the name.
  const name = spelled.replace(/^[#"']|["']$/g, "")
  const declaration = yield* signatures.declarationAt({ file, start: start + spelled.indexOf(name) })
  if (declaration) return { declaration, name, language: signatures }
  const hint = /class/.test(symbol.kind)
    ? `Name its constructor, as in "${symbol.name}.constructor" or "${symbol.name}.__init__".`
    : TEXTUAL_WAY
  return yield* badArgument(`${quoted(symbol.name)} is not declared with a list of parameters.`, hint)
})

const valuesOf = Effect.fnUntraced(function* (language: Language, { next }: Change, args: ReadonlyArray<string>) {
  const open = next.flatMap(({ asked }) => asked ?? [])
  const values = new Map<string, string>()
  for (const item of args) {
    const typed = item.trim()
    const name = open.find((one) => typed.startsWith(one) && /^\s*=(?!=)/.test(typed.slice(one.length)))
    if (name === undefined || values.has(name)) {
      const hint = `Send name=value, once for each new parameter: ${open.join(", ") || "params has none"}.`
      return yield* badArgument(`In args, ${quoted(item)} does not give a new parameter its value.`, hint)
    }
    const value = typed.slice(typed.indexOf("=", name.length) + 1).trim()
    if (!(yield* language.isArgument(value)))
      return yield* badArgument(`In args, ${quoted(value)} is not one expression.`, "Write it as a call would pass it.")
    values.set(name, value)
  }
  return values
})

const listText = ({ project }: Code, { file, list }: Declaration): string =>
  (project.read(file) ?? "").slice(list.start, list.end)

export const understand = Effect.fnUntraced(function* (
  stage: Stage,
  request: SignatureRequest
): Effect.fn.Return<Asked, Refusal | LanguageServerError, Effect.Services<Step<never>>> {
  const { project, change: batch, interim } = stage
  const file = yield* stage.locate(request.file)
  if (!project.files.has(file)) yield* interim.tree.text(request.file)
  const code = yield* codeOf(project, yield* requireLanguage(file))
  const { declaration, name, language } = yield* declarationOf(code, file, yield* stage.symbol(file, request))

  // `params` speaks of the list as it was before the batch.
  const oldFile = batch.backward(file)
  const oldText = batch.before.read(oldFile)
  const earlier = code.of(batch.before)
  const before =
    oldText === undefined || oldText === project.read(file)
      ? declaration
      : (yield* declarationOf(
          earlier,
          oldFile,
          yield* orRefuse(findSymbol(yield* outlineOf({ file: oldFile, text: oldText }), request))
        )).declaration
  const isRespelled = (at: number): boolean => {
    const now = declaration.parameters[at]
    return now !== undefined && !stage.isWritten(file, now)
  }
  const isWritten =
    before !== declaration &&
    listText(earlier, before) !== listText(code, declaration) &&
    (before.parameters.length !== declaration.parameters.length ||
      stage.isWritten(file, declaration.list) ||
      before.parameters.some((one, at) => one.name !== declaration.parameters[at]?.name && !isRespelled(at)))

  const entries = yield* Effect.forEach(request.params, (item) =>
    Effect.map(language.parameter(item.trim()), (typed) => ({ text: item.trim(), typed }))
  )
  const receiver = /^\w+/.exec(project.read(file)?.slice(declaration.list.receivers[0]?.start ?? Infinity) ?? "")?.[0]
  if (entries.some(({ text }) => /^\w+/.exec(text)?.[0] === (receiver ?? "")))
    return yield* badArgument(`params is the list without ${receiver}, which stays.`, "Leave it out.")
  const names = before.parameters.map((one) => one.name)
  const change = yield* orRefuse(
    changeFor((isWritten ? before : declaration).parameters, names, entries, language.hasKeywords)
  )
  const values = yield* valuesOf(language, change, request.args ?? [])
  const { include } = request
  const selected = include && (yield* (yield* Finder).files(interim.tree.root, { include }))
  if (selected?.length === 0) {
    const hint = "list_dir with the same include shows what it selects."
    return yield* new Refusal({ code: "COUNT_MISMATCH", message: "include selects no file.", hint })
  }
  const files = selected && new Set(selected.map((one) => batch.forward(project.fileOf(one))))
  const original = oldText === undefined ? undefined : { file: oldFile, start: before.start }
  return {
    ...request,
    kind: "asked",
    code,
    language,
    name,
    declaration,
    original,
    isWritten,
    entries,
    change,
    values,
    files
  }
})

/** The new parameters that have no default, and that none of a function's operations gives a value. */
export const lackingValues = (group: ReadonlyArray<Asked>): Array<Slot> =>
  group[0]?.change.next.filter(
    (slot) => isNew(slot) && isRequired(slot) && !group.some(({ values }) => values.has(slot.asked ?? ""))
  ) ?? []

/** What the calls in a file pass for a parameter. More than one value means that the operations disagree. */
export const valuesIn = (group: ReadonlyArray<Asked>, file: string, slot: Slot): Array<string> => {
  const giving = group.filter(({ values }) => values.has(slot.asked ?? ""))
  const tiers = [
    giving.filter(({ files }) => files?.has(file)),
    giving.filter(({ files }) => files === undefined),
    isRequired(slot) ? giving : []
  ]
  return [
    ...new Set(tiers.find((tier) => tier.length > 0)?.flatMap(({ values }) => values.get(slot.asked ?? "") ?? []))
  ]
}
