/** The imports of Go files, and the folders that they name. */
import { baseName, parentOf } from "../../model/plan.ts"
import { foldersAbove, join } from "./paths.ts"

/** gofmt starts each import declaration on a line of its own. */
const DECLARATION = /^import\b\s*(?:\((?:\/\/.*|\/\*[^]*?\*\/|[^)/]|\/(?![/*]))*\)|.*)/gm
const COMMENT_OR_PATH = /\/\/.*|\/\*[^]*?\*\/|["`]([^"`\s]+)["`]/g

export const goImportsIn = (text: string): Array<{ readonly path: string; readonly start: number }> =>
  [...text.matchAll(DECLARATION)].flatMap((declaration) =>
    [...declaration[0].matchAll(COMMENT_OR_PATH)].flatMap(({ 1: path, index }) =>
      path === undefined ? [] : { path, start: declaration.index + index }
    )
  )

export const isGoManifest = (file: string): boolean => baseName(file) === "go.mod"

/** The path by which the package of a file is imported. `manifests` has the text of each go.mod. */
export const goPackageOf = (file: string, manifests: ReadonlyMap<string, string>): string | undefined => {
  const top = foldersAbove(file).find((folder) => manifests.has(join(folder, "go.mod"))) ?? ""
  const module = /^module\s+"?([^\s"]+)/m.exec(manifests.get(join(top, "go.mod")) ?? "")?.[1]
  return module && join(module, parentOf(file).slice(top.length))
}
