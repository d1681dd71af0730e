// The compiler's own command line, as the judge of imports and verdicts.
import { spawnSync } from "node:child_process"
import { findCompiler } from "../../src/languages/typescript/process.ts"

/** The errors in the programs of some configurations, as "file:line TS1234". One without a place has only its code. */
export function tscErrors(root: string, configurations = ["."]) {
  const errors = configurations.flatMap((configuration) => {
    const options = ["-p", configuration, "--noEmit", "--pretty", "false", "--skipDefaultLibCheck"]
    const { stdout, error } = spawnSync(findCompiler(), options, { cwd: root, encoding: "utf8" })
    if (error) throw error
    const found = stdout.matchAll(/^(?:(.+)\((\d+),\d+\): )?error (TS\d+)/gm)
    return Array.from(found, ([, file, line, code]) => (file ? `${file}:${line} ${code}` : code))
  })
  return [...new Set(errors)]
}
