/** Where a moved symbol lands in the file that it goes to. */
import * as Result from "effect/Result"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import { parentOf } from "../../model/plan.ts"
import { lineAboveMain } from "../main-guard.ts"
import { isCallable } from "./declarations.ts"
import { bodyIndent, type Slot, slotBeside } from "./edits.ts"
import { blanksAbove } from "./spacing.ts"
import { type CodeSymbol, isInGroup, type Outline } from "./symbol.ts"

export const depthOf = (symbol: CodeSymbol): number => {
  let depth = 0
  for (let outer = symbol.parent; outer !== undefined; outer = outer.parent) depth++
  return depth
}

export const slotAtEnd = ({ file, lines, symbols, language }: Outline): Slot => {
  const marker = language?.endOfCode?.exec(lines.text)
  const at = marker ? lines.indexAt(marker.index) : (lineAboveMain(lines, file) ?? lines.count)
  const end = at - blanksAbove(lines, at)
  const beside = symbols.findLast(({ parent, to }) => parent === undefined && to === end)
  return { at, indent: "", parent: undefined, beside }
}

/** The slot before line `at`. `moved` is nothing for lines that are no whole declaration. */
export const slotAt = (outline: Outline, at: number, moved: CodeSymbol | undefined): Result.Result<Slot, Problem> => {
  // Where indents make the blocks, a method and its class can end on one line.
  const ending = outline.symbols.filter(({ to, obstacle }) => to === at && obstacle === undefined)
  const beside = moved && (ending.find((symbol) => depthOf(symbol) >= depthOf(moved)) ?? ending.at(-1))
  if (beside) return Result.succeed(slotBeside(beside, "after"))

  const parent = outline.language && outline.symbols.findLast(({ from, to }) => from < at && at < to)
  if (
    moved &&
    parent &&
    (parent.body === undefined ||
      at > parent.body.to ||
      (isCallable(parent) && !(moved.parent && isCallable(moved.parent))))
  ) {
    return Result.fail({
      ...invalidArgument(
        `after ends at line ${at}, inside ${quoted(parent.name)}.`,
        `To put it after all of that, set after to ${JSON.stringify(parent.name)}.`
      ),
      line: at
    })
  }
  return Result.succeed({ at, indent: parent ? bodyIndent(outline, parent) : "", parent, beside: undefined })
}

/** Why a symbol cannot stand in a slot. */
export const misfitOf = (outline: Outline, symbol: CodeSymbol, slot: Slot): Problem | undefined => {
  const { language } = outline
  if (language?.blocks !== "brackets" || slot.indent !== "" || slot.parent !== undefined) return undefined
  const { kind, parent } = symbol
  const needsType =
    ["field", "member"].includes(kind) ||
    (kind === "method" && /\([&'\w ]*\bself\b/.test(symbol.signature)) ||
    (language.methodsNeedType === true && ["method", "constructor", "property"].includes(kind))
  if (!isInGroup(outline, symbol) && !(needsType && parent !== undefined)) return undefined
  return invalidArgument(
    `${quoted(symbol.name)} cannot stand at the top level of a file.`,
    "Set after to the member that it should follow, or to the line that opens its new type or group."
  )
}

/** The lines, such as Go's package clause, that an empty file needs above the first symbol that it takes from `source`. */
export const preambleFor = (source: Outline, there: Outline): Result.Result<Array<string>, Problem> => {
  const { language, lines, symbols } = source
  if (language?.preamble === undefined || there.language !== language || there.lines.text !== "") {
    return Result.succeed([])
  }
  const preamble = lines.text.slice(0, symbols[0]?.code.start).match(language.preamble) ?? []
  // A package or a namespace goes with its folder, and another folder's cannot be guessed.
  const scope = preamble.find((line) => /^(?:package|namespace) /.test(line))
  if (scope === undefined || parentOf(source.file) === parentOf(there.file)) {
    return Result.succeed(preamble.flatMap((line) => [line, ""]))
  }
  return Result.fail(
    invalidArgument(
      `The new file is in another folder, and needs its own line in place of ${quoted(scope)}.`,
      "Add a create of it with its first lines to this batch. The symbol then goes below them."
    )
  )
}
