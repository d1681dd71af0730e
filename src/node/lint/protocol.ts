/** What the linters' worker, its guard and their parent say to each other. */
import { writeSync } from "node:fs"
import { BroadcastChannel, receiveMessageOnPort } from "node:worker_threads"
import type { WorkerJob } from "../../lint/programs.ts"
import type { WrittenFiles } from "./written-files.ts"

export interface Question {
  readonly job: WorkerJob
  /** Left out while it is the same as in the last question. */
  readonly written: Record<keyof WrittenFiles, ReadonlyArray<string>> | undefined
  readonly askedAt: number
}

/** With `stale`, something that the worker has loaded has changed, and only a new process can load it again. */
export type Answer =
  | { readonly value: unknown }
  | { readonly error: string; readonly isAboutText: boolean }
  | { readonly stale: true }

/** What the guard of each thread goes by. `written` was complete at the time `askedAt`. */
export interface Rules {
  readonly written: WrittenFiles
  readonly askedAt: number
}

/** The channel on which guards get their `Rules`, and the key under which a new thread finds them. */
export const RULES = "editset:rules"
/** The channel on which guards name the files that they let in. */
export const LOADED = "editset:loaded"

// Node has taken a channel here since version 15.
declare module "worker_threads" {
  function receiveMessageOnPort(port: BroadcastChannel): { message: unknown } | undefined
}

/** Hands each message of a channel to `take`. The result hands over those that wait, without the event loop. */
export const listen = (name: string, take: (message: unknown) => void): (() => void) => {
  const channel = new BroadcastChannel(name).unref()
  channel.onmessage = ({ data }) => take(data)
  return () => {
    for (let next = receiveMessageOnPort(channel); next; next = receiveMessageOnPort(channel)) take(next.message)
  }
}

/** Ends the worker at once. An exception could be caught by the loading code, and `process.exit` ends only a thread. */
export const endWith = (words: string): void => {
  writeSync(2, `\n${words}\n`)
  process.kill(process.pid, "SIGKILL")
}

/** A guard's last words on stderr start with one of these. The first is followed by a path. */
export const REFUSED = "editset refused: "
export const UNSURE = "editset must ask again"
