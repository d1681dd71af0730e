import { execFileSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const TREE = {
  ".gitignore": "dist/\n*.log\n!keep.log\n",
  ".env": "user=1\n",
  "keep.log": "user\n",
  "drop.log": "user\n",
  "dist/a.ts": "user\n",
  "node_modules/p/a.ts": "user\n",
  ".git/config": "user\n",
  "blob.bin": Buffer.from("user\n\0"),
  "src/.gitignore": "/local.ts\n",
  "src/local.ts": "user\n",
  "src/a.ts": "\ufeffuser(user)\r\nusers\r\nUser\r\n",
  "src/deep/b.py": "éuser user_ user\u0301\n-user $(x).*\n",
  "src/wide.txt": Buffer.from("\ufeffuser\n", "utf16le"),
  "src/[id].tsx": "user",
  "src/loop": { symlink: ".." },
  "src/link.ts": { symlink: "a.ts" }
}

describe.each([
  ["ripgrep", workspaceOf],
  ["the walking finder", async (tree) => project(tree)]
])("with %s", (_, open) => {
  const search = async (args, tree: any = TREE) => (await open(tree)).call("search_files", args)
  const places = ({ data }) => data.matches.map(({ file, line }) => `${file}:${line}`).join(" ")

  test.each([
    [{ word: true }, ".env:1 keep.log:1 src/[id].tsx:1 src/a.ts:1 src/deep/b.py:2 src/wide.txt:1", 7],
    [{ include: ["*.ts"] }, "src/a.ts:1 src/a.ts:2", 3],
    [{ include: ["*.ts"], ignore_case: true, word: true }, "src/a.ts:1 src/a.ts:3", 3],
    [
      { include: ["*.ts"], no_ignore: true, word: true },
      "dist/a.ts:1 node_modules/p/a.ts:1 src/a.ts:1 src/local.ts:1",
      5
    ],
    [{ include: ["src/**/*.{py,txt}", "!wide.*"] }, "src/deep/b.py:1 src/deep/b.py:2", 4],
    [{ include: ["[id].tsx"] }, "src/[id].tsx:1", 1],
    [{ path: "src/deep", word: true }, "b.py:2", 1],
    [{ pattern: "-user $(x).*" }, "src/deep/b.py:2", 1],
    [{ pattern: "^[uU]sers?$", is_regex: true, include: ["a.ts"] }, "src/a.ts:2 src/a.ts:3", 2],
    [{ pattern: "absent" }, "", 0]
  ])("%j", async (args, found, total) => {
    const result = await search({ pattern: "user", ...args })
    expect([places(result), result.data.total]).toEqual([found, total])
  })

  test.each([{ word: true }, {}, { pattern: ")\nusers" }, { pattern: "$(x)" }])(
    "the total for %j is a substitute's count",
    async (args: any) => {
      const { call } = await open(TREE)
      const { pattern = "user", word = false } = args
      const { total } = (await call("search_files", { pattern, word, include: ["*"] })).data
      const operations = [{ op: "substitute", include: ["*"], old: pattern, new: "x", word, expected_count: total }]
      expect(total).toBeGreaterThan(0)
      expect(codesOf(await call("batch_edit_check", { operations, allow: ["SYNTAX_ERROR"] }))).not.toContain(
        "COUNT_MISMATCH"
      )
    }
  )

  test.each([
    ["src/*", "src/a.js"],
    ["src", "src/a.js src/chart.js/b.md"],
    ["**/*.js", "src/a.js"],
    ["app/[id]/*.tsx", "app/[id]/p.tsx"],
    ["app/[hi]/*.tsx", "app/i/p.tsx"]
  ])("include %s selects only what it names", async (glob, files) => {
    const tree = Object.fromEntries(
      ["src/a.js", "src/chart.js/b.md", "app/[id]/p.tsx", "app/i/p.tsx"].map((file) => [file, "x"])
    )
    expect(places(await search({ pattern: "x", include: [glob] }, tree)).replaceAll(":1", "")).toBe(files)
  })

  test.each([
    ["run(", { word: true }, "run(a)\nrerun(b)\nrun()\n", 2],
    [".x", { word: true }, "a.x a.xy .x\n", 2],
    ["a\rb", {}, "a\rb a\rb\na\r\nb\n", 2],
    ["a\r", {}, "a\ra\r\na\r", 2],
    ["a\r\nb", {}, "a\nb a\r\nb a\rb", 2],
    ["x", {}, "x x\n".repeat(300), 600]
  ])("search and substitute count %j %j alike", async (pattern, options, f, total) => {
    const { call } = await open({ f })
    expect((await call("search_files", { pattern, ...options })).data.total).toBe(total)
    const operations = [{ op: "substitute", include: ["*"], old: pattern, new: "y", ...options, expected_count: total }]
    expect(codesOf(await call("batch_edit_check", { operations }))).toEqual([])
  })

  test.each([
    ["kiwi", "nul.js wide.txt"],
    ["café", "latin.txt wide.txt"],
    ["日本", "sjis.txt"]
  ])("names the files that hold %s but are left out", async (pattern, files) => {
    const tree = {
      "a.txt": "kiwi café 日本\n",
      "nul.js": "'\0'\nkiwi\n",
      "wide.txt": Buffer.from("kiwi café\n", "utf16le"),
      "latin.txt": Buffer.from("café\n", "latin1"),
      "sjis.txt": Buffer.from([0x93, 0xfa, 0x96, 0x7b]),
      "other.bin": "\0plum",
      "han.txt": "caf野\n"
    }
    const { data, text } = await search({ pattern }, tree)
    expect([data.total, data.diagnostics.map(({ file }) => file).join(" ")]).toEqual([1, files])
    expect(data.diagnostics[0]).toMatchObject({ code: "FILE_SKIPPED", severity: "warning" })
    for (const file of files.split(" ")) expect(text).toContain(file)
  })

  test("files_only counts by file, in pages", async () => {
    const tree = { a: "x x\n", "d/b": "x\n".repeat(150), c: "x" }
    const { data, text } = await search({ pattern: "x", files_only: true, limit: 2 }, tree)
    expect(text).toBe("search_files ✓ 153 matches in 3 files · 2 files shown, go on with offset 2\na 2\nc 1")
    expect([data.truncated, data.matches]).toEqual([true, []])
    expect((await search({ pattern: "x", files_only: true, offset: 2 }, tree)).data.files).toEqual([
      { file: "d/b", count: 150 }
    ])
  })

  test("path may be a file, even an ignored one, but none outside the root", async () => {
    expect((await search({ pattern: "user", path: "src/local.ts" })).text).toBe(
      "search_files ✓ 1 match in 1 file\nsrc/local.ts\n1|user"
    )
    expect((await search({ pattern: "user", path: "blob.bin" })).text).toContain("FILE_SKIPPED blob.bin")
    expect(codesOf(await search({ pattern: "user", path: import.meta.filename }))).toEqual(["PATH_REFUSED"])
  })

  test("a regex's line feed matches CRLF too", async () => {
    const { data } = await search({ pattern: "a\\nb$", is_regex: true }, { crlf: "a\r\nb\r\n", lf: "z\na\nb\n" })
    expect([data.total, data.matches[0].line, data.matches.at(-1).file]).toEqual([2, 1, "lf"])
  })

  test("says when include selects nothing", async () => {
    expect((await search({ pattern: "user", include: ["*.ts,*.py"] })).text).toContain("include selects no file")
  })

  test("an ignore file in a legacy encoding counts, from a subfolder too", async () => {
    const tree = { ".gitignore": Buffer.from("# générés\ngen/\n", "latin1"), "s/gen/a": "x", "s/b": "x" }
    expect([
      places(await search({ pattern: "x" }, tree)),
      places(await search({ pattern: "x", path: "s" }, tree))
    ]).toEqual(["s/b:1", "b:1"])
  })

  test("pages add up to all the matches, each with the true total", async () => {
    const { call } = await open(
      Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`d${n % 3}/f${n}`, "x x\nx\n"]))
    )
    const pages = await Promise.all(
      [0, 25, 50].map((offset) => call("search_files", { pattern: "x", limit: 25, offset }))
    )
    expect(pages.map(({ data }) => [data.count, data.total, data.truncated])).toEqual([
      [25, 90, true],
      [25, 90, true],
      [10, 90, false]
    ])
    expect(pages.map(places).join(" ")).toBe(places(await call("search_files", { pattern: "x", limit: 100 })))
    expect(pages[0].text).toContain("go on with offset 25")
  })

  test("context is shown once, and a long line around its match", async () => {
    const { text } = await search({ pattern: "hit", context: 1 }, { f: "a\nhit\nb\nhit\nc\nd\n" })
    expect(text).toBe("search_files ✓ 2 matches in 1 file\nf\n1-a\n2|hit\n3-b\n4|hit\n5-c")
    const { data } = await search({ pattern: "hit" }, { f: `${"é".repeat(1e6)}hit${"😀".repeat(1e5)}` })
    expect(data.matches[0].content).toMatch(/^…é+hit(?:😀)+…$/u)
  })

  test("a pattern that cannot be read is refused", async () => {
    expect(await search({ pattern: "(", is_regex: true })).toMatchObject({
      success: false,
      text: expect.stringContaining("pattern cannot be used")
    })
  })
})

