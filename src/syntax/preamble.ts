/** A file's preamble: what only works at its top, such as a directive, a pragma, a docstring or a package clause. */
import type { Lines } from "../text/lines.ts"
import type { Range } from "../text/offsets.ts"
import { grammarOf } from "./grammars.ts"

/** Rust's `#![…]` is an attribute, and no shebang. */
export const SHEBANG = /^#!(?!\s*\[)/
/** The encoding line of Python (PEP 263) and Ruby. It counts on the first two lines alone. */
const ENCODING = /^[ \t\f]*#.*?coding[:=][ \t]*[-\w.]+/
/** An opening that must stay first. The rest of its line stays with it, unless that starts something else. */
const OPENING = /^(?:<\?xml\s[^>]*\?>|@charset "[^"]*";)(?:[ \t]*\r?\n)?|^<\?php\b(?:(?:(?!\?>|\/\*|<<<).)*\r?\n)?/i

/** The end of the shebang, encoding line, `<?xml`, `@charset` or `<?php` that a file of any name starts with. */
export const openingEnd = (lines: Lines): number => {
  const first = lines.at(0).slice(0, 500)
  if (/^\s*(?:#|$)/.test(first) && ENCODING.test(lines.at(1).slice(0, 500))) return lines.start(2)
  const start = SHEBANG.test(first) || ENCODING.test(first) ? lines.start(1) : 0
  return start + (OPENING.exec(lines.text.slice(start, start + 1000))?.[0].length ?? 0)
}

/** The kinds of thing at the top of a file, in the order that they must keep. Not even a comment may precede a header. */
const PREAMBLE_ORDER = ["header", "pragma", "docstring", "directive", "package", "import", "code"] as const

export type PreambleKind = (typeof PREAMBLE_ORDER)[number]

/** It takes in the rest of its line, unless more code follows there. */
export interface PreambleItem extends Range {
  readonly kind: PreambleKind
}

/** Every pattern but `pragma` and `document` is sticky. */
interface Syntax extends Partial<Record<PreambleKind, RegExp>> {
  readonly comment: RegExp
  /** Finds what makes a comment govern its whole file. */
  readonly pragma?: RegExp
  /** Finds the start of a document, in a language whose files may hold several. */
  readonly document?: RegExp
}

const SLASH_COMMENT = /\/\/.*|\/\*[^]*?\*\//y
const HASH_COMMENT = /#.*/y
const MARKUP_COMMENT = /<!--[^]*?-->/y

const anyOf = (...patterns: ReadonlyArray<RegExp>): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"))

const script: Syntax = {
  comment: SLASH_COMMENT,
  pragma: anyOf(
    /^\/\/\/\s*<(?:reference|amd-)|==\/UserScript==/,
    /@(?:ts-(?:(?:no)?check|self-types)|jsx(?:ImportSource|Runtime|Frag)?|(?:no)?flow|(?:jest|vitest)-environment)\b/,
    /@(?:file(?:overview)?|module|packageDocumentation|refresh)\b|@(?:(?:no)?(?:format|prettier))[ \t]*(?:[\r\n*]|$)/,
    /^\/[/*]\s*(?:(?:es|ox)lint-(?:disable|env)(?!-)|biome-ignore-all|deno-\w+-ignore-file|\w+ ignore file)\b/,
    /^\/\*\s*(?:eslint|globals?|jshint|tslint:disable(?!-))[\s:]/
  ),
  // A string that an operator follows, even on a later line, starts an expression.
  directive: /(["'])(?:(?!\1)[^\\\n]|\\.)*\1(?:[ \t]*;|(?!\s*(?:[-+*%&|^<>=?.,([`]|\/(?![/*]))))/y
}

const python: Syntax = {
  comment: /# \/\/\/ [\w-]+\r?\n(?:#.*\r?\n)*?# \/\/\/(?!.)|#.*/y,
  pragma: anyOf(
    /^#\s*(?:type:\s*ignore|(?:mypy|pyright|cython|distutils|vim):|pyre-(?:strict|unsafe|ignore-all)|-\*-|\/\/\/ )/,
    /^#\s*(?:(?:ruff|flake8):\s*noqa|(?:pylint|isort):\s*(?:skip[-_]file|disable\s*=))/
  ),
  docstring:
    /(?:[ru]?(?:("""|''')(?:(?!\1)[^\\]|\\[^])*\1|(["'])(?:(?!\2)[^\\\n]|\\\r?[^])*\2)[ \t]*)+(?:;|(?![^#\r\n]))/iy,
  directive: /from\s+__future__\s+import\s*(?:\((?:#.*(?!.)|[^)#])*\)|(?:\\\r?\n|[^#;\r\n])+);?/y
}

const jvm: Syntax = {
  comment: SLASH_COMMENT,
  directive: /@file:(?:\[[^\]]*\]|[\w.]+(?:\((?:"[^"\n]*"|[^")])*\))?)/y,
  package: /package\s+[\p{L}\p{N}_.`]+(?:\s*;)?/uy,
  import: /import\s+[^;/\r\n]+;?/y
}

const c: Syntax = { comment: SLASH_COMMENT, directive: /#[ \t]*pragma[ \t]+once\b/y }

const css: Syntax = {
  comment: SLASH_COMMENT,
  header: /@charset\s+["'][\w-]*["']\s*;/y,
  directive: /@(?:use|forward)\s(?:"[^"\n]*"|'[^'\n]*'|[^;{"'])*;/y,
  import: /@(?:import|namespace|layer)\b(?:"[^"\n]*"|'[^'\n]*'|\([^)"']*\)|[^;{"'])*;/y
}

/** By grammar, or else by extension, interpreter or name. */
const SYNTAXES = new Map<string, Syntax>(
  Object.entries<Syntax>({
    "javascript typescript tsx node deno bun": script,
    "python pyx": python,
    go: {
      comment: SLASH_COMMENT,
      pragma: /^\/\/(?:go:build|\s*\+build)\s/,
      package: /package\s+[\p{L}\p{N}_]+;?/uy,
      import: /import\s*(?:\((?:\/\/.*(?!.)|\/\*[^]*?\*\/|[^)/]|\/(?![/*]))*\)|[\w. \t]*["`][^"`]*["`]);?/y
    },
    rust: {
      comment: SLASH_COMMENT,
      pragma: /^\/[/*]!/,
      directive: /#!\s*\[(?:"(?:[^"\\]|\\[^])*"|\/\/.*(?!.)|\[[^[\]]*\]|[^"[\]/]|\/(?!\/))*\]/y
    },
    ruby: {
      comment: /#.*|=begin\b[^]*?\n=end\b.*/y,
      pragma: /^#.*\b(?:frozen.string.literal|warn.indent|shareable.constant.value|typed|rbs_inline):/i
    },
    php: {
      comment: /(?:\/\/|#(?!\[)).*|\/\*[^]*?\*\//y,
      directive: /declare\s*\([^)]*\)\s*;/iy,
      package: /namespace\s+[^\s;{]+\s*;/iy
    },
    "java kotlin groovy": jvm,
    csharp: {
      comment: SLASH_COMMENT,
      pragma: /<auto-generated\s*\/>|<\/auto-generated>/,
      directive: /#(?:define|undef|nullable|pragma)\b.*|extern\s+alias\s+\w+;/y,
      import: /(?:global\s+)?using\s+(?:static\s+)?(?:\w+\s*=[^;]+|[\w.:<>]+);/y
    },
    "c cpp": c,
    "css scss less": css,
    bash: { comment: HASH_COMMENT, pragma: /^#\s*(?:shellcheck\s+shell=|SBATCH\s|PBS\s)/ },
    "yaml yml": {
      comment: HASH_COMMENT,
      pragma: /^#(?:cloud-config|%RAML|\s*yaml-language-server:|\s*yamllint disable-file)/,
      directive: /(?:%.*\s+)*---(?![ \t]*[^\s#])/y,
      document: /^---(?!\S)/m
    },
    proto: { comment: SLASH_COMMENT, directive: /(?:syntax|edition)\s*=[^;]*;/y },
    "html htm xhtml": { comment: MARKUP_COMMENT, directive: /<!doctype[^>]*>/iy },
    "dockerfile containerfile": { comment: HASH_COMMENT, header: /#[ \t]*(?:syntax|escape|check)[ \t]*=.*/iy },
    // Without a key, the lines between two rules are prose.
    markdown: {
      comment: MARKUP_COMMENT,
      header: /(?<![^])(---|\+\+\+)[ \t]*\r?\n(?:(?=(?:#.*\s+)*[\w"'[-]+[ \t]*[:=\]])(?:.*\r?\n)*?)?\1(?![ \t]*\S)/y
    }
  }).flatMap(([names, syntax]) => names.split(" ").map((name) => [name, syntax] as const))
)

const syntaxOf = (lines: Lines, file: string): Syntax | undefined => {
  const parts = (/[^/\\]*$/.exec(file)?.[0] ?? "").toLowerCase().split(".")
  const interpreter = /^#!\S*\/(?:env +(?:-S +)?)?([a-z]+)/.exec(lines.at(0))?.[1]
  const named = parts[0]?.endsWith("file") ? parts[0] : undefined
  return [grammarOf(file), parts.at(-1), named, interpreter].map((key) => SYNTAXES.get(key ?? "")).find(Boolean)
}

/** The patterns backtrack on a stack, which a longer text could exhaust. */
const MAX_CHARS = 500_000

const SPACE = /\s*/y
const LINE_END = /[ \t]*(?:\r?\n|$)/y
const INDENT = /[ \t]*/y

export interface Preamble {
  /** What follows the opening, in the file's order. Only languages whose imports must come first have those listed. */
  readonly items: ReadonlyArray<PreambleItem>
  /** Whether the text holds anything but comments. */
  readonly hasCode: boolean
}

/** `model` tells the language, where `lines` are only a part of a file. */
export const preambleOf = (lines: Lines, file: string, model: Lines = lines): Preamble => {
  const syntax = syntaxOf(model, file)
  const text = lines.text.slice(0, MAX_CHARS)
  // A part that brings a document of its own belongs above the file's first one, as a comment does.
  if (lines !== model && syntax?.document?.test(text)) return { items: [], hasCode: false }
  const endOf = (pattern: RegExp | undefined, from: number): number | undefined => {
    if (pattern) pattern.lastIndex = from
    return pattern?.test(text) ? pattern.lastIndex : undefined
  }
  const withRestOfLine = (end: number): number => {
    const next = endOf(INDENT, end) ?? end
    return endOf(LINE_END, endOf(syntax?.comment, next) ?? next) ?? next
  }
  const items: Array<PreambleItem> = []
  let hasCode = false
  let at = openingEnd(lines)
  for (;;) {
    const start = endOf(SPACE, at) ?? at
    const kind = PREAMBLE_ORDER.find((one) => one !== "pragma" && endOf(syntax?.[one], start) !== undefined)
    const end = endOf(syntax?.[kind ?? "comment"], start)
    if (end === undefined) return { items, hasCode: hasCode || start < text.length }
    const isPragma = kind === undefined && syntax?.pragma?.test(text.slice(start, end)) === true
    at = kind || isPragma ? withRestOfLine(end) : end
    if (kind || isPragma) items.push({ kind: kind ?? "pragma", start, end: at })
    hasCode ||= kind !== undefined
  }
}

/**
 * The first offset at which `kind` may stand: by default an import, which goes below all else that only works at the top.
 * It is the start of a line, unless other code shares the preamble's last line or the file ends there.
 */
export const preambleEnd = (lines: Lines, file: string, kind: PreambleKind = "import"): number => {
  const { items } = preambleOf(lines, file)
  const stop = items.findIndex((item) => PREAMBLE_ORDER.indexOf(item.kind) >= PREAMBLE_ORDER.indexOf(kind))
  return (stop === -1 ? items.at(-1) : items[stop - 1])?.end ?? openingEnd(lines)
}
