import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect, Exit, Fiber, Option, Scope } from "effect"
import { TestClock } from "effect/testing"
import { onTestFinished } from "vitest"
import { StateFolder } from "../../src/commit/state-folder.ts"
import { makeStateFolder } from "../../src/node/state-folder.ts"
import { scratch } from "../support/disk.ts"
import { REPOSITORY } from "../support/server.ts"

/** Whether a lock is had within `duration` on the test's clock. It is released at once. */
const isFree = Effect.fnUntraced(function* (lock, duration: any = "2 seconds") {
  const taking = yield* Effect.forkChild(Effect.timeoutOption(Effect.scoped(lock), duration))
  yield* TestClock.adjust(duration)
  return Option.isSome(yield* Fiber.join(taking))
}) as (lock: any, duration?: any) => Effect.Effect<boolean>

const inMemory = Effect.provide(StateFolder, StateFolder.layerInProcess("/state"))
const twoOnDisk = Effect.suspend(() => Effect.replicateEffect(makeStateFolder(scratch()), 2))

it.effect.each([
  ["on disk", twoOnDisk],
  ["in one process", Effect.map(inMemory, (folder) => [folder, folder])]
] as const)("a project's lock excludes the roots inside and around it, and no others: %s", ([, folders]) =>
  Effect.gen(function* () {
    const [one, other]: any = yield* folders
    const scope = yield* Scope.make()
    yield* Scope.provide(one.lockProject("/a/b"), scope) as Effect.Effect<void>
    const roots = ["/", "/a", "/a/b", "/a/b/c", "/a/bc", "/z"]
    const free = Effect.filter(roots, (root) => isFree(other.lockProject(root), "20 millis"))
    expect(yield* free).toEqual(["/a/bc", "/z"])
    yield* Scope.close(scope, Exit.void)
    expect(yield* free).toEqual(roots)
  })
)

it.effect("a caller that waits for an outer root does not hold up an unrelated one", () =>
  Effect.gen(function* () {
    const [holder, waiter, bystander] = yield* Effect.replicateEffect(makeStateFolder(scratch()), 3)
    yield* holder.lockProject("/a")
    yield* Effect.forkChild(Effect.scoped(waiter.lockProject("/")), { startImmediately: true })
    expect(yield* isFree(bystander.lockProject("/z"))).toBe(true)
  })
)

it.effect("a timeout names the holder's process and root, and its death frees the lock", () =>
  Effect.gen(function* () {
    const stateDir = scratch()
    const script = `
      const { Effect } = await import("effect")
      const { StateFolder } = await import("editset")
      const { layer } = await import("editset/node")
      const hold = StateFolder.use((folder) => folder.lockProject("/a/né b"))
      const wait = Effect.promise(() => new Promise(() => process.stdin.on("data", () => {}) && console.log("held")))
      Effect.runFork(Effect.provide(Effect.scoped(Effect.andThen(hold, wait)), layer({ stateDir: process.argv[1] })))`
    const holder = spawn(process.execPath, ["--input-type=module", "-e", script, stateDir], { cwd: REPOSITORY })
    onTestFinished(() => void holder.kill())
    yield* Effect.promise(() => once(holder.stdout, "data"))
    const folder = yield* makeStateFolder(stateDir)
    yield* Effect.scoped(folder.lockProject("/a/released"))
    const waiting = yield* Effect.forkChild(Effect.flip(Effect.scoped(folder.lockProject("/a"))))
    yield* TestClock.adjust("30 seconds")
    expect(yield* Fiber.join(waiting)).toMatchObject({
      code: "LIMIT_EXCEEDED",
      message: expect.stringMatching(`30 s limit, by process ${holder.pid}, editing /a/né b\\.$`)
    })
    holder.kill("SIGKILL")
    yield* Effect.promise(() => once(holder, "exit"))
    expect(yield* isFree(folder.lockProject("/a"))).toBe(true)
  })
)

it.effect("piled-up lock files are removed, but never under a holder", () =>
  Effect.gen(function* () {
    const stateDir = scratch()
    const count = () => fs.readdirSync(`${stateDir}/locks`).length
    const [holder, second, third] = yield* Effect.replicateEffect(makeStateFolder(stateDir), 3)
    yield* Effect.scoped(
      Effect.gen(function* () {
        yield* holder.lockProject("/a")
        for (let at = 0; at < 2000; at++) fs.writeFileSync(`${stateDir}/locks/${at}`, "")
        expect(yield* isFree(second.lockProject("/a"), "20 millis")).toBe(false)
      })
    )
    yield* third.lockProject("/a")
    expect(count()).toBeLessThan(10)
  })
)

it.effect("a held file is seen by every process until it is let go, and looking does not make it", () =>
  Effect.gen(function* () {
    const [one, other] = yield* twoOnDisk
    const file = `${one.path}/held`
    const seen = Effect.all([one.isHeld(file), other.isHeld(file)])
    expect([yield* seen, fs.existsSync(file)]).toEqual([[false, false], false])
    expect(yield* Effect.scoped(Effect.andThen(one.hold(file), seen))).toEqual([true, true])
    expect(yield* seen).toEqual([false, false])
  })
)
