/** What a front end is given when it is first needed. */
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { FrontEnd } from "../code/front-ends.ts"
import type { Servers } from "../node/lsp/pool.ts"

export interface FrontEndSettings {
  readonly servers: Servers
  /** With false, only bundled programs may start. */
  readonly commands: boolean
  /** Whether a file is one of this front end's sources. */
  readonly isSource: (file: string) => boolean
}

/** It starts no process: those start with the first question, and end with the scope. */
export type MakeFrontEnd = (settings: FrontEndSettings) => Effect.Effect<FrontEnd, never, Scope>
