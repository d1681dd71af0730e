/** Go: imports from syntax trees, and the rest from gopls on `PATH`. */
import * as Effect from "effect/Effect"
import {
  type Answer,
  type CodeError,
  type FileCheck,
  LanguageServerError,
  type Uses,
  type UsesQuery
} from "../../code/code.ts"
import type { FrontEnd } from "../../code/front-ends.ts"
import type { Listing, Project } from "../../code/project.ts"
import type { Problem, Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { quoted } from "../../model/names.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { type Client, findProgram } from "../../node/lsp/client.ts"
import { Document } from "../../node/lsp/document.ts"
import { lineStart } from "../../text/offsets.ts"
import type { MakeFrontEnd } from "../front-end.ts"
import { checkWith, doubtOfManifest, makeServe, type Serve, serverCode } from "../language-server.ts"
import { type Occurrence, openSearch, type Search } from "../server-search.ts"
import { cutsOf, IMPLICIT } from "./cuts.ts"
import { goDeclarations } from "./declarations.ts"
import { followInterfaces, isForErrors, renameWithInterface } from "./interfaces.ts"
import { goModules } from "./modules.ts"
import { constraintOf, isConditional, isManifest, PLATFORMS } from "./packages.ts"
import { signaturesOf } from "./signatures.ts"

/** It downloads neither modules nor toolchains, and runs no driver in place of `go list`. */
const ENVIRONMENT = { GOPROXY: "off", GONOPROXY: "none", GOTOOLCHAIN: "local", GOPACKAGESDRIVER: "off" }

export const findGopls: Answer<string> = findProgram("gopls", "go install golang.org/x/tools/gopls@latest")

/** `tags` are build tags with commas between them. */
const setUp = Effect.fnUntraced(function* (_: Project, tags: string) {
  const command = yield* findGopls
  yield* findProgram("go", "the installer from https://go.dev/dl")
  return {
    launch: { command, args: ["serve"], env: ENVIRONMENT },
    settings: {
      pullDiagnostics: true,
      staticcheck: false,
      telemetryPrompt: false,
      buildFlags: tags ? [`-tags=${tags}`] : []
    },
    languageId: (file: string) => (file.endsWith(".go") ? "go" : /^go\.(?:mod|sum|work)$/.exec(baseName(file))?.[0]),
    // gopls loads a new package only once a file of it is opened, and until then misses its uses of others.
    restartsFor: (file: string, before: Listing) =>
      file.endsWith(".go") &&
      !before.files.has(file) &&
      ![...before.files.keys()].some((other) => other.endsWith(".go") && parentOf(other) === parentOf(file)),
    absentText: (file: string) => (file.endsWith(".go") ? "//go:build ignore\n\npackage ignored\n" : undefined)
  }
})

/** The tags that a file asks for. gopls finds a platform that takes a file in by itself, but no other tag. */
const tagsOf = (project: Project, file: string): string =>
  (constraintOf(project.read(file) ?? "")?.match(/!\([^)]*\)|!?[\w.]+/g) ?? [])
    .filter((tag) => !PLATFORMS.includes(tag) && !/^(?:!.*|go1\..*|unix|cgo|gc|gccgo|ignore)$/.test(tag))
    .sort()
    .join()

/** gopls looks at embedded files only when it loads a package, so its own errors about them may be stale. */
const STALE_EMBED = /^pattern .*: (?:no matching files found|cannot embed)/

const missingEmbeds = Effect.fnUntraced(function* (project: Project, file: string) {
  if (!project.read(file)?.includes("//go:embed")) return []
  const modules = goModules(project)
  const [module] = yield* modules.read([file])
  const embeds = module?.imports.filter(({ form }) => form === "path") ?? []
  const targets = yield* modules.resolve(file, embeds)
  return embeds
    .filter((_, at) => targets[at]?.kind === "unknown")
    .map(({ start, specifier }): CodeError => {
      const { line, character } = new Document(file, module?.text ?? "").positionAt(start)
      return {
        file,
        line: line + 1,
        column: character + 1,
        code: "embed",
        message: `pattern ${specifier}: no matching files found`
      }
    })
})

const check = Effect.fnUntraced(function* (project: Project, serve: Serve, files: ReadonlyArray<string>) {
  const checks = new Map<string, FileCheck>()
  const doubt = doubtOfManifest(project, "gopls", isManifest)
  for (const [tags, own] of groupBy(files, (file) => tagsOf(project, file))) {
    for (const [file, { errors, gap }] of yield* serve(project, own, (client) => checkWith(client, own), tags)) {
      const current = errors.filter(({ message }) => !STALE_EMBED.test(message))
      checks.set(file, {
        errors: [...current, ...(yield* missingEmbeds(project, file))],
        doubt,
        gap: gap && "No Go build takes in {files}."
      })
    }
  }
  return checks
})

const isExported = (name: string): boolean => /^\p{Lu}/u.test(name)

