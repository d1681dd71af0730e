import fs from "node:fs"
import path from "node:path"
import { defineConfig } from "vitest/config"
import { BaseSequencer, type TestSpecification } from "vitest/node"

// Vitest reports failures with Map.groupBy, which Node 20 lacks.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map()
  for (const [at, item] of [...items].entries())
    groups.set(keyOf(item, at), [...(groups.get(keyOf(item, at)) ?? []), item])
  return groups
}

const folder = path.join(import.meta.dirname, "test")
// Loading the source takes seconds, so test files share processes, except those that fake something with `vi`.
const faking = fs
  .readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".test.ts"))
  .filter((file) => /^import \{[^}]*\bvi\b/m.test(fs.readFileSync(path.join(folder, file), "utf8")))
  .map((file) => `test/${file.replaceAll(path.sep, "/")}`)

/** Vitest starts with the longest files. Property tests are short but slow, and would keep one core busy at the end. */
class PropertiesFirst extends BaseSequencer {
  override async sort(files: Array<TestSpecification>): Promise<Array<TestSpecification>> {
    const isProperty = ({ moduleId }: TestSpecification) => /\bruns\(/.test(fs.readFileSync(moduleId, "utf8"))
    const sorted = await super.sort(files)
    return [...sorted.filter(isProperty), ...sorted.filter((file) => !isProperty(file))]
  }
}

export default defineConfig({
  test: {
    // Many tests wait for other processes, so Vitest need not keep a core free.
    maxWorkers: "100%",
    sequence: { sequencer: PropertiesFirst },
    globalSetup: "test/support/run-folder.ts",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Node loads the built package as it is, which is faster and is what users get.
    server: { deps: { external: [/[/\\]dist[/\\]/] } },
    projects: [
      { extends: true, test: { name: "shared", include: ["test/**/*.test.ts"], exclude: faking, isolate: false } },
      { extends: true, test: { name: "isolated", include: faking } }
    ]
  }
})
