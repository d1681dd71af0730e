/** The uses that the compiler does not tie to a declaration's name: its twin in a `.d.ts`, aliases and constructors' calls. */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import type { Answer, Use, UsesQuery } from "../../code/code.ts"
import { WHOLE } from "../../code/module.ts"
import { namesGivenTo } from "./importers.ts"
import { hasModifier } from "./module.ts"
import { ancestorsOf, isClass, type Occurrence, occurrencesIn } from "./occurrences.ts"
import { type Asking, findUses, type Found, NOTHING } from "./uses.ts"

const queryAt = (file: string, name: ts.Node): UsesQuery => ({ file, offset: name.getStart(), name: name.getText() })

/** Under what a name is its module's default export or all of its exports, if it is. */
const exportedAs = (node: ts.Node): string | undefined => {
  const { parent } = node
  if (ts.isExportAssignment(parent)) return parent.isExportEquals ? WHOLE : "default"
  if (ts.isExportSpecifier(parent)) return parent.name.text === "default" ? "default" : undefined
  if (ts.isBinaryExpression(parent)) return parent.left.getText() === "module.exports" ? WHOLE : undefined
  const isDeclared = "name" in parent && parent.name === node
  return isDeclared && hasModifier(parent, ts.SyntaxKind.DefaultKeyword) ? "default" : undefined
}

/** The name under which an assignment or an object literal makes a value one of CommonJS's exports. */
export const exportKeyOf = ({ parent }: ts.Node): ts.Node | undefined => {
  if (ts.isPropertyAssignment(parent)) return exportedAs(parent.parent) === WHOLE ? parent.name : undefined
  const target = ts.isBinaryExpression(parent) ? parent.left : parent
  return ts.isPropertyAccessExpression(target) &&
    target !== parent &&
    /^(?:module\.)?exports$/.test(target.expression.getText())
    ? target.name
    : undefined
}

/** A function expression may have two names: its own, and that of what it is given to. */
const otherNameOf = (name: ts.Node): ts.Node | undefined => {
  const { parent } = name
  if (ts.isFunctionExpression(parent)) {
    const holder = parent.parent
    const target = ts.isBinaryExpression(holder) ? holder.left : holder
    return ts.isPropertyAccessExpression(target) ||
      ts.isVariableDeclaration(target) ||
      ts.isPropertyAssignment(target) ||
      ts.isPropertyDeclaration(target)
      ? target.name
      : undefined
  }
  const holder = ts.isPropertyAccessExpression(parent) && parent.name === name ? parent.parent : parent
  const isGiven =
    ts.isVariableDeclaration(holder) || ts.isPropertyAssignment(holder) || ts.isPropertyDeclaration(holder)
  const value = isGiven ? holder.initializer : ts.isBinaryExpression(holder) ? holder.right : undefined
  return value && ts.isFunctionExpression(value) ? value.name : undefined
}

const aliasesOf = (
  { code }: Asking,
  { file, token }: Occurrence,
  isMember: boolean
): Answer<Array<UsesQuery | Use>> => {
  if (token === undefined) return Effect.succeed([])
  const exported = exportedAs(ts.isFunctionExpression(token.node.parent) ? token.node.parent : token.node)
  const key = exportKeyOf(token.node)
  const other = exported ? undefined : key && key !== token.node ? key : otherNameOf(token.node)
  if (other) return Effect.succeed([queryAt(file, other)])
  if (exported !== undefined) return namesGivenTo(code, file, exported)
  const item = token.node.parent
  const isItem = ts.isImportSpecifier(item) || ts.isExportSpecifier(item) || (!isMember && ts.isBindingElement(item))
  return Effect.succeed(isItem && item.propertyName === token.node && item.name ? [queryAt(file, item.name)] : [])
}

/** The dotted name that a token declares, if it does so outside any function. */
const declaredPathOf = (node: ts.Node): string | undefined => {
  const { parent } = node
  const around = ancestorsOf(parent)
  const declares =
    ts.isConstructorDeclaration(parent) ||
    ("name" in parent && parent.name === node && !ts.isPropertyAccessExpression(parent))
  if (!declares || around.some(ts.isFunctionLike) || ts.isImportSpecifier(parent)) return undefined
  return [node, ...around.filter(isClass).flatMap(({ name }) => name ?? [])].map((one) => one.getText()).join(".")
}

