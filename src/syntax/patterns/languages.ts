/** What patterns need to know of each language. */
import type { Grammar } from "../grammars.ts"
import { type PatternScan, scanPython, scanSwift, scanTypeScript } from "./grammar-workarounds.ts"

export interface PatternLanguage {
  readonly name: string
  /** Code that a pattern may stand in, with `…` in its place. A fragment alone often parses as something else. */
  readonly contexts: ReadonlyArray<string>
  /** The kinds of node that can be an operand, which is also what parentheses around one give. */
  readonly operands: string
  /** Further kinds that a pattern in a context may be. */
  readonly others: string
  /** The reserved words that start a statement, which never takes parentheses. */
  readonly keywords: string
  /** Kinds whose text the grammar leaves unparsed. */
  readonly unparsed?: string
  /** What to scan with in place of `scan`, given the pattern, where the grammar misreads valid code. */
  readonly scanFor?: (pattern: string) => PatternScan | undefined
  /** Names that look like pattern variables but belong to the language. */
  readonly reserved?: RegExp
}

const suffixed = (suffix: string, names: string): string => names.replace(/\S+/g, (name) => `${name}_${suffix}`)
const expressions = (names: string): string => suffixed("expression", names)
const statements = (names: string): string => suffixed("statement", names)
const declarations = (names: string): string => suffixed("declaration", names)
const types = (names: string): string => suffixed("type", names)

const C_KEYWORDS = "return if for while do switch break continue"

const javascript: PatternLanguage = {
  name: "JavaScript",
  keywords: `${C_KEYWORDS} throw try const var import export`,
  contexts: ["…", "x = …", "class X { … }", "x = { … }"],
  operands: `${expressions("parenthesized binary unary update ternary assignment augmented_assignment await yield new sequence call member subscript function")} arrow_function class object statement_block`,
  others: "method_definition pair"
}

const typescript: PatternLanguage = {
  name: "TypeScript",
  scanFor: (pattern) => scanTypeScript(/[\w)\]]!(?!=)/.test(pattern)),
  keywords: javascript.keywords,
  contexts: [...javascript.contexts, "let x: …"],
  operands: `${javascript.operands} ${expressions("as satisfies non_null")} ${types("parenthesized union intersection function constructor conditional generic array lookup readonly object")} type_query index_type_query`,
  others: `${javascript.others} public_field_definition type_identifier nested_type_identifier predefined_type tuple_type`
}

const JSX = "jsx_element jsx_self_closing_element"

const c: PatternLanguage = {
  name: "C",
  keywords: `${C_KEYWORDS} goto typedef struct static const`,
  contexts: ["…", "void x() { …; }", "void x() { … }", "void x() { x = …; }"],
  operands: expressions(
    "parenthesized binary unary update conditional assignment cast pointer sizeof comma call field subscript compound_literal"
  ),
  others: `${statements("expression return if for while")} declaration identifier`,
  unparsed: "preproc_arg"
}

