/** Finds the hosts on this machine, and the batches that would set them up. */
import { existsSync, realpathSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import { badArgument, Refusal } from "../model/diagnostic.ts"
import { groupBy } from "../model/group.ts"
import { searchPath } from "../node/search-path.ts"
import type { Operation } from "../operations/all.ts"
import { HOSTS, type Machine } from "./hosts.ts"
import { HOST_NAMES, type HostName } from "./names.ts"
import { operationsFor, valueOf, type Wish } from "./settings.ts"

export interface Batch {
  readonly root: string
  readonly operations: ReadonlyArray<Operation>
}

/** A package manager puts a project's programs on `PATH` for one command, and a host would not find them. */
const isOnPath = (program: string): boolean =>
  searchPath()
    .filter((folder) => !folder.split(sep).includes("node_modules"))
    .some((folder) => ["", ".cmd", ".exe"].some((extension) => existsSync(join(folder, program + extension))))

const machineAt = (root: string): Machine => ({
  root,
  home: homedir(),
  env: process.env,
  editset: isOnPath("editset") ? ["editset"] : [process.execPath, realpathSync(process.argv[1] ?? "")]
})

const nearestFolder = (path: string): string => (existsSync(path) ? path : nearestFolder(dirname(path)))

/** One batch for the project, and one for each other folder. A link, as in a repository of dotfiles, is followed. */
const batchesFor = (project: string, wishes: ReadonlyArray<Wish>): Array<Batch> => {
  const realPathOf = (file: string): string => {
    const existing = nearestFolder(file)
    return join(realpathSync(existing), relative(existing, file))
  }
  const edits = [...groupBy(wishes, ({ file }) => realPathOf(file))].map(([path, own]) => {
    const root = path.startsWith(project + sep) ? project : nearestFolder(dirname(path))
    return { root, operations: operationsFor(path, relative(root, path).replaceAll(sep, "/"), own) }
  })
  return [...groupBy(edits, ({ root }) => root)]
    .map(([root, own]) => ({ root, operations: own.flatMap(({ operations }) => operations) }))
    .filter(({ operations }) => operations.length > 0)
}

const reading = <A>(read: () => A): Effect.Effect<A, Refusal> =>
  Effect.try({
    try: read,
    catch: (error) => (error instanceof Refusal ? error : badArgument(String(error), "Mend it, and try again."))
  })

export const hostsFound = (root: string): Array<HostName> =>
  HOST_NAMES.filter((name) => HOSTS[name].programs.some(isOnPath) || existsSync(HOSTS[name].folder(machineAt(root))))

/** What is still needed to set the hosts up for the project at `root`. */
export const batchesToSetUp = (root: string, names: ReadonlyArray<HostName>): Effect.Effect<Array<Batch>, Refusal> =>
  reading(() =>
    batchesFor(
      root,
      names.flatMap((name) => HOSTS[name].setup(machineAt(root)).wishes)
    )
  )

/** The file that starts editset for a host, if there is one. */
export const serverFileOf = (root: string, name: HostName): Effect.Effect<string | undefined, Refusal> =>
  reading(() => {
    const { server } = HOSTS[name].setup(machineAt(root))
    return valueOf(server) === undefined ? undefined : server.file
  })
