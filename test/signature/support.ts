// In these texts «old→new» marks what a batch changes.
import { expect } from "vitest"
import { warmWorkspaceOf } from "../support/workspace.ts"

const side = (files: Record<string, string>, group: string) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [file, text.replaceAll(/«([^→]*)→([^»]*)»/g, group)]))

/** An operation without `op` is a signature, and one without `file` is about the first file. */
async function send(files, operations, more) {
  const workspace = await warmWorkspaceOf(side(files, "$1"))
  const all = [operations].flat().map((keys) => ({ op: "signature", file: Object.keys(files)[0], ...keys }))
  const result: any = await workspace.call("batch_edit", { operations: all, lint: false, ...more })
  return { text: result.text as string, files: workspace.files() }
}

/** Expects just the marked changes, and gives the reply. */
export async function changes(files, operations, more = {}) {
  const result = await send(files, operations, more)
  expect(result.text).toMatch(/^batch_edit ✓/)
  expect(result.text).not.toContain("NO_CHANGE")
  expect(result.files).toEqual(side(files, "$2"))
  return result.text
}

/** Expects a refusal with this code that quotes just the lines which end in ◂, and gives the reply. */
export async function refuses(files: Record<string, string>, operations, code: string) {
  const plain = Object.fromEntries(Object.entries(files).map(([file, text]) => [file, text.replaceAll("◂", "")]))
  const { text } = await send(plain, operations, {})
  expect(text).toMatch(new RegExp(`^batch_edit ✗[^]* ${code}:`))
  const marked = Object.entries(files).flatMap(([file, source]) =>
    source.split("\n").flatMap((line, at) => (line.endsWith("◂") ? `${file}:${at + 1}` : []))
  )
  expect(Array.from(text.matchAll(/^\s*(\S+:\d+): /gm), ([, place]) => place).sort()).toEqual(marked.sort())
  return text
}
