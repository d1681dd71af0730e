/** Puts each file that a batch writes, or gives another name, through the syntax gate. */
import * as Effect from "effect/Effect"
import { baseName, parentsOf, renamer } from "../model/plan.ts"
import { type Finding, finding } from "../plan/edits.ts"
import { type Outcome, renamesOf } from "../plan/outcomes.ts"
import type { Guard } from "../plan/planner.ts"
import type { Tree } from "../plan/tree.ts"
import { mayHoldFlowType } from "../syntax/dialects.ts"
import { findSyntaxErrors, notChecked } from "../syntax/gate.ts"
import { languageOf } from "../syntax/languages.ts"

/** The path that a file's text had before the batch. */
const sourceOf = ({ target: { edit, at } }: Outcome): string => (edit.kind === "write" && edit.copyOf) || at.path

/** A file's name decides how it is read: `a.ts` has no JSX, and `package.json` no comments. */
const changesName = (outcome: Outcome): boolean => {
  const { rename, change, target } = outcome
  const to = rename?.to ?? target.at.path
  const isFile = rename ? target.at.info?.type === "File" : change?.after.kind === "file"
  return isFile && baseName(sourceOf(outcome)) !== baseName(to) && languageOf(to) !== undefined
}

/** Nothing for a file that is not text. */
const unchangedText = (outcome: Outcome, tree: Tree) =>
  Effect.match(tree.text(sourceOf(outcome)), { onSuccess: ({ lines }) => lines.text, onFailure: () => undefined })

/** Babel strips Flow's types from every file of such a project, with a `@flow` comment or not. */
const isInFlowProject = Effect.fnUntraced(
  function* (file: string, tree: Tree) {
    for (const config of [...[...parentsOf(file)].map((folder) => `${folder}/.flowconfig`), ".flowconfig"]) {
      if ((yield* tree.locate(config, { follow: false, write: false })).info) return true
    }
    return false
  },
  Effect.orElseSucceed(() => false)
)

export const syntax: Guard = Effect.fnUntraced(function* (outcomes, tree) {
  const renamed = renamer(renamesOf(outcomes))
  const fileOf = (outcome: Outcome, before: string | undefined, after: string) => ({
    outcome,
    path: sourceOf(outcome),
    file: renamed(outcome.target.at.path),
    before,
    after
  })
  const files: Array<ReturnType<typeof fileOf>> = []
  for (const outcome of outcomes) {
    const { text } = outcome
    if (text) files.push(fileOf(outcome, text.original ?? text.before, text.after))
  }
  const written = new Set(files.map(({ outcome }) => outcome.target.at.path))
  for (const outcome of outcomes.filter((one) => !written.has(one.target.at.path) && changesName(one))) {
    const text = yield* unchangedText(outcome, tree)
    if (text !== undefined) files.push(fileOf(outcome, text, text))
  }
  const findings: Array<Finding> = []
  for (const [{ outcome, file, after }, problem] of yield* findSyntaxErrors(files)) {
    const isTyped = problem.line !== undefined && mayHoldFlowType({ file, text: after }, problem.line)
    const isFlow = isTyped && (yield* isInFlowProject(file, tree))
    findings.push(finding(outcome.target.edit, isFlow ? notChecked("it is Flow") : problem))
  }
  return findings
})
