/** Arithmetic on paths from the top of a project, which is "". A path above the top starts with "..". */
import { parentsOf } from "../model/plan.ts"

const namesOf = (path: string): Array<string> => (path === "" ? [] : path.split("/"))

export const join = (folder: string, relative: string): string => {
  const names = namesOf(folder)
  for (const name of relative.split("/")) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop()
    else if (name !== "." && name !== "") names.push(name)
  }
  return names.join("/")
}

/** The folder that holds `path`, and all above it up to the top. */
export const foldersAbove = (path: string): Array<string> => [...parentsOf(path), ""]

/** Whether `path` is `folder` or lies in it. */
export const isWithin = (folder: string, path: string): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`)

export interface Route {
  /** How many folders it climbs, and the one that it reaches. */
  readonly up: number
  readonly common: string
  readonly down: ReadonlyArray<string>
}

export const routeBetween = (folder: string, path: string): Route => {
  const from = namesOf(folder)
  const to = namesOf(path)
  let shared = 0
  while (shared < from.length && from[shared] === to[shared]) shared++
  return { up: from.length - shared, common: from.slice(0, shared).join("/"), down: to.slice(shared) }
}

/** The way from `folder` to `path`, as a relative import spells it. */
export const relativePath = (folder: string, path: string): string => {
  const { up, down } = routeBetween(folder, path)
  return [...(up === 0 ? ["."] : Array.from({ length: up }, () => "..")), ...down].join("/")
}

export const isRelative = (specifier: string): boolean => /^\.\.?(?:\/|$)/.test(specifier)

/** The path of an installed file from the folder of packages that holds it. */
export const installedPathOf = (file: string): string | undefined =>
  /^(?:.*\/)?(?:node_modules|site-packages)\/(.*)/.exec(file)?.[1]

/** Whether a file lies above the top of the project, or belongs to an installed package. */
export const isForeign = (file: string): boolean =>
  /^(?:\.\.\/|\/|[a-z]:\/)/i.test(file) || installedPathOf(file) !== undefined
