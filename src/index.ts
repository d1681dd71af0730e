/** `editset`: the Effect API, its Schemas, and the services that Layers can replace. */
import "./node/unbundled.ts"

export { batchApply, checkBatch, createCheckpoint, planBatch, rollback, showChanges } from "./batch/api.ts"
export type { BatchInput, BatchOutcome, DraftOperation, RollbackOutcome } from "./batch/api.ts"
export type { BatchServices } from "./batch/apply.ts"
export { type HostOptions, layerHost } from "./batch/host-settings.ts"
export type { BatchOptions } from "./batch/options.ts"
export type { ReviewOptions } from "./batch/review.ts"
export { Shell, type ShellCommand, type ShellOutcome } from "./batch/shell.ts"
export type { OnConflict } from "./batch/undo/plan.ts"
export { StateFolder } from "./commit/state-folder.ts"
export { LanguageServer, LanguageServerError } from "./language/server.ts"
export type {
  Location,
  OpenFile,
  Position,
  ServerDiagnostic,
  Session,
  TextEdit,
  WorkspaceEdit
} from "./language/server.ts"
export { computeLintDiffs, extractRulesByFile } from "./lint/diffs.ts"
export { type LintedFile, Linter, type LintInput, type LintProblem, type LintReport } from "./lint/linter.ts"
export { Diagnostic, Refusal } from "./model/diagnostic.ts"
export type { Plan, Rename } from "./model/plan.ts"
export { BatchResult, ChangesResult, CheckResult, RollbackResult, ValidationError } from "./model/result.ts"
export { Operation } from "./operations/all.ts"
export { AppendOp } from "./operations/append.ts"
export { CreateOp } from "./operations/create.ts"
export { DeleteOp } from "./operations/delete.ts"
export { MoveOp } from "./operations/move.ts"
export { Edit, ReplaceOp } from "./operations/replace.ts"
export { RewriteOp } from "./operations/rewrite.ts"
export { SubstituteOp } from "./operations/substitute.ts"
export { type ParseResult, type Source, SyntaxChecker } from "./syntax/checker.ts"
export { ANCHOR_RULES_HINT } from "./text/anchors/rules.ts"
export { renderInvisibles } from "./text/display/invisibles.ts"
export { closestCandidate, explainNearMiss } from "./text/anchors/near-miss.ts"
export type { RegexMatch } from "./text/regex.ts"
export { type FileQuery, Finder, type Found, type Hit, type SearchQuery, type TextPattern } from "./workspace/finder.ts"
export { Host, type HostSettings } from "./workspace/host.ts"
