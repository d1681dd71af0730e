/**
 * The host's settings are references with defaults, so they appear in no type, and a program that hands on
 * `BatchServices` one by one leaves them behind. The services carry a copy, which each entry point puts back.
 */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { StateFolder } from "../commit/state-folder.ts"
import { badArgument, type Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { Host } from "../workspace/host.ts"
import { Shell } from "./shell.ts"
import { Verifiers } from "./verify.ts"

/** `services` with their carried settings in force. Where two sources differ on a restriction, it holds. */
export const restoreHostSettings = <R>(services: Context.Context<R>): Context.Context<R> => {
  const given = Context.get(services, Host)
  const carried = Context.getOrUndefined(services, StateFolder)?.host ?? given
  const verifiers = { ...Context.getOrUndefined(services, Shell)?.verifiers, ...Context.get(services, Verifiers) }
  const host = {
    roots: given.roots.length > 0 ? given.roots : carried.roots,
    reserved: [...new Set([...given.reserved, ...carried.reserved])],
    readOnly: given.readOnly || carried.readOnly,
    commands: given.commands !== false && carried.commands !== false,
    protect: [...new Set([...(given.protect ?? []), ...(carried.protect ?? [])])]
  }
  return services.pipe(Context.add(Host, host), Context.add(Verifiers, verifiers))
}

export const withHostSettings = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.updateContext(effect, restoreHostSettings<R>)

const PROTECT_HINT = "Give protect to openWorkspace or to the Layer of editset/node."

const RESTRICTIONS = new Map([
  ["readonly", "Give readOnly to openWorkspace or to the Layer of editset/node."],
  ["protect", PROTECT_HINT],
  ["protected", PROTECT_HINT],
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
