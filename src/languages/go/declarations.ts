/** The statements of a Go file's top level. */
import * as Effect from "effect/Effect"
import type { DeclarationSyntax } from "../../code/code.ts"
import { perVersion, type Project } from "../../code/project.ts"
import type { Statement } from "../../code/top-level.ts"
import { invalidArgument, type Problem } from "../../model/diagnostic.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { aboveComments, indentBefore, insertion } from "../../text/layout.ts"
import { literalsOf } from "../../text/multiline-strings.ts"
import { nextLine } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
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

const treeOf = withParser("go", (parse) => perVersion((text) => parse(text)))

/** Takes specs out of a group, and puts them above it. A constant that depends on its place stays. */
const separate = (text: string, group: SyntaxNode, names: ReadonlySet<string>): Array<Span> => {
  const parts = group.children.flatMap((node) => (node.type.endsWith("_list") ? node.children : node))
  const specs = group.type.endsWith("_declaration") ? parts.filter(({ type }) => /_(?:spec|alias)$/.test(type)) : []
  const leaving = specs.filter((spec) =>
    topLevelNames(spec).some(({ start, end }) => names.has(text.slice(start, end)))
  )
  const dependsOnPlace = (spec: SyntaxNode): boolean =>
    spec.type === "const_spec" && (!childAt(spec, "value") || find(spec, "iota") !== undefined)
  const sharesLine = ({ start }: SyntaxNode): boolean => indentBefore(text, start) === undefined
  if (leaving.length === specs.length || specs.some(dependsOnPlace) || specs.some(sharesLine)) return []
  const keyword = group.type.replace("_declaration", "")
  const above = aboveComments(text, group.start, /^\/\//)
  return leaving.flatMap((spec) => {
    const [start, end] = [aboveComments(text, spec.start, /^\/\//), nextLine(text, spec.end)]
    const literals = literalsOf(text.slice(spec.start, end), "a.go").filter(({ isComment }) => !isComment)
    const code = text
      .slice(spec.start, end)
      .replace(/(?<=\n)\t/g, (tab, at: number) =>
        literals.some((literal) => literal.start < at && at < literal.end) ? tab : ""
      )
    const comments = text.slice(start, spec.start).replace(/^\t/gm, "")
    const ending = code.endsWith("\r\n") ? "\r\n" : "\n"
    return [
      insertion(above, `${comments}${keyword} ${code.replace(/^(\S+) {2,}/, "$1 ")}${ending}`),
      { start, end, text: "" }
    ]
  })
}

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
  read: (file) =>
    Effect.map(treeOf, (tree) => ({
      statements: tree(project, file).children.flatMap((node) =>
        node.type === "comment" ? [] : statementOf(project.read(file) ?? "", node)
      ),
      exports: []
    })),
  separate: (file, names) =>
    Effect.map(treeOf, (tree) =>
      tree(project, file).children.flatMap((node) => separate(project.read(file) ?? "", node, names))
    ),
  impliedBy: (text) => [
    ...(text.includes("//go:embed") ? ["embed"] : []),
    ...(text.includes("//go:linkname") ? ["unsafe"] : [])
  ],
  offer: () => Effect.succeed([]),
  withdraw: () => Effect.succeed([]),
  isGlobal: (_, name) => Effect.succeed(PREDECLARED.test(name)),
  isPublic: () => Effect.succeed(false),
  obstacle: (from, to) => Effect.map(goSyntax, (syntaxOf) => obstacle(project, syntaxOf, from, to)),
  sharesScope: true
})
