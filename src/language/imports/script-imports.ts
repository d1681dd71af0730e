/** The imports of JavaScript and TypeScript files, and of the scripts in Vue and Svelte files. */
import * as Effect from "effect/Effect"
import { groupBy } from "../../model/group.ts"
import { type AstGrepError, type Match, type Range, type Rule, scan } from "../../syntax/ast-grep.ts"
import { scriptsOf } from "../../syntax/components.ts"
import { type Grammar, grammarOf } from "../../syntax/grammars.ts"
import type { Source } from "./snapshot.ts"

/** The range is that of the specifier, without its quotes and a bundler's `?query`. */
export interface ScriptImport extends Range {
  readonly specifier: string
  /** The exports that it names, `default` among them. */
  readonly names: ReadonlyArray<string>
  /** The local name of the whole module. */
  readonly namespace: string | undefined
}

// The rules name few kinds of statement, so that they also match where the grammar lags behind the language.
const RULES: Record<string, Rule> = {
  specifier: {
    all: [
      { any: [{ kind: "string" }, { kind: "template_string" }] },
      {
        any: [
          { follows: { regex: "^(from|import|module)$" } },
          { inside: { regex: String.raw`^[\w$]+\s*=\s*require\s*\(` } },
          { inside: { kind: "arguments", follows: { regex: String.raw`(^|\s)(import|require)$` } } },
          { inside: { kind: "ERROR" } }
        ]
      }
    ]
  },
  comment: { kind: "comment", regex: String.raw`@import\s|import\(|<reference\s` }
}

const COMMENTS = /\/\*[^]*?\*\/|\/\/.*/g
const KEYWORD = /(?:\bfrom|\bimport|\bdeclare\s+module|(?<![\w$]|[^.]\.)(?:import|require)\s*\()\s*$/
const IN_COMMENT =
  /(?<=(?:@\w+\s*\{[^@]*?\bimport\(|@import\s[^"'@]*\bfrom\s*|^\/\/\/\s*<reference\s+path\s*=\s*)["'])\.?[^"'\n]+(?=["'])/g

const CLAUSE =
  /\b(?:import|export)\s*(?:type\b\s*)?(?:(?<first>[\w$]+)\s*,?\s*)?(?:\{(?<list>[^{}]*)\}|\*\s*(?:as\s+(?<all>[\w$]+))?)?\s*from\s*$/
const ASSIGNED = /(?:\{(?<list>[^{}]*)\}|(?<all>[\w$]+))\s*=\s*(?:require|await\s+import)\s*\(\s*$/

/** How far back from a specifier its statement is read. */
const MAX_CLAUSE_CHARS = 4000

const bindingsOf = (lead: string): Pick<ScriptImport, "names" | "namespace"> => {
  const { first, list = "", all } = (CLAUSE.exec(lead) ?? ASSIGNED.exec(lead))?.groups ?? {}
  const names = list.split(",").flatMap((item) => /^\s*(?:type\s+)?([\p{ID_Continue}$]+)/u.exec(item)?.[1] ?? [])
  return { names: first ? ["default", ...names] : names, namespace: all }
}

const importAt = (start: number, written: string, lead: string): ScriptImport => {
  const specifier = written.replace(/\?.*/, "")
  return { start, end: start + specifier.length, specifier, ...bindingsOf(lead) }
}

const importsIn = (text: string, matches: ReadonlyArray<Match>): Array<ScriptImport> => {
  let previousEnd = 0
  return matches.flatMap(({ rule, start, end }) => {
    if (rule === "comment") {
      const found = [...text.slice(start, end).matchAll(IN_COMMENT)]
      return found.map(({ index, 0: written }) => importAt(start + index, written, ""))
    }
    const written = text.slice(start + 1, end - 1)
    const lead = text.slice(Math.max(previousEnd, start - MAX_CLAUSE_CHARS), start).replace(COMMENTS, " ")
    previousEnd = end
    const isComputed = /\$\{|\\/.test(written) || /^\s*\+/.test(text.slice(end, end + 20))
    return !isComputed && KEYWORD.test(lead.slice(-200)) ? [importAt(start + 1, written, lead)] : []
  })
}

/** A component with all but its scripts blanked, so that offsets stay. */
const scriptsOnly = (text: string): string => {
  const blank = (from: number, to: number): string => text.slice(from, to).replace(/[^\n]/g, " ")
  let kept = ""
  for (const { start, end } of scriptsOf(text)) kept += blank(kept.length, start) + text.slice(start, end)
  return kept
}

export const readScriptImports = Effect.fnUntraced(function* (
  sources: ReadonlyArray<Source>
): Effect.fn.Return<Array<Source & { readonly imports: ReadonlyArray<ScriptImport> }>, AstGrepError> {
  const byGrammar = groupBy(sources, ({ path }): Grammar => grammarOf(path) ?? "typescript")
  const read = yield* Effect.forEach(byGrammar, ([grammar, group]) => {
    const texts = group.map(({ path, text }) => (grammarOf(path) ? text : scriptsOnly(text)))
    return Effect.map(scan(grammar, RULES, texts), (matches) =>
      group.map((source, at) => ({ ...source, imports: importsIn(texts[at] ?? "", matches[at] ?? []) }))
    )
  })
  return read.flat()
})
