/** From a specifier to its file. The compiler resolves it, as leniently as a bundler would. */
import { existsSync } from "node:fs"
import { isBuiltin } from "node:module"
import { type CompilerOptions, ModuleKind, ModuleResolutionKind, type ModuleResolver } from "typescript/async"
import { filesOf, type Import } from "../../code/module.ts"
import { foldersAbove, installedPathOf, isRelative, join } from "../../code/paths.ts"
import type { Project } from "../../code/project.ts"
import { parentOf, parentsOf } from "../../model/plan.ts"
import { type Alias, aliasesOf, subpathImports } from "./aliases.ts"
import type { View } from "./compiler.ts"
import { type Configuration, ownPaths } from "./configurations.ts"
import { conditionsOf, type Format, formatOf, ignoresExports, isNodeStyle } from "./defaults.ts"
import { declarationName, isDeclarationFile, isJavaScript, outputName } from "./files.ts"
import { keyOf, keysOf } from "./keys.ts"
import type { Resolved } from "./layouts.ts"
import { JSX_RUNTIME } from "./module.ts"
import { nearestManifest } from "./packages.ts"

const GUESSED_EXTENSIONS = [".mjs", ".mts", ".cjs", ".cts", ".json", ".vue"]

/** The trace says where the compiler looked, which is also where a file of a kind that it does not know would be. */
const LOOKED_AT = /^File '(.*?)(?:\.d(\.\w+))?\.ts' does not exist/

/** An `import` statement in a file that compiles to CommonJS becomes a `require`. */
const formatIn = (project: Project, file: string, options: CompilerOptions, form: Import["form"]): Format => {
  if (form === "require" || /\.c[jt]s$/.test(file)) return "require"
  if (form === "dynamic" || /\.m[jt]s$/.test(file)) return "import"
  return formatOf(options, nearestManifest(project, parentOf(file)))
}

const EXTERNAL: Resolved = { kind: "external" }
const UNKNOWN: Resolved = { kind: "unknown" }

type Answered = ReturnType<ModuleResolver["resolveModuleName"]>

export class Resolver {
  readonly #view: View
  readonly #resolvers = new Map<string, Promise<ModuleResolver>>()
  readonly #answers = new Map<string, Answered>()
  readonly #present = new Map<string, boolean>()
  #inherited: Promise<void> | undefined

  constructor(view: View) {
    this.#view = view
  }

