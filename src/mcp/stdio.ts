/** The stdio transport. Unlike the SDK's, it answers a request that is too large and lives on, and it notices the end of input. */
import type { Readable, Writable } from "node:stream"
import {
  type JSONRPCMessage,
  parseJSONRPCMessage,
  ProtocolErrorCode,
  type Transport
} from "@modelcontextprotocol/server"
import * as Result from "effect/Result"
import { Envelope } from "./envelope.ts"
import { MessageBuffer } from "./message-buffer.ts"

/** How long calls that are under way may take once input has ended. After that they are cancelled, and so undone. */
const GRACE_MS = 1500

/** The replies to one line that held a list of messages, as revision 2025-03-26 allows. They go back as one list. */
type Batch = Array<object>

const errorOf = (id: unknown, code: ProtocolErrorCode, message: string): object => ({
  jsonrpc: "2.0",
  id,
  error: { code, message }
})

export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"]
  onclose?: Transport["onclose"]
  readonly #input: Readable
  readonly #output: Writable
  /** The ids of the requests under way, each with its batch if it came in one. */
  readonly #unanswered = new Map<unknown, Batch | undefined>()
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
    await ("id" in message && !("method" in message) ? this.#settle(message.id, message) : this.#write(message))
    if (this.#state === "ending" && this.#unanswered.size === 0) await this.close()
  }

  #write(message: object): Promise<unknown> {
    return new Promise((written) => this.#output.write(`${JSON.stringify(message)}\n`, written))
  }

  /** A request that was cancelled has no reply. */
  async #settle(id: unknown, reply?: JSONRPCMessage): Promise<void> {
    const batch = this.#unanswered.get(id)
    if (batch === undefined && reply) await this.#write(reply)
    this.#unanswered.delete(id)
    if (batch === undefined) return
    if (reply) batch.push(reply)
    await this.#flush(batch)
  }

  async #flush(batch: Batch): Promise<void> {
    if (batch.length > 0 && ![...this.#unanswered.values()].includes(batch)) await this.#write(batch.splice(0))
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
    const parsed = Result.try((): unknown => JSON.parse(line))
    if (Result.isFailure(parsed)) {
      const { id } = new Envelope().add(Buffer.from(line)).read()
      return void this.#write(errorOf(id, ProtocolErrorCode.ParseError, "The line is not JSON."))
    }
    const sent = parsed.success
    const batch: Batch | undefined = Array.isArray(sent) && sent.length > 0 ? [] : undefined
    const messages = (batch ? [sent].flat() : [sent]).flatMap((one) => this.#admit(one, batch))
    if (batch) void this.#flush(batch)
    for (const message of messages) {
      if ("method" in message && message.method === "notifications/cancelled")
        void this.#settle(message.params?.["requestId"])
      this.onmessage?.(message)
    }
  }

  /** Notes that a request awaits its reply, or refuses what is no message. */
  #admit(sent: unknown, batch: Batch | undefined): Array<JSONRPCMessage> {
    const message = Result.getOrUndefined(Result.try(() => parseJSONRPCMessage(sent)))
    if (message && "method" in message && "id" in message) this.#unanswered.set(message.id, batch)
    if (message) return [message]
    const { id } = new Envelope().add(Buffer.from(JSON.stringify(sent))).read()
    const refusal = errorOf(id, ProtocolErrorCode.InvalidRequest, "This is not a JSON-RPC message.")
    if (batch) batch.push(refusal)
    else void this.#write(refusal)
    return []
  }
}
