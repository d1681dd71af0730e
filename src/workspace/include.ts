/** The one glob matcher. A glob without "/" matches a name at any depth, one with it a path from the root. */
import * as Effect from "effect/Effect"
import * as Glob from "effect/Glob"
import { Path } from "effect/Path"
import { Host } from "./host.ts"
import { isWithin, relativeTo } from "./roots.ts"

type Test = (file: string) => boolean

/** A folder stands for all that is in it, and a name such as `[id].tsx` also for itself. */
const testFor = (glob: string): Test => {
  const bare = glob.replace(/^(?:\.?\/)+|\/+$/g, "")
  if (bare === "" || bare === ".") return () => true
  const depth = glob.replace(/\/+$/, "").includes("/") ? "" : "**/"
  const forms = [...new Set([bare, Glob.escape(bare)])].flatMap((form) =>
    /^\*\.\w+$/.test(form) ? form : [form, `${form}/**`]
  )
  const compiled = forms.map((form) => Glob.make(depth + form, { dot: true }))
  return (file) => compiled.some((pattern) => Glob.match(pattern, file))
}

/** Says whether `include` selects a file of `root`. A glob after "!" takes files out, and editset's own are never in. */
export const includeTest = Effect.fnUntraced(function* (
  root: string,
  include: ReadonlyArray<string>
): Effect.fn.Return<Test, never, Path> {
  const [paths, { reserved }] = [yield* Path, yield* Host]
  const fromRoot = (glob: string): string => (isWithin(paths, root, glob) ? `/${relativeTo(paths, root, glob)}` : glob)
  const wanted = include
    .filter((glob) => glob !== "" && !glob.startsWith("!"))
    .map(fromRoot)
    .map(testFor)
  const unwanted = [
    ...include.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) || [] : [])),
    ...reserved.filter((folder) => folder !== root && isWithin(paths, root, folder))
  ]
    .map(fromRoot)
    .map(testFor)
  return (file) => (wanted.length === 0 || wanted.some((test) => test(file))) && !unwanted.some((test) => test(file))
})
