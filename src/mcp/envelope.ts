/** Finds the id and method of a JSON-RPC message that cannot be held in memory, by keeping only its top level. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

const TopLevel = Schema.Struct({
  id: Schema.optionalKey(Schema.Union([Schema.String, Schema.Int])),
  method: Schema.optionalKey(Schema.Unknown)
})
const decodeTopLevel = Schema.decodeUnknownOption(Schema.fromJsonString(TopLevel))

const MAX_KEPT = 4096
const QUOTE = 0x22
const BACKSLASH = 0x5c
const OPENING_BRACKETS = [0x5b, 0x7b]
const CLOSING_BRACKETS = [0x5d, 0x7d]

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
      else if (OPENING_BRACKETS.includes(byte)) this.#depth++
      else if (CLOSING_BRACKETS.includes(byte)) this.#depth--
      if (Math.min(outer, this.#depth) <= 1 && this.#kept.length < MAX_KEPT) this.#kept.push(byte)
    }
    return this
  }

  read(): typeof TopLevel.Type {
    return Option.getOrElse(decodeTopLevel(Buffer.from(this.#kept).toString()), () => ({}))
  }
}
