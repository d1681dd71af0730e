/** The items under each key, in their order. It stands in for `Map.groupBy`, which Node 20 lacks. */
export const groupBy = <A, Key>(items: Iterable<A>, keyOf: (item: A) => Key): Map<Key, [A, ...Array<A>]> => {
  const groups = new Map<Key, [A, ...Array<A>]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}