export const PATTERN_LANGUAGES: Partial<Record<Grammar, PatternLanguage>> = {
  javascript: { ...javascript, operands: `${javascript.operands} ${JSX}` },
  typescript: { ...typescript, operands: `${typescript.operands} type_assertion` },
  tsx: { ...typescript, operands: `${typescript.operands} ${JSX}` },
  python: {
    name: "Python",
    scanFor: (pattern) => (/\(\s*\$/.test(pattern) ? scanPython : undefined),
    keywords: "return raise if for while with try def class import from assert del global",
    contexts: ["…", "x(…)", "x: … = x", "…\ndef x(): pass"],
    operands: `${expressions("parenthesized conditional named generator")} ${suffixed("operator", "binary unary boolean comparison not")} lambda await yield call attribute subscript tuple expression_list concatenated_string assignment augmented_assignment`,
    others: "keyword_argument generic_type decorator"
  },
  go: {
    name: "Go",
    keywords: "return if for switch select go defer var const type import break continue",
    contexts: ["…\n", "func x() {\n…\n}\n", "var x = …\n", "var x …\n"],
    operands: `${expressions("parenthesized binary unary call selector index slice type_assertion type_conversion")} ${types("parenthesized pointer slice map channel function")} composite_literal func_literal`,
    others: `${statements("assignment return if for go defer")} short_var_declaration qualified_type interface_type type_identifier`
  },
  rust: {
    name: "Rust",
    keywords: "let for while fn pub use impl struct enum const static",
    contexts: ["…", "fn x() { … }", "fn x() { …; }", "type X = …;"],
    operands: `${expressions("parenthesized binary unary reference try type_cast range assignment closure call field index await struct if match return tuple")} ${types("reference generic tuple dynamic bounded")} compound_assignment_expr let_condition let_chain macro_invocation token_tree block unsafe_block integer_literal scoped_identifier`,
    others: "let_declaration type_identifier scoped_type_identifier",
    unparsed: "token_tree"
  },
  java: {
    name: "Java",
    keywords: `${C_KEYWORDS} throw try assert import final`,
    contexts: ["…", "…;", "class X { … }", "class X { X x = …; }", "class X { … x; }"],
    operands: `${expressions("parenthesized binary unary update ternary assignment cast instanceof lambda object_creation array_creation switch")} method_invocation method_reference field_access array_access generic_type`,
    others: `${declarations("method field constructor")} type_identifier annotation marker_annotation`
  },
  c,
  cpp: {
    ...c,
    name: "C++",
    keywords: `${c.keywords} throw try using`,
    operands: `${c.operands} ${expressions("new delete lambda co_await")} template_function template_type qualified_identifier`
  },
  csharp: {
    name: "C#",
    keywords: `${C_KEYWORDS} foreach try using lock`,
    contexts: [
      "…",
      "class X { void X() { …; } }",
      "class X { void X() { … } }",
      "class X { X x = …; }",
      "class X { … }"
    ],
    operands: `${expressions("parenthesized binary prefix_unary postfix_unary conditional assignment cast as is is_pattern await lambda object_creation array_creation invocation member_access element_access conditional_access switch range with throw query")} generic_name`,
    others: `${statements("expression return if foreach using throw local_declaration")} ${declarations("method field property")} identifier`
  },
  kotlin: {
    name: "Kotlin",
    keywords: "val var fun class for while do",
    contexts: ["…\n", "val x = …\n", "val x: … = x\n"],
    operands: `${expressions("parenthesized additive multiplicative comparison equality conjunction disjunction elvis range infix check as prefix postfix call navigation indexing if when try jump")} ${types("user nullable function parenthesized")} lambda_literal integer_literal assignment`,
    others: "simple_identifier"
  },
  swift: {
    name: "Swift",
    scanFor: () => scanSwift,
    keywords: "return throw let var func class struct guard for while",
    contexts: ["…\n", "let x = …\n", "let x: … = x\n"],
    operands: `${expressions("tuple additive multiplicative comparison equality conjunction disjunction nil_coalescing range infix check as prefix postfix call navigation ternary try await")} ${types("user optional function tuple")} bitwise_operation lambda_literal integer_literal assignment`,
    others: "simple_identifier"
  },
  ruby: {
    name: "Ruby",
    keywords: "return def class module",
    contexts: ["…\n", "x(…)\n"],
    operands:
      "parenthesized_statements binary unary conditional range assignment operator_assignment call element_reference lambda hash integer if_modifier unless_modifier",
    others: "pair"
  },
  php: {
    name: "PHP",
    keywords: `${C_KEYWORDS} foreach try echo`,
    contexts: ["<?php …", "<?php …;", "<?php class X { … }"],
    operands: expressions(
      "parenthesized binary unary_op update conditional assignment augmented_assignment cast clone object_creation function_call member_call member_access scoped_call subscript match"
    ).concat(" arrow_function anonymous_function"),
    others: declarations("method property"),
    reserved: /^\$(?:GLOBALS|_(?:GET|POST|SERVER|FILES|COOKIE|SESSION|REQUEST|ENV))$/
  }
}
