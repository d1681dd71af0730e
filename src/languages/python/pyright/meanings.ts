/** What an attribute or a keyword means, by the types that Pyright infers. */
import { type Declaration, type Evaluator, type ParseNode, pyright, type Type } from "./internals.ts"
import type { Meaning } from "./protocol.ts"

type Found = typeof Meaning.Type

const kindOf = (node: ParseNode | undefined): string | undefined =>
  node && pyright("ParseNodeTypeNameMap")[node.nodeType]

const definitionOf = (declaration: Declaration | undefined): Found["functions"] => {
  const offset = declaration?.node?.d.name?.start
  return declaration && offset !== undefined ? [{ file: declaration.uri.getFilePath(), offset }] : []
}

const declarationsAt = (evaluator: Evaluator, node: ParseNode): Array<Declaration> =>
  kindOf(node.d.member ?? node) === "Name"
    ? (evaluator.getDeclInfoForNameNode(node.d.member ?? node, false)?.decls ?? []).flatMap(
        (declaration) => evaluator.resolveAliasDeclaration(declaration, true) ?? []
      )
    : []

/** Each type that an expression may have. In another platform's branch a variable has that of its declaration. */
const typesOf = (evaluator: Evaluator, node: ParseNode | undefined): Array<Type> => {
  if (node === undefined) return []
  const inferred = evaluator.getType(node)
  const types = inferred
    ? [inferred]
    : declarationsAt(evaluator, node).flatMap((one) => evaluator.getTypeForDeclaration(one).type ?? [])
  const subtypes: Array<Type> = []
  for (const type of types)
    pyright("doForEachSubtype")(evaluator.makeTopLevelTypeVarsConcrete(type), (one) => subtypes.push(one))
  return subtypes
}

const declaring = (type: Type | undefined, name: string): Array<Type> =>
  type?.shared?.mro?.filter((base) => name === "" || base.shared?.fields?.has(name)) ?? []

const memberOf = (types: ReadonlyArray<Type>, name: string): Found => ({
  owners: types.map((type) => {
    const own = declaring(type, name)
    const ofMetaclass = pyright("isInstantiableClass")(type) ? declaring(type.shared?.effectiveMetaclass, name) : []
    return (own.length > 0 ? own : ofMetaclass).flatMap((owner) =>
      definitionOf(owner.shared?.declaration).map((at) => ({
        ...at,
        isProtocol: pyright("ClassType").isProtocolClass(owner)
      }))
    )
  }),
  modules: types.flatMap((type) => type.priv?.fileUri?.getFilePath() ?? []),
  functions: [],
  isUnbound: types.some((type) => pyright("isInstantiableClass")(type) && declaring(type, name).length > 0),
  isUnknown:
    types.length === 0 || types.some((type) => [type, ...(type.shared?.mro ?? [])].some(pyright("isAnyOrUnknown")))
})

/**
 * The declarations that a callee names, itself or through variables. Its type does not tell them all: a decorator may
 * hide a function, and a union keeps only one of two with the same signature.
 */
const namedBy = (evaluator: Evaluator, node: ParseNode | undefined, seen: Set<ParseNode>): Array<Declaration> => {
  if (node === undefined || seen.size === seen.add(node).size) return []
  const declarations = declarationsAt(evaluator, node)
  const choices =
    kindOf(node) === "BinaryOperation" ? [node.d.leftExpr, node.d.rightExpr] : [node.d.ifExpr, node.d.elseExpr]
  const values = [...choices, ...declarations.map(({ inferredTypeSource }) => inferredTypeSource)]
  return [...declarations, ...values.flatMap((value) => namedBy(evaluator, value, seen))]
}

/** These copy a record, and take its fields as keywords. */
const COPIERS = new Set<unknown>(["replace", "_replace", "__replace__", "evolve"])

const keywordOf = (evaluator: Evaluator, keyword: ParseNode, callee: ParseNode, name: string): Found => {
  const types = typesOf(evaluator, callee)
  const signatures = types.flatMap((type) =>
    pyright("isOverloaded")(type) ? pyright("OverloadedType").getOverloads(type) : type
  )
  const declarations = [
    ...signatures.flatMap((type) => type.shared?.declaration ?? []),
    ...namedBy(evaluator, callee, new Set()),
    // Pyright itself follows `functools.partial`.
    ...declarationsAt(evaluator, keyword).map(({ uri, node }) => ({ uri, node: node?.parent })),
    ...types.flatMap((type) =>
      (pyright("isInstantiableClass")(type) ? ["__init__", "__new__"] : ["__call__"]).flatMap(
        (method) => declaring(type, method)[0]?.shared?.fields?.get(method)?.getDeclarations() ?? []
      )
    )
  ]
  const isCopy = COPIERS.has((callee.d.member ?? callee).d.value)
  return {
    ...memberOf(isCopy ? typesOf(evaluator, callee.parent) : types.filter(pyright("isInstantiableClass")), name),
    functions: declarations.filter(({ node }) => kindOf(node) === "Function").flatMap(definitionOf),
    isUnknown: memberOf(isCopy ? [...types, ...typesOf(evaluator, callee.parent)] : types, name).isUnknown
  }
}

export const meaningOf = (evaluator: Evaluator, node: ParseNode | undefined, name: string): Found => {
  const parent = node?.parent
  if (node === undefined || parent === undefined || kindOf(node) !== "Name") return memberOf([], name)
  const kind = parent.d.name === node || parent.d.member === node ? kindOf(parent) : undefined
  const callee = parent.parent?.d.leftExpr
  if (kind === "MemberAccess") return memberOf(typesOf(evaluator, parent.d.leftExpr), name)
  if (kind === "PatternClassArgument") return memberOf(typesOf(evaluator, parent.parent?.d.className), name)
  if (kind === "Argument") return callee ? keywordOf(evaluator, node, callee, name) : memberOf([], name)
  if (kind === "Class") return memberOf([evaluator.getTypeOfClass(parent)?.classType ?? []].flat(), name)
  if (node.d.value === "type" && name !== "type" && parent.d.leftExpr === node)
    return memberOf(typesOf(evaluator, parent.d.args?.[0]?.d.valueExpr), name)
  return { ...memberOf([], name), modules: declarationsAt(evaluator, node).map(({ uri }) => uri.getFilePath()) }
}
