/** The text of a batch's reply: status first, then only what the next call needs. */
import { AllowableCode, type Diagnostic, isError } from "../model/diagnostic.ts"
import { sumOf } from "../model/group.ts"
import { LIMITS } from "../model/limits.ts"
import { type BatchResult, type FileOutcome, printTypeError } from "../model/result.ts"
import { clip, counted, fitLines, joined } from "../text/display/clip.ts"
import type { ToolResult } from "./tool.ts"

/** Operations are numbered, and can be amended, only where the caller sent a list of them. */
export type Source = "operations" | "patch" | "one file"

const MAX_RUNS = 12

const fileLine = ({ file, action, to, overwritten, lines = [], files, executable }: FileOutcome): string => {
  const runs = lines.slice(0, MAX_RUNS).map(([first, last]) => (first === last ? first : `${first}-${last}`))
  const where = lines.length > 0 ? ` L${runs.join(",")}${lines.length > MAX_RUNS ? ",…" : ""}` : ""
  const inside = files === undefined ? "" : `/ (${counted(files, "file")})`
  const mode = executable === undefined ? "" : ` (${executable ? "now" : "no longer"} executable)`
  const forms = {
    modified: `~ ${file}${where}`,
    created: `+ ${file}${inside}${overwritten ? " (overwritten)" : ""}`,
    deleted: `- ${file}${inside}`,
    rewritten: `» ${file} (rewrite)`,
    moved: `> ${file} → ${to}`
  }
  return forms[action] + mode
}

/** Up to this many files, each keeps a line of its own. */
const MAX_UNGROUPED = 10

/**
 * Joins neighbouring lines that have the same mark and folder, as in "~ src/{a.ts L1, b.ts L4}". A name with a space,
 * comma or brace keeps its own line, where it cannot be misread.
 */
export const groupByFolder = (text: string): string => {
  const lines = text.split("\n")
  if (lines.length <= MAX_UNGROUPED) return text
  const groups: Array<{ readonly start: string; readonly names: Array<string> }> = []
  for (const line of lines) {
    const [, start = "", name = line] = /^([~+<-] [^\s,{}]+\/)([^\s,{}/]+(?: L[\d,…-]+)?)$/.exec(line) ?? []
    const last = groups.at(-1)
    if (start !== "" && last?.start === start) last.names.push(name)
    else groups.push({ start, names: [name] })
  }
  return groups.map(({ start, names }) => start + (names.length > 1 ? `{${names.join(", ")}}` : names[0])).join("\n")
}

const placeOf = ({ op_index, edit_index, file }: Diagnostic, source: Source): string => {
  const edit = edit_index === undefined ? "" : ` edit ${edit_index + 1}`
  return joined([source === "operations" && op_index >= 0 && `op ${op_index + 1}${edit}`, file], " ")
}

/** Errors first. If not all fit in full, the later ones shrink to a line before any is left out. */
export const diagnosticsText = (diagnostics: ReadonlyArray<Diagnostic>, source: Source, room: number): string => {
  const entries = [...diagnostics.filter(isError), ...diagnostics.filter((found) => !isError(found))].map((found) => {
    const head = joined([isError(found) ? "✗" : "!", placeOf(found, source), `${found.code}:`], " ")
    const brief = `${head} ${found.message.split("\n", 1)[0]}`
    // Most warnings ask for nothing, but broken imports are work that is left to do.
    const hasRemedy = isError(found) || found.code === "IMPORTS_LEFT"
    return { brief, full: `${head} ${found.message}${hasRemedy ? `\n→ ${found.hint}` : ""}` }
  })
  let spare = Math.max(room / 3, room - sumOf(entries, ({ brief }) => brief.length + 1))
  const parts = entries.map(({ brief, full }) => ((spare -= full.length - brief.length) >= 0 ? full : brief))
  return fitLines(parts, room, "problems")
}

/** The refusals of an operation that may be right as it is, and needs further edits or `allow` beside it. */
const NEEDING_MORE: ReadonlySet<Diagnostic["code"]> = new Set(["STILL_USED", "UNSURE_USES"])

/** How to go on from a draft. */
export const draftAdvice = (
  draft: string | undefined,
  errors: ReadonlyArray<Diagnostic>,
  source: Source
): Array<string> => {
  if (draft === undefined) return []
  const asItIs = `batch_edit {"draft":"${draft}"}`
  if (source === "patch") {
    if (errors.length === 0) return [`${asItIs} applies this patch.`]
    const allowable = errors.every(({ code }) => AllowableCode.literals.some((known) => known === code))
    return [allowable ? `${asItIs} with allow applies the patch as it is.` : "Send the whole patch again, corrected."]
  }
  const failing = errors.find(({ op_index }) => op_index >= 0)?.op_index
  if (failing === undefined)
    return [`${asItIs} applies this batch; operations sent with it are added, or replace number "replaces".`]
  if (errors.every(({ code }) => NEEDING_MORE.has(code))) {
    const changing = `To change operation ${failing + 1}, send it whole with "replaces":${failing + 1}.`
    return [`${asItIs} goes on from here: send only what you add. ${changing}`]
  }
  const retry = `batch_edit {"draft":"${draft}","operations":[{"replaces":${failing + 1},…the whole corrected operation}]}`
  return [`Resend only what failed: ${retry}. {"op":"drop","replaces":N} removes one.`]
}

