/** Long work reports its progress here. The reports are dropped unless an entry point provides a listener. */
import * as Context from "effect/Context"

export const Progress = Context.Reference<(message: string) => void>("editset/Progress", {
  defaultValue: () => () => {}
})
