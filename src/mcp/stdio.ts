/** The stdio transport. Unlike the SDK's, it answers a request that is too large and lives on, and it notices the end of input. */
import type { Readable, Writable } from "node:stream"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js"
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js"
import * as Result from "effect/Result"
import { LIMITS, MIB } from "../model/limits.ts"
import { Envelope } from "./envelope.ts"

/** How long calls that are under way may take once input has ended. After that they are cancelled, and so undone. */
const GRACE_MS = 1500

const TOO_LARGE = `LIMIT_EXCEEDED: The request is past the limit of ${LIMITS.requestBytes / MIB} MiB, so nothing was done. Split it into several calls.`

export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"]
  onclose?: Transport["onclose"]
  readonly #input: Readable
  readonly #output: Writable
  readonly #unanswered = new Set<unknown>()
  #pieces: Array<Buffer> = []
  #size = 0
  #oversized: Envelope | undefined
  #state: "open" | "ending" | "closed" = "open"

  constructor(input: Readable, output: Writable) {
    this.#input = input
    this.#output = output
  }

  async start(): Promise<void> {
    this.#input.on("data", (chunk: Buffer) => this.#receive(chunk))
    this.#input.on("end", () => this.#end()).on("error", () => this.#end())
    this.#output.on("error", () => void this.close())
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await new Promise((written) => this.#output.write(`${JSON.stringify(message)}\n`, written))
    if ("id" in message && !("method" in message)) this.#unanswered.delete(message.id)
    if (this.#state === "ending" && this.#unanswered.size === 0) await this.close()
  }

  async close(): Promise<void> {
    if (this.#state === "closed") return
    this.#state = "closed"
    this.#input.destroy()
    this.onclose?.()
  }

  #end(): void {
    if (this.#state !== "open") return
    this.#endLine()
    this.#state = "ending"
    if (this.#unanswered.size === 0) void this.close()
    else setTimeout(() => void this.close(), GRACE_MS).unref()
  }

  #receive(chunk: Buffer): void {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(10, start)
      const piece = chunk.subarray(start, newline === -1 ? chunk.length : newline)
      this.#pieces.push(piece)
      if ((this.#size += piece.length) > LIMITS.requestBytes) {
        this.#oversized ??= new Envelope()
        for (const held of this.#pieces.splice(0)) this.#oversized.add(held)
      }
      if (newline !== -1) this.#endLine()
      start += piece.length + 1
    }
  }

  #endLine(): void {
    const line = new TextDecoder().decode(Buffer.concat(this.#pieces))
    const oversized = this.#oversized
    this.#pieces = []
    this.#size = 0
    this.#oversized = undefined
    if (oversized) return this.#refuse(oversized)
    if (line.trim() === "") return
    const message = JSONRPCMessageSchema.safeParse(
      Result.getOrUndefined(Result.try((): unknown => JSON.parse(line)))
    ).data
    if (message === undefined) {
      const { id } = new Envelope().add(Buffer.from(line)).read()
      const error = { code: ErrorCode.ParseError, message: "The line is not a JSON-RPC message." }
      return void this.send({ jsonrpc: "2.0", id, error })
    }
    if ("method" in message && "id" in message) this.#unanswered.add(message.id)
    if ("method" in message && message.method === "notifications/cancelled")
      this.#unanswered.delete(message.params?.["requestId"])
    this.onmessage?.(message)
  }

  #refuse(envelope: Envelope): void {
    const { id, method } = envelope.read()
    void this.send(
      id !== undefined && method === "tools/call"
        ? { jsonrpc: "2.0", id, result: { content: [{ type: "text", text: TOO_LARGE }], isError: true } }
        : { jsonrpc: "2.0", id, error: { code: ErrorCode.InvalidRequest, message: TOO_LARGE } }
    )
  }
}