test("no pipe, odd name, backtracking pattern or flood of matches stops a search", async () => {
  const { call, root } = await workspaceOf({ "--help\n; x": `${"a".repeat(5000)}b\n`, flood: "z\n".repeat(2e6) })
  execFileSync("mkfifo", [`${root}/pipe`])
  expect((await call("search_files", { pattern: "(a+)+$", is_regex: true })).data.total).toBe(0)
  expect((await call("search_files", { pattern: "ab" })).data.matches).toMatchObject([{ file: "--help\n; x" }])
  const { data, text } = await call("search_files", { pattern: "z", limit: 1e9 })
  expect([data.total, data.truncated, text.length <= 30_000]).toEqual([2e6, true, true])
})

test("a large binary that matches early is named, and does not block a rename", async () => {
  const { call, edit } = await workspaceOf({
    a: "foo\n",
    big: Buffer.concat([Buffer.from("foo\n".repeat(50_000)), Buffer.alloc(70e6)])
  })
  expect((await call("search_files", { pattern: "foo" })).text).toContain("FILE_SKIPPED big")
  expect((await call("search_files", { pattern: "absent" })).text).not.toContain("FILE_SKIPPED")
  const { success, text } = await edit({ op: "substitute", include: ["*"], old: "foo", new: "bar" })
  expect([success, text]).toEqual([true, expect.stringContaining("big FILE_SKIPPED")])
})

