// `editset mcp --http`, on loopback.
import { spawn } from "node:child_process"
import { once } from "node:events"
import http from "node:http"
import { createInterface } from "node:readline"
import { pathToFileURL } from "node:url"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { expect, onTestFinished, test } from "vitest"
import { MAX_SESSIONS } from "../../src/mcp/sessions.ts"
import { LIMITS } from "../../src/model/limits.ts"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { callerOf, legacyClient, modernClient, SLOW_CHECK } from "../support/mcp.ts"
import { BIN, commandIn } from "../support/server.ts"

const TOKEN = "a-token-for-these-tests"
const authorization = `Bearer ${TOKEN}`
const slowEdit = { operations: [{ op: "append", file: "f", content: "new\n" }], verify: "slow" }

async function listen(flags: Array<string> = []) {
  const root = scratch({ f: "old\n" })
  const args = [BIN, "mcp", "--http", "0", "--state-dir", scratch(), "--verify", SLOW_CHECK, "--run-command", ...flags]
  const server = spawn(process.execPath, args, { cwd: root, env: { ...process.env, EDITSET_HTTP_TOKEN: TOKEN } })
  const exited = once(server, "exit")
  const stop = async () => {
    server.kill()
    await exited
  }
  onTestFinished(stop)
  const [line] = await once(createInterface(server.stderr), "line")
  const url = new URL(line.replace("editset: serving ", ""))
  const connect = async (client) => {
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization } } }))
    return callerOf(client)
  }
  return { root, url, connect, stop }
}

test.each([
  ["an older", legacyClient],
  ["a 2026-07-28", modernClient]
])("%s client edits and cancels, within the limits and the server's own root", async (_, newClient) => {
  const { root, connect } = await listen()
  const client = newClient({ capabilities: { roots: {} } })
  client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(scratch()).href }] }))
  const call = await connect(client)

  const controller = new AbortController()
  const options = { signal: controller.signal, onprogress: () => controller.abort(readFiles(root).f) }
  await expect(call("batch_edit", slowEdit, options)).rejects.toThrow("new")
  await expect.poll(() => readFiles(root).f, { timeout: 30_000 }).toBe("old\n")
  expect(await call("write_file", { file: "f", content: "x".repeat(LIMITS.requestBytes) })).toContain("LIMIT_EXCEEDED")
  expect(await call("write_file", { file: "big", content: "x".repeat(LIMITS.requestBytes / 3) })).toContain("✓")
  expect(await call("edit_file", { file: "f", old: "old", new: "next" })).toContain("✓")
  expect(await call("list_dir")).not.toContain("stands")
  expect(readFiles(root).f).toBe("next\n")

  const command = `"${process.execPath}" -p "'token ' + process.env.EDITSET_HTTP_TOKEN"`
  expect(await call("run_command", { command })).toContain("token undefined")
})

test("a call is undone when its client leaves or the server is stopped, but not by another client's cancel", async () => {
  const { root, connect, stop } = await listen()
  const startSlowEdit = async () => {
    const client = legacyClient()
    const call = await connect(client)
    await new Promise((onprogress) => call("batch_edit", slowEdit, { onprogress }).catch(() => {}))
    return client
  }
  const leaving = await startSlowEdit()
  const other = legacyClient()
  const call = await connect(other)
  await other.notification({ method: "notifications/cancelled", params: { requestId: 1 } })
  expect(await call("read_file", { file: "f" })).toContain("new")
  await leaving.close()
  await expect.poll(() => readFiles(root).f, { timeout: 30_000 }).toBe("old\n")

  await startSlowEdit()
  await stop()
  expect(readFiles(root)).toEqual({ f: "old\n" })
})

test("each session has its own changes, and hears of its own cancelled batch", async () => {
  const { root, connect } = await listen()
  const ours = await connect(legacyClient())
  const theirs = await connect(legacyClient())
  const controller = new AbortController()
  await new Promise((onprogress) =>
    ours("batch_edit", slowEdit, { onprogress, signal: controller.signal }).catch(() => {})
  )
  writeFiles(root, { f: "old\nnewer\n" })
  controller.abort()
  await expect.poll(() => theirs("list_checkpoints"), { timeout: 30_000 }).toContain("still applied")
  expect(await ours("list_checkpoints")).toContain("still applied")

  await theirs("write_file", { file: "g", content: "x" })
  const changes = await ours("show_changes", { stat: true })
  expect(changes).toContain("and_later would also undo")
  expect(changes).not.toContain("+ g")
  expect(readFiles(root)).toEqual({ f: "old\nnewer\n", g: "x" })
})

