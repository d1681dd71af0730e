/** Notices tell a caller what happened outside its own call: a recovery, or a cancelled call whose change stands. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Schema from "effect/Schema"
import { Host } from "../workspace/host.ts"
import { isNested } from "../workspace/roots.ts"
import { writePrivateFile } from "./durable.ts"
import { StateFolder } from "./state-folder.ts"
import { newId, statePath, type StoreServices, unlessGone } from "./store.ts"

const Notice = Schema.Struct({ root: Schema.String, text: Schema.String })
export type Notice = typeof Notice.Type
const decodeNotice = Schema.decodeUnknownEffect(Schema.fromJsonString(Notice))

export const NOTICE_EXTENSION = ".notice"

const Notices = Context.Reference<Array<Notice> | undefined>("editset/Notices", { defaultValue: () => undefined })

/** What the next call must be told if this call's result is never read. An entry point that can be cancelled provides it. */
export const UnreadNotices = Context.Reference<Array<Notice> | undefined>("editset/UnreadNotices", {
  defaultValue: () => undefined
})

export const notifyIfUnread = (root: string, text: string): Effect.Effect<void> =>
  UnreadNotices.useSync((unread) => void unread?.push({ root, text }))

/** The notices for this process's next call. They are kept in memory too, since another process may take their files. */
const owed = new WeakMap<StateFolder["Service"], Array<Notice>>()

/** Leaves a notice for the next call on the project, in this process or another, since this call will have no reply. */
export const notifyNextCall = Effect.fnUntraced(
  function* (root: string, text: string) {
    const folder = yield* StateFolder
    owed.set(folder, [...(owed.get(folder) ?? []), { root, text }])
    if ((yield* Host).readOnly) return
    // Every call lists `pending` anyway, so looking for notices there costs nothing.
    const file = yield* statePath("pending", `${newId("n")}${NOTICE_EXTENSION}`)
    yield* writePrivateFile(file, [Buffer.from(JSON.stringify({ root, text } satisfies Notice))])
  },
  (effect, _, text) =>
    Effect.catch(effect, (error) => Effect.logWarning(`This notice was not saved: ${text}`, error.message))
)

export const passOnNotices = (notices: ReadonlyArray<Notice>): Effect.Effect<void, never, StoreServices> =>
  Effect.forEach(notices, ({ root, text }) => notifyNextCall(root, text), { discard: true })

/** Adds a notice about the project at `root` to the current call's result, or to the next one's if it can carry none. */
export const notify = (root: string, text: string): Effect.Effect<void, never, StoreServices> =>
  Notices.use((notices) =>
    notices ? Effect.sync(() => void notices.push({ root, text })) : notifyNextCall(root, text)
  )

/** Gives the current call the notices that were left for `roots`. `names` are those in `pending`. */
export const deliverNotices = Effect.fnUntraced(function* (roots: ReadonlyArray<string>, names: ReadonlyArray<string>) {
  // Only a call that will report them may take them.
  if ((yield* Notices) === undefined) return
  const fs = yield* FileSystem
  const paths = yield* Path
  const folder = yield* StateFolder
  const { readOnly } = yield* Host
  const isOurs = ({ root }: Notice): boolean => roots.some((ours) => isNested(paths, ours, root))

  const waiting = owed.get(folder) ?? []
  if (waiting.length + names.length === 0) return
  owed.set(
    folder,
    waiting.filter((notice) => !isOurs(notice))
  )
  for (const { root, text } of waiting.filter(isOurs)) yield* notify(root, text)

  const deliverFile = Effect.fnUntraced(function* (name: string) {
    const file = yield* statePath("pending", name)
    const json = yield* unlessGone(fs.readFileString(file))
    const notice = json ? yield* decodeNotice(json) : undefined
    if (notice === undefined || !isOurs(notice)) return
    yield* notify(notice.root, notice.text)
    if (!readOnly) yield* fs.remove(file, { force: true })
  })
  for (const name of names.filter((other) => other.endsWith(NOTICE_EXTENSION))) {
    yield* Effect.catch(deliverFile(name), (error) =>
      Effect.logWarning(`The notice ${name} was not read.`, error.message)
    )
  }
})

/** Gives a notice's texts as they are true at that moment, or undefined while they are not known. */
type Poll = Effect.Effect<ReadonlyArray<string> | undefined>

const awaited = new WeakMap<StateFolder["Service"], Set<{ readonly root: string; readonly poll: Poll }>>()

/** Has this caller's later calls run `poll` as they end, until one of them gets its texts. */
export const notifyWhenReady = (root: string, poll: Poll): Effect.Effect<void, never, StateFolder> =>
  StateFolder.useSync((folder) => void awaited.set(folder, (awaited.get(folder) ?? new Set()).add({ root, poll })))

const deliverReady = Effect.gen(function* () {
  const waiting = awaited.get(yield* StateFolder)
  if (!waiting?.size) return
  const paths = yield* Path
  const { roots } = yield* Host
  const ours = [...waiting].filter(({ root }) => roots.some((open) => isNested(paths, open, root)))
  const deliver = Effect.fnUntraced(function* (notice: (typeof ours)[number]) {
    // A notice is out of the set while it is polled, so that of two calls only one tells it.
    if (!waiting.delete(notice)) return
    const texts = yield* Effect.onInterrupt(notice.poll, () => Effect.sync(() => waiting.add(notice)))
    if (texts === undefined) waiting.add(notice)
    for (const text of texts ?? []) yield* notify(notice.root, text)
  })
  yield* Effect.forEach(ours, deliver, { concurrency: "unbounded" })
})

/** Adds the notices given during `effect` to its result. If it has none, they go to the next call. */
export const withNotices = <A extends object, E, R>(
  effect: Effect.Effect<A, E, R>
): Effect.Effect<A & { readonly notices?: ReadonlyArray<string> }, E, R | StoreServices> =>
  Effect.suspend(() => {
    const notices: Array<Notice> = []
    return Effect.provideService(
      Effect.tap(effect, () => deliverReady),
      Notices,
      notices
    ).pipe(
      Effect.map((result) =>
        notices.length > 0 ? { ...result, notices: [...new Set(notices.map(({ text }) => text))] } : result
      ),
      Effect.onExit((exit) =>
        Exit.isSuccess(exit)
          ? Effect.forEach(notices, ({ root, text }) => notifyIfUnread(root, text))
          : passOnNotices(notices)
      )
    )
  })
