/** `editset/testing`: a disk in memory, faults to put into it, and generators. editset's own tests use the same. */
import "../node/unbundled.ts"

export { type Fault, layerFault } from "./faults.ts"
export { arbitraryBatch, arbitraryTree, type GeneratedBatch } from "./generators.ts"
export { layerMemory } from "./layer.ts"
export { MemoryDisk, type Tree } from "./memory-disk.ts"
