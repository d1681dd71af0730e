/** The ast-grep grammars that editset uses, and which file gets which. */

/** The first extension of each is one that ast-grep itself maps to that grammar. */
const EXTENSIONS = {
  javascript: ["js", "mjs", "cjs", "jsx"],
  typescript: ["ts", "mts", "cts"],
  tsx: ["tsx"],
  python: ["py", "pyi", "pyw"],
  go: ["go"],
  rust: ["rs"],
  java: ["java"],
  c: ["c"],
  // A header may be C or C++, and the C++ grammar reads nearly all of C.
  cpp: ["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++", "ipp", "tpp", "inl", "cu", "cuh", "ino"],
  csharp: ["cs"],
  kotlin: ["kt", "kts"],
  swift: ["swift"],
  ruby: ["rb", "rake", "gemspec", "ru"],
  php: ["php"],
  bash: ["sh", "bash"],
  css: ["css"],
  markdown: ["md", "markdown", "mdx"]
} as const

export type Grammar = keyof typeof EXTENSIONS

export const SCRIPTS: ReadonlyArray<Grammar> = ["javascript", "typescript", "tsx"]

const isGrammar = (name: string): name is Grammar => name in EXTENSIONS

const BY_EXTENSION = new Map<string, Grammar>(
  Object.keys(EXTENSIONS)
    .filter(isGrammar)
    .flatMap((grammar) => EXTENSIONS[grammar].map((extension) => [extension, grammar] as const))
)

export const grammarOf = (file: string): Grammar | undefined =>
  BY_EXTENSION.get(/\.([^./\\]+)$/.exec(file)?.[1]?.toLowerCase() ?? "")

export const extensionOf = (grammar: Grammar): string => EXTENSIONS[grammar][0]
