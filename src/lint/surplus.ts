/** What one list has more of than another: the problems that a fix removed, or the imports that an edit added. */
import type { LintProblem } from "./linter.ts"

export const surplus = <A>(all: ReadonlyArray<A>, others: ReadonlyArray<A>, keyOf: (item: A) => string): Array<A> => {
  const counts = new Map<string, number>()
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1)
  return all.filter((item) => {
    const count = counts.get(keyOf(item)) ?? 0
    counts.set(keyOf(item), count - 1)
    return count <= 0
  })
}

/** Lines move, so a problem is known by its rule and its message. */
export const problemKey = ({ code, message }: Pick<LintProblem, "code" | "message">): string =>
  `${code} ${message.replace(/\d+/g, "")}`
