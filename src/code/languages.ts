/** The languages that have a front end: their files, and what is known of them before a front end is loaded. */
import { type FileKind, kindOf } from "../model/file-kinds.ts"
import { baseName } from "../model/plan.ts"

export interface Language {
  /** The kinds of source file that it answers for. */
  readonly sources: ReadonlyArray<FileKind>
  /** The names of the other files whose content its compiler reads. */
  readonly settings: RegExp
  /** The files that mark the folder of a project. */
  readonly markers: ReadonlyArray<string>
  /** The files that say that a project uses a checker, and what they must hold to say so. */
  readonly checkers: Readonly<Record<string, RegExp | undefined>>
  /** Its checker comes with editset, and runs nothing of the project. */
  readonly isBundled?: boolean
  /** A file of any kind may be a part of its programs. */
  readonly embeds?: boolean
  /** Matches the lines that may declare an export. Most edits touch none, and so cannot break an import. */
  readonly mayExport?: RegExp
}

export const LANGUAGES: ReadonlyMap<string, Language> = new Map<string, Language>([
  [
    "typescript",
    {
      sources: ["typescript", "tsx", "javascript", "vue", "svelte", "astro"],
      settings: /\.json$/,
      markers: ["tsconfig.json", "jsconfig.json", "package.json"],
      checkers: { "tsconfig.json": undefined, "jsconfig.json": undefined },
      isBundled: true,
      mayExport: /export|^[ \t]*[\w$][\w$ ,:]*\r?$/m
    }
  ],
  [
    "python",
    {
      sources: ["python"],
      settings: /^(?:pyrightconfig\.json|pyproject\.toml|setup\.cfg|\.?mypy\.ini|py\.typed|\.python-version)$/,
      markers: ["pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"],
      checkers: {
        "pyrightconfig.json": undefined,
        "mypy.ini": undefined,
        ".mypy.ini": undefined,
        "pyproject.toml": /^\s*\[+\s*tool\.(?:mypy|pyright|basedpyright)\b/m,
        "setup.cfg": /^\[mypy\b/m
      },
      isBundled: true,
      mayExport: /^(?:\S|[ \t]+(?:def |class |from |import |\w+ *[:=]|[\w ,]+\r?$))/m
    }
  ],
  [
    "go",
    {
      sources: ["go"],
      settings: /^go\.(?:mod|sum|work)$/,
      markers: ["go.mod", "go.work"],
      checkers: { "go.mod": undefined },
      embeds: true
    }
  ],
  ["rust", { sources: ["rust"], settings: /^Cargo\.(?:toml|lock)$/, markers: ["Cargo.toml"], checkers: {} }]
])

const BY_KIND = new Map<FileKind | undefined, string>(
  [...LANGUAGES].flatMap(([name, { sources }]) => sources.map((kind) => [kind, name] as const))
)

/** The built-in language of a source file. */
export const builtInLanguageOf = (file: string): string | undefined => BY_KIND.get(kindOf(file))

/** Whether a file is a source that configures nothing, as `setup.py` does. */
export const isPlainSource = (file: string): boolean =>
  LANGUAGES.get(builtInLanguageOf(file) ?? "")?.markers.includes(baseName(file)) === false

/** Whether the imports of a file are read. Rust's front end has no `Modules`. */
export const hasModules = (file: string): boolean => (builtInLanguageOf(file) ?? "rust") !== "rust"

/** The built-in language whose compiler reads a file that is no source. */
export const languageSetBy = (file: string): string | undefined => {
  const name = baseName(file)
  // Any JSON file may be imported or extended, so TypeScript has the last word.
  return [...LANGUAGES].findLast(([, { settings }]) => settings.test(name))?.[0]
}

/** Whether a file of this name is one that code commonly imports or embeds. */
export const isImportable = (file: string): boolean =>
  builtInLanguageOf(file) !== undefined ||
  /\.(?:json|s?css|sass|less|svg|png|jpe?g|gif|webp|wasm|graphql|mdx|sql|html|tmpl)$/.test(file)
