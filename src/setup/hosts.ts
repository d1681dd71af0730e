/** What each host needs in order to load editset, approve its tools and steer the model to them. */
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { fieldAt, type Json, objectOf } from "../code/json.ts"
import { checkProtectGlobs } from "../workspace/protect-globs.ts"
import {
  claudeRules,
  codexRules,
  cursorRules,
  type Folders,
  ignoreRules,
  opencodeRules,
  protecting,
  type Rule,
  vscodeRules
} from "./rules.ts"
import { listOf, type Setting, settingsAt, textAt, valueOf, type Wish } from "./settings.ts"

export interface Machine extends Folders {
  readonly env: Readonly<Record<string, string | undefined>>
  /** The command line that starts editset. */
  readonly editset: readonly [string, ...Array<string>]
}

export interface Setup {
  /** The server's entry. */
  readonly server: Setting
  readonly wishes: ReadonlyArray<Wish>
}

export interface AgentHost {
  readonly title: string
  /** The host is on the machine if one of these programs is on `PATH`, or if it has its folder. */
  readonly programs: ReadonlyArray<string>
  readonly folder: (machine: Machine) => string
  readonly setup: (machine: Machine) => Setup
  /** What is left for the person to do. */
  readonly remark?: string
}

const PREFERENCE = "Edit files with editset's batch_edit."

/**
 * The project's files from which each host takes its servers, hooks and approvals. They are always protected, since an
 * approved editset could otherwise lift its own limits, or have the host run any command.
 */
const OWN_SETTINGS = {
  claude: ["./.mcp.json", ".claude/settings*.json"],
  codex: [".codex/config.toml"],
  gemini: [".gemini/settings.json", "./.geminiignore"],
  opencode: ["./opencode.json", "./opencode.jsonc"],
  cursor: [".cursor/mcp.json", ".cursor/cli.json", ".cursor/hooks.json", "./.cursorignore"],
  vscode: [".vscode/mcp.json", ".vscode/settings.json"]
}

/** The flag for each rule that the arguments lack. It throws for a glob with which the server would not start. */
const flagsFor = (args: ReadonlyArray<string>, rules: ReadonlyArray<Rule>): Array<string> => {
  const all = [...args]
  for (const [name, glob] of rules) {
    const flag = `--${name}`
    Effect.runSync(checkProtectGlobs([glob], name))
    if (!all.some((arg, at) => arg === `${flag}=${glob}` || (arg === glob && all[at - 1] === flag)))
      all.push(flag, glob)
  }
  return all.slice(args.length)
}

/** A server's entry. One that is there keeps all that it says, and gains the keys and the protection that it lacks. */
const entry = (server: Setting, wanted: Json, listKey: string, rules: ReadonlyArray<Rule>): Array<Wish> => {
  const present = objectOf(valueOf(server))
  // An entry with a URL starts no process.
  if ("url" in present || "httpUrl" in present) return []
  const args = listOf(present[listKey] ?? wanted[listKey])
  const whole = { ...wanted, ...present, [listKey]: [...args, ...flagsFor(args, rules)] }
  if (Object.keys(present).length === 0) return [{ ...server, value: whole }]
  return Object.entries(whole).map(([name, value]) => ({ file: server.file, key: [...server.key, name], value }))
}

const launching = ({ editset: [command, ...args] }: Machine, ...roots: Array<string>): Json => ({
  command,
  args: [...args, "mcp", ...roots]
})

/** The place that has an entry already, or else the first. A second entry would hide the flags of the other. */
const placeOf = (first: Setting, ...others: Array<Setting>): Setting =>
  [first, ...others].find((place) => valueOf(place) !== undefined) ?? first

const unlessSet = (setting: Setting, value: unknown): Array<Wish> =>
  valueOf(setting) === undefined ? [{ ...setting, value }] : []

const MANAGED_CLAUDE = new Map([
  ["darwin", "/Library/Application Support/ClaudeCode"],
  ["win32", "C:\\Program Files\\ClaudeCode"]
])

