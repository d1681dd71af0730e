/** Keeps apart what each client of the HTTP server has changed, as far as the protocol tells them apart. */
import { randomUUID } from "node:crypto"
import { folderWith, OwnCommits } from "../commit/own-commits.ts"
import type { StateFolder } from "../commit/state-folder.ts"

/** Clients seldom say that they have left, so past this many the one that has been quiet longest is forgotten. */
export const MAX_SESSIONS = 200

export interface Sessions {
  /** Gives the id of a new session. */
  readonly open: () => string
  readonly folderOf: (session: string | undefined) => StateFolder["Service"]
}

export const makeSessions = (folder: StateFolder["Service"]): Sessions => {
  const shared = folderWith(folder, new OwnCommits("sessionless"))
  const folders = new Map<string, StateFolder["Service"]>()
  const touch = (session: string, isNew: boolean): StateFolder["Service"] => {
    // A session that was forgotten, or began before a restart, may go on, but is told that its record has a gap.
    const own = folders.get(session) ?? folderWith(folder, new OwnCommits("session", isNew))
    folders.delete(session)
    folders.set(session, own)
    const [quietest = ""] = folders.keys()
    if (folders.size > MAX_SESSIONS) folders.delete(quietest)
    return own
  }
  return {
    open: () => {
      const session = randomUUID()
      touch(session, true)
      return session
    },
    folderOf: (session) => (session === undefined ? shared : touch(session, false))
  }
}
