// Each server here has a heap of 384 MB, and must still answer afterwards.
import fs from "node:fs"
import { expect, test } from "vitest"
import { scratch } from "../support/disk.ts"
import { serve } from "../support/server.ts"
import { replace } from "../support/workspace.ts"

const MIB = 1024 * 1024
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n))

async function capped(files = {}, sparse = {}) {
  const root = scratch(files)
  for (const [name, size] of Object.entries<number>(sparse)) {
    fs.writeFileSync(`${root}/${name}`, "")
    fs.truncateSync(`${root}/${name}`, size)
  }
  const server = await serve(root, { before: [process.execPath, "--max-old-space-size=384"] })
  const refuses = async (operations, words) => {
    const { success, text } = await server.call("batch_edit", { operations })
    expect([success, text]).toEqual([false, expect.stringMatching(words)])
    expect(text.length).toBeLessThanOrEqual(10_000)
    expect((await server.call("list_checkpoints")).data.checkpoints).toEqual([])
  }
  return { ...server, root, refuses }
}

test("a file past 64 MiB is not edited, but is read by range, hashed and moved", async () => {
  const { refuses, call, edit } = await capped({ big: `${"x".repeat(99)}\n`.repeat(700_000) })
  await refuses([{ op: "append", file: "big", content: "y" }], /LIMIT_EXCEEDED.*64 MiB/)
  expect((await call("read_file", { file: "big", start_line: -1 })).data.showing.start).toBe(700_000)
  expect((await call("file_bytes", { file: "big" })).data.size_bytes).toBe(70_000_000)
  expect((await edit({ op: "move", file: "big", to: "moved" })).success).toBe(true)
})

test("a notebook whose plot has millions of points is searched", async () => {
  const data = { "application/json": { x: times(5_000_000, () => 0) } }
  const outputs = [{ output_type: "display_data", metadata: {}, data }]
  const cells = [{ cell_type: "code", metadata: {}, execution_count: 1, source: ["plot(rows)"], outputs }]
  const text = JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 })
  const { call } = await capped({ "n.ipynb": text })
  expect((await call("search_files", { pattern: "rows", word: true })).data.total).toBe(1)
})

test("a substitution may not grow a file past it", async () => {
  const { refuses } = await capped({ f: "a\n".repeat(100_000) })
  await refuses(
    [{ op: "substitute", file: "f", old: "a", new: "b".repeat(1000), expected_count: -1 }],
    /LIMIT_EXCEEDED.*64 MiB/
  )
  await refuses(
    [{ op: "substitute", file: "f", old: "a", new: "b\n".repeat(500_000), expected_count: -1 }],
    /LIMIT_EXCEEDED/
  )
})

test("a batch has at most 20,000 files, 200,000 edits and 512 MiB", async () => {
  const { refuses } = await capped(
    { f: "a".repeat(30 * MIB) },
    Object.fromEntries(times(9, (n) => [`s${n}`, 60 * MIB]))
  )
  await refuses(
    times(20_001, (n) => ({ op: "create", file: `n${n}`, content: "" })),
    /LIMIT_EXCEEDED.*20,000 files/
  )
  await refuses(
    [{ op: "replace", file: "f", edits: times(200_001, () => ({ old: "a", new: "b" })) }],
    /LIMIT_EXCEEDED.*200,000 edits/
  )
  await refuses(
    [{ op: "substitute", file: "f", old: "a", new: "b", expected_count: -1 }],
    /LIMIT_EXCEEDED.*200,000 edits/
  )
  await refuses(
    times(9, (n) => ({ op: "delete", file: `s${n}` })),
    /LIMIT_EXCEEDED.*512 MiB/
  )
})

test("a request has at most 16 MiB", async () => {
  const { refuses, edit } = await capped()
  await refuses([{ op: "create", file: "f", content: '"{'.repeat(8 * MIB) }], /LIMIT_EXCEEDED.*16 MiB/)
  expect((await edit({ op: "create", file: "f", content: "x".repeat(15 * MIB) })).success).toBe(true)
})

test("replies say what they leave out", async () => {
  const { refuses, edit } = await capped({ f: times(100_000, (n) => `value ${n}\n`).join("") })
  await refuses(
    [{ op: "replace", file: "f", edits: times(1000, (n) => ({ old: `valeu ${n}`, new: "" })) }],
    /1000 errors[^]*more problems left out/
  )
  const { text } = await edit(
    ...times(1500, (n) => ({ op: "create", file: `folder/with/a/long/name/${n}`, content: "" }))
  )
  expect([text.length <= 30_000, text]).toEqual([true, expect.stringContaining("more files left out")])
})

test("awkward shapes stay within the heap", async () => {
  const { refuses, edit } = await capped({ line: `${"ab ".repeat(3.5e6)}end`, same: "same\n".repeat(100_000) })
  await refuses([replace("line", "ab ab end", "x")], /only part of a line/)
  await refuses(
    [{ op: "replace", file: "same", edits: times(1000, (n) => ({ old: "same\n".repeat(n + 1), new: "" })) }],
    /ANCHOR_AMBIGUOUS/
  )
  const hinted = times(10_000, (n) => ({ old: "same", new: "other", line: 10 * n + 1 }))
  expect(
    (
      await edit(
        { op: "substitute", file: "line", old: "end", new: "END" },
        { op: "replace", file: "same", edits: hinted }
      )
    ).data.applied
  ).toBe(10_001)
})
