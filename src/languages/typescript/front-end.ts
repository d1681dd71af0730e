/** TypeScript and JavaScript, answered by the bundled compiler's API. */
import * as Effect from "effect/Effect"
import type { Answer, Code } from "../../code/code.ts"
import type { Module, Target } from "../../code/module.ts"
import { perShape, type Project } from "../../code/project.ts"
import { attempt } from "../../node/lsp/connection.ts"
import type { MakeFrontEnd } from "../front-end.ts"
import { check, prepareCheck } from "./check.ts"
import { Compiler, type View } from "./compiler.ts"
import { findConflicts } from "./conflicts.ts"
import { scriptDeclarations } from "./declarations.ts"
import { cutsOf, keepModules } from "./cuts.ts"
import { isJavaScript, isScript } from "./files.ts"
import { importSyntax } from "./imports.ts"
import { findEveryUse, findRenamed } from "./indirect-uses.ts"
import { keysIn, keysOf } from "./keys.ts"
import { knownModule, readModule } from "./module.ts"
import { followMoves } from "./moves.ts"
import { NAME } from "./process.ts"
import { reachesAll } from "./reach.ts"
import { resolverOf } from "./resolver.ts"
import { signaturesOf } from "./signatures.ts"

const resolveIn = (view: View, { file, imports }: Pick<Module, "file" | "imports">): Promise<Array<Target>> =>
  Promise.all(imports.map((one) => resolverOf(view).resolve(file, one)))

export const typescript: MakeFrontEnd = Effect.fnUntraced(function* ({ servers, isSource }) {
  const pool = yield* servers.pool<Compiler>()
  const sourcesOf = perShape((project) => [...project.files.keys()].filter(isSource))

  const codeOf = (project: Project): Code => {
    const ask = <A>(question: (view: View, viewOf: (other: Project) => View) => Promise<A>): Answer<A> => {
      const start = attempt(NAME, async () => new Compiler(project.top, servers.deadlineMs))
      const answer = (compiler: Compiler) =>
        attempt(NAME, () => compiler.run((viewOf) => question(viewOf(project), viewOf)))
      return Effect.scoped(Effect.flatMap(pool({ key: project.top, start }), answer))
    }

    const files: Answer<ReadonlyArray<string>> = Effect.suspend(() => {
      const all = sourcesOf(project)
      if (all.every((file) => project.isOwn(file))) return Effect.succeed(all)
      return ask(async ({ configurations }) => {
        const taken = await Promise.all(
          all.map(async (file) => project.isOwn(file) || (await configurations.isListed(file)))
        )
        return all.filter((_, at) => taken[at])
      })
    })

    return {
      language: "typescript",
      project,
      files,
      signatures: signaturesOf({ project, files, uses: (query) => codeOf(project).uses(query) }, ask),
      modules: {
        read: (wanted) => {
          const known = wanted.flatMap((file) => knownModule(project, file) ?? [])
          if (known.length === wanted.length) return Effect.succeed(known)
          return ask(({ api }) => Promise.all(wanted.map((file) => readModule(api, project, file))))
        },
        resolve: (file, imports) =>
          imports.length === 0 ? Effect.succeed([]) : ask((view) => resolveIn(view, { file, imports })),
        resolveAll: (modules) => ask((view) => Promise.all(modules.map((module) => resolveIn(view, module)))),
        keysOf: (targets) => ask((view) => keysOf(view, targets)),
        keysIn: (file) => keysIn(project, file),
        generated: () =>
          sourcesOf(project).filter((file) => !project.isOwn(file) && isScript(file) && !isJavaScript(file)),
        followMoves: (moves, importers) =>
          ask((view, viewOf) => followMoves(viewOf(moves.before), view, moves, importers)),
        namesOf: () => [],
        syntax: importSyntax(ask)
      },
      declarations: scriptDeclarations(project, ask),
      uses: Effect.fnUntraced(function* (query) {
        const candidates = (name: string) => Effect.flatMap(files, (own) => project.holdingAmong([name], own))
        const code = codeOf(project)
        const found = yield* (query.newName === undefined ? findEveryUse : findRenamed)(
          { code, ask, candidates },
          query
        )
        return {
          ...found,
          conflicts: (renamed, uses) => findConflicts(code, query, found, renamed, uses, isSource)
        }
      }),
      cuts: (file, symbols) => ask((view) => cutsOf(view, file, symbols)),
      keepModules: (before, changed) => ask((view, viewOf) => keepModules(viewOf(before), view, changed)),
      check: (wanted) => ask((view) => check(view, wanted)),
      prepareCheck: (wanted) => ask((view) => prepareCheck(view, wanted)),
      reachesAll: (before, changed) => ask((view, viewOf) => reachesAll(viewOf(before), view, changed)),
      of: codeOf
    }
  }
  return codeOf
})
