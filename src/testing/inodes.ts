/** Inodes in memory, each as programs see it and as it would survive a power cut. */

interface Common {
  readonly ino: number
  mode: number
}

export interface FileNode extends Common {
  readonly type: "File"
  bytes: Uint8Array
  synced: { readonly bytes: Uint8Array; readonly mode: number }
}

export interface DirectoryNode extends Common {
  readonly type: "Directory"
  entries: Map<string, Inode>
  readonly synced: Map<string, Inode>
}

export type Inode = FileNode | DirectoryNode | (Common & { readonly type: "SymbolicLink"; readonly target: string })

/** A name in a directory, and what it is to hold. */
export type Entry = readonly [directory: DirectoryNode, name: string, inode: Inode | undefined]

/** The bytes that reach the disk together or not at all. */
export const BLOCK = 512

const put = (entries: Map<string, Inode>, name: string, inode: Inode | undefined): void => {
  if (inode) entries.set(name, inode)
  else entries.delete(name)
}

export class Inodes {
  readonly root: DirectoryNode
  #count = 0
  /** Changes to directories that are not yet durable, oldest first. The entries of one land together or not at all. */
  #pending: Array<ReadonlyArray<Entry>> = []

  constructor() {
    this.root = this.directory(0o755)
  }

  directory(mode: number): DirectoryNode {
    return { type: "Directory", ino: ++this.#count, mode, entries: new Map(), synced: new Map() }
  }

  file(mode: number): FileNode {
    const bytes = new Uint8Array()
    return { type: "File", ino: ++this.#count, mode, bytes, synced: { bytes, mode } }
  }

  symlink(target: string): Inode {
    return { type: "SymbolicLink", ino: ++this.#count, mode: 0o777, target }
  }

  change(...entries: ReadonlyArray<Entry>): void {
    for (const [directory, name, inode] of entries) put(directory.entries, name, inode)
    this.#pending.push(entries)
  }

  sync(inode: Inode): void {
    if (inode.type === "File") inode.synced = { bytes: inode.bytes, mode: inode.mode }
    else this.#settle((entries) => entries.some(([directory]) => directory === inode))
  }

  /** `survives` is asked about each write that was not synced: each change to a directory, each size, each block. */
  powerCut(survives: () => boolean): void {
    this.#settle(survives)
    this.#pending = []
    const seen = new Set<Inode>([this.root])
    for (const inode of seen) {
      if (inode.type === "Directory") {
        inode.entries = new Map(inode.synced)
        for (const child of inode.entries.values()) seen.add(child)
      }
      if (inode.type !== "File") continue
      const { bytes: old, mode } = inode.synced
      if (inode.mode !== mode && !survives()) inode.mode = mode
      if (inode.bytes !== old) {
        const kept = new Uint8Array(survives() ? inode.bytes.length : old.length)
        kept.set(old.subarray(0, kept.length))
        for (let at = 0; at < kept.length; at += BLOCK) {
          if (survives()) kept.set(inode.bytes.subarray(at, Math.min(at + BLOCK, kept.length)), at)
        }
        inode.bytes = kept
      }
      this.sync(inode)
    }
  }

  /** Makes the chosen changes durable, and with them the earlier changes to the same names. */
  #settle(chosen: (entries: ReadonlyArray<Entry>) => boolean): void {
    const needed = new Set<string>()
    const slots = (entries: ReadonlyArray<Entry>): Array<string> => entries.map(([{ ino }, name]) => `${ino}/${name}`)
    const landing = new Set(
      this.#pending.toReversed().filter((entries) => {
        const lands = chosen(entries) || slots(entries).some((slot) => needed.has(slot))
        if (lands) for (const slot of slots(entries)) needed.add(slot)
        return lands
      })
    )
    for (const [directory, name, inode] of [...landing].reverse().flat()) put(directory.synced, name, inode)
    this.#pending = this.#pending.filter((entries) => !landing.has(entries))
  }
}
