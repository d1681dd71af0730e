import { spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { Diagnostic } from "../../src/index.ts"
import { readFiles, scratch } from "../support/disk.ts"
import { BIN, REPOSITORY } from "../support/server.ts"

const read = (...names) => fs.readFileSync(path.join(REPOSITORY, ...names), "utf8")
const PAGES = [
  "README.md",
  ...fs.readdirSync(`${REPOSITORY}/docs`).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))
]

function run(command, args, env = {}) {
  const cwd = scratch()
  const ran = spawnSync(command, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, EDITSET_STATE_DIR: scratch(), ...env }
  })
  expect(ran.status, ran.stdout + ran.stderr).toBe(0)
  return { ...ran, left: readFiles(cwd) }
}

test.each([
  [
    "demo",
    /3 modified.*no new type errors[^]*found 2 new errors[^]*pay.js:1:10: TS2305[^]*ANCHOR_NOT_FOUND[^]*as it was[^]*3 modified, 1 created[^]*is changed[^]*4 paths restored[^]*as it was/
  ],
  ["promise", /batch_edit ✓ 1 created[^]*batch_rollback ✓/],
  ["effect", /created: 1[^]*restored: .*notes.txt/],
  ["memory", /Every file was put back[^]*a.txt.*old.*b.txt.*old/]
])("%s.mjs runs, and leaves nothing behind", (name, output) => {
  const { stdout, left } = run(process.execPath, [`${REPOSITORY}/docs/examples/${name}.mjs`])
  expect([stdout, left]).toEqual([expect.stringMatching(output), {}])
})

test("the README opens with lines that the demo prints", () => {
  const lines = (text) => text.replaceAll(/\b[cd]_\w{8}\b/g, "ID").split("\n")
  const [, shown] = /<!-- demo -->\n```\n([^]*?)```/.exec(read("README.md"))!
  const { stdout } = run(process.execPath, [`${REPOSITORY}/docs/examples/demo.mjs`])
  expect(lines(stdout)).toEqual(expect.arrayContaining(lines(shown)))
})

test("the command line's walk-through runs", () => {
  const [, script] = /<!-- run -->\n```sh\n([^]*?)```/.exec(read("docs/getting-started.md"))!
  const { stdout } = run("sh", ["-ec", `editset() { "$NODE" "$BIN" "$@"; }\n${script}`], {
    NODE: process.execPath,
    BIN
  })
  expect(stdout).toMatch(/verify passed[^]*undo ✓/)
})

test.each(PAGES)("%s quotes its examples as they are, and its links lead somewhere", (page) => {
  const [text, folder] = [read(page), path.dirname(page)]
  for (const [, file, snippet] of text.matchAll(/<!-- from (\S+) -->\n```\w+\n([^]*?)```/g))
    expect(read(folder, file)).toContain(snippet)
  for (const [, file, heading] of text.matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
    expect(fs.existsSync(path.join(REPOSITORY, folder, file)), file).toBe(true)
    if (!heading) continue
    const headings = (file ? read(folder, file) : text).match(/(?<=^#+ ).*/gm)!
    expect(
      headings.map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-")
      )
    ).toContain(heading)
  }
})

test("every diagnostic code is explained", () => {
  expect(
    read("docs/diagnostics.md")
      .match(/(?<=^\| `)[A-Z_]+/gm)
      ?.toSorted()
  ).toEqual(Diagnostic.fields.code.literals.toSorted())
})
