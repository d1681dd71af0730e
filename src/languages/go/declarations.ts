/** The statements of a Go file's top level. */
import * as Effect from "effect/Effect"
import type { DeclarationSyntax } from "../../code/code.ts"
import { perVersion, type Project } from "../../code/project.ts"
import type { Statement } from "../../code/top-level.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { childAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import { isTest } from "./packages.ts"
import { goSyntax, type SyntaxOf, topLevelNames } from "./syntax.ts"

const find = (node: SyntaxNode | undefined, type: string): SyntaxNode | undefined => {
  const nodes = node ? [node] : []
  for (const one of nodes) {
    if (one.type === type) return one
    if (one.type !== "func_literal") for (const child of one.children) nodes.push(child)
  }
  return undefined
}

const statementOf = (text: string, node: SyntaxNode): Statement => {
  const { type, start, end } = node
  const textOf = (part: SyntaxNode | undefined): string => (part ? text.slice(part.start, part.end) : "")
  const owner = find(childAt(node, "receiver"), "type_identifier")
  const declares = owner ? [`${textOf(owner)}.${textOf(childAt(node, "name"))}`] : topLevelNames(node).map(textOf)
  const isMutable = type === "var_declaration"
  const kind = type === "package_clause" ? "preamble" : type === "import_declaration" ? "import" : "declaration"
  return { start, end, kind, declares, isMutable, runsCode: isMutable && !!find(node, "call_expression") }
}

const statementsOf = withParser("go", (parse) =>
  perVersion((text) => parse(text).children.flatMap((node) => (node.type === "comment" ? [] : statementOf(text, node))))
)

const PREDECLARED =
  /^(?:any|append|bool|byte|cap|clear|close|comparable|complex\d*|copy|delete|error|float(?:32|64)|imag|u?int(?:\d*|ptr)|len|make|max|min|new|panic|print(?:ln)?|real|recover|rune|string)$/

const SYSTEMS =
  "aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|windows|zos"
const PROCESSORS = "386|amd64|arm|arm64|loong64|mips(?:64)?(?:le)?|ppc64(?:le)?|riscv64|s390x|wasm"
const PLATFORM = new RegExp(`(?:_(?:${SYSTEMS}))?(?:_(?:${PROCESSORS}))?(?:_test)?\\.go$`)

/** What a file's name says of when it is built. */
const constraintOf = (file: string): string => PLATFORM.exec(baseName(file))?.[0] ?? ""

const obstacle = (project: Project, syntaxOf: SyntaxOf, from: string, to: string): Problem | undefined => {
  const [source, target] = [syntaxOf(project, from), syntaxOf(project, to)]
  const textualWay = "Or move the text with replace and move_to."
  if (parentOf(from) !== parentOf(to) || (target.packageName || source.packageName) !== source.packageName) {
    return invalidArgument("Go declarations move only within their package.", `Name a file of that. ${textualWay}`)
  }
  if (constraintOf(from) !== constraintOf(to)) {
    const what = isTest(from) === isTest(to) ? "the platforms that they are built for" : "whether they are tests"
    return invalidArgument(`The files' names differ in ${what}.`, `End to in ${constraintOf(from)}. ${textualWay}`)
  }
  const usesC = source.imports.some(({ specifier }) => specifier === "C")
  return usesC ? invalidArgument("What cgo declares stays in its file.", "Use replace with move_to.") : undefined
}

export const goDeclarations = (project: Project): DeclarationSyntax => ({
  read: (file) => Effect.map(statementsOf, (read) => ({ statements: read(project, file), exports: [] })),
  offer: () => Effect.succeed([]),
  withdraw: () => Effect.succeed([]),
  isGlobal: (_, name) => Effect.succeed(PREDECLARED.test(name)),
  isPublic: () => Effect.succeed(false),
  obstacle: (from, to) => Effect.map(goSyntax, (syntaxOf) => obstacle(project, syntaxOf, from, to)),
  sharesScope: true
})
