/** New text for a whole file, stored as the file that it replaces was. */
import * as Effect from "effect/Effect"
import type { FileSystem } from "effect/FileSystem"
import type { Path } from "effect/Path"
import type { Refusal } from "../model/diagnostic.ts"
import { charsetOf, withoutBom } from "../text/encoding/codec.ts"
import { endingOf, withEnding } from "../text/lines.ts"
import { orRefuse, type TextEntry, type Tree } from "./tree.ts"

/** What is in the way is the planner's to report. A binary file leaves nothing to keep. */
const NOTHING_TO_KEEP = new Set(["BINARY_FILE", "NOT_A_FILE", "FILE_NOT_FOUND"])

/** With `overwrite`, the text takes the encoding, BOM and uniform CRLF of a file that is there. */
export const textToWrite = Effect.fnUntraced(function* (
  tree: Tree,
  file: string,
  content: string,
  { overwrite, encoding }: { readonly overwrite?: boolean | undefined; readonly encoding?: string | undefined }
): Effect.fn.Return<TextEntry, Refusal, FileSystem | Path> {
  const old = overwrite
    ? yield* Effect.catchIf(
        tree.text(file, { encoding, orEmpty: true }),
        ({ code }) => NOTHING_TO_KEEP.has(code),
        () => Effect.undefined
      )
    : undefined
  const charset = old?.charset ?? (yield* orRefuse(charsetOf(new Uint8Array(), encoding)))
  const text = charset.bom ? withoutBom(content) : content
  return { kind: "text", text: old && endingOf(old.lines.text) === "\r\n" ? withEnding(text, "\r\n") : text, charset }
})
