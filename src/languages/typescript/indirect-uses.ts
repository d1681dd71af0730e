/** The uses that do not spell a declaration's name, and so stay as they are in a rename: aliases and constructors' calls. */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import type { Answer, Use, UsesQuery } from "../../code/code.ts"
import { WHOLE } from "../../code/module.ts"
import { namesGivenTo } from "./importers.ts"
import { hasModifier } from "./module.ts"
import { isClass, type Occurrence, occurrencesIn } from "./occurrences.ts"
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

const aliasesOf = ({ code }: Asking, { file, token }: Occurrence, isMember: boolean): Answer<Array<UsesQuery>> => {
  if (token === undefined) return Effect.succeed([])
  const exported = exportedAs(token.node)
  if (exported !== undefined) return namesGivenTo(code, file, exported)
  const item = token.node.parent
  const isItem = ts.isImportSpecifier(item) || ts.isExportSpecifier(item) || (!isMember && ts.isBindingElement(item))
  return Effect.succeed(isItem && item.propertyName === token.node && item.name ? [queryAt(file, item.name)] : [])
}

const throughAliases = Effect.fnUntraced(function* (asking: Asking, query: UsesQuery) {
  const first = yield* findUses(asking, query)
  const uses = new Map(first.uses.map((use) => [`${use.start}:${use.file}`, use]))
  const own = [...first.own]
  const isKnown = (file: string, start: number): boolean => uses.get(`${start}:${file}`)?.kind === "use"
  // The list grows as it is walked, since an alias may be passed on under another.
  for (const occurrence of own) {
    for (const alias of yield* aliasesOf(asking, occurrence, first.isMember)) {
      if (isKnown(alias.file, alias.offset)) continue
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
  seen: Set<string>
) => Answer<Array<Use>> = Effect.fnUntraced(function* (asking, file, owner, seen) {
  if (seen.size === seen.add(`${owner.pos}:${file}`).size) return []
  const name = ts.isVariableDeclaration(owner.parent) ? owner.parent.name : owner.name
  const isDefault = name === undefined && hasModifier(owner, ts.SyntaxKind.DefaultKeyword)
  const names = name ? [queryAt(file, name)] : isDefault ? yield* namesGivenTo(asking.code, file, "default") : []
  const uses = keywordCalls(owner, ts.SyntaxKind.ThisKeyword).map((node) => useAt(file, node))
  for (const found of yield* Effect.forEach(names, (query) => throughAliases(asking, query))) {
    uses.push(...found.uses.filter(({ kind }) => kind === "unsure"))
    for (const { file: user, token } of found.own) {
      if (token === undefined) continue
      const { node } = token
      const callee = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node ? node.parent : node
      const { parent } = callee
      if (ts.isNewExpression(parent) && parent.expression === callee) uses.push(useAt(user, node))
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
        ...(heir.members.some(ts.isConstructorDeclaration) ? calls : yield* constructionsOf(asking, user, heir, seen))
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
  const { file, offset, name } = query
  if (name !== "constructor") return yield* throughAliases(asking, query)
  const keywords = (yield* asking.ask(({ project }, viewOf) => occurrencesIn(viewOf, project, file, name))).flatMap(
    ({ token }) => (token && ts.isConstructorDeclaration(token.node.parent) ? token.node : [])
  )
  const owner = keywords.find((keyword) => keyword.getStart() === offset)?.parent.parent
  if (owner === undefined || !isClass(owner)) return NOTHING
  const declared = keywords.filter((keyword) => keyword.parent.parent === owner).map((keyword) => useAt(file, keyword))
  return { ...NOTHING, isLocal: true, uses: [...declared, ...(yield* constructionsOf(asking, file, owner, new Set()))] }
})
