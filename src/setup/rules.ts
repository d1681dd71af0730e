/** Hosts' own rules against editing a path, as `--protect` globs. In doubt a glob covers more than its rule. */
import { isAbsolute, join, relative, sep } from "node:path"
import { fieldAt, objectOf } from "../code/json.ts"
import { listOf, settingsAt } from "./settings.ts"

export interface Folders {
  readonly root: string
  readonly home: string
}

/** A glob of absolute paths. One in the project is spelled from its root, so that it holds in every checkout. */
const anchored = ({ root }: Folders, path: string): string => {
  const inside = relative(root, path)
  const glob = (inside.startsWith("..") || isAbsolute(inside) ? path : inside || "**").replaceAll(sep, "/")
  return glob.includes("/") || glob === "**" ? glob : `./${glob}`
}

const fromHome = (folders: Folders, pattern: string): string =>
  pattern.replace(/^(?:~|\$HOME)(\/.*)$/, (_, rest: string) => anchored(folders, join(folders.home, rest)))

/** The patterns in rules such as `Edit(./.env)`. Protection has no exceptions, so those of the rules are dropped. */
const patternsOf = (rules: unknown, tools: ReadonlyArray<string>): Array<string> =>
  listOf(rules).flatMap((rule) => {
    const [, tool = "", pattern = "!"] = /^(\w+)\((.+)\)$/.exec(rule.trim()) ?? []
    return tools.includes(tool) && !pattern.startsWith("!") ? pattern.trim() : []
  })

const CLAUDE_EDITORS = ["Edit", "Write", "MultiEdit", "NotebookEdit"]

/** Claude Code edits no file that it may not read. "//" starts an absolute path, and "/" one from `base`. */
export const claudeRules = (folders: Folders, file: string, base: string): Array<string> => {
  const { deny, ask } = objectOf(settingsAt(file)["permissions"])
  return [...patternsOf(deny, [...CLAUDE_EDITORS, "Read"]), ...patternsOf(ask, CLAUDE_EDITORS)].map((pattern) => {
    if (pattern.startsWith("../")) return anchored(folders, join(folders.root, pattern))
    if (!pattern.startsWith("/")) return fromHome(folders, pattern.replace(/^\.\//, ""))
    return anchored(folders, pattern.startsWith("//") ? pattern.slice(1) : join(base, pattern))
  })
}

/** The paths that Codex's default permission profile, or one that it extends, does not let it write. */
export const codexRules = (folders: Folders, files: ReadonlyArray<string>): Array<string> => {
  const layers = files.map(settingsAt)
  const inLayers = (...key: Array<string>): Array<unknown> => layers.flatMap((layer) => fieldAt(layer, ...key) ?? [])
  const profiles = new Set(listOf(inLayers("default_permissions").slice(-1)))
  for (const name of profiles)
    for (const parent of listOf(inLayers("permissions", name, "extends"))) profiles.add(parent)
  const entries = [...profiles]
    .flatMap((name) => inLayers("permissions", name, "filesystem"))
    .flatMap((table) => Object.entries(objectOf(table)))
  return entries.flatMap(([place, access]) => {
    const base = /^:(?:workspace|project)_roots$/.test(place) ? folders.root : place.replace(/^~/, () => folders.home)
    return Object.entries(typeof access === "string" ? { ".": access } : objectOf(access)).flatMap(([path, mode]) => {
      // A rule for a folder around the project is overruled by the project's own.
      const isAround = !relative(join(base, path), folders.root).startsWith("..")
      return mode === "write" || !isAbsolute(base) || isAround ? [] : anchored(folders, join(base, path))
    })
  })
}

/** In opencode's patterns "*" crosses folders. */
const acrossFolders = (name: string, index: number, names: ReadonlyArray<string>): string => {
  if (/^\*+$/.test(name)) return "**"
  return name.startsWith("*") && (index > 0 || names.length > 1) ? `**/${name}` : name
}

export const opencodeRules = (folders: Folders, file: string): Array<string> =>
  Object.entries(objectOf(fieldAt(settingsAt(file), "permission", "edit"))).flatMap(([pattern, action]) =>
    action === "allow" || pattern === "*"
      ? []
      : fromHome(folders, pattern).split("/").map(acrossFolders).join("/").replaceAll("**/**/", "**/")
  )

export const cursorRules = (folders: Folders, file: string): Array<string> =>
  patternsOf(fieldAt(settingsAt(file), "permissions", "deny"), ["Write"]).map((pattern) => fromHome(folders, pattern))

/** The files whose edits VS Code does not approve unasked. */
export const vscodeRules = (file: string): Array<string> =>
  Object.entries(objectOf(settingsAt(file)["chat.tools.edits.autoApprove"])).flatMap(([glob, isApproved]) =>
    isApproved === false ? glob : []
  )
