/**
 * Where one declaration is meant. Text finds the candidates, and the checker says what each means. Two places mean the
 * same if they share a declaration, so unions, overrides and barrels are followed alike, and across programs.
 */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import type { NodeHandle } from "typescript/async"
import type { Answer, Code, Use, UseKind, Uses, UsesQuery } from "../../code/code.ts"
import { nameConflict } from "../../code/conflicts.ts"
import { isForeign } from "../../code/paths.ts"
import type { Problem } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import type { Range } from "../../text/offsets.ts"
import type { View } from "./compiler.ts"
import { isDoubtful, isOtherMemberInComponent, type Sought, unresolvedBaseOf } from "./doubts.ts"
import { isScript } from "./files.ts"
import { isPassedAround } from "./importers.ts"
import type { Meaning } from "./meaning.ts"
import { hasModifier } from "./module.ts"
import { ancestorsOf, isClass, type Occurrence, occurrencesIn, type ViewOf } from "./occurrences.ts"
import { ownersOf } from "./owners.ts"

export interface Asking {
  readonly code: Code
  readonly ask: <A>(question: (view: View, viewOf: ViewOf) => Promise<A>) => Answer<A>
  /** The source files that may hold a name. */
  readonly candidates: (name: string) => Answer<ReadonlyArray<string>>
}

/** Another member of the same name. Types match by shape, so it may have to be renamed too. */
export interface Lookalike {
  readonly declarations: ReadonlyArray<ts.Node>
  readonly uses: ReadonlyArray<Use>
}

export interface Found extends Omit<Uses, "conflicts"> {
  readonly isMember: boolean
  /** The sure uses. */
  readonly own: ReadonlyArray<Occurrence>
  readonly declarations: ReadonlyArray<ts.Node>
  readonly lookalikes: ReadonlyArray<Lookalike>
  /** The strings that are just the name. */
  readonly keys: ReadonlyArray<Use>
}

const keyOf = ({ path, index }: NodeHandle): string => `${index} ${path}`

/** A function from a meaning to all declarations that must share a name with its own, by what `all` mean. */
const linking = (all: ReadonlyArray<Occurrence>): ((first: Meaning) => Map<string, NodeHandle>) => {
  const holders = groupBy(
    all
      .flatMap(({ meanings }) => meanings)
      .flatMap((meaning) =>
        [...meaning.declarations, ...(meaning.follows ?? [])].map((one) => ({ key: keyOf(one), meaning }))
      ),
    ({ key }) => key
  )
  return (first) => {
    const found = new Map(first.declarations.map((one) => [keyOf(one), one]))
    for (const key of found.keys()) {
      for (const { meaning } of holders.get(key) ?? [])
        for (const one of meaning.declarations) found.set(keyOf(one), one)
    }
    return found
  }
}

const nodesOf = async (handles: Iterable<NodeHandle>): Promise<Array<ts.Node>> =>
  (await Promise.all(Array.from(handles, (one) => one.resolve()))).filter((node) => node !== undefined)

const declaresMember = (node: ts.Node): boolean =>
  ts.isClassElement(node) ||
  ts.isTypeElement(node) ||
  ts.isEnumMember(node) ||
  ts.isPropertyAssignment(node) ||
  ts.isBinaryExpression(node) ||
  ts.isParameterPropertyDeclaration(node, node.parent)

/** The node outside which a variable cannot be named. Nothing if another file can name it. */
const scopeOf = (declaration: ts.Node): ts.Node | undefined => {
  const source = declaration.getSourceFile()
  const around = [declaration, ...ancestorsOf(declaration)]
  const inner = around.find(
    (one) => ts.isBlock(one) || ts.isParameterDeclaration(one) || ts.isTypeParameterDeclaration(one)
  )
  if (inner) return inner.parent
  if (source.externalModuleIndicator === undefined || source.isDeclarationFile) return undefined
  const statement = around.find(({ parent }) => ts.isSourceFile(parent) || ts.isModuleBlock(parent))
  if (statement === undefined || ts.isModuleBlock(statement.parent) || ts.isExportDeclaration(statement))
    return undefined
  const isShared = ts.isImportDeclaration(statement)
    ? ts.isImportSpecifier(declaration) && !declaration.propertyName
    : hasModifier(statement, ts.SyntaxKind.ExportKeyword) || source.statements.some(ts.isExportAssignment)
  return isShared ? undefined : source
}

