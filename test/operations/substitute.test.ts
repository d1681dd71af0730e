import fs from "node:fs"
import { Effect, Layer } from "effect"
import { describe, expect, test } from "vitest"
import { layerMemory, MemoryDisk } from "../../src/testing/index.ts"
import { TOOLS } from "../../src/tools/all.ts"
import { Finder } from "../../src/workspace/finder.ts"
import { codesOf, project } from "../support/memory.ts"
import { workspaceOf } from "../support/workspace.ts"

const latin1 = (text) => Buffer.from(text, "latin1")
const utf16 = (text) => Buffer.from(text, "utf16le")
const everywhere = (old, typed, more = {}) => ({
  op: "substitute",
  include: ["*"],
  old,
  new: typed,
  expected_count: -1,
  ...more
})
const regex = (old, typed, more = {}) => everywhere(old, typed, { is_regex: true, ...more })
const skippedBy = ({ data }) =>
  (data.preflight ?? data).diagnostics.flatMap(({ code, file }) => (code === "FILE_SKIPPED" ? file : []))

describe("is_regex", () => {
  test.each([
    ["(\\w+)=(\\w+)", "$2=$1", "😀 é=b c=d\r\n", "😀 b=é d=c\r\n"],
    ["(?<k>\\w)(?P<v>\\d)?", "${k}0$v$1x$$1 $(", "a1", "a01ax$1 $("],
    ["[(]\\((a)", "${1}0", "((a", "a0"],
    ["^a$", "x\ny", "\ufeffa\r\nb\na\n", "\ufeffx\r\ny\r\nb\nx\ny\n"],
    ["[ \\t]+$", "", "a \r\nb\t\nc ", "a\r\nb\nc"],
    ["^", "# ", "a\n\nb", "# a\n# \n# b"],
    ["a\\n(.*)", "$1", "a\r\nb\r\n", "b\r\n"],
    ["a\\n[^\\n]*", "x", "a\r\nb\r\nc\r\n", "x\r\nc\r\n"],
    ["a\\nb\\s", "x", "a\r\nb\r\nc\r\n", "xc\r\n"],
    ["\\Aa", "x", "a\na\n", "x\na\n"],
    ["(?s)<.*?>", "$0$0", "<\r\n>\r\n", "<\r\n><\r\n>\r\n"],
    ["\\r", "", "a\r\nb\r\n", "a\nb\n"],
    ["(?x) (a) # (not a group\n b", "$1", "ab", "a"],
    ["^(a+)+$|^ok$", "fine", `${"a".repeat(80)}!\nok\n`, `${"a".repeat(80)}!\nfine\n`]
  ])("%j to %j", async (old, typed, before, after) => {
    const { disk, call, edit } = project({ f: before, g: before })
    const { total } = (await call("search_files", { pattern: old, is_regex: true })).data
    expect((await edit(regex(old, typed, { expected_count: total }))).error).toBeUndefined()
    expect(disk.snapshot()).toEqual(new MemoryDisk({ f: after, g: after }).snapshot())
  })

  test.each([
    ["(a)b", "$2", "no such group"],
    ["(?:a)b", "$1", "no such group"],
    ["(?<x>a)b", "${y}", "${x}"],
    ["ab", "$HOME", "Write $$"],
    ["ab", "$&", "$0"],
    ["(a)b", "\\1", "Write $1"],
    ["(ab", "$1", "unclosed group"],
    ["a(?=b)", "x", "look-around"],
    ["x*", "y", "between the bytes"]
  ])("%j to %j is refused", async (old, typed, words) => {
    const result = await project({ f: "ab é\n" }).edit(regex(old, typed))
    expect([codesOf(result), result.text]).toEqual([["INVALID_ARGUMENT"], expect.stringContaining(words)])
  })

  test("no match runs from one file into the next, and without the flag nothing is special", async () => {
    const { edit, files } = project({ a: "x a", b: "b x\n", c: "a.b ab a\nb\n" })
    await edit(regex("a\\n?b", "_", { expected_count: 2 }), everywhere("a.b", "$1"))
    expect(files()).toEqual({ a: "x a", b: "b x\n", c: "$1 _ _\n" })
  })

  test("encodings are kept on the real disk, and one bad pattern hides no other problem", async () => {
    const { edit, root } = await workspaceOf({ wide: utf16("\ufeffé1\r\n"), old: latin1("é2\n") })
    expect(codesOf(await edit(regex("(", ""), regex("z+", "")))).toEqual(["INVALID_ARGUMENT", "COUNT_MISMATCH"])
    expect(skippedBy(await edit(regex("(é)(\\d)", "$2$1")))).toEqual(["old"])
    await edit(regex("(é)(\\d)", "$2$1", { encoding: "latin1" }))
    expect(["wide", "old"].map((name) => fs.readFileSync(`${root}/${name}`))).toEqual([
      utf16("\ufeff1é\r\n"),
      latin1("2é\n")
    ])
  })
})

