// The process that keeps Prettier and ESLint loaded.
import fs from "node:fs"
import { expect, test, vi } from "vitest"
import { scratch } from "../support/disk.ts"
import { REPOSITORY, serve } from "../support/server.ts"
import { workspaceOf } from "../support/workspace.ts"

const installed = { node_modules: { symlink: `${REPOSITORY}/node_modules` } }
const create = (file, content = 'a( "b" )\n') => ({ op: "create", file, content, overwrite: true })
const NOTE_PID = 'require("fs").appendFileSync("pids", `${process.pid}\\n`)\n'
const pidsIn = (root) => fs.readFileSync(`${root}/pids`, "utf8").trim().split("\n").map(Number)

function isRunning(pid) {
  try {
    process.kill(pid, 0)
    // Where no process reaps orphans, one that has ended stays as a zombie.
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"))
  } catch {
    return false
  }
}

test("one worker serves every batch, answers as a fresh one would, and ends with the workspace", async () => {
  const config = `${NOTE_PID}module.exports = { ...require("./style.cjs"), ...JSON.parse(require("fs").readFileSync("more.json")) }`
  const project = await workspaceOf({ ...installed, ".prettierrc.cjs": config, "style.cjs": "", "more.json": "{}" })
  const formatAfter = async (files, file = "a.js") => {
    project.write(files)
    fs.rmSync(`${project.root}/${file}`, { force: true })
    await project.edit(create(file))
    return project.files()[file]
  }
  expect(await formatAfter({})).toBe('a("b");\n')
  const started = pidsIn(project.root)
  expect(await formatAfter({ ".editorconfig": "[b.js]\nend_of_line = crlf\n" }, "b.js")).toBe('a("b");\r\n')
  expect(await formatAfter({ "p/.prettierrc": "semi: false" }, "p/a.js")).toBe('a("b")\n')
  expect(await formatAfter({ "p/.prettierrc": "singleQuote: true" }, "p/a.js")).toBe("a('b');\n")
  expect(isRunning(started.at(-1))).toBe(true)
  expect(await formatAfter({ "style.cjs": "exports.semi = false" })).toBe('a("b")\n')
  expect(await formatAfter({ "more.json": '{"singleQuote": true}' })).toBe("a('b')\n")
  await project.close()
  await vi.waitUntil(() => !pidsIn(project.root).some(isRunning), { timeout: 30_000 })
})

test("a crash is named, and the next batch gets a new worker", async () => {
  const crash = 'if (!require("fs").existsSync("calm")) { console.error("out of luck"); process.exit(3) }'
  const { edit, write, files } = await workspaceOf({ ...installed, ".prettierrc.cjs": crash })
  expect((await edit(create("a.js"))).data.warnings).toEqual([
    "Prettier did not lint a.js: it exited with 3 (out of luck)."
  ])
  write({ calm: "" })
  await edit(create("b.js"))
  expect(files()["b.js"]).toBe('a("b");\n')
})

test("a worker that hangs ends with a cancelled call, and with a killed server", async () => {
  const root = scratch({ ...installed, ".prettierrc.cjs": `${NOTE_PID}for (;;);`, pids: "" })
  const { call, pid } = await serve(root)
  for (const end of ["cancel", "kill"]) {
    fs.writeFileSync(`${root}/pids`, "")
    const cancelling = new AbortController()
    const calling = call("batch_edit", { operations: [create("a.js")] }, { signal: cancelling.signal })
    const worker = await vi.waitUntil(() => pidsIn(root)[0], { timeout: 60_000 })
    if (end === "cancel") cancelling.abort()
    else process.kill(pid, "SIGKILL")
    await expect(calling).rejects.toThrow()
    await vi.waitUntil(() => !isRunning(worker), { timeout: 30_000 })
  }
})