/** The warning for a member's new name that compiles, but may change what the program does. */
const risksOf = ({ document: { text }, start }: Occurrence, name: string, newName: string): Array<Problem> => {
  const implicit = [name, newName].find((one) => IMPLICIT.test(one))
  const isMember = /^\s|[{)]/.test(text.slice(lineStart(text, start), start))
  if (!isMember || (implicit === undefined && (!isExported(name) || isExported(newName)))) return []
  const message = implicit
    ? `The language or its library may look up ${quoted(implicit)} by name. Such uses were not checked.`
    : `Reflection, as in encoding/json or a template, does not see ${quoted(newName)}. Such uses were not checked.`
  return [{ code: "NOT_CHECKED", message, hint: "Run the project's tests." }]
}

/** The package and the receiver's type, if an occurrence is the name of a declaration that starts its line. */
const scopeOf = ({ document: { file, text }, start }: Occurrence): string | undefined => {
  const head = text.slice(lineStart(text, start), start)
  const match = /^(?:type|var|const|func(?: \((?:\w+ )?\*?(\w+)(?:\[.*\])?\))?) $/.exec(head)
  return match ? [parentOf(file), /^package (\w+)/m.exec(text)?.[1], match[1]].join() : undefined
}

/** The declarations that take this one's place under other tags or platforms, for code that is built with either. */
const twinsAmong = (search: Search, conditional: ReadonlyArray<Occurrence>, name: string): Array<Occurrence> => {
  const uses = search.occurrences.filter((one) => search.isUse(one))
  const scopes = new Set(uses.filter(({ document }) => isConditional(document)).flatMap((one) => scopeOf(one) ?? []))
  const isShared = isExported(name) || uses.some(({ document }) => !isConditional(document))
  return conditional.filter((one) => isShared && !search.isUse(one) && scopes.has(scopeOf(one) ?? ""))
}

const findUses: (project: Project, serve: Serve, sources: ReadonlyArray<string>, query: UsesQuery) => Answer<Uses> =
  Effect.fnUntraced(function* (project, serve, sources, query) {
    const search = yield* openSearch(project, sources, query, (work) =>
      serve(project, [query.file], work, tagsOf(project, query.file))
    )
    let isPartial = false
    const takeFrom = (client: Client, start: Occurrence): Answer<void> =>
      Effect.catchTag(renameWithInterface(search, client, start), "LanguageServerError", (error) => {
        isPartial = query.keepsName === true && isForErrors(error)
        return isPartial ? Effect.void : error
      })
    // The first group holds the file that the search starts in.
    for (const [tags, files] of groupBy(search.files, (file) => tagsOf(project, file))) {
      const here = search.occurrences.filter(({ document }) => files.includes(document.file))
      const find = Effect.fnUntraced(function* (client: Client) {
        if (files.includes(query.file)) {
          yield* takeFrom(client, search.start)
          const [declaration = search.start] = yield* search.ask(client, "definition", search.start)
          if (query.newName !== undefined) search.problems.push(...risksOf(declaration, query.name, query.newName))
        }
        yield* search.settle(client, here)
        const conditional = here.filter(({ document }) => isConditional(document))
        for (const twin of twinsAmong(search, conditional, query.name)) {
          // A twin that no build takes in stays unsure.
          yield* Effect.catchTag(renameWithInterface(search, client, twin), "LanguageServerError", (error) =>
            error.reason === "rejected" ? Effect.void : error
          )
        }
        yield* search.doubtTwins(client, conditional)
        yield* followInterfaces(project, search, client)
      })
      yield* serve(project, files, find, tags)
    }
    return { ...search.result, isPartial }
  })

/** gopls may download nothing, and does not say so when it cannot load a package for that reason. */
const withRemedy = (error: LanguageServerError | Refusal): LanguageServerError | Refusal =>
  error._tag === "LanguageServerError" && /no package metadata|could not import/.test(error.message)
    ? new LanguageServerError({
        reason: error.reason,
        message: `${error.message} If the module's dependencies are not downloaded, run go mod download.`,
        cause: error
      })
    : error

export const go: MakeFrontEnd = Effect.fnUntraced(function* (settings) {
  const serve = yield* makeServe(settings, "gopls", setUp)
  const of: FrontEnd = (project) => {
    const code = serverCode(project, "go", settings, serve)
    // The go command passes over these.
    const files = Effect.map(code.files, (all) =>
      all.filter((file) => !/(?:^|\/)(?:[._]|(?:testdata|vendor)\/)/.test(file))
    )
    return {
      ...code,
      of,
      files,
      modules: goModules(project),
      declarations: goDeclarations(project),
      cuts: (file, symbols) =>
        cutsOf(of(project), (work) => serve(project, [file], work, tagsOf(project, file)), file, symbols),
      signatures: signaturesOf({ project, check: (asked) => check(project, serve, asked) }),
      check: (asked) => check(project, serve, asked),
      uses: (query) =>
        Effect.flatMap(files, (sources) => Effect.mapError(findUses(project, serve, sources, query), withRemedy))
    }
  }
  return of
})
