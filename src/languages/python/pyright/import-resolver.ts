/** Makes Pyright find a module where Python does, in the two cases that none of its settings can express. */
import { basename, dirname } from "node:path"
import { type ImportResolver, type ImportResult, pyright, type Uri } from "./internals.ts"
import type { Environment } from "./protocol.ts"

export const importResolverFor = (
  { mappedPackages, shadowing }: Environment,
  uriOf: (path: string) => Uri
): ((...given: ReadonlyArray<unknown>) => ImportResolver) => {
  class Resolver extends pyright("ImportResolver") {
    override resolveImportInternal(
      ...[importer, environment, module]: Parameters<ImportResolver["resolveImportInternal"]>
    ): ImportResult {
      const name = module.nameParts.join(".")
      // Pyright prefers the standard library's stubs to any file. The stubs themselves must go on seeing each other.
      const isStub = importer.getFilePath().includes("typeshed-fallback")
      const places = module.leadingDots > 0 ? [] : [...mappedPackages, ...(isStub ? [] : shadowing)]
      const [prefix, place] = places.find(([one]) => `${name}.`.startsWith(`${one}.`)) ?? []
      if (prefix === undefined || place === undefined) return super.resolveImportInternal(importer, environment, module)

      const parents = prefix.split(".").slice(0, -1)
      const nameParts = [basename(place), ...module.nameParts.slice(parents.length + 1)]
      const found = this.resolveAbsoluteImport(
        importer,
        uriOf(dirname(place)),
        environment,
        { ...module, nameParts },
        nameParts.join(".")
      )
      if (found === undefined) return super.resolveImportInternal(importer, environment, module)
      const above =
        parents.length > 0
          ? this.resolveImportInternal(importer, environment, { ...module, nameParts: parents })
          : undefined
      const uris = parents.map((_, at) => above?.resolvedUris[at] ?? pyright("Uri").empty())
      return this.filterImplicitImports(
        { ...found, importName: name, resolvedUris: [...uris, ...found.resolvedUris] },
        module.importedSymbols
      )
    }
  }
  return (...given) => new Resolver(...given)
}
