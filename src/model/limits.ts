/** Every limit in one place. Past one, a call is refused by name; below, cost is linear in the input. */
import type { Problem } from "./diagnostic.ts"

export const MIB = 1024 * 1024
const DAY_MS = 24 * 60 * 60 * 1000

// The comment on each limit is its entry in docs/reference.md.
export const LIMITS = {
  /** A file that is edited or deleted; a larger one can still be moved or read by range. */
  fileBytes: 64 * MIB,
  /** A YAML or TOML file whose keys are set; a larger one can still be edited as text. */
  yamlTomlBytes: 16 * MIB,
  /** Values that are parsed to set keys of a JSON file: those that a batch sends, and those around its keys. */
  jsonValues: 200_000,
  /** The same for a YAML or TOML file. */
  yamlTomlValues: 50_000,
  /** Files in a batch. */
  batchFiles: 20_000,
  /** Edits in a batch. */
  batchEdits: 200_000,
  /** Bytes in a batch. */
  batchBytes: 512 * MIB,
  /** An MCP request. */
  requestBytes: 16 * MIB,
  /** Characters in a reply. */
  replyChars: 30_000,
  /** Characters in a refusal. */
  refusalChars: 10_000,
  /** Waiting for the lock. */
  lockWaitMs: 30_000,
  /** Parsing a file, or each MiB of small ones. */
  parserMs: 10_000,
  /** A search. */
  searchMs: 30_000,
  /** One linter. */
  linterMs: 30_000,
  /** A verify command. */
  verifyMs: 600_000,
  /** Checkpoints kept for a root. */
  checkpointsPerRoot: 500,
  /** Age of a checkpoint. */
  checkpointAgeMs: 30 * DAY_MS,
  /** All checkpoints together. */
  historyBytes: 2048 * MIB,
  /** Age of a draft. */
  draftAgeMs: DAY_MS
}

/** An edit's result is past `fileBytes`. */
export const TOO_LARGE: Problem = {
  code: "LIMIT_EXCEEDED",
  message: `The file would be past the limit of ${LIMITS.fileBytes / MIB} MiB for a file that is edited.`,
  hint: "Write less to it."
}

/** File calls in flight at once. More gains nothing on Node's thread pool. */
export const IO_CONCURRENCY = 16
