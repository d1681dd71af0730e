/**
 * A layout is all of a project but the text of its scripts. Configurations and the meaning of imports depend on nothing
 * else, and most batches leave it as it is, so what has been worked out for one is kept.
 */
import type { Target } from "../../code/module.ts"
import { changedFiles, type Project, sameEntries } from "../../code/project.ts"
import type { Configurations } from "./configurations.ts"

export type Resolved = Target & {
  /** The compiler does not find it, but some bundlers add such an extension. */
  readonly isGuessed?: boolean
}

/** What an import was found to mean, with the `keyOf` its specifier. */
export interface Resolution {
  readonly key: string
  readonly target: Resolved
}

export interface Layout {
  /** The latest state that was seen to have it. */
  project: Project
  /** Those of the disk, once it has had this layout. */
  onDisk?: Configurations
  /** Those that are derived from the disk's, until then. */
  offDisk?: Configurations
  readonly resolved: Map<string, Resolution>
  /** A layout with the same settings, whose imports mean the same here unless they may name a file that came or went. */
  forerunner?: { readonly resolved: Layout["resolved"]; readonly arrived: ReadonlyArray<string> } | undefined
}

/** A move has a layout before it and one after it. */
const MAX_LAYOUTS = 3

/** The files that only one of two states has. Nothing if their settings may differ. */
const filesApart = (a: Project, b: Project): Array<string> | undefined => {
  if (!sameEntries(a.links, b.links) || !sameEntries(a.disk.installed, b.disk.installed)) return undefined
  // Nothing tells of a change above the top.
  if (a.origin !== b.origin && (a.isPartial || b.isPartial)) return undefined
  const changed = changedFiles(a.files, b.files)
  const isInBoth = (file: string): boolean => a.files.has(file) && b.files.has(file)
  const doubted = a.disk.searched === b.disk.searched ? [...a.overlay.keys(), ...b.overlay.keys()] : [...a.files.keys()]
  const isAlike =
    changed.every((file) => !/\.json[c5]?$/i.test(file)) &&
    doubted.every((file) => a.isOwn(file) === b.isOwn(file) || !isInBoth(file))
  return isAlike ? changed.filter((file) => !isInBoth(file)) : undefined
}

export class Layouts {
  #recent: Array<Layout> = []

  #find(project: Project): Layout {
    let forerunner: Layout["forerunner"]
    for (const layout of this.#recent) {
      const apart = layout.project === project ? [] : filesApart(layout.project, project)
      if (apart?.length === 0) return layout
      const arrived = apart?.filter((file) => project.files.has(file))
      if (arrived && layout.resolved.size > (forerunner?.resolved.size ?? 0))
        forerunner = { resolved: layout.resolved, arrived }
    }
    return { project, resolved: new Map(), forerunner }
  }

  of(project: Project): Layout {
    const layout = this.#find(project)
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
