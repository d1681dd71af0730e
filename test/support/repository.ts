// A workspace whose files are committed to a real git repository.
import { execFileSync } from "node:child_process"
import { workspaceOf } from "./workspace.ts"

const SETTINGS = ["user.name=t", "user.email=t@t", "protocol.file.allow=always"].flatMap((one) => ["-c", one])

export const gitIn =
  (cwd) =>
  (...args) =>
    execFileSync("git", [...SETTINGS, ...args], { cwd, encoding: "utf8", stdio: "pipe" })

export async function repositoryOf(files = {}, options = {}) {
  const workspace = await workspaceOf(files, options)
  const git = gitIn(workspace.root)
  const commit = () => [git("add", "-A"), git("commit", "-qm", "change", "--allow-empty")]
  git("init", "-qb", "main")
  commit()
  return { ...workspace, git, commit }
}
