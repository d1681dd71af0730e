/** Tells leftovers apart by what stands before the name, so that hundreds of harmless ones do not hide a missed use. */
import { groupBy } from "../../model/group.ts"
import type { Occurrence, Search } from "./search.ts"

const MAX_RECEIVER_CHARS = 60
const MAX_SPELLINGS = 3

/** The word and dot before the name, such as "cart." in `shop.cart.total`. */
const receiverOf = ({ document, start }: Occurrence): string | undefined =>
  /[\p{ID_Continue}$]+[?!]?\.$/u.exec(document.text.slice(Math.max(0, start - MAX_RECEIVER_CHARS), start))?.[0]

/** Orders occurrences by how many share their receiver or, without one, the character before them. */
export const rarestFirst = (occurrences: ReadonlyArray<Occurrence>): Array<Occurrence> =>
  [...groupBy(occurrences, (one) => receiverOf(one) ?? one.document.text.charAt(one.start - 1)).values()]
    .sort((a, b) => a.length - b.length)
    .flat()

/** The leftovers that have the receiver of a renamed use, under their spelling, such as "cart.total". */
export const spelledLikeUses = (
  search: Search,
  leftovers: ReadonlyArray<Occurrence>
): Map<string, ReadonlyArray<Occurrence>> => {
  const isSource = ({ document }: Occurrence): boolean => !search.generated.has(document.file)
  const renamed = new Set([...search.edits.values()].filter(isSource).flatMap((edit) => receiverOf(edit) ?? []))
  const alike = leftovers.filter((one) => isSource(one) && renamed.has(receiverOf(one) ?? ""))
  return new Map([...groupBy(alike, (one) => `${receiverOf(one)}${search.name}`)].slice(0, MAX_SPELLINGS))
}
