/** Where given names are bound and used in Python files, and in which scope. */
import * as Effect from "effect/Effect"
import { type AstGrepError, type Match, type Range, type Rule, scan } from "../../syntax/ast-grep.ts"
import { boundName, type ImportedName, type PythonImport, type PythonSource } from "./python-imports.ts"

interface Scope extends Range {
  /** The part in which its names are seen. Defaults and annotations of parameters lie outside it. */
  readonly body: Range
  readonly isClass: boolean
}

export interface Binding {
  readonly name: string
  /** Nothing for the module's own scope. */
  readonly scope: Scope | undefined
  /** Nothing for an assignment, a parameter or a definition. */
  readonly imported?: { readonly statement: PythonImport; readonly item: ImportedName }
}

export interface Use {
  /** The name and the attributes that follow it, each with its end. */
  readonly parts: ReadonlyArray<{ readonly name: string; readonly end: number }>
  readonly name: string
  readonly start: number
  /** All that binds the name in the scope that it refers to. */
  readonly bindings: ReadonlyArray<Binding>
}

export interface Names {
  readonly bindings: ReadonlyArray<Binding>
  readonly uses: ReadonlyArray<Use>
}

const anyKind = (...kinds: ReadonlyArray<string>): Rule => ({ any: kinds.map((kind) => ({ kind })) })

const UNPACKING = anyKind("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "as_pattern_target")

const PARAMETER: Rule = {
  any: [
    { inside: anyKind("parameters", "lambda_parameters", "typed_parameter", "dictionary_splat_pattern") },
    { inside: { ...anyKind("default_parameter", "typed_default_parameter"), field: "name" } },
    { inside: { kind: "list_splat_pattern", inside: anyKind("parameters", "lambda_parameters", "typed_parameter") } }
  ]
}

const TARGET: Rule = {
  any: [
    { inside: { ...anyKind("assignment", "augmented_assignment", "for_statement", "for_in_clause"), field: "left" } },
    { inside: { ...anyKind("function_definition", "class_definition", "named_expression"), field: "name" } },
    { inside: UNPACKING }
  ]
}

const NO_VARIABLE: Rule = {
  any: [
    { inside: { kind: "attribute", field: "attribute" } },
    { inside: { kind: "keyword_argument", field: "name" } },
    { inside: { kind: "dotted_name" }, follows: { regex: String.raw`^\.$` } },
    { inside: { ...anyKind("import_statement", "import_from_statement"), stopBy: "end" } }
  ]
}

const rulesFor = (names: ReadonlyArray<string>): Record<string, Rule> => {
  // An identifier holds nothing that a regular expression takes as an operator.
  const named = { kind: "identifier", regex: `^(${names.join("|")})$` }
  const holdsBinding = { has: { ...named, stopBy: "end" } } as const
  const withBody = { all: [{ has: { field: "body", pattern: "$BODY" } }, holdsBinding] }
  return {
    parameter: { ...named, all: [PARAMETER] },
    target: { ...named, all: [TARGET], not: PARAMETER },
    use: { ...named, not: { any: [PARAMETER, TARGET, NO_VARIABLE] } },
    function: { ...anyKind("function_definition", "lambda"), ...withBody },
    class: { kind: "class_definition", ...withBody },
    comprehension: {
      ...anyKind("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"),
      ...holdsBinding
    }
  }
}

const holds = ({ start, end }: Range, offset: number): boolean => start <= offset && offset < end

const partsAt = (text: string, { start, end }: Range): Use["parts"] => {
  const attribute = /(?:\s|\\)*\.(?:\s|\\)*(\p{ID_Continue}+)/uy
  attribute.lastIndex = end
  const parts = [{ name: text.slice(start, end), end }]
  for (let found = attribute.exec(text); found; found = attribute.exec(text)) {
    parts.push({ name: found[1] ?? "", end: attribute.lastIndex })
  }
  return parts
}

const namesIn = (
  { text, imports }: PythonSource,
  matches: ReadonlyArray<Match>,
  wanted: ReadonlySet<string>
): Names => {
  const innermostFirst = matches
    .filter(({ rule }) => rule === "function" || rule === "class" || rule === "comprehension")
    .map((match): Scope => ({ ...match, body: match.captures["BODY"] ?? match, isClass: match.rule === "class" }))
    .toReversed()
  const scopesAt = (offset: number): Array<Scope> => innermostFirst.filter(({ body }) => holds(body, offset))

  const bindings: Array<Binding> = imports.flatMap((statement) =>
    statement.names
      .map((item) => ({ name: boundName(item), scope: scopesAt(item.start)[0], imported: { statement, item } }))
      .filter(({ name }) => wanted.has(name))
  )
  for (const { rule, start, end } of matches) {
    const name = text.slice(start, end)
    if (rule === "parameter") bindings.push({ name, scope: innermostFirst.find((scope) => holds(scope, start)) })
    if (rule === "target") bindings.push({ name, scope: scopesAt(start)[0] })
  }

  const uses = matches
    .filter(({ rule }) => rule === "use")
    .map((match): Use => {
      const name = text.slice(match.start, match.end)
      const own = bindings.filter((binding) => binding.name === name)
      // The names of a class are not seen from its methods.
      const visible = scopesAt(match.start).filter(({ isClass }, depth) => depth === 0 || !isClass)
      const scope = visible.find((candidate) => own.some((binding) => binding.scope === candidate))
      const parts = partsAt(text, match)
      return { name, start: match.start, parts, bindings: own.filter((binding) => binding.scope === scope) }
    })
  return { bindings, uses }
}

/** The bindings and uses of `names` in each source, by its path. */
export const readPythonNames = Effect.fnUntraced(function* (
  sources: ReadonlyArray<PythonSource>,
  names: ReadonlySet<string>
): Effect.fn.Return<Map<string, Names>, AstGrepError> {
  const identifiers = [...names].filter((name) => /^\p{ID_Continue}+$/u.test(name))
  const texts = identifiers.length > 0 ? sources.map(({ text }) => text) : []
  const matches = yield* scan("python", rulesFor(identifiers), texts)
  return new Map(sources.map((source, at) => [source.path, namesIn(source, matches[at] ?? [], names)]))
})
