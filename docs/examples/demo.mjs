// Starts the real server on a scratch copy of a small project, and drives it as an agent would.
// Run it in a checkout, with `npm run demo`: the MCP client is a development dependency.
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "editset-demo-"))
const original = path.join(import.meta.dirname, "shop")
const root = path.join(scratch, "shop")
fs.cpSync(original, root, { recursive: true })

const client = new Client({ name: "demo", version: "1" })
const command = path.join(import.meta.dirname, "../../dist/bin/editset.js")
const args = [command, "mcp", root, "--state-dir", path.join(scratch, "state")]
await client.connect(new StdioClientTransport({ command: process.execPath, args }))

const contents = (folder) =>
  JSON.stringify(
    fs.readdirSync(`${folder}/src`).map((name) => [name, fs.readFileSync(`${folder}/src/${name}`, "utf8")])
  )

async function step(title, name, args) {
  console.log(`\n## ${title}\n\n${name} ${JSON.stringify(args)}\n`)
  const { content } = await client.callTool({ name, arguments: args })
  console.log(content[0].text)
  console.log(`\nThe project is ${contents(root) === contents(original) ? "as it was at the start" : "changed"}.`)
  return content[0].text
}

const addTax = (old) => ({
  op: "replace",
  file: "src/pay.js",
  edits: [{ old, new: "  return { card, amount: withTax(amount) }" }]
})

const checkpointIn = (reply) => /checkpoint (c_\w+)/.exec(reply)[1]

try {
  const refactored = await step(
    "A function gains a parameter and moves, with all its calls and imports",
    "batch_edit",
    {
      operations: [
        { op: "signature", file: "src/cart.js", symbol: "total", params: ["...", "tax"], args: ["tax=0.2"] },
        { op: "move_symbols", file: "src/cart.js", symbols: ["total"], to: "src/prices.js" }
      ],
      typecheck: "require"
    }
  )
  await step("A change that would break its callers is refused", "batch_edit", {
    operations: [{ op: "substitute", file: "src/prices.js", old: "total", new: "price" }],
    typecheck: "require"
  })
  await step("The refactoring is undone", "batch_rollback", { checkpoint: checkpointIn(refactored) })

  const refusal = await step("One anchor of four operations is misremembered, so nothing is written", "batch_edit", {
    operations: [
      { op: "substitute", include: ["*.js"], old: "total", new: "subtotal", word: true, expected_count: 5 },
      { op: "create", file: "src/tax.js", content: "export const withTax = (amount) => amount * 1.2\n" },
      {
        op: "substitute",
        file: "src/pay.js",
        old: '"./cart.js"',
        new: '"./cart.js"\nimport { withTax } from "./tax.js"'
      },
      addTax("  return { card, ammount }")
    ]
  })
  const applied = await step("The retry sends only that operation, and all four land", "batch_edit", {
    draft: /draft (d_\w+)/.exec(refusal)[1],
    operations: [{ replaces: 4, ...addTax("  return { card, amount }") }]
  })
  console.log(`\nsrc/pay.js now reads:\n\n${fs.readFileSync(`${root}/src/pay.js`, "utf8").trimEnd()}`)
  await step("One call takes it all back", "batch_rollback", { checkpoint: checkpointIn(applied) })
} finally {
  await client.close()
  fs.rmSync(scratch, { recursive: true })
}
