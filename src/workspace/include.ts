/** The one glob matcher. A glob without "/" matches a name at any depth, one with it a path from the root. */
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Glob from "effect/Glob"
import { Path } from "effect/Path"
import { Host } from "./host.ts"
import { isWithin, relativeTo } from "./roots.ts"

type Test = (file: string) => boolean

/** Route folders have names such as `[id]`, so brackets also stand for themselves, and only so where that path exists. */
const spellingsOf = Effect.fnUntraced(function* (root: string, glob: string) {
  const [fs, paths] = [yield* FileSystem, yield* Path]
  const [bracketed] = /^.*\][^/]*/.exec(glob) ?? []
  if (bracketed === undefined) return [glob, Glob.escape(glob)]
  const literal = glob.replace(/[[\]]/g, (bracket) => Glob.escape(bracket))
  return (yield* Effect.isSuccess(fs.access(paths.join(root, bracketed)))) ? [literal] : [glob, literal]
})

/** A last name with no wildcard may be a folder, and then stands for all that is in it. */
const testFor = Effect.fnUntraced(function* (
  root: string,
  glob: string
): Effect.fn.Return<Test, never, FileSystem | Path> {
  const bare = glob.replace(/^(?:\.?\/)+|\/+$/g, "")
  if (bare === "" || bare === ".") return () => true
  const depth = glob.replace(/\/+$/, "").includes("/") ? "" : "**/"
  const ends = glob.endsWith("/") ? ["/**"] : /[*?][^/]*$/.test(bare) ? [""] : ["", "/**"]
  const compiled = [...new Set(yield* spellingsOf(root, bare))].flatMap((spelling) =>
    ends.map((end) => Glob.make(depth + spelling + end, { dot: true }))
  )
  return (file) => compiled.some((pattern) => Glob.match(pattern, file))
})

/** Says whether `include` selects a file of `root`. A glob after "!" takes files out, and editset's own are never in. */
export const includeTest = Effect.fnUntraced(function* (
  root: string,
  include: ReadonlyArray<string>
): Effect.fn.Return<Test, never, FileSystem | Path> {
  const [paths, { reserved }] = [yield* Path, yield* Host]
  const testsFor = (globs: ReadonlyArray<string>) =>
    Effect.forEach(globs, (glob) =>
      testFor(root, isWithin(paths, root, glob) ? `/${relativeTo(paths, root, glob)}` : glob)
    )
  const wanted = yield* testsFor(include.filter((glob) => glob !== "" && !glob.startsWith("!")))
  const unwanted = yield* testsFor([
    ...include.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) || [] : [])),
    ...reserved.filter((folder) => folder !== root && isWithin(paths, root, folder))
  ])
  return (file) => (wanted.length === 0 || wanted.some((test) => test(file))) && !unwanted.some((test) => test(file))
})
