/** What each use of a function does with it in TypeScript and JavaScript. */
import * as Effect from "effect/Effect"
import * as ts from "typescript/ast"
import { SymbolFlags } from "typescript/async"
import type { Answer, Code } from "../../code/code.ts"
import { occurrencesOf } from "../../code/names.ts"
import type { Declaration, Named, Reading, Role, Signatures, Site } from "../../code/signatures.ts"
import { groupBy } from "../../model/group.ts"
import { namelessConstructions } from "./constructions.ts"
import { isScript } from "./files.ts"
import { LIST_STYLE } from "./imports.ts"
import { exportKeyOf } from "./indirect-uses.ts"
import { withTree } from "./module.ts"
import { ancestorsOf, isClass, isText } from "./occurrences.ts"
import { ownersOf } from "./owners.ts"
import { bodyOf, type Callable, callOf, declarationOf, isWrapper, parameterOf, unwrapped } from "./parameters.ts"
import { namesIn, VALUE } from "./references.ts"
import type { Asking } from "./uses.ts"

const { SyntaxKind: Kind } = ts

const isLiteralFunction = (node: ts.Node): node is ts.ArrowFunction | ts.FunctionExpression =>
  ts.isArrowFunction(node) || ts.isFunctionExpression(node)

const functionTypesIn = (type: ts.Node): Array<ts.Node> =>
  ts.isParenthesizedTypeNode(type)
    ? functionTypesIn(type.type)
    : ts.isUnionTypeNode(type)
      ? type.types.flatMap((one) => (/^(?:undefined|null)$/.test(one.getText()) ? [] : functionTypesIn(one)))
      : ts.isTypeLiteralNode(type)
        ? type.members.filter((member) => !ts.isPropertySignatureDeclaration(member))
        : [type]

/** The expression that ends in a name, such as `cart.total` or `cart["total"]`. */
const accessOf = (name: ts.Node): ts.Node => {
  const { parent } = name
  const isMember =
    (ts.isPropertyAccessExpression(parent) && parent.name === name) ||
    (ts.isElementAccessExpression(parent) && parent.argumentExpression === name && isText(name))
  return isMember ? parent : name
}

const isAssignment = (node: ts.Node): node is ts.BinaryExpression =>
  ts.isBinaryExpression(node) && ts.isAssignmentOperator(node.operatorToken.kind)

/** What a declaring name is given: its functions and function types, and whatever else fixes its type or value. */
const declaredBy = (
  name: ts.Node
): { readonly functions: Array<Callable>; readonly others: Array<ts.Node> } | undefined => {
  const access = accessOf(name)
  const { parent } = access
  const isNamed = "name" in parent && parent.name === name
  const isKeyword = name.kind === Kind.ConstructorKeyword || name.kind === Kind.DefaultKeyword
  if ((isNamed || isKeyword) && ts.isFunctionLike(parent) && !ts.isJSDocSignature(parent)) {
    if (ts.isAccessorDeclaration(parent)) return { functions: [], others: [name] }
    const holder = parent.parent
    const isHeld =
      ts.isVariableDeclaration(holder) ||
      ts.isPropertyAssignment(holder) ||
      ts.isPropertyDeclaration(holder) ||
      isAssignment(holder)
    return { functions: [parent], others: ts.isFunctionExpression(parent) && !isHeld ? [name] : [] }
  }
  const holds =
    ts.isVariableDeclaration(parent) ||
    ts.isPropertyDeclaration(parent) ||
    ts.isPropertySignatureDeclaration(parent) ||
    ts.isPropertyAssignment(parent) ||
    ts.isParameterDeclaration(parent)
  const isAssigned = isAssignment(parent) && parent.left === access
  const isDefault = isKeyword && ts.isExportAssignment(parent)
  if (!(isNamed && holds) && !isAssigned && !isDefault) return undefined
  const value = isAssigned ? parent.right : isDefault ? parent.expression : holds ? parent.initializer : undefined
  const type = holds && parent.type && parent.type.pos >= name.end ? parent.type : undefined
  const casts = value
    ? [value, ...ancestorsOf(unwrapped(value))].slice(0, ancestorsOf(unwrapped(value)).indexOf(value) + 2)
    : []
  const types = [
    type,
    ...new Set(
      casts.map((one) => (ts.isAssertionExpression(one) || ts.isSatisfiesExpression(one) ? one.type : undefined))
    )
  ]
  const parts = [...(value ? [unwrapped(value)] : []), ...types.flatMap((one) => (one ? functionTypesIn(one) : []))]
  const isFunction = (one: ts.Node): one is Callable =>
    isLiteralFunction(one) || ts.isFunctionTypeNode(one) || ts.isCallSignatureDeclaration(one)
  return {
    functions: parts.filter(isFunction),
    others: parts.filter((one) => !isFunction(one) && !isClass(one) && !/^(?:undefined|null)$/.test(one.getText()))
  }
}

