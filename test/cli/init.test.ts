import fs from "node:fs"
import path from "node:path"
import { parse as parseJson } from "jsonc-parser"
import { parse as parseToml } from "smol-toml"
import { expect, test } from "vitest"
import { readFiles, scratch, writeFiles } from "../support/disk.ts"
import { commandIn } from "../support/server.ts"

function machine(files = {}, homeFiles = {}, programs = ["editset"]) {
  const [root, home] = [scratch(files), scratch(homeFiles)]
  const env = {
    HOME: home,
    PATH: scratch(Object.fromEntries(programs.map((name) => [name, ""]))),
    ...Object.fromEntries(["XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"].map((name) => [name, undefined]))
  }
  const command = commandIn(root)
  return {
    root,
    home,
    editset: (...args) => command(args, "", env),
    all: () => [readFiles(root), readFiles(home)],
    json: (file) => parseJson(fs.readFileSync(`${root}/${file}`, "utf8").replace("\uFEFF", ""))
  }
}

/** The protected globs, but for those of the host's own settings. */
const protectedBy = (args) => args.filter((glob, at) => args[at - 1] === "--protect" && !/json|ignore/.test(glob))
const hiddenBy = (args) => args.filter((_, at) => args[at - 1] === "--hide")

test("init keeps settings and comments, changes nothing the second time, and is undone as it says", () => {
  const { editset, all, json, root, home } = machine(
    {
      ".vscode/mcp.json": '\uFEFF{\r\n\t// Ours\r\n\t"servers": { "db": { "command": "db" } },\r\n}',
      ".gemini/settings.json": '{ "tools": { "exclude": ["web_fetch", "replace"] } }\n',
      "opencode.jsonc": "",
      "AGENTS.md": "# Rules"
    },
    { ".codex/config.toml": '# Mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n' }
  )
  const hosts = ["claude", "codex", "gemini", "opencode", "cursor", "vscode"]
  const before = all()
  expect(editset("init", ...hosts, "--check").stdout).toMatch(/^\+required = true$/m)
  expect(all()).toEqual(before)

  const { status, stdout } = editset("init", ...hosts)
  expect(status, stdout).toBe(0)
  const after = all()
  const args = ["mcp", "--protect", "./.mcp.json", "--protect", ".claude/settings*.json"]
  expect(json(".mcp.json").mcpServers.editset).toEqual({ command: "editset", args })
  expect(json(".gemini/settings.json").tools.exclude).toEqual(["web_fetch", "replace", "write_file"])
  expect(json("opencode.jsonc").mcp.editset.command.slice(0, 4)).toEqual(["editset", "mcp", "--hide", "*.env"])
  expect(Object.keys(json(".vscode/mcp.json").servers)).toEqual(["db", "editset"])
  expect(fs.readFileSync(`${root}/.vscode/mcp.json`, "utf8")).toMatch(/^\uFEFF\{\r\n\t\/\/ Ours\r\n/)
  const codex = fs.readFileSync(`${home}/.codex/config.toml`, "utf8")
  expect(codex).toContain("# Mine\n")
  expect(parseToml(codex)).toMatchObject({ model: "m", mcp_servers: { db: {}, editset: { required: true } } })
  expect(JSON.stringify(after)).not.toContain("run-command")

  expect(editset("init", ...hosts).stdout).toContain("nothing changed")
  expect(all()).toEqual(after)
  for (const [, undo] of stdout.matchAll(/^To undo: editset (.*)$/gm)) editset(...undo.split(" "))
  expect(all()).toEqual(before)
})

test("hosts' rules against editing or reading a path become --protect and --hide, and an entry keeps its own flags", () => {
  const deny = ["Edit(./.env)", "Read(secrets/**)", "Write(/LICENSE)", "Bash(rm *)", "Edit(!.env.example)"]
  deny.push("Edit(../shared/**)")
  const { editset, json, root, home } = machine(
    {
      ".mcp.json": '{"mcpServers": {"editset": {"command": "npx", "args": ["editset", "mcp", "--no-commands"]}}}',
      ".claude/settings.json": JSON.stringify({ permissions: { deny } }),
      "opencode.json":
        '{"permission": {"edit": {"*": "allow", "db/*.sql": "deny", "*.lock": "deny"}, "read": {"*.pem": "ask"}}}',
      ".cursor/cli.json": '{"permissions": {"deny": ["Write(**/*.key)", "Read(*.pem)", "Shell(rm)"]}}',
      ".cursorignore": "# Keys\r\n/keys/\r\n!keys/public\r\n",
      ".geminiignore": "my\\ notes.txt\n",
      ".vscode/settings.json": '{"chat.tools.edits.autoApprove": {"**/*": true, "**/.env": false}}'
    },
    { ".claude/settings.json": '{"permissions": {"deny": ["Edit(~/.ssh/**)"]}}' }
  )
  const profile =
    'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n"." = "write"\n"ci" = "read"\n"vault" = "deny"\n'
  writeFiles(home, { ".codex/config.toml": `${profile}[projects."${root}"]\ntrust_level = "trusted"\n` })
  expect(editset("init", "claude", "opencode", "cursor", "vscode", "codex", "gemini").status).toBe(0)

  const { command, args } = json(".mcp.json").mcpServers.editset
  expect([command, ...args.slice(0, 3)]).toEqual(["npx", "editset", "mcp", "--no-commands"])
  expect(protectedBy(args)).toEqual([`${home}/.ssh/**`, ".env", "./LICENSE", path.join(root, "../shared/**")])
  expect(protectedBy(json("opencode.json").mcp.editset.command)).toEqual(["db/**/*.sql", "*.lock"])
  expect(json("opencode.json").permission.edit["*.lock"]).toBe("deny")
  expect(protectedBy(json(".cursor/mcp.json").mcpServers.editset.args)).toEqual(["**/*.key"])
  expect(protectedBy(json(".vscode/mcp.json").servers.editset.args)).toEqual(["**/.env"])
  expect(fs.readFileSync(`${root}/.codex/config.toml`, "utf8")).toContain('"--protect", "./ci", "--hide", "./vault"')
  expect(hiddenBy(args)).toEqual(["secrets/**"])
  expect(hiddenBy(json(".cursor/mcp.json").mcpServers.editset.args)).toEqual(["*.pem", "./keys/"])
  expect(hiddenBy(json(".gemini/settings.json").mcpServers.editset.args)).toEqual(["my notes.txt"])
  writeFiles(root, { ".env.local": "", ".env.example": "", "a.pem": "", "b/.env": "", "b/c": "" })
  const listing = editset(
    "call",
    "list_dir",
    '{"include": ["*env*", "*.pem", "c"]}',
    ...json("opencode.json").mcp.editset.command.slice(2)
  )
  expect(listing.stdout.trim().split("\n").slice(1)).toEqual([".env.example 0", "b/c 0"])

  const creating = (file) => {
    const batch = scratch({ batch: JSON.stringify({ op: "create", file, content: "x\n" }) })
    return editset("apply", `${batch}/batch`, ...args.slice(3)).status
  }
  expect(["LICENSE", "secrets/a/b", "docs/LICENSE"].map(creating)).toEqual([1, 1, 0])
  // With these, an edit could add a hook or take a flag away.
  for (const file of [".mcp.json", ".claude/settings.local.json"]) {
    const batch = scratch({ batch: JSON.stringify({ op: "set", file, key: ["hooks"], json: "{}" }) })
    const { stdout, stderr } = editset("apply", `${batch}/batch`, ...args.slice(3))
    expect(stdout + stderr).toContain("is protected")
  }
})

test("init sets up the hosts that it finds, and doctor says which are set up", () => {
  const { editset, json } = machine({}, { ".gemini/x": "" }, ["claude"])
  expect(editset("init", "gemini").status).toBe(0)
  const { stdout } = editset("doctor")
  expect(stdout).toMatch(/^! Claude Code .*editset init claude$/m)
  expect(stdout).toMatch(/^✓ Gemini CLI /m)
  expect(stdout).toMatch(/^· Codex /m)
  expect(editset("init").stdout).toContain("init ✓ Claude Code, Gemini CLI: set up")
  // editset is not on this PATH.
  expect(json(".mcp.json").mcpServers.editset.command).toBe(process.execPath)
})

test("a settings file that cannot be read or edited stops init before anything is written", () => {
  for (const settings of ['{"permissions": ', '{"permissions": {"deny": "Edit"}}']) {
    const { editset, all } = machine({ ".claude/settings.local.json": settings })
    const before = all()
    const { status, stdout, stderr } = editset("init", "codex", "claude")
    expect(status).not.toBe(0)
    expect(stdout + stderr).toContain("settings.local.json")
    expect(all()).toEqual(before)
  }
})

test("a linked settings file is edited where it lies", () => {
  const { editset, home } = machine({}, { "dotfiles/codex.toml": 'model = "m"\n', ".codex/x": "" })
  fs.symlinkSync("../dotfiles/codex.toml", `${home}/.codex/config.toml`)
  expect(editset("init", "codex").status).toBe(0)
  expect(fs.readFileSync(`${home}/dotfiles/codex.toml`, "utf8")).toContain("[mcp_servers.editset]")
  expect(fs.lstatSync(`${home}/.codex/config.toml`).isSymbolicLink()).toBe(true)
})