describe.each([
  ["the real disk", workspaceOf],
  ["the disk in memory", async (tree) => project(tree)]
])("globs on %s", (_, open) => {
  test("name the files that hold the text but are left out", async () => {
    const { edit } = await open({
      a: "café\n",
      "back\\slash": "café\n",
      "~/b": "café\n",
      latin: latin1("café\n"),
      nul: "\0café\n",
      wide: utf16("café\n"),
      image: "\0tea"
    })
    const result = await edit(everywhere("café", "tea", { expected_count: 2 }))
    expect([result.success, skippedBy(result)]).toEqual([true, ["back\\slash", "latin", "nul", "wide"]])
    expect(result.text).toContain("FILE_SKIPPED")
  })

  test("of several operations each keep their own files", async () => {
    const { edit, files } = await open({ "a.md": "x y z\n", "b.txt": "x y z\n", "d/c.txt": "x y z\n" })
    await edit(
      everywhere("x", "1", { include: ["*.txt", "!d"] }),
      everywhere("y", "2", { include: ["!*.txt"] }),
      regex("z$", "3", { include: ["d"] })
    )
    expect(files()).toEqual({ "a.md": "x 2 z\n", "b.txt": "1 y z\n", "d/c.txt": "x y 3\n" })
  })
})

test("many skipped files are counted, not all named", async () => {
  const images = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`i${n}`, "\0kiwi"]))
  const result = await project({ a: "kiwi\n", ...images }).edit(everywhere("kiwi", "plum"))
  expect([skippedBy(result).length, result.text]).toEqual([10, expect.stringContaining("20 more files left out too")])
})

test("a name that is not UTF-8 blocks no glob", async () => {
  const { call, edit, root } = await workspaceOf({ a: "kiwi\n" })
  fs.writeFileSync(latin1(`${root}/é`), "kiwi\n")
  const found = await call("search_files", { pattern: "kiwi" })
  expect([found.data.total, skippedBy(found)]).toEqual([1, ["\ufffd"]])
  for (const operation of [everywhere("kiwi", "plum"), { op: "append", include: ["*"], content: "x\n" }]) {
    const result = await edit(operation)
    expect([result.success, skippedBy(result)]).toEqual([true, ["\ufffd"]])
  }
})

test("a host's own Finder is asked once for many globs", async () => {
  const disk = new MemoryDisk({ a: "x\n", b: "y\n" })
  let calls = 0
  const files = () => Effect.sync(() => (calls++, ["a", "b"]))
  const unused = () => Effect.die("unused")
  const services = Layer.merge(layerMemory(disk), Layer.succeed(Finder, { files, search: unused, match: unused }))
  const edit = (...operations): Promise<any> =>
    Effect.runPromise(Effect.provide(TOOLS.batch_edit.run({ operations }), services))
  await edit(everywhere("x", "1"), everywhere("y", "2", { include: ["b"] }))
  expect([calls, disk.files()]).toEqual([1, { a: "1\n", b: "2\n" }])
})
