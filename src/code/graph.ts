/** The module graph: who imports a file, and which names pass through whom. Only candidates are parsed. */
import * as Effect from "effect/Effect"
import { mapFiles } from "../model/concurrency.ts"
import type { Answer, Code, Modules } from "./code.ts"
import { filesOf, type Import, type Module, type Name, type Target, WHOLE } from "./module.ts"
import type { Project } from "./project.ts"

/** An import, with what it means. */
export interface Link extends Import {
  readonly target: Target
}

export interface LinkedModule extends Module {
  readonly imports: ReadonlyArray<Link>
}

/** The names that are of interest in a module. "all" also stands for those that it has yet to get. */
export type Names = ReadonlySet<string> | "all"

const UNKNOWN: Target = { kind: "unknown" }

const linksOf = (imports: ReadonlyArray<Import>, targets: ReadonlyArray<Target>): Array<Link> =>
  imports.map((one, at) => ({ ...one, target: targets[at] ?? UNKNOWN }))

/** The names that an import asks of `file`, and where. Nothing if it takes the module as a whole, and so may ask any. */
export const namesAsked = ({ form, names, target }: Link, file: string): Array<Name> | undefined => {
  if (target.kind !== "project") return []
  if (form === "star" && target.files.includes(file)) return undefined
  const asked = names.map((item) => {
    if (target.submodules?.get(item.name)?.includes(file)) return item.members.length > 0 ? item.members : undefined
    // A module that is read as a member of its package, as in `shop.cart.total`, may be asked for anything.
    if (item.name === WHOLE && item.members.some(({ name }) => target.submodules?.get(name)?.includes(file)))
      return undefined
    if (!target.files.includes(file)) return []
    return item.name !== WHOLE ? [item] : item.members.length > 0 ? item.members : undefined
  })
  return asked.every((some) => some !== undefined) ? asked.flat() : undefined
}

export class Graph {
  readonly #code: Code
  readonly #modules: Modules
  readonly #linked = new Map<string, LinkedModule>()
  readonly #offered = new Map<string, boolean | undefined>()
  #files: ReadonlyArray<string> | undefined

  constructor(code: Code, modules: Modules) {
    this.#code = code
    this.#modules = modules
  }

