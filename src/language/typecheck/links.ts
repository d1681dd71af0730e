/**
 * Which files may import which, read from their text. A file has keys by which it can be imported, and keys that it
 * imports. A link too many only costs a check, so names are matched loosely, and comments are not told from code.
 */
import { parse } from "jsonc-parser"
import { baseName, parentOf } from "../../model/plan.ts"
import { fillPattern, matchPattern } from "../imports/aliases.ts"
import { goImportsIn, goPackageOf, isGoManifest } from "../imports/go-imports.ts"
import { foldersAbove, isRelative, join } from "../imports/paths.ts"
import { fieldAt, objectOf, stringsIn } from "../json.ts"

/** Every file imports this key. */
export const GLOBAL = "*"

export interface Links {
  readonly imports: ReadonlyArray<string>
  /** It declares names that other files use without an import. */
  readonly isGlobal: boolean
}

export interface Linker {
  /** The files that give names to packages and modules. */
  readonly isManifest: (file: string) => boolean
  /** The files of other languages that hold code of this one. */
  readonly isComponent?: (file: string) => boolean
  readonly linksOf: (file: string, text: string) => Links
  readonly resolver: (manifests: ReadonlyMap<string, string>) => {
    readonly keysOf: (file: string) => Array<string>
    /** The keys that an import may stand for. */
    readonly expand: (key: string) => Array<string>
  }
}

/** `a/b.ts`, `a/b.js`, `a/b.d.ts` and `a/b/index.ts` all give `a/b`. */
const scriptModule = (path: string): string =>
  path.replace(/(?:\.d)?\.(?:[cm]?[jt]s|[jt]sx)$/, "").replace(/(?:^|\/)index$/, "")

const SPECIFIER =
  /(?:\b(?:from|import|require)\b(?:[\s(]|\/\*[^*\n]*\*\/)*|<reference\s+(?:path|types)\s*=\s*)(["'`])([^"'`\n]+)\1/g
const IS_MODULE = /^\s*(?:import[\s{*"']|export\b)|\brequire\s*\(|\bmodule\.exports\b|\bexports\.\w/m
export const isModule = (text: string): boolean => IS_MODULE.test(text)
const AUGMENTS = /^\s*(?:declare\s+(?:global|module)\b|export\s+as\s+namespace\b)/m

const LOADS = /^\s*(?:import\s*|\/\/\/\s*<reference\s+\w+\s*=\s*)["'][^"'\n]+(?<!\.(?:s?css|sass|less))["']/gm

/** The imports and references that are there only for what they declare or do, which holds in every file. */
export const loadsOf = (text: string): Array<string> => Array.from(text.matchAll(LOADS), ([line]) => line.trim())

/** What the specifier stands for, if it fits a pattern of `paths` or of a package's `imports`. */
const aliased = (specifier: string, [pattern, targets]: readonly [string, unknown]): Array<string> => {
  const matched = matchPattern(pattern, specifier)
  return matched === undefined ? [] : stringsIn(targets).map((target) => fillPattern(target, matched))
}

const script: Linker = {
  isManifest: (file) => /^(?:package|[tj]sconfig.*)\.json$/.test(baseName(file)),
  isComponent: (file) => /\.(?:astro|svelte|vue)$/.test(file),
  linksOf: (file, text) => ({
    imports: Array.from(text.matchAll(SPECIFIER), ([, , specifier = ""]) =>
      isRelative(specifier) ? `/${scriptModule(join(parentOf(file), specifier))}` : specifier
    ),
    isGlobal: AUGMENTS.test(text) || (!isModule(text) && !/\.[cm][jt]s$/.test(file) && text.trim() !== "")
  }),
  resolver: (manifests) => {
    const packages = new Map<string, string>()
    const aliases: Array<readonly [string, unknown]> = []
    for (const [file, text] of manifests) {
      const json: unknown = parse(text)
      const name = fieldAt(json, "name")
      const patterns = fieldAt(json, "imports") ?? fieldAt(json, "compilerOptions", "paths")
      if (typeof name === "string") packages.set(parentOf(file), name)
      aliases.push(...Object.entries(objectOf(patterns)))
    }
    return {
      keysOf: (file) => {
        const module = scriptModule(file)
        const owner = foldersAbove(file).find((folder) => packages.has(folder))
        // A folder with a package.json can be imported by its path too.
        const asPackage = owner === undefined ? [] : [`package ${packages.get(owner)}`, `/${owner}`]
        return [`/${module}`, `name ${baseName(module)}`, ...asPackage]
      },
      expand: (key) => {
        if (key.startsWith("/")) return [key]
        const paths = [key, ...aliases.flatMap((alias) => aliased(key, alias))]
        const names = paths.map((path) => `name ${baseName(scriptModule(join("", path)))}`)
        return [`package ${/^(?:@[^/]*\/)?[^/]*/.exec(key)?.[0]}`, ...names]
      }
    }
  }
}

const PYTHON_IMPORT = /(?:^|[;:])[ \t]*(?:from[ \t]*(\.*)[ \t]*(\S*?)[ \t]*\b)?import\b[ \t]*(\([^)]*\)|[^\n;]*)/gm

/** `a.b.c` gives `a`, `a.b` and `a.b.c`. */
const withPackages = (module: string): Array<string> =>
  module.split(".").map((_, at, names) => names.slice(0, at + 1).join("."))

const python: Linker = {
  isManifest: () => false,
  linksOf: (file, text) => {
    const code = text.replace(/#[^\r\n]*/g, "").replace(/\\\r?\n/g, " ")
    const imports = [...code.matchAll(PYTHON_IMPORT)].flatMap(([, dots, module = "", list = ""]) => {
      const names = list.split(",").flatMap((item) => /[^\s()]+/.exec(item)?.[0] ?? [])
      if (dots === undefined) return names.flatMap(withPackages)
      const start = dots === "" ? "" : join(file, "../".repeat(dots.length)).replaceAll("/", ".")
      return ["", ...names].map((name) => [start, module, name].filter(Boolean).join("."))
    })
    return { imports, isGlobal: baseName(file) === "__builtins__.pyi" }
  },
  resolver: () => ({
    // Any folder above a module may be where imports start.
    keysOf: (file) =>
      file
        .replace(/(?:(?:^|\/)__init__)?\.pyi?$/, "")
        .split("/")
        .map((_, at, names) => names.slice(at).join(".")),
    expand: (key) => [key]
  })
}

const go: Linker = {
  isManifest: isGoManifest,
  linksOf: (file, text) => ({
    imports: [`/${parentOf(file)}`, ...goImportsIn(text).map(({ path }) => path)],
    isGlobal: false
  }),
  resolver: (manifests) => ({
    keysOf: (file) => {
      const name = goPackageOf(file, manifests)
      return name === undefined ? [GLOBAL] : [`/${parentOf(file)}`, name]
    },
    expand: (key) => [key]
  })
}

/** In a language whose imports are not read, any file may depend on any other. */
const unknown: Linker = {
  isManifest: () => false,
  linksOf: () => ({ imports: [], isGlobal: true }),
  resolver: () => ({ keysOf: () => [GLOBAL], expand: () => [] })
}

const LINKERS = new Map([
  ["typescript", script],
  ["python", python],
  ["go", go]
])

export const linkerFor = (language: string): Linker => LINKERS.get(language) ?? unknown
