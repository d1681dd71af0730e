/** Finds the scripts of a Vue or Svelte component. */

export interface Script {
  readonly start: number
  /** Nothing if the element is never closed. */
  readonly end: number | undefined
  readonly lang: "jsx" | "ts" | "tsx"
}

/** A comment, or a tag whose quoted attributes may hold a `>`. */
const TAG = /<!--[^]*?-->|<(\/?)([a-z][\w:.-]*)((?:"[^"]*"|'[^']*'|[^"'<>])*)>/gi

const attribute = (attributes: string, name: "lang" | "type"): string | undefined =>
  new RegExp(`(?:^|\\s)${name}\\s*=\\s*["']?([^\\s"']+)`).exec(attributes)?.[1]

const langOf = (attributes: string): Script["lang"] | undefined => {
  const name = attribute(attributes, "lang") ?? attribute(attributes, "type")?.replace("text/", "") ?? "js"
  if (name === "ts" || name === "typescript") return "ts"
  if (name === "tsx") return "tsx"
  return ["js", "jsx", "javascript", "module"].includes(name) ? "jsx" : undefined
}

/** Only top-level scripts count. One inside another element is markup, which the component's compiler does not parse. */
export const scriptsOf = (text: string): Array<Script> => {
  const scripts: Array<Script> = []
  const tags = new RegExp(TAG)
  // Counting only the outermost element's name keeps void and unclosed elements inside it from mattering.
  let outer: string | undefined
  let depth = 0
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    const [, slash, name, attributes = ""] = tag
    if (name === undefined || attributes.endsWith("/") || /^(?:br|hr|img|input|link|meta)$/.test(name)) continue
    if (depth > 0) {
      if (name === outer) depth += slash ? -1 : 1
    } else if (name === "script" && !slash) {
      const start = tags.lastIndex
      const end = text.indexOf("</script", start)
      const lang = langOf(attributes)
      // Svelte's `{@html "<script>…"}` holds a string, not an element.
      const isQuoted = /["'`]\s*$/.test(text.slice(Math.max(0, tag.index - 40), tag.index))
      if (lang && !isQuoted) scripts.push({ start, end: end === -1 ? undefined : end, lang })
      if (end === -1) break
      tags.lastIndex = end
    } else if (!slash) {
      outer = name
      depth = 1
    }
  }
  return scripts
}
