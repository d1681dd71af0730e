/** Finds the id and method of a JSON-RPC message that cannot be held in memory, by keeping only its top level. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

const Top = Schema.Struct({
  id: Schema.optionalKey(Schema.Union([Schema.String, Schema.Int])),
  method: Schema.optionalKey(Schema.String)
})
const decodeTop = Schema.decodeUnknownOption(Schema.fromJsonString(Top))

const MAX_KEPT = 4096
const [QUOTE, BACKSLASH, OPENS, CLOSES] = [0x22, 0x5c, [0x5b, 0x7b], [0x5d, 0x7d]]

export class Envelope {
  readonly #kept: Array<number> = []
  #depth = 0
  #inString = false
  #escaped = false

  add(bytes: Uint8Array): this {
    for (const byte of bytes) {
      const outer = this.#depth
      if (this.#escaped) this.#escaped = false
      else if (byte === QUOTE) this.#inString = !this.#inString
      else if (this.#inString) this.#escaped = byte === BACKSLASH
      else if (OPENS.includes(byte)) this.#depth++
      else if (CLOSES.includes(byte)) this.#depth--
      if (Math.min(outer, this.#depth) <= 1 && this.#kept.length < MAX_KEPT) this.#kept.push(byte)
    }
    return this
  }

  read(): typeof Top.Type {
    return Option.getOrElse(decodeTop(Buffer.from(this.#kept).toString()), () => ({}))
  }
}
