/** Every limit in one place. Past one, a call is refused by name; below, cost is linear in the input. */

export const MIB = 1024 * 1024
const DAY_MS = 24 * 60 * 60 * 1000

export const LIMITS = {
  fileBytes: 64 * MIB,
  batchFiles: 20_000,
  batchEdits: 200_000,
  batchBytes: 512 * MIB,
  requestBytes: 16 * MIB,
  replyChars: 30_000,
  refusalChars: 10_000,
  lockWaitMs: 30_000,
  parserMs: 10_000,
  searchMs: 30_000,
  linterMs: 30_000,
  verifyMs: 600_000,
  checkpointsPerRoot: 500,
  checkpointAgeMs: 30 * DAY_MS,
  historyBytes: 2048 * MIB,
  draftAgeMs: DAY_MS
}

/** File calls in flight at once. More gains nothing on Node's thread pool. */
export const IO_CONCURRENCY = 16
