/** Where TypeScript 5 would reject what 7 accepts, and the reverse. Such code gets no verdict if it is new. */
import * as ts from "typescript/ast"
import { type Diagnostic, TypeFlags } from "typescript/async"
import type { CodeError } from "../../code/code.ts"
import type { Project } from "../../code/project.ts"
import type { Program } from "./compiler.ts"
import type { DroppedRules } from "./defaults.ts"

/** Without `esModuleInterop`, what `import * as` gives may be called. */
export const isOnlyForInterop = ({ relatedInformation = [] }: Diagnostic): boolean =>
  relatedInformation.some(({ code }) => code === 7038)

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

export const errorsOfDroppedRules = async (
  loaded: Program,
  project: Project,
  file: string,
  { targetsEs5, lacksInterop }: DroppedRules
): Promise<Array<CodeError>> => {
  const source = targetsEs5 || lacksInterop ? await loaded.program.getSourceFile(project.absolute(file)) : undefined
  if (source === undefined || source.isDeclarationFile) return []
  const nodes: Array<ts.Node> = [...source.statements]
  if (targetsEs5) for (const node of nodes) node.forEachChild((child) => void nodes.push(child))
  const errorAt = async (node: ts.Node): Promise<Array<CodeError>> => {
    const setting =
      (targetsEs5 && (await needsEs2015(loaded, node)) && "target ES5") ||
      (lacksInterop && (await needsInterop(loaded, node)) && "esModuleInterop off")
    if (setting === false) return []
    const { line, character } = source.getLineAndCharacterOfPosition(node.getStart())
    const message = `With ${setting}, the project's TypeScript may reject this.`
    const doubt = `The bundled TypeScript cannot check with ${setting}, which matters at ${project.pathOf(file)}:${line + 1}.`
    return [{ file, line: line + 1, column: character + 1, code: "", message, doubt }]
  }
  return (await Promise.all(nodes.map(errorAt))).flat()
}
