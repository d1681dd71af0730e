/** A project as it would be after some plans, kept in memory over the real one, which it reads only where it must. */
import * as ByteSize from "effect/ByteSize"
import * as Effect from "effect/Effect"
import { type File, FileSystem } from "effect/FileSystem"
import * as Option from "effect/Option"
import { Path } from "effect/Path"
import { type PlatformError, systemError } from "effect/PlatformError"
import type { Present } from "../../commit/schedule.ts"
import { LIMITS } from "../../model/limits.ts"
import { baseName, childOf, parentOf, type TreeChange } from "../../model/plan.ts"
import { sha256 } from "../../workspace/checksum.ts"
import { hasOtherNames } from "../../workspace/locate.ts"
import { isWithin, relativeTo } from "../../workspace/roots.ts"

/** What a plan wrote, if anything. The names of one file share it. */
export interface Content {
  state?: Present
}

export interface Node {
  /** Its path in the real project, unless a plan made it. */
  readonly origin: string | undefined
  content: Content
  info?: File.Info
  children?: Map<string, Node>
}

export interface Overlay {
  readonly top: Node
  /** Every entry of the real project that has been listed, by its real path. */
  readonly real: ReadonlyMap<string, Node>
  /** Runs an Effect that only reads on the files as the overlay shows them. */
  readonly over: <A, E, R>(reading: Effect.Effect<A, E, R>) => Effect.Effect<A, E, Exclude<R, FileSystem>>
  /** Nothing for what is no directory. */
  readonly childrenOf: (node: Node) => Effect.Effect<Map<string, Node> | undefined, PlatformError>
  readonly nodeAt: (path: string) => Effect.Effect<Node | undefined, PlatformError>
  readonly apply: (tree: TreeChange) => Effect.Effect<void, PlatformError>
}

const TYPES = { file: "File", symlink: "SymbolicLink", directory: "Directory" } as const
const DEFAULT_MODES = { default: 0o644, executable: 0o755 }

const infoFor = (state: Present, template: File.Info): File.Info => {
  const mode = (state.kind === "symlink" ? undefined : state.mode) ?? 0o755
  const owner = Option.fromUndefinedOr(state.kind === "file" ? state.owner : undefined)
  return {
    ...template,
    type: TYPES[state.kind],
    mode: typeof mode === "number" ? mode : DEFAULT_MODES[mode],
    size: ByteSize.bytes(BigInt(state.kind === "file" ? state.bytes.length : 0)),
    uid: Option.map(owner, ([user]) => user),
    gid: Option.map(owner, ([, group]) => group)
  }
}

export const makeOverlay = Effect.fnUntraced(function* (
  root: string
): Effect.fn.Return<Overlay, PlatformError, FileSystem | Path> {
  const fs = yield* FileSystem
  const paths = yield* Path
  const rootInfo = yield* fs.stat(root)
  const top: Node = { origin: "", content: {}, info: rootInfo }
  const real = new Map<string, Node>()
  const linkedFiles = new Map<string, Content>()
  const onDisk = ({ origin = "" }: Node): string => paths.join(root, origin)

  const infoOf = Effect.fnUntraced(function* (node: Node) {
    if (node.origin !== undefined && node.info === undefined) {
      node.info = yield* fs.lstat(onDisk(node))
      const { type, size, dev, ino } = node.info
      if (type === "File" && size <= LIMITS.fileBytes && hasOtherNames(node.info)) {
        // Inode numbers repeat on some shared folders, so the bytes must agree too.
        const key = `${dev}:${Option.getOrUndefined(ino)}:${sha256(yield* fs.readFile(onDisk(node)))}`
        node.content = linkedFiles.get(key) ?? node.content
        linkedFiles.set(key, node.content)
      }
    }
    const { state } = node.content
    return state ? infoFor(state, node.info ?? rootInfo) : (node.info ?? rootInfo)
  })

  const childrenOf = Effect.fnUntraced(function* (node: Node) {
    if (node.children || (yield* infoOf(node)).type !== "Directory") return node.children
    const names = node.origin === undefined ? [] : yield* fs.readDirectory(onDisk(node))
    // Another fiber of the same survey may have listed it meanwhile.
    node.children ??= new Map(
      names.map((name) => {
        const origin = childOf(node.origin ?? "", name)
        const child: Node = { origin, content: {} }
        real.set(origin, child)
        return [name, child]
      })
    )
    return node.children
  })

  const nodeAt = Effect.fnUntraced(function* (path: string) {
    let node: Node | undefined = top
    for (const name of path === "" ? [] : path.split("/")) node = node && (yield* childrenOf(node))?.get(name)
    if (node) yield* infoOf(node)
    return node
  })

  const place = Effect.fnUntraced(function* (path: string, node: Node | undefined) {
    const parent = yield* nodeAt(parentOf(path))
    const siblings = parent && (yield* childrenOf(parent))
    if (node) siblings?.set(baseName(path), node)
    else siblings?.delete(baseName(path))
  })

  const apply = Effect.fnUntraced(function* ({ changes, renames }: TreeChange) {
    const outermostFirst = changes.toSorted((a, b) => a.path.length - b.path.length)
    for (const { path, before, after } of outermostFirst) {
      const node = before.kind === after.kind ? yield* nodeAt(path) : undefined
      if (after.kind === "absent") continue
      if (node) node.content.state = after
      else yield* place(path, { origin: undefined, content: { state: after } })
    }
    for (const { path, after } of changes) {
      const other = after.kind === "file" && after.sameAs !== undefined ? yield* nodeAt(after.sameAs) : undefined
      if (other === undefined || after.kind !== "file") continue
      // The new name has no file on the disk to read from.
      other.content.state ??= after
      yield* place(path, { origin: undefined, content: other.content })
    }
    const moving = yield* Effect.forEach(renames, ({ from }) => nodeAt(from))
    // A removed path may lie in a directory that moves, or hold one.
    const removed = changes.flatMap(({ path, after }) => (after.kind === "absent" ? path : []))
    const leaving = [...removed, ...renames.map(({ from }) => from)]
    for (const path of leaving.sort((a, b) => b.length - a.length)) yield* place(path, undefined)
    for (const [index, { to }] of renames.entries()) yield* place(to, moving[index])
  })

  /** A link may lead out of the project, and there the real file system answers. */
  const reading =
    <A>(
      outside: (path: string) => Effect.Effect<A, PlatformError>,
      inside: (node: Node) => Effect.Effect<A, PlatformError> | undefined
    ) =>
    (path: string): Effect.Effect<A, PlatformError> => {
      if (!isWithin(paths, root, path)) return outside(path)
      return Effect.flatMap(nodeAt(relativeTo(paths, root, path)), (node) =>
        node
          ? (inside(node) ?? outside(onDisk(node)))
          : Effect.fail(
              systemError({ _tag: "NotFound", module: "FileSystem", method: "lstat", pathOrDescriptor: path })
            )
      )
    }
  const fileSystem: FileSystem = {
    ...fs,
    lstat: reading(fs.lstat, infoOf),
    readFile: reading(fs.readFile, ({ content: { state } }) =>
      state?.kind === "file" ? Effect.succeed(state.bytes) : undefined
    ),
    readLink: reading(fs.readLink, ({ content: { state } }) =>
      state?.kind === "symlink" ? Effect.succeed(state.target) : undefined
    ),
    readDirectory: reading(fs.readDirectory, (node) =>
      Effect.map(childrenOf(node), (children) => [...(children?.keys() ?? [])])
    )
  }
  return { top, real, over: Effect.provideService(FileSystem, fileSystem), childrenOf, nodeAt, apply }
})
