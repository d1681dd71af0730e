/** Long work reports its progress here. The reports are dropped unless an entry point provides a listener. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

export const Progress = Context.Reference<(message: string) => void>("editset/Progress", {
  defaultValue: () => () => {}
})

const countSeconds = Effect.fnUntraced(function* (activity: string) {
  const progress = yield* Progress
  for (let seconds = 1; ; seconds++) {
    yield* Effect.sleep(1000)
    progress(`${activity} (${seconds} s)`)
  }
})

/** Reports once a second that `work` is still going on, which keeps a host from timing the call out. */
export const reporting = <A, E, R>(activity: string, work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.raceFirst(work, countSeconds(activity))
