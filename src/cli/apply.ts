/** `editset apply`. */
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { AllowableCode, type Refusal } from "../model/diagnostic.ts"
import { ANCHOR_RULES_HINT } from "../text/anchors/rules.ts"
import { TOOLS } from "../tools/all.ts"
import { common, inRoot, lintFlags, optionalArgument, pathFlags, switchFlag, textFlag, typecheckFlag } from "./flags.ts"
import { misuse, parseJson, readInput } from "./input.ts"
import { print } from "./output.ts"
import { asCommand } from "./wording.ts"

/** A list of operations, one operation, all of `batch_edit`'s arguments, or else a patch. */
const argumentsIn = Effect.fnUntraced(function* (text: string): Effect.fn.Return<Record<string, unknown>, Refusal> {
  if (!/^\s*(?:\{|\[\s*[\]{])/.test(text)) return { patch: text }
  const sent = yield* parseJson(text)
  return Predicate.isObject(sent) && !("op" in sent) ? sent : { operations: [sent].flat() }
})

const config = {
  file: optionalArgument("file", "The batch or patch; - is stdin"),
  check: switchFlag("check", "Show the problems and the diff, and write nothing"),
  draft: textFlag("draft", "ID", "Apply the draft that a check or a refusal kept; a file, if given, amends it"),
  noLint: switchFlag("no-lint", "Do not fix or format the touched files"),
  typecheck: typecheckFlag("List the new type errors; with require, undo the batch if there are any"),
  verify: textFlag("verify", "COMMAND", "Run this afterwards, and undo the batch if it fails"),
  allow: Flag.Literals("allow", AllowableCode.literals).pipe(
    Flag.withDescription("Accept this error"),
    Flag.atLeast(0)
  ),
  ...pathFlags,
  ...common,
  ...lintFlags
}

export const apply = Command.make(
  "apply",
  config,
  Effect.fnUntraced(function* ({ file, check, draft, noLint, typecheck, verify, allow, json, ...options }) {
    if (file === undefined && draft === undefined && process.stdin.isTTY)
      return yield* misuse("apply needs a file, or a batch or patch on stdin.")
    const args: Record<string, unknown> = {
      ...((file !== undefined || draft === undefined) && (yield* argumentsIn(yield* readInput(file ?? "-")))),
      ...(draft !== undefined && { draft }),
      ...(typecheck && { typecheck }),
      ...(allow.length > 0 && { allow })
    }
    if (check) {
      const { lint: _lint, lint_diff: _diff, lint_diff_max_ratio: _ratio, verify: _verify, ...planned } = args
      const result = yield* inRoot(options, TOOLS.batch_edit_check.run(planned))
      // A model's reply holds only as much of the diff as fits. A person gets all of it.
      const text = result.text.replace(/^diff --git [^]*/m, () => result.data.diff ?? "")
      return yield* print(asCommand("apply", { ...result, text }), json, result.success && !result.data.blocking)
    }
    const tool = "patch" in args ? TOOLS.apply_patch : TOOLS.batch_edit
    const applying = tool.run({ ...args, ...(noLint && { lint: false }), ...(verify && { verify }) })
    const result = yield* inRoot({ ...options, verify: verify ? { [verify]: verify } : {} }, applying)
    yield* print(asCommand("apply", result), json)
  })
).pipe(
  Command.withShortDescription("Apply a batch of operations or a patch, wholly or not at all"),
  Command.withDescription(
    `Apply a batch, wholly or not at all: operations as JSON, a git or unified diff, or a *** Begin Patch.\n\n${ANCHOR_RULES_HINT}`
  ),
  Command.withExamples([
    { command: "git diff | editset apply - --root ../copy", description: "Apply a diff to another checkout" },
    { command: "editset apply batch.json --check", description: "See the diff first" },
    { command: 'editset apply batch.json --verify "npm test"', description: "Keep it only if the tests pass" },
    {
      command: `echo '[{"op":"substitute","include":["*.ts"],"old":"getUser","new":"loadUser","word":true,"expected_count":-1}]' | editset apply`,
      description: "Rename across files"
    }
  ])
)
