// Tools on a disk in memory.
import { Effect, ManagedRuntime, References } from "effect"
import { layerSyntaxChecker } from "../../src/node/parser-client.ts"
import { SyntaxChecker } from "../../src/syntax/checker.ts"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { Finder } from "../../src/workspace/finder.ts"

// Starting the parser process is most of a small call's time, so all calls of a test file share one.
const checker = await ManagedRuntime.make(layerSyntaxChecker).runPromise(Effect.service(SyntaxChecker))

const matches = new Map()

/** A fault test repeats a batch for every N, and ripgrep need not match the same texts each time. */
const rememberingMatches = (finder: Finder["Service"]): Finder["Service"] => ({
  ...finder,
  match: (...args) => {
    const key = JSON.stringify(args)
    if (matches.has(key)) return Effect.succeed(matches.get(key))
    return Effect.tap(finder.match(...args), (found) => Effect.sync(() => matches.set(key, found)))
  }
})

/** One call, as a process of its own. Injected faults would log thousands of warnings, so those calls log none. */
export const on = (disk, tool, args = {}, fault?): Effect.Effect<any> =>
  TOOLS[tool].run(args).pipe(
    Effect.provideService(SyntaxChecker, checker),
    Effect.updateService(Finder, (finder) => (fault ? rememberingMatches(finder) : finder)),
    Effect.provide(layerMemory(disk, fault)),
    Effect.provideService(References.MinimumLogLevel, fault ? "Error" : "Info")
  )

/** A project in memory, with `call(tool, args)` and `edit(...operations)`. */
export function project(tree = {}) {
  const disk = new MemoryDisk(tree)
  const call = (tool, args = {}) => Effect.runPromise(on(disk, tool, args))
  return { disk, call, edit: (...operations) => call("batch_edit", { operations }), files: () => disk.files() }
}

export const codesOf = ({ data }) => (data.preflight?.diagnostics ?? data.diagnostics).map(({ code }) => code)
