/** `ParserProcess` asks the one child that holds the parsers. It is forked on first use and never keeps its parent alive. */
import { type ChildProcess, fork } from "node:child_process"
import { createRequire } from "node:module"
import * as Arr from "effect/Array"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import type { LintProblem } from "../lint/linter.ts"
import { LIMITS, MIB } from "../model/limits.ts"
import { type ParseResult, PARSES, type Source, SyntaxChecker } from "../syntax/checker.ts"
import { checkByGrammar } from "../syntax/grammar-faults.ts"
import { languageOf } from "../syntax/languages.ts"
import { WITHOUT_CERTIFICATES } from "./process.ts"

export interface Question {
  readonly task: "parse" | "lint"
  readonly sources: ReadonlyArray<Source>
}

/** Holds `result` for a parse, `problems` for a lint, or the failure that prevented either. */
export interface Answer {
  readonly result?: ParseResult
  readonly problems?: ReadonlyArray<LintProblem>
  readonly failure?: { readonly message: string; readonly cause: unknown }
}

class ParserError extends Data.TaggedError("ParserError")<{ readonly message: string; readonly cause: unknown }> {}

export class ParserProcess extends Context.Service<
  ParserProcess,
  { readonly ask: (question: Question) => Effect.Effect<ReadonlyArray<Answer>> }
>()("editset/ParserProcess") {}

/** A process with no questions for this long is ended, to give its memory back. */
const IDLE_MS = 60_000

const NODE_FLAGS = [
  "--max-old-space-size=1024",
  // V8's optimising compiler would spend 370 MB and ten seconds on Ruff's WebAssembly, to make it a fifth faster.
  "--liftoff-only",
  // A parse calls few of the functions in those 10 MB, so the rest need not be validated.
  "--wasm-lazy-validation",
  // Left to itself, V8 keeps 48 MB for new objects, and the tree of one large file while it builds the next.
  "--max-semi-space-size=1",
  "--expose-gc",
  // Each of V8's helper threads keeps megabytes of its own.
  "--v8-pool-size=1",
  // On a busy machine, a collection of a tenth of a millisecond would wait several for that thread.
  "--no-parallel-scavenge"
]

/** Sources go about a MiB at a time, so that the time limit means the same for a batch of any size. */
const inPortions = (sources: ReadonlyArray<Source>): Array<Array<Source>> => {
  const portions: Array<Array<Source>> = []
  let size = Infinity
  for (const source of sources) {
    size += source.text.length + 1000
    if (size <= MIB) portions.at(-1)?.push(source)
    else {
      portions.push([source])
      size = source.text.length
    }
  }
  return portions
}

const start = Effect.gen(function* () {
  const script = yield* Effect.try({
    try: () => createRequire(import.meta.url).resolve("#parser-process"),
    catch: (cause) =>
      new ParserError({
        message: "editset's parser process was not found; a program that is bundled must keep editset external",
        cause
      })
  })
  const child = yield* Effect.try({
    try: () =>
      fork(script, {
        env: { ...process.env, ...WITHOUT_CERTIFICATES },
        execArgv: NODE_FLAGS,
        stdio: ["ignore", "ignore", "ignore", "ipc"],
        serialization: "advanced"
      }),
    catch: (cause) => new ParserError({ message: "the parser process could not be started", cause })
  })
  // An error between questions needs no handling, because the next question finds the process gone.
  child.on("error", () => {}).unref()
  // Bun's channel has no `unref`.
  child.channel?.unref?.()
  return child
})

