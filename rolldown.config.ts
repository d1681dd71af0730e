// Bundles the command, which then starts in a third of the time. Native and wasm packages must stay on disk.
import { cpSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { defineConfig, type Plugin } from "rolldown"
import { Visitor } from "rolldown/utils"

const external = ["@astral-sh/ruff-wasm-nodejs", "@vscode/ripgrep", "fs-native-extensions", "oxc-parser"]

// The MCP SDK loads Ajv, half of its size, only to validate a user's answers to a server's questions. We ask none.
const withoutAjv: Plugin = {
  name: "without-ajv",
  load: {
    filter: { id: /server[/\\]dist[/\\]shimsNode\.mjs$/ },
    handler: () => 'export class DefaultJsonSchemaValidator {}; export { default as process } from "node:process"'
  }
}

// The SDK builds every schema of the protocol as it loads. Marked as pure, those that nothing uses are left out.
const withoutUnusedSchemas: Plugin = {
  name: "without-unused-schemas",
  transform: {
    filter: { id: /@modelcontextprotocol[/\\]core[/\\]dist[/\\](?:schemas|auth)-/ },
    handler(code) {
      const values = this.parse(code)
        .body.flatMap((node) => (node.type === "VariableDeclaration" ? node.declarations : []))
        .flatMap(({ init }) => init ?? [])
      return values.reduceRight(
        (text, { start, end }) =>
          `${text.slice(0, start)}/* @__PURE__ */ (() => (${text.slice(start, end)}))()${text.slice(end)}`,
        code
      )
    }
  }
}

// The tables of the East Asian encodings are required on first use. In the bundle, every start would parse them.
const TABLES = "multi-byte.encodings.json"
const withTablesApart: Plugin = {
  name: "with-tables-apart",
  resolveId: {
    filter: { id: /multi-byte\.encodings\.json$/ },
    handler(id, importer = "") {
      this.emitFile({ type: "asset", fileName: TABLES, source: readFileSync(join(dirname(importer), id)) })
      return { id: `./${TABLES}`, external: true }
    }
  }
}

// The packages of tree-sitter and its grammars are 16 MB of sources and other builds, of which only these files are needed.
const withGrammars: Plugin = {
  name: "with-grammars",
  writeBundle() {
    for (const file of ["web-tree-sitter.js", "web-tree-sitter.wasm", "LICENSE"]) {
      cpSync(`node_modules/web-tree-sitter/${file}`, `dist/grammars/${file}`)
    }
    for (const name of ["python", "go"]) {
      cpSync(`node_modules/tree-sitter-${name}/tree-sitter-${name}.wasm`, `dist/grammars/${name}.wasm`)
      cpSync(`node_modules/tree-sitter-${name}/LICENSE`, `dist/grammars/${name}.LICENSE`)
    }
  }
}

// src/cli/code-cache.ts gives each chunk this function, and says why.
const withImportModule: Plugin = {
  name: "with-import-module",
  renderChunk(code) {
    const starts: Array<number> = []
    new Visitor({ ImportExpression: ({ start }) => void starts.push(start) }).visit(this.parse(code))
    return starts.reduceRight(
      (text, start) => `${text.slice(0, start)}importModule${text.slice(start + "import".length)}`,
      code
    )
  }
}

const bundle = (name: string, input: string) => ({
  input: { [name]: input },
  platform: "node" as const,
  external,
  plugins: [withoutAjv, withoutUnusedSchemas, withTablesApart],
  resolve: { mainFields: ["module", "main"] },
  output: {
    dir: "dist/bin",
    chunkFileNames: `${name}-[name].js`,
    // One character past Latin-1 would make V8 hold the whole source at two bytes a character.
    charset: "ascii" as const,
    comments: { legal: true, annotation: false, jsdoc: false },
    // Top-level names are kept, so that a stack trace can be read.
    minify: { mangle: { toplevel: false }, compress: true }
  }
})

// V8's code cache takes scripts only, so the command is CommonJS, and a small module starts it.
const main = bundle("editset", "src/cli/main.ts")
const command = {
  ...main,
  plugins: [...main.plugins, withImportModule],
  transform: { define: { "import.meta.resolve": "undefined" } },
  output: {
    ...main.output,
    format: "cjs" as const,
    strict: true,
    entryFileNames: "[name].cjs",
    chunkFileNames: "editset-[name].cjs"
  }
}

// This replaces the compiler's output for the one module of the library that imports @effect/platform-node-shared.
const platform = {
  input: "src/node/platform.ts",
  plugins: [withGrammars],
  platform: "node" as const,
  external: /^effect(\/|$)/,
  output: {
    file: "dist/node/platform.js",
    banner: `/*! Includes parts of @effect/platform-node-shared.\n\n${readFileSync("node_modules/@effect/platform-node-shared/LICENSE", "utf8")}*/`
  }
}

// Likewise for the glob matcher, which must not change with the installed `effect`.
const glob = {
  input: "src/workspace/glob.ts",
  platform: "neutral" as const,
  output: {
    file: "dist/workspace/glob.js",
    comments: { legal: true, annotation: false, jsdoc: false },
    banner: `/*! Includes parts of effect.\n\n${readFileSync("node_modules/effect/LICENSE", "utf8")}*/`
  }
}

// Node preloads only CommonJS into every thread.
const lintGuard = {
  input: "src/node/lint/guard.ts",
  platform: "node" as const,
  output: { file: "dist/bin/lint-guard.cjs", format: "cjs" as const }
}

export default defineConfig([
  platform,
  glob,
  bundle("editset", "src/cli/launcher.ts"),
  command,
  lintGuard,
  bundle("lint-worker", "src/node/lint/worker.ts"),
  bundle("pyright-langserver", "src/languages/python/pyright/langserver.ts"),
  bundle("parser-process", "src/node/parser-process.ts")
])
