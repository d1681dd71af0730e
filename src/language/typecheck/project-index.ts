/** What is remembered of one language in one project: its imports, and the errors last found in each file. */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import { Path } from "effect/Path"
import * as Result from "effect/Result"
import type { Refusal } from "../../model/diagnostic.ts"
import { IO_CONCURRENCY } from "../../model/limits.ts"
import { decodeText } from "../../text/encoding/codec.ts"
import { Finder } from "../../workspace/finder.ts"
import type { Host } from "../../workspace/host.ts"
import { foldersAbove, join } from "../imports/paths.ts"
import type { ServerDiagnostic, Session } from "../server.ts"
import { GLOBAL, type Linker, linkerFor, type Links } from "./links.ts"

export interface FileErrors {
  /** It is kept only for a file that has errors. */
  readonly text: string
  readonly errors: ReadonlyArray<ServerDiagnostic>
}

/** A session, with what is remembered of its project. */
export interface Checker {
  readonly root: string
  readonly language: string
  readonly session: Session
  readonly index: ProjectIndex
}

interface Entry extends Links {
  readonly stamp: string | undefined
  readonly hash: string
  /** The revision in which its text last changed. */
  readonly revision: number
}

/** A file that cannot be read counts as empty, as it does to the server. */
export const readText = Effect.fnUntraced(function* (
  root: string,
  file: string
): Effect.fn.Return<string, never, FileSystem | Path> {
  const reading = (yield* FileSystem).readFile((yield* Path).join(root, file))
  const bytes = yield* Effect.catch(reading, (error) => Effect.as(Effect.logDebug(error), new Uint8Array()))
  return Result.getOrUndefined(decodeText(bytes))?.text ?? new TextDecoder().decode(bytes)
})

/** It is used only inside a session, and so by one check at a time. */
export class ProjectIndex {
  readonly root: string
  readonly linker: Linker
  /** The errors that still hold, because nothing that their file depends on has changed. */
  readonly known = new Map<string, FileErrors>()
  revision = 0
  readonly #isSource: (file: string) => boolean
  /** A deleted file keeps an entry without a stamp, so that its deletion is known as a change. */
  readonly #entries = new Map<string, Entry>()
  #listing: Session["listing"] = { files: new Map(), packages: "" }
  /** The files that no ignore rule hides. */
  #selected = new Set<string>()
  #resolver: ReturnType<Linker["resolver"]>
  #importers: Map<string, Array<string>> | undefined

  constructor(root: string, language: string, languageOf: (file: string) => string | undefined) {
    this.root = root
    this.linker = linkerFor(language)
    this.#isSource = (file) => languageOf(file) === language
    this.#resolver = this.linker.resolver(new Map())
  }

