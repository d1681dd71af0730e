/** Windows has no executable bit. A plan that set one would report a change that never happens, and could not be undone. */
import type { Problem } from "../model/diagnostic.ts"
import type { Findings } from "./findings.ts"
import type { Target } from "./targets.ts"

const modeNotSet = (executable: boolean): Problem => ({
  code: "NO_CHANGE",
  message: "Windows has no executable bit, so the mode was not changed.",
  hint: `To record it in git, run git add --chmod=${executable ? "+" : "-"}x on the file.`
})

/** Takes the changes of mode out of `targets` with a warning, and gives the operations that it warned about. */
export const withoutModes = (
  targets: ReadonlyArray<Target>,
  findings: Findings
): { readonly targets: Array<Target>; readonly warned: ReadonlySet<number> } => {
  const warned = new Set<number>()
  const kept = targets.flatMap((target): Array<Target> => {
    const { edit, at } = target
    if (edit.kind === "mode") {
      // A patch states the mode of each new file, and an ordinary one needs no warning.
      if (edit.executable || at.info) {
        findings.report(edit, modeNotSet(edit.executable))
        warned.add(edit.origin.op)
      }
      return []
    }
    if (edit.kind !== "write" || edit.entry.kind !== "text" || edit.entry.mode !== "executable") return [target]
    findings.report(edit, modeNotSet(true))
    return [{ ...target, edit: { ...edit, entry: { ...edit.entry, mode: undefined } } }]
  })
  return { targets: kept, warned }
}
