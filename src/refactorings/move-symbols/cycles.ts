/** Refuses the cycles of imports that moves make, and that can fail on loading. */
import * as Effect from "effect/Effect"
import { describeCycle, type EarlyRead, newEarlyReads } from "../../code/loading.ts"
import type { Project } from "../../code/project.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { someOf } from "../../text/display/clip.ts"
import { type Move, referencesIn } from "./move.ts"

/** What stays and the moved code needs, however indirectly. If that is nothing, what stays and needs the moved code. */
const companionsOf = ({ source, moved, names }: Move): Array<string> => {
  const reached = new Set(moved)
  for (const passage of reached) {
    const needed = new Set(referencesIn(source, [passage]).flatMap(({ name, isType }) => (isType ? [] : name)))
    for (const other of source.statements) if (other.declares.some((name) => needed.has(name))) reached.add(other)
  }
  const others = source.statements.filter((one) =>
    reached.size > moved.size ? reached.has(one) : referencesIn(source, [one]).some(({ name }) => names.has(name))
  )
  return [...new Set(others.flatMap(({ declares }) => declares))].filter((name) => !names.has(name))
}

const refusalOf = (move: Move, reads: readonly [EarlyRead, ...Array<EarlyRead>]): Problem => {
  const { source, target, code } = move
  const isDirect = ({ site, from }: EarlyRead): boolean =>
    [site.file, from].every((file) => file === source.file || file === target.file)
  const others = companionsOf(move)
  const remedy = others.length > 0 ? ` ${someOf(others, 40)} would have to move too.` : ""
  return {
    code: "IMPORT_CYCLE",
    message: describeCycle(code.project, reads.find(isDirect) ?? reads[0]) + remedy,
    hint: `${others.length > 0 ? "Add those to symbols" : "Choose another file"}, or set allow to ["IMPORT_CYCLE"].`
  }
}

/** The moves are of one language, and are judged together: a later one may undo the cycle of an earlier one. */
export const newCycles = Effect.fnUntraced(function* (
  moves: readonly [Move, ...Array<Move>],
  before: Project,
  after: Project
) {
  const [{ code, syntax }] = moves
  const [sources, targets] = [moves.map(({ source }) => source.file), moves.map(({ target }) => target.file)]
  const merged = new Map(moves.flatMap(({ isMerge, source, target }) => (isMerge ? [[source.file, target.file]] : [])))
  const reads = syntax.sharesScope
    ? []
    : yield* newEarlyReads(code.of(before), code.of(after), targets, [...sources, ...targets], merged)
  const byMove = groupBy(
    reads,
    ({ site, from }) => moves.find(({ target }) => target.file === site.file || target.file === from) ?? moves[0]
  )
  return Array.from(byMove, ([move, own]) => ({ move, problem: refusalOf(move, own) }))
})