/** The part of its file that a name is confined to, with the comments above that. Nothing if it is not confined. */
const reachOf = async (
  start: Occurrence,
  first: Meaning,
  here: ReadonlyArray<Occurrence>
): Promise<Range | undefined> => {
  const node = start.token?.node
  if (node === undefined) return undefined
  const reached = linking(here)(first)
  const isMember = (one: Meaning): boolean =>
    one.isMember && one.declarations.some((handle) => reached.has(keyOf(handle)))
  const declarations = await nodesOf(reached.values())
  const scopes = declarations.map((one) => {
    if (ts.isPrivateIdentifier(node)) return ancestorsOf(one).find(isClass)
    const isHere = one.getSourceFile().fileName === node.getSourceFile().fileName
    return isHere && !here.some(({ meanings }) => meanings.some(isMember)) ? scopeOf(one) : undefined
  })
  if (scopes.length === 0 || !scopes.every((scope) => scope !== undefined)) return undefined
  // The comment of a function that is a variable's value stands above that variable.
  const commented = scopes.map((scope) =>
    ts.isVariableDeclaration(scope.parent ?? scope) ? scope.parent.parent.parent : scope
  )
  return { start: Math.min(...commented.map(({ pos }) => pos)), end: Math.max(...commented.map(({ end }) => end)) }
}

const isTag = ({ token }: Occurrence): boolean =>
  token !== undefined && (ts.isJsxOpeningElement(token.node.parent) || ts.isJsxSelfClosingElement(token.node.parent))

/** The members that the language looks up by name, with no use in the project to show for it. */
export const IMPLICIT =
  /^(?:toString|toJSON|valueOf|then|handleEvent|__proto__|(?:(?:dis)?connected|adopted|attributeChanged)Callback|observedAttributes|getDerivedStateFrom(?:Props|Error))$/

const problemsOf = async (
  name: string,
  newName: string,
  own: ReadonlyArray<Occurrence>,
  isMember: boolean
): Promise<Array<Problem>> => {
  if (/^[a-z]/.test(newName) && !/^[a-z]/.test(name) && own.some(isTag)) {
    return [
      nameConflict(`As a JSX tag, ${quoted(newName)} would be an HTML element. A component's name needs a capital.`)
    ]
  }
  if (!isMember) return []
  const implicit = [name, newName].find((one) => IMPLICIT.test(one))
  const base = (await Promise.all(own.map(unresolvedBaseOf))).find(Boolean)
  return [
    implicit && `The language or its library may look up ${quoted(implicit)} by name. Such uses were not checked.`,
    base &&
      `The base ${quoted(base.getText())} cannot be resolved, so whether this overrides its method was not checked.`
  ].flatMap((message) => (message ? { code: "NOT_CHECKED", message, hint: "Run the project's tests." } : []))
}

