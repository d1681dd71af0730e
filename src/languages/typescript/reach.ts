/** Whether a change can break files that do not import what it touches. */
import { filesOf, type Target } from "../../code/module.ts"
import { baseName, parentOf } from "../../model/plan.ts"
import { namesIn, type View } from "./compiler.ts"
import { isScript } from "./files.ts"
import { readModule } from "./module.ts"
import { ownersOf } from "./owners.ts"
import { manifestIn } from "./packages.ts"
import { resolverOf } from "./resolver.ts"
import { isSetting } from "./settings.ts"

/** The fields of a package.json that decide what an import finds, and how a file is read. */
const RESOLUTION_FIELDS = ["name", "type", "main", "module", "types", "typings", "typesVersions", "exports", "imports"]

const resolutionIn = ({ project }: View, folder: string): string => {
  const manifest = manifestIn(project, folder)
  const pins = JSON.stringify([manifest["devDependencies"], manifest["dependencies"]]).match(/"typescript":"\D*\d+/g)
  return JSON.stringify([pins, RESOLUTION_FIELDS.map((field) => manifest[field])])
}

/** Matches a text that is no module, or that declares something for every file of its program. */
const MAY_BE_GLOBAL =
  /^(?![^]*(?:^|\n)\s*(?:import|export)\b)|\bdeclare\s+(?:global|module)\b|\bexport\s+as\s+namespace\b/

/** Whether a file has neither come nor gone. */
const stays = (before: View, after: View, file: string): boolean =>
  before.project.files.has(file) === after.project.files.has(file)

/** What the imports of a file lead to that it has in `view` but not in `other`. */
const loadsOnlyIn = async (view: View, other: View, file: string): Promise<Array<Target>> => {
  const [own, others] = await Promise.all([view, other].map(({ api, project }) => readModule(api, project, file)))
  const kept = new Set(others?.imports.map(({ specifier }) => specifier))
  const imports = own?.imports.filter(({ specifier }) => !kept.has(specifier)) ?? []
  return Promise.all(imports.map((one) => resolverOf(view).resolve(file, one)))
}

/** Whether the programs of a file may gain or lose other files by its imports. To know it, each would be loaded as it was. */
const mayLoadOthers = async (before: View, after: View, file: string): Promise<boolean> => {
  const referencesIn = ({ project }: View): string => String(project.read(file)?.match(/^\/\/\/.*/gm) ?? "")
  if (referencesIn(before) !== referencesIn(after)) return true
  const targets = (await Promise.all([loadsOnlyIn(before, after, file), loadsOnlyIn(after, before, file)])).flat()
  if (targets.some(({ kind }) => kind === "external")) return true
  // A file that has come or gone is looked at in its own right.
  const lasting = targets.flatMap(filesOf).filter((one) => stays(before, after, one))
  if (lasting.length === 0) return false
  const { configurations, project } = after
  const owners = await (project.files.has(file) ? configurations.listing(file) : configurations.near(file))
  const isListed = (one: string): boolean => owners.every(({ files }) => files.has(project.absolute(one)))
  return owners.length === 0 || !lasting.every(isListed)
}

/** Whether a file that may declare globals comes into a program, or leaves it, with the imports of `file`. */
const movesGlobals = async (before: View, after: View, file: string): Promise<boolean> => {
  if (!(await mayLoadOthers(before, after, file))) return false
  const holder = after.project.files.has(file) ? after : before
  for (const { configuration } of await ownersOf(holder, file)) {
    const namesOf = async (view: View): Promise<ReadonlySet<string>> => {
      const same = await view.configurations.counterpartOf(configuration)
      const program = same && (await view.program(same))
      return program ? namesIn(program) : new Set()
    }
    const [old, now] = [await namesOf(before), await namesOf(after)]
    const moved = [...[...old].filter((name) => !now.has(name)), ...[...now].filter((name) => !old.has(name))]
    const others = moved
      .map((name) => after.project.fileAt(name))
      .filter((one) => isScript(one) && stays(before, after, one))
    if (others.some((one) => MAY_BE_GLOBAL.test(after.project.read(one) ?? ""))) return true
  }
  return false
}

/** A configuration's `files` goes on listing what is not there, which is an error of the configuration. */
const isNamedThoughGone = async ({ project, configurations }: View, file: string): Promise<boolean> =>
  isScript(file) && !project.files.has(file) && (await configurations.isListed(file))

export const reachesAll = async (before: View, after: View, files: ReadonlyArray<string>): Promise<boolean> => {
  const isResettled = (file: string): boolean =>
    baseName(file) === "package.json"
      ? resolutionIn(before, parentOf(file)) !== resolutionIn(after, parentOf(file))
      : isSetting(before.project, file) || isSetting(after.project, file)
  if (files.some((file) => file.endsWith(".json") && isResettled(file))) return true
  if (files.some((file) => before.project.realPath(file) !== after.project.realPath(file))) return true
  for (const file of files) if (await isNamedThoughGone(after, file)) return true
  for (const file of files.filter(isScript)) if (await movesGlobals(before, after, file)) return true
  return false
}
