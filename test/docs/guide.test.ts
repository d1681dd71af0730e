// Runs the guide's examples, each section on a fresh copy of its project. `vitest -u` rewrites the replies that the guide
// shows, and guide.diff, which holds what each section does to the project.
import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { readFiles } from "../support/disk.ts"
import { BIN, REPOSITORY } from "../support/server.ts"
import { workspaceOf } from "../support/workspace.ts"
import { blocksOf, read } from "./pages.ts"

const SHOP = readFiles(`${REPOSITORY}/docs/examples/shop`)

/** Ids are random, so the page shows these in their place. */
const SHOWN_IDS = { c: "c_7k2m9x4q", d: "d_4h8c1w6t" }

function runScript(script, { root, stateDir }) {
  const env = { ...process.env, EDITSET_STATE_DIR: stateDir, NODE: process.execPath, BIN }
  const command = `editset() { "$NODE" "$BIN" "$@"; }\n${script}`
  const { status, stdout, stderr } = spawnSync("sh", ["-ec", command], { cwd: root, encoding: "utf8", env })
  expect(status, stdout + stderr).toBe(0)
  expect(stdout).toMatch(/verify passed[^]*\+ {2}let sum = 1[^]*undo ✓/)
  expect(readFiles(root)).toMatchObject(SHOP)
}

async function runSection(section) {
  const workspace = await workspaceOf(SHOP)
  const blocks = blocksOf(section)
  let text = section
  let draft = ""
  for (const [at, { info, body }] of blocks.entries()) {
    if (info === "sh") runScript(body, workspace)
    if (!info.startsWith("json ")) continue
    const reply = await workspace.call(info.slice("json ".length), JSON.parse(body.replace(SHOWN_IDS.d, draft)))
    draft = reply.data.draft ?? ""
    const next = blocks[at + 1]
    if (next?.info === "text") {
      const shown = reply.text.replace(/\b([cd])_\w{8}\b/g, (_, kind) => SHOWN_IDS[kind])
      text = text.replace(next.whole, () => `\`\`\`text\n${shown}\n\`\`\`\n`)
    } else {
      // A reply that the guide leaves out must hold no surprise.
      expect([reply.success, reply.data.preflight?.diagnostics ?? []], reply.text).toEqual([true, []])
    }
  }
  const { diff } = (await workspace.call("show_changes", {})).data
  return { text, diff: diff && `${section.split("\n")[0]}\n${diff}` }
}

test("the guide's examples do what it says", async () => {
  // Each section starts a parser process, and all at once could pass its time limit on a busy machine.
  const sections: Array<{ text: string; diff: string }> = []
  for (const section of read("docs/guide.md").split(/^(?=## )/m)) sections.push(await runSection(section))
  await expect(sections.map(({ text }) => text).join("")).toMatchFileSnapshot("../../docs/guide.md")
  await expect(sections.map(({ diff }) => diff).join("")).toMatchFileSnapshot("guide.diff")
})
