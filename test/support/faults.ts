// What must hold for every N, as functions that say what went wrong, so that the mutation tests can use them too.
import { isDeepStrictEqual as same } from "node:util"
import { Deferred, Effect, Fiber } from "effect"
import { MemoryDisk } from "../../src/testing/index.ts"
import { on } from "./memory.ts"
import { coin } from "./property.ts"

/** A fault test makes errors by the hundred thousand, and their stacks would take a sixth of its time. */
const withoutStacks = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.acquireUseRelease(
    Effect.sync(() => Error.stackTraceLimit),
    () => Effect.suspend(() => ((Error.stackTraceLimit = 0), effect)),
    (limit) => Effect.sync(() => void (Error.stackTraceLimit = limit))
  )

/** Runs a call with a fault at its Nth file call. "interrupt" interrupts it there. */
const withFault = Effect.fnUntraced(function* (disk, tool, args, at, kind) {
  const reached = yield* Deferred.make<void>()
  const signal = Deferred.succeed(reached, undefined)
  // Pausing lets the interruption arrive before the call goes on.
  const pause = Effect.andThen(signal, Effect.repeat(Effect.yieldNow, { times: 3 }))
  const fault = kind === "interrupt" ? { at, kind: "none", onReached: pause } : { at, kind, onReached: signal }
  const fiber = yield* Effect.forkDetach(on(disk, tool, args, fault))
  const stopped = Effect.andThen(Deferred.await(reached), kind === "interrupt" ? Fiber.interrupt(fiber) : Effect.void)
  const result = yield* kind.startsWith("fail")
    ? Fiber.join(fiber)
    : Effect.raceFirst(
        Effect.as(stopped, undefined),
        Effect.map(Fiber.await(fiber), (exit: any) => exit.value)
      )
  if (kind === "interrupt") yield* Fiber.await(fiber)
  return { result, reached: yield* Deferred.isDone(reached) }
})

const describe = (old, fresh, found) =>
  Object.keys({ ...old, ...fresh, ...found })
    .filter((path) => old[path] !== fresh[path] || old[path] !== found[path])
    .map((path) => `${path} is ${found[path] === old[path] ? "old" : found[path] === fresh[path] ? "new" : "neither"}`)
    .join(", ")

const recover = (disk) => on(disk, "list_dir")

/** Calls `trial` for N = 1, 2, … until the fault is no longer reached, and gives its first complaint. */
const forEveryN = Effect.fnUntraced(function* ({ prepare, tool }, trial) {
  const clean = yield* prepare
  const old = clean.disk.snapshot()
  const applied = yield* on(clean.disk, tool, clean.args)
  if (!applied.success) return `without a fault: ${applied.text}`
  const fresh = clean.disk.snapshot()
  for (let at = 1; ; at++) {
    const { disk, args } = yield* prepare
    const state = () => (same(disk.snapshot(), old) ? "old" : same(disk.snapshot(), fresh) ? "new" : "torn")
    const { complaint, reached } = yield* Effect.fnUntraced(trial)({
      disk,
      at,
      state,
      attempt: (kind) => withFault(disk, tool, args, at, kind)
    })
    if (complaint) return `call ${at}: ${complaint}\n${describe(old, fresh, disk.snapshot())}`
    if (!reached) return at > 10 ? undefined : "too few calls were made"
  }
}, withoutStacks)

export const applying = ({ tree, operations }) => ({
  tool: "batch_edit",
  prepare: Effect.sync(() => ({ disk: new MemoryDisk(tree), args: { operations } }))
})

export const undoing = ({ tree, operations }) => ({
  tool: "batch_rollback",
  prepare: Effect.gen(function* () {
    const disk = new MemoryDisk(tree)
    const { data } = yield* on(disk, "batch_edit", { operations })
    return { disk, args: { checkpoint: data.checkpoint } }
  })
})

/** One failing call: the reply is true at once, with no recovery. */
export const failOnce = (work) =>
  forEveryN(work, function* ({ attempt, state }) {
    const { result, reached } = yield* attempt("fail-once")
    const wanted = result.success ? "new" : "old"
    return { reached, complaint: state() !== wanted && `the tree is ${state()} after: ${result.text}` }
  })

/** A disk that fails for good: the reply admits it if the tree is torn, and the next process makes it whole. */
export const failAlways = (work) =>
  forEveryN(work, function* ({ disk, attempt, state }) {
    const { result, reached } = yield* attempt("fail-always")
    if (!result.success && !result.data.rollback_failed && state() !== "old")
      return { complaint: `${state()}, unannounced` }
    yield* recover(disk)
    const whole = result.success ? state() === "new" : state() !== "torn"
    return { reached, complaint: !whole && `the tree is ${state()} after: ${result.text}` }
  })

/** An interruption: the tree is whole at once, and new only if that was reported. */
export const interrupt = (work) =>
  forEveryN(work, function* ({ attempt, state }) {
    const { result, reached } = yield* attempt("interrupt")
    const wanted = result?.success ? "new" : "old"
    return { reached, complaint: state() !== wanted && `the tree is ${state()}, not ${wanted}` }
  })

/** A death, with or without a power cut; then recoveries that die in turn; then one that finishes, and another cut. */
export const halt = (work, powerCut: boolean) =>
  forEveryN(work, function* ({ disk, at, attempt, state }) {
    const survives = at % 3 === 0 ? () => false : coin(at)
    const cut = () => powerCut && disk.powerCut(survives)
    const { result, reached } = yield* attempt("halt")
    cut()
    for (let again = 1 + (at % 7); (yield* withFault(disk, "list_dir", {}, again, "halt")).reached; again += 7) cut()
    const recovered = state()
    cut()
    yield* recover(disk)
    const whole = result?.success ? recovered === "new" : recovered !== "torn"
    return {
      reached,
      complaint: (!whole && `the tree is ${recovered}`) || (state() !== recovered && `recovery did not last`)
    }
  })

/** Another program writes `file` at the Nth call: unless it lands between the compare and the write, it is kept. */
export const rival = Effect.fnUntraced(function* () {
  const operations = ["a.txt", "b.txt"].map((file) => ({ op: "replace", file, edits: [{ old: "old", new: "new" }] }))
  let lost = 0
  for (let at = 1; ; at++) {
    const disk = new MemoryDisk({ "a.txt": "old\n", "b.txt": "old\n" })
    let reached = false
    const onReached = Effect.sync(() => {
      reached = true
      disk.write({ "b.txt": `${disk.files()["b.txt"]}theirs\n`.replace(/^/, "# ") })
    })
    const result = yield* on(disk, "batch_edit", { operations }, { at, kind: "none", onReached })
    if (!reached) return lost > 1 ? `the other program's write was lost at ${lost} calls` : undefined
    if (!disk.files()["b.txt"].startsWith("# ")) lost++
    if (!result.success && disk.files()["a.txt"] !== "old\n") return `call ${at}: a.txt was not put back`
  }
})
