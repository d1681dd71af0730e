/**
 * Real pipes for a shell's output. Node's own are sockets, which Linux cannot open again by name, so that a script's
 * `echo failed > /dev/stderr` would itself fail.
 */
import { execFileSync } from "node:child_process"
import { constants, mkdtempSync, openSync, rmSync } from "node:fs"
import { Socket } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"

export interface Pipe {
  readonly reader: Socket
  /** For the child. The caller closes it once the child has it. */
  readonly descriptor: number
}

const make = (): Array<Pipe> => {
  const folder = mkdtempSync(join(tmpdir(), "editset-"))
  try {
    const names = ["stdout", "stderr"].map((name) => join(folder, name))
    execFileSync("mkfifo", names, { stdio: "ignore" })
    return names.map((name) => ({
      reader: new Socket({ fd: openSync(name, constants.O_RDONLY | constants.O_NONBLOCK), writable: false }),
      descriptor: openSync(name, constants.O_WRONLY)
    }))
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/**
 * One for stdout and one for stderr; none where Node's will do, or where they cannot be made. Bun's `Socket` reads
 * nothing from a named pipe.
 */
export const outputPipes: Effect.Effect<Array<Pipe>> =
  process.platform === "linux" && process.versions["bun"] === undefined
    ? Effect.catch(Effect.try(make), (error) =>
        Effect.as(Effect.logWarning("Named pipes cannot be made, so the command cannot open /dev/stdout.", error), [])
      )
    : Effect.succeed([])

/** Lets the program end while a child's stream is open. Under Bun such a stream is no `Socket`, but has its `unref`. */
export const unrefStream = (stream: unknown): void => {
  if (Predicate.hasProperty(stream, "unref") && Predicate.isFunction(stream.unref)) stream.unref()
}
