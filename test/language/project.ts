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
  const rename = (...renames) => batch(...renames.map((keys) => ({ op: "rename", ...keys })))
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
