/** Recognises templates. A formatter would take their tags for code, and turn `{{ name }}` into `{ { name } }`. */

const TAG = /\{\{|\{%|<%/
/** A YAML string may hold an expression, and so may GitHub's `${{ }}`: formatters leave both alone. */
const YAML_TAG = /(?<!\$)\{\{|\{%|<%/
const QUOTED = /"[^"\n]*"|'[^'\n]*'/g

const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx|pyi?|go|rs|vue)$/
const PYTHON_PROSE = /("""|''')(?:\\[^]|[^\\])*?\1|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g
const C_LIKE_PROSE =
  /\br(#+)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|\/\/.*|\/\*[^]*?\*\/|(?<=[=(,:] ?)\/(?:\\.|[^/\\\n])+\//g
/** Double braces are also ordinary code: in JSX, in a Go literal of literals, and around a block or an object. */
const TAG_IN_CODE = /(?<![=$\w\]}])\{\{-? *[\w.]+(?: *\|[^{}\n]*)? *-?\}\}|\{%|<%/

export const isTemplate = (file: string, text: string): boolean => {
  // A generator renders these files' strings too, where a formatter's choice of quotes would break a tag.
  if (TAG.test(file) || /(?:^|\/)hooks\/(?:pre|post)_gen_project\.py$/.test(file)) return TAG.test(text)
  if (/\.(?:html|md)$/.test(file) && TAG.test(text)) return true
  if (/\.(?:s?css|less)$/.test(file)) return TAG.test(text.replace(QUOTED, ""))
  if (/\.(?:ya?ml|json[c5]?)$/.test(file) && YAML_TAG.test(text.replace(QUOTED, ""))) return true
  if (!/(?:^|\/)_?templates?\//.test(file)) return false
  if (!SOURCE.test(file)) return /(?<![=$])\{\{|\{%|<%/.test(text)
  // A template engine's own source is in such a folder too, with tags in its strings and comments.
  const code = text.replace(/\.pyi?$/.test(file) ? PYTHON_PROSE : C_LIKE_PROSE, '""')
  return file.endsWith(".vue") ? /\{%|<%/.test(code) : TAG_IN_CODE.test(code)
}
