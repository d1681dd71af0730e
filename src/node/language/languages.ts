/** Which files belong to which server. This is all that a process loads until it first needs one. */

export const BUILT_IN = {
  typescript: ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
  python: ["py", "pyi"],
  go: ["go"],
  rust: ["rs"]
}

export const extensionOf = (file: string): string => /\.([^./\\]+)$/.exec(file)?.[1]?.toLowerCase() ?? ""

/** The extensions in a list such as "c,h" or ".c, .h". */
export const extensionsIn = (list: string): Array<string> =>
  list.split(",").map((extension) => extension.trim().replace(/^\./, "").toLowerCase())
