/** Paths of one plan that a file system may take for the same name, such as `Foo.txt` and `foo.txt`. */
import { foldCase } from "../model/names.ts"
import type { TreeChange } from "../model/plan.ts"

export interface Respelling {
  /** The path that the plan removes or renames away. */
  readonly old: string
  /** The path that the plan creates or renames to. */
  readonly fresh: string
}

/** The names that a plan frees and then takes again in another spelling. */
export const respellingsOf = ({ changes, renames }: TreeChange): Array<Respelling> => {
  const removed = changes.filter(({ before, after }) => before.kind !== "absent" && after.kind === "absent")
  const created = changes.filter(({ before, after }) => before.kind === "absent" && after.kind !== "absent")
  const freed = [...removed.map(({ path }) => path), ...renames.map(({ from }) => from)]
  const taken = [...created.map(({ path }) => path), ...renames.map(({ to }) => to)]
  const freedByFold = new Map(freed.map((path) => [foldCase(path), path]))
  return taken.flatMap((fresh) => {
    const old = freedByFold.get(foldCase(fresh))
    return old === undefined ? [] : { old, fresh }
  })
}
