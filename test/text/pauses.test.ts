// Long searches must pause, or a server could not answer a ping or a cancel while they run.
import { expect, test } from "vitest"
import { chunkSpans } from "../../src/patch/chunk-spans.ts"
import { anchorSpans } from "../../src/text/anchors/spans.ts"
import { Lines } from "../../src/text/lines.ts"

const COUNT = 100_000

/** Runs `search` on a long text, and gives the most lines that it read between two pauses. */
function mostLinesAtOnce(search) {
  let read = 0
  let most = 0
  class Counting extends Lines {
    override at(index) {
      most = Math.max(most, ++read)
      return super.at(index)
    }
  }
  const lines = new Counting(Array.from({ length: COUNT }, (_, at) => `line ${at} {\n`).join(""))
  const codes: Array<string> = []
  const steps = search(lines, (_, { code }) => codes.push(code))
  while (!steps.next().done) read = 0
  return { most, codes }
}

const origin = { op: 0 }

test.each([
  ["line 99999 {", []],
  ["  line 99999 {", ["ANCHOR_NORMALIZED"]],
  ["nowhere", ["ANCHOR_NOT_FOUND"]]
])("the search for the anchor %j pauses", (old, expected) => {
  const { most, codes } = mostLinesAtOnce((lines, report) =>
    anchorSpans(lines, [{ origin, old: [old], new: [] }], report)
  )
  expect(codes).toEqual(expected)
  expect(most).toBeLessThan(COUNT / 5)
})

test("the search for a patch's scope pauses", () => {
  const chunk: any = { origin, file: "a", scopes: ["line 99998"], old: "line 99999 {\n", new: "", marks: "-" }
  const { most } = mostLinesAtOnce((lines, report) => chunkSpans(lines, [chunk], report))
  expect(most).toBeGreaterThan(0)
  expect(most).toBeLessThan(COUNT / 5)
})
