/** Holds a message up to the size limit. One that is larger is read to its end, and answered with a refusal. */
import { type JSONRPCMessage, ProtocolErrorCode } from "@modelcontextprotocol/server"
import * as Result from "effect/Result"
import { LIMITS, MIB } from "../model/limits.ts"
import { Envelope } from "./envelope.ts"

const TOO_LARGE = `LIMIT_EXCEEDED: The request is past the limit of ${LIMITS.requestBytes / MIB} MiB, so nothing was done. Split it into several calls.`

const refusalOf = (envelope: Envelope): JSONRPCMessage => {
  const { id, method } = envelope.read()
  // Clients of 2026-07-28 require `resultType`, and older ones ignore it.
  const result = { resultType: "complete", content: [{ type: "text", text: TOO_LARGE }], isError: true }
  return id !== undefined && method === "tools/call"
    ? { jsonrpc: "2.0", id, result }
    : { jsonrpc: "2.0", id, error: { code: ProtocolErrorCode.InvalidRequest, message: TOO_LARGE } }
}

export class MessageBuffer {
  readonly #pieces: Array<Uint8Array> = []
  #size = 0
  #oversized: Envelope | undefined

  add(piece: Uint8Array): void {
    this.#pieces.push(piece)
    if ((this.#size += piece.length) <= LIMITS.requestBytes) return
    this.#oversized ??= new Envelope()
    for (const held of this.#pieces.splice(0)) this.#oversized.add(held)
  }

  /** The message's text, or the reply that refuses it. */
  read(): Result.Result<string, JSONRPCMessage> {
    return this.#oversized
      ? Result.fail(refusalOf(this.#oversized))
      : Result.succeed(new TextDecoder().decode(Buffer.concat(this.#pieces)))
  }
}