  #resolverFor(
    configuration: Configuration | undefined,
    format: Format,
    traceResolution: boolean
  ): Promise<ModuleResolver> {
    const view = this.#view
    const make = async (): Promise<ModuleResolver> => {
      const { options = {}, version } = configuration ?? {}
      const readsExports = configuration === undefined || !ignoresExports(options, version)
      const resolver = await view.api.createModuleResolver({
        ...options,
        module: ModuleKind.Preserve,
        moduleResolution: ModuleResolutionKind.Bundler,
        customConditions: conditionsOf(configuration?.options, format),
        resolvePackageJsonExports: readsExports,
        paths: { ...(await view.configurations.packagePaths(configuration, format)), ...ownPaths(options) },
        allowJs: true,
        resolveJsonModule: true,
        preserveSymlinks: false,
        traceResolution
      })
      return view.keep(resolver)
    }
    const key = `${traceResolution} ${format} ${configuration?.path}`
    const resolver = this.#resolvers.get(key) ?? make()
    this.#resolvers.set(key, resolver)
    return resolver
  }

  /** The aliases that hold in a file. */
  async aliasesIn(file: string): Promise<Array<Alias>> {
    const view = this.#view
    const configuration = await view.configurations.governing(file)
    const scope = foldersAbove(file).find((folder) => view.project.files.has(join(folder, "package.json")))
    return [
      ...aliasesOf(view, ownPaths(configuration?.options ?? {})),
      ...(scope === undefined ? [] : subpathImports(view, scope)),
      ...aliasesOf(view, await view.configurations.packagePaths(configuration), true)
    ]
  }

  /** The module that is at `path`. The compiler prefers types, but an import has to keep finding the code that runs. */
  #targetAt(importer: string, path: string): Resolved {
    const { project } = this.#view
    const file = project.realPath(project.fileAt(path))
    if (installedPathOf(file) !== undefined) return EXTERNAL
    const running = isDeclarationFile(file) || isJavaScript(importer) ? outputName(file) : file
    const files = [...new Set([running, file, declarationName(running)])]
    return { kind: "project", files: files.filter((one) => one === file || project.files.has(one)) }
  }

  async #inherit(): Promise<void> {
    const { layout, project } = this.#view
    const { forerunner } = layout
    if (forerunner === undefined) return
    const affected = new Set(await keysOf(this.#view, forerunner.arrived))
    layout.forerunner = undefined
    for (const [id, resolution] of forerunner.resolved) {
      const holds = !affected.has(resolution.key) && filesOf(resolution.target).every((file) => project.files.has(file))
      if (holds) layout.resolved.set(id, resolution)
    }
  }

  /** Whether nothing stands where a specifier's package would. One may be put there with no sign of an installation. */
  #isNotInstalled(importer: string, specifier: string): boolean {
    const name = /^(?:@[^/]*\/)?\w[^/]*/.exec(specifier)?.[0]
    const isAbsent = (folder: string): boolean =>
      [name, `@types/${name?.replace("@", "").replace("/", "__")}`].every((one) => {
        const path = `${folder}/node_modules/${one}`
        if (!this.#present.has(path)) this.#present.set(path, existsSync(path))
        return !this.#present.get(path)
      })
    return name !== undefined && [...parentsOf(this.#view.project.absolute(importer)), ""].every(isAbsent)
  }

  async resolve(importer: string, one: Pick<Import, "form" | "specifier">): Promise<Resolved> {
    await (this.#inherited ??= this.#inherit())
    const { resolved } = this.#view.layout
    const { form, specifier } = one
    const id = `${form}\0${specifier}\0${importer}`
    const lasts = ({ kind }: Resolved): boolean => kind !== "unknown" || this.#isNotInstalled(importer, specifier)
    const known = resolved.get(id)?.target
    if (known && lasts(known)) return known
    const target = await this.#ask(importer, one)
    if (lasts(target)) resolved.set(id, { key: keyOf(specifier === JSX_RUNTIME ? "jsx-runtime" : specifier), target })
    return target
  }

  async #ask(importer: string, { form, specifier: written }: Pick<Import, "form" | "specifier">): Promise<Resolved> {
    const view = this.#view
    const { project } = view
    const configuration = await view.configurations.governing(importer)
    const options = configuration?.options ?? {}
    const runtime = `${options.jsxImportSource ?? "react"}/jsx-runtime`
    const specifier =
      written === JSX_RUNTIME ? runtime : form === "path" && !isRelative(written) ? `./${written}` : written
    if (isBuiltin(specifier) && options.paths?.[specifier] === undefined) return EXTERNAL

    const format = formatIn(project, importer, options, form)
    const mode = format === "require" ? ModuleKind.CommonJS : ModuleKind.ESNext
    const folder = project.absolute(parentOf(importer))
    const snapshot = await view.files()
    const ask = (isTraced: boolean): Answered => {
      const key = [isTraced, format, configuration?.path, folder, specifier].join("\0")
      const answer =
        this.#answers.get(key) ??
        this.#resolverFor(configuration, format, isTraced).then((resolver) =>
          resolver.resolveModuleName(specifier, folder, mode, { snapshot })
        )
      this.#answers.set(key, answer)
      return answer
    }
    const { resolvedModule } = await ask(false)
    // Under `allowArbitraryExtensions` an asset resolves to its declarations, which do not run.
    const found = resolvedModule?.resolvedFileName.replace(/\.d(\.\w+)\.ts$/, (_, extension: string) => extension)
    if (found !== undefined) {
      const target = this.#targetAt(importer, found)
      const isCommonJs = (file: string): boolean => formatIn(project, file, options, "import") === "require"
      const isNodeImport = format === "import" && isNodeStyle(options)
      const isOwnDefault = isNodeImport && target.kind === "project" && target.files.some(isCommonJs)
      return isOwnDefault ? { ...target, isOwnDefault } : target
    }

    const places = ((await ask(true)).trace ?? []).flatMap((line) => {
      const [, stem, extension = ""] = LOOKED_AT.exec(line) ?? []
      return stem === undefined ? [] : stem + extension
    })
    const exists = (path: string): boolean => project.files.has(project.realPath(project.fileAt(path)))
    const asset = places.find(exists)
    if (asset !== undefined) return this.#targetAt(importer, asset)
    const guess = places.flatMap((place) => GUESSED_EXTENSIONS.map((extension) => place + extension)).find(exists)
    return guess === undefined ? UNKNOWN : { ...this.#targetAt(importer, guess), isGuessed: true }
  }
}

const resolvers = new WeakMap<View, Resolver>()

export const resolverOf = (view: View): Resolver => {
  const resolver = resolvers.get(view) ?? new Resolver(view)
  resolvers.set(view, resolver)
  return resolver
}
