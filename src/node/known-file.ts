/** One file of a project between calls: its version, its text, and what a search needs to pass it over. */
import { createHash } from "node:crypto"
import type { Stats } from "node:fs"
import type { Version } from "../code/project.ts"
import { Recent } from "../model/recent.ts"
import { bytesAt, isRecent, isSame, readAt, statOf } from "./disk.ts"
import type { Folder } from "./folders.ts"
import { sniff } from "./sniff.ts"
import { type Signature, signatureOf } from "./text-signature.ts"

/** One refactoring reads the same files many times, so the latest texts are kept. */
const MAX_KEPT_CHARS = 16_000_000

const texts = new Recent<Version, string>(MAX_KEPT_CHARS)

const versionAt = (path: string, info?: Stats): Version => {
  const read = (): string | undefined => {
    const kept = texts.get(version)
    const text = kept ?? readAt(path)
    if (kept === undefined && text !== undefined) texts.keep(version, text, text.length)
    return text
  }
  const version = { read, inode: info && info.nlink > 1 ? `${info.dev} ${info.ino}` : undefined }
  return version
}

const hashAt = (path: string): string =>
  createHash("sha1")
    .update(bytesAt(path) ?? "")
    .digest("base64")

/** Below this size a binary is read as fast as it is recognised. */
const SMALL_BYTES = 64 * 1024

export class KnownFile {
  /** Whether a compiler reads it. Any other file keeps its `version` when it changes, and is looked at only when needed. */
  readonly #matters: boolean
  /** The folder that holds it, as of the latest pass. */
  folder: Folder
  readonly #path: string
  readonly #lasting: Version = { read: () => this.#current().read() }
  #content: Version | undefined
  #revision = 0
  #info: Stats | undefined
  /** Of the content, if that was seen too soon after a change for its stamp to be trusted. */
  #hash: string | undefined
  /** Null for a file that is no text. */
  #signature: Signature | null | undefined

  constructor(path: string, folder: Folder, matters: boolean) {
    this.#path = path
    this.folder = folder
    this.#matters = matters
  }

  get version(): Version {
    return this.#matters ? this.#current() : this.#lasting
  }

  #current(): Version {
    const { revision } = this.folder
    // A file with several names may be written through one in another folder.
    if (this.#content && this.#revision === revision && this.#content.inode === undefined) return this.#content
    this.#revision = revision
    const info = statOf(this.#path)
    const isUnsettled = info !== undefined && isRecent(info)
    const hash = isUnsettled || this.#hash !== undefined ? hashAt(this.#path) : undefined
    if (this.#content === undefined || !isSame(info, this.#info) || hash !== this.#hash) {
      this.#content = versionAt(this.#path, info)
      this.#signature = undefined
    }
    this.#info = info
    this.#hash = isUnsettled ? hash : undefined
    return this.#content
  }

  /** Whether its text holds one of some words, each with its `probeFor`. */
  holds(words: ReadonlyArray<readonly [string, (bits: Signature) => boolean]>): boolean {
    const content = this.#current()
    if (this.#signature === undefined) {
      const isText = (this.#info?.size ?? 0) < SMALL_BYTES || sniff(this.#path) === "text"
      const text = isText ? (texts.get(content) ?? readAt(this.#path)) : undefined
      this.#signature = text === undefined ? null : signatureOf(text)
    }
    const signature = this.#signature
    return signature !== null && words.some(([word, mayHold]) => mayHold(signature) && content.read()?.includes(word))
  }
}
