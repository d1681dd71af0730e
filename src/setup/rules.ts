/** Hosts' own rules against editing or reading a path, as flags. In doubt a glob covers more than its rule. */
import { isAbsolute, join, relative, sep } from "node:path"
import { fieldAt, objectOf } from "../code/json.ts"
import { listOf, settingsAt, textAt } from "./settings.ts"

export interface Folders {
  readonly root: string
  readonly home: string
}

export type Rule = readonly [flag: "protect" | "hide", glob: string]

export const protecting = (glob: string): Rule => ["protect", glob]
const hiding = (glob: string): Rule => ["hide", glob]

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

/** "//" starts an absolute path, and "/" one from `base`. */
export const claudeRules = (folders: Folders, file: string, base: string): Array<Rule> => {
  const { deny, ask } = objectOf(settingsAt(file)["permissions"])
  const rules = [...listOf(deny), ...listOf(ask)]
  const globOf = (pattern: string): string => {
    if (pattern.startsWith("../")) return anchored(folders, join(folders.root, pattern))
    if (!pattern.startsWith("/")) return fromHome(folders, pattern.replace(/^\.\//, ""))
    return anchored(folders, pattern.startsWith("//") ? pattern.slice(1) : join(base, pattern))
  }
  return [
    ...patternsOf(rules, CLAUDE_EDITORS).map(globOf).map(protecting),
    ...patternsOf(rules, ["Read"]).map(globOf).map(hiding)
  ]
}

/** The paths that Codex's default permission profile, or one that it extends, does not let it write or read. */
export const codexRules = (folders: Folders, files: ReadonlyArray<string>): Array<Rule> => {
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
      if (mode === "write" || !isAbsolute(base) || isAround) return []
      return [(mode === "read" ? protecting : hiding)(anchored(folders, join(base, path)))]
    })
  })
}

/** In opencode's patterns "*" crosses folders. */
const acrossFolders = (name: string, index: number, names: ReadonlyArray<string>): string => {
  if (/^\*+$/.test(name)) return "**"
  return name.startsWith("*") && (index > 0 || names.length > 1) ? `**/${name}` : name
}

/** What opencode does not read unasked by default. It excepts `*.env.example`, and a glob has no exceptions. */
const OPENCODE_SECRETS = { "*.env": "*.env", "*.env.*": "*.env.{[!e],e[!x]}*" }

export const opencodeRules = (folders: Folders, files: ReadonlyArray<string>): Array<Rule> => {
  const permissions = files.map((file) => settingsAt(file)["permission"])
  const globsOf = (tool: string): Array<string> =>
    permissions
      .flatMap((permission) => Object.entries(objectOf(fieldAt(permission, tool))))
      .flatMap(([pattern, action]) =>
        action === "allow" || pattern === "*"
          ? []
          : fromHome(folders, pattern).split("/").map(acrossFolders).join("/").replaceAll("**/**/", "**/")
      )
  const secrets = Object.entries(OPENCODE_SECRETS).flatMap(([pattern, glob]) =>
    permissions.some((permission) => fieldAt(permission, "read", pattern) === "allow") ? [] : glob
  )
  return [...globsOf("edit").map(protecting), ...[...secrets, ...globsOf("read")].map(hiding)]
}

export const cursorRules = (folders: Folders, file: string): Array<Rule> => {
  const globsOf = (tool: string): Array<string> =>
    patternsOf(fieldAt(settingsAt(file), "permissions", "deny"), [tool]).map((pattern) => fromHome(folders, pattern))
  return [...globsOf("Write").map(protecting), ...globsOf("Read").map(hiding)]
}

/** The rules of a file such as `.cursorignore`, which is written like `.gitignore` and keeps paths from a host's tools. */
export const ignoreRules = ({ root }: Folders, name: string): Array<Rule> =>
  textAt(join(root, name))
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /^[^#!]/.test(line))
    .map((line) => hiding(line.replace(/^\//, "./").replace(/\\([ #])/g, "$1")))

/** The files whose edits VS Code does not approve unasked. */
export const vscodeRules = (file: string): Array<Rule> =>
  Object.entries(objectOf(settingsAt(file)["chat.tools.edits.autoApprove"])).flatMap(([glob, isApproved]) =>
    isApproved === false ? [protecting(glob)] : []
  )
