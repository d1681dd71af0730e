/** Python, by Ruff's parser and rules. */
import type { Diagnostic, Workspace } from "@astral-sh/ruff-wasm-nodejs"
import type { LintProblem } from "../../lint/linter.ts"
import { faultAt, malformed, type ParseResult, type Source, wellFormed } from "../../syntax/checker.ts"
import { findTabError } from "../../syntax/python-tabs.ts"
import { Lines } from "../../text/lines.ts"
import { loadRuff } from "./load.ts"

const ruffWith = (select: ReadonlyArray<string>): ((source: Source) => Promise<Array<LintProblem>>) => {
  let workspace: Workspace | undefined
  return async ({ file, text }) => {
    const ruff = (await loadRuff()).default
    workspace ??= new ruff.Workspace({ lint: { select }, "target-version": "py315" }, ruff.PositionEncoding.Utf16)
    const found: Array<Diagnostic> = workspace.check(text)
    return found
      .map(({ code, message, start_location: at }) => ({
        file,
        line: at.row,
        column: at.column,
        code: code ?? "",
        message
      }))
      .sort((a, b) => a.line - b.line || a.column - b.column)
  }
}

/** Only Pyflakes' rules are used, because they hold whatever the project's style is. */
export const lintPython = ruffWith(["F"])

/** CPython's compiler rejects what these rules find, such as `return`, `await` or `break` out of place. */
const COMPILER_RULES = "F404 F406 F407 F622 F701 F702 F704 F706 F707 PLE0115 PLE0117 PLE0118 PLE1142 PLE1700".split(" ")
const compilerErrors = ruffWith(COMPILER_RULES)

/** A script of cells runs in IPython, which takes `await` at the top level. */
const CELL_MARK = /^# ?%%|^# Databricks notebook source/m

export const parsePython = async ({ file, text }: Source): Promise<ParseResult> => {
  // A comment that silences Ruff does not silence Python.
  const found = await compilerErrors({ file, text: text.replace(/(?<=#[ \w]{0,8}:? ?)noqa/gi, "    ") })
  const error = found.find(({ code }) => !COMPILER_RULES.includes(code))
  if (error) return malformed({ line: error.line, column: error.column, message: error.message })
  const offset = findTabError(text)
  if (offset !== undefined) {
    return malformed(faultAt(new Lines(text), offset, "Inconsistent use of tabs and spaces in indentation"))
  }
  const hasCells = CELL_MARK.test(text)
  return wellFormed(
    found
      .filter(({ message }) => !(hasCells && message.startsWith("`await`")))
      .map(({ line, column, message }) => ({ line, column, message: message.replace(/ on line \d+$/, "") }))
  )
}