  /** Without those that git ignores. */
  get files(): Array<string> {
    return [...this.#entries.keys()].filter((file) => this.has(file) && this.#selected.has(file))
  }

  has(file: string): boolean {
    return this.#entries.get(file)?.stamp !== undefined
  }

  isIgnored(file: string): boolean {
    return !this.#selected.has(file)
  }

  changedSince(revision: number): Array<string> {
    return [...this.#entries].filter(([, entry]) => entry.revision > revision).map(([file]) => file)
  }

  /** Whether a file has, or had, this key. */
  provides(key: string): boolean {
    return [...this.#entries.keys()].some((file) => this.#resolver.keysOf(file).includes(key))
  }

  /** The files that import a package or module under just this name. */
  filesImporting(name: string): Array<string> {
    return [...this.#entries].filter(([, { imports }]) => imports.includes(name)).map(([file]) => file)
  }

  #importersOf(key: string): ReadonlyArray<string> {
    if (key === GLOBAL) return this.files
    if (this.#importers === undefined) {
      const importers = new Map<string, Array<string>>()
      for (const [file, { imports }] of this.#entries) {
        for (const imported of imports.flatMap(this.#resolver.expand)) {
          if (!importers.get(imported)?.push(file)) importers.set(imported, [file])
        }
      }
      this.#importers = importers
    }
    return this.#importers.get(key) ?? []
  }

  /** `files`, which need not exist, and all that depend on them however indirectly. The nearest come first. */
  withDependants(files: Iterable<string>): Set<string> {
    const found = new Set(files)
    const followed = new Set<string>()
    for (const file of found) {
      for (const key of [...this.#resolver.keysOf(file), ...(this.#entries.get(file)?.isGlobal ? [GLOBAL] : [])]) {
        if (followed.has(key)) continue
        followed.add(key)
        for (const importer of this.#importersOf(key)) found.add(importer)
      }
    }
    return found
  }

  /** The Vue, Svelte and Astro files that import one of `files`. */
  componentsImporting(files: Iterable<string>): Effect.Effect<Array<string>, never, FileSystem | Path> {
    const components = [...this.#selected].filter((file) => this.linker.isComponent?.(file) && !this.#isSource(file))
    const keys = new Set(components.length > 0 ? [...files].flatMap(this.#resolver.keysOf) : [])
    const imports = (file: string) =>
      Effect.map(readText(this.root, file), (text) =>
        this.linker
          .linksOf(file, text)
          .imports.flatMap(this.#resolver.expand)
          .some((key) => keys.has(key))
      )
    return Effect.filter(keys.size > 0 ? components : [], imports, { concurrency: IO_CONCURRENCY })
  }

  #record(file: string, stamp: string | undefined, text: string): void {
    const earlier = this.#entries.get(file)
    const hash = stamp === undefined ? "" : createHash("sha1").update(text).digest("base64")
    if (earlier?.hash === hash) return void this.#entries.set(file, { ...earlier, stamp })
    const links = this.linker.linksOf(file, text)
    if (earlier?.isGlobal) this.known.clear()
    if (earlier?.imports.join() !== links.imports.join()) this.#importers = undefined
    // An ignored file is first read when something imports it, which is no change to that file.
    const isUnchanged = earlier === undefined && stamp === this.#listing.files.get(file)
    this.#entries.set(file, { ...links, stamp, hash, revision: isUnchanged ? 0 : this.revision })
  }

  /** The ignored files that are not indexed yet, but are part of the program: generated code, as a rule. */
  #ignoredButUsed({ files }: Session["listing"]): Array<string> {
    const isImported = (file: string): boolean =>
      this.#resolver.keysOf(file).some((key) => key !== GLOBAL && this.#importersOf(key).length > 0)
    // A configuration can take TypeScript in without an import. One that is ignored itself is another project's.
    const isTakenIn = (file: string): boolean => {
      if (!/\.(?:[cm]?ts|tsx)$/.test(file)) return false
      const configuration = foldersAbove(file)
        .map((folder) => join(folder, "tsconfig.json"))
        .find((one) => files.has(one))
      return /\.d\.[cm]?ts$/.test(file) || this.#selected.has(configuration ?? "")
    }
    return [...files.keys()].filter(
      (file) => !this.#entries.has(file) && this.#isSource(file) && (isTakenIn(file) || isImported(file))
    )
  }

  /** Catches up with the disk as the server sees it. An interruption keeps what has been read so far. */
  refresh(listing: Session["listing"]): Effect.Effect<void, Refusal, FileSystem | Path | Finder | Host> {
    return Effect.gen({ self: this }, function* () {
      const earlier = this.#listing
      const names = [...new Set([...earlier.files.keys(), ...listing.files.keys()])]
      const changed = names.filter((file) => earlier.files.get(file) !== listing.files.get(file))
      if (changed.some((file) => !earlier.files.has(file))) {
        this.#selected = new Set(yield* (yield* Finder).files(this.root, { include: [] }))
      }
      const isIndexed = (file: string): boolean =>
        this.#entries.has(file) || (this.#isSource(file) && this.#selected.has(file))
      if (listing.packages !== earlier.packages || !changed.every(isIndexed)) this.known.clear()
      if (changed.some(this.linker.isManifest)) {
        const manifests = [...this.#selected].filter((file) => this.linker.isManifest(file) && listing.files.has(file))
        const texts = yield* Effect.forEach(manifests, (file) =>
          Effect.map(readText(this.root, file), (text) => [file, text] as const)
        )
        this.#resolver = this.linker.resolver(new Map(texts))
        this.#importers = undefined
      }

      const revision = this.revision++
      const stale = [...new Set([...names, ...this.#entries.keys()])].filter(
        (file) => isIndexed(file) && this.#entries.get(file)?.stamp !== listing.files.get(file)
      )
      const read = (file: string) => {
        const stamp = listing.files.get(file)
        const reading = stamp === undefined ? Effect.succeed("") : readText(this.root, file)
        return Effect.map(reading, (text) => this.#record(file, stamp, text))
      }
      const forget = Effect.sync(() => {
        if (this.known.size === 0) return
        for (const file of this.withDependants(this.changedSince(revision))) this.known.delete(file)
      })
      const readAll = Effect.gen({ self: this }, function* () {
        let unread = stale
        do {
          yield* Effect.forEach(unread, read, { concurrency: IO_CONCURRENCY, discard: true })
          unread = changed.length > 0 ? this.#ignoredButUsed(listing) : []
        } while (unread.length > 0)
      })
      yield* Effect.ensuring(readAll, forget)
      this.#listing = listing
    })
  }
}
