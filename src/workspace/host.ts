/** What the host opened to tools. It is set by the host alone, never from a file in the project. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Refusal } from "../model/diagnostic.ts"

/** What the host opened, and what it forbids. */
export interface HostSettings {
  /** The real paths of the directories that a call's `path` may be in. The first is the default. */
  readonly roots: ReadonlyArray<string>
  /** Directories that are never written, wherever they are: editset's own state. */
  readonly reserved: ReadonlyArray<string>
  /** Nothing is written, not even by recovery. */
  readonly readOnly: boolean
  /** With false, nothing from the project runs, not even its linters. */
  readonly commands: boolean
  /** Globs of the paths that no edit or undo may change. */
  readonly protect: ReadonlyArray<string>
  /** Globs of the paths whose text no reply may show. `protect` has them too. */
  readonly hide: ReadonlyArray<string>
  /** The command lines that `verify` may name. */
  readonly verify: Readonly<Record<string, string>>
  /** Roots that the host had open before. What `protect` covered there stays covered when the host moves into it. */
  readonly earlierRoots: ReadonlyArray<string>
}

/** The host's settings. There is no default, so a program that leaves its restrictions behind does not compile. */
export class Host extends Context.Service<Host, HostSettings>()("editset/Host") {}

export const requireWritable: Effect.Effect<void, Refusal, Host> = Host.use(({ readOnly }) =>
  readOnly
    ? new Refusal({
        code: "FILE_READ_ONLY",
        message: "editset was opened read-only.",
        hint: "Ask the user to make the change."
      })
    : Effect.void
)
