/** Pyright, which is bundled. It is never given an interpreter, since starting one runs the environment's `.pth` files. */
import { existsSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, resolve } from "node:path"
import { type Adapter, type Readiness, unavailable } from "../adapter.ts"
import type { Connection } from "../connection.ts"
import { entriesOf, sitePackagesOf } from "../disk.ts"

const findScript = (): string => {
  try {
    return createRequire(import.meta.url).resolve("pyright/langserver.index.js")
  } catch (cause) {
    throw unavailable("The package pyright is missing. Install editset again.", cause)
  }
}

/** The folders that `.pth` files add, as an editable install does. Their `import` lines are passed over. */
const linkedFrom = (packages: string): Array<string> =>
  entriesOf(packages)
    .filter((entry) => entry.isFile() && entry.name.endsWith(".pth"))
    .flatMap(({ name }) => readFileSync(join(packages, name), "utf8").split(/\r?\n/))
    .filter((line) => line.trim() !== "" && !/^(?:#|import\s)/.test(line))
    .map((line) => resolve(packages, line.trim()))

const searchPathsOf = (root: string, files: ReadonlyArray<string>): Array<string> => {
  const projects = files
    .filter((file) => /(?:^|\/)(?:pyproject\.toml|setup\.py)$/.test(file))
    .map((file) => dirname(file))
  const sources = [".", ...projects].flatMap((folder) => [join(root, folder, "src"), join(root, folder)])
  const own = [".venv", "venv", "env"].map((name) => join(root, name)).find((at) => existsSync(join(at, "pyvenv.cfg")))
  const environment = own ?? process.env["VIRTUAL_ENV"] ?? process.env["CONDA_PREFIX"]
  const packages = environment ? sitePackagesOf(environment) : []
  // The modules of a package must not be found by their short names too.
  const isImportRoot = (folder: string): boolean =>
    folder !== root && existsSync(folder) && !existsSync(join(folder, "__init__.py"))
  return [...new Set([...sources.filter(isImportRoot), ...packages.flatMap(linkedFrom), ...packages])]
}

/** Until it has listed the project's files it answers for the open ones alone, and only its log says when that is. */
const observe = (connection: Connection): Readiness => {
  let finish: (() => void) | undefined
  const nextListing = (): Promise<void> => new Promise((done) => (finish = done))
  let listed = nextListing()
  connection.rpc.onNotification("window/logMessage", ({ message }: { message: string }) => {
    if (!/^(?:Found \d+ source files?|No source files found)/.test(message)) return
    finish?.()
    finish = undefined
  })
  return {
    ready: () => listed,
    changed: (changes) => {
      // It ignores notices for files outside its `include`, but reads any file again that is closed.
      for (const { file } of changes.filter(({ kind }) => kind === "changed")) {
        const uri = connection.uriOf(file)
        connection.notify("textDocument/didOpen", {
          textDocument: { uri, languageId: "python", version: 0, text: "#" }
        })
        connection.notify("textDocument/didClose", { textDocument: { uri } })
      }
      if (changes.every(({ kind }) => kind === "changed")) return
      if (finish === undefined) listed = nextListing()
      connection.notify("workspace/didChangeConfiguration", { settings: null })
    }
  }
}

export const pyright = (root: string): Adapter => ({
  name: "Pyright",
  watches: (file) => /\.pyi?$/.test(file),
  configuredBy: (file) => /(?:^|\/)(?:pyrightconfig\.json|pyproject\.toml|py\.typed)$/.test(file),
  languageId: () => "python",
  setUp: (files) => {
    const script = findScript()
    const analysis = { extraPaths: searchPathsOf(root, files), autoSearchPaths: false, diagnosticMode: "openFilesOnly" }
    // It would run any Python that it found on PATH or in its working directory.
    const nowhere = dirname(script)
    return {
      launch: { command: process.execPath, args: [script, "--stdio"], cwd: nowhere, env: { PATH: nowhere } },
      settings: { python: { analysis }, "python.analysis": analysis },
      observe
    }
  }
})
