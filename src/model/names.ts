/** Names in messages: quoting what a caller sent, and finding the name that was probably meant. */

/** A caller's text, short and safe to show. */
export const quoted = (text: string): string => JSON.stringify(text.length > 80 ? `${text.slice(0, 79)}…` : text)

const editDistance = (a: string, b: string): number => {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at)
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1]
    for (let j = 0; j < b.length; j++) {
      const changed = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)
      next.push(Math.min(changed, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1))
    }
    row = next
  }
  return row[b.length] ?? 0
}

/** The known name that is a few slips away from `name`, or that `name` begins or ends with. */
export const nearestName = (name: string, known: Iterable<string>): string | undefined => {
  const typed = name.toLowerCase().slice(0, 100)
  let nearest: string | undefined
  let least = Math.max(2, typed.length / 3) + 0.5
  for (const candidate of known) {
    const lower = candidate.toLowerCase()
    const affix = lower.length > 2 && (typed.startsWith(lower) || typed.endsWith(lower))
    const far = Math.abs(lower.length - typed.length) >= least
    const distance = Math.min(far ? Infinity : editDistance(typed, lower), affix ? 2.25 : Infinity)
    if (distance >= least || distance >= typed.length) continue
    nearest = candidate
    least = distance
  }
  return nearest
}

/** The same for every spelling of a path, where case and Unicode normalization are ignored. */
export const foldCase = (path: string): string => path.normalize().toLowerCase()
