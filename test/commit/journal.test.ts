import { createHash } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { it } from "@effect/vitest"
import { Effect } from "effect"
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest"
import { createCheckpoint } from "../../src/index.ts"
import { openWorkspace } from "../../src/promise.ts"
import { fromChoices } from "../../src/testing/choices.ts"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { on, project } from "../support/memory.ts"
import { runs } from "../support/property.ts"

// What a release wrote is never regenerated: a new format adds a sample, and every older one must still open.
const SAMPLES = path.join(import.meta.dirname, "samples")
const [NAME] = fs.readdirSync(SAMPLES).sort()
const FORMAT_1 = fs.readFileSync(path.join(SAMPLES, NAME))
const ID = /c_\w+/.exec(NAME)![0]

const BEFORE = {
  "edited.txt": "\ufeffcafé\r\nold\r\n",
  "twin.txt": { hardlink: "edited.txt" },
  "run.sh": { text: "echo hi\n", mode: 0o755 },
  link: { symlink: "edited.txt" },
  "old/blob": new Uint8Array([0, 1, 2])
}
const AFTER = { "edited.txt": "\ufeffcafé\r\nnew\r\n", "new/blob": BEFORE["old/blob"], "made/here.txt": "made\n" }
const { "made/here.txt": _, ...HALF_WAY } = { ...AFTER, "run.sh": BEFORE["run.sh"] }

const stored = (folder, bytes) => ({ [`../state/${folder}/${NAME}`]: bytes })
const old = new MemoryDisk(BEFORE).snapshot()

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: Number(NAME.split("-")[0]) / 1000 }))
afterEach(() => void vi.useRealTimers())

describe("a stored journal of format 1", () => {
  test("is listed and undone", async () => {
    const { call, disk, edit } = project({ ...AFTER, ...stored("history", FORMAT_1) })
    expect((await call("list_checkpoints")).data.checkpoints).toMatchObject([{ id: ID, tool: "batch_edit" }])
    expect((await call("batch_rollback", { checkpoint: ID })).success).toBe(true)
    expect(disk.snapshot()).toEqual(old)
    await edit({ op: "append", file: "edited.txt", content: "linked" })
    expect(disk.files()["twin.txt"]).toContain("linked")
  })

  test("is rolled back when it was cut off", async () => {
    const { call, disk } = project({ ...HALF_WAY, ...stored("pending", FORMAT_1) })
    expect((await call("read_file", { file: "edited.txt" })).text).toMatch(/has been rolled back[^]*2\|old/)
    expect(disk.snapshot()).toEqual(old)
  })

  test("is reported by the next call, if the one that recovered it has no place for notices", async () => {
    const { call, disk } = project({ ...HALF_WAY, ...stored("pending", FORMAT_1) })
    await Effect.runPromise(
      Effect.provide(createCheckpoint(disk.root, [{ op: "delete", file: "run.sh" }]), layerMemory(disk))
    )
    expect((await call("list_dir")).text).toContain("has been rolled back")
  })

  test("is finished when every path was written", async () => {
    const { call } = project({ ...AFTER, ...stored("pending", FORMAT_1) })
    expect((await call("list_checkpoints")).data).toMatchObject({
      checkpoints: [{ id: ID, state: "applied" }],
      notices: [expect.stringContaining("it stands")]
    })
  })

  test("is only reported by a read-only editset", async () => {
    const disk = new MemoryDisk({ ...HALF_WAY, ...stored("pending", FORMAT_1) })
    const before = disk.snapshot("/")
    const reader = await openWorkspace({ root: disk.root, readOnly: true, layer: layerMemory(disk) })
    expect((await reader.listDir()).text).toContain("does not recover")
    expect(disk.snapshot("/")).toEqual(before)
  })
})

test.each(["history", "pending"])("a newer format in %s is refused by name and left alone", async (folder) => {
  const newer = Buffer.from("editset-journal 7 anything\n")
  const { call, disk } = project({ ...AFTER, ...stored(folder, newer) })
  expect((await call("batch_rollback", { checkpoint: ID })).text).toContain("journal format 7")
  vi.setSystemTime(Date.now() + 40 * 86_400_000)
  expect((await call("write_file", { file: "f", content: "" })).success).toBe(true)
  expect(disk.snapshot(`/state/${folder}`)[NAME]).toContain(newer.toString())
})

const VALUES = [
  "../outside",
  "/outside",
  "out/file",
  ".git/config",
  "",
  ".",
  "a\0b",
  "/",
  "..",
  -1,
  2 ** 53,
  null,
  [],
  {},
  "symlink",
  "directory",
  "absent",
  "file",
  3
]

/** Noise, a cut or changed copy of the sample, or one with another header and a checksum that is right for it. */
const damaged = fromChoices(({ below, oneOf }) => {
  const kind = oneOf(["noise", "cut", "flip", "header", "header", "header"])
  if (kind === "noise") return Buffer.from(Array.from({ length: below(200) }, () => below(256)))
  if (kind === "cut") return FORMAT_1.subarray(0, below(FORMAT_1.length))
  if (kind === "flip") return Buffer.from(FORMAT_1.with(below(FORMAT_1.length), below(256)))
  const [first, json] = FORMAT_1.toString().split("\n")
  const contents = FORMAT_1.subarray(first.length + Buffer.byteLength(json) + 2, -32)
  const header = Buffer.from(
    `${JSON.stringify(JSON.parse(json), (key, value) => (key && typeof value !== "object" && below(25) === 24 ? oneOf(VALUES as any) : value))}\n`
  )
  const body = Buffer.concat([Buffer.from(`editset-journal 1 ${header.length}\n`), header, contents])
  return Buffer.concat([body, createHash("sha256").update(body).digest()])
})

it.live.prop(
  "any bytes as a journal give a result, and nothing outside the root is written",
  [damaged],
  Effect.fnUntraced(function* ([bytes]) {
    for (const folder of ["pending", "history"]) {
      const around = {
        "../outside/file": "made\n",
        "../outside/edited.txt": AFTER["edited.txt"],
        out: { symlink: "/outside" },
        ".git/config": "made\n"
      }
      const disk = new MemoryDisk({ ...HALF_WAY, ...around, ...stored(folder, bytes) })
      const outside = () =>
        Object.entries(disk.snapshot("/")).filter(([name]) => !/^(?:state|project(?!\/\.git))\b/.test(name))
      const before = outside()
      for (const [tool, args] of [
        ["list_checkpoints", {}],
        ["batch_rollback", { checkpoint: ID, on_conflict: "overwrite" }],
        ["write_file", { file: "f", content: "" }]
      ]) {
        const { success, text } = yield* on(disk, tool, args)
        expect(success || tool === "batch_rollback", text).toBe(true)
      }
      expect(outside()).toEqual(before)
    }
  }),
  runs(600)
)
