/** Asks Pyright, which is bundled, about a `Project`. */
import { createRequire } from "node:module"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Scope } from "effect/Scope"
import type { Answer } from "../../../code/code.ts"
import { languageSetBy } from "../../../code/languages.ts"
import { join } from "../../../code/paths.ts"
import { changedFiles, type Project } from "../../../code/project.ts"
import { groupBy } from "../../../model/group.ts"
import { attempt, Connection, unavailable } from "../../../node/lsp/connection.ts"
import type { Servers } from "../../../node/lsp/pool.ts"
import { WITHOUT_CERTIFICATES } from "../../../node/process.ts"
import { layoutOf, mappedPackagesOf, pyrightSettingsOf } from "../layout.ts"
import { isStandard, rootsOf, standardNamesAt } from "../resolver.ts"
import { Checked, type Environment, Meaning, type Question, type View } from "./protocol.ts"

const NAME = "Pyright"

export type FileQuestion = Question & { readonly file: string }

export interface Pyright {
  readonly check: (project: Project, files: ReadonlyArray<string>) => Answer<Map<string, typeof Checked.Type>>
  /** The files in the answers are absolute. With no questions, no process starts. */
  readonly meanings: <Q extends FileQuestion>(
    project: Project,
    questions: ReadonlyArray<Q>
  ) => Answer<Map<Q, typeof Meaning.Type>>
}

export const findPyright: Answer<string> = Effect.try({
  try: () => {
    const { resolve } = createRequire(import.meta.url)
    resolve("pyright/package.json")
    return resolve("#pyright-langserver")
  },
  catch: (cause) => unavailable("The package pyright is missing. Install editset again.", cause)
})

const environmentOf = (project: Project, file: string): Environment => {
  const { folder, configuration, roots, ownRoots, sitePackages, version } = layoutOf(project, file)
  const absolute = (path: string): string => project.absolute(path)
  return {
    root: configuration ? dirname(absolute(configuration)) : absolute(folder),
    configuration: configuration && absolute(configuration),
    importRoots: roots.map(absolute),
    mappedPackages: mappedPackagesOf(project).flatMap((one) =>
      rootsOf(project, file).includes(one.root) ? [[one.name, absolute(one.folder)] as const] : []
    ),
    shadowing: ownRoots.flatMap((root) =>
      standardNamesAt(project, root).flatMap((name) =>
        isStandard(name, version) ? [[name, absolute(join(root, name))] as const] : []
      )
    ),
    sitePackages: sitePackages.map(absolute),
    version
  }
}

const isModule = (file: string): boolean => /\.pyi?$/.test(file)

/** A configuration may extend a file of any name. */
const isSetting = (file: string): boolean => languageSetBy(file) === "python" || /\.(?:json|toml)$/.test(file)

/** What the listing does not watch: installed packages, and settings above the top. */
const surroundingsOf = (project: Project): string => {
  const { configuration } = layoutOf(project, "file")
  return [
    ...project.disk.installed,
    ...project.disk.links,
    JSON.stringify(pyrightSettingsOf(project, configuration))
  ].join()
}

interface Server {
  readonly connection: Connection
  shown?: { readonly project: Project; readonly surroundings: string }
}

const show = (server: Server, project: Project): void => {
  const { shown } = server
  const isRead = (file: string): boolean => isModule(file) || isSetting(file)
  const surroundings = surroundingsOf(project)
  const before = shown?.project.files ?? project.files
  const changed = changedFiles(before, project.files).filter(isRead)
  const isOnlyText = changed.every((file) => isModule(file) && before.has(file) && project.files.has(file))
  const view: View = {
    overlay: Array.from(project.overlay, ([file, version]) => [
      project.absolute(file),
      version ? (isRead(file) && version.read()) || "" : null
    ]),
    changed: isOnlyText && surroundings === shown?.surroundings ? changed.map((file) => project.absolute(file)) : null
  }
  server.shown = { project, surroundings }
  server.connection.notify("show", view)
}

export const makePyright = Effect.fnUntraced(function* (servers: Servers): Effect.fn.Return<Pyright, never, Scope> {
  const pool = yield* servers.pool<Server>()

  /** One request a file, so that each has the whole deadline, and a cancellation takes effect between them. */
  const ask = Effect.fnUntraced(function* <A>(
    project: Project,
    method: string,
    requests: ReadonlyMap<string, object>,
    answer: Schema.Codec<A, unknown>
  ) {
    const answers = new Map<string, A>()
    if (requests.size === 0) return answers
    const start = Effect.map(findPyright, (script): Server => {
      const launch = { command: process.execPath, args: [script], cwd: dirname(script), env: WITHOUT_CERTIFICATES }
      return { connection: new Connection(NAME, project.top, launch, servers.deadlineMs) }
    })
    const server = yield* pool({ key: project.top, start })
    show(server, project)
    const all = Array.from(requests, ([file, params]) => ({ file, params, environment: environmentOf(project, file) }))
    for (const { file, params, environment } of [
      ...groupBy(all, (one) => JSON.stringify(one.environment)).values()
    ].flat()) {
      const request = { ...params, environment, file: project.absolute(file) }
      const send = async (signal: AbortSignal) =>
        Schema.decodeUnknownSync(answer)(await server.connection.request(method, request, signal))
      answers.set(file, yield* attempt(NAME, send))
    }
    return answers
  }, Effect.scoped)

  return {
    check: (project, files) => ask(project, "check", new Map(files.map((file) => [file, {}])), Checked),
    meanings: (project, questions) => {
      const byFile = groupBy(questions, ({ file }) => file)
      const requests = new Map(
        Array.from(byFile, ([file, own]) => [file, { questions: own.map(({ offset, name }) => ({ offset, name })) }])
      )
      return Effect.map(
        ask(project, "meanings", requests, Schema.Array(Meaning)),
        (answers) =>
          new Map(
            [...byFile].flatMap(([file, own]) =>
              own.flatMap((question, at) => {
                const meaning = answers.get(file)?.[at]
                return meaning ? [[question, meaning] as const] : []
              })
            )
          )
      )
    }
  }
})
