import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { commandIn } from "../support/server.ts"

test.skipIf(process.platform === "win32")("under Bun an edit lands, and stderr says that there is no lock", () => {
  const root = scratch({ f: "old\n" })
  const preload = scratch({ "bun.cjs": 'process.versions.bun = "1.3.0"' })
  const batch = JSON.stringify({ operations: [{ op: "append", file: "f", content: "new\n" }] })
  const { status, stderr } = commandIn(root)(["apply"], batch, { NODE_OPTIONS: `--require "${preload}/bun.cjs"` })
  expect([status, readFiles(root)]).toEqual([0, { f: "old\nnew\n" }])
  expect(stderr).toContain("There is no file lock under Bun")
})
