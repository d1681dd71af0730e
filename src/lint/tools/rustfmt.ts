/** rustfmt formats the files of a Rust project. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { relativeTo, withAncestors } from "../../workspace/roots.ts"
import { pipeThrough, rewriteIfWasClean } from "../rewrite.ts"
import type { LintJob, LintTool } from "../tool.ts"
import { requireUnwritten } from "../trust.ts"

const CONFIGS = ["rustfmt.toml", ".rustfmt.toml"]
const IGNORE_LIST = /^\s*ignore\s*=\s*\[((?:"[^"]*"|[^\]"])*)\]/m
const COMMENT = /^[ \t]*\/\/.*|(?<=[\]; \t])\/\/.*/gm
const MODULE = /(?<attributes>(?:#\[[^\]]*\]\s*)+)(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r#)?(?<name>\w+)/g
const SKIP = /\brustfmt(?:::|_)skip\b(?!::)/
const INNER_SKIP = /^#!\[[^\]]*\brustfmt(?:::|_)skip\b(?!::)/m

/** Whether a module's source tells rustfmt to skip the file at `relative`, a path from the folder of its children. */
const skipsDescendant = (source: string, relative: string): boolean => {
  const code = source.replace(COMMENT, "")
  if (INNER_SKIP.test(code)) return true
  return [...code.matchAll(MODULE)].some(({ groups: { attributes = "", name } = {} }) => {
    if (!SKIP.test(attributes)) return false
    const declaredPath = /\bpath\s*=\s*"(?:\.\/)?([^"]*)"/.exec(attributes)?.[1]
    return declaredPath ? relative === declaredPath : relative === `${name}.rs` || relative.startsWith(`${name}/`)
  })
}

/** The patterns of a configuration's `ignore` list, one a line. */
const ignoredBy = (config: string): string => {
  const list = IGNORE_LIST.exec(config.replace(/^\s*#.*/gm, ""))?.[1] ?? ""
  return [...list.matchAll(/["']([^"']+)["']/g)].map(([, pattern]) => pattern).join("\n")
}

/** On stdin rustfmt has no path, so it sees neither `ignore`, nor a parent module's `#[rustfmt::skip]`, nor vendoring. */
const isSkipped = Effect.fnUntraced(function* ({ file, path, locator }: LintJob) {
  const { paths } = locator
  for (const folder of locator.ancestors(file)) {
    if (yield* locator.has(folder, [".cargo-checksum.json"])) return true
    for (const name of CONFIGS) {
      if (locator.excludes(folder, ignoredBy(yield* locator.read(folder, name)), path)) return true
    }
    for (const parent of ["lib.rs", "main.rs", "mod.rs", `../${paths.basename(folder)}.rs`]) {
      if (skipsDescendant(yield* locator.read(folder, parent), relativeTo(paths, folder, path))) return true
    }
  }
  return false
})

const TOOLCHAIN_FILES = ["rust-toolchain", "rust-toolchain.toml"]
const decodeToolchain = Schema.decodeUnknownOption(Schema.Struct({ toolchain: Schema.Struct({ path: Schema.String }) }))

/** rustup runs the rustfmt that the nearest toolchain file names, which may be any program or a download. */
const requireUnwrittenToolchain = Effect.fnUntraced(function* ({ path, locator }: LintJob) {
  const { paths } = locator
  const file = yield* locator.find(withAncestors(paths, paths.dirname(path)), TOOLCHAIN_FILES)
  if (file === undefined) return
  const [{ parse }, text] = [yield* Effect.promise(() => import("smol-toml")), yield* locator.read(locator.root, file)]
  // The older form of the file is a bare name or path.
  const named = Option.match(Option.flatMap(Option.liftThrowable(parse)(text), decodeToolchain), {
    onNone: () => text.trim(),
    onSome: ({ toolchain }) => toolchain.path
  })
  yield* requireUnwritten(named === "" ? [file] : [file, paths.resolve(file, "..", named)])
})

export const rustfmt: LintTool = {
  name: "rustfmt",
  extensions: /\.rs$/,
  isConfiguredIn: (folder, locator) => locator.has(folder, [...CONFIGS, "Cargo.toml"]),
  lint: Effect.fnUntraced(function* (job) {
    const { file, path, locator } = job
    if (yield* isSkipped(job)) return undefined
    yield* requireUnwrittenToolchain(job)
    // On stdin, rustfmt looks for its configuration from its working directory, and never reads Cargo's edition.
    const program = yield* locator.onPath("rustfmt", locator.paths.dirname(path))
    const manifests = yield* Effect.forEach(locator.ancestors(file), (folder) => locator.read(folder, "Cargo.toml"))
    const edition = /^\s*edition\s*=\s*["'](\d{4})["']/m.exec(manifests.join("\n"))?.[1]
    const format = pipeThrough(program, edition === undefined ? [] : [`--edition=${edition}`])
    return yield* rewriteIfWasClean(job, format, job.after)
  })
}
