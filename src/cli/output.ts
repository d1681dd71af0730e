/** What a command prints: colour on a terminal, plain text in a pipe, and progress on stderr once it has taken a while. */
import * as Effect from "effect/Effect"
import { Progress } from "../model/progress.ts"
import type { ToolResult } from "../tools/tool.ts"

const COLOURS: ReadonlyArray<readonly [RegExp, number]> = [
  [/^(?:diff --git |--- |\+\+\+ )/, 1],
  [/^@[@L]/, 36],
  [/^\+|^\w+ ✓/, 32],
  [/^[-✗]|^\w+ ✗/, 31],
  [/^! /, 33]
]

/** A file's own control characters are shown as symbols, or they would drive the terminal. */
const paint = (line: string): string => {
  const shown = line
    .replace(/\r$/, "")
    .replace(/(?!\t)\p{Cc}/gu, (control) => String.fromCharCode(0x2400 + Math.min(control.charCodeAt(0), 0x21)))
  const colour = process.stdout.hasColors() && COLOURS.find(([start]) => start.test(line))?.[1]
  return colour ? `\x1b[${colour}m${shown}\x1b[0m` : shown
}

/** Prints a result, and sets the exit code to 1 unless it is `done`. */
export const print = (result: ToolResult<object>, json: boolean, done: boolean = result.success): Effect.Effect<void> =>
  Effect.callback((resume) => {
    const plain = json ? JSON.stringify(result, null, 2) : result.text.replace(/\n$/, "")
    const text = process.stdout.isTTY && !json ? plain.split("\n").map(paint).join("\n") : plain
    process.exitCode = done ? 0 : 1
    // A reader such as `head` may leave early.
    process.stdout.on("error", () => {}).write(`${text}\n`, () => resume(Effect.void))
  })

const EVERY_MS = 1000

export const withProgress = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const wipe = process.stderr.isTTY ? "\r\x1b[K" : ""
    let last = performance.now()
    let shown = false
    const show = (message: string): void => {
      if (performance.now() - last < (wipe && shown ? 100 : EVERY_MS)) return
      last = performance.now()
      shown = true
      process.stderr.write(wipe ? wipe + message : `${message}\n`)
    }
    return Effect.ensuring(
      Effect.provideService(work, Progress, show),
      Effect.sync(() => shown && process.stderr.write(wipe))
    )
  })
