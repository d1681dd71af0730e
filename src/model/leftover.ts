/** Lists of lines that still mention what was renamed or moved. */
import type { Leftover } from "./diagnostic.ts"
import { byPath } from "./plan.ts"

export const distinctPlaces = (places: ReadonlyArray<Leftover>): Array<Leftover> => [
  ...new Map(places.map(({ file, line }) => [`${line}:${file}`, { file, line }])).values()
]

export const inOrder = (places: ReadonlyArray<Leftover>): Array<Leftover> =>
  distinctPlaces(places).sort((a, b) => byPath(a.file, b.file) || a.line - b.line)
