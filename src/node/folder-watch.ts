/**
 * Watches folders by inotify, where that misses nothing: Linux queues an event before the write returns, so all changes
 * to a local disk are known once the queue is read. Other systems send events late, and network disks send none.
 */
import { statfsSync, watch } from "node:fs"
import { setImmediate } from "node:timers/promises"
import { attempt, readAt } from "./disk.ts"

/** The types that `statfs` gives for ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs. */
const LOCAL_TYPES = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630
])

/** The user's editor and development server need watches too. */
const SHARE_OF_WATCHES = 0.1

const limitOf = (name: string): number => Number(readAt(`/proc/sys/fs/inotify/${name}`) ?? 0)

const isLocalByDevice = new Map<number, boolean>()
let freeWatches = 0
let queueLength = Infinity
let queued = 0

/**
 * Only a process that watches nothing else may call this, since all its watches share one queue, and Node does not
 * report an overflow. Bun reads the queue in another thread, which cannot be waited for.
 */
export const allowWatching = (): void => {
  if (process.platform !== "linux" || process.versions["bun"]) return
  freeWatches = Math.floor(limitOf("max_user_watches") * SHARE_OF_WATCHES)
  queueLength = limitOf("max_queued_events")
}

/** Reports each change to a folder or to a file directly in it, and gives the function that ends this. Nothing if it cannot. */
export const watchFolder = (path: string, device: number, onChange: () => void): (() => void) | undefined => {
  if (freeWatches <= 0) return undefined
  const isLocal = isLocalByDevice.get(device) ?? LOCAL_TYPES.has(attempt(() => statfsSync(path).type) ?? 0)
  isLocalByDevice.set(device, isLocal)
  const onEvent = (): void => {
    queued++
    onChange()
  }
  const watcher = isLocal ? attempt(() => watch(path, { persistent: false }, onEvent).on("error", onEvent)) : undefined
  if (watcher === undefined) return undefined
  freeWatches--
  return () => {
    watcher.close()
    freeWatches++
    // The end of a watch is an event too.
    queued++
  }
}

/** Waits until every change so far has been reported. Gives false if the queue may have overflowed since the last call. */
export const deliverEvents = async (): Promise<boolean> => {
  // The event loop polls once between two turns.
  await setImmediate()
  await setImmediate()
  const isWhole = queued < queueLength / 2
  queued = 0
  return isWhole
}
