/** `editset init`. */
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { HOST_NAMES } from "../setup/names.ts"
import { resolveRoot } from "../workspace/roots.ts"
import { common, inRoot, switchFlag } from "./flags.ts"
import { print } from "./output.ts"

const config = {
  hosts: Argument.Literals("host", HOST_NAMES).pipe(
    Argument.withDescription(`${HOST_NAMES.join(", ")} (default: those on this machine)`),
    Argument.variadic()
  ),
  check: switchFlag("check", "Show the diff, and write nothing"),
  ...common
}

export const init = Command.make(
  "init",
  config,
  Effect.fnUntraced(function* ({ json, ...options }) {
    const { initHosts } = yield* Effect.promise(() => import("../setup/init.ts"))
    const root = yield* inRoot(options, resolveRoot())
    yield* print(yield* initHosts({ ...options, root }), json)
  })
).pipe(
  Command.withShortDescription("Set up agents' hosts to edit this project with editset"),
  Command.withDescription(
    "Make each host load editset, approve its tools and prefer them. Every other setting and comment is kept, and the host's rules against editing or reading a path become --protect and --hide."
  ),
  Command.withExamples([{ command: "editset init" }, { command: "editset init claude codex --check" }])
)
