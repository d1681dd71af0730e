import { expect, test } from "vitest"
import { scratch } from "../support/disk.ts"
import { commandIn } from "../support/server.ts"

test("the bundled command finds the encoding tables that are kept beside it", () => {
  const editset = commandIn(scratch({ f: Buffer.from([0x82, 0xa0, 0x0a]) }))
  expect(editset(["call", "read_file", '{"file":"f","encoding":"shift_jis"}']).stdout).toContain("1|あ")
})
