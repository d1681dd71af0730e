// Bundles the command, which then starts in a third of the time. Native and wasm packages must stay on disk.
import { defineConfig } from "rolldown"

const external = ["@astral-sh/ruff-wasm-nodejs", "@vscode/ripgrep", "fs-native-extensions", "oxc-parser"]

const bundle = (name: string, input: string) => ({
  input: { [name]: input },
  platform: "node" as const,
  external,
  resolve: { mainFields: ["module", "main"] },
  output: { dir: "dist/bin", chunkFileNames: `${name}-[name].js` }
})

export default defineConfig([
  bundle("editset", "src/cli/main.ts"),
  bundle("parser-process", "src/node/parser-process.ts")
])
