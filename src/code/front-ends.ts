/** `LanguageServer` opens projects and their `Code`. The service is optional: reach it through the functions below. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Refusal } from "../model/diagnostic.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { type Answer, type Code, LanguageServerError } from "./code.ts"
import type { Project } from "./project.ts"

/** One language's answers about any project. It keeps its processes and caches between calls. */
export type FrontEnd = (project: Project) => Code

/** The service behind `rename`, `update_imports`, `defined_in` and `typecheck`, which are refused without it. */
export class LanguageServer extends Context.Service<
  LanguageServer,
  {
    /**
     * The language of a file: "typescript" (with JavaScript), "python", "go", "rust", or a name for one that the host
     * declared. Its server may not be installed.
     */
    readonly languageOf: (file: string) => string | undefined
    /** The project around a batch's root, as it is on disk now. */
    readonly project: (root: string) => Effect.Effect<Project, Refusal, ResolveServices>
    readonly frontEnd: (language: string) => Answer<FrontEnd>
  }
>()("editset/LanguageServer") {}

const optional = Effect.map(Effect.serviceOption(LanguageServer), Option.getOrUndefined)

const required: Answer<LanguageServer["Service"]> = Effect.flatMap(optional, (service) => {
  const message = "This host provides no language servers (layerLanguageServer of editset/node)."
  return service ? Effect.succeed(service) : Effect.fail(new LanguageServerError({ reason: "unavailable", message }))
})

/** `languageOf`. Without the service no file has a language. */
export const languageFinder: Effect.Effect<(file: string) => string | undefined> = Effect.map(
  optional,
  (service) => service?.languageOf ?? (() => undefined)
)

/** Holds the project that was first opened for one plan. */
const Opened = Context.Reference<{ project?: Project } | undefined>("editset/Opened", { defaultValue: () => undefined })

export const openProject = Effect.fnUntraced(function* (root: string) {
  const opened = yield* Opened
  const project = opened?.project ?? (yield* (yield* required).project(root))
  return opened ? (opened.project ??= project) : project
})

/** Runs `work` so that all its steps see the project as the first of them found it, and gives that project too. */
export const onOneProject = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<[A, Project | undefined], E, R> =>
  Effect.suspend(() => {
    const opened: { project?: Project } = {}
    return Effect.map(Effect.provideService(work, Opened, opened), (result) => [result, opened.project])
  })

export const codeOf = (project: Project, language: string): Answer<Code> =>
  Effect.flatMap(required, (service) => Effect.map(service.frontEnd(language), (frontEnd) => frontEnd(project)))

/** The usual servers of some other languages, which speak on stdio when started without arguments. */
const SUGGESTIONS = [
  ["c,h,cc,cpp,hpp", "clangd"],
  ["java", "jdtls"],
  ["rb", "ruby-lsp"],
  ["swift", "sourcekit-lsp"]
] as const

/** The language of a file, or the reason why no server takes it. */
export const requireLanguage = Effect.fnUntraced(function* (
  file: string
): Effect.fn.Return<string, LanguageServerError | Refusal> {
  const language = (yield* required).languageOf(file)
  if (language !== undefined) return language
  const extension = /\.([^./\\]+)$/.exec(file)?.[1] ?? "EXT"
  const suggestion = SUGGESTIONS.find(([extensions]) => extensions.split(",").includes(extension))
  const declaration = suggestion?.join("=") ?? `${extension}=COMMAND`
  const message = `No language server is set for this kind of file. The host can install ${suggestion?.[1] ?? "one"} and declare it with --language-server ${declaration}.`
  return yield* new LanguageServerError({ reason: "unavailable", message })
})

/** The refusal for a question that went unanswered. `textualWay` is a sentence on how to do without a compiler. */
export const refusalOf = (error: LanguageServerError | Refusal, textualWay: string): Refusal => {
  if (error._tag === "Refusal") return error
  const { reason, message } = error
  return new Refusal({
    code: reason === "unavailable" || reason === "unsupported" ? "NO_LANGUAGE_SERVER" : "LANGUAGE_SERVER_FAILED",
    message,
    hint: reason === "failed" ? `Try again, which restarts it. ${textualWay}` : textualWay
  })
}
