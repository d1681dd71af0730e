/** Which files are configurations, or parts of one. */
import { stringsIn } from "../../code/json.ts"
import { perShape, type Project } from "../../code/project.ts"
import { groupBy } from "../../model/group.ts"
import { baseName } from "../../model/plan.ts"
import { jsonIn } from "./packages.ts"

export const isConfiguration = (file: string): boolean => /^[tj]sconfig.*\.json$/.test(baseName(file))

/** The names of the files that configurations extend or refer to, however indirectly. */
const namesOfSettings = perShape((project) => {
  const byName = groupBy(
    [...project.files.keys()].filter((file) => file.endsWith(".json")),
    baseName
  )
  const names = new Set([...byName.keys()].filter(isConfiguration))
  for (const name of names) {
    for (const file of byName.get(name) ?? []) {
      const { extends: parents, references } = jsonIn(project, file)
      for (const path of stringsIn([parents, references])) names.add(baseName(path).replace(/(?<!\.json)$/, ".json"))
    }
  }
  return names
})

/** Deno and its registry keep compiler options of their own in these. */
const OTHER_RUNTIMES = new Set(["deno.json", "jsr.json"])

/** Whether a file is a configuration, or may be extended by one. A package's `exports` can hide its name. */
export const isSetting = (project: Project, file: string): boolean =>
  isConfiguration(file) ||
  (file.endsWith(".json") &&
    (namesOfSettings(project).has(baseName(file)) ||
      (!OTHER_RUNTIMES.has(baseName(file)) && "compilerOptions" in jsonIn(project, file))))
