/** Measures indents, and finds the one mapping, if there is one, that turns those of a typed anchor into the file's. */
import { lineStart } from "./offsets.ts"

export interface IndentMapping {
  /** The file's indent for a typed one; nothing if the line would start left of the margin. */
  readonly map: (indent: string) => string | undefined
  /** The file's indent for the first line, when the anchor left that out and `map` is for the other lines. */
  readonly first?: string
  /** What was forgiven, in words. */
  readonly forgave: ReadonlyArray<string>
}

/** A typed indent, and the file's on the same line. */
export type IndentPair = readonly [typed: string, actual: string]

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ""

export const columnsOf = (indent: string, tabWidth: number = 4): number =>
  indent.length + (tabWidth - 1) * (indent.split("\t").length - 1)

/** How many columns a line is indented by. */
export const indentWidth = (line: string): number => columnsOf(indentOf(line))

/** The indent of the line that holds `at`, up to that offset. */
export const indentAt = (text: string, at: number): string => indentOf(text.slice(lineStart(text, at), at))

/** The commonest step by which a line is indented further than the one before it, in columns. */
export const indentStep = (lines: ReadonlyArray<string>): number | undefined => {
  const columns = lines.filter((line) => line.trim() !== "").map(indentWidth)
  const steps = columns.map((column, at) => column - (columns[at - 1] ?? column))
  const votes = [4, 2, 3, 8].map((step) => ({ step, count: steps.filter((found) => found === step).length }))
  return votes.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count)[0]?.step
}

const SAME: IndentMapping = { map: (indent) => indent, forgave: [] }

const shiftFor = ([typed, actual]: IndentPair): IndentMapping | undefined => {
  const forgave = ["indentation"]
  if (typed === actual) return SAME
  if (actual.endsWith(typed)) {
    const added = actual.slice(0, actual.length - typed.length)
    return { map: (indent) => added + indent, forgave }
  }
  if (!typed.endsWith(actual)) return undefined
  const removed = typed.slice(0, typed.length - actual.length)
  return { map: (indent) => (indent.startsWith(removed) ? indent.slice(removed.length) : undefined), forgave }
}

export const indentOfWidth = (columns: number, inTabs: boolean, width: number): string =>
  inTabs ? "\t".repeat(Math.floor(columns / width)) + " ".repeat(columns % width) : " ".repeat(columns)

/** `indent` at its own column, in tabs or spaces as `model` is. */
export const inStyleOf = (model: string, indent: string): string =>
  model.startsWith(indent.slice(0, 1)) ? indent : indentOfWidth(columnsOf(indent), model.startsWith("\t"), 4)

const conversionFor = ([typed, actual]: IndentPair, toTabs: boolean, width: number): IndentMapping => {
  const shift = columnsOf(actual, width) - columnsOf(typed, width)
  const map = (indent: string): string | undefined => {
    const columns = columnsOf(indent, width) + shift
    return columns < 0 ? undefined : indentOfWidth(columns, toTabs, width)
  }
  return { map, forgave: [toTabs ? "spaces for tabs" : "tabs for spaces", ...(shift ? ["indentation"] : [])] }
}

/** Lines that settle the width of a tab: all that was typed, anchor and replacement, and the file's around the match. */
export interface Samples {
  readonly typed: ReadonlyArray<string>
  readonly nearby: () => ReadonlyArray<string>
}

/** One level of indent fits many tab widths, so the likeliest come first. */
const tabWidths = ([sent, actual]: IndentPair, toTabs: boolean, { typed, nearby }: Samples): Array<number> => {
  const unshifted = [4, 2, 8, 3].filter((width) => columnsOf(sent, width) === columnsOf(actual, width))
  const step = indentStep(toTabs ? typed : nearby())
  // A typed tab stands for one step of the file's own.
  if (step && !toTabs) return [step, ...unshifted]
  const usual = columnsOf(actual) % 4 === 0 ? [4, 2] : [2, 4]
  return [...unshifted.filter((width) => width === 4), ...(step ? [step] : []), ...unshifted, ...usual, 8, 3]
}

const uniformMapping = (pairs: ReadonlyArray<IndentPair>, samples: Samples): IndentMapping | undefined => {
  const [pair] = pairs
  if (pair === undefined || pairs.every(([sent, actual]) => sent === actual)) return SAME
  const fileHasTabs = pairs.some(([, actual]) => actual.startsWith("\t"))
  // A flush-left anchor shows no habit, so its replacement's lines do.
  const habit =
    pairs.find(([sent]) => sent)?.[0] ??
    samples.typed.map(indentOf).find((indent) => indent.length > 1 || indent === "\t")
  const converts = habit !== undefined && habit.startsWith("\t") !== fileHasTabs
  const widths = converts ? tabWidths(pair, fileHasTabs, samples) : []
  const conversions = widths.map((width) => conversionFor(pair, fileHasTabs, width))
  const explains = ({ map }: IndentMapping): boolean => pairs.every(([sent, actual]) => map(sent) === actual)
  return [...conversions, shiftFor(pair)].find((mapping) => mapping && explains(mapping))
}

/** The mapping that explains every pair. `startsAtText` says that the first pair is the anchor's very first line. */
export const explainIndents = (
  pairs: ReadonlyArray<IndentPair>,
  samples: Samples,
  startsAtText: boolean
): IndentMapping | undefined => {
  const uniform = uniformMapping(pairs, samples)
  const [sent, first] = pairs[0] ?? ["", ""]
  if (uniform || !startsAtText || sent !== "" || first === "") return uniform
  const rest = uniformMapping(pairs.slice(1), { ...samples, typed: samples.typed.slice(1) })
  return rest && { map: rest.map, first, forgave: ["the first line's indent", ...rest.forgave] }
}
