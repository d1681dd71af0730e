/** POSIX's calls on names, over `Inodes`. They throw as Node's do. Permissions are not checked, as for root. */
import type { DirectoryNode, FileNode, Inode, Inodes } from "./inodes.ts"

const REASONS = {
  ENOENT: "no such file or directory",
  EEXIST: "file already exists",
  ENOTDIR: "not a directory",
  EISDIR: "illegal operation on a directory",
  ENOTEMPTY: "directory not empty",
  ELOOP: "too many symbolic links encountered",
  EINVAL: "invalid argument",
  ENOSYS: "function not implemented",
  EIO: "i/o error"
}

export class Errno extends Error {
  readonly code: keyof typeof REASONS

  constructor(code: keyof typeof REASONS) {
    super(`${code}: ${REASONS[code]}`)
    this.code = code
  }
}

interface Place {
  readonly directory: DirectoryNode
  readonly name: string
  readonly inode: Inode | undefined
  /** With no link on the way. */
  readonly path: string
}

const UMASK = 0o022
const MAX_LINKS = 40

export class SystemCalls {
  readonly inodes: Inodes

  constructor(inodes: Inodes) {
    this.inodes = inodes
  }

  /** Where a path leads. Only its last name may be missing. */
  resolve(path: string, follow: boolean): Place {
    const { root } = this.inodes
    const top: Place = { directory: root, name: "", inode: root, path: "" }
    const trail: Array<Place> = []
    const todo = path.split("/").reverse()
    let links = 0
    for (let name = todo.pop(); name !== undefined; name = todo.pop()) {
      if (name === "" || name === ".") continue
      const { inode: directory, path: parent } = trail.at(-1) ?? top
      if (directory?.type !== "Directory") throw new Errno(directory ? "ENOTDIR" : "ENOENT")
      const inode = directory.entries.get(name)
      if (name === "..") trail.pop()
      else if (inode?.type !== "SymbolicLink" || (!follow && todo.length === 0)) {
        trail.push({ directory, name, inode, path: `${parent}/${name}` })
      } else {
        if (++links > MAX_LINKS) throw new Errno("ELOOP")
        if (inode.target.startsWith("/")) trail.length = 0
        todo.push(...inode.target.split("/").reverse())
      }
    }
    return trail.at(-1) ?? { ...top, path: "/" }
  }

  find(path: string, follow: boolean = true): Place & { readonly inode: Inode } {
    const { inode, ...place } = this.resolve(path, follow)
    if (inode === undefined) throw new Errno("ENOENT")
    return { ...place, inode }
  }

  add(path: string, inode: Inode): void {
    const { directory, name, inode: present } = this.resolve(path, false)
    if (present) throw new Errno("EEXIST")
    this.inodes.change([directory, name, inode])
  }

  list(path: string): Array<[string, Inode]> {
    const { inode } = this.find(path)
    if (inode.type !== "Directory") throw new Errno("ENOTDIR")
    return [...inode.entries]
  }

  /** All that is below a directory, by path from it. */
  listAll(path: string): Array<[string, Inode]> {
    return this.list(path).flatMap(([name, inode]): Array<[string, Inode]> => {
      const inner = inode.type === "Directory" ? this.listAll(`${path}/${name}`) : []
      return [[name, inode], ...inner.map(([below, node]): [string, Inode] => [`${name}/${below}`, node])]
    })
  }

  open(path: string, flag: string, mode: number = 0o666, follow: boolean = true): FileNode | DirectoryNode {
    const { directory, name, inode } = this.resolve(path, follow && !flag.includes("x"))
    if (inode && flag.includes("x")) throw new Errno("EEXIST")
    if (inode?.type === "SymbolicLink") throw new Errno("ELOOP")
    if (inode?.type === "Directory" && flag !== "r") throw new Errno("EISDIR")
    if (inode?.type === "File" && flag.startsWith("w")) inode.bytes = new Uint8Array()
    if (inode) return inode
    if (flag.startsWith("r")) throw new Errno("ENOENT")
    const made = this.inodes.file(mode & ~UMASK)
    this.inodes.change([directory, name, made])
    return made
  }

  makeDirectory(path: string, recursive: boolean, mode: number = 0o777): void {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")))
    if (recursive && parent !== "") this.makeDirectory(parent, true, mode)
    if (!recursive || this.resolve(path, true).inode?.type !== "Directory")
      this.add(path, this.inodes.directory(mode & ~UMASK))
  }

  remove(path: string, recursive: boolean): void {
    const { directory, name, inode } = this.find(path, false)
    if (inode.type === "Directory" && inode.entries.size > 0 && !recursive) throw new Errno("ENOTEMPTY")
    this.inodes.change([directory, name, undefined])
  }

  rename(oldPath: string, newPath: string): void {
    const from = this.find(oldPath, false)
    const to = this.resolve(newPath, false)
    if (from.inode === to.inode) return
    if (to.path.startsWith(`${from.path}/`)) throw new Errno("EINVAL")
    if (to.inode?.type === "Directory" && from.inode.type !== "Directory") throw new Errno("EISDIR")
    if (to.inode && to.inode.type !== "Directory" && from.inode.type === "Directory") throw new Errno("ENOTDIR")
    if (to.inode?.type === "Directory" && to.inode.entries.size > 0) throw new Errno("ENOTEMPTY")
    this.inodes.change([from.directory, from.name, undefined], [to.directory, to.name, from.inode])
  }
}
