/** The imports of a text, read just well enough to tell which a batch added and which a linter took away. */

/** The name that each import binds, by what it imports. */
export type Imports = ReadonlyMap<string, string>

const PYTHON = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\((?:#.*\n|[^)#])*\)|(?:\\\n|[^\n#;])*)/gm

export const pythonImports = (text: string): Imports => {
  const found = [...text.matchAll(PYTHON)].flatMap(([, module, names = ""]) =>
    names
      .replace(/#.*|[()\\]/g, "")
      .split(",")
      .map((item) => item.trim().split(/\s+as\s+/))
      .flatMap(([name = "", alias = name]) =>
        name === "" ? [] : [[module ? `${module.replace(/\.$/, "")}.${name}` : name, alias] as const]
      )
  )
  return new Map(found)
}

const SCRIPT = /^[ \t]*import\s([^"';()]*?)\bfrom\s*["']([^"'\n]*)/gm

export const scriptImports = (text: string): Imports => {
  const found = [...text.matchAll(SCRIPT)].flatMap(([, names = "", module]) =>
    names
      .replace(/\/\/.*/g, "")
      .split(/[,{}]/)
      .flatMap((item) => item.trim().split(/\s+/).slice(-1))
      .flatMap((name) => (name === "" || name === "type" ? [] : [[`${name} from ${module}`, name] as const]))
  )
  return new Map(found)
}

/** The imports of `before` whose name `after` no longer binds. One that only moved to another module is not lost. */
export const lostImports = (before: Imports, after: Imports): Array<string> => {
  const bound = new Set(after.values())
  return [...before].flatMap(([imported, name]) => (bound.has(name) ? [] : imported))
}