const send = (child: ChildProcess, question: Question): Effect.Effect<ReadonlyArray<Answer>, ParserError> =>
  Effect.callback((resume) => {
    const release = (): void => {
      clearTimeout(timer)
      child.off("message", onAnswers).off("exit", onExit).off("error", onError)
    }
    const onAnswers = (answers: ReadonlyArray<Answer>): void => {
      release()
      resume(Effect.succeed(answers))
    }
    const fail = (message: string, cause: unknown): void => {
      release()
      resume(Effect.fail(new ParserError({ message, cause })))
    }
    const onExit = (code: number | null, signal: string | null): void =>
      fail("the parser crashed", signal ?? `exit code ${code}`)
    const onError = (cause: Error): void => fail("the parser process could not be reached", cause)
    const timer = setTimeout(() => fail(`the parser took over ${LIMITS.parserMs / 1000} s`, "timeout"), LIMITS.parserMs)
    child.on("message", onAnswers).on("exit", onExit).on("error", onError)
    if (child.connected) child.send(question)
    return Effect.sync(release)
  })

const make = Effect.gen(function* () {
  let child: ChildProcess | undefined
  let idleTimer: NodeJS.Timeout | undefined
  const stop = (): void => {
    clearTimeout(idleTimer)
    child?.kill("SIGKILL")
    child = undefined
  }
  yield* Effect.addFinalizer(() => Effect.sync(stop))

  const turns = yield* Semaphore.make(1)
  const exchange = Effect.fnUntraced(
    function* (question: Question) {
      clearTimeout(idleTimer)
      if (!child?.connected) child = yield* start
      const answers = yield* send(child, question)
      idleTimer = setTimeout(stop, IDLE_MS).unref()
      return answers
    },
    Effect.onError(() => Effect.sync(stop)),
    (effect) => turns.withPermit(effect)
  )

  const askAbout = ({ task, sources }: Question): Effect.Effect<ReadonlyArray<Answer>> =>
    Effect.catch(exchange({ task, sources }), (failure) => {
      const failed = sources.map((): Answer => ({ failure }))
      if (sources.length === 1) return Effect.succeed(failed)
      // If the process can answer an empty question, one source killed it, and that must not cost the others theirs.
      return Effect.matchEffect(exchange({ task, sources: [] }), {
        onFailure: () => Effect.succeed(failed),
        onSuccess: () => askEach(task, Arr.chunksOf(sources, 1))
      })
    })

  const askEach = (task: Question["task"], portions: Array<Array<Source>>): Effect.Effect<ReadonlyArray<Answer>> =>
    Effect.map(
      Effect.forEach(portions, (sources) => askAbout({ task, sources })),
      (answers) => answers.flat()
    )

  return ParserProcess.of({
    ask: Effect.fnUntraced(function* ({ task, sources }) {
      const answers = yield* askEach(task, inPortions(sources))
      const failures = new Map(answers.flatMap(({ failure }) => (failure ? [[failure.message, failure.cause]] : [])))
      for (const [message, cause] of failures) yield* Effect.logWarning(`A file was not checked: ${message}.`, cause)
      return answers
    })
  })
})

export const layerParserProcess: Layer.Layer<ParserProcess> = Layer.effect(ParserProcess, make)

const resultOf = (answer: Answer | undefined): ParseResult =>
  answer?.result ?? { kind: "unknown", reason: answer?.failure?.message }

/** Checks each language with its real parser where editset has one, and otherwise by its brackets or its grammar. */
export const layerSyntaxChecker: Layer.Layer<SyntaxChecker> = Layer.effect(
  SyntaxChecker,
  ParserProcess.useSync(({ ask }) => ({
    check: Effect.fnUntraced(function* (sources: ReadonlyArray<Source>) {
      const known = sources.filter(({ file }) => languageOf(file) !== undefined)
      const answers = yield* ask({ task: "parse", sources: known })
      const parsed = new Map(known.map((source, index) => [source, resultOf(answers[index])]))
      const byGrammar = yield* checkByGrammar(
        sources.filter((source) => (parsed.get(source) ?? PARSES).kind === "parses")
      )
      return sources.map((source): ParseResult => byGrammar.get(source) ?? parsed.get(source) ?? { kind: "unknown" })
    })
  }))
).pipe(Layer.provide(layerParserProcess))
