/** Sets hosts up, wholly or not at all. The project's files and the user's are separate batches, each with a checkpoint. */
import * as Effect from "effect/Effect"
import type { BatchServices } from "../batch/apply.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { layer } from "../node/layer.ts"
import { TOOLS } from "../tools/all.ts"
import { concluded, type ToolResult } from "../tools/tool.ts"
import { HOSTS } from "./hosts.ts"
import { HOST_NAMES, type HostName } from "./names.ts"
import { type Batch, batchesToSetUp, hostsFound } from "./survey.ts"

interface Request {
  /** A real, absolute path. */
  readonly root: string
  readonly hosts: ReadonlyArray<HostName>
  readonly check: boolean
  readonly stateDir: string | undefined
}

interface Step {
  readonly root: string
  readonly files: ReadonlyArray<string>
  /** Only under `check`. */
  readonly diff?: string | undefined
  checkpoint?: string | undefined
}

const asWord = (path: string): string => (/^[\w/.:\\-]+$/.test(path) ? path : JSON.stringify(path))

export const initHosts = Effect.fnUntraced(function* ({
  root,
  check,
  stateDir,
  ...request
}: Request): Effect.fn.Return<ToolResult<object>, Refusal> {
  const hosts = request.hosts.length > 0 ? [...new Set(request.hosts)] : hostsFound(root)
  if (hosts.length === 0)
    return yield* badArgument("No host was found on this machine.", `Name some of ${HOST_NAMES.join(", ")}.`)
  const within = <A>(at: { readonly root: string }, work: Effect.Effect<A, never, BatchServices>) =>
    Effect.provide(work, layer({ roots: [at.root], stateDir, commands: false }))
  const titles = hosts.map((name) => HOSTS[name].title).join(", ")
  const steps: Array<Step> = []
  const failed = ({ root: folder }: Batch, { text }: ToolResult<object>) => {
    const problems = text.split("\n").filter((line) => /^(?:✗|→)/.test(line))
    const lines = [`init ✗ Nothing was changed, since a file in ${folder} cannot be edited.`, ...problems]
    return concluded({ hosts, diagnostics: [] }, lines.join("\n"), text)
  }

  const batches = yield* batchesToSetUp(root, hosts)
  for (const [index, batch] of batches.entries()) {
    // The first batch needs no trial, since nothing has been written when it is refused.
    const isTried = check || index > 0
    const preview = isTried
      ? yield* within(batch, TOOLS.batch_edit_check.run({ operations: batch.operations }))
      : undefined
    if (preview && (!preview.success || preview.data.blocking)) return failed(batch, preview)
    const files = [...new Set(batch.operations.flatMap((one) => ("file" in one && one.file) || []))]
    steps.push({ root: batch.root, files, diff: check ? preview?.data.diff : undefined })
  }
  for (const [index, batch] of check ? [] : batches.entries()) {
    const applied = yield* within(batch, TOOLS.batch_edit.run({ operations: batch.operations, lint: false }))
    const step = steps[index]
    if (step && applied.success) step.checkpoint = applied.data.checkpoint
    if (applied.success) continue
    for (const { checkpoint, ...done } of steps.slice(0, index))
      yield* within(done, TOOLS.batch_rollback.run({ checkpoint }))
    return failed(batch, applied)
  }

  const shown = ({ root: folder, files, diff = "", checkpoint }: Step): Array<string> => {
    if (check) return [...(folder === root ? [] : [`in ${folder}`]), diff.trimEnd()]
    const flags = [
      ...(folder === process.cwd() ? [] : ["--root", asWord(folder)]),
      ...(stateDir === undefined ? [] : ["--state-dir", asWord(stateDir)])
    ]
    return [
      ...files.map((file) => `  ${folder === root ? file : `${folder}/${file}`}`),
      `To undo: ${["editset undo", checkpoint, ...flags].join(" ")}`
    ]
  }
  const outcome = steps.length === 0 ? "already set up, and nothing changed" : check ? "would be set up" : "set up"
  const remarks = steps.length === 0 || check ? [] : hosts.map((name) => HOSTS[name]).filter(({ remark }) => remark)
  const lines = [
    `init ✓ ${titles}: ${outcome}`,
    ...steps.flatMap(shown),
    ...remarks.map(({ title, remark }) => `${title}: ${remark}`)
  ]
  return concluded({ hosts, changes: steps, diagnostics: [] }, lines.join("\n"), undefined)
})
