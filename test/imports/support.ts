import { warmWorkspaceOf } from "../support/workspace.ts"

export const move = (file, to) => ({ op: "move", file, to, update_imports: true })

/** Applies a batch. `changed` has the files whose path or text is new, and `warnings` each message by its code. */
export async function run(files, ...operations) {
  const workspace = await warmWorkspaceOf(files)
  const before = workspace.files()
  const { success, data, text } = await workspace.call("batch_edit", { operations, lint: false })
  const changed = Object.fromEntries(Object.entries(workspace.files()).filter(([path, now]) => now !== before[path]))
  const { diagnostics } = data.preflight
  return {
    workspace,
    success,
    data,
    text,
    changed,
    codes: diagnostics.map(({ code }) => code),
    broken: diagnostics.flatMap(({ code, message }) => (code === "IMPORTS_LEFT" ? message : [])),
    leftovers: data.leftovers?.map(({ file, line }) => `${file}:${line}`)
  }
}
