// What a client that has cancelled a call is told next, and how large a reply may grow.
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { serve } from "../support/server.ts"

const append = { op: "append", file: "f", content: "new\n" }

/** A server whose client can cancel its latest call after the reply, as when the two cross. */
async function crossing() {
  const root = scratch({ f: "old\n" })
  const server = await serve(root)
  const transport: any = server.client.transport
  const send = transport.send.bind(transport)
  let requestId
  transport.send = (message) => {
    requestId = message.id ?? requestId
    return send(message)
  }
  const cancel = () => send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } })
  return { ...server, cancel }
}

test("a batch or an undo whose cancel came too late is named in the next reply, once", async () => {
  const { call, edit, cancel } = await crossing()
  const { checkpoint } = (await edit(append)).data
  await cancel()
  expect((await call("list_dir")).text).toContain(`stands. Checkpoint ${checkpoint} undoes it`)
  // The reply that carried the notice is not read either.
  await cancel()
  expect((await call("list_dir")).text).toContain(checkpoint)
  expect((await call("list_dir")).text).not.toContain(checkpoint)

  const undone = await call("batch_rollback", { checkpoint })
  await cancel()
  expect((await call("list_dir")).text).toContain(undone.data.checkpoint)
})

test("the call after a cancel waits until the cancelled batch is undone", async () => {
  const root = scratch({ f: "old\n" })
  const slow = `slow="${process.execPath}" -e "setTimeout(() => {}, 60000)"`
  const { call } = await serve(root, { flags: ["--verify", slow] })
  const controller = new AbortController()
  const options = { signal: controller.signal, onprogress: () => controller.abort(readFiles(root).f) }
  await expect(call("batch_edit", { operations: [append], verify: "slow" }, options)).rejects.toThrow("new")
  expect((await call("edit_file", { file: "f", old: "old", new: "next" })).success).toBe(true)
  expect(readFiles(root).f).toBe("next\n")
})

test("a huge diff is cut in structured content, where it would hold up every other reply", async () => {
  const { call } = await serve(scratch({ f: `${"x".repeat(999)}\n`.repeat(9000) }))
  const { data } = await call("batch_edit_check", { operations: [{ op: "delete", file: "f" }] })
  expect([data.diff_truncated, data.diff.length <= 8 * 2 ** 20, data.diff.at(-1)]).toEqual([true, true, "\n"])
})
