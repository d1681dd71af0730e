// A language server for files of any kind, which renames each word in the open files or misbehaves as it is told to.
// It ignores the end of its input, as some real ones do. Arguments: a folder for its process id, and a behaviour.
import fs from "node:fs"
import path from "node:path"
import { createMessageConnection } from "vscode-jsonrpc/node"

const [folder, behaviour] = process.argv.slice(2)
const isFirst = fs.readdirSync(folder).length === 0
const record = path.join(folder, String(process.pid))
fs.writeFileSync(record, "")
setInterval(() => {}, 1000)

const rpc = createMessageConnection(process.stdin, process.stdout)
const open = new Map()
let isIndexed = behaviour !== "indexes"

const occurrences = (word) =>
  [...open].flatMap(([uri, text]) =>
    text.split("\n").flatMap((content, line) =>
      [...content.matchAll(/\w+/g)]
        .filter(([found]) => word === undefined || found === word)
        .map(({ 0: found, index }) => {
          const character = behaviour === "counts-bytes" ? Buffer.byteLength(content.slice(0, index)) : index
          return {
            uri,
            found,
            range: { start: { line, character }, end: { line, character: character + found.length } }
          }
        })
    )
  )

const publish = (uri) => {
  const diagnostics = occurrences("fault").flatMap((one) =>
    one.uri === uri ? { range: one.range, message: "A fault." } : []
  )
  if (behaviour === "pushes") void rpc.sendNotification("textDocument/publishDiagnostics", { uri, diagnostics })
}

rpc.onRequest("initialize", () => ({ capabilities: { renameProvider: true } }))
rpc.onNotification("initialized", async () => {
  if (isIndexed) return
  await rpc.sendRequest("window/workDoneProgress/create", { token: "index" })
  await rpc.sendRequest("client/somethingNew", {})
  await rpc.sendNotification("$/progress", { token: "index", value: { kind: "begin" } })
  setTimeout(() => {
    isIndexed = true
    void rpc.sendNotification("$/progress", { token: "index", value: { kind: "end" } })
  }, 1000)
})
rpc.onRequest("shutdown", () => fs.appendFileSync(record, "shutdown\n"))
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => {
  open.set(textDocument.uri, textDocument.text)
  setTimeout(publish, 500, textDocument.uri)
})
rpc.onNotification("textDocument/didClose", ({ textDocument }) => {
  open.delete(textDocument.uri)
  publish(textDocument.uri)
})
rpc.onNotification("textDocument/didChange", ({ textDocument, contentChanges }) => {
  open.set(textDocument.uri, contentChanges[0].text)
})
rpc.onRequest("textDocument/rename", async ({ textDocument, position, newName }, token) => {
  fs.appendFileSync(record, "asked\n")
  token.onCancellationRequested(() => fs.appendFileSync(record, "cancelled\n"))
  if (isFirst && behaviour === "crashes") {
    console.error("out of memory")
    process.exit(3)
  }
  if (isFirst && behaviour === "hangs") await new Promise(() => {})
  if (behaviour === "waits") while (!fs.existsSync(`${folder}/go`)) await new Promise((done) => setTimeout(done, 20))
  const isThere = ({ uri, range: { start } }) =>
    uri === textDocument.uri && start.line === position.line && start.character === position.character
  const all = occurrences(occurrences().find(isThere).found)
  const edits = (isIndexed ? all : all.slice(0, 1)).map(({ uri, range }) => ({
    textDocument: { uri },
    edits: [{ range, newText: newName }]
  }))
  if (behaviour === "repeats")
    edits.push({ ...edits[0], textDocument: { uri: edits[0].textDocument.uri.replace(/x$/, "%78") } })
  const move = { kind: "rename", oldUri: textDocument.uri, newUri: textDocument.uri.replace(/\w+\.x$/, `${newName}.x`) }
  if (behaviour === "moves") edits.push(move)
  if (behaviour === "moves-first") {
    for (const edit of edits) if (edit.textDocument.uri === move.oldUri) edit.textDocument.uri = move.newUri
    edits.unshift(move)
  }
  return { documentChanges: edits }
})
rpc.listen()