  /** `imports` with what they would mean in `file`. They may come from another state of the project. */
  link(file: string, imports: ReadonlyArray<Import>): Answer<Array<Link>> {
    return Effect.map(this.#modules.resolve(file, imports), (targets) => linksOf(imports, targets))
  }

  modules(files: ReadonlyArray<string>): Answer<Array<LinkedModule>> {
    const known = files.flatMap((file) => this.#linked.get(file) ?? [])
    if (known.length === files.length) return Effect.succeed(known)
    return Effect.gen({ self: this }, function* () {
      const { read, resolve, resolveAll } = this.#modules
      const fresh = yield* read(files.filter((file) => !this.#linked.has(file)))
      const targets = yield* resolveAll
        ? resolveAll(fresh)
        : Effect.forEach(fresh, ({ file, imports }) => resolve(file, imports))
      for (const [at, module] of fresh.entries()) {
        this.#linked.set(module.file, { ...module, imports: linksOf(module.imports, targets[at] ?? []) })
      }
      return files.flatMap((file) => this.#linked.get(file) ?? [])
    })
  }

  /** The files whose text says that they may import something with one of `keys`. */
  mentioning(keys: Iterable<string>, others: ReadonlyArray<string> = []): Answer<Array<string>> {
    const wanted = new Set(keys)
    return Effect.gen({ self: this }, function* () {
      if (wanted.size === 0) return []
      const files = new Set([...(this.#files ??= yield* this.#code.files), ...others])
      // The first pass reads every file.
      const found = yield* mapFiles(files, (file) => this.#modules.keysIn(file).some((key) => wanted.has(key)) && file)
      return found.filter((file) => file !== false)
    })
  }

  /** The modules that import one of `files`. Only those that are `worthReading` are looked at. */
  importers(
    files: ReadonlyArray<string>,
    worthReading: (file: string) => boolean = () => true
  ): Answer<Array<LinkedModule>> {
    const wanted = new Set(files)
    return Effect.gen({ self: this }, function* () {
      if (files.length === 0) return []
      const candidates = yield* this.mentioning(yield* this.#modules.keysOf(files), this.#modules.generated?.())
      return (yield* this.modules(candidates.filter(worthReading))).filter(({ imports }) =>
        imports.some(({ target }) => filesOf(target).some((file) => wanted.has(file)))
      )
    })
  }

  /** The modules that depend on `files` however indirectly, the nearest first. */
  dependants(files: ReadonlyArray<string>): Answer<Array<LinkedModule>> {
    return Effect.gen({ self: this }, function* () {
      const known = new Set(files)
      const found: Array<LinkedModule> = []
      for (let next = files; next.length > 0;) {
        const importers = yield* this.importers(next, (file) => !known.has(file))
        next = importers.map(({ file }) => file)
        for (const module of importers) {
          known.add(module.file)
          found.push(module)
        }
      }
      return found
    })
  }

  /** The modules that take some of a file's names, from it or from a module that passes them on. */
  users(wanted: ReadonlyMap<string, Names>, worthReading?: (file: string) => boolean): Answer<Array<LinkedModule>> {
    return Effect.gen({ self: this }, function* () {
      const users = new Map<string, LinkedModule>()
      const followed = new Set<string>()
      for (let offered = wanted; offered.size > 0;) {
        const passed = new Map<string, Names>()
        const pass = (file: string, name: string): void => {
          if (followed.size === followed.add(`${name} ${file}`).size) return
          const names = passed.get(file) ?? new Set<string>()
          passed.set(file, name === WHOLE || names === "all" ? "all" : new Set(names).add(name))
        }
        for (const module of yield* this.importers([...offered.keys()], worthReading)) {
          for (const link of module.imports) {
            for (const file of filesOf(link.target)) {
              const names = offered.get(file)
              if (names === undefined || !takes(module, link, file, names)) continue
              users.set(module.file, module)
              for (const name of passedOn(module, link, names)) pass(module.file, name)
            }
          }
        }
        offered = passed
      }
      return [...users.values()]
    })
  }

  /** Whether a file offers a name, itself or through others. Nothing if that cannot be told. */
  offers(file: string, name: string): Answer<boolean | undefined> {
    const key = `${name} ${file}`
    if (this.#offered.has(key)) return Effect.succeed(this.#offered.get(key))
    return Effect.tap(this.#offers(file, name, []), (answer) => Effect.sync(() => this.#offered.set(key, answer)))
  }

  #offers(file: string, name: string, seen: ReadonlyArray<string>): Answer<boolean | undefined> {
    return Effect.gen({ self: this }, function* () {
      const [module] = seen.includes(file) ? [] : yield* this.modules([file])
      if (module === undefined || module.exports.has(name)) return module !== undefined
      let answer = module.isOpen ? undefined : false
      for (const { form, target } of name === "default" ? [] : module.imports) {
        if (form !== "star") continue
        const sources = yield* this.modules(target.kind === "project" ? target.files : [])
        const answers = yield* Effect.forEach(sources, (source) =>
          source.isTakenByStar?.(name) === false
            ? Effect.succeed(false)
            : this.#offers(source.file, name, [...seen, file])
        )
        if (answers.includes(true)) return true
        if (answers.length === 0 || answers.includes(undefined)) answer = undefined
      }
      return answer
    })
  }
}

const takes = ({ text }: Module, link: Link, file: string, names: Names): boolean => {
  if (names === "all") return true
  const asked = link.form === "implicit" && link.names.length === 0 ? undefined : namesAsked(link, file)
  if (asked !== undefined) return asked.some(({ name }) => names.has(name))
  return link.form === "implicit" ? [...names].some((name) => text.includes(name)) : names.size > 0
}

/** The names under which a module offers what it takes. `WHOLE` stands for any. */
const passedOn = ({ exports }: Module, { form, names: items }: Link, names: Names): Array<string> => {
  if (form === "star") return names === "all" ? [WHOLE] : [...names]
  return items
    .filter(({ name }) => names === "all" || name === WHOLE || names.has(name))
    .flatMap(({ local, exported = local }) => (exported !== undefined && exports.has(exported) ? exported : []))
}

const graphs = new WeakMap<Project, Map<string, Graph>>()

/** Nothing for a language whose imports are not read. */
export const graphOf = (code: Code): Graph | undefined => {
  const { project, language, modules } = code
  if (modules === undefined) return undefined
  const own = graphs.get(project) ?? new Map<string, Graph>()
  const graph = own.get(language) ?? new Graph(code, modules)
  graphs.set(project, own.set(language, graph))
  return graph
}
