/** One file through one linter: check, fix, format, check again. A step that could change nothing is not run. */
import * as Effect from "effect/Effect"
import { endingOf, withEnding } from "../text/lines.ts"
import type { Finding, LinterDescription } from "./description.ts"
import { type Imports, lostImports } from "./imports.ts"
import type { LintedFile, LintInput, LintProblem } from "./linter.ts"
import { outputOf, type Program, type Programs } from "./programs.ts"

const NO_IMPORTS: Imports = new Map()

/** The problems of `all` that are not among `others`. Lines move, so a problem is known by its rule and message. */
export const without = <P extends Omit<LintProblem, "file">>(
  all: ReadonlyArray<P>,
  others: ReadonlyArray<P>
): Array<P> => {
  const keyOf = ({ code, message }: P): string => `${code} ${message.replace(/\d+/g, "")}`
  const counts = new Map<string, number>()
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1)
  return all.filter((problem) => {
    const count = counts.get(keyOf(problem)) ?? 0
    counts.set(keyOf(problem), count - 1)
    return count <= 0
  })
}

/** `path` is the file's absolute path. It fails, in words, if the linter does. */
export const lintFile = Effect.fnUntraced(function* (
  { check, fix, format, imports = () => NO_IMPORTS }: LinterDescription,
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
      fixed: text === after ? [] : without(first, last).map(problem),
      remaining: last.map(problem),
      removedImports: text === after ? [] : lostImports(imports(after), imports(text))
    }
  }
  if (ending === "mixed") return result(after, [], yield* inspect("last", after))

  // Printing nothing is how some linters pass over a file that they exclude.
  const rewrite = (args: ReadonlyArray<string>, text: string): Effect.Effect<string, string, Programs> =>
    Effect.map(outputOf(program, args, text), (output) => withEnding(output, "\n") || text)
  const keepsAddedImports = (text: string): boolean => {
    const earlier = imports(before ?? "")
    return lostImports(imports(after), imports(text)).every((imported) => earlier.has(imported))
  }

  const first = yield* inspect("first", after)
  if (first.some(({ code }) => code === "invalid-syntax")) return result(after, first, first)
  let text = after
  if (fix && (!check || first.some(({ fixable }) => fixable))) {
    let fixed = yield* rewrite(fix.step(path), after)
    if (!keepsAddedImports(fixed)) fixed = yield* rewrite([...fix.step(path), ...fix.keepImports], after)
    if (keepsAddedImports(fixed)) text = fixed
  }
  const formatted = yield* rewrite(format(path), text)
  if (formatted !== text && keepsAddedImports(formatted)) {
    const wasFormatted = !before || (yield* Effect.orElseSucceed(rewrite(format(path), before), () => "")) === before
    if (wasFormatted) text = formatted
  }
  const settled = text === after && !first.some(({ fixable }) => fixable)
  return result(text, first, settled ? first : yield* inspect("last", text))
})
