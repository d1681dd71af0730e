import { defineConfig } from "vitest/config"

// Vitest reports failures with Map.groupBy, which Node 20 lacks.
Map.groupBy ??= (items, keyOf) => {
  const groups = new Map()
  for (const [at, item] of [...items].entries())
    groups.set(keyOf(item, at), [...(groups.get(keyOf(item, at)) ?? []), item])
  return groups
}

export default defineConfig({
  // Many tests wait for other processes, so Vitest need not keep a core free.
  test: { include: ["test/**/*.test.ts"], maxWorkers: "100%", testTimeout: 120_000, hookTimeout: 120_000 }
})