/** The same declaration in the file that declares a script's types, or the reverse. The compiler reads only one of them. */
const twinsOf = (
  { code, ask }: Asking,
  { file, node }: { readonly file: string; readonly node: ts.Node | undefined }
): Answer<Array<UsesQuery>> => {
  const twin = /\.d\.[cm]?ts$/.test(file)
    ? file.replace(/d\.([cm]?)ts$/, "$1js")
    : file.replace(/\.([cm]?)jsx?$/, ".d.$1ts")
  const path = node && twin !== file && code.project.files.has(twin) ? declaredPathOf(node) : undefined
  if (!node || path === undefined || !code.project.isOwn(twin)) return Effect.succeed([])
  return ask(async ({ project }, viewOf) =>
    (await occurrencesIn(viewOf, project, twin, node.getText())).flatMap((one) =>
      one.token && declaredPathOf(one.token.node) === path ? queryAt(twin, one.token.node) : []
    )
  )
}

/** The uses that a rename respells: those of the declaration, and those of its twin. */
export const findRenamed = Effect.fnUntraced(function* (
  asking: Asking,
  query: UsesQuery
): Effect.fn.Return<Found, Effect.Error<Answer<never>>> {
  const first = yield* findUses(asking, query)
  const uses = new Map(first.uses.map((use) => [`${use.start}:${use.file}`, use]))
  const isKnown = (file: string, start: number): boolean => uses.get(`${start}:${file}`)?.kind === "use"
  const all = [first]
  for (const { file, token } of first.own) {
    for (const twin of yield* twinsOf(asking, { file, node: token?.node })) {
      if (isKnown(twin.file, twin.offset)) continue
      const found = yield* findUses(asking, { ...query, ...twin })
      all.push(found)
      for (const use of found.uses) if (!isKnown(use.file, use.start)) uses.set(`${use.start}:${use.file}`, use)
    }
  }
  return {
    ...first,
    uses: [...uses.values()],
    own: all.flatMap(({ own }) => own),
    declarations: all.flatMap(({ declarations }) => declarations),
    foreign: all.flatMap(({ foreign }) => foreign),
    problems: all.flatMap(({ problems }) => problems)
  }
})

const throughAliases = Effect.fnUntraced(function* (asking: Asking, query: UsesQuery) {
  const first = yield* findUses(asking, query)
  const uses = new Map(first.uses.map((use) => [`${use.start}:${use.file}`, use]))
  const own = [...first.own]
  const isKnown = (file: string, start: number): boolean => uses.get(`${start}:${file}`)?.kind === "use"
  // The list grows as it is walked, since an alias may be passed on under another.
  for (const occurrence of own) {
    for (const alias of [
      ...(yield* aliasesOf(asking, occurrence, first.isMember)),
      ...(yield* twinsOf(asking, { file: occurrence.file, node: occurrence.token?.node }))
    ]) {
      if ("kind" in alias) uses.set(`${alias.start}:${alias.file}`, alias)
      if ("kind" in alias || isKnown(alias.file, alias.offset)) continue
      const found = yield* findUses(asking, alias)
      own.push(...found.own.filter(({ file, start }) => !isKnown(file, start)))
      for (const use of found.uses.filter(({ kind }) => kind === "use" || kind === "unsure")) {
        if (!isKnown(use.file, use.start)) uses.set(`${use.start}:${use.file}`, use)
      }
    }
  }
  return { ...first, uses: [...uses.values()], own }
})

const useAt = (file: string, node: ts.Node): Use => ({ file, start: node.getStart(), end: node.end, kind: "use" })

/** The callees of one kind of keyword in a class's own code: `super(…)`, or `new this(…)`. */
const keywordCalls = (owner: ts.Node, keyword: ts.SyntaxKind): Array<ts.Node> => {
  const found: Array<ts.Node> = []
  const visit = (node: ts.Node): void => {
    const isCall = keyword === ts.SyntaxKind.SuperKeyword ? ts.isCallExpression(node) : ts.isNewExpression(node)
    if (isCall && (ts.isCallExpression(node) || ts.isNewExpression(node)) && node.expression.kind === keyword)
      found.push(node.expression)
    if (!isClass(node)) node.forEachChild(visit)
  }
  owner.forEachChild(visit)
  return found
}

