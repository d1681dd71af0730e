/** What a top-level name stands for, followed through imports, re-exports and stars to where it is declared. */
import * as Effect from "effect/Effect"
import { parentOf } from "../model/plan.ts"
import type { Answer, Code } from "./code.ts"
import { scopesOf } from "./import-edits.ts"
import { type Import, type Target, WHOLE } from "./module.ts"
import type { Binding, ImportSite, Scope } from "./scope.ts"
import { topLevelOf } from "./statements.ts"

export interface Meaning {
  /** A file of the project, or the specifier of a module that is none. */
  readonly file: string
  readonly isOwn: boolean
  /** The name that it is declared by, or `WHOLE` for the module itself. */
  readonly name: string
  /** A name under which `file` offers it. */
  readonly exported: string
}

const isSame = (a: Meaning | undefined, b: Meaning | undefined): boolean =>
  a?.file === b?.file && a?.name === b?.name && a?.isOwn === b?.isOwn

/** Whether two lists, such as those of the branches of a `try`, mean the same things. */
export const areSame = (a: ReadonlyArray<Meaning>, b: ReadonlyArray<Meaning>): boolean =>
  a.every((one) => b.some((other) => isSame(one, other))) && b.every((one) => a.some((other) => isSame(one, other)))

export const declaredIn = (file: string, name: string, exported: string = name): Meaning => ({
  file,
  isOwn: true,
  name,
  exported
})

export const scopeOf = (code: Code, file: string): Answer<Scope> =>
  Effect.flatMap(scopesOf(code, [file]), ([scope]) =>
    scope ? Effect.succeed(scope) : Effect.die("No scope is given.")
  )

export const isTopLevel = ({ site }: Binding): boolean => site?.nesting !== "local"

export const bindingsOf = ({ bindings }: Scope, name: string): Array<Binding> =>
  bindings.filter((binding) => binding.name === name && isTopLevel(binding))

/** Whether it is Python's `import shop.cart`, which binds `shop` and is used by its whole name. */
export const isSpelledOut = ({ from, item }: ImportSite): boolean => item?.start === from.start && item.end === from.end

const NOWHERE = { start: 0, end: 0 }

export const importOf = (specifier: string): Import => ({
  ...NOWHERE,
  form: "import",
  specifier,
  statement: NOWHERE,
  names: []
})

export class Meanings {
  readonly #code: Code

  constructor(code: Code) {
    this.#code = code
  }

  target(file: string, from: Import): Answer<Target> {
    const resolving = this.#code.modules?.resolve(file, [from]) ?? Effect.succeed([])
    return Effect.map(resolving, ([target]) => target ?? { kind: "unknown" })
  }

  /** The file of the project that an import names. */
  fileOf(file: string, from: Import): Answer<string | undefined> {
    return Effect.map(this.target(file, from), (target) => (target.kind === "project" ? target.files[0] : undefined))
  }

  /** What an import binds or passes on. */
  ofSite(site: ImportSite, seen: ReadonlyArray<string> = []): Answer<Meaning> {
    return Effect.gen({ self: this }, function* () {
      const { file, item } = site
      const name = item?.name ?? WHOLE
      const from = isSpelledOut(site) ? importOf(item?.local ?? "") : { ...site.from, names: item ? [item] : [] }
      const target = yield* this.target(file, from)
      const [submodule] = (target.kind === "project" && target.submodules?.get(name)) || []
      const [module] = target.kind === "project" ? target.files : []
      if (submodule !== undefined) return declaredIn(submodule, WHOLE)
      if (module !== undefined) {
        return (name === WHOLE ? undefined : (yield* this.offered(module, name, seen))[0]) ?? declaredIn(module, name)
      }
      const folder = from.specifier.startsWith(".") ? parentOf(file) : ""
      return { file: folder + from.specifier.replace(/^node:/, ""), isOwn: false, name, exported: name }
    })
  }

  /** What each of a file's stars that has `name` gives for it, the last one first. */
  #starred(scope: Scope, stars: ReadonlyArray<Import>, name: string, seen: ReadonlyArray<string>) {
    return Effect.gen({ self: this }, function* () {
      const found: Array<Meaning> = []
      for (const star of name === "default" && !scope.passesImportsOn ? [] : stars.toReversed()) {
        const file = star.form === "star" ? yield* this.fileOf(scope.module.file, star) : undefined
        if (file === undefined || (yield* scopeOf(this.#code, file)).module.isTakenByStar?.(name) === false) continue
        found.push(...(yield* this.offered(file, name, seen)))
        // Where a star binds names, the last one replaces the others.
        if (found.length > 0 && scope.passesImportsOn) break
      }
      return found
    })
  }

  /** All that a name may mean at the top level of a file. Nothing for a global, or if only a library's star brings it. */
  ofName(file: string, name: string, seen: ReadonlyArray<string> = []): Answer<Array<Meaning>> {
    return Effect.gen({ self: this }, function* () {
      const scope = yield* scopeOf(this.#code, file)
      const bindings = bindingsOf(scope, name)
      const later = scope.stars.filter(({ start }) => bindings.every((binding) => binding.start < start))
      const starred = yield* this.#starred(scope, later, name, seen)
      if (starred.length > 0) return starred
      return yield* Effect.forEach(bindings, ({ site }) =>
        site ? this.ofSite(site, seen) : Effect.succeed(declaredIn(file, name))
      )
    })
  }

  /** All that an import of `name` from a file may give. */
  offered(file: string, name: string, earlier: ReadonlyArray<string> = []): Answer<Array<Meaning>> {
    return Effect.gen({ self: this }, function* () {
      const key = `${name} ${file}`
      if (earlier.includes(key) || !this.#code.project.files.has(file)) return []
      const seen = [...earlier, key]
      const scope = yield* scopeOf(this.#code, file)
      if (scope.passesImportsOn) return yield* this.ofName(file, name, seen)
      const { exports, imports } = scope.module
      if (!exports.has(name)) return yield* this.#starred(scope, imports, name, seen)
      const passed = scope.sites.find(({ item }) => item?.exported === name)
      if (passed) return [yield* this.ofSite(passed, seen)]
      const local =
        (yield* topLevelOf(this.#code, file)).exports.find(({ exported }) => exported === name)?.local ?? name
      const site = bindingsOf(scope, local).find((binding) => binding.site)?.site
      return [site ? yield* this.ofSite(site, seen) : declaredIn(file, local, name)]
    })
  }
}
