// A language server that does what a file says: it reports each line with BAD, and exits or hangs at CRASH or HANG.
// It answers nothing while the project holds a file named "loading".
import fs from "node:fs"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { createMessageConnection } from "vscode-jsonrpc/node"

const rpc = createMessageConnection(process.stdin, process.stdout)
rpc.onRequest("initialize", () => ({ capabilities: {} }))
rpc.onNotification("initialized", () => {
  void rpc.sendNotification("experimental/serverStatus", { health: "ok", quiescent: true })
})
const open = new Map()
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => open.set(textDocument.uri, textDocument.text))
rpc.onNotification("textDocument/didChange", ({ textDocument, contentChanges }) =>
  open.set(textDocument.uri, contentChanges[0].text)
)
rpc.onNotification("textDocument/didClose", ({ textDocument }) => open.delete(textDocument.uri))
rpc.onRequest("textDocument/diagnostic", async ({ textDocument }) => {
  while (fs.existsSync("loading")) await setTimeout(20)
  const text = open.get(textDocument.uri) ?? fs.readFileSync(fileURLToPath(textDocument.uri), "utf8")
  if (text.includes("CRASH")) process.exit(3)
  if (text.includes("HANG")) await new Promise(() => {})
  const items = text.split("\n").flatMap((content, line) => {
    const range = { start: { line, character: 0 }, end: { line, character: 1 } }
    if (content.includes("HINT")) return { range, severity: 4, message: "A hint." }
    const message = `${/BAD `(\w+)`/.exec(content)?.[1] ?? "It"} is bad.`
    return content.includes("BAD") ? { range, severity: 1, code: "E1", message } : []
  })
  return { kind: "full", items }
})
rpc.listen()
