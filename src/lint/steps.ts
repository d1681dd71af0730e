/** One file through one linter: check, fix, format, check again. A step that could change nothing is not run. */
import * as Effect from "effect/Effect"
import { endingOf, withEnding } from "../text/lines.ts"
import type { Finding, LinterDescription } from "./description.ts"
import { keepsAdded, lostImports } from "./imports.ts"
import type { LintedFile, LintInput, LintProblem } from "./linter.ts"
import { outputOf, type Program, type Programs } from "./programs.ts"
import { problemKey, surplus } from "./surplus.ts"

/** `path` is the file's absolute path. It fails, in words, if the linter does. */
export const lintFile = Effect.fnUntraced(function* (
  { name, check, fix, format, imports = () => [] }: LinterDescription,
  program: Program,
  path: string,
  input: LintInput
): Effect.fn.Return<LintedFile, string, Programs> {
  // Linters see LF only, and the file gets its own ending back, whichever they would have chosen.
  const ending = endingOf(input.after) ?? "\n"
  const [before, after] = [input.before && withEnding(input.before, "\n"), withEnding(input.after, "\n")]
  const inspect = (when: "first" | "last", text: string): Effect.Effect<ReadonlyArray<Finding>, string, Programs> =>
    check ? Effect.flatMap(outputOf(program, check[when](path), text), check.read) : Effect.succeed([])
  const result = (text: string, first: ReadonlyArray<Finding>, last: ReadonlyArray<Finding>): LintedFile => {
    const problem = ({ fixable: _, ...found }: Finding): LintProblem => ({ file: input.file, ...found })
    return {
      file: input.file,
      text: text === after || ending === "mixed" ? input.after : withEnding(text, ending),
      fixed: text === after ? [] : surplus(first, last, problemKey).map(problem),
      remaining: last.map(problem),
      removedImports: text === after ? [] : lostImports(imports(after), imports(text)).map(({ imported }) => imported)
    }
  }
  if (ending === "mixed") return result(after, [], yield* inspect("last", after))

  // Printing nothing is how some linters pass over a file that they exclude. One whose check found a problem has not.
  const rewrite = (args: ReadonlyArray<string>, text: string, mayEmpty: boolean = false) =>
    Effect.map(outputOf(program, args, text), (output) =>
      output === "" && !mayEmpty ? text : withEnding(output, "\n")
    )
  const keepsAddedImports = (text: string): boolean => keepsAdded(imports(before ?? ""), imports(after), imports(text))

  const first = yield* inspect("first", after)
  if (first.some(({ code }) => code === "invalid-syntax")) return result(after, first, first)
  let text = after
  if (fix && (!check || first.some(({ fixable }) => fixable))) {
    let fixed = yield* rewrite(fix.step(path), after, check !== undefined)
    if (!keepsAddedImports(fixed)) fixed = yield* rewrite([...fix.step(path), ...fix.keepImports], after)
    if (keepsAddedImports(fixed)) text = fixed
  }
  // A linter that lists no problems still says, under its own name, that it fixed some.
  const found =
    check || text === after ? first : [{ line: 1, column: 1, code: name, message: "Safe fixes", fixable: true }]
  const formatted = yield* rewrite(format(path), text)
  if (formatted !== text && keepsAddedImports(formatted)) {
    const wasFormatted = !before || (yield* Effect.orElseSucceed(rewrite(format(path), before), () => "")) === before
    if (wasFormatted) text = formatted
  }
  const settled = text === after && !first.some(({ fixable }) => fixable)
  return result(text, found, settled ? first : yield* inspect("last", text))
})
