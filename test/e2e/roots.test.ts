// With no root named, the server works where its client says that it is.
import fs from "node:fs"
import path from "node:path"
import { setTimeout } from "node:timers/promises"
import { pathToFileURL } from "node:url"
import { expect, test } from "vitest"
import { pathsOf } from "../../src/mcp/root-uris.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { callerOf, legacyClient, modernClient, stdioTo } from "../support/mcp.ts"

const uriOf = (folder) => pathToFileURL(folder).href

/** `host.uris` can be changed at any time, and can be a promise. */
async function hosted(newClient, cwd, args: Array<string> = []) {
  const client = newClient({ capabilities: { roots: { listChanged: true } } })
  const host = { uris: [] as any, asked: 0 }
  client.setRequestHandler("roots/list", async () => {
    host.asked++
    return { roots: (await host.uris).map((uri) => ({ uri })) }
  })
  await client.connect(stdioTo(args, cwd))
  const call = callerOf(client)
  const write = (file, more = {}) => call("write_file", { file, content: "x", ...more })
  return { client, host, call, write }
}

test.each([
  ["an older", legacyClient],
  ["a 2026-07-28", modernClient]
])("edits follow %s client into a worktree and back, and reach added folders", async (_, newClient) => {
  const main = scratch()
  const worktree = path.join(main, "trees/café #1 100%")
  const added = scratch()
  const { host, call, write } = await hosted(newClient, main)
  fs.mkdirSync(worktree, { recursive: true })

  host.uris = [uriOf(main)]
  const inMain = await write("a")
  expect(inMain).not.toContain("now named")
  expect(await write("b", { path: added })).toContain("outside the open roots")
  const checkpoint = /checkpoint (\w+)/.exec(inMain)![1]

  host.uris = [uriOf(worktree), "vscode-remote://ssh/project", uriOf(added)]
  expect(await write("b")).toContain(`\n! Files are now named from ${worktree}; path can also be in ${added}.`)
  expect(await write("c", { path: added })).not.toContain("now named")
  expect(await write("d", { path: main })).toContain("outside the open roots")
  expect([worktree, added].map(readFiles)).toEqual([{ b: "x" }, { c: "x" }])
  expect(await call("batch_rollback", { checkpoint })).toContain(`the path that its batch had, ${main}.`)
  const changes = await call("show_changes", { stat: true })
  expect(changes).toContain(`this server's edits outside this path, made in: ${main}, ${added}.`)
  expect(changes).toContain("+ b")

  host.uris = [`file://${worktree}`]
  expect(await call("read_file", { file: "b" })).toContain(`now named from ${worktree}.`)

  // Neither the working directory nor an added folder stands in for a root that is gone.
  host.uris = [uriOf(path.join(main, "removed")), uriOf(added)]
  expect(await write("e")).toContain("not an existing directory")
  host.uris = []
  expect(await write("e")).toContain("no existing folder open")

  host.uris = [uriOf(main)]
  expect(await call("batch_rollback", { checkpoint })).toContain("✓")
  expect(fs.readdirSync(main)).toEqual(["trees"])
})

test("a root that the user named is never widened", async () => {
  const named = scratch()
  const other = scratch()
  const { host, write } = await hosted(legacyClient, named, ["."])
  host.uris = [uriOf(other)]
  await write("a")
  expect(await write("b", { path: other })).toContain("outside the open roots")
  expect([host.asked, readFiles(named), readFiles(other)]).toEqual([0, { a: "x" }, {}])
})

test("the working directory holds until the client lists a folder that exists, and while it is silent", async () => {
  const cwd = scratch()
  const other = scratch()
  const { client, host, write } = await hosted(legacyClient, cwd)
  expect(await write("a")).toContain(`! The host has no existing folder open, so files are named from ${cwd}.`)
  host.uris = ["https://example.com/project", "file:///C:/Users/nobody"]
  expect(await write("b")).toContain(`so files are named from ${cwd}.`)
  host.uris = new Promise(() => {})
  expect(await write("c")).toContain(`! The host did not say which folder it is in, so files are named from ${cwd}.`)
  // This call does not wait for the answer, but the answer counts for the next.
  host.uris = [uriOf(other)]
  expect(await write("d")).toContain(`so files are named from ${cwd}.`)
  expect(Object.keys(readFiles(cwd))).toEqual(["a", "b", "c", "d"])
  // The next call could overtake that answer, but not after a round trip.
  await client.ping()
  await write("e")
  host.uris = undefined
  expect(await write("f")).toContain("did not say which folder")
  expect(readFiles(other)).toEqual({ e: "x" })
})

test.each([
  ["an older", legacyClient, 0],
  ["a 2026-07-28", modernClient, 3100]
])("%s client that once failed to list its roots is followed by its next call", async (_, newClient, pause) => {
  const other = scratch()
  const { host, write } = await hosted(newClient, scratch())
  host.uris = undefined
  await Promise.allSettled([write("a")])
  await setTimeout(pause)
  host.uris = [uriOf(other)]
  await write("b")
  expect(readFiles(other)).toEqual({ b: "x" })
})

test("a draft names its root once the host has moved on", async () => {
  const first = scratch()
  const second = scratch()
  const { host, call } = await hosted(legacyClient, first)
  host.uris = [uriOf(first)]
  const checked = await call("batch_edit_check", { operations: [{ op: "create", file: "a", content: "x" }] })
  const draft = /d_\w+/.exec(checked)![0]
  host.uris = [uriOf(second)]
  expect(await call("batch_edit", { draft })).toContain(`The draft belongs to ${first}, which is not open.`)
  host.uris = [uriOf(second), uriOf(first)]
  expect(await call("batch_edit", { draft })).toContain(`\nin ${first}\n+ a`)
})

test("a protected path stays protected when the host moves into a folder on its way", async () => {
  const root = scratch({ "db/migrations/1": "x" })
  const { host, write } = await hosted(legacyClient, root, ["--protect", "db/migrations"])
  host.uris = [uriOf(root)]
  await write("a")
  host.uris = [uriOf(path.join(root, "db"))]
  expect(await write("migrations/2")).toContain("protected by the host")
  expect(await write("b")).toContain("✓")
})

test("a call keeps its root when the client moves meanwhile", async () => {
  const first = scratch({ f: "old\n" })
  const second = scratch({ f: "old\n" })
  const signal = path.join(scratch(), "moved")
  const failLater = `setInterval(() => fs.existsSync('${signal}') && process.exit(1), 20)`
  const { host, call, write } = await hosted(legacyClient, first, [
    "--verify",
    `c="${process.execPath}" -e "${failLater}"`
  ])
  host.uris = [uriOf(first)]
  let moved
  const onprogress = () => {
    host.uris = [uriOf(second)]
    moved ??= write("g").then(() => fs.writeFileSync(signal, ""))
  }
  const operations = [{ op: "append", file: "f", content: "new\n" }]
  const outlasting = await call("batch_edit", { operations, verify: "c" }, { onprogress })
  expect(outlasting).toContain("✗")
  expect(outlasting).toContain(`! This call's files are named from ${first}. The host has changed its folders since.`)
  expect([first, second].map(readFiles)).toEqual([{ f: "old\n" }, { f: "old\n", g: "x" }])
})

test.each([
  ["file:///c%3A/My%20Code", "c:\\My Code"],
  ["file:///C:/code", "C:\\code"],
  ["file://C:\\code\\c#", "C:\\code\\c#"],
  ["file://server/share/code", "\\\\server\\share\\code"]
])("on Windows %s is %s", (uri, folder) => {
  expect(pathsOf(uri, true)[0]).toBe(folder)
})
