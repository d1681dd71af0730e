import { spawnSync } from "node:child_process"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { ANCHOR_RULES_HINT } from "editset"
import { expect, onTestFinished, test } from "vitest"
import { readFiles, scratch, snapshot } from "../support/disk.ts"
import { BIN, serve } from "../support/server.ts"
import { node, replace } from "../support/workspace.ts"

const READERS = [
  "batch_edit_check",
  "list_checkpoints",
  "show_changes",
  "read_file",
  "search_files",
  "list_dir",
  "file_bytes"
]
const namesOf = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name)

const byText = (a, b) => a.localeCompare(b)

test("a change to several files, and its undo after a restart", async () => {
  const root = scratch({ "a.ts": "export const a = 1\n", "b.py": "b = 1\n" })
  const before = snapshot(root)
  const first = await serve(root)
  expect(
    (await first.edit(replace("a.ts", "export const a = 1", "export const a = ("), { op: "delete", file: "b.py" })).text
  ).toContain("SYNTAX_ERROR")
  const { text, data } = await first.edit(replace("a.ts", "export const a = 1", "export const a = 2"), {
    op: "delete",
    file: "b.py"
  })
  expect(text).toBe(`batch_edit ✓ 1 modified, 1 deleted, 2 edits · checkpoint ${data.checkpoint}\n~ a.ts L1\n- b.py`)
  expect(readFiles(root)).toEqual({ "a.ts": "export const a = 2\n" })
  await first.client.close()

  const second = await serve(root, { stateDir: first.stateDir })
  expect((await second.call("batch_rollback", { checkpoint: data.checkpoint })).success).toBe(true)
  expect(snapshot(root)).toEqual(before)
})

test("schemas, descriptions and instructions are small and plain, and annotations true", async () => {
  const { client } = await serve(scratch(), { flags: ["--verify", "test=true", "--run-command"] })
  const { tools } = await client.listTools()
  expect(tools).toHaveLength(13)
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(22_000)
  expect(tools[0].inputSchema.properties).toMatchObject({
    verify: { description: expect.stringContaining("One of: test") },
    operations: { items: { properties: { expected_count: { description: expect.stringContaining("-1 is any") } } } }
  })
  expect(client.getInstructions()!.length).toBeLessThan(2000)
  for (const { name, description = "", inputSchema, annotations } of tools) {
    const json = JSON.stringify(inputSchema)
    expect(Buffer.byteLength(json), name).toBeLessThan(4600)
    expect(json).not.toMatch(/"(?:anyOf|oneOf|allOf|\$ref|const)":/)
    expect(description.length, name).toBeLessThan(4000)
    expect(annotations).toMatchObject({
      readOnlyHint: READERS.includes(name),
      destructiveHint: !READERS.includes(name)
    })
    if (!name.startsWith("batch_edit")) continue
    expect(description).toContain(ANCHOR_RULES_HINT)
    expect(inputSchema.properties!.operations).toMatchObject({
      items: { type: "object", properties: { op: { enum: expect.any(Array) } } }
    })
  }
})

test("the 2.x client connects, and gets text alone", async () => {
  const root = scratch()
  const client = new Client({ name: "test", version: "1" })
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, "mcp"],
      cwd: root,
      env: { EDITSET_STATE_DIR: scratch() }
    })
  )
  onTestFinished(() => client.close())
  expect(await namesOf({ client })).toHaveLength(12)
  const reply = await client.callTool({ name: "write_file", arguments: { file: "a.txt", content: "a" } })
  expect(reply).toEqual({ content: [{ type: "text", text: expect.stringContaining("write_file ✓") }] })
  expect(readFiles(root)).toEqual({ "a.txt": "a" })
})

test("flags choose the tools, and a tool that is off cannot be called", async () => {
  const root = scratch()
  const reader = await serve(root, { flags: ["--read-only"] })
  expect(await namesOf(reader)).toEqual(READERS)
  expect((await reader.call("write_file", { file: "a", content: "" })).text).toContain("turned off")
  expect(await namesOf(await serve(root, { flags: ["--tools", "read_file, batch_edit"] }))).toEqual([
    "batch_edit",
    "read_file"
  ])
  expect(readFiles(root)).toEqual({})
})

