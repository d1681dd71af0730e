// Renames and type checks on a generated project of 500 files, beside the bare language server and tsc.
import assert from "node:assert/strict"
import { execFileSync, spawn } from "node:child_process"
import { pathToFileURL } from "node:url"
import { createMessageConnection } from "vscode-jsonrpc/node"
import { assertHolds, editset, interleaved, milliseconds, platformProgram, range, row, tree } from "./harness.mjs"

const TSC = platformProgram("@typescript", "typescript", "lib/tsc")
const USERS = 25

const helpers = (n) =>
  range(30)
    .map(
      (k) =>
        `export function step${k}(values: number[]): number {\n  return values.reduce((a, b) => a + b * ${n}, ${k})\n}\n`
    )
    .join("")
const declaration = (name) => `  ${name}(price: number): void {`
const use = (name) => `export const fill = (cart: Cart): void => cart.${name}(1)`

/** 25 of the files call `Cart`'s method. The others call a `Set`'s `add`, which a rename must leave. */
const projectWith = (name) => ({
  "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, noEmit: true, module: "nodenext", types: [] } }),
  "src/cart.ts": `export class Cart {\n  total = 0\n${declaration(name)}\n    this.total += price\n  }\n}\n`,
  ...Object.fromEntries(
    range(499).map((n) => [
      `src/part${n}.ts`,
      (n < USERS
        ? `import type { Cart } from "./cart.js"\n${use(name)}\n`
        : n < 2 * USERS
          ? "export const seen = new Set().add(1)\n"
          : "") + helpers(n)
    ])
  )
})

const nameAt = (round) => (round % 2 === 0 ? "add" : "put")
const renaming = (round) => ({
  operations: [{ op: "rename", file: "src/cart.ts", symbol: `Cart.${nameAt(round)}`, new: nameAt(round + 1) }],
  lint: false
})

/** TypeScript's language server with nothing of editset around it. It is asked for the edits, and none is written. */
async function bareServer(root) {
  const child = spawn(TSC, ["--lsp", "--stdio"], { cwd: root, stdio: ["pipe", "pipe", "ignore"] })
  const connection = createMessageConnection(child.stdout, child.stdin)
  connection.onRequest((method, params) => (method === "workspace/configuration" ? params.items.map(() => ({})) : null))
  connection.listen()
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: pathToFileURL(root).href,
    capabilities: {}
  })
  await connection.sendNotification("initialized", {})
  const textDocument = { uri: pathToFileURL(`${root}/src/cart.ts`).href }
  const text = projectWith("add")["src/cart.ts"]
  await connection.sendNotification("textDocument/didOpen", {
    textDocument: { ...textDocument, languageId: "typescript", version: 1, text }
  })
  return {
    rename: async () => {
      const request = { textDocument, position: { line: 2, character: 2 }, newName: "put" }
      assert.equal(
        Object.keys((await connection.sendRequest("textDocument/rename", request)).changes).length,
        USERS + 1
      )
    },
    close: () => {
      connection.dispose()
      child.kill()
    }
  }
}

export async function* rename(open) {
  const [root, plainRoot, bareRoot] = range(3).map(() => tree(projectWith("add")))
  const [server, plainServer, bare] = [
    await open(editset(root)),
    await open(editset(plainRoot)),
    await open(bareServer(bareRoot))
  ]
  let reply
  const ours = async (round) => {
    const taken = await milliseconds(async () => (reply = await server.call("batch_edit", renaming(round))))
    assertHolds(root, projectWith(nameAt(round + 1)))
    return taken
  }
  const plain = (round) => {
    const replace = (file, line) => ({
      op: "replace",
      file,
      edits: [{ old: line(nameAt(round)), new: line(nameAt(round + 1)) }]
    })
    const operations = [
      replace("src/cart.ts", declaration),
      ...range(USERS).map((n) => replace(`src/part${n}.ts`, use))
    ]
    return milliseconds(() => plainServer.call("batch_edit", { operations, lint: false }))
  }
  const [warm, batch, request] = await interleaved({ warmUp: 3, rounds: 9 }, ours, plain, () =>
    milliseconds(bare.rename)
  )
  yield row("A warm rename in 500 files", "the bare request plus a plain batch", [warm, batch + request], 2)
  yield row(
    "That rename, sent",
    "the budget",
    ["batch_edit".length + JSON.stringify(renaming(0)).length, 300],
    1,
    "characters"
  )
  yield row("That rename, received", "the budget", [reply.length, 1500], 1, "characters")

  const coldOurs = async (round) => {
    const fresh = await editset(root)
    const taken = await milliseconds(() => fresh.call("batch_edit", renaming(round)))
    await fresh.close()
    return taken
  }
  const coldBare = async () => {
    let fresh
    const taken = await milliseconds(async () => (fresh = await bareServer(bareRoot)).rename())
    fresh.close()
    return taken
  }
  yield row(
    "A cold rename",
    "the bare server's start and request",
    await interleaved({ warmUp: 1, rounds: 5 }, coldOurs, coldBare),
    1.5
  )
}

export async function* typecheck(open) {
  const root = tree(projectWith("add"))
  const server = await open(editset(root))
  const ours = (round) => {
    const operations = [{ op: "substitute", file: "src/part3.ts", old: `add(${round + 1})`, new: `add(${round + 2})` }]
    return milliseconds(async () =>
      assert.match(await server.call("batch_edit", { operations, lint: false, typecheck: "require" }), /✓/)
    )
  }
  const figures = await interleaved({ warmUp: 3, rounds: 9 }, ours, () =>
    milliseconds(() => execFileSync(TSC, ["-p", root]))
  )
  yield row("A one-file edit with a warm type check", "a full tsc run", figures, 0.333)
}
