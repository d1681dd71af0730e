/** Lists by key. */

/** The items under each key, in their order. It stands in for `Map.groupBy`, which Node 20 lacks. */
export const groupBy = <A, Key>(items: Iterable<A>, keyOf: (item: A) => Key): Map<Key, [A, ...Array<A>]> => {
  const groups = new Map<Key, [A, ...Array<A>]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

/** The items of `all` that are left when each of `others` has cancelled the first one with its key. */
export const surplus = <A extends B, B>(
  all: ReadonlyArray<A>,
  others: ReadonlyArray<B>,
  keyOf: (item: B) => string
): Array<A> => {
  const counts = new Map<string, number>()
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1)
  return all.filter((item) => {
    const key = keyOf(item)
    const count = counts.get(key) ?? 0
    counts.set(key, count - 1)
    return count <= 0
  })
}

/** The index of the first item whose key is `least` or more, in a list that is sorted by that key. */
export const lowerBound = <A>(sorted: ReadonlyArray<A>, keyOf: (item: A) => number, least: number): number => {
  let low = 0
  let high = sorted.length
  while (low < high) {
    const middle = (low + high) >>> 1
    const item = sorted[middle]
    if (item !== undefined && keyOf(item) < least) low = middle + 1
    else high = middle
  }
  return low
}

export const sumOf = <A>(items: ReadonlyArray<A>, amountOf: (item: A) => number): number =>
  items.reduce((sum, item) => sum + amountOf(item), 0)
