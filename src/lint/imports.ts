/** The imports of a text, read just well enough to tell which a batch added and which a linter took away. */

import { surplus } from "./surplus.ts"

interface Import {
  readonly imported: string
  /** The name that it binds. */
  readonly name: string
  /** What stands before it on its line, which tells a function's import from its module's. */
  readonly margin: string
}

export type Imports = ReadonlyArray<Import>

const PYTHON = /((?:^|[;:])[ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\((?:#.*\n|[^)#])*\)|(?:\\\n|[^\n#;])*)/gm

export const pythonImports = (text: string): Imports =>
  [...text.matchAll(PYTHON)].flatMap(([, margin = "", module, names = ""]) =>
    names
      .replace(/#.*|[()\\]/g, "")
      .split(",")
      .map((item) => item.trim().split(/\s+as\s+/))
      .flatMap(([item = "", name = item]) =>
        item === "" ? [] : { imported: module ? `${module.replace(/\.$/, "")}.${item}` : item, name, margin }
      )
  )

const COMMENT = /\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\//g
const SCRIPT = new RegExp(String.raw`^[ \t]*import\s((?:[^"';()/]|${COMMENT.source})*?)\bfrom\s*["']([^"'\n]*)`, "gm")

export const scriptImports = (text: string): Imports =>
  [...text.matchAll(SCRIPT)].flatMap(([, names = "", module]) =>
    names
      .replace(COMMENT, " ")
      .split(/[,{}]/)
      .flatMap((item) => item.trim().split(/\s+/).slice(-1))
      .flatMap((name) =>
        name === "" || name === "type" ? [] : { imported: `${name} from ${module}`, name, margin: "" }
      )
  )

const exactly = ({ imported, name, margin }: Import): string => `${margin}${imported} as ${name}`

/** The imports of `before` that `after` has lost. One that only moved to another module is not lost. */
export const lostImports = (before: Imports, after: Imports): Imports =>
  surplus(surplus(before, after, exactly), surplus(after, before, exactly), ({ name }) => name)

/** Whether `linted` still binds every name as often as `edited`, where the edit added an import of it to `original`. */
export const keepsAdded = (original: Imports, edited: Imports, linted: Imports): boolean => {
  const added = new Set(surplus(edited, original, exactly).map(({ name }) => name))
  return !lostImports(edited, linted).some(({ name }) => added.has(name))
}