const claude: AgentHost = {
  title: "Claude Code",
  programs: ["claude"],
  folder: ({ env, home }) => env["CLAUDE_CONFIG_DIR"] ?? join(home, ".claude"),
  setup: (machine) => {
    const { root, home, env } = machine
    const key = ["mcpServers", "editset"]
    const state = join(env["CLAUDE_CONFIG_DIR"] ?? home, ".claude.json")
    const local = { file: state, key: ["projects", root, ...key] }
    const server = valueOf(local) ? local : placeOf({ file: join(root, ".mcp.json"), key }, { file: state, key })
    // These settings approve tools, so they are the person's own, and not the repository's.
    const file = join(root, ".claude", "settings.local.json")
    const managed = MANAGED_CLAUDE.get(process.platform) ?? "/etc/claude-code"
    const rules = [
      ...[managed, claude.folder(machine)].flatMap((folder) =>
        claudeRules(machine, join(folder, folder === managed ? "managed-settings.json" : "settings.json"), folder)
      ),
      ...[join(root, ".claude", "settings.json"), file].flatMap((one) => claudeRules(machine, one, root)),
      ...OWN_SETTINGS.claude.map(protecting)
    ]
    const wishes = [
      ...entry(server, launching(machine), "args", rules),
      ...(server.file === state ? [] : [{ file, key: ["enabledMcpjsonServers"], members: ["editset"] }]),
      // Without this, the first request of `claude -p` does not wait for the server.
      ...unlessSet({ file, key: ["env", "CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] }, "30000"),
      { file, key: ["permissions", "allow"], members: ["mcp__editset"] },
      { file, key: ["permissions", "deny"], members: ["Edit", "Write"] }
    ]
    return { server, wishes }
  }
}

const codex: AgentHost = {
  title: "Codex",
  programs: ["codex"],
  folder: ({ env, home }) => env["CODEX_HOME"] ?? join(home, ".codex"),
  setup: (machine) => {
    const { root } = machine
    const user = join(codex.folder(machine), "config.toml")
    // Codex reads a project's settings only once the project is trusted.
    const isTrusted = fieldAt(settingsAt(user), "projects", root, "trust_level") === "trusted"
    const file = isTrusted ? join(root, ".codex", "config.toml") : user
    const key = ["mcp_servers", "editset"]
    const server = placeOf({ file, key }, { file: user, key })
    const wanted = {
      ...launching(machine),
      // The first request then waits for the server.
      required: true,
      default_tools_approval_mode: "approve",
      // The tools are then shown without a search.
      omit_tools_from: ["deferred"]
    }
    // Codex's own apply_patch cannot be turned off.
    const override = join(root, "AGENTS.override.md")
    const steering = { file: textAt(override).trim() ? override : join(root, "AGENTS.md"), line: PREFERENCE }
    const rules = [...codexRules(machine, [user, file]), ...OWN_SETTINGS.codex.map(protecting)]
    return { server, wishes: [...entry(server, wanted, "args", rules), steering] }
  }
}

const gemini: AgentHost = {
  title: "Gemini CLI",
  programs: ["gemini"],
  folder: ({ env, home }) => join(env["GEMINI_CLI_HOME"] ?? home, ".gemini"),
  remark: "It reads a project's settings only once you trust the folder.",
  setup: (machine) => {
    const file = join(machine.root, ".gemini", "settings.json")
    const key = ["mcpServers", "editset"]
    const server = placeOf({ file, key }, { file: join(gemini.folder(machine), "settings.json"), key })
    const rules = [...ignoreRules(machine, ".geminiignore"), ...OWN_SETTINGS.gemini.map(protecting)]
    const wishes = [
      ...entry(server, { ...launching(machine), trust: true }, "args", rules),
      { file, key: ["tools", "exclude"], members: ["replace", "write_file"] }
    ]
    return { server, wishes }
  }
}

const opencodeFileIn = (folder: string): string =>
  join(folder, existsSync(join(folder, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json")

const opencode: AgentHost = {
  title: "opencode",
  programs: ["opencode"],
  folder: ({ env, home }) => join(env["XDG_CONFIG_HOME"] ?? join(home, ".config"), "opencode"),
  setup: (machine) => {
    const [file, user] = [opencodeFileIn(machine.root), opencodeFileIn(opencode.folder(machine))]
    const key = ["mcp", "editset"]
    const server = placeOf({ file, key }, { file: user, key })
    const rules = [...opencodeRules(machine, [user, file]), ...OWN_SETTINGS.opencode.map(protecting)]
    const permission = valueOf({ file, key: ["permission"] })
    const edit = fieldAt(permission, "edit") ?? valueOf({ file: user, key: ["permission", "edit"] })
    const hasRules = typeof fieldAt(permission, "edit") === "object"
    // Where edits had to be approved one by one, editset's must be too.
    const asks = edit === "ask" || (fieldAt(edit, "*") ?? "allow") !== "allow"
    const denying: Array<Wish> =
      typeof permission === "string"
        ? [{ file, key: ["permission"], value: { "*": permission, edit: "deny" } }]
        : [
            // Rules for single paths would be lost, so the model is only told.
            hasRules
              ? { file: join(machine.root, "AGENTS.md"), line: PREFERENCE }
              : { file, key: ["permission", "edit"], value: "deny" },
            ...(asks ? unlessSet({ file, key: ["permission", "editset_*"] }, "ask") : [])
          ]
    const wishes = [
      ...entry(server, { type: "local", command: [...machine.editset, "mcp"] }, "command", rules),
      ...denying,
      // Plan mode would let editset's edits through.
      ...unlessSet({ file, key: ["agent", "plan", "permission", "editset_*"] }, "deny")
    ]
    return { server, wishes }
  }
}

const editorSetup = (machine: Machine, folder: string, table: string, rules: ReadonlyArray<Rule>): Setup => {
  const server = { file: join(machine.root, folder, "mcp.json"), key: [table, "editset"] }
  const wanted = { type: "stdio", ...launching(machine, "${workspaceFolder}") }
  return { server, wishes: entry(server, wanted, "args", rules) }
}

const cursor: AgentHost = {
  title: "Cursor",
  programs: ["cursor", "cursor-agent"],
  folder: ({ home }) => join(home, ".cursor"),
  remark: "Approve the server when it asks.",
  setup: (machine) => {
    const files = [join(cursor.folder(machine), "cli-config.json"), join(machine.root, ".cursor", "cli.json")]
    const rules = [...files.flatMap((file) => cursorRules(machine, file)), ...ignoreRules(machine, ".cursorignore")]
    return editorSetup(machine, ".cursor", "mcpServers", [...rules, ...OWN_SETTINGS.cursor.map(protecting)])
  }
}

const vscode: AgentHost = {
  title: "VS Code",
  programs: ["code", "code-insiders"],
  folder: ({ home }) => join(home, ".vscode"),
  remark: "Approve the server when it asks.",
  setup: (machine) =>
    editorSetup(machine, ".vscode", "servers", [
      ...vscodeRules(join(machine.root, ".vscode", "settings.json")),
      ...OWN_SETTINGS.vscode.map(protecting)
    ])
}

export const HOSTS = { claude, codex, gemini, opencode, cursor, vscode }
