// Scratch trees, the two servers over stdio, what processes use, and interleaved timing.
import assert from "node:assert/strict"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"

export const REPOSITORY = path.join(import.meta.dirname, "../..")
export const COMMAND = path.join(REPOSITORY, "dist/bin/editset.js")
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

/** A file of Linux's `/proc`, which is empty once its process has ended. */
function procFile(...names) {
  try {
    return fs.readFileSync(path.join("/proc", ...names), "utf8")
  } catch {
    return ""
  }
}

/** Node starts programs from its main thread, and the checkers' other threads start none that last. */
const withDescendants = (pid) => [
  String(pid),
  ...(procFile(`${pid}/task/${pid}/children`).match(/\d+/g) ?? []).flatMap(withDescendants)
]

/** The processor time that a process has used, in hundredths of a second. */
function ticksOf(pid) {
  const [user = 0, system = 0] = procFile(pid, "stat").split(") ")[1]?.split(" ").slice(11, 13) ?? []
  return Number(user) + Number(system)
}

async function serve(args) {
  const transport = new StdioClientTransport({ command: process.execPath, args, env: process.env, stderr: "ignore" })
  const client = new Client({ name: "bench", version: "1" })
  await client.connect(transport)
  const total = (measure) => withDescendants(transport.pid).reduce((sum, pid) => sum + measure(pid), 0)
  return {
    /** The reply's `text`, and its `data` if the server sends that. A refusal throws. */
    call: async (name, args) => {
      const reply = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 })
      assert.ok(!reply.isError, reply.content[0].text)
      return { text: reply.content[0].text, data: reply.structuredContent }
    },
    list: () =>
      client.request({ method: "tools/list" }, { parse: (it) => it, safeParse: (data) => ({ success: true, data }) }),
    /** "VmRSS" is now and "VmHWM" the peak, of the server and all that it has started. */
    megabytes: (field) =>
      total((pid) => Number(procFile(pid, "status").match(new RegExp(`${field}:\\s*(\\d+)`))?.[1] ?? 0) / 1024),
    /** Waits for the end of what the server does in the background, as a model's turn would. */
    rest: async () => {
      for (let ticks = -Infinity; total(ticksOf) - ticks > 1; await sleep(100)) ticks = total(ticksOf)
    },
    close: () => client.close()
  }
}

export const editset = (root, ...flags) => serve([COMMAND, "mcp", root, "--state-dir", tree(), ...flags])

/** The path of a program in one of our dependencies' platform packages. */
export function platformProgram(scope, prefix, program) {
  const folder = path.join(REPOSITORY, "node_modules", scope)
  const name = fs.readdirSync(folder).find((found) => found.startsWith(`${prefix}-${process.platform}`))
  return path.join(folder, name, program)
}

export const peer = (root) =>
  serve([path.join(REPOSITORY, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), root])

export const range = (count) => Array.from({ length: count }, (_, at) => at)

export const shown = (figure) => Number(figure.toPrecision(figure < 100 ? 2 : 3)).toLocaleString("en")

export const tableLine = (cells) => `| ${cells.join(" | ")} |`

export const tableHead = (titles) => `${tableLine(titles)}\n${"|---".repeat(titles.length)}|`

export const COMPARISON = tableHead(["Work", "editset", "Against", "Ratio", "Target"])

/** A line under `COMPARISON`. `target` is the highest ratio wanted. */
export const row = (work, against, [ours, theirs], target, unit = "ms") =>
  tableLine([work, `${shown(ours)} ${unit}`, `${against}: ${shown(theirs)} ${unit}`, shown(ours / theirs), target])

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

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
