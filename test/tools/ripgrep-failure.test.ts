import { Effect } from "effect"
import { expect, test, vi } from "vitest"
import { layer } from "../../src/node/layer.ts"
import { searchFiles } from "../../src/tools/search-files.ts"
import { scratch } from "../support/disk.ts"

const installed = vi.hoisted(() => ({ rgPath: "" }))
vi.mock("@vscode/ripgrep", () => installed)

test.each([
  ["is missing", undefined],
  ["is empty", { text: "", mode: 0o755 }],
  ["lacks a library", { text: "#!/bin/sh\necho 'error while loading shared libraries' >&2; exit 127\n", mode: 0o755 }],
  ["fails silently", { text: "#!/bin/sh\nexit 1\n", mode: 0o755 }],
  ["is not executable", { text: "", mode: 0o644 }]
])("a ripgrep that %s has not found nothing", async (_, rg) => {
  installed.rgPath = `${scratch(rg ? { rg } : {})}/rg`
  const services = layer({ roots: [scratch({ a: "kiwi\n" })], stateDir: scratch() })
  const { text } = await Effect.runPromise(Effect.provide(searchFiles.run({ pattern: "kiwi" }), services))
  expect(text).toMatch(/^search_files ✗ IO_ERROR: ripgrep failed/)
})
