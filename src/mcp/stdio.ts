/** The stdio transport. Unlike the SDK's, it answers a request that is too large and lives on, and it notices the end of input. */
import type { Readable, Writable } from "node:stream"
import {
  deserializeMessage,
  type JSONRPCMessage,
  ProtocolErrorCode,
  type Transport
} from "@modelcontextprotocol/server"
import * as Result from "effect/Result"
import { Envelope } from "./envelope.ts"
import { MessageBuffer } from "./message-buffer.ts"

/** How long calls that are under way may take once input has ended. After that they are cancelled, and so undone. */
const GRACE_MS = 1500

export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"]
  onclose?: Transport["onclose"]
  readonly #input: Readable
  readonly #output: Writable
  readonly #unanswered = new Set<unknown>()
  #line = new MessageBuffer()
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
      this.#line.add(piece)
      if (newline !== -1) this.#endLine()
      start += piece.length + 1
    }
  }

  #endLine(): void {
    const read = this.#line.read()
    this.#line = new MessageBuffer()
    if (Result.isFailure(read)) return void this.send(read.failure)
    const line = read.success
    if (line.trim() === "") return
    const message = Result.getOrUndefined(Result.try(() => deserializeMessage(line)))
    if (message === undefined) {
      const { id } = new Envelope().add(Buffer.from(line)).read()
      const error = { code: ProtocolErrorCode.ParseError, message: "The line is not a JSON-RPC message." }
      return void this.send({ jsonrpc: "2.0", id, error })
    }
    if ("method" in message && "id" in message) this.#unanswered.add(message.id)
    if ("method" in message && message.method === "notifications/cancelled")
      this.#unanswered.delete(message.params?.["requestId"])
    this.onmessage?.(message)
  }
}