test.each([
  ["", false],
  ["--run-command", true],
  ["--tools run_command", true],
  ["--run-command --no-commands", false]
])("with the flags '%s', run_command runs: %s", async (flags, runs) => {
  const root = scratch()
  const server = await serve(root, { flags: flags.split(" ").filter(Boolean) })
  expect((await namesOf(server)).includes("run_command")).toBe(runs)
  expect((await server.call("run_command", { command: node("fs.writeFileSync('ran', '')") })).success).toBe(runs)
  expect(readFiles(root)).toEqual(runs ? { ran: "" } : {})
})

test("path reaches each open root, and nothing else", async () => {
  const [first, second, other] = [scratch(), scratch(), scratch()]
  const { call } = await serve(first, { flags: [second] })
  for (const path of [undefined, second, other]) await call("write_file", { path, file: "a", content: "a" })
  expect([first, second, other].map(readFiles)).toEqual([{ a: "a" }, { a: "a" }, {}])
})

test("progress is sent during verify and commands, when it is asked for", async () => {
  const wait = node("setTimeout(() => {}, 1500)")
  const { call } = await serve(scratch({ f: "a\n" }), { flags: ["--run-command", "--verify", `wait=${wait}`] })
  for (const [name, args] of [
    ["run_command", { command: wait }],
    ["batch_edit", { operations: [replace("f", "a", "b")], verify: "wait" }]
  ]) {
    const messages: Array<string> = []
    await call(name, args, { onprogress: ({ message }) => messages.push(message) })
    expect(messages).toContain("The command has run for 1 s")
  }
})

test("a list of messages gets one list of replies, and what is JSON but no request is an invalid request", () => {
  const message = (id, method, params?) => ({ jsonrpc: "2.0", id, method, params })
  const opening = { protocolVersion: "2025-03-26", capabilities: {}, clientInfo: { name: "test", version: "1" } }
  const initialized = message(undefined, "notifications/initialized")
  const input = [
    message(1, "initialize", opening),
    [initialized],
    [message(2, "tools/call", { name: "list_dir" }), initialized, message(3, "ping"), { id: 4 }],
    message(5, 7),
    []
  ]
  const { stdout } = spawnSync(process.execPath, [BIN, "mcp", scratch(), "--state-dir", scratch()], {
    input: input.map((line) => JSON.stringify(line)).join("\n"),
    encoding: "utf8"
  })
  const summaryOf = (reply) =>
    Array.isArray(reply) ? reply.map(summaryOf).sort(byText).join() : `${reply.id} ${reply.error?.code ?? "ok"}`
  const replies = stdout.trimEnd().split("\n")
  expect(replies.map((line) => summaryOf(JSON.parse(line))).sort(byText)).toEqual([
    "1 ok",
    "2 ok,3 ok,4 -32600",
    "5 -32600",
    "undefined -32600"
  ])
})

test("bad lines and damaged arguments get answers, and only protocol goes to stdout", () => {
  const call = (id, params) => JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })
  const input = [
    "not json",
    call(1, { name: "list_dir", arguments: "{}" }),
    call(2, { name: "list_dir", arguments: null }),
    call(3, { name: "list_dir", arguments: { depth: 1 } }),
    call(4, { name: "listdir" })
  ].join("\r\n")
  const { stdout, status } = spawnSync(process.execPath, [BIN, "mcp", scratch(), "--state-dir", scratch()], {
    input,
    encoding: "utf8"
  })
  const replies = Object.fromEntries(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line))
      .map(({ id = 0, result, error }) => [id, error?.code ?? result.content[0].text])
  )
  expect(status).toBe(0)
  expect(replies).toEqual({
    0: -32700,
    1: "list_dir ✓ 0 entries",
    2: "list_dir ✓ 0 entries",
    3: expect.stringContaining('Unknown key "depth"'),
    4: expect.stringContaining("Did you mean list_dir?")
  })
})
