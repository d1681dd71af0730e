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
