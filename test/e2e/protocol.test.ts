// Both generations of the protocol, on stdio and on the transports of both versions of the SDK.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { InMemoryTransport } from "@modelcontextprotocol/client"
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js"
import { InMemoryTransport as InMemoryTransportV1 } from "@modelcontextprotocol/sdk/inMemory.js"
import * as mcp from "editset/mcp"
import { layer } from "editset/node"
import { Effect, Layer } from "effect"
import { expect, onTestFinished, test } from "vitest"
import { LIMITS } from "../../src/model/limits.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { callerOf, modernClient, SLOW_CHECK, stdioTo } from "../support/mcp.ts"
import { BIN } from "../support/server.ts"

const append = { op: "append", file: "f", content: "new\n" }

test("a 2026-07-28 client lists, edits, cancels with progress, and is told of a request that is too large", async () => {
  const root = scratch({ f: "old\n" })
  const client = modernClient()
  await client.connect(stdioTo([root, "--verify", SLOW_CHECK]))
  const call = callerOf(client)
  expect(client.getInstructions()).toContain(root)
  const { tools } = await client.listTools()
  expect(tools.filter(({ _meta }) => _meta?.["anthropic/alwaysLoad"]).map(({ name }) => name)).toEqual([
    "batch_edit",
    "batch_rollback",
    "read_file",
    "search_files"
  ])

  const controller = new AbortController()
  const options = { signal: controller.signal, onprogress: () => controller.abort(readFiles(root).f) }
  await expect(call("batch_edit", { operations: [append], verify: "slow" }, options)).rejects.toThrow("new")
  expect(await call("write_file", { file: "f", content: "x".repeat(LIMITS.requestBytes) })).toContain("LIMIT_EXCEEDED")
  expect(await call("edit_file", { file: "f", old: "old", new: "next" })).toContain("✓")
  expect(readFiles(root)).toEqual({ f: "next\n" })
})

test("request 0 can be cancelled, and a ping is answered while it runs", async () => {
  const root = scratch({ f: "old\n" })
  const server = spawn(process.execPath, [BIN, "mcp", root, "--state-dir", scratch(), "--verify", SLOW_CHECK])
  onTestFinished(async () => {
    server.stdin.end()
    await once(server, "exit")
  })
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]()
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const until = async (wanted) => {
    const message = JSON.parse((await lines.next()).value)
    return wanted(message) ? message : until(wanted)
  }
  const params = {
    name: "batch_edit",
    arguments: { operations: [append], verify: "slow" },
    _meta: { progressToken: 0 }
  }
  send({ id: 0, method: "tools/call", params })
  await until(({ method }) => method === "notifications/progress")
  send({ id: 1, method: "ping" })
  expect(await until(({ result }) => result)).toMatchObject({ id: 1 })
  send({ method: "notifications/cancelled", params: { requestId: 0 } })
  send({ id: 2, method: "tools/call", params: { name: "list_dir" } })
  expect(await until(({ result }) => result)).toMatchObject({ id: 2 })
  expect(readFiles(root)).toEqual({ f: "old\n" })
})

test.each([
  ["1", InMemoryTransportV1, () => new ClientV1({ name: "test", version: "1" })],
  ["2", InMemoryTransport, modernClient]
])("layer takes a transport of version %s, and keeps its owner's listeners", async (_, Transport, newClient) => {
  const root = scratch()
  const [clientEnd, serverEnd] = Transport.createLinkedPair()
  const heard: Array<string> = []
  serverEnd.onmessage = (message) => heard.push(message.method)
  serverEnd.onclose = () => heard.push("closed")
  const client: any = newClient()
  const session = Effect.promise(async () => {
    await client.connect(clientEnd)
    await client.callTool({ name: "write_file", arguments: { file: "a", content: "a" } })
  })
  const services = layer({ roots: [root], stateDir: scratch() })
  await Effect.runPromise(Effect.provide(session, Layer.provide(mcp.layer(serverEnd), services)))
  expect(readFiles(root)).toEqual({ a: "a" })
  expect(heard).toEqual(expect.arrayContaining(["tools/call", "closed"]))
})
