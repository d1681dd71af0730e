/** The head and tail of a text of any length, in bounded memory. */
import { sliceWhole } from "./clip.ts"

export class Excerpt {
  readonly #max: number
  #head = ""
  #tail = ""
  #length = 0

  /** `max` is the most that `within` will be asked for. */
  constructor(max: number) {
    this.#max = max
  }

  get length(): number {
    return this.#length
  }

  add(text: string): void {
    if (this.#head.length < this.#max) this.#head += text
    this.#tail += text
    if (this.#tail.length > 2 * this.#max) this.#tail = this.#tail.slice(-this.#max)
    this.#length += text.length
  }

  /** At most `max` characters. The tail gets more of them, since a command's result comes last. */
  within(max: number): string {
    if (this.#length <= max) return this.#head
    const gap = (count: number): string => `\n… ${count} characters left out …\n`
    const room = max - gap(this.#length).length
    if (room <= 0) return sliceWhole(this.#tail, this.#tail.length - max)
    const head = sliceWhole(this.#head, 0, Math.floor(room / 3))
    const tail = sliceWhole(this.#tail, this.#tail.length - (room - head.length))
    return head + gap(this.#length - head.length - tail.length) + tail
  }
}
