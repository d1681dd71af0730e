import { describe, expect, test } from "vitest"
import { projectOf, TSCONFIG } from "./project.ts"

const places = ({ data }) => data.matches.map(({ file, line }) => `${file}:${line}`)

describe("search_files with defined_in", { timeout: 60_000 }, () => {
  test("lists true uses alone, with the usual paging and narrowing", async () => {
    const project = await projectOf({
      "tsconfig.json": TSCONFIG,
      "src/box.ts": "export class Box {\n  add() {}\n}\nexport const make = () => new Box()\n",
      "src/use.ts":
        'import { make as box } from "./box"\nbox().add(), box().add()\nnew Set().add(1)\nJSON.parse("").add()\n',
      "test/box.ts": 'import { Box } from "../src/box"\nnew Box().add()\n'
    })
    const search = (more = {}) =>
      project.call("search_files", { pattern: "Box.add", defined_in: "src/box.ts", ...more })
    const all = await search()
    expect(places(all)).toEqual(["src/box.ts:2", "src/use.ts:2", "test/box.ts:2"])
    expect(all.text).toMatch(/4 matches in 3 files\n.*1 more line: src\/use.ts:4\n/)
    expect(places(await search({ offset: 1, limit: 1 }))).toEqual(["src/use.ts:2"])
    expect(places(await search({ include: ["test/**"] }))).toEqual(["test/box.ts:2"])
    expect(places(await search({ path: "test" }))).toEqual(["box.ts:2"])
    expect(places(await search({ path: "src/use.ts" }))).toEqual(["src/use.ts:2"])
    expect((await search({ files_only: true })).data.files[1]).toEqual({ file: "src/use.ts", count: 2 })
    expect(places(await search({ pattern: "make" }))).toEqual(["src/box.ts:4", "src/use.ts:1", "src/use.ts:2"])
    expect((await search({ pattern: "Box.ad" })).text).toContain("SYMBOL_NOT_FOUND")
    expect((await search({ is_regex: true })).text).toContain("cannot be combined with is_regex")
  })

  test("takes Python's overrides, and a method that overrides a library's", async () => {
    const project = await projectOf({
      "a.py": "import json\n\n\nclass A(json.JSONEncoder):\n    def default(self, o): ...\n",
      "b.py": "from a import A\n\n\nclass B(A):\n    def default(self, o): ...\n\n\nB().default(1)\ndefault = 2\n"
    })
    const found = await project.call("search_files", { pattern: "A.default", defined_in: "a.py" })
    expect(places(found)).toEqual(["a.py:5", "b.py:5", "b.py:8"])
  })
})
