/** A `MemoryDisk` holds one project and its state folder in memory. It outlives the Layers on it, as a disk outlives a process. */
import type { FileSystem } from "effect/FileSystem"
import { Inodes } from "./inodes.ts"
import { memoryFileSystem } from "./memory-file-system.ts"
import { SystemCalls } from "./system-calls.ts"

export type TreeEntry =
  | string
  | Uint8Array
  | { readonly text: string; readonly mode: number }
  | { readonly symlink: string }
  /** The path, from the root, of an earlier entry. */
  | { readonly hardlink: string }
  | { readonly directory: true }

/** Entries by path from the root. Parents are made. */
export type Tree = Readonly<Record<string, TreeEntry>>

/** A file system in memory, for `layerMemory`. */
export class MemoryDisk {
  /** The project's directory. */
  readonly root: string = "/project"
  readonly fileSystem: FileSystem
  readonly #calls = new SystemCalls(new Inodes())

  constructor(tree: Tree = {}) {
    this.fileSystem = memoryFileSystem(this.#calls)
    this.#calls.makeDirectory(this.root, false)
    this.write(tree)
    this.powerCut(() => true)
  }

  /** Writes entries as another program would, without syncing them. */
  write(tree: Tree): void {
    const calls = this.#calls
    for (const [name, entry] of Object.entries(tree)) {
      const path = `${this.root}/${name}`
      const given = typeof entry === "string" || entry instanceof Uint8Array ? { text: entry, mode: undefined } : entry
      calls.makeDirectory("directory" in given ? path : path.slice(0, path.lastIndexOf("/")), true)
      if ("symlink" in given) calls.add(path, calls.inodes.symlink(given.symlink))
      if ("hardlink" in given) calls.add(path, calls.find(`${this.root}/${given.hardlink}`).inode)
      if (!("text" in given)) continue
      const file = calls.open(path, "w")
      Object.assign(file, { bytes: new Uint8Array(Buffer.from(given.text)), mode: given.mode ?? file.mode })
    }
  }

  /** The text of every regular file of the project, as UTF-8, by path. */
  files(): Record<string, string> {
    const found = this.#calls
      .listAll(this.root)
      .flatMap(([path, inode]) => (inode.type === "File" ? [[path, Buffer.from(inode.bytes).toString()] as const] : []))
    return Object.fromEntries(found)
  }

  /** Everything below a directory in comparable form: bytes, modes, links and directories. */
  snapshot(directory: string = this.root): Record<string, string> {
    const described = this.#calls.listAll(directory).map(([path, inode]) => {
      const content =
        inode.type === "File"
          ? Buffer.from(inode.bytes).toString("latin1")
          : inode.type === "Directory"
            ? ""
            : inode.target
      return [path, `${inode.type} ${inode.mode.toString(8)} ${content}`] as const
    })
    return Object.fromEntries(described)
  }

  /** Loses what was not synced. `survives` is asked about each such write: a name, a file's size or mode, a 512-byte block. */
  powerCut(survives: () => boolean = () => false): void {
    this.#calls.inodes.powerCut(survives)
  }
}
