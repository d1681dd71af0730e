// Every fenced block of the manual is run: by guide.test.ts, as a quote of a program, or by the script that it names.
import { spawnSync } from "node:child_process"
import path from "node:path"
import { expect, test } from "vitest"
import { readFiles, scratch } from "../support/disk.ts"
import { REPOSITORY } from "../support/server.ts"
import { blocksOf, PAGES, read } from "./pages.ts"

const PROGRAMS = {
  "docs/examples/demo.mjs":
    /3 modified, 1 created.*no new type errors[^]*found 2 new errors[^]*pay.js:1:10: TS2305[^]*ANCHOR_NOT_FOUND[^]*as it was[^]*3 modified, 1 created[^]*is changed[^]*4 paths restored[^]*as it was/,
  "docs/examples/promise.mjs": /batch_edit ✓ 1 created[^]*batch_rollback ✓/,
  "docs/examples/effect.mjs": /created: 1[^]*restored: .*notes.txt/,
  "docs/examples/memory.mjs": /Every file was put back[^]*a.txt.*old.*b.txt.*old/
}

/** The files that a page may quote. contributing.test.ts runs the last. */
const QUOTABLE = [...Object.keys(PROGRAMS), "test/docs/empty-operation.ts"]

const linesWithoutIds = (text) => text.replaceAll(/\b[cd]_\w{8}\b/g, "ID").split("\n")

test.each(Object.entries(PROGRAMS))("%s runs, and leaves nothing behind", (file, output) => {
  const cwd = scratch()
  const env = { ...process.env, EDITSET_STATE_DIR: scratch() }
  const { status, stdout, stderr } = spawnSync(process.execPath, [`${REPOSITORY}/${file}`], {
    cwd,
    encoding: "utf8",
    env
  })
  expect([status, stdout, readFiles(cwd)], stderr).toEqual([0, expect.stringMatching(output), {}])
  if (!file.endsWith("demo.mjs")) return
  const shown = blocksOf(read("README.md")).find(({ marker }) => marker === "demo")!
  expect(linesWithoutIds(stdout)).toEqual(expect.arrayContaining(linesWithoutIds(shown.body)))
})

/** Whether a script reads a page with this block, or has a line with the words of each command. Paths may differ. */
function scriptRuns(script, commands) {
  const lines = script.split("\n")
  const wordsOf = (command) => command.split(/\s+/).filter((word) => word !== "" && !word.includes("/"))
  const isThere = (command) => lines.some((line) => wordsOf(command).every((word) => line.includes(word)))
  const isRead = (page) => script.includes(page) && blocksOf(read(page)).some(({ body }) => body === commands)
  return PAGES.some(isRead) || commands.split(/&&|\n/).every(isThere)
}

function blocksThatNothingRuns(page, text) {
  const blocks = blocksOf(text)
  const isCall = (block) => block?.info.startsWith("json ")
  return blocks.filter((block, at) => {
    const { marker, info, body } = block
    if (marker === "demo") return page !== "README.md" || blocks.findIndex((one) => one.marker === "demo") !== at
    if (marker.startsWith("from ")) return !QUOTABLE.includes(quotedFile(page, marker))
    if (marker.startsWith("run by ")) {
      const scripts = marker.slice("run by ".length).split(", ")
      return !scriptRuns(scripts.map((script) => read(script)).join("\n"), body)
    }
    return !(
      page === "docs/guide.md" &&
      (info === "sh" || isCall(block) || (info === "text" && isCall(blocks[at - 1])))
    )
  })
}

const quotedFile = (page, marker) => path.posix.join(path.posix.dirname(page), marker.slice("from ".length))

test.each(PAGES)("every block of %s is run", (page) => {
  expect(blocksThatNothingRuns(page, read(page)).map(({ whole }) => whole)).toEqual([])
})

test.each([
  ["docs/reference.md", "```sh\neditset log\n```\n"],
  ["docs/guide.md", "```json\n{}\n```\n"],
  ["docs/guide.md", "- A list\n  ```text\n  batch_edit ✓\n  ```\n"],
  ["docs/embedding.md", "<!-- from ../package.json -->\n```json\n{}\n```\n"],
  ["README.md", "<!-- run by .ci/run -->\n```sh\nnpm ci && npm run nothing\n```\n"]
])("a new block that nothing runs is noticed in %s", (page, text) => {
  expect(blocksThatNothingRuns(page, text)).toHaveLength(1)
})

// A quote is its whole file, less the opening comment and any imports from this repository. `vitest -u` rewrites it.
test.each(PAGES.filter((page) => read(page).includes("<!-- from ")))(
  "%s quotes its programs as they are",
  async (page) => {
    let text = read(page)
    for (const { whole, marker, info } of blocksOf(text).filter((block) => block.marker.startsWith("from "))) {
      const program = read(quotedFile(page, marker)).replace(/^(?:\/\/.*\n)+/, "")
      const quote = program.includes('from "../') ? program.replace(/^(?:import .*\n)+\n/, "") : program
      text = text.replace(whole, () => `<!-- ${marker} -->\n\`\`\`${info}\n${quote}\`\`\`\n`)
    }
    await expect(text).toMatchFileSnapshot(`../../${page}`)
  }
)
