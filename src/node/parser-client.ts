/** `ParserProcess` asks the one child that holds the parsers. It is forked on first use and never keeps its parent alive. */
import { type ChildProcess, fork } from "node:child_process"
import { createRequire } from "node:module"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { LIMITS, MIB } from "../model/limits.ts"
import type { LintProblem } from "../lint/linter.ts"
import { type Source, SyntaxChecker, type Verdict } from "../syntax/checker.ts"

export interface Question {
  readonly task: "parse" | "lint"
  readonly sources: ReadonlyArray<Source>
}

/** Empty if the parser crashed or ran out of time. */
export interface Answer {
  readonly verdict?: Verdict
  readonly problems?: ReadonlyArray<LintProblem>
}

export class ParserProcess extends Context.Service<
  ParserProcess,
  { readonly ask: (question: Question) => Effect.Effect<ReadonlyArray<Answer>> }
>()("editset/ParserProcess") {}

/** Sources go about a MiB at a time, so that the time limit means the same for a batch of any size. */
const inPortions = (sources: ReadonlyArray<Source>): Array<Array<Source>> => {
  const portions: Array<Array<Source>> = []
  let size = Infinity
  for (const source of sources) {
    if ((size += source.text.length + 1000) <= MIB) portions.at(-1)?.push(source)
    else {
      portions.push([source])
      size = source.text.length
    }
  }
  return portions
}

const make = Effect.gen(function* () {
  let child: ChildProcess | undefined
  const stop = (): void => {
    child?.kill("SIGKILL")
    child = undefined
  }
  const start = (): ChildProcess => {
    const script = createRequire(import.meta.url).resolve("#parser-process")
    const started = fork(script, {
      execArgv: ["--max-old-space-size=1024"],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced"
    })
    started.on("error", () => {}).unref()
    started.channel?.unref()
    return started
  }
  yield* Effect.addFinalizer(() => Effect.sync(stop))

  const exchange = (question: Question): Effect.Effect<ReadonlyArray<Answer> | undefined> =>
    Effect.callback((resume) => {
      const asked = (child = child?.connected ? child : start())
      const settle = (answers?: ReadonlyArray<Answer>): void => {
        clearTimeout(timer)
        asked.off("message", settle).off("disconnect", giveUp).off("error", giveUp)
        if (answers === undefined) stop()
        resume(Effect.succeed(answers))
      }
      const giveUp = (): void => settle()
      const timer = setTimeout(giveUp, LIMITS.parserMs)
      asked.on("message", settle).on("disconnect", giveUp).on("error", giveUp)
      if (asked.connected) asked.send(question)
      return Effect.sync(giveUp)
    })

  const turns = yield* Semaphore.make(1)
  const askAbout = Effect.fnUntraced(function* (
    task: Question["task"],
    sources: ReadonlyArray<Source>
  ): Effect.fn.Return<ReadonlyArray<Answer>> {
    const answers = yield* turns.withPermit(exchange({ task, sources }))
    if (answers !== undefined || sources.length === 1) return answers ?? [{}]
    // One source must not cost the others their verdicts.
    return (yield* Effect.forEach(sources, (source) => askAbout(task, [source]))).flat()
  })

  return ParserProcess.of({
    ask: ({ task, sources }) =>
      Effect.map(
        Effect.forEach(inPortions(sources), (portion) => askAbout(task, portion)),
        (answers) => answers.flat()
      )
  })
})

export const layerParserProcess: Layer.Layer<ParserProcess> = Layer.effect(ParserProcess, make)

/** Checks Python, TOML, JSON, JavaScript, TypeScript and YAML with their real parsers. */
export const layerSyntaxChecker: Layer.Layer<SyntaxChecker> = Layer.effect(
  SyntaxChecker,
  ParserProcess.useSync(({ ask }) => ({
    check: (sources) =>
      Effect.map(ask({ task: "parse", sources }), (answers) =>
        answers.map(({ verdict }): Verdict => verdict ?? { kind: "unknown" })
      )
  }))
).pipe(Layer.provide(layerParserProcess))
