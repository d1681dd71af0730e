/** `LanguageServer` for a disk in memory. It reads imports, for `update_imports` and the warning of broken ones. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Code, LanguageServerError } from "../code/code.ts"
import { findEdge } from "../code/edge.ts"
import { LanguageServer } from "../code/front-ends.ts"
import { type Listing, Project, versionOf } from "../code/project.ts"
import { layerLanguageServer } from "../languages/layer.ts"
import { Finder } from "../workspace/finder.ts"
import type { MemoryDisk } from "./memory-disk.ts"

const nothingAt = (top: string): Listing => ({
  top,
  files: new Map(),
  links: new Map(),
  installed: new Map(),
  searched: new Set(),
  search: () => Effect.succeed([]),
  readAt: () => undefined
})

const unavailable = () =>
  Effect.fail(
    new LanguageServerError({ reason: "unavailable", message: "Language servers cannot read a disk in memory." })
  )

const importsOnly = (code: Code): Code => ({
  ...code,
  uses: unavailable,
  check: unavailable,
  of: (project) => importsOnly(code.of(project))
})

/** Compilers are other processes, so the whole project is shown to them as a batch's new files are. */
export const layerProjects = (disk: MemoryDisk): Layer.Layer<LanguageServer> =>
  Layer.effect(
    LanguageServer,
    Effect.map(LanguageServer, ({ languageOf, frontEnd }) => ({
      languageOf,
      frontEnd: (language) => Effect.map(frontEnd(language), (codeOf) => (project) => importsOnly(codeOf(project))),
      project: Effect.fnUntraced(function* (root) {
        const { top, ...place } = yield* findEdge(root)
        const texts = disk.files()
        const files = yield* (yield* Finder).files(top, { include: [] })
        const textOf = (file: string) => texts[`${top}/${file}`.slice(disk.root.length + 1)]?.replace(/^\uFEFF/, "")
        const written = new Map(files.map((file) => [file, versionOf(textOf(file))]))
        return new Project(nothingAt(top), place).with({ written })
      })
    }))
  ).pipe(Layer.provide(layerLanguageServer({ commands: false })))
