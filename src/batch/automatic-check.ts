/**
 * The type check that nobody asked for. Its reply waits for what is near, and briefly for the rest, which then goes on
 * in the background. A project has one such check at a time: a new batch's takes over what the earlier ones still owe.
 */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import { openProject } from "../code/front-ends.ts"
import type { Gap } from "../code/verdict.ts"
import type { StoreServices } from "../commit/store.ts"
import { surplus } from "../model/group.ts"
import type { Findings } from "../model/late.ts"
import { type Plan, type Rename, renamerThrough } from "../model/plan.ts"
import { Progress } from "../model/progress.ts"
import { type NewTypeError, printTypeError, type TypecheckResult } from "../model/result.ts"
import type { ResolveServices } from "../plan/edits.ts"
import { counted } from "../text/display/clip.ts"
import { tellLater } from "./late.ts"
import { describeGaps, findTypeErrors, type Scope, Tally } from "./type-errors.ts"

const NEAR_WAIT_MS = 3000
/** It counts from the commit. */
const FAR_WAIT_MS = 300

interface Running {
  readonly fiber: Fiber.Fiber<void>
  readonly tally: Tally
}

/** A check whose findings are yet to be told. */
interface Owed extends Running {
  readonly scope: Scope
  readonly checkpoints: ReadonlyArray<string>
  /** The errors that replies have listed already. */
  readonly told: ReadonlyArray<NewTypeError>
}

/** The state of a server that reports type errors although no call asks for them. */
export interface AutomaticChecks {
  readonly background: FiberSet.FiberSet<void, never>
  /** By root. */
  readonly owed: Map<string, Owed>
  /** The files that replies have named as unchecked, by `gapKeyOf`. */
  readonly toldGaps: Set<string>
}

/** A batch that has been written. */
export interface Committed {
  readonly plan: Plan
  readonly checkpoint: string
  readonly committedAt: number
  /** Waits for its lint, if that runs. */
  readonly linting: Effect.Effect<unknown> | undefined
}

/** Later edits move lines, so an error is known by the rest. */
const keyOf = ({ file, code, message }: NewTypeError): string => `${file}\0${code}\0${message}`

/** A rename rewords an error, and leaves it on its line. */
const placeOf = ({ file, code, line }: NewTypeError): string => `${file}\0${code}\0${line}`

const gapKeyOf = (root: string, { file, why }: Gap): string => `${root}\0${file}\0${why}`

/** A file that cannot be checked stays so, and a notice need not repeat it. A check that fails is news each time. */
const takeUntold = ({ toldGaps }: AutomaticChecks, root: string, gaps: ReadonlyArray<Gap>): Array<Gap> => {
  const untold = gaps.filter((gap) => gap.file === "" || !toldGaps.has(gapKeyOf(root, gap)))
  for (const gap of untold) toldGaps.add(gapKeyOf(root, gap))
  return untold
}

const begin = (
  { background }: AutomaticChecks,
  root: string,
  scope: Scope,
  linting?: Committed["linting"]
): Effect.Effect<Running, never, ResolveServices> => {
  const tally = new Tally()
  const quiet = Effect.provideService(findTypeErrors(root, scope, tally, linting), Progress, () => {})
  return Effect.map(FiberSet.run(background, quiet), (fiber) => ({ fiber, tally }))
}

