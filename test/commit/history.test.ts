import { Effect, ManagedRuntime } from "effect"
import { afterEach, expect, test, vi } from "vitest"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { project } from "../support/memory.ts"

const stored = (disk, folder) => Object.keys(disk.snapshot(`/state/${folder}`))

afterEach(() => void vi.useRealTimers())

test("a root keeps its newest 500 checkpoints, whatever other roots do", async () => {
  const disk = new MemoryDisk({ "busy/f": "", "quiet/f": "" })
  const runtime = ManagedRuntime.make(layerMemory(disk))
  const call = (tool, args): Promise<any> => runtime.runPromise(TOOLS[tool].run(args))
  const write = async (path, n) => (await call("write_file", { path, file: "f", content: `${n}` })).data.checkpoint
  const ids = [await write("quiet", 0)]
  for (let n = 0; n < 620; n++) ids.push(await write("busy", n))

  const listed = (await call("list_checkpoints", { limit: 1000 })).data.checkpoints.map(({ id }) => id)
  expect(listed).toEqual([ids[0], ...ids.slice(-500)].reverse())
  expect((await call("batch_rollback", { checkpoint: ids.at(-501), on_conflict: "overwrite" })).data.valid).toBe(false)
  expect(stored(disk, "history").length).toBeLessThanOrEqual(551)
  await runtime.dispose()
})

test("a checkpoint lasts 30 days", async () => {
  const { call, disk } = project()
  await call("write_file", { file: "f", content: "old" })
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 29 * 86_400_000 })
  expect((await call("list_checkpoints")).data.checkpoints).toHaveLength(1)
  vi.setSystemTime(Date.now() + 2 * 86_400_000)
  expect((await call("list_checkpoints")).data.checkpoints).toEqual([])
  await call("write_file", { file: "f", content: "new" })
  expect(stored(disk, "history")).toHaveLength(1)
})

test("history holds 2 GiB in all", async () => {
  const { call, disk } = project()
  for (const content of ["1", "2", "3"]) await call("write_file", { file: "f", content })
  // Pruning goes by the size in a journal's name.
  for (const name of stored(disk, "history")) {
    const huge = name
      .split("-")
      .with(2, String(0.75 * 2 ** 30))
      .join("-")
    await Effect.runPromise(disk.fileSystem.rename(`/state/history/${name}`, `/state/history/${huge}`))
  }
  const { checkpoint } = (await call("write_file", { file: "f", content: "4" })).data
  expect(stored(disk, "history")).toHaveLength(3)
  expect((await call("list_checkpoints")).data.checkpoints[0].id).toBe(checkpoint)
})
