/** A map that forgets its oldest entries once their sizes add up to more than `capacity`. */
export class Recent<K, V> {
  readonly #entries = new Map<K, { readonly value: V; readonly size: number }>()
  readonly #capacity: number
  #size = 0

  constructor(capacity: number) {
    this.#capacity = capacity
  }

  get(key: K): V | undefined {
    return this.#entries.get(key)?.value
  }

  delete(key: K): void {
    this.#size -= this.#entries.get(key)?.size ?? 0
    this.#entries.delete(key)
  }

  /** Gives `value` back. */
  keep(key: K, value: V, size: number = 1): V {
    this.delete(key)
    this.#entries.set(key, { value, size })
    this.#size += size
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= this.#capacity) break
      this.delete(oldest)
    }
    return value
  }
}