const owe = Effect.fnUntraced(function* (checks: AutomaticChecks, root: string, owed: Owed) {
  const services = yield* Effect.context<ResolveServices>()
  const { checkpoints } = owed
  let { scope, told } = owed
  let latest: Running = owed
  const findingsOf = (running: Running): Effect.Effect<Findings<NewTypeError>> =>
    Effect.map(Fiber.await((latest = running).fiber), () => ({
      problems: surplus(running.tally.result().type_errors ?? [], told, keyOf),
      gaps: []
    }))
  checks.owed.set(root, owed)
  const findings = Effect.map(findingsOf(owed), ({ problems }) => {
    // A check that a later batch has taken over has nothing to tell.
    if (checks.owed.get(root) !== owed) return { problems: [], gaps: [] }
    checks.owed.delete(root)
    const close = owed.tally.gaps.filter(({ isClose }) => isClose)
    return { problems, gaps: describeGaps(takeUntold(checks, root, close)) }
  })
  const recheck = (found: ReadonlyArray<NewTypeError>, moves: ReadonlyArray<ReadonlyArray<Rename>> = []) => {
    const renamed = renamerThrough(moves)
    const moved = (error: NewTypeError): NewTypeError => ({ ...error, file: renamed(error.file) })
    const errors = found.map(moved)
    told = told.map(moved)
    scope = { ...scope, plans: [...scope.plans, ...moves.map((renames) => ({ changes: [], texts: [], renames }))] }
    return begin(checks, root, { ...scope, files: [...new Set(errors.map(({ file }) => file))] }).pipe(
      Effect.flatMap(findingsOf),
      // An error that has appeared since is another batch's, and was told with that.
      Effect.map(({ problems }) => {
        const fresh = new Set(surplus(surplus(problems, errors, keyOf), surplus(errors, problems, keyOf), placeOf))
        return { problems: problems.filter((problem) => !fresh.has(problem)), gaps: [] }
      }),
      Effect.provide(services)
    )
  }
  const isOutdated = Effect.match(Effect.provide(openProject(root), services), {
    onSuccess: ({ disk }) => disk !== latest.tally.project?.disk,
    onFailure: () => false
  })
  yield* tellLater(
    root,
    checkpoints.join(" or "),
    { name: "The type check", findings, recheck, isOutdated },
    printTypeError
  )
})

export const checkNearestFirst = Effect.fnUntraced(function* (
  checks: AutomaticChecks,
  languages: ReadonlySet<string>,
  { plan, checkpoint, committedAt, linting }: Committed
): Effect.fn.Return<TypecheckResult & { readonly checks_pending?: true }, never, ResolveServices | StoreServices> {
  const { root } = plan
  const scope = { plans: [plan], languages }
  const takeOver = Effect.suspend(() => {
    const owed = checks.owed.get(root)
    checks.owed.delete(root)
    return Effect.as(owed ? Fiber.interrupt(owed.fiber) : Effect.void, owed)
  })
  const earlier = [yield* takeOver]
  const own = yield* begin(checks, root, scope, linting)
  const waiting = Effect.gen(function* () {
    if (linting) yield* linting
    yield* Effect.timeoutOption(own.tally.near.await, NEAR_WAIT_MS)
    const left = committedAt + FAR_WAIT_MS - (yield* Clock.currentTimeMillis)
    // Where nothing lies further, the check needs only a moment to say so.
    return Option.isSome(yield* Effect.timeoutOption(Fiber.await(own.fiber), Math.max(left, 10)))
  })
  const settle = Effect.fnUntraced(function* (isFinished: boolean, told: ReadonlyArray<NewTypeError>) {
    // A batch that ran beside this one may have left its check meanwhile.
    const debts = [...earlier, yield* takeOver].filter((owed) => owed !== undefined)
    if (debts.length === 0)
      return isFinished ? undefined : yield* owe(checks, root, { ...own, scope, checkpoints: [checkpoint], told })
    yield* Fiber.interrupt(own.fiber)
    const joint = {
      plans: [...debts.flatMap((owed) => owed.scope.plans), plan],
      languages: new Set([...debts.flatMap((owed) => [...(owed.scope.languages ?? [])]), ...languages])
    }
    const checkpoints = [...debts.flatMap((owed) => owed.checkpoints), ...(isFinished ? [] : [checkpoint])]
    const allTold = [...debts.flatMap((owed) => owed.told), ...told]
    yield* owe(checks, root, { ...(yield* begin(checks, root, joint)), scope: joint, checkpoints, told: allTold })
  })
  // A cancelled batch is undone, but what the earlier ones owe is still due.
  const isFinished = yield* Effect.onInterrupt(waiting, () =>
    Effect.andThen(Fiber.interrupt(own.fiber), settle(true, []))
  )
  const { checked, gaps } = own.tally
  const reached = checked === 0 ? "has only begun" : `goes on after ${counted(checked, "file")}`
  const progress = `The type check ${reached}; a later reply tells if it finds errors.`
  for (const gap of gaps) checks.toldGaps.add(gapKeyOf(root, gap))
  const result = own.tally.result(isFinished ? undefined : progress)
  yield* Effect.uninterruptible(settle(isFinished, result.type_errors ?? []))
  return isFinished ? result : { ...result, checks_pending: true }
})
