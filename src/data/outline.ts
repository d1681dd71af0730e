/** An outline says where each member of a valid data file starts. It is reported in one pass, with no tree in memory. */
import type { Range } from "../text/offsets.ts"

/** The names that lead to a member from the one around it. An index is a number. Only TOML has more than one. */
export type MemberPath = ReadonlyArray<string | number>

export interface OutlineReader {
  readonly openDocument: (start: number) => void
  /**
   * A member starts, inside the last one that is open. The text from one sibling's start to another's can be cut out,
   * and the file stays valid. The function that is returned keeps this member from being cut, and `needs`
   * holds those of the earlier siblings that it cannot do without.
   */
  readonly open: (start: number, path: MemberPath, needs?: ReadonlyArray<() => void>) => () => void
  /** Ends the last member or document that is open. */
  readonly close: () => void
  /** The open member decides how others are read, as an anchor of YAML does. */
  readonly pin: () => void
  /** The inside of the open member's string, which can be cut out too. */
  readonly string: (range: Range) => void
}

/** The text uses a form whose members cannot be told apart without parsing it. */
export class NoOutline extends Error {
  readonly _tag = "NoOutline"
}

/** How many tokens an outline reads between two pauses. */
export const TOKENS_PER_STEP = 1024

/** Reports the members between brackets, where commas separate them. */
export class BracketOutline {
  readonly #reader: OutlineReader
  readonly #levels: Array<{ readonly kind: "map" | "list"; items: number; opened: number }> = []

  constructor(reader: OutlineReader) {
    this.#reader = reader
  }

  /** The kind of the innermost collection; nothing outside all brackets. */
  get kind(): "map" | "list" | undefined {
    return this.#levels.at(-1)?.kind
  }

  get expectsKey(): boolean {
    return this.kind === "map" && this.#levels.at(-1)?.opened === 0
  }

  /** A member that lasts until the next comma or closing bracket. */
  member(start: number, path: MemberPath): void {
    const level = this.#levels.at(-1)
    if (level) level.opened++
    this.#reader.open(start, path)
  }

  /** Takes any token but a key, a comment or a space. */
  token(start: number, first: string): void {
    const level = this.#levels.at(-1)
    if (first === "," || first === "]" || first === "}") {
      for (; level && level.opened > 0; level.opened--) this.#reader.close()
      if (first !== ",") this.#levels.pop()
      return
    }
    if (level?.kind === "list" && level.opened === 0) this.member(start, [level.items++])
    if (first === "[" || first === "{") this.#levels.push({ kind: first === "[" ? "list" : "map", items: 0, opened: 0 })
  }
}
