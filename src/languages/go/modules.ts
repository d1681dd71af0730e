/** Go's imports, answered from syntax trees and the modules' manifests. */
import * as Effect from "effect/Effect"
import type { Modules } from "../../code/code.ts"
import type { Import, Module, Target } from "../../code/module.ts"
import { foldersAbove } from "../../code/paths.ts"
import { perVersion, type Project } from "../../code/project.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { importSyntax } from "./imports.ts"
import { followMoves } from "./moves.ts"
import { embeddedBy, findPackage, importPathOf, isSource, isTest, sourcesIn } from "./packages.ts"
import { goSyntax, importedNameOf, type SyntaxOf } from "./syntax.ts"

const resolve = (project: Project, file: string, { form, specifier }: Import): Target => {
  if (form === "implicit") {
    const others = sourcesIn(project, parentOf(file)).filter((other) => other !== file)
    return { kind: "project", files: others.filter((other) => isTest(file) || !isTest(other)) }
  }
  if (form === "path") {
    const files = embeddedBy(project, file, specifier)
    return files.length > 0 ? { kind: "project", files } : { kind: "unknown" }
  }
  const found = findPackage(project, file, specifier)
  if (found.kind !== "project") return { kind: found.kind }
  return { kind: "project", files: sourcesIn(project, found.folder).filter((other) => !isTest(other)) }
}

/** An import without a name binds that of the package's clause, which need not be the last of its path. */
const moduleOf = (project: Project, syntaxOf: SyntaxOf, file: string): Module => {
  const syntax = syntaxOf(project, file)
  const imports = syntax.imports.map((one) => ({
    ...one,
    names: one.names.map((item) => {
      const local = item.local ?? importedNameOf(project, syntaxOf, file, one.specifier)
      return { ...item, local, members: syntax.selections.get(local) ?? [] }
    })
  }))
  return { ...syntax, imports }
}

/** The last name of each string that may be an import path, and the folder, for the file's package and its embeds. */
const keysIn = perVersion((text, file): ReadonlyArray<string> => {
  const names = Array.from(text.matchAll(/["`/]([\w.~+-]+)(?=["`])/g), ([, name = ""]) => name)
  const embeds = text.includes("//go:embed") ? [`embed ${parentOf(file)}`] : []
  return [...new Set([...names, `package ${parentOf(file)}`, ...embeds])]
})

const keysOf = (project: Project, file: string): Array<string> => {
  const folder = parentOf(file)
  const own = [`package ${folder}`, baseName(folder), baseName(importPathOf(project, folder) ?? folder)]
  return [...foldersAbove(file).map((above) => `embed ${above}`), ...(isSource(file) ? own : [])]
}

export const goModules = (project: Project): Modules => ({
  read: (files) => Effect.flatMap(goSyntax, (syntaxOf) => mapFiles(files, (file) => moduleOf(project, syntaxOf, file))),
  resolve: (file, imports) => Effect.sync(() => imports.map((one) => resolve(project, file, one))),
  keysOf: (files) => Effect.sync(() => [...new Set(files.flatMap((file) => keysOf(project, file)))]),
  keysIn: (file) => keysIn(project, file),
  followMoves: (moves, files) => followMoves(project, moves, files),
  syntax: importSyntax(project, moduleOf),
  namesOf: (path) => {
    const holdsSource = [...project.files.keys()].some((file) => file.startsWith(`${path}/`) && isSource(file))
    const name = holdsSource ? importPathOf(project, path) : undefined
    return name === undefined ? [] : [name]
  }
})
