// The tools that editset drives, each at its cheapest and with nothing of editset around it.
import { execFileSync, spawn } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { rgPath } from "@vscode/ripgrep"
import * as prettier from "prettier"
import { createMessageConnection } from "vscode-jsonrpc/node"
import { platformProgram, REPOSITORY } from "./harness.mjs"

const script = (file) => [process.execPath, path.join(REPOSITORY, "node_modules", file)]

/** `linter` gives the command that lints one file. */
const TOOLS = {
  typescript: {
    server: [platformProgram("@typescript", "typescript", "lib/tsc"), "--lsp", "--stdio"],
    // Where it finds npm, this server downloads types for the project's JavaScript files.
    env: { PATH: "" },
    linter: (file) => [...script("prettier/bin/prettier.cjs"), file]
  },
  python: {
    server: [...script("pyright/langserver.index.js"), "--stdio"],
    linter: (file) => ["ruff", "check", "--no-cache", "--no-fix", "--exit-zero", file]
  },
  go: { server: ["gopls"], linter: (file) => ["gofmt", file] }
}

async function startServer(root, language) {
  const [command, ...args] = TOOLS[language].server
  const child = spawn(command, args, { cwd: root, env: TOOLS[language].env, stdio: ["pipe", "pipe", "ignore"] })
  const connection = createMessageConnection(child.stdout, child.stdin)
  const options = language === "go" ? { pullDiagnostics: true } : {}
  connection.onRequest((method, params) =>
    method === "workspace/configuration" ? params.items.map(() => options) : null
  )
  // Pyright answers before it has listed the project, from the files that it knows by then.
  const listed = new Promise((resolve) =>
    connection.onNotification("window/logMessage", ({ message }) => /^Found \d+ source/.test(message) && resolve())
  )
  connection.listen()
  const uri = pathToFileURL(root).href
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: uri,
    workspaceFolders: [{ uri, name: "project" }],
    capabilities: { textDocument: { diagnostic: { dynamicRegistration: true } } },
    initializationOptions: options
  })
  await connection.sendNotification("initialized", {})
  if (language === "python") await listed
  return { connection, child }
}

export async function bareTools(root, language) {
  const { connection, child } = await startServer(root, language)
  const run = ([command, ...args]) => execFileSync(command, args, { cwd: root, maxBuffer: 2 ** 28 })
  const read = (file) => fs.readFileSync(path.join(root, file), "utf8")
  const uriOf = (file) => pathToFileURL(path.join(root, file)).href
  const shownTexts = new Map()
  let version = 0

  async function show(file) {
    const [uri, text, known] = [uriOf(file), read(file), shownTexts.get(file)]
    shownTexts.set(file, text)
    if (known === undefined) {
      const textDocument = { uri, version: ++version, languageId: language, text }
      await connection.sendNotification("textDocument/didOpen", { textDocument })
    } else if (known !== text) {
      const change = { textDocument: { uri, version: ++version }, contentChanges: [{ text }] }
      await connection.sendNotification("textDocument/didChange", change)
    }
    return { uri }
  }

  const search = (word) => run([rgPath, "--files-with-matches", "--word-regexp", word, "."])

  return {
    search,
    async findUses(file, name) {
      const lines = read(file).split("\n")
      const line = lines.findIndex((text) => new RegExp(`^(export \\w+|def|func) ${name}\\b`).test(text))
      const position = { line, character: lines[line].indexOf(name) }
      const context = { includeDeclaration: true }
      return connection.sendRequest("textDocument/references", { textDocument: await show(file), position, context })
    },
    /** Only TypeScript's server knows what a move must change. */
    findImporters: (file, to) =>
      language === "typescript"
        ? connection.sendRequest("workspace/willRenameFiles", { files: [{ oldUri: uriOf(file), newUri: uriOf(to) }] })
        : search(path.parse(file).name),
    async move(file, to) {
      fs.renameSync(path.join(root, file), path.join(root, to))
      for (const gone of [...shownTexts.keys()].filter((one) => !fs.existsSync(path.join(root, one)))) {
        shownTexts.delete(gone)
        await connection.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(gone) } })
      }
      const [created, deleted] = [1, 3]
      const changes = [
        { uri: uriOf(file), type: deleted },
        { uri: uriOf(to), type: created }
      ]
      await connection.sendNotification("workspace/didChangeWatchedFiles", { changes })
    },
    write: (file, bytes) => fs.writeFileSync(path.join(root, file), bytes, { flush: true }),
    lintByCommand: (file) => run(TOOLS[language].linter(file)),
    /** Prettier stays loaded. */
    async lint(file) {
      if (language !== "typescript") return run(TOOLS[language].linter(file))
      const filepath = path.join(root, file)
      return prettier.format(read(file), { ...(await prettier.resolveConfig(filepath)), filepath })
    },
    async checkTypes(files) {
      const documents = await Promise.all(files.map(show))
      await Promise.all(
        documents.map((textDocument) => connection.sendRequest("textDocument/diagnostic", { textDocument }))
      )
    },
    close() {
      connection.dispose()
      child.kill()
    }
  }
}
