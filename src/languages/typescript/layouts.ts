/**
 * A layout is all of a project but the text of its scripts. Configurations and the meaning of imports depend on nothing
 * else, and most batches leave it as it is, so what has been worked out for one is kept.
 */
import type { Target } from "../../code/module.ts"
import { changedFiles, type Project, sameEntries } from "../../code/project.ts"
import type { Configurations } from "./configurations.ts"
import { isScript } from "./files.ts"

export type Resolved = Target & {
  /** The compiler does not find it, but some bundlers add such an extension. */
  readonly isGuessed?: boolean
}

export interface Layout {
  /** The latest state that was seen to have it. */
  project: Project
  /** Those of the disk, once it has had this layout. */
  onDisk?: Configurations
  readonly resolved: Map<string, Resolved>
}

/** A move has a layout before it and one after it. */
const MAX_LAYOUTS = 3

const isAlike = (a: Project, b: Project): boolean =>
  sameEntries(a.links, b.links) &&
  sameEntries(a.disk.installed, b.disk.installed) &&
  // Nothing tells of a change above the top.
  (a.origin === b.origin || (!a.isPartial && !b.isPartial)) &&
  changedFiles(a.files, b.files).every((file) => isScript(file) && a.files.has(file) && b.files.has(file)) &&
  ((a.disk.searched === b.disk.searched && a.overlay.size + b.overlay.size === 0) ||
    [...a.files.keys()].every((file) => a.isOwn(file) === b.isOwn(file)))

export class Layouts {
  #recent: Array<Layout> = []

  of(project: Project): Layout {
    const layout = this.#recent.find((one) => one.project === project || isAlike(one.project, project)) ?? {
      project,
      resolved: new Map()
    }
    layout.project = project
    this.#recent = [layout, ...this.#recent.filter((one) => one !== layout)].slice(0, MAX_LAYOUTS)
    return layout
  }

  /** The layout that the disk has now. Once it has another, late questions may be answered wrongly for the older ones. */
  ofDisk(origin: Project): Layout {
    const layout = this.of(origin)
    if (layout.onDisk === undefined) this.#recent = [layout]
    return layout
  }

  clear(): void {
    this.#recent = []
  }
}