/** Whether an expression is a module that is loaded where it stands, or one of its exports. */
const isImported = (value: ts.Node): boolean => {
  const node = unwrapped(value)
  if (ts.isAwaitExpression(node) || ts.isPropertyAccessExpression(node)) return isImported(node.expression)
  return ts.isCallExpression(node) && /^(?:require|import)$/.test(node.expression.getText())
}

const isModuleExports = (node: ts.Node): boolean => /^module\s*\.\s*exports$/.test(node.getText())

const isExportedByAssignment = (value: ts.Node): boolean =>
  isAssignment(value.parent) && value.parent.right === value && isModuleExports(value.parent.left)

/** Whether an expression is only tested, so that nothing can call its value. */
const isTested = (node: ts.Node): boolean => {
  const { parent } = node
  if (isWrapper(parent)) return isTested(parent)
  if (ts.isBinaryExpression(parent)) {
    const operator = parent.operatorToken.getText()
    if (operator === "&&" && parent.left === node) return true
    return /^(?:&&|\|\|)$/.test(operator) ? isTested(parent) : /^(?:[!=]==?|instanceof|in)$/.test(operator)
  }
  return (
    ts.isTypeOfExpression(parent) ||
    ts.isPrefixUnaryExpression(parent) ||
    ts.isIfStatement(parent) ||
    ts.isWhileStatement(parent) ||
    ts.isDeleteExpression(parent) ||
    (ts.isConditionalExpression(parent) && parent.condition === node)
  )
}

