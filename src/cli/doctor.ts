/** `editset doctor`. */
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { VERSION } from "../model/version.ts"
import { concluded, type ToolResult } from "../tools/tool.ts"
import { common, inRoot, lintFlags } from "./flags.ts"
import { print } from "./output.ts"
import type { Part } from "./probes.ts"

const MARKS = { ok: "✓", absent: "!", unused: "·", broken: "✗" }

const resultOf = (parts: ReadonlyArray<Part>): ToolResult<object> => {
  const broken = parts.filter(({ status }) => status === "broken").map(({ name }) => name)
  const width = Math.max(...parts.map(({ name }) => name.length))
  const text = [
    `doctor ${broken.length > 0 ? "✗" : "✓"} editset ${VERSION}, Node ${process.versions.node}, ${process.platform} ${process.arch}`,
    ...parts.map(({ status, name, detail }) => `${MARKS[status]} ${name.padEnd(width)}  ${detail}`)
  ].join("\n")
  const data = { version: VERSION, parts, diagnostics: [] }
  return concluded(data, text, broken.length > 0 ? `Not working: ${broken.join(", ")}.` : undefined)
}

export const doctor = Command.make(
  "doctor",
  { ...common, ...lintFlags },
  Effect.fnUntraced(function* ({ json, ...options }) {
    const { probeAll } = yield* Effect.promise(() => import("./probes.ts"))
    yield* print(resultOf(yield* inRoot(options, probeAll(options))), json)
  })
).pipe(
  Command.withShortDescription("Check the installation, the project's linters and language servers, and the hosts"),
  Command.withDescription(
    "Check the root, the state folder, and each parser, linter, language server and host. It exits with 1 if a part of editset itself does not work."
  ),
  Command.withExamples([{ command: "editset doctor --root ~/project" }])
)
