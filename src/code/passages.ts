/** What kind of text a place in any file is: code, a string, prose, configuration or recorded data. */
import { isCode } from "../model/file-kinds.ts"
import { lowerBound } from "../model/group.ts"
import { type Literal, literalsOf } from "../text/multiline-strings.ts"
import type { Range } from "../text/offsets.ts"

const PROSE =
  /\.(?:mdx?|markdown|rst|adoc|org|tex)$|(?<!requirements[^/]*|CMakeLists|entry_points)\.txt$|(?:^|\/)(?:README|CHANGE(?:S|LOG)|NEWS|NOTICE)$/

const RECORDED =
  /[.-]lock(?:\.\w+)?$|(?:^|\/)(?:npm-shrinkwrap\.json|go\.sum)$|\.(?:snap|ambr|golden|har|log|map|jsonl|ndjson|[ct]sv|pot?|ipynb|diff|patch|min\.\w+)$|(?:^|\/)(?:__snapshots__|cassettes)\//

const DATA_FOLDER =
  /(?:^|\/)(?:(?:__)?fixtures(?:__)?|snapshots|recordings|testdata|golden)\/(?:.*\.(?:json|ya?ml|xml|txt)|(?:.*\/)?[^./]+)$/

const CONFIGURATION =
  /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|env|in|mk|properties|service|sh|txt)$|(?:^|\/)(?:\.[^/]+|Dockerfile[^/]*|[A-Za-z]+file|CODEOWNERS)$/

/** Whether a program wrote the file down as a record, so that it is not edited by hand. */
export const isRecorded = (file: string): boolean =>
  RECORDED.test(file) || (DATA_FOLDER.test(file) && !/(?:^|\/)(?:package|[tj]sconfig[^/]*)\.json$/.test(file))

export const isConfiguration = (file: string): boolean =>
  CONFIGURATION.test(file) && !PROSE.test(file) && !isRecorded(file)

/** Comments and docstrings are "docs". What is none of the others, such as markup or a bare value, is "data". */
export type Passage = "code" | "string" | "docs" | "data"

/** A file's text. It is scanned for strings and comments when the first question needs that. */
export class Passages {
  readonly file: string
  readonly text: string
  #literals: ReadonlyArray<Literal> | undefined

  constructor(file: string, text: string) {
    this.file = file
    this.text = text
  }

  /** The text on each side of a range, on its line. A long line is cut short. */
  around({ start, end }: Range): { readonly left: string; readonly right: string } {
    const [before, after] = [this.text.slice(Math.max(0, start - 200), start), this.text.slice(end, end + 200)]
    return { left: before.slice(before.lastIndexOf("\n") + 1), right: after.split(/\r?\n/, 1).join() }
  }

  #literalAt(offset: number): Literal | undefined {
    const literals = (this.#literals ??= literalsOf(this.text, this.file))
    const literal = literals[lowerBound(literals, ({ end }) => end, offset + 1)]
    return literal && literal.start <= offset ? literal : undefined
  }

  /** A string in triple quotes that opens a file or a block, or follows an assignment on a line of its own. */
  #isDocstring({ start }: Literal): boolean {
    const before = this.text.slice(Math.max(0, start - 200), start)
    const startsLine = /(?:^|\n)[ \t]*[ru]?$/i.test(before) && !/[(,[=+\\]\s*[ru]?$/i.test(before)
    return startsLine && /^(?:"""|''')/.test(this.text.slice(start, start + 3))
  }

  at(offset: number): Passage {
    const { file, text } = this
    if (PROSE.test(file)) return "docs"
    const literal = this.#literalAt(offset)
    const { left } = this.around({ start: offset, end: offset })
    // Tools read these comments.
    if (literal?.isComment) return /^\s*\/\/go:/.test(left) ? "string" : "docs"
    if (literal) return isCode(file) && this.#isDocstring(literal) ? "docs" : "string"
    const isOpen = (opener: string, closer: string): boolean =>
      text.lastIndexOf(opener, offset) > text.lastIndexOf(closer, offset)
    if (/\.(?:html?|xml|svg|vue|svelte|astro)$/.test(file) && isOpen("<!--", "-->")) return "docs"
    if (/\.(?:s?css|less)$/.test(file) && (isOpen("/*", "*/") || /^\s*\/\//.test(left))) return "docs"
    if (CONFIGURATION.test(file)) return /^\s*(?:;|\/\/)|(?:^|\s)#(?:\s|$)|^#/.test(left) ? "docs" : "data"
    return isCode(file) && !RECORDED.test(file) ? "code" : "data"
  }

  /** Whether a range is all of a string, or all of a value that configuration leaves unquoted. */
  isWhole(range: Range): boolean {
    const { left, right } = this.around(range)
    if (isCode(this.file)) {
      const literal = this.#literalAt(range.start)
      const isAll = literal?.start === range.start - 1 && literal.end === range.end + 1 && !literal.isComment
      return isAll || (isConfiguration(this.file) && /^\s*(?:export )?\w+=$/.test(left) && right.trim() === "")
    }
    if (/["']$/.test(left) && right.startsWith(left.slice(-1))) return true
    return /(?:^|[=,[]|: |^\s*- )\s*$/.test(left) && /^\s*(?:$|[,\]#[])/.test(right) && left.split('"').length % 2 === 1
  }
}