/** Problems from before the batch are only counted, and a warning that was given before is left out. */
const lintLines = (result: BatchResult): Array<string> => {
  const { lint, lint_errors = [], import_removals = {}, lint_diffs = [] } = result
  const { warnings = [], repeated_warnings = [] } = result
  const older = new Set(result.older_lint_errors)
  const caused = lint_errors.filter((problem) => !older.has(problem))
  const olderCount = lint_errors.length - caused.length
  const olderNote = olderCount > 0 ? `, and ${counted(olderCount, "older problem")}` : ""
  return [
    ...(lint && lint.auto_fixed + lint.remaining + lint_diffs.length > 0
      ? [`lint: ${lint.auto_fixed} fixed, ${caused.length} remaining${olderNote}`]
      : []),
    ...warnings.filter((warning) => !repeated_warnings.includes(warning)).map((warning) => `! ${warning}`),
    ...Object.entries(import_removals).map(([file, names]) => `${file}: removed unused imports ${names.join(", ")}`),
    ...caused,
    ...lint_diffs.map(
      ({ file, rules, diff }) =>
        `lint changed ${file} (${rules.join(", ") || "formatting"})${diff === undefined ? ": read it again" : `\n${diff}`}`
    )
  ]
}

const MAX_TYPE_ERRORS = 20

const typesText = ({ typecheck, type_errors = [], typecheck_note, checks_pending }: BatchResult): string => {
  const lines = type_errors.slice(0, MAX_TYPE_ERRORS).map((error) => clip(printTypeError(error), 400))
  const rest = type_errors.slice(MAX_TYPE_ERRORS)
  const files = new Set(rest.map(({ file }) => file))
  const more = rest.length > 0 && `… ${counted(rest.length, "more type error")} in ${counted(files.size, "file")}`
  const gap =
    typecheck_note &&
    `! ${typecheck === "no_verdict" && !checks_pending ? "Types were not checked in full. " : ""}${typecheck_note}`
  return joined([fitLines(lines, LIMITS.refusalChars / 2), more, gap && clip(gap, 1000)])
}

const typesStatus = ({ typecheck, type_errors = [] }: BatchResult): string | false =>
  typecheck === "clean" ? "no new type errors" : typecheck === "errors" && counted(type_errors.length, "new type error")

export const noticeLines = (notices: ReadonlyArray<string> = []): Array<string> => {
  const lines = notices.flatMap((notice) => `! ${notice}`.split("\n"))
  return lines.length > 0 ? [fitLines(lines, 1500, "lines of notices")] : []
}

/** Puts notices after the status line, since a reply may end in a file's text. */
export const afterStatus = (text: string, notices: ReadonlyArray<string>): string =>
  text.replace(/(?=\n)|$/, () => ["", ...noticeLines(notices)].join("\n"))

export const rootLines = (root: string | undefined): Array<string> => (root === undefined ? [] : [`in ${root}`])

export const notesText = (notes: ReadonlyArray<string> = []): string => fitLines(notes, 1500, "notes")

const appliedText = (tool: string, result: BatchResult, source: Source): string => {
  const { summary, applied, checkpoint, verify, files, preflight } = result
  const counts = Object.entries(summary).flatMap(([action, count]) => (count ? `${count} ${action}` : []))
  const what = checkpoint === undefined ? "nothing changed" : [...counts, counted(applied, "edit")].join(", ")
  const status = joined(
    [`${tool} ✓ ${what}`, checkpoint && `checkpoint ${checkpoint}`, typesStatus(result), verify && "verify passed"],
    " · "
  )
  const checks = joined([fitLines(lintLines(result), LIMITS.replyChars / 3), typesText(result)])
  const head = joined([status, ...rootLines(result.root), ...noticeLines(result.notices)])
  const warnings = joined([notesText(result.notes), diagnosticsText(preflight.warnings, source, LIMITS.replyChars / 6)])
  const room = LIMITS.replyChars - head.length - warnings.length - checks.length - 3
  // A rename may touch hundreds of files that its caller never named.
  const filesRoom = result.leftovers ? Math.min(room, 600) : room
  return joined([head, groupByFolder(fitLines(files.map(fileLine), filesRoom, "files")), warnings, checks])
}

const failedText = (tool: string, result: BatchResult, source: Source): string => {
  const { preflight, draft, checkpoint, verify, rollback_failed } = result
  const refused = rollback_failed ? "failed part-way" : `nothing written: ${counted(preflight.errors.length, "error")}`
  const status = joined(
    [
      `${tool} ✗ ${verify || result.typecheck ? result.error : refused}`,
      checkpoint && `checkpoint ${checkpoint}`,
      draft && `draft ${draft}`
    ],
    " · "
  )
  const head = joined([status, ...noticeLines(result.notices), typesText(result), verify?.output])
  const advice = draftAdvice(draft, preflight.errors, source)
  const room = LIMITS.refusalChars - head.length - (advice[0]?.length ?? 0) - 2
  return joined([head, diagnosticsText(preflight.diagnostics, source, room), ...advice])
}

/** The reply for a batch, with `data` as the tool wants it. */
export const batchReply = <Data extends object>(
  tool: string,
  result: BatchResult,
  source: Source,
  data: Data
): ToolResult<Data> =>
  result.success
    ? { success: true, data, text: appliedText(tool, result, source) }
    : { success: false, data: { ...data }, error: result.error ?? "", text: failedText(tool, result, source) }

export type BatchData = Omit<BatchResult, "success" | "error">

export const batchData = ({ success: _success, error: _error, ...data }: BatchResult): BatchData => data

export const sourceOf = ({ body }: { readonly body: unknown }): Source =>
  typeof body === "string" ? "patch" : "operations"