test.each([
  ["x*", 15],
  ["\\b", 10],
  ["d*", 13],
  ["^|$", 10],
  ["$", 5]
])("the total of %s counts an empty match at the end of an unterminated line", async (pattern, total) => {
  const { call, edit } = await workspaceOf({ open: "ab\ncd", closed: "ab\r\ncd\r\n", marked: "\ufeffae" })
  expect((await call("search_files", { pattern, is_regex: true })).data.total).toBe(total)
  const operation = { op: "substitute", include: ["*"], old: pattern, new: "-", is_regex: true, expected_count: total }
  expect((await edit(operation)).success).toBe(true)
})

test("names in the text can be edited as they stand", async () => {
  const { call, edit, root } = await workspaceOf({ "src/a.txt": "0\n", "~/b.txt": "0\n" })
  for (const path of ["src", "./src/", `${root}/src`, "~"]) {
    const found = (await call("search_files", { pattern: "0", path })).text.split("\n")[1]
    const listed = (await call("list_dir", { path })).text.split("\n")[1]
    expect(listed).toContain(`${found} `)
    expect((await edit({ op: "substitute", file: found, old: "0", new: "0." })).success).toBe(true)
  }
})

describe("list_dir", () => {
  test("include finds files at any depth, unless max_depth is set", async () => {
    const paths = async (args) => (await project(TREE).call("list_dir", args)).data.entries.map(({ path }) => path)
    expect(await paths({ include: ["*.py", "*.log"] })).toEqual(["keep.log", "src/deep/b.py"])
    expect(await paths({ include: ["*.py", "*.log"], max_depth: 2 })).toEqual(["keep.log"])
  })

  test("follows the same rules, and no link", async () => {
    const { call } = await workspaceOf(TREE)
    expect((await call("list_dir", { path: "src", max_depth: 9 })).text.split("\n").slice(1)).toEqual([
      "src/.gitignore 10",
      "src/[id].tsx 4",
      "src/a.ts 28",
      "src/deep/",
      "src/deep/b.py 33",
      "src/link.ts@",
      "src/loop@",
      "src/wide.txt 12"
    ])
    const names = async (args) => (await call("list_dir", args)).data.entries.map(({ name }) => name).join(" ")
    expect(await names({})).toBe(".env .gitignore blob.bin keep.log src")
    expect(await names({ no_ignore: true, offset: 3, limit: 4 })).toBe("dist drop.log keep.log node_modules")
  })

  test("says where to go on", async () => {
    const { data, text } = await project(TREE).call("list_dir", { limit: 2 })
    expect([data.count, data.truncated, text.split("\n")[0]]).toEqual([
      2,
      true,
      "list_dir ✓ 5 entries · 2 shown, go on with offset 2"
    ])
  })
})
