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
    expect(all.text).toMatch(/4 matches in 3 files\n.*in unsure code \(1 line\): src\/use.ts:4\n/)
    expect(places(await search({ offset: 1, limit: 1 }))).toEqual(["src/use.ts:2"])
    expect(places(await search({ include: ["test/**"] }))).toEqual(["test/box.ts:2"])
    expect(places(await search({ path: "test" }))).toEqual(["box.ts:2"])
    expect(places(await search({ path: "src/use.ts" }))).toEqual(["src/use.ts:2"])
    expect((await search({ files_only: true })).data.files[1]).toEqual({ file: "src/use.ts", count: 2 })
    expect(places(await search({ pattern: "make" }))).toEqual(["src/box.ts:4", "src/use.ts:1", "src/use.ts:2"])
    expect((await search({ pattern: "Box.ad" })).text).toContain("SYMBOL_NOT_FOUND")
    expect((await search({ is_regex: true })).text).toContain("cannot be combined with is_regex")
  })

  test("takes the names that importers give to a default export, and a constructor's calls", async () => {
    const project = await projectOf({
      "tsconfig.json": TSCONFIG,
      "src/box.ts": "export default class Box {\n  constructor(n: number) {}\n}\n",
      "src/index.ts": 'export { default as Crate } from "./box"\n',
      "src/use.ts":
        'import Carton from "./box"\nimport { Crate } from "./index"\nnew Carton(1)\nclass Same extends Crate {}\nnew Same(2)\nclass Own extends Same {\n  constructor() {\n    super(3)\n  }\n}\nnew Own()\n'
    })
    const search = async (pattern) => places(await project.call("search_files", { pattern, defined_in: "src/box.ts" }))
    const inUse = (...lines) => lines.map((line) => `src/use.ts:${line}`)
    expect(await search("Box")).toEqual(["src/box.ts:1", "src/index.ts:1", ...inUse(1, 2, 3, 4)])
    expect(await search("Box.constructor")).toEqual(["src/box.ts:2", ...inUse(3, 5, 8)])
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
