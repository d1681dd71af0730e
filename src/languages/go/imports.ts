/** Writes and removes Go's imports, as goimports would lay them out. */
import * as Effect from "effect/Effect"
import type { ImportSyntax, OtherEdits } from "../../code/code.ts"
import {
  byCodePoint,
  firstImports,
  inSections,
  joinBlock,
  type NewStatement,
  type Order,
  type Sortable,
  statementDeletions
} from "../../code/import-layout.ts"
import { type Module, WHOLE } from "../../code/module.ts"
import type { Project } from "../../code/project.ts"
import { copyOf, type ImportSite, type ImportSource, type Scope, startOf, type WantedImport } from "../../code/scope.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { parentOf } from "../../model/plan.ts"
import { insertion } from "../../text/layout.ts"
import type { ListStyle } from "../../text/lists.ts"
import { lineEnd } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import { findPackage, importPathOf, sourcesIn } from "./packages.ts"
import { declarationsOf, goNames, hasAlias, isStandard, type Names, scopeOf } from "./scope.ts"
import { goSyntax, importedNameOf, type SyntaxOf } from "./syntax.ts"

export const LIST_STYLE: ListStyle = { comment: "//[^\\r\\n]*|/\\*[^]*?\\*/", space: " " }

const byPath: Order<Sortable> = (a, b) => byCodePoint(a.specifier, b.specifier)

const specifierFor = (project: Project, source: ImportSource): string => {
  if ("file" in source) return importPathOf(project, parentOf(source.file)) ?? parentOf(source.file)
  return "specifier" in source ? source.specifier : source.sameAs.from.specifier
}

const indented = (lines: ReadonlyArray<string>): Array<string> => lines.map((line) => line && `\t${line}`)

const add = (
  project: Project,
  syntaxOf: SyntaxOf,
  scope: Scope,
  names: Names,
  wanted: ReadonlyArray<WantedImport>,
  { gone }: OtherEdits
): Array<Span> => {
  const { file, text } = scope.module
  const sortable = (specifier: string): Sortable => ({
    specifier,
    section: isStandard(specifier) && findPackage(project, file, specifier).kind !== "project" ? 0 : 1
  })
  const specs = new Map(
    wanted.map(({ source, name, local, isStar, like }): [string, NewStatement<Sortable>] => {
      const specifier = specifierFor(project, source)
      const needsAlias =
        local !== undefined &&
        (local !== importedNameOf(project, syntaxOf, file, specifier) || (like && hasAlias(like)))
      const spec = `${isStar ? ". " : name === undefined ? "_ " : needsAlias ? `${local} ` : ""}${JSON.stringify(specifier)}`
      return [spec, { ...sortable(specifier), text: spec }]
    })
  )
  const added = [...specs.values()]
  // The comment above `import "C"` is code, so that declaration is left alone.
  const declarations = declarationsOf(scope, names).filter(
    ({ sites }) => sites.length > 0 && !sites.some(({ from }) => from.specifier === "C")
  )
  const lineOf = ({ from }: ImportSite) => ({ ...sortable(from.specifier), ...from.statement })
  const style = { orders: [byPath], isSpaced: true }
  const group = declarations.find(({ list }) => list)
  if (group) return joinBlock<Sortable>(text, group.sites.map(lineOf), added, style)

  const sites = declarations.flatMap((one) => one.sites)
  const [only] = sites
  if (only === undefined) {
    const lines = inSections<Sortable>(added, byPath, true)
    return [
      firstImports(
        file,
        text,
        LIST_STYLE,
        lines.length > 1 ? ["import (", ...indented(lines), ")"] : lines.map((line) => `import ${line}`)
      )
    ]
  }
  if (sites.length > 1 || (added.length === 1 && gone.has(startOf(only)))) {
    const block = declarations.flatMap(({ start, end, sites: own }) =>
      own.map((site) => ({ ...lineOf(site), start, end }))
    )
    return joinBlock<Sortable>(
      text,
      block,
      added.map((one) => ({ ...one, text: `import ${one.text}` })),
      style
    )
  }
  // A lone import becomes a group. Its own text stays in place, with any comment after it.
  const lines = indented(inSections<Sortable>([...added, { ...lineOf(only), text: "\0" }], byPath, true))
  const [above = "", below = ""] = ["(", ...lines, ")"].join("\n").split("\0")
  return [insertion(only.from.statement.start, above), insertion(lineEnd(text, only.from.end), below)]
}

const remove = (scope: Scope, names: Names, starts: ReadonlySet<number>): Array<Span> =>
  statementDeletions(
    scope.module.text,
    declarationsOf(scope, names).flatMap((declaration) => {
      const gone = declaration.sites.filter((site) => starts.has(startOf(site)))
      return gone.length > 0 && gone.length === declaration.sites.length
        ? [declaration]
        : gone.map(({ from }) => from.statement)
    })
  )

export const importSyntax = (
  project: Project,
  moduleOf: (project: Project, syntaxOf: SyntaxOf, file: string) => Module
): ImportSyntax => {
  const readers = Effect.map(Effect.all([goSyntax, goNames]), ([syntaxOf, namesOf]) => ({
    syntaxOf,
    namesOf,
    scopeIn: (file: string, state: Project = project): Scope =>
      scopeOf(state, syntaxOf, moduleOf(state, syntaxOf, file), namesOf(state, file))
  }))
  const typedProjects = new Map<string, Project>()
  return {
    scopes: (files) => Effect.flatMap(readers, ({ scopeIn }) => mapFiles(files, (file) => scopeIn(file))),
    parse: (file, typed) =>
      Effect.map(readers, ({ syntaxOf, namesOf, scopeIn }) => {
        const text = `${/^\s*import\b/.test(typed) ? "" : "import "}${typed.trim()}\n`
        const state = typedProjects.get(text) ?? project.withTexts([["_typed.go", text]])
        typedProjects.set(text, state)
        const { sites } = scopeIn("_typed.go", state)
        const rest = namesOf(state, "_typed.go").declarations.reduceRight(
          (left, { start, end }) => left.slice(0, start) + left.slice(end),
          text
        )
        if (sites.length === 0 || /[^\s;]/.test(rest.replace(/\/\/.*/g, ""))) return undefined
        return sites.map((site) => {
          const written = site.from.specifier
          const path = project.fileOf(written)
          // A folder named like a package of the standard library, such as "log", is told from it by "./".
          const [meant = project.files.has(path) ? path : undefined] = written.includes("/")
            ? sourcesIn(project, path)
            : []
          const specifier = meant === undefined ? written : specifierFor(project, { file: meant })
          const isNamed = site.item?.name === WHOLE && !hasAlias(site)
          return {
            ...copyOf(site),
            like: undefined,
            source: { specifier },
            ...(isNamed && { local: importedNameOf(project, syntaxOf, file, specifier) })
          }
        })
      }),
    specifier: (_, source) => Effect.sync(() => specifierFor(project, source)),
    provides: ({ from, item }, { source, name, isStar = false }) =>
      Effect.sync(
        () =>
          from.specifier === specifierFor(project, source) && item?.name === name && (from.form === "star") === isStar
      ),
    add: (file, wanted, others) =>
      Effect.map(readers, ({ syntaxOf, namesOf, scopeIn }) =>
        add(project, syntaxOf, scopeIn(file), namesOf(project, file), wanted, others)
      ),
    remove: (file, starts) =>
      Effect.map(readers, ({ namesOf, scopeIn }) => remove(scopeIn(file), namesOf(project, file), starts))
  }
}
