// A project on disk, and renames in it that are judged by the files that they change.
import { expect } from "vitest"
import { warmWorkspaceOf } from "../support/workspace.ts"

export const TSCONFIG = JSON.stringify({
  compilerOptions: { strict: true, module: "esnext", moduleResolution: "bundler", target: "es2022", lib: ["es2022"] },
  include: ["src"]
})

export async function projectOf(files, options = {}) {
  const workspace = await warmWorkspaceOf(files, options)
  const batch = (...operations): Promise<any> => workspace.call("batch_edit", { operations, lint: false })
  const rename = (...renames): Promise<any> =>
    workspace.call("batch_edit", {
      operations: renames.map(({ allow: _, ...keys }) => ({ op: "rename", ...keys })),
      allow: renames.flatMap(({ allow = [] }) => allow),
      lint: false
    })
  return {
    ...workspace,
    batch,
    rename,
    /** Expects these files to change and no others, and gives the leftovers as "file:line". */
    async renames(keys, changed) {
      const before = workspace.files()
      const result = await rename(...[keys].flat())
      expect(result.text).toMatch(/^batch_edit ✓/)
      expect(workspace.files()).toEqual({ ...before, ...changed })
      return result.data.leftovers.map(({ file, line }) => `${file}:${line}`)
    },
    /** Expects a refusal with this code, and gives its text. */
    async refuses(keys, code) {
      const before = workspace.files()
      const result = await rename(...[keys].flat())
      expect(result.text).toMatch(new RegExp(`^batch_edit ✗[^]* ${code}:`))
      expect(workspace.files()).toEqual(before)
      return result.text
    }
  }
}

/** Keys for a rename that leaves its unsure uses, and for one that takes them. */
export const LEAVING = { allow: ["UNSURE_USES"] }
export const TAKING = { also: ["unsure"] }

/** In these texts «name» marks what a rename changes. It gives them as they are before, and as they are after. */
export function marked(files: Record<string, string>, name: string) {
  const entries = Object.entries(files)
  return {
    before: Object.fromEntries(entries.map(([file, text]) => [file, text.replaceAll(/[«»]/g, "")])),
    after: Object.fromEntries(entries.map(([file, text]) => [file, text.replaceAll(/«.*?»/g, name)]))
  }
}

/** Renames to `keys.new` in marked texts, expects just the marked places to change, and gives the leftovers. */
export async function renamesMarked(files, keys, options = {}) {
  const { before, after } = marked(files, keys.new)
  return (await projectOf(before, options)).renames(keys, after)
}

/** As `renamesMarked`, where ‹name› marks the unsure uses: they refuse the rename, and change once they are asked for. */
export async function doubtsMarked(files: Record<string, string>, keys) {
  const entries = Object.entries(files)
  const sure = Object.fromEntries(entries.map(([file, text]) => [file, text.replaceAll("‹", "«").replaceAll("›", "»")]))
  const { before, after } = marked(sure, keys.new)
  const project = await projectOf(before)
  const quoted = (await project.refuses(keys, "UNSURE_USES")).match(/^[\w./]+:\d+(?=: )/gm)
  const unsure = entries.flatMap(([file, text]) =>
    text.split("\n").flatMap((line, at) => (line.includes("‹") ? `${file}:${at + 1}` : []))
  )
  expect(quoted.sort()).toEqual(unsure.sort())
  return project.renames({ ...keys, ...TAKING }, after)
}
