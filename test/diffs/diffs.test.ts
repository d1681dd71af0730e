import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { finishSteps } from "../../src/model/steps.ts"
import { mergeTexts } from "../../src/text/diffs/merge.ts"
import { changedText } from "../../src/text/diffs/text-diff.ts"
import { unifiedHunks } from "../../src/text/diffs/unified.ts"
import { readFiles, scratch, snapshot } from "../support/disk.ts"
import { replace, workspaceOf } from "../support/workspace.ts"

const gitApply = (root, patch) => execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: root, input: patch })
const diffOf = (before, after, name = "f") =>
  `--- a/${name}\n+++ b/${name}\n${[...unifiedHunks(before, after)].join("")}`
const changedLines = (patch) => patch.match(/^[-+]/gm).length - 2

const randomFrom = (seed) => (below) => (((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below) | 0

test("git applies the diff of any two small texts", () => {
  const random = randomFrom(1)
  const pieces = ["a\n", "b\n", "\n", "ab\n", "é\r\n", "a", "\r", "-- x\n", "\\\n", "$&\n"]
  const line = () => pieces[random(pieces.length)]
  const pairs = Array.from({ length: 400 }, (_, at) => {
    const before = Array.from({ length: random(40) }, line)
    const after = before.flatMap((kept) => (random(10) > 0 ? kept : Array.from({ length: random(3) }, line)))
    return { name: `f${at}`, before: before.join(""), after: at % 9 === 0 ? line() : after.join("") }
  }).filter(({ before, after }) => before !== after)
  const root = scratch(Object.fromEntries(pairs.map(({ name, before }) => [name, before])))
  gitApply(root, pairs.map(({ name, before, after }) => diffOf(before, after, name)).join(""))
  expect(readFiles(root)).toEqual(Object.fromEntries(pairs.map(({ name, after }) => [name, after])))
})

const numbered = Array.from({ length: 60_000 }, (_, at) => `line ${at}\n`)
const pick = randomFrom(2)
const repeating = numbered.map(() => `${pick(7)}\n`)

test.for<[string, Array<string>, Array<string>, number]>([
  ["both ends", numbered, ["first\n", ...numbered, "last"], 2],
  ["many scattered lines", numbered, numbered.map((line, at) => (at % 20 === 0 ? "x\n" : line)), 6000],
  ["a block moved far", numbered, [...numbered.slice(100), ...numbered.slice(0, 100)], 200],
  ["a large deletion and an edit", numbered, ["x\n", ...numbered.slice(0, 1000), ...numbered.slice(41_000)], 40_001],
  ["every line", numbered, numbered.map((line) => ` ${line}`), 120_000],
  ["lines that all repeat", repeating, repeating.flatMap((line, at) => (at % 900 === 0 ? ["x\n", line] : line)), 67]
])("the diff of a large text holds only what changed: %s", ([, old, fresh, count]) => {
  const before = old.join("")
  const after = fresh.join("")
  const patch = diffOf(before, after)
  const root = scratch({ f: before })
  gitApply(root, patch)
  expect(readFiles(root)["f"] === after).toBe(true)
  expect(changedLines(patch)).toBe(count)
  const runs = [...changedText(before, after)].filter((run) => run !== undefined)
  expect(runs.every(({ from }, at) => at === 0 || runs[at - 1].to < from)).toBe(true)
})

test.for([[numbered], [repeating]])("a large merge keeps both sides' changes, unless they touch", ([lines]) => {
  const changed = (...places) => lines.map((line, at) => (places.includes(at) ? `new ${at}\n` : line)).join("")
  expect(
    finishSteps(mergeTexts(changed(), changed(0, 59_999), changed(5, 30_000))) === changed(0, 5, 30_000, 59_999)
  ).toBe(true)
  expect(finishSteps(mergeTexts(changed(), changed(0, 59_999), changed(1, 30_000)))).toBeUndefined()
})

test("git makes of a preview what the batch makes", async () => {
  const files = {
    "bom.txt": "\ufeffa\r\nb\r\n",
    "né w.txt": "a",
    'q"\u0001.txt': "a\n",
    "old.txt": "a\nb\n",
    "gone.txt": "\ufeffa\n",
    "empty.txt": ""
  }
  const operations: any = [
    ...["bom.txt", "né w.txt", "old.txt"].map((file) => replace(file, "a", "A")),
    { op: "substitute", include: ["q*"], old: "a", new: "A" },
    { op: "move", file: "old.txt", to: "sub/new.txt" },
    { op: "delete", file: "gone.txt" },
    { op: "delete", file: "empty.txt" },
    { op: "create", file: "made.txt", content: "m\n" }
  ]
  const project = await workspaceOf(files)
  const { data, text } = await project.batchEditCheck({ operations })
  expect(data.blocking, text).toBe(false)
  const copy = scratch(files)
  gitApply(copy, data.diff)
  await project.batchEdit({ operations })
  expect(snapshot(copy)).toEqual(snapshot(project.root))
})
