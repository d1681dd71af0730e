/** Recognises files that fail to parse only because they are not in the language that their names suggest. */
import { Lines } from "../text/lines.ts"
import type { Fault, Source } from "./checker.ts"
import { grammarOf } from "./grammars.ts"
import { languageOf } from "./languages.ts"

/** `${{` is left out, because it is an expression of GitHub Actions inside ordinary YAML. */
const ANY_TAG = /(?<!\$)\{\{|\{%/
const JINJA_STATEMENT = /\{%[-+]?\s*(?:if|elif|else|for|set|raw|include|import|from|extends|block|macro|with|end\w+)\b/
const GO_ACTION = /(?<!\$)\{\{(?:-\s|\s*(?:\.[A-Z]|\/\*|(?:if|else|end|range|with|define|include|template|toYaml)\s))/
const COOKIECUTTER_VALUE = /\{\{[^{}]{0,80}\bcookiecutter\./
/** After `=`, as in `style={{ color }}`, the braces are JSX. */
const PLAIN_VALUE = /(?<![$=])\{\{\s*[\w.]+\s*(?:\|[^{}]{1,80})?\}\}/
const QUOTED = /"[^"]*"|'[^']*'|`[^`]*`/g

/** A tag elsewhere in the file proves nothing, since ordinary code keeps templates in its strings. */
const isTemplate = ({ file, text }: Source, { line }: Fault): boolean => {
  const isYaml = languageOf(file) === "yaml"
  if (ANY_TAG.test(file) || (isYaml && /(?:^|\/)templates\//.test(file))) return ANY_TAG.test(text)
  // YAML's parser often blames the line before or after the one that it cannot read.
  const reach = isYaml ? 1 : 0
  // In YAML an unquoted `{{ value }}` is the commonest mistake of Ansible's users, and no sign of a template.
  const tags = [JINJA_STATEMENT, COOKIECUTTER_VALUE, isYaml ? GO_ACTION : PLAIN_VALUE]
  return new Lines(text)
    .slice(line - 1 - reach, line + reach)
    .some((near) => tags.some((tag) => tag.test(near.replace(QUOTED, '""'))))
}

const isFlow = ({ file, text }: Source): boolean =>
  languageOf(file) === "javascript" && /^\s*(?:\/\/|\/?\*).*@(?:no)?flow(?![\w/-])/m.test(text.slice(0, 4000))

/** Whether a line that does not parse as JavaScript may have a type in it. */
export const mayHoldFlowType = ({ file, text }: Source, line: number): boolean =>
  languageOf(file) === "javascript" &&
  /[\w)}?]: |\w<|\b(?:type|typeof|declare|interface|component|hook) /.test(new Lines(text).at(line - 1))

/** A directive other than an include, a name in capitals, or one that is reserved for the compiler. */
const MACRO = /^\s*#\s*(?!include)\w|\b(?!NULL\b)[A-Z][A-Z\d_]{2,}\b|\b_[_A-Z]\w/

/** Whether a fault in C or C++ stands beside a macro, which no grammar can read without expanding it. */
export const isBesideMacro = ({ file, text }: Source, { line }: Fault): boolean =>
  ["c", "cpp"].includes(grammarOf(file) ?? "") &&
  new Lines(text).slice(line - 2, line + 1).some((near) => MACRO.test(near.replace(QUOTED, "")))

/** Qt keeps its translations as XML, in files named `.ts`. */
export const isQtTranslation = ({ file, text }: Source): boolean =>
  /\.ts$/i.test(file) && /^\s*<(?:\?xml|!DOCTYPE TS|TS[\s>])/.test(text)

/** What `source` is, in words, if that explains why its parser stopped at `fault`. */
export const dialectOf = (source: Source, fault: Fault): string | undefined => {
  if (isFlow(source)) return "Flow"
  return isTemplate(source, fault) ? "a template" : undefined
}
