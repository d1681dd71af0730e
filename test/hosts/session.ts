// One run of a real host, in a new repository and with a new home folder.
import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { promisify } from "node:util"
import { scratch } from "../support/disk.ts"
import { BIN } from "../support/server.ts"
import { scriptedModel } from "./model.ts"

if (Object.keys(os.networkInterfaces()).join() !== "lo") {
  throw new Error("Hosts may reach nothing but loopback. Use npm run test:hosts.")
}

/** For each host: what init calls it, how it names our tools, and how it is pointed at a model. */
export const HOSTS = {
  "Claude Code": {
    name: "claude",
    prefix: "mcp__editset__",
    start: (url) => ({
      command: ["claude", "-p", "Go on."],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "none", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" }
    })
  },
  Codex: {
    name: "codex",
    prefix: "mcp__editset__",
    start: (url) => {
      const provider = `model_providers.local={name="local",base_url="${url}",wire_api="responses"}`
      return { command: ["codex", "exec", "-c", provider, "-c", "model_provider=local", "Go on."], env: {} }
    }
  },
  "Gemini CLI": {
    name: "gemini",
    prefix: "mcp_editset_",
    home: { ".gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}}' },
    start: (url) => ({
      command: ["gemini", "--model", "gemini-2.5-pro", "--prompt", "Go on."],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "none", GEMINI_CLI_TRUST_WORKSPACE: "true" }
    })
  },
  opencode: {
    name: "opencode",
    prefix: "editset_",
    start: (baseURL) => {
      const local = { npm: "@ai-sdk/openai-compatible", options: { baseURL }, models: { mock: {} } }
      const config = JSON.stringify({ model: "local/mock", provider: { local } })
      return {
        command: ["opencode", "run", "Go on."],
        env: { OPENCODE_CONFIG_CONTENT: config, OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true" }
      }
    }
  }
}

export async function sessionOf(name, files) {
  const host = HOSTS[name]
  const root = scratch(files)
  const home = scratch(host.home)
  const bin = scratch({ editset: { text: `#!/bin/sh\nexec node "${BIN}" "$@"\n`, mode: 0o755 } })
  const PATH = [bin, process.env.HOSTS_BIN, process.env.PATH].filter(Boolean).join(path.delimiter)

  const run = ([program, ...args]: Array<string>, env = {}) => {
    const options = { cwd: root, env: { PATH, HOME: home, PWD: root, ...env }, timeout: 200_000 }
    const running = promisify(execFile)(program, args, options)
    running.child.stdin?.end()
    return running
  }

  await run(["sh", "-c", "git init -q && git add -A && git -c user.name=t -c user.email=t@t commit -qm start"])
  await run(["editset", "init", host.name])

  return {
    root,
    read: (file) => fs.readFileSync(path.resolve(root, file), "utf8"),
    tool: (tool, input) => ({ name: host.prefix + tool, input }),
    /** Runs the host to its end, and gives the requests that the model got. */
    play: async (turns, flags: Array<string> = []) => {
      const { url, requests } = await scriptedModel(turns)
      const { command, env } = host.start(url)
      await run([...command, ...flags], env)
      return requests
    }
  }
}