test("a cancel that crosses its reply is noticed, even if another client calls in between", async () => {
  const { connect } = await listen()
  const client = legacyClient()
  const [ours, theirs] = await Promise.all([client, legacyClient()].map(connect))
  const [checkpoint] = /c_\w+/.exec(await ours("write_file", { file: "g", content: "x" }))!
  await theirs("list_dir")
  await client.notification({ method: "notifications/cancelled", params: { requestId: 1 } })
  expect(await ours("list_dir")).toContain(checkpoint)
})

test("clients without a session are told that they share their changes, and are not advised to undo them all", async () => {
  const { connect } = await listen()
  const [ours, theirs, older] = await Promise.all([modernClient(), modernClient(), legacyClient()].map(connect))
  await older("write_file", { file: "older", content: "x" })
  expect(await ours("show_changes")).toContain("clients without a session have changed nothing")
  await theirs("write_file", { file: "theirs", content: "x" })
  expect(await ours("show_changes")).toContain("cannot be told apart")
  await ours("write_file", { file: "ours", content: "x" })
  const changes = await ours("show_changes", { stat: true })
  expect(changes).toMatch(/2 files.*\n! .*cannot be told apart/)
  expect(changes).not.toContain("and_later")
})

test("the quietest session is forgotten, and is told so if it returns", async () => {
  const { url, connect } = await listen()
  const [quiet, busy] = await Promise.all([legacyClient(), legacyClient()].map(connect))
  await quiet("write_file", { file: "quiet", content: "x" })
  await busy("write_file", { file: "busy", content: "x" })
  const headers = { authorization, "content-type": "application/json", accept: "application/json, text/event-stream" }
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } }
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })
  for (let count = 1; count < MAX_SESSIONS; count++) await (await fetch(url, { method: "POST", headers, body })).text()
  expect(await busy("show_changes", { stat: true })).toMatch(/^show_changes ✓ 1 file.*\n\+ busy/)
  const changes = await quiet("show_changes")
  expect(changes).toContain("Earlier edits may be missing")
  expect(changes).not.toContain("changed nothing")
})

test("a request needs the token, and a known Host and Origin", async () => {
  const { url } = await listen(["--allow-host", "Workspace"])
  expect(url.hostname).toBe("127.0.0.1")
  const statusOf = async (more, { body = '{"jsonrpc":"2.0","id":1,"method":"ping"}', ...options }: any = {}) => {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...more }
    const [response] = await once(http.request(url, { method: "POST", headers, ...options }).end(body), "response")
    return response.resume().statusCode
  }
  for (const wrong of [
    {},
    { authorization: "Bearer " },
    { authorization: `${authorization}x` },
    { authorization: TOKEN }
  ])
    expect(await statusOf(wrong)).toBe(401)
  for (const wrong of [{ host: "example.com" }, { origin: "https://example.com" }, { origin: "null" }])
    expect(await statusOf({ authorization, ...wrong })).toBe(403)
  for (const right of [{}, { host: "workspace:80" }, { origin: "http://localhost:3000" }])
    expect(await statusOf({ authorization, ...right })).toBe(200)
  expect(await statusOf({ authorization }, { path: "/" })).toBe(404)
  expect(await statusOf({ authorization }, { method: "GET", body: "" })).toBe(405)
  expect(await statusOf({ authorization }, { body: "not json" })).toBe(400)

  const editset = commandIn(scratch())
  for (const [address, token, error] of [
    [url.port, TOKEN, "The port is taken"],
    ["0", "", "needs a token in EDITSET_HTTP_TOKEN"],
    ["70000", TOKEN, "PORT or HOST:PORT"]
  ]) {
    const result = editset(["mcp", "--http", address], "", { EDITSET_HTTP_TOKEN: token })
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(error) })
  }
})

test("a 2025-03-26 client's list of requests is answered", async () => {
  const { url } = await listen()
  const response = await fetch(url, {
    method: "POST",
    headers: { authorization, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify([
      { jsonrpc: "2.0", id: 1, method: "ping" },
      { jsonrpc: "2.0", id: 2, method: "tools/call", params: { name: "list_dir" } }
    ])
  })
  const text = await response.text()
  expect(text).toContain('"id":1')
  expect(text).toContain("list_dir ✓")
})