/** The calls that run a class's constructor: its own, those of heirs that inherit it, and the others' `super` calls. */
const constructionsOf: (
  asking: Asking,
  file: string,
  owner: ts.ClassDeclaration | ts.ClassExpression,
  seen: Set<string>,
  withClass: boolean
) => Answer<Array<Use>> = Effect.fnUntraced(function* (asking, file, owner, seen, withClass) {
  if (seen.size === seen.add(`${owner.pos}:${file}`).size) return []
  const name = ts.isVariableDeclaration(owner.parent) ? owner.parent.name : owner.name
  const isDefault = name === undefined && hasModifier(owner, ts.SyntaxKind.DefaultKeyword)
  const names = name ? [queryAt(file, name)] : isDefault ? yield* namesGivenTo(asking.code, file, "default") : []
  const uses = keywordCalls(owner, ts.SyntaxKind.ThisKeyword).map((node) => useAt(file, node))
  uses.push(...names.filter((one) => "kind" in one))
  const queries = names.filter((one) => "offset" in one)
  for (const found of yield* Effect.forEach(queries, (query) => throughAliases(asking, query))) {
    uses.push(...found.uses.filter(({ kind }) => kind === "unsure"))
    for (const { file: user, token } of found.own) {
      if (token === undefined) continue
      const { node } = token
      const callee = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node ? node.parent : node
      const { parent } = callee
      if (withClass || (ts.isNewExpression(parent) && parent.expression === callee)) uses.push(useAt(user, node))
      const clause = parent.parent
      if (
        !clause ||
        !ts.isHeritageClause(clause) ||
        clause.token !== ts.SyntaxKind.ExtendsKeyword ||
        !isClass(clause.parent)
      )
        continue
      const heir = clause.parent
      const calls = keywordCalls(heir, ts.SyntaxKind.SuperKeyword).map((one) => useAt(user, one))
      uses.push(
        ...(heir.members.some(ts.isConstructorDeclaration)
          ? calls
          : yield* constructionsOf(asking, user, heir, seen, withClass))
      )
    }
  }
  return uses
})

/** Every use of a declaration, for a caller that renames nothing. */
export const findEveryUse = Effect.fnUntraced(function* (
  asking: Asking,
  query: UsesQuery
): Effect.fn.Return<Found, Effect.Error<Answer<never>>> {
  const { file, offset, name, withClass = false } = query
  if (name === "default" && /\bexport\s+$/.test(asking.code.project.read(file)?.slice(0, offset) ?? "")) {
    const uses: Array<Use> = [{ file, start: offset, end: offset + name.length, kind: "use" }]
    for (const one of yield* namesGivenTo(asking.code, file, name)) {
      const found = "kind" in one ? [one] : (yield* throughAliases(asking, one)).uses
      uses.push(...found.filter(({ kind }) => kind === "use" || kind === "unsure"))
    }
    return { ...NOTHING, isLocal: true, uses }
  }
  if (name !== "constructor") return yield* throughAliases(asking, query)
  const keywords = (yield* asking.ask(({ project }, viewOf) => occurrencesIn(viewOf, project, file, name))).flatMap(
    ({ token }) => (token && ts.isConstructorDeclaration(token.node.parent) ? token.node : [])
  )
  const owner = keywords.find((keyword) => keyword.getStart() === offset)?.parent.parent
  if (owner === undefined || !isClass(owner)) return NOTHING
  const own = keywords.filter((keyword) => keyword.parent.parent === owner)
  const twins = own[0] ? yield* twinsOf(asking, { file, node: own[0] }) : []
  const declared = [
    ...own.map((keyword) => useAt(file, keyword)),
    ...twins.map((twin): Use => ({ file: twin.file, start: twin.offset, end: twin.offset + name.length, kind: "use" }))
  ]
  return {
    ...NOTHING,
    isLocal: true,
    uses: [...declared, ...(yield* constructionsOf(asking, file, owner, new Set(), withClass))]
  }
})
