/** Where in the call something came from. Indices count from 0. */
export interface Origin {
  readonly op: number
  readonly edit?: number
  /** Counted from 1, for what came from a patch. */
  readonly patchLine?: number
}

/** How a message names another part of the call. */
export const describeOrigin = ({ op, edit, patchLine }: Origin): string => {
  if (patchLine !== undefined) return `patch line ${patchLine}`
  return edit === undefined ? `operation ${op + 1}` : `operation ${op + 1}, edit ${edit + 1}`
}
