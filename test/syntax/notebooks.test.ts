import { describe, expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const linesOf = (source) => source.split(/(?<=\n)/).filter(Boolean)
const image = { data: { "image/png": "QUJD".repeat(50) }, metadata: {}, output_type: "display_data" }
const fresh = (id, source) => ({
  cell_type: "code",
  execution_count: null,
  id,
  metadata: {},
  outputs: [],
  source: linesOf(source)
})
const ran = (id, source) => ({ ...fresh(id, source), execution_count: 1, outputs: [image] })
const markdown = (id, source) => ({ cell_type: "markdown", id, metadata: {}, source: linesOf(source) })
const saved = (cells, { minor = 5, indent = 1 }: any = {}) =>
  `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: minor }, null, indent)}\n`

const [a, b, c] = [ran("a", 't = df["é"]\nt'), markdown("b", "# Title"), ran("c", "plot()")]
const replace = (...edits) => ({ op: "replace", file: "n.ipynb", edits })
const withoutNewIds = (text) => text.replace(/"[0-9a-f]{8}"/g, '"new"')

test("an outline gives sources and describes outputs, and a symbol is one cell", async () => {
  const { call } = project({ "n.ipynb": saved([a, b, c]) })
  const { data } = await call("read_file", { file: "n.ipynb", outline: true })
  expect(data.content).toBe(
    'cell a (#1) code · 1 output: image/png\n1|t = df["é"]\n2|t\ncell b (#2) markdown\n1|# Title\ncell c (#3) code · 1 output: image/png\n1|plot()'
  )
  expect(data.symbols[1]).toEqual({ name: "b", kind: "markdown", line: 22, end_line: 29 })
  const page = await call("read_file", { file: "n.ipynb", outline: true, max_chars: 60 })
  expect(page.text).toContain("go on with start_line 22")
  expect((await call("read_file", { file: "n.ipynb", symbol: "#1", start_line: 2 })).data.content).toBe("2|t")
})

const EDITS: Array<[string, Array<object>, Array<object>]> = [
  ["a new source", [{ symbol: "a", new: 'x = "\\n"\ny\n' }], [fresh("a", 'x = "\\n"\ny'), b, c]],
  ["an anchor", [{ symbol: "#1", old: "t", new: "u" }], [fresh("a", 't = df["é"]\nu'), b, c]],
  ["a line beside an anchor", [{ symbol: "a", old: "t", insert_after: "u" }], [fresh("a", 't = df["é"]\nt\nu'), b, c]],
  ["a removed last line", [{ symbol: "a", old: "t", new: "" }], [fresh("a", 't = df["é"]'), b, c]],
  ["a wrap", [{ symbol: "c", body: true, indent: 1, insert_before: "if x:" }], [a, b, fresh("c", "if x:\n    plot()")]],
  ["an emptied body", [{ symbol: "b", body: true, new: "" }], [a, markdown("b", ""), c]],
  ["the same source", [{ symbol: "c", new: "plot()\n" }], [a, b, c]],
  ["a change of type", [{ symbol: "c", new: "# %% [markdown]\nHi" }], [a, b, markdown("c", "Hi")]],
  [
    "new cells, by the positions as they were",
    [
      { symbol: "#2", insert_before: "z" },
      { symbol: "#1", insert_before: "# %% [markdown]\n# Top", insert_after: "z" },
      { symbol: "#3", insert_after: "end()" }
    ],
    [markdown("new", "# Top"), a, fresh("new", "z"), fresh("new", "z"), b, c, fresh("new", "end()")]
  ],
  ["a removed first cell", [{ symbol: "a", new: "" }], [b, c]],
  [
    "a removal beside an insert",
    [
      { symbol: "c", new: "" },
      { symbol: "c", insert_after: "z" }
    ],
    [a, b, fresh("new", "z")]
  ],
  ["the removal of all", ["a", "b", "c"].map((symbol) => ({ symbol, new: "" })), []],
  ["a move to the end", [{ symbol: "a", move_to: { file: "n.ipynb" } }], [b, c, a]],
  ["a move after a cell", [{ symbol: "c", move_to: { file: "n.ipynb", after: "#1" } }], [a, c, b]]
]

const STYLES = [
  (cells) => saved(cells),
  (cells) => `\ufeff${saved(cells, { indent: "\t" }).replaceAll("\n", "\r\n").trimEnd()}`,
  (cells) => saved(cells, { indent: 0 }).replaceAll("é", "\\u00e9"),
  (cells) =>
    saved(
      cells.map((cell) => ({ ...cell, source: cell.source.join("") })),
      { indent: 2 }
    )
]

test.each(EDITS)("%s keeps the file's style", async (_, edits, cells) => {
  for (const style of STYLES) {
    const { edit, files } = project({ "n.ipynb": style([a, b, c]) })
    const { success, text } = await edit(replace(...edits))
    expect(success, text).toBe(true)
    expect(withoutNewIds(files()["n.ipynb"])).toBe(style(cells))
    const ids = files()["n.ipynb"].match(/"[0-9a-f]{8}"/g) ?? []
    expect(new Set(ids).size).toBe(ids.length)
  }
})

test("two operations may edit one cell, and the reply names new cells and cleared outputs", async () => {
  const { edit, files } = project({ "n.ipynb": saved([a]) })
  const result = await edit(
    replace({ symbol: "a", old: "t", new: "u" }),
    replace({ symbol: "a", body: true, insert_before: "s" }),
    { op: "append", file: "n.ipynb", content: "z\n" }
  )
  expect(result.text).toMatch(/cleared the outputs of cell a[^]*new code cell \w{8}/)
  expect(result.text).not.toContain("NO_CHANGE")
  expect(withoutNewIds(files()["n.ipynb"])).toBe(saved([fresh("a", 's\nt = df["é"]\nu'), fresh("new", "z")]))
})

test("a cell that moves keeps its outputs, and has an id only where the format does", async () => {
  const old = (cells) =>
    saved(
      cells.map((cell) => ({ ...cell, id: undefined })),
      { minor: 4, indent: 2 }
    )
  const { edit, files } = project({
    "n.ipynb": saved([a, b, c, ran("d", "def f(): pass")]),
    "old.ipynb": old([b, c]),
    "twin.ipynb": saved([c])
  })
  const moves = { a: "old.ipynb", b: "made.ipynb", c: "twin.ipynb", d: "lib.py" }
  const { success, text } = await edit(
    replace(...Object.entries(moves).map(([symbol, file]) => ({ symbol, move_to: { file } }))),
    {
      op: "replace",
      file: "old.ipynb",
      edits: [
        { symbol: "#1", insert_before: "z" },
        { symbol: "#2", move_to: { file: "n.ipynb" } }
      ]
    }
  )
  expect(success, text).toBe(true)
  expect(JSON.parse(withoutNewIds(JSON.stringify(files()).replace(/\\"[0-9a-f]{8}\\"/g, '\\"new\\"')))).toEqual({
    "n.ipynb": saved([{ ...c, id: "new" }]),
    "old.ipynb": old([fresh("", "z"), b, a]),
    "made.ipynb": saved([b]),
    "twin.ipynb": saved([c, { ...c, id: "new" }]),
    "lib.py": "def f(): pass\n"
  })
})

test.each([
  ["SYMBOL_NOT_FOUND", [{ symbol: "#0", new: "x" }]],
  ["SYMBOL_NOT_FOUND", [{ symbol: "#-1", new: "x" }]],
  ["SYMBOL_AMBIGUOUS", [{ symbol: "c", new: "x" }]],
  ["ANCHOR_NOT_FOUND", [{ symbol: "a", old: "plot()", new: "x" }]],
  ["INVALID_ARGUMENT", [{ symbol: "a", indent: 1 }]],
  ["SUSPECT_CONTENT", [{ symbol: "a", new: "x = 1\n# ... rest of the code unchanged ..." }]],
  [
    "OVERLAPPING_EDITS",
    [
      { symbol: "a", new: "" },
      { symbol: "#1", old: "t", new: "u" }
    ]
  ],
  [
    "OVERLAPPING_EDITS",
    [
      { symbol: "a", new: "x" },
      { symbol: "a", old: "t", new: "u" }
    ]
  ]
])("%s for %j", async (code, edits) => {
  const result = await project({ "n.ipynb": saved([a, c, c]) }).edit(replace(...edits))
  expect([result.success, codesOf(result)]).toEqual([false, [code]])
})

test("a notebook that is not JSON is refused with the line", async () => {
  const { text } = await project({ "n.ipynb": '{\n<<<<<<< HEAD\n"cells": []}' }).edit(
    replace({ symbol: "#1", new: "x" })
  )
  expect(text).toContain("not JSON at line 2")
})

describe("substitute", () => {
  const code = 'if rows:\n\trows += f("é\\n")\nrows'
  const cells = (source, prose = "All rows.") => [ran("rows", source), markdown("b", prose), fresh("c", "")]
  const styles = [
    (text) => text,
    (text) => text.replaceAll("é", "\\u00e9").replaceAll("\n", "\r\n"),
    (text) => JSON.stringify(JSON.parse(text), (key, value) => (key === "source" ? value.join("") : value))
  ]

  test.each<[any, number, string, string?]>([
    [{ old: "rows", new: "n", word: true }, 4, 'if n:\n\tn += f("é\\n")\nn', "All n."],
    [{ old: '"é\\n"', new: '"é\t"' }, 1, 'if rows:\n\trows += f("é\t")\nrows'],
    [{ old: ":\n\trows", new: ":\n\ta()\n\tb" }, 1, 'if rows:\n\ta()\n\tb += f("é\\n")\nrows'],
    [{ old: "if rows:\n\t", new: "" }, 1, 'rows += f("é\\n")\nrows'],
    [{ old: "^rows$", new: "", is_regex: true }, 1, 'if rows:\n\trows += f("é\\n")\n'],
    [{ old: "^\\t(\\w+)", new: "\tx\n\t$1", is_regex: true }, 1, 'if rows:\n\tx\n\trows += f("é\\n")\nrows'],
    [{ old: "f($A)", new: "g($A, 1)", is_pattern: true }, 1, 'if rows:\n\trows += g("é\\n", 1)\nrows']
  ])(
    "%j changes only source, as often as a search says",
    async ({ old, new: typed, ...flags }, count, after, prose) => {
      for (const style of styles) {
        for (const scope of [{ file: "n.ipynb" }, { include: ["*"] }]) {
          const { call, edit, files } = project({ "n.ipynb": style(saved(cells(code))) })
          expect((await call("search_files", { pattern: old, ...flags })).data.total).toBe(count)
          const reply = await edit({ op: "substitute", ...scope, old, new: typed, ...flags, expected_count: count })
          expect(files()["n.ipynb"], reply.text).toBe(style(saved(cells(after, prose))))
        }
      }
    }
  )

  test("on a real disk, finds what only the unescaped source holds, and passes over the JSON", async () => {
    const tree = { "a.ipynb": saved([ran("data", "x")]), "b.ipynb": saved([fresh("b", "\tdata")]), "c.py": "data\n" }
    const { call, batchEdit, files } = await workspaceOf(tree)
    const found = await call("search_files", { pattern: "DATA", word: true, ignore_case: true })
    expect(found.data.matches.map(({ file }) => file)).toEqual(["b.ipynb", "c.py"])
    expect(found.text).toContain("The JSON has more matches in a.ipynb")
    const operation = { op: "substitute", include: ["*"], old: "data", new: "rows", word: true, expected_count: 2 }
    await batchEdit({ operations: [operation], lint: false })
    expect(files()).toEqual({ ...tree, "b.ipynb": saved([fresh("b", "\trows")]), "c.py": "rows\n" })
  })

  test("mixes with an edit of the same cell, and is refused for metadata or a broken notebook", async () => {
    const { edit, files } = project({ "n.ipynb": saved([fresh("a", "x\ny\nz")]), "bad.ipynb": '{"cells": [x' })
    const substitute = (file, old) => ({ op: "substitute", file, old, new: "w" })
    await edit(substitute("n.ipynb", "x"), replace({ symbol: "a", old: "z", new: "u\nv" }))
    expect(files()["n.ipynb"]).toBe(saved([fresh("a", "w\ny\nu\nv")]))
    expect((await edit(substitute("n.ipynb", "nbformat_minor"))).text).toContain("for metadata, use set")
    expect((await edit(substitute("bad.ipynb", "x"))).text).toContain("cells cannot be read")
  })
})
