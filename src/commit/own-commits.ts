/** The checkpoints that this server or workspace has made. History itself is shared by every process of the user. */
import * as Effect from "effect/Effect"
import { StateFolder } from "./state-folder.ts"

export interface OwnCommit {
  readonly id: string
  readonly root: string
}

// Each set of Layers has one `StateFolder`, so it stands for the server.
const commits = new WeakMap<StateFolder["Service"], Array<OwnCommit>>()

/** Oldest first. A commit adds itself to this list. */
export const ownCommits: Effect.Effect<Array<OwnCommit>, never, StateFolder> = StateFolder.useSync((folder) => {
  const own = commits.get(folder) ?? []
  commits.set(folder, own)
  return own
})
