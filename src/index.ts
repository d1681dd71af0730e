/** `editset`: the Effect API, its Schemas, and the services that Layers can replace. */
export { batchApply, checkBatch, createCheckpoint, planBatch, rollback } from "./batch/api.ts"
export type { BatchInput, DraftOperation } from "./batch/api.ts"
export type { BatchServices } from "./batch/apply.ts"
export type { BatchOptions } from "./batch/options.ts"
export { Shell } from "./batch/shell.ts"
export { StateFolder } from "./commit/state-folder.ts"
export { computeLintDiffs, extractRulesByFile } from "./lint/diffs.ts"
export { Linter } from "./lint/linter.ts"
export { Diagnostic, Refusal } from "./model/diagnostic.ts"
export {
  AppendOp,
  CreateOp,
  DeleteOp,
  Edit,
  MoveOp,
  Operation,
  ReplaceOp,
  RewriteOp,
  SubstituteOp
} from "./model/operation.ts"
export type { Plan } from "./model/plan.ts"
export { BatchResult, CheckResult, RollbackResult, ValidationError } from "./model/result.ts"
export { SyntaxChecker } from "./syntax/checker.ts"
export { ANCHOR_RULES_HINT } from "./text/anchors/rules.ts"
export { renderInvisibles } from "./text/display/invisibles.ts"
export { closestCandidate, explainNearMiss } from "./text/anchors/near-miss.ts"
export { Finder } from "./workspace/finder.ts"
