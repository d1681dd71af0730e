/** Python refuses indents whose order depends on the width of a tab. Ruff's parser lets some of them pass. */

/** Matches the indent of a line that holds code, and what can hide one: a comment, string, continuation or bracket. */
const TOKEN =
  /#.*|("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|[^\\\n])*?\2|\\\r?\n|([([{])|([)\]}])|\n([ \t]*)(?=[^\s#])/g

const widthOf = (indent: string): number =>
  indent.split("").reduce((column, character) => (character === "\t" ? column + 8 - (column % 8) : column + 1), 0)

/** The offset of the first line that CPython's tokenizer would refuse for its tabs, in a text that otherwise parses. */
export const findTabError = (text: string): number | undefined => {
  if (!/^ *\t/m.test(text) || !/^\t* /m.test(text)) return undefined
  const blocks: Array<string> = []
  let depth = 0
  for (const { 3: opens, 4: closes, 5: indent, index } of text.matchAll(TOKEN)) {
    depth += opens ? 1 : closes ? -1 : 0
    if (indent === undefined || depth > 0) continue
    const deeper = widthOf(indent) > widthOf(blocks.at(-1) ?? "")
    while (widthOf(indent) < widthOf(blocks.at(-1) ?? "")) blocks.pop()
    const block = blocks.at(-1) ?? ""
    const consistent = deeper
      ? indent.length > block.length
      : indent.length === block.length && widthOf(indent) === widthOf(block)
    if (!consistent) return index + 1
    if (deeper) blocks.push(indent)
  }
  return undefined
}
