/** The new text of a parameter list or a call, in the layout of the old. */
import { type Call, isMarker, type List, type Parameter, type Signatures, textOf } from "../../code/signatures.ts"
import { linesOf } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import { withEnding } from "../../text/lines.ts"
import type { Range } from "../../text/offsets.ts"
import { type Piece, rearranged, type Rewrite, type Wanted } from "../../text/rearrange.ts"
import type { Item } from "./calls.ts"
import type { Member, Slot } from "./change.ts"

export type FileRewrite = Rewrite & { readonly file: string }

export interface Printer {
  readonly project: Project
  readonly language: Pick<Signatures<never>, "style" | "restEndsList">
}

const rangeOf = ({ start, end }: Range): Range => ({ start, end })

const listed = (
  { project, language: { style } }: Printer,
  { file, list }: { readonly file: string; readonly list: List },
  members: ReadonlyArray<Range>,
  wanted: ReadonlyArray<Wanted>,
  forbidsLastComma?: boolean
): FileRewrite => {
  const lines = linesOf(project, file)
  const ending = lines.endingNear(lines.indexAt(list.start))
  const { start, end, receivers } = list
  const all = [
    ...receivers.map((receiver, from) => ({ from, pieces: [rangeOf(receiver)] })),
    ...wanted.map(({ from, pieces }) => ({
      from: from === undefined ? from : from + receivers.length,
      pieces: pieces.map((piece) => (typeof piece === "string" ? withEnding(piece, ending) : piece))
    }))
  ]
  if (list.isBare) {
    const pieces = all.flatMap((one, at): Array<Piece> => (at > 0 ? [", ", ...one.pieces] : [...one.pieces]))
    return { file, start, end, pieces: ["(", ...pieces, ")"] }
  }
  return {
    file,
    ...rearranged(
      lines.text,
      { ...style, ending, forbidsLastComma },
      { start, end, members: [...receivers, ...members] },
      all
    )
  }
}

export const printCall = (printer: Printer, call: Call, items: ReadonlyArray<Item>): FileRewrite =>
  listed(
    printer,
    call,
    call.arguments,
    items.map(({ source, keyword }): Wanted => {
      const head = keyword === undefined ? [] : [`${keyword}=`]
      if (typeof source === "string") return { from: undefined, pieces: [...head, source] }
      const from = call.arguments.indexOf(source)
      if (keyword === source.keyword) return { from, pieces: [rangeOf(source)] }
      return { from, pieces: source.needsBrackets ? [...head, "(", source.value, ")"] : [...head, source.value] }
    })
  )

const markerOf = (sign: "/" | "*"): Slot => ({ passing: sign, prefix: "", name: sign, type: "", value: "" })

/** A list with the markers that say how its parameters are passed. */
const marked = (next: ReadonlyArray<Slot>, startsWithSlash: boolean): Array<Slot> => {
  const slash = next.findLastIndex(({ passing }) => passing === "position")
  const star = next.some(({ passing }) => passing === "rest")
    ? -1
    : next.findIndex(({ passing }) => passing === "keyword")
  return [
    ...(startsWithSlash && slash < 0 ? [markerOf("/")] : []),
    ...next.flatMap((one, at) => [
      ...(at === star ? [markerOf("*")] : []),
      one,
      ...(at === slash ? [markerOf("/")] : [])
    ])
  ]
}

export interface Markers {
  /** Whether a "/" is to follow the receiver if no parameter needs one. */
  readonly afterReceiver: (parameters: ReadonlyArray<Parameter>) => boolean
}

/** Nothing if the list stays as it is. A string says why it cannot be printed. */
export const printDeclaration = (
  printer: Printer,
  { declaration, old, next }: Member,
  markers: Markers | undefined
): FileRewrite | string | undefined => {
  const { file, parameters, list } = declaration
  const text = printer.project.read(file) ?? ""
  const slots = markers ? marked(next, list.receivers.length > 0 && markers.afterReceiver(parameters)) : next
  const texts = declaration.print(slots)
  if ("fault" in texts) return texts.fault
  const counted = parameters.filter((one) => !isMarker(one))
  const wanted = slots.map((slot, at): Wanted => {
    const own = isMarker(slot) ? parameters.find(({ passing }) => passing === slot.passing) : counted[slot.from ?? -1]
    const printed = texts[at] ?? textOf(slot)
    const isKept = own !== undefined && text.slice(own.start, own.end) === printed
    return { from: own && parameters.indexOf(own), pieces: [isKept ? rangeOf(own) : printed] }
  })
  const isSame = ({ from, pieces }: Wanted, at: number): boolean => from === at && typeof pieces[0] !== "string"
  return wanted.length === parameters.length && wanted.every(isSame) && old.length === next.length
    ? undefined
    : listed(printer, declaration, parameters, wanted, printer.language.restEndsList && next.at(-1)?.passing === "rest")
}