/** The classes of all occurrences. `asMember` are unsure too if the module that offers the name is used as a value. */
const classify = async (
  view: View,
  { name, newName }: UsesQuery,
  first: Meaning,
  all: ReadonlyArray<Occurrence>,
  isLocal: boolean
) => {
  const { project } = view
  const linked = linking(all)
  const renamed = linked(first)
  const declarations = await nodesOf(renamed.values())
  const fileOf = (node: ts.Node): string => project.realPath(project.fileAt(node.getSourceFile().fileName))
  const isMember = first.isMember || declarations.some(declaresMember)
  const sought: Sought = { name, isMember, includes: (one) => renamed.has(keyOf(one)), files: declarations.map(fileOf) }
  const isOurs = (meaning: Meaning): boolean => meaning.declarations.some(sought.includes)
  const useOf = ({ file, start, meanings }: Occurrence, kind: UseKind, meaning?: Meaning): Use => {
    const spell = meanings.every(isOurs) && kind === "use" ? undefined : meaning?.spell
    return { file, start, end: start + name.length, kind, respelled: newName && (spell?.(name, newName) ?? newName) }
  }

  const own = all.filter(({ meanings }) => meanings.some(isOurs))
  const uses = own.map((one) => useOf(one, "use", one.meanings.find(isOurs)))
  const asMember: Array<Use> = []
  const keys: Array<Use> = []
  const shapes = new Map<string, { readonly handles: Array<NodeHandle>; readonly uses: Array<Use> }>()
  const rest = all.filter(({ meanings }) => !meanings.some(isOurs))
  const doubted = await Promise.all(rest.map(async (one) => !isLocal && isDoubtful(view, one, sought)))
  for (const [at, one] of rest.entries()) {
    const member = one.meanings.find((meaning) => meaning.isMember)
    const lost = one.meanings.find(({ isUnresolved }) => isUnresolved)
    if (doubted[at] || (lost && !isMember && !isLocal)) uses.push(useOf(one, "unsure", lost ?? member))
    else if (member && !isLocal && member.declarations.length === 0) asMember.push(useOf(one, "unsure", member))
    else if (member && !isLocal) {
      const known = member.declarations.map((handle) => shapes.get(keyOf(handle))).find(Boolean)
      const shape = known ?? { handles: [...linked(member).values()], uses: [] }
      if (!known) for (const handle of shape.handles) shapes.set(keyOf(handle), shape)
      shape.uses.push(useOf(one, "unsure", member))
    } else if (one.otherwise === "unsure" && !isMember && isOtherMemberInComponent(project, one)) continue
    else if (one.otherwise) {
      uses.push(useOf(one, one.otherwise))
      if (one.token) keys.push(useOf(one, "unsure"))
    }
  }
  const others = await Promise.all(
    [...new Set(shapes.values())].map(async (shape) => ({
      declarations: await nodesOf(shape.handles),
      uses: shape.uses
    }))
  )
  const found: Found = {
    uses,
    foreign: [
      ...new Set([...sought.files.filter(isForeign), ...(first.isUnresolved ? ["a module that cannot be found"] : [])])
    ],
    moves: [],
    problems: newName === undefined ? [] : await problemsOf(name, newName, own, isMember),
    mayInherit: isMember,
    isLocal,
    isMember,
    own,
    declarations,
    lookalikes: others.filter((other) => !other.declarations.map(fileOf).some(isForeign)),
    keys
  }
  return { found, asMember }
}

export const NOTHING: Found = {
  uses: [],
  foreign: [],
  moves: [],
  problems: [],
  isMember: false,
  own: [],
  declarations: [],
  lookalikes: [],
  keys: []
}

/** The uses that are spelled as the name itself. */
export const findUses = Effect.fnUntraced(function* (
  { code, ask, candidates }: Asking,
  query: UsesQuery
): Effect.fn.Return<Found, Effect.Error<Answer<never>>> {
  const { file, offset, name } = query
  const start = yield* ask(async ({ project }, viewOf) => {
    const here = await occurrencesIn(viewOf, project, file, name)
    const at = here.find((one) => one.start === offset)
    const first = at?.meanings.find(({ declarations }) => declarations.length > 0)
    return at && first && { here, first, reach: await reachOf(at, first, here) }
  })
  if (start === undefined) return NOTHING
  const { here, first, reach } = start
  const others = reach ? [] : (yield* candidates(name)).filter((other) => other !== file)
  const { found, asMember } = yield* ask(async (view, viewOf) => {
    // Programs are loaded one at a time, and then asked together.
    for (const other of others.filter(isScript)) await ownersOf(view, other, 1)
    const elsewhere = await Promise.all(others.map((other) => occurrencesIn(viewOf, view.project, other, name)))
    const near = reach ? here.filter((one) => reach.start <= one.start && one.start < reach.end) : here
    return classify(view, query, first, [...near, ...elsewhere.flat()], reach !== undefined)
  })
  const mayBeMember =
    found.isMember ||
    (asMember.length + found.lookalikes.length > 0 &&
      (yield* isPassedAround(
        code,
        found.own.map((one) => one.file),
        name
      )))
  return mayBeMember ? { ...found, uses: [...found.uses, ...asMember] } : { ...found, lookalikes: [] }
})
