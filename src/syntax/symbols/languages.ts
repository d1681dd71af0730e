/** What counts as a declaration in each language. The node kinds and fields are those of its tree-sitter grammar. */
import type { Rule } from "../ast-grep.ts"
import type { Grammar } from "../grammars.ts"
import { all, any, capture, child, field, holds, kinds, maybe, not, parent, within } from "../rules.ts"
import {
  BODY,
  type Declaration,
  declared,
  keyword,
  type Language,
  NAME,
  named,
  OPENING_BRACE,
  partOf,
  skippedIfLocal,
  unlistedIfLocal
} from "./language.ts"

const SLASH_COMMENT = /^(?:\/\/.*|\/\*[^]*?\*\/)/
const AFTER_CLOSING_BRACE = /\n\}\)?;?\r?\n(?:\r?\n)+(?=(?!else\b|catch\b|finally\b)[\w@#]|\/[/*])/g
const HASH_COMMENT = /^#.*/

const JS_FUNCTION = kinds("arrow_function function_expression generator_function")
const JS_LITERAL = all(kinds("object array"), BODY)
/** The body of a value: its own, or that of the last argument of a call such as `memo(() => {})`. */
const JS_VALUE_BODY = any(
  all(any(JS_FUNCTION, kinds("class")), field("body", BODY)),
  JS_LITERAL,
  child({ nthChild: 1 }, JS_LITERAL, { precedes: { regex: "^(?:as|satisfies)$" } }),
  field(
    "arguments",
    child({ nthChild: { position: 1, reverse: true } }, any(all(JS_FUNCTION, field("body", BODY)), JS_LITERAL))
  )
)
const JS_IS_FUNCTION = holds(field("value", JS_FUNCTION))
const JS_BINDING = all(field("name", kinds("identifier"), NAME), maybe(field("value", JS_VALUE_BODY)))

const JS_DECLARATIONS: ReadonlyArray<Declaration> = [
  named("function", "function_declaration generator_function_declaration"),
  named("class", "class_declaration"),
  named("method", "method_definition", parent(kinds("class_body"))),
  unlistedIfLocal(named("method", "method_definition", parent(kinds("object")))),
  unlistedIfLocal(declared("method", "pair", field("value", JS_FUNCTION, field("body", BODY)), field("key", NAME))),
  unlistedIfLocal(declared("function", "variable_declarator", JS_IS_FUNCTION, JS_BINDING)),
  skippedIfLocal(
    declared(
      "variable",
      "variable_declarator",
      not(JS_IS_FUNCTION),
      not(parent(parent(kinds("for_statement")))),
      maybe(JS_BINDING)
    )
  ),
  // As in `exports.f = function () {}` and `Cart.prototype.total = …`.
  skippedIfLocal(
    declared(
      "function",
      "expression_statement",
      child(
        kinds("assignment_expression"),
        field("right", JS_FUNCTION, field("body", BODY)),
        field("left", kinds("member_expression"), field("property", NAME), field("object", capture("OWNER")))
      )
    )
  ),
  declared(
    "variable",
    "export_statement",
    field("value", not(kinds("identifier")), maybe(JS_VALUE_BODY)),
    any(field("value", any(JS_FUNCTION, kinds("class")), field("name", NAME)), keyword("default"))
  )
]

const JS_WRAPPERS = any(
  all(kinds("export_statement"), holds(field("declaration", { regex: "" }))),
  all(
    kinds("lexical_declaration variable_declaration"),
    any(holds(child(JS_IS_FUNCTION)), not(within("statement_block")))
  )
)

const javascript: Language = {
  declarations: [
    ...JS_DECLARATIONS,
    declared("field", "field_definition", field("property", NAME), maybe(field("value", JS_VALUE_BODY)))
  ],
  wrappers: JS_WRAPPERS,
  isLocal: within("statement_block"),
  comments: "comment",
  strings: "template_string string",
  decorators: { rule: kinds("decorator"), start: /^@/ },
  commentSyntax: SLASH_COMMENT,
  statementBreak: AFTER_CLOSING_BRACE,
  methodsNeedType: true,
  closed: "statement_block class_body object array arguments switch_body",
  blocks: "brackets"
}

const TS_NAMESPACE = kinds("internal_module module ambient_declaration")
const TS_IS_LOCAL = holds({ inside: { kind: "statement_block", not: { inside: TS_NAMESPACE }, stopBy: "end" } })
const TS_IS_MEMBER = parent(
  any(kinds("class_body interface_body"), all(kinds("object_type"), parent(kinds("type_alias_declaration"))))
)

const typescript: Language = {
  ...javascript,
  declarations: [
    ...JS_DECLARATIONS,
    named("class", "abstract_class_declaration"),
    unlistedIfLocal(named("interface", "interface_declaration")),
    unlistedIfLocal(named("enum", "enum_declaration")),
    named("namespace", "internal_module module"),
    declared("namespace", "ambient_declaration", keyword("global"), child(kinds("statement_block"), BODY)),
    unlistedIfLocal(
      declared("type", "type_alias_declaration", field("name", NAME), maybe(field("value", kinds("object_type"), BODY)))
    ),
    declared("field", "public_field_definition", field("name", NAME), maybe(field("value", JS_VALUE_BODY))),
    named("field", "property_signature", TS_IS_MEMBER),
    named("member", "enum_assignment"),
    declared("member", "property_identifier string", parent(kinds("enum_body")), NAME),
    { ...named("function", "function_signature"), overload: true },
    { ...named("method", "method_signature abstract_method_signature", TS_IS_MEMBER), overload: true }
  ],
  wrappers: any(
    JS_WRAPPERS,
    all(kinds("lexical_declaration variable_declaration"), not(TS_IS_LOCAL)),
    all(kinds("ambient_declaration"), not(child(kinds("statement_block"))))
  ),
  isLocal: TS_IS_LOCAL,
  closed: `${javascript.closed} interface_body enum_body object_type`
}

const PYTHON_STRING = kinds("string concatenated_string")
const PYTHON_STRING_STATEMENT = all(
  kinds("expression_statement"),
  holds(child(PYTHON_STRING)),
  not(child(not(PYTHON_STRING))),
  capture("DOC")
)
const PYTHON_DOCSTRING = maybe(
  field("body", child(PYTHON_STRING_STATEMENT, { nthChild: { position: 1, ofRule: not(kinds("comment")) } }))
)
/** A string just below an assignment documents it. */
const PYTHON_ATTRIBUTE_DOCSTRING = maybe({ precedes: { ...PYTHON_STRING_STATEMENT, stopBy: not(kinds("comment")) } })

/** In `a = b = 1` the assignments are nested. */
const PYTHON_STATEMENT: Rule = {
  inside: {
    all: [kinds("expression_statement"), capture("NODE"), PYTHON_ATTRIBUTE_DOCSTRING],
    stopBy: not(kinds("assignment"))
  }
}

const python: Language = {
  declarations: [
    named("function", "function_definition", PYTHON_DOCSTRING),
    named("class", "class_definition", PYTHON_DOCSTRING),
    skippedIfLocal(declared("variable", "assignment", field("left", kinds("identifier"), NAME), PYTHON_STATEMENT)),
    skippedIfLocal(
      declared(
        "variable",
        "identifier",
        { inside: all(kinds("pattern_list tuple_pattern"), { inside: all(kinds("assignment"), PYTHON_STATEMENT) }) },
        NAME
      )
    ),
    skippedIfLocal(
      declared(
        "type",
        "type_alias_statement",
        field("left", { has: { all: [kinds("identifier"), NAME], stopBy: "end" } }),
        PYTHON_ATTRIBUTE_DOCSTRING
      )
    )
  ],
  isLocal: within("function_definition", "class_definition"),
  comments: "comment",
  strings: "string",
  decorators: { rule: kinds("decorator"), start: /^@/ },
  commentSyntax: HASH_COMMENT,
  overloadDecorator: /^@\s*(?:\w+\.)*overload\b/,
  statementBreak: /\n[ \t].*\r?\n(?:\r?\n)+(?=@|(?:class|def|async) )/g,
  closed: "parameters argument_list list dictionary",
  blocks: "indent",
  topLevelGap: 2
}

const GO_TYPE_BODY = maybe(
  field(
    "type",
    any(
      all(kinds("interface_type"), OPENING_BRACE),
      all(kinds("struct_type"), child(kinds("field_declaration_list"), BODY))
    )
  )
)

/** These comments change the meaning of the declaration below them, as decorators do. */
const GO_DIRECTIVE = "^//(?:go:(?:embed|linkname|no\\w+|uintptr\\w+|wasm\\w+)|export )"

const go: Language = {
  declarations: [
    named("function", "function_declaration"),
    named(
      "method",
      "method_declaration",
      field("receiver", { has: { all: [kinds("type_identifier"), capture("OWNER")], stopBy: "end" } })
    ),
    declared("type", "type_spec type_alias", field("name", NAME), GO_TYPE_BODY),
    named("method", "method_elem", parent(parent(kinds("type_spec")))),
    declared(
      "field",
      "field_identifier",
      partOf(kinds("field_declaration"), parent(parent(parent(kinds("type_spec"))))),
      NAME
    ),
    skippedIfLocal(declared("constant", "identifier", partOf(kinds("const_spec")), NAME)),
    skippedIfLocal(declared("variable", "identifier", partOf(kinds("var_spec")), NAME))
  ],
  // In a group, each declaration has lines of its own.
  wrappers: all(kinds("type_declaration const_declaration var_declaration"), not({ regex: "^\\w+\\s*\\(" })),
  isLocal: within("block"),
  comments: "comment",
  strings: "raw_string_literal",
  decorators: { rule: all(kinds("comment"), { regex: GO_DIRECTIVE }), start: new RegExp(GO_DIRECTIVE) },
  groups: true,
  methodsOutside: { start: /^\s*func\s/m, form: "the method" },
  preamble: /^(?:\/\/go:build .*|package \w+)/gm,
  methodsNeedType: true,
  commentSyntax: SLASH_COMMENT,
  statementBreak: AFTER_CLOSING_BRACE,
  closed: "block field_declaration_list interface_type literal_value argument_list",
  blocks: "brackets"
}

const rust: Language = {
  declarations: [
    named("function", "function_item function_signature_item"),
    named("struct", "struct_item union_item"),
    named("enum", "enum_item"),
    named("trait", "trait_item"),
    named("module", "mod_item"),
    named("type", "type_item associated_type"),
    named("member", "enum_variant"),
    named("field", "field_declaration"),
    unlistedIfLocal(named("constant", "const_item static_item")),
    declared("macro", "macro_definition", field("name", NAME), maybe(OPENING_BRACE)),
    { ...declared("impl", "impl_item", field("type", NAME), maybe(field("body", BODY))), extension: true }
  ],
  isLocal: within("block", "declaration_list"),
  comments: "line_comment block_comment",
  strings: "string_literal raw_string_literal",
  decorators: { rule: kinds("attribute_item"), start: /^#\s*\[/ },
  commentSyntax: SLASH_COMMENT,
  methodsOutside: { start: /^\s*(?:pub\S* |const |async |unsafe )*fn \w/m, form: "an impl that holds it" },
  docComment: /^(?:\/\/\/(?!\/)|\/\*\*(?![*/]))/,
  statementBreak: AFTER_CLOSING_BRACE,
  closed: "block declaration_list field_declaration_list enum_variant_list match_block token_tree",
  blocks: "brackets"
}

const java: Language = {
  declarations: [
    named("class", "class_declaration record_declaration"),
    named("interface", "interface_declaration annotation_type_declaration"),
    named("enum", "enum_declaration"),
    named("method", "method_declaration annotation_type_element_declaration"),
    named("constructor", "constructor_declaration compact_constructor_declaration"),
    named("member", "enum_constant"),
    named("field", "variable_declarator", partOf(kinds("field_declaration constant_declaration")))
  ],
  comments: "line_comment block_comment",
  strings: "string_literal",
  decorators: { rule: kinds("annotation marker_annotation"), start: /^@(?!interface\b)/ },
  commentSyntax: SLASH_COMMENT,
  methodsNeedType: true,
  enumsHaveMembers: true,
  preamble: /^package [\w.]+;/gm,
  closed: "block class_body interface_body enum_body constructor_body switch_block",
  blocks: "brackets",
  overloading: true
}

/** In C and C++ a name lies at the bottom of a chain of declarators, as in `int *(*name[2])(void)`. */
const cFamily = (names: string, declarators: string, records: string): ReadonlyArray<Declaration> => {
  const nameOf = (kind: string, nodes: string, ...rules: ReadonlyArray<Rule>): Declaration =>
    declared(
      kind,
      names,
      { inside: { all: [kinds(nodes), capture("NODE"), ...rules], stopBy: not(kinds(declarators)) } },
      not(any(...["type", "value", "size"].map((name) => ({ inside: { field: name, regex: "" } })))),
      not({ follows: { regex: "^=$" } }),
      NAME
    )
  const isCalled = any(parent(kinds("function_declarator")), { regex: "^operator\\b" })
  const where = ({ kind, rule }: Declaration, condition: Rule): Declaration => ({
    kind,
    rule: all(rule, condition)
  })
  const isDefinition = all(field("body", BODY), not(parent(kinds("type_definition"))))
  return [
    nameOf("function", "function_definition", maybe(field("body", BODY))),
    skippedIfLocal(where(nameOf("function", "declaration field_declaration"), isCalled)),
    skippedIfLocal(where(nameOf("variable", "declaration"), not(isCalled))),
    where(nameOf("field", "field_declaration"), not(isCalled)),
    nameOf(
      "type",
      "type_definition",
      maybe(field("type", field("body", BODY), maybe(field("name", capture("ALIAS")))))
    ),
    declared("struct", records, field("name", NAME), isDefinition),
    declared("enum", "enum_specifier", field("name", NAME), isDefinition),
    named("member", "enumerator"),
    skippedIfLocal(named("macro", "preproc_def preproc_function_def"))
  ]
}

const C_NAMES = "identifier field_identifier type_identifier"
const C_DECLARATORS =
  "init_declarator pointer_declarator function_declarator array_declarator parenthesized_declarator attributed_declarator"

const c: Language = {
  declarations: cFamily(C_NAMES, C_DECLARATORS, "struct_specifier union_specifier"),
  isLocal: within("compound_statement"),
  comments: "comment",
  strings: "string_literal",
  decorators: { rule: kinds("attribute_declaration attribute_specifier"), start: /^(?:\[\[|__attribute__\b)/ },
  commentSyntax: SLASH_COMMENT,
  hasPreprocessor: true,
  closed: "compound_statement field_declaration_list enumerator_list initializer_list declaration_list",
  blocks: "brackets"
}

const cpp: Language = {
  ...c,
  declarations: [
    ...cFamily(
      `${C_NAMES} qualified_identifier destructor_name operator_name operator_cast template_function`,
      `${C_DECLARATORS} reference_declarator`,
      "struct_specifier union_specifier"
    ),
    declared("class", "class_specifier", field("name", NAME), field("body", BODY)),
    named("namespace", "namespace_definition"),
    skippedIfLocal(named("type", "alias_declaration concept_definition"))
  ],
  wrappers: any(
    kinds("template_declaration friend_declaration"),
    all(kinds("linkage_specification"), not(child(kinds("declaration_list"))))
  ),
  isLocal: within("compound_statement", "field_declaration_list"),
  strings: "string_literal raw_string_literal",
  // These are macros, as in `class SHOP_EXPORT Cart {` and `int size GUARDED_BY(lock);`.
  masked:
    /(?<=\b(?:class|struct) )[A-Z][A-Z\d]*_\w+(?= \w+\s*(?:final\s*)?[:{])|\bQ_OBJECT\b|(?<=[\w)] )[A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED)\([^()\n]*\)(?=\s*[;{=])/g,
  overloading: true
}

const csharp: Language = {
  declarations: [
    named("namespace", "namespace_declaration"),
    named("class", "class_declaration record_declaration"),
    named("struct", "struct_declaration"),
    named("interface", "interface_declaration"),
    named("enum", "enum_declaration"),
    named("type", "delegate_declaration"),
    named("method", "method_declaration"),
    named("function", "local_function_statement"),
    named("constructor", "constructor_declaration destructor_declaration"),
    named("member", "enum_member_declaration"),
    declared(
      "property",
      "property_declaration event_declaration",
      field("name", NAME),
      maybe(field("accessors", BODY), field("value", BODY))
    ),
    declared("property", "indexer_declaration", keyword("this"), maybe(field("accessors", BODY), field("value", BODY))),
    declared(
      "method",
      "operator_declaration conversion_operator_declaration",
      keyword("operator"),
      maybe(field("body", BODY))
    ),
    named("field", "variable_declarator", { inside: partOf(kinds("field_declaration event_field_declaration")) })
  ],
  comments: "comment",
  strings: "verbatim_string_literal raw_string_literal interpolated_string_expression",
  decorators: { rule: kinds("attribute_list"), start: /^\[/ },
  commentSyntax: SLASH_COMMENT,
  methodsNeedType: true,
  preamble: /^namespace [\w.]+;/gm,
  hasPreprocessor: true,
  closed: "block declaration_list accessor_list enum_member_declaration_list",
  blocks: "brackets",
  overloading: true
}

const KOTLIN_BODY = maybe(child(kinds("class_body enum_class_body function_body"), BODY), OPENING_BRACE)
const KOTLIN_TYPE_NAME = child(kinds("type_identifier"), NAME)
const KOTLIN_NAME = child(kinds("simple_identifier"), NAME)

const kotlin: Language = {
  declarations: [
    declared("class", "class_declaration", KOTLIN_TYPE_NAME, KOTLIN_BODY),
    declared("object", "object_declaration", KOTLIN_TYPE_NAME, KOTLIN_BODY),
    declared("object", "companion_object", any(KOTLIN_TYPE_NAME, keyword("companion")), KOTLIN_BODY),
    declared("type", "type_alias", KOTLIN_TYPE_NAME),
    declared("function", "function_declaration", KOTLIN_NAME, KOTLIN_BODY),
    declared("constructor", "secondary_constructor anonymous_initializer", keyword("constructor|init"), KOTLIN_BODY),
    declared("member", "enum_entry", KOTLIN_NAME, KOTLIN_BODY),
    skippedIfLocal(declared("property", "property_declaration", child(kinds("variable_declaration"), KOTLIN_NAME)))
  ],
  continuations: "getter setter",
  isLocal: within("statements", "class_body"),
  comments: "line_comment multiline_comment",
  strings: "string_literal",
  decorators: { rule: kinds("annotation"), start: /^@/ },
  commentSyntax: SLASH_COMMENT,
  enumsHaveMembers: true,
  preamble: /^package [\w.`]+;?/gm,
  closed: "class_body enum_class_body function_body lambda_literal control_structure_body",
  blocks: "brackets",
  overloading: true
}

const SWIFT_IS_EXTENSION = holds(child({ regex: "^extension$" }))
const SWIFT_COMPUTED = maybe(child(kinds("computed_property"), BODY))

const swift: Language = {
  declarations: [
    named("class", "class_declaration", not(SWIFT_IS_EXTENSION)),
    { ...named("extension", "class_declaration", SWIFT_IS_EXTENSION), extension: true },
    named("interface", "protocol_declaration"),
    named("type", "typealias_declaration associatedtype_declaration"),
    named("function", "function_declaration protocol_function_declaration"),
    declared("constructor", "init_declaration deinit_declaration", keyword("init|deinit"), maybe(field("body", BODY))),
    declared("method", "subscript_declaration", keyword("subscript"), SWIFT_COMPUTED),
    declared("member", "simple_identifier", partOf(kinds("enum_entry")), { follows: { regex: "^(?:case|,)$" } }, NAME),
    skippedIfLocal(
      declared(
        "property",
        "pattern",
        partOf(kinds("property_declaration protocol_property_declaration"), SWIFT_COMPUTED),
        field("bound_identifier", NAME)
      )
    )
  ],
  isLocal: within("statements", "class_body"),
  comments: "comment multiline_comment",
  strings: "multi_line_string_literal raw_string_literal",
  decorators: { rule: kinds("attribute"), start: /^@/ },
  commentSyntax: SLASH_COMMENT,
  closed: "class_body enum_class_body protocol_body function_body computed_property",
  blocks: "brackets",
  overloading: true
}

const RUBY_METHOD = "method singleton_method"

const ruby: Language = {
  declarations: [
    named("module", "module"),
    named("class", "class"),
    named("method", RUBY_METHOD),
    declared("constant", "assignment", field("left", kinds("constant"), NAME))
  ],
  // As in `private def total`.
  wrappers: all(kinds("call"), holds(field("arguments", child(kinds(RUBY_METHOD))))),
  continuations: "heredoc_body",
  // A Sorbet signature belongs to the method below it, as a decorator does.
  decorators: { rule: all(kinds("call"), { regex: String.raw`^sig\s*(?:\(.*\)\s*)?(?:\{|do\b)` }), start: /^sig\b/ },
  faults: all(kinds("identifier"), { regex: "^end$" }, parent(kinds("program body_statement"))),
  comments: "comment",
  strings: "string heredoc_body",
  commentSyntax: /^(?:#.*|=begin\b[^]*?\n=end\b.*)/,
  endOfCode: /^__END__$/m,
  closed: "method singleton_method class module do_block if",
  blocks: "end"
}

const php: Language = {
  declarations: [
    declared("namespace", "namespace_definition", field("name", NAME), field("body", BODY)),
    named("class", "class_declaration"),
    named("interface", "interface_declaration"),
    named("trait", "trait_declaration"),
    named("enum", "enum_declaration"),
    named("function", "function_definition"),
    named("method", "method_declaration"),
    named("member", "enum_case"),
    named("field", "property_element", partOf(kinds("property_declaration"))),
    declared("constant", "const_element", child(kinds("name"), NAME), partOf(kinds("const_declaration")))
  ],
  comments: "comment",
  strings: "string encapsed_string heredoc nowdoc",
  decorators: { rule: kinds("attribute_group"), start: /^#\[/ },
  commentSyntax: /^(?:(?:\/\/|#(?!\[)).*|\/\*[^]*?\*\/)/,
  methodsNeedType: true,
  sigil: "$",
  endOfCode: /^\?>(?=\s*$(?![^]))/m,
  preamble: /^<\?php\b|(?<=^|^<\?php .*)(?:declare\(.*?\)|namespace [\w\\]+);/gm,
  closed: "compound_statement declaration_list enum_declaration_list",
  blocks: "brackets"
}

export const LANGUAGES: Readonly<Partial<Record<Grammar, Language>>> = {
  javascript,
  typescript,
  tsx: typescript,
  python,
  go,
  rust,
  java,
  c,
  cpp,
  csharp,
  kotlin,
  swift,
  ruby,
  php
}
