/** The specifiers that a configuration or a manifest maps to paths. */
import { objectOf } from "../../code/json.ts"
import { join } from "../../code/paths.ts"
import type { View } from "./compiler.ts"
import { manifestIn, type Paths, pathsOfEntries } from "./packages.ts"

/** A specifier and a path from the top, which share one `*` or have none. */
export interface Alias {
  readonly pattern: string
  readonly target: string
  /** It is how other packages name the file. */
  readonly isPackage: boolean
}

/** What `*` stands for when `pattern` matches `text`. */
export const matchPattern = (pattern: string, text: string): string | undefined => {
  // Most patterns have no star, and many are tried.
  if (!pattern.includes("*")) return pattern === text ? "" : undefined
  const [head = "", tail = ""] = pattern.split("*")
  const fits = text.length > head.length + tail.length && text.startsWith(head) && text.endsWith(tail)
  return fits ? text.slice(head.length, text.length - tail.length) : undefined
}

export const fillPattern = (pattern: string, value: string): string => pattern.split("*").join(value)

export const aliasesOf = ({ project }: View, paths: Paths, isPackage: boolean = false): Array<Alias> =>
  Object.entries(paths).flatMap(([pattern, targets]) =>
    targets.map((target) => ({
      pattern,
      target: project.fileAt(project.absolute(join("", project.fileAt(target)))),
      isPackage
    }))
  )

/** The aliases of the `imports` in a folder's manifest. */
export const subpathImports = (view: View, folder: string): Array<Alias> =>
  aliasesOf(view, pathsOfEntries(view.project, folder, objectOf(manifestIn(view.project, folder)["imports"])))
