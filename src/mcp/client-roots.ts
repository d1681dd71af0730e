/**
 * Follows a client's roots, such as the worktree that it has entered. It is asked before every call: 2026-07-28 has no
 * notice of a change, and older clients need not send one.
 */
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type InputRequiredResult,
  SdkError,
  SdkErrorCode,
  type Server,
  type ServerContext
} from "@modelcontextprotocol/server"
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Refusal } from "../model/diagnostic.ts"
import { afterStatus } from "../tools/report.ts"
import { refused, type ToolResult } from "../tools/tool.ts"
import { Host } from "../workspace/host.ts"
import { type ListedRoot, locateRoots } from "./root-uris.ts"

const ANSWER_WITHIN_MS = 3000

// The SDK's own schema rejects a whole list for one URI that is not a file's.
const RootList = Schema.Struct({ roots: Schema.Array(Schema.Struct({ uri: Schema.String })) })
const DeclaresRoots = Schema.Struct({ [CLIENT_CAPABILITIES_META_KEY]: Schema.Struct({ roots: Schema.Struct({}) }) })

type Request = ServerContext["mcpReq"]

const rootUnknown = (message: string): Refusal =>
  new Refusal({
    code: "PATH_REFUSED",
    message: `${message}, so nothing was done.`,
    hint: "Try again, or have the user name a root: editset mcp DIR."
  })

const namedFrom = ([first, ...others]: ReadonlyArray<string>): string =>
  `named from ${first}${others.length > 0 ? `; path can also be in ${others.join(", ")}` : ""}`

/** Where a call works. */
interface Place {
  readonly roots: ReadonlyArray<string>
  /** Why these are the server's own roots, although the client should have listed its own. */
  readonly doubt?: string
}

export class ClientRoots {
  readonly #server: Server
  /** The roots that the server was started with, which hold until the client lists one that exists here. */
  readonly #initial: ReadonlyArray<string>
  /** What the model was last told about its roots. */
  #told: string
  /** The same for the newest call, which an older one may outlast. */
  #newest: string
  /** Every root that the client has listed. */
  readonly #followed = new Set<string>()
  /** A client of 2026-07-28 cannot be asked in the background, so one failure must not end the asking. */
  #hasSecondChance = true
  /** Since when a client that is not followed yet has left the question open. Calls do not wait for it for ever. */
  #unansweredSince = Infinity

  constructor(server: Server, initial: ReadonlyArray<string>) {
    this.#server = server
    this.#initial = initial
    this.#told = namedFrom(initial)
    this.#newest = this.#told
    server.setNotificationHandler("notifications/roots/list_changed", () => void (this.#unansweredSince = Infinity))
  }

  get #isSilent(): boolean {
    return this.#followed.size === 0 && performance.now() - this.#unansweredSince >= ANSWER_WITHIN_MS
  }

  /** A client of 2026-07-28 is asked by a reply, and then sends its call again with the answer. */
  question(request: Request): InputRequiredResult | undefined {
    const isRepeated = request.inputResponses !== undefined || request.requestState() !== undefined
    if (isRepeated || !Schema.is(DeclaresRoots)(request.envelope)) return undefined
    if (this.#isSilent) {
      if (!this.#hasSecondChance) return undefined
      this.#hasSecondChance = false
      this.#unansweredSince = Infinity
    }
    this.#unansweredSince = Math.min(this.#unansweredSince, performance.now())
    return inputRequired({ inputRequests: { roots: inputRequired.listRoots() }, requestState: "roots" })
  }

  /** Runs `call` in the roots that the client has now, whatever it does with them meanwhile. */
  within<R>(
    request: Request,
    call: Effect.Effect<ToolResult<object>, never, R>
  ): Effect.Effect<ToolResult<object>, never, R | FileSystem | Host> {
    return this.#current(request).pipe(
      Effect.flatMap((place) => {
        this.#newest = namedFrom(place.roots)
        return call.pipe(
          Effect.updateService(Host, (host) => ({ ...host, roots: place.roots, earlierRoots: [...this.#followed] })),
          Effect.map((result) => ({ ...result, text: afterStatus(result.text, this.#noticesOn(place)) }))
        )
      }),
      Effect.catch((refusal) => Effect.succeed(refused<object>("editset", [refusal])))
    )
  }

  /** What a reply must say about where its call worked. */
  #noticesOn({ roots, doubt }: Place): Array<string> {
    const named = namedFrom(roots)
    if (named !== this.#newest) return [`This call's files are ${named}. The host has changed its folders since.`]
    if (doubt !== undefined) return [`${doubt}, so files are ${named}.`]
    if (named === this.#told) return []
    this.#told = named
    return [`Files are now ${named}.`]
  }

  #declaresRoots({ envelope }: Request): boolean {
    return envelope === undefined
      ? this.#server.getClientCapabilities()?.roots !== undefined
      : Schema.is(DeclaresRoots)(envelope)
  }

  #answer(request: Request): Effect.Effect<Option.Option<typeof RootList.Type>> {
    if (request.envelope !== undefined)
      return Effect.succeed(Schema.decodeUnknownOption(RootList)(request.inputResponses?.["roots"]))
    const schema = Schema.toStandardSchemaV1(RootList)
    const ask = Effect.tryPromise((signal) =>
      request.send({ method: "roots/list" }, schema, { signal, timeout: ANSWER_WITHIN_MS })
    )
    if (this.#isSilent) {
      // It may only have been slow. The call does not wait to find out, but the next one gains by an answer.
      const heard = Effect.map(ask, () => void (this.#unansweredSince = Infinity))
      return Effect.as(Effect.forkDetach(Effect.ignore(heard), { startImmediately: true }), Option.none())
    }
    return ask.pipe(
      Effect.tapError(({ cause }) => {
        // A client that fails at once costs no time, so it is asked again by the next call.
        if (cause instanceof SdkError && cause.code === SdkErrorCode.RequestTimeout) this.#unansweredSince = -Infinity
        return Effect.logWarning("The client did not list its roots.", String(cause))
      }),
      Effect.option
    )
  }

  #current(request: Request): Effect.Effect<Place, Refusal, FileSystem> {
    if (this.#followed.size === 0 && !this.#declaresRoots(request)) return Effect.succeed({ roots: this.#initial })
    return Effect.flatMap(
      this.#answer(request),
      Option.match({
        onNone: () => this.#fallBack("The host did not say which folder it is in"),
        onSome: ({ roots }) => {
          this.#unansweredSince = Infinity
          return Effect.flatMap(locateRoots(roots.map(({ uri }) => uri)), (listed) => this.#adopt(listed))
        }
      })
    )
  }

  #adopt(listed: ReadonlyArray<ListedRoot>): Effect.Effect<Place, Refusal> {
    if (!listed.some(({ exists }) => exists)) return this.#fallBack("The host has no existing folder open")
    // The first keeps its place even if it is gone, or the edits that were meant for it would land in the second.
    const kept = listed.filter(({ exists }, index) => exists || index === 0)
    for (const { path } of kept) this.#followed.add(path)
    return Effect.succeed({ roots: [...new Set(kept.map(({ path }) => path))] })
  }

  /** Once the client has been followed, the directory that the server started in may be the wrong checkout. */
  #fallBack(cause: string): Effect.Effect<Place, Refusal> {
    return this.#followed.size > 0
      ? Effect.fail(rootUnknown(cause))
      : Effect.succeed({ roots: this.#initial, doubt: cause })
  }
}
