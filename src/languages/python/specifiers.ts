/** From a module's place to its dotted name in a file. */
import { neighboursOf } from "../../code/import-layout.ts"
import { faultOfName } from "../../code/names.ts"
import { isWithin, routeBetween } from "../../code/paths.ts"
import type { ImportSite, ImportSource } from "../../code/scope.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { isInPackage, layoutOf, otherPathsOf } from "./layout.ts"
import { existsAt, isPython, placeOf, type Resolver, rootsOf } from "./resolver.ts"

export const isIdentifier = (name: string): boolean => faultOfName("python", name, false) === undefined

/** The name of `place` from the first of `preferred`, or else of any root, by which it is found. Nothing if there is none. */
export const absoluteNameOf = (
  resolver: Resolver,
  file: string,
  place: string,
  preferred: ReadonlyArray<string>
): string | undefined => {
  const { project } = resolver
  const roots = rootsOf(project, file)
  return [...preferred.filter((root) => roots.includes(root)), ...roots]
    .flatMap((root) => [...otherPathsOf(project, place), place].map((path) => routeBetween(root, path)))
    .filter(({ up, down }) => up === 0 && down.length > 0 && down.every((part) => part === "*" || isIdentifier(part)))
    .map(({ down }) => down.join("."))
    .find(
      (name) =>
        resolver.locate(file, name)?.place === place ||
        (!existsAt(project, place) && !name.endsWith("*") && preferred.length === 0)
    )
}

/** The name of `place` from `file`, with leading dots. Nothing if the two share no folder that `isPackage`. */
export const relativeNameOf = (
  { project }: Resolver,
  file: string,
  place: string,
  isPackage: (folder: string) => boolean
): string | undefined => {
  const route = [place, ...project.linkedPaths(place)]
    .map((path) => routeBetween(parentOf(file), path))
    .find(({ common, down }) => isPackage(common) && down.every(isIdentifier))
  return route && ".".repeat(1 + route.up) + route.down.join(".")
}

/** How a file names the modules of its own outermost package. Nothing if it imports none. */
const prefersRelative = (resolver: Resolver, file: string): boolean | undefined => {
  const home = resolver.locate(file, ".")?.root ?? ""
  const top = routeBetween(home, file).down[0]
  const names = resolver
    .syntaxOf(file)
    .imports.flatMap(({ from, items }) => (from ? [from] : items).map(({ name }) => name))
  const relative = names.filter((name) => name.startsWith(".")).length
  const absolute = names.filter((name) => name.split(".")[0] === top).length
  return relative + absolute === 0 ? undefined : relative >= absolute
}

/** How `file` names a module. Nothing if no import can. A plain `import` takes no leading dots. */
export const specifierFor = (
  resolver: Resolver,
  file: string,
  source: ImportSource,
  like?: ImportSite,
  model?: string,
  isPlain: boolean = like !== undefined && like.from.start === like.item?.start
): string | undefined => {
  if ("specifier" in source) return source.specifier
  const { project } = resolver
  const site = "sameAs" in source ? source.sameAs : like
  const written = site?.from.specifier
  const old = site && resolver.locate(site.file, site.from.specifier)
  const place = "file" in source ? placeOf(source.file) : old?.place
  if (place === undefined) return written

  const own = resolver.syntaxOf(file)
  const known = own.imports.find(({ from }) => from && resolver.locate(file, from.name)?.place === place)?.from?.name
  if (known !== undefined && !isPlain) return known
  const given = old && written?.startsWith(".")
  const ofNeighbours = (): boolean | undefined => {
    // A file that is run as a script has no package for dots to start from.
    if (own.text.includes("__main__")) return false
    const others = neighboursOf(project, file, [model], isPython).values()
    for (const other of others)
      if (prefersRelative(resolver, other) !== undefined) return prefersRelative(resolver, other)
    return undefined
  }
  const isRelative =
    !isPlain &&
    ((site?.file === file ? given : undefined) ?? prefersRelative(resolver, file) ?? given ?? ofNeighbours())
  const reach = own.imports.flatMap(({ from }) =>
    from?.name.startsWith(".") ? (resolver.locate(file, from.name.replace(/[^.].*/, ""))?.place ?? []) : []
  )
  const isPackage = (folder: string): boolean =>
    isInPackage(project, folder) || reach.some((one) => isWithin(one, folder))
  const relative = relativeNameOf(resolver, file, place, isPackage)
  if (isRelative && relative !== undefined) return relative
  if ("sameAs" in source && given === false && resolver.locate(file, source.sameAs.from.specifier)?.place === place)
    return written
  const declared = [
    ...layoutOf(project, file).roots,
    ...rootsOf(project, file).filter((root) => baseName(root) === "src")
  ]
  const preferred = [
    ...(given === false && old ? [old.root] : []),
    ...declared.filter((root) => !isInPackage(project, root)).sort((a, b) => b.length - a.length)
  ]
  const isSibling = parentOf(place) === parentOf(file) && !isInPackage(project, parentOf(file)) && given !== false
  const roots =
    isSibling && !declared.some((root) => root !== "" && isWithin(root, place)) ? [parentOf(file)] : preferred
  return absoluteNameOf(resolver, file, place, roots) ?? absoluteNameOf(resolver, file, place, []) ?? relative
}
