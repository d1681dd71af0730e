/** What a Python module is called after the moves, from a given file and in the style that the file had. */
import { parentOf } from "../../model/plan.ts"
import { faultOfName } from "../names.ts"
import type { Move, Moves } from "./moves.ts"
import { isPython, isWithin, join, routeBetween } from "./paths.ts"
import { type Located, placeOf } from "./python-modules.ts"

export const isIdentifier = (name: string): boolean => faultOfName("python", name, false) === undefined

export class Naming {
  readonly #moves: Moves
  readonly #importer: string
  readonly #oldImporter: string

  /** `importer` is a path of after the batch. */
  constructor(moves: Moves, importer: string) {
    this.#moves = moves
    this.#importer = importer
    this.#oldImporter = moves.backward(importer)
  }

  locate(name: string): Located | undefined {
    return this.#moves.python.before.locate(this.#oldImporter, name)
  }

  /** The move for whose sake this file's mentions of `place` are updated. */
  causeOf(place: string): Move | undefined {
    const { moveOf, python } = this.#moves
    return moveOf(python.before.fileOf(place) ?? place) ?? moveOf(this.#oldImporter)
  }

  placeAfter(place: string): string {
    const { forward, python } = this.#moves
    const file = python.before.fileOf(place)
    if (file === undefined) return forward(place)
    return isPython(forward(file)) ? placeOf(forward(file)) : place
  }

  /** The dotted name of the place `to`, which was `old`. Nothing if no import can spell it. */
  absolute(to: string, old: Located): string | undefined {
    const { python, forward } = this.#moves
    const roots = python.after.rootsOf(this.#importer)
    // A script finds its siblings from wherever it is, and a `src` that a package enters is not a part of its name.
    const wasOwnRoot = python.before.rootsOf(this.#oldImporter)[0] === old.root && this.#importer !== this.#oldImporter
    const entered = python.after.projectRoots.filter((root) => !isWithin(root, old.place))
    return [...(wasOwnRoot ? roots.slice(0, 1) : []), ...entered, forward(old.root), ...roots]
      .filter((root) => roots.includes(root) && isWithin(root, to) && root !== to)
      .map((root) => routeBetween(root, to).down)
      .filter((parts) => parts.every((part) => part === "*" || isIdentifier(part)))
      .map((parts) => parts.join("."))
      .find((name) => python.after.locate(this.#importer, name)?.place === to)
  }

  /** The relative name of the module at `to`, in place of `oldName`. Nothing if the two no longer share a package. */
  relative(to: string, oldName: string): string | undefined {
    const { python, forward, after } = this.#moves
    const { up, common, down } = routeBetween(parentOf(this.#importer), to)
    const oldCommon = join(parentOf(this.#oldImporter), "../".repeat(oldName.search(/[^.]|$/) - 1))
    const wasNamespace = !python.before.isInPackage(oldCommon)
    const isPackage =
      python.after.isInPackage(common) ||
      after.files.has("__init__.py") ||
      (wasNamespace && (common === forward(oldCommon) || !python.after.projectRoots.includes(common)))
    const parts = down.filter((part) => part !== "..")
    const dots = ".".repeat(1 + up + down.length - parts.length)
    return isPackage && parts.every(isIdentifier) ? dots + parts.join(".") : undefined
  }
}
