/** The one table of kinds of file, by extension. */

/** Where ast-grep has the grammar, the first extension is one that it maps to that grammar. */
const EXTENSIONS = {
  javascript: ["js", "mjs", "cjs", "jsx"],
  typescript: ["ts", "mts", "cts"],
  tsx: ["tsx"],
  vue: ["vue"],
  svelte: ["svelte"],
  astro: ["astro"],
  python: ["py", "pyi", "pyw"],
  notebook: ["ipynb"],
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
  otherCode: "clj dart elm erl ex exs fs groovy hs jl lua m ml mm nim pl ps1 r scala sol vb zig zsh".split(" "),
  css: ["css"],
  markdown: ["md", "markdown", "mdx"],
  json: ["json", "jsonc"],
  yaml: ["yaml", "yml"],
  toml: ["toml"]
}

export type FileKind = keyof typeof EXTENSIONS

const isKind = (name: string): name is FileKind => name in EXTENSIONS

const BY_EXTENSION = new Map<string, FileKind>(
  Object.keys(EXTENSIONS)
    .filter(isKind)
    .flatMap((kind) => EXTENSIONS[kind].map((extension) => [extension, kind] as const))
)

export const kindOf = (file: string): FileKind | undefined =>
  BY_EXTENSION.get(file.slice(file.lastIndexOf(".") + 1 || file.length).toLowerCase())

/** A file's kind, if it is one of `kinds`. */
export const kindAmong = <Kind extends FileKind>(kinds: ReadonlyArray<Kind>, file: string): Kind | undefined => {
  const kind = kindOf(file)
  return kind && kinds.find((one) => one === kind)
}

export const extensionOf = (kind: FileKind): string => EXTENSIONS[kind][0] ?? ""

const NO_CODE: ReadonlyArray<FileKind | undefined> = [undefined, "css", "markdown", "json", "yaml", "toml"]

/** Whether a file holds a program, in any language. */
export const isCode = (file: string): boolean => !NO_CODE.includes(kindOf(file))
