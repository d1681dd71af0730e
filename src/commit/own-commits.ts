/** The checkpoints that this server or workspace has made. History itself is shared by every process of the user. */
import * as Effect from "effect/Effect"
import type { Rename } from "../model/plan.ts"
import type { ChangesResult } from "../model/result.ts"
import { StateFolder } from "./state-folder.ts"

interface OwnCommit {
  readonly id: string
  readonly root: string
  readonly renames: ReadonlyArray<Rename>
}

/** Ten times what history keeps for a root. */
const MAX_COMMITS = 5000

export class OwnCommits {
  /** Oldest first. */
  readonly commits: Array<OwnCommit> = []
  readonly owner: ChangesResult["owner"]
  /** False if the owner may have made commits that are not listed. */
  isComplete: boolean

  constructor(owner?: ChangesResult["owner"], isComplete: boolean = true) {
    this.owner = owner
    this.isComplete = isComplete
  }

  add(commit: OwnCommit): void {
    if (this.commits.push(commit) <= MAX_COMMITS) return
    this.commits.shift()
    this.isComplete = false
  }
}

// Each set of Layers has one `StateFolder`, so it stands for the server.
const records = new WeakMap<StateFolder["Service"], OwnCommits>()

/** A commit adds itself to this. */
export const ownCommits: Effect.Effect<OwnCommits, never, StateFolder> = StateFolder.useSync((folder) => {
  const own = records.get(folder) ?? new OwnCommits()
  records.set(folder, own)
  return own
})

/** A copy of `folder` for one of a server's callers, whose commits and notices are then kept apart. */
export const folderWith = (folder: StateFolder["Service"], own: OwnCommits): StateFolder["Service"] => {
  const copy = { ...folder }
  records.set(copy, own)
  return copy
}
