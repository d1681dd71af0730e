/** The imports of a text, read just well enough to tell which a batch added and which a linter took away. */
import { surplus } from "../model/group.ts"
import type { LintJob } from "./tool.ts"

interface Import {
  /** What is imported, as a reply names it. */
  readonly imported: string
  /** The name that it binds. */
  readonly name: string
  /** What stands before it on its line, which tells a function's import from its module's. */
  readonly margin: string
}

type Imports = ReadonlyArray<Import>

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

const scriptImports = (text: string): Imports =>
  [...text.matchAll(SCRIPT)].flatMap(([, names = "", module]) =>
    names
      .replace(COMMENT, " ")
      .split(/[,{}]/)
      .flatMap((item) => item.trim().split(/\s+/).slice(-1))
      .flatMap((name) =>
        name === "" || name === "type" ? [] : { imported: `${name} from ${module}`, name, margin: "" }
      )
  )

const importKey = ({ imported, name, margin }: Import): string => `${margin}${imported} as ${name}`

/** The imports of `before` that `after` has lost. One that only moved to another module is not lost. */
export const lostImports = (before: Imports, after: Imports): Imports =>
  surplus(surplus(before, after, importKey), surplus(after, before, importKey), ({ name }) => name)

/** The names bound by the imports that `after` has and `before` lacks. */
export const addedNames = (before: Imports, after: Imports): ReadonlySet<string> =>
  new Set(surplus(after, before, importKey).map(({ name }) => name))

/** The imports that a tool's `output` has lost of a script, and whether the batch added one of them. */
export const lostScriptImports = (
  { before = "", after }: Pick<LintJob, "before" | "after">,
  output: string
): { readonly names: ReadonlyArray<string>; readonly hasAdded: boolean } => {
  const imports = scriptImports(after)
  const added = addedNames(scriptImports(before), imports)
  const lost = lostImports(imports, scriptImports(output))
  return { names: lost.map(({ imported }) => imported), hasAdded: lost.some(({ name }) => added.has(name)) }
}
