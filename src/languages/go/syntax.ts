/** What one Go file says: its package, what it imports and embeds, and the names that it declares and uses. */
import type { Answer } from "../../code/code.ts"
import { type Import, type Module, type Name, WHOLE } from "../../code/module.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { baseName } from "../../model/plan.ts"
import { childAt, type SyntaxNode, textWithout, withParser } from "../tree-sitter.ts"
import { findPackage, isTest, sourcesIn } from "./packages.ts"

export interface Syntax extends Module {
  readonly packageName: string
  /** What the file reads from each name, since the name that an import binds is known only from the package. */
  readonly selections: ReadonlyMap<string, ReadonlyArray<Name>>
  /** The names that it uses and declares nowhere, so that they may come from the other files of its package. */
  readonly freeNames: ReadonlySet<string>
}

const START = { start: 0, end: 0 }
const OWN_PACKAGE: Import = { form: "implicit", specifier: ".", ...START, statement: START, names: [] }

const DECLARING = /^(?:(?:var|const|type)_spec|type_alias|(?:function|\w*parameter)_declaration)$/
const ASSIGNING = /^(?:short_var_declaration|range_clause|receive_statement|type_switch_statement)$/

export const namesDeclaredBy = ({ type, children }: SyntaxNode): ReadonlyArray<SyntaxNode> => {
  if (DECLARING.test(type)) return children.filter(({ field }) => field === "name")
  return ASSIGNING.test(type)
    ? (children.find(({ field }) => field === "left" || field === "alias")?.children ?? [])
    : []
}

export const topLevelNames = (node: SyntaxNode): ReadonlyArray<SyntaxNode> =>
  /^(?:source_file|(?:var|const|type)_declaration|var_spec_list)$/.test(node.type)
    ? node.children.flatMap(topLevelNames)
    : namesDeclaredBy(node)

const importAt = (text: string, spec: SyntaxNode): Array<Import> => {
  const path = childAt(spec, "path")
  const name = childAt(spec, "name")
  if (path === undefined) return []
  const statement = { start: spec.start, end: spec.end }
  const place = { start: path.start + 1, end: path.end - 1 }
  const local = name && text.slice(name.start, name.end)
  const names = local === "." || local === "_" ? [] : [{ name: WHOLE, ...statement, local, members: [] }]
  return [
    {
      form: local === "." ? "star" : "import",
      specifier: text.slice(place.start, place.end),
      ...place,
      statement,
      names
    }
  ]
}

const embedsAt = (text: string, { start, end }: SyntaxNode): Array<Import> => {
  const list = /^\/\/go:embed[ \t](.*)/.exec(text.slice(start, end))?.[1] ?? ""
  return Array.from(list.matchAll(/"([^"]*)"|`([^`]*)`|\S+/g), ({ index, 0: whole, 1: quoted, 2: raw }) => {
    const specifier = quoted ?? raw ?? whole
    const at = start + "//go:embed ".length + index + (specifier === whole ? 0 : 1)
    return { form: "path", specifier, start: at, end: at + specifier.length, statement: { start, end }, names: [] }
  })
}

const readSyntax = (file: string, text: string, root: SyntaxNode): Syntax => {
  const textOf = (node: SyntaxNode | undefined): string => (node ? text.slice(node.start, node.end) : "")
  const nodes = [root]
  for (const { children } of nodes) for (const child of children) nodes.push(child)
  const ofType = (...types: ReadonlyArray<string>): Array<SyntaxNode> =>
    nodes.filter(({ type }) => types.includes(type))

  const declared = new Set(nodes.flatMap(namesDeclaredBy).map(textOf))
  // A key of a literal is usually the name of a field.
  const keys = new Set(ofType("keyed_element").map(({ children }) => children[0]?.start))
  const selections = ofType("selector_expression", "qualified_type").flatMap(({ children: [owner, member] }) =>
    member && owner?.children.length === 0
      ? { owner: textOf(owner), name: textOf(member), start: member.start, end: member.end }
      : []
  )
  const members = new Set(selections.map(({ start }) => start))
  const used = ofType("identifier", "type_identifier").filter(({ start }) => !keys.has(start) && !members.has(start))
  const bodies = root.children.flatMap((node) => childAt(node, "body") ?? []).map(({ start, end }) => ({ start, end }))
  const spelled = [
    ...ofType("import_spec").flatMap((spec) => importAt(text, spec)),
    ...ofType("comment").flatMap((comment) => embedsAt(text, comment))
  ]
  return {
    file,
    text,
    imports: [OWN_PACKAGE, ...spelled.sort((a, b) => a.start - b.start)],
    exports: new Set(
      topLevelNames(root)
        .map(textOf)
        .filter((name) => name !== "_" && name !== "init")
    ),
    isOpen: false,
    isGlobal: false,
    surface: () => textWithout(text, bodies),
    packageName: textOf(ofType("package_clause")[0]?.children.at(-1)),
    selections: groupBy(selections, ({ owner }) => owner),
    freeNames: new Set(used.map(textOf).filter((name) => !declared.has(name)))
  }
}

/** A file that is absent is empty. The result is kept for as long as that version of the file is. */
export type SyntaxOf = (project: Project, file: string) => Syntax

export const goSyntax: Answer<SyntaxOf> = withParser("go", (parse) =>
  perVersion((text, file) => readSyntax(file, text, parse(text)))
)

/** The name in the clauses of a folder's package. A program that generates code may stand beside it, under a tag. */
export const packageNameOf = (project: Project, syntaxOf: SyntaxOf, folder: string): string | undefined => {
  const files = sourcesIn(project, folder).filter((file) => !isTest(file))
  const file = files.find((one) => syntaxOf(project, one).packageName !== "main") ?? files[0]
  return file && syntaxOf(project, file).packageName
}

/** The name that an import without one binds. For a package from elsewhere it is guessed, as goimports does. */
export const importedNameOf = (project: Project, syntaxOf: SyntaxOf, importer: string, path: string): string => {
  const found = findPackage(project, importer, path)
  const declared = found.kind === "project" ? packageNameOf(project, syntaxOf, found.folder) : undefined
  return declared ?? baseName(path.replace(/\/v\d+$/, "")).replace(/^go-|[.-].*/g, "")
}
