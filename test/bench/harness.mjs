// Scratch trees, the two servers over stdio, and interleaved timing.
import assert from "node:assert/strict"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"

const repository = path.join(import.meta.dirname, "../..")
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "editset-bench-")))
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }))

/** A new folder with `files`, all on disk, so that no later fsync pays for them. */
export function tree(files = {}) {
  const root = fs.mkdtempSync(path.join(scratch, "tree-"))
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true })
    fs.writeFileSync(path.join(root, name), text, { flush: true })
  }
  return root
}

export function assertHolds(root, files) {
  for (const [name, text] of Object.entries(files))
    assert.ok(fs.readFileSync(path.join(root, name), "utf8") === text, name)
}

async function serve(args) {
  const transport = new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" })
  const client = new Client({ name: "bench", version: "1" })
  await client.connect(transport)
  const attempt = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 })
    return { text: content[0].text, ok: !isError }
  }
  return {
    attempt,
    call: async (name, args) => {
      const { text, ok } = await attempt(name, args)
      assert.ok(ok, text)
      return text
    },
    ping: () => client.ping(),
    list: () =>
      client.request({ method: "tools/list" }, { parse: (it) => it, safeParse: (data) => ({ success: true, data }) }),
    /** "VmRSS" is now and "VmHWM" the peak, of the server and its children. Linux only. */
    megabytes: (field) => {
      const children = fs.readFileSync(`/proc/${transport.pid}/task/${transport.pid}/children`, "utf8").match(/\d+/g)
      const lines = [transport.pid, ...(children ?? [])].flatMap((pid) =>
        fs.readFileSync(`/proc/${pid}/status`, "utf8").split("\n")
      )
      return lines.reduce((sum, line) => sum + (line.startsWith(field) ? Number(/\d+/.exec(line)[0]) / 1024 : 0), 0)
    },
    close: () => client.close()
  }
}

export const editset = (root, stateDir = tree()) =>
  serve([path.join(repository, "dist/bin/editset.js"), "mcp", root, "--state-dir", stateDir])

/** The path of a program in one of our dependencies' platform packages. */
export function platformProgram(scope, prefix, program) {
  const folder = path.join(repository, "node_modules", scope)
  const name = fs.readdirSync(folder).find((found) => found.startsWith(`${prefix}-${process.platform}`))
  return path.join(folder, name, program)
}

export const peer = (root) =>
  serve([path.join(repository, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), root])

export const range = (count) => Array.from({ length: count }, (_, at) => at)

/** A line of the table: ours, what it is compared with, and the highest ratio wanted. */
export const row = (work, against, [ours, theirs], target, unit = "ms") => ({
  work,
  against,
  ours,
  theirs,
  target,
  unit
})

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export async function milliseconds(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Runs the contenders in turn, round after round, and gives the median of what each returned. */
export async function interleaved({ warmUp, rounds }, ...contenders) {
  const figures = contenders.map(() => [])
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [which, contender] of contenders.entries()) figures[which].push(await contender(round))
  }
  return figures.map((all) => median(all.slice(warmUp)))
}
