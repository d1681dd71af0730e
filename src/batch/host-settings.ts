/** From a host's options to its `Host` service. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import { StateFolder } from "../commit/state-folder.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { Host, type HostSettings } from "../workspace/host.ts"
import { checkProtectGlobs } from "../workspace/protect-globs.ts"
import { openRoot, realPathOf } from "../workspace/roots.ts"

/** What a host opens, and what it forbids. */
export interface HostOptions {
  /** The directories that tools may work in. The functions of `editset` are given their root, and need none. */
  readonly roots?: ReadonlyArray<string> | undefined
  /** Write nothing, not even to recover from a crash. */
  readonly readOnly?: boolean | undefined
  /** With false, nothing from the project runs, not even its linters. */
  readonly commands?: boolean | undefined
  /** Globs of paths that no edit or undo may change, such as `.env*`. Commands are not held to them. */
  readonly protect?: ReadonlyArray<string> | undefined
  /** Globs of paths that are protected, and that no tool reads, searches or lists either. */
  readonly hide?: ReadonlyArray<string> | undefined
  /** Command lines that a batch's `verify` may name. */
  readonly verify?: Readonly<Record<string, string>> | undefined
}

/** The checked globs of `options`, added to those that are in force. */
export const restrictedPaths = Effect.fnUntraced(function* (
  options: HostOptions,
  given: Pick<HostSettings, "protect" | "hide"> = { protect: [], hide: [] }
) {
  const hide = yield* checkProtectGlobs(options.hide, "hide")
  return {
    protect: [...given.protect, ...(yield* checkProtectGlobs(options.protect)), ...hide],
    hide: [...given.hide, ...hide]
  }
})

/**
 * `Host`, for services that are built by hand. Fails if a root is not a directory,
 * if a `protect` glob is malformed, or if a restriction such as `readOnly` is misspelt.
 */
export const layerHost = (options: HostOptions = {}): Layer.Layer<Host, Refusal, FileSystem | Path | StateFolder> =>
  Layer.effect(
    Host,
    Effect.gen(function* () {
      const { roots = [], readOnly = false, commands = true, verify = {} } = options
      yield* refuseIgnoredRestrictions(options, ["readOnly", "protect", "hide"])
      return {
        ...(yield* restrictedPaths(options)),
        roots: yield* Effect.forEach(roots, openRoot),
        earlierRoots: [],
        reserved: [yield* realPathOf((yield* StateFolder).path)],
        readOnly,
        commands,
        verify: commands ? verify : {}
      }
    })
  )

const PROTECT_HINT = "Give protect to openWorkspace or to the Layer of editset/node."

const RESTRICTIONS = new Map([
  ["readonly", "Give readOnly to openWorkspace or to the Layer of editset/node."],
  ["protect", PROTECT_HINT],
  ["protected", PROTECT_HINT],
  ["hide", "Give hide to openWorkspace or to the Layer of editset/node."],
  ["dryrun", "For a dry run, call batchEditCheck or checkBatch."],
  ["nocommands", "Give commands: false to openWorkspace or to the Layer of editset/node."]
])

/**
 * Refuses an option that looks like a restriction but is not among `known`, since ignoring it would write or run what
 * the caller meant to forbid. Other unknown keys pass: hosts hand one object of options to several functions.
 */
export const refuseIgnoredRestrictions = (
  options: object,
  known: ReadonlyArray<string>
): Effect.Effect<void, Refusal> => {
  for (const [key, value] of Object.entries(options)) {
    const hint = RESTRICTIONS.get(key.toLowerCase().replaceAll(/[_-]/g, ""))
    if (!value || hint === undefined || known.includes(key)) continue
    return Effect.fail(badArgument(`There is no option ${quoted(key)} here.`, hint))
  }
  return Effect.void
}
