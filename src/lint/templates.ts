/** Recognises templates. A formatter would take their tags for code, and turn `{{ name }}` into `{ { name } }`. */

const TAG = /\{\{|\{%|<%/
/** A YAML string may hold an expression, and so may GitHub's `${{ }}`: formatters leave both alone. */
const YAML_TAG = /(?<!\$)\{\{|\{%|<%/
const QUOTED = /"[^"\n]*"|'[^'\n]*'/g

export const isTemplate = (file: string, text: string): boolean => {
  if (TAG.test(file)) return true
  if (/\.(?:html|md|s?css|less)$/.test(file) && TAG.test(text)) return true
  if (/\.(?:ya?ml|json[c5]?)$/.test(file) && YAML_TAG.test(text.replace(QUOTED, ""))) return true
  // Double braces are also ordinary code, as in JSX, so in source files the folder must say that they are not.
  if (/(?:^|\/)_?templates?\//.test(file)) return /(?<![=$])\{\{|\{%|<%/.test(text)
  return /(?:^|\/)hooks\/(?:pre|post)_gen_project\.py$/.test(file)
}
