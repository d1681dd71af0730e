/** Where long work says how far it is. Nobody listens unless a door asks to. */
import * as Context from "effect/Context"

export const Progress = Context.Reference<(message: string) => void>("editset/Progress", {
  defaultValue: () => () => {}
})
