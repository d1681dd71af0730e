/** Notices tell a caller what recovery did before its own call ran. They travel with that call's result. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

const Notices = Context.Reference<Array<string> | undefined>("editset/Notices", { defaultValue: () => undefined })

export const notify = (notice: string): Effect.Effect<void> => Notices.useSync((notices) => void notices?.push(notice))

/** Adds the notices given during `effect` to its result. */
export const withNotices = <A extends object, E, R>(
  effect: Effect.Effect<A, E, R>
): Effect.Effect<A & { readonly notices?: ReadonlyArray<string> }, E, R> =>
  Effect.suspend(() => {
    const notices: Array<string> = []
    const noted = Effect.provideService(effect, Notices, notices)
    return Effect.map(noted, (result) => (notices.length > 0 ? { ...result, notices: [...new Set(notices)] } : result))
  })
