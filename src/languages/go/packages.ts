/** From a Go import path to its folder and back, by `go.mod` and `go.work`, whatever the build tags. */
import * as Option from "effect/Option"
import type { Name } from "../../code/module.ts"
import { foldersAbove, isRelative, isWithin, join } from "../../code/paths.ts"
import { perProject, perVersion, type Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { baseName, parentOf } from "../../model/plan.ts"

interface Manifest {
  readonly module: string | undefined
  readonly required: ReadonlyArray<string>
  /** The folders that `use` and `replace` name, as they are spelled, each with the module that it replaces. */
  readonly folders: ReadonlyArray<Name & { readonly replaces?: string | undefined }>
}

export const isManifest = (file: string): boolean => /^go\.(?:mod|work)$/.test(baseName(file))

/** Reads a `go.mod` or `go.work`: each line is a directive, or one of a block of them. */
export const manifestOf = perVersion((text): Manifest => {
  const directives: Array<{ readonly verb: string; readonly words: ReadonlyArray<Name> }> = []
  let block: string | undefined
  for (const line of text.matchAll(/.+/g)) {
    const words = Array.from(
      line[0].matchAll(/\/\/.*|"([^"]*)"|[()]|=>|[^\s()]+/g),
      ({ index, 0: whole, 1: quoted }) => {
        const start = line.index + index + (quoted === undefined ? 0 : 1)
        return { name: quoted ?? whole, start, end: start + (quoted ?? whole).length }
      }
    ).filter(({ name }) => !name.startsWith("//"))
    if (words.at(-1)?.name === "(") block = words[0]?.name
    else if (words[0]?.name === ")") block = undefined
    else directives.push({ verb: block ?? words.shift()?.name ?? "", words })
  }
  const all = (verb: string): Array<ReadonlyArray<Name>> =>
    directives.flatMap((one) => (one.verb === verb ? [one.words] : []))
  const replaced = all("replace").flatMap((words) => {
    const folder = words.at(-1)
    return folder && isRelative(folder.name) ? { ...folder, replaces: words[0]?.name } : []
  })
  return {
    module: all("module")[0]?.[0]?.name,
    required: all("require").flatMap(([path]) => path?.name ?? []),
    folders: [...all("use").flatMap(([folder]) => folder ?? []), ...replaced]
  }
})

const nearest = (project: Project, folder: string, name: string): string | undefined =>
  foldersAbove(join(folder, name)).find((above) => project.files.has(join(above, name)))

/** The folder of the module that a folder belongs to. */
const homeOf = (project: Project, folder: string): string | undefined => nearest(project, folder, "go.mod")

export const importPathOf = (project: Project, folder: string): string | undefined => {
  const home = homeOf(project, folder)
  const module = home === undefined ? undefined : manifestOf(project, join(home, "go.mod")).module
  return module && join(module, folder.slice(home?.length))
}

export const isTest = (file: string): boolean => file.endsWith("_test.go")

/** The go command passes over files whose names start with "." or "_". */
export const isSource = (file: string): boolean => /^[^._].*\.go$/.test(baseName(file))

const sourcesByFolder = perProject((project) => groupBy([...project.files.keys()].filter(isSource).sort(), parentOf))

/** The Go files of a folder, its tests too. */
export const sourcesIn = (project: Project, folder: string): ReadonlyArray<string> =>
  sourcesByFolder(project).get(folder) ?? []

/** The modules that the one at `home` can import, the longest path first. Those from elsewhere have no folder. */
const modulesFor = perProject((project, home): ReadonlyArray<readonly [string, string | undefined]> => {
  const local = (file: string): Array<readonly [string, string]> =>
    manifestOf(project, file).folders.map(({ name, replaces }) => {
      const folder = project.realPath(join(parentOf(file), name))
      return [replaces ?? manifestOf(project, join(folder, "go.mod")).module ?? "", folder]
    })
  const workspace = nearest(project, home, "go.work")
  const shared = workspace === undefined ? [] : local(join(workspace, "go.work"))
  const members = shared.some(([, folder]) => folder === home) ? shared : []
  const manifests = [...members.map(([, folder]) => folder), home].map((folder) => join(folder, "go.mod"))
  // A later entry overrules an earlier one.
  const modules = new Map<string, string | undefined>([
    ...manifests.flatMap((file) => manifestOf(project, file).required.map((path) => [path, undefined] as const)),
    ...manifests.flatMap(local),
    ...members,
    [manifestOf(project, join(home, "go.mod")).module ?? "", home]
  ])
  return [...modules].filter(([path]) => path !== "").sort(([a], [b]) => b.length - a.length)
})

export type Found = { readonly kind: "project"; readonly folder: string } | { readonly kind: "external" | "unknown" }

export const findPackage = (project: Project, importer: string, path: string): Found => {
  const home = homeOf(project, parentOf(importer))
  const providers = (home === undefined ? [] : modulesFor(project, home)).filter(([module]) => isWithin(module, path))
  for (const [module, top] of providers) {
    if (top === undefined || top.startsWith("..")) return { kind: "external" }
    const folder = join(top, path.slice(module.length))
    if (homeOf(project, folder) === top && !sourcesIn(project, folder).every(isTest)) return { kind: "project", folder }
  }
  // Only the standard library has no dot in the first name of its paths.
  return { kind: providers.length === 0 && !/^[^/]*\./.test(path) ? "external" : "unknown" }
}

/** One name of a pattern, in the syntax of Go's `path.Match`. */
const matcherOf = (pattern: string): RegExp => {
  const escape = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`
  const source = pattern.replace(/\[(\^?)([^\]]+)\]|\\?./gu, (whole, negation: string, set: string | undefined) => {
    if (set !== undefined) return `[${negation}${set.replace(/[^-]/gu, escape)}]`
    return whole === "*" ? ".*" : whole === "?" ? "." : escape(whole.replace(/^\\(?=.)/u, ""))
  })
  return Option.getOrElse(Option.liftThrowable(() => new RegExp(`^${source}$`, "u"))(), () => /(?!)/)
}

/** The files that a `go:embed` pattern takes. Of a folder it takes all that is not hidden, or with "all:" that too. */
export const embeddedBy = (project: Project, importer: string, pattern: string): Array<string> => {
  const folder = parentOf(importer)
  const matchers = pattern.replace(/^all:/, "").split("/").map(matcherOf)
  return [...project.files.keys()].filter((file) => {
    if (!isWithin(folder, file)) return false
    const names = join("", file.slice(folder.length)).split("/")
    return (
      names.length >= matchers.length &&
      names.every((name, at) => matchers[at]?.test(name) ?? (pattern.startsWith("all:") || !/^[._]/.test(name))) &&
      homeOf(project, parentOf(file)) === homeOf(project, folder)
    )
  })
}

export const PLATFORMS =
  `aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos
  386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x sparc64 wasm`.split(/\s+/)

export const constraintOf = (text: string): string | undefined =>
  /^\/\/go:build (.*)/m.exec(text.slice(0, text.search(/^package\b/m)))?.[1]

/** Whether a file is built only for some platforms or tags. */
export const isConditional = ({ file, text }: { readonly file: string; readonly text: string }): boolean =>
  constraintOf(text) !== undefined || PLATFORMS.includes(/_([a-z\d]+?)(?:_test)?\.go$/.exec(file)?.[1] ?? "")
