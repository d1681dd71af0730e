/** The ids on a git diff's `index` line, which say exactly which text the diff was made from and which it gives. */
import { createHash } from "node:crypto"
import { BOM } from "../text/encoding/codec.ts"

/** Whether `id` starts git's id of `text`, saved as UTF-8 with or without a BOM. */
export const isBlob = (text: string, id: string): boolean =>
  [text, BOM + text].some((saved) => {
    const bytes = new TextEncoder().encode(saved)
    return ["sha1", "sha256"].some((algorithm) =>
      createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex").startsWith(id)
    )
  })
