/** The files that this process has written, by any call and under any root. Lint runs none of them. */

export interface Write {
  /** For a `package.json`, its bytes before this process first changed it, since most of its keys configure no linter. */
  readonly original: Uint8Array | undefined
}

const writes = new Map<string, Write>()
let count = 0

/** By absolute path, with a new value for each write. A folder is here only if it was moved, and stands for all it holds. */
export const written: ReadonlyMap<string, Write> = writes

export const recordWrite = (path: string, before?: Uint8Array): void => {
  const first = writes.get(path) ?? { original: path.endsWith("package.json") ? before : undefined }
  writes.set(path, { original: first.original })
  count++
}

/** Grows with every write. */
export const writeCount = (): number => count
