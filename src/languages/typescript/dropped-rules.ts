/** Where TypeScript 5 would reject what 7 accepts, and the reverse. Such code gets no verdict if it is new. */
import * as ts from "typescript/ast"
import { type Diagnostic, TypeFlags } from "typescript/async"
import type { CodeError } from "../../code/code.ts"
import { isRelative } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import type { Program } from "./compiler.ts"
import type { DroppedRules } from "./defaults.ts"
import { isIndex } from "./files.ts"

/** Without `esModuleInterop`, what `import * as` gives may be called. */
const isOnlyForInterop = ({ relatedInformation = [] }: Diagnostic): boolean =>
  relatedInformation.some(({ code }) => code === 7038)

/** Whether the project's TypeScript accepts the code of which the bundled one complains. */
export const isAccepted = (diagnostic: Diagnostic, { lacksInterop, laterErrors }: DroppedRules): boolean =>
  laterErrors.includes(diagnostic.code) || (lacksInterop && isOnlyForInterop(diagnostic))

const iteratedBy = (node: ts.Node): ts.Node | undefined => {
  if (ts.isForOfStatement(node) || ts.isSpreadElement(node)) return node.expression
  return ts.isVariableDeclaration(node) && ts.isArrayBindingPattern(node.name) ? node.initializer : undefined
}

const needsEs2015 = async ({ checker, program }: Program, node: ts.Node): Promise<boolean> => {
  if (ts.isPrivateIdentifier(node)) return true
  if (ts.isRegularExpressionLiteral(node)) return /\/[gim]*[uy]\w*$/.test(node.text)
  const iterated = iteratedBy(node)
  if (iterated === undefined || "downlevelIteration" in program.getCompilerOptions()) return false
  const type = await checker.getTypeAtLocation(iterated)
  const isString = (type.flags & TypeFlags.StringLike) !== 0 && ts.isForOfStatement(node)
  return !isString && !(await checker.isArrayLikeType(type))
}

const needsInterop = async ({ checker }: Program, node: ts.Node): Promise<boolean> => {
  if (!ts.isImportDeclaration(node) || node.importClause?.name === undefined) return false
  const module = await checker.getSymbolAtLocation(node.moduleSpecifier)
  return module !== undefined && (await checker.getMemberInModuleExports(module, "default")) === undefined
}

const needsDomIterable = async ({ checker }: Program, node: ts.Node): Promise<boolean> => {
  const iterated = iteratedBy(node)
  const symbol = iterated && (await (await checker.getTypeAtLocation(iterated)).getSymbol())
  return symbol?.declarations.some(({ path }) => path.endsWith("/lib.dom.d.ts")) ?? false
}

const needsNodeResolution = async ({ checker }: Program, node: ts.Node): Promise<boolean> => {
  const specifier = ts.isImportDeclaration(node) || ts.isExportDeclaration(node) ? node.moduleSpecifier : undefined
  if (specifier === undefined || !ts.isStringLiteral(specifier)) return false
  const declarations = (await checker.getSymbolAtLocation(specifier))?.declarations ?? []
  const path = declarations.find(({ kind }) => kind === ts.SyntaxKind.SourceFile)?.path
  if (path === undefined || path.includes("/node_modules/@types/")) return false
  if (path.includes("/node_modules/")) return !isRelative(specifier.text)
  return isRelative(specifier.text) && isIndex(path) && !isIndex(specifier.text)
}

/** Each rule, with its name in a reply and the code that it may reject. Some look only at a file's own statements. */
const RULES = [
  { rule: "targetsEs5", setting: "target ES5", rejects: needsEs2015, isDeep: true },
  { rule: "lacksDomIterable", setting: "dom.iterable left out", rejects: needsDomIterable, isDeep: true },
  { rule: "lacksInterop", setting: "esModuleInterop off", rejects: needsInterop, isDeep: false },
  { rule: "resolvesClassically", setting: "classic module resolution", rejects: needsNodeResolution, isDeep: false }
] as const

export const errorsOfDroppedRules = async (
  loaded: Program,
  project: Project,
  path: string,
  dropped: DroppedRules
): Promise<Array<CodeError>> => {
  const rules = RULES.filter(({ rule }) => dropped[rule])
  const source = rules.length > 0 ? await loaded.program.getSourceFile(path) : undefined
  if (source === undefined || source.isDeclarationFile) return []
  const file = project.realPath(project.fileAt(path))
  const nodes: Array<ts.Node> = [...source.statements]
  const below: Array<ts.Node> = rules.some(({ isDeep }) => isDeep) ? [...nodes] : []
  const visit = (node: ts.Node): void => {
    below.push(node)
    if (ts.isPrivateIdentifier(node) || ts.isRegularExpressionLiteral(node) || iteratedBy(node)) nodes.push(node)
  }
  for (let node = below.pop(); node; node = below.pop()) node.forEachChild(visit)
  const errorAt = async (node: ts.Node): Promise<Array<CodeError>> => {
    const rejected = await Promise.all(rules.map(({ rejects }) => rejects(loaded, node)))
    const setting = rules[rejected.indexOf(true)]?.setting
    if (setting === undefined) return []
    const { line, character } = source.getLineAndCharacterOfPosition(node.getStart())
    const message = `With ${setting}, the project's TypeScript may reject this.`
    const doubt = `The bundled TypeScript cannot check with ${setting}, which matters at ${project.pathOf(file)}:${line + 1}.`
    return [{ file, line: line + 1, column: character + 1, code: "", message, doubt }]
  }
  return (await Promise.all(nodes.map(errorAt))).flat()
}
