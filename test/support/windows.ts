// The disk in memory as Node on Windows shows it: drive C:, backslashes, no executable bit, and files that are held open.
import * as NodePath from "@effect/platform-node-shared/NodePath"
import { Effect, FileSystem, Layer } from "effect"
import { StateFolder } from "../../src/commit/state-folder.ts"
import { platformError } from "../../src/node/system-errors.ts"
import { layerWalkingFinder } from "../../src/node/walking-finder.ts"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { Host } from "../../src/workspace/host.ts"

const ONE_PATH =
  "access chmod chown lstat stat makeDirectory open readDirectory readDirectoryEntries readFile remove writeFile"
const posix = (path) => path.replace(/^C:/i, "").replaceAll("\\", "/")
const withWindowsMode = (info) => ({ ...info, mode: info.mode & 0o200 ? 0o666 : 0o444 })

/** A project at C:\project. `fails(method, path)` may give the error code of a call. */
export function windowsProject(tree = {}, fails = (_method, _path): any => undefined, host = {}) {
  const disk = new MemoryDisk(tree)
  const real: any = disk.fileSystem
  const call = (method, path, ...rest): Effect.Effect<any, any> =>
    Effect.suspend(() => {
      const code = fails(method, posix(path))
      if (!code) return real[method](posix(path), ...rest)
      return Effect.fail(platformError(method, Object.assign(new Error(`${code}: held`), { code })))
    })
  const fs = FileSystem.make({
    ...real,
    ...Object.fromEntries(
      ONE_PATH.split(" ").map((method) => [method, (path, ...rest) => call(method, path, ...rest)])
    ),
    lstat: (path) => Effect.map(call("lstat", path), withWindowsMode),
    stat: (path) => Effect.map(call("stat", path), withWindowsMode),
    rename: (from, to) => call("rename", from, posix(to)),
    realPath: (path) => Effect.map(call("realPath", path), (found) => `C:${found.replaceAll("/", "\\")}`)
  })
  const layer = Layer.mergeAll(
    Layer.succeed(Host, {
      roots: ["C:\\project"],
      earlierRoots: [],
      hide: [],
      reserved: ["C:\\state"],
      readOnly: false,
      commands: true,
      protect: [],
      verify: {},
      ...host
    }),
    StateFolder.layerInProcess("C:\\state"),
    Layer.fresh(layerWalkingFinder)
  ).pipe(Layer.provideMerge(Layer.merge(Layer.succeed(FileSystem.FileSystem, fs), NodePath.layerWin32)))
  const run = (effect): Promise<any> =>
    Effect.runPromise(effect.pipe(Effect.provide(layer), Effect.provide(layerMemory(disk))))
  const tool = (name, args = {}) => run(TOOLS[name].run(args))
  return {
    disk,
    run,
    call: tool,
    edit: (...operations) => tool("batch_edit", { operations }),
    files: () => disk.files()
  }
}
