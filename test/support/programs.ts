// Tests of a real program are skipped, aloud, where it is absent. With EDITSET_REQUIRE_LINTERS they fail instead.
import { spawnSync } from "node:child_process"
import { describe } from "vitest"

export const pathOf = (program) =>
  spawnSync("sh", ["-c", 'command -v "$0"', program], { encoding: "utf8" }).stdout.trim()

export function describeWith(program, name, tests) {
  const skipped = !pathOf(program) && !process.env.EDITSET_REQUIRE_LINTERS
  if (skipped) process.stderr.write(`Skipped "${name}": ${program} is not on PATH.\n`)
  describe.skipIf(skipped)(name, tests)
}