/** Whether a name is only passed on by an import or an export, or stands in a type. */
const isOnlyNamed = (name: ts.Node, value: ts.Node): boolean => {
  const { parent } = value
  if (ts.isBindingElement(parent)) {
    const owner = parent.parent.parent
    return (
      ts.isVariableDeclaration(owner) && /^(?:require|await\s+import)\s*\(/.test(owner.initializer?.getText() ?? "")
    )
  }
  if (ts.isShorthandPropertyAssignment(parent)) return isExportedByAssignment(parent.parent)
  const [around] = ancestorsOf(name).filter((one) => !ts.isQualifiedName(one) && !ts.isPropertyAccessExpression(one))
  return (
    ts.isImportSpecifier(parent) ||
    ts.isExportSpecifier(parent) ||
    ts.isImportClause(parent) ||
    ts.isImportEqualsDeclaration(parent) ||
    (value === name &&
      (ts.isExportAssignment(parent) || isExportedByAssignment(name) || exportKeyOf(name) !== undefined)) ||
    (around !== undefined &&
      (ts.isHeritageClause(around.parent) || (ts.isTypeNode(around) && !ts.isExpressionWithTypeArguments(around)))) ||
    ancestorsOf(name).some(ts.isJSDoc) ||
    ("name" in parent &&
      parent.name === name &&
      (isClass(parent) ||
        ts.isInterfaceDeclaration(parent) ||
        ts.isModuleDeclaration(parent) ||
        ts.isTypeAliasDeclaration(parent)))
  )
}

/** Whether a class is the base of one that inherits its constructor, and has no name by which to find its calls. */
const hasNamelessHeir = (base: ts.Node): boolean => {
  const heir = ts.isExpressionWithTypeArguments(base.parent) ? base.parent.parent.parent : undefined
  const isLoose = heir && ts.isClassExpression(heir) && !ts.isVariableDeclaration(heir.parent)
  return isLoose === true && !heir.members.some(ts.isConstructorDeclaration)
}

/** The assertions of the common test libraries that take a class only for `instanceof`. */
const ASSERTING = /\.(?:toBeInstanceOf|toThrow(?:Error)?|instance[Oo]f)$|^(?:expect\.any|assert\.(?:throws|rejects))$/

const tokenAt = (source: ts.SourceFile, start: number): ts.Node | undefined => {
  const token = ts.getTokenAtPosition(source, start)
  return token.getStart() === start ||
    (token.getStart() === start - 1 && (isText(token) || ts.isPrivateIdentifier(token)))
    ? token
    : undefined
}

const rolesOf = (source: ts.SourceFile, place: Named, isConstructor: boolean): Array<Role> => {
  const { file, start } = place
  const only = (kind: "name" | "value"): Array<Role> => [{ kind, file, start }]
  const name = tokenAt(source, start)
  if (name === undefined || name.end > place.end + 1 || ts.isSourceFile(name)) return only("value")
  const holder =
    ts.isVariableDeclaration(name.parent) && name.parent.name === name ? name.parent.initializer : name.parent
  if (isConstructor && holder && isClass(holder)) return [{ kind: "name", file, start, isClass: true }]
  const declared = declaredBy(name)
  if (declared) {
    const { functions, others } = declared
    if (functions.length > 0) return functions.map((node) => declarationOf(file, name, start, node, others))
    const isPassedOn = (one: ts.Node): boolean => isImported(one) || (ts.isIdentifier(one) && exportKeyOf(one) === name)
    return only(others.every(isPassedOn) ? "name" : "value")
  }
  const access = accessOf(name)
  let value = access
  while (isWrapper(value.parent)) value = value.parent
  const { parent } = value
  const isSuper =
    (ts.isPropertyAccessExpression(access) || ts.isElementAccessExpression(access)) &&
    access.expression.kind === Kind.SuperKeyword
  if ((ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression === value)
    return [callOf(place, parent, 0, isSuper)]
  if (ts.isPropertyAccessExpression(parent) && parent.expression === value) {
    const call = parent.parent
    if (parent.name.text === "call" && ts.isCallExpression(call) && call.expression === parent && !isConstructor)
      return [callOf(place, call, 1, isSuper || /\.prototype\./.test(access.getText()))]
    const leaks = isConstructor ? /^bind$/ : /^(?:call|apply|bind|length)$/
    return only(leaks.test(parent.name.text) ? "value" : "name")
  }
  if (isConstructor && ts.isCallExpression(parent) && ASSERTING.test(parent.expression.getText())) return only("name")
  if (isConstructor && hasNamelessHeir(value)) return only("value")
  return only(isOnlyNamed(name, value) || isTested(value) ? "name" : "value")
}

const sitesIn = (source: ts.SourceFile, places: ReadonlyArray<Named>, isConstructor: boolean): Array<Site> =>
  places.flatMap((place) =>
    rolesOf(source, place, isConstructor).map((role) => ({
      ...place,
      ...role,
      end: role.start + place.end - place.start
    }))
  )

const defaultsIn = (pattern: ts.Node | undefined): Array<ts.Node | undefined> =>
  pattern && (ts.isObjectBindingPattern(pattern) || ts.isArrayBindingPattern(pattern))
    ? pattern.elements.flatMap((one) => (ts.isBindingElement(one) ? [one.initializer, ...defaultsIn(one.name)] : []))
    : []

const callableAt = (source: ts.SourceFile, { start, whole }: Declaration): Callable | undefined => {
  const name = tokenAt(source, start)
  return name && declaredBy(name)?.functions.find((node) => node.end === whole.end)
}

/** Whether the `eval` at `start` is called with code that may read a variable. */
const mayEvaluate = (source: ts.SourceFile, start: number, name: string): boolean => {
  const call = tokenAt(source, start)?.parent
  const code = call && ts.isCallExpression(call) ? call.arguments[0] : undefined
  return code !== undefined && (!isText(code) || occurrencesOf(name, code.text, "typescript").length > 0)
}

/** The names of Node's own, which a project without its types does not declare. */
const isOfRuntime = (name: string): boolean =>
  name in globalThis || /^(?:require|module|exports|__dirname|__filename)$/.test(name)

export const signaturesOf = (
  code: Pick<Code, "project" | "files" | "uses">,
  ask: Asking["ask"]
): Signatures<Effect.Error<Answer<never>>> => {
  const { project } = code
  const inText = <A>(file: string, text: string, read: (source: ts.SourceFile) => A): Answer<A> =>
    ask(({ api }) => withTree(api, project.absolute(file), text, read))
  const inFile = <A>(file: string, read: (source: ts.SourceFile) => A): Answer<A> =>
    inText(file, project.read(file) ?? "", read)

  const isDeclared = (file: string, name: string, offset: number): Answer<boolean> =>
    ask(async (view) => {
      const [owner] = await ownersOf(view, file, 1)
      const source = await owner?.program.program.getSourceFile(owner.path)
      if (!owner || !source || isOfRuntime(name)) return true
      const meaning = SymbolFlags.Value | SymbolFlags.Alias
      return (
        (await owner.program.checker.resolveName(name, meaning, ts.getTokenAtPosition(source, offset))) !== undefined
      )
    })

  const readings = Effect.fnUntraced(function* (declaration: Declaration, name: string) {
    const { file, whole, parameters } = declaration
    if (!project.read(file)?.slice(whole.start, whole.end).includes(name)) return []
    const { starts, evals, isProperty } = yield* inFile(file, (source) => {
      const node = callableAt(source, declaration)
      const body = node && bodyOf(node)
      const own = node?.parameters.find((one) => one.name.getText() === name)
      const header = node?.parameters.flatMap((one) => [one.initializer, one.type, ...defaultsIn(one.name)]) ?? []
      const parts = [...header, node?.type, body].flatMap((one) => (one && one.pos >= whole.start ? one : []))
      const { uses, isHidden } = namesIn(source, parts)
      const free = uses.flatMap((use) => (use.name === name && use.meaning & VALUE ? use.start : []))
      const isLocal = body !== undefined && ts.isBlock(body) && isHidden(name, body.end - 1, VALUE)
      const locals = isLocal
        ? occurrencesOf(name, body.getText(), "typescript")
            .slice(0, 1)
            .map((at) => body.getStart() + at)
        : []
      const predicate = node?.type && ts.isTypePredicateNode(node.type) ? node.type.parameterName : undefined
      const tested = predicate?.getText() === name ? [predicate.getStart()] : []
      return {
        starts: [...locals, ...free, ...tested],
        evals: uses.filter((use) => use.name === "eval" && mayEvaluate(source, use.start, name)),
        isProperty: own !== undefined && ts.isParameterPropertyDeclaration(own, own.parent)
      }
    })
    const own = parameters.find((one) => one.name === name)
    if (own && isProperty) {
      const { uses } = yield* code.uses({ file, offset: own.start + own.prefix.length, name })
      return uses.flatMap((use): Array<Reading> => (use.kind === "use" ? [{ ...use, isUnbound: false }] : []))
    }
    const [first] = starts
    const isUnbound = !own && first !== undefined && !(yield* isDeclared(file, name, first))
    return [
      ...starts.map((start): Reading => ({ file, start, isUnbound })),
      ...evals.map(({ start }): Reading => ({ file, start, isUnbound, lookup: "likely" }))
    ]
  })

  const sites = Effect.fnUntraced(function* ({ isConstructor = false }: Declaration, uses: ReadonlyArray<Named>) {
    const isRead = (file: string): boolean => isScript(file) || /\.(?:vue|svelte|astro)$/.test(file)
    const found = yield* ask(({ api }) =>
      Promise.all(
        Array.from(
          groupBy(uses, ({ file }) => file),
          async ([file, places]): Promise<Array<Site>> =>
            isRead(file)
              ? withTree(api, project.absolute(file), project.read(file) ?? "", (source) =>
                  sitesIn(source, places, isConstructor)
                )
              : places.map((place) => ({ ...place, kind: "value" }))
        )
      )
    )
    return [...found.flat(), ...(isConstructor ? yield* namelessConstructions(code, ask, uses) : [])]
  })

  return {
    style: LIST_STYLE,
    hasKeywords: false,
    restEndsList: true,
    gap: "undefined",
    breaksValues: "added",
    matchesByShape: true,
    passOn: ({ passing, name }) => (passing === "rest" ? `...${name}` : name),
    declarationAt: ({ file, start }) =>
      inFile(file, (source) => {
        const roles = rolesOf(source, { file, start, end: Infinity, isUnsure: false }, false)
        return roles.find((role) => role.kind === "declaration")
      }),
    parameter: (text) =>
      inText("parameter.ts", `class C { constructor(${text}\n) {} }`, ({ statements: [owner] }) => {
        const [member] = owner && isClass(owner) ? owner.members : []
        const [node] = member && ts.isConstructorDeclaration(member) ? member.parameters : []
        const parameter = node?.getText() === text ? parameterOf(node) : undefined
        return parameter && (parameter.pattern ?? /^(?!this$)./.test(parameter.name)) && !/[:=]\s*$/.test(text)
          ? parameter
          : undefined
      }),
    isArgument: (text) =>
      inText("argument.tsx", `f(${text}\n)`, ({ statements: [statement] }) => {
        const call = statement && ts.isExpressionStatement(statement) ? statement.expression : undefined
        return call !== undefined && ts.isCallExpression(call) && text !== "" && call.arguments[0]?.getText() === text
      }),
    sites,
    readings
  }
}
