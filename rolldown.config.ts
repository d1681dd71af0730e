// Bundles the command, which then starts in a third of the time. Native and wasm packages must stay on disk.
import { readFileSync } from "node:fs"
import { defineConfig, type Plugin } from "rolldown"

const external = ["@astral-sh/ruff-wasm-nodejs", "@vscode/ripgrep", "fs-native-extensions", "oxc-parser"]

// The MCP SDK loads Ajv, half of its size, only to validate a user's answers to a server's questions. We ask none.
const withoutAjv: Plugin = {
  name: "without-ajv",
  load: {
    filter: { id: /server[/\\]dist[/\\]shimsNode\.mjs$/ },
    handler: () => 'export class DefaultJsonSchemaValidator {}; export { default as process } from "node:process"'
  }
}

const bundle = (name: string, input: string) => ({
  input: { [name]: input },
  platform: "node" as const,
  external,
  plugins: [withoutAjv],
  resolve: { mainFields: ["module", "main"] },
  // Names are kept, so that a stack trace can be read.
  output: { dir: "dist/bin", chunkFileNames: `${name}-[name].js`, minify: { mangle: false, compress: true } }
})

// This replaces the compiler's output for the one module of the library that imports @effect/platform-node-shared.
const platform = {
  input: "src/node/platform.ts",
  platform: "node" as const,
  external: /^effect(\/|$)/,
  output: {
    file: "dist/node/platform.js",
    banner: `/*! Includes parts of @effect/platform-node-shared.\n\n${readFileSync("node_modules/@effect/platform-node-shared/LICENSE", "utf8")}*/`
  }
}

export default defineConfig([
  platform,
  bundle("editset", "src/cli/main.ts"),
  bundle("parser-process", "src/node/parser-process.ts")
])
