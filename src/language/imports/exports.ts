/**
 * The names that a module offers, read from the look of its lines. That needs no parse, and a name that is taken for an
 * export by mistake does no harm, because no working import names it.
 */
import { pythonImports } from "../../lint/imports.ts"
import type { Lines } from "../../text/lines.ts"
import type { Span } from "../../text/splice.ts"
import { wordsOf } from "../names.ts"
import { isPython } from "./paths.ts"

export interface Exports {
  readonly names: ReadonlySet<string>
  /** The modules whose names it passes on. */
  readonly stars: ReadonlyArray<string>
  /** It may offer any name, as one with `__getattr__` does. */
  readonly isOpen: boolean
}

const DECLARED =
  /\bexport\s+(?:(?:declare|abstract|async|const(?=\s+enum))\s+)*(?:(?:function|class|interface|type|enum|namespace|module|import|\*\s*as)(?![\w$])[\s*]*|(?=default\b))([\p{ID_Continue}$]+)|\bexports\.([\w$]+)\s*=/gu
const VARIABLES = /\bexport\s+(?:declare\s+)?(?:const|let|var)\s+([{[][^=]*|[\p{ID_Continue}$]+)(.*(?:(?<=,)\s*.*)*)/gu
const LISTED = /\bexport\s*(?:type\s*)?\{([^{}]*)\}|\bmodule\.exports\s*=\s*\{((?:[^{}]|\{[^{}]*\})*)\}/g

const scriptExports = (text: string): Exports => {
  const code = text.replace(/^[ \t]*(?:\/\/.*|\/\*[^]*?\*\/)/gm, "")
  const listed = [...code.matchAll(LISTED)]
  const names = [
    ...[...code.matchAll(DECLARED)].map((found) => found[1] ?? found[2] ?? ""),
    ...[...code.matchAll(VARIABLES)].flatMap(([, first = "", rest = ""]) => [
      ...wordsOf(first),
      ...(rest.match(/(?<=,\s{0,40})[\w$]+(?=\s*[=,;])/g) ?? [])
    ]),
    ...listed.flatMap(([, list, object = ""]) =>
      (list ?? object)
        .replace(/\/\/.*|\/\*[^]*?\*\//g, "")
        .split(",")
        .flatMap((item) => wordsOf(list === undefined ? item.replace(/[:(][^]*/, "") : item).at(-1) ?? [])
    )
  ]
  const isCommonJs = /\bmodule\.exports\b|\bexport\s*=|\bexports\./.test(code)
  return {
    names: new Set(isCommonJs ? [...names, "default"] : names),
    stars: [...code.matchAll(/\bexport\s*(?:type\s*)?\*\s*from\s*["']([^"']+)/g)].map(([, from = ""]) => from),
    isOpen:
      /\bexport\s*=|\bmodule\.exports\s*=\s*[^\s{]|\bObject\.\w+\(\s*(?:module\.)?exports\b/.test(code) ||
      (/\bmodule\.exports\s*=\s*\{/.test(code) && !listed.some(([, , object]) => object?.includes("...") === false))
  }
}

const pythonExports = (text: string): Exports => {
  const code = text.replace(/("""|''')[^]*?\1/g, '""')
  const imports = pythonImports(code)
  const names = new Set(imports.map(({ name }) => name))
  let bodyAbove = Infinity
  for (const [, margin = "", line = ""] of code.matchAll(/^([ \t]*)([^\s#)\]].*)/gm)) {
    if (margin.length > bodyAbove) continue
    const defined = /^(?:async\s+)?(?:def|class)\s+(\p{ID_Continue}+)/u.exec(line)?.[1]
    bodyAbove = defined === undefined ? Infinity : margin.length
    const assigned = /^(?:\w+: *)?(?:[(\p{ID_Continue}][\p{ID_Continue}\s,*()[\]]*(?:=(?!=)\s*|:))+/u.exec(line)?.[0]
    for (const name of defined ? [defined] : wordsOf(assigned ?? "")) names.add(name)
  }
  return {
    names,
    stars: imports.flatMap(({ imported, name }) => (name === "*" ? imported : [])),
    isOpen: names.has("__getattr__") || /\bglobals\(\)/.test(code)
  }
}

export const exportsOf = (path: string, text: string): Exports => (isPython(path) ? pythonExports : scriptExports)(text)

const MAY_EXPORT = {
  python: /^(?:\S|[ \t]+(?:def |class |from |import |\w+ *[:=]|[\w ,]+\r?$))/m,
  script: /export|^[ \t]*[\w$][\w$ ,:]*\r?$/m
}

/** One line that declares one name, up to its value or its parameters. */
const DECLARATION_HEAD = /^([^=(\n]*[=(])(?![^\n]*export)[^,={\n]*\n?$/

/** Whether a span takes text from a line that may declare an export. Most edits do not, and need no further look. */
export const mayRemoveExport = (path: string, lines: Lines, { start, end, text }: Span): boolean => {
  const from = lines.start(lines.indexAt(start))
  const old = lines.text.slice(from, lines.start(lines.indexAt(Math.max(start, end - 1)) + 1))
  const head = DECLARATION_HEAD.exec(old)?.[1]
  if (head !== undefined && (lines.text.slice(from, start) + text).startsWith(head)) return false
  return MAY_EXPORT[isPython(path) ? "python" : "script"].test(old)
}

export interface Loss {
  readonly names: ReadonlyArray<string>
  /** It no longer passes on the names of some module. */
  readonly stars: boolean
}

export const lostExports = (path: string, before: string, after: string): Loss | undefined => {
  const old = exportsOf(path, before)
  const now = exportsOf(path, after)
  const names = [...old.names].filter((name) => !now.names.has(name))
  const stars = old.stars.length > now.stars.length
  return !now.isOpen && (names.length > 0 || stars) ? { names, stars } : undefined
}
