/** A Go file's `Scope`, with the layout of its import declarations. */
import type { Answer } from "../../code/code.ts"
import type { Module, Name } from "../../code/module.ts"
import { perVersion, type Project } from "../../code/project.ts"
import type { Binding, ImportSite, Reference, Scope } from "../../code/scope.ts"
import { groupBy } from "../../model/group.ts"
import { parentOf } from "../../model/plan.ts"
import { contains, outerFirst, type Range } from "../../text/offsets.ts"
import { childAt, type SyntaxNode, withParser } from "../tree-sitter.ts"
import { findPackage, sourcesIn } from "./packages.ts"
import { namesDeclaredBy, type SyntaxOf, topLevelNames } from "./syntax.ts"

export interface Declaration extends Range {
  /** The brackets around its specs, if it has them. */
  readonly list: Range | undefined
}

export interface Names {
  readonly declarations: ReadonlyArray<Declaration>
  readonly declared: ReadonlyArray<Name>
  /** A qualifier stands before a dot. A key of a literal may be the name of a field. */
  readonly uses: ReadonlyArray<Omit<Reference, "bindings"> & { readonly form: "qualifier" | "key" | "plain" }>
  readonly isHidden: Scope["isHidden"]
  readonly hasInit: boolean
}

const OPENS_SCOPE =
  /^(?:block|(?:if|for|\w+_switch)_statement|\w+_case|func_literal|(?:function|method)_declaration|function_type|method_elem|type_spec)$/
const ASSIGNMENT = /^(?:assignment|inc|dec)_statement$/

export const readNames = (text: string, root: SyntaxNode): Names => {
  const nameOf = ({ start, end }: Range): Name => ({ name: text.slice(start, end), start, end })
  const topLevel = new Set(topLevelNames(root))
  const declaring = new Set(topLevel)
  const written = new Set<SyntaxNode>()
  const locals: Array<Name> = []
  const uses: Array<Names["uses"][number]> = []
  const queue: Array<readonly [node: SyntaxNode, parent: SyntaxNode, scope: SyntaxNode, form: "key" | "plain"]> =
    root.children
      .filter(({ type }) => type !== "import_declaration" && type !== "package_clause")
      .map((node) => [node, root, root, "plain"])
  for (const [node, parent, scope, form] of queue) {
    const { type, children } = node
    const own = namesDeclaredBy(node).filter((name) => !topLevel.has(name))
    const value = childAt(node, "right") ?? childAt(node, "value")
    const assigns =
      /^(?:range_clause|receive_statement)$/.test(type) && !text.slice(node.start, value?.start).includes(":=")
    if (assigns || ASSIGNMENT.test(type))
      for (const target of childAt(node, "left")?.children ?? children) written.add(target)
    for (const name of assigns ? [] : own) {
      declaring.add(name)
      // A variable is not seen in its own value, nor a parameter in the types of its function.
      const isParameter = /^(?:variadic_)?parameter_declaration$/.test(type)
      const start = isParameter
        ? (childAt(scope, "body")?.start ?? scope.end)
        : type.startsWith("type_") && !value
          ? scope.start
          : (value ?? node).end
      locals.push({ name: nameOf(name).name, start, end: (type === "type_switch_statement" ? node : scope).end })
    }
    if (/^(?:(?:type|package)_)?identifier$/.test(type) && !declaring.has(node) && nameOf(node).name !== "_") {
      const isQualifier = type === "package_identifier" || parent.type === "selector_expression"
      const isMember = parent.type === "qualified_type" && !isQualifier
      const use = { ...nameOf(node), isType: false, isWrite: written.has(node), runsOnLoad: scope === root }
      if (!isMember) uses.push({ ...use, form: isQualifier ? "qualifier" : form })
    }
    for (const [at, child] of children.entries()) {
      const isKey = (type === "keyed_element" && at === 0) || (type === "literal_element" && form === "key")
      queue.push([child, node, OPENS_SCOPE.test(type) ? node : scope, isKey ? "key" : "plain"])
    }
  }
  const byName = groupBy(locals, ({ name }) => name)
  const isHidden = (name: string, at: number): boolean =>
    byName.get(name)?.some(({ start, end }) => start <= at && at < end) ?? false
  const declared = [...topLevel].map(nameOf)
  return {
    declarations: root.children
      .filter(({ type }) => type === "import_declaration")
      .map(({ start, end, children }) => {
        const list = children.find(({ type }) => type === "import_spec_list")
        return { start, end, list: list && { start: list.start, end: list.end } }
      }),
    declared: declared.filter(({ name }) => name !== "_" && name !== "init"),
    uses: uses.filter(({ name, start }) => !isHidden(name, start)),
    isHidden,
    hasInit: declared.some(({ name }) => name === "init")
  }
}

export const goNames: Answer<(project: Project, file: string) => Names> = withParser("go", (parse) =>
  perVersion((text) => readNames(text, parse(text)))
)

export const isStandard = (path: string): boolean => !/^[^/]*\./.test(path)

export const hasAlias = ({ from }: ImportSite): boolean => from.statement.start < from.start - 1

export const scopeOf = (project: Project, syntaxOf: SyntaxOf, module: Module, names: Names): Scope => {
  const { file, imports } = module
  const sites = imports
    .filter(({ form }) => form === "import" || form === "star")
    .map((from): ImportSite => ({ file, from, item: from.names[0], isType: false, nesting: undefined }))
  const qualifiers = new Set(names.uses.flatMap(({ name, form }) => (form === "qualifier" ? name : [])))
  const siblings = (): ReadonlyArray<string> => sourcesIn(project, parentOf(file))
  const unexplained = (): Array<string> =>
    [...qualifiers].filter(
      (name) =>
        !sites.some(({ item }) => item?.local === name) &&
        !siblings().some((other) => syntaxOf(project, other).exports.has(name))
    )
  const bindings = sites.flatMap((site): Array<Binding> => {
    const { specifier } = site.from
    const { start, end, local } = site.item ?? { start: 0, end: 0 }
    if (local === undefined) return []
    // The name of a package from elsewhere is only guessed from its path, so any qualifier that nothing explains may be it.
    const isGuess =
      !qualifiers.has(local) &&
      !hasAlias(site) &&
      !isStandard(specifier) &&
      findPackage(project, file, specifier).kind !== "project"
    const others = isGuess ? unexplained() : []
    const name =
      others.find((one) => specifier.slice(specifier.indexOf("/")).replaceAll("-", "").includes(one)) ?? local
    return [{ name, start, end, site, isKept: specifier === "C" || (name === local && others.length > 0) }]
  })
  const all = [...bindings, ...names.declared]
  const byName = groupBy<Binding, string>(all, ({ name }) => name)
  const references = names.uses.flatMap(({ form, ...use }): Array<Reference> => {
    const meant = byName.get(use.name)?.filter(({ site }) => !site || form === "qualifier") ?? []
    return form === "key" && meant.length === 0 ? [] : [{ ...use, bindings: meant }]
  })
  return {
    module,
    sites,
    bindings: all.sort(outerFirst),
    references: references.sort(outerFirst),
    stars: imports.filter(({ form }) => form === "star" || form === "implicit"),
    passesImportsOn: false,
    actsOnLoad: names.hasInit,
    isHidden: names.isHidden
  }
}

/** The declarations that hold imports, each with its own. */
export const declarationsOf = (
  { sites }: Scope,
  { declarations }: Names
): Array<Declaration & { readonly sites: ReadonlyArray<ImportSite> }> =>
  declarations.map((one) => ({ ...one, sites: sites.filter(({ from }) => contains(one, from)) }))
