/** Where programs are looked for. */
import { delimiter, isAbsolute } from "node:path"

/** The folders on `PATH`. Relative entries are passed over, since they would be looked up in the project. */
export const searchPath = (): Array<string> =>
  (process.env["PATH"] ?? "").split(delimiter).filter((folder) => isAbsolute(folder))
