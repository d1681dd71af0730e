/** A document with some spans replaced, to be shown to a server, and the way between its offsets and the original's. */
import { type Span, sortSpans } from "../text/splice.ts"
import { Document } from "./document.ts"

export class EditedDocument extends Document {
  readonly #spans: ReadonlyArray<Span>

  /** The spans do not overlap. */
  constructor({ file, text }: Document, spans: ReadonlyArray<Span>) {
    const sorted = sortSpans(spans)
    const parts = sorted.map((span, at) => text.slice(sorted[at - 1]?.end ?? 0, span.start) + span.text)
    super(file, parts.join("") + text.slice(sorted.at(-1)?.end ?? 0))
    this.#spans = sorted
  }

  /** Where an offset of the original is now. The start of a span becomes the start of its text. */
  forward(offset: number): number {
    let shift = 0
    for (const { start, end, text } of this.#spans) {
      if (start >= offset) break
      shift += text.length - (end - start)
    }
    return offset + shift
  }

  /** Where an offset was in the original. One inside the text of a span is at that span's start. */
  back(offset: number): number {
    let shift = 0
    for (const { start, end, text } of this.#spans) {
      if (offset < start + shift) break
      if (offset < start + shift + text.length) return start
      shift += text.length - (end - start)
    }
    return offset - shift
  }
}
