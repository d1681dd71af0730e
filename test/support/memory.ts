// Tools on a disk in memory.
import { Effect, References } from "effect"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"

/** One call, as a process of its own. Injected faults would log thousands of warnings, so those calls log none. */
export const on = (disk, tool, args = {}, fault?): Effect.Effect<any> =>
  Effect.provide(TOOLS[tool].run(args), layerMemory(disk, fault)).pipe(
    Effect.provideService(References.MinimumLogLevel, fault ? "Error" : "Info")
  )

/** A project in memory, with `call(tool, args)` and `edit(...operations)`. */
export function project(tree = {}) {
  const disk = new MemoryDisk(tree)
  const call = (tool, args = {}) => Effect.runPromise(on(disk, tool, args))
  return { disk, call, edit: (...operations) => call("batch_edit", { operations }), files: () => disk.files() }
}

export const codesOf = ({ data }) => (data.preflight?.diagnostics ?? data.diagnostics).map(({ code }) => code)
